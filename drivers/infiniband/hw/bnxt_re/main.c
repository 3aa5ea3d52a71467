// SPDX-License-Identifier: GPL-2.0
/*
 * RDMA driver for Broadcom NetXtreme-E adapters: the auxiliary driver.
 *
 * bnxt_en calls us with its own locks held, and from a thread that all of its
 * adapters share. So its callbacks only record what is wanted and wait a bounded
 * time, while a work item of this adapter's own brings the IB device up or down.
 */
#include <linux/auxiliary_bus.h>
#include <linux/module.h>

#include "diag/debugfs.h"
#include "diag/errors.h"
#include "hw_counters/counters.h"
#include "ib_verbs/verbs.h"
#include "order.h"
#include "parking.h"
#include "stages.h"
#include "trace.h"

/* How long anyone waits for the work item before carrying on without it */
#define SETTLE_TIMEOUT		(10 * HZ)
/* How many seconds a start waits for a reset that it has run into */
#define RESET_PATIENCE		30
#define DCB_EVENT		ASYNC_EVENT_CMPL_EVENT_ID_DCB_CONFIG_CHANGE
/* In bnxt_en's state word, for which it has no public header */
#define EN_STATE_FW_FATAL	6

static struct bnxt_ulp_ops ulp_ops;
static bool loaded;

static void dcb_work(struct work_struct *work)
{
	struct bnxt_re_aux *aux = container_of(work, struct bnxt_re_aux, dcb_work.work);

	if (!aux->rdev || !bnxt_re_owns_cc(&aux->rdev->hw.caps))
		return;
	bnxt_re_gsi_follow_dscp(aux->rdev);
	bnxt_re_compat_poll_dcb(aux->wq, &aux->dcb_work);
}

static void en_event(void *handle, struct hwrm_async_event_cmpl *event)
{
	struct bnxt_re_aux *aux = handle;

	if (le16_to_cpu(event->event_id) == DCB_EVENT)
		queue_delayed_work(aux->wq, &aux->dcb_work, 0);
}

/*
 * Also on PFs that have no use for the event. bnxt_en renews its own subscriptions along with
 * ours, and doesn't do so by itself after a PCI error. It would miss firmware's next reset.
 */
static void watch_dcb(struct bnxt_re_aux *aux)
{
	if (aux->rdev->hw.caps.vf || READ_ONCE(aux->rdev->hw.detached))
		return;
	aux->en_events = BIT(DCB_EVENT);
	bnxt_register_async_events(aux->adapter.en, &aux->en_events, DCB_EVENT);
	bnxt_re_compat_poll_dcb(aux->wq, &aux->dcb_work);
}

static void stop_device(struct bnxt_re_aux *aux)
{
	struct bnxt_re_dev *rdev = aux->rdev;

	if (!rdev)
		return;
	bnxt_re_dev_down(rdev);
	scoped_guard(spinlock, &aux->lock)
		aux->rdev = NULL;
	bnxt_re_dev_free(rdev);
	trace_bnxt_re_reset(&aux->adapter.pdev->dev, "stopped");
}

/* This too waits for firmware, so probe can't do it. */
static int join_en(struct bnxt_re_aux *aux)
{
	int err;

	if (aux->joined)
		return 0;
	err = bnxt_register_dev(aux->adapter.en, &ulp_ops, aux);
	if (err)
		return err;
	WRITE_ONCE(aux->joined, true);
	bnxt_re_vectors_learn(&aux->adapter, false);
	return 0;
}

static void leave_en(struct bnxt_re_aux *aux)
{
	if (READ_ONCE(aux->joined))
		bnxt_unregister_dev(aux->adapter.en);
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
		if (wait_event_timeout(aux->changed, READ_ONCE(aux->stop_wanted), HZ))
			return -ECANCELED;
	} while (--tries);

	pci_err(aux->adapter.pdev, "RoCE: not available: %s: %pe\n",
		err ? "registration with bnxt_en" : "firmware", ERR_PTR(err ?: -ETIMEDOUT));
	return -ENODEV;
}

static void start_device(struct bnxt_re_aux *aux)
{
	struct bnxt_re_dev *rdev = bnxt_re_dev_alloc(aux);

	if (!rdev) {
		pci_err(aux->adapter.pdev, "RoCE: not available: out of memory\n");
		return;
	}
	/* From here on a suspend finds the device; one that came sooner cancels it. */
	scoped_guard(spinlock, &aux->lock)
		if (!aux->stop_wanted)
			aux->rdev = rdev;

	if (!aux->rdev)
		bnxt_re_dev_free(rdev);
	else if (await_en(rdev) || bnxt_re_dev_up(rdev))
		stop_device(aux);
	else
		watch_dcb(aux);
	trace_bnxt_re_reset(&aux->adapter.pdev->dev, aux->rdev ? "started" : "failed");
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
			start_device(aux);
	} while (stop || start);
	bnxt_re_order_pass(aux->index);
	wake_up_all(&aux->changed);
}

