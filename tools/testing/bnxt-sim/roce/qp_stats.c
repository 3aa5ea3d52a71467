// SPDX-License-Identifier: GPL-2.0
#include "command.h"
#include "qp_stats.h"

bool has_qp_stats(struct roce *roce)
{
	return roce->cap[SET_QP_STATS] && has_ext_stats(roce);
}

static bool check_offered(struct roce *roce)
{
	return check(roce->nic, has_qp_stats(roce), "capability",
		     "this function has no contexts for QPs' statistics");
}

/* Each counter is written in one piece, since the host reads them at any time. */
static gboolean refresh(void *data)
{
	struct qp_stats *stats = data;
	struct nic *nic = stats->object.roce->nic;

	for (int i = 0; i < BNXT_RE_QP_STATS && !nic->fw_silent; i++)
		if (!dma_write(nic, stats->addr + i * sizeof(u64), &stats->values[i], sizeof(u64),
			       "QPs' statistics"))
			break;
	return G_SOURCE_CONTINUE;
}

bool do_alloc_qp_stats(struct command *cmd)
{
	const struct bnxt_re_cmd_alloc_qp_stats *req = &cmd->alloc_qp_stats;
	struct roce *roce = cmd->roce;
	struct qp_stats *stats;

	if (!check_offered(roce) ||
	    !check(roce->nic, !(req->addr % sizeof(u64)) &&
		   dma_is_mapped(roce->nic, req->addr, sizeof(stats->values), true),
		   "qp-stats-buffer", "%#llx is unaligned or not writable", req->addr))
		return false;

	stats = command_create(cmd, KIND_QP_STATS, sizeof(*stats),
			       object_pick_id(roce, KIND_QP_STATS));
	if (!stats)
		return false;
	stats->addr = req->addr;
	for (int i = 0; i < BNXT_RE_QP_STATS && roce->nic->setting[SET_QP_STATS_STALE]; i++)
		stats->values[i] = g_rand_int(roce->nic->rand);
	if (req->period_ms)
		stats->timer = g_timeout_add(req->period_ms, refresh, stats);
	return true;
}

void qp_stats_release(struct qp_stats *stats)
{
	g_clear_handle_id(&stats->timer, g_source_remove);
}

bool do_free_qp_stats(struct command *cmd)
{
	struct object *stats = command_object(cmd, KIND_QP_STATS, cmd->id.id);

	if (!command_may_destroy(cmd, stats))
		return false;
	object_free(stats);
	return true;
}

bool do_query_qp_stats(struct command *cmd)
{
	const struct qp_stats *stats = command_object(cmd, KIND_QP_STATS, cmd->id.id);
	struct bnxt_re_qp_stats_info info = {};

	if (!stats)
		return false;
	command_side_header(cmd, &info.hdr);
	memcpy(info.value, stats->values, sizeof(info.value));
	return command_answer(cmd, &info, sizeof(info), sizeof(info));
}

/* Returns NULL to refuse a MODIFY_QP. The driver can't know that a QP has just failed. */
struct qp_stats *qp_stats_to_join(struct command *cmd, const struct qp *qp)
{
	struct roce *roce = cmd->roce;
	struct qp_stats *stats;

	if (!check_offered(roce) ||
	    !check(roce->nic, qp->type == BNXT_RE_QP_RC || qp->type == BNXT_RE_QP_UD,
		   "qp-stats-type", "a QP of type %u can't be counted apart", qp->type))
		return NULL;
	stats = command_object(cmd, KIND_QP_STATS, cmd->modify_qp.qp_stats);
	if (qp->state == QP_RESET || qp->state == QP_ERROR ||
	    (qp->state != QP_INIT && !roce->nic->setting[SET_QP_STATS_LATE]))
		return NULL;
	return stats;
}

/* @to is NULL for none. */
void qp_stats_move(struct qp *qp, struct qp_stats *to)
{
	if (qp->stats)
		qp->stats->object.users--;
	if (to)
		to->object.users++;
	qp->stats = to;
}

#define TWIN(name)	{ BNXT_RE_EXT_##name, BNXT_RE_QP_STAT_##name }

/* The word of a context for each of the function's statistics that has one */
static const struct {
	enum bnxt_re_ext_stat ext;
	enum bnxt_re_qp_stat own;
} twins[] = {
	TWIN(TX_ATOMIC), TWIN(TX_READ), TWIN(TX_READ_RESP), TWIN(TX_WRITE), TWIN(TX_CNP),
	TWIN(TX_PACKETS), TWIN(TX_BYTES), TWIN(RX_NO_BUFFER), TWIN(RX_OUT_OF_SEQUENCE),
	TWIN(DUP_REQ), TWIN(MISSING_RESP), TWIN(SEQ_NAKS), TWIN(RNR_NAKS), TWIN(ACK_TIMEOUTS),
	TWIN(RX_ATOMIC), TWIN(RX_READ), TWIN(RX_READ_RESP), TWIN(RX_WRITE), TWIN(RX_ECN_MARKED),
	TWIN(RX_CNP), TWIN(RX_PACKETS), TWIN(RX_BYTES), TWIN(RX_GOOD_PACKETS), TWIN(RX_GOOD_BYTES),
};

void qp_stats_count(struct qp *qp, enum bnxt_re_ext_stat stat, u64 amount)
{
	bool rc = qp->type == BNXT_RE_QP_RC;
	u64 *values = qp->stats->values;

	if (stat == BNXT_RE_EXT_TX_SEND)
		values[rc ? BNXT_RE_QP_STAT_TX_RC_SEND : BNXT_RE_QP_STAT_TX_UD_SEND] += amount;
	if (stat == BNXT_RE_EXT_RX_SEND)
		values[rc ? BNXT_RE_QP_STAT_RX_RC_SEND : BNXT_RE_QP_STAT_RX_UD_SEND] += amount;
	for (size_t i = 0; i < G_N_ELEMENTS(twins); i++)
		if (twins[i].ext == stat)
			values[twins[i].own] += amount;
}
