// SPDX-License-Identifier: GPL-2.0
/* Port events, for an IB core that doesn't raise them itself */
#include "ib_verbs/events.h"
#include "ib_verbs/ibdev.h"

#ifndef HAVE_CORE_PORT_EVENTS
/* Each port's state as last announced, by the IB device's index. Without one, any state is news. */
static DEFINE_XARRAY(announced);

static bool state_is_news(struct ib_device *ibdev, enum ib_port_state state)
{
	return xa_store(&announced, ibdev->index, xa_mk_value(state), GFP_KERNEL) !=
	       xa_mk_value(state);
}

static int link_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct ib_device *ibdev;
	enum ib_port_state state;

	if (event != NETDEV_UP && event != NETDEV_DOWN && event != NETDEV_CHANGE)
		return NOTIFY_DONE;
	ibdev = ib_device_get_by_netdev(netdev, RDMA_DRIVER_BNXT_RE);
	if (!ibdev)
		return NOTIFY_DONE;

	state = bnxt_re_port_state(to_bnxt_re_dev(ibdev));
	if (state_is_news(ibdev, state) && !netif_is_lag_master(netdev) &&
	    !netif_is_lag_port(netdev))
		bnxt_re_port_event(to_bnxt_re_dev(ibdev), state == IB_PORT_ACTIVE ?
				   IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
	ib_device_put(ibdev);
	return NOTIFY_DONE;
}

static struct notifier_block link_notifier = { .notifier_call = link_event };

/*
 * Records the first port state, which the driver announces itself, unless a link event has already
 * recorded a newer one.
 */
int bnxt_re_compat_register_device(struct ib_device *ibdev, const char *name, struct device *dma)
{
	int err = (ib_register_device)(ibdev, name, dma);

	if (!err)
		xa_cmpxchg(&announced, ibdev->index, NULL,
			   xa_mk_value(bnxt_re_port_state(to_bnxt_re_dev(ibdev))), GFP_KERNEL);
	return err;
}

void bnxt_re_compat_unregister_device(struct ib_device *ibdev)
{
	(ib_unregister_device)(ibdev);
	xa_erase(&announced, ibdev->index);
}

int bnxt_re_compat_port_events_init(void)
{
	return register_netdevice_notifier(&link_notifier);
}

void bnxt_re_compat_port_events_exit(void)
{
	unregister_netdevice_notifier(&link_notifier);
	xa_destroy(&announced);
}
#endif
