#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Firmware that differs from what the model presents by default, in ways that other drivers accept

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

# start_with NICCTL-WORD...: the device starts under that, and works.
start_with() {
	echo "$AUX" >"$AUX_DRIVER/unbind"
	model "$@"
	dmesg --clear
	echo "$AUX" >"$AUX_DRIVER/bind"
	wait_until eval "log_has '$DEV is up' || log_has 'not available'"
	log_has "$DEV is up" || fail "the device didn't start"
	wait_until find_devices
	both_clients send ud
}

start_with_setting() {
	defer model set "$1" $((!$2))
	start_with set "$@"
}

# start_with_fault cmd|hwrm NAME
start_with_fault() {
	defer disrupt_reset
	defer model clear
	start_with "$@" fail times $ALWAYS
}

test_reply_codes() {
	start_with_setting reply_codes 0
	expect_eq cmd_stray_replies "$(device_counter "$DEV" cmd_stray_replies)" 0
}

test_no_early_limits() {
	[ "$(chip)" != p4 ] || is_vf || skip "a P4 PF sizes its context memory by them"
	start_with_setting early_limits 0
}

# The last of the queue waits for three times the longest that one command can take.
test_busy_firmware() {
	local timeouts

	hurry_until_end 1
	timeouts=$(device_counter "$DEV" cmd_timeouts)
	defer model set command_ms 0
	model set command_ms 250
	churn 12 1
	expect_eq cmd_timeouts "$(device_counter "$DEV" cmd_timeouts)" "$timeouts"
}

test_no_version() {
	start_with_fault cmd QUERY_VERSION
}

test_no_capabilities() {
	start_with_fault hwrm FUNC_QCAPS
}

test_no_configuration() {
	start_with_fault hwrm FUNC_QCFG
}

# Only a kernel PD's fence registers a region while the device starts.
test_no_fence() {
	[ "$(chip)" = p4 ] || skip "only P4 has fences"
	defer disrupt_reset
	start_with cmd REGISTER_MR fail
	# The PD gets its fence when a QP needs it, and failing that the QP does without.
	until_end cmd REGISTER_MR fail
	kernel_client phantom_wqe
	model cmd REGISTER_MR fail , "$NETDEV" cmd REGISTER_MR fail after 2
	kernel_client send
	log_has 'PD [0-9]+ has no fence'
}

test_user_reserved_key() {
	client reserved_key_refused
	parameter_until_end user_reserved_key Y
	client reserved_key_granted
}

set_up() {
	find_function
	parameter_until_end restart_interval 0
}

run_tests_with set_up reply_codes no_early_limits busy_firmware no_version no_capabilities \
	no_configuration no_fence user_reserved_key
