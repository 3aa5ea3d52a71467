# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Giving every hardware field a value of its own, and working out what each counter must then show.
# Source lib_counters.sh first.

# The model's name for each hardware field, and the counter that must show it
CONTEXT_FIELDS=(
	rx_ucast_pkts=rx_pkts rx_ucast_bytes=rx_bytes tx_ucast_pkts=tx_pkts tx_ucast_bytes=tx_bytes
	tx_bcast_pkts=recoverable_errors tx_error_pkts=tx_roce_errors rx_error_pkts=rx_roce_errors
	tx_discard_pkts=tx_roce_discards rx_discard_pkts=rx_roce_discards
)
RESEND_FIELDS=(
	ack_timeouts=to_retransmits seq_naks=seq_err_naks_rcvd rnr_naks=rnr_naks_rcvd
	missing_resp=missing_resp dup_req=dup_req
)
ERROR_FIELDS=(
	retries_exceeded=max_retry_exceeded unrecoverable=unrecoverable_err bad_resp=bad_resp_err
	local_qp_op=local_qp_op_err local_prot=local_protection_err mem_mgmt=mem_mgmt_op_err
	remote_invalid=remote_invalid_req_err remote_access=remote_access_err
	remote_op=remote_op_err
	res_exceed_max=res_exceed_max res_length=res_length_mismatch res_exceeds_wqe=res_exceeds_wqe
	res_opcode=res_opcode_err res_rx_rkey=res_rx_invalid_rkey res_rx_domain=res_rx_domain_err
	res_rx_perm=res_rx_no_perm res_rx_range=res_rx_range_err res_tx_rkey=res_tx_invalid_rkey
	res_tx_domain=res_tx_domain_err res_tx_perm=res_tx_no_perm res_tx_range=res_tx_range_err
	res_irrq_full=res_irrq_oflow res_unsupported=res_unsup_opcode
	res_unaligned=res_unaligned_atomic res_remote_inv=res_rem_inv_err res_memory=res_mem_err
	res_srq=res_srq_err res_completion=res_cmp_err res_dup_rkey=res_invalid_dup_rkey
	res_wqe_format=res_wqe_format_err res_cq_load=res_cq_load_err res_srq_load=res_srq_load_err
	res_tx_pci=res_tx_pci_err res_rx_pci=res_rx_pci_err out_of_sequence=oos_drop_count
)
EXTENDED_FIELDS=(
	tx_atomic=tx_atomic_req tx_read=tx_read_req tx_read_resp=tx_read_resp tx_write=tx_write_req
	tx_send=tx_send_req tx_packets=tx_roce_only_pkts tx_bytes=tx_roce_only_bytes
	rx_atomic=rx_atomic_req rx_read=rx_read_req rx_read_resp=rx_read_resp rx_write=rx_write_req
	rx_send=rx_send_req rx_packets=rx_roce_only_pkts rx_bytes=rx_roce_only_bytes
	rx_good_packets=rx_roce_good_pkts rx_good_bytes=rx_roce_good_bytes
	rx_no_buffer=rx_out_of_buffer rx_out_of_sequence=oos_drop_count tx_cnp=tx_cnp_pkts
	rx_cnp=rx_cnp_pkts rx_ecn_marked=rx_ecn_marked_pkts tx_cnp_bytes=cnp_tx_bytes
	rx_cnp_bytes=cnp_rx_bytes payload_cut=rx_dcn_payload_cut te_bypassed=te_bypassed
)

declare -A WANTED
PRESETS=()

# Sets VALUE to one that no other field has, nor a sum of others, and presets FIELD to it.
plan_field() {
	VALUE=$((1000003 + ${#PRESETS[@]} ** 3))
	PRESETS+=("$1" "$VALUE")
}

# plan PREFIX FIELD=NAME...: a later plan for a name overrides an earlier one.
plan() {
	local pair

	for pair in "${@:2}"; do
		plan_field "$1${pair%=*}"
		WANTED[${pair#*=}]=$VALUE
	done
}

plan_flows() {
	local way flow packets bytes

	for way in tx rx; do
		for flow in v1 v2 cnp; do
			plan_field "flow.${way}_${flow}_pkts"
			packets=$VALUE
			plan_field "flow.${way}_${flow}_bytes"
			bytes=$VALUE
			[ "$way" = rx ] || bytes=$((bytes + 4 * packets))
			if [ "$flow" = cnp ]; then
				WANTED[${way}_cnp_pkts]=$packets
				WANTED[cnp_${way}_bytes]=$bytes
			else
				((WANTED[${way}_roce_only_pkts] += packets))
				((WANTED[${way}_roce_only_bytes] += bytes))
			fi
		done
	done
}

# plan_sum NAME PART...
plan_sum() {
	local part

	for part in "${@:2}"; do
		((WANTED[$1] += WANTED[$part]))
	done
}

preset_everything() {
	start_afresh
	plan ctx. "${CONTEXT_FIELDS[@]}"
	plan ext_ "${RESEND_FIELDS[@]}"
	plan err_ "${ERROR_FIELDS[@]}" "${RESEND_FIELDS[@]}"
	plan_flows
	if has_extended; then
		plan ext_ "${EXTENDED_FIELDS[@]}"
		[ "$CHIP" != p7 ] || plan ext_ "${RESEND_FIELDS[@]}"
	fi
	plan_sum rx_roce_drops rx_roce_errors
	plan_sum req_cqe_error bad_resp_err local_qp_op_err local_protection_err mem_mgmt_op_err \
		remote_invalid_req_err remote_access_err remote_op_err
	plan_sum resp_cqe_error res_cmp_err res_cq_load_err
	plan_sum resp_remote_access_errors res_rx_no_perm res_tx_no_perm
	nicctl "$DEV" counter "${PRESETS[@]}"
	let_settle
}
