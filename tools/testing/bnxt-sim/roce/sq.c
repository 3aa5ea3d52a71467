// SPDX-License-Identifier: GPL-2.0
/* The send queue: reading WQEs from the ring, and completing them */
#include "qp.h"
#include "trace.h"

/* WQEs of a static ring that must stay unused before P7 (erratum 8916) */
#define RESERVED_WQES	128
#define MAX_MESSAGE	BIT_ULL(31)
#define ATOMIC_SLOTS	3
#define KNOWN_FLAGS	GENMASK(4, 0)

/* A local operation has no packets, and so no operation on the wire. */
static const struct {
	bool known;
	enum operation op;
} wqe_types[] = {
	[BNXT_RE_WQE_SEND] = { true, OP_SEND },
	[BNXT_RE_WQE_SEND_IMM] = { true, OP_SEND },
	[BNXT_RE_WQE_SEND_INV] = { true, OP_SEND },
	[BNXT_RE_WQE_WRITE] = { true, OP_WRITE },
	[BNXT_RE_WQE_WRITE_IMM] = { true, OP_WRITE },
	[BNXT_RE_WQE_READ] = { true, OP_READ },
	[BNXT_RE_WQE_CMP_SWAP] = { true, OP_CMP_SWAP },
	[BNXT_RE_WQE_FETCH_ADD] = { true, OP_FETCH_ADD },
	[BNXT_RE_WQE_LOCAL_INV] = { true },
	[BNXT_RE_WQE_FAST_REG] = { true },
	[BNXT_RE_WQE_BIND] = { true },
};

static bool read_slots(struct sq *sq, u32 slot, void *buf, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (!pages_read(&sq->pages, (u64)((slot + i) % sq->slots) * BNXT_RE_SLOT_SIZE,
				(u8 *)buf + i * BNXT_RE_SLOT_SIZE, BNXT_RE_SLOT_SIZE))
			return false;
	return true;
}

static enum req_reason malformed(struct qp *qp, const struct wqe *wqe, const char *why)
{
	check(qp->object.roce->nic, !qp_is_kernel(qp), "wqe-format",
	      "QP %#x, slot %u, type %#x: %s", qp->object.id, wqe->slot, wqe->head.type, why);
	return REQ_WQE_FORMAT;
}

static bool is_atomic(const struct wqe *wqe)
{
	return wqe->op == OP_CMP_SWAP || wqe->op == OP_FETCH_ADD;
}

static enum req_reason read_data(struct qp *qp, struct wqe *wqe, u32 slots)
{
	const struct bnxt_re_wqe_head *head = &wqe->head;

	wqe->sgl.count = slots - BNXT_RE_HDR_SLOTS;
	if (!read_slots(&qp->sq, wqe->slot + BNXT_RE_HDR_SLOTS, wqe->sgl.sge, wqe->sgl.count))
		return REQ_WQE_FORMAT;

	if (head->flags & BNXT_RE_WQE_INLINE) {
		wqe->length = head->length;
		if (op_fetches(wqe->op))
			return REQ_OPCODE;
		if (DIV_ROUND_UP(wqe->length, BNXT_RE_SLOT_SIZE) != wqe->sgl.count)
			return malformed(qp, wqe, "its size and its inline length disagree");
		return 0;
	}

	wqe->length = sgl_length(&wqe->sgl);
	if (is_atomic(wqe))
		return wqe->length == sizeof(u64) ? 0 : REQ_LENGTH;
	/* The provider leaves stale bits in a datagram's length. */
	if (qp_is_kernel(qp) && head->length != wqe->length)
		return malformed(qp, wqe, "its length is not that of its SGEs");
	return wqe->length > MAX_MESSAGE ? REQ_LENGTH : 0;
}

static enum req_reason read_wqe(struct qp *qp, struct wqe *wqe)
{
	u32 max = BNXT_RE_HDR_SLOTS + BNXT_RE_STATIC_SGES, slots;
	const struct bnxt_re_wqe_head *head = &wqe->head;
	struct roce *roce = qp->object.roce;
	struct sq *sq = &qp->sq;

	if (!read_slots(sq, wqe->slot, &wqe->head, 1) ||
	    !read_slots(sq, wqe->slot + 1, &wqe->ext, 1))
		return REQ_WQE_FORMAT;
	if (head->type >= G_N_ELEMENTS(wqe_types) || !wqe_types[head->type].known) {
		malformed(qp, wqe, "no such type");
		return REQ_OPCODE;
	}

	wqe->op = wqe_types[head->type].op;
	slots = !wqe->op ? BNXT_RE_HDR_SLOTS :
		is_atomic(wqe) && !head->slots ? ATOMIC_SLOTS : head->slots;
	if (sq->variable)
		max = MIN(sq->unread, BNXT_RE_HDR_SLOTS + BNXT_RE_VARIABLE_SGES);
	if (slots < BNXT_RE_HDR_SLOTS || slots > max || head->flags & ~KNOWN_FLAGS)
		return malformed(qp, wqe, "bad size or flags");
	if (sq->variable)
		wqe->units = slots;

	if (qp->type != BNXT_RE_QP_RC && head->type != BNXT_RE_WQE_SEND &&
	    head->type != BNXT_RE_WQE_SEND_IMM)
		return REQ_SERVICE_TYPE;
	if (wqe->op)
		return read_data(qp, wqe, slots);
	check(roce->nic, gen(roce) != CHIP_P4 || head->flags & BNXT_RE_WQE_FENCE, "wqe-fence",
	      "P4 needs the unconditional fence on a local operation");
	return 0;
}

