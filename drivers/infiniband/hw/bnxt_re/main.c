// SPDX-License-Identifier: GPL-2.0
/* RDMA driver for Broadcom NetXtreme-E adapters: the auxiliary driver */
#include <linux/auxiliary_bus.h>
#include <linux/module.h>

#include "diag/debugfs.h"
#include "diag/errors.h"
#include "hw_counters/counters.h"
#include "hw_counters/vf_counters.h"
#include "lag/lag.h"
#include "lifecycle.h"
#include "order.h"
#include "pci_reset.h"
#include "qplib_res/parking.h"
#include "restart.h"
#include "settings/settings.h"
#include "version.h"

static DEFINE_MUTEX(functions_lock);
static LIST_HEAD(functions);
static bool loaded;

/* Registering with bnxt_en can fail while the interface is down, so try again when it comes up. */
static int interface_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct bnxt_re_func *func;

	if (event != NETDEV_UP)
		return NOTIFY_DONE;
	guard(mutex)(&functions_lock);
	list_for_each_entry(func, &functions, node)
		if (func->en.netdev == netdev_notifier_info_to_dev(info) &&
		    !READ_ONCE(func->joined))
			bnxt_re_want_start(func);
	return NOTIFY_DONE;
}

static struct notifier_block interface_notifier = { .notifier_call = interface_event };

/* Suspend and resume also bracket a firmware reset and a PCI error. */
static int bnxt_re_suspend(struct auxiliary_device *adev, pm_message_t state)
{
	bnxt_re_lifecycle_suspend(auxiliary_get_drvdata(adev), BNXT_RE_SETTLE_TIME);
	return 0;
}

static int bnxt_re_resume(struct auxiliary_device *adev)
{
	struct bnxt_re_func *func = auxiliary_get_drvdata(adev);

	/* bnxt_en calls a reset off only for the sake of VFs, and resumes us all the same. */
	bnxt_re_lifecycle_resume(func, !pci_num_vf(func->pdev));
	return 0;
}

static void free_func(struct bnxt_re_func *func)
{
	if (func->wq)
		destroy_workqueue(func->wq);
	if (func->event_wq)
		destroy_workqueue(func->event_wq);
	if (func->bh_wq)
		destroy_workqueue(func->bh_wq);
	bnxt_re_debugfs_remove_func(func);
	bnxt_re_history_free(func);
	bnxt_re_totals_free(func);
	bnxt_re_vf_counters_free(func);
	kfree(func->member);
	bnxt_re_order_leave(func->index);
	kfree(func);
}

static struct bnxt_re_func *alloc_func(struct pci_dev *pdev, const struct bnxt_re_en *en)
{
	struct bnxt_re_func *func = kzalloc_obj(*func);

	if (!func)
		return NULL;
	func->en = *en;
	func->pdev = pdev;
	mutex_init(&func->vectors.lock);

	bnxt_re_lifecycle_init(func);
	INIT_DELAYED_WORK(&func->restart_work, bnxt_re_restart_work);
	INIT_DELAYED_WORK(&func->pci_reset_work, bnxt_re_pci_reset_work);
	INIT_DELAYED_WORK(&func->tx_excuse_work, bnxt_re_tx_excuse_work);
	mutex_init(&func->settings_lock);
	bnxt_re_coalescing_init(func);

