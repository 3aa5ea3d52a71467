// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * ibv_poll_cq() and the extended CQ's calls. What is here takes only CQEs that went well, on a CQ
 * without a failed queue. Anything else goes to poll_slow.c.
 */
#include "failure.h"
#include "wc.h"

/* The bits of a CQE's summary that hold its phase, type and status */
#define SUMMARY_KIND	(BNXT_RE_CQE_PHASE | BNXT_RE_CQE_TYPE | GENMASK(15, 8))
#define GOOD(type)	FIELD_PREP(BNXT_RE_CQE_TYPE, type)

#define POLLS_BETWEEN_CLOCKS	64

/* Returns GOOD(type) if the next CQE is new and went well, and something odd if it isn't new. */
static inline u32 next_kind(const struct bnxt_re_cq *cq)
{
	return (bnxt_re_cqe_summary(cq->next) ^ cq->phase) & SUMMARY_KIND;
}

static inline bool is_unusual(const struct bnxt_re_cq *cq)
{
	return atomic_load_explicit(&cq->unusual, memory_order_relaxed);
}

static inline bool has_nothing(const struct bnxt_re_cq *cq)
{
	return (next_kind(cq) & BNXT_RE_CQE_PHASE) && likely(!is_unusual(cq));
}

/*
 * Takes CQEs until the array is full or the ring is empty, and then returns true. It stops short of
 * that at an unusual CQE, or just after the ring's edge. The array must not start full.
 */
static inline ALWAYS_INLINE bool take_plain_cqes(struct bnxt_re_cq *cq, struct wc_array *out)
{
	do {
		const struct bnxt_re_cqe *cqe = cq->next;
		u32 kind = next_kind(cq);
		struct bnxt_re_qp *qp;

		if (kind & BNXT_RE_CQE_PHASE)
			return true;
		/* The chip writes the phase last. */
		udma_from_device_barrier();
		if (kind == GOOD(BNXT_RE_CQE_SEND)) {
			qp = bnxt_re_handle_qp(cqe->send.qp);
			if (unlikely(!qp))
				return false;
			if (!complete_sends(qp, covered_until(&qp->sq, cqe), out))
				return true;
		} else {
			qp = bnxt_re_handle_qp(cqe->rc.qp);
			if (qp && likely(kind == GOOD(BNXT_RE_CQE_RECV_RC)))
				complete_receive(qp, cqe, BNXT_RE_CQE_RECV_RC, out);
			else if (qp && kind == GOOD(BNXT_RE_CQE_RECV_UD))
				complete_receive(qp, cqe, BNXT_RE_CQE_RECV_UD, out);
			else
				return false;
		}
		if (unlikely(++cq->next == cq->edge))
			return false;
	} while (out->next != out->end);
	return true;
}

/* Goes on from where take_plain_cqes() has stopped short, and returns how far the array is full. */
static noinline struct ibv_wc *take_rest(struct bnxt_re_cq *cq, struct wc_array out)
{
	while (cq->next == cq->edge) {
		bnxt_re_cq_pass_edge(cq);
		if (out.next == out.end || take_plain_cqes(cq, &out))
			return out.next;
	}
	return bnxt_re_poll_slowly(cq, out);
}

/* Checks the device's health if the CQ has long been empty. That may take a firmware command. */
static noinline int watch_idle(struct bnxt_re_cq *cq, bool unlock, int result)
{
	u64 now = clock_ns(CLOCK_MONOTONIC_COARSE);
	bool due;

	cq->patience = POLLS_BETWEEN_CLOCKS;
	if (!cq->idle_ns || cq->idle_at != bnxt_re_cq_consumed(cq)) {
		cq->idle_at = bnxt_re_cq_consumed(cq);
		cq->idle_ns = now;
	}
	due = now - cq->idle_ns >= BNXT_RE_CHECK_NS;
	if (unlock)
		bnxt_re_unlock(&cq->lock);
	if (due)
		bnxt_re_check_health(cq->db.ctx, now);
	return result;
}

/* Ends a poll that found nothing, and returns @result. */
static inline int found_nothing(struct bnxt_re_cq *cq, bool unlock, int result)
{
	if (unlikely(--cq->patience < 0))
		return watch_idle(cq, unlock, result);
	if (unlock)
		bnxt_re_unlock(&cq->lock);
	return result;
}

static inline void settle_tight_ring(struct bnxt_re_cq *cq)
{
	if (unlikely(cq->ring.tight))
		bnxt_re_cq_return_entries(cq);
}

static noinline int end_array(struct bnxt_re_cq *cq, struct ibv_wc *wc, struct wc_array out,
			      bool stopped_short)
{
	int count = (stopped_short ? take_rest(cq, out) : out.next) - wc;

	settle_tight_ring(cq);
	if (!count)
		return found_nothing(cq, true, 0);
	bnxt_re_unlock(&cq->lock);
	return count;
}

static noinline int fill_array(struct bnxt_re_cq *cq, int budget, struct ibv_wc *wc)
{
	struct wc_array out = { wc, wc + budget };

	if (unlikely(is_unusual(cq) || !take_plain_cqes(cq, &out)))
		return end_array(cq, wc, out, true);
	if (unlikely(cq->ring.tight))
		return end_array(cq, wc, out, false);
	bnxt_re_unlock(&cq->lock);
	return out.next - wc;
}

