// SPDX-License-Identifier: GPL-2.0
/* News of bonds and links. It comes under RTNL, so it is only recorded for work items. */
#include <linux/rtnetlink.h>

#include "ib_verbs/ibdev.h"
#include "lag.h"

static void poll_missing_ports(struct work_struct *work);

static DECLARE_DELAYED_WORK(poll_work, poll_missing_ports);

/* In balance-xor, the ARP monitor can start to use a port without raising any event. */
static void watch_missing_port(const struct bnxt_re_lag *lag)
{
	if (lag->mode == BNXT_RE_LAG_XOR && lag->active != BNXT_RE_LAG_BOTH_PORTS)
		queue_delayed_work(system_long_wq, &poll_work, HZ);
}

static void poll_missing_ports(struct work_struct *work)
{
	struct bnxt_re_lag_member *member;

	rtnl_lock();
	mutex_lock(&bnxt_re_lag_lock);
	list_for_each_entry(member, &bnxt_re_lag_members, node) {
		if (!member->lag)
			continue;
		bnxt_re_lag_note_ports(member->lag, false);
		watch_missing_port(member->lag);
	}
	mutex_unlock(&bnxt_re_lag_lock);
	rtnl_unlock();
}

/* Firmware takes up a port's PFC and congestion settings only when it is told the map. */
void bnxt_re_lag_settings_changed(struct bnxt_re_func *func)
{
	struct bnxt_re_lag *lag;

	guard(mutex)(&bnxt_re_lag_lock);
	lag = func->member->lag;
	if (!lag)
		return;
	atomic_set(&lag->refresh, true);
	queue_delayed_work(lag->lead->event_wq, &lag->ports_work, 0);
	watch_missing_port(lag);
}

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
	list_for_each_entry(member, &bnxt_re_lag_members, node) {
		if (!member->lag ||
		    (netdev != member->func->en.netdev && netdev != member->lag->bond))
			continue;
		bnxt_re_lag_note_ports(member->lag, refresh);
		watch_missing_port(member->lag);
	}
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
		/* A change of DCB restarts the link, so firmware hears the map in any case. */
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
	cancel_delayed_work_sync(&poll_work);
	bnxt_re_lag_stop_reviews();
}
