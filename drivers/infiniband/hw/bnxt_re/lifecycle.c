// SPDX-License-Identifier: GPL-2.0
/*
 * bnxt_en calls us with its own locks held, and from a thread that all of its
 * adapters share. So its callbacks only record what is wanted and wait a bounded
 * time, while a work item of this adapter's own brings the IB device up or down.
 */
#include "ib_verbs/verbs.h"
#include "lifecycle.h"
#include "order.h"
#include "qplib_res/parking.h"
#include "stages.h"
#include "trace.h"
#include "version.h"

/* How many seconds a start waits for a reset that it has run into */
#define RESET_PATIENCE		30
/* How long a stop that is overdue waits to learn whether the reset has happened */
#define OUTCOME_PATIENCE	(120 * HZ)
#define OUTCOME_POLL_MS		20

static const struct bnxt_re_en_ops en_ops;

static struct bnxt_re_aux *aux_of(struct bnxt_re_en *en)
{
	return container_of(en, struct bnxt_re_aux, adapter.en);
}

/* P4's QP1 keeps each address handle's traffic class until the port is given one by hand. */
static bool qp1_follows_port(struct bnxt_re_aux *aux)
{
	guard(mutex)(&aux->settings_lock);
	return bnxt_re_owns_cc(&aux->rdev->hw.caps) ||
	       (le32_to_cpu(aux->cc_settings.base.mask) & (BNXT_RE_CC_DSCP | BNXT_RE_CC_ECN));
}

static void dcb_work(struct work_struct *work)
{
	struct bnxt_re_aux *aux = container_of(work, struct bnxt_re_aux, dcb_work.work);

	if (aux->rdev && qp1_follows_port(aux))
		bnxt_re_gsi_follow_dscp(aux->rdev);
}

static void en_dcb_changed(struct bnxt_re_en *en)
{
	struct bnxt_re_aux *aux = aux_of(en);

	queue_delayed_work(aux->wq, &aux->dcb_work, 0);
}

/*
 * Also on PFs that have no use for the event. bnxt_en renews its own subscriptions along with
 * ours, and doesn't do so by itself after a PCI error. It would miss firmware's next reset.
 */
static void watch_dcb(struct bnxt_re_aux *aux)
{
	if (!aux->rdev->hw.caps.vf && !READ_ONCE(aux->rdev->hw.detached))
		bnxt_re_en_watch_dcb(&aux->adapter.en);
}

static void stop_device(struct bnxt_re_aux *aux)
{
	struct bnxt_re_dev *rdev = aux->rdev;

	if (rdev) {
		bnxt_re_dev_down(rdev);
		scoped_guard(spinlock, &aux->lock)
			aux->rdev = NULL;
		wake_up_all(&aux->changed);
		flush_work(&aux->rearm_work);
		flush_work(&aux->past_reset_work);
		flush_work(&aux->stop_qps_work);
		flush_work(&aux->overdue_work);
		bnxt_re_dev_free(rdev);
		trace_bnxt_re_reset(&aux->adapter.pdev->dev, "stopped");
	}
	if (READ_ONCE(aux->reset_done)) {
		WRITE_ONCE(aux->reset_done, false);
		bnxt_re_parking_was_reset(&aux->adapter);
	}
}

/* Registering with bnxt_en waits for firmware, so probe can't do it. */
static int join_en(struct bnxt_re_aux *aux)
{
	int err;

	if (aux->joined)
		return 0;
	err = bnxt_re_en_join(&aux->adapter.en, &en_ops);
	if (err)
		return err;
	WRITE_ONCE(aux->joined, true);
	bnxt_re_vectors_learn(&aux->adapter, false);
	return 0;
}

void bnxt_re_leave_en(struct bnxt_re_aux *aux)
{
	if (READ_ONCE(aux->joined))
		bnxt_re_en_leave(&aux->adapter.en);
	WRITE_ONCE(aux->joined, false);
}

/* bnxt_en sends no resume at the end of a reset that began before we joined. */
static int await_en(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_aux *aux = rdev->aux;
	int err, tries = RESET_PATIENCE;

	do {
		err = join_en(aux);
		if (!err && bnxt_re_hwrm_answers(&rdev->hw))
			return 0;
		/* A VF may have no interrupts to share until then. */
		if (err && !netif_running(rdev->netdev)) {
			pci_info(aux->adapter.pdev, "RoCE: waiting for the interface to come up\n");
			return -ENETDOWN;
		}
		if (wait_event_timeout(aux->changed, READ_ONCE(aux->stop_wanted), HZ))
			return -ECANCELED;
	} while (--tries);

	pci_err(aux->adapter.pdev, "RoCE: not available: %s: %pe\n",
		err ? "registration with bnxt_en" : "firmware", ERR_PTR(err ?: -ETIMEDOUT));
	return -ENODEV;
}

