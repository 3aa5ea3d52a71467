// SPDX-License-Identifier: GPL-2.0
/* The GID table and address handles */
#include "command.h"
#include "packet.h"

static gboolean same_entry(void *key, void *value, void *wanted)
{
	const struct gid *a = value, *b = wanted;

	return !memcmp(a->value, b->value, GID_BYTES) && a->vlan == b->vlan;
}

static gboolean same_gid(void *key, void *value, void *wanted)
{
	return !memcmp(((struct gid *)value)->value, wanted, GID_BYTES);
}

bool gid_is_ours(struct roce *roce, const u8 *gid)
{
	return g_hash_table_find(roce->objects[KIND_GID], same_gid, (void *)gid);
}

/* Returns false if the entry has been deleted since the route was set. */
bool route_add_source(struct roce *roce, struct route *route, u32 sgid)
{
	const struct gid *gid = object_find(roce, KIND_GID, sgid);

	if (!gid)
		return false;
	memcpy(route->sgid, gid->value, GID_BYTES);
	memcpy(route->smac, gid->mac, ETH_ALEN);
	route->tagged = gid->vlan & BNXT_RE_GID_TAGGED;
	route->vlan_tci = (route->vlan_tci & GENMASK(15, 13)) | (gid->vlan & BNXT_RE_GID_VLAN_ID);
	return true;
}

static void decode(struct gid *entry, const u8 *gid, const u16 *smac)
{
	for (int i = 0; i < GID_BYTES; i++)
		entry->value[i] = gid[GID_BYTES - 1 - i];
	for (int i = 0; i < ETH_ALEN; i++)
		entry->mac[i] = smac[i / 2] >> (i % 2 ? 0 : 8);
}

bool do_add_gid(struct command *cmd)
{
	const u16 tag = BNXT_RE_GID_TAGGED | FIELD_PREP(BNXT_RE_GID_TPID, BNXT_RE_TPID_8100);
	const struct bnxt_re_cmd_add_gid *req = &cmd->add_gid;
	struct gid entry = { .vlan = req->vlan }, *gid;
	struct roce *roce = cmd->roce;

	decode(&entry, req->gid, req->smac);
	if (!check(roce->nic, !req->vlan || (req->vlan & ~BNXT_RE_GID_VLAN_ID) == tag, "gid-vlan",
		   "VLAN word %#x", req->vlan))
		return false;
	if (g_hash_table_find(roce->objects[KIND_GID], same_entry, &entry)) {
		check(roce->nic, objects_excused(roce) || cmd->fault == PLAN_DELAY, "gid-duplicate",
		      "one entry serves both RoCE versions of a GID and VLAN");
		return command_refuse(cmd, BNXT_RE_STATUS_FAILED);
	}

	gid = command_create(cmd, KIND_GID, sizeof(*gid), object_pick_id(roce, KIND_GID));
	if (!gid)
		return false;
	entry.object = gid->object;
	*gid = entry;
	return true;
}

bool do_modify_gid(struct command *cmd)
{
	const struct bnxt_re_cmd_modify_gid *req = &cmd->modify_gid;
	struct gid *gid = command_object(cmd, KIND_GID, req->id);

	/* The stock driver switches an untagged entry's priority tag on and off. */
	if (!gid || !check(cmd->roce->nic, req->vlan == gid->vlan ||
			   !((req->vlan | gid->vlan) & BNXT_RE_GID_VLAN_ID), "gid-vlan",
			   "firmware is not known to move an entry to another VLAN"))
		return false;
	decode(gid, req->gid, req->smac);
	gid->vlan = req->vlan;
	return true;
}

bool do_delete_gid(struct command *cmd)
{
	struct gid *gid = command_object(cmd, KIND_GID, cmd->id.id);
	struct roce *roce = cmd->roce;

	if (!gid)
		return false;
	if (gen(roce) == CHIP_P4 && !gid->object.id && object_find(roce, KIND_QP, GSI_QPN)) {
		check(roce->nic, objects_excused(roce), "gid-zero",
		      "P4 keeps GID 0 for as long as QP1 exists");
		return command_refuse(cmd, BNXT_RE_STATUS_FAILED);
	}
	object_free(&gid->object);
	return true;
}

bool do_create_ah(struct command *cmd)
{
	const struct bnxt_re_cmd_create_ah *req = &cmd->create_ah;
	struct roce *roce = cmd->roce;
	struct ah *ah;

	/* The address may have gone away since the caller chose it. */
	if (!object_find(roce, KIND_GID, req->sgid) || !command_check_pd(cmd, req->pd) ||
	    !check(roce->nic, (req->flow & BNXT_RE_AH_VLAN) == BNXT_RE_AH_VLAN, "ah-vlan",
		   "an AH's own VLAN must be all ones") ||
	    !check(roce->nic, req->network == BNXT_RE_NET_ROCE_V1 ||
		   req->network == BNXT_RE_NET_IPV4 || req->network == BNXT_RE_NET_IPV6,
		   "network-type", "network type %u", req->network))
		return false;

	ah = command_create(cmd, KIND_AH, sizeof(*ah), object_pick_id(roce, KIND_AH));
	if (!ah)
		return false;
	ah->pd = req->pd;
	ah->sgid = req->sgid;
	ah->route.network = req->network;
	ah->route.hop_limit = req->hop_limit;
	ah->route.tos = req->traffic_class;
	ah->route.flow_label = FIELD_GET(BNXT_RE_AH_FLOW_LABEL, req->flow);
	memcpy(ah->route.dgid, req->dgid, GID_BYTES);
	memcpy(ah->route.dmac, req->dmac, ETH_ALEN);
	return true;
}

bool do_destroy_ah(struct command *cmd)
{
	struct object *ah = command_object(cmd, KIND_AH, cmd->id.id);

	if (ah)
		object_free(ah);
	return ah;
}
