// SPDX-License-Identifier: GPL-2.0
/*
 * bnxt_en calls us with its own locks held, and from a thread that all of its
 * adapters share. So its callbacks only record what is wanted and wait a bounded
 * time, while a work item of this adapter's own brings the IB device up or down.
 */
#include "ib_verbs/exposure.h"
#include "ib_verbs/gsi.h"
#include "lag/lag.h"
#include "lifecycle.h"
#include "order.h"
#include "qplib_rcfw/channel.h"
#include "qplib_rcfw/hwrm.h"
#include "qplib_rcfw/vectors.h"
#include "trace.h"
#include "version.h"

/* How many seconds to wait for the end of a reset that is already under way */
#define RESET_TIMEOUT		30
/* How long a stop that is overdue waits to learn whether the reset has happened */
#define OUTCOME_TIMEOUT	(120 * HZ)
#define OUTCOME_POLL_MS		20

static const struct bnxt_re_en_ops en_ops;

static struct bnxt_re_func *func_of_en(struct bnxt_re_en *en)
{
	return container_of(en, struct bnxt_re_func, en);
}

static void dcb_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, dcb_work.work);

	if (func->rdev && func->role != BNXT_RE_LAG_SECOND)
		bnxt_re_gsi_follow_dscp(func->rdev);
	bnxt_re_lag_settings_changed(func);
}

static void en_dcb_changed(struct bnxt_re_en *en)
{
	struct bnxt_re_func *func = func_of_en(en);

	queue_delayed_work(func->wq, &func->dcb_work, 0);
}

/*
 * Subscribe even on PFs that have no use for the event. After a PCI error bnxt_en renews its own
 * subscriptions only along with ours, and without them it would miss firmware's next reset.
 */
static void watch_dcb(struct bnxt_re_func *func)
{
	if (func->rdev->caps.vf || bnxt_re_dev_detached(func->rdev))
		return;
	bnxt_re_en_watch_dcb(&func->en);
	bnxt_re_gsi_read_dscp(func->rdev);
}

static void stop_device(struct bnxt_re_func *func)
{
	struct bnxt_re_dev *rdev = func->rdev;

	if (rdev) {
		bnxt_re_dev_down(rdev);
		scoped_guard(spinlock, &func->lock)
			func->rdev = NULL;
		wake_up_all(&func->changed);
		flush_work(&func->rearm_work);
		flush_work(&func->past_reset_work);
		flush_work(&func->stop_qps_work);
		flush_work(&func->overdue_work);
		bnxt_re_dev_free(rdev);
		trace_bnxt_re_reset(&func->pdev->dev, "stopped");
	}
	if (READ_ONCE(func->reset_done)) {
		WRITE_ONCE(func->reset_done, false);
		bnxt_re_parking_was_reset(func);
	}
}

/* Registering with bnxt_en waits for firmware, so probe can't do it. */
static int join_en(struct bnxt_re_func *func)
{
	int err;

	if (func->joined)
		return 0;
	err = bnxt_re_en_join(&func->en, &en_ops);
	if (err)
		return err;
	WRITE_ONCE(func->joined, true);
	bnxt_re_vectors_learn(func, false);
	return 0;
}

void bnxt_re_leave_en(struct bnxt_re_func *func)
{
	if (READ_ONCE(func->joined))
		bnxt_re_en_leave(&func->en);
	WRITE_ONCE(func->joined, false);
}

/*
 * Registers with bnxt_en and waits until firmware answers. This has to poll, because bnxt_en sends
 * no resume at the end of a reset that began before we registered.
 */
static int await_en(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_func *func = rdev->func;
	int err, tries = RESET_TIMEOUT;

	do {
		err = join_en(func);
		if (!err && bnxt_re_hwrm_answers(rdev))
			return 0;
		/* A VF may have no interrupts to share until its interface is up. */
		if (err && !netif_running(rdev->netdev)) {
			pci_info(func->pdev, "RoCE: waiting for the interface to come up\n");
			return -ENETDOWN;
		}
		if (wait_event_timeout(func->changed, READ_ONCE(func->stop_wanted), HZ))
			return -ECANCELED;
	} while (--tries);

	pci_err(func->pdev, "RoCE: not available: %s: %pe\n",
		err ? "registration with bnxt_en" : "firmware", ERR_PTR(err ?: -ETIMEDOUT));
	return -ENODEV;
}

