// SPDX-License-Identifier: GPL-2.0
/*
 * Polling and arming a kernel CQ: which requests each CQE completes.
 *
 * Nothing in a CQE is trusted. One that fits no outstanding request is counted
 * and dropped, and a field that is checked is read only once.
 *
 * Good CQEs of one queue tend to follow each other. Such a run shares one search
 * for its QP, and one update of each ring's indices.
 */
#include "p4/fence.h"
#include "p4/gsi.h"
#include "wc.h"

/* The part of the caller's array that is still empty */
struct wc_array {
	struct ib_wc *next;
	struct ib_wc *end;
};

/* Steps over @count CQEs, which must not reach beyond @cq->edge. */
static inline void cq_consume(struct bnxt_re_cq *cq, u32 count)
{
	cq->next += count;
	cq->index += count;
	if (unlikely(cq->index == cq->edge))
		bnxt_re_cq_seek(cq);
}

/*
 * Tells the chip how far the ring has been read. The CQ's lock must be held, because the chip drops
 * a doorbell that seems older than the last.
 */
static inline void cq_return_entries(struct bnxt_re_cq *cq)
{
	if (likely(!cq->dead))
		bnxt_re_ring(cq->db, cq->db_word | cq->index);
}

static noinline void report_bad_cqe(struct bnxt_re_cq *cq)
{
	bnxt_re_count(cq->rdev, BNXT_RE_COUNT_BAD_CQE);
	bnxt_re_err(cq->rdev, "CQ %u: dropped a completion that fits no request: %32phN\n",
		    cq->source.id, cq->next);
}

static noinline void drop_cqe(struct bnxt_re_cq *cq)
{
	report_bad_cqe(cq);
	cq_consume(cq, 1);
}

/* Returns the QP with @handle, provided that its SQ (if @send) or its RQ completes on @cq. */
static struct bnxt_re_qp *cq_look_up_qp(struct bnxt_re_cq *cq, u64 handle, bool send)
{
	struct bnxt_re_qp *qp = xa_load(&cq->qps, bnxt_re_handle_index(handle, send));

	return qp && qp->handle == handle && (send ? qp->sq.cq : qp->rq.cq) == cq ? qp : NULL;
}

static noinline struct bnxt_re_qp *cq_search_qp(struct bnxt_re_cq *cq, u64 handle, bool send)
{
	struct bnxt_re_qp *qp = cq_look_up_qp(cq, handle, send);

	if (qp)
		*bnxt_re_cq_recent(cq, handle, send) = qp;
	else if (handle != BNXT_RE_HANDLE_SCRUBBED)
		report_bad_cqe(cq);
	return qp;
}

static __always_inline u64 cqe_handle(const struct bnxt_re_cqe *cqe, bool send)
{
	return le64_to_cpu(send ? READ_ONCE(cqe->send.qp) : READ_ONCE(cqe->rc.qp));
}

/* Whether @cqe goes on with a run. @first is the type byte that began it, phase included. */
static __always_inline bool cqe_continues_run(const struct bnxt_re_cqe *cqe, u8 first,
					      const struct bnxt_re_qp *qp, bool send)
{
	if (READ_ONCE(cqe->type) != first)
		return false;
	dma_rmb();
	return !cqe->status && cqe_handle(cqe, send) == qp->handle;
}

static __always_inline struct bnxt_re_qp *cq_find_qp(struct bnxt_re_cq *cq, bool send)
{
	u64 handle = cqe_handle(cq->next, send);
	struct bnxt_re_qp *qp = *bnxt_re_cq_recent(cq, handle, send);

	return likely(qp && qp->handle == handle) ? qp : cq_search_qp(cq, handle, send);
}

/* Fails @qp and starts its flush. @wq, unless NULL, is a queue that the chip is done with. */
static noinline void cq_fail_qp(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp, struct bnxt_re_wq *wq)
{
	if (wq)
		wq->flushed = true;
	bnxt_re_qp_fail(qp);
	bnxt_re_qp_join_flush(qp, cq);
}

