// SPDX-License-Identifier: GPL-2.0
/* Counting events, and answering the queries for them */
#include "command.h"
#include "qp_stats.h"
#include "stat_ctx.h"

/* For "nicctl DEV counter", in the order of the side buffers */
static const char * const error_names[BNXT_RE_ERR_STATS] = {
	"ack_timeouts", "seq_naks", "retries_exceeded", "rnr_naks", "missing_resp",
	"unrecoverable", "bad_resp", "local_qp_op", "local_prot", "mem_mgmt", "remote_invalid",
	"remote_access", "remote_op", "dup_req", "res_exceed_max", "res_length", "res_exceeds_wqe",
	"res_opcode", "res_rx_rkey", "res_rx_domain", "res_rx_perm", "res_rx_range", "res_tx_rkey",
	"res_tx_domain", "res_tx_perm", "res_tx_range", "res_irrq_full", "res_unsupported",
	"res_unaligned", "res_remote_inv", "res_memory", "res_srq", "res_completion",
	"res_dup_rkey", "res_wqe_format", "res_cq_load", "res_srq_load", "res_tx_pci",
	"res_rx_pci", "out_of_sequence",
};

static const char * const ext_names[BNXT_RE_EXT_STATS] = {
	"tx_atomic", "tx_read", "tx_read_resp", "tx_write", "tx_send", "tx_packets", "tx_bytes",
	"rx_atomic", "rx_read", "rx_read_resp", "rx_write", "rx_send", "rx_packets", "rx_bytes",
	"rx_good_packets", "rx_good_bytes", "rx_no_buffer", "rx_out_of_sequence", "tx_cnp",
	"rx_cnp", "rx_ecn_marked", "tx_cnp_bytes", "rx_cnp_bytes", "seq_naks", "rnr_naks",
	"missing_resp", "ack_timeouts", "dup_req", "payload_cut", "te_bypassed",
};

bool has_ext_stats(struct roce *roce)
{
	return roce->cap[SET_EXT_STATS] && (!roce->nic->chip->vf || gen(roce) == CHIP_P7);
}

/* The out-of-sequence count is the whole chip's, so a function finds it at any value. */
void counters_reset(struct roce *roce)
{
	struct counters *counters = &roce->counters;

	memset(counters->errors, 0, sizeof(counters->errors));
	memset(counters->ext, 0, sizeof(counters->ext));
	counters->errors[BNXT_RE_ERR_OUT_OF_SEQUENCE] = g_rand_int(roce->nic->rand);
}

static void count_context(struct roce *roce, enum stat_field field, u64 amount)
{
	stat_ctx_add(roce->port, roce->port == roce->nic ? roce->init.quotas.stats_ctx :
							   roce->lag.stats_ctx, field, amount);
}

void count_error(struct qp *qp, enum bnxt_re_err_stat stat)
{
	qp->object.roce->counters.errors[stat]++;
}

void count_ext(struct qp *qp, enum bnxt_re_ext_stat stat, u64 amount)
{
	if (!qp)
		return;
	if (qp->stats)
		qp_stats_count(qp, stat, amount);
	if (qp->flags & BNXT_RE_QP_EXT_STATS &&
	    (!qp->stats || qp->object.roce->nic->setting[SET_QP_STATS_BOTH]))
		qp->object.roce->port->roce->counters.ext[stat] += amount;
}

/* Where the chip retransmits by itself, firmware's own counters don't see these events. */
void count_recovery(struct qp *qp, enum bnxt_re_err_stat stat)
{
	static const struct {
		enum bnxt_re_ext_stat ext;
		enum tally tally;
	} twins[] = {
		[BNXT_RE_ERR_ACK_TIMEOUTS] = { BNXT_RE_EXT_ACK_TIMEOUTS, TALLY_ack_timeouts },
		[BNXT_RE_ERR_SEQ_NAKS] = { BNXT_RE_EXT_SEQ_NAKS, TALLY_sequence_naks },
		[BNXT_RE_ERR_RNR_NAKS] = { BNXT_RE_EXT_RNR_NAKS, TALLY_rnr_naks },
		[BNXT_RE_ERR_MISSING_RESP] = { BNXT_RE_EXT_MISSING_RESP, TALLY_missing_responses },
		[BNXT_RE_ERR_DUP_REQ] = { BNXT_RE_EXT_DUP_REQ, TALLY_duplicate_requests },
	};
	struct roce *roce = qp->object.roce;

	roce->counters.tallies[twins[stat].tally]++;
	if (roce->init.hdr.flags & BNXT_RE_INIT_HW_RETRANSMIT)
		count_ext(qp, twins[stat].ext, 1);
	else
		count_error(qp, stat);
	if (stat != BNXT_RE_ERR_DUP_REQ)
		count_context(roce, STAT_TX_BCAST_PKTS, 1);
}

