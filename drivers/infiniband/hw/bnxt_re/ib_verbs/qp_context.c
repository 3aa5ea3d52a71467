// SPDX-License-Identifier: GPL-2.0
/*
 * Extended statistics contexts: making, reading and freeing them. None exists until someone asks
 * for a QP's counters. What a QP does in a context is missing from its function's extended
 * statistics, so this file also keeps the sums that make the port's counters whole.
 */
#include "qp_stats.h"
#include "qplib_rcfw/commands.h"

/* Returns whether any count has grown. Memory lags behind a query, so a lower word is only old. */
static bool take_context_reading(struct bnxt_re_qp_stats *stats,
				 struct bnxt_re_qp_context *context, const __le64 *words)
{
	u64 *sum = context->bound ? context->count : stats->unclaimed;
	bool grown = false;

	lockdep_assert_held(&stats->contexts.xa_lock);
	for (int i = 0; i < BNXT_RE_QP_STATS; i++) {
		u64 now = le64_to_cpu(READ_ONCE(words[i]));

		if (now <= context->last[i])
			continue;
		WRITE_ONCE(sum[i], sum[i] + now - context->last[i]);
		WRITE_ONCE(stats->total[i], stats->total[i] + now - context->last[i]);
		context->last[i] = now;
		grown = true;
	}
	return grown;
}

static const __le64 *context_words(const struct bnxt_re_qp_context *context)
{
	return bnxt_re_buf_at(&context->mem->data, 0);
}

/*
 * Returns whether a counter's context has news, and then copies its counts. It sends no command, as
 * the core asks for each of the port's values that is read. Older cores ask even after the dealloc.
 */
bool bnxt_re_qp_stats_sample_bound(struct bnxt_re_qp_stats *stats, u32 number, u64 *count)
{
	struct bnxt_re_qp_context *context;

	guard(spinlock)(&stats->contexts.xa_lock);
	context = xa_load(&stats->contexts, number);
	if (!context || !context->bound ||
	    !take_context_reading(stats, context, context_words(context)))
		return false;
	memcpy(count, context->count, sizeof(context->count));
	return true;
}

void bnxt_re_qp_stats_sample_unclaimed(struct bnxt_re_qp_stats *stats)
{
	struct bnxt_re_qp_context *context;
	unsigned long number;

	guard(spinlock)(&stats->contexts.xa_lock);
	xa_for_each(&stats->contexts, number, context)
		if (!context->bound)
			take_context_reading(stats, context, context_words(context));
}

/* Firmware may not have cleared a context that it gives out again. */
static int read_context_baseline(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context)
{
	struct bnxt_re_qp_stats_info info;
	int err = bnxt_re_fw_query_qp_stats(rdev, context->id, &info);

	for (int i = 0; i < BNXT_RE_QP_STATS; i++)
		context->last[i] = err ? U64_MAX : le64_to_cpu(info.value[i]);
	return err;
}

static int alloc_context_in_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context)
{
	struct bnxt_re_created made;
	int err;

	context->mem = bnxt_re_mem_alloc(rdev, BNXT_RE_PAGE_SIZE, BNXT_RE_MEM_CONTIGUOUS);
	if (!context->mem)
		return -ENOMEM;
	err = bnxt_re_fw_alloc_qp_stats(rdev, context->mem, &made);
	if (err)
		bnxt_re_mem_put(rdev, context->mem, made.ticket);
	context->id = made.id;
	return err;
}

/* Returns a context with one reference. It waits only briefly for firmware. */
struct bnxt_re_qp_context *bnxt_re_qp_context_create(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_qp_context *context __free(kfree) = kzalloc_obj(*context);
	struct bnxt_re_qp_stats *stats = rdev->qp_stats;
	int err;

	if (!context)
		return ERR_PTR(-ENOMEM);
	/* Only reserve the number for now, as samplers must not find a context half made. */
	err = xa_alloc_cyclic(&stats->contexts, &context->number, NULL, xa_limit_31b,
			      &stats->next_number, GFP_KERNEL);
	if (err < 0)
		return ERR_PTR(err);
	err = alloc_context_in_firmware(rdev, context);
	if (err) {
		xa_release(&stats->contexts, context->number);
		return ERR_PTR(err);
	}

	err = read_context_baseline(rdev, context);
	refcount_set(&context->users, 1);
	xa_store(&stats->contexts, context->number, context, GFP_KERNEL);
	if (!err)
		return no_free_ptr(context);
	bnxt_re_qp_context_put(rdev, no_free_ptr(context));
	return ERR_PTR(err);
}

