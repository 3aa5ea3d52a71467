#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each allocation that the driver makes fails in turn, by the kernel's fault injection.

# shellcheck source=lib_sweep.sh
source "$(dirname "$0")/lib_sweep.sh"

# How far below the driver's own code an allocation may be and still count. The first reaches
# through the DMA API as far as the IOMMU's list of pages.
declare -A DEPTH=([failslab]=7 [fail_page_alloc]=7)

# span MODULE: prints the bounds of its code.
span() {
	local starts

	mapfile -t starts < <(grep -i " t .*\[$1\]$" /proc/kallsyms | sort)
	printf '0x%s %#x\n' "${starts[0]%% *}" $((0x${starts[-1]%% *} + 512))
}

# aim ALLOCATOR WORKLOAD: sets KNOBS, and lets only the driver's allocations fail.
aim() {
	local ours core=(0 0)

	KNOBS=/sys/kernel/debug/$1
	[ -e "$KNOBS/require-start" ] || skip "needs fault injection with a stack filter"
	read -ra ours < <(span bnxt_re)
	# To register a device the core makes hundreds, which to the driver are all the same.
	[ "$2" != start ] || read -ra core < <(span ib_core)
	knob times 0 verbose 0 ignore-gfp-wait 0 probability 100 stacktrace-depth "${DEPTH[$1]}" \
		require-start "${ours[0]}" require-end "${ours[1]}" \
		reject-start "${core[0]}" reject-end "${core[1]}"
	[ "$1" = failslab ] || knob min-order 0 ignore-gfp-highmem 0
	defer eval "echo 0 >$KNOBS/probability"
}

# knob NAME VALUE...
knob() {
	while (($#)); do
		echo "$2" >"$KNOBS/$1"
		shift 2
	done
}

# The kernel fails an allocation when its running count is a multiple of the interval. The count
# can't be read or cleared, but it stops at a failure, and is then equal to the interval.
fail_nth() {
	local count

	read -r count <"$KNOBS/interval"
	knob interval $(((count > 1 ? count : 0) + $1)) times 1
}

has_failed() {
	local times

	read -r times <"$KNOBS/times"
	((times == 0))
}

# attempt WORKLOAD: sets OUTCOME.
attempt() {
	OUTCOME=passes
	"work_$1" || OUTCOME=fails REFUSED=$((REFUSED + 1))
}

# The device works or is absent, and nothing is left behind or parked.
check_recovery() {
	if [[ $1:$OUTCOME == verbs:fails ]] || { [ "$1" = start ] && is_present; }; then
		work_verbs || fail "the next try fails too: $VERDICT"
	fi
	wait_until is_clean
}

# sweep ALLOCATOR WORKLOAD: until the workload ends before the chosen allocation
sweep() {
	local nth

	aim "$1" "$2"
	for ((nth = 1 + SEED % STRIDE; ; nth += STRIDE)); do
		echo "$2: $1 number $nth"
		prepare "$2"
		fail_nth $nth
		attempt "$2"
		has_failed || break
		check_recovery "$2"
		CASES=$((CASES + 1))
	done
	# Bring the count up to the interval, for the next sweep.
	wait_until eval "prepare $2; attempt $2; has_failed"
}

# sweep_both --user|--kernel WORKLOAD
sweep_both() {
	begin_sweep
	start_client "$1"
	REFUSED=0
	sweep failslab "$2"
	# The only bare pages are those shared with processes: a context's, and the one for pacing.
	[ "$1" = --kernel ] || { [ "$2" = start ] && figure_is fifo_depth 0; } ||
		STRIDE=1 sweep fail_page_alloc "$2"
	((STRIDE > 1)) || expect_gt "the number of failures that reached the caller" $REFUSED 0
	end_sweep
}

test_user_verbs() {
	sweep_both --user verbs
}

test_kernel_verbs() {
	sweep_both --kernel verbs
}

test_start() {
	sweep_both --user start
}

run_tests user_verbs kernel_verbs start
