/* SPDX-License-Identifier: GPL-2.0 */
/* The hardware's counters, and the model's own tally for "nicctl DEV stats" */
#ifndef SIM_ROCE_COUNTERS_H
#define SIM_ROCE_COUNTERS_H

#include "hsi/stats.h"
#include "nic.h"

/* These last as long as the model runs. Those named last_* hold a value, not a count. */
#define TALLIES(X) \
	X(fw_commands) X(fw_failures) X(doorbells) X(push_doorbells) X(stale_arms) \
	X(notifications) X(send_wqes) X(cqes) X(merged_cqes) X(qp_errors) \
	X(tx_packets) X(tx_bytes) X(rx_packets) X(rx_bytes) X(rx_discards) X(rx_damaged) \
	X(retransmits) X(ack_timeouts) X(sequence_naks) X(rnr_naks) X(missing_responses) \
	X(duplicate_requests) X(tx_cnps) X(rx_cnps) X(rx_ecn_marked) X(mirrored_packets) \
	X(tx_lossy_packets) X(tx_misplaced_cnps) \
	X(last_cnp_tos) X(last_cnp_vlan) X(last_mad_tos) \
	X(phantom_marks) X(phantom_wqes) X(rts2rts_modifies) X(ud_stalls) \
	X(overtaking_replies) X(garbage) X(noise) X(last_rx_smac) \
	X(last_rx_ttl) X(last_rx_tos) X(last_rx_vlan) X(last_rx_type) \
	X(last_mr_levels) X(last_mr_page_shift) X(last_mr_relaxed) \
	X(last_cq_coalescing) X(last_cq_nq) X(last_qp_variable) X(last_qp_dpi) X(last_rate_limit)

#define TALLY_INDEX(name) TALLY_##name,
enum tally {
	TALLIES(TALLY_INDEX)
	TALLY_COUNT
};

#define tally(roce, name) ((roce)->counters.tallies[TALLY_##name])

struct counters {
	u64 errors[BNXT_RE_ERR_STATS];
	u64 ext[BNXT_RE_EXT_STATS];
	u64 tallies[TALLY_COUNT];
	u64 commands[UINT8_MAX + 1];
};

struct packet;
struct qp;

bool has_ext_stats(struct roce *roce);
void counters_reset(struct roce *roce);
void count_error(struct qp *qp, enum bnxt_re_err_stat stat);
void count_ext(struct qp *qp, enum bnxt_re_ext_stat stat, u64 amount);
void count_recovery(struct qp *qp, enum bnxt_re_err_stat stat);
void count_out_of_sequence(struct qp *qp);
void count_sent(struct qp *qp, const struct packet *packet, size_t len);
void count_unsent(struct roce *roce);
void count_received(struct roce *roce, struct qp *qp, const struct packet *packet, bool accepted);
void count_damaged(struct roce *roce);

#endif
