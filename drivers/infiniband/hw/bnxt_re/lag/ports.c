// SPDX-License-Identifier: GPL-2.0
/*
 * What a bond's IB device does about its second port: the stages that it adds to a start and a
 * stop, and keeping firmware's map of the ports as the bond has it. Firmware moves the QPs.
 */
#include <net/bonding.h>

#include "lag.h"
#include "qplib_rcfw/commands.h"
#include "qplib_rcfw/hwrm.h"

/* The pause between tries doubles from an eighth of a second, so many times. */
#define MAX_DOUBLINGS		6
/* A command that has timed out may still overtake a later one, so the map is then sent again. */
#define REPEAT_DELAY		(5 * HZ)

static struct bnxt_re_lag *lag_of(const struct bnxt_re_dev *rdev)
{
	return rdev->func->member->lag;
}

static bool bond_sends_on(const struct bnxt_re_lag *lag, const struct bnxt_re_func *func)
{
	struct slave *slave;

	if (bnxt_re_lag_bond_of(func) != lag->bond || !netif_running(lag->bond))
		return false;
	slave = bond_slave_get_rtnl(func->en.netdev);
	return slave && bond_slave_can_tx(slave);
}

/* Records which ports the bond sends on. The caller holds RTNL. */
void bnxt_re_lag_note_ports(struct bnxt_re_lag *lag, bool refresh)
{
	u8 active = bond_sends_on(lag, lag->lead) | bond_sends_on(lag, lag->second) << 1;

	if (active == lag->active && !refresh)
		return;
	WRITE_ONCE(lag->active, active);
	if (refresh)
		atomic_set(&lag->refresh, true);
	/* In the middle of a failover there is no port at all, which firmware needn't hear of. */
	mod_delayed_work(lag->lead->event_wq, &lag->ports_work, active ? 0 : HZ);
}

static int send_port_map(struct bnxt_re_lag *lag, struct bnxt_re_dev *rdev)
{
	u8 active = READ_ONCE(lag->active);
	int err = 0;

	/* Broadcom's driver never begins with an empty map, so firmware might refuse that. */
	lag->begun |= !!active;
	if (lag->begun)
		err = bnxt_re_fw_set_lag(rdev, lag->mode, active);
	lag->sent = err ? -1 : active;
	return err;
}

static void follow_bond(struct work_struct *work)
{
	struct bnxt_re_lag *lag = container_of(work, struct bnxt_re_lag, ports_work.work);
	struct workqueue_struct *wq = lag->lead->event_wq;

	guard(mutex)(&lag->fw_lock);
	if (!lag->rdev || bnxt_re_dev_dead(lag->rdev) ||
	    (!atomic_xchg(&lag->refresh, false) && lag->sent == READ_ONCE(lag->active)))
		return;
	if (send_port_map(lag, lag->rdev)) {
		queue_delayed_work(wq, &lag->ports_work,
				   HZ / 8 << min(lag->failures++, MAX_DOUBLINGS));
	} else if (lag->failures) {
		lag->failures = 0;
		atomic_set(&lag->refresh, true);
		queue_delayed_work(wq, &lag->ports_work, REPEAT_DELAY);
	}
}

void bnxt_re_lag_ports_init(struct bnxt_re_lag *lag)
{
	mutex_init(&lag->fw_lock);
	INIT_DELAYED_WORK(&lag->ports_work, follow_bond);
	bnxt_re_lag_note_ports(lag, false);
}

/* With a LAG in hardware, the second function's firmware has to run too. */
static int start_second_firmware(struct bnxt_re_func *second)
{
	bnxt_re_release(second);
	if (bnxt_re_settle(second, BNXT_RE_SETTLE_TIME) && bnxt_re_is_running(second))
		return 0;
	bnxt_re_hold(second);
	return -ENODEV;
}

int bnxt_re_lag_add_second(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_func *second = rdev->second;
	int err;

	if (!second)
		return 0;
	lag_of(rdev)->stats_valid_at = READ_ONCE(lag_of(rdev)->second_resets);
	rdev->second_stats.target = bnxt_re_pf_target(second);
	err = bnxt_re_stats_ctx_alloc(rdev, &rdev->second_stats);
	if (err)
		return err;
	/* A plain start would do this, and after a PCI error bnxt_en depends on it. */
	bnxt_re_en_watch_dcb(&second->en);
	return rdev->caps.hardware_lag ? start_second_firmware(second) : 0;
}

void bnxt_re_lag_drop_second(struct bnxt_re_dev *rdev)
{
	if (!rdev->second || !rdev->caps.hardware_lag)
		return;
	bnxt_re_hold(rdev->second);
	if (!bnxt_re_dev_detached(rdev))
		bnxt_re_settle(rdev->second, BNXT_RE_SETTLE_TIME);
}

/* This follows firmware's stop, so it is safe even if the aggregation could not be ended. */
void bnxt_re_lag_free_stats(struct bnxt_re_dev *rdev)
{
	if (!rdev->second)
		return;
	/* Once the second function may have been reset, the ID may be one of its Ethernet's. */
	if (lag_of(rdev)->stats_valid_at == READ_ONCE(lag_of(rdev)->second_resets))
		bnxt_re_stats_ctx_free(rdev, &rdev->second_stats);
	else
		bnxt_re_hwrm_put(rdev, rdev->second_stats.mem, true);
}

int bnxt_re_lag_aggregate(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_lag *lag;
	int err;

	if (!rdev->second)
		return 0;
	lag = lag_of(rdev);
	guard(mutex)(&lag->fw_lock);
	lag->begun = false;
	err = send_port_map(lag, rdev);
	if (err)
		bnxt_re_fw_end_lag(rdev);
	lag->rdev = err ? NULL : rdev;
	lag->failures = 0;
	return err;
}

void bnxt_re_lag_separate(struct bnxt_re_dev *rdev)
{
	if (!rdev->second)
		return;
	guard(mutex)(&lag_of(rdev)->fw_lock);
	lag_of(rdev)->rdev = NULL;
	if (lag_of(rdev)->begun)
		bnxt_re_fw_end_lag(rdev);
}
