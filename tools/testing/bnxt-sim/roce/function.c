// SPDX-License-Identifier: GPL-2.0
/* Commands that concern the whole function */
#include "command.h"
#include "hsi/wqe.h"
#include "memory.h"
#include "qp_stats.h"
#include "stat_ctx.h"

#define BASE_SRQS	4096

static u16 cap_bit(struct roce *roce, enum setting cap, u16 bit)
{
	return roce->cap[cap] ? bit : 0;
}

static void fill_capabilities(struct roce *roce, struct bnxt_re_func_info *info)
{
	info->caps = aggregation_caps(roce) | cap_bit(roce, SET_EXT_STATS, BNXT_RE_CAP_EXT_STATS) |
		     cap_bit(roce, SET_UNIFIED_MR, BNXT_RE_CAP_UNIFIED_MR) |
		     cap_bit(roce, SET_HW_RETRANSMIT,
			     BNXT_RE_CAP_REQ_RETRANSMIT | BNXT_RE_CAP_RESP_RETRANSMIT);
	info->caps2 = cap_bit(roce, SET_FAST_MODIFY, BNXT_RE_CAP2_FAST_MODIFY) |
		      cap_bit(roce, SET_CQ_COALESCING, BNXT_RE_CAP2_CQ_COALESCING) |
		      cap_bit(roce, SET_RELAXED_ORDERING, BNXT_RE_CAP2_RELAXED_ORDERING) |
		      cap_bit(roce, SET_MORE_SRQS, BNXT_RE_CAP2_MORE_SRQS) |
		      cap_bit(roce, SET_CC_DEFAULTS, BNXT_RE_CAP2_CC_DEFAULTS) |
		      cap_bit(roce, SET_RATE_LIMIT, BNXT_RE_CAP2_RATE_LIMIT) |
		      cap_bit(roce, SET_RNR_TIMER_AT_RTS, BNXT_RE_CAP2_RNR_TIMER_AT_RTS) |
		      cap_bit(roce, SET_MSN_TABLE, FIELD_PREP(BNXT_RE_CAP2_RETRANSMIT_TABLE,
							      BNXT_RE_TABLE_HOST_MSN));

	if (has_qp_stats(roce))
		info->ext_caps = BNXT_RE_EXT_CAP_QP_STATS;
	if (roce->cap[SET_MORE_SRQS] && info->srqs > BASE_SRQS) {
		info->more_srqs = info->srqs - BASE_SRQS;
		info->srqs = BASE_SRQS;
	}
	if (roce->cap[SET_RATE_LIMIT]) {
		info->min_rate = MIN_RATE;
		info->max_rate = MAX_RATE;
	}
}

/* Features and the doorbells' place stay true, since no driver could tell if they were not. */
static void garble_limits(struct command *cmd, struct bnxt_re_func_info *info)
{
	const struct bnxt_re_func_info truth = *info;
	struct roce *roce = cmd->roce;

	command_garble(cmd, info, sizeof(*info));
	/* A P4 PF needs its limits early, to size the context memory. */
	if (!roce->initialized && !roce->cap[SET_EARLY_LIMITS] &&
	    (gen(roce) != CHIP_P4 || roce->nic->chip->vf))
		memset(info, 0, sizeof(*info));
	info->caps = truth.caps;
	info->caps2 = truth.caps2;
	info->ext_caps = truth.ext_caps;
	info->l2_db_pages = truth.l2_db_pages;
	memcpy(info->tqm_bytes_per_qp, truth.tqm_bytes_per_qp, BNXT_RE_TQM_RINGS);
}

bool do_query_function(struct command *cmd)
{
	struct roce *roce = cmd->roce;
	const struct chip *chip = roce->nic->chip;
	struct bnxt_re_func_info info = {
		.mr_bytes = MAX_MR_BYTES,
		/* QP1 is not counted. */
		.qps = object_limit(roce, KIND_QP) - 1,
		.qp_depth = 0x8000,
		.cqs = object_limit(roce, KIND_CQ),
		.cq_depth = MAX_CQ_DEPTH,
		.pds = MAX_PDS,
		.sges = BNXT_RE_STATIC_SGES,
		.srq_sges = roce->cap[SET_SRQ_SGES],
		/* More than MODIFY_QP can express */
		.reads_in = MAX_READS + 2,
		.reads_out = MAX_READS + 2,
		.mrs = object_limit(roce, KIND_KEY),
		.mws = object_limit(roce, KIND_KEY),
		.raw_qps = 1,
		.ahs = object_limit(roce, KIND_AH),
		.srq_depth = 0x8000,
		.pkeys = 1,
		.inline_bytes = BNXT_RE_STATIC_SGES * BNXT_RE_SLOT_SIZE,
		.l2_db_pages = chip->roce_db_offset / NIC_PAGE_SIZE - 1,
		.srqs = object_limit(roce, KIND_SRQ),
		.gids = object_limit(roce, KIND_GID),
		.dpis = (chip->db_bar_size - chip->roce_db_offset) / NIC_PAGE_SIZE,
		.var_wqe_sges = chip->gen == CHIP_P7 ? BNXT_RE_VARIABLE_SGES : 0,
	};

	fill_capabilities(roce, &info);
	if (chip->gen == CHIP_P4)
		context_tqm_factors(info.tqm_bytes_per_qp);
	garble_limits(cmd, &info);
	command_side_header(cmd, &info.hdr);
	return command_answer(cmd, &info, sizeof(info), sizeof(info));
}

