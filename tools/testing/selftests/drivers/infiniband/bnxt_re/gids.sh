#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every kind of GID carries traffic, and GIDs come and go with their addresses.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# As the model numbers the kinds of frame.
ROCE_V1=0 IPV4=2 IPV6=3
VLAN=100
IPV6_PREFIX=2001:0db8:0000:0000:0000:0000:0000

has_gid() {
	gid_index "$@" >/dev/null
}

lacks_gid() {
	! has_gid "$1" "$2" 1 && ! has_gid "$1" "$2" 2
}

# link_local_gid MAC
link_local_gid() {
	local bytes

	IFS=: read -ra bytes <<<"$1"
	printf 'fe80:0000:0000:0000:%02x%s:%sff:fe%s:%s%s\n' $((0x${bytes[0]} ^ 2)) "${bytes[@]:1}"
}

own_mac() {
	echo "$(<"/sys/class/net/$NETDEV/address")"
}

peer_mac() {
	in_peer cat "/sys/class/net/$PEER_NETDEV/address"
}

peer_ip() {
	ip -netns "$PEER_NS" "$@"
}

# traffic GID PEER_GID VERSION KIND
traffic() {
	wait_until has_gid "$DEV" "$1" "$3"
	wait_until has_gid "$PEER_DEV" "$2" "$3"
	GID_INDEX=$(gid_index "$DEV" "$1" "$3")
	PEER_GID_INDEX=$(gid_index "$PEER_DEV" "$2" "$3")
	both_clients mix ud
	! have_model ||
		expect_eq "the kind of frame" "$(model_stat "$PEER_DEV" last_rx_type)" "$4"
}

ipv4_traffic() {
	traffic "$(ipv4_gid "$1")" "$(ipv4_gid "$2")" 2 $IPV4
}

test_ipv4() {
	ipv4_traffic "$ADDR" "$PEER_ADDR"
}

test_ipv6() {
	need_disruption
	need_peer
	ip address add $IPV6_PREFIX:0001/64 dev "$NETDEV" nodad
	defer ip address del $IPV6_PREFIX:0001/64 dev "$NETDEV"
	peer_ip address add $IPV6_PREFIX:0002/64 dev "$PEER_NETDEV" nodad
	defer peer_ip address del $IPV6_PREFIX:0002/64 dev "$PEER_NETDEV"
	traffic $IPV6_PREFIX:0001 $IPV6_PREFIX:0002 2 $IPV6
	client ud_loopback
	rping_to $IPV6_PREFIX:0001
}

test_link_local() {
	traffic "$(link_local_gid "$(own_mac)")" "$(link_local_gid "$(peer_mac)")" 2 $IPV6
}

test_roce_v1() {
	traffic "$(link_local_gid "$(own_mac)")" "$(link_local_gid "$(peer_mac)")" 1 $ROCE_V1
	traffic "$(ipv4_gid "$ADDR")" "$(ipv4_gid "$PEER_ADDR")" 1 $ROCE_V1
}

# set_cm_mode DEVICE MODE
set_cm_mode() {
	echo "$2" >"$SCRATCH/config/rdma_cm/$1/ports/1/default_roce_mode"
}

test_roce_v1_cm() {
	local device

	need_disruption
	need_peer
	need_modules configfs
	mkdir -p "$SCRATCH/config"
	mount -t configfs none "$SCRATCH/config"
	defer umount "$SCRATCH/config"
	for device in "$DEV" "$PEER_DEV"; do
		mkdir "$SCRATCH/config/rdma_cm/$device"
		defer rmdir "$SCRATCH/config/rdma_cm/$device"
		defer set_cm_mode "$device" "RoCE v2"
		set_cm_mode "$device" "IB/RoCE v1"
	done
	rping_to "$ADDR"
	! have_model ||
		expect_eq "the kind of frame" "$(model_stat "$DEV" last_rx_type)" $ROCE_V1
}

