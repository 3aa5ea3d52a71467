#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every counter shows its own value, moves with its own events, and never goes back.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

SYS=/sys/class/infiniband
STAT=$TOP/tools/bnxt_re-stat/bnxt_re-stat
# shellcheck disable=SC2034 # FAR is used by its name.
declare -A NOW NEAR FAR
CHIP=$(chip 2>/dev/null)

# The model's name for each hardware field, and the counter that must show it
CONTEXT_FIELDS=(
	rx_ucast_pkts=rx_pkts rx_ucast_bytes=rx_bytes tx_ucast_pkts=tx_pkts tx_ucast_bytes=tx_bytes
	tx_bcast_pkts=recoverable_errors tx_error_pkts=tx_roce_errors rx_error_pkts=rx_roce_errors
	tx_discard_pkts=tx_roce_discards rx_discard_pkts=rx_roce_discards
)
RESEND_FIELDS=(
	ack_timeouts=to_retransmits seq_naks=seq_err_naks_rcvd rnr_naks=rnr_naks_rcvd
	missing_resp=missing_resp dup_req=dup_req
)
ERROR_FIELDS=(
	retries_exceeded=max_retry_exceeded unrecoverable=unrecoverable_err bad_resp=bad_resp_err
	local_qp_op=local_qp_op_err local_prot=local_protection_err mem_mgmt=mem_mgmt_op_err
	remote_invalid=remote_invalid_req_err remote_access=remote_access_err
	remote_op=remote_op_err
	res_exceed_max=res_exceed_max res_length=res_length_mismatch res_exceeds_wqe=res_exceeds_wqe
	res_opcode=res_opcode_err res_rx_rkey=res_rx_invalid_rkey res_rx_domain=res_rx_domain_err
	res_rx_perm=res_rx_no_perm res_rx_range=res_rx_range_err res_tx_rkey=res_tx_invalid_rkey
	res_tx_domain=res_tx_domain_err res_tx_perm=res_tx_no_perm res_tx_range=res_tx_range_err
	res_irrq_full=res_irrq_oflow res_unsupported=res_unsup_opcode
	res_unaligned=res_unaligned_atomic res_remote_inv=res_rem_inv_err res_memory=res_mem_err
	res_srq=res_srq_err res_completion=res_cmp_err res_dup_rkey=res_invalid_dup_rkey
	res_wqe_format=res_wqe_format_err res_cq_load=res_cq_load_err res_srq_load=res_srq_load_err
	res_tx_pci=res_tx_pci_err res_rx_pci=res_rx_pci_err out_of_sequence=oos_drop_count
)
EXTENDED_FIELDS=(
	tx_atomic=tx_atomic_req tx_read=tx_read_req tx_read_resp=tx_read_resp tx_write=tx_write_req
	tx_send=tx_send_req tx_packets=tx_roce_only_pkts tx_bytes=tx_roce_only_bytes
	rx_atomic=rx_atomic_req rx_read=rx_read_req rx_read_resp=rx_read_resp rx_write=rx_write_req
	rx_send=rx_send_req rx_packets=rx_roce_only_pkts rx_bytes=rx_roce_only_bytes
	rx_good_packets=rx_roce_good_pkts rx_good_bytes=rx_roce_good_bytes
	rx_no_buffer=rx_out_of_buffer rx_out_of_sequence=oos_drop_count tx_cnp=tx_cnp_pkts
	rx_cnp=rx_cnp_pkts rx_ecn_marked=rx_ecn_marked_pkts tx_cnp_bytes=cnp_tx_bytes
	rx_cnp_bytes=cnp_rx_bytes payload_cut=rx_dcn_payload_cut te_bypassed=te_bypassed
)

# Reading