void count_out_of_sequence(struct qp *qp)
{
	count_error(qp, BNXT_RE_ERR_OUT_OF_SEQUENCE);
	count_ext(qp, BNXT_RE_EXT_RX_OUT_OF_SEQUENCE, 1);
}

static void count_packet(struct roce *roce, struct qp *qp, const struct packet *packet, size_t len,
			 bool received)
{
	/* The counters for receiving are in the same order as those for sending. */
	int side = received ? BNXT_RE_EXT_RX_ATOMIC - BNXT_RE_EXT_TX_ATOMIC : 0;
	static const enum bnxt_re_ext_stat by_operation[] = {
		[OP_SEND] = BNXT_RE_EXT_TX_SEND,
		[OP_WRITE] = BNXT_RE_EXT_TX_WRITE,
		[OP_READ] = BNXT_RE_EXT_TX_READ,
		[OP_CMP_SWAP] = BNXT_RE_EXT_TX_ATOMIC,
		[OP_FETCH_ADD] = BNXT_RE_EXT_TX_ATOMIC,
		[OP_DATAGRAM] = BNXT_RE_EXT_TX_SEND,
		[OP_READ_RESPONSE] = BNXT_RE_EXT_TX_READ_RESP,
	};

	count_context(roce, received ? STAT_RX_UCAST_PKTS : STAT_TX_UCAST_PKTS, 1);
	count_context(roce, received ? STAT_RX_UCAST_BYTES : STAT_TX_UCAST_BYTES, len);
	flow_count(roce->port, packet->op == OP_CNP ? FLOW_CNP :
		   packet->route.network == BNXT_RE_NET_ROCE_V1 ? FLOW_ROCE_V1 : FLOW_ROCE_V2,
		   received, len);

	if (packet->op != OP_UNKNOWN && packet->op < G_N_ELEMENTS(by_operation))
		count_ext(qp, by_operation[packet->op] + side, 1);
	if (packet->op == OP_CNP) {
		count_ext(qp, received ? BNXT_RE_EXT_RX_CNP : BNXT_RE_EXT_TX_CNP, 1);
		count_ext(qp, received ? BNXT_RE_EXT_RX_CNP_BYTES : BNXT_RE_EXT_TX_CNP_BYTES, len);
		roce->counters.tallies[received ? TALLY_rx_cnps : TALLY_tx_cnps]++;
	} else {
		count_ext(qp, BNXT_RE_EXT_TX_PACKETS + side, 1);
		count_ext(qp, BNXT_RE_EXT_TX_BYTES + side, len);
	}
}

void count_sent(struct qp *qp, const struct packet *packet, size_t len)
{
	struct roce *roce = qp->object.roce;

	tally(roce, tx_packets)++;
	tally(roce, tx_bytes) += len;
	count_queue(roce, packet);
	count_packet(roce, qp, packet, len, false);
}

void count_unsent(struct roce *roce)
{
	count_context(roce, STAT_TX_DISCARD_PKTS, 1);
}

static void remember_headers(struct roce *roce, const struct packet *packet)
{
	const struct route *route = &packet->route;

	if (packet->op == OP_CNP) {
		tally(roce, last_cnp_tos) = route->tos;
		tally(roce, last_cnp_vlan) = route->vlan_tci;
		return;
	}
	if (packet->dest_qp == GSI_QPN)
		tally(roce, last_mad_tos) = route->tos;
	tally(roce, last_rx_ttl) = route->hop_limit;
	tally(roce, last_rx_tos) = route->tos;
	tally(roce, last_rx_vlan) = route->vlan_tci;
	tally(roce, last_rx_type) = route->network;
	tally(roce, last_rx_smac) = 0;
	for (int i = 0; i < ETH_ALEN; i++)
		tally(roce, last_rx_smac) = tally(roce, last_rx_smac) << 8 | route->smac[i];
}

/* @qp is NULL if the packet was for none. */
void count_received(struct roce *roce, struct qp *qp, const struct packet *packet, bool accepted)
{
	const struct route *route = &packet->route;

	tally(roce, rx_packets)++;
	tally(roce, rx_bytes) += packet->frame_len;
	remember_headers(roce, packet);
	count_packet(roce, qp, packet, packet->frame_len, true);

	if ((route->tos & ECN_BITS) == ECN_CONGESTED) {
		tally(roce, rx_ecn_marked)++;
		count_ext(qp, BNXT_RE_EXT_RX_ECN_MARKED, 1);
	}
	if (accepted) {
		count_ext(qp, BNXT_RE_EXT_RX_GOOD_PACKETS, 1);
		count_ext(qp, BNXT_RE_EXT_RX_GOOD_BYTES, packet->frame_len);
	} else {
		tally(roce, rx_discards)++;
		count_context(roce, STAT_RX_DISCARD_PKTS, 1);
	}
}