# add_vlan ip|peer_ip NETDEV ADDRESS
add_vlan() {
	"$1" link add link "$2" name rdmavlan up type vlan id $VLAN
	defer "$1" link del rdmavlan
	"$1" address add "$3/24" dev rdmavlan
}

test_vlan() {
	need_disruption
	need_peer
	add_vlan ip "$NETDEV" 198.51.100.1
	add_vlan peer_ip "$PEER_NETDEV" 198.51.100.2
	ipv4_traffic 198.51.100.1 198.51.100.2
	! have_model ||
		expect_eq "the VLAN" $(($(model_stat "$PEER_DEV" last_rx_vlan) & 0xfff)) $VLAN
	rping_to 198.51.100.1
}

# change_addresses add|del NUMBER...
change_addresses() {
	local number

	for number in "${@:2}"; do
		echo "address $1 203.0.113.$number/32 dev $NETDEV"
	done | ip -force -batch -
}

remove_addresses() {
	change_addresses del {1..6} 2>/dev/null || :
}

objects_are() {
	[ "$(model_stat "$DEV" objects)" = "$1" ]
}

# Holes in the table make the core's index differ from firmware's.
test_add_and_delete() {
	local objects

	need_disruption
	need_peer
	! have_model || objects=$(model_stat "$DEV" objects)
	defer remove_addresses
	peer_ip route add 203.0.113.0/24 dev "$PEER_NETDEV"
	defer peer_ip route del 203.0.113.0/24 dev "$PEER_NETDEV"
	change_addresses add 1 2 3 4 5
	wait_until has_gid "$DEV" "$(ipv4_gid 203.0.113.5)"
	change_addresses del 1 3
	wait_until lacks_gid "$DEV" "$(ipv4_gid 203.0.113.3)"
	change_addresses add 6
	ipv4_traffic 203.0.113.6 "$PEER_ADDR"
	ipv4_traffic 203.0.113.5 "$PEER_ADDR"
	change_addresses del 2 4 5 6
	wait_until lacks_gid "$DEV" "$(ipv4_gid 203.0.113.6)"
	! have_model || wait_until objects_are "$objects"
}

set_mac() {
	ip link set "$NETDEV" address "$1"
	wait_until has_gid "$DEV" "$(link_local_gid "$1")"
	wait_until find_devices
	peer_ip neighbour flush dev "$PEER_NETDEV"
}

expect_source_mac() {
	have_model || return 0
	expect_eq "the source MAC" "$(printf %012x "$(model_stat "$PEER_DEV" last_rx_smac)")" \
		"${1//:/}"
}

test_mac_change() {
	local new=02:00:00:00:12:34 old

	need_disruption
	need_peer
	[ "$(chip)" != p4 ] || stock_cannot "on this chip, QP1 goes deaf at a new MAC address"
	old=$(own_mac)
	defer set_mac "$old"
	set_mac $new
	traffic "$(link_local_gid $new)" "$(link_local_gid "$(peer_mac)")" 1 $ROCE_V1
	expect_source_mac $new
	ipv4_traffic "$ADDR" "$PEER_ADDR"
	expect_source_mac $new
	# The IPv6 address stays. On P4 its GID is the one that QP1 holds.
	traffic "$(link_local_gid "$old")" "$(link_local_gid "$(peer_mac)")" 2 $IPV6
	expect_source_mac $new
	rping_to "$ADDR"
}

# use_gids ADDRESS PEER_ADDRESS
use_gids() {
	wait_until has_gid "$DEV" "$(ipv4_gid "$1")"
	wait_until has_gid "$PEER_DEV" "$(ipv4_gid "$2")"
	GID_INDEX=$(gid_index "$DEV" "$(ipv4_gid "$1")")
	PEER_GID_INDEX=$(gid_index "$PEER_DEV" "$(ipv4_gid "$2")")
}

