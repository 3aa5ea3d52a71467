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
#include "p4.h"
#include "wc.h"

/* The part of the caller's array that is still empty */
struct wc_room {
	struct ib_wc *next;
	struct ib_wc *end;
};

static void turn(struct bnxt_re_cq *cq)
{
	const struct bnxt_re_buf *buf = &cq->source.mem->data;
	size_t offset;

	if (cq->index == cq->depth) {
		cq->lap_start += cq->depth;
		cq->index = 0;
		cq->phase ^= BNXT_RE_CQE_PHASE;
		cq->db_word ^= BNXT_RE_DB_EPOCH;
	}
	offset = cq->index * sizeof(*cq->next);
	cq->next = bnxt_re_buf_at(buf, offset);
	cq->edge = min_t(size_t, ((offset | buf->mask) + 1) / sizeof(*cq->next), cq->depth);
}

/* @count must not go past the edge. */
static inline void consume(struct bnxt_re_cq *cq, u32 count)
{
	cq->next += count;
	cq->index += count;
	if (unlikely(cq->index == cq->edge))
		turn(cq);
}

static inline bool is_new(const struct bnxt_re_cqe *cqe, u8 phase)
{
	return (READ_ONCE(cqe->type) & BNXT_RE_CQE_PHASE) == phase;
}

/* The CQE that is @ahead after the next one, if the chip has written it */
struct bnxt_re_cqe *bnxt_re_cq_peek(struct bnxt_re_cq *cq, u32 ahead)
{
	size_t index = cq->index + ahead;
	struct bnxt_re_cqe *cqe;
	u8 phase = cq->phase;

	lockdep_assert_held(&cq->lock);
	if (ahead >= cq->depth)
		return NULL;
	if (index >= cq->depth) {
		index -= cq->depth;
		phase ^= BNXT_RE_CQE_PHASE;
	}
	cqe = bnxt_re_buf_at(&cq->source.mem->data, index * sizeof(*cqe));
	if (!is_new(cqe, phase))
		return NULL;
	dma_rmb();
	return cqe;
}

/* How many CQEs the chip has ever written. Those in the ring come first, and so can be bisected. */
u32 bnxt_re_cq_written(struct bnxt_re_cq *cq)
{
	u32 low = 0, high = cq->depth;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (bnxt_re_cq_peek(cq, middle))
			low = middle + 1;
		else
			high = middle;
	}
	return cq->lap_start + cq->index + low;
}

/* Under the lock: the chip drops a doorbell that seems older than the last. */
static inline void return_entries(struct bnxt_re_cq *cq)
{
	if (likely(!cq->dead))
		bnxt_re_ring(cq->db, cq->db_word | cq->index);
}

static noinline void bad_cqe(struct bnxt_re_cq *cq)
{
	bnxt_re_count(cq->hw, BNXT_RE_TALLY_BAD_CQE);
	bnxt_re_err(cq->hw, "CQ %u: dropped a completion that fits no request: %32phN\n",
		    cq->source.id, cq->next);
}

static noinline void drop(struct bnxt_re_cq *cq)
{
	bad_cqe(cq);
	consume(cq, 1);
}

static __always_inline u32 index_of(u64 handle, bool send)
{
	return send ? FIELD_GET(BNXT_RE_HANDLE_SEND, handle) :
		      FIELD_GET(BNXT_RE_HANDLE_RECV, handle);
}

static __always_inline struct bnxt_re_qp **recent(struct bnxt_re_cq *cq, u64 handle, bool send)
{
	return &(send ? cq->senders : cq->receivers)[index_of(handle, send) % BNXT_RE_RECENT_QPS];
}

/* The QP of that handle, if its SQ, or else its RQ, completes here */
static struct bnxt_re_qp *look_up(struct bnxt_re_cq *cq, u64 handle, bool send)
{
	struct bnxt_re_qp *qp = xa_load(&cq->qps, index_of(handle, send));

	return qp && qp->handle == handle && (send ? qp->sq.cq : qp->rq.cq) == cq ? qp : NULL;
}

static noinline struct bnxt_re_qp *find_anew(struct bnxt_re_cq *cq, u64 handle, bool send)
{
	struct bnxt_re_qp *qp = look_up(cq, handle, send);

	if (qp)
		*recent(cq, handle, send) = qp;
	else if (handle != BNXT_RE_HANDLE_SCRUBBED)
		bad_cqe(cq);
	return qp;
}

