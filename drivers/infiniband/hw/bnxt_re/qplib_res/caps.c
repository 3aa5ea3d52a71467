// SPDX-License-Identifier: GPL-2.0
/* Turns a chip's number and firmware's answers into quirks and usable limits. */
#include <linux/bitfield.h>
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "caps.h"
#include "layout.h"

/* The inbound read queue's size, 2n + 2, has to fit in a byte. */
#define MAX_READS		126
#define MAX_VARIABLE_WR		4351
#define MAX_CQES_BEFORE_P7	0xfffff
/* A doorbell's index has 24 bits, and the ring has one spare entry. */
#define MAX_CQES		(BIT(24) - 2)

enum bnxt_re_gen bnxt_re_chip_gen(u16 chip)
{
	switch (chip) {
	case 0x16c0 ... 0x16ff:
	case 0xc452:
	case 0xc454:
	case 0xd730:
	case 0xd800 ... 0xd80f:
		return BNXT_RE_P4;
	case 0x1750 ... 0x1752:
		return BNXT_RE_P5;
	case 0x1760:
	case 0xd818:
		return BNXT_RE_P7;
	default:
		return BNXT_RE_UNKNOWN_CHIP;
	}
}

void bnxt_re_caps_from_chip(struct bnxt_re_caps *caps, u16 chip, bool vf)
{
	enum bnxt_re_gen gen = bnxt_re_chip_gen(chip);
	bool p4 = gen == BNXT_RE_P4;

	*caps = (struct bnxt_re_caps) {
		.gen = gen,
		.chip = chip,
		.vf = vf,
		.legacy_rings = p4,
		.host_contexts = p4 && !vf,
		.raw_gsi = p4,
		.needs_fences = p4,
		.ud_stalls = p4,
		.short_psn_entries = p4,
		.qp_access_swapped = !p4,
		.cc_tlvs = !p4,
		.cc_stays_on = gen == BNXT_RE_P7,
		.variable_wqes = gen == BNXT_RE_P7,
		.toggles = gen == BNXT_RE_P7,
		.p7_stats = gen == BNXT_RE_P7,
	};
}

static void caps_read_features(struct bnxt_re_caps *caps, const struct bnxt_re_func_info *info)
{
	u16 bits = le16_to_cpu(info->caps), bits2 = le16_to_cpu(info->caps2);

	caps->ext_stats = (bits & BNXT_RE_CAP_EXT_STATS) && (!caps->vf || caps->gen == BNXT_RE_P7);
	caps->qp_stats = caps->ext_stats && (info->ext_caps & BNXT_RE_EXT_CAP_QP_STATS);
	caps->readable_contexts = caps->gen != BNXT_RE_P4 &&
				  caps->hwrm_version >= bnxt_re_hwrm_version(1, 10, 3, 18);
	caps->unified_mr = bits & BNXT_RE_CAP_UNIFIED_MR;
	caps->hw_retransmit = bits & (BNXT_RE_CAP_REQ_RETRANSMIT | BNXT_RE_CAP_RESP_RETRANSMIT);
	caps->msn_table = FIELD_GET(BNXT_RE_CAP2_RETRANSMIT_TABLE, bits2) == BNXT_RE_TABLE_HOST_MSN;
	caps->fast_modify = bits2 & BNXT_RE_CAP2_FAST_MODIFY;
	caps->rnr_timer_at_rts = bits2 & BNXT_RE_CAP2_RNR_TIMER_AT_RTS;
	caps->coalescing = bits2 & BNXT_RE_CAP2_CQ_COALESCING;
	caps->relaxed_ordering = (bits2 & BNXT_RE_CAP2_RELAXED_ORDERING) && caps->pcie_relaxed;
	caps->rate_limit = bits2 & BNXT_RE_CAP2_RATE_LIMIT;
	caps->cc_defaults = bits2 & BNXT_RE_CAP2_CC_DEFAULTS;
	caps->firmware_lag = (bits & BNXT_RE_CAP_LAG) || !(bits & BNXT_RE_CAP_LAG_KNOWN);
	caps->min_rate = le16_to_cpu(info->min_rate);
	caps->max_rate = le32_to_cpu(info->max_rate);
}

