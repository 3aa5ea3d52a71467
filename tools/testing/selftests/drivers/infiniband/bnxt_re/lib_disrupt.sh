# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Checked traffic that outlasts anything, and all that it has to outlast. Source lib.sh first.
#
#   start_load [verbs] [disk]   start traffic, until the test ends, when its data is verified
#   disrupt_NAME                one of $DISRUPTIONS; returns when both devices are back
#   expect_traffic              the traffic has met no wrong data, and is moving

# shellcheck source=lib_faults.sh
source "$TEST_DIR/lib_faults.sh"
# shellcheck source=lib_storage.sh
source "$TEST_DIR/lib_storage.sh"

DISRUPTIONS=(reset planned_reset peer_reset both_reset two_resets reset_in_restart reset_in_reopen
	failed_recovery silence watchdog link_flaps interface_flap channels mtu mac address unbind
	reload suspend kill fifo garbage)

# aer_inject takes a spinlock inside a raw one whenever VPD is read, and lockdep objects.
can_inject() {
	[ ! -e /proc/lockdep ]
}

need_aer_inject() {
	can_inject || skip "the kernel's aer_inject fails lockdep"
}

! can_inject || DISRUPTIONS+=(pci_error)

PCI_DRIVER=/sys/bus/pci/drivers/bnxt_en
LOADS=()
declare -A OLD

# The traffic

# read_load NAME: sets STATE, ROUNDS, SESSIONS and LOAD_PID.
read_load() {
	read -r STATE ROUNDS SESSIONS LOAD_PID <"$LOAD_DIR/$1" || return
	[ "$STATE" != failed ] || fail "the $1 traffic failed: $(<"$LOAD_DIR/$1.log")"
}

load_passed() {
	read_load "$1" && ((ROUNDS >= $2))
}

load_ended() {
	read_load "$1" && [ "$STATE" = intact ]
}

# Enough rounds for each kind of operation in each direction
expect_traffic() {
	local name

	for name in "${LOADS[@]}"; do
		wait_until read_load "$name"
		wait_until load_passed "$name" $((ROUNDS + 6))
	done
}

# run_load NAME ARGUMENT...
run_load() {
	: >"$LOAD_DIR/$1"
	"$SELFTEST_BUILD/checked_load" "$LOAD_DIR/$1" "$@" >"$LOAD_DIR/$1.log" 2>&1 &
	defer stop_load "$1" $!
	LOADS+=("$1")
}

# stop_load NAME PID
stop_load() {
	kill "$2" 2>/dev/null || :
	wait_until load_ended "$1"
	echo "# $1 traffic: $ROUNDS rounds in $SESSIONS sessions, all data intact"
}

disconnect_nvme() {
	local controller

	for controller in /sys/class/nvme/nvme*; do
		[ ! -e "$controller" ] || [ "$(<"$controller/subsysnqn")" != "$NQN" ] ||
			echo 1 >"$controller/delete_controller"
	done
}

# With the disk, the peer's interface is in this namespace, so in_peer and rping_to don't work.
start_load() {
	local options=transport=rdma,traddr=$PEER_ADDR,trsvcid=4420,host_traddr=$ADDR

	options+=,hostid=$HOST_ID,hostnqn=$HOST_NQN,nr_io_queues=1,queue_size=16
	# The traffic reconnects. nvme-rdma would use freed memory if a device left while it did so.
	options+=,ctrl_loss_tmo=0,keep_alive_tmo=$PATIENCE
	LOAD_DIR=$SCRATCH
	find_function
	if [[ $* == *disk* ]]; then
		start_nvme_target $((1 << 20))
		# Once a controller is being deleted, only these end its requests to a dead adapter.
		put_until_end /sys/module/nvme_core/parameters/io_timeout 10
		put_until_end /sys/module/nvme_core/parameters/admin_timeout 10
		defer disconnect_nvme
		run_load disk "$NQN" "$options" "$SETTINGS" "$(settings_of "$PEER_NETDEV")" \
			"$SCRATCH/disk.img"
	fi
	[[ $* != *verbs* ]] || run_load verbs "$DEV" "$ADDR" "$PEER_DEV" "$PEER_ADDR"
	expect_traffic
}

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

