#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# DCB through bnxt_en, and how RoCE's packets are marked and queued on each kind of firmware.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_faults.sh
source "$TEST_DIR/lib_faults.sh"

# expect_figures NAME=VALUE...
expect_figures() {
	local pair

	model stats "${@%=*}"
	for pair; do
		expect_eq "${pair%=*}" "${FIGURE[${pair%=*}]}" "${pair#*=}"
	done
}

# use_firmware SETTING=VALUE...: restart as that kind. Nothing that the test sets outlasts it.
use_firmware() {
	local pair

	need_model
	find_function
	defer forget_everything
	model set
	for pair; do
		defer model set "${pair%=*}" "${FIGURE[${pair%=*}]}"
		model set "${pair%=*}" "${pair#*=}"
	done
	restart_firmware
}

# The settings' files come last.
await_settings() {
	[ "$DRIVER" = stock ] || wait_until test -e "$SETTINGS/tos_dscp"
}

restart_firmware() {
	reset_firmware
	await_settings
}

forget_everything() {
	reload_driver
	reset_firmware
	is_vf || { flush_apps && dcb ets set dev "$NETDEV" prio-tc all:0; }
}

need_pf() {
	! is_vf || skip "the port belongs to the PF"
}

# The kernel keeps its list of these through a reset of firmware, which forgets them.
flush_apps() {
	dcb app flush dev "$NETDEV"
}

# set_classes [ROCE_DSCP]
set_classes() {
	flush_apps
	dcb -b - <<-EOF
		ets set dev $NETDEV tc-tsa 0:ets 1:ets 2:strict tc-bw 0:40 1:60 prio-tc 3:1 7:2
		pfc set dev $NETDEV prio-pfc all:off 3:on
		app add dev $NETDEV dgram-port-prio 4791:3
		app add dev $NETDEV dscp-prio ${1:-26}:3 48:7
	EOF
}

# set_cc FILE=VALUE...
set_cc() {
	local pair

	for pair; do
		echo "${pair#*=}" >"$SETTINGS/${pair%=*}"
	done
}

set_marks() {
	set_cc enable_cc=1 tos_ecn=1 tos_dscp=26 alt_vlan_dscp=48 alt_vlan_pcp=7
}

