// SPDX-License-Identifier: GPL-2.0
/*
 * Forming and dissolving. One work item reviews every bond whenever something has changed. It never
 * waits: it asks for starts and stops, and the end of each brings it back for the next step.
 */
#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "lag.h"
#include "qplib_rcfw/hwrm.h"

#define MAX_STARTS		3
/* How long one function may be away alone before the other goes on without it */
#define ABSENCE_TIME		(30 * HZ)
#define SETTLE_POLL_US		(10 * USEC_PER_MSEC)

static void review_bonds(struct work_struct *work);

static DECLARE_DELAYED_WORK(review_work, review_bonds);
static DECLARE_WAIT_QUEUE_HEAD(dissolved);
static LIST_HEAD(lags);
static bool lag_wanted;
/* The driver or the machine is going down, so no bond forms and no device comes back. */
static bool frozen;

void bnxt_re_lag_review(void)
{
	if (READ_ONCE(lag_wanted) || !list_empty(&lags))
		mod_delayed_work(system_long_wq, &review_work, 0);
}

static void count_ports(struct work_struct *work)
{
	struct bnxt_re_lag_member *member = container_of(work, typeof(*member), count_work);
	struct bnxt_re_dev *rdev = member->func->rdev;

	if (rdev)
		WRITE_ONCE(member->ports, bnxt_re_hwrm_count_ports(rdev));
	bnxt_re_lag_review();
}

static void begin_forming(struct bnxt_re_func *lead, struct bnxt_re_func *second)
{
	struct bnxt_re_lag *lag = kzalloc_obj(*lag);

	if (!lag) {
		queue_delayed_work(system_long_wq, &review_work, HZ);
		return;
	}
	lag->lead = lead;
	lag->second = second;
	lag->bond = bnxt_re_lag_bond_of(lead);
	lag->mode = bnxt_re_lag_mode_of(lag->bond);
	dev_hold(lag->bond);
	bnxt_re_lag_ports_init(lag);
	list_add(&lag->node, &lags);
	lead->member->lag = lag;
	second->member->lag = lag;

	pci_info(lead->pdev, "RoCE: %s gets one RDMA device, for this port and that of %s\n",
		 lag->bond->name, pci_name(second->pdev));
	bnxt_re_hold(lead);
	bnxt_re_hold(second);
}

/* The device that follows is another, and not the last one come back. */
static void change_role(struct bnxt_re_func *func, enum bnxt_re_role role)
{
	func->role = role;
	func->has_started = false;
	func->failed_starts = 0;
}

static void finish_forming(struct bnxt_re_lag *lag)
{
	change_role(lag->lead, BNXT_RE_LAG_LEAD);
	change_role(lag->second, BNXT_RE_LAG_SECOND);
	lag->lead->member->identity.net_cookie = lag->lead->identity.net_cookie;
	lag->both_seen = jiffies;
	lag->state = BNXT_RE_LAG_JOINED;
}

static void begin_dissolving(struct bnxt_re_lag *lag, const char *reason)
{
	pci_info(lag->lead->pdev, "RoCE: %s loses its RDMA device: %s\n", lag->bond->name, reason);
	lag->state = BNXT_RE_LAG_DISSOLVING;
	bnxt_re_hold(lag->lead);
}

static void return_to_plain(struct bnxt_re_func *func)
{
	change_role(func, BNXT_RE_ALONE);
	WRITE_ONCE(func->member->lag, NULL);
	if (!frozen && !func->member->leaving)
		bnxt_re_release(func);
}

static void finish_dissolving(struct bnxt_re_lag *lag)
{
	/* If the bond's device was a container's, so are the two that follow it. */
	if (lag->lead->role == BNXT_RE_LAG_LEAD) {
		lag->lead->identity.net_cookie = lag->lead->member->identity.net_cookie;
		lag->second->identity.net_cookie = lag->lead->identity.net_cookie;
	}
	cancel_delayed_work_sync(&lag->ports_work);
	return_to_plain(lag->lead);
	return_to_plain(lag->second);
	list_del(&lag->node);
	dev_put(lag->bond);
	kfree(lag);
	wake_up_all(&dissolved);
}

