// SPDX-License-Identifier: GPL-2.0
/* Firmware's GID table. An entry also holds the source MAC and VLAN to send with. */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/unaligned.h>
#include <net/addrconf.h>
#include <rdma/ib_cache.h>

#include "verbs.h"

#define NO_VLAN		0xffff
/* A link-local prefix that no interface uses */
#define MIRROR_PREFIX	0xfe8000000000abcdULL
#define DEFAULT_PREFIX	0xfe80000000000000ULL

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

static int add_to_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry, u16 stats_ctx)
{
	struct bnxt_re_cmd_add_gid cmd = {
		.hdr.opcode = BNXT_RE_OP_ADD_GID,
		.stats_ctx = cpu_to_le16(stats_ctx),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DELETE_GID);
	int err;

	encode(entry, cmd.gid, cmd.smac);
	if (entry->vlan != NO_VLAN)
		cmd.vlan = cpu_to_le16(FIELD_PREP(BNXT_RE_GID_VLAN_ID, entry->vlan) |
				       FIELD_PREP(BNXT_RE_GID_TPID, BNXT_RE_TPID_8100) |
				       BNXT_RE_GID_TAGGED);

	err = bnxt_re_exec(&rdev->rcfw, &call);
	if (err)
		return err;
	entry->id = le32_to_cpu(call.reply.id);
	entry->present = true;
	return 0;
}

/* An entry that firmware refuses to give up stays, to be used again or tried again. */
static void remove_from_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	int err = bnxt_re_destroy_id(&rdev->rcfw, BNXT_RE_OP_DELETE_GID, entry->id);

	/*
	 * If it stayed unnoticed, firmware would refuse its address from then on. No GID is added
	 * meanwhile, so the ID can't be another's yet.
	 */
	if (bnxt_re_cmd_unsure(err))
		bnxt_re_destroy_id(&rdev->rcfw, BNXT_RE_OP_DELETE_GID, entry->id);
	entry->present = err && !bnxt_re_cmd_unsure(err);
}

/*
 * When the port's MAC address changes, the core deletes its GIDs and adds them again, but an entry
 * that a QP holds stays. Firmware is known to take this command only for an untagged one.
 */
static void follow_mac(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry,
		       const struct bnxt_re_gid *wanted)
{
	struct bnxt_re_cmd_modify_gid cmd = {
		.hdr.opcode = BNXT_RE_OP_MODIFY_GID,
		.id = cpu_to_le16(entry->id),
	};

	if (entry->vlan != NO_VLAN || !memcmp(entry->smac, wanted->smac, ETH_ALEN))
		return;
	encode(wanted, cmd.gid, cmd.smac);
	/* With the old source address, the entry is still better than none. */
	if (!bnxt_re_exec(&rdev->rcfw, &BNXT_RE_CALL(cmd)))
		memcpy(entry->smac, wanted->smac, ETH_ALEN);
}

static bool is_same(const struct bnxt_re_gid *a, const struct bnxt_re_gid *b)
{
	return !memcmp(&a->gid, &b->gid, sizeof(a->gid)) && a->vlan == b->vlan;
}

static struct bnxt_re_gid *get(struct bnxt_re_dev *rdev, const struct bnxt_re_gid *wanted,
			       u16 stats_ctx)
{
	struct bnxt_re_gid *unused = NULL;
	int err;

	guard(mutex)(&rdev->gid_lock);
	for (u32 i = 0; i < rdev->hw.caps.max_gids; i++) {
		struct bnxt_re_gid *entry = &rdev->gids[i];

		if (entry->present && is_same(entry, wanted)) {
			follow_mac(rdev, entry, wanted);
			entry->users++;
			return entry;
		}
		if (!entry->present && !unused)
			unused = entry;
	}
	if (!unused)
		return ERR_PTR(-ENOSPC);

	*unused = *wanted;
	err = add_to_firmware(rdev, unused, stats_ctx);
	if (err)
		return ERR_PTR(err);
	unused->users = 1;
	return unused;
}

