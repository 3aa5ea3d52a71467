// SPDX-License-Identifier: GPL-2.0
/*
 * Every counter. The names are ABI. Each has an entry in the manual's
 * counters.rst, which the selftests hold against what a device shows.
 */
#include <linux/array_size.h>

#include "hsi/stats.h"
#include "soft_counters.h"
#include "table.h"

#define FROM(kind, bits, has)	{ .source = BNXT_RE_FROM_##kind, .fields = bits, .needs = has }
#define ONE(kind, field, has)	FROM(kind, BIT_ULL(field), has)

#define ERR_BIT(stat)		BIT_ULL(BNXT_RE_ERR_##stat)
#define FLOW_BIT(stat)		BIT_ULL(BNXT_RE_FLOW_##stat)

#define CONTEXT(stat)		ONE(CONTEXT, BNXT_RE_CTX_##stat, 0)
#define ERRORS(bits)		FROM(ERRORS, bits, 0)
#define ERR(stat)		ERRORS(ERR_BIT(stat))
#define EXT_IF(stat, has)	ONE(EXTENDED, BNXT_RE_EXT_##stat, BNXT_RE_HAS_EXTENDED | (has))
#define EXT(stat)		EXT_IF(stat, 0)
#define ROCE_FLOWS(way, unit)	FROM(FLOWS, FLOW_BIT(way##_V1_##unit) | FLOW_BIT(way##_V2_##unit), \
				     BNXT_RE_HAS_FLOWS)
/* Congestion notification packets (CNPs) may be counted for the whole port, so VFs omit them. */
#define CNP_FLOW(stat)		FROM(FLOWS, FLOW_BIT(stat), BNXT_RE_HAS_FLOWS | BNXT_RE_HAS_PORT)
#define COUNT(what)		ONE(COUNT, BNXT_RE_COUNT_##what, 0)
#define PACING(what)		ONE(COUNT, BNXT_RE_COUNT_##what, BNXT_RE_HAS_PACING)
#define ACTIVE(kind)		ONE(ACTIVE, BNXT_RE_GAUGE_##kind, 0)
#define PEAK(kind)		ONE(PEAK, BNXT_RE_GAUGE_##kind, 0)
#define STATE_IF(what, has)	ONE(STATE, BNXT_RE_STATE_##what, has)
#define STATE(what)		STATE_IF(what, 0)
#define MEMBER(who, stat, has)	ONE(who, BNXT_RE_MEMBER_##stat, BNXT_RE_HAS_BOND | (has))

/* When the chip retransmits by itself, these events appear only in the extended statistics. */
#define BY_CHIP(stat)		EXT_IF(stat, BNXT_RE_HAS_HW_RETRANSMIT)

/*
 * This list is full: see BNXT_RE_MAX_NAMES. A read of its first counter looks like netlink's
 * request for all of them, and queries every source. So don't put a cheap counter first.
 */
