/* SPDX-License-Identifier: GPL-2.0 */
/* Event rings with an interrupt each: the CREQ on vector 0, an NQ on every other */
#ifndef BNXT_RE_EVQ_H
#define BNXT_RE_EVQ_H

#include <linux/interrupt.h>

#include "hsi/event.h"
#include "qplib_res/doorbell.h"
#include "qplib_res/mem.h"

/* One table level is all that these rings may have. */
#define BNXT_RE_EVQ_MAX_DEPTH	(BNXT_RE_PTES_PER_PAGE * BNXT_RE_PAGE_SIZE / \
				 sizeof(struct bnxt_re_nqe))

struct bnxt_re_evq {
	/* Guards the consumer's side and the doorbell, and what the owner adds. */
	spinlock_t lock;
	struct bnxt_re_buf buf;
	u32 index;
	u32 depth;
	u8 phase;
	bool live;			/* its interrupt is requested */
	u16 id;
	void __iomem *db;
	struct bnxt_re_hw *hw;
	struct bnxt_re_mem *mem;
	irq_handler_t handler;		/* gets the ring as its argument */
	u32 vector;
	unsigned int irq;
	char name[40];
};

/* Returns the next entry, or NULL. Both kinds keep their phase in the same place. */
static inline void *bnxt_re_evq_peek(struct bnxt_re_evq *evq)
{
	struct bnxt_re_nqe *entry = bnxt_re_buf_at(&evq->buf, evq->index * sizeof(*entry));

	lockdep_assert_held(&evq->lock);
	if ((READ_ONCE(entry->phase) & BNXT_RE_EVENT_PHASE) != evq->phase)
		return NULL;
	dma_rmb();
	return entry;
}

static inline void bnxt_re_evq_pop(struct bnxt_re_evq *evq)
{
	if (++evq->index == evq->depth) {
		evq->index = 0;
		evq->phase ^= BNXT_RE_EVENT_PHASE;
	}
}

void bnxt_re_evq_ring(struct bnxt_re_evq *evq);
int bnxt_re_evq_create(struct bnxt_re_evq *evq, struct bnxt_re_hw *hw, u32 vector, u32 depth,
		       irq_handler_t handler);
void bnxt_re_evq_destroy(struct bnxt_re_evq *evq);

void bnxt_re_vectors_learn(struct bnxt_re_adapter *adapter, bool force);
void bnxt_re_vectors_stop(struct bnxt_re_adapter *adapter);
void bnxt_re_vectors_restart(struct bnxt_re_adapter *adapter,
			     const struct bnxt_re_vector_list *list);
void bnxt_re_vectors_rearm(struct bnxt_re_adapter *adapter);
void bnxt_re_vectors_detach(struct bnxt_re_adapter *adapter);

#endif
