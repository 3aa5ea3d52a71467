// SPDX-License-Identifier: GPL-2.0
/* Suspend and resume from a bnxt_en that has no lock of its own, and holds RTNL for them */
#include <linux/module.h>

#include "en_client.h"
#include "lifecycle.h"

/* A device that needs longer than this to stop does so in the background. */
#define TIMEOUT_UNDER_RTNL	(HZ / 2)
/* In bnxt_en's state word */
#define EN_RESET_FOUND		BIT(3)
#define EN_IN_RESET		BIT(4)

/*
 * A bnxt_en without a lock suspends us even while we are being bound or unbound. Until we have
 * joined it, and after we have left, there is nothing to suspend, and may be no driver data.
 */
static struct bnxt_en_dev *joined_dev(struct auxiliary_device *adev)
{
	struct bnxt_en_dev *dev = container_of(adev, struct bnxt_aux_priv, aux_dev)->edev;

	return rcu_access_pointer(dev->ulp_tbl->ulp_ops) ? dev : NULL;
}

/*
 * An old bnxt_en also suspends us to restart its own rings, as after a transmit timeout. That
 * leaves RoCE alone, and later kernels don't suspend for it. It is the only suspend that one of
 * bnxt_en's own work items makes without a reset of firmware.
 */
static bool only_ethernet_restarts(struct bnxt_en_dev *dev)
{
	struct module *owner = dev->pdev->dev.driver->owner;
	struct work_struct *work = current_work();

	return work && owner && within_module((unsigned long)work->func, owner) &&
	       !(dev->en_state & (EN_RESET_FOUND | EN_IN_RESET));
}

/* The IB core may need RTNL to let the device go, and all networking waits for it meanwhile. */
static int suspend_under_rtnl(struct auxiliary_device *adev, pm_message_t state)
{
	struct bnxt_en_dev *dev = joined_dev(adev);
	struct en_client *client;
	unsigned long reset;

	if (!dev || only_ethernet_restarts(dev))
		return 0;
	client = client_of(dev);
	reset = dev->en_state & (EN_RESET_FOUND | EN_IN_RESET);
	client->suspended = true;
	client->for_reset = reset;
	/* The reset is over: it came while the port was down. Report it as a new bnxt_en does. */
	if (reset == EN_RESET_FOUND)
		client->ops->ulp_irq_stop(client->handle, true);
	bnxt_re_lifecycle_suspend(auxiliary_get_drvdata(adev), TIMEOUT_UNDER_RTNL);
	return 0;
}

static int resume_under_rtnl(struct auxiliary_device *adev)
{
	struct bnxt_en_dev *dev = joined_dev(adev);

	if (dev && client_of(dev)->suspended) {
		client_of(dev)->suspended = false;
		bnxt_re_lifecycle_resume(auxiliary_get_drvdata(adev),
					 client_of(dev)->for_reset && !pci_num_vf(dev->pdev));
	}
	return 0;
}

void bnxt_re_compat_filter_suspends(struct auxiliary_driver *driver)
{
	if (__is_defined(HAVE_EN_LOCK))
		return;
	driver->suspend = suspend_under_rtnl;
	driver->resume = resume_under_rtnl;
}
