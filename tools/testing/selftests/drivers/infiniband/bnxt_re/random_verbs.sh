#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random verbs from several processes at once, some of which are killed in mid-verb.
# SEED chooses the sequence, STEPS its length in each process, and WORKERS how many run at once.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# What the driver and the model count as alive, on both adapters
census() {
	local device kind

	for device in "$DEV" "$PEER_DEV"; do
		for kind in pds ahs mrs cqs srqs qps; do
			echo -n "$device $kind "
			counter "$device" "active_$kind"
		done
		! have_model || nicctl "$device" stats objects
	done
}

census_is() {
	[ "$(census)" = "$1" ]
}

# figure NAME: prints one line of the program's report.
figure() {
	local name value

	while read -r name value; do
		[ "$name" != "$1" ] || { echo "$value" && return; }
	done <"$SCRATCH/report"
	fail "random_verbs did not report $1"
}

test_sequence() {
	local before

	stock_cannot "it is not known to survive this"
	before=$(census)
	"$SELFTEST_BUILD/random_verbs" >"$SCRATCH/report"
	cat "$SCRATCH/report"
	expect_gt "the number of checked transfers" "$(figure transfers)" 0
	expect_gt "the number of deaths in mid-verb" "$(figure killed_in_verb)" 0
	wait_until census_is "$before"
	client send ud
}

has_sent() {
	(($(model_stat "$DEV" send_wqes) > $1))
}

await_traffic() {
	wait_until has_sent $(($(model_stat "$DEV" send_wqes) + 10))
}

# The device goes and comes back under the workers, and they find it again.
test_across_reset() {
	local before pid

	need_model
	stock_cannot "it is not known to survive this"
	before=$(census)
	# Workers that find no device keep starting anew, and must not starve the recovery.
	WORKERS=2 nice -n 19 "$SELFTEST_BUILD/random_verbs" --tolerant >"$SCRATCH/report" &
	pid=$!
	defer end_process $pid
	await_traffic
	reset_firmware
	await_traffic
	kill "$pid"
	wait "$pid"
	cat "$SCRATCH/report"
	expect_gt "the number of failed verbs" "$(figure failed_verbs)" 0
	wait_until census_is "$before"
	client send ud
}

run_tests sequence across_reset
