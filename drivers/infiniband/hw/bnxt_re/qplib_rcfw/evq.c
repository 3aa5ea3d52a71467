// SPDX-License-Identifier: GPL-2.0
/* Event rings and their interrupts */
#include "evq.h"
#include "hwrm.h"

static_assert(offsetof(struct bnxt_re_nqe, phase) == offsetof(struct bnxt_re_creqe, phase));

/* Tells the chip how far the ring has been read. With @arm, any further entry interrupts. */
static void evq_ring_doorbell(struct bnxt_re_evq *evq, bool arm)
{
	u64 word;

	lockdep_assert_held(&evq->lock);
	if (unlikely(bnxt_re_dev_detached(evq->rdev)))
		return;

	if (evq->rdev->caps.legacy_rings) {
		writel(BNXT_RE_DB32_COMPLETION | BNXT_RE_DB32_INDEX_VALID | evq->index |
		       (arm ? 0 : BNXT_RE_DB32_DISARM), evq->db);
		return;
	}
	word = bnxt_re_db_word(arm ? BNXT_RE_DB_NQ_ARM : BNXT_RE_DB_NQ, evq->id);
	bnxt_re_ring(evq->db, word | evq->index | (evq->phase ? 0 : BNXT_RE_DB_EPOCH));
}

/*
 * Ends a pass over the ring that took @taken entries. If that was the whole budget, the ring stays
 * unarmed and the backlog work goes on. Otherwise a flood would raise one interrupt after another,
 * and no task would run.
 */
void bnxt_re_evq_finish(struct bnxt_re_evq *evq, u32 taken)
{
	bool defer = evq->live && taken == BNXT_RE_EVQ_BUDGET;

	evq_ring_doorbell(evq, evq->live && !defer);
	if (unlikely(defer))
		queue_work(evq->rdev->func->bh_wq, &evq->backlog_work);
}

static void evq_set_live(struct bnxt_re_evq *evq, bool live)
{
	guard(spinlock_irqsave)(&evq->lock);
	WRITE_ONCE(evq->live, live);
	evq_ring_doorbell(evq, live);
}

int bnxt_re_evq_start_irq(struct bnxt_re_evq *evq)
{
	struct bnxt_re_vectors *vectors = &evq->rdev->func->vectors;
	int err;

	lockdep_assert_held(&vectors->lock);
	if (evq->live || !vectors->usable || evq->vector >= vectors->list.count)
		return 0;

	evq->irq = vectors->list.entry[evq->vector].irq;
	err = request_irq(evq->irq, evq->handler, 0, evq->name, evq);
	if (err) {
		bnxt_re_err(evq->rdev, "can't have interrupt %u: %pe\n", evq->irq, ERR_PTR(err));
		return err;
	}
	if (evq->vector) {
		int cpu = cpumask_local_spread(evq->vector - 1, dev_to_node(evq->rdev->dev));

		irq_set_affinity_and_hint(evq->irq, cpumask_of(cpu));
	}
	evq_set_live(evq, true);
	return 0;
}

void bnxt_re_evq_stop_irq(struct bnxt_re_evq *evq)
{
	lockdep_assert_held(&evq->rdev->func->vectors.lock);
	if (!evq->live)
		return;
	evq_set_live(evq, false);
	irq_update_affinity_hint(evq->irq, NULL);
	free_irq(evq->irq, evq);
}

static int evq_attach_vector(struct bnxt_re_evq *evq)
{
	struct bnxt_re_vectors *vectors = &evq->rdev->func->vectors;

	guard(mutex)(&vectors->lock);
	if (bnxt_re_dev_detached(evq->rdev) || READ_ONCE(evq->rdev->overdue))
		return -ENODEV;
	vectors->ring[evq->vector] = evq;
	return bnxt_re_evq_start_irq(evq);
}

static int evq_announce(struct bnxt_re_evq *evq)
{
	struct bnxt_re_func *func = evq->rdev->func;
	struct bnxt_re_vector entry;
	int id;

	scoped_guard(mutex, &func->vectors.lock)
		entry = func->vectors.list.entry[evq->vector];

	evq->db = pci_iomap_range(func->pdev, BNXT_RE_DB_BAR, entry.db_offset, sizeof(u64));
	if (!evq->db)
		return -ENOMEM;
	id = bnxt_re_hwrm_ring_alloc(evq->rdev, evq->mem, evq->depth, entry.ring_index);
	if (id < 0) {
		pci_iounmap(func->pdev, evq->db);
		return id;
	}
	evq->id = id;
	return 0;
}

/* The caller initialises the lock and the work item, so lockdep can tell the CREQ from an NQ. */
int bnxt_re_evq_create(struct bnxt_re_evq *evq, struct bnxt_re_dev *rdev, u32 vector, u32 depth,
		       irq_handler_t handler)
{
	const char *pci = pci_name(rdev->func->pdev);
	int err;

	evq->mem = bnxt_re_mem_alloc(rdev, depth * sizeof(struct bnxt_re_nqe),
				     rdev->caps.legacy_rings ? BNXT_RE_MEM_BARE_TABLE :
							     BNXT_RE_MEM_QUEUE);
	if (!evq->mem)
		return -ENOMEM;
	evq->rdev = rdev;
	evq->buf = evq->mem->data;
	evq->depth = depth;
	evq->phase = BNXT_RE_EVENT_PHASE;
	evq->vector = vector;
	evq->handler = handler;
	if (vector)
		snprintf(evq->name, sizeof(evq->name), "bnxt_re-nq-%u@pci:%s", vector - 1, pci);
	else
		snprintf(evq->name, sizeof(evq->name), "bnxt_re-creq@pci:%s", pci);

	err = evq_announce(evq);
	if (err) {
		bnxt_re_hwrm_put(rdev, evq->mem, bnxt_re_hwrm_unsure(err));
		return err;
	}
	err = evq_attach_vector(evq);
	if (err)
		bnxt_re_evq_destroy(evq);
	return err;
}

void bnxt_re_evq_destroy(struct bnxt_re_evq *evq)
{
	struct bnxt_re_func *func = evq->rdev->func;
	int err;

	scoped_guard(mutex, &func->vectors.lock) {
		bnxt_re_evq_stop_irq(evq);
		func->vectors.ring[evq->vector] = NULL;
	}
	cancel_work_sync(&evq->backlog_work);
	err = bnxt_re_hwrm_ring_free(evq->rdev, evq->id);
	bnxt_re_hwrm_put(evq->rdev, evq->mem, err != 0);
	pci_iounmap(func->pdev, evq->db);
}