# Knowing when the device is back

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

interface_is_down() {
	((!($(<"/sys/class/net/$NETDEV/flags") & 1)))
}

# Firmware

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

# As for an update: firmware answers until its drivers have let go.
disrupt_planned_reset() {
	replacing nicctl "$NETDEV" reset planned
}

disrupt_peer_reset() {
	remember "$PEER_DEV"
	nicctl "$PEER_NETDEV" reset
	wait_until device_is_back
}

# As when two ports share a chip
disrupt_both_reset() {
	remember "$DEV" "$PEER_DEV"
	nicctl "$PEER_NETDEV" reset , "$NETDEV" reset
	wait_until device_is_back
}

# dies_again cmd|hwrm NAME: a reset, and another when its recovery has come as far as that command.
dies_again() {
	nicctl "$NETDEV" reset , "$NETDEV" "$1" "$2" reset
	wait_until figure_is faults_pending 0
}

# The second meets the device as it is being registered.
disrupt_two_resets() {
	replacing dies_again cmd ADD_GID
}

disrupt_reset_in_restart() {
	replacing dies_again cmd INITIALIZE_FW
}

reopen() {
	wait_until interface_is_down
	wait_until device_is_gone
	"$@"
	raise_links
}

# bnxt_en gives up and closes the interface. It starts afresh when that is opened again.
disrupt_reset_in_reopen() {
	remember "$DEV"
	dies_again hwrm FUNC_QCAPS
	reopen :
	wait_until device_is_back
}

# Firmware stays dead until bnxt_en has given up.
disrupt_failed_recovery() {
	remember "$DEV"
	nicctl "$NETDEV" reset fail
	reopen nicctl "$NETDEV" reset
	wait_until device_is_back
}

# Reading a counter sends a command, which meets the silence.
silence_is_noticed() {
	read -r _ 2>/dev/null <"/sys/class/infiniband/$DEV/ports/1/hw_counters/to_retransmits" || :
	log_has 'firmware is silent'
}

# If a kernel consumer has a QP up, the driver resets the function, which revives the model.
disrupt_silence() {
	local deadline

	remember "$DEV"
	dmesg --clear
	nicctl "$NETDEV" hang
	wait_until silence_is_noticed
	deadline=$((SECONDS + PATIENCE / 6))
	until log_has 'DMA was stopped' || ((SECONDS > deadline)); do
		sleep 0.5
	done
	log_has 'DMA was stopped' || nicctl "$NETDEV" reset
	wait_until device_is_back
}

# bnxt_en learns at each reset whether to watch firmware's heartbeat. It acts only once the request
# that it is waiting for has timed out.
disrupt_watchdog() {
	replacing nicctl "$NETDEV" set watchdog 1 , "$NETDEV" set hwrm_timeout 100 , "$NETDEV" reset
	expect_traffic
	replacing nicctl "$NETDEV" set watchdog 0 , "$NETDEV" set hwrm_timeout 5000 , "$NETDEV" hang
}

# The interface

disrupt_link_flaps() {
	local pause

	for pause in 0 0.3 3; do
		nicctl "$NETDEV" link down
		sleep $pause
		nicctl "$NETDEV" link up
	done
	wait_until find_devices
}

disrupt_interface_flap() {
	ip link set "$NETDEV" down
	raise_links
	wait_until find_devices
}

