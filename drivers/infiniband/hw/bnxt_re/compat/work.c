// SPDX-License-Identifier: GPL-2.0
/*
 * Disabling a work item, on a kernel that can only cancel one. A disabled item is marked by its
 * function, and all of the driver's ways to queue one look for that mark.
 */
#ifndef HAVE_DISABLE_WORK
/* Keeps an item from being queued while it is being marked */
static DEFINE_SPINLOCK(queueing_lock);

static void disabled_work(struct work_struct *work)
{
}

/* A flush finds a running item by its function, so only an idle one can be marked. */
static bool mark_if_idle(struct work_struct *work)
{
	guard(spinlock_irqsave)(&queueing_lock);
	if (work_busy(work))
		return false;
	work->func = disabled_work;
	return true;
}

void disable_work_sync(struct work_struct *work)
{
	do {
		cancel_work_sync(work);
	} while (!mark_if_idle(work));
}

void disable_delayed_work_sync(struct delayed_work *dwork)
{
	do {
		cancel_delayed_work_sync(dwork);
	} while (!mark_if_idle(&dwork->work));
}

/* Nothing can wait for the item after this, so it is only for a shutdown. */
void disable_delayed_work(struct delayed_work *dwork)
{
	guard(spinlock_irqsave)(&queueing_lock);
	cancel_delayed_work(dwork);
	dwork->work.func = disabled_work;
}

bool bnxt_re_compat_queue(struct workqueue_struct *wq, struct work_struct *work)
{
	guard(spinlock_irqsave)(&queueing_lock);
	return work->func != disabled_work && (queue_work)(wq, work);
}

bool bnxt_re_compat_queue_delayed(struct workqueue_struct *wq, struct delayed_work *dwork,
				  unsigned long delay)
{
	guard(spinlock_irqsave)(&queueing_lock);
	return dwork->work.func != disabled_work && (queue_delayed_work)(wq, dwork, delay);
}

bool bnxt_re_compat_mod_delayed(struct workqueue_struct *wq, struct delayed_work *dwork,
				unsigned long delay)
{
	guard(spinlock_irqsave)(&queueing_lock);
	return dwork->work.func != disabled_work && (mod_delayed_work)(wq, dwork, delay);
}
#endif
