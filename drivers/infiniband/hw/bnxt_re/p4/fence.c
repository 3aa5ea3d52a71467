// SPDX-License-Identifier: GPL-2.0
/*
 * P4's phantom WQE.
 *
 * The chip may complete a request of a kernel RC QP too early, and then marks the request's entry
 * in the PSN table. The driver holds such a completion back and posts a phantom: a fenced window
 * bind that does nothing, and that the consumer never sees. The completion is reported once the
 * phantom has completed too. The whole CQ waits meanwhile.
 */
#include "fence.h"
#include "qplib_fp/fastpath.h"

/* Phantoms don't eat into the consumer's quota, unless very many pile up. */
static void set_phantoms(struct bnxt_re_qp *qp, u32 phantoms)
{
	qp->phantoms = phantoms;
	qp->sq.limit = qp->sq.layout.max_wr + min_t(u32, phantoms, BNXT_RE_MAX_PHANTOMS);
}

/*
 * The ring has a spare WQE for the first phantom, and each later one follows a request that has
 * been retired. So the ring can only be full if the chip marks one request again and again.
 */
static bool post_phantom(struct bnxt_re_qp *qp)
{
	struct bnxt_re_fence *fence = qp->fence;
	struct bnxt_re_wqe *wqe;
	u8 variant;

	guard(spinlock)(&qp->sq.lock);
	if (qp->sq.mode != BNXT_RE_WQ_OPEN)
		return false;
	if (bnxt_re_wq_pending(&qp->sq) > qp->sq.layout.max_wr + BNXT_RE_MAX_PHANTOMS) {
		bnxt_re_count(qp->sq.cq->rdev, BNXT_RE_COUNT_BAD_CQE);
		return false;
	}

	/* Every bind needs a key that differs from the one before. */
	variant = fence->window_key + atomic_inc_return(&fence->binds);
	wqe = qp->sq.next;
	wqe->head = (struct bnxt_re_wqe_head) {
		.type = BNXT_RE_WQE_BIND,
		.flags = BNXT_RE_WQE_SIGNAL | BNXT_RE_WQE_FENCE,
		.access = BNXT_RE_ACCESS_REMOTE_READ,
		.parent_key = cpu_to_le32(fence->mr_key),
		.window_key = cpu_to_le32((fence->window_key & ~U8_MAX) | variant),
	};
	wqe->ext = (union bnxt_re_wqe_ext) { .bind.addr = cpu_to_le64(fence->mem->root) };
	bnxt_re_sq_commit_local(qp, BNXT_RE_WQE_BIND);
	set_phantoms(qp, qp->phantoms + 1);
	qp->phantom_end = qp->sq.head;
	return true;
}

/* Looks ahead in the CQ for the phantom's completion, or for the QP's end. */
static bool phantom_done(struct bnxt_re_qp *qp)
{
	u32 distance = qp->phantom_end - qp->sq.tail;
	const struct bnxt_re_cqe *cqe;

	for (u32 ahead = 0; (cqe = bnxt_re_cq_peek(qp->sq.cq, ahead)); ahead++) {
		u8 type = FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type);

		if ((type != BNXT_RE_CQE_SEND && type != BNXT_RE_CQE_TERMINAL) ||
		    le64_to_cpu(cqe->send.qp) != qp->handle)
			continue;
		if (type == BNXT_RE_CQE_TERMINAL || cqe->status ||
		    bnxt_re_wq_covered(&qp->sq, le16_to_cpu(cqe->send.sq_index)) >= distance)
			return true;
	}
	return false;
}

/* Whether the oldest send, which the chip has completed, must not be reported yet */
bool bnxt_re_fence_holds(struct bnxt_re_qp *qp)
{
	const __le32 mark = cpu_to_le32(BNXT_RE_PSN_MARK);
	struct bnxt_re_psn_entry *entry;
	__le32 next;

	lockdep_assert_held(&qp->sq.cq->lock);
	if (READ_ONCE(qp->failed))
		return false;
	if (qp->awaiting_phantom && !phantom_done(qp))
		return true;
	qp->awaiting_phantom = false;

	entry = bnxt_re_table_entry(qp, qp->sq.hw_tail, BNXT_RE_P4_PSN_ENTRY_SIZE);
	next = READ_ONCE(entry->next);
	if (!(next & mark) ||
	    (bnxt_re_wq_request(&qp->sq, qp->sq.tail)->flags & BNXT_RE_REQ_HIDDEN))
		return false;
	WRITE_ONCE(entry->next, next & ~mark);
	/* A consumer that waits for a notification has to get one for the phantom. */
	bnxt_re_cq_arm(qp->sq.cq, BNXT_RE_DB_CQ_ARM_ALL);
	qp->awaiting_phantom = post_phantom(qp);
	return qp->awaiting_phantom;
}

/* Retires the oldest send, which is a phantom. */
void bnxt_re_fence_retire(struct bnxt_re_qp *qp)
{
	guard(spinlock)(&qp->sq.lock);
	set_phantoms(qp, qp->phantoms - 1);
	bnxt_re_wq_retire(&qp->sq, 1);
}
