#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Firmware's GID table ends up with the host's addresses, whatever becomes of single commands.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_faults.sh
source "$TEST_DIR/lib_faults.sh"

ADDRESS=203.0.113.7
GID=$(ipv4_gid $ADDRESS)

has_both_gids() {
	gid_index "$DEV" "$GID" 1 >/dev/null && gid_index "$DEV" "$GID" 2 >/dev/null
}

delete_address() {
	ip address del $ADDRESS/32 dev "$NETDEV" 2>/dev/null || :
}

restore() {
	model clear
	delete_address
	unhasten
	reset_firmware
}

# Commands time out after a second. Sets GIDS to the number in firmware.
begin() {
	need_model
	stock_cannot "it tries each command once"
	defer restore
	hasten 1
	reset_firmware
	DEVICE=$(device_id)
	model stats gids
	GIDS=${FIGURE[gids]}
}

# plan COUNT OPCODE FAULT...
plan() {
	local i

	for ((i = 0; i < $1; i++)); do
		model cmd "${@:2}"
	done
}

expect_settled() {
	wait_until figure_is faults_pending 0
	wait_until figure_is gids "$1"
	expect_eq "the RDMA device" "$(device_id)" "$DEVICE"
}

# added_despite COUNT FAULT...
added_despite() {
	plan "$1" ADD_GID "${@:2}"
	ip address add $ADDRESS/32 dev "$NETDEV"
	wait_until has_both_gids
	expect_settled $((GIDS + 1))
	delete_address
	expect_settled "$GIDS"
}

# deleted_despite COUNT FAULT
deleted_despite() {
	ip address add $ADDRESS/32 dev "$NETDEV"
	wait_until has_both_gids
	plan "$1" DELETE_GID "$2"
	delete_address
	expect_settled "$GIDS"
}

# An add that went unanswered may have left an object, for which an idle device restarts in time.
# The address must not depend on that.
test_add() {
	begin
	parameter_until_end restart_interval 0
	added_despite 3 fail
	added_despite 2 ignore
	added_despite 1 delay 1500
}

test_delete() {
	begin
	deleted_despite 4 fail
	deleted_despite 2 ignore
	deleted_despite 1 lose
	added_despite 0 fail
}

# Firmware has the address under an ID that nobody knows, and refuses it from then on.
test_lost_add() {
	begin
	plan 1 ADD_GID lose
	ip address add $ADDRESS/32 dev "$NETDEV"
	wait_until device_is_new "$DEVICE"
	wait_until has_both_gids
	rping_to "$ADDR"
}

test_dropped_meanwhile() {
	begin
	plan 50 ADD_GID fail
	ip address add $ADDRESS/32 dev "$NETDEV"
	sleep 1
	delete_address
	model clear
	sleep 4
	expect_settled "$GIDS"
}

run_tests add delete lost_add dropped_meanwhile
