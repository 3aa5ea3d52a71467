// SPDX-License-Identifier: GPL-2.0
/*
 * Commands for congestion control. From P5 on they are wrapped in type-length-value (TLV) records.
 * Callers use that form on every chip, and on P4 only its base member is sent.
 */
#include "rcfw.h"

#define ECN_CAPABLE	1

int bnxt_re_fw_query_cc(struct bnxt_re_dev *rdev, struct bnxt_re_cc_info_tlv *info)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_ROCE_CC };
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .resp = info, .resp_size = sizeof(*info));

	memset(info, 0, sizeof(*info));
	if (!rdev->caps.cc_tlvs) {
		call.resp = &info->base;
		call.resp_size = sizeof(info->base);
	}
	return bnxt_re_exec(rdev, &call);
}

/* The caller fills in the masks and the settings. */
int bnxt_re_fw_modify_cc(struct bnxt_re_dev *rdev, struct bnxt_re_cmd_modify_cc_tlv *cmd)
{
	cmd->base.hdr.opcode = BNXT_RE_OP_MODIFY_ROCE_CC;
	if (!rdev->caps.cc_tlvs)
		return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd->base));

	/* Inside a wrapper, firmware takes this length in bytes. */
	cmd->base.hdr.units = sizeof(cmd->base);
	cmd->tlv = (struct bnxt_re_tlv) {
		.marker = cpu_to_le16(BNXT_RE_TLV_MARKER),
		.flags = BNXT_RE_TLV_REQUIRED | BNXT_RE_TLV_MORE,
		.type = cpu_to_le16(BNXT_RE_TLV_COMMAND),
		.length = cpu_to_le16(sizeof(cmd->base)),
		.units = sizeof(*cmd) / BNXT_RE_CMD_UNIT,
	};
	cmd->ext_tlv = (struct bnxt_re_tlv) {
		.marker = cpu_to_le16(BNXT_RE_TLV_MARKER),
		.flags = BNXT_RE_TLV_REQUIRED,
		.type = cpu_to_le16(BNXT_RE_TLV_MODIFY_CC_EXT),
		.length = cpu_to_le16(sizeof(cmd->ext_mask) + sizeof(cmd->ext)),
	};
	return bnxt_re_exec(rdev, &BNXT_RE_CALL(*cmd));
}

int bnxt_re_fw_switch_cc(struct bnxt_re_dev *rdev, bool on)
{
	struct bnxt_re_cmd_modify_cc_tlv cmd = {
		.base.mask = cpu_to_le32(BNXT_RE_CC_ENABLE | BNXT_RE_CC_ECN),
		.base.enable = on,
		.base.tos = on ? ECN_CAPABLE : 0,
	};

	return bnxt_re_fw_modify_cc(rdev, &cmd);
}
