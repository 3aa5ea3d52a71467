# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The steps of differential.py's workload. They run in the guest, after the selftests' lib.sh.

export AS_STOCK=1
CM_SETTINGS=/tmp/config/rdma_cm/$DEV/ports/1

run_case() {
	"$SELFTEST_BUILD/verbs_client" "$@"
}

run_or_skip() {
	run_case "$@" || [ $? = "$KSFT_SKIP" ]
}

# The core answers from its cache for a while after it has made a device.
read_counters() {
	sleep 1
	cat "/sys/class/infiniband/$DEV"/ports/1/hw_counters/* >/dev/null
}

# The flow label follows from the source port. A program takes two, as librdmacm tries one out
# first, and rdma_cm never gives the same twice running. So two ports take turns, once a run that
# has only one, and fails, has settled which is first.
fix_source_port() {
	echo 50000 50000 >/proc/sys/net/ipv4/ip_local_port_range
	rping -c -a "$PEER_ADDR" 2>/dev/null || :
	echo 50000 50001 >/proc/sys/net/ipv4/ip_local_port_range
}

set_up_cm() {
	mkdir /tmp/config
	need_modules configfs
	mount -t configfs none /tmp/config
	mkdir "${CM_SETTINGS%/ports/1}"
	echo 104 >"$CM_SETTINGS/default_roce_tos"
	fix_source_port
}

# knock ADDRESS: each side's QP1 sends a message and gets one, as nobody listens there. A
# connection that came about would have random PSNs, and its ends would race to close it.
knock() {
	local said

	[ -e "$CM_SETTINGS" ] || set_up_cm
	# One of rping's threads exits while the other frees its regions, unless that can't run.
	said=$(bounded taskset -c 0 chrt --fifo 1 rping -c -a "$1" -C 1 2>&1) || :
	[[ $said == *RDMA_CM_EVENT_REJECTED* ]] || fail "rping was not rejected by $1: $said"
	# The core posts its receive again, and destroys its address handles, a little later.
	sleep 1
}

# add_addresses INTERFACE PEER_INTERFACE PREFIX LENGTH GID PEER_GID
add_addresses() {
	ip address add "${3}1/$4" dev "$1"
	ip -netns "$PEER_NS" address add "${3}2/$4" dev "$2"
	wait_until gid_index "$DEV" "$5"
	wait_until gid_index "$PEER_DEV" "$6"
}

knock_ipv4() {
	knock "$PEER_ADDR"
}

knock_ipv6() {
	local gid=2001:0db8:0000:0000:0000:0000:0000:000

	add_addresses "$NETDEV" "$PEER_NETDEV" 2001:db8:: 64 ${gid}1 ${gid}2
	knock 2001:db8::2
}

knock_loopback() {
	knock "$ADDR"
}

knock_roce_v1() {
	echo "IB/RoCE v1" >"$CM_SETTINGS/default_roce_mode"
	knock "$PEER_ADDR"
	echo "RoCE v2" >"$CM_SETTINGS/default_roce_mode"
}

# The MTU is too small for IPv6, whose link-local GIDs would come at a time of their own.
knock_vlan() {
	local side

	for side in "-netns $PEER_NS link add link $PEER_NETDEV" "link add link $NETDEV"; do
		# shellcheck disable=SC2086
		ip $side name tagged mtu 1200 up type vlan id 20 egress-qos-map 0:3 2:3 4:3 6:3
	done
	add_addresses tagged tagged 198.51.100. 24 "$(ipv4_gid 198.51.100.1)" \
		"$(ipv4_gid 198.51.100.2)"
	knock 198.51.100.2
}

change_mac() {
	ip link set "$NETDEV" address 02:00:00:00:12:34
	wait_until gid_index "$DEV" fe80:0000:0000:0000:0000:00ff:fe00:1234 1
	wait_until find_devices
	sleep 2
}

# From outside, so that there is one event, and bnxt_en doesn't reopen the interface
change_dcb() {
	nicctl "$DEV" dcb 3 34 7 48
	sleep 2
}
