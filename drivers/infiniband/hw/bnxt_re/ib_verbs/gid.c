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
#include <linux/if_vlan.h>
#include <linux/unaligned.h>
#include <net/addrconf.h>
#include <rdma/ib_cache.h>

#include "verbs.h"

#define NO_VLAN		0xffff
/* A link-local prefix that no interface uses */
#define SPARE_PREFIX	0xfe8000000000abcdULL
#define DEFAULT_PREFIX	0xfe80000000000000ULL
/* How long the core waits for somebody else's command */
#define TURN_TIMEOUT	HZ
/* The pause between tries doubles from a second, so many times. */
#define MAX_DOUBLINGS	9
/* A rescan asks twice, so these take 15 s, in which a late reply would have come. */
#define MAX_REFUSALS	8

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

static void encode(const struct bnxt_re_gid *entry, u8 *gid, __le16 *smac)
{
	for (int i = 0; i < sizeof(entry->gid); i++)
		gid[i] = entry->gid.raw[sizeof(entry->gid) - 1 - i];
	for (int i = 0; i < ETH_ALEN / 2; i++)
		smac[i] = cpu_to_le16(get_unaligned_be16(&entry->smac[2 * i]));
}

static __le16 encode_vlan(const struct bnxt_re_gid *entry)
{
	if (entry->vlan == NO_VLAN)
		return 0;
	return cpu_to_le16(FIELD_PREP(BNXT_RE_GID_VLAN_ID, entry->vlan) |
			   FIELD_PREP(BNXT_RE_GID_TPID, BNXT_RE_TPID_8100) | BNXT_RE_GID_TAGGED);
}

static unsigned long backoff(u32 failures)
{
	return HZ << min_t(u32, failures, MAX_DOUBLINGS);
}

/* Whether firmware saw the command, and said no */
static bool is_refusal(int err)
{
	return err && !bnxt_re_cmd_unsure(err) && err != -EAGAIN && err != -ENODEV;
}

static int exec(struct bnxt_re_dev *rdev, struct bnxt_re_call *call)
{
	int err;

	call->brief = true;
	err = bnxt_re_exec(&rdev->rcfw, call);
	if (bnxt_re_cmd_unsure(err))
		WRITE_ONCE(rdev->gids.slow, true);
	return err;
}

/* Firmware has given out @id, which settles a delete of it that went unanswered. */
static int claim_id(struct bnxt_re_dev *rdev, u32 id)
{
	bool sound = id <= U16_MAX;

	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++) {
		if (entry->id == id && entry->state == BNXT_RE_GID_MAYBE_DELETED)
			entry->state = BNXT_RE_GID_FREE;
		if (entry->id == id && entry->state == BNXT_RE_GID_PRESENT)
			sound = false;
	}
	if (sound)
		return 0;
	bnxt_re_err(&rdev->hw, "firmware answered ADD_GID with the impossible ID %#x\n", id);
	return -ETIMEDOUT;
}

/* The lost entry that explains why firmware refuses @refused: by its address, or its room. */
static struct bnxt_re_gid *find_obstacle(struct bnxt_re_dev *rdev, struct bnxt_re_gid *refused,
					 int err)
{
	struct bnxt_re_gid *lost = NULL;
	u32 present = 0;

	if (err != -ENOMEM)
		return refused->state == BNXT_RE_GID_LOST ? refused : NULL;
	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++) {
		present += entry->state == BNXT_RE_GID_PRESENT;
		if (entry->state == BNXT_RE_GID_LOST)
			lost = entry;
	}
	return 2 * present < rdev->hw.caps.max_gids ? lost : NULL;
}

/* No command finds or deletes a GID without its ID, so only a restart removes a lost one. */
static void note_failed_add(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry, int err)
{
	struct bnxt_re_gid *lost = is_refusal(err) ? find_obstacle(rdev, entry, err) : NULL;

	if (bnxt_re_cmd_unsure(err) && entry->state == BNXT_RE_GID_FREE)
		entry->state = BNXT_RE_GID_LOST;
	if (lost && ++lost->refusals >= MAX_REFUSALS && !READ_ONCE(rdev->leaving))
		bnxt_re_request_restart(&rdev->hw, "firmware has a GID that can't be deleted");
}

