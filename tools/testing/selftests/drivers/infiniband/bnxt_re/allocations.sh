#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each allocation that the driver makes fails in turn, by the kernel's fault injection.

# shellcheck source=workloads.sh
source "$(dirname "$0")/workloads.sh"

# How far below the driver's own code an allocation may be and still count. These reach through
# the DMA API, and into the first few calls of the IB core.
declare -A DEPTH=([failslab]=8 [fail_page_alloc]=10)

# aim ALLOCATOR: sets KNOBS, and limits the failures to the driver's allocations.
aim() {
	local text size

	KNOBS=/sys/kernel/debug/$1
	[ -e "$KNOBS/require-start" ] || skip "needs fault injection with a stack filter"
	read -r text </sys/module/bnxt_re/sections/.text
	# Other modules' code may follow the driver's at once.
	size=$(($(grep -iP ' t .*\t\[bnxt_re\]$' /proc/kallsyms | sort | sed -n '$s/^\(\w*\).*/0x\1/p') -
		text + 64))
	knob times 0 verbose 0 ignore-gfp-wait 0 probability 100 stacktrace-depth "${DEPTH[$1]}" \
		require-start "$text" require-end "$(printf %#x $((text + size)))"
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

# After the failure the workload works, with nothing left behind or parked.
check_recovery() {
	"work_$1" || fail "the next try fails too: ${VERDICT:-}"
	[ "$1" != rebind ] || work_verbs || fail "the device is there, but: $VERDICT"
	wait_until figure_is objects "$IDLE_OBJECTS"
	nothing_is_parked || fail "$PARKED buffers were parked"
}

# sweep ALLOCATOR WORKLOAD: until the workload ends before the chosen allocation
sweep() {
	local nth last=

	aim "$1"
	for ((nth = 1 + SEED % STRIDE; !last; nth += STRIDE)); do
		echo "$2: $1 number $nth"
		fail_nth $nth
		"work_$2" || REFUSED=$((REFUSED + 1))
		until has_failed; do
			last=1
			"work_$2" || :
		done
		check_recovery "$2"
		CASES=$((CASES + 1))
	done
}

# sweep_all --user|--kernel WORKLOAD...
sweep_all() {
	local workload

	begin_sweep
	start_client "$1"
	REFUSED=0
	for workload in "${@:2}"; do
		"work_$workload" || fail "the workload fails without any fault: ${VERDICT:-}"
		sweep failslab "$workload"
		sweep fail_page_alloc "$workload"
	done
	((STRIDE > 1)) || expect_gt "the number of failures that reached the caller" $REFUSED 0
	end_sweep
}

test_user_verbs() {
	sweep_all --user verbs
}

test_kernel_verbs() {
	sweep_all --kernel verbs
}

test_resize() {
	sweep_all --user resize
}

test_start() {
	sweep_all --user rebind
}

run_tests user_verbs kernel_verbs resize start
