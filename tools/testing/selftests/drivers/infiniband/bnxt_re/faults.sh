#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Firmware that refuses a command, or answers it twice, late or never.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_faults.sh
source "$TEST_DIR/lib_faults.sh"

tally_is() {
	[ "$(device_counter "$DEV" "$1")" = "$2" ]
}

objects_are() {
	[ "$(model_stat "$DEV" objects)" = "$1" ]
}

# Sets OBJECTS to the number that an idle adapter has.
prepare() {
	need_model
	stock_cannot "it can crash, or stop for good, after one wrong reply"
	OBJECTS=$(model_stat "$DEV" objects)
}

# The adapter is as it was, and works.
expect_unharmed() {
	wait_until objects_are "$OBJECTS"
	port_is "$DEV" ACTIVE
	client send
}

test_refused() {
	local opcode failures

	prepare
	for opcode in CREATE_CQ CREATE_QP REGISTER_MR MODIFY_QP; do
		failures=$(device_counter "$DEV" cmd_failures)
		nicctl "$DEV" cmd $opcode fail
		command_fails $opcode '5 |Input/output error' send
		wait_until tally_is cmd_failures $((failures + 1))
		wait_until objects_are "$OBJECTS"
	done
	expect_unharmed
}

test_destroy_retried() {
	local opcode failures

	prepare
	failures=$(device_counter "$DEV" cmd_failures)
	for opcode in DESTROY_QP DESTROY_CQ DEALLOCATE_KEY; do
		nicctl "$DEV" cmd $opcode fail
	done
	client send
	wait_until tally_is cmd_failures $((failures + 3))
	expect_unharmed
}

test_duplicate() {
	local opcode strays

	prepare
	strays=$(device_counter "$DEV" cmd_stray_replies)
	for opcode in CREATE_QP MODIFY_QP REGISTER_MR CREATE_AH DESTROY_QP; do
		nicctl "$DEV" cmd $opcode duplicate
	done
	both_clients send ud
	wait_until tally_is cmd_stray_replies $((strays + 5))
	expect_unharmed
}

# The CQ is made after its caller has given up, and the driver destroys it.
test_late() {
	local late timeouts

	prepare
	defer set_command_time 10
	set_command_time 1
	late=$(device_counter "$DEV" cmd_late_replies)
	timeouts=$(device_counter "$DEV" cmd_timeouts)
	nicctl "$DEV" cmd CREATE_CQ delay 4500
	command_fails CREATE_CQ '110 ' send
	wait_until tally_is cmd_timeouts $((timeouts + 1))
	wait_until tally_is cmd_late_replies $((late + 1))
	expect_unharmed
}

test_lost() {
	local timeouts

	prepare
	timeouts=$(device_counter "$DEV" cmd_timeouts)
	nicctl "$DEV" cmd MODIFY_QP drop
	command_fails MODIFY_QP '110 ' send
	wait_until tally_is cmd_timeouts $((timeouts + 1))
	expect_unharmed
	reset_firmware
}

test_late_modify() {
	prepare
	defer set_command_time 10
	set_command_time 1
	both_clients late_modify
	expect_unharmed
}

set_command_time() {
	nicctl "$DEV" set command_time "$1"
	reload_driver
}

discard_dumps() {
	local file

	for file in /sys/class/devcoredump/*/data; do
		[ ! -e "$file" ] || echo >"$file"
	done
	wait_until eval '! compgen -G "/sys/class/devcoredump/*/data"'
	dmesg --clear
}

# expect_report CAUSE PATTERN...: the log says it once, and the dump has a line for each pattern.
expect_report() {
	local dump pattern

	expect_eq "the number of reports" "$(dmesg | grep -c "RoCE: .*; RDMA is down")" 1
	dmesg | grep "RoCE: $1; RDMA is down"
	dump=$(cat /sys/class/devcoredump/*/data)
	for pattern in "^bnxt_re .*: $1$" "${@:2}"; do
		grep -qE "$pattern" <<<"$dump" || fail "no '$pattern' in this dump:"$'\n'"$dump"
	done
}

test_crash_report() {
	local old

	prepare
	discard_dumps
	old=$(device_id)
	DISTURB="nicctl $DEV reset" client device_fatal
	wait_until device_is_new "$old"
	expect_report "firmware has crashed" 'MODIFY_QP, cookie .*: status 0' \
		'^RC QP [0-9]+ of verbs_client\[[0-9]+\]: RTS'
}

# A statistics query meets the silence. Consumers are told, drain, and let go.
test_silent() {
	local silence="nicctl $DEV cmd QUERY_VERSION drop times $ALWAYS" opcode old

	# The driver sends these by itself, and any reply is a sign of life.
	for opcode in QUERY_ROCE_{STATS,STATS_EXT,CC}; do
		silence+=" , $DEV cmd $opcode drop times $ALWAYS"
	done
	prepare
	discard_dumps
	old=$(device_id)
	defer nicctl "$DEV" clear
	DISTURB="$silence && sleep 1 && rdma statistic show >/dev/null" kernel_client device_fatal
	nicctl "$DEV" clear
	expect_report "firmware is silent" 'QUERY_ROCE_STATS, cookie .*: no reply' \
		'^RC QP [0-9]+ of kernel \[bnxt_re_test\]: RTS, send CQ [0-9]+ pending 0' \
		'^QP1 QP 1 of kernel .* receive CQ [0-9]+ pending [1-9]' \
		'^CQ [0-9]+: .* consumer [1-9]'
	wait_until device_is_new "$old"
	expect_unharmed
}

devices_are() {
	local devices=(/sys/class/infiniband/*)

	[ -e "${devices[0]}" ] && ((${#devices[@]} == $1))
}

# The other adapter and Ethernet come up. Without restarts, the next reset is another chance.
test_failed_start() {
	prepare
	defer reload_driver
	unload_driver
	nicctl "$NETDEV" cmd INITIALIZE_FW fail
	modprobe bnxt_re restart_interval=0
	wait_until devices_are 1
	ping -q -c 1 -W "$PATIENCE" "$PEER_ADDR"
	nicctl "$NETDEV" reset
	wait_until devices_are 2
}

# The first adapter's firmware hangs in the middle of its start.
test_stuck_start() {
	local loader

	prepare
	defer load_driver
	defer nicctl "$NETDEV" set command_time 10
	unload_driver
	dmesg --clear
	nicctl "$NETDEV" set command_time 25 , "$NETDEV" cmd INITIALIZE_FW ignore
	background modprobe bnxt_re
	loader=$!
	wait_until port_is "$PEER_DEV" ACTIVE
	ping -q -c 1 -W "$PATIENCE" "$PEER_ADDR"
	wait "$loader"
	[[ $(dmesg) != *"didn't answer"* ]] || fail "something has waited for the stuck adapter"
	nicctl "$NETDEV" set command_time 10 , "$NETDEV" reset
	wait_until find_devices
}

# A renamed adapter leaves its first name with the device that has been given it.
test_name_taken() {
	prepare
	defer reload_driver
	rdma dev set "$DEV" name moved
	rdma dev set "$PEER_DEV" name "$DEV"
	nicctl "$NETDEV" reset
	wait_until log_has "moved is back after a reset"
	wait_until port_is moved ACTIVE
	[ /sys/class/infiniband/moved/device -ef "/sys/class/net/$NETDEV/device" ]
	port_is "$DEV" ACTIVE
}

run_tests refused destroy_retried duplicate late lost late_modify crash_report silent \
	failed_start stuck_start name_taken
