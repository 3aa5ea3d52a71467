// SPDX-License-Identifier: GPL-2.0
/*
 * When to restart the function's RoCE side. That gives back all that firmware holds and leaves
 * Ethernet alone, but ends every RDMA connection. So a device that works is restarted only while
 * nobody uses it, or when what firmware holds has become too much.
 */
#include <linux/module.h>
#include <rdma/restrack.h>

#include "lifecycle.h"
#include "qplib_rcfw/leftover.h"
#include "restart.h"

/* The pause between restarts in a row doubles at most this many times, if their starts work. */
#define MAX_BACKOFF	5
/* For a function that has never started, since on some boards RoCE firmware never does */
#define MAX_RETRIES	5
/* How often a restart that is due checks whether restart_interval is still 0 */
#define RECHECK_DELAY	(2 * HZ)

static unsigned short restart_interval = 30;
module_param(restart_interval, ushort, 0644);
MODULE_PARM_DESC(restart_interval,
		 "Least seconds between restarts of a faulty device; 0 for none (default 30)");

/* Listeners and containers count as users: a restart would take their address or device away. */
static bool device_is_unused(struct bnxt_re_dev *rdev)
{
	struct ib_device *ibdev = &rdev->ibdev;

	return !atomic_read(&rdev->kernel_qps) &&
	       !rdma_restrack_count(ibdev, RDMA_RESTRACK_CTX, true) &&
	       !rdma_restrack_count(ibdev, RDMA_RESTRACK_CM_ID, true) &&
	       net_eq(read_pnet(&ibdev->coredev.rdma_net), &init_net);
}

static const char *name_of_trouble(struct bnxt_re_dev *rdev)
{
	static const char *const names[] = {
		[BNXT_RE_TROUBLE_QP1] = "QP1 can't be repaired",
		[BNXT_RE_TROUBLE_LOST_GID] = "firmware has a GID that can't be deleted",
		[BNXT_RE_TROUBLE_LEFTOVERS] = "firmware holds on to too much",
		[BNXT_RE_TROUBLE_SHORTAGE] = "firmware holds on to too much",
	};
	unsigned long troubles = READ_ONCE(rdev->troubles);

	return troubles ? names[__ffs(troubles)] : NULL;
}

/* Firmware that has worked may be back at any time, so its tries don't run out. */
static bool start_is_worth_retrying(const struct bnxt_re_func *func)
{
	return func->failed_starts && (func->has_worked || func->failed_starts <= MAX_RETRIES);
}

static const char *cause_for_restart(struct bnxt_re_func *func)
{
	struct bnxt_re_dev *rdev = func->rdev;
	const char *cause;

	if (READ_ONCE(func->suspended) || READ_ONCE(func->unbinding))
		return NULL;
	/* In a bond the second function follows the first, and lag/ repeats a failed start. */
	if (func->role == BNXT_RE_LAG_SECOND || (!rdev && func->role == BNXT_RE_LAG_LEAD))
		return NULL;
	if (!rdev)
		return start_is_worth_retrying(func) ? "the device didn't start" : NULL;
	/* A start would fail while firmware is silent, and its first answer asks for a restart. */
	if (bnxt_re_dev_detached(rdev) || READ_ONCE(rdev->state) == BNXT_RE_SILENT)
		return NULL;
	cause = READ_ONCE(rdev->restart_cause) ?: name_of_trouble(rdev);
	if (cause)
		return cause;
	if (!bnxt_re_dev_dead(rdev) && bnxt_re_leftovers_stuck(rdev) &&
	    device_is_unused(rdev))
		return "firmware holds objects that nobody owns, and the device is unused";
	return NULL;
}

/* Each start that fails can leave a ring parked, so those tries get ever rarer. */
static u32 pause_doublings(const struct bnxt_re_func *func)
{
	u32 limit = max_t(u32, func->failed_starts, MAX_BACKOFF);

	return min(func->restarts - 1, limit);
}

/* Runs on the ordered queue that starts and stops the device, so func->rdev can't change here. */
void bnxt_re_restart_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, restart_work.work);
	unsigned long interval = secs_to_jiffies(READ_ONCE(restart_interval));
	unsigned long since = jiffies - func->last_restart, pause = 0;
	const char *cause = cause_for_restart(func);

	if (!cause)
		return;
	if (!interval) {
		queue_delayed_work(func->wq, to_delayed_work(work), RECHECK_DELAY);
		return;
	}
	if (func->restarts)
		pause = interval << pause_doublings(func);
	if (since < pause) {
		/* Wait one interval at most, so that a change of restart_interval takes effect. */
		queue_delayed_work(func->wq, to_delayed_work(work), min(pause - since, interval));
		return;
	}

	/*
	 * A fault that comes after more than twice the pause is a new one, and resets the backoff.
	 */
	func->restarts = since > 2 * pause && func->rdev ? 1 : func->restarts + 1;
	func->last_restart = jiffies;
	pci_warn(func->pdev, "RoCE: %s; restarting RDMA\n", cause);
	bnxt_re_want_stop(func);
	bnxt_re_want_start(func);
}
