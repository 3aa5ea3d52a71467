/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A QP's send or receive queue */
#ifndef LIBBNXT_RE_WQ_H
#define LIBBNXT_RE_WQ_H

#include "doorbell.h"
#include "hsi/wqe.h"

struct bnxt_re_wqe {
	struct bnxt_re_wqe_head head;
	union bnxt_re_wqe_ext ext;
	struct bnxt_re_sge sge[];	/* or inline data */
};

#define BNXT_RE_STATIC_WQE_SIZE		(BNXT_RE_STATIC_SLOTS * BNXT_RE_SLOT_SIZE)

/* What a completion needs to know of its request. A receive needs only @wr_id. */
struct bnxt_re_request {
	u64 wr_id;
	u32 length;
	u16 start;			/* the WQE's place, in the doorbell's unit */
	u8 opcode;			/* enum ibv_wc_opcode */
	u8 flags;			/* the WQE's */
};

enum bnxt_re_wq_mode {
	BNXT_RE_WQ_OPEN,
	BNXT_RE_WQ_CLOSED,
	BNXT_RE_WQ_HELD,		/* an RQ that takes requests, but tells the chip later */
	BNXT_RE_WQ_FAILED,		/* takes requests only to flush them */
};

/**
 * struct bnxt_re_wq - A send or receive queue
 * @lock: guards the producer's side, which is the members up to @head
 * @mode: an enum bnxt_re_wq_mode. Whoever finds that the QP has failed sets it, without @lock.
 * @credit: how many more requests can go in a straight line, without a check for room or for a
 *	    ring's end. When it runs out, the places that have reached an end are wrapped.
 * @next: the place in @requests of the next request
 * @db: the doorbell
 * @head: @next, as it was when the last call that posted ended
 * @ring: the WQEs
 * @requests: a ring that goes with them. CQEs give places in it.
 * @size: the length of @requests
 * @limit: the most requests that may be outstanding, which is less than @size
 * @max_sge: the most SGEs in one
 * @wqe_size: the bytes in the largest WQE
 * @tail: the place of the oldest outstanding request. @cq's lock guards this and @flushed.
 * @flushed: we complete the requests now, so the adapter's CQEs no longer count
 * @flush_mark: how many CQEs @cq had when it first saw the failure, or BNXT_RE_NO_MARK
 * @flush_node: its place on @cq's list of failed queues
 * @cq: where its requests complete
 * @qp: the QP that it belongs to
 */
struct bnxt_re_wq {
	struct bnxt_re_lock lock;
	atomic_uint mode;
	u32 credit;
	u32 next;
	struct bnxt_re_doorbell db;
	atomic_uint head;

	void *ring;
	struct bnxt_re_request *requests;
	u32 size;
	u32 limit;
	u32 max_sge;
	u32 wqe_size;

	atomic_uint tail;
	bool flushed;
	u64 flush_mark;
	struct list_node flush_node;
	struct bnxt_re_cq *cq;
	struct bnxt_re_qp *qp;
};

#define BNXT_RE_NO_MARK		UINT64_MAX

void bnxt_re_wq_set_mode(struct bnxt_re_wq *wq, enum bnxt_re_wq_mode mode);
void bnxt_re_wq_fail(struct bnxt_re_wq *wq);
void bnxt_re_wq_close(struct bnxt_re_wq *wq);
void bnxt_re_wq_rewind(struct bnxt_re_wq *wq);

static inline enum bnxt_re_wq_mode bnxt_re_wq_mode(const struct bnxt_re_wq *wq)
{
	return atomic_load_explicit(&wq->mode, memory_order_relaxed);
}

static inline u32 bnxt_re_wq_after(const struct bnxt_re_wq *wq, u32 place)
{
	return likely(place + 1 != wq->size) ? place + 1 : 0;
}

static inline u32 bnxt_re_wq_distance(const struct bnxt_re_wq *wq, u32 from, u32 to)
{
	return to >= from ? to - from : to + wq->size - from;
}

/* The producer's side. Its acquire and its release pair with those of the consumer's, below. */
static inline u32 bnxt_re_wq_straight_room(const struct bnxt_re_wq *wq)
{
	u32 tail = atomic_load_explicit(&wq->tail, memory_order_acquire);

	return min(wq->limit - bnxt_re_wq_distance(wq, tail, wq->next), wq->size - wq->next);
}

static inline void bnxt_re_wq_publish(struct bnxt_re_wq *wq)
{
	atomic_store_explicit(&wq->head, wq->next, memory_order_release);
}

/* The consumer's side */
static inline u32 bnxt_re_wq_head(const struct bnxt_re_wq *wq)
{
	return atomic_load_explicit(&wq->head, memory_order_acquire);
}

static inline u32 bnxt_re_wq_tail(const struct bnxt_re_wq *wq)
{
	return atomic_load_explicit(&wq->tail, memory_order_relaxed);
}

static inline void bnxt_re_wq_retire(struct bnxt_re_wq *wq, u32 tail)
{
	atomic_store_explicit(&wq->tail, tail, memory_order_release);
}

static inline u32 bnxt_re_put_sge(struct bnxt_re_sge *to, u64 addr, u32 length, u32 lkey)
{
	to->addr = htole64(addr);
	to->key = htole32(lkey);
	to->length = htole32(length);
	return length;
}

/* Returns the sum of the lengths. Most requests have one SGE, and are spared the loop. */
static inline ALWAYS_INLINE u64 bnxt_re_put_sges(struct bnxt_re_sge *to, const struct ibv_sge *from,
						 u32 count)
{
	u64 length = 0;

	if (likely(count == 1))
		return bnxt_re_put_sge(to, from->addr, from->length, from->lkey);
	for (; count; count--, from++)
		length += bnxt_re_put_sge(to++, from->addr, from->length, from->lkey);
	return length;
}

#endif