static __always_inline u64 handle_of(const struct bnxt_re_cqe *cqe, bool send)
{
	return le64_to_cpu(send ? READ_ONCE(cqe->send.qp) : READ_ONCE(cqe->rc.qp));
}

/* Whether @cqe goes on with a run. @first is the type byte that began it, phase included. */
static __always_inline bool continues(const struct bnxt_re_cqe *cqe, u8 first,
				      const struct bnxt_re_qp *qp, bool send)
{
	if (READ_ONCE(cqe->type) != first)
		return false;
	dma_rmb();
	return !cqe->status && handle_of(cqe, send) == qp->handle;
}

static __always_inline struct bnxt_re_qp *find_qp(struct bnxt_re_cq *cq, bool send)
{
	u64 handle = handle_of(cq->next, send);
	struct bnxt_re_qp *qp = *recent(cq, handle, send);

	return likely(qp && qp->handle == handle) ? qp : find_anew(cq, handle, send);
}

/* The chip is done with @wq, or with neither queue if it is NULL. */
static noinline void fail(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp, struct bnxt_re_wq *wq)
{
	if (wq)
		wq->flushed = true;
	bnxt_re_qp_fail(qp);
	bnxt_re_qp_join_flush(qp, cq);
}

/* Reports a send that went well, if it asked for that. Returns false if it has to wait. */
static __always_inline bool report_send(struct bnxt_re_qp *qp, u32 number, struct wc_room *room)
{
	const struct bnxt_re_request *req = bnxt_re_wq_request(&qp->sq, number);

	if (req->flags != BNXT_RE_REQ_SIGNAL)
		return true;
	if (unlikely(room->next == room->end))
		return false;
	start_wc(room->next++, qp, req->wr_id, req->opcode, req->length);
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
					   struct wc_room *room)
{
	for (; count; count--) {
		if ((fenced && bnxt_re_fence_holds(qp)) || !report_send(qp, qp->sq.tail, room))
			return false;
		retire_send(qp);
	}
	return true;
}

/* Completes the oldest send with an error, whether it was signalled or not. */
static void complete_bad_send(struct bnxt_re_qp *qp, u8 status, struct wc_room *room)
{
	const struct bnxt_re_request *req = bnxt_re_wq_request(&qp->sq, qp->sq.tail);

	if (!(req->flags & BNXT_RE_REQ_HIDDEN)) {
		start_wc(room->next, qp, req->wr_id, req->opcode, 0);
		room->next->status = send_status(status);
		room->next++->vendor_err = status;
	}
	retire_send(qp);
}

static inline u16 sq_index(const struct bnxt_re_cqe *cqe)
{
	return le16_to_cpu(READ_ONCE(cqe->send.sq_index));
}

/* How many sends an error CQE covers, the failed one included */
static u32 covered_by_error(struct bnxt_re_qp *qp, u16 index)
{
	u32 pending = bnxt_re_wq_pending(&qp->sq);

	if (!qp->layout.variable)
		return bnxt_re_wq_covered(&qp->sq, index);

	/* With variable-size WQEs it names the slot where the failed one starts. */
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
					      u8 status, struct wc_room room)
{
	u32 count = covered_by_error(qp, sq_index(cq->next));

	if (!count || count > bnxt_re_wq_pending(&qp->sq))
		bad_cqe(cq);
	else if (complete_sends(qp, count - 1, false, &room) && room.next != room.end)
		complete_bad_send(qp, status, &room);
	else
		return room.next;
	fail(cq, qp, &qp->sq);
	consume(cq, 1);
	return room.next;
}

/* On P4, any send may have to wait for a phantom. */
static noinline struct ib_wc *take_fenced_send(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
					       struct wc_room room)
{
	u32 count = bnxt_re_wq_covered(&qp->sq, sq_index(cq->next));

	if (unlikely(!count || count > bnxt_re_wq_pending(&qp->sq)))
		drop(cq);
	else if (complete_sends(qp, count, true, &room))
		consume(cq, 1);
	return room.next;
}

static noinline struct ib_wc *take_sends(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp, u8 first,
					 struct wc_room room)
{
	const struct bnxt_re_cqe *cqe = cq->next, *edge = cqe + (cq->edge - cq->index);
	u32 pending = bnxt_re_wq_pending(&qp->sq), done = 0;

