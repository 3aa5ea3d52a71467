/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Event rings, each with its own interrupt. Vector 0 serves the CREQ, which has firmware's replies
 * and error reports. Every other vector serves a notification queue (NQ), which has the events of
 * CQs and SRQs.
 */
#ifndef BNXT_RE_EVQ_H
#define BNXT_RE_EVQ_H

#include <linux/interrupt.h>

#include "hsi/event.h"
#include "qplib_res/doorbell.h"
#include "qplib_res/mem.h"

/* One table level is all that these rings may have. */
#define BNXT_RE_EVQ_MAX_DEPTH	(BNXT_RE_PTES_PER_PAGE * BNXT_RE_PAGE_SIZE / \
				 sizeof(struct bnxt_re_nqe))

/* How many entries an interrupt takes. A work item takes the rest, as many at a time. */
#define BNXT_RE_EVQ_BUDGET	64

/**
 * struct bnxt_re_evq - A ring through which the adapter reports events, and its interrupt
 * @lock: guards the consumer's side, the doorbell, and whatever the owner adds
 * @buf: the entries
 * @index: the next one to take
 * @depth: their number
 * @phase: the phase bit of a new entry. The chip inverts it on each lap, so old entries differ.
 * @live: the interrupt is requested
 * @id: firmware's ID for the ring
 * @db: its doorbell
 * @rdev: the device
 * @mem: owns @buf
 * @handler: the interrupt handler, which gets the ring as its argument
 * @backlog_work: takes what is beyond an interrupt's budget
 * @vector: which of the function's vectors it uses
 * @irq: that vector's interrupt
 * @name: the interrupt's name
 */
struct bnxt_re_evq {
	spinlock_t lock;		/* taken with interrupts off */
	struct bnxt_re_buf buf;
	u32 index;
	u32 depth;
	u8 phase;
	bool live;
	u16 id;
	void __iomem *db;
	struct bnxt_re_dev *rdev;
	struct bnxt_re_mem *mem;
	irq_handler_t handler;
	struct work_struct backlog_work;
	u32 vector;
	unsigned int irq;
	char name[40];
};

/* Returns the next entry, or NULL. CREQ and NQ entries have their phase bit in the same place. */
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

void bnxt_re_evq_finish(struct bnxt_re_evq *evq, u32 taken);
int bnxt_re_evq_start_irq(struct bnxt_re_evq *evq);
void bnxt_re_evq_stop_irq(struct bnxt_re_evq *evq);
int bnxt_re_evq_create(struct bnxt_re_evq *evq, struct bnxt_re_dev *rdev, u32 vector, u32 depth,
		       irq_handler_t handler);
void bnxt_re_evq_destroy(struct bnxt_re_evq *evq);

#endif
