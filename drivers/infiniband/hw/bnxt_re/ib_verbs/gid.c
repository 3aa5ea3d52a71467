// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware's GID table. An entry also holds the source MAC and VLAN to send with.
 *
 * Firmware reuses IDs, so an entry stays for as long as an address handle or a QP
 * names it, even if the core has dropped its address.
 *
 * The core calls with its locks held, at times RTNL, and never repeats a call. So a
 * call sends one command at most, and none after one has timed out. What is left
 * undone falls to two work items: one tidies the table, and one has the core rescan.
 */
#include <linux/etherdevice.h>
#include <linux/semaphore.h>
#include <net/addrconf.h>
#include <rdma/ib_cache.h>

#include "gid.h"
#include "gsi.h"
#include "qplib_rcfw/leftover.h"

/* A link-local prefix that no interface uses */
#define SPARE_PREFIX	0xfe8000000000abcdULL
#define DEFAULT_PREFIX	0xfe80000000000000ULL
/* How long a call from the IB core waits for the table's lock */
#define CORE_LOCK_TIMEOUT	HZ
/* The pause between retries starts at a second, and doubles this many times. */
#define MAX_DOUBLINGS	9
#define TROUBLE_DOUBLINGS	4
/*
 * A lost entry may cause this many refusals before the device is restarted. A rescan offers each
 * address twice, so they take 15 s, by when a late reply would have come.
 */
#define MAX_REFUSALS	8
/* A stop gives up on the remaining entries after this many unanswered deletes. */
#define MAX_STOP_TIMEOUTS	2

/**
 * struct bnxt_re_gids - Our copy of firmware's GID table, and what makes up for failed commands
 * @rdev: the device
 * @lock: guards the entries, across a command. It is a semaphore, for down_timeout().
 * @tidy_work: deletes unused entries from firmware, and corrects stale MAC addresses
 * @rescan_work: has the core offer its addresses again
 * @tidy_failures: how many runs of @tidy_work in a row have left something undone
 * @rescans: how many rescans have run since an address was first refused
 * @missing: the core was refused an address
 * @slow: a command has timed out, so the core waits for none until a work item has tried again
 * @end: the end of @entries
 * @entries: the entries, in no order
 */
struct bnxt_re_gids {
	struct bnxt_re_dev *rdev;
	struct semaphore lock;
	struct delayed_work tidy_work;
	struct delayed_work rescan_work;
	u32 tidy_failures;
	u32 rescans;
	bool missing;
	bool slow;
	struct bnxt_re_gid *end;
	struct bnxt_re_gid entries[];
};

enum bnxt_re_network bnxt_re_gid_network(const struct ib_gid_attr *attr)
{
	switch (rdma_gid_attr_network_type(attr)) {
	case RDMA_NETWORK_IPV4:
		return BNXT_RE_NET_IPV4;
	case RDMA_NETWORK_IPV6:
		return BNXT_RE_NET_IPV6;
	default:
		return BNXT_RE_NET_ROCE_V1;
	}
}

static unsigned long gid_backoff(u32 failures)
{
	return HZ << min_t(u32, failures, MAX_DOUBLINGS);
}

/* Whether firmware saw the command, and said no */
static bool is_refusal(int err)
{
	return err && !bnxt_re_cmd_unsure(err) && err != -EAGAIN && err != -ENODEV;
}

/* Returns @err, having marked the table as slow if the command timed out. */
static int gid_note_timeout(struct bnxt_re_dev *rdev, int err)
{
	if (bnxt_re_cmd_unsure(err))
		WRITE_ONCE(rdev->gids->slow, true);
	return err;
}

/*
 * Firmware has given out @id, which settles a delete of it that went unanswered.
 * Returns false if no GID can have that ID.
 */
static bool gid_claim_id(struct bnxt_re_dev *rdev, u32 id)
{
	bool sound = id <= U16_MAX;

	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++) {
		if (entry->id == id && entry->state == BNXT_RE_GID_MAYBE_DELETED)
			entry->state = BNXT_RE_GID_FREE;
		if (entry->id == id && entry->state == BNXT_RE_GID_PRESENT)
			sound = false;
	}
	return sound;
}

/*
 * Returns the lost entry, if any, that explains why firmware refuses to add @refused: either it has
 * the same address, or it takes up a place in a table that shouldn't be full.
 */
