#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver's KUnit tests, which run when their modules are loaded. Each case is one result here.
# They cover queue layouts, page tables, PSN and MSN arithmetic, counter widening and VF quotas.
# Their 64 KiB pages are emulated.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

KUNIT_BUILD=${KUNIT_BUILD:-$TOP/build/$(uname -r)/drivers/infiniband/hw/bnxt_re/tests}
MODULES=(bnxt_re_kunit bnxt_re_64k_kunit)
DEBUGFS=/sys/kernel/debug

load() {
	if [ -e "$KUNIT_BUILD/$1.ko" ]; then
		modprobe -a kunit ib_uverbs && insmod "$KUNIT_BUILD/$1.ko"
	else
		modprobe "$1"
	fi
}

# report SUITE: KUnit indents a suite's cases once, and their parameters twice.
report() {
	local line detail=()

	while IFS= read -r line; do
		if [[ $line =~ ^\ {4}(not\ )?ok\ [0-9]+\ ([a-z0-9_]+) ]]; then
			if [ -n "${BASH_REMATCH[1]}" ]; then
				printf '# %s\n' "${detail[@]}"
				ktap_test_fail "$1.${BASH_REMATCH[2]}"
			elif [[ $line == *"# SKIP"* ]]; then
				echo "# ${line#*# SKIP }"
				ktap_test_skip "$1.${BASH_REMATCH[2]}"
			else
				ktap_test_pass "$1.${BASH_REMATCH[2]}"
			fi
			detail=()
		elif [[ $line =~ ^\ {8}(ok\ .*#\ SKIP.*) ]]; then
			echo "# ${BASH_REMATCH[1]}"
		else
			detail+=("$line")
		fi
	done <"$DEBUGFS/kunit/$1/results"
}

mountpoint -q $DEBUGFS || mount -t debugfs none $DEBUGFS
! has_modules kunit || need_modules kunit
[ -d $DEBUGFS/kunit ] || skip_all "needs a kernel with CONFIG_KUNIT and CONFIG_KUNIT_DEBUGFS"

ktap_print_header
trap 'rmmod "${MODULES[@]}"' EXIT
for module in "${MODULES[@]}"; do
	load "$module" || fail "cannot load $module"
done

# The plan is the suites' own, so one that stops short is a failure.
planned=$(awk '/^    1\.\./ { sum += substr($1, 4) } END { print sum + 0 }' \
	$DEBUGFS/kunit/bnxt_re_*/results)
expect_gt "the number of cases" "$planned" 0
ktap_set_plan "$planned"
for suite in "$DEBUGFS"/kunit/bnxt_re_*; do
	report "${suite##*/}"
done
ktap_finished