static const char *reason_to_dissolve(struct bnxt_re_lag *lag)
{
	if (lag->lead->member->leaving || lag->second->member->leaving)
		return "the driver is leaving a port";
	if (!lag_wanted)
		return "lag has been turned off";
	if (bnxt_re_lag_bond_of(lag->lead) != lag->bond || bnxt_re_lag_bond_objection(lag->lead) ||
	    bnxt_re_lag_mode_of(lag->bond) != lag->mode)
		return "the bond has changed";
	return NULL;
}

/* A reset takes both functions away, and each comes back in its own time. */
static void await_functions(struct bnxt_re_lag *lag, bool only_one)
{
	lag->starts = 0;
	if (!only_one)
		lag->both_seen = jiffies;
	if (time_after(jiffies, lag->both_seen + ABSENCE_TIME))
		begin_dissolving(lag, "one of its functions has not come back");
	else
		queue_delayed_work(system_long_wq, &review_work, HZ);
}

static bool both_are_stopped(struct bnxt_re_lag *lag)
{
	return bnxt_re_is_stopped(lag->lead) && bnxt_re_is_stopped(lag->second);
}

static void keep_device_running(struct bnxt_re_lag *lag)
{
	struct bnxt_re_func *lead = lag->lead;
	bool lead_away = READ_ONCE(lead->suspended);
	bool second_away = READ_ONCE(lag->second->suspended);

	if (lead_away || second_away) {
		await_functions(lag, lead_away != second_away);
		return;
	}
	if (bnxt_re_is_running(lead)) {
		lag->starts = 0;
		return;
	}
	if (frozen || !both_are_stopped(lag))
		return;
	if (lag->starts++ < MAX_STARTS) {
		bnxt_re_release(lead);
		return;
	}
	lead->member->has_failed = true;
	begin_dissolving(lag, "it doesn't start");
}

static void advance_lag(struct bnxt_re_lag *lag)
{
	const char *reason = lag->state == BNXT_RE_LAG_DISSOLVING ? NULL : reason_to_dissolve(lag);

	if (reason)
		begin_dissolving(lag, reason);
	if (lag->state == BNXT_RE_LAG_FORMING && both_are_stopped(lag))
		finish_forming(lag);
	if (lag->state == BNXT_RE_LAG_JOINED)
		keep_device_running(lag);
	else if (lag->state == BNXT_RE_LAG_DISSOLVING && both_are_stopped(lag))
		finish_dissolving(lag);
}

/* One function speaks for a bond, so that there is one log line: that with the lowest number. */
static bool speaks_for_bond(struct bnxt_re_lag_member *member, struct net_device *bond)
{
	struct bnxt_re_lag_member *other;
	bool earlier = true;

	list_for_each_entry(other, &bnxt_re_lag_members, node) {
		int order = other->func->pdev->devfn - member->func->pdev->devfn;

		earlier &= other != member;
		if (bnxt_re_lag_bond_of(other->func) == bond && (order < 0 || (!order && earlier)))
			return false;
	}
	return true;
}

static void refuse_bond(struct bnxt_re_lag_member *member, const char *objection)
{
	if (member->refusal != objection)
		pci_info(member->func->pdev, "RoCE: %s can't have one RDMA device: %s\n",
			 bnxt_re_lag_bond_of(member->func)->name, objection);
	member->refusal = objection;
}

