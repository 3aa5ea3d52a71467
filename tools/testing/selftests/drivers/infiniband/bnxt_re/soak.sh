#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random faults for $MINUTES, under checked traffic from a process and from NVMe over RDMA, beside
# processes that call random verbs. SEED chooses the faults.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

MINUTES=${MINUTES:-30}
export SEED=${SEED:-1}
WRONG_REPLIES=(fail ignore lose duplicate "delay 3500")
WIRE_FAULTS=(loss reorder duplicate corrupt)

set_up() {
	hurry_until_end 2
	start_load verbs disk
}

# The random verbs send the command that meets it.
wrong_reply() {
	local fault=${WRONG_REPLIES[RANDOM % ${#WRONG_REPLIES[@]}]} after=$((RANDOM % 20))

	echo "$SECONDS s: $fault after $after"
	# shellcheck disable=SC2086 # a fault may be two words
	nicctl "$NETDEV" cmd any $fault after $after
	wait_until figure_is faults_pending 0
	[[ $fault == fail || $fault == duplicate ]] || sleep 4
}

bad_wire() {
	local fault=${WIRE_FAULTS[RANDOM % ${#WIRE_FAULTS[@]}]}

	echo "$SECONDS s: wire $fault"
	nicctl "$NETDEV" wire "$fault" 2
	expect_traffic
	nicctl "$NETDEV" wire "$fault" 0
}

disruption() {
	local name=${DISRUPTIONS[RANDOM % ${#DISRUPTIONS[@]}]}

	echo "$SECONDS s: $name"
	"disrupt_$name"
}

test_soak() {
	local kinds=(wrong_reply wrong_reply wrong_reply bad_wire disruption disruption)
	local end=$((SECONDS + 60 * MINUTES)) kind verbs
	local -A count=()

	RANDOM=$SEED
	# They must not starve the recovery.
	WORKERS=2 nice -n 19 "$SELFTEST_BUILD/random_verbs" --tolerant >"$SCRATCH/verbs" &
	verbs=$!
	defer end_process "$verbs"
	while ((SECONDS < end)); do
		kind=${kinds[RANDOM % ${#kinds[@]}]}
		$kind
		count[$kind]=$((${count[$kind]:-0} + 1))
		expect_traffic
		kill -0 "$verbs" || fail "the random verbs have failed: $(<"$SCRATCH/verbs")"
	done
	kill "$verbs"
	wait "$verbs"
	disrupt_reset
	count_parked
	expect_eq "the number of parked buffers" "$PARKED" 0
	remark "$(for kind in "${!count[@]}"; do echo -n "$kind ${count[$kind]} "; done)"
	remark "$(xargs <"$SCRATCH/verbs")"
}

run_tests_with set_up soak
