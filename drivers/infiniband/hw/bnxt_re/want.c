// SPDX-License-Identifier: GPL-2.0
/* Asking for a function's IB device to start or stop. lifecycle.c's work item carries that out. */
#include "want.h"

/* A stop overrides any start before it, while a start waits for any stop before it. */
static void want_device(struct bnxt_re_func *func, bool start)
{
	guard(spinlock)(&func->lock);
	func->start_wanted = start && !func->unbinding && !func->suspended && !func->held;
	func->stop_wanted |= !start;
	func->idle = false;
	queue_work(func->wq, &func->reconcile_work);
	wake_up_all(&func->changed);
}

void bnxt_re_want_start(struct bnxt_re_func *func)
{
	want_device(func, true);
}

void bnxt_re_want_stop(struct bnxt_re_func *func)
{
	want_device(func, false);
}

/* Waits for all requested starts and stops. Returns false if they take more than @timeout. */
bool bnxt_re_settle(struct bnxt_re_func *func, unsigned long timeout)
{
	return wait_event_timeout(func->changed, READ_ONCE(func->idle), timeout);
}

/* Stops the device, and lets nothing start it until bnxt_re_release(). */
void bnxt_re_hold(struct bnxt_re_func *func)
{
	scoped_guard(spinlock, &func->lock)
		func->held = true;
	bnxt_re_want_stop(func);
}

void bnxt_re_release(struct bnxt_re_func *func)
{
	scoped_guard(spinlock, &func->lock)
		func->held = false;
	bnxt_re_want_start(func);
}

/* Whether the function has no device, and is not about to have one */
bool bnxt_re_is_stopped(struct bnxt_re_func *func)
{
	guard(spinlock)(&func->lock);
	return func->idle && !func->rdev;
}

/* Whether its device has started, and is not about to stop */
bool bnxt_re_is_running(struct bnxt_re_func *func)
{
	guard(spinlock)(&func->lock);
	return func->idle && func->rdev;
}
