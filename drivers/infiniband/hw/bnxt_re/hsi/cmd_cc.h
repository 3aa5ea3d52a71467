/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands for congestion control */
#ifndef BNXT_RE_HSI_CMD_CC_H
#define BNXT_RE_HSI_CMD_CC_H

#include "cmd.h"

/* From P5 on, the settings travel as two records with this header. */
struct bnxt_re_tlv {
	__le16 marker;
#define BNXT_RE_TLV_MARKER		0x8000
	u8 rsvd0;
	u8 flags;
#define BNXT_RE_TLV_MORE		BIT(0)
#define BNXT_RE_TLV_REQUIRED		BIT(1)
	__le16 type;
#define BNXT_RE_TLV_COMMAND		3
#define BNXT_RE_TLV_QUERY_CC_EXT	4
#define BNXT_RE_TLV_MODIFY_CC_EXT	5
	__le16 length;		/* of what follows this header, in bytes */
	u8 units;		/* of the whole command; first record only */
	u8 rsvd1[7];
};

static_assert(sizeof(struct bnxt_re_tlv) == 16);

#define BNXT_RE_CC_ENABLE		BIT(0)
#define BNXT_RE_CC_G			BIT(1)
#define BNXT_RE_CC_PHASES		BIT(2)
#define BNXT_RE_CC_INIT_CR		BIT(3)
#define BNXT_RE_CC_INIT_TR		BIT(4)
#define BNXT_RE_CC_ECN			BIT(5)
#define BNXT_RE_CC_DSCP			BIT(6)
#define BNXT_RE_CC_ALT_PCP		BIT(7)
#define BNXT_RE_CC_ALT_DSCP		BIT(8)
#define BNXT_RE_CC_RTT			BIT(9)
#define BNXT_RE_CC_MODE			BIT(10)
#define BNXT_RE_CC_TCP_CP		BIT(11)
#define BNXT_RE_CC_TX_QUEUE		BIT(12)
#define BNXT_RE_CC_INACTIVITY		BIT(13)
#define BNXT_RE_CC_PHASE_TIME		BIT(14)
#define BNXT_RE_CC_PHASE_PACKETS	BIT(15)

struct bnxt_re_cmd_modify_cc {
	struct bnxt_re_cmd_hdr hdr;
	__le32 mask;
	u8 enable;
	u8 g;
	u8 phases;
	u8 phase_packets;
	__le16 init_cr;
	__le16 init_tr;
	u8 tos;			/* ECN in the two low bits, DSCP above */
	u8 alt_pcp;
	__le16 alt_dscp;
	__le16 rtt;
	__le16 tcp_cp;
	u8 mode;
	u8 tx_queue;
	__le16 inactivity;
	u8 phase_time;
	u8 rsvd[15];
};

static_assert(sizeof(struct bnxt_re_cmd_modify_cc) == 56);

/* The further settings of P5 and P7; a query and a modify lay them out alike. */
#define BNXT_RE_CC_EXT_BYTES		72

/* The first two bytes extend the inactivity time, and go with BNXT_RE_CC_INACTIVITY. */
#define BNXT_RE_CC_INACTIVITY_HIGH	GENMASK(5, 0)

