#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the driver asks of firmware on its own, as the model saw it.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# expect_cc WHEN ENABLED ECN
expect_cc() {
	expect_eq "congestion control $1" "$(model_stat "$DEV" cc_enabled)" "$2"
	expect_eq "the ECN codepoint $1" "$(model_stat "$DEV" cc_ecn)" "$3"
}

# leaves_cc_alone ENABLED ECN: through an unload and a load.
leaves_cc_alone() {
	local sent

	sent=$(model_stat "$DEV" cmd_MODIFY_ROCE_CC)
	expect_cc "at first" "$@"
	defer load_driver
	unload_driver
	expect_cc "after unloading" "$@"
	load_driver
	expect_cc "after loading" "$@"
	expect_eq "the count of MODIFY_ROCE_CC" "$(model_stat "$DEV" cmd_MODIFY_ROCE_CC)" "$sent"
}

# Where it is not the driver's to switch, the model has it on from the start.
test_congestion_control() {
	local chip

	need_model
	chip=$(chip)
	if [ "$chip" = p4 ] || is_vf; then
		leaves_cc_alone 1 1
		return
	fi
	expect_cc "at first" 1 1
	defer load_driver
	unload_driver
	if [ "$chip" = p7 ] && [ "$DRIVER" = ours ]; then
		expect_cc "after unloading" 1 1
	else
		expect_cc "after unloading" 0 0
	fi
}

restart_with_cc_defaults() {
	load_driver
	nicctl "$DEV" set cc_defaults "$1"
	reset_firmware
}

# Firmware that announces defaults of its own keeps them. What an administrator writes still wins.
test_congestion_defaults() {
	local file

	need_model
	stock_cannot "it overrides them"
	file=/sys/kernel/debug/bnxt_re/$(pci_of "$DEV")/cc_config/tos_ecn
	defer restart_with_cc_defaults 0
	restart_with_cc_defaults 1
	wait_until test -e "$file"
	leaves_cc_alone 1 2
	! is_vf || return 0

	defer reload_driver
	echo 1 >"$file"
	reset_firmware
	wait_until test -e "$file"
	expect_cc "after a write and a reset" 1 1
}

# P4's firmware may as well have it off. Then it stays off until an administrator says otherwise.
test_congestion_off() {
	local file

	need_model
	stock_cannot "its debugfs differs by kernel"
	{ [ "$(chip)" = p4 ] && ! is_vf; } || skip "only for a P4 PF"
	file=/sys/kernel/debug/bnxt_re/$(pci_of "$DEV")/cc_config/enable_cc
	defer reset_firmware
	echo 0 >"$file"
	leaves_cc_alone 0 1
}

rate_is() {
	[[ $(<"/sys/class/infiniband/$DEV/ports/1/rate") == "$1 Gb/sec "* ]]
}

replug_at() {
	nicctl "$DEV" set link_speed "$1" , "$DEV" link down
	wait_until port_is "$DEV" DOWN
	nicctl "$DEV" link up
	wait_until find_devices
}

test_link_speed() {
	local gbps

	need_model
	defer replug_at 0
	for gbps in 10 25 40 50 100 200 400; do
		replug_at $gbps
		wait_until rate_is $gbps
	done
}

# A time of 1, two buffer limits that depend on the chip, and the ring-idle mode.
test_cq_coalescing() {
	local -A words=([p4]=0 [p5]=$((1 | 1 << 9 | 1 << 14 | 1 << 19))
			[p7]=$((1 | 8 << 9 | 8 << 14 | 1 << 19)))
	local run word

	need_model
	[[ $(uname -r) != 6.* ]] || stock_cannot "this came after Linux 6.12"
	for run in client kernel_client; do
		"$run" notify
		word=$(model_stat "$DEV" last_cq_coalescing)
		expect_eq "the coalescing word" $((word)) "${words[$(chip)]}"
	done
}

run_tests congestion_control congestion_defaults congestion_off link_speed cq_coalescing