	do {
		u32 covered = bnxt_re_wq_covered(&qp->sq, sq_index(cqe));

		if (unlikely(covered <= done || covered > pending))
			break;
		do {
			if (!report_send(qp, qp->sq.tail + done, &room))
				goto full;
		} while (++done != covered);
	} while (++cqe != edge && continues(cqe, first, qp, true));
full:
	bnxt_re_wq_retire(&qp->sq, done);
	/* The array had room, so only a CQE that fits nothing gets nowhere. */
	if (likely(done))
		consume(cq, cqe - cq->next);
	else
		drop(cq);
	return room.next;
}

/* The chip's last word on a QP, which may come to either CQ and acknowledge sends */
static noinline struct ib_wc *take_terminal(struct bnxt_re_cq *cq, struct wc_room room)
{
	u64 handle = handle_of(cq->next, true);
	struct bnxt_re_qp *qp = look_up(cq, handle, true) ?: find_anew(cq, handle, false);
	u16 index = sq_index(cq->next);

	if (qp && qp->sq.cq == cq && !qp->sq.flushed && index != BNXT_RE_CQE_NO_INDEX) {
		u32 count = bnxt_re_wq_covered(&qp->sq, index);

		if (count > bnxt_re_wq_pending(&qp->sq))
			bad_cqe(cq);
		else if (!complete_sends(qp, count, false, &room))
			return room.next;
	}
	if (qp)
		fail(cq, qp, NULL);
	consume(cq, 1);
	return room.next;
}

static inline u32 tag_of(const struct bnxt_re_cqe *cqe)
{
	return le32_get_bits(READ_ONCE(cqe->tag), BNXT_RE_CQE_TAG);
}

/* Frees @tag. Returns false unless a request of @length bytes or more has it. */
static __always_inline bool complete_shared(struct bnxt_re_srq *srq, u32 tag, u32 length,
					    u64 *wr_id)
{
	struct bnxt_re_request *requests = srq->wq.requests;

	lockdep_assert_held(&srq->wq.lock);
	if (unlikely(tag >= srq->wq.layout.size || !requests[tag].flags ||
		     length > requests[tag].length))
		return false;
	*wr_id = requests[tag].wr_id;
	requests[tag].flags = 0;
	requests[srq->last_free].next_free = tag;
	srq->last_free = tag;
	srq->wq.tail++;
	return true;
}

/* These two complete a run of up to @most receives, and return its length. */
static noinline u32 complete_from_srq(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe,
				      u8 first, u8 status, u32 most, struct ib_wc *wc)
{
	struct bnxt_re_srq *srq = qp->srq;
	u32 done = 0;

	/* The CQ's lock is held, so interrupts are off. */
	guard(spinlock)(&srq->wq.lock);
	while (complete_shared(srq, tag_of(cqe), decode_recv(qp, cqe, status, wc), &wc->wr_id) &&
	       ++done != most && continues(++cqe, first, qp, false))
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

		if (unlikely(tag_of(cqe) != rq->hw_tail + done ||
			     decode_recv(qp, cqe, status, wc) > req->length))
			break;
		wc++->wr_id = req->wr_id;
	} while (++done != most && continues(++cqe, first, qp, false));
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

static bool free_tag(struct bnxt_re_srq *srq, u32 tag, u64 *wr_id)
{
	guard(spinlock)(&srq->wq.lock);
	return complete_shared(srq, tag, 0, wr_id);
}

/*
 * A tag beyond the ring is noise. With any other, a message is lost, and an RQ
 * is out of step with the chip for good. So the QP has to fail.
 */
static noinline struct ib_wc *reject_receive(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
					     struct wc_room room)
{
	u32 tag = tag_of(cq->next);
	u64 wr_id;

	drop(cq);
	if (tag >= (qp->srq ? &qp->srq->wq : &qp->rq)->layout.size)
		return room.next;
	bnxt_re_qp_abort(qp);
	/* No flush would give an SRQ's buffer back. */
	if (qp->srq && free_tag(qp->srq, tag, &wr_id)) {
		start_wc(room.next, qp, wr_id, IB_WC_RECV, 0);
		room.next++->status = IB_WC_GENERAL_ERR;
	}
	return room.next;
}

