#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every counter shows its own value, moves with its own events, and never goes back.
# Also netlink, MADs, node_exporter and bnxt_re-stat, and the manual's table against sysfs.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_counters.sh
source "$TEST_DIR/lib_counters.sh"
# shellcheck source=lib_presets.sh
source "$TEST_DIR/lib_presets.sh"

STAT=$TOP/tools/bnxt_re-stat/bnxt_re-stat

# Names

# The manual lists exactly what is there. Under the stock driver: it lacks none of those names.
test_manual() {
	local -A listed documented
	local place functions names name file dir

	need_model
	need_manual
	while IFS=: read -r place functions _ names; do
		dir=$SYS/$DEV/hw_counters
		[ "$place" = device ] || dir=$SYS/$DEV/ports/1/hw_counters
		for name in $names; do
			documented[$name]=1
			! is_among "$functions" || listed[$dir/$name]=1
		done
	done <<<"$(manual_entries)"

	if [ "$DRIVER" = stock ]; then
		for file in "$SYS/$DEV"/ports/1/hw_counters/*; do
			[[ $file == */lifespan || ${documented[${file##*/}]:-} ]] ||
				fail "the manual lacks ${file##*/}"
		done
		return
	fi
	for file in "$SYS/$DEV"/{,ports/1/}hw_counters/*; do
		[[ $file == */lifespan || ${listed[$file]:-} ]] || fail "the manual lacks $file"
	done
	for file in "${!listed[@]}"; do
		[ -e "$file" ] || fail "there is no $file"
	done
}

# With a value of its own in each hardware field, each name shows the right one.
test_presets() {
	local line origin names name first

	preset_everything
	snapshot "$DEV" NOW
	while IFS=: read -r _ _ origin names; do
		[ "$origin" != driver ] || continue
		first=${names%% *}
		for name in $names; do
			was_read "$name" || continue
			expect_eq "$name" "${NOW[$name]}" "${WANTED[$first]:-}"
		done
	done <<<"$(manual_entries)"

	for line in port_xmit_data=$((NOW[tx_bytes] / 4)) port_rcv_data=$((NOW[rx_bytes] / 4)) \
		{port,unicast}_xmit_packets="${NOW[tx_pkts]}" \
		{port,unicast}_rcv_packets="${NOW[rx_pkts]}" \
		port_{rcv_errors,xmit_discards}=65535 port_{rcv,xmit}_constraint_errors=255 \
		link_downed=0 link_state=1 \
		hw_retransmission="$([ "$CHIP" = p7 ] && echo 1 || echo 0)"; do
		expect_eq "${line%=*}" "${NOW[${line%=*}]}" "${line#*=}"
	done

	! was_read fw_service_prof_type_sup ||
		expect_eq fw_service_prof_type_sup "${NOW[fw_service_prof_type_sup]}" \
			"$(model_stat "$DEV" profile_types)"

	line=$(ibv_devinfo -v -d "$DEV")
	for name in max_{qp,srq,cq,mr,mw,ah,pd}; do
		[[ $line =~ $name:[[:space:]]+([0-9]+) ]]
		expect_eq "$name" "${NOW[$name]}" "${BASH_REMATCH[1]}"
	done
}

# Both replies fit, even with a device name as long as udev gives.
test_netlink() {
	local name=bnxt_re_15_long first second rest words i shown=0 renamed=
	local -A seen

	printf '%s\n' "$(uname -r)" 6.18 | sort --check=quiet --version-sort || renamed=yes
	need_counters
	nicctl "$DEV" counter err_remote_access 77 ctx.rx_error_pkts 78
	let_settle
	snapshot "$DEV" NOW
	rdma dev set "$DEV" name "$name"
	defer rdma dev set "$name" name "$DEV"
	rdma statistic mode link "$name/1"
	rdma statistic mode supported link "$name/1"
	rest=$(rdma statistic show link "$name/1")
	read -ra words <<<"${rest//$'\n'/ }"
	for ((i = 2; i < ${#words[@]}; i += 2)); do
		seen[${words[i]}]=${words[i + 1]}
	done

	while read -r rest; do
		[[ $rest == port:* ]] || continue
		read -r first second _ <<<"${rest##*:}"
		[[ ! $second || ! $renamed ]] || first=$second
		was_read "$first" || continue
		expect_eq "$first by netlink" "${seen[$first]:-}" "${NOW[$first]}"
		((++shown))
	done <<<"$(manual_entries)"
	expect_eq "the number of names" ${#seen[@]} "$shown"
}

# Cost

test_cost() {
	local -A before after
	local name start elapsed_ms

	# The driver asks by itself for a while after any traffic.
	start_afresh
	start=${EPOCHREALTIME/./}
	queries before
	for _ in 1 2 3; do
		snapshot "$DEV" NOW
		rdma statistic show link "$DEV/1" >/dev/null
	done
	queries after
	elapsed_ms=$(((${EPOCHREALTIME/./} - start) / 1000))
	expect_gt "error queries" "${after[cmd_QUERY_ROCE_STATS]}" "${before[cmd_QUERY_ROCE_STATS]}"
	for name in cmd_QUERY_ROCE_STATS{,_EXT} flow_queries; do
		((after[$name] - before[$name] <= elapsed_ms / 250 + 1)) ||
			fail "$((after[$name] - before[$name])) $name in $elapsed_ms ms"
	done

	# What is in host memory costs nothing.
	sleep 0.3
	cat "$SYS/$DEV"/ports/1/{counters/*,hw_counters/{active_*,watermark_*,[rt]x_{pkts,bytes}}} \
		"$SYS/$DEV"/hw_counters/{link_state,max_*,cmd_*} >/dev/null
	queries before
	for name in cmd_QUERY_ROCE_STATS{,_EXT}; do
		expect_eq "$name" "${before[$name]}" "${after[$name]}"
	done
}

# Totals

# wraps FIELD BITS NAME: up to the edge, a stray zero, and over the edge.
wraps() {
	local edge=$((1 << $2))

	step "$1" $((edge - 10)) "$3" $((edge - 10))
	step "$1" 0 "$3" $((edge - 10))
	step "$1" $((edge - 5)) "$3" $((edge - 5))
	step "$1" $((edge + 7)) "$3" $((edge + 7))
}

flow_queries_reach() {
	(($(model_stat "$DEV" flow_queries) >= $1))
}

test_wraps() {
	local bits=35 value

	start_afresh
	wraps ctx.rx_ucast_bytes 48 rx_bytes
	# A counter that firmware has cleared counts on from where it was.
	step err_remote_op 500 remote_op_err 500
	step err_remote_op 3 remote_op_err 500
	step err_remote_op 5 remote_op_err 502
	! has_extended || return 0

	wraps err_out_of_sequence 32 out_of_sequence
	[ "$CHIP" != p4 ] || bits=36
	wraps flow.rx_v2_pkts $((64 - bits)) rx_roce_only_pkts
	# With nobody reading, two wraps are still seen.
	for value in 3 6 9; do
		nicctl "$DEV" counter flow.rx_v1_bytes $((value << (bits - 2)))
		wait_until flow_queries_reach $(($(model_stat "$DEV" flow_queries) + 1))
	done
	expect_counter "$DEV" rx_roce_only_bytes $((9 << (bits - 2)))
}

# A narrow counter that firmware clears counts on from where it was, as a wide one does.
test_cleared() {
	local bytes=$((3 << 33)) packets=$((7 << 25))

	start_afresh
	step ctx.rx_ucast_bytes 5000 rx_bytes 5000
	step ctx.rx_ucast_bytes 300 rx_bytes 5000
	step ctx.rx_ucast_bytes 400 rx_bytes 5100
	! has_extended || return 0

	step err_out_of_sequence $((3 << 30)) out_of_sequence $((3 << 30))
	step err_out_of_sequence 3 out_of_sequence $((3 << 30))
	step err_out_of_sequence 5 out_of_sequence $(((3 << 30) + 2))
	# Either of these could have wrapped, but hardly both at once.
	nicctl "$DEV" counter flow.rx_v2_bytes $bytes flow.rx_v2_pkts $packets
	expect_counter "$DEV" rx_roce_only_bytes $bytes
	nicctl "$DEV" counter flow.rx_v2_bytes 100 flow.rx_v2_pkts 1
	sleep 0.3
	expect_counter "$DEV" rx_roce_only_pkts $packets
	step flow.rx_v2_bytes 150 rx_roce_only_bytes $((bytes + 50))
}

queries_exceed() {
	(($(model_stat "$DEV" "$1") > $2))
}

# keeps_unread COUNT COMMAND...: after the command, the driver saves counts that nobody has read.
keeps_unread() {
	local -A before

	queries before
	nicctl "$DEV" counter err_remote_op 5 ext_rx_no_buffer 5
	"${@:2}"
	PATIENCE=15 wait_until queries_exceed cmd_QUERY_ROCE_STATS "${before[cmd_QUERY_ROCE_STATS]}"
	sleep 0.5
	reset_firmware
	expect_counter "$DEV" remote_op_err "$1"
	! has_extended || expect_counter "$DEV" out_of_buffer "$1"
}

# Traffic and errors make the driver ask by itself, so a crash loses little. Idleness doesn't.
test_crash() {
	local asked

	start_afresh
	keeps_unread 5 nicctl "$DEV" counter ctx.rx_ucast_pkts 1
	sleep 0.5
	keeps_unread 10 nicctl "$DEV" event function 129
	sleep 0.5
	asked=$(model_stat "$DEV" cmd_QUERY_ROCE_STATS)
	sleep 11
	expect_eq "the count of queries" "$(model_stat "$DEV" cmd_QUERY_ROCE_STATS)" "$asked"
}

# expect_no_flow_queries: for longer than the driver's period
expect_no_flow_queries() {
	local asked

	asked=$(model_stat "$DEV" flow_queries)
	sleep 8
	expect_eq "the count of flow queries" "$(model_stat "$DEV" flow_queries)" "$asked"
}

need_flows() {
	start_afresh
	! has_extended || skip "this function doesn't use flow statistics"
}

# bnxt_en logs each refusal, so the driver stops asking, until a read finds that it works again.
test_flows_refused() {
	local asked

	need_flows
	defer nicctl "$DEV" set flow_stats_error 0
	nicctl "$DEV" set flow_stats_error 1
	expect_counter "$DEV" stats_query_failures 3
	expect_no_flow_queries

	nicctl "$DEV" set flow_stats_error 0
	step flow.rx_v2_pkts 40 rx_roce_only_pkts 40
	asked=$(model_stat "$DEV" flow_queries)
	wait_until flow_queries_reach $((asked + 2))
}

# Firmware that refuses from the start has no such counters, whichever error it gives.
test_flows_absent() {
	local error

	need_flows
	defer reload_driver
	defer nicctl "$DEV" set flow_stats_error 0
	for error in 0xffff 4 1; do
		nicctl "$DEV" set flow_stats_error $error
		reload_driver
		! has rx_roce_only_pkts || fail "error $error left a counter without a source"
	done
	expect_no_flow_queries

	nicctl "$DEV" set flow_stats_error 0
	unload_driver
	nicctl "$DEV" hwrm CFA_FLOW_STATS fail
	load_driver
	has rx_roce_only_pkts || fail "a single refusal took the counters away"
}

# survives_failure NAME FIELD FAULT...
survives_failure() {
	local failures total

	failures=$(<"$SYS/$DEV/hw_counters/stats_query_failures")
	step "$2" 40 "$1" 40
	nicctl "$DEV" "${@:3}"
	sleep 0.3
	total=$(counter "$DEV" "$1")
	expect_eq "$1 after a failed query" "$total" 40
	expect_counter "$DEV" stats_query_failures $((failures + 1))
	step "$2" 41 "$1" 41
}

test_failed_queries() {
	start_afresh
	survives_failure bad_resp_err err_bad_resp cmd QUERY_ROCE_STATS fail
	if has_extended; then
		survives_failure rx_roce_only_pkts ext_rx_packets cmd QUERY_ROCE_STATS_EXT fail
	else
		survives_failure rx_roce_only_pkts flow.rx_v2_pkts hwrm CFA_FLOW_STATS fail
	fi
	expect_counter "$DEV" cmd_failures $(($(has_extended && echo 2 || echo 1)))

	nicctl "$DEV" cmd QUERY_ROCE_STATS duplicate
	step err_bad_resp 42 bad_resp_err 42
	expect_counter "$DEV" cmd_stray_replies 1
}

# A reader doesn't wait out firmware's timeout, and the reply that follows it is counted.
test_slow_query() {
	start_afresh
	step err_bad_resp 40 bad_resp_err 40
	nicctl "$DEV" cmd QUERY_ROCE_STATS delay 13000
	nicctl "$DEV" counter err_bad_resp 41
	sleep 0.3
	expect_eq "the count meanwhile" "$(counter "$DEV" bad_resp_err)" 40
	expect_eq "timeouts so far" "$(<"$SYS/$DEV/hw_counters/cmd_timeouts")" 0
	expect_counter "$DEV" cmd_timeouts 1
	expect_counter "$DEV" cmd_late_replies 1
	expect_counter "$DEV" stats_query_failures 1
	expect_counter "$DEV" bad_resp_err 41
}

restart_with_command_time() {
	nicctl "$DEV" clear , "$DEV" set command_time "$1"
	reset_firmware
}

# timed COMMAND...: sets TOOK_MS.
timed() {
	local start=${EPOCHREALTIME/./}

	"$@" >/dev/null
	TOOK_MS=$(((${EPOCHREALTIME/./} - start) / 1000))
}

# While one query after another goes unanswered, only the first keeps a reader waiting.
test_unanswered() {
	local failures waits=0 deadline=$((SECONDS + PATIENCE))

	need_counters
	defer restart_with_command_time 10
	restart_with_command_time 3
	failures=$(device_counter "$DEV" stats_query_failures)
	nicctl "$DEV" cmd QUERY_ROCE_STATS ignore , "$DEV" cmd QUERY_ROCE_STATS ignore , \
		"$DEV" cmd QUERY_ROCE_STATS ignore
	until shows "$DEV" stats_query_failures $((failures + 3)); do
		((SECONDS < deadline)) || fail "the queries didn't time out"
		timed counter "$DEV" bad_resp_err
		((TOOK_MS < 1500)) || ((++waits))
		sleep 0.1
	done
	expect_eq "the number of reads that waited" $waits 1
	failures=$(counter "$DEV" bad_resp_err)
	step err_bad_resp 7 bad_resp_err $((failures + 7))
}

# Readers hold locks of the core, so firmware's command time is not theirs to wait out.
test_hung() {
	need_counters
	defer restart_with_command_time 10
	restart_with_command_time 60
	nicctl "$DEV" hang
	sleep 0.3
	timed rdma statistic show link "$DEV/1"
	((TOOK_MS < 5000)) || fail "netlink took $TOOK_MS ms"
	timed snapshot "$DEV" NOW
	((TOOK_MS < 5000)) || fail "sysfs took $TOOK_MS ms"
}

test_reset() {
	local name

	preset_everything
	snapshot "$DEV" NEAR
	reset_firmware
	let_settle
	snapshot "$DEV" NOW
	for name in "${!WANTED[@]}" watermark_qps; do
		was_read "$name" || continue
		expect_eq "$name after a reset" "${NOW[$name]}" "${NEAR[$name]}"
	done
	nicctl "$DEV" counter err_remote_op 5 ctx.tx_ucast_bytes 6
	moved NEAR remote_op_err=5 tx_bytes=6
}

# The narrow port counters count, and stop. The 32-bit ones can be seen only in a MAD.
test_port_counters() {
	local field

	start_afresh
	nicctl "$DEV" counter ctx.rx_error_pkts 300 ctx.tx_discard_pkts 400 ctx.rx_discard_pkts 5 \
		ctx.tx_error_pkts 6
	expect_counter "$DEV" port_rcv_errors 300
	expect_counter "$DEV" port_xmit_discards 400
	expect_counter "$DEV" port_rcv_constraint_errors 5
	expect_counter "$DEV" port_xmit_constraint_errors 6
	for field in ctx.{tx,rx}_ucast_{bytes,pkts}; do
		nicctl "$PEER_DEV" counter "$field" $((1 << 35 | 8))
	done
	client pma
}

test_gauges() {
	need_peer
	stock_cannot "its watermarks race, and 7.3 has no gauges"
	reload_driver
	client gauges cq_resize
	expect_counter "$PEER_DEV" resize_cq_cnt 3
	# P4 has a window in each kernel PD, as a fence.
	expect_counter "$DEV" active_mws \
		"$([ "$CHIP" = p4 ] && counter "$DEV" active_pds || echo 0)"
	expect_counter "$DEV" watermark_mws "$(counter "$DEV" active_mws)"
}

# The driver's own events

test_pacing() {
	local depth

	mark
	is_among pacing || skip "this function has no doorbell pacing"
	client pacing_alarm
	moved FAR pacing_alerts=1 pacing_complete=1 dbq_int_recv=0
	wait_until exceeds "$PEER_DEV" pacing_reschedule "${FAR[pacing_reschedule]}"
	nicctl "$DEV" event doorbell-queue
	moved NEAR dbq_int_recv=1 pacing_{alerts,reschedule,complete}=0

	# The model's register has the free room from bit 15 on.
	depth=$(model_stat "$DEV" fifo_depth)
	defer nicctl "$DEV" fifo 0
	nicctl "$DEV" fifo 123
	expect_counter "$DEV" db_fifo_register $(((depth - 123) << 15))
}

# mask_interrupts PCI 0|1: all of the function's, behind the kernel's back
mask_interrupts() {
	setpci -s "$1" "CAP_MSIX+2.w=$(($2 * 4000)):4000"
}

# Reading an error counter sends a command.
reply_is_polled() {
	counter "$DEV" bad_resp_err >/dev/null &&
		exceeds "$DEV" poll_in_intr_en "${NEAR[poll_in_intr_en]}"
}

test_lost_interrupts() {
	local function

	need_program setpci
	mark
	function=$(pci_of "$DEV")
	defer mask_interrupts "$function" 0
	mask_interrupts "$function" 1
	wait_until reply_is_polled
	moved NEAR poll_in_intr_dis=0 cmd_timeouts=0
}

polled_during_restart() {
	local channels

	for channels in 1 2; do
		ethtool -L "$NETDEV" combined $channels || fail "cannot change the channels"
	done
	exceeds "$DEV" poll_in_intr_dis "${NEAR[poll_in_intr_dis]}"
}

# bnxt_en takes the interrupts away while its channels change, and commands go on meanwhile.
test_stopped_interrupts() {
	need_program ethtool
	mark
	need_test_module bnxt_re_static_msix
	defer rmmod bnxt_re_static_msix
	background "$SELFTEST_BUILD/churn" "$DEV" 4
	wait_until polled_during_restart
	moved NEAR cmd_timeouts=0 cmdq_full_dbg_cnt=0
}

# Real events

test_traffic() {
	local atomics=11 out back bytes

	[ "$CHIP" != p4 ] || atomics=0
	mark
	out=$(model_stat "$DEV" tx_packets) back=$(model_stat "$DEV" rx_packets)
	bytes=$(model_stat "$DEV" tx_bytes)
	client counted_traffic
	back=$(($(model_stat "$DEV" rx_packets) - back))
	bytes=$(($(model_stat "$DEV" tx_bytes) - bytes))
	out=$((9 + 10 + 7 + atomics))
	expect_gt "bytes on the wire" "$bytes" $((3 * 1200 + 5 * 1000))
	let_settle
	moved NEAR tx_send_req=9 tx_write_req=10 tx_read_req=7 rx_read_resp=14 \
		tx_atomic_req=$atomics \
		{tx_pkts,tx_roce_only_pkts,port_xmit_packets}=$out tx_bytes=$bytes \
		{rx_pkts,rx_roce_only_pkts,rx_roce_good_pkts,port_rcv_packets}=$back \
		{rx_send_req,rx_write_req,tx_read_resp,to_retransmits,req_cqe_error}=0
	moved FAR rx_send_req=9 rx_write_requests=10 rx_read_requests=7 tx_read_resp=14 \
		rx_atomic_requests=$atomics {rx_pkts,rx_roce_only_pkts}=$out rx_bytes=$bytes \
		tx_pkts=$back
	# The flow counters include each frame's CRC.
	has_extended || bytes=$((bytes + 4 * out))
	moved NEAR tx_roce_only_bytes=$bytes
	moved FAR rx_roce_only_bytes=$bytes
}

test_loss() {
	mark
	client counted_gap
	moved NEAR {seq_err_naks_rcvd,packet_seq_err}=1 to_retransmits=0
	moved FAR {oos_drop_count,out_of_sequence}=1
	# Seven retries, and the timeout that ends them
	client retry_exceeded
	moved NEAR max_retry_exceeded=1 {to_retransmits,local_ack_timeout_err}=8
}

test_no_receive() {
	mark
	client rnr_exceeded
	moved NEAR {rnr_naks_rcvd,rnr_nak_retry_err}=1
	moved FAR {rx_out_of_buffer,out_of_buffer}=1
}

# A write, a read, and an atomic where there are any
test_bad_rkey() {
	local inbound=2

	[ "$CHIP" != p4 ] || inbound=1
	mark
	client bad_rkey
	moved NEAR {remote_access_err,req_remote_access_errors,req_cqe_error}=$((inbound + 1))
	moved FAR res_rx_invalid_rkey=$inbound res_tx_invalid_rkey=1 qp_errors=$((inbound + 1)) \
		resp_remote_access_errors=0
}

# The model answers each marked packet with one notification.
test_ecn() {
	local marked=37 frames

	[ "$CHIP" != p4 ] || marked=26
	mark
	frames=$(model_stat "$DEV" rx_packets)
	defer nicctl "$DEV" wire ecn 0
	nicctl "$DEV" wire ecn 100 tx
	client counted_traffic
	frames=$(($(model_stat "$DEV" rx_packets) - frames))
	let_settle
	moved FAR {rx_ecn_marked_pkts,np_ecn_marked_roce_packets,tx_cnp_pkts,np_cnp_sent}=$marked
	moved NEAR {rx_cnp_pkts,rp_cnp_handled}=$marked rx_pkts=$frames \
		rx_roce_only_pkts=$((frames - marked)) rx_ecn_marked_pkts=0
}

test_link_flap() {
	mark
	defer nicctl "$DEV" link up
	nicctl "$DEV" link down
	moved NEAR link_state=-1 link_downed=1
	nicctl "$DEV" link up
	moved NEAR link_state=0 link_downed=1
}

# Programs

scrape() {
	curl -sf --noproxy '*' -o "$SCRATCH/metrics" http://127.0.0.1:9100/metrics
}

test_node_exporter() {
	local metrics pair port="{device=\"$DEV\",port=\"1\"}"

	need_program prometheus-node-exporter
	need_program curl
	start_afresh
	nicctl "$DEV" counter ctx.tx_ucast_bytes 4000 ctx.rx_ucast_bytes 8000 ctx.tx_ucast_pkts 30 \
		ctx.rx_ucast_pkts 50 ctx.rx_error_pkts 7
	background prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--web.disable-exporter-metrics --collector.disable-defaults --collector.infiniband
	wait_until scrape
	metrics=$(<"$SCRATCH/metrics")$'\n'
	for pair in 'scrape_collector_success{collector="infiniband"} 1' \
		"infiniband_port_data_transmitted_bytes_total$port 4000" \
		"infiniband_port_data_received_bytes_total$port 8000" \
		"infiniband_port_packets_transmitted_total$port 30" \
		"infiniband_port_packets_received_total$port 50" \
		"infiniband_port_errors_received_total$port 7" "infiniband_state_id$port 4"; do
		[[ $metrics == *"node_$pair"$'\n'* ]] ||
			fail "there is no 'node_$pair' in:"$'\n'"$metrics"
	done
}

keep_counting() {
	local bytes

	for ((bytes = 1000; ; bytes += 1000)); do
		nicctl "$DEV" counter ctx.tx_ucast_bytes $bytes
		sleep 0.2
	done
}

test_stat_command() {
	local text

	need_model
	need_manual
	need_program python3
	need_program jq
	reload_driver
	nicctl "$DEV" counter err_res_rx_rkey 3
	keep_counting &
	defer end_process $!

	"$STAT" --json -n 1 >"$SCRATCH/json"
	jq -e --arg dev "$DEV" '(.devices | length >= 2) and (.devices[$dev] |
		.res_rx_invalid_rkey.value == 3 and .res_rx_invalid_rkey.kind == "error" and
		.tx_bytes.rate > 0 and .rx_bytes.rate == 0 and
		all(.[]; .meaning != "Not in the manual"))' "$SCRATCH/json" ||
		fail "$(<"$SCRATCH/json")"
	text=$("$STAT" -n 1 "$DEV")
	[[ $text =~ "! res_rx_invalid_rkey "[\ -]*"3  A write or atomic had".*"  tx_bytes " &&
		$text != *rx_bytes* ]] || fail "$text"
	text=$("$STAT" -n 1 -i 0.1 --all "${NETDEV^^}")
	[[ $text == "$DEV "*"  seq_err_naks_rcvd "* && $text != *packet_seq_err* ]] || fail "$text"
	! text=$("$STAT" no_such_device 2>&1) || fail "it took a device that isn't there"
	[[ $text == *"there is no device named 'no_such_device'"* ]] || fail "$text"
}

run_tests manual presets netlink cost wraps cleared crash flows_refused flows_absent \
	failed_queries slow_query unanswered hung reset port_counters gauges \
	pacing lost_interrupts stopped_interrupts \
	traffic loss no_receive bad_rkey ecn link_flap node_exporter stat_command