static struct bnxt_re_qp_context *get_rest_or_offer(struct bnxt_re_qp_stats *stats,
						    struct bnxt_re_qp_context *offer)
{
	guard(spinlock)(&stats->contexts.xa_lock);
	if (!stats->rest || !refcount_read(&stats->rest->users))
		stats->rest = offer;
	return stats->rest && refcount_inc_not_zero(&stats->rest->users) ? stats->rest : NULL;
}

/* Returns a reference to the context that unbound QPs share, which it makes if need be. */
struct bnxt_re_qp_context *bnxt_re_qp_context_get_rest(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_qp_context *rest = get_rest_or_offer(rdev->qp_stats, NULL), *made;

	if (rest)
		return rest;
	made = bnxt_re_qp_context_create(rdev);
	if (IS_ERR(made))
		return made;
	rest = get_rest_or_offer(rdev->qp_stats, made);
	if (!rest)
		return made;
	bnxt_re_qp_context_put(rdev, made);
	return rest;
}

void bnxt_re_qp_context_add_qp(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context)
{
	struct bnxt_re_qp_stats *stats = rdev->qp_stats;

	guard(spinlock)(&stats->contexts.xa_lock);
	context->bound++;
	if (stats->rest == context)
		stats->rest = NULL;
}

/* The core frees a counter after its last QP. The context can then take unbound QPs. */
void bnxt_re_qp_context_remove_qp(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context)
{
	struct bnxt_re_qp_stats *stats = rdev->qp_stats;

	guard(spinlock)(&stats->contexts.xa_lock);
	if (!--context->bound && (!stats->rest || !refcount_read(&stats->rest->users)))
		stats->rest = context;
}

/* Callers hold locks of the core, so the wait for firmware is left to a work item. */
void bnxt_re_qp_context_put(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context)
{
	if (!context || !refcount_dec_and_test(&context->users))
		return;
	atomic_inc(&rdev->qp_stats->freeing);
	queue_work(system_long_wq, &rdev->qp_stats->retire_work);
}

static void retire_context(struct bnxt_re_qp_stats *stats, struct bnxt_re_qp_context *context)
{
	struct bnxt_re_dev *rdev = stats->rdev;
	struct bnxt_re_qp_stats_info info;
	/* Only a query has the counts of the last second. */
	int err = bnxt_re_fw_query_qp_stats(rdev, context->id, &info);

	scoped_guard(spinlock, &stats->contexts.xa_lock) {
		take_context_reading(stats, context, err ? context_words(context) : info.value);
		__xa_erase(&stats->contexts, context->number);
		if (stats->rest == context)
			stats->rest = NULL;
	}
	bnxt_re_mem_put(rdev, context->mem, bnxt_re_fw_free_qp_stats(rdev, context->id));
	kfree(context);
	bnxt_re_qp_stats_end_freeing(stats);
}

static void retire_unused_contexts(struct work_struct *work)
{
	struct bnxt_re_qp_stats *stats = container_of(work, struct bnxt_re_qp_stats, retire_work);
	struct bnxt_re_qp_context *context;
	unsigned long number;

	xa_for_each(&stats->contexts, number, context)
		if (!refcount_read(&context->users))
			retire_context(stats, context);
}

int bnxt_re_qp_stats_start(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_qp_stats *stats;

	if (!rdev->caps.qp_stats)
		return 0;
	stats = kzalloc_obj(*stats);
	if (!stats)
		return -ENOMEM;
	stats->rdev = rdev;
	xa_init_flags(&stats->contexts, XA_FLAGS_ALLOC1);
	init_waitqueue_head(&stats->freed);
	INIT_WORK(&stats->retire_work, retire_unused_contexts);
	rdev->qp_stats = stats;
	return 0;
}

/* Every QP has gone by now. The core can leak a counter, if a bind has raced with a destroy. */
void bnxt_re_qp_stats_stop(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_qp_stats *stats = rdev->qp_stats;
	struct bnxt_re_qp_context *context;
	unsigned long number;

	if (!stats)
		return;
	cancel_work_sync(&stats->retire_work);
	xa_for_each(&stats->contexts, number, context)
		retire_context(stats, context);
	kfree(stats);
}