void bnxt_re_gid_put(struct bnxt_re_dev *rdev, struct bnxt_re_gid *entry)
{
	if (IS_ERR_OR_NULL(entry))
		return;
	guard(mutex)(&rdev->gid_lock);
	if (!--entry->users)
		remove_from_firmware(rdev, entry);
}

static struct bnxt_re_gid *first_present(struct bnxt_re_dev *rdev)
{
	lockdep_assert_held(&rdev->gid_lock);
	for (u32 i = 0; i < rdev->hw.caps.max_gids; i++)
		if (rdev->gids[i].present)
			return &rdev->gids[i];
	return NULL;
}

static struct bnxt_re_gid *get_link_local(struct bnxt_re_dev *rdev, u64 prefix, u16 stats_ctx)
{
	struct bnxt_re_gid wanted = {
		.gid.global.subnet_prefix = cpu_to_be64(prefix),
		.vlan = NO_VLAN,
	};

	addrconf_ifid_eui48(&wanted.gid.raw[8], rdev->netdev);
	memcpy(wanted.smac, rdev->netdev->dev_addr, ETH_ALEN);
	return get(rdev, &wanted, stats_ctx);
}

/* Holds the port's first GID, which P4's firmware won't delete while QP1 exists. */
struct bnxt_re_gid *bnxt_re_gid_get_first(struct bnxt_re_dev *rdev)
{
	scoped_guard(mutex, &rdev->gid_lock) {
		struct bnxt_re_gid *entry = first_present(rdev);

		if (entry) {
			entry->users++;
			return entry;
		}
	}
	/* The core has none while the interface changes its address or namespace. */
	return get_link_local(rdev, DEFAULT_PREFIX, 0);
}

/* For firmware, which wants a source GID even of a QP that has no path */
u16 bnxt_re_default_gid_id(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_gid *entry;

	guard(mutex)(&rdev->gid_lock);
	entry = first_present(rdev);
	return entry ? entry->id : 0;
}

/* Mirrored traffic has a GID of its own, so that the port's counters don't see it. */
struct bnxt_re_gid *bnxt_re_gid_get_mirror(struct bnxt_re_dev *rdev)
{
	return get_link_local(rdev, MIRROR_PREFIX,
			      FIELD_PREP(BNXT_RE_GID_STATS_ID, rdev->mirror_stats.id) |
			      BNXT_RE_GID_STATS_VALID);
}

int bnxt_re_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(attr->device);
	struct bnxt_re_gid wanted = { .gid = attr->gid }, *entry;
	int err;

	err = rdma_read_gid_l2_fields(attr, &wanted.vlan, NULL);
	if (err)
		return err;
	memcpy(wanted.smac, rdev->netdev->dev_addr, ETH_ALEN);

	entry = get(rdev, &wanted, 0);
	if (IS_ERR(entry))
		return PTR_ERR(entry);
	*context = entry;
	/* A new MAC address always comes with a new default GID. */
	bnxt_re_gsi_follow_mac(rdev, wanted.smac);
	return 0;
}

int bnxt_re_del_gid(const struct ib_gid_attr *attr, void **context)
{
	/* Whoever still holds the core's entry finds that it has nothing behind it. */
	bnxt_re_gid_put(to_bnxt_re_dev(attr->device), xchg(context, NULL));
	return 0;
}

int bnxt_re_gids_alloc(struct bnxt_re_dev *rdev)
{
	mutex_init(&rdev->gid_lock);
	rdev->gids = kcalloc(rdev->hw.caps.max_gids, sizeof(*rdev->gids), GFP_KERNEL);
	return rdev->gids ? 0 : -ENOMEM;
}

void bnxt_re_gids_free(struct bnxt_re_dev *rdev)
{
	for (u32 i = 0; i < rdev->hw.caps.max_gids; i++)
		if (rdev->gids[i].present)
			remove_from_firmware(rdev, &rdev->gids[i]);
	kfree(rdev->gids);
}