/* A stop overrides any start before it, while a start waits for any stop before it. */
static void request(struct bnxt_re_aux *aux, bool start)
{
	guard(spinlock)(&aux->lock);
	aux->start_wanted = start && !aux->leaving;
	aux->stop_wanted |= !start;
	aux->idle = false;
	queue_work(aux->wq, &aux->reconcile_work);
	wake_up_all(&aux->changed);
}

static void restart_work(struct work_struct *work)
{
	struct bnxt_re_aux *aux = container_of(work, struct bnxt_re_aux, adapter.restart_work);

	pci_warn(aux->adapter.pdev, "RoCE: %s; restarting RDMA\n", aux->adapter.restart_cause);
	request(aux, false);
	request(aux, true);
}

/* Returns what is left of @timeout, or 0 if the work item is still busy. */
static long settle(struct bnxt_re_aux *aux, long timeout)
{
	return wait_event_timeout(aux->changed, READ_ONCE(aux->idle), timeout);
}

/* Gives the hardware up at once. All memory that it knew of will be parked. */
static void detach(struct bnxt_re_aux *aux, const char *cause)
{
	trace_bnxt_re_reset(&aux->adapter.pdev->dev, "detach");
	scoped_guard(spinlock, &aux->lock) {
		if (aux->rdev) {
			WRITE_ONCE(aux->rdev->hw.detached, true);
			bnxt_re_rcfw_kill(&aux->rdev->rcfw, cause);
		}
	}
	bnxt_re_vectors_detach(&aux->adapter);
}

/* Leaves the hardware alone from its return on: tidily if firmware and time allow. */
static void quiesce(struct bnxt_re_aux *aux, const char *failure)
{
	if (failure)
		detach(aux, failure);
	request(aux, false);
	if (!failure && settle(aux, SETTLE_TIMEOUT))
		return;
	/* Again, in case a start slipped in before the request. */
	detach(aux, failure ?: "the device didn't stop in time");
}

static void en_irq_stop(void *handle, bool reset)
{
	struct bnxt_re_aux *aux = handle;

	/* Firmware was reset while the port was down. A suspend and a resume follow. */
	if (reset)
		detach(aux, "firmware has been reset");
	bnxt_re_vectors_stop(&aux->adapter);
}

static void en_irq_restart(void *handle, struct bnxt_msix_entry *entries)
{
	struct bnxt_re_aux *aux = handle;

	if (entries)
		bnxt_re_vectors_restart(&aux->adapter, entries);
	else
		pci_err(aux->adapter.pdev, "RoCE: bnxt_en has no interrupts to give back\n");
}

BNXT_RE_COMPAT_CALLBACKS(en_event, en_irq_stop)
static struct bnxt_ulp_ops ulp_ops = {
	BNXT_RE_ULP_EVENTS(en_event)
	.ulp_irq_stop = BNXT_RE_IRQ_STOP(en_irq_stop),
	.ulp_irq_restart = en_irq_restart,
};

/* Suspend and resume also bracket a firmware reset and a PCI error. */
static int bnxt_re_suspend(struct auxiliary_device *adev, pm_message_t state)
{
	struct bnxt_re_aux *aux = auxiliary_get_drvdata(adev);

	trace_bnxt_re_reset(&aux->adapter.pdev->dev, "suspend");
	if (pci_channel_offline(aux->adapter.pdev))
		quiesce(aux, "the PCI link has failed");
	else if (test_bit(EN_STATE_FW_FATAL, &aux->adapter.en->en_state))
		quiesce(aux, "firmware has crashed");
	else
		quiesce(aux, NULL);
	return 0;
}

static int bnxt_re_resume(struct auxiliary_device *adev)
{
	struct bnxt_re_aux *aux = auxiliary_get_drvdata(adev);

	trace_bnxt_re_reset(&aux->adapter.pdev->dev, "resume");
	bnxt_re_vectors_learn(&aux->adapter, true);
	WRITE_ONCE(aux->was_reset, true);
	request(aux, true);
	return 0;
}

static void free_aux(struct bnxt_re_aux *aux)
{
	if (aux->wq)
		destroy_workqueue(aux->wq);
	if (aux->adapter.event_wq)
		destroy_workqueue(aux->adapter.event_wq);
	bnxt_re_debugfs_remove_aux(aux);
	bnxt_re_history_free(aux);
	bnxt_re_totals_free(aux);
	bnxt_re_order_leave(aux->index);
	kfree(aux);
}

static u32 default_coalescing(enum bnxt_re_gen gen)
{
	u32 cqes = gen == BNXT_RE_P7 ? 8 : 1;

	return FIELD_PREP(BNXT_RE_COAL_TIME, 1) | FIELD_PREP(BNXT_RE_COAL_NORMAL, cqes) |
	       FIELD_PREP(BNXT_RE_COAL_DURING, cqes) | BNXT_RE_COAL_RING_IDLE;
}

static struct bnxt_re_aux *alloc_aux(struct bnxt_en_dev *en)
{
	struct bnxt_re_aux *aux = kzalloc_obj(*aux);

