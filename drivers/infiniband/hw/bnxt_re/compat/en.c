// SPDX-License-Identifier: GPL-2.0
/* The newest bnxt_en's behaviour, on an older one */
#include <linux/rtnetlink.h>

#include "en_client.h"
#include "hsi/hwrm.h"

#undef bnxt_ulp_ops

#define DCB_POLL_PERIOD		(30 * HZ)

static_assert(sizeof(struct bnxt_ulp_ops) == (2 + __is_defined(HAVE_EN_EVENTS)) * sizeof(void *),
	      "bnxt_en has a callback that is unknown to bnxt_re. Use a later bnxt_re, or the stock one.");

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
	struct en_client *client = client_of(dev);

	/*
	 * A restart may follow a PCI error, after which bnxt_en's own subscriptions have to be
	 * renewed. With a last event of 0, this adds none to those.
	 */
	if (client->has_watched)
		(bnxt_register_async_events)(dev, events, 0);
	client->has_watched = true;
	mod_delayed_work(system_long_wq, &client->dcb_poll, DCB_POLL_PERIOD);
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
	/* During a reset bnxt_en has no MSI-X table, and an old one doesn't check for that. */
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
