// SPDX-License-Identifier: GPL-2.0
/* Posting receives, to a QP's own queue or to a shared one */
#include "fastpath.h"

/* A long chain of receives rings the doorbell after every this many. */
#define DOORBELL_BATCH	32

/* Builds a WQE of @sges SGEs, and notes what its completion will need. */
static __always_inline void rq_build_wqe(struct bnxt_re_wqe *wqe, struct bnxt_re_request *req,
					 const struct ib_recv_wr *wr, u32 sges, u32 tag)
{
	req->wr_id = wr->wr_id;
	req->length = min_t(u64, bnxt_re_put_sges(wqe->sge, wr->sg_list, wr->num_sge), U32_MAX);
	wqe->head = (struct bnxt_re_wqe_head) {
		.type = BNXT_RE_WQE_RECV,
		.slots = BNXT_RE_HDR_SLOTS + sges,
		.tag = cpu_to_le64(tag),
	};
	wqe->ext = (union bnxt_re_wqe_ext) {};
}

static __always_inline void rq_post_one(struct bnxt_re_wq *rq, const struct ib_recv_wr *wr)
{
	struct bnxt_re_wqe *wqe = bnxt_re_wq_begin(rq);
	u32 sges = wr->num_sge;

	/* The chip needs an SGE, if only an empty one. */
	if (unlikely(!sges))
		wqe->sge[sges++] = (struct bnxt_re_sge) {};
	rq_build_wqe(wqe, bnxt_re_wq_request(rq, rq->head), wr, sges, rq->index);
	bnxt_re_wq_end(rq, wqe, BNXT_RE_HDR_SLOTS + sges);
	bnxt_re_wq_advance(rq, rq->layout.wqe_slots, 1);
	bnxt_re_wq_publish(rq);
}

static __always_inline int rq_check(const struct bnxt_re_wq *wq, const struct ib_recv_wr *wr)
{
	if (unlikely((u32)wr->num_sge > wq->layout.max_sge))
		return -EINVAL;
	return unlikely(bnxt_re_wq_full(wq)) ? -ENOMEM : 0;
}

static int rq_post_unannounced(struct bnxt_re_wq *rq, const struct ib_recv_wr *wr)
{
	int err = rq_check(rq, wr);

	if (err)
		return err;
	if (rq->mode == BNXT_RE_WQ_HELD) {
		rq_post_one(rq, wr);
	} else {
		bnxt_re_wq_request(rq, rq->head)->wr_id = wr->wr_id;
		bnxt_re_wq_publish(rq);
	}
	return 0;
}

/*
 * Posts to an RQ that isn't open, without a doorbell. Held requests are announced once the QP is in
 * RTR, and those of a failed QP are only flushed.
 */
static noinline int rq_post_unready(struct bnxt_re_qp *qp, const struct ib_recv_wr *wr,
				    const struct ib_recv_wr **bad_wr)
{
	int err = qp->rq.mode == BNXT_RE_WQ_CLOSED ? -EINVAL : 0;

	while (wr && !err && !(err = rq_post_unannounced(&qp->rq, wr)))
		wr = wr->next;
	if (err)
		*bad_wr = wr;
	if (qp->rq.mode == BNXT_RE_WQ_FLUSHING)
		bnxt_re_qp_queue_work(qp);
	return err;
}

static __always_inline int rq_post_chain(struct bnxt_re_qp *qp, const struct ib_recv_wr *wr,
					 const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_wq *rq = &qp->rq;
	u32 unannounced = 0;
	int err = 0;

	if (unlikely(rq->mode != BNXT_RE_WQ_OPEN))
		return rq_post_unready(qp, wr, bad_wr);

	for (; wr; wr = wr->next) {
		err = rq_check(rq, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		rq_post_one(rq, wr);
		if (++unannounced == DOORBELL_BATCH) {
			bnxt_re_wq_ring(rq);
			unannounced = 0;
		}
	}
	if (unannounced)
		bnxt_re_wq_ring(rq);
	return err;
}

int bnxt_re_rq_post(struct bnxt_re_qp *qp, const struct ib_recv_wr *wr,
		    const struct ib_recv_wr **bad_wr)
{
	lockdep_assert_held(&qp->rq.lock);
	return rq_post_chain(qp, wr, bad_wr);
}

int bnxt_re_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);

	guard(spinlock_irqsave)(&qp->rq.lock);
	return rq_post_chain(qp, wr, bad_wr);
}

/* Tells the chip of the requests that were held back, and of later ones as they come. */
void bnxt_re_rq_open(struct bnxt_re_wq *rq)
{
	lockdep_assert_held(&rq->lock);
	if (rq->mode == BNXT_RE_WQ_HELD && rq->head)
		bnxt_re_wq_ring(rq);
	WRITE_ONCE(rq->mode, BNXT_RE_WQ_OPEN);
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

int bnxt_re_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	struct bnxt_re_wq *wq = &srq->wq;
	int err = 0;
	u32 head;

	guard(spinlock_irqsave)(&wq->lock);
	for (head = wq->head; wr; wr = wr->next) {
		u32 tag = srq->first_free;
		struct bnxt_re_request *req = &wq->requests[tag];

		err = rq_check(wq, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		memset(wq->next, 0, BNXT_RE_STATIC_SLOTS * BNXT_RE_SLOT_SIZE);
		srq->first_free = req->next_free;
		rq_build_wqe(wq->next, req, wr, wr->num_sge, tag);
		req->flags = BNXT_RE_REQ_POSTED;
		bnxt_re_wq_advance(wq, BNXT_RE_STATIC_SLOTS, 1);
		wq->head++;
	}
	if (wq->head != head && likely(!bnxt_re_dev_detached(srq->source.nq->evq.rdev)))
		bnxt_re_wq_ring(wq);
	return err;
}