static int add_to_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry, u16 stats_ctx)
{
	struct bnxt_re_cmd_add_gid cmd = {
		.hdr.opcode = BNXT_RE_OP_ADD_GID,
		.vlan = encode_vlan(entry),
		.stats_ctx = cpu_to_le16(stats_ctx),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DELETE_GID);
	int err;

	encode(entry, cmd.gid, cmd.smac);
	err = exec(rdev, &call) ?: claim_id(rdev, le32_to_cpu(call.reply.id));
	if (err) {
		note_failed_add(rdev, entry, err);
		return err;
	}
	WRITE_ONCE(entry->id, le32_to_cpu(call.reply.id));
	entry->state = BNXT_RE_GID_PRESENT;
	entry->stale_mac = false;
	entry->refusals = 0;
	return 0;
}

/* An entry that firmware refuses to give up stays, to be used again or tried again. */
static int remove_from_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	struct bnxt_re_cmd_id cmd = {
		.hdr.opcode = BNXT_RE_OP_DELETE_GID,
		.id = cpu_to_le32(entry->id),
	};
	int err = exec(rdev, &BNXT_RE_CALL(cmd));

	if (bnxt_re_cmd_unsure(err))
		entry->state = BNXT_RE_GID_MAYBE_DELETED;
	else if (!err)
		entry->state = BNXT_RE_GID_FREE;
	/* Most likely the first delete did work. */
	else if (is_refusal(err) && entry->state == BNXT_RE_GID_MAYBE_DELETED)
		entry->state = BNXT_RE_GID_LOST;

	/* An address may have been waiting for the room. */
	if (!err && READ_ONCE(rdev->gids.missing))
		mod_delayed_work(system_long_wq, &rdev->gids.rescan_work, backoff(0));
	return err;
}

static int update_mac(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	struct bnxt_re_cmd_modify_gid cmd = {
		.hdr.opcode = BNXT_RE_OP_MODIFY_GID,
		.vlan = encode_vlan(entry),
		.id = cpu_to_le16(entry->id),
	};
	int err;

	encode(entry, cmd.gid, cmd.smac);
	err = exec(rdev, &BNXT_RE_CALL(cmd));
	entry->stale_mac = err;
	return err;
}

static bool is_untidy(const struct bnxt_re_gid *entry)
{
	if (entry->state == BNXT_RE_GID_PRESENT)
		return entry->stale_mac || !atomic_read(&entry->users);
	return entry->state == BNXT_RE_GID_MAYBE_DELETED;
}

/* Sends the command that @entry is waiting for, if any. Returns whether it needs no other. */
static bool tidy_entry(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	if (!is_untidy(entry) || READ_ONCE(rdev->gids.slow))
		return !is_untidy(entry);
	if (atomic_read(&entry->users))
		update_mac(rdev, entry);
	else
		remove_from_firmware(rdev, entry);
	return !is_untidy(entry);
}

static void tidy_work(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = container_of(work, struct bnxt_re_dev, gids.tidy_work.work);
	struct bnxt_re_gids *gids = &rdev->gids;
	bool tidy = true;

	WRITE_ONCE(gids->slow, false);
	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++) {
		down(&gids->turn);
		tidy &= tidy_entry(rdev, entry);
		up(&gids->turn);
	}
	if (tidy)
		gids->tidy_failures = 0;
	else if (!bnxt_re_rcfw_dead(&rdev->rcfw))
		queue_delayed_work(system_long_wq, &gids->tidy_work,
				   backoff(gids->tidy_failures++));
}

static void tidy_after(struct bnxt_re_dev *rdev, unsigned long delay)
{
	mod_delayed_work(system_long_wq, &rdev->gids.tidy_work, delay);
}

/* The core adds what the interfaces have by now, so an address that has gone stays gone. */
static void rescan_work(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = container_of(work, struct bnxt_re_dev, gids.rescan_work.work);
	struct bnxt_re_gids *gids = &rdev->gids;

	if (bnxt_re_rcfw_dead(&rdev->rcfw) || READ_ONCE(rdev->leaving))
		return;
	/* It may still be being registered. */
	if (!ib_device_try_get(&rdev->ibdev)) {
		queue_delayed_work(system_long_wq, &gids->rescan_work, backoff(0));
		return;
	}
	WRITE_ONCE(gids->rescans, READ_ONCE(gids->rescans) + 1);
	WRITE_ONCE(gids->missing, false);
	WRITE_ONCE(gids->slow, false);
	rdma_roce_rescan_device(&rdev->ibdev);
	ib_device_put(&rdev->ibdev);
}

