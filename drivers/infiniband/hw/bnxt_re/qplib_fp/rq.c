// SPDX-License-Identifier: GPL-2.0
/* Posting receives, to a QP's own queue or to a shared one */
#include "queues.h"

/* A long chain is announced in pieces of this size. */
#define DOORBELL_BATCH	32

static __always_inline void build(struct bnxt_re_wqe *wqe, const struct ib_recv_wr *wr, u32 sges,
				  u32 tag)
{
	wqe->head = (struct bnxt_re_wqe_head) {
		.type = BNXT_RE_WQE_RECV,
		.slots = BNXT_RE_HDR_SLOTS + sges,
		.tag = cpu_to_le64(tag),
	};
	wqe->ext = (union bnxt_re_wqe_ext) {};
	bnxt_re_put_sges(wqe->sge, wr->sg_list, wr->num_sge);
}

static __always_inline void build_rq(struct bnxt_re_wq *rq, struct bnxt_re_wqe *wqe,
				     const struct ib_recv_wr *wr)
{
	u32 sges = wr->num_sge;

	/* The chip needs an SGE, if only an empty one. */
	if (unlikely(!sges))
		wqe->sge[sges++] = (struct bnxt_re_sge) {};
	build(wqe, wr, sges, rq->index);
}

/* With variable-size WQEs the stride needn't divide a block of memory. */
static noinline void build_aside(struct bnxt_re_wq *rq, const struct ib_recv_wr *wr)
{
	struct bnxt_re_wqe wqe = {};

	build_rq(rq, &wqe, wr);
	bnxt_re_wq_copy(rq, &wqe, wqe.head.slots);
}

static __always_inline int check(const struct bnxt_re_wq *wq, const struct ib_recv_wr *wr)
{
	if (unlikely((u32)wr->num_sge > wq->layout.max_sge))
		return -EINVAL;
	return unlikely(bnxt_re_wq_full(wq)) ? -ENOMEM : 0;
}

/* A QP in error takes requests without telling the chip, and flushes them. */
static noinline int post_unready(struct bnxt_re_qp *qp, const struct ib_recv_wr *wr,
				 const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_wq *rq = &qp->rq;
	int err = 0;

	if (rq->mode != BNXT_RE_WQ_FLUSHING) {
		*bad_wr = wr;
		return -EINVAL;
	}
	for (; wr; wr = wr->next) {
		err = check(rq, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
		bnxt_re_wq_request(rq, rq->head)->wr_id = wr->wr_id;
		bnxt_re_wq_publish(rq);
	}
	bnxt_re_qp_queue_work(qp);
	return err;
}

int bnxt_re_rq_post(struct bnxt_re_qp *qp, const struct ib_recv_wr *wr,
		    const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_wq *rq = &qp->rq;
	u32 unannounced = 0;
	int err = 0;

	lockdep_assert_held(&rq->lock);
	if (unlikely(rq->mode != BNXT_RE_WQ_OPEN))
		return post_unready(qp, wr, bad_wr);

	for (; wr; wr = wr->next) {
		err = check(rq, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		if (likely(bnxt_re_wq_contiguous(rq)))
			build_rq(rq, rq->next, wr);
		else
			build_aside(rq, wr);
		bnxt_re_wq_request(rq, rq->head)->wr_id = wr->wr_id;
		bnxt_re_wq_advance(rq, rq->layout.wqe_slots, 1);
		bnxt_re_wq_publish(rq);

		if (++unannounced == DOORBELL_BATCH) {
			bnxt_re_wq_ring(rq);
			unannounced = 0;
		}
	}
	if (unannounced)
		bnxt_re_wq_ring(rq);
	return err;
}

int bnxt_re_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);

	guard(spinlock_irqsave)(&qp->rq.lock);
	return bnxt_re_rq_post(qp, wr, bad_wr);
}

void bnxt_re_srq_start(struct bnxt_re_srq *srq)
{
	struct bnxt_re_wq *wq = &srq->wq;

	/* There is one tag more than can be posted, so the list is never empty. */
	for (u32 tag = 0; tag < wq->layout.size; tag++)
		wq->requests[tag].next_free = tag + 1;
	srq->last_free = wq->layout.size - 1;
	wq->db_word = bnxt_re_db_word(BNXT_RE_DB_SRQ, srq->source.id);
	wq->mode = BNXT_RE_WQ_OPEN;
}

/* Frees @tag. Returns false if no request has it. */
bool bnxt_re_srq_complete(struct bnxt_re_srq *srq, u32 tag, u64 *wr_id)
{
	struct bnxt_re_wq *wq = &srq->wq;

	/* The caller holds a CQ's lock, so interrupts are off. */
	guard(spinlock)(&wq->lock);
	if (unlikely(tag >= wq->layout.size || !wq->requests[tag].flags))
		return false;
	*wr_id = wq->requests[tag].wr_id;
	wq->requests[tag].flags = 0;
	wq->requests[srq->last_free].next_free = tag;
	srq->last_free = tag;
	wq->tail++;
	return true;
}

int bnxt_re_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	struct bnxt_re_wq *wq = &srq->wq;
	int err = 0;
	u32 head;

	guard(spinlock_irqsave)(&wq->lock);
	for (head = wq->head; wr; wr = wr->next) {
		struct bnxt_re_request *req = &wq->requests[srq->first_free];

		err = check(wq, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		memset(wq->next, 0, BNXT_RE_STATIC_SLOTS * BNXT_RE_SLOT_SIZE);
		build(wq->next, wr, wr->num_sge, srq->first_free);
		srq->first_free = req->next_free;
		req->wr_id = wr->wr_id;
		req->flags = BNXT_RE_REQ_POSTED;
		bnxt_re_wq_advance(wq, BNXT_RE_STATIC_SLOTS, 1);
		wq->head++;
	}
	if (wq->head != head && likely(!READ_ONCE(srq->source.nq->evq.hw->detached)))
		bnxt_re_wq_ring(wq);
	return err;
}