static void announce_start(struct bnxt_re_dev *rdev)
{
	const u8 *version = rdev->hw.caps.fw_version;
	struct bnxt_re_aux *aux = rdev->aux;
	const char *news = "is up";

	if (aux->has_started)
		news = rdev->hw.after_reset ? "is back after a reset" : "is back after a restart";
	aux->has_started = true;
	pci_info(aux->adapter.pdev, "RoCE: %s %s: driver %s, chip %#x, firmware %u.%u.%u.%u\n",
		 dev_name(&rdev->ibdev.dev), news, BNXT_RE_VERSION, rdev->hw.caps.chip,
		 version[0], version[1], version[2], version[3]);
}

/* From here on a suspend finds the device. Returns false if one has come sooner. */
static bool publish_device(struct bnxt_re_aux *aux, struct bnxt_re_dev *rdev)
{
	guard(spinlock)(&aux->lock);
	if (aux->stop_wanted)
		return false;
	aux->rdev = rdev;
	rdev->hw.after_reset = aux->was_reset;
	aux->was_reset = false;
	return true;
}

static int start_device(struct bnxt_re_aux *aux)
{
	struct bnxt_re_dev *rdev = bnxt_re_dev_alloc(aux);
	int err;

	if (!rdev) {
		pci_err(aux->adapter.pdev, "RoCE: not available: out of memory\n");
		return -ENOMEM;
	}
	if (!publish_device(aux, rdev)) {
		bnxt_re_dev_free(rdev);
		return -ECANCELED;
	}
	if (rdev->hw.after_reset) {
		aux->failed_starts = 0;
		if (READ_ONCE(aux->saw_reset) || READ_ONCE(aux->resume_proves_reset))
			bnxt_re_parking_expect_reset(&aux->adapter);
		WRITE_ONCE(aux->saw_reset, false);
	}

	err = await_en(rdev) ?: bnxt_re_dev_up(rdev);
	if (err) {
		stop_device(aux);
		return err;
	}
	watch_dcb(aux);
	announce_start(rdev);
	return 0;
}

static void try_to_start(struct bnxt_re_aux *aux)
{
	int err = start_device(aux);

	trace_bnxt_re_reset(&aux->adapter.pdev->dev, err ? "failed" : "started");
	/* Waiting doesn't cure a lack of interrupts or doorbell pages, nor what was called off. */
	if (!err || err == -ENOSPC || err == -ERANGE || err == -ENETDOWN || err == -ECANCELED) {
		aux->failed_starts = 0;
		return;
	}
	aux->failed_starts++;
	bnxt_re_consider_restart(&aux->adapter);
}

static void reconcile(struct work_struct *work)
{
	struct bnxt_re_aux *aux = container_of(work, struct bnxt_re_aux, reconcile_work);
	bool stop, start;

	do {
		scoped_guard(spinlock, &aux->lock) {
			stop = aux->stop_wanted;
			start = aux->start_wanted && !stop;
			aux->stop_wanted = false;
			aux->start_wanted &= stop;
			aux->idle = !stop && !start;
		}
		if (stop)
			stop_device(aux);
		else if (start && !aux->rdev)
			try_to_start(aux);
	} while (stop || start);
	bnxt_re_order_pass(aux->index);
	wake_up_all(&aux->changed);
}

/* A stop overrides any start before it, while a start waits for any stop before it. */
static void want(struct bnxt_re_aux *aux, bool start)
{
	guard(spinlock)(&aux->lock);
	aux->start_wanted = start && !aux->leaving && !aux->suspended;
	aux->stop_wanted |= !start;
	aux->idle = false;
	queue_work(aux->wq, &aux->reconcile_work);
	wake_up_all(&aux->changed);
}

void bnxt_re_want_start(struct bnxt_re_aux *aux)
{
	want(aux, true);
}

void bnxt_re_want_stop(struct bnxt_re_aux *aux)
{
	want(aux, false);
}

/* Returns false if the work item is still busy when the time is up. */
bool bnxt_re_settle(struct bnxt_re_aux *aux, unsigned long patience)
{
	return wait_event_timeout(aux->changed, READ_ONCE(aux->idle), patience);
}

/* Gives the hardware up at once. All memory that it knew of will be parked. */
void bnxt_re_detach(struct bnxt_re_aux *aux, const char *cause)
{
	trace_bnxt_re_reset(&aux->adapter.pdev->dev, "detach");
	scoped_guard(spinlock, &aux->lock) {
		if (aux->rdev) {
			WRITE_ONCE(aux->rdev->hw.detached, true);
			bnxt_re_rcfw_detach(&aux->rdev->rcfw, cause);
		}
	}
	bnxt_re_vectors_detach(&aux->adapter);
}