static struct bnxt_re_gid *gid_find_lost_blocker(struct bnxt_re_dev *rdev,
						 struct bnxt_re_gid *refused, int err)
{
	struct bnxt_re_gid *lost = NULL;
	u32 present = 0;

	if (err != -ENOMEM)
		return refused->state == BNXT_RE_GID_LOST ? refused : NULL;
	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++) {
		present += entry->state == BNXT_RE_GID_PRESENT;
		if (entry->state == BNXT_RE_GID_LOST)
			lost = entry;
	}
	return 2 * present < rdev->caps.max_gids ? lost : NULL;
}

static void gid_note_lost(struct bnxt_re_gid *entry)
{
	if (entry->state == BNXT_RE_GID_FREE)
		entry->state = BNXT_RE_GID_LOST;
}

/* No command finds or deletes a GID without its ID, so only a restart removes a lost one. */
static void gid_note_failed_add(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry, int err)
{
	struct bnxt_re_gid *lost = is_refusal(err) ? gid_find_lost_blocker(rdev, entry, err) : NULL;

	if (bnxt_re_cmd_unsure(err))
		gid_note_lost(entry);
	if (lost && ++lost->refusals >= MAX_REFUSALS && !bnxt_re_dev_leaving(rdev))
		bnxt_re_set_trouble(rdev, BNXT_RE_TROUBLE_LOST_GID);
}

static int gid_add_to_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry,
			       const struct bnxt_re_stats_ctx *stats)
{
	u32 id;
	int err = gid_note_timeout(rdev, bnxt_re_fw_add_gid(rdev, &entry->addr, stats, &id));

	if (err) {
		gid_note_failed_add(rdev, entry, err);
		return err;
	}
	if (!gid_claim_id(rdev, id)) {
		bnxt_re_err(rdev, "firmware answered ADD_GID with the impossible ID %#x\n", id);
		gid_note_lost(entry);
		return -EPROTO;
	}
	WRITE_ONCE(entry->id, id);
	entry->state = BNXT_RE_GID_PRESENT;
	entry->stale_mac = false;
	entry->refusals = 0;
	return 0;
}

/* An entry that firmware refuses to give up stays, to be used again or tried again. */
static int gid_remove_from_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	int err = gid_note_timeout(rdev, bnxt_re_fw_delete_gid(rdev, entry->id));

	if (bnxt_re_cmd_unsure(err))
		entry->state = BNXT_RE_GID_MAYBE_DELETED;
	else if (!err)
		entry->state = BNXT_RE_GID_FREE;
	/* Most likely the first delete did work. */
	else if (is_refusal(err) && entry->state == BNXT_RE_GID_MAYBE_DELETED)
		entry->state = BNXT_RE_GID_LOST;

	/* An address that was refused may fit into the table now. */
	if (!err && READ_ONCE(rdev->gids->missing))
		mod_delayed_work(system_long_wq, &rdev->gids->rescan_work, gid_backoff(0));
	return err;
}

static void gid_update_mac(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	if (!gid_note_timeout(rdev, bnxt_re_fw_modify_gid(rdev, entry->id, &entry->addr)))
		entry->stale_mac = false;
}

static bool gid_is_untidy(const struct bnxt_re_gid *entry)
{
	if (entry->state == BNXT_RE_GID_PRESENT)
		return entry->stale_mac || !atomic_read(&entry->users);
	return entry->state == BNXT_RE_GID_MAYBE_DELETED;
}

/* Deletes @entry if it is unused, or corrects its MAC address. Returns whether it is now tidy. */
static bool gid_tidy(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	if (!gid_is_untidy(entry) || READ_ONCE(rdev->gids->slow))
		return !gid_is_untidy(entry);
	if (atomic_read(&entry->users))
		gid_update_mac(rdev, entry);
	else
		gid_remove_from_firmware(rdev, entry);
	return !gid_is_untidy(entry);
}

static void gids_tidy_work(struct work_struct *work)
{
	struct bnxt_re_gids *gids = container_of(work, struct bnxt_re_gids, tidy_work.work);
	struct bnxt_re_dev *rdev = gids->rdev;
	bool tidy = true;

	WRITE_ONCE(gids->slow, false);
	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++) {
		down(&gids->lock);
		tidy &= gid_tidy(rdev, entry);
		up(&gids->lock);
	}
	if (tidy)
		gids->tidy_failures = 0;
	else if (!bnxt_re_dev_dead(rdev))
		queue_delayed_work(system_long_wq, &gids->tidy_work,
				   gid_backoff(gids->tidy_failures++));
}