/* Reports a successful send if it was signalled. Returns false if the caller's array is full. */
static __always_inline bool report_send(struct bnxt_re_qp *qp, u32 number, struct wc_array *out)
{
	const struct bnxt_re_request *req = bnxt_re_wq_request(&qp->sq, number);

	if (req->flags != BNXT_RE_REQ_SIGNAL)
		return true;
	if (unlikely(out->next == out->end))
		return false;
	start_wc(out->next++, qp, req->wr_id, req->opcode, req->length);
	return true;
}

static inline void retire_send(struct bnxt_re_qp *qp)
{
	if (qp->fence && (bnxt_re_wq_request(&qp->sq, qp->sq.tail)->flags & BNXT_RE_REQ_HIDDEN))
		bnxt_re_fence_retire(qp);
	else
		bnxt_re_wq_retire(&qp->sq, 1);
}

/* Completes @count sends that went well, one by one. Returns false if some have to wait. */
static __always_inline bool complete_sends(struct bnxt_re_qp *qp, u32 count, bool fenced,
					   struct wc_array *out)
{
	for (; count; count--) {
		if ((fenced && bnxt_re_fence_holds(qp)) || !report_send(qp, qp->sq.tail, out))
			return false;
		retire_send(qp);
	}
	return true;
}

/* Completes the oldest send with an error, whether it was signalled or not. */
static void complete_bad_send(struct bnxt_re_qp *qp, u8 status, struct wc_array *out)
{
	const struct bnxt_re_request *req = bnxt_re_wq_request(&qp->sq, qp->sq.tail);

	if (!(req->flags & BNXT_RE_REQ_HIDDEN)) {
		start_wc(out->next, qp, req->wr_id, req->opcode, 0);
		out->next->status = send_status(status);
		out->next++->vendor_err = status;
	}
	retire_send(qp);
}

static inline u16 cqe_sq_index(const struct bnxt_re_cqe *cqe)
{
	return le16_to_cpu(READ_ONCE(cqe->send.sq_index));
}

/* How many sends an error CQE covers, the failed one included */
static u32 covered_by_error(struct bnxt_re_qp *qp, u16 index)
{
	u32 pending = bnxt_re_wq_pending(&qp->sq);

	if (!qp->layout.variable)
		return bnxt_re_wq_covered(&qp->sq, index);

	/* With variable-size WQEs, @index is the slot where the failed one starts. */
	for (u32 i = 0; i < pending; i++)
		if (bnxt_re_wq_request(&qp->sq, qp->sq.tail + i)->slot == index)
			return i + 1;
	return 0;
}

/*
 * The functions that take CQEs start at @cq->next, and return how far they have
 * filled the array. A CQE can cover many sends, and stays until all are reported.
 */
static noinline struct ib_wc *take_send_error(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
					      u8 status, struct wc_array out)
{
	u32 count = covered_by_error(qp, cqe_sq_index(cq->next));

	if (!count || count > bnxt_re_wq_pending(&qp->sq))
		report_bad_cqe(cq);
	else if (complete_sends(qp, count - 1, false, &out) && out.next != out.end)
		complete_bad_send(qp, status, &out);
	else
		return out.next;
	cq_fail_qp(cq, qp, &qp->sq);
	cq_consume(cq, 1);
	return out.next;
}

/* On P4, any completion may have to wait for a phantom WQE: see p4/fence.c. */
static noinline struct ib_wc *take_fenced_send(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
					       struct wc_array out)
{
	u32 count = bnxt_re_wq_covered(&qp->sq, cqe_sq_index(cq->next));

	if (unlikely(!count || count > bnxt_re_wq_pending(&qp->sq)))
		drop_cqe(cq);
	else if (complete_sends(qp, count, true, &out))
		cq_consume(cq, 1);
	return out.next;
}

static noinline struct ib_wc *take_sends(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp, u8 first,
					 struct wc_array out)
{
	const struct bnxt_re_cqe *cqe = cq->next, *edge = cqe + (cq->edge - cq->index);
	u32 pending = bnxt_re_wq_pending(&qp->sq), done = 0;