static void fetch(struct qp *qp)
{
	struct wqe *wqe = g_new0(struct wqe, 1);
	struct sq *sq = &qp->sq;

	wqe->slot = sq->next_unit * (sq->variable ? 1 : BNXT_RE_STATIC_SLOTS);
	/* Nothing behind a variable WQE of unknown size can be found. */
	wqe->units = sq->variable ? sq->unread : 1;
	wqe->table_index = sq->next_unit;
	wqe->flaw = read_wqe(qp, wqe);
	/* Not reduced at the end of the ring, as the driver must do that anyway */
	wqe->end = sq->next_number + 1;
	sq->next_number = wqe->end % sq->size;
	sq->next_unit = (sq->next_unit + wqe->units) % sq->producer.depth;
	sq->unread -= wqe->units;

	wqe->psn = qp->req.next_psn;
	if (wqe->op && !wqe->flaw)
		wqe->packets = qp->type == BNXT_RE_QP_RC ? qp_packets(qp, wqe->length) : 1;
	qp->req.next_psn = psn_add(wqe->psn, wqe->packets);

	tally(qp->object.roce, send_wqes)++;
	trace_send_wqe(qp, wqe);
	if (qp->type == BNXT_RE_QP_RC)
		table_follow(qp, wqe);
	g_queue_push_tail(&sq->wqes, wqe);
	if (!qp->req.cursor)
		qp->req.cursor = sq->wqes.tail;
}

void sq_run(struct qp *qp)
{
	if (qp->state != QP_RTS)
		return;
	while (qp->sq.unread)
		fetch(qp);
	if (qp->type == BNXT_RE_QP_RC)
		requester_run(qp);
	else
		datagram_run(qp);
}

void sq_doorbell(struct qp *qp, const struct doorbell *db)
{
	struct roce *roce = qp->object.roce;
	struct sq *sq = &qp->sq;
	u32 units;

	if (qp->state == QP_ERROR)
		return;
	units = host_index_advance(roce, &sq->producer, db, sq->producer.depth - 1 - sq->used,
				   "queue-overflow");
	sq->used += units;
	sq->unread += units;
	if (units && qp_is_kernel(qp) && !sq->variable && qp->type != BNXT_RE_QP_RAW_GSI)
		check(roce->nic, sq->used + RESERVED_WQES <= sq->producer.depth, "sq-reserve",
		      "QP %#x uses %u of %u WQEs", qp->object.id, sq->used, sq->producer.depth);
	sq_run(qp);
}

bool sq_payload(struct qp *qp, const struct wqe *wqe, u64 offset, void *buf, u32 len)
{
	if (!(wqe->head.flags & BNXT_RE_WQE_INLINE))
		return sgl_read(&qp->domain, &wqe->sgl, offset, buf, len);
	memcpy(buf, (const u8 *)wqe->sgl.sge + offset, len);
	return true;
}

static bool post_cqe(struct qp *qp, u32 index, enum bnxt_re_send_status status)
{
	struct bnxt_re_cqe cqe = { .send = { qp->handle, index }, .status = status };

	return cq_post(qp->send_cq, BNXT_RE_CQE_SEND, &cqe, false);
}

void sq_release_held(struct qp *qp)
{
	struct sq *sq = &qp->sq;

	g_clear_handle_id(&sq->hold_source, g_source_remove);
	if (!sq->holding)
		return;
	sq->holding = false;
	if (!post_cqe(qp, sq->held, BNXT_RE_SEND_OK))
		qp_fail_send(qp, REQ_COMPLETION);
}

static gboolean release_when_idle(void *data)
{
	struct qp *qp = data;

	qp->sq.hold_source = 0;
	sq_release_held(qp);
	return G_SOURCE_REMOVE;
}

/*
 * Retire the oldest WQE. Half of the CQEs are held back while there is more to
 * do, so that one covers several WQEs. A bind's never is, as the driver looks
 * for the very CQE of a phantom.
 */
void sq_complete(struct qp *qp)
{
	g_autofree struct wqe *wqe = qp->sq.wqes.head->data;
	bool bind = wqe->head.type == BNXT_RE_WQE_BIND;
	struct sq *sq = &qp->sq;

	if (qp->req.cursor == sq->wqes.head) {
		qp->req.cursor = sq->wqes.head->next;
		qp->req.offset = 0;
	}
	g_queue_pop_head(&sq->wqes);
	sq->used -= wqe->units;
	sq->completed = wqe->end;
	if (!(wqe->head.flags & BNXT_RE_WQE_SIGNAL) && !(qp->flags & BNXT_RE_QP_SIGNAL_ALL))
		return;

	if (bind)
		sq_release_held(qp);
	tally(qp->object.roce, merged_cqes) += sq->holding;
	sq->holding = true;
	sq->held = wqe->end;
	if (bind || !sq->wqes.length || one_in(qp->object.roce, 2))
		sq_release_held(qp);
	else if (!sq->hold_source)
		sq->hold_source = g_idle_add_full(G_PRIORITY_LOW, release_when_idle, qp, NULL);
}

/* With variable WQEs, an error CQE names the slot at which the WQE starts. */
void sq_complete_error(struct qp *qp, enum bnxt_re_send_status status)
{
	g_autofree struct wqe *wqe = g_queue_pop_head(&qp->sq.wqes);

	if (!wqe)
		return;
	qp->sq.completed = wqe->end;
	post_cqe(qp, qp->sq.variable ? wqe->slot : wqe->end, status);
}

void sq_clear(struct qp *qp)
{
	struct sq *sq = &qp->sq;

	g_clear_handle_id(&sq->hold_source, g_source_remove);
	g_queue_clear_full(&sq->wqes, g_free);
	*sq = (struct sq) {
		.pages = sq->pages,
		.producer = sq->producer,
		.variable = sq->variable,
		.slots = sq->slots,
		.size = sq->size,
	};
	host_index_rewind(&sq->producer);
}
