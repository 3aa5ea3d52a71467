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
 * Takes the vectors that bnxt_en lists on registration and before a resume.
 * A callback that has overtaken our registration knows better, unless @force.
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

/* For the rings that a restart has passed over */
void bnxt_re_vectors_rearm(struct bnxt_re_func *func)
{
	struct bnxt_re_vectors *vectors = &func->vectors;

	guard(mutex)(&vectors->lock);
	for (int i = 0; i < BNXT_RE_MAX_VECTORS; i++)
		if (vectors->ring[i])
			bnxt_re_evq_start_irq(vectors->ring[i]);
}

/* Frees every interrupt for good. The rings' function is marked detached or overdue already. */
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