	do {
		u32 covered = bnxt_re_wq_covered(&qp->sq, cqe_sq_index(cqe));

		if (unlikely(covered <= done || covered > pending))
			break;
		do {
			if (!report_send(qp, qp->sq.tail + done, &out))
				goto full;
		} while (++done != covered);
	} while (++cqe != edge && cqe_continues_run(cqe, first, qp, true));
full:
	bnxt_re_wq_retire(&qp->sq, done);
	/* The array wasn't full, so no progress means that the CQE fits no request. */
	if (likely(done))
		cq_consume(cq, cqe - cq->next);
	else
		drop_cqe(cq);
	return out.next;
}

/*
 * A terminal CQE says that the chip has stopped a QP. It may come to either of the QP's CQs, and
 * may also complete sends that succeeded before the stop.
 */
static noinline struct ib_wc *take_terminal(struct bnxt_re_cq *cq, struct wc_array out)
{
	u64 handle = cqe_handle(cq->next, true);
	struct bnxt_re_qp *qp = cq_look_up_qp(cq, handle, true) ?: cq_search_qp(cq, handle, false);
	u16 index = cqe_sq_index(cq->next);

	if (qp && qp->sq.cq == cq && !qp->sq.flushed && index != BNXT_RE_CQE_NO_INDEX) {
		u32 count = bnxt_re_wq_covered(&qp->sq, index);

		if (count > bnxt_re_wq_pending(&qp->sq))
			report_bad_cqe(cq);
		else if (!complete_sends(qp, count, false, &out))
			return out.next;
	}
	if (qp)
		cq_fail_qp(cq, qp, NULL);
	cq_consume(cq, 1);
	return out.next;
}

/* These two complete a run of up to @most receives, and return its length. */
static noinline u32 complete_from_srq(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe,
				      u8 first, u8 status, u32 most, struct ib_wc *wc)
{
	struct bnxt_re_srq *srq = qp->srq;
	u32 done = 0;

	/* The CQ's lock is held, so interrupts are off. */
	guard(spinlock)(&srq->wq.lock);
	while (bnxt_re_srq_complete(srq, bnxt_re_cqe_tag(cqe), decode_recv(qp, cqe, status, wc),
				    &wc->wr_id) &&
	       ++done != most && cqe_continues_run(++cqe, first, qp, false))
		wc++;
	return done;
}

static noinline u32 complete_from_rq(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe,
				     u8 first, u8 status, u32 most, struct ib_wc *wc)
{
	struct bnxt_re_wq *rq = &qp->rq;
	u32 done = 0;

	most = min3(most, bnxt_re_wq_pending(rq), rq->layout.size - rq->hw_tail);
	if (unlikely(!most))
		return 0;
	do {
		const struct bnxt_re_request *req = bnxt_re_wq_request(rq, rq->tail + done);

		if (unlikely(bnxt_re_cqe_tag(cqe) != rq->hw_tail + done ||
			     decode_recv(qp, cqe, status, wc) > req->length))
			break;
		wc++->wr_id = req->wr_id;
	} while (++done != most && cqe_continues_run(++cqe, first, qp, false));
	return done;
}

static __always_inline u32 complete_receives(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe,
					     u8 first, u8 status, u32 most, struct ib_wc *wc)
{
	if (unlikely(!status && FIELD_GET(BNXT_RE_CQE_TYPE, first) != qp->recv_type))
		return 0;
	if (qp->srq)
		return complete_from_srq(qp, cqe, first, status, most, wc);
	return complete_from_rq(qp, cqe, first, status, most, wc);
}

/*
 * Drops a receive CQE that fits no request. Its tag is the index of the receive that it claims to
 * complete, and one beyond the ring is merely ignored. With any other, a message is lost and an RQ
 * is out of step with the chip for good, so the QP has to fail.
 */
static noinline struct ib_wc *reject_receive(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
					     struct wc_array out)
{
	u32 tag = bnxt_re_cqe_tag(cq->next);
	u64 wr_id;

	drop_cqe(cq);
	if (tag >= (qp->srq ? &qp->srq->wq : &qp->rq)->layout.size)
		return out.next;
	bnxt_re_qp_abort(qp);
	/* An SRQ is never flushed, so give the buffer back with an error here. */
	if (qp->srq && bnxt_re_srq_free_tag(qp->srq, tag, &wr_id)) {
		start_wc(out.next, qp, wr_id, IB_WC_RECV, 0);
		out.next++->status = IB_WC_GENERAL_ERR;
	}
	return out.next;
}

