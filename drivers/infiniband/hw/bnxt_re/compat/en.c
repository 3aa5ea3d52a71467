// SPDX-License-Identifier: GPL-2.0
/* The newest bnxt_en's behaviour, on an older one */
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "hsi/hwrm.h"
#include "lifecycle.h"

#undef bnxt_ulp_ops

#define DCB_POLL_PERIOD		(30 * HZ)
/* A device that needs longer than this to stop does so in the background. */
#define PATIENCE_UNDER_RTNL	(HZ / 2)
/* In bnxt_en's state word */
#define EN_RESET_FOUND		BIT(3)
#define EN_IN_RESET		BIT(4)

static_assert(sizeof(struct bnxt_ulp_ops) == (2 + __is_defined(HAVE_EN_EVENTS)) * sizeof(void *),
	      "bnxt_en has a callback that is unknown to bnxt_re. Use a later bnxt_re, or the stock one.");

/* What bnxt_en has for the handle of a function that has joined it */
struct en_client {
	const struct bnxt_re_newest_ulp_ops *ops;
	void *handle;
	struct delayed_work dcb_poll;
	bool suspended;
	bool for_reset;			/* of firmware, and not for a self-test or the like */
};

static struct en_client *client_of(struct bnxt_en_dev *dev)
{
	return dev->ulp_tbl->handle;
}

static void client_event(void *handle, struct hwrm_async_event_cmpl *event)
{
	struct en_client *client = handle;

	client->ops->ulp_async_notifier(client->handle, event);
}

#ifdef HAVE_EN_RESET_HINT
static void client_irq_stop(void *handle, bool reset)
{
	struct en_client *client = handle;

	client->ops->ulp_irq_stop(client->handle, reset);
}
#else
static void client_irq_stop(void *handle)
{
	struct en_client *client = handle;

	client->ops->ulp_irq_stop(client->handle, false);
}
#endif

static void client_irq_restart(void *handle, struct bnxt_msix_entry *entries)
{
	struct en_client *client = handle;

	client->ops->ulp_irq_restart(client->handle, entries);
}

static struct bnxt_ulp_ops client_ops = {
#ifdef HAVE_EN_EVENTS
	.ulp_async_notifier = client_event,
#endif
	.ulp_irq_stop = client_irq_stop,
	.ulp_irq_restart = client_irq_restart,
};

/* If bnxt_en passes no events on, the driver is told now and then that DCB may have changed. */
static void poll_dcb(struct work_struct *work)
{
	struct en_client *client = container_of(work, struct en_client, dcb_poll.work);
	struct bnxt_re_hwrm_event event = { .id = cpu_to_le16(BNXT_RE_EN_EVENT_DCB) };

	client_event(client, (void *)&event);
	queue_delayed_work(system_long_wq, &client->dcb_poll, DCB_POLL_PERIOD);
}

void bnxt_re_compat_watch(struct bnxt_en_dev *dev, unsigned long *events, u16 last)
{
#ifdef HAVE_EN_EVENTS
	(bnxt_register_async_events)(dev, events, last);
#else
	mod_delayed_work(system_long_wq, &client_of(dev)->dcb_poll, DCB_POLL_PERIOD);
#endif
}

/* A bnxt_en without a lock of its own calls us under RTNL, but takes none when we call it. */
static void lock_en(void)
{
	if (!__is_defined(HAVE_EN_LOCK))
		rtnl_lock();
}

static void unlock_en(void)
{
	if (!__is_defined(HAVE_EN_LOCK))
		rtnl_unlock();
}

int bnxt_re_compat_join(struct bnxt_en_dev *dev, const struct bnxt_re_newest_ulp_ops *ops,
			void *handle)
{
	struct en_client *client = kzalloc_obj(*client);
	int err = -ENODEV;

	if (!client)
		return -ENOMEM;
	client->ops = ops;
	client->handle = handle;
	INIT_DELAYED_WORK(&client->dcb_poll, poll_dcb);

	lock_en();
	/* During a reset it has no table of interrupts, and an old one doesn't check for that. */
	if (__is_defined(HAVE_EN_LOCK) || dev->pdev->msix_enabled)
		err = (bnxt_register_dev)(dev, &client_ops, client);
	unlock_en();
	if (err)
		kfree(client);
	return err;
}

void bnxt_re_compat_leave(struct bnxt_en_dev *dev)
{
	struct en_client *client = client_of(dev);

	lock_en();
	(bnxt_unregister_dev)(dev);
	unlock_en();
	cancel_delayed_work_sync(&client->dcb_poll);
	kfree(client);
}

/* An older bnxt_en doesn't reserve the statistics context that mirroring needs. */
int bnxt_re_compat_send(struct bnxt_en_dev *dev, struct bnxt_fw_msg *msg)
{
	const struct bnxt_re_hwrm_hdr *hdr = msg->msg;
	struct bnxt_re_hwrm_caps_reply *caps = msg->resp;
	int err = (bnxt_send_msg)(dev, msg);

	if (BNXT_RE_BEFORE_6_18 && le16_to_cpu(hdr->type) == BNXT_RE_HWRM_FUNC_QCAPS)
		caps->flags3 &= ~cpu_to_le32(BNXT_RE_QCAPS3_MIRROR);
	return err;
}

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
 * It also suspends us to restart its own rings, as after a transmit timeout. That leaves RoCE
 * alone, and later kernels don't mention it. It is the only suspend that one of bnxt_en's own work
 * items makes without a reset of firmware.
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
	/* The reset is over, as it came while the port was down. The newest bnxt_en says so. */
	if (reset == EN_RESET_FOUND)
		client->ops->ulp_irq_stop(client->handle, true);
	bnxt_re_lifecycle_suspend(auxiliary_get_drvdata(adev), PATIENCE_UNDER_RTNL);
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
