// SPDX-License-Identifier: GPL-2.0
/* News of bonds and links. It comes under RTNL, so it is only recorded, and work items act on it. */
#include <linux/netdevice.h>

#include "ib_verbs/ibdev.h"
#include "lag.h"

static void note_membership(struct net_device *bond, struct net_device *slave)
{
	struct bnxt_re_lag_member *member;

	guard(mutex)(&bnxt_re_lag_lock);
	list_for_each_entry(member, &bnxt_re_lag_members, node) {
		if (member->func->en.netdev != slave && bnxt_re_lag_bond_of(member->func) != bond)
			continue;
		bnxt_re_lag_forget_refusal(member);
		bnxt_re_lag_review();
	}
}

static void note_link(struct net_device *netdev, bool refresh)
{
	struct bnxt_re_lag_member *member;

	if (!netif_is_bond_master(netdev) && !netif_is_bond_slave(netdev))
		return;
	guard(mutex)(&bnxt_re_lag_lock);
	list_for_each_entry(member, &bnxt_re_lag_members, node)
		if (member->lag &&
		    (netdev == member->func->en.netdev || netdev == member->lag->bond))
			bnxt_re_lag_note_ports(member->lag, refresh);
}

static int bond_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct netdev_notifier_changeupper_info *change = info;

	switch (event) {
	case NETDEV_CHANGEUPPER:
		if (netif_is_bond_master(change->upper_dev))
			note_membership(change->upper_dev, netdev);
		break;
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
		/* Firmware takes up a port's PFC and ECN anew only when it is told the map. */
		note_link(netdev, true);
		bnxt_re_ib_link_changed(netdev);
		break;
	case NETDEV_CHANGEMTU:
	case NETDEV_CHANGELOWERSTATE:
	case NETDEV_BONDING_FAILOVER:
		note_link(netdev, event == NETDEV_CHANGEMTU);
		break;
	}
	return NOTIFY_DONE;
}

static struct notifier_block bond_notifier = { .notifier_call = bond_event };

int bnxt_re_lag_init(void)
{
	return register_netdevice_notifier(&bond_notifier);
}

void bnxt_re_lag_exit(void)
{
	unregister_netdevice_notifier(&bond_notifier);
	bnxt_re_lag_stop_reviews();
}