static void gids_tidy_after(struct bnxt_re_dev *rdev, unsigned long delay)
{
	mod_delayed_work(system_long_wq, &rdev->gids->tidy_work, delay);
}

/* Has the core offer the interfaces' present addresses again, so that refused ones are retried. */
static void gids_rescan_work(struct work_struct *work)
{
	struct bnxt_re_gids *gids = container_of(work, struct bnxt_re_gids, rescan_work.work);
	struct bnxt_re_dev *rdev = gids->rdev;

	if (bnxt_re_dev_dead(rdev) || bnxt_re_dev_leaving(rdev))
		return;
	/* The device's registration may not have finished yet. */
	if (!ib_device_try_get(&rdev->ibdev)) {
		queue_delayed_work(system_long_wq, &gids->rescan_work, gid_backoff(0));
		return;
	}
	WRITE_ONCE(gids->rescans, READ_ONCE(gids->rescans) + 1);
	WRITE_ONCE(gids->missing, false);
	WRITE_ONCE(gids->slow, false);
	/* If the address that a lost entry blocks is still there, its refusal says so again. */
	bnxt_re_clear_trouble(rdev, BNXT_RE_TROUBLE_LOST_GID);
	rdma_roce_rescan_device(&rdev->ibdev);
	ib_device_put(&rdev->ibdev);
}

/* While a restart waits, only a rescan can show that it is no longer needed. */
static unsigned long gids_rescan_delay(struct bnxt_re_gids *gids)
{
	u32 rescans = READ_ONCE(gids->rescans);

	if (test_bit(BNXT_RE_TROUBLE_LOST_GID, &gids->rdev->troubles))
		rescans = min_t(u32, rescans, TROUBLE_DOUBLINGS);
	return gid_backoff(rescans);
}

/* A new address is tried again soon, however long another has been failing. */
static void gids_plan_rescan(struct bnxt_re_gids *gids)
{
	WRITE_ONCE(gids->missing, true);
	if (current_work() != &gids->rescan_work.work && xchg(&gids->rescans, 0))
		mod_delayed_work(system_long_wq, &gids->rescan_work, gid_backoff(0));
	else
		queue_delayed_work(system_long_wq, &gids->rescan_work, gids_rescan_delay(gids));
}

/*
 * Takes the lock for a call from the core, which can't wait long. A caller that doesn't get it must
 * queue one of the work items to make up for that.
 */
static bool gids_lock_for_core(struct bnxt_re_gids *gids)
{
	if (!down_timeout(&gids->lock, READ_ONCE(gids->slow) ? 0 : CORE_LOCK_TIMEOUT))
		return true;
	WRITE_ONCE(gids->slow, true);
	return false;
}

static void gid_set_mac(struct bnxt_re_gid *entry, const u8 *mac)
{
	entry->stale_mac |= !ether_addr_equal_unaligned(entry->addr.smac, mac);
	memcpy(entry->addr.smac, mac, ETH_ALEN);
}

/* The entry for the address of @wanted, or else a free one that is given that address */
static struct bnxt_re_gid *gid_find(struct bnxt_re_dev *rdev, const struct bnxt_re_gid *wanted)
{
	struct bnxt_re_gid *spare = NULL, *lost = NULL;

	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++) {
		if (entry->state == BNXT_RE_GID_FREE)
			spare = spare ?: entry;
		else if (!memcmp(&entry->addr.gid, &wanted->addr.gid, sizeof(entry->addr.gid)) &&
			 entry->addr.vlan == wanted->addr.vlan)
			return entry;
		else if (entry->state == BNXT_RE_GID_LOST)
			lost = entry;
	}
	spare = spare ?: lost;
	if (spare) {
		spare->addr.gid = wanted->addr.gid;
		spare->addr.vlan = wanted->addr.vlan;
		spare->state = BNXT_RE_GID_FREE;
		spare->refusals = 0;
	}
	return spare;
}

/*
 * Returns a reference to the entry for @wanted. The caller holds the table's lock. Unless it may
 * @wait for a command, it only gets an entry that firmware already has.
 */
