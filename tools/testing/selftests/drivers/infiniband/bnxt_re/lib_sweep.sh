# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the sweeps: small workloads that together make the driver send each of its commands and make
# each of its allocations on $DEV, and the means to run hundreds of them without starting a program.
# A workload is a function named work_NAME that fails if it meets an error.

# shellcheck source=lib.sh
source "${BASH_SOURCE[0]%/*}/lib.sh"
# shellcheck source=lib_faults.sh
source "$TEST_DIR/lib_faults.sh"
shopt -s extglob

# A sweep tries one case in STRIDE. SEED picks which.
STRIDE=${STRIDE:-1}
SEED=${SEED:-0}

is_in_sample() {
	(((SEEN++ + SEED) % STRIDE == 0))
}

is_present() {
	[ -e "/sys/class/infiniband/$DEV" ]
}

# The client

stop_client() {
	[ -n "${CLIENT_PID:-}" ] || return 0
	end_process "$CLIENT_PID"
}

# start_client --user|--kernel. Most of the cases' objects are on their far side, so that is $DEV.
start_client() {
	[ "$1" = --user ] || load_kernel_client
	coproc CLIENT {
		exec env DEV="$PEER_DEV" PEER_DEV="$DEV" "$SELFTEST_BUILD/verbs_client" "$1" --serve
	}
	defer stop_client
}

# run_case NAME: sets VERDICT to the last thing that the client said.
run_case() {
	echo "$1 $PEER_GID_INDEX $GID_INDEX" >&"${CLIENT[1]}"
	while read -r -t $((2 * PATIENCE)) -u "${CLIENT[0]}" VERDICT; do
		case $VERDICT in
		pass) return 0 ;;
		fail*) return 1 ;;
		skip*) skip "${VERDICT#skip }" ;;
		esac
	done
	fail "the case $1 hangs"
}

# The workloads

work_verbs() {
	run_case every_verb
}

work_mirror() {
	run_case mirror_flow
}

# Firmware then has a GID whose ID nobody knows. That takes a restart, which sweeps turn off.
loses_gid() {
	[[ ${PLANNED:-} == "ADD_GID lose" ]]
}

# After any other fault, the address gets both of its GIDs in the end.
work_gid() {
	local address=198.51.100.$((1 + ADDRESSES++ % 250)) status=0

	ip address add "$address/32" dev "$NETDEV" || fail "cannot add an address"
	if loses_gid; then
		wait_until logged "unable to add gid"
		gid_index "$DEV" "$(ipv4_gid "$address")" 1 >/dev/null || status=1
	else
		wait_until gid_index "$DEV" "$(ipv4_gid "$address")" 1 >/dev/null
		wait_until gid_index "$DEV" "$(ipv4_gid "$address")" 2 >/dev/null
	fi
	ip address delete "$address/32" dev "$NETDEV" || fail "cannot delete an address"
	wait_until lacks_gid "$(ipv4_gid "$address")"
	return $status
}

lacks_gid() {
	! gid_index "$DEV" "$1" >/dev/null
}

# Counters always read, and the driver keeps them for a quarter of a second.
work_counters() {
	local port=/sys/class/infiniband/$DEV/ports/1 file

	sleep 0.3
	for file in "$port/hw_counters/"{bad_resp_err,rx_write_req*}; do
		[ ! -e "$file" ] || read -r _ <"$file" || fail "cannot read $file"
	done
}

work_congestion() {
	local value asked dscp=$SETTINGS/tos_dscp

	model stats
	asked=${FIGURE[cmd_QUERY_ROCE_CC]:-0}
	{ read -r value <"$dscp" && echo "$value" >"$dscp"; } 2>/dev/null || return
	# The driver then asks once more by itself, for QP1.
	wait_until figure_is cmd_QUERY_ROCE_CC $((asked + 2))
}

work_contexts() {
	[[ $(rdma -j -r resource show qp link "$DEV/1" 2>&1) == *'"data":['* ]]
}

# Remove
work_stop() {
	[ ! -e "$AUX_DRIVER/$AUX" ] || echo "$AUX" >"$AUX_DRIVER/unbind"
}

# Probe
work_start() {
	echo "$AUX" 2>/dev/null >"$AUX_DRIVER/bind" || return
	# bnxt_en counts a timeout in short sleeps, which an emulated CPU stretches many times.
	PATIENCE=$((5 * PATIENCE)) wait_until eval 'is_present || logged "RoCE: not available: "'
	is_present && { loses_gid || wait_until find_devices; }
}

# prepare WORKLOAD
prepare() {
	[ "$1" != start ] || work_stop
	[ "$1" != stop ] || is_present || { work_stop && work_start; } ||
		fail "the device is absent"
}

logged() {
	[[ $(dmesg --read-clear) == *"$1"* ]]
}

# Before and after a sweep

# Sets HELD to all that firmware holds for the function.
count_held() {
	model stats objects hwrm_rings hwrm_stat_contexts
	HELD="${FIGURE[objects]} ${FIGURE[hwrm_rings]} ${FIGURE[hwrm_stat_contexts]}"
}

# Whether neither firmware nor the driver holds more than it should, with the device or without
is_clean() {
	count_held
	nothing_is_parked || return
	if is_present; then
		[ "$HELD" = "$HELD_IDLE" ]
	else
		[ "$HELD" = "$HELD_ABSENT" ]
	fi
}

# Firmware crashes. The device comes back, whether or not it was there, and nothing has leaked.
reset_adapter() {
	local old

	# Only a reset that the driver sees frees what is parked, and it may not start without one.
	[ -e "$AUX_DRIVER/$AUX" ] || { model reset && work_start; } || fail "it didn't start"
	old=$(device_id) || :
	model reset
	wait_until device_is_new "$old"
	wait_until is_clean
}

# restart_after COMMAND...
restart_after() {
	model clear
	"$@"
	work_stop
	count_held
	HELD_ABSENT=$HELD
	work_start
}

begin_sweep() {
	need_model
	stock_cannot "it can crash, or stop for good, after one wrong reply"
	find_function
	# Each case decides for itself when the device starts.
	parameter_until_end restart_interval 0
	restart_after hasten 1
	defer restart_after unhasten
	# A sweep that failed must not fail the next.
	nothing_is_parked || reset_firmware
	count_held
	HELD_IDLE=$HELD SEEN=0 CASES=0
}

end_sweep() {
	((CASES > 0 || STRIDE > 1)) || fail "the sweep found nothing to try"
	reset_adapter
	remark "$CASES cases"
}