# snapshot DEVICE ARRAY: every counter of the device and its port, and those of counters/.
snapshot() {
	local -n into=$2
	local file

	# shellcheck disable=SC2034
	into=()
	for file in "$SYS/$1"/{hw_counters,ports/1/hw_counters,ports/1/counters}/*; do
		[ "${file##*/}" = lifespan ] || read -r "into[${file##*/}]" <"$file"
	done
}

# Afterwards, a read shows all that the model has counted so far.
let_settle() {
	# Any preset has the context written out.
	nicctl "$DEV" counter ctx.rx_mcast_pkts 0
	nicctl "$PEER_DEV" counter ctx.rx_mcast_pkts 0
	sleep 0.3
}

need_counters() {
	need_model
	stock_cannot "it lacks most of these counters"
}

# Takes the values that "moved" compares with.
mark() {
	need_counters
	let_settle
	snapshot "$DEV" NEAR
	snapshot "$PEER_DEV" FAR
}

has() {
	[ -e "$SYS/$DEV/ports/1/hw_counters/$1" ]
}

has_extended() {
	has tx_send_req
}

# shows DEVICE NAME VALUE
shows() {
	local file

	for file in "$SYS/$1"/{hw_counters,ports/1/hw_counters,ports/1/counters}/"$2"; do
		[ ! -e "$file" ] || break
	done
	SEEN=$(<"$file") && [ "$SEEN" = "$3" ]
}

# expect_counter DEVICE NAME VALUE
expect_counter() {
	(wait_until shows "$@") || { shows "$@" || fail "$2 of $1 is $SEEN, expected $3"; }
}

# moved NEAR|FAR NAME=AMOUNT...: since the mark. Names that the function lacks are passed over.
moved() {
	local -n before=$1
	local device=$DEV pair name

	[ "$1" = NEAR ] || device=$PEER_DEV
	for pair in "${@:2}"; do
		name=${pair%=*}
		[[ ! ${before[$name]:-} ]] ||
			shows "$device" "$name" $((before[$name] + ${pair#*=})) ||
			expect_counter "$device" "$name" $((before[$name] + ${pair#*=}))
	done
}

# Starts from zero everywhere, also in the fields that outlast the driver.
start_afresh() {
	local field zeroes=(err_out_of_sequence 0)

	need_counters
	for field in flow.{tx,rx}_{cnp,v1,v2}_{pkts,bytes}; do
		zeroes+=("$field" 0)
	done
	unload_driver
	nicctl "$DEV" counter "${zeroes[@]}"
	load_driver
}

# Prints "port|device:FUNCTIONS:SOURCE:NAME..." for each entry of the manual.
manual_entries() {
	local line place=port

	grep -E "^(\`.* : |The device's counters$)" "$MANUAL/counters.rst" | while read -r line; do
		[ "$line" != "The device's counters" ] || place=device
		[[ ! $line =~ ^(\`\`.*\`\`)\ :\ .+\ :\ (.+)\ :\ (.+)$ ]] ||
			printf '%s:%s:%s:%s\n' "$place" "${BASH_REMATCH[3]}" "${BASH_REMATCH[2]}" \
				"${BASH_REMATCH[1]//[\`,]/}"
	done
}

# Names

# is_among FUNCTIONS: whether this function is one that the manual means by that.
is_among() {
	case $1 in
	all) ;;
	PF) ! is_vf ;;
	extended) [ "$CHIP" = p7 ] || { [ "$CHIP" = p5 ] && ! is_vf; } ;;
	"extended or PF") is_among extended || is_among PF ;;
	P7) [ "$CHIP" = p7 ] ;;
	# The model paces doorbells on just these.
	pacing) is_among extended ;;
	*) fail "the manual names unknown functions '$1'" ;;
	esac
}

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

declare -A WANTED
PRESETS=()

# Sets VALUE to one that no other field has, nor a sum of others, and presets FIELD to it.
plan_field() {
	VALUE=$((1000003 + ${#PRESETS[@]} ** 3))
	PRESETS+=("$1" "$VALUE")
}

# plan PREFIX FIELD=NAME...: a later plan for a name overrides an earlier one.
plan() {
	local pair

	for pair in "${@:2}"; do
		plan_field "$1${pair%=*}"
		WANTED[${pair#*=}]=$VALUE
	done
}

plan_flows() {
	local way flow packets bytes

	for way in tx rx; do
		for flow in v1 v2 cnp; do
			plan_field "flow.${way}_${flow}_pkts"
			packets=$VALUE
			plan_field "flow.${way}_${flow}_bytes"
			bytes=$VALUE
			[ "$way" = rx ] || bytes=$((bytes + 4 * packets))
			if [ "$flow" = cnp ]; then
				WANTED[${way}_cnp_pkts]=$packets
				WANTED[cnp_${way}_bytes]=$bytes
			else
				((WANTED[${way}_roce_only_pkts] += packets))
				((WANTED[${way}_roce_only_bytes] += bytes))
			fi
		done
	done
}

# plan_sum NAME PART...
plan_sum() {
	local part

	for part in "${@:2}"; do
		((WANTED[$1] += WANTED[$part]))
	done
}

preset_everything() {
	start_afresh
	plan ctx. "${CONTEXT_FIELDS[@]}"
	plan ext_ "${RESEND_FIELDS[@]}"
	plan err_ "${ERROR_FIELDS[@]}" "${RESEND_FIELDS[@]}"
	plan_flows
	if has_extended; then
		plan ext_ "${EXTENDED_FIELDS[@]}"
		[ "$CHIP" != p7 ] || plan ext_ "${RESEND_FIELDS[@]}"
	fi
	plan_sum rx_roce_drops rx_roce_errors
	plan_sum req_cqe_error bad_resp_err local_qp_op_err local_protection_err mem_mgmt_op_err \
		remote_invalid_req_err remote_access_err remote_op_err
	plan_sum resp_cqe_error res_cmp_err res_cq_load_err
	plan_sum resp_remote_access_errors res_rx_no_perm res_tx_no_perm
	nicctl "$DEV" counter "${PRESETS[@]}"
	let_settle
}

# With a value of its own in each hardware field, each name shows the right one.
test_presets() {
	local line origin names name first

	need_manual
	preset_everything
	snapshot "$DEV" NOW
	while IFS=: read -r _ _ origin names; do
		[ "$origin" != driver ] || continue
		first=${names%% *}
		for name in $names; do
			[[ ! ${NOW[$name]:-} ]] ||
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
	need_manual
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
		expect_eq "$first by netlink" "${seen[$first]:-}" "${NOW[$first]:-}"
		[[ ! ${NOW[$first]:-} ]] || ((++shown))
	done <<<"$(manual_entries)"
	expect_eq "the number of names" ${#seen[@]} "$shown"
}

# Cost

# queries ARRAY: how often the model has been asked for each source.
queries() {
	local -n counts=$1
	local name value

	while read -r name value; do
		# shellcheck disable=SC2004,SC2034
		[[ ! $name =~ ^(cmd_QUERY_ROCE_STATS.*|flow_queries|fw_commands)$ ]] ||
			counts[$name]=$value
	done <<<"$(nicctl "$DEV" stats)"
}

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

# step FIELD VALUE NAME TOTAL: presets, and expects.
step() {
	nicctl "$DEV" counter "$1" "$2"
	sleep 0.3
	expect_counter "$DEV" "$3" "$4"
}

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
		expect_eq "$name after a reset" "${NOW[$name]:-}" "${NEAR[$name]:-}"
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
	! "$STAT" no_such_device || fail "it took a device that isn't there"
}

run_tests manual presets netlink cost wraps cleared crash flows_refused flows_absent \
	failed_queries slow_query unanswered hung reset port_counters gauges \
	traffic loss no_receive bad_rkey ecn link_flap node_exporter stat_command