static noinline struct ib_wc *take_receive_error(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
						 u8 first, u8 status, struct wc_room room)
{
	if (!complete_receives(qp, cq->next, first, status, 1, room.next))
		return reject_receive(cq, qp, room);
	if (!qp->srq)
		fail(cq, qp, &qp->rq);
	consume(cq, 1);
	/* The MAD layer would never post that buffer again, so it stays ours. */
	if (bnxt_re_qp_is_gsi(qp))
		return room.next;
	if (!qp->srq)
		bnxt_re_wq_retire(&qp->rq, 1);
	return room.next + 1;
}

/* The CQ has one entry for each receive of P4's QP1, so that is freed before the relay's comes. */
static noinline struct ib_wc *take_frame(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp, u8 first,
					 struct wc_room room)
{
	struct bnxt_re_cqe cqe = *cq->next;

	if (!complete_receives(qp, &cqe, first, 0, 1, room.next))
		return reject_receive(cq, qp, room);
	bnxt_re_wq_retire(&qp->rq, 1);
	consume(cq, 1);
	if (qp->type == BNXT_RE_QP_RAW_GSI)
		return_entries(cq);
	return room.next + bnxt_re_gsi_received(qp, &cqe, room.next);
}

static __always_inline struct ib_wc *take_receives(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
						   u8 first, u8 status, struct wc_room room)
{
	u32 most = min_t(u32, cq->edge - cq->index, room.end - room.next), done;

	if (unlikely(status))
		return take_receive_error(cq, qp, first, status, room);
	if (unlikely(qp->gsi))
		return take_frame(cq, qp, first, room);

	done = complete_receives(qp, cq->next, first, 0, most, room.next);
	if (unlikely(!done))
		return reject_receive(cq, qp, room);
	if (!qp->srq)
		bnxt_re_wq_retire(&qp->rq, done);
	consume(cq, done);
	return room.next + done;
}

static __always_inline struct ib_wc *take(struct bnxt_re_cq *cq, struct wc_room room)
{
	u8 first = READ_ONCE(cq->next->type), type = FIELD_GET(BNXT_RE_CQE_TYPE, first);
	u8 status = READ_ONCE(cq->next->status);
	struct bnxt_re_qp *qp;

	if (type == BNXT_RE_CQE_SEND) {
		qp = find_qp(cq, true);
		if (unlikely(!qp || qp->sq.flushed))
			goto skip;
		if (unlikely(status))
			return take_send_error(cq, qp, status, room);
		return qp->fence ? take_fenced_send(cq, qp, room) : take_sends(cq, qp, first, room);
	}
	if (likely(type <= BNXT_RE_CQE_RECV_RAW)) {
		qp = find_qp(cq, false);
		if (unlikely(!qp || qp->rq.flushed))
			goto skip;
		return take_receives(cq, qp, first, status, room);
	}
	if (type == BNXT_RE_CQE_TERMINAL)
		return take_terminal(cq, room);
	bad_cqe(cq);
skip:
	consume(cq, 1);
	return room.next;
}

/* The MAD layer repeats what the network loses, but gives up on what its own port fails to send. */
static void flush_send(struct bnxt_re_qp *qp, struct wc_room *room)
{
	if (bnxt_re_qp_is_gsi(qp) && !READ_ONCE(qp->sq.cq->dead))
		complete_sends(qp, 1, false, room);
	else
		complete_bad_send(qp, BNXT_RE_SEND_FLUSHED, room);
}

static void flush_wq(struct bnxt_re_wq *wq, struct wc_room *room)
{
	struct bnxt_re_qp *qp = wq->qp;

	wq->flushed = true;
	while (room->next != room->end && bnxt_re_wq_pending(wq)) {
		if (wq == &qp->sq) {
			flush_send(qp, room);
			continue;
		}
		start_wc(room->next, qp, bnxt_re_wq_request(wq, wq->tail)->wr_id, IB_WC_RECV, 0);
		room->next++->status = IB_WC_WR_FLUSH_ERR;
		bnxt_re_wq_retire(wq, 1);
	}
}

/*
 * The chip leaves it to us to flush what was outstanding. That starts after the
 * CQEs that came before the failure, so that whatever did complete is reported as such.
 */
static noinline struct ib_wc *flush(struct bnxt_re_cq *cq, struct wc_room room)
{
	u32 consumed = cq->lap_start + cq->index;
	struct bnxt_re_wq *wq;

	list_for_each_entry(wq, &cq->flushing, flush_node)
		if (wq->flushed || (s32)(consumed - wq->flush_mark) >= 0)
			flush_wq(wq, &room);
	return room.next;
}

