// SPDX-License-Identifier: GPL-2.0
/* MODIFY_QP: which fields firmware wants at each step of a QP's life, and their encoding */
#include <linux/if_vlan.h>
#include <rdma/ib_mad.h>

#include "rcfw.h"

#define PATH_BITS	(BNXT_RE_MOD_DGID | BNXT_RE_MOD_FLOW_LABEL | BNXT_RE_MOD_SGID | \
			 BNXT_RE_MOD_HOP_LIMIT | BNXT_RE_MOD_TRAFFIC_CLASS | BNXT_RE_MOD_DMAC | \
			 BNXT_RE_MOD_VLAN)

/* The fields of the command for each bit of enum ib_qp_attr_mask that has any */
static const u32 modify_fields[const_ilog2(IB_QP_DEST_QPN) + 1] = {
	[const_ilog2(IB_QP_STATE)] = BNXT_RE_MOD_STATE,
	[const_ilog2(IB_QP_ACCESS_FLAGS)] = BNXT_RE_MOD_ACCESS,
	[const_ilog2(IB_QP_PKEY_INDEX)] = BNXT_RE_MOD_PKEY,
	[const_ilog2(IB_QP_QKEY)] = BNXT_RE_MOD_QKEY,
	[const_ilog2(IB_QP_AV)] = PATH_BITS,
	[const_ilog2(IB_QP_PATH_MTU)] = BNXT_RE_MOD_MTU,
	[const_ilog2(IB_QP_TIMEOUT)] = BNXT_RE_MOD_TIMEOUT,
	[const_ilog2(IB_QP_RETRY_CNT)] = BNXT_RE_MOD_RETRIES,
	[const_ilog2(IB_QP_RNR_RETRY)] = BNXT_RE_MOD_RNR_RETRIES,
	[const_ilog2(IB_QP_MIN_RNR_TIMER)] = BNXT_RE_MOD_RNR_TIMER,
	[const_ilog2(IB_QP_RQ_PSN)] = BNXT_RE_MOD_RQ_PSN,
	[const_ilog2(IB_QP_SQ_PSN)] = BNXT_RE_MOD_SQ_PSN,
	[const_ilog2(IB_QP_MAX_QP_RD_ATOMIC)] = BNXT_RE_MOD_READS_OUT,
	[const_ilog2(IB_QP_MAX_DEST_RD_ATOMIC)] = BNXT_RE_MOD_READS_IN,
	[const_ilog2(IB_QP_DEST_QPN)] = BNXT_RE_MOD_DEST_QP,
};

static u32 fields_asked_for(const struct bnxt_re_caps *caps,
			    const struct bnxt_re_modify_params *change)
{
	unsigned long mask = change->mask & (BIT(ARRAY_SIZE(modify_fields)) - 1);
	u32 fields = 0;

	for (; mask; mask &= mask - 1)
		fields |= modify_fields[__ffs(mask)];
	/* With several lossless queues, a QP gets RoCE's default only if no class is sent. */
	if (caps->lossless_queues &&
	    !FIELD_GET(BNXT_RE_TOS_DSCP, change->attr.ah_attr.grh.traffic_class))
		fields &= ~BNXT_RE_MOD_TRAFFIC_CLASS;
	return fields;
}

/* Firmware insists on some fields in the two steps to RTS, and rejects others. */
static u32 apply_step_rules(const struct bnxt_re_caps *caps,
			    const struct bnxt_re_modify_params *change,
			    u32 fields, struct bnxt_re_cmd_hdr *hdr)
{
	bool to_rtr = bnxt_re_is_step(change, IB_QPS_INIT, IB_QPS_RTR);
	bool rc = change->type == BNXT_RE_QP_RC;

	if (to_rtr)
		fields |= BNXT_RE_MOD_MTU | BNXT_RE_MOD_SGID;
	/* Of the fields that it rejects on the way to RTS, verbs allow only this one. */
	else if (bnxt_re_is_step(change, IB_QPS_RTR, IB_QPS_RTS))
		fields &= ~BNXT_RE_MOD_RNR_TIMER;
	else
		return fields;
	if (!caps->fast_modify)
		return fields;

	/* With fast modifies on, firmware forgets what was set in INIT, so repeat it. */
	hdr->arg = change->type;
	if (rc)
		fields |= BNXT_RE_MOD_ACCESS;
	else if (change->type == BNXT_RE_QP_UD || change->type == BNXT_RE_QP_GSI)
		fields |= BNXT_RE_MOD_QKEY;
	if (to_rtr)
		fields |= BNXT_RE_MOD_PKEY;
	if (to_rtr && rc && change->uses_srq)
		hdr->flags = cpu_to_le16(BNXT_RE_MODIFY_USES_SRQ);
	if (!to_rtr && rc && caps->rnr_timer_at_rts)
		fields |= BNXT_RE_MOD_RNR_TIMER;
	return fields;
}

