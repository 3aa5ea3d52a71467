#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Memory that firmware may still use is kept for that long, and no longer.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

# refuse_destroys: a process leaves a QP, and so a CQ, that firmware won't destroy.
refuse_destroys() {
	until_end cmd DESTROY_QP fail times $ALWAYS
	churn 1 1
	count_parked
	expect_gt "the number of parked buffers" "$PARKED" 0
	expect_gt "the parked bytes" "$(<"${SETTINGS%/*}/parked_bytes")" $((4096 * PARKED - 1))
}

# Nothing is parked, firmware holds what an idle device needs, and the device works.
expect_clean() {
	wait_until nothing_is_parked
	wait_until figure_is objects "$IDLE_OBJECTS"
	client send
}

# undisturbed COMMAND...: the device stays the one it was.
undisturbed() {
	remember "$DEV"
	"$@"
	expect_clean
	! replaced || fail "the device was made anew"
}

refuse_for_a_while() {
	refuse_destroys
	sleep 2
	! nothing_is_parked || fail "memory that the adapter may use was freed"
	model clear
}

test_refusals_end() {
	undisturbed refuse_for_a_while
}

# unanswered FAULT...: to each kind of destroy
unanswered() {
	local opcode

	for opcode in DESTROY_QP DEALLOCATE_KEY DESTROY_SRQ DESTROY_CQ; do
		until_end cmd $opcode "$@"
	done
	churn 1 1
	! nothing_is_parked || fail "memory that the adapter may use was freed"
}

test_late_destroys() {
	undisturbed unanswered delay 3500
}

test_lost_destroys() {
	undisturbed unanswered lose
}

test_ignored_destroys() {
	undisturbed unanswered ignore
}

# Firmware gives IDs out again at once, and a second destroy must not hit their next owners.
lose_beside_others() {
	until_end cmd DESTROY_QP lose times 8
	until_end cmd DESTROY_CQ lose times 8
	churn 4 4
	until nothing_is_parked; do
		churn 4 4
	done
}

test_reused_ids() {
	undisturbed lose_beside_others
}

test_reset() {
	refuse_destroys
	disrupt_reset
	model clear
	expect_clean
}

test_unload() {
	refuse_destroys
	dmesg --clear
	disrupt_reload
	! log_has '[0-9]+ bytes stay parked' || fail "memory was left parked"
	model clear
	expect_clean
}

# leave_running COMMAND...: which takes the driver away while firmware refuses to stop.
leave_running() {
	refuse_destroys
	until_end cmd DEINITIALIZE_FW fail times $ALWAYS
	dmesg --clear
	remember "$DEV"
	"$@"
	log_has '[0-9]+ bytes stay parked' || fail "memory that the adapter may use was freed"
}

pinned_pages() {
	local name count balance=0

	# Each CPU keeps a share of these counts to itself for a while.
	echo >/proc/sys/vm/stat_refresh
	while read -r name count; do
		[ "$name" != nr_foll_pin_acquired ] || balance=$((balance + count))
		[ "$name" != nr_foll_pin_released ] || balance=$((balance - count))
	done </proc/vmstat
	echo $balance
}

pinned_pages_are() {
	[ "$(pinned_pages)" = "$1" ]
}

# The next instance of the module frees what this one had to leave.
test_hand_over() {
	local pinned

	pinned=$(pinned_pages)
	leave_running unload_driver
	expect_gt "the number of pinned pages" "$(pinned_pages)" "$pinned"
	model clear
	load_driver
	wait_until pinned_pages_are "$pinned"
	expect_clean
}

unbind_function() {
	echo "$PCI" >$PCI_DRIVER/unbind
}

bind_function() {
	echo "$PCI" >$PCI_DRIVER/bind
	raise_links
	wait_until find_devices
}

# As when a VF is removed, or given to a guest
test_unbind() {
	local pinned

	pinned=$(pinned_pages)
	defer disrupt_unbind
	defer bind_function
	leave_running unbind_function
	expect_eq "the number of pinned pages" "$(pinned_pages)" "$pinned"
	figure_is objects 0
}

set_up() {
	hurry_until_end 1
	IDLE_OBJECTS=$(model_stat "$NETDEV" objects)
}

run_tests_with set_up refusals_end late_destroys lost_destroys ignored_destroys reused_ids reset \
	unload hand_over unbind
