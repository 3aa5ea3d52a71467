# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the selftests need of kselftest's KTAP helpers, for a kernel's source that is older than those.

KSFT_FAIL=1 KSFT_SKIP=4
declare -A VERDICTS=([pass]=0 [fail]=0 [skip]=0)

# give_verdict KIND WORDS TEXT
give_verdict() {
	VERDICTS[$1]=$((VERDICTS[$1] + 1))
	echo "$2 $((VERDICTS[pass] + VERDICTS[fail] + VERDICTS[skip])) $3"
}

ktap_print_header() { echo "TAP version 13"; }
ktap_set_plan() { echo "1..$1"; }
ktap_skip_all() { echo "1..0 # SKIP $*"; }
ktap_test_pass() { give_verdict pass ok "$1"; }
ktap_test_fail() { give_verdict fail "not ok" "$1"; }
ktap_test_skip() { give_verdict skip ok "$1 # SKIP"; }

ktap_finished() {
	echo "# Totals: pass:${VERDICTS[pass]} fail:${VERDICTS[fail]} skip:${VERDICTS[skip]}"
	exit $((VERDICTS[fail] != 0))
}
