// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The polls that meet something unusual: an error, a queue to flush, or what a resize has left */
#include "wc.h"

static enum ibv_wc_status send_status(u8 status)
{
	static const u8 statuses[] = {
		[BNXT_RE_SEND_BAD_RESPONSE] = IBV_WC_BAD_RESP_ERR,
		[BNXT_RE_SEND_LOCAL_LENGTH] = IBV_WC_LOC_LEN_ERR,
		[BNXT_RE_SEND_LOCAL_QP_OP] = IBV_WC_LOC_QP_OP_ERR,
		[BNXT_RE_SEND_LOCAL_PROT] = IBV_WC_LOC_PROT_ERR,
		[BNXT_RE_SEND_MEM_MGMT] = IBV_WC_MW_BIND_ERR,
		[BNXT_RE_SEND_REMOTE_INVALID] = IBV_WC_REM_INV_REQ_ERR,
		[BNXT_RE_SEND_REMOTE_ACCESS] = IBV_WC_REM_ACCESS_ERR,
		[BNXT_RE_SEND_REMOTE_OP] = IBV_WC_REM_OP_ERR,
		[BNXT_RE_SEND_RNR_RETRIES] = IBV_WC_RNR_RETRY_EXC_ERR,
		[BNXT_RE_SEND_RETRIES] = IBV_WC_RETRY_EXC_ERR,
		[BNXT_RE_SEND_FLUSHED] = IBV_WC_WR_FLUSH_ERR,
	};

	return status < ARRAY_SIZE(statuses) ? statuses[status] : IBV_WC_GENERAL_ERR;
}

static enum ibv_wc_status receive_status(u8 status)
{
	static const u8 statuses[] = {
		[BNXT_RE_RECV_LOCAL_ACCESS] = IBV_WC_LOC_ACCESS_ERR,
		[BNXT_RE_RECV_LOCAL_LENGTH] = IBV_WC_LOC_LEN_ERR,
		[BNXT_RE_RECV_LOCAL_PROT] = IBV_WC_LOC_PROT_ERR,
		[BNXT_RE_RECV_LOCAL_QP_OP] = IBV_WC_LOC_QP_OP_ERR,
		[BNXT_RE_RECV_MEM_MGMT] = IBV_WC_MW_BIND_ERR,
		[BNXT_RE_RECV_REMOTE_INVALID] = IBV_WC_REM_INV_REQ_ERR,
		[BNXT_RE_RECV_FLUSHED] = IBV_WC_WR_FLUSH_ERR,
		[BNXT_RE_RECV_HW_FLUSHED] = IBV_WC_WR_FLUSH_ERR,
	};

	return status < ARRAY_SIZE(statuses) ? statuses[status] : IBV_WC_GENERAL_ERR;
}

static void report_error(struct bnxt_re_qp *qp, u64 wr_id, enum ibv_wc_opcode opcode,
			 enum ibv_wc_status status, u8 vendor_err, struct wc_array *out)
{
	start_wc(out->next, qp, wr_id, opcode, 0);
	out->next->status = status;
	out->next->vendor_err = vendor_err;
	out->next++;
}

/* Completes a queue's oldest request with an error, signalled or not. Returns false without one. */
static bool fail_oldest(struct bnxt_re_wq *wq, enum ibv_wc_status status, u8 vendor_err,
			struct wc_array *out)
{
	u32 tail = bnxt_re_wq_tail(wq);
	const struct bnxt_re_request *req = &wq->requests[tail];

	if (tail == bnxt_re_wq_head(wq))
		return false;
	report_error(wq->qp, req->wr_id, wq == &wq->qp->sq ? req->opcode : IBV_WC_RECV, status,
		     vendor_err, out);
	bnxt_re_wq_retire(wq, bnxt_re_wq_after(wq, tail));
	return true;
}

/* Returns the place of the send that an error CQE blames, or else that of the oldest. */
static u32 blamed_send(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe)
{
	struct bnxt_re_wq *sq = &qp->sq;
	u32 tail = bnxt_re_wq_tail(sq), head = bnxt_re_wq_head(sq);
	bool variable = sq->db.ctx->variable;

	/* It gives the slot where a variable-size WQE starts, or the static WQE that follows. */
	for (u32 place = tail; place != head; place = bnxt_re_wq_after(sq, place))
		if (variable ? sq->requests[place].start == le16toh(cqe->send.sq_index) :
			       bnxt_re_wq_after(sq, place) == covered_until(sq, cqe))
			return place;
	return tail;
}

/*
 * The functions that take a CQE start with room in the array. They return false if it was too short
 * for all that the CQE completes, and are then called again by the next poll.
 */
static bool take_send(const struct bnxt_re_cqe *cqe, struct wc_array *out)
{
	struct bnxt_re_qp *qp = bnxt_re_handle_qp(cqe->send.qp);

	if (!qp || qp->sq.flushed)
		return true;
	if (!cqe->status)
		return complete_sends(qp, covered_until(&qp->sq, cqe), out);

	if (!complete_sends(qp, blamed_send(qp, cqe), out) || out->next == out->end)
		return false;
	fail_oldest(&qp->sq, send_status(cqe->status), cqe->status, out);
	bnxt_re_qp_fail(qp);
	qp->sq.flushed = true;
	return true;
}