static noinline int collect(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc)
{
	struct wc_room room = { wc, wc + max(budget, 0) };
	u64 before = cq->db_word | cq->index;
	const struct bnxt_re_cqe *last = NULL;

	/* Until we ring, a sane chip stays within one lap. A CQE that is left ends the poll. */
	for (u32 left = cq->depth; left && room.next != room.end; left--) {
		if (cq->next == last || !is_new(cq->next, cq->phase))
			break;
		dma_rmb();
		last = cq->next;
		room.next = take(cq, room);
	}
	if ((cq->db_word | cq->index) != before)
		return_entries(cq);
	if (unlikely(!list_empty(&cq->flushing)))
		room.next = flush(cq, room);
	return room.next - wc;
}

/* Flushes that are due go first, or a busy ring would never leave room for them. */
static noinline int flush_and_collect(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc)
{
	int count = flush(cq, (struct wc_room) { wc, wc + max(budget, 0) }) - wc;

	return count + collect(cq, budget - count, wc + count);
}

static inline bool may_have_completions(const struct bnxt_re_cq *cq)
{
	return is_new(cq->next, cq->phase) || unlikely(!list_empty(&cq->flushing));
}

int bnxt_re_cq_poll(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc)
{
	unsigned long flags;
	int count = 0;

	spin_lock_irqsave(&cq->lock, flags);
	if (unlikely(!list_empty(&cq->flushing)))
		count = flush_and_collect(cq, budget, wc);
	else if (is_new(cq->next, cq->phase))
		count = collect(cq, budget, wc);
	spin_unlock_irqrestore(&cq->lock, flags);
	return count;
}

static noinline bool has_completions(struct bnxt_re_cq *cq)
{
	struct bnxt_re_wq *wq;

	list_for_each_entry(wq, &cq->flushing, flush_node)
		if (bnxt_re_wq_pending(wq))
			return true;
	return is_new(cq->next, cq->phase);
}

static __always_inline void arm_for_consumer(struct bnxt_re_cq *cq, enum ib_cq_notify_flags notify)
{
	/* Pairs with call_cq(): a notification finds the CQ armed, or the arm finds its toggle. */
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
	if ((notify & IB_CQ_REPORT_MISSED_EVENTS) && may_have_completions(cq) &&
	    has_completions(cq)) {
		/* The consumer will poll, but not every one then asks again. */
		arm_for_consumer(cq, notify);
		spin_unlock_irqrestore(&cq->lock, flags);
		return 1;
	}
	arm_for_consumer(cq, notify);
	spin_unlock_irqrestore(&cq->lock, flags);
	return 0;
}

/* Disowns the CQEs of @qp that are still in the ring, and frees their SRQ tags. */
void bnxt_re_cq_scrub(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp)
{
	__le64 handle = cpu_to_le64(qp->handle), scrubbed = cpu_to_le64(BNXT_RE_HANDLE_SCRUBBED);
	struct bnxt_re_cqe *cqe;
	u64 wr_id;

	guard(spinlock_irqsave)(&cq->lock);
	*recent(cq, qp->handle, true) = NULL;
	*recent(cq, qp->handle, false) = NULL;
	for (u32 ahead = 0; (cqe = bnxt_re_cq_peek(cq, ahead)); ahead++) {
		u8 type = FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type);

		if (type == BNXT_RE_CQE_SEND || type == BNXT_RE_CQE_TERMINAL) {
			if (cqe->send.qp == handle)
				cqe->send.qp = scrubbed;
		} else if (cqe->rc.qp == handle) {
			cqe->rc.qp = scrubbed;
			if (qp->srq)
				free_tag(qp->srq, tag_of(cqe), &wr_id);
		}
	}
}

void bnxt_re_cq_init(struct bnxt_re_cq *cq, struct bnxt_re_hw *hw)
{
	cq->hw = hw;
	spin_lock_init(&cq->lock);
	xa_init_flags(&cq->qps, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&cq->flushing);
}

void bnxt_re_cq_start(struct bnxt_re_cq *cq, u32 id)
{
	cq->phase = BNXT_RE_CQE_PHASE;
	cq->db = cq->hw->db;
	cq->db_word = bnxt_re_db_word(BNXT_RE_DB_CQ, id);
	turn(cq);
}
