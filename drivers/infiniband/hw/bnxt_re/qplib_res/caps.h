/* SPDX-License-Identifier: GPL-2.0 */
/* What a function can do. Nothing outside caps.c looks at a chip's number. */
#ifndef BNXT_RE_CAPS_H
#define BNXT_RE_CAPS_H

#include "hsi/cmd.h"

#define BNXT_RE_MAX_PDS		65536
#define BNXT_RE_MAX_GIDS	256

enum bnxt_re_gen {
	BNXT_RE_UNKNOWN_CHIP,
	BNXT_RE_P4,		/* BCM574xx */
	BNXT_RE_P5,		/* BCM575xx */
	BNXT_RE_P7,		/* BCM576xx */
};

/* What the chip and its firmware can do. It is filled in while an IB device starts. */
struct bnxt_re_caps {
	enum bnxt_re_gen gen;
	u16 chip;
	bool vf;

	/* Quirks of the generation */
	bool legacy_rings;	/* NQs and the CREQ are Ethernet completion rings */
	bool host_contexts;	/* we supply the memory for firmware's objects */
	bool raw_gsi;		/* QP1 sends and receives whole frames */
	bool needs_fences;	/* local operations need a fence: see p4/fence.c */
	bool ud_stalls;		/* a datagram SQ stops unless modified now and then */
	bool short_psn_entries;	/* PSN table entries have 8 bytes */
	bool qp_access_swapped;	/* a QP's remote read and write bits trade places */
	bool cc_tlvs;		/* congestion commands are wrapped in TLV records */
	bool cc_stays_on;	/* congestion control is left on when the driver stops */
	bool variable_wqes;	/* a WQE may take only the slots that it needs */
	bool toggles;		/* an arm must echo the last notification's toggle bits */
	bool p7_stats;		/* the extended statistics are longer */

	/* From HWRM and PCIe */
	u64 hwrm_version;
	u32 timeout_s;		/* the longest that a command can take */
	bool push;		/* write-combining doorbell pages */
	bool pacing;
	bool mirror;		/* RoCE traffic can be copied to a sniffer QP */
	bool lossless_queues;	/* the port has several, so a DSCP of 0 must not be sent */
	bool hardware_lag;	/* the chip can aggregate the card's ports */
	bool shared_port;	/* other hosts or other PFs use the port too */
	bool atomics;
	bool pcie_relaxed;
	bool l2_owns_vfs;	/* bnxt_en sets the VFs' quotas */
	bool readable_contexts;	/* READ_CONTEXT works */
	u16 mirror_vnic;
	u32 db_offset;		/* of the kernel's page in the doorbell BAR */
	u32 user_db_offset;

	/* From QUERY_FUNC and QUERY_VERSION */
	u8 fw_version[4];
	bool ext_stats;
	bool qp_stats;		/* QPs can be counted apart: see ib_verbs/qp_stats.c */
	bool unified_mr;	/* REGISTER_MR can allocate the key too */
	bool hw_retransmit;	/* the chip retransmits, not firmware */
	bool msn_table;		/* an RC SQ has an MSN table: see hsi/wqe.h */
	bool fast_modify;	/* the steps to RTR and RTS repeat INIT's attributes */
	bool rnr_timer_at_rts;
	bool coalescing;
	bool relaxed_ordering;
	bool rate_limit;
	bool cc_defaults;	/* firmware sets congestion control up by itself */
	bool firmware_lag;	/* firmware can aggregate the card's ports */
	u32 min_rate;
	u32 max_rate;
	u32 max_qps;
	u32 max_qp_wr;
	u32 max_sges;
	u32 max_reads;
	u32 max_raw_qps;
	u32 max_cqs;
	u32 max_cqes;
	u32 max_srqs;
	u32 max_srq_wr;
	u32 max_srq_sges;
	u32 max_mrs;
	u32 max_ahs;
	u32 max_gids;		/* as the core counts them: one for each RoCE version */
	u32 max_dpis;		/* doorbell pages; 0 if only the BAR's size limits them */
	u8 tqm_bytes_per_qp[BNXT_RE_TQM_RINGS];
};

static inline u64 bnxt_re_hwrm_version(u16 major, u16 minor, u16 build, u16 patch)
{
	return (u64)major << 48 | (u64)minor << 32 | (u64)build << 16 | patch;
}

/* Whether it is up to the driver to switch congestion control on, and to follow DCB */
static inline bool bnxt_re_owns_cc(const struct bnxt_re_caps *caps)
{
	return caps->cc_tlvs && !caps->vf;
}

enum bnxt_re_gen bnxt_re_chip_gen(u16 chip);
void bnxt_re_caps_from_chip(struct bnxt_re_caps *caps, u16 chip, bool vf);
int bnxt_re_caps_from_fw(struct bnxt_re_caps *caps, const struct bnxt_re_func_info *info);

/* quota.c */
void bnxt_re_total_counts(const struct bnxt_re_caps *caps, struct bnxt_re_counts *total);
void bnxt_re_vf_quotas(const struct bnxt_re_caps *caps, u32 vfs, u32 stats_ctx,
		       struct bnxt_re_quotas *quotas);

#endif