static const struct bnxt_re_counter port_counters[] = {
	/* Loss and recovery */
	{ { "to_retransmits", "local_ack_timeout_err" },
	  { BY_CHIP(ACK_TIMEOUTS), ERR(ACK_TIMEOUTS) } },
	{ { "seq_err_naks_rcvd", "packet_seq_err" }, { BY_CHIP(SEQ_NAKS), ERR(SEQ_NAKS) } },
	{ { "rnr_naks_rcvd", "rnr_nak_retry_err" }, { BY_CHIP(RNR_NAKS), ERR(RNR_NAKS) } },
	{ { "missing_resp", "implied_nak_seq_err" }, { BY_CHIP(MISSING_RESP), ERR(MISSING_RESP) } },
	{ { "dup_req", "duplicate_request" }, { BY_CHIP(DUP_REQ), ERR(DUP_REQ) } },
	{ { "oos_drop_count", "out_of_sequence" },
	  { EXT(RX_OUT_OF_SEQUENCE), ERR(OUT_OF_SEQUENCE) } },
	{ { "rx_out_of_buffer", "out_of_buffer" }, { EXT(RX_NO_BUFFER) } },
	{ { "recoverable_errors" }, { CONTEXT(RECOVERABLE) } },
	{ { "tx_roce_errors" }, { CONTEXT(TX_ERRORS) } },
	{ { "tx_roce_discards" }, { CONTEXT(TX_DISCARDS) } },
	{ { "rx_roce_errors" }, { CONTEXT(RX_ERRORS) } },
	{ { "rx_roce_drops" }, { CONTEXT(RX_ERRORS) } },
	{ { "rx_roce_discards" }, { CONTEXT(RX_DISCARDS) } },

	/* The requester's errors */
	{ { "max_retry_exceeded" }, { ERR(RETRIES_EXCEEDED) } },
	{ { "unrecoverable_err" }, { ERR(UNRECOVERABLE) } },
	{ { "bad_resp_err" }, { ERR(BAD_RESP) } },
	{ { "local_qp_op_err" }, { ERR(LOCAL_QP_OP) } },
	{ { "local_protection_err" }, { ERR(LOCAL_PROT) } },
	{ { "mem_mgmt_op_err" }, { ERR(MEM_MGMT) } },
	{ { "remote_invalid_req_err", "req_remote_invalid_request" }, { ERR(REMOTE_INVALID) } },
	{ { "remote_access_err", "req_remote_access_errors" }, { ERR(REMOTE_ACCESS) } },
	{ { "remote_op_err" }, { ERR(REMOTE_OP) } },
	{ { "req_cqe_error" },
	  { ERRORS(GENMASK_ULL(BNXT_RE_ERR_REMOTE_OP, BNXT_RE_ERR_BAD_RESP)) } },

	/* The responder's errors */
	{ { "res_exceed_max" }, { ERR(RES_EXCEED_MAX) } },
	{ { "res_length_mismatch", "resp_local_length_error" }, { ERR(RES_LENGTH) } },
	{ { "res_exceeds_wqe" }, { ERR(RES_EXCEEDS_WQE) } },
	{ { "res_opcode_err" }, { ERR(RES_OPCODE) } },
	{ { "res_rx_invalid_rkey" }, { ERR(RES_RX_RKEY) } },
	{ { "res_rx_domain_err" }, { ERR(RES_RX_DOMAIN) } },
	{ { "res_rx_no_perm" }, { ERR(RES_RX_PERM) } },
	{ { "res_rx_range_err" }, { ERR(RES_RX_RANGE) } },
	{ { "res_tx_invalid_rkey" }, { ERR(RES_TX_RKEY) } },
	{ { "res_tx_domain_err" }, { ERR(RES_TX_DOMAIN) } },
	{ { "res_tx_no_perm" }, { ERR(RES_TX_PERM) } },
	{ { "res_tx_range_err" }, { ERR(RES_TX_RANGE) } },
	{ { "res_irrq_oflow" }, { ERR(RES_IRRQ_FULL) } },
	{ { "res_unsup_opcode" }, { ERR(RES_UNSUPPORTED) } },
	{ { "res_unaligned_atomic" }, { ERR(RES_UNALIGNED) } },
	{ { "res_rem_inv_err" }, { ERR(RES_REMOTE_INV) } },
	{ { "res_mem_err" }, { ERR(RES_MEMORY) } },
	{ { "res_srq_err" }, { ERR(RES_SRQ) } },
	{ { "res_cmp_err" }, { ERR(RES_COMPLETION) } },
	{ { "res_invalid_dup_rkey" }, { ERR(RES_DUP_RKEY) } },
	{ { "res_wqe_format_err" }, { ERR(RES_WQE_FORMAT) } },
	{ { "res_cq_load_err" }, { ERR(RES_CQ_LOAD) } },
	{ { "res_srq_load_err" }, { ERR(RES_SRQ_LOAD) } },
	{ { "res_tx_pci_err" }, { ERR(RES_TX_PCI) } },
	{ { "res_rx_pci_err" }, { ERR(RES_RX_PCI) } },
	{ { "resp_cqe_error" }, { ERRORS(ERR_BIT(RES_COMPLETION) | ERR_BIT(RES_CQ_LOAD)) } },
	{ { "resp_remote_access_errors" },
	  { ERRORS(ERR_BIT(RES_RX_PERM) | ERR_BIT(RES_TX_PERM)) } },

	/* Traffic */
	{ { "tx_pkts" }, { CONTEXT(TX_PACKETS) } },
	{ { "tx_bytes" }, { CONTEXT(TX_BYTES) } },
	{ { "rx_pkts" }, { CONTEXT(RX_PACKETS) } },
	{ { "rx_bytes" }, { CONTEXT(RX_BYTES) } },
	{ { "tx_roce_only_pkts" }, { EXT(TX_PACKETS), ROCE_FLOWS(TX, PACKETS) } },
	{ { "tx_roce_only_bytes" }, { EXT(TX_BYTES), ROCE_FLOWS(TX, BYTES) } },
	{ { "rx_roce_only_pkts" }, { EXT(RX_PACKETS), ROCE_FLOWS(RX, PACKETS) } },
	{ { "rx_roce_only_bytes" }, { EXT(RX_BYTES), ROCE_FLOWS(RX, BYTES) } },
	{ { "rx_roce_good_pkts" }, { EXT(RX_GOOD_PACKETS) } },
	{ { "rx_roce_good_bytes" }, { EXT(RX_GOOD_BYTES) } },
	{ { "tx_send_req" }, { EXT(TX_SEND) } },
	{ { "tx_write_req" }, { EXT(TX_WRITE) } },
	{ { "tx_read_req" }, { EXT(TX_READ) } },
	{ { "tx_read_resp" }, { EXT(TX_READ_RESP) } },
	{ { "tx_atomic_req" }, { EXT(TX_ATOMIC) } },
	{ { "rx_send_req" }, { EXT(RX_SEND) } },
	{ { "rx_write_req", "rx_write_requests" }, { EXT(RX_WRITE) } },
	{ { "rx_read_req", "rx_read_requests" }, { EXT(RX_READ) } },
	{ { "rx_read_resp" }, { EXT(RX_READ_RESP) } },
	{ { "rx_atomic_req", "rx_atomic_requests" }, { EXT(RX_ATOMIC) } },

	/* Congestion */
	{ { "tx_cnp_pkts", "np_cnp_pkts", "np_cnp_sent" },
	  { EXT(TX_CNP), CNP_FLOW(TX_CNP_PACKETS) } },
	{ { "rx_cnp_pkts", "rp_cnp_handled" }, { EXT(RX_CNP), CNP_FLOW(RX_CNP_PACKETS) } },
	{ { "rx_ecn_marked_pkts", "np_ecn_marked_roce_packets" }, { EXT(RX_ECN_MARKED) } },
	{ { "pacing_alerts" }, { PACING(PACING_ALERT) } },
	{ { "pacing_reschedule" }, { PACING(PACING_RESCHED) } },
	{ { "pacing_complete" }, { PACING(PACING_COMPLETE) } },

	/* Objects */
	{ { "active_pds" }, { ACTIVE(PD) } },
	{ { "active_ahs" }, { ACTIVE(AH) } },
	{ { "active_qps" }, { ACTIVE(QP) } },
	{ { "active_rc_qps" }, { ACTIVE(RC_QP) } },
	{ { "active_ud_qps" }, { ACTIVE(UD_QP) } },
	{ { "active_srqs" }, { ACTIVE(SRQ) } },
	{ { "active_cqs" }, { ACTIVE(CQ) } },
	{ { "active_mrs" }, { ACTIVE(MR) } },
	{ { "active_mws" }, { ACTIVE(MW) } },
	{ { "watermark_pds" }, { PEAK(PD) } },
	{ { "watermark_ahs" }, { PEAK(AH) } },
	{ { "watermark_qps" }, { PEAK(QP) } },
	{ { "watermark_rc_qps" }, { PEAK(RC_QP) } },
	{ { "watermark_ud_qps" }, { PEAK(UD_QP) } },
	{ { "watermark_srqs" }, { PEAK(SRQ) } },
	{ { "watermark_cqs" }, { PEAK(CQ) } },
	{ { "watermark_mrs" }, { PEAK(MR) } },
	{ { "watermark_mws" }, { PEAK(MW) } },
	{ { "resize_cq_cnt" }, { COUNT(CQ_RESIZE) } },
};