/* The rest, as name, bit of @ext_mask, offset, size and greatest value */
#define BNXT_RE_CC_EXT_FIELDS(F)				\
	F(min_time_between_cnps, 0, 2, 2, 0xffff)		\
	F(init_cp, 1, 4, 2, 0xffff)				\
	F(tr_update_mode, 2, 6, 1, 0xff)			\
	F(tr_update_cycles, 3, 7, 1, 0xff)			\
	F(fr_num_rtts, 4, 8, 1, 0xff)				\
	F(ai_rate_increase, 5, 9, 1, 0xff)			\
	F(reduction_relax_rtts_th, 6, 10, 2, 0xffff)		\
	F(additional_relax_cr_th, 7, 12, 2, 0xffff)		\
	F(cr_min_th, 8, 14, 2, 0xffff)				\
	F(bw_avg_weight, 9, 16, 1, 0xff)			\
	F(actual_cr_factor, 10, 17, 1, 0xff)			\
	F(max_cp_cr_th, 11, 18, 2, 0xffff)			\
	F(cp_bias_en, 12, 20, 1, 1)				\
	F(cp_bias, 13, 21, 1, 0xff)				\
	F(cnp_ecn, 14, 22, 1, 2)				\
	F(rtt_jitter_en, 15, 23, 1, 1)				\
	F(link_bytes_per_usec, 16, 24, 2, 0xffff)		\
	F(reset_cc_cr_th, 17, 26, 2, 0xffff)			\
	F(cr_width, 18, 28, 1, 0xff)				\
	F(quota_period_min, 19, 29, 1, 0xff)			\
	F(quota_period_max, 20, 30, 1, 0xff)			\
	F(quota_period_abs_max, 21, 31, 1, 0xff)		\
	F(tr_lower_bound, 22, 32, 2, 0xffff)			\
	F(cr_prob_factor, 23, 34, 1, 0xff)			\
	F(tr_prob_factor, 24, 35, 1, 0xff)			\
	F(fairness_cr_th, 25, 36, 2, 0xffff)			\
	F(red_div, 26, 38, 1, 0xff)				\
	F(cnp_ratio_th, 27, 39, 1, 0xff)			\
	F(exp_ai_rtts, 28, 40, 2, 0xffff)			\
	F(exp_ai_cr_cp_ratio, 29, 42, 1, 0xff)			\
	F(use_rate_table, 33, 43, 1, 1)				\
	F(cp_exp_update_th, 30, 44, 2, 0xffff)			\
	F(high_exp_ai_rtts_th1, 31, 46, 2, 0xffff)		\
	F(high_exp_ai_rtts_th2, 32, 48, 2, 0xffff)		\
	F(actual_cr_cong_free_rtts_th, 35, 50, 2, 0xffff)	\
	F(severe_cong_cr_th1, 36, 52, 2, 0xffff)		\
	F(severe_cong_cr_th2, 37, 54, 2, 0xffff)		\
	F(link64b_per_rtt, 34, 56, 4, 0xffffffff)		\
	F(cc_ack_bytes, 38, 60, 1, 0xff)			\
	F(reduce_init_en, 39, 61, 1, 1)				\
	F(reduce_init_cong_free_rtts_th, 40, 62, 2, 0xffff)	\
	F(random_no_red_en, 41, 64, 1, 1)			\
	F(actual_cr_shift_correction_en, 42, 65, 1, 1)		\
	F(quota_period_adjust_en, 43, 66, 1, 1)

struct bnxt_re_cmd_modify_cc_tlv {
	struct bnxt_re_tlv tlv;
	struct bnxt_re_cmd_modify_cc base;
	__le64 pad;
	struct bnxt_re_tlv ext_tlv;
	__le64 ext_mask;
	u8 ext[BNXT_RE_CC_EXT_BYTES];
};

static_assert(sizeof(struct bnxt_re_cmd_modify_cc_tlv) == 176);

/* QUERY_ROCE_CC's side buffer on P4 */
struct bnxt_re_cc_info {
	struct bnxt_re_side_hdr hdr;
	u8 enable;
	u8 tos;
	u8 g;
	u8 phases;
	__le16 init_cr;
	__le16 init_tr;
	u8 alt_pcp;
	u8 alt_dscp;
	u8 mode;
	u8 tx_queue;
	__le16 rtt;
	__le16 tcp_cp;
	__le16 inactivity;
	u8 phase_packets;
	u8 phase_time;
	__le32 rsvd;
};

/* The same from P5 on */
struct bnxt_re_cc_info_tlv {
	struct bnxt_re_tlv tlv;
	struct bnxt_re_cc_info base;
	struct bnxt_re_tlv ext_tlv;
	u8 ext[BNXT_RE_CC_EXT_BYTES];
};

static_assert(sizeof(struct bnxt_re_cc_info_tlv) == 136);

#endif
