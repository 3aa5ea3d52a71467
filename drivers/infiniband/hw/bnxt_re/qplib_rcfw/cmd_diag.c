// SPDX-License-Identifier: GPL-2.0
/* Commands that only read: statistics, and the chip's own record of an object */
#include "rcfw.h"

int bnxt_re_fw_query_errors(struct bnxt_re_dev *rdev, struct bnxt_re_err_stats *stats)
{
	return bnxt_re_exec_query(rdev, BNXT_RE_OP_QUERY_ROCE_STATS, 0, stats, sizeof(*stats));
}

/* Asks about @func, which is of the same card. Returns how many values there are, or an error. */
int bnxt_re_fw_query_ext_stats(struct bnxt_re_dev *rdev, const struct bnxt_re_func *func,
			       struct bnxt_re_ext_stats *stats)
{
	int words = rdev->caps.p7_stats ? BNXT_RE_EXT_STATS : BNXT_RE_EXT_PAYLOAD_CUT;
	size_t size = sizeof(stats->hdr) + words * sizeof(*stats->value);
	u32 function = PCI_FUNC(func->pdev->devfn);
	struct bnxt_re_cmd_id cmd = {
		.hdr.opcode = BNXT_RE_OP_QUERY_ROCE_STATS_EXT,
		.hdr.flags = cpu_to_le16(BNXT_RE_STATS_BY_FUNCTION),
	};

	if (rdev->caps.vf)
		function = FIELD_PREP(BNXT_RE_STATS_VF, function) | BNXT_RE_STATS_VF_VALID;
	cmd.id = cpu_to_le32(function);
	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd, .resp = stats, .resp_size = size)) ?: words;
}

size_t bnxt_re_fw_context_size(struct bnxt_re_dev *rdev, enum bnxt_re_context_type type)
{
	static const u16 sizes[][BNXT_RE_CONTEXT_SRQ + 1] = {
		[BNXT_RE_P5] = { 1088, 128, 128, 192 },
		[BNXT_RE_P7] = { 1088, 192, 192, 192 },
	};

	return sizes[rdev->caps.gen][type];
}

/* Fills bnxt_re_fw_context_size() bytes of @buf. It waits only briefly. */
int bnxt_re_fw_read_context(struct bnxt_re_dev *rdev, enum bnxt_re_context_type type, u32 id,
			    void *buf)
{
	size_t size = bnxt_re_fw_context_size(rdev, type);
	struct bnxt_re_cmd_read_context cmd = {
		.hdr.opcode = BNXT_RE_OP_READ_CONTEXT,
		.id = cpu_to_le32(id),
		.type = type,
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .brief = true, .resp = buf, .resp_size = size);

	return bnxt_re_exec(rdev, &call);
}
