// SPDX-License-Identifier: GPL-2.0
/*
 * Commands for GIDs and address handles. The core changes GIDs with its locks held, at times RTNL,
 * so those commands wait only briefly.
 */
#include <linux/unaligned.h>

#include "rcfw.h"

static void encode_gid(const struct bnxt_re_gid_params *params, u8 *gid, __le16 *smac)
{
	for (int i = 0; i < sizeof(params->gid); i++)
		gid[i] = params->gid.raw[sizeof(params->gid) - 1 - i];
	for (int i = 0; i < ETH_ALEN / 2; i++)
		smac[i] = cpu_to_le16(get_unaligned_be16(&params->smac[2 * i]));
}

static __le16 encode_gid_vlan(u16 vlan)
{
	if (vlan == BNXT_RE_NO_VLAN)
		return 0;
	return cpu_to_le16(FIELD_PREP(BNXT_RE_GID_VLAN_ID, vlan) |
			   FIELD_PREP(BNXT_RE_GID_TPID, BNXT_RE_TPID_8100) | BNXT_RE_GID_TAGGED);
}

/* The GID's traffic is counted in @stats, or in the port's context if that is NULL. */
int bnxt_re_fw_add_gid(struct bnxt_re_dev *rdev, const struct bnxt_re_gid_params *params,
		       const struct bnxt_re_stats_ctx *stats, u32 *id)
{
	struct bnxt_re_cmd_add_gid cmd = {
		.hdr.opcode = BNXT_RE_OP_ADD_GID,
		.vlan = encode_gid_vlan(params->vlan),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .brief = true, .undo = BNXT_RE_OP_DELETE_GID);
	int err;

	encode_gid(params, cmd.gid, cmd.smac);
	if (stats)
		cmd.stats_ctx = cpu_to_le16(FIELD_PREP(BNXT_RE_GID_STATS_ID, stats->id) |
					    BNXT_RE_GID_STATS_VALID);
	err = bnxt_re_exec(rdev, &call);
	*id = le32_to_cpu(call.reply.id);
	return err;
}

int bnxt_re_fw_modify_gid(struct bnxt_re_dev *rdev, u16 id, const struct bnxt_re_gid_params *params)
{
	struct bnxt_re_cmd_modify_gid cmd = {
		.hdr.opcode = BNXT_RE_OP_MODIFY_GID,
		.vlan = encode_gid_vlan(params->vlan),
		.id = cpu_to_le16(id),
	};

	encode_gid(params, cmd.gid, cmd.smac);
	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd, .brief = true));
}

int bnxt_re_fw_delete_gid(struct bnxt_re_dev *rdev, u16 id)
{
	struct bnxt_re_cmd_id cmd = { .hdr.opcode = BNXT_RE_OP_DELETE_GID, .id = cpu_to_le32(id) };

	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd, .brief = true));
}

/* A device that is stopping can't try again later, so this waits in full and repeats a refusal. */
int bnxt_re_fw_delete_gid_at_stop(struct bnxt_re_dev *rdev, u16 id)
{
	struct bnxt_re_cmd_id cmd = { .hdr.opcode = BNXT_RE_OP_DELETE_GID, .id = cpu_to_le32(id) };
	/* The reaper doesn't know GIDs, so the channel doesn't take this for a destroy. */
	bool insistent = READ_ONCE(rdev->state) == BNXT_RE_DESTROY_ONLY;

	return bnxt_re_exec_retry(rdev, &BNXT_RE_CALL(cmd, .insistent = insistent));
}

/*
 * A path without a DSCP gets the port's. Nothing says that firmware would choose that over a 0,
 * and with a 0 the traffic would leave its lossless class.
 */
u8 bnxt_re_path_tos(struct bnxt_re_dev *rdev, const struct rdma_ah_attr *path, u8 network)
{
	u8 tos = path->grh.traffic_class;

	if ((tos & BNXT_RE_TOS_DSCP) || network == BNXT_RE_NET_ROCE_V1)
		return tos;
	return tos | FIELD_PREP(BNXT_RE_TOS_DSCP, READ_ONCE(rdev->port_dscp));
}

int bnxt_re_fw_create_ah(struct bnxt_re_dev *rdev, const struct bnxt_re_ah_params *params,
			 bool atomic, struct bnxt_re_created *made)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(params->attr);
	struct bnxt_re_cmd_create_ah cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_AH,
		.pd = cpu_to_le32(params->pd),
		.network = params->network,
		.sgid = cpu_to_le16(params->sgid),
		.hop_limit = grh->hop_limit,
		.traffic_class = bnxt_re_path_tos(rdev, params->attr, params->network),
		/* The VLAN is the GID's, and this field has to be all ones. */
		.flow = cpu_to_le32(FIELD_PREP(BNXT_RE_AH_FLOW_LABEL, grh->flow_label) |
				    BNXT_RE_AH_VLAN),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .atomic = atomic,
						.undo = BNXT_RE_OP_DESTROY_AH);

	memcpy(cmd.dgid, grh->dgid.raw, sizeof(cmd.dgid));
	memcpy(cmd.dmac, params->attr->roce.dmac, sizeof(cmd.dmac));
	return bnxt_re_exec_create(rdev, &call, made);
}

u32 bnxt_re_fw_destroy_ah(struct bnxt_re_dev *rdev, u32 id, bool atomic)
{
	struct bnxt_re_fw_object ah = { .destroy = BNXT_RE_OP_DESTROY_AH, .id = id };

	return bnxt_re_destroy_object(rdev, ah, atomic);
}
