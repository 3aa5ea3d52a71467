// SPDX-License-Identifier: GPL-2.0
/*
 * How a QP's state reaches the fast path: opening its queues, failing and
 * flushing them, and rewinding them. No two CQ locks are ever held together.
 */
#include "fastpath.h"
#include "p4/gsi.h"
#include "trace.h"

static bool qp_has_two_cqs(const struct bnxt_re_qp *qp)
{
	return qp->rq.cq != qp->sq.cq;
}

static int cq_reserve_index(struct bnxt_re_cq *cq, u32 *index)
{
	return xa_alloc(&cq->qps, index, NULL, XA_LIMIT(0, FIELD_MAX(BNXT_RE_HANDLE_SEND)),
			GFP_KERNEL);
}

/* Gives a kernel QP the handle by which its CQs will find it. */
int bnxt_re_qp_attach(struct bnxt_re_qp *qp, u32 generation)
{
	u32 send, recv;
	int err;

	err = cq_reserve_index(qp->sq.cq, &send);
	if (err)
		return err;
	recv = send;
	err = qp_has_two_cqs(qp) ? cq_reserve_index(qp->rq.cq, &recv) : 0;
	if (err) {
		xa_erase(&qp->sq.cq->qps, send);
		return err;
	}

	qp->handle = BNXT_RE_HANDLE_VALID | FIELD_PREP(BNXT_RE_HANDLE_GENERATION, generation) |
		     FIELD_PREP(BNXT_RE_HANDLE_SEND, send) | FIELD_PREP(BNXT_RE_HANDLE_RECV, recv);
	/* P4 is not known to put a datagram's source MAC and network type into its CQE. */
	qp->datagram_wc_flags = qp->sq.cq->rdev->caps.raw_gsi ? IB_WC_GRH :
								BNXT_RE_DATAGRAM_WC_FLAGS;
	/* These fill reserved entries, and so can't fail. */
	xa_store(&qp->sq.cq->qps, send, qp, GFP_KERNEL);
	xa_store(&qp->rq.cq->qps, recv, qp, GFP_KERNEL);
	return 0;
}

void bnxt_re_qp_scrub(struct bnxt_re_qp *qp)
{
	bnxt_re_cq_scrub(qp->sq.cq, qp);
	if (qp_has_two_cqs(qp))
		bnxt_re_cq_scrub(qp->rq.cq, qp);
}

/* When this returns, no poll can reach the QP. */
void bnxt_re_qp_detach(struct bnxt_re_qp *qp)
{
	/* Scrub first, or a poll could drop the QP's CQEs as unknown and leak their SRQ tags. */
	bnxt_re_qp_scrub(qp);
	xa_erase(&qp->sq.cq->qps, FIELD_GET(BNXT_RE_HANDLE_SEND, qp->handle));
	if (qp_has_two_cqs(qp))
		xa_erase(&qp->rq.cq->qps, FIELD_GET(BNXT_RE_HANDLE_RECV, qp->handle));
	bnxt_re_qp_rewind(qp);
}

/* Applies a successful modify, other than one to ERR or RESET, to the QP's queues. */
void bnxt_re_qp_open(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	scoped_guard(spinlock_irqsave, &qp->sq.lock) {
		if (mask & IB_QP_SQ_PSN)
			qp->psn = attr->sq_psn;
		if (mask & IB_QP_PATH_MTU)
			qp->mtu_shift = ilog2(ib_mtu_enum_to_int(attr->path_mtu));
		if (qp->sq.mode != BNXT_RE_WQ_FLUSHING)
			qp->sq.mode = attr->qp_state == IB_QPS_RTS ? BNXT_RE_WQ_OPEN :
								     BNXT_RE_WQ_CLOSED;
	}

	guard(spinlock_irqsave)(&qp->rq.lock);
	if (qp->srq || READ_ONCE(qp->failed))
		return;
	/* On the way to RTR, firmware rewrites the QP's context, and may lose a doorbell. */
	if (attr->qp_state == IB_QPS_INIT)
		qp->rq.mode = BNXT_RE_WQ_HELD;
	else
		bnxt_re_rq_open(&qp->rq);
}

static void wq_stop_posting(struct bnxt_re_wq *wq, enum bnxt_re_wq_mode mode)
{
	/* A user's queues, and the RQ of a QP with an SRQ, aren't ours to flush. */
	if (!wq->requests)
		return;
	guard(spinlock_irqsave)(&wq->lock);
	WRITE_ONCE(wq->mode, mode);
}

static void qp_mark_failed(struct bnxt_re_qp *qp)
{
	if (bnxt_re_qp_state(qp) != IB_QPS_ERR)
		trace_bnxt_re_qp_state(&qp->ibqp, qp->attr.qp_state, IB_QPS_ERR);
	WRITE_ONCE(qp->failed, true);
	wq_stop_posting(&qp->sq, BNXT_RE_WQ_FLUSHING);
	wq_stop_posting(&qp->rq, bnxt_re_qp_is_gsi(qp) ? BNXT_RE_WQ_HELD : BNXT_RE_WQ_FLUSHING);
}

