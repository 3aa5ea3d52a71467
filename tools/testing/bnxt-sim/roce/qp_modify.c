// SPDX-License-Identifier: GPL-2.0
/* MODIFY_QP, and what firmware insists on in it */
#include "command.h"
#include "qp_stats.h"

#define MTU_4096	4

#define NOT_TOWARDS_RTS	(BNXT_RE_MOD_PKEY | BNXT_RE_MOD_DGID | BNXT_RE_MOD_FLOW_LABEL | \
			 BNXT_RE_MOD_SGID | BNXT_RE_MOD_HOP_LIMIT | BNXT_RE_MOD_TRAFFIC_CLASS | \
			 BNXT_RE_MOD_DMAC | BNXT_RE_MOD_MTU | BNXT_RE_MOD_RQ_PSN | \
			 BNXT_RE_MOD_RNR_TIMER | BNXT_RE_MOD_READS_IN | BNXT_RE_MOD_DEST_QP)
#define MOD_SOURCE_MAC	BIT(27)

#define PATH_FIELD(bit, member) \
	{ BNXT_RE_MOD_##bit, offsetof(struct bnxt_re_qp_path, member), \
	  sizeof(((struct bnxt_re_qp_path *)0)->member) }

static const struct {
	u32 bit;
	u8 offset;
	u8 size;
} path_fields[] = {
	PATH_FIELD(DGID, dgid),
	PATH_FIELD(FLOW_LABEL, flow_label),
	PATH_FIELD(SGID, sgid),
	PATH_FIELD(HOP_LIMIT, hop_limit),
	PATH_FIELD(TRAFFIC_CLASS, traffic_class),
	PATH_FIELD(DMAC, dmac),
	PATH_FIELD(DSCP, tos),
	PATH_FIELD(MTU, mtu),
	PATH_FIELD(TIMEOUT, timeout),
	PATH_FIELD(RETRIES, retries),
	PATH_FIELD(RNR_RETRIES, rnr_retries),
	PATH_FIELD(RNR_TIMER, rnr_timer),
	PATH_FIELD(READS_OUT, orrq_entries),
	PATH_FIELD(READS_IN, irrq_entries),
	PATH_FIELD(DEST_QP, dest_qp),
};

/* The driver can't know that a QP has just failed, so a wrong transition breaks no rule. */
static bool may_move(enum qp_state from, enum qp_state to)
{
	static const u8 allowed[] = {
		[QP_RESET] = BIT(QP_INIT),
		[QP_INIT] = BIT(QP_INIT) | BIT(QP_RTR),
		[QP_RTR] = BIT(QP_RTS),
		[QP_RTS] = BIT(QP_RTS) | BIT(QP_SQD),
		[QP_SQD] = BIT(QP_RTS) | BIT(QP_SQD),
		[QP_ERROR] = 0,
	};

	return to == QP_RESET || to == QP_ERROR || allowed[from] & BIT(to);
}

/* On the way to RTR and to RTS, some attributes must be there and some must not. */
static bool check_connecting(struct qp *qp, const struct bnxt_re_cmd_modify_qp *req, bool to_rtr)
{
	struct roce *roce = qp->object.roce;
	u32 needed = to_rtr ? BNXT_RE_MOD_MTU | BNXT_RE_MOD_SGID : 0;
	u32 banned = to_rtr ? 0 : NOT_TOWARDS_RTS;
	bool rc = qp->type == BNXT_RE_QP_RC;

	if (roce->cap[SET_FAST_MODIFY] && roce->cap[SET_RNR_TIMER_AT_RTS] && rc)
		banned &= ~BNXT_RE_MOD_RNR_TIMER;
	if (roce->init.hdr.flags & BNXT_RE_INIT_FAST_MODIFY) {
		bool srq = req->hdr.flags & BNXT_RE_MODIFY_USES_SRQ;

		if (!check(roce->nic, req->hdr.arg == qp->type && srq == (to_rtr && rc && qp->srq),
			   "modify-fast", "type %u and flags %#x for a QP of type %u", req->hdr.arg,
			   req->hdr.flags, qp->type))
			return false;
		needed |= rc ? BNXT_RE_MOD_ACCESS : qp_is_raw(qp) ? 0 : BNXT_RE_MOD_QKEY;
		if (to_rtr)
			needed |= BNXT_RE_MOD_PKEY;
		else if (rc && roce->cap[SET_RNR_TIMER_AT_RTS])
			needed |= BNXT_RE_MOD_RNR_TIMER;
	}

	return check(roce->nic, (req->mask & needed) == needed && !(req->mask & banned),
		     "modify-mask", "towards %s, %#x is missing and %#x is not allowed",
		     to_rtr ? "RTR" : "RTS", needed & ~req->mask, req->mask & banned) &&
	       check(roce->nic, to_rtr ?
		     !(req->mask & BNXT_RE_MOD_READS_IN) ||
		     (req->path.irrq_entries >= 4 && !(req->path.irrq_entries % 2)) :
		     !(req->mask & BNXT_RE_MOD_READS_OUT) ||
		     (req->path.orrq_entries >= 2 && req->path.orrq_entries <= MAX_READS + 1),
		     "modify-read-depth", "%u inbound and %u outbound entries",
		     req->path.irrq_entries, req->path.orrq_entries);
}

