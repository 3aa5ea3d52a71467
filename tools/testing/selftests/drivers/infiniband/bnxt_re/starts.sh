#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# When the device is there, what the log says of it, and whom a silent adapter keeps waiting

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

FACTS='driver [0-9.]+, chip 0x[0-9a-f]+, firmware 230\.[0-9]\.12\.3'

last_line() {
	dmesg | grep "$PCI: RoCE: " | tail -n 1
}

last_line_is() {
	[[ $(last_line) =~ "RoCE: "$1$ ]]
}

test_log_lines() {
	dmesg --clear
	disrupt_reload
	wait_until last_line_is "$DEV is up: $FACTS"
	[[ $(last_line) == *"driver $(</sys/module/bnxt_re/version),"* ]]
	disrupt_reset
	wait_until last_line_is "$DEV is back after a reset: $FACTS"
}

bind_anew() {
	remember "$DEV"
	echo "$PCI" >$PCI_DRIVER/unbind
	dmesg --clear
	echo "$PCI" >$PCI_DRIVER/bind
	defer disrupt_unbind
	defer wait_until find_devices
	defer raise_links
}

# A container's network plugin looks the device up at once.
test_there_after_bind() {
	! is_vf || skip "bnxt_en gives a VF no interrupts until its interface is up"
	model set command_ms 40
	defer model set command_ms 0
	bind_anew
	[ -e "$PCI_DRIVER/$PCI/infiniband_verbs" ] || fail "there is no RDMA device"
}

# However long it has idled, as the driver no longer tries meanwhile
test_idle_vf() {
	local start=$SECONDS

	is_vf || skip "only a VF has no interrupts while its interface is down"
	bind_anew
	((SECONDS - start < 10)) || fail "the bind waited for the interface"
	log_has 'waiting for the interface to come up'
	raise_links
	wait_until device_is_back
	client send
}

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

# Loading waits for the near adapter, while the other is being unbound.
test_unbind_while_loading() {
	local peer loader

	peer=$(cd "/sys/class/infiniband/$PEER_DEV/device" && echo bnxt_en.rdma.*)
	defer reload_driver
	unload_driver
	nicctl "$NETDEV" cmd INITIALIZE_FW delay 4000 , \
		"$PEER_NETDEV" cmd DEINITIALIZE_FW delay 5000
	modprobe bnxt_re &
	loader=$!
	wait_until test -e "/sys/class/infiniband/$PEER_DEV"
	echo "$peer" >"$AUX_DRIVER/unbind" &
	wait_until has_ended $!
	wait_until has_ended $loader
}

# reopen_after COMMAND...: bnxt_en finds out only when the interface comes up.
reopen_after() {
	local rings

	rings=$(model_stat "$NETDEV" hwrm_rings)
	remember "$DEV"
	ip link set "$NETDEV" down
	defer raise_links
	"$@"
	raise_links
	wait_until device_is_back
	expect_eq "the number of rings" "$(model_stat "$NETDEV" hwrm_rings)" "$rings"
	client send
}

count_frees() {
	echo "$(model_stat "$NETDEV" hwrm_RING_FREE),$(model_stat "$NETDEV" hwrm_STAT_CTX_FREE)"
}

# IDs from before the reset may be Ethernet's by now, so none may be freed.
reset_unnoticed() {
	model reset
	"$@"
	FREES=$(count_frees)
}

reset_while_down() {
	reopen_after reset_unnoticed "$@"
	expect_eq "the numbers of frees" "$(count_frees)" "$FREES"
}

test_reset_while_down() {
	reset_while_down :
}

test_silent_after_reset_while_down() {
	hurry_until_end 1
	dmesg --clear
	reset_while_down wait_until silence_is_noticed
}

test_capabilities_change() {
	reopen_after model set caps_change 1
}

# promptly COMMAND...: well within the command time, which is a minute
promptly() {
	local start=$SECONDS

	"$@" >/dev/null
	((SECONDS - start <= PROMPT)) || fail "$* took $((SECONDS - start)) s"
}

expect_host_unhindered() {
	promptly rdma link
	promptly unshare --net true
	promptly wait_until port_is "$PEER_DEV" ACTIVE
	promptly in_peer ip address add 198.51.100.9/32 dev "$PEER_NETDEV"
	promptly wait_until gid_index "$PEER_DEV" "$(ipv4_gid 198.51.100.9)"
	in_peer ip address delete 198.51.100.9/32 dev "$PEER_NETDEV"
	pings
}

# A reset ends all waiting.
with_long_commands() {
	defer wait_until find_devices
	defer model reset
	defer model set command_time 10
	model set command_time 60
}

# silent_from OPCODE: firmware stops answering in the middle of the registration.
silent_from() {
	with_long_commands
	unload_driver
	until_end cmd "$1" ignore times $ALWAYS
	until_end cmd QUERY_VERSION ignore after 1 times $ALWAYS
	background modprobe bnxt_re
	wait_until eval "! figure_is faults_pending $((2 * ALWAYS))"
	until_end cmd any ignore times $ALWAYS
	expect_host_unhindered
}

# Firmware is in doubt for a moment, in which QP1's destroy is held back. Its CQ's must wait.
test_one_lost_modify() {
	with_long_commands
	parameter_until_end restart_interval 1
	echo "$AUX" >"$AUX_DRIVER/unbind"
	dmesg --clear
	model cmd MODIFY_QP ignore
	echo "$AUX" >"$AUX_DRIVER/bind"
	wait_until log_has "$DEV is up"
	log_has "the device didn't start"
	! log_has "firmware refused" || fail "firmware refused a command"
}

test_silent_at_modify() {
	silent_from MODIFY_QP
}

test_silent_at_gid() {
	silent_from ADD_GID
}

# One work item of the core's adds the GIDs of all adapters.
test_silent_at_new_address() {
	with_long_commands
	disrupt_reset
	until_end cmd any ignore times $ALWAYS
	defer ip address flush dev "$NETDEV" to 198.51.100.0/24
	ip -batch - < <(printf "address add 198.51.100.%d/32 dev $NETDEV\n" {1..5})
	expect_host_unhindered
}

test_atomic_in_doubt() {
	with_long_commands
	disrupt_reset
	defer model clear
	kernel_client atomic_in_doubt
}

set_up() {
	find_function
	# The bound is 10 seconds, but on a kernel with sanitizers a start alone takes that long.
	PROMPT=$((PATIENCE > 60 ? 40 : 12))
}

run_tests_with set_up log_lines there_after_bind idle_vf unbind_while_loading reset_while_down \
	silent_after_reset_while_down capabilities_change silent_at_modify silent_at_gid \
	silent_at_new_address one_lost_modify atomic_in_doubt