static bool take_receive(const struct bnxt_re_cqe *cqe, struct wc_array *out)
{
	struct bnxt_re_qp *qp = bnxt_re_handle_qp(cqe->rc.qp);
	u64 wr_id;

	if (!qp || qp->rq.flushed)
		return true;
	if (!cqe->status) {
		complete_receive(qp, cqe, bnxt_re_cqe_type(cqe), out);
		return true;
	}
	if (claim_receive(qp, cqe, &wr_id))
		report_error(qp, wr_id, IBV_WC_RECV, receive_status(cqe->status), cqe->status, out);
	/* A datagram QP may outlive a bad receive. If it doesn't, a terminal CQE follows. */
	if (qp->verbs.qp.qp_type == IBV_QPT_RC)
		bnxt_re_qp_fail(qp);
	return true;
}

/* A terminal CQE says that the chip has stopped a QP, and may complete sends that went before. */
static bool take_terminal(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
			  struct wc_array *out)
{
	struct bnxt_re_qp *qp = bnxt_re_handle_qp(cqe->send.qp);
	struct bnxt_re_wq *sq;

	if (!qp || bnxt_re_wq_mode(&qp->rq) == BNXT_RE_WQ_CLOSED)
		return true;
	sq = &qp->sq;
	if (sq->cq == cq && !sq->flushed && le16toh(cqe->send.sq_index) != BNXT_RE_CQE_NO_INDEX) {
		u32 tail = bnxt_re_wq_tail(sq), end = covered_until(sq, cqe);

		if (bnxt_re_wq_distance(sq, tail, end) <=
		    bnxt_re_wq_distance(sq, tail, bnxt_re_wq_head(sq)) &&
		    !complete_sends(qp, end, out))
			return false;
	}
	bnxt_re_qp_fail(qp);
	return true;
}

static bool take_cqe(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe, struct wc_array *out)
{
	if (bnxt_re_cqe_type(cqe) == BNXT_RE_CQE_SEND)
		return take_send(cqe, out);
	if (bnxt_re_cqe_is_receive(cqe))
		return take_receive(cqe, out);
	return bnxt_re_cqe_type(cqe) != BNXT_RE_CQE_TERMINAL || take_terminal(cq, cqe, out);
}

/* Returns false if some of the backlog is left. */
static bool take_backlog(struct bnxt_re_cq *cq, struct wc_array *out)
{
	for (; cq->backlog_next < cq->backlog_count; cq->backlog_next++)
		if (out->next == out->end || !take_cqe(cq, &cq->backlog[cq->backlog_next], out))
			return false;
	free(cq->backlog);
	cq->backlog = NULL;
	return true;
}

static void take_ring(struct bnxt_re_cq *cq, struct wc_array *out)
{
	const struct bnxt_re_cqe *cqe;

	while (out->next != out->end && (cqe = bnxt_re_cq_peek(cq, 0))) {
		if (bnxt_re_cqe_type(cqe) == BNXT_RE_CQE_CUTOFF)
			bnxt_re_cq_cut_off(cq);
		else if (take_cqe(cq, cqe, out))
			bnxt_re_cq_consume(cq);
	}
}

static void flush_wq(struct bnxt_re_wq *wq, struct wc_array *out)
{
	struct bnxt_re_qp *qp = wq->qp;
	u64 wr_id;

	if (wq->ring) {
		wq->flushed = true;
		while (out->next != out->end && fail_oldest(wq, IBV_WC_WR_FLUSH_ERR, 0, out))
			;
	} else if (wq->db.ctx->dead && !bnxt_re_cq_peek(wq->cq, 0)) {
		/*
		 * An SRQ's requests wait for its other QPs, until there can be no more of those and
		 * what they have received has been reported.
		 */
		while (out->next != out->end && bnxt_re_srq_flush_one(qp->srq, &wr_id))
			report_error(qp, wr_id, IBV_WC_RECV, IBV_WC_WR_FLUSH_ERR, 0, out);
	}
}

/*
 * The chip leaves it to us to flush a failed queue. That starts after the CQEs that came before the
 * failure, so that whatever did complete is reported as such.
 */
static void flush_failed(struct bnxt_re_cq *cq, struct wc_array *out)
{
	struct bnxt_re_wq *wq;

	pthread_mutex_lock(&cq->flush_lock);
	list_for_each(&cq->flushing, wq, flush_node) {
		if (out->next == out->end)
			break;
		if (wq->flush_mark == BNXT_RE_NO_MARK)
			wq->flush_mark = bnxt_re_cq_written(cq);
		if (wq->flushed || bnxt_re_cq_consumed(cq) >= wq->flush_mark)
			flush_wq(wq, out);
	}
	cq->unusual = !list_empty(&cq->flushing);
	pthread_mutex_unlock(&cq->flush_lock);
}

/* Handles whatever a CQ may hold, and returns how far it has filled the array. */
struct ibv_wc *bnxt_re_poll_slowly(struct bnxt_re_cq *cq, struct wc_array out)
{
	u64 consumed = bnxt_re_cq_consumed(cq);

	if (!take_backlog(cq, &out))
		return out.next;
	/* Flushes that are due go first, or a busy ring's CQEs would always fill the array. */
	flush_failed(cq, &out);
	take_ring(cq, &out);
	if (consumed != bnxt_re_cq_consumed(cq) && out.next != out.end)
		flush_failed(cq, &out);
	return out.next;
}