/* A new address is tried again soon, however long another has been failing. */
static void plan_rescan(struct bnxt_re_gids *gids)
{
	WRITE_ONCE(gids->missing, true);
	if (current_work() != &gids->rescan_work.work && xchg(&gids->rescans, 0))
		mod_delayed_work(system_long_wq, &gids->rescan_work, backoff(0));
	else
		queue_delayed_work(system_long_wq, &gids->rescan_work,
				   backoff(READ_ONCE(gids->rescans)));
}

/* For the core. Whoever fails to get a turn has to queue one of the work items. */
static bool take_turn(struct bnxt_re_gids *gids)
{
	if (!down_timeout(&gids->turn, READ_ONCE(gids->slow) ? 0 : TURN_TIMEOUT))
		return true;
	WRITE_ONCE(gids->slow, true);
	return false;
}

static void set_mac(struct bnxt_re_gid *entry, const u8 *mac)
{
	entry->stale_mac |= !ether_addr_equal_unaligned(entry->smac, mac);
	memcpy(entry->smac, mac, ETH_ALEN);
}

/* The entry for the address of @wanted, or else a free one that is given that address */
static struct bnxt_re_gid *find(struct bnxt_re_dev *rdev, const struct bnxt_re_gid *wanted)
{
	struct bnxt_re_gid *spare = NULL, *lost = NULL;

	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++) {
		if (entry->state == BNXT_RE_GID_FREE)
			spare = spare ?: entry;
		else if (!memcmp(&entry->gid, &wanted->gid, sizeof(entry->gid)) &&
			 entry->vlan == wanted->vlan)
			return entry;
		else if (entry->state == BNXT_RE_GID_LOST)
			lost = entry;
	}
	spare = spare ?: lost;
	if (spare) {
		spare->gid = wanted->gid;
		spare->vlan = wanted->vlan;
		spare->state = BNXT_RE_GID_FREE;
		spare->refusals = 0;
	}
	return spare;
}

/* The caller has its turn. Unless it may @wait, it gets only what firmware has already. */
static struct bnxt_re_gid *get(struct bnxt_re_dev *rdev, const struct bnxt_re_gid *wanted,
			       u16 stats_ctx, bool wait)
{
	struct bnxt_re_gid *entry = find(rdev, wanted);
	int err = 0;

	if (!entry)
		return ERR_PTR(-ENOSPC);
	entry->of_port = wanted->of_port;
	set_mac(entry, wanted->smac);
	if (entry->state != BNXT_RE_GID_PRESENT)
		err = wait ? add_to_firmware(rdev, entry, stats_ctx) : -EAGAIN;
	if (err)
		return ERR_PTR(err);

	/* Ordered, so that whoever takes a reference without a turn sees the entry complete */
	atomic_inc_return(&entry->users);
	/* With the old source address for a while, the entry is still better than none. */
	if (!tidy_entry(rdev, entry))
		tidy_after(rdev, backoff(0));
	return entry;
}

/* Any context. Returns NULL if the core has dropped the address. */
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

/* Any context */
void bnxt_re_gid_put(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	if (!IS_ERR_OR_NULL(entry) && atomic_dec_and_test(&entry->users))
		tidy_after(rdev, 0);
}

static void put_for_leftover(struct bnxt_re_rcfw *rcfw, void *entry)
{
	bnxt_re_gid_put(container_of(rcfw, struct bnxt_re_dev, rcfw), entry);
}

/* For an object that is given up: with a @ticket, firmware may still have it send from @entry. */
void bnxt_re_gid_put_after(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry, u32 ticket)
{
	if (unlikely(ticket))
		bnxt_re_leftover_keep_ref(&rdev->rcfw, ticket, put_for_leftover, entry);
	else
		bnxt_re_gid_put(rdev, entry);
}

static struct bnxt_re_gid *get_link_local(struct bnxt_re_dev *rdev, u64 prefix, u16 stats_ctx)
{
	struct bnxt_re_gid *entry, wanted = {
		.gid.global.subnet_prefix = cpu_to_be64(prefix),
		.vlan = NO_VLAN,
		.of_port = true,
	};

	addrconf_ifid_eui48(&wanted.gid.raw[8], rdev->netdev);
	memcpy(wanted.smac, rdev->netdev->dev_addr, ETH_ALEN);
	down(&rdev->gids.turn);
	entry = get(rdev, &wanted, stats_ctx, true);
	up(&rdev->gids.turn);
	if (READ_ONCE(rdev->gids.slow))
		tidy_after(rdev, backoff(0));
	return entry;
}