static bool check_rings(struct qp *qp, const struct bnxt_re_qp_path *path)
{
	struct sq *sq = &qp->sq;

	if (qp->type == BNXT_RE_QP_RAW_GSI && path->sq_slots == sq->size) {
		sq->slots = sq->size;
		sq->producer.depth = sq->size / BNXT_RE_STATIC_SLOTS;
	}
	return check(qp->object.roce->nic, path->sq_slots == sq->slots &&
		     path->rq_slots == qp->rq.producer.depth * qp->rq.stride, "modify-rings",
		     "rings of %u and %u slots are given as %u and %u", sq->slots,
		     qp->rq.producer.depth * qp->rq.stride, path->sq_slots, path->rq_slots);
}

static bool check_values(struct qp *qp, const struct bnxt_re_cmd_modify_qp *req)
{
	struct roce *roce = qp->object.roce;
	struct nic *nic = roce->nic;

	if (req->mask2 & BNXT_RE_MOD2_RATE_LIMIT &&
	    (!check(nic, roce->cap[SET_RATE_LIMIT] && qp->type == BNXT_RE_QP_RC, "capability",
		    "this QP can't have a rate limit") ||
	     (req->rate_limit && (req->rate_limit < MIN_RATE || req->rate_limit > MAX_RATE))))
		return false;
	if (req->mask & BNXT_RE_MOD_SGID && qp->type == BNXT_RE_QP_RC &&
	    !object_find(roce, KIND_GID, req->path.sgid))
		return false;

	return check(nic, !(req->mask & MOD_SOURCE_MAC), "modify-mask",
		     "the source MAC belongs to the GID entry") &&
	       check(nic, !(req->mask & BNXT_RE_MOD_PKEY) || req->pkey == DEFAULT_PKEY,
		     "modify-pkey", "P_Key %#x is not the key itself", req->pkey) &&
	       check(nic, !(req->mask & BNXT_RE_MOD_ACCESS) || qp->type != BNXT_RE_QP_RC ||
		     req->access & BNXT_RE_ACCESS_LOCAL_WRITE, "modify-access",
		     "an RC QP can't receive without local write") &&
	       check(nic, FIELD_GET(BNXT_RE_PATH_MTU, req->path.mtu) <= MTU_4096, "modify-mtu",
		     "MTU code %#x", req->path.mtu) &&
	       check(nic, FIELD_GET(BNXT_RE_STATE_NETWORK, req->state) != 1, "network-type",
		     "network type 1") &&
	       check_rings(qp, &req->path);
}

static void apply(struct qp *qp, const struct bnxt_re_cmd_modify_qp *req)
{
	for (size_t i = 0; i < G_N_ELEMENTS(path_fields); i++)
		if (req->mask & path_fields[i].bit)
			memcpy((u8 *)&qp->path + path_fields[i].offset,
			       (const u8 *)&req->path + path_fields[i].offset, path_fields[i].size);
	if (req->mask & BNXT_RE_MOD_TRAFFIC_CLASS)
		qp->has_class = true;
	if (req->mask & BNXT_RE_MOD_ACCESS)
		qp->access = req->access;
	if (req->mask & BNXT_RE_MOD_PKEY)
		qp->pkey = req->pkey;
	if (req->mask & BNXT_RE_MOD_QKEY)
		qp->qkey = req->qkey;
	if (req->mask & BNXT_RE_MOD_VLAN)
		qp->vlan_tci = req->vlan_tci;
	if (req->mask & BNXT_RE_MOD_RQ_PSN)
		qp->res.expected = req->path.rq_psn & PSN_MASK;
	if (req->mask & BNXT_RE_MOD_SQ_PSN && qp->state < QP_RTS)
		requester_set_psn(qp, req->path.sq_psn & PSN_MASK);

	/* These count whatever the mask says. */
	qp->network = FIELD_GET(BNXT_RE_STATE_NETWORK, req->state);
	qp->path.sq_slots = req->path.sq_slots;
	qp->path.rq_slots = req->path.rq_slots;
	qp->path.sq_sges = req->path.sq_sges;
	qp->path.rq_sges = req->path.rq_sges;
	qp->path.inline_bytes = req->path.inline_bytes;
}

static void move(struct qp *qp, enum qp_state to)
{
	if (to == QP_RESET) {
		qp_reset(qp);
	} else if (to == QP_ERROR) {
		qp_enter_error(qp);
		qp_settle(qp, true);
		noise_qp_stopped(qp);
	} else {
		if (to == QP_RTS && qp->state == QP_RTS) {
			qp->sq.since_modify = 0;
			tally(qp->object.roce, rts2rts_modifies)++;
		}
		qp->state = to;
		sq_run(qp);
	}
}

bool do_modify_qp(struct command *cmd)
{
	const struct bnxt_re_cmd_modify_qp *req = &cmd->modify_qp;
	enum qp_state to = FIELD_GET(BNXT_RE_STATE, req->state);
	struct qp *qp = command_object(cmd, KIND_QP, req->id);
	bool moves = req->mask & BNXT_RE_MOD_STATE;

	if (!qp || !check_values(qp, req) || (moves && !may_move(qp->state, to)))
		return false;
	if (moves && (to == QP_RTR || (to == QP_RTS && qp->state == QP_RTR)) &&
	    !check_connecting(qp, req, to == QP_RTR))
		return false;
	if (req->mask2 & BNXT_RE_MOD2_QP_STATS) {
		struct qp_stats *stats = qp_stats_to_join(cmd, qp);

		if (!stats)
			return false;
		qp_stats_move(qp, stats);
	}

	apply(qp, req);
	if (req->mask2 & BNXT_RE_MOD2_RATE_LIMIT) {
		qp->rate_limit = req->rate_limit;
		cmd->reply.shaper = req->rate_limit && cmd->roce->nic->setting[SET_SHAPERS];
		tally(cmd->roce, last_rate_limit) = req->rate_limit;
	}
	if (moves)
		move(qp, to);
	return true;
}
