// SPDX-License-Identifier: GPL-2.0
/* Commands for CQs and SRQs */
#include "rcfw.h"

int bnxt_re_fw_create_cq(struct bnxt_re_dev *rdev, const struct bnxt_re_ring_params *params,
			 u32 coalescing, struct bnxt_re_created *made)
{
	struct bnxt_re_cmd_create_cq cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_CQ,
		.hdr.flags = cpu_to_le16(coalescing ? BNXT_RE_CQ_COALESCE : 0),
		.handle = cpu_to_le64(params->handle),
		.nq = cpu_to_le32(params->nq & BNXT_RE_CQ_NQ),
		.dpi = cpu_to_le32(params->dpi),
		.depth = cpu_to_le32(params->depth),
		.shape = le32_encode_bits(params->mem->levels, BNXT_RE_RING_LEVELS),
		.root = cpu_to_le64(params->mem->root),
		.coalescing = cpu_to_le32(coalescing),
	};

	return bnxt_re_exec_create(rdev, &BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DESTROY_CQ), made);
}

/* After a timeout the chip may still switch to @mem, which must then be put with @ticket. */
int bnxt_re_fw_resize_cq(struct bnxt_re_dev *rdev, u32 id, const struct bnxt_re_mem *mem, u32 depth,
			 u32 *ticket)
{
	struct bnxt_re_cmd_resize_cq cmd = {
		.hdr.opcode = BNXT_RE_OP_RESIZE_CQ,
		.id = cpu_to_le32(id),
		.shape = le32_encode_bits(mem->levels, BNXT_RE_RING_LEVELS) |
			 le32_encode_bits(depth, BNXT_RE_RESIZE_DEPTH),
		.root = cpu_to_le64(mem->root),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .lingers = true);
	int err = bnxt_re_exec(rdev, &call);

	*ticket = call.ticket;
	return err;
}

u32 bnxt_re_fw_destroy_cq(struct bnxt_re_dev *rdev, u32 id)
{
	struct bnxt_re_fw_object cq = { .destroy = BNXT_RE_OP_DESTROY_CQ, .id = id };

	return bnxt_re_destroy_object(rdev, cq, false);
}

int bnxt_re_fw_create_srq(struct bnxt_re_dev *rdev, const struct bnxt_re_ring_params *params,
			  u32 pd, struct bnxt_re_created *made)
{
	struct bnxt_re_cmd_create_srq cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_SRQ,
		.handle = cpu_to_le64(params->handle),
		.nq = cpu_to_le16(params->nq),
		.dpi = cpu_to_le32(params->dpi),
		.pd = cpu_to_le32(pd),
		.depth = cpu_to_le16(params->depth),
		.shape = le16_encode_bits(params->mem->levels, BNXT_RE_RING_LEVELS),
		.root = cpu_to_le64(params->mem->root),
	};

	return bnxt_re_exec_create(rdev, &BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DESTROY_SRQ), made);
}

int bnxt_re_fw_query_srq(struct bnxt_re_dev *rdev, u32 id, u32 *limit)
{
	struct bnxt_re_srq_info info;
	int err = bnxt_re_exec_query(rdev, BNXT_RE_OP_QUERY_SRQ, id, &info, sizeof(info));

	if (!err)
		*limit = le16_to_cpu(info.limit);
	return err;
}

u32 bnxt_re_fw_destroy_srq(struct bnxt_re_dev *rdev, u32 id)
{
	struct bnxt_re_fw_object srq = { .destroy = BNXT_RE_OP_DESTROY_SRQ, .id = id };

	return bnxt_re_destroy_object(rdev, srq, false);
}