void count_damaged(struct roce *roce)
{
	tally(roce, rx_damaged)++;
	count_context(roce, STAT_RX_ERROR_PKTS, 1);
}

bool do_query_stats(struct command *cmd)
{
	struct bnxt_re_err_stats stats = { .count = BNXT_RE_ERR_STATS };

	command_side_header(cmd, &stats.hdr);
	memcpy(stats.value, cmd->roce->counters.errors, sizeof(stats.value));
	stats.value[BNXT_RE_ERR_OUT_OF_SEQUENCE] &= UINT32_MAX;
	stats.port_qps[0] = object_count(cmd->roce, KIND_QP);
	return command_answer(cmd, &stats, sizeof(stats), sizeof(stats));
}

bool do_query_ext_stats(struct command *cmd)
{
	struct roce *roce = cmd->roce;
	struct nic *subject = roce->nic;
	struct bnxt_re_ext_stats stats;

	if (nic_other_port(subject) && cmd->id.id == subject->kin->function)
		subject = subject->kin;
	if (!check(roce->nic, has_ext_stats(roce), "capability",
		   "this function has no extended statistics"))
		return false;
	check(roce->nic, cmd->hdr.flags & BNXT_RE_STATS_BY_FUNCTION &&
	      (subject->chip->vf ? cmd->id.id & BNXT_RE_STATS_VF_VALID :
				   cmd->id.id == subject->function), "stats-function",
	      "function %#x with flags %#x", cmd->id.id, cmd->hdr.flags);

	command_side_header(cmd, &stats.hdr);
	memcpy(stats.value, subject->roce->counters.ext, sizeof(stats.value));
	return command_answer(cmd, &stats, offsetof(typeof(stats), value[BNXT_RE_EXT_PAYLOAD_CUT]),
			      sizeof(stats));
}

static bool preset(const char *field, const char *prefix, const char * const *names, u64 *values,
		   size_t count, u64 value)
{
	for (size_t i = 0; i < count && g_str_has_prefix(field, prefix); i++) {
		if (!strcmp(field + strlen(prefix), names[i])) {
			values[i] = value;
			return true;
		}
	}
	return false;
}

bool roce_preset_counter(struct nic *nic, const char *field, uint64_t value)
{
	struct counters *counters = &nic->roce->counters;

	return preset(field, "err_", error_names, counters->errors, BNXT_RE_ERR_STATS, value) ||
	       preset(field, "ext_", ext_names, counters->ext, BNXT_RE_EXT_STATS, value);
}

/* Leaves out the queries that a driver may send by itself at any time. */
static u64 prompted_commands(struct roce *roce)
{
	const u64 *commands = roce->counters.commands;

	return tally(roce, fw_commands) - commands[BNXT_RE_OP_QUERY_ROCE_STATS] -
	       commands[BNXT_RE_OP_QUERY_ROCE_STATS_EXT] - commands[BNXT_RE_OP_QUERY_ROCE_CC];
}

#define TALLY_NAME(name) #name,

void roce_stats(struct nic *nic, GString *out)
{
	static const char * const names[] = { TALLIES(TALLY_NAME) };
	struct roce *roce = nic->roce;
	unsigned int objects = 0;
	char name[40];

	for (int i = 0; i < TALLY_COUNT; i++)
		control_stat(out, names[i], roce->counters.tallies[i]);
	for (int kind = 0; kind < KINDS; kind++) {
		g_snprintf(name, sizeof(name), "%ss", kind_name(kind));
		control_stat(out, name, object_count(roce, kind));
		objects += object_count(roce, kind);
	}
	control_stat(out, "objects", objects);
	control_stat(out, "fw_prompted_commands", prompted_commands(roce));
	control_stat(out, "fw_initialized", roce->initialized);
	control_stat(out, "cc_enabled", roce->cc.base.enable);
	control_stat(out, "cc_ecn", roce->cc.base.tos & ECN_BITS);
	control_stat(out, "roce_dscp", FIELD_GET(BNXT_RE_TOS_DSCP, roce->cc.base.tos));
	control_stat(out, "cnp_dscp", roce->cc.base.alt_dscp);
	control_stat(out, "cnp_priority", roce->cc.base.alt_pcp);
	control_stat(out, "lag_mode", roce->lag.mode);
	control_stat(out, "lag_active", roce->lag.active);
	control_stat(out, "vf_quota_qps", roce->vf_quota.qps);
	control_stat(out, "mirroring", roce->mirroring);
	control_stat(out, "msn_table", roce->cap[SET_MSN_TABLE]);

	for (int opcode = 0; opcode <= UINT8_MAX; opcode++) {
		if (!bnxt_re_opcode_name(opcode))
			continue;
		g_snprintf(name, sizeof(name), "cmd_%s", bnxt_re_opcode_name(opcode));
		control_stat(out, name, roce->counters.commands[opcode]);
	}
}