/* Puts a QP in the error state, from any context. Its work item does the rest. */
void bnxt_re_qp_fail(struct bnxt_re_qp *qp)
{
	qp_mark_failed(qp);
	bnxt_re_qp_queue_work(qp);
}

/*
 * Fails a QP in which only the driver has found an error. The chip may still be using its buffers,
 * so nothing is flushed until firmware has stopped it.
 */
void bnxt_re_qp_abort(struct bnxt_re_qp *qp)
{
	if (READ_ONCE(qp->failed))
		return;
	if (bnxt_re_qp_is_gsi(qp)) {
		WRITE_ONCE(qp->sends_held, qp->ibqp.qp_type == IB_QPT_GSI);
		bnxt_re_qp_fail(qp);
	} else if (!test_and_set_bit(BNXT_RE_QP_DO_STOP, &qp->todo)) {
		queue_work(qp->sq.cq->rdev->func->event_wq, &qp->modify_work);
	}
}

static void wq_join_flush(struct bnxt_re_wq *wq, struct bnxt_re_cq *cq)
{
	if (wq->cq != cq || READ_ONCE(wq->mode) != BNXT_RE_WQ_FLUSHING ||
	    !list_empty(&wq->flush_node))
		return;
	if (READ_ONCE(wq->qp->sends_held) && !READ_ONCE(cq->dead))
		return;
	wq->flush_mark = bnxt_re_cq_written(cq);
	list_add_tail(&wq->flush_node, &cq->flushing);
}

/* Lets polls of @cq flush those queues of a failed QP that complete there. */
void bnxt_re_qp_join_flush(struct bnxt_re_qp *qp, struct bnxt_re_cq *cq)
{
	lockdep_assert_held(&cq->lock);
	wq_join_flush(&qp->sq, cq);
	wq_join_flush(&qp->rq, cq);
}

static bool wq_start_flush(struct bnxt_re_wq *wq)
{
	guard(spinlock_irqsave)(&wq->cq->lock);
	wq_join_flush(wq, wq->cq);
	return !list_empty(&wq->flush_node) && bnxt_re_wq_pending(wq);
}

/* Lets polls of both CQs flush a failed QP, and notifies their consumers. For its work item. */
void bnxt_re_qp_flush(struct bnxt_re_qp *qp)
{
	bool sends = wq_start_flush(&qp->sq), receives = wq_start_flush(&qp->rq);

	if (sends)
		bnxt_re_cq_notify(qp->sq.cq);
	if (receives)
		bnxt_re_cq_notify(qp->rq.cq);
}

/*
 * Puts a QP in the error state after a modify, so that the very next poll flushes it. A verb must
 * not call the consumer back, so that is left to the work item, if there is anything to tell.
 */
void bnxt_re_qp_stopped(struct bnxt_re_qp *qp)
{
	bool sends, receives;

	qp_mark_failed(qp);
	sends = wq_start_flush(&qp->sq);
	receives = wq_start_flush(&qp->rq);
	if (sends || receives || bnxt_re_qp_is_gsi(qp) ||
	    (READ_ONCE(qp->todo) & ~BIT(BNXT_RE_QP_LAST_WQE_REPORTED)))
		bnxt_re_qp_queue_work(qp);
}

static void wq_close_and_rewind(struct bnxt_re_wq *wq)
{
	struct bnxt_re_qp *qp = wq->qp;

	if (!wq->requests)
		return;
	guard(spinlock_irqsave)(&wq->cq->lock);
	guard(spinlock)(&wq->lock);
	list_del_init(&wq->flush_node);
	WRITE_ONCE(wq->mode, BNXT_RE_WQ_CLOSED);
	bnxt_re_wq_rewind(wq);
	if (wq == &qp->sq) {
		qp->msn = 0;
		qp->phantoms = 0;
		qp->awaiting_phantom = false;
		qp->stall_mark = 0;
	} else if (qp->type == BNXT_RE_QP_RAW_GSI && qp->gsi) {
		bnxt_re_p4_rewind_frames(qp);
	}
}

/* Forgets every request, completion and error, once the chip has let go. Sleeps. */
void bnxt_re_qp_rewind(struct bnxt_re_qp *qp)
{
	bool cancelled;

	if (!qp->user)
		bnxt_re_qp_scrub(qp);
	/*
	 * With its CQEs scrubbed, only the work item could still act on the old failure. Storage
	 * calls from WQ_MEM_RECLAIM queues, which may cancel a BH work item but not flush it.
	 */
	cancelled = cancel_work_sync(&qp->work);
	WRITE_ONCE(qp->failed, false);
	clear_bit(BNXT_RE_QP_DO_LAST_WQE_EVENT, &qp->todo);
	clear_bit(BNXT_RE_QP_LAST_WQE_REPORTED, &qp->todo);
	clear_bit(BNXT_RE_QP_DO_STOP, &qp->todo);
	wq_close_and_rewind(&qp->sq);
	wq_close_and_rewind(&qp->rq);
	/* An error that it had yet to report is still worth hearing of. */
	if (cancelled)
		bnxt_re_qp_queue_work(qp);
}
