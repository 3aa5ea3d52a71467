/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands for congestion control */
#ifndef BNXT_RE_HSI_CMD_CC_H
#define BNXT_RE_HSI_CMD_CC_H

#include "cmd.h"

/* From P5 on, the settings travel as two type-length-value (TLV) records with this header. */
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

/* The extended settings of P5 and P7: see cc_fields.h. A query and a modify lay them out alike. */
#define BNXT_RE_CC_EXT_BYTES		72

/* The first two bytes extend the inactivity time, and go with BNXT_RE_CC_INACTIVITY. */
#define BNXT_RE_CC_INACTIVITY_HIGH	GENMASK(5, 0)

struct bnxt_re_cmd_modify_cc_tlv {
	struct bnxt_re_tlv tlv;
	struct bnxt_re_cmd_modify_cc base;
	__le64 pad;
	struct bnxt_re_tlv ext_tlv;
	__le64 ext_mask;
	u8 ext[BNXT_RE_CC_EXT_BYTES];
};

static_assert(sizeof(struct bnxt_re_cmd_modify_cc_tlv) == 176);

/* QUERY_ROCE_CC's response buffer on P4 */
struct bnxt_re_cc_info {
	struct bnxt_re_resp_hdr hdr;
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

/* QUERY_ROCE_CC's response buffer from P5 on */
struct bnxt_re_cc_info_tlv {
	struct bnxt_re_tlv tlv;
	struct bnxt_re_cc_info base;
	struct bnxt_re_tlv ext_tlv;
	u8 ext[BNXT_RE_CC_EXT_BYTES];
};

static_assert(sizeof(struct bnxt_re_cc_info_tlv) == 136);

#endif
