#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What our libibverbs provider adds to the stock one. With that one, every test is skipped.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

test_posting() {
	client refused_sends refused_states granted_depths all_limits_at_once no_sges \
		no_doorbell_in_init push full_fifo reset_after_wrap shared_by_threads \
		invalidate_region
}

test_resizing() {
	client refused_resize resize_with_backlog
}

test_extended() {
	client extended_rc extended_ud extended_atomics extended_srq extended_errors \
		extended_abort extended_refusals extended_unsupported thread_domain own_allocator
}

test_windows() {
	stock_cannot "it has neither windows nor ibv_rereg_mr()"
	client window_bounds window_rights window_stale_keys window_domains window_bad_binds \
		window_refusals window_invalidation window_zero_based window_extended \
		window_among_traffic window_holds_region window_at_exit reregister
}

test_flushing() {
	client flush_after_modify flush_after_peer flush_after_completions flush_beside_traffic \
		stale_event idle_polls
}

peer_is_new() {
	[ "$(DEV=$PEER_DEV device_id)" != "$1" ] && find_devices
}

# kill_device COMMAND CASE
kill_device() {
	local id

	id=$(device_id)
	DISTURB=$1 client "$2"
	wait_until device_is_new "$id"
}

test_firmware_crash() {
	need_model
	kill_device "nicctl $DEV reset" flush_dead_device
	kill_device "nicctl $DEV reset" flush_dead_device_by_event
}

test_windows_in_crash() {
	local id

	need_model
	stock_cannot "it has no windows"
	id=$(DEV=$PEER_DEV device_id)
	DISTURB="nicctl $PEER_DEV reset" client window_on_dead_device
	wait_until peer_is_new "$id"
}

test_removal() {
	local driver=/sys/bus/auxiliary/drivers/bnxt_re.rdma function

	need_disruption
	function=$(cd "/sys/class/infiniband/$DEV/device" && echo bnxt_en.rdma.*)
	kill_device "echo $function >$driver/unbind && echo $function >$driver/bind" \
		flush_dead_device
}

# This takes four million datagrams.
test_stall() {
	client datagram_stall
}

run_tests posting resizing extended windows flushing firmware_crash windows_in_crash removal stall
