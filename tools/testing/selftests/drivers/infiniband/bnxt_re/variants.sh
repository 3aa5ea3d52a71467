#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where adapters may behave in either of two ways on the data path, the driver suits both.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# with_either SETTING COMMAND...: run COMMAND with the setting at 0 and at 1, on both adapters.
with_either() {
	local value

	for value in 0 1; do
		set_both "$1" $value
		"${@:2}"
	done
}

# set_both SETTING VALUE: until the test ends
set_both() {
	local old

	need_model
	[[ $(nicctl "$DEV" set) =~ (^|$'\n')$1\ ([0-9]+) ]]
	old=${BASH_REMATCH[2]}
	defer nicctl "$DEV" set "$1" "$old" , "$PEER_DEV" set "$1" "$old"
	nicctl "$DEV" set "$1" "$2" , "$PEER_DEV" set "$1" "$2"
}

test_init_doorbells() {
	stock_cannot "it rings an RQ's doorbell in INIT"
	with_either init_doorbells kernel_client receive_in_init
}

test_ud_header_info() {
	[ "$(chip)" = p4 ] || skip "concerns BCM574xx only"
	with_either ud_header_info kernel_client ud_header_info ud
}

test_error_events() {
	stock_cannot "it flushes an error CQE away if the event comes first"
	with_either hold_qp_errors kernel_client error_then_flush short_receive qp_error_event \
		drain_after_error
}

test_srq_terminal() {
	[ "${RIG_RDMA_CORE:-}" = latest ] || skip "the provider of rdma-core 56 crashes on this CQE"
	set_both srq_terminal 1
	both_clients srq_marker srq_last_wqe
}

run_tests init_doorbells ud_header_info error_events srq_terminal
