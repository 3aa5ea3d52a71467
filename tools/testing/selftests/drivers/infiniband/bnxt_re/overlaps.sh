#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two upheavals at once, under a process's checked traffic. Firmware holds the first up in the
# middle, and the second starts then. Wherever Ethernet survives that, RDMA must return by itself.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

HOLD_MS=1500

do_probe() {
	echo "$AUX" >"$AUX_DRIVER/bind"
}

do_rmmod() {
	rmmod bnxt_re
}

do_reset() {
	nicctl "$NETDEV" reset
}

do_devlink() {
	devlink dev reload "pci/$PCI"
}

do_channels() {
	change_channels
}

do_aer() {
	inject_pci_error nonfatal
}

do_suspend() {
	suspend_devices
}

# The end of the guest: tools/testing/vm/tests/reboots.py reads the verdict from its console.
do_reboot() {
	echo "selftest: rebooting" >/dev/kmsg
	# x86-64's reboot(2), with its two magic numbers and the command to restart
	perl -e 'syscall(169, 0xfee1dead, 0x28121969, 0x01234567, 0)'
	fail "the machine did not reboot"
}

# begin ACTION [MILLISECONDS]: returns while that is waiting for a command.
begin() {
	local opcode=DEINITIALIZE_FW

	[[ $1 != @(probe|reset) ]] || opcode=INITIALIZE_FW
	[ "$1" != probe ] || echo "$AUX" >"$AUX_DRIVER/unbind"
	nicctl "$NETDEV" cmd "$opcode" delay "${2:-$HOLD_MS}"
	"do_$1" &
	FIRST=$!
	wait_until figure_is faults_pending 0
}

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

logged() {
	[[ $(dmesg) =~ $1 ]]
}

# Where bnxt_en has given the adapter up, only binding it anew helps.
comes_back() {
	if logged 'AER: device recovery failed|PM: failed to resume'; then
		remark "bnxt_en gave up"
		rebind
	fi
	wait_until device_is_back
	expect_traffic
}

# overlap FIRST SECOND: either may be refused, but both must end.
overlap() {
	local second

	[[ $* != *aer* ]] || need_aer_inject
	dmesg --clear
	remember "$DEV"
	begin "$1"
	"do_$2" &
	second=$!
	wait_until has_ended "$FIRST"
	wait_until has_ended "$second"
	[[ $* != *aer* ]] || wait_until logged 'AER: device recovery '

	[ -e /sys/module/bnxt_re ] || modprobe bnxt_re
	comes_back
}

# Firmware dies while the device is being stopped for a suspend. Processes are frozen then.
test_suspend_reset() {
	dmesg --clear
	remember "$DEV" "$PEER_DEV"
	nicctl "$NETDEV" cmd DEINITIALIZE_FW reset
	suspend_devices
	figure_is faults_pending 0
	comes_back
}

# Silent firmware

# bnxt_en's own requests would take minutes to time out otherwise.
go_silent() {
	replacing nicctl "$NETDEV" set command_time 1 , "$NETDEV" set hwrm_timeout 50 , \
		"$NETDEV" reset
	expect_traffic
	nicctl "$NETDEV" hang
}

test_silence_rmmod() {
	defer expect_traffic
	defer load_driver
	defer wait_until is_revived
	defer nicctl "$NETDEV" set command_time 10 , "$NETDEV" set hwrm_timeout 5000 , \
		"$NETDEV" reset
	go_silent
	do_rmmod &
	# bnxt_en counts a timeout in short sleeps, which an emulated CPU stretches many times.
	PATIENCE=$((5 * PATIENCE)) wait_until has_ended $!
	[ ! -e /sys/module/bnxt_re ]
}

is_revived() {
	figure_is fw_silent 0 && pings
}

test_silence_reboot() {
	go_silent
	do_reboot
}

for first in probe rmmod reset devlink aer; do
	eval "test_${first}_reboot() { begin $first 5000; do_reboot; }"
done

# pairs FIRST SECOND...
pairs() {
	local second

	for second in "${@:2}"; do
		eval "test_$1_$second() { overlap $1 $second; }"
		[[ $1$second == *devlink* ]] || TESTS+=("$1_$second")
	done
}

set_up() {
	hurry_until_end 10
	start_load verbs
}

# Those that reboot run only by name. So do those with devlink, whose core warns of any reload of
# bnxt_en, with or without RDMA. And so does suspend_reset: if the reset closes the interface first,
# bnxt_en disables the PCI device twice, and the PCI core warns.
TESTS=()
pairs probe rmmod reset devlink channels aer suspend
pairs rmmod reset devlink channels aer suspend
pairs reset rmmod devlink channels aer suspend
pairs devlink rmmod reset channels aer suspend
pairs aer rmmod reset channels suspend

run_tests_with set_up "${TESTS[@]}" silence_rmmod
