#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver explains itself: log lines, debugfs, tracepoints, sysfs and "rdma resource".

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

TRACING=/sys/kernel/tracing

# Sets PCI, HERE and THERE, the debugfs directories of the two adapters.
find_debugfs() {
	stock_cannot "it explains little"
	PCI=$(pci_of "$DEV")
	HERE=/sys/kernel/debug/bnxt_re/$PCI
	THERE=/sys/kernel/debug/bnxt_re/$(pci_of "$PEER_DEV")
}

# expect_match WHAT TEXT REGEX
expect_match() {
	[[ $2 =~ $3 ]] || fail "$1 doesn't match '$3':"$'\n'"$2"
}

# Errors

# newest_error DIRECTORY REGEX: succeeds if the history's last line matches, timestamp aside.
newest_error() {
	local lines

	mapfile -t lines <"$1/errors"
	((${#lines[@]})) && [[ ${lines[-1]} =~ ^\[\ *[0-9]+\.[0-9]{6}\]\ $2$ ]]
}

# expect_error DIRECTORY REGEX...: the parts are joined by spaces.
expect_error() {
	(wait_until newest_error "$1" "${*:2}") || fail "$(<"$1/errors")"
}

USER_OWNER='verbs_client\[[0-9]+\]'

test_qp_error_line() {
	local before out="to $PEER_ADDR QP [0-9]+ failed" back="to $ADDR QP [0-9]+ failed"

	need_peer
	find_debugfs
	before=$(device_counter "$PEER_DEV" qp_errors)
	client qp_error_event
	expect_error "$THERE" "RC QP [0-9]+ of $USER_OWNER $back as responder:" \
		"a write or atomic was outside its region \(0x09\)"
	expect_eq qp_errors "$(device_counter "$PEER_DEV" qp_errors)" $((before + 1))
	kernel_client qp_error_event
	expect_error "$THERE" "RC QP [0-9]+ of kernel \[bnxt_re_test\] $back as responder: .*"
	expect_error "$HERE" "RC QP [0-9]+ of kernel \[bnxt_re_test\] $out as requester:" \
		"the peer denied access to its memory \(0x05\)"

	# Each counts once, though its QP is destroyed as soon as it fails.
	before=$(device_counter "$DEV" qp_errors)
	kernel_client rnr_exceeded
	expect_error "$HERE" ".*QP [0-9]+.* failed as requester:" \
		"retries ran out while the peer had no .*"
	expect_eq qp_errors "$(device_counter "$DEV" qp_errors)" $((before + 1))
}

test_cq_error_line() {
	local before

	need_peer
	find_debugfs
	before=$(device_counter "$PEER_DEV" cq_errors)
	client cq_overflow
	expect_match "the history" "$(<"$THERE/errors")" \
		"CQ [0-9]+ \([0-9]+ entries\) of $USER_OWNER failed: it overflowed with receive"
	expect_eq cq_errors "$(device_counter "$PEER_DEV" cq_errors)" $((before + 1))
}

func_errors_are() {
	[ "$(device_counter "$DEV" func_errors)" = "$1" ]
}

# A flood is counted in full, remembered in part, and logged in moderation.
test_function_errors() {
	local before logged start lines

	need_model
	find_debugfs
	# A new driver has an unspent allowance of log lines.
	reload_driver
	before=$(dmesg | grep -c "$DEV: function error" || :)
	start=$SECONDS
	for _ in {1..69}; do
		nicctl "$DEV" event function 129
	done
	nicctl "$DEV" event function 100
	wait_until func_errors_are 70
	expect_error "$HERE" "function error: unknown reason \(0x64\)"
	mapfile -t lines <"$HERE/errors"
	expect_eq "the history's length" ${#lines[@]} 64
	expect_match "the log" "$(dmesg)" \
		"$DEV: function error: firmware ran out of resources \(0x81\)"
	logged=$(($(dmesg | grep -c "$DEV: function error") - before))
	((logged <= 10 * ((SECONDS - start + 1) / 5 + 1))) || fail "$logged lines were logged"
}

# Objects

# Runs while the client holds its objects.
describe_objects() {
	local kind file

	printf -v file '%s/QPs/0x%x' "$HERE" "$QPN"
	echo "$QPN ${PEER_QPN:?} $file" >"$SCRATCH/numbers"
	echo "$(<"$file")" >"$SCRATCH/debugfs"
	for kind in qp cq srq mr; do
		echo "resource show $kind"
	done >"$SCRATCH/batch"
	rdma -j -dd -b "$SCRATCH/batch" >"$SCRATCH/details"
	[ "$(chip)" = p4 ] || rdma -j -r -b "$SCRATCH/batch" >"$SCRATCH/raw"
}

test_objects() {
	local qpn peer_qpn file text sizes

	need_program jq
	find_debugfs
	export HERE SCRATCH
	declare -f describe_objects chip >"$SCRATCH/functions"
	# shellcheck disable=SC2016
	HOLD='export QPN PEER_QPN; bash -ec ". $SCRATCH/functions; describe_objects"' client hold

	read -r qpn peer_qpn file <"$SCRATCH/numbers"
	[ ! -e "$file" ] || fail "$file outlived its QP"
	for text in "QPN +: $qpn" "transport +: RC" "state +: RTS" "mtu +: 512" "timeout +: 17" \
		"remote QPN +: $peer_qpn" "remote GID +: ::ffff:$PEER_ADDR" \
		"owner +: $USER_OWNER"; do
		expect_match "the QP's file" "$(<"$SCRATCH/debugfs")"$'\n' "$text"$'\n'
	done
	expect_match info "$(<"$HERE/info")" \
		"Device Name +: $DEV.*RC QP Watermark +: $(counter "$DEV" watermark_rc_qps)"$'\n'

	jq -se --arg dev "$DEV" --argjson qpn "$qpn" '
		map(map(select(.ifname == $dev))) |
		any(.[0][]; .lqpn == $qpn and .drv_timeout == 17 and .drv_sq_max_wqe >= 20) and
		any(.[0][]; .lqpn == 1 and .drv_rq_posted > 0) and
		any(.[1][]; .pid and .drv_cq_depth > .cqe and .drv_element_size == 32) and
		any(.[2][]; .pid and .drv_max_wqe >= 31 and .drv_max_sge >= 2) and
		any(.[3][]; .pid and .drv_page_size >= 4096)' "$SCRATCH/details" ||
		fail "$(<"$SCRATCH/details")"

	case $(chip) in
	p4) return ;;
	p5) sizes='[[1088],[128],[192],[128]]' ;;
	p7) sizes='[[1088],[192],[192],[192]]' ;;
	esac
	expect_eq "the sizes of the raw contexts" \
		"$(jq -sc 'map(map(.data | length) | unique)' "$SCRATCH/raw")" "$sizes"
}

# Firmware may accept a rate limit and yet have no shaper left for it.
test_shaper() {
	local found

	need_model
	find_debugfs
	export HERE SCRATCH
	defer nicctl "$DEV" set shapers 1
	for found in 0 1; do
		nicctl "$DEV" set shapers $found
		# shellcheck disable=SC2016
		HOLD='cp "$HERE/QPs/$QPN" "$SCRATCH/qp"' client hold_limited
		expect_match "the QP's file" "$(<"$SCRATCH/qp")" \
			"shaper allocated +: $found.rate limit +: $((found * 1000000)) kbps"
	done
}

# Netlink holds a lock of the core while the driver reads a context. Only the first read waits.
test_silent_contexts() {
	local start bound

	need_model
	find_debugfs
	[ "$(chip)" != p4 ] || skip "this chip's contexts can't be read"
	defer reset_firmware
	defer nicctl "$DEV" set command_time 10
	nicctl "$DEV" set command_time 30
	reload_driver
	nicctl "$DEV" hang
	for bound in 8 3; do
		start=$SECONDS
		[[ $(rdma -j -r resource show qp link "$DEV/1" 2>&1) != *'"data":['* ]] ||
			fail "silent firmware gave a context"
		((SECONDS - start <= bound)) || fail "the read took $((SECONDS - start)) s"
	done
}

test_identity() {
	local dir=/sys/class/infiniband/$DEV

	stock_cannot "these attributes differ by kernel"
	expect_eq hca_type "$(<"$dir/hca_type")" "$(<"$dir/device/device")"
	expect_eq hw_rev $(($(<"$dir/hw_rev"))) $(($(<"$dir/device/revision")))
	if is_vf; then
		expect_eq board_id "$(<"$dir/board_id")" "$(<"$dir/device/device")-VF"
	elif [ -e "$dir/device/vpd" ]; then
		expect_eq board_id "$(<"$dir/board_id")" \
			"$(lspci -vvs "$(pci_of "$DEV")" | sed -n 's/.*\[PN\] Part number: //p')"
	else
		expect_eq board_id "$(<"$dir/board_id")" ""
	fi
}

# Settings

# put FILE TEXT
put() {
	printf %b "$2" >"$1"
}

# refused FILE TEXT ERROR
refused() {
	local before

	before=$(<"$1")
	! put "$1" "$2" 2>"$SCRATCH/error" || fail "${1##*/} took '$2'"
	expect_match "the error for '$2' in ${1##*/}" "$(<"$SCRATCH/error")" "$3"
	expect_eq "${1##*/} after a refusal" "$(<"$1")" "$before"
}

# takes FILE TEXT VALUE
takes() {
	put "$1" "$2"
	expect_eq "${1##*/} after '$2'" "$(<"$1")" "$3"
}

restore_later() {
	local file

	for file; do
		defer put "$file" "$(<"$file")"
	done
}

test_cc_input() {
	local file text

	need_model
	find_debugfs
	file=$HERE/cc_config/tos_dscp
	if is_vf; then
		refused "$file" 1 "not permitted"
		return
	fi
	restore_later "$file"
	takes "$file" '26\n' 26
	takes "$file" 27 27
	takes "$file" '0x1C\n' 28
	takes "$file" ' 010 \n' 10
	takes "$file" 63 63
	refused "$file" 64 "out of range"
	refused "$file" 4294967296 "out of range"
	for text in -1 '\n' 0x 1x '1 2' 000000000000000000000000000000000001; do
		refused "$file" "$text" "Invalid argument"
	done
	refused "$HERE/cc_config/tx_queue" 0 "not permitted"

	text=$(<"$file")
	nicctl "$DEV" cmd MODIFY_ROCE_CC fail
	refused "$file" 5 "Input/output error"
}

# Prints "NAME LEAST GREATEST" for each congestion setting that the manual says can be written.
documented_settings() {
	local line range name chip column=4 span='([0-9]+) to ([0-9]+)'

	chip=$(chip)
	[ "$chip" != p4 ] || column=2
	while read -r line; do
		[[ $line != What:*/cq_coal_cfg/* ]] || break
		if [[ $line =~ ^\`\`([a-z_]+)\`\`\ +$span\ +$span ]]; then
			echo "${BASH_REMATCH[1]} ${BASH_REMATCH[*]:column:2}"
		elif [[ $line =~ ^\*\ -\ $span ]]; then
			range=${BASH_REMATCH[*]:1}
		elif [[ ! $line ]]; then
			range=
		elif [[ ${range:-} && $chip != p4 ]]; then
			for name in ${line//[\`,-]/}; do
				echo "$name $range"
			done
		fi
	done <"$TOP/Documentation/ABI/testing/debugfs-driver-bnxt_re"
}

# Each setting has its own place and its documented range, and all come back after a reset.
test_settings_survive_reset() {
	local -A wanted
	local name least most file files i=0

	need_model
	need_manual
	find_debugfs
	! is_vf || skip "a VF has no congestion settings of its own"
	defer reload_driver
	while read -r name least most; do
		file=$HERE/cc_config/$name
		takes "$file" "$least" "$least"
		((least == 0)) || refused "$file" $((least - 1)) "out of range"
		takes "$file" "$most" "$most"
		refused "$file" $((most + 1)) "out of range"
		wanted[$file]=$((most - ++i % (most - least + 1)))
		put "$file" "${wanted[$file]}"
	done <<<"$(documented_settings)"
	files=("$HERE"/cc_config/*)
	expect_eq "the number of settings" ${#files[@]} $((i + 1))
	# The driver's own default must not win.
	wanted[$HERE/cc_config/enable_cc]=0
	put "$HERE/cc_config/enable_cc" 0
	if [ -e "$HERE/cq_coal_cfg" ]; then
		wanted[$HERE/cq_coal_cfg/buf_maxtime]=123
		put "$HERE/cq_coal_cfg/buf_maxtime" 123
	fi

	reset_firmware
	wait_until test -e "${files[0]}"
	for file in "${!wanted[@]}"; do
		expect_eq "${file##*/} after a reset" "$(<"$file")" "${wanted[$file]}"
	done
}

test_coalescing() {
	local dir

	need_model
	find_debugfs
	dir=$HERE/cq_coal_cfg
	if [ ! -e "$dir" ]; then
		[ "$(chip)" != p7 ] || fail "there is no $dir"
		skip "this chip doesn't coalesce"
	fi
	restore_later "$dir"/*
	takes "$dir/enable" 1 1
	takes "$dir/buf_maxtime" 0x1bf 447
	takes "$dir/normal_maxbuf" '5\n' 5
	takes "$dir/during_maxbuf" 31 31
	takes "$dir/en_ring_idle_mode" 0 0
	refused "$dir/buf_maxtime" 448 "out of range"
	refused "$dir/normal_maxbuf" 0 "out of range"
	refused "$dir/during_maxbuf" 32 "out of range"
	refused "$dir/enable" 2 "out of range"
	client send
	expect_eq "a new CQ's setting" $(($(model_stat "$DEV" last_cq_coalescing))) \
		$((447 | 5 << 9 | 31 << 14))
	put "$dir/enable" 0
	client send
	expect_eq "a new CQ's setting" $(($(model_stat "$DEV" last_cq_coalescing))) 0
}

# Tracepoints

test_tracepoints() {
	local trace text peer slow='([2-9][0-9]{8}|[0-9]{10})'

	need_model
	find_debugfs
	peer=$(pci_of "$PEER_DEV")
	: >"$TRACING/trace"
	defer put "$TRACING/events/bnxt_re/enable" 0
	put "$TRACING/events/bnxt_re/enable" 1
	nicctl "$DEV" cmd QUERY_ROCE_CC fail
	[ -r "$HERE/cc_config/rtt" ]
	! read -r _ 2>/dev/null <"$HERE/cc_config/rtt" || fail "a failed query gave a value"
	nicctl "$DEV" cmd CREATE_CQ delay 300
	client qp_error_event
	reset_firmware
	# The device can be used a moment before its start is over.
	wait_until grep -q step=started "$TRACING/trace"

	trace=$(<"$TRACING/trace")
	for text in "cmd: dev=$PCI opcode=QUERY_ROCE_CC status=[1-9] err=0" \
		"cmd: dev=$PCI opcode=CREATE_CQ status=0 err=0 latency_ns=$slow" \
		"qp_state: dev=$PCI qpn=[0-9]+ from=RTR to=RTS" \
		"qp_state: dev=$peer qpn=[0-9]+ from=RTS to=ERR" \
		"fw_event: dev=$peer code=QP_ERROR id=[0-9]+ reasons=0x00,0x09" \
		"async_event: dev=$peer id=[0-9]+ event=QP access error" \
		"reset: dev=$PCI step=suspend.*reset: dev=$PCI step=started"; do
		expect_match "the trace" "$trace" "bnxt_re_$text"
	done
}

peer_has_mtu() {
	[[ $(ibv_devinfo -d "$PEER_DEV") =~ PORT_ACTIVE.*active_mtu:[[:space:]]*$1 ]]
}

set_peer_mtu() {
	in_peer ip link set "$PEER_NETDEV" mtu "$1"
	wait_until peer_has_mtu "$2"
	wait_until find_devices
}

# The side that connects chooses the path's MTU.
test_mtu_line() {
	local options=(-a "$ADDR" -p 7176 -C 1)

	find_debugfs
	need_model
	defer set_peer_mtu 1500 1024
	set_peer_mtu 9000 4096
	serve cm 7176 rping -s "${options[@]}"
	! bounded "${IN_PEER[@]}" rping -c "${options[@]}" || fail "it connected"
	expect_match "the log" "$(dmesg)" \
		"$PCI: RoCE: QP [0-9]+: a path MTU of 4096 doesn't fit $NETDEV's MTU of 1500"
}

run_tests identity objects qp_error_line cq_error_line function_errors cc_input coalescing \
	tracepoints settings_survive_reset shaper silent_contexts mtu_line