static void announce_start(struct bnxt_re_dev *rdev)
{
	const u8 *version = rdev->caps.fw_version;
	struct bnxt_re_func *func = rdev->func;
	const char *news = "is up";

	if (func->has_started) {
		news = rdev->after_reset ? "is back after a reset" : "is back after a restart";
		bnxt_re_count(rdev, BNXT_RE_COUNT_RESTART);
	}
	func->has_started = true;
	pci_info(func->pdev, "RoCE: %s %s: driver %s, chip %#x, firmware %u.%u.%u.%u\n",
		 dev_name(&rdev->ibdev.dev), news, BNXT_RE_VERSION, rdev->caps.chip,
		 version[0], version[1], version[2], version[3]);
}

/* Makes the device visible to a suspend. Returns false if a stop has been requested meanwhile. */
static bool publish_device(struct bnxt_re_func *func, struct bnxt_re_dev *rdev)
{
	guard(spinlock)(&func->lock);
	if (func->stop_wanted)
		return false;
	func->rdev = rdev;
	rdev->after_reset = func->was_reset;
	func->was_reset = false;
	return true;
}

static int start_device(struct bnxt_re_func *func)
{
	struct bnxt_re_dev *rdev = bnxt_re_dev_alloc(func);
	int err;

	if (!rdev) {
		pci_err(func->pdev, "RoCE: not available: out of memory\n");
		return -ENOMEM;
	}
	if (!publish_device(func, rdev)) {
		bnxt_re_dev_free(rdev);
		return -ECANCELED;
	}
	if (rdev->after_reset) {
		func->failed_starts = 0;
		if (READ_ONCE(func->saw_reset) || READ_ONCE(func->resume_proves_reset))
			bnxt_re_parking_expect_reset(func);
		WRITE_ONCE(func->saw_reset, false);
	}

	err = await_en(rdev) ?: bnxt_re_dev_up(rdev);
	if (err) {
		stop_device(func);
		return err;
	}
	func->has_worked = true;
	if (func->role == BNXT_RE_LAG_SECOND)
		return 0;
	watch_dcb(func);
	bnxt_re_lag_settings_changed(func);
	announce_start(rdev);
	return 0;
}

static void try_to_start(struct bnxt_re_func *func)
{
	int err = start_device(func);

	trace_bnxt_re_reset(&func->pdev->dev, err ? "failed" : "started");
	/* Retry, unless interrupts or doorbell pages are lacking, or the start was put off. */
	if (!err || err == -ENOSPC || err == -ERANGE || err == -ENETDOWN || err == -ECANCELED) {
		func->failed_starts = 0;
		return;
	}
	func->failed_starts++;
	bnxt_re_consider_restart(func);
}

static void reconcile_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, reconcile_work);
	bool stop, start;

	do {
		scoped_guard(spinlock, &func->lock) {
			stop = func->stop_wanted;
			start = func->start_wanted && !stop;
			func->stop_wanted = false;
			func->start_wanted &= stop;
			func->idle = !stop && !start;
		}
		if (stop)
			stop_device(func);
		else if (start && !func->rdev)
			try_to_start(func);
	} while (stop || start);
	bnxt_re_lag_review();
	bnxt_re_order_pass(func->index);
	wake_up_all(&func->changed);
}

/* Stops all use of the adapter at once. Memory that the adapter knew of will be parked. */
void bnxt_re_detach(struct bnxt_re_func *func, const char *cause)
{
	trace_bnxt_re_reset(&func->pdev->dev, "detach");
	scoped_guard(spinlock, &func->lock)
		if (func->rdev)
			bnxt_re_dev_degrade(func->rdev, BNXT_RE_DETACHED, cause);
	bnxt_re_vectors_detach(func);
}

static void detach_after_reset(struct bnxt_re_func *func)
{
	WRITE_ONCE(func->saw_reset, true);
	scoped_guard(spinlock, &func->lock)
		if (func->rdev)
			WRITE_ONCE(func->rdev->halted, true);
	bnxt_re_detach(func, "firmware has been reset");
}

/*
 * After a crash the chip may go on with DMA until bnxt_en stops it, but kernel consumers free their
 * buffers as soon as they hear of the failure. So stop DMA first if there are any.
 */
