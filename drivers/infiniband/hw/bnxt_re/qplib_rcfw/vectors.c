// SPDX-License-Identifier: GPL-2.0
/* The MSI-X vectors that bnxt_en lends us, takes away and gives back */
#include "evq.h"
#include "vectors.h"

static void fetch_vectors(struct bnxt_re_func *func)
{
	bnxt_re_en_list_vectors(&func->en, &func->vectors.list);
	func->vectors.known = true;
}

/*
 * Copies bnxt_en's list of vectors, after registering and at a resume. If an interrupt callback
 * came while we were still registering, its information is newer and is kept, unless @force.
 */
void bnxt_re_vectors_learn(struct bnxt_re_func *func, bool force)
{
	guard(mutex)(&func->vectors.lock);
	if (func->vectors.known && !force)
		return;
	fetch_vectors(func);
	func->vectors.usable = true;
}

void bnxt_re_vectors_stop(struct bnxt_re_func *func)
{
	struct bnxt_re_vectors *vectors = &func->vectors;

	guard(mutex)(&vectors->lock);
	if (!vectors->known)
		fetch_vectors(func);
	vectors->usable = false;
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++)
		if (vectors->ring[i])
			bnxt_re_evq_stop_irq(vectors->ring[i]);
	atomic64_inc(&func->counts[BNXT_RE_COUNT_IRQ_STOPPED]);
}

void bnxt_re_vectors_restart(struct bnxt_re_func *func,
			     const struct bnxt_re_vector_list *list)
{
	struct bnxt_re_vectors *vectors = &func->vectors;

	guard(mutex)(&vectors->lock);
	vectors->list = *list;
	vectors->known = true;
	vectors->usable = true;
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++)
		if (vectors->ring[i] && !READ_ONCE(vectors->ring[i]->rdev->maybe_reset))
			bnxt_re_evq_start_irq(vectors->ring[i]);
	atomic64_inc(&func->counts[BNXT_RE_COUNT_IRQ_STARTED]);
}

/* Starts the interrupts that bnxt_re_vectors_restart() skipped because of a possible reset. */
void bnxt_re_vectors_rearm(struct bnxt_re_func *func)
{
	struct bnxt_re_vectors *vectors = &func->vectors;

	guard(mutex)(&vectors->lock);
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++)
		if (vectors->ring[i])
			bnxt_re_evq_start_irq(vectors->ring[i]);
}

/* Frees the rings' interrupts for good. The caller has marked the IB device detached or overdue. */
void bnxt_re_vectors_detach(struct bnxt_re_func *func)
{
	struct bnxt_re_vectors *vectors = &func->vectors;

	guard(mutex)(&vectors->lock);
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++) {
		if (vectors->ring[i])
			bnxt_re_evq_stop_irq(vectors->ring[i]);
		vectors->ring[i] = NULL;
	}
}