static noinline struct ib_wc *take_receive_error(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
						 u8 first, u8 status, struct wc_array out)
{
	if (!complete_receives(qp, cq->next, first, status, 1, out.next))
		return reject_receive(cq, qp, out);
	if (!qp->srq)
		cq_fail_qp(cq, qp, &qp->rq);
	cq_consume(cq, 1);
	/* The MAD layer never reposts a failed receive, so keep it for QP1's repair. */
	if (bnxt_re_qp_is_gsi(qp))
		return out.next;
	if (!qp->srq)
		bnxt_re_wq_retire(&qp->rq, 1);
	return out.next + 1;
}

/*
 * Takes a receive of P4's QP1 or of its relay (p4/post.c). A datagram makes a CQE on each, but the
 * CQ is sized for one, so QP1's entry is returned to the chip before the relay is posted to.
 */
static noinline struct ib_wc *take_frame(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp, u8 first,
					 struct wc_array out)
{
	struct bnxt_re_cqe cqe = *cq->next;

	if (!complete_receives(qp, &cqe, first, 0, 1, out.next))
		return reject_receive(cq, qp, out);
	bnxt_re_wq_retire(&qp->rq, 1);
	cq_consume(cq, 1);
	if (qp->type == BNXT_RE_QP_RAW_GSI)
		cq_return_entries(cq);
	return out.next + bnxt_re_p4_received(qp, &cqe, out.next);
}

static __always_inline struct ib_wc *take_receives(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
						   u8 first, u8 status, struct wc_array out)
{
	u32 most = min_t(u32, cq->edge - cq->index, out.end - out.next), done;

	if (unlikely(status))
		return take_receive_error(cq, qp, first, status, out);
	if (unlikely(qp->gsi))
		return take_frame(cq, qp, first, out);

	done = complete_receives(qp, cq->next, first, 0, most, out.next);
	if (unlikely(!done))
		return reject_receive(cq, qp, out);
	if (!qp->srq)
		bnxt_re_wq_retire(&qp->rq, done);
	cq_consume(cq, done);
	return out.next + done;
}

static __always_inline struct ib_wc *take_cqes(struct bnxt_re_cq *cq, struct wc_array out)
{
	u8 first = READ_ONCE(cq->next->type), type = FIELD_GET(BNXT_RE_CQE_TYPE, first);
	u8 status = READ_ONCE(cq->next->status);
	struct bnxt_re_qp *qp;

	if (type == BNXT_RE_CQE_SEND) {
		qp = cq_find_qp(cq, true);
		if (unlikely(!qp || qp->sq.flushed))
			goto skip;
		if (unlikely(status))
			return take_send_error(cq, qp, status, out);
		return qp->fence ? take_fenced_send(cq, qp, out) : take_sends(cq, qp, first, out);
	}
	if (likely(type <= BNXT_RE_CQE_RECV_RAW)) {
		qp = cq_find_qp(cq, false);
		if (unlikely(!qp || qp->rq.flushed))
			goto skip;
		return take_receives(cq, qp, first, status, out);
	}
	if (type == BNXT_RE_CQE_TERMINAL)
		return take_terminal(cq, out);
	report_bad_cqe(cq);
skip:
	cq_consume(cq, 1);
	return out.next;
}

/*
 * QP1's flushed sends are reported as successful while the device lives. The MAD layer retries a
 * datagram that the network has lost, but gives up on one whose send has failed.
 */
static void flush_send(struct bnxt_re_qp *qp, struct wc_array *out)
{
	if (bnxt_re_qp_is_gsi(qp) && !READ_ONCE(qp->sq.cq->dead))
		complete_sends(qp, 1, false, out);
	else
		complete_bad_send(qp, BNXT_RE_SEND_FLUSHED, out);
}

static void flush_wq(struct bnxt_re_wq *wq, struct wc_array *out)
{
	struct bnxt_re_qp *qp = wq->qp;

	wq->flushed = true;
	while (out->next != out->end && bnxt_re_wq_pending(wq)) {
		if (wq == &qp->sq) {
			flush_send(qp, out);
			continue;
		}
		start_wc(out->next, qp, bnxt_re_wq_request(wq, wq->tail)->wr_id, IB_WC_RECV, 0);
		out->next++->status = IB_WC_WR_FLUSH_ERR;
		bnxt_re_wq_retire(wq, 1);
	}
}