static struct bnxt_re_gid *gid_find_or_add(struct bnxt_re_dev *rdev,
					   const struct bnxt_re_gid *wanted,
					   const struct bnxt_re_stats_ctx *stats, bool wait)
{
	struct bnxt_re_gid *entry = gid_find(rdev, wanted);
	int err = 0;

	if (!entry)
		return ERR_PTR(-ENOSPC);
	entry->of_port = wanted->of_port;
	gid_set_mac(entry, wanted->addr.smac);
	if (entry->state != BNXT_RE_GID_PRESENT)
		err = wait ? gid_add_to_firmware(rdev, entry, stats) : -EAGAIN;
	if (err)
		return ERR_PTR(err);

	/* Fully ordered, so that whoever takes a reference locklessly sees a complete entry. */
	atomic_inc_return(&entry->users);
	/* Until a stale MAC address is corrected, the entry is still better than none. */
	if (!gid_tidy(rdev, entry))
		gids_tidy_after(rdev, gid_backoff(0));
	return entry;
}

/* Takes a reference, from any context. Returns NULL if the core has dropped the address. */
struct bnxt_re_gid *bnxt_re_gid_get(const struct ib_gid_attr *attr)
{
	struct bnxt_re_gid *entry = attr ? rdma_read_gid_hw_context(attr) : NULL;

	if (!entry || !atomic_inc_not_zero(&entry->users))
		return NULL;
	/* If the core has let go meanwhile, the entry may be another address's by now. */
	if (likely(rdma_read_gid_hw_context(attr)))
		return entry;
	bnxt_re_gid_put(to_bnxt_re_dev(attr->device), entry);
	return NULL;
}

/* Drops a reference, from any context. A work item deletes an unused entry from firmware. */
void bnxt_re_gid_put(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	if (!IS_ERR_OR_NULL(entry) && atomic_dec_and_test(&entry->users))
		gids_tidy_after(rdev, 0);
}

static void gid_put_for_leftover(struct bnxt_re_dev *rdev, void *entry)
{
	bnxt_re_gid_put(rdev, entry);
}

/*
 * Drops the reference of a destroyed QP or address handle. With a @ticket, firmware may still have
 * that object and send from @entry, so the reference is kept until the object has gone.
 */
void bnxt_re_gid_put_after(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry, u32 ticket)
{
	if (unlikely(ticket))
		bnxt_re_leftover_keep_ref(rdev, ticket, gid_put_for_leftover, entry);
	else
		bnxt_re_gid_put(rdev, entry);
}

static struct bnxt_re_gid *gid_get_link_local(struct bnxt_re_dev *rdev, u64 prefix,
					      const struct bnxt_re_stats_ctx *stats)
{
	struct bnxt_re_gid *entry, wanted = {
		.addr.gid.global.subnet_prefix = cpu_to_be64(prefix),
		.addr.vlan = BNXT_RE_NO_VLAN,
		.of_port = true,
	};

	addrconf_ifid_eui48(&wanted.addr.gid.raw[8], rdev->netdev);
	memcpy(wanted.addr.smac, rdev->netdev->dev_addr, ETH_ALEN);
	down(&rdev->gids->lock);
	entry = gid_find_or_add(rdev, &wanted, stats, true);
	up(&rdev->gids->lock);
	if (READ_ONCE(rdev->gids->slow))
		gids_tidy_after(rdev, gid_backoff(0));
	return entry;
}

/* Holds the port's first GID, which P4's firmware won't delete while QP1 exists. */
struct bnxt_re_gid *bnxt_re_gid_get_first(struct bnxt_re_dev *rdev)
{
	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++)
		if (atomic_inc_not_zero(&entry->users))
			return entry;
	/*
	 * The core has no GID while the interface changes its address or namespace, so add the
	 * default one. If firmware has refused the core an address, it may go on refusing the
	 * default GID, so add a spare one instead.
	 */
	return gid_get_link_local(rdev,
				  READ_ONCE(rdev->gids->missing) ? SPARE_PREFIX : DEFAULT_PREFIX,
				  NULL);
}

/* Firmware wants a source GID even of a datagram QP, which never sends with it. */
u16 bnxt_re_default_gid_id(struct bnxt_re_dev *rdev)
{
	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++)
		if (atomic_read_acquire(&entry->users))
			return READ_ONCE(entry->id);
	return 0;
}

