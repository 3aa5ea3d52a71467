// SPDX-License-Identifier: GPL-2.0
/* Commands for the function as a whole */
#include "rcfw.h"

static int query_function(struct bnxt_re_dev *rdev, struct bnxt_re_func_info *info)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_FUNC };

	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd, .resp = info, .resp_size = sizeof(*info)));
}

/* Reads the feature bits. Before INITIALIZE_FW the limits may be 0, so that error is ignored. */
int bnxt_re_fw_read_features(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_func_info info;
	int err = query_function(rdev, &info);

	if (!err)
		bnxt_re_caps_from_fw(&rdev->caps, &info);
	return err;
}

int bnxt_re_fw_read_limits(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_func_info info;

	return query_function(rdev, &info) ?: bnxt_re_caps_from_fw(&rdev->caps, &info);
}

int bnxt_re_fw_read_version(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_VERSION };
	struct bnxt_re_call call = BNXT_RE_CALL(cmd);
	int err = bnxt_re_exec(rdev, &call);

	if (!err)
		memcpy(rdev->caps.fw_version, call.reply.version, sizeof(call.reply.version));
	return err;
}

static void describe_ctx_mem(struct bnxt_re_dev *rdev, struct bnxt_re_mem *const *tables,
			     struct bnxt_re_cmd_init_fw *cmd)
{
	bnxt_re_total_counts(&rdev->caps, &cmd->quotas.total);
	for (int i = 0; i < BNXT_RE_CTX_TABLES; i++) {
		cmd->shape[i] = FIELD_PREP(BNXT_RE_SHAPE_LEVELS, tables[i]->levels);
		cmd->root[i] = cpu_to_le64(tables[i]->root);
	}
}

/* Starts firmware's RoCE side. @tables is the context memory, or NULL if firmware has its own. */
int bnxt_re_fw_init(struct bnxt_re_dev *rdev, struct bnxt_re_mem *const *tables)
{
	const struct bnxt_re_caps *caps = &rdev->caps;
	struct bnxt_re_cmd_init_fw cmd = {
		.hdr.opcode = BNXT_RE_OP_INITIALIZE_FW,
		.db_page_shift = cpu_to_le16(PAGE_SHIFT - BNXT_RE_PAGE_SHIFT),
		.quotas.stats_ctx = cpu_to_le32(rdev->stats.id),
	};
	int err;

	/* Each flag turns on a feature that needs the driver's cooperation. */
	cmd.hdr.flags = cpu_to_le16((caps->hw_retransmit ? BNXT_RE_INIT_HW_RETRANSMIT : 0) |
				    (caps->fast_modify ? BNXT_RE_INIT_FAST_MODIFY : 0) |
				    (caps->l2_owns_vfs ? BNXT_RE_INIT_L2_OWNS_VFS : 0) |
				    (caps->mirror ? BNXT_RE_INIT_MIRROR : 0));
	if (tables)
		describe_ctx_mem(rdev, tables, &cmd);

	err = bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd));
	rdev->rcfw->initialized = !err || bnxt_re_cmd_unsure(err);
	rdev->func->initialized |= rdev->rcfw->initialized;
	return err;
}

static int send_deinit(struct bnxt_re_dev *rdev, bool quiet)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_DEINITIALIZE_FW };
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .insistent = true, .quiet = quiet,
						.brief = READ_ONCE(rdev->rcfw->in_doubt));
	int err = bnxt_re_exec_retry(rdev, &call);

	if (err)
		return err;
	rdev->func->initialized = false;
	bnxt_re_parking_stopped(rdev->func);
	return 0;
}

/* Stops firmware's RoCE side with whatever it still has. No other command is sent afterwards. */
int bnxt_re_fw_deinit(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	int err;

	if (!rcfw->initialized)
		return 0;
	if (rcfw->stop_sent)
		return -EIO;
	WRITE_ONCE(rcfw->stop_sent, true);
	bnxt_re_dev_degrade(rdev, BNXT_RE_FAILED, NULL);
	err = send_deinit(rdev, false);
	if (!err)
		rcfw->initialized = false;
	return err;
}

/* Whether bnxt_re_fw_deinit() has been sent, and has worked */
bool bnxt_re_fw_has_stopped(struct bnxt_re_dev *rdev)
{
	return rdev->rcfw->stop_sent && !rdev->rcfw->initialized;
}

/*
 * Stops firmware that an earlier IB device left running. It may have stopped already, so a refusal
 * isn't logged.
 */
int bnxt_re_fw_deinit_earlier(struct bnxt_re_dev *rdev)
{
	return send_deinit(rdev, true);
}

int bnxt_re_fw_set_vf_quotas(struct bnxt_re_dev *rdev, u32 vfs)
{
	struct bnxt_re_cmd_set_resources cmd = { .hdr.opcode = BNXT_RE_OP_SET_FUNC_RESOURCES };

	bnxt_re_vf_quotas(&rdev->caps, vfs, rdev->stats.id, &cmd.quotas);
	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd));
}

int bnxt_re_fw_start_mirror(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cmd_id cmd = {
		.hdr.opcode = BNXT_RE_OP_ROCE_MIRROR_CFG,
		.id = cpu_to_le32(BNXT_RE_MIRROR_ENABLE),
	};

	/* If it is carried out late, the same command with an ID of 0 undoes it. */
	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd, .lingers = true,
						.undo = BNXT_RE_OP_ROCE_MIRROR_CFG));
}

int bnxt_re_fw_stop_mirror(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cmd_id cmd = { .hdr.opcode = BNXT_RE_OP_ROCE_MIRROR_CFG };

	return bnxt_re_exec_retry(rdev, &BNXT_RE_CALL(cmd));
}