static void consider_forming(struct bnxt_re_lag_member *member)
{
	struct bnxt_re_func *lead = member->func, *second = bnxt_re_lag_second_of(lead);
	struct net_device *bond = bnxt_re_lag_bond_of(lead);
	const char *objection;

	if (!bond || bnxt_re_lag_count_slaves(bond) < 2 || !speaks_for_bond(member, bond) ||
	    !bnxt_re_is_running(lead))
		return;
	objection = bnxt_re_lag_bond_objection(lead);
	if (!objection && !bnxt_re_is_running(second))
		return;
	if (!objection && !READ_ONCE(member->ports)) {
		queue_work(lead->wq, &member->count_work);
		return;
	}
	objection = objection ?: bnxt_re_lag_card_objection(lead, second);
	if (objection)
		refuse_bond(member, objection);
	else
		begin_forming(lead, second);
}

/* Before P7, firmware can't serve RoCE to the VFs of a card that it aggregates. */
static bool is_vf_of_bonded_card(const struct bnxt_re_func *func)
{
	struct pci_dev *pf = pci_physfn(func->pdev);
	struct bnxt_re_lag *lag;

	if (!func->en.vf || bnxt_re_chip_gen(func->en.chip) == BNXT_RE_P7)
		return false;
	list_for_each_entry(lag, &lags, node)
		if (lag->lead->pdev == pf || lag->second->pdev == pf)
			return true;
	return false;
}

static void review_member(struct bnxt_re_lag_member *member)
{
	struct bnxt_re_func *func = member->func;

	if (member->lag || member->leaving)
		return;
	if (READ_ONCE(func->held) && !is_vf_of_bonded_card(func))
		bnxt_re_release(func);
	if (lag_wanted && !member->has_failed)
		consider_forming(member);
}

static void review_bonds(struct work_struct *work)
{
	struct bnxt_re_lag_member *member;
	struct bnxt_re_lag *lag, *next;

	rtnl_lock();
	mutex_lock(&bnxt_re_lag_lock);
	list_for_each_entry_safe(lag, next, &lags, node)
		advance_lag(lag);
	if (!frozen)
		list_for_each_entry(member, &bnxt_re_lag_members, node)
			review_member(member);
	mutex_unlock(&bnxt_re_lag_lock);
	rtnl_unlock();
}

/* Each step of a change leaves a start, a stop, a count or a review to be done. */
static bool devices_have_settled(void)
{
	struct bnxt_re_lag_member *member;

	guard(mutex)(&bnxt_re_lag_lock);
	list_for_each_entry(member, &bnxt_re_lag_members, node)
		if (!READ_ONCE(member->func->idle) || work_busy(&member->count_work) ||
		    work_busy(&member->func->reconcile_work))
			return false;
	return !work_busy(&review_work.work);
}

static void await_devices(void)
{
	bool settled;

	read_poll_timeout(devices_have_settled, settled, settled, SETTLE_POLL_US,
			  jiffies_to_usecs(BNXT_RE_SETTLE_TIME), false);
}

/* Waits a while for every device that bonding is about to make. */
void bnxt_re_lag_settle(void)
{
	if (READ_ONCE(lag_wanted))
		await_devices();
}

void bnxt_re_lag_forget_refusal(struct bnxt_re_lag_member *member)
{
	lockdep_assert_held(&bnxt_re_lag_lock);
	member->has_failed = false;
	member->refusal = NULL;
	if (member->ports < 0)
		WRITE_ONCE(member->ports, 0);
}

/* Whoever writes the parameter expects its devices on return. */
static int set_lag_parameter(const char *text, const struct kernel_param *parameter)
{
	struct bnxt_re_lag_member *member;
	bool wanted;

	if (kstrtobool(text ?: "1", &wanted))
		return -EINVAL;
	scoped_guard(mutex, &bnxt_re_lag_lock) {
		WRITE_ONCE(lag_wanted, wanted);
		if (list_empty(&bnxt_re_lag_members))
			return 0;
		list_for_each_entry(member, &bnxt_re_lag_members, node)
			bnxt_re_lag_forget_refusal(member);
		bnxt_re_lag_review();
	}
	await_devices();
	return 0;
}