change_channels() {
	local queues=("/sys/class/net/$NETDEV"/queues/rx-*)

	ethtool -L "$NETDEV" combined $((${#queues[@]} == 1 ? 2 : 1))
}

disrupt_channels() {
	change_channels
	change_channels
	wait_until find_devices
}

disrupt_mtu() {
	local mtu

	mtu=$(<"/sys/class/net/$NETDEV/mtu")
	ip -batch - <<<"link set $NETDEV mtu 9000"$'\n'"link set $NETDEV mtu 600"
	sleep 1
	ip link set "$NETDEV" mtu "$mtu"
	wait_until find_devices
}

change_mac() {
	ip link set "$NETDEV" address "$1"
	if [ -e "/sys/class/net/$PEER_NETDEV" ]; then
		ip neighbour flush dev "$PEER_NETDEV"
	else
		ip -netns "$PEER_NS" neighbour flush dev "$PEER_NETDEV"
	fi
	wait_until find_devices
}

disrupt_mac() {
	local mac

	mac=$(<"/sys/class/net/$NETDEV/address")
	change_mac 02:00:00:00:56:78
	expect_traffic
	change_mac "$mac"
}

address_is_gone() {
	! gid_index "$DEV" "$(ipv4_gid "$ADDR")" >/dev/null
}

disrupt_address() {
	ip address del "$ADDR/24" dev "$NETDEV"
	wait_until address_is_gone
	raise_links
	wait_until find_devices
}

# The drivers and the bus

# The peer follows, because the order of the two decides their names when bnxt_re is next loaded.
rebind() {
	local peer function apart=

	peer=$(cd -P "/sys/class/infiniband/$PEER_DEV/device" && echo "${PWD##*/}")
	[ -e "/sys/class/net/$PEER_NETDEV" ] || apart=1
	for function in "$PCI" "$peer"; do
		echo "$function" >$PCI_DRIVER/unbind
		echo "$function" >$PCI_DRIVER/bind
	done
	[ -z "$apart" ] || return_peer
	find_function
	raise_links
}

disrupt_unbind() {
	replacing rebind
}

disrupt_reload() {
	replacing reload_driver
}

# The kernel suspends the devices and resumes them at once. In the rig it turns back sooner, when
# it comes to virtiofs, which is after the adapters unless devices are suspended in parallel.
suspend_devices() {
	echo 0 >/sys/power/pm_async
	echo devices >/sys/power/pm_test
	echo freeze 2>/dev/null >/sys/power/state || :
	echo none >/sys/power/pm_test
}

disrupt_suspend() {
	local resets

	resets=$(model_stat "$NETDEV" hwrm_FUNC_RESET)
	remember "$DEV" "$PEER_DEV"
	suspend_devices
	expect_gt "the function's resets" "$(model_stat "$NETDEV" hwrm_FUNC_RESET)" "$resets"
	wait_until device_is_back
}

# inject_pci_error fatal|nonfatal: a malformed packet, or a completion that timed out
inject_pci_error() {
	local status='\x00\x40\x00\x00' zeros

	[ "$1" != fatal ] || status='\x00\x00\x04\x00'
	[ -e /dev/aer_inject ] || modprobe aer_inject
	printf -v zeros '\\x00%.0s' {1..24}
	# The kernel's struct aer_error_inj, in domain 0
	printf %b "\\x${PCI:5:2}\\x${PCI:8:2}\\x0${PCI:11}\\x00$status$zeros" >/dev/aer_inject
}

disrupt_pci_error() {
	replacing inject_pci_error "${1:-fatal}"
}

# The traffic's own processes, and the adapter's queues

new_session() {
	read_load "$1" && ((SESSIONS > $2))
}

disrupt_kill() {
	local name

	for name in "${LOADS[@]}"; do
		read_load "$name"
		kill -KILL "$LOAD_PID" 2>/dev/null || :
		wait_until new_session "$name" "$SESSIONS"
	done
}

# The provider may wait while the FIFO is full, but neither a reset nor a restart may.
disrupt_fifo() {
	local level

	! figure_is fifo_depth 0 || return 0
	for level in full dead; do
		nicctl "$NETDEV" fifo $level
		sleep 1
		disrupt_reset
		nicctl "$NETDEV" fifo 0
		expect_traffic
	done
}

disrupt_garbage() {
	local device

	for device in "$NETDEV" "$PEER_NETDEV"; do
		nicctl "$device" garbage cqe 40 , "$device" garbage notification 100 , \
			"$device" garbage event 100
	done
}
