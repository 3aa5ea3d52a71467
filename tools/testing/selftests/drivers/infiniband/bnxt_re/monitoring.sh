#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bnxt_re-stat as an operator uses it: real faults reach Prometheus through node_exporter, and
# --qps names the process that meets them, and its peer.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_counters.sh
source "$TEST_DIR/lib_counters.sh"
# shellcheck source=lib_qp_counters.sh
source "$TEST_DIR/lib_qp_counters.sh"

STAT=$TOP/tools/bnxt_re-stat/bnxt_re-stat

need_stat() {
	need_counters
	need_program python3
	need_program jq
}

# Prometheus

scrape() {
	curl -sf --noproxy '*' -o "$SCRATCH/metrics" http://127.0.0.1:9100/metrics
}

serve_metrics() {
	need_program prometheus-node-exporter
	need_program curl
	mkdir -p "$SCRATCH/textfiles"
	background prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--web.disable-exporter-metrics --collector.disable-defaults --collector.infiniband \
		--collector.textfile --collector.textfile.directory="$SCRATCH/textfiles"
}

# Does what the timer does, and then what Prometheus does. Sets METRICS, by series.
collect() {
	local line

	"$STAT" --prometheus --output "$SCRATCH/textfiles/bnxt_re.prom"
	wait_until scrape
	declare -gA METRICS=()
	while read -r line; do
		[[ $line == "#"* ]] || METRICS[${line% *}]=${line##* }
	done <"$SCRATCH/metrics"
	expect_metric node_textfile_scrape_error 0
}

# expect_metric SERIES VALUE
expect_metric() {
	expect_eq "$1" "${METRICS[$1]:-}" "$2"
}

test_exporter() {
	local ours="{device=\"$DEV\"}" peers="{device=\"$PEER_DEV\"}" place names file

	need_stat
	start_afresh
	serve_metrics
	client counted_gap retry_exceeded rnr_exceeded
	let_settle
	collect
	expect_metric "bnxt_re_seq_err_naks_rcvd_total$ours" 1
	expect_metric "bnxt_re_to_retransmits_total$ours" 8
	expect_metric "bnxt_re_rnr_naks_rcvd_total$ours" 1
	expect_metric "bnxt_re_to_retransmits_total$peers" 0
	expect_metric "node_infiniband_state_id{device=\"$DEV\",port=\"1\"}" 4

	while IFS=: read -r place _ _ names; do
		names=${names%% *}
		file=$SYS/$DEV/hw_counters/$names
		[ "$place" = device ] || file=$SYS/$DEV/ports/1/hw_counters/$names
		[[ ! -e $file || ${METRICS[bnxt_re_$names$ours]:-} ||
			${METRICS[bnxt_re_${names}_total$ours]:-} ]] || fail "no metric has $names"
	done <<<"$(manual_entries)"
}

# The device is gone for as long as firmware stays dead. Its counts go on afterwards.
test_exporter_reset() {
	local ours="{device=\"$DEV\"}" old

	need_stat
	start_afresh
	serve_metrics
	step err_remote_op 5 remote_op_err 5
	collect
	expect_metric "bnxt_re_restarts_total$ours" 0
	expect_metric bnxt_re_devices 2

	old=$(device_id)
	nicctl "$DEV" reset fail
	wait_until test ! -e "$SYS/$DEV"
	wait_until interface_is_closed
	defer revive "$old"
	collect
	expect_metric bnxt_re_devices 1
	expect_metric "bnxt_re_remote_op_err_total$ours" ""

	revive "$old"
	collect
	expect_metric "bnxt_re_restarts_total$ours" 1
	expect_metric "bnxt_re_remote_op_err_total$ours" 5
}

interface_is_closed() {
	((($(<"/sys/class/net/$NETDEV/flags") & 1) == 0))
}

# revive OLD_ID
revive() {
	! device_is_new "$1" || return 0
	nicctl "$DEV" reset
	wait_until ip link set "$NETDEV" up
	wait_until device_is_new "$1"
}

test_scrape_cost() {
	local -A before after
	local cost

	need_stat
	# The driver asks by itself for a while after any traffic.
	start_afresh
	sleep 0.3
	queries before
	"$STAT" --prometheus >/dev/null
	queries after
	cost=$((after[fw_commands] - before[fw_commands]))
	((cost == 1 || cost == 2)) || fail "a scrape cost $cost commands"
}

# Processes and QPs

set_contexts() {
	nicctl "$DEV" set qp_stats "$1"
	reload_driver
}

# with_contexts NUMBER: of extended statistics, until the test ends
with_contexts() {
	local usual=0

	need_stat
	[ "$CHIP" != p7 ] || usual=64
	[ "$1" != $usual ] || return 0
	defer set_contexts $usual
	set_contexts "$1"
}

# start_process NAME: it has three QPs, of which BUSY[NAME] will do the work.
declare -A BUSY
start_process() {
	start_puppet "$1"
	order "$1" rc
	order "$1" rc && BUSY[$1]=$QP
	order "$1" rc
}

# start_watching [WRAPPER...]
start_watching() {
	timeout $((10 * PATIENCE)) "$@" "$STAT" --qps --json -i 1 "$NETDEV" >"$SCRATCH/reports" &
	WATCHER=$!
	defer end_process $WATCHER
}

# reported FILTER: whether the device's latest report meets a filter of jq
reported() {
	[ -s "$SCRATCH/reports" ] && tail -n 1 "$SCRATCH/reports" >"$SCRATCH/report" &&
		jq -e ".devices[\"$DEV\"] | $1" "$SCRATCH/report" >/dev/null
}

expect_report() {
	(wait_until reported "$1") || fail "the last report is $(<"$SCRATCH/report")"
}

# expect_rows PROCESSES COUNTERS
expect_rows() {
	expect_report "[(.by_process, .by_qp, .uncounted) | length] == [$1, $2, 0]"
}

# The peer's QP is the one that has ours for its own peer.
peer_qp() {
	rdma -j resource show qp link "$PEER_DEV/1" | jq ".[] | select(.rqpn == $1) | .lqpn"
}

# find_culprit ORDER COUNTER: one process sends more, but the other meets the fault.
find_culprit() {
	local qp=${BUSY[guilty]}

	order innocent write "${BUSY[innocent]}"
	order guilty "$1" "$qp"
	expect_report "(.by_process[0] | .retransmits.value > 0 and .mostly == \"$2\" and
			.owners == [{pid: ${PID_OF[guilty]}, command: \"verbs_client\"}]) and
		(.by_process[1] | .owners[0].pid == ${PID_OF[innocent]} and
			.retransmits.value == 0 and .counters.tx_roce_only_pkts.value == 10) and
		any(.by_qp[0].qps[]; .qp == $qp and
			.peer == {address: \"$PEER_ADDR\", port: null, qp: $(peer_qp "$qp")}) and
		all(.by_qp[1:][]; .retransmits.value == 0)"
}

# stop_watching BINDINGS: the QPs of each counter that must be left
stop_watching() {
	end_process "$WATCHER"
	expect_eq "what is bound" \
		"$(rdma -j statistic qp show link "$DEV/1" | jq -c 'map(.lqpn)')" "$1"
}

test_qps_loss() {
	with_contexts 64
	start_process innocent
	start_process guilty
	start_watching
	expect_rows 2 6
	find_culprit lose seq_err_naks_rcvd
	expect_report ".by_qp[0] | .retransmits.value == 1 and (.qps | length == 1)"
	# A QP that has failed stays in view.
	order guilty fail "${BUSY[guilty]}"
	expect_report '.by_qp[0] | .retransmits.value == 1 and .qps[0].state == "ERR"'
	stop_watching '[]'
}

# The culprit comes later, and goes. The operator has bound a QP already.
test_qps_rnr() {
	with_contexts 64
	start_process innocent
	bind_qp "${BUSY[innocent]}"
	start_watching
	expect_rows 1 3
	start_process guilty
	expect_rows 2 6
	find_culprit rnr rnr_naks_rcvd
	stop_puppet guilty
	expect_rows 1 3
	stop_watching "[[${BUSY[innocent]}]]"
}

# The first process takes every counter, and must give some up for the second.
test_qps_few_counters() {
	with_contexts 3
	start_process innocent
	start_watching
	expect_rows 1 3
	start_process guilty
	expect_rows 2 2
	find_culprit rnr rnr_naks_rcvd
	stop_watching '[]'
}

# In auto mode it needs no privilege, and knows what happened before it started.
test_qps_auto() {
	local text line

	with_contexts 64
	need_program setpriv
	statistic set auto pid on
	defer statistic set auto off
	start_process innocent
	start_process guilty
	start_watching setpriv --reuid=65534
	find_culprit lose seq_err_naks_rcvd

	text=$("$STAT" --qps -n 1 -i 0.1 "$DEV/1")
	echo "$text"
	line="peer"$'\n'"! verbs_client\[${PID_OF[guilty]}\] +3 +- +1 +- +seq_err_naks_rcvd"
	[[ $text =~ $line\ +$PEER_ADDR$'\n' ]] || fail "no line is like $line"
	[[ $(statistic mode) == *"auto pid on"* ]] || fail "the mode has changed"
}

test_qps_rdma_cm() {
	with_contexts 64
	need_program rping
	serve cm 7174 "${IN_PEER[@]}" rping -s -a "$PEER_ADDR" -p 7174
	background rping -c -a "$PEER_ADDR" -p 7174
	start_watching
	expect_report ".by_qp[0] | .owners[0].command == \"rping\" and
		.counters.tx_roce_only_pkts.rate > 0 and
		(.qps[0].peer | .address == \"$PEER_ADDR\" and .port == 7174)"
	stop_watching '[]'
}

test_qps_reset() {
	with_contexts 64
	start_process earlier
	start_watching
	expect_rows 1 3
	reset_firmware
	start_process innocent
	start_process guilty
	expect_rows 2 6
	find_culprit rnr rnr_naks_rcvd
	stop_watching '[]'
}

# It must not pass off a count that the adapter lacks as 0.
test_qps_uncounted() {
	need_stat
	[ "$CHIP" = p5 ] || skip "needs QP counters on a chip whose firmware retransmits for it"
	with_contexts 64
	start_process guilty
	start_watching
	expect_rows 1 3
	order guilty lose "${BUSY[guilty]}"
	expect_report '(.problem | test("only for the whole port")) and
		any(.by_qp[]; .retransmits == null and .counters.tx_roce_only_pkts.value > 0)'
	stop_watching '[]'
}

# refuses TEXT [WRAPPER...]
refuses() {
	local text status=0

	text=$("${@:2}" "$STAT" --qps -n 1 "$DEV" 2>&1) || status=$?
	[[ $status == 1 && $text == *"$1"* ]] || fail "status $status, and: $text"
}

test_qps_refused() {
	with_contexts 0
	need_program setpriv
	start_process innocent
	refuses "needs root" setpriv --reuid=65534
	refuses "this firmware has no counters"
}

run_tests exporter exporter_reset scrape_cost qps_loss qps_rnr qps_few_counters qps_auto \
	qps_rdma_cm qps_reset qps_uncounted qps_refused