/* Holds the port's first GID, which P4's firmware won't delete while QP1 exists. */
struct bnxt_re_gid *bnxt_re_gid_get_first(struct bnxt_re_dev *rdev)
{
	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++)
		if (atomic_inc_not_zero(&entry->users))
			return entry;
	/*
	 * The core has none while the interface changes its address or namespace. Or
	 * firmware has failed the core, and then may go on refusing the default GID.
	 */
	return get_link_local(rdev, READ_ONCE(rdev->gids.missing) ? SPARE_PREFIX : DEFAULT_PREFIX,
			      0);
}

/* Firmware wants a source GID even of a datagram QP, which never sends with it. */
u16 bnxt_re_default_gid_id(struct bnxt_re_dev *rdev)
{
	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++)
		if (atomic_read_acquire(&entry->users))
			return READ_ONCE(entry->id);
	return 0;
}

/* Mirrored traffic has a GID of its own, so that the port's counters don't see it. */
struct bnxt_re_gid *bnxt_re_gid_get_mirror(struct bnxt_re_dev *rdev)
{
	return get_link_local(rdev, SPARE_PREFIX,
			      FIELD_PREP(BNXT_RE_GID_STATS_ID, rdev->mirror_stats.id) |
			      BNXT_RE_GID_STATS_VALID);
}

/*
 * When an interface's MAC address changes, the core deletes its GIDs and adds them
 * again. That leaves out those that only objects still hold, like the old default GID.
 */
static void follow_port_mac(struct bnxt_re_dev *rdev)
{
	const u8 *mac = rdev->netdev->dev_addr;

	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++) {
		if (entry->state != BNXT_RE_GID_PRESENT || !entry->of_port ||
		    ether_addr_equal_unaligned(entry->smac, mac))
			continue;
		set_mac(entry, mac);
		tidy_after(rdev, 0);
	}
}

int bnxt_re_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(attr->device);
	struct bnxt_re_gid *entry = ERR_PTR(-EAGAIN), wanted = {
		.gid = attr->gid,
		.of_port = rcu_access_pointer(attr->ndev) == rdev->netdev,
	};
	int err;

	err = rdma_read_gid_l2_fields(attr, &wanted.vlan, wanted.smac);
	if (err)
		return err;
	/* A new MAC address always comes with a new default GID. */
	bnxt_re_gsi_follow_mac(rdev);
	if (take_turn(&rdev->gids)) {
		entry = get(rdev, &wanted, 0, !READ_ONCE(rdev->gids.slow));
		follow_port_mac(rdev);
		up(&rdev->gids.turn);
	}
	if (IS_ERR(entry)) {
		plan_rescan(&rdev->gids);
		return PTR_ERR(entry);
	}
	*context = entry;
	return 0;
}

int bnxt_re_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(attr->device);
	/* Whoever still holds the core's entry finds that it has nothing behind it. */
	struct bnxt_re_gid *entry = xchg(context, NULL);
	bool tidy = false;

	if (!entry || !atomic_dec_and_test(&entry->users))
		return 0;
	/* At once if it can be, as the next address may need the room. */
	if (take_turn(&rdev->gids)) {
		tidy = tidy_entry(rdev, entry);
		up(&rdev->gids.turn);
	}
	if (!tidy)
		tidy_after(rdev, backoff(0));
	return 0;
}

int bnxt_re_gids_alloc(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_gids *gids = &rdev->gids;

	sema_init(&gids->turn, 1);
	INIT_DELAYED_WORK(&gids->tidy_work, tidy_work);
	INIT_DELAYED_WORK(&gids->rescan_work, rescan_work);
	gids->entries = kcalloc(rdev->hw.caps.max_gids, sizeof(*gids->entries), GFP_KERNEL);
	if (!gids->entries)
		return -ENOMEM;
	gids->end = gids->entries + rdev->hw.caps.max_gids;
	return 0;
}

void bnxt_re_gids_free(struct bnxt_re_dev *rdev)
{
	disable_delayed_work_sync(&rdev->gids.rescan_work);
	disable_delayed_work_sync(&rdev->gids.tidy_work);
	for (struct bnxt_re_gid *entry = rdev->gids.entries; entry != rdev->gids.end; entry++)
		if (entry->state == BNXT_RE_GID_PRESENT ||
		    entry->state == BNXT_RE_GID_MAYBE_DELETED)
			bnxt_re_destroy_id(&rdev->rcfw, BNXT_RE_OP_DELETE_GID, entry->id);
	kfree(rdev->gids.entries);
}
