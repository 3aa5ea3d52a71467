#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each command that the driver sends, wherever it sends it, against each way of answering wrongly.

# shellcheck source=lib_sweep.sh
source "$(dirname "$0")/lib_sweep.sh"

# "lose" carries the command out and "ignore" doesn't. Commands time out after a second.
FAULTS=(duplicate fail ignore "delay 2500" lose)
# Those that the driver sends through bnxt_en, rather than bnxt_en's own
OUR_HWRM=(VER_GET FUNC_QCAPS FUNC_QCFG FUNC_DBR_PACING_QCFG RING_ALLOC STAT_CTX_ALLOC
	  CFA_FLOW_STATS VNIC_ALLOC VNIC_CFG RING_FREE STAT_CTX_FREE VNIC_FREE)
DESTROYS='@(DESTROY_*|DEALLOCATE_KEY|DELETE_GID|DEINITIALIZE_FW|*_FREE)'
CREATES='@(CREATE_*|ALLOCATE_MRW|REGISTER_MR|ADD_GID)'
declare -A TALLY_OF=([duplicate]=cmd_stray_replies [fail]=cmd_failures [ignore]=cmd_timeouts
		     [lose]=cmd_timeouts [delay]=cmd_late_replies)

# Sets TALLY.
read_tally() {
	read -r TALLY <"/sys/class/infiniband/$DEV/hw_counters/$1"
}

tally_exceeds() {
	read_tally "$1"
	((TALLY > $2))
}