static void detach_after_failure(struct bnxt_re_func *func, const char *cause)
{
	WRITE_ONCE(func->saw_reset, true);
	scoped_guard(spinlock, &func->lock) {
		struct bnxt_re_dev *rdev = func->rdev;

		if (rdev && !READ_ONCE(rdev->halted) && atomic_read(&rdev->kernel_qps))
			bnxt_re_stop_dma(func, 0);
		if (rdev)
			WRITE_ONCE(rdev->halted, true);
	}
	bnxt_re_detach(func, cause);
}

static void en_irq_stop(struct bnxt_re_en *en, bool reset)
{
	struct bnxt_re_func *func = func_of_en(en);

	/* Firmware was reset while the port was down. A suspend and a resume follow. */
	if (reset)
		detach_after_reset(func);
	/*
	 * Not every version of bnxt_en sets @reset. But it discovers such a reset only while
	 * opening the interface, so suspect one whenever the interface isn't up.
	 */
	scoped_guard(spinlock, &func->lock)
		if (func->rdev && !(READ_ONCE(en->netdev->flags) & IFF_UP))
			WRITE_ONCE(func->rdev->maybe_reset, true);
	bnxt_re_vectors_stop(func);
}

static void en_irq_restart(struct bnxt_re_en *en, const struct bnxt_re_vector_list *list)
{
	struct bnxt_re_func *func = func_of_en(en);

	if (!list) {
		pci_err(func->pdev, "RoCE: bnxt_en has no interrupts to give back\n");
		return;
	}
	bnxt_re_vectors_restart(func, list);
	scoped_guard(spinlock, &func->lock)
		if (func->rdev)
			queue_work(system_long_wq, &func->rearm_work);
}

static const struct bnxt_re_en_ops en_ops = {
	.dcb_changed = en_dcb_changed,
	.irq_stop = en_irq_stop,
	.irq_restart = en_irq_restart,
};

/* For work items that stop_device() flushes: the device isn't freed before they have ended. */
static struct bnxt_re_dev *device_of_func(struct bnxt_re_func *func)
{
	guard(spinlock)(&func->lock);
	return func->rdev;
}

/*
 * Gives interrupts to the rings that bnxt_re_vectors_restart() skipped. If there was a reset they
 * must stay unarmed, as their IDs may belong to Ethernet rings by now.
 */
static void rearm_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, rearm_work);
	struct bnxt_re_dev *rdev = device_of_func(func);

	if (!rdev)
		return;
	/* If there was a reset, a suspend follows. */
	if (READ_ONCE(rdev->maybe_reset) && !bnxt_re_rcfw_answers(rdev) &&
	    wait_event_timeout(func->changed, READ_ONCE(func->suspended) || !device_of_func(func),
			       RESET_TIMEOUT * HZ))
		return;
	bnxt_re_vectors_rearm(func);
}

/* An overdue stop has no interrupts. Flush kernel QPs, or their consumers would wait for ever. */
static void stop_qps_work(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = device_of_func(container_of(work, struct bnxt_re_func,
							       stop_qps_work));

	if (!rdev)
		return;
	bnxt_re_gsi_give_up(rdev);
	bnxt_re_stop_kernel_qps(rdev, NULL);
}

static bool resumed_after_reset(struct bnxt_re_func *func)
{
	guard(spinlock)(&func->lock);
	return !func->suspended && func->resume_proves_reset;
}

/*
 * A stop is overdue if suspend had to return before it ended. It goes on sending commands, because
 * while there are VFs bnxt_en may delay its reset or call it off. This work item watches for the
 * reset, and detaches the device if it comes.
 */
static void overdue_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, overdue_work);
	unsigned long deadline = jiffies + OUTCOME_TIMEOUT;
	struct bnxt_re_dev *rdev = device_of_func(func);
	struct pci_dev *pdev = func->pdev;
	bool enabled;

	if (!rdev)
		return;
	/* Once the function has been disabled a reset follows, even if firmware answers first. */
	while ((enabled = pci_is_enabled(pdev)) && READ_ONCE(func->suspended) &&
	       !READ_ONCE(func->unbinding) && !bnxt_re_dev_closed(rdev) &&
	       time_before(jiffies, deadline))
		msleep(OUTCOME_POLL_MS);

	if (enabled && bnxt_re_rcfw_answers(rdev)) {
		scoped_guard(spinlock, &func->lock)
			func->was_reset = false;
		WRITE_ONCE(rdev->overdue, false);
	} else if (!enabled || !pci_is_enabled(pdev) || resumed_after_reset(func)) {
		detach_after_reset(func);
	} else {
		bnxt_re_detach(func, "firmware is silent");
	}
}