	if (!aux)
		return NULL;
	aux->adapter.en = en;
	aux->adapter.pdev = en->pdev;
	mutex_init(&aux->adapter.vectors.lock);
	spin_lock_init(&aux->adapter.parked_lock);
	INIT_LIST_HEAD(&aux->adapter.parked);

	spin_lock_init(&aux->lock);
	init_waitqueue_head(&aux->changed);
	INIT_WORK(&aux->reconcile_work, reconcile);
	INIT_WORK(&aux->adapter.restart_work, restart_work);
	INIT_DELAYED_WORK(&aux->dcb_work, dcb_work);
	mutex_init(&aux->settings_lock);
	aux->coalesce = true;
	aux->coalescing = default_coalescing(bnxt_re_chip_gen(en->chip_num));

	aux->wq = alloc_ordered_workqueue("bnxt_re", 0);
	aux->adapter.event_wq = alloc_workqueue("bnxt_re_event", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	aux->index = bnxt_re_order_join();
	if (!aux->wq || !aux->adapter.event_wq || aux->index < 0 || bnxt_re_totals_init(aux) ||
	    bnxt_re_history_init(aux)) {
		free_aux(aux);
		return NULL;
	}
	bnxt_re_debugfs_add_aux(aux);
	return aux;
}

static int bnxt_re_probe(struct auxiliary_device *adev, const struct auxiliary_device_id *id)
{
	struct bnxt_en_dev *en = container_of(adev, struct bnxt_aux_priv, aux_dev)->edev;
	struct bnxt_re_aux *aux;

	if (bnxt_re_chip_gen(en->chip_num) == BNXT_RE_UNKNOWN_CHIP) {
		pci_err(en->pdev, "RoCE: bnxt_re doesn't support chip %#x\n", en->chip_num);
		return -ENODEV;
	}
	aux = alloc_aux(en);
	if (!aux)
		return -ENOMEM;
	auxiliary_set_drvdata(adev, aux);
	bnxt_re_parking_reclaim(&aux->adapter);

	/* Stay bound whatever comes of it: the next reset is another chance. */
	request(aux, true);
	/* Within our loading or bnxt_en's probe, other adapters are waiting for their turn. */
	if (READ_ONCE(loaded) && device_is_bound(&en->pdev->dev))
		settle(aux, SETTLE_TIMEOUT);
	return 0;
}

static void forbid_restart(struct bnxt_re_aux *aux)
{
	guard(spinlock)(&aux->lock);
	aux->leaving = true;
}

static void bnxt_re_remove(struct auxiliary_device *adev)
{
	struct bnxt_re_aux *aux = auxiliary_get_drvdata(adev);

	forbid_restart(aux);
	disable_work_sync(&aux->adapter.restart_work);
	request(aux, false);
	flush_work(&aux->reconcile_work);
	leave_en(aux);
	disable_delayed_work_sync(&aux->dcb_work);
	bnxt_re_parking_leave(&aux->adapter);
	free_aux(aux);
}

/* No DMA of ours may outlive a kexec. */
static void bnxt_re_shutdown(struct auxiliary_device *adev)
{
	struct bnxt_re_aux *aux = auxiliary_get_drvdata(adev);

	forbid_restart(aux);
	quiesce(aux, NULL);
	leave_en(aux);
}

static const struct auxiliary_device_id bnxt_re_ids[] = {
	{ .name = "bnxt_en.rdma" },
	{}
};
MODULE_DEVICE_TABLE(auxiliary, bnxt_re_ids);

static struct auxiliary_driver bnxt_re_driver = {
	.name = "rdma",
	.id_table = bnxt_re_ids,
	.probe = bnxt_re_probe,
	.suspend = bnxt_re_suspend,
	.resume = bnxt_re_resume,
	.shutdown = bnxt_re_shutdown,
	.remove = bnxt_re_remove,
};

static int __init await_start(struct device *dev, void *time_left)
{
	long *left = time_left;

	/* The lock keeps it bound. */
	guard(device)(dev);
	if (dev->driver == &bnxt_re_driver.driver)
		*left = settle(dev_get_drvdata(dev), *left);
	return 0;
}

static int __init bnxt_re_init(void)
{
	long time_left = SETTLE_TIMEOUT;
	int err;

	bnxt_re_debugfs_init();
	err = auxiliary_driver_register(&bnxt_re_driver);
	if (err) {
		bnxt_re_debugfs_exit();
		return err;
	}
	WRITE_ONCE(loaded, true);
	/* Scripts expect the devices to be there when modprobe returns. */
	return driver_for_each_device(&bnxt_re_driver.driver, NULL, &time_left, await_start);
}
module_init(bnxt_re_init);

static void __exit bnxt_re_exit(void)
{
	auxiliary_driver_unregister(&bnxt_re_driver);
	bnxt_re_parking_exit();
	bnxt_re_debugfs_exit();
	bnxt_re_compat_exit();
}
module_exit(bnxt_re_exit);

MODULE_DESCRIPTION("RDMA driver for Broadcom NetXtreme-E RoCE adapters");
MODULE_LICENSE("GPL");
MODULE_VERSION("0.1");
