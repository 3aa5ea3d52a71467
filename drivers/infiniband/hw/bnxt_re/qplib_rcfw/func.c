// SPDX-License-Identifier: GPL-2.0
/* Commands that start, stop and describe the function as a whole */
#include "channel.h"

/* The limits change with INITIALIZE_FW, so this is asked before it and after. */
int bnxt_re_fw_read_limits(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_FUNC };
	struct bnxt_re_func_info info;

	return bnxt_re_exec(rcfw, &BNXT_RE_CALL(cmd, .side = &info, .side_size = sizeof(info))) ?:
	       bnxt_re_caps_from_fw(&rcfw->hw->caps, &info);
}

int bnxt_re_fw_read_version(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_VERSION };
	struct bnxt_re_call call = BNXT_RE_CALL(cmd);
	int err = bnxt_re_exec(rcfw, &call);

	if (!err)
		memcpy(rcfw->hw->caps.fw_version, call.reply.version, sizeof(call.reply.version));
	return err;
}

/* @cmd is zero, or describes the context memory. */
int bnxt_re_fw_init(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_init_fw *cmd, u32 stats_ctx)
{
	const struct bnxt_re_caps *caps = &rcfw->hw->caps;
	int err;

	cmd->hdr.opcode = BNXT_RE_OP_INITIALIZE_FW;
	/* Each flag is a promise that the driver does its part. */
	cmd->hdr.flags = cpu_to_le16((caps->hw_retransmit ? BNXT_RE_INIT_HW_RETRANSMIT : 0) |
				     (caps->fast_modify ? BNXT_RE_INIT_FAST_MODIFY : 0) |
				     (caps->l2_owns_vfs ? BNXT_RE_INIT_L2_OWNS_VFS : 0) |
				     (caps->mirror ? BNXT_RE_INIT_MIRROR : 0));
	cmd->db_page_shift = cpu_to_le16(PAGE_SHIFT - BNXT_RE_PAGE_SHIFT);
	cmd->quotas.stats_ctx = cpu_to_le32(stats_ctx);

	err = bnxt_re_exec(rcfw, &BNXT_RE_CALL(*cmd));
	rcfw->initialized = !err || bnxt_re_cmd_unsure(err);
	return err;
}

void bnxt_re_fw_deinit(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_DEINITIALIZE_FW };

	if (rcfw->initialized && !bnxt_re_exec_destroy(rcfw, &BNXT_RE_CALL(cmd)))
		rcfw->initialized = false;
}

int bnxt_re_fw_set_vf_quotas(struct bnxt_re_rcfw *rcfw, u32 vfs)
{
	struct bnxt_re_cmd_set_resources cmd = { .hdr.opcode = BNXT_RE_OP_SET_FUNC_RESOURCES };

	bnxt_re_vf_quotas(&rcfw->hw->caps, vfs, &cmd.quotas);
	return bnxt_re_exec(rcfw, &BNXT_RE_CALL(cmd));
}