static void let_stop_run_late(struct bnxt_re_func *func)
{
	scoped_guard(spinlock, &func->lock) {
		if (!func->rdev)
			return;
		WRITE_ONCE(func->rdev->overdue, true);
		queue_work(system_long_wq, &func->overdue_work);
		queue_work(system_long_wq, &func->stop_qps_work);
	}
	bnxt_re_vectors_detach(func);
}

/*
 * Runs at a suspend, to detach at once if firmware can't take part in an orderly stop: it is
 * silent, or it has been reset already and bnxt_en only stopped our interrupts at the time.
 */
static void past_reset_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, past_reset_work);
	struct bnxt_re_dev *rdev = device_of_func(func);

	if (!rdev)
		return;
	if (READ_ONCE(rdev->maybe_reset) && !bnxt_re_rcfw_answers(rdev))
		detach_after_reset(func);
	else if (READ_ONCE(rdev->state) == BNXT_RE_SILENT)
		bnxt_re_detach(func, "firmware is silent");
}

static const char *failure_behind_suspend(struct bnxt_re_func *func)
{
	if (pci_channel_offline(func->pdev))
		return "the PCI link has failed";
	if (bnxt_re_en_saw_crash(&func->en))
		return "firmware has crashed";
	return NULL;
}

static bool device_is_detached(struct bnxt_re_func *func)
{
	guard(spinlock)(&func->lock);
	return func->rdev && bnxt_re_dev_detached(func->rdev);
}

/*
 * When this returns, every interrupt is free, and no ID of ours will be used after a reset. A stop
 * that needs more than @timeout goes on in the background.
 */
void bnxt_re_lifecycle_suspend(struct bnxt_re_func *func, unsigned long timeout)
{
	const char *failure = failure_behind_suspend(func);

	trace_bnxt_re_reset(&func->pdev->dev, "suspend");
	scoped_guard(spinlock, &func->lock) {
		func->suspended = true;
		func->start_wanted = false;
	}
	/* A reset of our own that is still to come must not run into bnxt_en's. */
	if (delayed_work_pending(&func->pci_reset_work))
		mod_delayed_work(system_long_wq, &func->pci_reset_work, BNXT_RE_EN_RESET_TIME);
	/* An interface that is down learns of a reset only afterwards. */
	bnxt_re_lag_make_way(func, failure || !(READ_ONCE(func->en.netdev->flags) & IFF_UP) ?
				   0 : timeout);
	if (failure) {
		detach_after_failure(func, failure);
		bnxt_re_want_stop(func);
		/* Again, in case a start slipped in before the request. */
		detach_after_failure(func, failure);
		return;
	}

	queue_work(system_long_wq, &func->past_reset_work);
	flush_work(&func->past_reset_work);
	bnxt_re_want_stop(func);
	if (device_is_detached(func))
		bnxt_re_vectors_detach(func);
	else if (!bnxt_re_settle(func, timeout))
		let_stop_run_late(func);
}

void bnxt_re_lifecycle_resume(struct bnxt_re_func *func, bool proves_reset)
{
	trace_bnxt_re_reset(&func->pdev->dev, "resume");
	bnxt_re_vectors_learn(func, true);
	scoped_guard(spinlock, &func->lock) {
		func->suspended = false;
		WRITE_ONCE(func->resume_proves_reset, proves_reset);
		func->was_reset = true;
	}
	bnxt_re_lag_try_again(func);
	bnxt_re_want_start(func);
}

void bnxt_re_lifecycle_init(struct bnxt_re_func *func)
{
	spin_lock_init(&func->lock);
	init_waitqueue_head(&func->changed);
	INIT_WORK(&func->reconcile_work, reconcile_work);
	INIT_WORK(&func->past_reset_work, past_reset_work);
	INIT_WORK(&func->rearm_work, rearm_work);
	INIT_WORK(&func->overdue_work, overdue_work);
	INIT_WORK(&func->stop_qps_work, stop_qps_work);
	INIT_DELAYED_WORK(&func->dcb_work, dcb_work);
}