/*
 * The chip leaves it to us to flush what was outstanding. That starts after the
 * CQEs that came before the failure, so that whatever did complete is reported as such.
 */
static noinline struct ib_wc *cq_flush(struct bnxt_re_cq *cq, struct wc_array out)
{
	u32 consumed = cq->lap_start + cq->index;
	struct bnxt_re_wq *wq;

	list_for_each_entry(wq, &cq->flushing, flush_node)
		if (wq->flushed || (s32)(consumed - wq->flush_mark) >= 0)
			flush_wq(wq, &out);
	return out.next;
}

static noinline int cq_take_all(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc)
{
	struct wc_array out = { wc, wc + max(budget, 0) };
	u64 before = cq->db_word | cq->index;
	const struct bnxt_re_cqe *last = NULL;

	/*
	 * The chip can't write more than one lap before the doorbell, which bounds the loop. A CQE
	 * that take_cqes() leaves in the ring ends the poll.
	 */
	for (u32 left = cq->depth; left && out.next != out.end; left--) {
		if (cq->next == last || !bnxt_re_cqe_is_new(cq->next, cq->phase))
			break;
		dma_rmb();
		last = cq->next;
		out.next = take_cqes(cq, out);
	}
	if ((cq->db_word | cq->index) != before)
		cq_return_entries(cq);
	if (unlikely(!list_empty(&cq->flushing)))
		out.next = cq_flush(cq, out);
	return out.next - wc;
}

/* Flushes that are due go first, or a busy ring's CQEs would always fill the caller's array. */
static noinline int cq_flush_and_take(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc)
{
	int count = cq_flush(cq, (struct wc_array) { wc, wc + max(budget, 0) }) - wc;

	return count + cq_take_all(cq, budget - count, wc + count);
}

static inline bool cq_may_have_completions(const struct bnxt_re_cq *cq)
{
	return bnxt_re_cqe_is_new(cq->next, cq->phase) || unlikely(!list_empty(&cq->flushing));
}

int bnxt_re_cq_collect(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc)
{
	unsigned long flags;
	int count = 0;

	spin_lock_irqsave(&cq->lock, flags);
	if (unlikely(!list_empty(&cq->flushing)))
		count = cq_flush_and_take(cq, budget, wc);
	else if (bnxt_re_cqe_is_new(cq->next, cq->phase))
		count = cq_take_all(cq, budget, wc);
	spin_unlock_irqrestore(&cq->lock, flags);
	return count;
}

static noinline bool cq_has_completions(struct bnxt_re_cq *cq)
{
	struct bnxt_re_wq *wq;

	list_for_each_entry(wq, &cq->flushing, flush_node)
		if (bnxt_re_wq_pending(wq))
			return true;
	return bnxt_re_cqe_is_new(cq->next, cq->phase);
}

static __always_inline void cq_arm_for_consumer(struct bnxt_re_cq *cq,
						enum ib_cq_notify_flags notify)
{
	/*
	 * Pairs with call_cq_handler(): either the notification finds the CQ armed, or this arm
	 * finds the notification's toggle.
	 */
	smp_store_mb(cq->armed, true);
	if (unlikely((notify & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED))
		bnxt_re_cq_arm(cq, BNXT_RE_DB_CQ_ARM_SOLICITED);
	else
		bnxt_re_cq_arm(cq, BNXT_RE_DB_CQ_ARM_ALL);
}

int bnxt_re_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags notify)
{
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	if ((notify & IB_CQ_REPORT_MISSED_EVENTS) && cq_may_have_completions(cq) &&
	    cq_has_completions(cq)) {
		/* Arm it anyway: not every consumer asks again after it has polled. */
		cq_arm_for_consumer(cq, notify);
		spin_unlock_irqrestore(&cq->lock, flags);
		return 1;
	}
	cq_arm_for_consumer(cq, notify);
	spin_unlock_irqrestore(&cq->lock, flags);
	return 0;
}