bool do_query_version(struct command *cmd)
{
	const u8 version[] = { 230, gen(cmd->roce), 12, 3 };

	memcpy(cmd->reply.version, version, sizeof(version));
	return true;
}

bool do_initialize(struct command *cmd)
{
	const struct bnxt_re_cmd_init_fw *init = &cmd->init_fw;
	struct roce *roce = cmd->roce;
	struct nic *nic = roce->nic;
	u16 flags = init->hdr.flags;

	if (!check(nic, stat_ctx_is_roce(nic, init->quotas.stats_ctx), "init-stats-context",
		   "%u is not a RoCE statistics context", init->quotas.stats_ctx) ||
	    !check(nic, !init->db_page_shift, "init-page-size",
		   "the guest's pages are 4 KiB, not 4 KiB << %u", init->db_page_shift) ||
	    !check(nic, !!(flags & BNXT_RE_INIT_HW_RETRANSMIT) == roce->cap[SET_HW_RETRANSMIT] &&
		   (!(flags & BNXT_RE_INIT_FAST_MODIFY) || roce->cap[SET_FAST_MODIFY]),
		   "init-flags", "flags %#x don't match firmware's capabilities", flags) ||
	    !context_check(roce, init))
		return false;

	aggregation_check_off(nic, "INITIALIZE_FW");
	roce->init = *init;
	roce->initialized = true;
	roce->orphaned = false;
	roce->limits_requeried = false;
	return true;
}

bool do_deinitialize(struct command *cmd)
{
	struct roce *roce = cmd->roce;

	aggregation_check_off(roce->nic, "DEINITIALIZE_FW");
	check_no_objects(roce, "at DEINITIALIZE_FW");
	/* Context memory must outlive this command. */
	context_check(roce, &roce->init);
	engine_stop(roce);
	counters_reset(roce);
	return true;
}

bool do_set_resources(struct command *cmd)
{
	const struct bnxt_re_quotas *quotas = &cmd->set_resources.quotas;
	struct roce *roce = cmd->roce;

	if (!check(roce->nic, !roce->nic->chip->vf &&
		   !(roce->init.hdr.flags & BNXT_RE_INIT_L2_OWNS_VFS), "vf-quotas",
		   "this function doesn't manage the VFs' resources") ||
	    !check(roce->nic, quotas->total.qps <= object_limit(roce, KIND_QP) &&
		   quotas->total.mrs <= object_limit(roce, KIND_KEY) &&
		   quotas->total.srqs <= object_limit(roce, KIND_SRQ) &&
		   quotas->total.cqs <= object_limit(roce, KIND_CQ), "vf-quotas",
		   "the totals are above firmware's limits"))
		return false;
	roce->vf_quota = quotas->per_vf;
	return true;
}

/* The chip's contexts are undocumented. The model's hold the type and the ID, as 32-bit words. */
bool do_read_context(struct command *cmd)
{
	static const struct {
		enum kind kind;
		u16 p5_bytes, p7_bytes;
	} types[] = {
		[BNXT_RE_CONTEXT_QP] = { KIND_QP, 1088, 1088 },
		[BNXT_RE_CONTEXT_CQ] = { KIND_CQ, 128, 192 },
		[BNXT_RE_CONTEXT_MR] = { KIND_KEY, 128, 192 },
		[BNXT_RE_CONTEXT_SRQ] = { KIND_SRQ, 192, 192 },
	};
	u32 type = cmd->read_context.type, id = cmd->read_context.id;
	const u32 context[] = { type, id };
	struct roce *roce = cmd->roce;
	enum kind kind;

	if (!check(roce->nic, gen(roce) != CHIP_P4 && type < G_N_ELEMENTS(types), "capability",
		   "this chip can't read a context of type %u", type))
		return false;
	kind = types[type].kind;
	return command_object(cmd, kind, kind == KIND_KEY ? key_index(id) : id) &&
	       command_answer(cmd, context,
			      gen(roce) == CHIP_P7 ? types[type].p7_bytes : types[type].p5_bytes,
			      sizeof(context));
}

bool do_mirror(struct command *cmd)
{
	struct roce *roce = cmd->roce;

	if (!check(roce->nic, roce->init.hdr.flags & BNXT_RE_INIT_MIRROR, "capability",
		   "mirroring was not asked for in INITIALIZE_FW"))
		return false;
	roce->mirroring = cmd->id.id & BNXT_RE_MIRROR_ENABLE;
	return true;
}
