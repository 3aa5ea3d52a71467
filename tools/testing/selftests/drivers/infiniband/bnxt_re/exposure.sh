#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A peer can't reach memory that a kernel consumer may have freed, whatever firmware does.
# The kernel client makes the peer try. This checks that the driver took the gentlest way.
# Run it with the rig's --iommu.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

# takes nothing|restart|reset CASE
takes() {
	local resets

	resets=$(function_resets)
	parameter_until_end restart_interval 1
	remember "$DEV"
	dmesg --clear
	defer model clear
	kernel_client "$2"
	model clear
	if [ "$1" = nothing ]; then
		! replaced || fail "the device was made anew"
	else
		wait_until device_is_back
	fi
	[ "$1" != reset ] || resets=$((resets + 1))
	expect_eq "the number of resets" "$(function_resets)" "$resets"
	wait_until nothing_is_parked
	wait_until pings
	kernel_client send
}

test_key_not_revoked() {
	takes nothing key_not_revoked
}

test_qp_not_stopped() {
	takes restart qp_not_stopped
}

test_qp_not_destroyed() {
	takes restart qp_not_destroyed
}

test_silence() {
	takes reset silent_under_qp
	log_has 'DMA was stopped to protect kernel memory; resetting the function'
	# bnxt_en still hears of firmware's resets.
	disrupt_reset
}

test_silence_allowed() {
	local resets

	resets=$(function_resets)
	parameter_until_end stop_dma N
	parameter_until_end restart_interval 0
	defer disrupt_reset
	defer model clear
	client_fails 'the peer could still write' --kernel silent_under_qp
	expect_eq "the number of resets" "$(function_resets)" "$resets"
}

# The MAD layer frees QP1's buffers, which is no reason to interrupt Ethernet.
test_qp1_left_running() {
	local resets before

	resets=$(function_resets)
	defer wait_until find_devices
	defer eval "echo $AUX >$AUX_DRIVER/bind"
	until_end cmd any ignore times $ALWAYS
	echo "$AUX" >"$AUX_DRIVER/unbind"
	before=$(model_stat "$NETDEV" rx_packets)
	in_peer timeout 3 rping -c -a "$ADDR" -C 1 || :
	expect_gt "the number of packets" "$(model_stat "$NETDEV" rx_packets)" "$before"
	figure_is violations 0
	expect_eq "the number of resets" "$(function_resets)" "$resets"
}

is_connected() {
	[[ $(rdma resource show qp link "$DEV/1") == *"type RC state RTS"* ]]
}

# bnxt_en calls its reset off, as it may with VFs, while a consumer is slow to leave.
test_slow_stop() {
	local rings

	rings=$(model_stat "$NETDEV" hwrm_rings)
	# Its end needs QP1, after the interrupts have gone.
	serve cm 7177 rping -s -a "$ADDR" -p 7177
	background "${IN_PEER[@]}" rping -c -a "$ADDR" -p 7177
	wait_until is_connected
	takes restart slow_stop
	expect_eq "the number of rings" "$(model_stat "$NETDEV" hwrm_rings)" "$rings"
}

# It doesn't call it off.
test_slow_stop_then_reset() {
	takes reset reset_under_slow_stop
}

set_up() {
	hurry_until_end 1
	load_kernel_client
}

run_tests_with set_up key_not_revoked qp_not_stopped qp_not_destroyed silence silence_allowed \
	qp1_left_running slow_stop slow_stop_then_reset
