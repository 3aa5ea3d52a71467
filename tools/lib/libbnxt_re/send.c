// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ibv_post_send(), and the rarer steps of posting a send */
#include "send.h"
#include "window.h"

/*
 * P4 stalls a UD SQ after 0x400000 WQEs unless it is modified from RTS to RTS. This leaves room for
 * those that are outstanding, those that have credit, and a second try.
 */
#define SENDS_BETWEEN_MODIFIES	(0x400000 - 0x40000)

/* Does what requests on credit leave undone: copying in a bounced WQE, and wrapping. */
static void sq_settle(struct bnxt_re_qp *qp)
{
	struct bnxt_re_wq *sq = &qp->sq;

	if (qp->origin != (uintptr_t)sq->ring) {
		u32 start = qp->bounce_index, before_end = min(qp->place.index, sq->size) - start;

		memcpy(sq->ring + start * qp->unit, qp->bounce, before_end * qp->unit);
		memcpy(sq->ring, qp->bounce + before_end * qp->unit,
		       (qp->place.index - start - before_end) * qp->unit);
		qp->origin = (uintptr_t)sq->ring;
	}
	if (qp->place.index >= sq->size) {
		qp->place.index -= sq->size;
		sq->db.word ^= BNXT_RE_DB_EPOCH;
	}
	if (sq->next == sq->size)
		sq->next = 0;
}

static void sq_prevent_stall(struct bnxt_re_qp *qp)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RTS };

	qp->since_modify += qp->sq.credit;
	/* A modify that fails is tried again at the next refill. */
	if (qp->since_modify >= SENDS_BETWEEN_MODIFIES &&
	    bnxt_re_wq_mode(&qp->sq) == BNXT_RE_WQ_OPEN &&
	    !bnxt_re_qp_modify_in_kernel(qp, &attr, IBV_QP_STATE))
		qp->since_modify = qp->sq.credit;
}

/* Gives new credit to an SQ that has none. Returns why it can't, or 0. */
int bnxt_re_sq_refill(struct bnxt_re_qp *qp)
{
	struct bnxt_re_wq *sq = &qp->sq;
	u32 before_end;

	if (bnxt_re_wq_mode(sq) == BNXT_RE_WQ_CLOSED)
		return EINVAL;
	sq_settle(qp);
	before_end = (sq->size - qp->place.index) * qp->unit / sq->wqe_size;
	sq->credit = min(bnxt_re_wq_straight_room(sq), before_end ?: 1);
	if (!sq->credit)
		return ENOMEM;
	/* A variable-size WQE may wrap at any slot, so one that might is built elsewhere. */
	if (!before_end) {
		qp->bounce_index = qp->place.index;
		qp->origin = (uintptr_t)qp->bounce - qp->place.index * qp->unit;
	}
	if (qp->stalls)
		sq_prevent_stall(qp);
	return 0;
}

/* Pushes a lone, short inline request. A push has no epoch, so one that ends a lap is rung. */
static bool sq_push(struct bnxt_re_qp *qp)
{
	struct bnxt_re_wq *sq = &qp->sq;
	u32 first = atomic_load_explicit(&sq->head, memory_order_relaxed);
	u32 start = sq->requests[first].start, end = qp->place.index;
	const struct bnxt_re_wqe *wqe = sq->ring + start * qp->unit;

	qp->may_push = false;
	if (bnxt_re_wq_after(sq, first) != sq->next || end < start ||
	    wqe->head.slots > BNXT_RE_PUSH_SLOTS || bnxt_re_wq_mode(sq) != BNXT_RE_WQ_OPEN)
		return false;
	bnxt_re_wq_publish(sq);
	bnxt_re_push(&sq->db, qp->push_buffer, wqe, wqe->head.slots, start, end);
	return true;
}

int bnxt_re_sq_commit_slowly(struct bnxt_re_qp *qp)
{
	if (!qp->sq.credit)
		sq_settle(qp);
	if (!qp->may_push || !sq_push(qp))
		return sq_announce(qp);
	bnxt_re_unlock(&qp->sq.lock);
	return 0;
}

static int post_inline(struct bnxt_re_qp *qp, const struct ibv_send_wr *wr, struct bnxt_re_wqe *wqe)
{
	u32 length = 0;

	for (int i = 0; i < wr->num_sge; i++)
		if (!put_inline(qp, wqe, &length, (void *)(uintptr_t)wr->sg_list[i].addr,
				wr->sg_list[i].length))
			return EINVAL;
	sq_finish_message(qp, wqe, mark_inline(qp, wqe, length), length);
	return 0;
}

static int post_message(struct bnxt_re_qp *qp, const struct ibv_send_wr *wr,
			struct bnxt_re_wqe *wqe)
{
	u32 sges = wr->num_sge;
	u64 length;

