// SPDX-License-Identifier: GPL-2.0
/* Event rings, and their interrupts on vectors that bnxt_en gives and takes */
#include "evq.h"
#include "hwrm.h"

static_assert(offsetof(struct bnxt_re_nqe, phase) == offsetof(struct bnxt_re_creqe, phase));

/*
 * Reports what has been consumed, and arms the ring if it has an interrupt.
 * The chip then interrupts at once for any entry that is left.
 */
void bnxt_re_evq_ring(struct bnxt_re_evq *evq)
{
	u64 word;

	lockdep_assert_held(&evq->lock);
	if (unlikely(READ_ONCE(evq->hw->detached)))
		return;

	if (evq->hw->caps.legacy_rings) {
		writel(BNXT_RE_DB32_COMPLETION | BNXT_RE_DB32_INDEX_VALID | evq->index |
		       (evq->live ? 0 : BNXT_RE_DB32_DISARM), evq->db);
		return;
	}
	word = bnxt_re_db_word(evq->live ? BNXT_RE_DB_NQ_ARM : BNXT_RE_DB_NQ, evq->id);
	bnxt_re_ring(evq->db, word | evq->index | (evq->phase ? 0 : BNXT_RE_DB_EPOCH));
}

static void set_live(struct bnxt_re_evq *evq, bool live)
{
	guard(spinlock_irqsave)(&evq->lock);
	WRITE_ONCE(evq->live, live);
	bnxt_re_evq_ring(evq);
}

static int start_irq(struct bnxt_re_evq *evq)
{
	struct bnxt_re_vectors *vectors = &evq->hw->adapter->vectors;
	int err;

	lockdep_assert_held(&vectors->lock);
	if (evq->live || !vectors->usable || evq->vector >= vectors->list.count)
		return 0;

	evq->irq = vectors->list.entry[evq->vector].irq;
	err = request_irq(evq->irq, evq->handler, 0, evq->name, evq);
	if (err) {
		bnxt_re_err(evq->hw, "can't have interrupt %u: %pe\n", evq->irq, ERR_PTR(err));
		return err;
	}
	if (evq->vector) {
		int cpu = cpumask_local_spread(evq->vector - 1, dev_to_node(evq->hw->dev));

		irq_set_affinity_and_hint(evq->irq, cpumask_of(cpu));
	}
	set_live(evq, true);
	return 0;
}

static void stop_irq(struct bnxt_re_evq *evq)
{
	lockdep_assert_held(&evq->hw->adapter->vectors.lock);
	if (!evq->live)
		return;
	set_live(evq, false);
	irq_update_affinity_hint(evq->irq, NULL);
	free_irq(evq->irq, evq);
}

static int attach(struct bnxt_re_evq *evq)
{
	struct bnxt_re_vectors *vectors = &evq->hw->adapter->vectors;

	guard(mutex)(&vectors->lock);
	if (READ_ONCE(evq->hw->detached) || READ_ONCE(evq->hw->overdue))
		return -ENODEV;
	vectors->ring[evq->vector] = evq;
	return start_irq(evq);
}

static int announce(struct bnxt_re_evq *evq)
{
	struct bnxt_re_adapter *adapter = evq->hw->adapter;
	struct bnxt_re_vector entry;
	int id;

	scoped_guard(mutex, &adapter->vectors.lock)
		entry = adapter->vectors.list.entry[evq->vector];

	evq->db = pci_iomap_range(adapter->pdev, BNXT_RE_DB_BAR, entry.db_offset, sizeof(u64));
	if (!evq->db)
		return -ENOMEM;
	id = bnxt_re_hwrm_ring_alloc(evq->hw, evq->mem, evq->depth, entry.ring_index);
	if (id < 0) {
		pci_iounmap(adapter->pdev, evq->db);
		return id;
	}
	evq->id = id;
	return 0;
}

