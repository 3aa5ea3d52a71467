/* SPDX-License-Identifier: GPL-2.0 */
/* A ring of work requests, as a kernel SQ, RQ or SRQ has */
#ifndef BNXT_RE_WQ_H
#define BNXT_RE_WQ_H

#include "qplib_res/doorbell.h"
#include "qplib_res/layout.h"
#include "qplib_res/mem.h"

struct bnxt_re_wqe {
	struct bnxt_re_wqe_head head;
	union bnxt_re_wqe_ext ext;
	struct bnxt_re_sge sge[BNXT_RE_VARIABLE_SGES];	/* or inline data */
};

/* What a completion needs to know of its request */
struct bnxt_re_request {
	u64 wr_id;
	union {
		u32 length;
		u32 next_free;		/* SRQ */
	};
	u16 slot;
	u8 opcode;			/* enum ib_wc_opcode */
	u8 flags;
#define BNXT_RE_REQ_SIGNAL		BNXT_RE_WQE_SIGNAL
#define BNXT_RE_REQ_HIDDEN		BIT(1)	/* the driver's own: never reported */
#define BNXT_RE_REQ_POSTED		BIT(2)	/* SRQ */
};

enum bnxt_re_wq_mode {
	BNXT_RE_WQ_CLOSED,
	BNXT_RE_WQ_OPEN,
	BNXT_RE_WQ_HELD,		/* an RQ that takes requests, but tells the chip later */
	BNXT_RE_WQ_FLUSHING,		/* takes requests only to flush them */
};

/**
 * struct bnxt_re_wq - A ring of work requests
 * @lock: guards the producer's side, which is the members up to @buf, and @bounce
 * @mode: what a post does
 * @next: where the next WQE starts
 * @slot: the same, in slots of 16 bytes from the ring's start
 * @edge: the slot that ends @next's block of memory, or the ring
 * @index: the same as @slot, but in the doorbell's unit
 * @head: how many requests have ever been posted
 * @limit: the most that may be outstanding
 * @mask: turns a count of requests into an index into @requests
 * @db_word: the doorbell without its index, but with the epoch, a bit that flips on each lap
 * @db: where that is written
 * @requests: what the completion of each outstanding request will need
 * @layout: the ring's geometry
 * @buf: its memory
 * @tail: how many requests have ever been completed
 * @hw_tail: @tail modulo the ring's size, which is how CQEs count
 * @flushed: the driver completes its requests now, so the adapter's CQEs no longer count
 * @flush_mark: how far @cq had been written when the QP failed
 * @flush_node: its place on @cq's list of queues to flush
 * @cq: where its requests complete. That CQ's lock guards the members from @tail to @flush_node.
 * @qp: the QP that it belongs to
 * @bounce: where a WQE is built that might run over @edge
 */
struct bnxt_re_wq {
	spinlock_t lock;		/* inside the CQ's */
	enum bnxt_re_wq_mode mode;
	void *next;
	u32 slot;
	u32 edge;
	u32 index;
	u32 head;
	u32 limit;
	u32 mask;
	u64 db_word;
	void __iomem *db;
	struct bnxt_re_request *requests;
	struct bnxt_re_wq_layout layout;
	struct bnxt_re_buf buf;

	u32 tail;
	u32 hw_tail;
	bool flushed;
	u32 flush_mark;
	struct list_head flush_node;
	struct bnxt_re_cq *cq;
	struct bnxt_re_qp *qp;

	struct bnxt_re_wqe bounce;
};

int bnxt_re_wq_init(struct bnxt_re_wq *wq, const struct bnxt_re_wq_layout *layout,
		    const struct bnxt_re_mem *mem, u32 requests);
void bnxt_re_wq_free(struct bnxt_re_wq *wq);
void bnxt_re_wq_rewind(struct bnxt_re_wq *wq);
void bnxt_re_wq_seek(struct bnxt_re_wq *wq);
void bnxt_re_wq_copy(struct bnxt_re_wq *wq, u32 slots);

static inline bool bnxt_re_wq_full(const struct bnxt_re_wq *wq)
{
	/* Pairs with bnxt_re_wq_retire(): the poller is done with what it freed. */
	return wq->head - smp_load_acquire(&wq->tail) >= wq->limit;
}

static inline struct bnxt_re_request *bnxt_re_wq_request(const struct bnxt_re_wq *wq, u32 count)
{
	return &wq->requests[count & wq->mask];
}

/*
 * Where to build the next WQE: in the ring, unless a WQE of the largest size could run over the end
 * of a block or of the ring. Static WQEs, which all have one size, never can.
 */
static inline struct bnxt_re_wqe *bnxt_re_wq_begin(struct bnxt_re_wq *wq)
{
	return likely(wq->slot + wq->layout.wqe_slots <= wq->edge) ? wq->next : &wq->bounce;
}

static inline void bnxt_re_wq_end(struct bnxt_re_wq *wq, const struct bnxt_re_wqe *wqe, u32 slots)
{
	if (unlikely(wqe == &wq->bounce))
		bnxt_re_wq_copy(wq, slots);
}

static inline void bnxt_re_wq_advance(struct bnxt_re_wq *wq, u32 slots, u32 steps)
{
	wq->index += steps;
	wq->slot += slots;
	wq->next += slots * BNXT_RE_SLOT_SIZE;
	if (unlikely(wq->slot >= wq->edge))
		bnxt_re_wq_seek(wq);
}

static inline void bnxt_re_wq_publish(struct bnxt_re_wq *wq)
{
	/* Pairs with bnxt_re_wq_pending(): the request is complete before it counts. */
	smp_store_release(&wq->head, wq->head + 1);
}

static inline u32 bnxt_re_wq_pending(const struct bnxt_re_wq *wq)
{
	/* Pairs with bnxt_re_wq_publish(). */
	return smp_load_acquire(&wq->head) - wq->tail;
}

static inline void bnxt_re_wq_retire(struct bnxt_re_wq *wq, u32 count)
{
	wq->hw_tail += count;
	if (unlikely(wq->hw_tail >= wq->layout.size))
		wq->hw_tail -= wq->layout.size;
	/* Pairs with bnxt_re_wq_full(). */
	smp_store_release(&wq->tail, wq->tail + count);
}

/* How many requests a CQE completes, given the @index that it names as the first not yet done */
static inline u32 bnxt_re_wq_covered(const struct bnxt_re_wq *wq, u32 index)
{
	if (unlikely(index >= wq->layout.size))
		index %= wq->layout.size;
	if (unlikely(index < wq->hw_tail))
		index += wq->layout.size;
	return index - wq->hw_tail;
}

static inline void bnxt_re_wq_ring(struct bnxt_re_wq *wq)
{
	bnxt_re_ring(wq->db, wq->db_word | wq->index);
}

static inline u32 bnxt_re_put_sge(struct bnxt_re_sge *to, const struct ib_sge *from)
{
	u32 length = from->length;

	to->addr = cpu_to_le64(from->addr);
	to->key = cpu_to_le32(from->lkey);
	to->length = cpu_to_le32(length);
	return length;
}

/* Returns the sum of the lengths. Most requests have one SGE, and are spared the loop. */
static __always_inline u64 bnxt_re_put_sges(struct bnxt_re_sge *to, const struct ib_sge *from,
					    u32 count)
{
	u64 length = 0;

	if (likely(count == 1))
		return bnxt_re_put_sge(to, from);
	while (count--)
		length += bnxt_re_put_sge(to++, from++);
	return length;
}

#endif