static u8 encode_qp_access(const struct bnxt_re_caps *caps, int access)
{
	/* Without local write, an RC QP can't receive. */
	u8 bits = bnxt_re_access(access & IB_ACCESS_REMOTE_ATOMIC) | BNXT_RE_ACCESS_LOCAL_WRITE;

	if (access & IB_ACCESS_REMOTE_READ)
		bits |= caps->qp_access_swapped ? BNXT_RE_P5_QP_REMOTE_READ :
						  BNXT_RE_ACCESS_REMOTE_READ;
	if (access & IB_ACCESS_REMOTE_WRITE)
		bits |= caps->qp_access_swapped ? BNXT_RE_P5_QP_REMOTE_WRITE :
						  BNXT_RE_ACCESS_REMOTE_WRITE;
	return bits;
}

static void encode_qp_address(struct bnxt_re_dev *rdev, const struct bnxt_re_modify_params *change,
			      struct bnxt_re_cmd_modify_qp *cmd)
{
	const struct rdma_ah_attr *ah = &change->attr.ah_attr;
	u8 tos = bnxt_re_path_tos(rdev, ah, change->network);

	memcpy(cmd->path.dgid, ah->grh.dgid.raw, sizeof(cmd->path.dgid));
	memcpy(cmd->path.dmac, ah->roce.dmac, sizeof(cmd->path.dmac));
	cmd->path.flow_label = cpu_to_le32(ah->grh.flow_label & BNXT_RE_AH_FLOW_LABEL);
	cmd->path.hop_limit = ah->grh.hop_limit;
	/* A QP takes the DSCP alone, where an address handle takes the whole byte. */
	cmd->path.traffic_class = FIELD_GET(BNXT_RE_TOS_DSCP, tos);
	cmd->vlan_tci = le16_encode_bits(change->vlan & VLAN_VID_MASK, VLAN_VID_MASK) |
			le16_encode_bits(ah->sl & 7, VLAN_PRIO_MASK);
}

/* @value if firmware is to look at that field, or else 0 */
static u32 value_if(u32 fields, u32 field, u32 value)
{
	return fields & field ? value : 0;
}

static void encode_qp_attributes(const struct bnxt_re_caps *caps,
				 const struct bnxt_re_modify_params *change, u32 fields,
				 struct bnxt_re_cmd_modify_qp *cmd)
{
	const struct ib_qp_attr *attr = &change->attr;
	struct bnxt_re_qp_path *path = &cmd->path;

	cmd->mask = cpu_to_le32(fields);
	cmd->state = FIELD_PREP(BNXT_RE_STATE_NETWORK, change->network) |
		     value_if(fields, BNXT_RE_MOD_STATE, attr->qp_state);
	cmd->access = value_if(fields, BNXT_RE_MOD_ACCESS,
			       encode_qp_access(caps, attr->qp_access_flags));
	cmd->pkey = cpu_to_le16(value_if(fields, BNXT_RE_MOD_PKEY, IB_DEFAULT_PKEY_FULL));
	cmd->qkey = cpu_to_le32(value_if(fields, BNXT_RE_MOD_QKEY, attr->qkey));

