#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver's pure functions, for what no emulated adapter can show.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

unit() {
	insmod "$SELFTEST_BUILD/bnxt_re_unit.ko" "test=$1" || fail "$(dmesg | grep bnxt_re_unit:)"
	rmmod bnxt_re_unit
}

test_vf_quotas() {
	unit vf_quotas
}

test_chips() {
	unit chips
}

test_limits() {
	unit limits
}

test_layout() {
	unit layout
}

run_tests vf_quotas chips limits layout
