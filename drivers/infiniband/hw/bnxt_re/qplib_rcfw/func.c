// SPDX-License-Identifier: GPL-2.0
/* Commands that start, stop and describe the function as a whole */
#include "channel.h"
#include "qplib_res/parking.h"

static int query_function(struct bnxt_re_rcfw *rcfw, struct bnxt_re_func_info *info)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_FUNC };

	return bnxt_re_exec(rcfw, &BNXT_RE_CALL(cmd, .side = info, .side_size = sizeof(*info)));
}

/* Before INITIALIZE_FW, firmware may have no limits to tell yet. */
int bnxt_re_fw_read_features(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_func_info info;
	int err = query_function(rcfw, &info);

	if (!err)
		bnxt_re_caps_from_fw(&rcfw->hw->caps, &info);
	return err;
}

int bnxt_re_fw_read_limits(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_func_info info;

	return query_function(rcfw, &info) ?: bnxt_re_caps_from_fw(&rcfw->hw->caps, &info);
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
	rcfw->hw->adapter->initialized |= rcfw->initialized;
	return err;
}

static int send_deinit(struct bnxt_re_rcfw *rcfw, bool quiet)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_DEINITIALIZE_FW };
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .insistent = true, .quiet = quiet,
						.brief = READ_ONCE(rcfw->in_doubt));
	int err = bnxt_re_exec_destroy(rcfw, &call);

	if (err)
		return err;
	rcfw->hw->adapter->initialized = false;
	bnxt_re_parking_stopped(rcfw->hw->adapter);
	return 0;
}

/* Stops firmware's RoCE side with whatever it still has. No other command is sent afterwards. */
int bnxt_re_fw_deinit(struct bnxt_re_rcfw *rcfw)
{
	int err;

	if (!rcfw->initialized)
		return 0;
	if (rcfw->stop_sent)
		return -EIO;
	WRITE_ONCE(rcfw->stop_sent, true);
	bnxt_re_rcfw_kill(rcfw, NULL);
	err = send_deinit(rcfw, false);
	rcfw->initialized = err;
	return err;
}

/* Stops what an earlier IB device has had to leave running. It may well have stopped already. */
int bnxt_re_fw_deinit_earlier(struct bnxt_re_rcfw *rcfw)
{
	return send_deinit(rcfw, true);
}

int bnxt_re_fw_set_vf_quotas(struct bnxt_re_rcfw *rcfw, u32 vfs, u32 stats_ctx)
{
	struct bnxt_re_cmd_set_resources cmd = { .hdr.opcode = BNXT_RE_OP_SET_FUNC_RESOURCES };

	bnxt_re_vf_quotas(&rcfw->hw->caps, vfs, stats_ctx, &cmd.quotas);
	return bnxt_re_exec(rcfw, &BNXT_RE_CALL(cmd));
}