	path->sgid = cpu_to_le16(change->sgid);
	path->mtu = value_if(fields, BNXT_RE_MOD_MTU,
			     FIELD_PREP(BNXT_RE_PATH_MTU, attr->path_mtu - IB_MTU_256));
	path->timeout = value_if(fields, BNXT_RE_MOD_TIMEOUT, attr->timeout);
	path->retries = value_if(fields, BNXT_RE_MOD_RETRIES, attr->retry_cnt);
	path->rnr_retries = value_if(fields, BNXT_RE_MOD_RNR_RETRIES, attr->rnr_retry);
	path->rnr_timer = value_if(fields, BNXT_RE_MOD_RNR_TIMER, attr->min_rnr_timer);
	path->rq_psn = cpu_to_le32(value_if(fields, BNXT_RE_MOD_RQ_PSN, attr->rq_psn));
	path->sq_psn = cpu_to_le32(value_if(fields, BNXT_RE_MOD_SQ_PSN, attr->sq_psn));
	path->dest_qp = cpu_to_le32(value_if(fields, BNXT_RE_MOD_DEST_QP, attr->dest_qp_num));
	/* Firmware rejects a depth of 0. */
	path->orrq_entries = value_if(fields, BNXT_RE_MOD_READS_OUT,
				      bnxt_re_orrq_entries(attr->max_rd_atomic ?: 1));
	path->irrq_entries = value_if(fields, BNXT_RE_MOD_READS_IN,
				      bnxt_re_irrq_entries(attr->max_dest_rd_atomic ?: 1));

	if (change->mask & IB_QP_RATE_LIMIT) {
		cmd->mask2 = cpu_to_le32(BNXT_RE_MOD2_RATE_LIMIT);
		cmd->rate_limit = cpu_to_le32(attr->rate_limit);
	}
}

/* Adds what every modify carries, whatever its mask says. */
static int exec_modify(struct bnxt_re_dev *rdev, u32 id, const struct bnxt_re_qp_layout *layout,
		       struct bnxt_re_call *call)
{
	struct bnxt_re_cmd_modify_qp *cmd = call->cmd;

	cmd->hdr.opcode = BNXT_RE_OP_MODIFY_QP;
	cmd->id = cpu_to_le32(id);
	cmd->path.sq_slots = cpu_to_le32(layout->sq.slots);
	cmd->path.sq_sges = cpu_to_le16(layout->sq.max_sge);
	cmd->path.rq_slots = cpu_to_le32(layout->rq.slots);
	cmd->path.rq_sges = cpu_to_le16(layout->rq.max_sge);
	cmd->path.inline_bytes = cpu_to_le32(layout->max_inline);
	return bnxt_re_exec(rdev, call);
}

/* After a change of the rate limit, @has_shaper says whether firmware can enforce it. */
int bnxt_re_fw_modify_qp(struct bnxt_re_dev *rdev, const struct bnxt_re_modify_params *change,
			 bool *has_shaper)
{
	const struct bnxt_re_caps *caps = &rdev->caps;
	struct bnxt_re_cmd_modify_qp cmd = {};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd);
	u32 fields;
	int err;

	fields = apply_step_rules(caps, change, fields_asked_for(caps, change), &cmd.hdr);
	encode_qp_attributes(caps, change, fields, &cmd);
	if (change->mask & IB_QP_AV)
		encode_qp_address(rdev, change, &cmd);
	err = exec_modify(rdev, change->id, change->layout, &call);
	if (!err && (change->mask & IB_QP_RATE_LIMIT))
		*has_shaper = call.reply.shaper & BNXT_RE_SHAPER_FOUND;
	return err;
}

int bnxt_re_fw_set_qp_dscp(struct bnxt_re_dev *rdev, u32 id, const struct bnxt_re_qp_layout *layout,
			   u8 dscp)
{
	struct bnxt_re_cmd_modify_qp cmd = {
		.mask = cpu_to_le32(BNXT_RE_MOD_DSCP),
		.path.tos = FIELD_PREP(BNXT_RE_TOS_DSCP, dscp),
	};

	return exec_modify(rdev, id, layout, &BNXT_RE_CALL(cmd));
}

/* Moves a QP into an extended statistics context. It waits only briefly. */
int bnxt_re_fw_set_qp_stats(struct bnxt_re_dev *rdev, u32 id,
			    const struct bnxt_re_qp_layout *layout, u32 context)
{
	struct bnxt_re_cmd_modify_qp cmd = {
		.mask2 = cpu_to_le32(BNXT_RE_MOD2_QP_STATS),
		.qp_stats = cpu_to_le32(context),
	};

	return exec_modify(rdev, id, layout, &BNXT_RE_CALL(cmd, .brief = true));
}
