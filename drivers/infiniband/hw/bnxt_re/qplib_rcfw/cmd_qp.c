// SPDX-License-Identifier: GPL-2.0
/* Commands that make, query and destroy QPs */
#include "rcfw.h"

/* The size of the inbound read request queue (IRRQ). The outbound one (ORRQ) follows it. */
static size_t irrq_bytes(const struct bnxt_re_caps *caps)
{
	return PAGE_ALIGN(bnxt_re_irrq_entries(caps->max_reads) * BNXT_RE_READ_ENTRY_SIZE);
}

/* How much contiguous memory the chip needs to keep track of an RC QP's reads and atomics */
size_t bnxt_re_fw_read_queues_size(const struct bnxt_re_caps *caps)
{
	return irrq_bytes(caps) + bnxt_re_orrq_entries(caps->max_reads) * BNXT_RE_READ_ENTRY_SIZE;
}

static u32 encode_qp_flags(const struct bnxt_re_caps *caps, const struct bnxt_re_qp_params *params)
{
	if (params->type == BNXT_RE_QP_RAW_GSI)
		return BNXT_RE_QP_RESERVED_LKEY;
	return (params->physical ? BNXT_RE_QP_RESERVED_LKEY | BNXT_RE_QP_FAST_REG : 0) |
	       (params->rq ? 0 : BNXT_RE_QP_USES_SRQ) |
	       (params->signal_all ? BNXT_RE_QP_SIGNAL_ALL : 0) |
	       (params->layout->variable ? BNXT_RE_QP_VARIABLE_WQE : 0) |
	       (caps->ext_stats ? BNXT_RE_QP_EXT_STATS : 0);
}

static void encode_qp_queues(const struct bnxt_re_qp_params *params,
			     struct bnxt_re_cmd_create_qp *cmd)
{
	const struct bnxt_re_qp_layout *layout = params->layout;

	cmd->send_cq = cpu_to_le32(params->send_cq);
	cmd->sq_size = cpu_to_le32(layout->sq.size);
	cmd->sq_sges = cpu_to_le16(layout->sq.max_sge);
	cmd->sq_shape = FIELD_PREP(BNXT_RE_SHAPE_LEVELS, params->sq->levels);
	cmd->sq_root = cpu_to_le64(params->sq->root);

	cmd->recv_cq = cpu_to_le32(params->recv_cq);
	if (!params->rq) {
		cmd->srq = cpu_to_le32(params->srq);
		return;
	}
	cmd->rq_size = cpu_to_le32(layout->rq.size);
	/* Firmware takes the ring's stride from this, so it may exceed what was asked for. */
	cmd->rq_sges = cpu_to_le16(layout->rq.wqe_slots - BNXT_RE_HDR_SLOTS);
	cmd->rq_shape = FIELD_PREP(BNXT_RE_SHAPE_LEVELS, params->rq->levels);
	cmd->rq_root = cpu_to_le64(params->rq->root);
}

int bnxt_re_fw_create_qp(struct bnxt_re_dev *rdev, const struct bnxt_re_qp_params *params,
			 struct bnxt_re_created *made)
{
	struct bnxt_re_cmd_create_qp cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_QP,
		.handle = cpu_to_le64(params->handle),
		.flags = cpu_to_le32(encode_qp_flags(&rdev->caps, params)),
		.type = params->type,
		.pd = cpu_to_le32(params->pd),
		.dpi = cpu_to_le32(params->dpi),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DESTROY_QP);

	encode_qp_queues(params, &cmd);
	if (params->reads) {
		cmd.irrq = cpu_to_le64(params->reads->root);
		cmd.orrq = cpu_to_le64(params->reads->root + irrq_bytes(&rdev->caps));
	}
	if (params->type == BNXT_RE_QP_RAW_GSI) {
		cmd.hdr.opcode = BNXT_RE_OP_CREATE_QP1;
		call.size = offsetof(typeof(cmd), irrq);
	}
	return bnxt_re_exec_create(rdev, &call, made);
}

/* Fills in only what the chip changes by itself: the state and the two PSNs. */
int bnxt_re_fw_query_qp(struct bnxt_re_dev *rdev, u32 id, struct ib_qp_attr *attr)
{
	struct bnxt_re_qp_info info;
	int err = bnxt_re_exec_query(rdev, BNXT_RE_OP_QUERY_QP, id, &info, sizeof(info));

	if (err)
		return err;
	attr->qp_state = min_t(u8, info.state & BNXT_RE_STATE, IB_QPS_ERR);
	attr->rq_psn = le32_to_cpu(info.path.rq_psn) & BNXT_RE_PSN_MASK;
	attr->sq_psn = le32_to_cpu(info.path.sq_psn) & BNXT_RE_PSN_MASK;
	return 0;
}

u32 bnxt_re_fw_destroy_qp(struct bnxt_re_dev *rdev, u32 id)
{
	struct bnxt_re_fw_object qp = { .destroy = BNXT_RE_OP_DESTROY_QP, .id = id };

	return bnxt_re_destroy_object(rdev, qp, false);
}