	func->wq = alloc_ordered_workqueue("bnxt_re", 0);
	func->event_wq = alloc_workqueue("bnxt_re_event", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	func->bh_wq = alloc_workqueue("bnxt_re_bh", WQ_BH | WQ_PERCPU, 0);
	func->index = bnxt_re_order_join();
	if (!func->wq || !func->event_wq || !func->bh_wq || func->index < 0 ||
	    bnxt_re_totals_init(func) || bnxt_re_history_init(func) ||
	    bnxt_re_vf_counters_init(func) || bnxt_re_lag_member_init(func)) {
		free_func(func);
		return NULL;
	}
	bnxt_re_parking_adopt(func);
	bnxt_re_debugfs_add_func(func);
	return func;
}

static int bnxt_re_probe(struct auxiliary_device *adev, const struct auxiliary_device_id *id)
{
	struct bnxt_re_func *func;
	struct bnxt_re_en en;
	struct pci_dev *pdev;

	pdev = bnxt_re_en_init(&en, adev);
	if (bnxt_re_chip_gen(en.chip) == BNXT_RE_UNKNOWN_CHIP) {
		pci_err(pdev, "RoCE: bnxt_re doesn't support chip %#x\n", en.chip);
		return -ENODEV;
	}
	func = alloc_func(pdev, &en);
	if (!func)
		return -ENOMEM;
	auxiliary_set_drvdata(adev, func);
	scoped_guard(mutex, &functions_lock)
		list_add(&func->node, &functions);
	bnxt_re_lag_add(func);

	/*
	 * The probe succeeds even if the start fails, because the start can be tried again later.
	 */
	bnxt_re_want_start(func);
	/*
	 * Whoever binds a function expects its IB device on return. While the module loads,
	 * bnxt_re_init() waits instead, so that all adapters start in parallel.
	 */
	if (READ_ONCE(loaded) && bnxt_re_settle(func, BNXT_RE_SETTLE_TIME))
		bnxt_re_lag_settle();
	return 0;
}

static void stop_for_good(struct bnxt_re_func *func)
{
	scoped_guard(spinlock, &func->lock)
		func->unbinding = true;
	bnxt_re_want_stop(func);
}

static void bnxt_re_remove(struct auxiliary_device *adev)
{
	struct bnxt_re_func *func = auxiliary_get_drvdata(adev);

	scoped_guard(mutex, &functions_lock)
		list_del(&func->node);
	bnxt_re_lag_remove(func);
	stop_for_good(func);
	flush_work(&func->reconcile_work);
	/*
	 * If the driver has stopped the function's DMA, reset it now so that Ethernet works again.
	 */
	flush_delayed_work(&func->pci_reset_work);
	disable_delayed_work_sync(&func->pci_reset_work);
	disable_delayed_work_sync(&func->tx_excuse_work);
	bnxt_re_leave_en(func);
	disable_delayed_work_sync(&func->dcb_work);
	disable_delayed_work_sync(&func->restart_work);
	flush_work(&func->reconcile_work);
	bnxt_re_parking_leave(func);
	free_func(func);
}

/* No DMA of ours may outlive a kexec. */
static void bnxt_re_shutdown(struct auxiliary_device *adev)
{
	struct bnxt_re_func *func = auxiliary_get_drvdata(adev);

	disable_delayed_work(&func->pci_reset_work);
	bnxt_re_lag_freeze();
	bnxt_re_lag_make_way(func, BNXT_RE_SETTLE_TIME);
	stop_for_good(func);
	/* Unregister from bnxt_en only after the stop, which may still call it. */
	if (bnxt_re_settle(func, BNXT_RE_SETTLE_TIME))
		bnxt_re_leave_en(func);
	else
		bnxt_re_detach(func, "the device didn't stop in time");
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

static int __init bnxt_re_init(void)
{
	int err;

	bnxt_re_debugfs_init();
	err = bnxt_re_parking_init();
	if (err)
		goto exit_debugfs;
	err = register_netdevice_notifier(&interface_notifier);
	if (err)
		goto exit_parking;
	err = bnxt_re_lag_init();
	if (err)
		goto unregister_notifier;
	err = auxiliary_driver_register(&bnxt_re_driver);
	if (err)
		goto exit_lag;

	WRITE_ONCE(loaded, true);
	/* Scripts expect the devices to be there when modprobe returns. */
	bnxt_re_order_settle(BNXT_RE_SETTLE_TIME);
	bnxt_re_lag_settle();
	return 0;

exit_lag:
	bnxt_re_lag_exit();
unregister_notifier:
	unregister_netdevice_notifier(&interface_notifier);
exit_parking:
	bnxt_re_parking_exit();
exit_debugfs:
	bnxt_re_debugfs_exit();
	return err;
}
module_init(bnxt_re_init);

static void __exit bnxt_re_exit(void)
{
	bnxt_re_lag_freeze();
	auxiliary_driver_unregister(&bnxt_re_driver);
	bnxt_re_lag_exit();
	unregister_netdevice_notifier(&interface_notifier);
	bnxt_re_parking_exit();
	bnxt_re_debugfs_exit();
}
module_exit(bnxt_re_exit);

MODULE_DESCRIPTION("RDMA driver for Broadcom NetXtreme-E RoCE adapters");
MODULE_LICENSE("GPL");
MODULE_VERSION(BNXT_RE_VERSION);