static void detach_after_reset(struct bnxt_re_aux *aux)
{
	WRITE_ONCE(aux->saw_reset, true);
	scoped_guard(spinlock, &aux->lock)
		if (aux->rdev)
			WRITE_ONCE(aux->rdev->hw.halted, true);
	bnxt_re_detach(aux, "firmware has been reset");
}

/* The chip may run on until bnxt_en gets to stop it, but consumers free their buffers at once. */
static void detach_after_failure(struct bnxt_re_aux *aux, const char *cause)
{
	WRITE_ONCE(aux->saw_reset, true);
	scoped_guard(spinlock, &aux->lock) {
		struct bnxt_re_hw *hw = aux->rdev ? &aux->rdev->hw : NULL;

		if (hw && !READ_ONCE(hw->halted) && atomic_read(&hw->kernel_qps))
			bnxt_re_stop_dma(aux);
		if (hw)
			WRITE_ONCE(hw->halted, true);
	}
	bnxt_re_detach(aux, cause);
}

static void en_irq_stop(struct bnxt_re_en *en, bool reset)
{
	struct bnxt_re_aux *aux = aux_of(en);

	/* Firmware was reset while the port was down. A suspend and a resume follow. */
	if (reset)
		detach_after_reset(aux);
	/* Not every bnxt_en says so, but it finds out only while opening the interface. */
	scoped_guard(spinlock, &aux->lock)
		if (aux->rdev && !(READ_ONCE(en->netdev->flags) & IFF_UP))
			WRITE_ONCE(aux->rdev->hw.maybe_reset, true);
	bnxt_re_vectors_stop(&aux->adapter);
}

static void en_irq_restart(struct bnxt_re_en *en, const struct bnxt_re_vector_list *list)
{
	struct bnxt_re_aux *aux = aux_of(en);

	if (!list) {
		pci_err(aux->adapter.pdev, "RoCE: bnxt_en has no interrupts to give back\n");
		return;
	}
	bnxt_re_vectors_restart(&aux->adapter, list);
	scoped_guard(spinlock, &aux->lock)
		if (aux->rdev)
			queue_work(system_long_wq, &aux->rearm_work);
}

static const struct bnxt_re_en_ops en_ops = {
	.dcb_changed = en_dcb_changed,
	.irq_stop = en_irq_stop,
	.irq_restart = en_irq_restart,
};

/* The device stays until its stop has flushed the work item that asks. */
static struct bnxt_re_dev *device_of(struct bnxt_re_aux *aux)
{
	guard(spinlock)(&aux->lock);
	return aux->rdev;
}

/* Rings that a reset may have voided stay unarmed, as their IDs may be Ethernet's by now. */
static void rearm_work(struct work_struct *work)
{
	struct bnxt_re_aux *aux = container_of(work, struct bnxt_re_aux, rearm_work);
	struct bnxt_re_dev *rdev = device_of(aux);

	if (!rdev)
		return;
	/* If there was a reset, a suspend follows. */
	if (READ_ONCE(rdev->hw.maybe_reset) && !bnxt_re_rcfw_answers(&rdev->rcfw) &&
	    wait_event_timeout(aux->changed, READ_ONCE(aux->suspended) || !device_of(aux),
			       RESET_PATIENCE * HZ))
		return;
	bnxt_re_vectors_rearm(&aux->adapter);
}

/* Without interrupts, kernel consumers would wait for their completions for ever. */
static void stop_qps_work(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = device_of(container_of(work, struct bnxt_re_aux, stop_qps_work));

	if (!rdev)
		return;
	bnxt_re_gsi_give_up(rdev);
	bnxt_re_stop_kernel_qps(rdev, NULL);
}

static bool resumed_after_reset(struct bnxt_re_aux *aux)
{
	guard(spinlock)(&aux->lock);
	return !aux->suspended && aux->resume_proves_reset;
}

/*
 * A stop that is overdue goes on sending commands, as bnxt_en may put its reset off, or call it
 * off, while there are VFs. This watches for the reset, and then ends its use of the adapter.
 */
