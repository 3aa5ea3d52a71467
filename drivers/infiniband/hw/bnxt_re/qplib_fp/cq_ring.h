/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel CQ's ring, and how a CQE names its QP and its request */
#ifndef BNXT_RE_CQ_RING_H
#define BNXT_RE_CQ_RING_H

#include "ib_verbs/qp.h"

/*
 * A kernel QP's handle, which its CQEs carry: its index in the tables of its send and receive CQs,
 * and a generation that tells it from earlier QPs with the same indices.
 */
#define BNXT_RE_HANDLE_SEND		GENMASK_ULL(19, 0)
#define BNXT_RE_HANDLE_RECV		GENMASK_ULL(39, 20)
#define BNXT_RE_HANDLE_GENERATION	GENMASK_ULL(62, 40)
#define BNXT_RE_HANDLE_VALID		BIT_ULL(63)
/* The handle that bnxt_re_cq_scrub() puts into the CQEs of a reset or destroyed QP */
#define BNXT_RE_HANDLE_SCRUBBED		BNXT_RE_HANDLE_GENERATION

void bnxt_re_cq_init(struct bnxt_re_cq *cq, struct bnxt_re_dev *rdev);
void bnxt_re_cq_start(struct bnxt_re_cq *cq, u32 id);
void bnxt_re_cq_seek(struct bnxt_re_cq *cq);
struct bnxt_re_cqe *bnxt_re_cq_peek(struct bnxt_re_cq *cq, u32 ahead);
u32 bnxt_re_cq_written(struct bnxt_re_cq *cq);
void bnxt_re_cq_scrub(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp);

static inline void bnxt_re_cq_arm(struct bnxt_re_cq *cq, enum bnxt_re_db_type type)
{
	u64 word = bnxt_re_db_retype(cq->db_word, BNXT_RE_DB_CQ, type);

	lockdep_assert_held(&cq->lock);
	if (likely(!cq->dead))
		bnxt_re_ring(cq->db, word | cq->index |
			     FIELD_PREP(BNXT_RE_DB_TOGGLE, READ_ONCE(cq->source.toggle)));
}

static inline bool bnxt_re_cqe_is_new(const struct bnxt_re_cqe *cqe, u8 phase)
{
	return (READ_ONCE(cqe->type) & BNXT_RE_CQE_PHASE) == phase;
}

static __always_inline u32 bnxt_re_handle_index(u64 handle, bool send)
{
	return send ? FIELD_GET(BNXT_RE_HANDLE_SEND, handle) :
		      FIELD_GET(BNXT_RE_HANDLE_RECV, handle);
}

static __always_inline struct bnxt_re_qp **bnxt_re_cq_recent(struct bnxt_re_cq *cq, u64 handle,
							     bool send)
{
	struct bnxt_re_qp **cache = send ? cq->senders : cq->receivers;

	return &cache[bnxt_re_handle_index(handle, send) % BNXT_RE_RECENT_QPS];
}

static inline u32 bnxt_re_cqe_tag(const struct bnxt_re_cqe *cqe)
{
	return le32_get_bits(READ_ONCE(cqe->tag), BNXT_RE_CQE_TAG);
}

/* Completes SRQ receive @tag. Returns false if it is not posted, or is shorter than @length. */
static __always_inline bool bnxt_re_srq_complete(struct bnxt_re_srq *srq, u32 tag, u32 length,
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

static inline bool bnxt_re_srq_free_tag(struct bnxt_re_srq *srq, u32 tag, u64 *wr_id)
{
	guard(spinlock)(&srq->wq.lock);
	return bnxt_re_srq_complete(srq, tag, 0, wr_id);
}

#endif
