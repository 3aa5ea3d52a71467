#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A bond's device on a real adapter: DEV is that device, and NETDEV the bond.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

LAG=/sys/module/bnxt_re/parameters/lag

set_lag() {
	echo "$1" >$LAG
}

# The rig's card has two ports, but nobody has bonded them.
make_bond() {
	local port

	modprobe bonding max_bonds=0
	defer ip link set "$NETDEV" up
	defer ip address add "$ADDR/24" dev "$NETDEV"
	ip address del "$ADDR/24" dev "$NETDEV"
	ip link add bond0 up type bond mode active-backup miimon 100
	defer ip link delete bond0
	for port in "$NETDEV" eth2; do
		ip link set "$port" down
		ip link set "$port" master bond0
	done
	ip address add "$ADDR/24" dev bond0
	defer set_lag 0
	set_lag 1
	DEV=bnxt_re_bond0 NETDEV=bond0
	wait_until grep -q ACTIVE "/sys/class/infiniband/$DEV/ports/1/state"
}

need_bond() {
	[ "${RIG_TWO_PORTS:-0}" = 0 ] || make_bond
	BONDING=/sys/class/net/$NETDEV/bonding
	[ -e "/sys/class/infiniband/$DEV/hw_counters/member1_tx_pkts" ] ||
		skip "needs a bond's device"
	[[ ${REMOTE_ADDR:-} || $PEER_DEV != "$DEV" ]] || skip "needs a peer across the cables"
	need_program rping
}

# Sets PINGER to a client that compares its data until the test ends.
start_pinger() {
	if [ -n "${REMOTE_ADDR:-}" ]; then
		background rping -c -I "$ADDR" -a "$REMOTE_ADDR" -V -S 3000
	else
		serve cm 7174 rping -s -a "$ADDR" -p 7174 -V -S 3000
		background "${IN_PEER[@]}" rping -c -a "$ADDR" -p 7174 -V -S 3000
	fi
	PINGER=$!
}

# has_sent COUNTER PACKETS: more than so many
has_sent() {
	kill -0 "$PINGER" || fail "the connection has ended"
	(($(<"/sys/class/infiniband/$1") > $2))
}

member_of() {
	local function

	function=$(cd -P "/sys/class/net/$1/device" && echo "${PWD##*.}")
	echo $((function % 2))
}

is_back() {
	[ "$(<"/sys/class/net/$1/bonding_slave/mii_status")" = up ] && {
		[[ $(<"$BONDING/mode") == active-backup* ]] ||
			[ "$(<"/sys/class/net/$1/bonding_slave/state")" = active ]
	}
}

# One connection outlives the loss of each member in turn, and moves to the other.
test_failover() {
	local slave other sent

	need_bond
	need_disruption
	sent=$(counter "$DEV" tx_pkts)
	start_pinger
	wait_until has_sent "$DEV/ports/1/hw_counters/tx_pkts" $((sent + 20))
	for slave in $(<"$BONDING/slaves"); do
		other=$((1 - $(member_of "$slave")))
		defer ip link set "$slave" up
		ip link set "$slave" down
		# The counts lag by a second.
		sleep 2
		sent=$(device_counter "$DEV" "member${other}_tx_pkts")
		wait_until has_sent "$DEV/hw_counters/member${other}_tx_pkts" $((sent + 20))
		remark "without $slave, the connection goes on through member $other"
		ip link set "$slave" up
		wait_until is_back "$slave"
	done
}

run_tests failover
