// SPDX-License-Identifier: GPL-2.0
/*
 * Loading this module tells an Ethernet driver that a transmit queue has timed out, as the
 * kernel's watchdog would. The load ends once bnxt_en has restarted its rings.
 */

#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/netdevice.h>

#define POLL_US		(100 * USEC_PER_MSEC)
#define PATIENCE_US	(60 * USEC_PER_SEC)

static char *interface = "";
module_param(interface, charp, 0444);
MODULE_PARM_DESC(interface, "The interface that is to time out");

/* The carrier goes down and up with the rings. */
static int time_out_and_wait(struct net_device *netdev)
{
	int before = atomic_read(&netdev->carrier_up_count), now;

	netif_tx_lock_bh(netdev);
	netdev->netdev_ops->ndo_tx_timeout(netdev, 0);
	netif_tx_unlock_bh(netdev);
	return read_poll_timeout(atomic_read, now, now != before, POLL_US, PATIENCE_US, false,
				 &netdev->carrier_up_count);
}

static int __init tx_timeout_init(void)
{
	struct net_device *netdev = dev_get_by_name(&init_net, interface);
	int err = -ENODEV;

	if (netdev && netdev->netdev_ops->ndo_tx_timeout)
		err = time_out_and_wait(netdev);
	dev_put(netdev);
	return err;
}

static void __exit tx_timeout_exit(void)
{
}

module_init(tx_timeout_init);
module_exit(tx_timeout_exit);
MODULE_DESCRIPTION("Makes bnxt_en restart its rings, for the bnxt_re selftests");
MODULE_LICENSE("GPL");
