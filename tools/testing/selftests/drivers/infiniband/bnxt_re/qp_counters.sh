#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "rdma statistic qp": each counter has its own QPs' events, and the port has everybody's, once.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"
# shellcheck source=lib_qp_counters.sh
source "$TEST_DIR/lib_qp_counters.sh"

set_contexts() {
	model set qp_stats "$1"
	disrupt_reset
}

usual_contexts() {
	if [ "$(chip)" = p7 ]; then echo 64; else echo 0; fi
}

contexts_until_end() {
	[ "$1" != "$(usual_contexts)" ] || return 0
	defer set_contexts "$(usual_contexts)"
	set_contexts "$1"
}

# contexts_are NUMBER: in firmware
contexts_are() {
	figure_is qp_stats "$1"
}

# begin [CONTEXTS]: nothing may be left when the test ends.
begin() {
	find_function
	contexts_until_end "${1:-64}"
	defer wait_until nothing_is_parked
	defer wait_until contexts_are 0
	sleep 0.3
	WRITES=$(counter "$DEV" tx_write_req)
}

# Sets A and B to two QPs of the process "one".
two_qps() {
	start_puppet one
	order one rc && A=$QP
	order one rc && B=$QP
}

auto_until_end() {
	statistic set auto "$1" on
	defer statistic set auto off
}

# refused REASON COMMAND...
refused() {
	local said

	! said=$("${@:2}" 2>&1) || fail "this worked: ${*:2}"
	[[ $said == *"$1"* ]] || fail "'${*:2}' said: $said"
}

test_unsupported() {
	begin 0
	two_qps
	refused "not supported" bind_qp "$A"
	refused "not supported" statistic set auto type on
	order one write "$A"
	expect_port tx_write_req $((WRITES + 10))
}

test_bind() {
	local allocated

	begin
	allocated=$(nicctl "$NETDEV" stats | grep _QP_STATS || :)
	two_qps
	order one write "$A"
	expect_eq "the commands unasked" "$(nicctl "$NETDEV" stats | grep _QP_STATS || :)" \
		"$allocated"

	bind_qp "$A"
	order one write "$A"
	order one write "$B"
	order one send "$A"
	expect_qp "$A" tx_send_req 10
	expect_qp "$A" tx_write_req 10
	expect_gt "its bytes" "${COUNTER[tx_roce_only_bytes]}" 2000
	expect_port tx_write_req $((WRITES + 30))
	[[ $(rdma statistic show link "$DEV/1") == *" tx_write_req $((WRITES + 30)) "* ]] ||
		fail "netlink and sysfs differ"

	unbind_qp "$A"
	expect_eq "the counters" "$(statistic show)" ""
	order one write "$A"
	expect_port tx_write_req $((WRITES + 40))
	bind_qp "$A"
	order one write "$A"
	expect_qp "$A" tx_write_req 10
	# The last of these is not in memory yet when the QP goes.
	order one write "$A"
	order one destroy "$A"
	expect_port tx_write_req $((WRITES + 60))
	wait_until contexts_are 0
}

test_shared() {
	begin
	two_qps
	bind_qp "$A"
	read_counter "$A"
	bind_qp "$B" "${COUNTER[cntn]}"
	order one write "$A"
	order one write "$B"
	expect_qp "$A" tx_write_req 20
	unbind_qp "$B"
	wait_until contexts_are 2
	order one write "$B"
	order one write "$B"
	order one write "$A"
	expect_port tx_write_req $((WRITES + 50))
	expect_qp "$A" tx_write_req 30
	# The core refuses this after the driver has made a context, which must go in the end.
	refused "" bind_qp "$A"
}

test_by_type() {
	begin
	auto_until_end type
	two_qps
	order one ud
	order one send "$QP"
	expect_qp "$QP" tx_send_req 10
	expect_eq "its type" "${COUNTER[qp-type]}" UD
	order one write "$A"
	order one write "$B"
	expect_qp "$A" tx_write_req 20
	expect_eq "the RC QPs' sends" "${COUNTER[tx_send_req]}" 0
	order one reconnect "$A"
	order one write "$A"
	expect_qp "$B" tx_write_req 30
	stop_puppet one
	expect_port tx_write_req $((WRITES + 30))
}