/* Netlink doesn't show the device's counters, so its size limit doesn't affect this list. */
static const struct bnxt_re_counter device_counters[] = {
	{ { "link_state" }, { STATE(LINK) } },
	{ { "max_qp" }, { STATE(MAX_QP) } },
	{ { "max_srq" }, { STATE(MAX_SRQ) } },
	{ { "max_cq" }, { STATE(MAX_CQ) } },
	{ { "max_mr" }, { STATE(MAX_MR) } },
	{ { "max_mw" }, { STATE(MAX_MW) } },
	{ { "max_ah" }, { STATE(MAX_AH) } },
	{ { "max_pd" }, { STATE(MAX_PD) } },
	{ { "hw_retransmission" }, { STATE(HW_RETRANSMIT) } },
	{ { "fw_service_prof_type_sup" }, { STATE_IF(SERVICE_PROFILES, BNXT_RE_HAS_QUEUE_INFO) } },

	{ { "cnp_tx_bytes" }, { EXT(TX_CNP_BYTES), CNP_FLOW(TX_CNP_BYTES) } },
	{ { "cnp_rx_bytes" }, { EXT(RX_CNP_BYTES), CNP_FLOW(RX_CNP_BYTES) } },
	{ { "rx_dcn_payload_cut" }, { EXT_IF(PAYLOAD_CUT, BNXT_RE_HAS_P7_STATS) } },
	{ { "te_bypassed" }, { EXT_IF(TE_BYPASSED, BNXT_RE_HAS_P7_STATS) } },
	{ { "db_fifo_register" }, { STATE_IF(DB_FIFO, BNXT_RE_HAS_PACING) } },
	{ { "dbq_int_recv" }, { PACING(DB_QUEUE_EVENT) } },

	{ { "num_irq_started" }, { COUNT(IRQ_STARTED) } },
	{ { "num_irq_stopped" }, { COUNT(IRQ_STOPPED) } },
	{ { "poll_in_intr_en" }, { COUNT(POLL_IRQ_ON) } },
	{ { "poll_in_intr_dis" }, { COUNT(POLL_IRQ_OFF) } },
	{ { "cmdq_full_dbg_cnt" }, { COUNT(CMDQ_FULL) } },
	{ { "cmd_failures" }, { COUNT(CMD_FAILED) } },
	{ { "cmd_timeouts" }, { COUNT(CMD_TIMEOUT) } },
	{ { "cmd_late_replies" }, { COUNT(REPLY_LATE) } },
	{ { "cmd_stray_replies" }, { COUNT(REPLY_STRAY) } },
	{ { "stats_query_failures" }, { COUNT(QUERY_FAILED) } },

	{ { "qp_errors" }, { COUNT(QP_ERROR) } },
	{ { "cq_errors" }, { COUNT(CQ_ERROR) } },
	{ { "func_errors" }, { COUNT(FUNC_ERROR) } },
	{ { "bad_cqes" }, { COUNT(BAD_CQE) } },
	{ { "stray_notifications" }, { COUNT(STRAY_NQE) } },
	{ { "restarts" }, { COUNT(RESTART) } },

	{ { "member0_tx_pkts" }, { MEMBER(LEAD, TX_PACKETS, 0) } },
	{ { "member0_tx_bytes" }, { MEMBER(LEAD, TX_BYTES, 0) } },
	{ { "member0_rx_pkts" }, { MEMBER(LEAD, RX_PACKETS, 0) } },
	{ { "member0_rx_bytes" }, { MEMBER(LEAD, RX_BYTES, 0) } },
	{ { "member0_tx_cnp_pkts" }, { MEMBER(LEAD, TX_CNPS, BNXT_RE_HAS_EXTENDED),
					 MEMBER(LEAD, TX_CNPS, BNXT_RE_HAS_FLOWS) } },
	{ { "member0_rx_cnp_pkts" }, { MEMBER(LEAD, RX_CNPS, BNXT_RE_HAS_EXTENDED),
					 MEMBER(LEAD, RX_CNPS, BNXT_RE_HAS_FLOWS) } },
	{ { "member1_tx_pkts" }, { MEMBER(SECOND, TX_PACKETS, 0) } },
	{ { "member1_tx_bytes" }, { MEMBER(SECOND, TX_BYTES, 0) } },
	{ { "member1_rx_pkts" }, { MEMBER(SECOND, RX_PACKETS, 0) } },
	{ { "member1_rx_bytes" }, { MEMBER(SECOND, RX_BYTES, 0) } },
	{ { "member1_tx_cnp_pkts" }, { MEMBER(SECOND, TX_CNPS, BNXT_RE_HAS_EXTENDED),
					 MEMBER(SECOND, TX_CNPS, BNXT_RE_HAS_FLOWS) } },
	{ { "member1_rx_cnp_pkts" }, { MEMBER(SECOND, RX_CNPS, BNXT_RE_HAS_EXTENDED),
					 MEMBER(SECOND, RX_CNPS, BNXT_RE_HAS_FLOWS) } },
};

const char * const bnxt_re_member_wholes[BNXT_RE_MEMBER_STATS] = {
	[BNXT_RE_MEMBER_TX_PACKETS] = "tx_pkts",
	[BNXT_RE_MEMBER_TX_BYTES] = "tx_bytes",
	[BNXT_RE_MEMBER_RX_PACKETS] = "rx_pkts",
	[BNXT_RE_MEMBER_RX_BYTES] = "rx_bytes",
	[BNXT_RE_MEMBER_TX_CNPS] = "tx_cnp_pkts",
	[BNXT_RE_MEMBER_RX_CNPS] = "rx_cnp_pkts",
};

static_assert(ARRAY_SIZE(port_counters) <= BNXT_RE_MAX_ROWS);
static_assert(ARRAY_SIZE(device_counters) <= BNXT_RE_MAX_ROWS);

const struct bnxt_re_counter_table bnxt_re_counter_tables[BNXT_RE_COUNTER_DIRS] = {
	[BNXT_RE_DEVICE_DIR] = { device_counters, ARRAY_SIZE(device_counters) },
	[BNXT_RE_PORT_DIR] = { port_counters, ARRAY_SIZE(port_counters) },
};
