// SPDX-License-Identifier: GPL-2.0
/* A kernel CQ's ring: walking it, looking ahead in it, and disowning a QP's entries */
#include "cq_ring.h"

/* Finds @cq->next anew, after it has left a block of memory or the ring. */
void bnxt_re_cq_seek(struct bnxt_re_cq *cq)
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
	if (!bnxt_re_cqe_is_new(cqe, phase))
		return NULL;
	dma_rmb();
	return cqe;
}

/* How many CQEs the chip has ever written. The unread ones are consecutive, so bisect them. */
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

/* Marks @qp's unread CQEs so that polls skip them, and frees their SRQ tags. */
void bnxt_re_cq_scrub(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp)
{
	__le64 handle = cpu_to_le64(qp->handle), scrubbed = cpu_to_le64(BNXT_RE_HANDLE_SCRUBBED);
	struct bnxt_re_cqe *cqe;
	u64 wr_id;

	guard(spinlock_irqsave)(&cq->lock);
	*bnxt_re_cq_recent(cq, qp->handle, true) = NULL;
	*bnxt_re_cq_recent(cq, qp->handle, false) = NULL;
	for (u32 ahead = 0; (cqe = bnxt_re_cq_peek(cq, ahead)); ahead++) {
		u8 type = FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type);

		if (type == BNXT_RE_CQE_SEND || type == BNXT_RE_CQE_TERMINAL) {
			if (cqe->send.qp == handle)
				cqe->send.qp = scrubbed;
		} else if (cqe->rc.qp == handle) {
			cqe->rc.qp = scrubbed;
			if (qp->srq)
				bnxt_re_srq_free_tag(qp->srq, bnxt_re_cqe_tag(cqe), &wr_id);
		}
	}
}

void bnxt_re_cq_init(struct bnxt_re_cq *cq, struct bnxt_re_dev *rdev)
{
	cq->rdev = rdev;
	spin_lock_init(&cq->lock);
	xa_init_flags(&cq->qps, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&cq->flushing);
}

void bnxt_re_cq_start(struct bnxt_re_cq *cq, u32 id)
{
	cq->phase = BNXT_RE_CQE_PHASE;
	cq->db = cq->rdev->db;
	cq->db_word = bnxt_re_db_word(BNXT_RE_DB_CQ, id);
	bnxt_re_cq_seek(cq);
}