port_has_more() {
	(($(counter "$DEV" "$1") > $2))
}

# culprit ORDER NAME PORT_NAME: of two processes, only the one that is given the order counts it.
culprit() {
	local before innocent count

	begin
	auto_until_end pid
	before=$(counter "$DEV" "$3")
	start_puppet innocent
	start_puppet guilty
	order innocent rc && innocent=$QP
	order guilty rc
	order guilty "$1" "$QP"
	order guilty send "$QP"
	sleep 1.3
	read_counter "$QP"
	count=${COUNTER[$2]}
	expect_eq "the culprit" "${COUNTER[pid]}" "${PID_OF[guilty]}"
	# If firmware does the retransmitting, only the port's error counters have these events.
	if [ "$(device_counter "$DEV" hw_retransmission)" = 0 ]; then
		expect_eq "its $3" "$count" ""
		wait_until port_has_more "$3" "$before"
		return
	fi
	expect_gt "its $3" "$count" 0

	order innocent send "$innocent"
	expect_qp "$innocent" tx_send_req 10
	expect_eq "the other process" "${COUNTER[pid]}" "${PID_OF[innocent]}"
	expect_eq "its $3" "${COUNTER[$2]}" 0
	stop_puppet innocent
	stop_puppet guilty
	expect_port "$3" $((before + count))
}

test_loss_by_pid() {
	culprit lose naks seq_err_naks_rcvd
}

test_rnr_by_pid() {
	culprit "rnr" "rnr" rnr_naks_rcvd
}

# A QP in error takes no move until it is used again.
test_in_error() {
	begin
	two_qps
	bind_qp "$A"
	order one fail "$A"
	order one fail "$B"
	unbind_qp "$A"
	bind_qp "$B"
	order one reconnect "$A"
	order one reconnect "$B"
	order one write "$A"
	order one write "$A"
	order one write "$B"
	expect_port tx_write_req $((WRITES + 30))
	expect_qp "$B" tx_write_req 10
}

test_contexts_run_out() {
	local third

	begin 2
	two_qps
	order one rc && third=$QP
	bind_qp "$A"
	bind_qp "$B"
	refused "allocate memory" bind_qp "$third"
	unbind_qp "$A"
	unbind_qp "$B"
	bind_qp "$third"
	order one write "$A"
	order one write "$B"
	order one write "$third"
	expect_port tx_write_req $((WRITES + 30))
	expect_qp "$third" tx_write_req 10
	unbind_qp "$third"
	auto_until_end pid
}

setting_until_end() {
	defer model set "$1" "$3"
	model set "$1" "$2"
}

test_stale_contexts() {
	setting_until_end qp_stats_stale 1 0
	begin
	two_qps
	bind_qp "$A"
	order one write "$A"
	expect_port tx_write_req $((WRITES + 10))
	expect_qp "$A" tx_write_req 10
}

# Firmware that moves only QPs in INIT still serves auto mode.
test_no_late_moves() {
	setting_until_end qp_stats_late 0 1
	begin
	start_puppet one
	order one rc
	refused "" bind_qp "$QP"
	auto_until_end type
	order one rc
	order one write "$QP"
	expect_qp "$QP" tx_write_req 10
}

test_double_count_is_noticed() {
	local said

	setting_until_end qp_stats_both 1 0
	begin
	! said=$(PATIENCE=10 "$TEST_DIR/hardware.sh" qp_contexts) || fail "the question passed"
	[[ $said == *"the port's tx_write_req is '$((WRITES + 20))'"* ]] || fail "$said"
}

keep_reading() {
	while [ -e "$SCRATCH/read" ]; do
		counter "$DEV" tx_write_req >/dev/null
	done
}

