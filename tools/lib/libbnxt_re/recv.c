// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posting receives, to a QP's own queue or to a shared one */
#include "qp.h"

/* The second slot is never written, and so stays zero. */
static inline void put_receive_head(struct bnxt_re_wqe *wqe, u32 sges, u32 tag)
{
	wqe->head.type = BNXT_RE_WQE_RECV;
	wqe->head.slots = BNXT_RE_HDR_SLOTS + sges;
	wqe->head.tag = htole64(tag);
}

static inline ALWAYS_INLINE void rq_put(struct bnxt_re_wq *rq, const struct ibv_recv_wr *wr,
					const struct ibv_sge *sges, u32 count)
{
	u32 next = rq->next;
	struct bnxt_re_wqe *wqe = rq->ring + next * rq->wqe_size;

	rq->requests[next].wr_id = wr->wr_id;
	rq->next = next + 1;
	rq->credit--;
	bnxt_re_put_sges(wqe->sge, sges, count);
	put_receive_head(wqe, count, next);
}

static void rq_settle(struct bnxt_re_wq *rq)
{
	if (rq->next == rq->size) {
		rq->next = 0;
		rq->db.word ^= BNXT_RE_DB_EPOCH;
	}
}

static int rq_post_one(struct bnxt_re_wq *rq, const struct ibv_recv_wr *wr)
{
	/* The chip needs an SGE, if only an empty one. */
	static const struct ibv_sge empty;

	/* A QP with an SRQ has no ring. */
	if (!rq->ring || bnxt_re_wq_mode(rq) == BNXT_RE_WQ_CLOSED || (u32)wr->num_sge > rq->max_sge)
		return EINVAL;
	if (!rq->credit)
		rq->credit = bnxt_re_wq_straight_room(rq);
	if (!rq->credit)
		return ENOMEM;
	rq_put(rq, wr, wr->num_sge ? wr->sg_list : &empty, wr->num_sge ?: 1);
	rq_settle(rq);
	return 0;
}

static inline int rq_commit(struct bnxt_re_wq *rq)
{
	bnxt_re_wq_publish(rq);
	if (likely(bnxt_re_wq_mode(rq) == BNXT_RE_WQ_OPEN))
		return bnxt_re_ring_and_unlock(&rq->db, rq->next, &rq->lock);
	bnxt_re_unlock(&rq->lock);
	return 0;
}

static noinline int rq_post_rest(struct bnxt_re_wq *rq, struct ibv_recv_wr *wr,
				 struct ibv_recv_wr **bad_wr)
{
	int err = 0;

	while (wr && !(err = rq_post_one(rq, wr)))
		wr = wr->next;
	if (err)
		*bad_wr = wr;
	if (rq->next != rq->head)
		rq_commit(rq);
	else
		bnxt_re_unlock(&rq->lock);
	return err;
}

int bnxt_re_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct bnxt_re_wq *rq = &to_qp(ibqp)->rq;

	if (unlikely(!wr))
		return 0;
	bnxt_re_lock(&rq->lock);
	do {
		/* Only the last request on credit can reach the ring's end. */
		if (unlikely(rq->credit <= 1 || wr->num_sge != 1))
			return rq_post_rest(rq, wr, bad_wr);
		rq_put(rq, wr, wr->sg_list, 1);
		wr = wr->next;
	} while (wr);
	return rq_commit(rq);
}

static inline struct bnxt_re_wqe *srq_next_wqe(const struct bnxt_re_srq *srq)
{
	return srq->memory.start + srq->next * BNXT_RE_STATIC_WQE_SIZE;
}

static inline ALWAYS_INLINE void srq_put(struct bnxt_re_srq *srq, const struct ibv_recv_wr *wr,
					 u32 sges)
{
	struct bnxt_re_wqe *wqe = srq_next_wqe(srq);
	u32 number = srq->first_free;
	struct bnxt_re_tag *tag = &srq->tags[number];

	srq->first_free = tag->next_free;
	srq->posted++;
	if (unlikely(++srq->next == srq->depth)) {
		srq->next = 0;
		srq->db.word ^= BNXT_RE_DB_EPOCH;
	}
	tag->wr_id = wr->wr_id;
	tag->posted = true;
	bnxt_re_put_sges(wqe->sge, wr->sg_list, sges);
	put_receive_head(wqe, sges, number);
}

static noinline int srq_post_rest(struct bnxt_re_srq *srq, struct ibv_recv_wr *wr,
				  struct ibv_recv_wr **bad_wr, bool posted)
{
	u32 limit = srq->unarmed_limit;
	int err = 0;

	for (; wr; wr = wr->next, posted = true) {
		err = (u32)wr->num_sge > srq->max_sge ? EINVAL :
		      srq->first_free == srq->last_free ? ENOMEM : 0;
		if (err) {
			*bad_wr = wr;
			break;
		}
		/* The chip has only ever been given entries whose unused SGEs are zero. */
		memset(srq_next_wqe(srq), 0, BNXT_RE_STATIC_WQE_SIZE);
		srq_put(srq, wr, wr->num_sge);
	}
	if (posted && !srq->flushed) {
		bnxt_re_ring(&srq->db, srq->next);
		if (limit && srq->posted > limit &&
		    atomic_compare_exchange_strong(&srq->unarmed_limit, &limit, 0))
			bnxt_re_ring_as(&srq->db, BNXT_RE_DB_SRQ_ARM, limit,
					bnxt_re_toggle(srq->toggle));
	}
	bnxt_re_unlock(&srq->lock);
	return err;
}

/* Whether a request has one SGE, there is a tag for it, and its entry has no others to clear */
static inline bool srq_takes_plainly(const struct bnxt_re_srq *srq, const struct ibv_recv_wr *wr)
{
	return wr->num_sge == 1 && srq->max_sge && srq->first_free != srq->last_free &&
	       srq_next_wqe(srq)->head.slots <= BNXT_RE_HDR_SLOTS + 1;
}

int bnxt_re_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr,
			  struct ibv_recv_wr **bad_wr)
{
	struct bnxt_re_srq *srq = to_srq(ibsrq);

	bnxt_re_lock(&srq->lock);
	if (unlikely(!wr || !srq_takes_plainly(srq, wr)))
		return srq_post_rest(srq, wr, bad_wr, false);
	do {
		srq_put(srq, wr, 1);
		wr = wr->next;
	} while (wr && likely(srq_takes_plainly(srq, wr)));
	if (unlikely(wr || srq->flushed ||
		     atomic_load_explicit(&srq->unarmed_limit, memory_order_relaxed)))
		return srq_post_rest(srq, wr, bad_wr, true);
	return bnxt_re_ring_and_unlock(&srq->db, srq->next, &srq->lock);
}
