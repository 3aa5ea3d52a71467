#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Loading and unloading, and what bnxt_en can do to a device that is in use.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

ROUNDS=${ROUNDS:-20}

expect_no_objects() {
	local device

	have_model || return 0
	for device in "$DEV" "$PEER_DEV"; do
		expect_eq "$device's object count" "$(model_stat "$device" objects)" 0
	done
}

# Many programs open whichever device is listed first.
expect_in_order() {
	local devices

	devices=$(rdma dev show)
	[[ $devices == *" bnxt_re0:"*" bnxt_re1:"* || $DEV != bnxt_re0 ]] ||
		fail "the devices are out of order: $devices"
}

test_reload() {
	local round

	need_disruption
	defer load_driver
	for ((round = 0; round < ROUNDS; round++)); do
		both_clients mix
		unload_driver
		expect_no_objects
		load_driver
		[ "$DRIVER" = stock ] || expect_in_order
	done
}

test_unload_in_use() {
	need_disruption
	defer load_driver
	DISTURB="rmmod bnxt_re" client device_fatal
	expect_no_objects
}

test_no_qps_while_leaving() {
	need_disruption
	defer load_driver
	DISTURB="rmmod bnxt_re >/dev/null 2>&1 &" kernel_client leaving
	wait_until test ! -e /sys/module/bnxt_re
	expect_no_objects
}

# tallies_agree DEVICE NAME BASE
tallies_agree() {
	local ours theirs

	ours=$(counter "$1" "$2") theirs=$(($(model_stat "$1" "$2") - $3))
	echo "$1 $2: the driver has $ours, the model $theirs"
	((ours == theirs && ours > 20000))
}

# After a reload the driver counts from 0, with no refresh of its counters still to come.
test_byte_counters() {
	local -A base
	local device name

	need_model
	reload_driver
	for device in "$DEV" "$PEER_DEV"; do
		for name in tx_bytes rx_bytes; do
			base[$device$name]=$(model_stat "$device" $name)
		done
	done
	both_clients mix write ud
	for device in "$DEV" "$PEER_DEV"; do
		for name in tx_bytes rx_bytes; do
			wait_until tallies_agree "$device" $name "${base[$device$name]}"
		done
	done
}

test_link_events() {
	both_clients link_events
}

channels() {
	ethtool -l "$NETDEV" | sed -n 's/^Combined:\s*//p' | tail -n 1
}

test_channels() {
	local before other

	need_disruption
	need_program ethtool
	before=$(channels)
	other=$((before == 1 ? 2 : 1))
	DISTURB="ethtool -L $NETDEV combined $other && ethtool -L $NETDEV combined $before" \
		both_clients disturb
}

test_irq_restart() {
	local started stopped restarts

	need_disruption
	need_test_module bnxt_re_static_msix
	defer rmmod bnxt_re_static_msix
	if [ "$DRIVER" != stock ]; then
		started=$(device_counter "$DEV" num_irq_started)
		stopped=$(device_counter "$DEV" num_irq_stopped)
	fi
	test_channels
	restarts=$(</sys/module/bnxt_re_static_msix/parameters/restarts)
	expect_gt "the number of restarts" "$restarts" 3
	[ "$DRIVER" != stock ] || return 0
	expect_eq num_irq_started "$(device_counter "$DEV" num_irq_started)" $((started + restarts))
	expect_eq num_irq_stopped "$(device_counter "$DEV" num_irq_stopped)" $((stopped + restarts))
}

# Linux 6.8's bnxt_en suspends the RDMA driver for this, though firmware keeps all that it has.
test_tx_timeout() {
	local module=bnxt_re_tx_timeout old

	need_disruption
	old=$(device_id)
	DISTURB="insmod $SELFTEST_BUILD/$module.ko interface=$NETDEV && rmmod $module" \
		both_clients disturb
	expect_eq "the RDMA device" "$(device_id)" "$old"
	rping_to "$ADDR"
}

# lose_device COMMAND client|kernel_client
lose_device() {
	local old

	old=$(device_id)
	DISTURB=$1 "$2" device_fatal
	wait_until device_is_new "$old"
	both_clients mix ud
}

test_firmware_reset() {
	need_model
	lose_device "nicctl $DEV reset" client
	lose_device "nicctl $DEV reset" kernel_client
	rping_to "$ADDR"
}

# Only by name: the devlink core warns of any reload of bnxt_en, with or without RDMA.
test_devlink_reload() {
	local function

	need_disruption
	! is_vf || skip "bnxt_en reloads only a PF"
	need_program devlink
	function=$(readlink "/sys/class/infiniband/$DEV/device")
	lose_device "devlink dev reload pci/${function##*/} >/dev/null" client
}

run_tests byte_counters link_events channels irq_restart tx_timeout unload_in_use \
	no_qps_while_leaving firmware_reset reload