# A QP of a shared counter goes without any command but its destroy, even under a reader.
test_destroy_while_read() {
	local before reader round

	begin
	auto_until_end pid
	touch "$SCRATCH/read"
	defer rm -f "$SCRATCH/read"
	keep_reading &
	reader=$!
	for round in {1..5}; do
		two_qps
		order one write "$A"
		before=$(model_stat "$NETDEV" cmd_ALLOC_QP_STATS)
		order one destroy "$A"
		expect_eq "the contexts made" "$(model_stat "$NETDEV" cmd_ALLOC_QP_STATS)" "$before"
		stop_puppet one
	done
	rm "$SCRATCH/read"
	wait $reader
	expect_port tx_write_req $((WRITES + 10 * round))
}

# Readers of the port's counters wait for a counter's lock, which a bind holds.
test_silence() {
	local start

	begin
	two_qps
	bind_qp "$A"
	read_counter "$A"
	defer disrupt_reset
	model hang
	start=$SECONDS
	refused "" bind_qp "$B" "${COUNTER[cntn]}"
	refused "" bind_qp "$B"
	unbind_qp "$A"
	((SECONDS - start <= 10)) || fail "that took $((SECONDS - start)) s"
}

# counters.sh has what the port's own queries cost.
test_cost() {
	local before

	begin
	two_qps
	bind_qp "$A"
	bind_qp "$B"
	sleep 0.3
	before=$(model_stat "$NETDEV" fw_prompted_commands)
	cat "/sys/class/infiniband/$DEV"/ports/1/hw_counters/* >/dev/null
	statistic show >/dev/null
	expect_eq "the commands" "$(model_stat "$NETDEV" fw_prompted_commands)" "$before"
}

test_reset() {
	local kind

	begin
	for kind in planned ""; do
		two_qps
		bind_qp "$A"
		bind_qp "$B"
		order one write "$A"
		order one write "$B"
		order one destroy "$B"
		WRITES=$((WRITES + 20))
		expect_port tx_write_req $WRITES
		replacing nicctl "$NETDEV" reset $kind
		expect_port tx_write_req $WRITES
		end_process "${JOB_OF[one]}"
	done
}

test_unload() {
	begin
	two_qps
	bind_qp "$A"
	order one write "$A"
	reload_driver
	contexts_are 0
}

# One round of all that sends commands. Whatever fails, the QPs work and the port counts them.
use_counters() {
	order one rc && A=$QP
	order one rc && B=$QP
	model cmd "$@"
	bind_qp "$A" || bind_qp "$A"
	read_counter "$A"
	bind_qp "$B" "${COUNTER[cntn]}" || bind_qp "$B" "${COUNTER[cntn]}"
	order one write "$A"
	expect_qp "$A" tx_write_req 10
	unbind_qp "$B"
	order one write "$B"
	WRITES=$((WRITES + 20))
	wait_until port_has tx_write_req "$WRITES"
	order one destroy "$A"
	order one destroy "$B"
	wait_until figure_is faults_pending 0
	wait_until contexts_are 0
}

# faults_in OPCODE:NTH... is tried with a refusal, and with an answer that comes too late.
faults_in() {
	local place

	hurry_until_end 1
	begin
	start_puppet one
	for place; do
		echo "$place"
		use_counters "${place%:*}" fail after "${place#*:}"
		use_counters "${place%:*}" delay 1500 after "${place#*:}"
	done
	expect_port tx_write_req "$WRITES"
}

test_faults_in_contexts() {
	faults_in ALLOC_QP_STATS:0 QUERY_QP_STATS:{0,1,2} FREE_QP_STATS:0
}

test_faults_in_qps() {
	faults_in MODIFY_QP:{0,1,2} DESTROY_QP:0
}

set_up() {
	[ "$(chip)" != p4 ] || skip_all "this chip has no extended statistics"
}

run_tests_with set_up unsupported bind shared by_type loss_by_pid rnr_by_pid in_error \
	contexts_run_out stale_contexts no_late_moves double_count_is_noticed destroy_while_read \
	silence cost reset unload faults_in_contexts faults_in_qps
