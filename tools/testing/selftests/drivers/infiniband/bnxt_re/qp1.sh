#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whatever happens to QP1, connections that are up stay up, and new ones can be made.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# mads CASE: the cases aim at their far side, so that is $DEV.
mads() {
	local ends=(DEV="$PEER_DEV" PEER_DEV="$DEV" GID_INDEX="$PEER_GID_INDEX"
		    PEER_GID_INDEX="$GID_INDEX")

	modprobe ib_cm
	env "${ends[@]}" "$SELFTEST_BUILD/verbs_client" "$1"
}

# A test that fails must not leave the next without QP1.
revive() {
	have_model || return 0
	nicctl "$DEV" clear
	[ -e "$SCRATCH/passed" ] || reset_firmware
	rm -f "$SCRATCH/passed"
}

begin() {
	need_disruption
	need_peer
	stock_cannot "nothing repairs QP1"
	DEVICE=$(device_id)
	defer revive
}

expect_service() {
	rping_to "$ADDR"
	expect_eq "the RDMA device" "$(device_id)" "$DEVICE"
	touch "$SCRATCH/passed"
}

# survives WORD...: nicctl's command for $DEV
survives() {
	need_model
	begin
	DISTURB="nicctl $DEV $*" mads mad_disturbed
	no_faults_pending
	expect_service
}

# set_to FILE VALUE: until the test ends
set_to() {
	defer eval "echo $(<"$1") >$1"
	echo "$2" >"$1"
}

# replaced_after WORD...: nothing short of a new device helps, and the driver makes one.
replaced_after() {
	need_model
	begin
	# If the restart had to wait out a long pause, a later repair could make it needless.
	set_to /sys/module/bnxt_re/parameters/restart_interval 1
	nicctl "$DEV" "$@"
	wait_until device_is_new "$DEVICE"
	DEVICE=$(device_id)
	expect_service
}

need_relay() {
	[ "$(chip)" = p4 ] || skip "concerns BCM574xx only"
}

test_too_long() {
	begin
	mads mad_too_long
	expect_service
}

test_burst() {
	begin
	mads mad_burst
	expect_service
}

test_failure() {
	survives garbage qp1 1
}

test_send_failure() {
	survives garbage qp1-send 1
}

# The request is lost as on the wire, so the connection manager repeats it.
test_connect_during_repair() {
	local options=(-a "$PEER_ADDR" -p 7176 -V -C 3 -S 3000)

	need_model
	need_program rping
	begin
	serve cm 7176 "${IN_PEER[@]}" rping -s "${options[@]}"
	nicctl "$DEV" cmd MODIFY_QP delay 6000 , "$DEV" garbage qp1 1
	wait_until no_faults_pending
	bounded rping -c "${options[@]}"
	wait "$SERVER"
	expect_service
}

test_refused_repair() {
	survives cmd MODIFY_QP fail , "$DEV" cmd MODIFY_QP fail after 2 , "$DEV" garbage qp1 1
}

test_relay_failure() {
	need_relay
	survives garbage relay 1
}

test_foreign_frames() {
	need_relay
	survives garbage frame 40
}

# The relay sends to the port's own address, with a handle that firmware refuses at first.
test_new_mac() {
	local old

	need_relay
	need_model
	begin
	old=$(<"/sys/class/net/$NETDEV/address")
	defer change_mac "$old"
	nicctl "$DEV" cmd CREATE_AH fail
	change_mac 02:00:00:00:9a:bc
	wait_until no_faults_pending
	mads mad_burst
	expect_service
}

no_faults_pending() {
	(($(model_stat "$DEV" faults_pending) == 0))
}

change_mac() {
	ip link set "$NETDEV" address "$1"
	ip -netns "$PEER_NS" neighbour flush dev "$PEER_NETDEV"
	wait_until find_devices
}

test_cq_failure() {
	replaced_after garbage qp1-cq 1
}

test_hopeless_repair() {
	local refusals=()

	for _ in {1..4}; do
		refusals+=(cmd MODIFY_QP fail "," "$DEV")
	done
	replaced_after "${refusals[@]}" garbage qp1 1
}

# From BCM575xx on, the adapter writes QP1's headers.
test_port_tos() {
	local dir

	need_relay
	need_disruption
	need_peer
	! is_vf || skip "the PF sets it"
	stock_cannot "QP1's packets don't follow the port's TOS on this chip"
	dir=/sys/kernel/debug/bnxt_re/$(pci_of "$DEV")/cc_config
	set_to "$dir/tos_ecn" 2
	set_to "$dir/tos_dscp" 26
	QP1_TOS=$((26 << 2 | 2)) mads mad_tos
}

# Only a device in exclusive mode can move, and that mode can be set only without other namespaces.
share_devices() {
	ip netns delete pod
	wait_until test -e "/sys/class/infiniband/$DEV"
	wait_until rdma system set netns shared
	restore_peer
}

restore_peer() {
	ip netns add "$PEER_NS"
	ip link set "$PEER_NETDEV" netns "$PEER_NS"
	in_peer ip link set lo up
	in_peer ip address add "$PEER_ADDR/24" dev "$PEER_NETDEV"
	in_peer ip link set "$PEER_NETDEV" up
}

# The MAD layer makes a new QP1 at each move.
test_after_move() {
	need_model
	begin
	in_peer ip link set "$PEER_NETDEV" netns 1
	ip netns delete "$PEER_NS"
	wait_until rdma system set netns exclusive
	ip netns add pod
	rdma dev set "$DEV" netns pod
	share_devices
	wait_until find_devices
	mads mad_too_long
	expect_service
}

run_tests too_long burst failure send_failure connect_during_repair refused_repair relay_failure \
	foreign_frames new_mac cq_failure hopeless_repair port_tos after_move
