// SPDX-License-Identifier: GPL-2.0
/* Commands that make, read and free extended statistics contexts */
#include "rcfw.h"

/* Firmware will write the context's counts to @mem once a second. */
int bnxt_re_fw_alloc_qp_stats(struct bnxt_re_dev *rdev, const struct bnxt_re_mem *mem,
			      struct bnxt_re_created *made)
{
	struct bnxt_re_cmd_alloc_qp_stats cmd = {
		.hdr.opcode = BNXT_RE_OP_ALLOC_QP_STATS,
		.addr = cpu_to_le64(mem->root),
		.period_ms = cpu_to_le32(MSEC_PER_SEC),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .brief = true,
						.undo = BNXT_RE_OP_FREE_QP_STATS);

	return bnxt_re_exec_create(rdev, &call, made);
}

int bnxt_re_fw_query_qp_stats(struct bnxt_re_dev *rdev, u32 id, struct bnxt_re_qp_stats_info *info)
{
	struct bnxt_re_cmd_id cmd = {
		.hdr.opcode = BNXT_RE_OP_QUERY_QP_STATS,
		.id = cpu_to_le32(id),
	};

	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd, .brief = true, .resp = info,
						.resp_size = sizeof(*info)));
}

u32 bnxt_re_fw_free_qp_stats(struct bnxt_re_dev *rdev, u32 id)
{
	struct bnxt_re_fw_object context = { .destroy = BNXT_RE_OP_FREE_QP_STATS, .id = id };

	return bnxt_re_destroy_object(rdev, context, false);
}
