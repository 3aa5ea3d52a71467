#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The example programs of rdma-core, and perftest, between the two adapters.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

PORT=18515

test_devinfo() {
	local device info line

	need_program ibv_devinfo
	for device in "$DEV" "$PEER_DEV"; do
		info=$(ibv_devinfo -v -d "$device")
		echo "$info"
		for line in 'state:.*PORT_ACTIVE' 'link_layer:.*Ethernet' 'vendor_id:.*0x14e4' \
			"vendor_part_id:.*$(($(<"/sys/class/infiniband/$device/device/device")))" \
			'fw_ver:\s*[1-9][0-9]*(\.[0-9]+){3}' 'max_srq:\s*[1-9]' \
			'MEM_MGT_EXTENSIONS' 'phys_state:.*LINK_UP' '::ffff:.*RoCE v2'; do
			grep -Eq "$line" <<<"$info" || fail "$device has no line like '$line'"
		done
	done
}

test_node_description() {
	local file=/sys/class/infiniband/$DEV/node_desc

	[[ $(uname -r) != 6.* ]] || stock_cannot "this came after Linux 6.12"
	defer describe_node "$(<"$file")"
	describe_node "a node by another name"
	expect_eq "the description" "$(<"$file")" "a node by another name"
}

describe_node() {
	echo -n "$1" >"/sys/class/infiniband/$DEV/node_desc"
}

# pingpong PROGRAM [OPTION...]
pingpong() {
	need_program "$1"
	serve tcp $PORT "$@" -n 20 -r 8 -p $PORT -d "$DEV" -g "$GID_INDEX"
	visit "$@" -n 20 -r 8 -p $PORT -d "$PEER_DEV" -g "$PEER_GID_INDEX" "$ADDR"
}

test_rc_pingpong() { pingpong ibv_rc_pingpong; }
test_rc_pingpong_events() { pingpong ibv_rc_pingpong -e; }
test_ud_pingpong() { pingpong ibv_ud_pingpong -s 1000; }
test_srq_pingpong() { pingpong ibv_srq_pingpong -e -q 2; }
test_rping() { rping_to "$ADDR"; }

# Any RoCE machine will do that runs "rping -s -P -S 3000".
test_remote_rping() {
	[ -n "${REMOTE_ADDR:-}" ] || skip "needs REMOTE_ADDR, a machine that serves rping"
	need_program rping
	bounded rping -c -I "$ADDR" -a "$REMOTE_ADDR" -V -C 100 -S 3000
}

# perftest PROGRAM [OPTION...]: its figures mean nothing here, only that it gets to print them.
perftest() {
	local options=(-F -n 20 -p "$PORT")

	need_program "$1"
	if [[ " $* " == *" -R "* ]]; then
		serve cm $PORT "$@" "${options[@]}" -d "$DEV"
		visit "$@" "${options[@]}" -d "$PEER_DEV" "$ADDR" >"$SCRATCH/report"
	else
		serve tcp $PORT "$@" "${options[@]}" -d "$DEV" -x "$GID_INDEX"
		visit "$@" "${options[@]}" -d "$PEER_DEV" -x "$PEER_GID_INDEX" "$ADDR" \
			>"$SCRATCH/report"
	fi
	grep -Eq '^ *[0-9]+ +20 +[0-9]' "$SCRATCH/report" || fail "$(<"$SCRATCH/report")"
}

need_atomics() {
	[ "$(chip)" != p4 ] || skip "this chip has no atomics"
	have_model || [[ $(ibv_devinfo -v -d "$DEV") != *ATOMIC_NONE* ]] ||
		skip "the PCIe path allows no atomics"
}

test_write_bw() { perftest ib_write_bw -s 4096; }
test_read_bw() { perftest ib_read_bw -s 4096; }
test_send_bw() { perftest ib_send_bw -s 4096; }
test_write_bw_cm() { perftest ib_write_bw -s 4096 -R; }
test_read_bw_cm() { perftest ib_read_bw -s 4096 -R; }
test_send_bw_cm() { perftest ib_send_bw -s 4096 -R; }
test_write_lat() { perftest ib_write_lat; }
test_read_lat() { perftest ib_read_lat; }
test_send_lat() { perftest ib_send_lat; }
test_ud_send_lat() { perftest ib_send_lat -c UD; }

test_atomic_bw() {
	need_atomics
	perftest ib_atomic_bw -A FETCH_AND_ADD
}

test_atomic_lat() {
	need_atomics
	perftest ib_atomic_lat -A CMP_AND_SWAP
}

run_tests devinfo node_description rc_pingpong rc_pingpong_events ud_pingpong srq_pingpong rping \
	remote_rping write_bw read_bw send_bw write_bw_cm read_bw_cm send_bw_cm \
	write_lat read_lat send_lat ud_send_lat atomic_bw atomic_lat
