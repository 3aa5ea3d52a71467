#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the driver asks of firmware on its own, as the model saw it.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# Where it is not the driver's to switch, the model has it on from the start.
test_congestion_control() {
	local unloaded=0

	need_model
	if [ "$(chip)" = p4 ] || is_vf; then
		unloaded=1
	fi
	expect_eq "congestion control" "$(model_stat "$DEV" cc_enabled)" 1
	defer load_driver
	unload_driver
	expect_eq "congestion control after unloading" "$(model_stat "$DEV" cc_enabled)" $unloaded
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

run_tests congestion_control cq_coalescing