/* Mirrored traffic has a GID of its own, so that the port's counters don't see it. */
struct bnxt_re_gid *bnxt_re_gid_get_mirror(struct bnxt_re_dev *rdev)
{
	return gid_get_link_local(rdev, SPARE_PREFIX, &rdev->mirror_stats);
}

/*
 * When an interface's MAC address changes, the core deletes its GIDs and adds them
 * again. That leaves out those that only objects still hold, like the old default GID.
 */
static void gids_follow_port_mac(struct bnxt_re_dev *rdev)
{
	const u8 *mac = rdev->netdev->dev_addr;

	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++) {
		if (entry->state != BNXT_RE_GID_PRESENT || !entry->of_port ||
		    ether_addr_equal_unaligned(entry->addr.smac, mac))
			continue;
		gid_set_mac(entry, mac);
		gids_tidy_after(rdev, 0);
	}
}

int bnxt_re_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(attr->device);
	struct bnxt_re_gid *entry = ERR_PTR(-EAGAIN), wanted = {
		.addr.gid = attr->gid,
		.of_port = rcu_access_pointer(attr->ndev) == rdev->netdev,
	};
	int err;

	err = rdma_read_gid_l2_fields(attr, &wanted.addr.vlan, wanted.addr.smac);
	if (err)
		return err;
	/* A new default GID may mean a new MAC address, which P4's relay has to follow. */
	if (rdev->caps.raw_gsi)
		bnxt_re_gsi_check(rdev);
	if (gids_lock_for_core(rdev->gids)) {
		entry = gid_find_or_add(rdev, &wanted, NULL, !READ_ONCE(rdev->gids->slow));
		gids_follow_port_mac(rdev);
		up(&rdev->gids->lock);
	}
	if (IS_ERR(entry)) {
		gids_plan_rescan(rdev->gids);
		return PTR_ERR(entry);
	}
	*context = entry;
	return 0;
}

int bnxt_re_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(attr->device);
	/* From here on, bnxt_re_gid_get() fails for anyone who still holds the core's entry. */
	struct bnxt_re_gid *entry = xchg(context, NULL);
	bool tidy = false;

	if (!entry || !atomic_dec_and_test(&entry->users))
		return 0;
	/* Delete it at once if possible, as the next address may need its place in the table. */
	if (gids_lock_for_core(rdev->gids)) {
		tidy = gid_tidy(rdev, entry);
		up(&rdev->gids->lock);
	}
	if (!tidy)
		gids_tidy_after(rdev, gid_backoff(0));
	return 0;
}

int bnxt_re_gids_alloc(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_gids *gids;

	gids = kzalloc(struct_size(gids, entries, rdev->caps.max_gids), GFP_KERNEL);
	if (!gids)
		return -ENOMEM;
	gids->rdev = rdev;
	gids->end = gids->entries + rdev->caps.max_gids;
	sema_init(&gids->lock, 1);
	INIT_DELAYED_WORK(&gids->tidy_work, gids_tidy_work);
	INIT_DELAYED_WORK(&gids->rescan_work, gids_rescan_work);
	rdev->gids = gids;
	return 0;
}

/* For a device that is stopping. Even the entries that leftovers hold are deleted. */
void bnxt_re_gids_delete_all(struct bnxt_re_dev *rdev)
{
	u32 timeouts = 0;

	disable_delayed_work_sync(&rdev->gids->rescan_work);
	disable_delayed_work_sync(&rdev->gids->tidy_work);
	for (struct bnxt_re_gid *entry = rdev->gids->entries; entry != rdev->gids->end; entry++) {
		bool exists = entry->state == BNXT_RE_GID_PRESENT ||
			      entry->state == BNXT_RE_GID_MAYBE_DELETED;

		if (exists && timeouts < MAX_STOP_TIMEOUTS &&
		    bnxt_re_cmd_unsure(bnxt_re_fw_delete_gid_at_stop(rdev, entry->id)))
			timeouts++;
		entry->state = BNXT_RE_GID_FREE;
	}
}

void bnxt_re_gids_free(struct bnxt_re_dev *rdev)
{
	bnxt_re_gids_delete_all(rdev);
	kfree(rdev->gids);
	rdev->gids = NULL;
}
