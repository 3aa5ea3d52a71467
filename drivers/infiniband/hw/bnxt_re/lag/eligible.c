// SPDX-License-Identifier: GPL-2.0
/* Which bonds can have one IB device. All of this runs under RTNL and bnxt_re_lag_lock. */
#include <net/bonding.h>

#include "lag.h"

/* Guards the members, and the aggregations that they are in */
DEFINE_MUTEX(bnxt_re_lag_lock);
LIST_HEAD(bnxt_re_lag_members);

/* What matters of a function's running device */
struct port_facts {
	const struct net *net;
	bool firmware_lag;
	bool hardware_lag;
	bool shared;
};

/* Returns BNXT_RE_LAG_OFF for a mode that the adapter can't follow. */
enum bnxt_re_lag_mode bnxt_re_lag_mode_of(struct net_device *bond)
{
	switch (BOND_MODE((struct bonding *)netdev_priv(bond))) {
	case BOND_MODE_ACTIVEBACKUP:
		return BNXT_RE_LAG_ACTIVE_BACKUP;
	case BOND_MODE_XOR:
		return BNXT_RE_LAG_XOR;
	case BOND_MODE_8023AD:
		return BNXT_RE_LAG_LACP;
	default:
		return BNXT_RE_LAG_OFF;
	}
}

struct net_device *bnxt_re_lag_bond_of(const struct bnxt_re_func *func)
{
	struct net_device *master = netdev_master_upper_dev_get(func->en.netdev);

	return master && netif_is_bond_master(master) ? master : NULL;
}

int bnxt_re_lag_count_slaves(struct net_device *bond)
{
	struct net_device *slave;
	struct list_head *iter;
	int count = 0;

	netdev_for_each_lower_dev(bond, slave, iter)
		count++;
	return count;
}

static bool is_pf_of_same_card(const struct bnxt_re_func *func, const struct bnxt_re_func *other)
{
	return !func->en.vf && !other->en.vf && func->pdev->bus == other->pdev->bus &&
	       PCI_SLOT(func->pdev->devfn) == PCI_SLOT(other->pdev->devfn);
}

/* The lead has an even function number, and its second the next. Returns NULL without one. */
struct bnxt_re_func *bnxt_re_lag_second_of(const struct bnxt_re_func *lead)
{
	struct bnxt_re_lag_member *member;

	list_for_each_entry(member, &bnxt_re_lag_members, node)
		if (!member->leaving && !(lead->pdev->devfn % 2) &&
		    member->func->pdev->devfn == lead->pdev->devfn + 1 &&
		    is_pf_of_same_card(lead, member->func))
			return member->func;
	return NULL;
}

static int count_pfs_of_card(const struct bnxt_re_func *func)
{
	struct bnxt_re_lag_member *member;
	int count = 0;

	list_for_each_entry(member, &bnxt_re_lag_members, node)
		count += is_pf_of_same_card(func, member->func);
	return count;
}

/* Returns what speaks against the bond that @lead is in, or NULL. */
const char *bnxt_re_lag_bond_objection(const struct bnxt_re_func *lead)
{
	struct bnxt_re_func *second = bnxt_re_lag_second_of(lead);
	struct net_device *bond = bnxt_re_lag_bond_of(lead);
	enum bnxt_re_lag_mode mode;
	struct bonding *bonding;

	if (!bond || !second || bnxt_re_lag_bond_of(second) != bond ||
	    bnxt_re_lag_count_slaves(bond) != 2)
		return "its members aren't just the two RoCE ports of one card";
	mode = bnxt_re_lag_mode_of(bond);
	if (mode == BNXT_RE_LAG_OFF)
		return "its mode isn't active-backup, balance-xor or 802.3ad";
	bonding = netdev_priv(bond);
	if (mode == BNXT_RE_LAG_ACTIVE_BACKUP && bonding->params.fail_over_mac == BOND_FOM_ACTIVE)
		return "fail_over_mac would change its address under every connection";
	return NULL;
}

static struct port_facts read_port_facts(struct bnxt_re_func *func)
{
	struct bnxt_re_dev *rdev;

	guard(spinlock)(&func->lock);
	rdev = func->rdev;
	if (!rdev)
		return (struct port_facts) {};
	return (struct port_facts) {
		.net = rdma_dev_net(&rdev->ibdev),
		.firmware_lag = rdev->caps.firmware_lag,
		.hardware_lag = rdev->caps.hardware_lag,
		.shared = rdev->caps.shared_port,
	};
}

/* The same for the card. Both of its devices should be running, and its ports have been counted. */
const char *bnxt_re_lag_card_objection(struct bnxt_re_func *lead, struct bnxt_re_func *second)
{
	struct port_facts one = read_port_facts(lead), other = read_port_facts(second);

	/* Broadcom's driver doesn't bond either if both kinds are announced. */
	if (one.firmware_lag == one.hardware_lag)
		return "firmware doesn't offer that";
	if (lead->member->ports != 2 || count_pfs_of_card(lead) != 2)
		return "the card isn't known to have just two ports, with one PF each";
	if (one.shared || other.shared)
		return "a port is partitioned, or shared with another host";
	if (pci_num_vf(lead->pdev) || pci_num_vf(second->pdev))
		return "the card has VFs";
	if (one.net != other.net)
		return "the two RDMA devices are in different network namespaces";
	return NULL;
}
