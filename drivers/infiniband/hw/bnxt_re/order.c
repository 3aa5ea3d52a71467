// SPDX-License-Identifier: GPL-2.0
/*
 * Adapters start side by side, yet are numbered and registered in the order of
 * their probes: many programs simply open the first device that is listed.
 */
#include <linux/wait.h>
#include <linux/xarray.h>

#include "order.h"

/* How long a registration waits for earlier adapters before it goes ahead of them */
#define TURN_TIMEOUT	(2 * HZ)
/* Marks an adapter until its first start has succeeded or failed */
#define STARTING	XA_MARK_1

static DEFINE_XARRAY_ALLOC(adapters);
static DECLARE_WAIT_QUEUE_HEAD(turn);

/* Returns the adapter's number, or an error. */
int bnxt_re_order_join(void)
{
	u32 index;
	int err = xa_alloc(&adapters, &index, xa_mk_value(0), xa_limit_31b, GFP_KERNEL);

	if (err)
		return err;
	xa_set_mark(&adapters, index, STARTING);
	return index;
}

static bool is_next_in_order(int index)
{
	unsigned long first = 0;

	return !index || !xa_find(&adapters, &first, index - 1, STARTING);
}

void bnxt_re_order_wait(int index)
{
	if (xa_get_mark(&adapters, index, STARTING))
		wait_event_timeout(turn, is_next_in_order(index), TURN_TIMEOUT);
}

/* Lets later adapters register without waiting for this one. */
void bnxt_re_order_pass(int index)
{
	xa_clear_mark(&adapters, index, STARTING);
	wake_up_all(&turn);
}

/* @index is what bnxt_re_order_join() returned, even if that was an error. */
void bnxt_re_order_leave(int index)
{
	if (index >= 0)
		xa_erase(&adapters, index);
	wake_up_all(&turn);
}

/* Waits until every adapter's first start has ended, or @timeout has. */
void bnxt_re_order_settle(long timeout)
{
	wait_event_timeout(turn, !xa_marked(&adapters, STARTING), timeout);
}