# Sets SENT to a "CHANNEL OPCODE COUNT" for each command of the workload. Destroys come last, as
# after a fault in one the model can't tell what should exist.
learn_commands() {
	local -A before=()
	local name count destroys=()

	prepare "$1"
	model stats
	for name in "${!FIGURE[@]}"; do
		before[$name]=${FIGURE[$name]}
	done
	"work_$1" || fail "the workload fails without any fault: ${VERDICT:-}"
	model stats
	SENT=()
	for name in $(printf '%s\n' "${!FIGURE[@]}" | sort); do
		[[ $name == cmd_[A-Z]* ||
		   ($name == hwrm_* && " ${OUR_HWRM[*]} " == *" ${name#*_} "*) ]] ||
			continue
		count=$((FIGURE[$name] - ${before[$name]:-0}))
		# The driver samples these by itself too.
		if [[ $name == @(hwrm_CFA_FLOW_STATS|cmd_QUERY_ROCE_STATS*) ]]; then
			[[ $1 == @(counters|start) ]] || continue
			count=$((count > 0))
		fi
		[[ $count != 0 && ${name#*_} == @(${OPCODES:-*}) ]] || continue
		if [[ ${name#*_} == @($DESTROYS) ]]; then
			destroys+=("${name/_/ } $count")
		else
			SENT+=("${name/_/ } $count")
		fi
	done
	SENT+=("${destroys[@]}")
}

# sweep WORKLOAD CHECK: call CHECK WORKLOAD for each case, with its fault planned.
sweep() {
	local entry count faults

	learn_commands "$1"
	for entry in "${SENT[@]}"; do
		read -r CHANNEL OPCODE count <<<"$entry"
		faults=("${FAULTS[@]}")
		# bnxt_en is slow to time out, so take only the silence that can do harm.
		[ "$CHANNEL" = cmd ] || faults=(fail lose)
		[[ $OPCODE != *_FREE ]] || faults=(fail ignore)
		for FAULT in "${faults[@]}"; do
			for ((NTH = 0; NTH < count; NTH++)); do
				is_in_sample || continue
				echo "$1: $OPCODE: $FAULT after $NTH"
				prepare "$1"
				"$2" "$1"
				CASES=$((CASES + 1))
			done
		done
	done
}

# Runs the workload with the fault. Sets OUTCOME to "passes" or "fails".
meet_fault() {
	# shellcheck disable=SC2086 # a fault may be two words
	model "$CHANNEL" "$OPCODE" $FAULT after "$NTH"
	OUTCOME=passes
	PLANNED="$OPCODE $FAULT" "work_$1" || OUTCOME=fails
}

# Whether firmware is left with an object whose ID the driver doesn't know
leaves_object() {
	[[ $OPCODE:$FAULT == @($CREATES:lose) ]] &&
		[[ $OPCODE != REGISTER_MR || ${FIGURE[objects]} != "$1" ]]
}

# The kernel client's first keys on P4 are its PD's fence, for which there is a second try.
is_for_fence() {
	[[ $CHIP:${IN_KERNEL:-}:$OPCODE:$NTH == p4:1:@(ALLOCATE_MRW:[01]|REGISTER_MR:0) ]]
}

# Stopping a QP or a mirror works whatever firmware says, as a destroy does. Nobody waits for the
# second query of the congestion settings.
should_pass() {
	[[ $FAULT == duplicate || $OPCODE == @($DESTROYS) || $1 == counters ||
	   ($1 == gid && $FAULT != lose) ||
	   $OPCODE:$NTH == @(MODIFY_QP:3|ROCE_MIRROR_CFG:1|QUERY_ROCE_CC:1) ]] || is_for_fence
}

# The fault affects its own call alone, is counted, and leaves nothing that a restart doesn't free.
check_call() {
	local tally=${TALLY_OF[${FAULT% *}]} before objects expected=fails

	[ "$CHANNEL" = cmd ] || tally=
	[ -z "$tally" ] || { read_tally "$tally" && before=$TALLY; }
	model stats objects
	objects=${FIGURE[objects]}

	meet_fault "$1"
	wait_until figure_is faults_pending 0
	! should_pass "$1" || expected=passes
	[ $OUTCOME = $expected ] || fail "the workload $OUTCOME: ${VERDICT:-}"
	[ -z "$tally" ] || wait_until tally_exceeds "$tally" "$before"

	model stats objects
	if leaves_object "$objects"; then
		count_parked
		[[ $OPCODE != CREATE_@(QP|CQ|SRQ) ]] ||
			expect_gt "the number of parked buffers" "$PARKED" 0
		[[ $OPCODE == ADD_GID ]] || "work_$1" ||
			fail "the next call fails too: ${VERDICT:-}"
		work_stop
		work_start
	fi
	wait_until is_clean
	[ $OUTCOME = passes ] || "work_$1" || fail "the next call fails too: ${VERDICT:-}"
}

# The device works, or is absent and has said why. Only silence can make it leave anything behind.
check_start_or_stop() {
	meet_fault "$1"
	# A start that fails may stop short of its fault, or leave a late reply to come.
	model clear
	[[ $FAULT != delay* ]] || sleep 2
	[[ $OUTCOME == passes || $FAULT != duplicate ]] || fail "a duplicate stopped the device"
	[[ $OPCODE:$FAULT != ADD_GID:lose ]] || reset_adapter
	! is_present || work_verbs || fail "the device is there, but: $VERDICT"
	# A lost reply keeps its slot, and for that the next case's stop would park the ring.
	if is_present && [[ $CHANNEL:$FAULT == cmd:@(lose|ignore) ]]; then
		reset_adapter
	fi
	is_clean && return
	[[ $FAULT != duplicate && $OPCODE:$FAULT != !(ADD_GID):fail ]] ||
		fail "firmware holds $HELD, and $PARKED buffers are parked"
	reset_adapter
}

# sweep_calls --user|--kernel WORKLOAD...
sweep_calls() {
	local workload

	begin_sweep
	start_client "$1"
	for workload in "${@:2}"; do
		sweep "$workload" check_call
		"work_$workload" || fail "the call after the last fault fails: ${VERDICT:-}"
	done
	end_sweep
}

test_user_verbs() {
	sweep_calls --user verbs
}

test_kernel_verbs() {
	IN_KERNEL=1 sweep_calls --kernel verbs
}

test_mirror() {
	OPCODES='*MIRROR*|VNIC_*|*_GID' sweep_calls --user mirror
}

test_gids() {
	sweep_calls --user gid
}

test_queries() {
	local workloads=(counters)

	[ "$(chip)" = p4 ] || workloads+=(contexts)
	[ "$(chip)" = p4 ] || is_vf || workloads+=(congestion)
	sweep_calls --user "${workloads[@]}"
}

test_start() {
	begin_sweep
	start_client --user
	sweep start check_start_or_stop
	end_sweep
}

test_stop() {
	begin_sweep
	sweep stop check_start_or_stop
	end_sweep
}

run_tests user_verbs kernel_verbs mirror gids queries start stop
