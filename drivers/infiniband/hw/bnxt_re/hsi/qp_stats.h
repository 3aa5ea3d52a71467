/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Extended statistics contexts, each of which counts for the QPs that MODIFY_QP has put into it.
 * FREE_QP_STATS and QUERY_QP_STATS are a struct bnxt_re_cmd_id.
 */
#ifndef BNXT_RE_HSI_QP_STATS_H
#define BNXT_RE_HSI_QP_STATS_H

#include "cmd.h"

/* The 64-bit words of a context */
enum bnxt_re_qp_stat {
	BNXT_RE_QP_STAT_TX_ATOMIC,
	BNXT_RE_QP_STAT_TX_READ,
	BNXT_RE_QP_STAT_TX_READ_RESP,
	BNXT_RE_QP_STAT_TX_WRITE,
	BNXT_RE_QP_STAT_TX_RC_SEND,
	BNXT_RE_QP_STAT_TX_UD_SEND,
	BNXT_RE_QP_STAT_TX_CNP,
	BNXT_RE_QP_STAT_TX_PACKETS,
	BNXT_RE_QP_STAT_TX_BYTES,
	BNXT_RE_QP_STAT_RX_NO_BUFFER,
	BNXT_RE_QP_STAT_RX_OUT_OF_SEQUENCE,
	BNXT_RE_QP_STAT_DUP_REQ,
	BNXT_RE_QP_STAT_MISSING_RESP,
	BNXT_RE_QP_STAT_SEQ_NAKS,
	BNXT_RE_QP_STAT_RNR_NAKS,
	BNXT_RE_QP_STAT_ACK_TIMEOUTS,
	BNXT_RE_QP_STAT_RX_ATOMIC,
	BNXT_RE_QP_STAT_RX_READ,
	BNXT_RE_QP_STAT_RX_READ_RESP,
	BNXT_RE_QP_STAT_RX_WRITE,
	BNXT_RE_QP_STAT_RX_RC_SEND,
	BNXT_RE_QP_STAT_RX_UD_SEND,
	BNXT_RE_QP_STAT_PAYLOAD_CUT,
	BNXT_RE_QP_STAT_RX_ECN_MARKED,
	BNXT_RE_QP_STAT_RX_CNP,
	BNXT_RE_QP_STAT_RX_PACKETS,
	BNXT_RE_QP_STAT_RX_BYTES,
	BNXT_RE_QP_STAT_RX_GOOD_PACKETS,
	BNXT_RE_QP_STAT_RX_GOOD_BYTES,
	BNXT_RE_QP_STATS
};

/* Firmware writes the words to @addr once in each period, until the context is freed. */
struct bnxt_re_cmd_alloc_qp_stats {
	struct bnxt_re_cmd_hdr hdr;
	__le64 addr;
	__le32 period_ms;
	__le32 rsvd;
};

static_assert(sizeof(struct bnxt_re_cmd_alloc_qp_stats) == 32);

/* QUERY_QP_STATS's response buffer */
struct bnxt_re_qp_stats_info {
	struct bnxt_re_resp_hdr hdr;
	__le64 rsvd[5];
	__le64 value[BNXT_RE_QP_STATS];
};

static_assert(sizeof(struct bnxt_re_qp_stats_info) == 280);

#endif
