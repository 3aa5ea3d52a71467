# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Taking a device away, and knowing when it is back. Source lib.sh first.

# shellcheck source=lib_faults.sh
source "$TEST_DIR/lib_faults.sh"
# shellcheck source=lib_storage.sh
source "$TEST_DIR/lib_storage.sh"

PCI_DRIVER=/sys/bus/pci/drivers/bnxt_en
declare -A OLD

# run_tests_with SET_UP NAME...: as run_tests, with one set-up for them all, which may defer.
run_tests_with() {
	[ "${SELECTED[0]:-}" != --list ] || run_tests "${@:2}"
	have_model || skip_all "needs the adapter model"
	[ "$DRIVER" != stock ] || skip_all "stock driver: it does not survive this"
	SCRATCH=$(mktemp -d)
	trap run_deferred EXIT
	defer rm -r "$SCRATCH"
	wait_until find_devices
	set -e
	"$1"
	set +e
	(DEFERRED=() && run_tests "${@:2}")
}

# remember DEVICE...: an open file keeps its inode from being used again.
remember() {
	local device fd

	for fd in "${OLD[@]}"; do
		exec {fd}<&-
	done
	OLD=()
	for device; do
		exec {fd}<"/sys/class/infiniband/$device/node_type"
		OLD[$device]=$fd
	done
}

replaced() {
	local device path

	for device in "${!OLD[@]}"; do
		path=/sys/class/infiniband/$device/node_type
		[[ -e $path && ! $path -ef /dev/fd/${OLD[$device]} ]] || return
	done
}

device_is_back() {
	replaced && [ -e "$SETTINGS" ] && find_devices
}

# replacing COMMAND...: the near device is made anew, by itself.
replacing() {
	remember "$DEV"
	"$@"
	wait_until device_is_back
}

device_is_gone() {
	[ ! -e "/sys/class/infiniband/$DEV" ]
}

disrupt_reset() {
	replacing nicctl "$NETDEV" reset
}

# hurry_until_end SECONDS: commands time out after so long.
hurry_until_end() {
	find_function
	hasten "$1"
	defer disrupt_reset
	defer unhasten
	disrupt_reset
}

disrupt_peer_reset() {
	remember "$PEER_DEV"
	nicctl "$PEER_NETDEV" reset
	wait_until device_is_back
}

# Reading a counter sends a command, which meets the silence.
silence_is_noticed() {
	read -r _ 2>/dev/null <"/sys/class/infiniband/$DEV/ports/1/hw_counters/to_retransmits" || :
	log_has 'firmware is silent'
}

# The peer follows, because the order of the two decides their names when bnxt_re is next loaded.
rebind() {
	local peer function

	peer=$(cd -P "/sys/class/infiniband/$PEER_DEV/device" && echo "${PWD##*/}")
	for function in "$PCI" "$peer"; do
		echo "$function" >$PCI_DRIVER/unbind
		echo "$function" >$PCI_DRIVER/bind
	done
	return_peer
	find_function
	raise_links
}

disrupt_unbind() {
	replacing rebind
}

disrupt_reload() {
	replacing reload_driver
}
