#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The adapter model itself: its Ethernet side, and what nicctl does to the cable and firmware.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

PORT=7000

# pings COUNT ADDRESS [OPTION...]
pings() {
	ping -nq -i 0.01 -c "$1" -w "$PATIENCE" "${@:2}"
}

ping_fails() {
	local said

	said=$(ping -nq -c 1 -W 1 "$PEER_ADDR" 2>&1) || :
	[[ $said == *" 0 received"* ]] || fail "the ping was not lost: $said"
}

# transfer ADDRESS: the peer's stack verifies the checksums and segments that the model made.
transfer() {
	need_program socat
	head -c 600000 /dev/urandom >"$SCRATCH/sent"
	serve tcp $PORT socat -u -b 200000 "OPEN:$SCRATCH/sent" "TCP6-LISTEN:$PORT,reuseaddr"
	visit socat -u "TCP:$1:$PORT" "CREATE:$SCRATCH/received"
	cmp "$SCRATCH/sent" "$SCRATCH/received"
}

on_both() {
	ip "${@//%/$NETDEV}"
	ip -netns "$PEER_NS" "${@//%/$PEER_NETDEV}"
}

test_tcp_ipv4() {
	transfer "$ADDR"
}

test_tcp_ipv6_vlan() {
	need_model
	on_both link add link % name tagged type vlan id 7
	defer on_both link delete tagged
	on_both link set tagged up
	ip address add 2001:db8:7::1/64 dev tagged nodad
	ip -netns "$PEER_NS" address add 2001:db8:7::2/64 dev tagged nodad
	transfer "[2001:db8:7::1]"
}

test_jumbo_frames() {
	need_model
	defer on_both link set % mtu 1500
	on_both link set % mtu 9000
	pings 3 "$PEER_ADDR" -M "do" -s 8972
	transfer "$ADDR"
}

# Enough frames for every Ethernet ring to wrap
test_rings_wrap() {
	pings 4500 "$PEER_ADDR" -f -i 0 -l 64
}

netdev_sent() {
	(($(<"/sys/class/net/$NETDEV/statistics/tx_bytes") >= $1))
}

test_statistics_arrive() {
	local before

	before=$(<"/sys/class/net/$NETDEV/statistics/tx_bytes")
	pings 10 "$PEER_ADDR" -s 1400
	wait_until netdev_sent $((before + 14000))
}

# impair FAULT PERCENT [DIRECTION]
impair() {
	need_model
	defer nicctl "$DEV" wire "$1" 0
	nicctl "$DEV" wire "$@"
}

# survives FAULT FIGURE: the fault happens, and TCP's data is intact all the same.
survives() {
	local before

	impair "$1" 3 tx
	before=$(model_stat "$DEV" "$2")
	transfer "$ADDR"
	expect_gt "$2" "$(model_stat "$DEV" "$2")" "$before"
}

test_loss() {
	survives loss wire_lost
	nicctl "$DEV" wire loss 100 rx
	ping_fails
}

test_corrupt() {
	survives corrupt wire_corrupted
	nicctl "$DEV" wire corrupt 100
	ping_fails
}

test_duplicate() {
	impair duplicate 100 tx
	[[ $(pings 3 "$PEER_ADDR") == *duplicates* ]] || fail "ping saw no duplicates"
}

# peer_counts NAME BOUND: whether one of the peer's IP or TCP counters is above the bound
peer_counts() {
	local value

	read -r _ value _ <<<"$(in_peer nstat -asz "$1" | tail -n 1)"
	expect_gt "$1" "$value" "$2"
}

test_reorder() {
	survives reorder wire_reordered
	peer_counts TcpExtTCPOFOQueue 0
}

test_ecn() {
	impair ecn 100 tx
	pings 3 "$PEER_ADDR" -Q 2
	peer_counts IpExtInCEPkts 2
}

test_link() {
	need_model
	defer nicctl "$DEV" link up
	nicctl "$DEV" link down
	wait_until port_is "$DEV" DOWN
	wait_until port_is "$PEER_DEV" DOWN
	nicctl "$DEV" link up
	wait_until find_devices
	pings 1 "$PEER_ADDR"
}

counter_at_least() {
	(($(counter "$DEV" "$1") >= $2))
}

test_counter_preset() {
	need_model
	nicctl "$DEV" counter ctx.rx_ucast_bytes $((1 << 40))
	wait_until counter_at_least rx_bytes $((1 << 40))
}

# recover: reset the firmware, and see Ethernet and RDMA come back.
recover() {
	local resets

	resets=$(model_stat "$DEV" fw_resets)
	nicctl "$DEV" reset
	wait_until restarted $((resets + 1))
	wait_until find_devices
	pings 1 "$PEER_ADDR"
	rping_to "$ADDR"
}

restarted() {
	[ "$(model_stat "$DEV" fw_resets):$(model_stat "$DEV" fw_initialized)" = "$1:1" ]
}

test_reset() {
	need_model
	recover
}

test_hang() {
	need_model
	nicctl "$DEV" hang
	pings 1 "$PEER_ADDR"
	client_fails "${COMPLAINT[REGISTER_MR]}" send
	recover
}

# refused MESSAGE WORD...
refused() {
	local output

	if output=$(nicctl "${@:2}" 2>&1); then
		fail "nicctl accepted: ${*:2}"
	fi
	[[ $output == *"$1"* ]] || fail "nicctl ${*:2} said: $output"
}

test_bad_requests() {
	need_model
	refused "unknown device" eth9 stats
	refused "unknown command" "$DEV" dance
	refused "usage:" "$DEV" link sideways
	refused "usage:" "$DEV" wire loss
	refused "not a percentage" "$DEV" wire loss 101
	refused "not a percentage" "$DEV" wire loss nan
	refused "unknown counter" "$DEV" counter nonesuch 1
	refused "not a 64-bit number" "$DEV" counter ctx.rx_ucast_bytes -1
	refused "unknown HWRM request" "$DEV" hwrm NONESUCH fail
}

have_model || skip_all "needs the adapter model"
run_tests tcp_ipv4 tcp_ipv6_vlan jumbo_frames rings_wrap statistics_arrive \
	loss corrupt duplicate reorder ecn link counter_preset reset hang bad_requests
