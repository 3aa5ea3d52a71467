#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The questions that only an adapter can settle, in the order of the manual's table in adapter.rst.
# The model accepts either answer to each, so a pass there shows only that the test works.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_qp_counters.sh
source "$TEST_DIR/lib_qp_counters.sh"

test_fetch_and_add() {
	kernel_client atomics
}

# Each connection takes at least one of QP1's 128 send WQEs, so its ring wraps.
test_qp1_send_queue() {
	local options=(-c 70 -C 1 -p 7175)

	[ "$(chip)" = p4 ] || skip "concerns BCM574xx only"
	need_program ucmatose
	for _ in 1 2; do
		serve cm 7175 ucmatose -b "$ADDR" "${options[@]}"
		visit ucmatose -s "$ADDR" "${options[@]}"
	done
}

test_traffic_class() {
	have_model ||
		skip "needs a capture at a switch: 'ib_send_lat --tclass=104' should send DSCP 26"
	both_clients ip_header
}

# On an untagged link, with a service level. gids.sh has the tagged one.
test_vlan_word() {
	both_clients marked_path
}

test_priority_tag() {
	have_model ||
		skip "needs a capture at a switch: with DCB on, untagged RoCE should carry no tag"
	client marked_path
	expect_eq "the last frame's tag" "$(model_stat "$PEER_DEV" last_rx_vlan)" 0
}

has_sent() {
	(($(counter "$DEV" tx_bytes) > $1))
}

# With the wrong context, a GID's traffic would be counted elsewhere.
test_gid_statistics() {
	local before

	before=$(counter "$DEV" tx_bytes)
	client large
	wait_until has_sent $((before + 100000))
}

test_congestion_mode() {
	local dir

	[ "$(chip)" != p4 ] || skip "firmware sets it on this chip"
	! is_vf || skip "the PF sets it"
	dir=/sys/kernel/debug/bnxt_re/$(pci_of "$DEV")/cc_config
	[ -d "$dir" ] || skip "needs debugfs"
	remark "firmware's cc_mode is $(<"$dir/cc_mode")"
	expect_eq enable_cc "$(<"$dir/enable_cc")" 1
	expect_eq tos_ecn "$(<"$dir/tos_ecn")" 1
}

test_vf_quotas() {
	local vfs=("/sys/class/infiniband/$DEV"/device/virtfn*/infiniband/*) vf

	[[ $(dmesg) != *"$(pci_of "$DEV"): RoCE: firmware refused SET_FUNC_RESOURCES"* ]] ||
		fail "firmware refused the quotas"
	[ -e "${vfs[0]}" ] || skip "needs a VF of this port that has an RDMA device"
	for vf in "${vfs[@]}"; do
		expect_gt "max_qp of ${vf##*/}" "$(device_counter "${vf##*/}" max_qp)" 0
	done
}

# A receiver that isn't ready makes the adapter send again, from the table.
test_retransmission_table() {
	kernel_client rnr_retry
}

test_reset_and_reuse() {
	kernel_client reset_and_reuse
}

test_post_in_error() {
	kernel_client flush drain_after_error
}

test_cq_before_pd() {
	client cq_before_pd
}

test_small_nq() {
	both_clients notify_beside_destroy comp_vectors
}

test_resized_ring() {
	client cq_resize
}

test_no_reserved_key() {
	client mix ud
}

# The port is short if firmware counts a QP nowhere, and over if it does for the function too.
test_qp_contexts() {
	local before bound=0

	has_qp_counters || skip "firmware doesn't announce them"
	start_puppet one
	order one rc
	sleep 0.3
	before=$(counter "$DEV" tx_write_req)
	bind_qp "$QP"
	order one write "$QP"
	expect_qp "$QP" tx_write_req 10
	expect_port tx_write_req $((before + 10))
	while ((++bound < 8)) && order one rc && bind_qp "$QP"; do :; done
	remark "firmware gave $bound of 8 contexts"
}

run_tests fetch_and_add qp1_send_queue traffic_class vlan_word priority_tag gid_statistics \
	congestion_mode vf_quotas retransmission_table reset_and_reuse post_in_error cq_before_pd \
	small_nq resized_ring no_reserved_key qp_contexts