# while_held CASE COMMAND...: the case has its objects before COMMAND, and uses them afterwards.
while_held() {
	local pid

	rm -f "$SCRATCH/held" "$SCRATCH/done"
	DISTURB="touch $SCRATCH/held; until [ -e $SCRATCH/done ]; do sleep 0.3; done" \
		background "$SELFTEST_BUILD/verbs_client" "$1"
	pid=$!
	defer touch "$SCRATCH/done"
	wait_until test -e "$SCRATCH/held"
	"${@:2}"
	touch "$SCRATCH/done"
	wait $pid
}

replace_address() {
	change_addresses del 1
	wait_until lacks_gid "$DEV" "$(ipv4_gid 203.0.113.1)"
	add_vlan ip "$NETDEV" 198.51.100.1
	wait_until has_gid "$DEV" "$(ipv4_gid 198.51.100.1)"
}

readd_address() {
	change_addresses del 1
	wait_until lacks_gid "$DEV" "$(ipv4_gid 203.0.113.1)"
	change_addresses add 2 1
	wait_until has_gid "$DEV" "$(ipv4_gid 203.0.113.1)"
}

use_extra_address() {
	need_disruption
	need_peer
	stock_cannot "a GID's ID is reused under the objects that have it"
	defer remove_addresses
	peer_ip route add 203.0.113.0/24 dev "$PEER_NETDEV"
	defer peer_ip route del 203.0.113.0/24 dev "$PEER_NETDEV"
	change_addresses add 1
	use_gids 203.0.113.1 "$PEER_ADDR"
}

# The handle never sends as another address, and its GID goes when it does.
test_deleted_under_ah() {
	local objects

	! have_model || objects=$(model_stat "$DEV" objects)
	! have_model || defer wait_until objects_are "$objects"
	use_extra_address
	while_held held_ah replace_address
	! have_model || expect_eq "the tag" "$(model_stat "$PEER_DEV" last_rx_vlan)" 0
}

# A failover deletes and adds addresses so.
test_readded_under_qp() {
	use_extra_address
	while_held held_path readd_address
}

test_macvlan() {
	local mac=02:00:00:00:56:01

	need_model
	need_modules macvlan
	stock_cannot "every GID has the port's MAC address"
	ip link add link "$NETDEV" name rdmamacvlan address $mac up type macvlan
	defer ip link del rdmamacvlan
	ip address add 198.51.100.1/24 dev rdmamacvlan
	peer_ip address add 198.51.100.2/24 dev "$PEER_NETDEV"
	defer peer_ip address del 198.51.100.2/24 dev "$PEER_NETDEV"
	use_gids 198.51.100.1 198.51.100.2
	SOURCE_MAC=$mac while_held held_ah :
	mac=02:00:00:00:56:02
	SOURCE_MAC=$mac while_held held_ah ip link set rdmamacvlan address $mac
}

# follows_mac: the handle of a running program gets the port's new address.
follows_mac() {
	local new=02:00:00:00:12:35

	defer set_mac "$(own_mac)"
	SOURCE_MAC=$new while_held held_ah set_mac $new
}

test_vlan_mac_change() {
	need_model
	stock_cannot "a GID's ID is reused under the objects that have it"
	add_vlan ip "$NETDEV" 198.51.100.1
	add_vlan peer_ip "$PEER_NETDEV" 198.51.100.2
	use_gids 198.51.100.1 198.51.100.2
	follows_mac
}

test_refused_mac_change() {
	need_model
	stock_cannot "a GID's ID is reused under the objects that have it"
	defer nicctl "$DEV" clear
	for _ in 1 2 3 4; do
		nicctl "$DEV" cmd MODIFY_GID fail
	done
	follows_mac
}

run_tests ipv4 ipv6 link_local roce_v1 roce_v1_cm vlan add_and_delete mac_change \
	deleted_under_ah readded_under_qp macvlan vlan_mac_change refused_mac_change
