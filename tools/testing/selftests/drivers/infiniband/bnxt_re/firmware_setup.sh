#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the driver asks of firmware on its own, as the model saw it.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

test_congestion_control() {
	local expected=1

	need_model
	if [ "$(chip)" = p4 ] || is_vf; then
		expected=0
	fi
	expect_eq "congestion control" "$(model_stat "$DEV" cc_enabled)" $expected
	defer load_driver
	unload_driver
	expect_eq "congestion control after unloading" "$(model_stat "$DEV" cc_enabled)" 0
}

# A time of 1, both buffer limits at 8, and the ring-idle mode.
test_cq_coalescing() {
	local run word expected=$((1 | 8 << 9 | 8 << 14 | 1 << 19))

	need_model
	[ "$(chip)" = p7 ] || skip "only the model's BCM57608 is sure to offer it"
	[[ $(uname -r) != 6.* ]] || stock_cannot "this came after Linux 6.12"
	for run in client kernel_client; do
		"$run" notify
		word=$(model_stat "$DEV" last_cq_coalescing)
		expect_eq "the coalescing word" $((word)) $expected
	done
}

run_tests congestion_control cq_coalescing