int bnxt_re_poll_cq(struct ibv_cq *ibcq, int budget, struct ibv_wc *wc)
{
	struct bnxt_re_cq *cq = to_cq(ibcq);

	bnxt_re_lock(&cq->lock);
	if (has_nothing(cq) || unlikely(budget <= 0))
		return found_nothing(cq, true, 0);
	return fill_array(cq, budget, wc);
}

static struct bnxt_re_cq *ex_to_cq(struct ibv_cq_ex *ex)
{
	return to_cq(ibv_cq_ex_to_cq(ex));
}

static inline int show_current(struct bnxt_re_cq *cq)
{
	cq->verbs.cq_ex.wr_id = cq->wc.wr_id;
	cq->verbs.cq_ex.status = cq->wc.status;
	return 0;
}

/* A poll that @starts with nothing is over, whereas a later step keeps the lock. */
static noinline int step_slowly(struct bnxt_re_cq *cq, bool starts)
{
	struct wc_array out = { &cq->wc, &cq->wc + 1 };

	if (is_unusual(cq) || !take_plain_cqes(cq, &out))
		out.next = take_rest(cq, out);
	if (out.next == out.end)
		return show_current(cq);
	settle_tight_ring(cq);
	return found_nothing(cq, starts, ENOENT);
}

/* Completes the oldest send, if it is signalled, and the CQE too if that covers no more. */
static inline ALWAYS_INLINE bool step_over_send(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp)
{
	struct bnxt_re_wq *sq = &qp->sq;
	u32 tail = bnxt_re_wq_tail(sq), end = le16toh(cq->next->send.sq_index);
	const struct bnxt_re_request *req = &sq->requests[tail];

	/* Leave the ring's end, and the ways of counting it, to complete_sends(). */
	if (unlikely(tail >= end || end >= sq->size || tail == bnxt_re_wq_head(sq) ||
		     !(req->flags & BNXT_RE_WQE_SIGNAL)))
		return false;
	start_wc(&cq->wc, qp, req->wr_id, req->opcode, req->length);
	bnxt_re_wq_retire(sq, ++tail);
	if (tail == end)
		cq->next++;
	return true;
}

static inline ALWAYS_INLINE int step(struct bnxt_re_cq *cq, bool starts)
{
	struct wc_array out = { &cq->wc, &cq->wc + 1 };
	const struct bnxt_re_cqe *cqe = cq->next;
	u32 kind = next_kind(cq);
	struct bnxt_re_qp *qp;

	if (unlikely(is_unusual(cq) || cqe + 1 == cq->edge))
		return step_slowly(cq, starts);
	if (kind & BNXT_RE_CQE_PHASE)
		return found_nothing(cq, starts, ENOENT);
	/* The chip writes the phase last. */
	udma_from_device_barrier();
	if (kind == GOOD(BNXT_RE_CQE_SEND)) {
		qp = bnxt_re_handle_qp(cqe->send.qp);
		if (likely(qp && step_over_send(cq, qp)))
			return show_current(cq);
	} else if (kind == GOOD(BNXT_RE_CQE_RECV_RC)) {
		qp = bnxt_re_handle_qp(cqe->rc.qp);
		if (likely(qp))
			complete_receive(qp, cqe, BNXT_RE_CQE_RECV_RC, &out);
		if (likely(out.next == out.end)) {
			cq->next++;
			return show_current(cq);
		}
	}
	return step_slowly(cq, starts);
}

static int start_poll(struct ibv_cq_ex *ex, struct ibv_poll_cq_attr *attr)
{
	if (unlikely(attr->comp_mask))
		return EINVAL;
	bnxt_re_lock(&ex_to_cq(ex)->lock);
	return step(ex_to_cq(ex), true);
}

static int next_poll(struct ibv_cq_ex *ex)
{
	return step(ex_to_cq(ex), false);
}

static void end_poll(struct ibv_cq_ex *ex)
{
	settle_tight_ring(ex_to_cq(ex));
	bnxt_re_unlock(&ex_to_cq(ex)->lock);
}

static enum ibv_wc_opcode read_opcode(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.opcode;
}

static u32 read_vendor_err(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.vendor_err;
}

static u32 read_byte_len(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.byte_len;
}

static __be32 read_imm_data(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.imm_data;
}

static u32 read_qp_num(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.qp_num;
}

static u32 read_src_qp(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.src_qp;
}

static unsigned int read_wc_flags(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.wc_flags;
}

static u32 read_slid(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.slid;
}

static u8 read_sl(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.sl;
}

static u8 read_dlid_path_bits(struct ibv_cq_ex *ex)
{
	return ex_to_cq(ex)->wc.dlid_path_bits;
}

void bnxt_re_cq_set_ex_ops(struct ibv_cq_ex *ex)
{
	ex->start_poll = start_poll;
	ex->next_poll = next_poll;
	ex->end_poll = end_poll;
	ex->read_opcode = read_opcode;
	ex->read_vendor_err = read_vendor_err;
	ex->read_byte_len = read_byte_len;
	ex->read_imm_data = read_imm_data;
	ex->read_qp_num = read_qp_num;
	ex->read_src_qp = read_src_qp;
	ex->read_wc_flags = read_wc_flags;
	ex->read_slid = read_slid;
	ex->read_sl = read_sl;
	ex->read_dlid_path_bits = read_dlid_path_bits;
}
