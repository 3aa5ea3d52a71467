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
		u32 frame;		/* P4's relay */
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
	BNXT_RE_WQ_FLUSHING,		/* takes requests only to flush them */
};

struct bnxt_re_wq {
	spinlock_t lock;		/* guards the producer's side */
	enum bnxt_re_wq_mode mode;
	void *next;			/* where the next WQE starts */
	u32 slot;			/* the same, counted from the ring's start */
	u32 edge;			/* the slot that ends @next's block, or the ring */
	u32 index;			/* the same as the doorbell counts */
	u32 head;			/* requests ever posted */
	u32 limit;			/* on head - tail */
	u32 mask;
	u64 db_word;			/* with the epoch */
	void __iomem *db;
	struct bnxt_re_request *requests;
	struct bnxt_re_wq_layout layout;
	struct bnxt_re_buf buf;

	/* The consumer's side, under the lock of @cq */
	u32 tail;			/* requests ever completed */
	u32 hw_tail;			/* the same as CQEs count, modulo layout.size */
	bool flushed;			/* the adapter's CQEs no longer count */
	struct list_head flush_node;
	struct bnxt_re_cq *cq;
	struct bnxt_re_qp *qp;
};

int bnxt_re_wq_init(struct bnxt_re_wq *wq, const struct bnxt_re_wq_layout *layout,
		    const struct bnxt_re_mem *mem, u32 requests);
void bnxt_re_wq_free(struct bnxt_re_wq *wq);
void bnxt_re_wq_rewind(struct bnxt_re_wq *wq);
void bnxt_re_wq_turn(struct bnxt_re_wq *wq);
void bnxt_re_wq_copy(struct bnxt_re_wq *wq, const struct bnxt_re_wqe *wqe, u32 slots);

static inline bool bnxt_re_wq_full(const struct bnxt_re_wq *wq)
{
	/* Pairs with bnxt_re_wq_retire(): the poller is done with what it freed. */
	return wq->head - smp_load_acquire(&wq->tail) >= wq->limit;
}

static inline struct bnxt_re_request *bnxt_re_wq_request(const struct bnxt_re_wq *wq, u32 count)
{
	return &wq->requests[count & wq->mask];
}

/* Whether the largest WQE can be written at @wq->next. A static one always can. */
static inline bool bnxt_re_wq_contiguous(const struct bnxt_re_wq *wq)
{
	return wq->slot + wq->layout.wqe_slots <= wq->edge;
}

static inline void bnxt_re_wq_advance(struct bnxt_re_wq *wq, u32 slots, u32 steps)
{
	wq->index += steps;
	wq->slot += slots;
	wq->next += slots * BNXT_RE_SLOT_SIZE;
	if (unlikely(wq->slot >= wq->edge))
		bnxt_re_wq_turn(wq);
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

static inline void bnxt_re_wq_retire(struct bnxt_re_wq *wq)
{
	if (++wq->hw_tail == wq->layout.size)
		wq->hw_tail = 0;
	/* Pairs with bnxt_re_wq_full(). */
	smp_store_release(&wq->tail, wq->tail + 1);
}

/* How many requests a CQE covers that names @index as the first one not done */
static inline u32 bnxt_re_wq_covered(const struct bnxt_re_wq *wq, u32 index)
{
	if (unlikely(index >= wq->layout.size))
		index %= wq->layout.size;
	return index >= wq->hw_tail ? index - wq->hw_tail : index + wq->layout.size - wq->hw_tail;
}

static inline void bnxt_re_wq_ring(struct bnxt_re_wq *wq)
{
	bnxt_re_ring(wq->db, wq->db_word | wq->index);
}

/* Returns the sum of the lengths. */
static inline u64 bnxt_re_put_sges(struct bnxt_re_sge *to, const struct ib_sge *from, int count)
{
	u64 length = 0;

	for (; count; count--, to++, from++) {
		to->addr = cpu_to_le64(from->addr);
		to->key = cpu_to_le32(from->lkey);
		to->length = cpu_to_le32(from->length);
		length += from->length;
	}
	return length;
}

#endif
