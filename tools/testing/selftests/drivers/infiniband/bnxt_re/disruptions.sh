#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# All that firmware, the link and the operator can do, under checked traffic from a process and from
# NVMe over RDMA. The traffic must start again, and no acknowledged write may be lost.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

SPARE_ADDR=203.0.113.7

set_up() {
	hurry_until_end 2
	start_load verbs disk
}

# outlasts NAME [ARGUMENT]
outlasts() {
	expect_traffic
	"disrupt_$1" "${@:2}"
	expect_traffic
}

has_spare_gid() {
	gid_index "$DEV" "$(ipv4_gid $SPARE_ADDR)" >/dev/null
}

# returns_as_it_was NAME [ARGUMENT]: with its GIDs, its congestion settings and its totals
returns_as_it_was() {
	local setting=$SETTINGS/rtt rtt=$((RANDOM % 1000 + 1000)) sent

	ip address replace $SPARE_ADDR/32 dev "$NETDEV"
	defer ip address del $SPARE_ADDR/32 dev "$NETDEV"
	is_vf || echo $rtt >"$setting"
	expect_traffic
	sent=$(counter "$DEV" tx_bytes)

	"disrupt_$1" "${@:2}"
	expect_gt "tx_bytes" "$(counter "$DEV" tx_bytes)" $((sent - 1))
	is_vf || expect_eq "firmware's rtt" "$(<"$setting")" $rtt
	wait_until has_spare_gid
	expect_traffic
}

for name in reset planned_reset both_reset two_resets reset_in_restart reset_in_reopen \
	failed_recovery silence watchdog suspend pci_error; do
	eval "test_$name() { returns_as_it_was $name; }"
done
for name in peer_reset link_flaps interface_flap channels mtu mac address unbind reload kill; do
	eval "test_$name() { outlasts $name; }"
done

test_mild_pci_error() {
	need_aer_inject
	returns_as_it_was pci_error nonfatal
}

# Firmware has forgotten which events bnxt_en wants, the warning of a reset among them.
test_reset_after_pci_error() {
	need_aer_inject
	disrupt_pci_error fatal
	outlasts reset
}

test_fifo() {
	! figure_is fifo_depth 0 || skip "this function has no doorbell pacing"
	outlasts fifo
}

sessions() {
	local name

	for name in "${LOADS[@]}"; do
		read_load "$name" && echo "$SESSIONS"
	done
}

# Nobody is cut off.
test_garbage() {
	local before

	expect_traffic
	before=$(sessions)
	outlasts garbage
	expect_eq "the numbers of sessions" "$(sessions)" "$before"
}

# NVMe's QPs fail, with CQEs whose status and index make no sense.
test_garbled_failure() {
	local before

	expect_traffic
	before=$(model_stat "$DEV" cmd_CREATE_QP)
	nicctl "$DEV" garbage failure 2
	expect_traffic
	expect_gt "the number of QPs made" "$(model_stat "$DEV" cmd_CREATE_QP)" "$before"
}

run_tests_with set_up "${DISRUPTIONS[@]}" mild_pci_error reset_after_pci_error garbled_failure
