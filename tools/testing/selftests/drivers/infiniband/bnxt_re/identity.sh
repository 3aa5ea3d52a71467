#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A reset replaces the RDMA device, and keeps its name, its description and its network namespace.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

starts() {
	dmesg | grep -c "$1: RoCE: .* is back after"
}

has_started() {
	(($(starts "$1") > $2))
}

# restart_of PCI COMMAND...: waits until the command has replaced that function's device.
restart_of() {
	local before

	before=$(starts "$1" || :)
	"${@:2}"
	wait_until has_started "$1" "$before"
}

# name_of PCI [NAMESPACE]: prints the function's device, if that namespace has it.
name_of() {
	${2:+ip netns exec "$2"} ls "/sys/bus/pci/devices/$1/infiniband" 2>/dev/null || :
}

rename_back() {
	rdma dev set "$(name_of "$1")" name "$2"
}

test_name_and_description() {
	local restarts kind sys=/sys/class/infiniband/rail0 text

	restarts=$(device_counter "$DEV" restarts)
	# The longest description has no end mark.
	printf -v text 'node 7 %057d' 0
	defer put_value "/sys/class/infiniband/$DEV/node_desc" \
		"$(<"/sys/class/infiniband/$DEV/node_desc")"
	defer rename_back "$PCI" "$DEV"
	rdma dev set "$DEV" name rail0
	printf %s "$text" >$sys/node_desc
	for kind in planned ""; do
		restart_of "$PCI" nicctl "$NETDEV" reset $kind
		expect_eq "the name" "$(name_of "$PCI")" rail0
		expect_eq "the description" "$(<$sys/node_desc)" "$text"
	done
	expect_eq restarts "$(device_counter rail0 restarts)" $((restarts + 2))
}

is_absent() {
	[ -z "$(name_of "$@")" ]
}

is_closed() {
	[[ $(ip ${2:+-netns "$2"} -o link show "$1") != *[\<,]UP[,\>]* ]]
}

# take_away INTERFACE [NAMESPACE]: firmware dies, and stays dead until bring_back.
take_away() {
	nicctl "$1" reset fail
	wait_until is_closed "$@"
}

bring_back() {
	nicctl "$1" reset
	wait_until ip ${2:+-netns "$2"} link set "$1" up
}

test_name_taken() {
	defer rename_back "$PCI" "$DEV"
	defer rename_back "$PEER_PCI" "$PEER_DEV"
	rdma dev set "$DEV" name rail0
	take_away "$NETDEV"
	wait_until is_absent "$PCI"
	rdma dev set "$PEER_DEV" name rail0
	restart_of "$PCI" bring_back "$NETDEV"
	expect_eq "the name" "$(name_of "$PCI")" "$DEV"
	log_has "the device can't have its name rail0 back"
}

# The mode changes only while there is no other namespace, and one that is deleted lingers.
set_mode() {
	ip netns delete "$PEER_NS" 2>/dev/null || :
	wait_until rdma system set netns "$1"
	wait_until test -e "/sys/class/net/$PEER_NETDEV"
	ip netns add "$PEER_NS"
	ip -netns "$PEER_NS" link set lo up
	return_peer
}

give_peer_to_container() {
	defer rename_back "$PEER_PCI" "$PEER_DEV"
	defer set_mode shared
	set_mode exclusive
	rdma dev set "$PEER_DEV" name rail1
	rdma dev set rail1 netns "$PEER_NS"
}

container_has_gid() {
	in_peer grep -qs :ffff: /sys/class/infiniband/rail1/ports/1/gids/{0..7}
}

test_container() {
	local kind

	give_peer_to_container
	# Events are told only in a device's own namespace, so even a moment in the host would show.
	background udevadm monitor --kernel --subsystem-match=infiniband >"$SCRATCH/events"
	wait_until grep -q KERNEL "$SCRATCH/events"
	for kind in planned ""; do
		restart_of "$PEER_PCI" nicctl "$PEER_NETDEV" reset $kind
		expect_eq "the container's device" "$(name_of "$PEER_PCI" "$PEER_NS")" rail1
		expect_eq "the host's device" "$(name_of "$PEER_PCI")" ""
	done
	echo change >"/sys/class/infiniband/$DEV/uevent"
	wait_until grep -q "change .*/$DEV " "$SCRATCH/events"
	! grep "$PEER_PCI" "$SCRATCH/events" || fail "the host saw the device"
	wait_until container_has_gid
	wait_until in_peer grep -q ACTIVE /sys/class/infiniband/rail1/ports/1/state
	rping_to "$ADDR"
}

# The driver must not keep the namespace, and with it the interface, while the device is away.
test_container_ends() {
	give_peer_to_container
	take_away "$PEER_NETDEV" "$PEER_NS"
	wait_until is_absent "$PEER_PCI" "$PEER_NS"
	ip netns delete "$PEER_NS"
	wait_until test -e "/sys/class/net/$PEER_NETDEV"
	restart_of "$PEER_PCI" bring_back "$PEER_NETDEV"
	expect_eq "the host's device" "$(name_of "$PEER_PCI")" rail1
}

set_up() {
	find_function
	PEER_PCI=$(pci_of "$PEER_DEV")
}

run_tests_with set_up name_and_description name_taken container container_ends