	if (unlikely(sges > qp->sq.max_sge))
		return EINVAL;
	if (unlikely(wr->send_flags & IBV_SEND_INLINE) && wr->opcode != IBV_WR_RDMA_READ)
		return post_inline(qp, wr, wqe);
	length = bnxt_re_put_sges(wqe->sge, wr->sg_list, sges);
	if (unlikely(length > BNXT_RE_MAX_MESSAGE))
		return EINVAL;
	sq_finish_message(qp, wqe, sges, length);
	return 0;
}

static int post_atomic(struct bnxt_re_qp *qp, const struct ibv_send_wr *wr, struct bnxt_re_wqe *wqe)
{
	u64 operand = wr->wr.atomic.compare_add;

	if (wr->num_sge != 1 || !qp->sq.max_sge || wr->sg_list->length < sizeof(u64))
		return EINVAL;
	put_atomic(wqe, wr->wr.atomic.remote_addr, wr->wr.atomic.rkey, operand,
		   wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ? wr->wr.atomic.swap : operand);
	bnxt_re_put_sges(wqe->sge, wr->sg_list, 1);
	sq_finish_atomic(qp, wqe);
	return 0;
}

static int post_local(struct bnxt_re_qp *qp, const struct ibv_send_wr *wr, struct bnxt_re_wqe *wqe)
{
	int err;

	if (wr->opcode == IBV_WR_BIND_MW)
		err = bnxt_re_put_bind(wqe, wr->bind_mw.mw, wr->bind_mw.rkey,
				       &wr->bind_mw.bind_info);
	else
		err = bnxt_re_put_invalidate(qp, wqe, wr->invalidate_rkey);
	if (!err)
		sq_finish_local(qp, wqe);
	return err;
}

static int post_one(struct bnxt_re_qp *qp, const struct ibv_send_wr *wr)
{
	u32 opcode = wr->opcode;
	struct bnxt_re_wqe *wqe;
	int err = sq_admit(qp, opcode);

	if (unlikely(err))
		return err;
	wqe = sq_begin(qp, opcode, wr->wr_id, wr->send_flags);
	switch (opcode) {
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		put_immediate(wqe, wr->imm_data);
		SWITCH_FALLTHROUGH;
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_READ:
		put_remote(wqe, wr->wr.rdma.remote_addr, wr->wr.rdma.rkey);
		break;
	case IBV_WR_SEND_WITH_IMM:
		put_immediate(wqe, wr->imm_data);
		SWITCH_FALLTHROUGH;
	case IBV_WR_SEND:
		if (qp->verbs.qp.qp_type != IBV_QPT_UD)
			break;
		if (unlikely(!wr->wr.ud.ah))
			return EINVAL;
		put_address(wqe, wr->wr.ud.ah, wr->wr.ud.remote_qpn, wr->wr.ud.remote_qkey);
		break;
	case IBV_WR_SEND_WITH_INV:
		wqe->head.key = htole32(wr->invalidate_rkey);
		break;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		return post_atomic(qp, wr, wqe);
	default:
		return post_local(qp, wr, wqe);
	}
	return post_message(qp, wr, wqe);
}

/* Posts a send, write or read with one SGE, if there is credit. Returns false for anything else. */
static inline ALWAYS_INLINE bool post_plain(struct bnxt_re_qp *qp, const struct ibv_send_wr *wr)
{
	u32 opcode = wr->opcode;
	struct bnxt_re_wqe *wqe;
	struct ibv_sge sge;

	if (unlikely(!qp->sq.credit || !has_opcode(qp->plain_opcodes, opcode) || wr->num_sge != 1 ||
		     (wr->send_flags & IBV_SEND_INLINE)))
		return false;
	sge = *wr->sg_list;
	if (unlikely(sge.length >= BNXT_RE_MAX_MESSAGE))
		return false;

	wqe = sq_begin(qp, opcode, wr->wr_id, wr->send_flags);
	if (opcode != IBV_WR_SEND)
		put_remote(wqe, wr->wr.rdma.remote_addr, wr->wr.rdma.rkey);
	sq_finish_message(qp, wqe, 1, bnxt_re_put_sge(wqe->sge, sge.addr, sge.length, sge.lkey));
	return true;
}

static noinline int post_rest(struct bnxt_re_qp *qp, struct ibv_send_wr *wr,
			      struct ibv_send_wr **bad_wr)
{
	for (; wr; wr = wr->next) {
		int err = post_one(qp, wr);

		if (unlikely(err)) {
			*bad_wr = wr;
			sq_commit_any(qp);
			return err;
		}
	}
	return sq_commit(qp);
}

int bnxt_re_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct bnxt_re_qp *qp = to_qp(ibqp);

	if (unlikely(!wr))
		return 0;
	bnxt_re_lock(&qp->sq.lock);
	do {
		if (!post_plain(qp, wr))
			return post_rest(qp, wr, bad_wr);
		wr = wr->next;
	} while (wr);
	return sq_commit(qp);
}