static const struct kernel_param_ops lag_parameter_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_lag_parameter,
	.get = param_get_bool,
};

module_param_cb(lag, &lag_parameter_ops, &lag_wanted, 0644);
MODULE_PARM_DESC(lag, "Make one RDMA device of a card's two ports in a bond (default N)");

/* Firmware that has been reset may do what it wouldn't before. */
void bnxt_re_lag_try_again(struct bnxt_re_func *func)
{
	guard(mutex)(&bnxt_re_lag_lock);
	bnxt_re_lag_forget_refusal(func->member);
}

/* Returns whether @func is the second function of a bond. */
static bool hold_bond_of(struct bnxt_re_func *func)
{
	struct bnxt_re_lag *lag;

	guard(mutex)(&bnxt_re_lag_lock);
	lag = func->member->lag;
	if (!lag)
		return false;
	lag->both_seen = jiffies;
	/* A lead that is being suspended stops its device in its own way. */
	scoped_guard(spinlock, &lag->lead->lock)
		lag->lead->held = true;
	return func == lag->second;
}

/* Asks for the stop of the bond's device, and with @voided, has it use no ID of @second's. */
static void stop_lead_of(struct bnxt_re_func *second, bool voided)
{
	struct bnxt_re_lag *lag;

	guard(mutex)(&bnxt_re_lag_lock);
	lag = second->member->lag;
	if (!lag)
		return;
	WRITE_ONCE(lag->second_resets, lag->second_resets + voided);
	bnxt_re_want_stop(lag->lead);
}

static bool lead_has_stopped(struct bnxt_re_func *second)
{
	guard(mutex)(&bnxt_re_lag_lock);
	return !second->member->lag || bnxt_re_is_stopped(second->member->lag->lead);
}

/*
 * @func is about to be reset or shut down. If it is in a bond, that bond's device has to stop, and
 * to stay away until both functions are back. If @func is the second, wait up to @timeout for that.
 */
void bnxt_re_lag_make_way(struct bnxt_re_func *func, unsigned long timeout)
{
	bool stopped;

	if (!hold_bond_of(func))
		return;
	if (timeout) {
		stop_lead_of(func, false);
		read_poll_timeout(lead_has_stopped, stopped, stopped, SETTLE_POLL_US,
				  jiffies_to_usecs(timeout), false, func);
	}
	stop_lead_of(func, true);
}

int bnxt_re_lag_member_init(struct bnxt_re_func *func)
{
	func->member = kzalloc_obj(*func->member);
	if (!func->member)
		return -ENOMEM;
	func->member->func = func;
	INIT_WORK(&func->member->count_work, count_ports);
	return 0;
}

/* Call this before the function's first start. */
void bnxt_re_lag_add(struct bnxt_re_func *func)
{
	guard(mutex)(&bnxt_re_lag_lock);
	list_add_tail(&func->member->node, &bnxt_re_lag_members);
	func->held = is_vf_of_bonded_card(func);
	if (func->held)
		pci_info(func->pdev, "RoCE: not available while the card's ports are aggregated\n");
}

/* Dissolves any bond that @func is in. That takes as long as stopping a device does. */
void bnxt_re_lag_remove(struct bnxt_re_func *func)
{
	struct bnxt_re_lag_member *member = func->member;

	scoped_guard(mutex, &bnxt_re_lag_lock) {
		member->leaving = true;
		if (member->lag)
			bnxt_re_lag_review();
	}
	wait_event(dissolved, !READ_ONCE(member->lag));
	scoped_guard(mutex, &bnxt_re_lag_lock)
		list_del(&member->node);
	cancel_work_sync(&member->count_work);
}

void bnxt_re_lag_freeze(void)
{
	guard(mutex)(&bnxt_re_lag_lock);
	frozen = true;
}

/* Every function must have been removed. */
void bnxt_re_lag_stop_reviews(void)
{
	cancel_delayed_work_sync(&review_work);
}