/* How many entries of a ring are left after @spare, if any are */
static u32 usable_depth(u32 depth, u32 spare)
{
	return depth > spare ? depth - spare : 0;
}

static void caps_read_depths(struct bnxt_re_caps *caps, const struct bnxt_re_func_info *info)
{
	u32 depth = le16_to_cpu(info->qp_depth);

	if (caps->variable_wqes) {
		caps->max_qp_wr = MAX_VARIABLE_WR;
		caps->max_sges = min_t(u32, info->var_wqe_sges, BNXT_RE_VARIABLE_SGES);
	} else {
		/* Only on P4 does firmware's limit include the SQ's reserved WQEs. */
		if (caps->gen == BNXT_RE_P4)
			depth = usable_depth(depth, BNXT_RE_SQ_RESERVE + 1);
		/* A CQE has 16 bits for its index into the whole ring. */
		caps->max_qp_wr = min_t(u32, usable_depth(depth, 1),
					U16_MAX - BNXT_RE_SQ_RESERVE - 1);
		caps->max_sges = BNXT_RE_STATIC_SGES;
	}
	caps->max_cqes = min_t(u32, le32_to_cpu(info->cq_depth),
			       caps->gen == BNXT_RE_P7 ? MAX_CQES : MAX_CQES_BEFORE_P7);
	caps->max_srq_wr = usable_depth(min_t(u32, le32_to_cpu(info->srq_depth), U16_MAX), 1);
	caps->max_srq_sges = min_t(u32, info->srq_sges, BNXT_RE_STATIC_SGES);
	caps->max_reads = min_t(u32, min(info->reads_in, info->reads_out), MAX_READS);
}

/* No count is of use beyond what a doorbell can name, or an int can hold. */
static u32 capped_count(__le32 value, u32 most)
{
	return min(le32_to_cpu(value), most);
}

static void caps_read_counts(struct bnxt_re_caps *caps, const struct bnxt_re_func_info *info)
{
	u32 ids = FIELD_MAX(BNXT_RE_DB_ID);

	/* Firmware's count doesn't include QP1. */
	caps->max_qps = capped_count(info->qps, ids) + 1;
	caps->max_raw_qps = capped_count(info->raw_qps, ids);
	caps->max_cqs = capped_count(info->cqs, ids);
	caps->max_srqs = le16_to_cpu(info->srqs);
	if (le16_to_cpu(info->caps2) & BNXT_RE_CAP2_MORE_SRQS)
		caps->max_srqs += le16_to_cpu(info->more_srqs);
	caps->max_mrs = capped_count(info->mrs, INT_MAX);
	caps->max_ahs = capped_count(info->ahs, INT_MAX);
	caps->max_gids = 2 * capped_count(info->gids, BNXT_RE_MAX_GIDS / 2);
	if (caps->hwrm_version >= bnxt_re_hwrm_version(1, 10, 0, 13))
		caps->max_dpis = le32_to_cpu(info->dpis);
}

/* Returns -EPROTO if firmware's limits leave nothing to work with. */
int bnxt_re_caps_from_fw(struct bnxt_re_caps *caps, const struct bnxt_re_func_info *info)
{
	caps_read_features(caps, info);
	caps_read_depths(caps, info);
	caps_read_counts(caps, info);
	memcpy(caps->tqm_bytes_per_qp, info->tqm_bytes_per_qp, BNXT_RE_TQM_RINGS);
	if (caps->gen == BNXT_RE_P4) {
		caps->db_offset = (info->l2_db_pages + 1) * SZ_4K;
		caps->user_db_offset = caps->db_offset;
	}

	if (!caps->max_qp_wr || !caps->max_sges || !caps->max_cqs || !caps->max_cqes ||
	    !caps->max_gids)
		return -EPROTO;
	return 0;
}