static void overdue_work(struct work_struct *work)
{
	struct bnxt_re_aux *aux = container_of(work, struct bnxt_re_aux, overdue_work);
	unsigned long deadline = jiffies + OUTCOME_PATIENCE;
	struct bnxt_re_dev *rdev = device_of(aux);
	struct pci_dev *pdev = aux->adapter.pdev;
	bool enabled;

	if (!rdev)
		return;
	/* Once the function has been disabled a reset follows, even if firmware answers first. */
	while ((enabled = pci_is_enabled(pdev)) && READ_ONCE(aux->suspended) &&
	       !READ_ONCE(aux->leaving) && !READ_ONCE(rdev->rcfw.closed) &&
	       time_before(jiffies, deadline))
		msleep(OUTCOME_POLL_MS);

	if (enabled && bnxt_re_rcfw_answers(&rdev->rcfw)) {
		scoped_guard(spinlock, &aux->lock)
			aux->was_reset = false;
		WRITE_ONCE(rdev->hw.overdue, false);
	} else if (!enabled || !pci_is_enabled(pdev) || resumed_after_reset(aux)) {
		detach_after_reset(aux);
	} else {
		bnxt_re_detach(aux, "firmware is silent");
	}
}

static void let_stop_run_late(struct bnxt_re_aux *aux)
{
	scoped_guard(spinlock, &aux->lock) {
		if (!aux->rdev)
			return;
		WRITE_ONCE(aux->rdev->hw.overdue, true);
		queue_work(system_long_wq, &aux->overdue_work);
		queue_work(system_long_wq, &aux->stop_qps_work);
	}
	bnxt_re_vectors_detach(&aux->adapter);
}

/* An interrupt stop may have been all that bnxt_en said of a reset that has already happened. */
static void check_for_past_reset(struct work_struct *work)
{
	struct bnxt_re_aux *aux = container_of(work, struct bnxt_re_aux, past_reset_work);
	struct bnxt_re_dev *rdev = device_of(aux);

	if (!rdev)
		return;
	if (READ_ONCE(rdev->hw.maybe_reset) && !bnxt_re_rcfw_answers(&rdev->rcfw))
		detach_after_reset(aux);
	else if (bnxt_re_rcfw_dead(&rdev->rcfw) && READ_ONCE(rdev->rcfw.silent))
		bnxt_re_detach(aux, "firmware is silent");
}

static const char *failure_behind_suspend(struct bnxt_re_aux *aux)
{
	if (pci_channel_offline(aux->adapter.pdev))
		return "the PCI link has failed";
	if (bnxt_re_en_saw_crash(&aux->adapter.en))
		return "firmware has crashed";
	return NULL;
}

static bool is_detached(struct bnxt_re_aux *aux)
{
	guard(spinlock)(&aux->lock);
	return aux->rdev && READ_ONCE(aux->rdev->hw.detached);
}

/*
 * When this returns, every interrupt is free, and no ID of ours will be used after a reset. A stop
 * that needs more than @patience goes on in the background.
 */
void bnxt_re_lifecycle_suspend(struct bnxt_re_aux *aux, unsigned long patience)
{
	const char *failure = failure_behind_suspend(aux);

	trace_bnxt_re_reset(&aux->adapter.pdev->dev, "suspend");
	scoped_guard(spinlock, &aux->lock) {
		aux->suspended = true;
		aux->start_wanted = false;
	}
	if (failure) {
		detach_after_failure(aux, failure);
		bnxt_re_want_stop(aux);
		/* Again, in case a start slipped in before the request. */
		detach_after_failure(aux, failure);
		return;
	}

	queue_work(system_long_wq, &aux->past_reset_work);
	flush_work(&aux->past_reset_work);
	bnxt_re_want_stop(aux);
	if (is_detached(aux))
		bnxt_re_vectors_detach(&aux->adapter);
	else if (!bnxt_re_settle(aux, patience))
		let_stop_run_late(aux);
}

void bnxt_re_lifecycle_resume(struct bnxt_re_aux *aux, bool proves_reset)
{
	trace_bnxt_re_reset(&aux->adapter.pdev->dev, "resume");
	bnxt_re_vectors_learn(&aux->adapter, true);
	scoped_guard(spinlock, &aux->lock) {
		aux->suspended = false;
		WRITE_ONCE(aux->resume_proves_reset, proves_reset);
		aux->was_reset = true;
	}
	bnxt_re_want_start(aux);
}

void bnxt_re_lifecycle_init(struct bnxt_re_aux *aux)
{
	spin_lock_init(&aux->lock);
	init_waitqueue_head(&aux->changed);
	INIT_WORK(&aux->reconcile_work, reconcile);
	INIT_WORK(&aux->past_reset_work, check_for_past_reset);
	INIT_WORK(&aux->rearm_work, rearm_work);
	INIT_WORK(&aux->overdue_work, overdue_work);
	INIT_WORK(&aux->stop_qps_work, stop_qps_work);
	INIT_DELAYED_WORK(&aux->dcb_work, dcb_work);
}
