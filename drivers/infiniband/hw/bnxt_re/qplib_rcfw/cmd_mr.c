// SPDX-License-Identifier: GPL-2.0
/* Commands for memory keys */
#include "rcfw.h"

int bnxt_re_fw_alloc_key(struct bnxt_re_dev *rdev, u32 pd, enum bnxt_re_key_type type, u8 flags,
			 u32 *key)
{
	struct bnxt_re_cmd_alloc_key cmd = {
		.hdr.opcode = BNXT_RE_OP_ALLOCATE_MRW,
		.type = type,
		.flags = flags,
		.pd = cpu_to_le32(pd),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DEALLOCATE_KEY,
						.undo_key = type);
	int err = bnxt_re_exec(rdev, &call);

	*key = le32_to_cpu(call.reply.id);
	return err;
}

/* This also ends the key's registration. */
u32 bnxt_re_fw_free_key(struct bnxt_re_dev *rdev, enum bnxt_re_key_type type, u32 key)
{
	struct bnxt_re_fw_object object = { BNXT_RE_OP_DEALLOCATE_KEY, type, key };

	return bnxt_re_destroy_object(rdev, object, false);
}

/* The same, but returns -EBUSY if firmware keeps the key. */
int bnxt_re_fw_try_free_key(struct bnxt_re_dev *rdev, enum bnxt_re_key_type type, u32 key,
			    u32 *ticket)
{
	struct bnxt_re_fw_object object = { BNXT_RE_OP_DEALLOCATE_KEY, type, key };

	return bnxt_re_try_destroy_object(rdev, object, ticket);
}

static void encode_region(const struct bnxt_re_caps *caps, const struct bnxt_re_mr_params *params,
			  struct bnxt_re_cmd_reg_mr *cmd)
{
	const struct bnxt_re_mem *mem = params->mem;

	cmd->hdr.opcode = BNXT_RE_OP_REGISTER_MR;
	if ((params->access & IB_ACCESS_RELAXED_ORDERING) && caps->relaxed_ordering)
		cmd->hdr.flags |= cpu_to_le16(BNXT_RE_REG_RELAXED);
	cmd->access = bnxt_re_access(params->access) |
		      (params->access & IB_ZERO_BASED ? BNXT_RE_ACCESS_ZERO_BASED : 0);
	cmd->iova = cpu_to_le64(params->iova);
	cmd->length = cpu_to_le64(params->length);
	cmd->table_shift = cpu_to_le16(BNXT_RE_PAGE_SHIFT);
	cmd->shape = FIELD_PREP(BNXT_RE_REG_LEVELS, mem ? mem->levels : 0) |
		     FIELD_PREP(BNXT_RE_REG_PAGE_SHIFT, mem ? mem->page_shift : BNXT_RE_PAGE_SHIFT);
	cmd->root = cpu_to_le64(mem ? mem->root : 0);
}

/* After a timeout firmware may still read the page table, which must then be put with @ticket. */
int bnxt_re_fw_register_mr(struct bnxt_re_dev *rdev, u32 key,
			   const struct bnxt_re_mr_params *params, u32 *ticket)
{
	struct bnxt_re_cmd_reg_mr cmd = { .key = cpu_to_le32(key) };
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .lingers = true);
	int err;

	encode_region(&rdev->caps, params, &cmd);
	err = bnxt_re_exec(rdev, &call);
	*ticket = call.ticket;
	return err;
}

/* Leaves the key allocated, for another registration. */
int bnxt_re_fw_deregister_mr(struct bnxt_re_dev *rdev, u32 key)
{
	struct bnxt_re_cmd_id cmd = {
		.hdr.opcode = BNXT_RE_OP_DEREGISTER_MR,
		.id = cpu_to_le32(key),
	};

	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd));
}

/* Allocates a key and registers it in one command, which needs the unified_mr capability. */
int bnxt_re_fw_create_mr(struct bnxt_re_dev *rdev, u32 pd, enum bnxt_re_key_type type,
			 const struct bnxt_re_mr_params *params, struct bnxt_re_created *made)
{
	struct bnxt_re_cmd_reg_mr cmd = {
		.hdr.flags = cpu_to_le16(BNXT_RE_REG_ALLOC_KEY),
		.key = cpu_to_le32(pd),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DEALLOCATE_KEY,
						.undo_key = type);

	encode_region(&rdev->caps, params, &cmd);
	return bnxt_re_exec_create(rdev, &call, made);
}