# arrived_with FIGURE DSCP
arrived_with() {
	local tos

	tos=$(nicctl "$PEER_DEV" stats "$1")
	((${tos#* } >> 2 == $2))
}

# sends_at DSCP CASE
sends_at() {
	client "$2"
	arrived_with last_rx_tos "$1" || fail "$2 didn't send at DSCP $1"
}

# Nobody listens, so only QP1 sends.
qp1_sends_at() {
	[[ $(bounded rping -c -a "$PEER_ADDR" -C 1 2>&1) == *REJECTED* ]] &&
		arrived_with last_mad_tos "$1"
}

# congested COMMAND...: the adapter has to send CNPs, and each at DSCP 48.
congested() {
	local before

	model stats tx_cnps
	before=${FIGURE[tx_cnps]}
	defer model wire ecn 0
	model wire ecn 100
	"$@"
	model wire ecn 0
	model stats tx_cnps
	expect_gt "the count of CNPs" "${FIGURE[tx_cnps]}" "$before"
	arrived_with last_cnp_tos 48 || fail "CNPs don't have DSCP 48"
}

# remember_figures NAME...: sets WAS to what expect_figures takes.
remember_figures() {
	local name

	model stats "$@"
	WAS=()
	for name; do
		WAS+=("$name=${FIGURE[$name]}")
	done
}

# No program here gives a traffic class.
send_everything() {
	wait_until qp1_sends_at 26
	remember_figures tx_lossy_packets tx_misplaced_cnps
	congested sends_at 26 send
	sends_at 26 ud
	rping_to "$ADDR"
	expect_figures "${WAS[@]}"
}

test_classes() {
	need_pf
	use_firmware
	set_classes
	expect_figures dcb_pfc=8 dcb_roce_priorities=8 dcb_cnp_priorities=128 dcb_roce_share=60 \
		dcb_dscp_rules=2 dcb_apps=1
	dcb app del dev "$NETDEV" dgram-port-prio 4791:3 dscp-prio 48:7
	expect_figures dcb_dscp_rules=1 dcb_apps=0

	restart_firmware
	expect_figures dcb_pfc=0 dcb_roce_priorities=0 dcb_dscp_rules=0
}

test_pause() {
	need_model
	need_pf
	defer ethtool -A "$NETDEV" autoneg on rx on tx on
	ethtool -A "$NETDEV" autoneg off rx on tx off
	expect_figures link_pause=2
	ethtool -A "$NETDEV" rx off
	expect_figures link_pause=0
}

# A VF, or a PF whose firmware runs DCBX, can only see what was set elsewhere.
test_set_elsewhere() {
	use_firmware profile_types=1 dcbx_agent=1
	model dcb 4 34 6 46
	! dcb ets set dev "$NETDEV" prio-tc 3:1 || fail "the classes could be changed"
	[[ $(dcb pfc show dev "$NETDEV") == *" 3:off 4:on "* ]] || fail "PFC is not shown"
	expect_figures roce_dscp=34 cnp_dscp=46 cnp_priority=6
}

# With profile types DCB is enough for CNPs, which have their own priority in a VLAN's tag too.
test_cnps() {
	need_pf
	need_modules 8021q
	use_firmware profile_types=1
	set_classes
	defer ip link delete tagged
	ip link add link "$NETDEV" name tagged up type vlan id 20
	defer in_peer ip link delete tagged
	in_peer ip link add link "$PEER_NETDEV" name tagged up type vlan id 20
	ip address add 198.51.100.1/24 dev tagged
	in_peer ip address add 198.51.100.2/24 dev tagged
	wait_until gid_index "$DEV" "$(ipv4_gid 198.51.100.1)"
	wait_until gid_index "$PEER_DEV" "$(ipv4_gid 198.51.100.2)"
	congested rping_to 198.51.100.1
	expect_eq "the CNPs' tag" "$(model_stat "$PEER_DEV" last_cnp_vlan)" $((7 << 13 | 20))
}

# lossless_on PROFILE_TYPES [SETTING=VALUE...]: before and after a reset, which leaves only the
# classes to be set again
lossless_on() {
	need_pf
	stock_cannot "a QP without a traffic class leaves the lossless one"
	use_firmware profile_types="$1" "${@:2}"
	expect_eq "the kind of firmware" "$(device_counter "$DEV" fw_service_prof_type_sup)" "$1"
	set_classes
	set_marks
	send_everything

	restart_firmware
	congested sends_at 26 send
	set_classes
	send_everything
}

test_with_profile_types() {
	lossless_on 1
}

test_without_profile_types() {
	lossless_on 0
}

test_several_queues() {
	[ "$(chip)" != p4 ] || skip "this chip has one lossless queue"
	lossless_on 1 lossless_queues=1
	set_cc tos_dscp=10
	sends_at 26 marked_path
}

# Whichever of the two firmware prefers, a QP without a DSCP has the port's.
test_default_class() {
	local wins

	need_pf
	stock_cannot "it always sends the caller's traffic class"
	use_firmware port_dscp_wins=0
	sends_at 0 send
	set_cc tos_dscp=10
	for wins in 0 1 2; do
		model set port_dscp_wins $wins
		sends_at 10 send
		sends_at $((wins == 2 ? 10 : 26)) marked_path
	done

	# Firmware keeps the DSCP, and the next driver has to learn it.
	model set port_dscp_wins 0
	reload_driver
	await_settings
	wait_until qp1_sends_at 10
	sends_at 10 send
	set_cc tos_dscp=0
	sends_at 0 ud
}

# Where bnxt_en passes no events on, this takes until the driver's next poll.
test_follows_dcb() {
	need_pf
	stock_cannot "QP1 keeps its address handle's DSCP"
	use_firmware profile_types=1
	[ "$(chip)" != p4 ] || set_cc tos_ecn=1
	set_classes 34
	wait_until qp1_sends_at 34
	sends_at 34 send
}

test_cnp_queue() {
	local order

	need_pf
	stock_cannot "it leaves that queue alone"
	use_firmware profile_types=0 roce_queue_first=0
	set_classes
	set_cc alt_vlan_pcp=6
	expect_figures dcb_cnp_priorities=64 dcb_cnp_level=7 dcb_roce_priorities=8 dcb_roce_share=60
	for order in 0 1; do
		model set roce_queue_first $order
		restart_firmware
		expect_figures dcb_cnp_priorities=64 dcb_cnp_level=7 cnp_priority=6
	done
	set_cc alt_vlan_pcp=0
	expect_figures dcb_cnp_priorities=0 dcb_roce_priorities=0

	until_end hwrm QUEUE_PRI2COS_CFG fail
	set_cc alt_vlan_pcp=5
	expect_figures dcb_cnp_priorities=0 cnp_priority=5
	log_has "the queue for CNPs couldn't be set up"
}

# The driver touches no queue unless it is asked to, and none that DCB can set up.
test_queues_left_alone() {
	need_pf
	stock_cannot "its debugfs differs by kernel"
	use_firmware profile_types=0
	remember_figures hwrm_QUEUE_{PRI2COS,COS2BW}_CFG
	reload_driver
	model set profile_types 1
	restart_firmware
	set_marks
	expect_figures "${WAS[@]}"
}

run_tests classes pause set_elsewhere cnps with_profile_types without_profile_types \
	several_queues default_class follows_dcb cnp_queue queues_left_alone