/* The caller has initialised the ring's lock, so that lockdep can tell the kinds apart. */
int bnxt_re_evq_create(struct bnxt_re_evq *evq, struct bnxt_re_hw *hw, u32 vector, u32 depth,
		       irq_handler_t handler)
{
	const char *pci = pci_name(hw->adapter->pdev);
	int err;

	evq->mem = bnxt_re_mem_alloc(hw, depth * sizeof(struct bnxt_re_nqe),
				     hw->caps.legacy_rings ? BNXT_RE_MEM_BARE_TABLE :
							     BNXT_RE_MEM_QUEUE);
	if (!evq->mem)
		return -ENOMEM;
	evq->hw = hw;
	evq->buf = evq->mem->data;
	evq->depth = depth;
	evq->phase = BNXT_RE_EVENT_PHASE;
	evq->vector = vector;
	evq->handler = handler;
	if (vector)
		snprintf(evq->name, sizeof(evq->name), "bnxt_re-nq-%u@pci:%s", vector - 1, pci);
	else
		snprintf(evq->name, sizeof(evq->name), "bnxt_re-creq@pci:%s", pci);

	err = announce(evq);
	if (err) {
		bnxt_re_hwrm_put(hw, evq->mem, bnxt_re_hwrm_unsure(err));
		return err;
	}
	err = attach(evq);
	if (err)
		bnxt_re_evq_destroy(evq);
	return err;
}

void bnxt_re_evq_destroy(struct bnxt_re_evq *evq)
{
	struct bnxt_re_adapter *adapter = evq->hw->adapter;

	scoped_guard(mutex, &adapter->vectors.lock) {
		stop_irq(evq);
		adapter->vectors.ring[evq->vector] = NULL;
	}
	bnxt_re_hwrm_put(evq->hw, evq->mem, bnxt_re_hwrm_ring_free(evq->hw, evq->id));
	pci_iounmap(adapter->pdev, evq->db);
}

static void fetch_vectors(struct bnxt_re_adapter *adapter)
{
	bnxt_re_en_list_vectors(&adapter->en, &adapter->vectors.list);
	adapter->vectors.known = true;
}

/*
 * Takes the vectors that bnxt_en lists on registration and before a resume.
 * A callback that has overtaken our registration knows better, unless @force.
 */
void bnxt_re_vectors_learn(struct bnxt_re_adapter *adapter, bool force)
{
	guard(mutex)(&adapter->vectors.lock);
	if (adapter->vectors.known && !force)
		return;
	fetch_vectors(adapter);
	adapter->vectors.usable = true;
}

void bnxt_re_vectors_stop(struct bnxt_re_adapter *adapter)
{
	struct bnxt_re_vectors *vectors = &adapter->vectors;

	guard(mutex)(&vectors->lock);
	if (!vectors->known)
		fetch_vectors(adapter);
	vectors->usable = false;
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++)
		if (vectors->ring[i])
			stop_irq(vectors->ring[i]);
	atomic64_inc(&adapter->tally[BNXT_RE_TALLY_IRQ_STOPPED]);
}

void bnxt_re_vectors_restart(struct bnxt_re_adapter *adapter,
			     const struct bnxt_re_vector_list *list)
{
	struct bnxt_re_vectors *vectors = &adapter->vectors;

	guard(mutex)(&vectors->lock);
	vectors->list = *list;
	vectors->known = true;
	vectors->usable = true;
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++)
		if (vectors->ring[i] && !READ_ONCE(vectors->ring[i]->hw->maybe_reset))
			start_irq(vectors->ring[i]);
	atomic64_inc(&adapter->tally[BNXT_RE_TALLY_IRQ_STARTED]);
}

/* For the rings that a restart has passed over */
void bnxt_re_vectors_rearm(struct bnxt_re_adapter *adapter)
{
	struct bnxt_re_vectors *vectors = &adapter->vectors;

	guard(mutex)(&vectors->lock);
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++)
		if (vectors->ring[i])
			start_irq(vectors->ring[i]);
}

/* Frees every interrupt for good. The rings' function is marked detached or overdue already. */
void bnxt_re_vectors_detach(struct bnxt_re_adapter *adapter)
{
	struct bnxt_re_vectors *vectors = &adapter->vectors;

	guard(mutex)(&vectors->lock);
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++) {
		if (vectors->ring[i])
			stop_irq(vectors->ring[i]);
		vectors->ring[i] = NULL;
	}
}
