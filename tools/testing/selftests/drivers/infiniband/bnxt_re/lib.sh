# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The library of the bnxt_re selftests. A test script sources it, defines functions named
# test_NAME, and ends with "run_tests NAME...". Each function runs in a subshell of its own,
# where any command that fails, fails the test.
#
# Starting a program is slow on an emulated CPU, so this uses shell builtins where it can.
#
# The environment steers the tests:
#   DEV, PEER_DEV   the device, bnxt_re0, and a second port on its cable, bnxt_re1. If the peer's
#                   interface has no network namespace of its own, DEV talks to itself.
#   NETDEV, ADDR, PEER_NETDEV, PEER_ADDR, PEER_NS
#                   their interfaces, their IPv4 addresses and that namespace; normally found
#   REMOTE_ADDR     another machine, which runs "rping -s -P -S 3000"
#   DISRUPT=1       run the tests that disrupt the link on a real adapter too
#   DRIVER          which bnxt_re must be loaded: ours or stock
#   TRY_STOCK=1     run what the stock driver is known to fail too. This can crash the kernel.
#   PATIENCE        the bound on each wait: 60 seconds
#   ROUNDS          of load and unload: 20
#   SEED            chooses the random verbs, the soak's faults, and the cases that a stride takes
#   STRIDE          a sweep tries one case in so many
#   MINUTES         the length of the soak: 30
#   VERBOSE=1       show the output of tests that pass, and the time of each case
#   SELFTEST_BUILD  where the clients were built; by default beside the scripts
#   KSELFTEST_DIR   a kernel's tools/testing/selftests, for its KTAP helpers

TEST_DIR=${BASH_SOURCE[0]%/*}
TOP=$TEST_DIR/../../../../../..
MANUAL=$TOP/Documentation/infiniband/bnxt_re

export DEV=${DEV:-bnxt_re0}
export DRIVER=${DRIVER:-${RIG_DRIVER:-ours}}
export SELFTEST_BUILD=${SELFTEST_BUILD:-$TEST_DIR}
# The bound on every wait, in seconds. Only a failing test ever waits this long.
export PATIENCE=${PATIENCE:-60}

# shellcheck source=/dev/null
source "${KSELFTEST_DIR:-$TEST_DIR/../../..}/kselftest/ktap_helpers.sh"

SELECTED=("$@")
DEFERRED=()

# Verdicts

fail() {
	echo "$*" >&2
	exit "$KSFT_FAIL"
}

skip() {
	echo "$*" >&2
	exit "$KSFT_SKIP"
}

# remark TEXT: shown even if the test passes.
remark() {
	echo "# $*" >&"$REMARKS"
}

# expect_eq WHAT ACTUAL EXPECTED
expect_eq() {
	[ "$2" = "$3" ] || fail "$1 is '$2', expected '$3'"
}

# expect_gt WHAT ACTUAL BOUND
expect_gt() {
	[ "$2" -gt "$3" ] || fail "$1 is $2, expected more than $3"
}

# Polling must not take the emulated CPUs from what it waits for, so this one starts no program.
exec {NEVER}<> <(:)
sleep() {
	read -rt "$1" -u "$NEVER" || :
}

# wait_until COMMAND...: repeat COMMAND until it succeeds.
wait_until() {
	local deadline=$((SECONDS + PATIENCE))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.2
	done
}

# defer COMMAND...: run COMMAND when the test ends, however it ends; the latest first.
defer() {
	DEFERRED=("${*@Q}" "${DEFERRED[@]}")
}

# bounded PROGRAM...
bounded() {
	timeout --kill-after=5 $((2 * PATIENCE)) "$@"
}

# background PROGRAM...: start PROGRAM, which ends with the test at the latest. Sets $!.
background() {
	timeout --kill-after=5 $((2 * PATIENCE)) "$@" &
	defer end_process $!
}

end_process() {
	kill "$1" 2>/dev/null || return 0
	wait "$1" 2>/dev/null || :
}

# Requirements

have_model() {
	command -v nicctl >/dev/null
}

need_model() {
	have_model || skip "needs the adapter model"
}

# For what takes a link down, changes addresses or routes, or unloads the driver
need_disruption() {
	have_model || [ "${DISRUPT:-0}" = 1 ] || skip "disrupts the link; set DISRUPT=1 to run it"
}

need_peer() {
	[ "$PEER_DEV" != "$DEV" ] || skip "needs a second port on the cable"
}

need_program() {
	command -v "$1" >/dev/null || skip "needs $1"
}

# has_modules NAME...: whether the kernel was built with them
has_modules() {
	modprobe --quiet --dry-run --all "$@"
}

# need_modules NAME...: a kernel may lack them, but one that has them must load them.
need_modules() {
	has_modules "$@" || skip "needs the modules $*"
	modprobe --all "$@" || fail "cannot load $*"
}

demands_signatures() {
	grep -qsE '^Y$|\[(integrity|confidentiality)\]' /sys/module/module/parameters/sig_enforce \
		/sys/kernel/security/lockdown
}

# need_test_module NAME: the same for one of the selftests' own
need_test_module() {
	local file=$SELFTEST_BUILD/$1.ko

	[ ! -e "/sys/module/$1" ] || return 0
	if ! have_model; then
		[ -e "$file" ] || skip "needs $1.ko, built for this kernel"
		! demands_signatures || [ -n "$(modinfo -F signer "$file")" ] ||
			skip "this kernel loads $1.ko only once it is signed"
	fi
	insmod "$file" || fail "cannot load $file"
}

need_manual() {
	[ -d "$MANUAL" ] || skip "needs the source tree"
}

# stock_cannot REASON: this test meets a known defect or gap of the in-tree driver.
stock_cannot() {
	[ "$DRIVER" != stock ] || [ -n "${TRY_STOCK:-}" ] || skip "stock driver: $*"
}

# The adapters

# ipv4_of DEVICE: prints the interface and the address of its first IPv4 GID.
ipv4_of() {
	local port=/sys/class/infiniband/$1/ports/1 i gid

	for i in {0..31}; do
		read -r gid 2>/dev/null <"$port/gids/$i" || continue
		[[ $gid =~ :ffff:(..)(..):(..)(..)$ && $gid == 0000:* ]] || continue
		printf '%s %d.%d.%d.%d\n' "$(<"$port/gid_attrs/ndevs/$i")" \
			"0x${BASH_REMATCH[1]}" "0x${BASH_REMATCH[2]}" \
			"0x${BASH_REMATCH[3]}" "0x${BASH_REMATCH[4]}"
		return
	done
	return 1
}

# namespace_of DEVICE: prints the named network namespace that has its interface.
namespace_of() {
	local path

	for path in /run/netns/*; do
		[ -e "$path" ] && ip netns exec "${path##*/}" \
			sh -c "ls /sys/class/infiniband/$1/device/net" 2>/dev/null | grep -q . &&
			echo "${path##*/}" && return
	done
}

# Two ports on one cable, the peer's interface in a network namespace of its own. Without such a
# peer, the adapter talks to itself. The environment overrides what is found.
describe_adapters() {
	local near=(eth0 192.0.2.1) far=(eth1 192.0.2.2) namespace=peer peer=${PEER_DEV:-bnxt_re1}

	if ! have_model; then
		namespace=${PEER_NS:-$(namespace_of "$peer")}
		[ -n "$namespace" ] || peer=${PEER_DEV:-$DEV}
		read -ra near < <(ipv4_of "$DEV")
		read -ra far < <(ipv4_of "$peer")
	fi
	export NETDEV=${NETDEV:-${near[0]}} ADDR=${ADDR:-${near[1]}} PEER_DEV=$peer
	export PEER_NETDEV=${PEER_NETDEV:-${far[0]}} PEER_ADDR=${PEER_ADDR:-${far[1]}}
	export PEER_NS=${PEER_NS:-$namespace}
	# What runs a program on the peer's side
	IN_PEER=(ip netns exec "$PEER_NS")
	[ -n "$PEER_NS" ] || IN_PEER=(env)
}

describe_adapters

# skip_all REASON
skip_all() {
	ktap_print_header
	ktap_skip_all "$*"
	exit "$KSFT_SKIP"
}

need_adapters() {
	! have_model || return 0
	[ -e "/sys/class/infiniband/$DEV" ] || skip_all "there is no device $DEV; set DEV"
	((EUID == 0)) || skip_all "needs root"
	[[ $ADDR && $PEER_ADDR ]] || skip_all "each port needs an IPv4 address"
	[[ $PEER_NS || $PEER_DEV == "$DEV" ]] ||
		skip_all "$PEER_NETDEV must be in a network namespace of its own"
}

in_peer() {
	"${IN_PEER[@]}" "$@"
}

# chip: prints p4, p5 or p7.
chip() {
	local id

	read -r id <"/sys/class/infiniband/$DEV/device/device" || return
	case $id in
	0x175? | 0x180?) echo p5 ;;
	0x176? | 0x181? | 0xd818 | 0xd82e) echo p7 ;;
	*) echo p4 ;;
	esac
}

is_vf() {
	[ "${RIG_VF:-0}" = 1 ] || [ -e "/sys/class/infiniband/$DEV/device/physfn" ]
}

# number_in FILE: prints it, and fails if the file is missing, unreadable or empty.
number_in() {
	local value

	read -r value <"$1" && [ -n "$value" ] && echo "$value"
}

# counter DEVICE NAME: prints a hardware counter of the port.
counter() {
	number_in "/sys/class/infiniband/$1/ports/1/hw_counters/$2"
}

# device_counter DEVICE NAME: prints one of the device.
device_counter() {
	number_in "/sys/class/infiniband/$1/hw_counters/$2"
}

# pci_of DEVICE
pci_of() (
	cd -P "/sys/class/infiniband/$1/device" && echo "${PWD##*/}"
)

# model_stat DEVICE NAME: prints one of the model's own figures.
model_stat() {
	local name value

	while read -r name value; do
		[ "$name" != "$2" ] || { echo "$value" && return; }
	done <<<"$(nicctl "$1" stats)"
	fail "the model has no figure named $2"
}

# port_is DEVICE STATE
port_is() {
	local state

	read -r _ state 2>/dev/null <"/sys/class/infiniband/$1/ports/1/state" && [ "$state" = "$2" ]
}

# ipv4_gid ADDRESS: prints the address as sysfs spells its GID.
ipv4_gid() {
	# shellcheck disable=SC2086
	printf '0000:0000:0000:0000:0000:ffff:%02x%02x:%02x%02x\n' ${1//./ }
}

# gid_index DEVICE GID [1|2]: prints where the device has that GID, for that RoCE version.
gid_index() {
	local port=/sys/class/infiniband/$1/ports/1 i gid type

	for i in {0..31}; do
		read -r gid 2>/dev/null <"$port/gids/$i" || continue
		[ "$gid" = "$2" ] || continue
		read -r type 2>/dev/null <"$port/gid_attrs/types/$i" || continue
		[[ $type != *"RoCE v${3:-2}" ]] || { echo "$i" && return; }
	done
	return 1
}

# A device has its GIDs a moment before programs can open it.
is_usable() {
	local nodes=("/sys/class/infiniband/$1"/device/infiniband_verbs/*)

	port_is "$1" ACTIVE && [ -e "/dev/infiniband/${nodes[0]##*/}" ]
}

# Succeeds if both ports are usable, and then sets GID_INDEX and PEER_GID_INDEX.
find_devices() {
	is_usable "$DEV" && is_usable "$PEER_DEV" &&
		GID_INDEX=$(gid_index "$DEV" "$(ipv4_gid "$ADDR")") &&
		PEER_GID_INDEX=$(gid_index "$PEER_DEV" "$(ipv4_gid "$PEER_ADDR")") &&
		export GID_INDEX PEER_GID_INDEX
}

# The RDMA device is made anew, so its directory in sysfs is another.
device_id() {
	stat -Lc %i "/sys/class/infiniband/$DEV" 2>/dev/null
}

device_is_new() {
	local id

	id=$(device_id) && [ "$id" != "$1" ] && find_devices
}

# The driver

# Both drivers are named bnxt_re, but the in-tree one has no version.
assert_driver() {
	local loaded=stock

	[ -e /sys/module/bnxt_re ] || fail "bnxt_re is not loaded"
	[ ! -e /sys/module/bnxt_re/version ] || loaded=ours
	expect_eq "the loaded driver" "$loaded" "$DRIVER"
}

load_driver() {
	[ -e /sys/module/bnxt_re ] || modprobe bnxt_re
	assert_driver
	wait_until find_devices
}

unload_driver() {
	need_disruption
	rmmod bnxt_re
}

reload_driver() {
	unload_driver
	load_driver
}

# The near adapter's firmware dies and recovers.
reset_firmware() {
	local old

	old=$(device_id)
	nicctl "$DEV" reset
	wait_until device_is_new "$old"
}

# The verbs clients

load_kernel_client() {
	need_test_module bnxt_re_test
}

# client CASE...: run cases of the user-space client. If it skips them all, so does the test.
client() {
	local status=0

	"$SELFTEST_BUILD/verbs_client" "$@" || status=$?
	((status == 0)) || exit "$status"
}

# What a client says when a command fails, up to the error
declare -A COMPLAINT=(
	[CREATE_CQ]='cq_create\([^)]*\) is '
	[CREATE_QP]='qp_create\([^)]*\) is '
	[MODIFY_QP]='ib_modify_qp\(.*\) is '
	[REGISTER_MR]='cannot register [0-9]+ bytes: '
)

# client_fails REGEX ARGUMENT...: a case must fail, and for that reason, so a crash won't do.
client_fails() {
	local output status=0

	output=$("$SELFTEST_BUILD/verbs_client" "${@:2}" 2>&1) || status=$?
	echo "$output"
	expect_eq "the client's status" $status "$KSFT_FAIL"
	[[ $output =~ $1 ]] || fail "the client failed, but not with '$1'"
}

# command_fails OPCODE ERROR ARGUMENT...: a case must fail in the verb that sends this command.
command_fails() {
	client_fails "${COMPLAINT[$1]}-?($2)" "${@:3}"
}

# kernel_client CASE...
kernel_client() {
	load_kernel_client
	client --kernel "$@"
}

both_clients() {
	client "$@"
	kernel_client "$@"
}

# Programs that come in pairs

# listening_tcp PORT
listening_tcp() {
	local address state hex

	printf -v hex '%04X' "$1"
	while read -r _ address _ state _; do
		[ "${address#*:}:$state" != "$hex:0A" ] || return 0
	done <<<"$(</proc/net/tcp)"$'\n'"$(</proc/net/tcp6)"
	return 1
}

# listening_cm PORT
listening_cm() {
	[[ $(rdma resource show cm_id state LISTEN) == *":$1 "* ]]
}

# serve tcp|cm PORT PROGRAM...: start a server on this side, and wait until it listens.
serve() {
	background "${@:3}"
	SERVER=$!
	wait_until ready_to_serve "$1" "$2"
}

ready_to_serve() {
	kill -0 "$SERVER" || fail "the server ended early"
	"listening_$1" "$2"
}

# visit PROGRAM...: run that server's client on the peer's side. Both must succeed.
visit() {
	bounded "${IN_PEER[@]}" "$@"
	wait "$SERVER"
}

# rping_to ADDRESS: connect through rdma_cm, and so QP1, and compare the data.
rping_to() {
	local options=(-a "$1" -p 7174 -V -C 3 -S 3000)

	need_program rping
	serve cm 7174 rping -s "${options[@]}"
	visit rping -c "${options[@]}"
}

# Running tests

run_deferred() {
	local status=$? command

	trap - ERR
	set +e
	for command in "${DEFERRED[@]}"; do
		(eval "$command") && continue
		echo "clean-up failed: $command"
		status=$KSFT_FAIL
	done
	exit "$status"
}

run_isolated() (
	set -eE
	trap 'fail "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND"' ERR
	trap run_deferred EXIT
	assert_driver
	wait_until find_devices
	"test_$1"
)

# A test's output is shown if it did not pass, or with VERBOSE=1. A case of the client that skipped
# is shown even within a test that passed.
run_test() {
	local status lines line

	run_isolated "$1" >"$SCRATCH/output" 2>&1
	status=$?
	mapfile -t lines <"$SCRATCH/output"
	for line in "${lines[@]}"; do
		if ((status != 0 || ${VERBOSE:-0})) || [[ $line == "ok "*"# SKIP"* ]]; then
			echo "# $line"
		fi
	done
	case $status in
	0) ktap_test_pass "$1" ;;
	"$KSFT_SKIP") ktap_test_skip "$1" ;;
	*) ktap_test_fail "$1" ;;
	esac
}

# run_tests NAME...: run those tests, or the ones named on the script's command line.
# Tests may keep files in $SCRATCH.
run_tests() {
	local name

	if [ "${SELECTED[0]:-}" = --list ]; then
		printf '%s\n' "$@"
		exit
	fi
	((${#SELECTED[@]} == 0)) || set -- "${SELECTED[@]}"
	for name; do
		declare -F "test_$name" >/dev/null || fail "no test named '$name'; try --list"
	done

	need_adapters
	SCRATCH=$(mktemp -d)
	trap 'rm -rf "$SCRATCH"' EXIT
	exec {REMARKS}>&1
	ktap_print_header
	ktap_set_plan $#
	for name; do
		run_test "$name"
	done
	ktap_finished
}

# run_client --user|--kernel: the client's cases are the script's tests.
run_client() {
	need_adapters
	assert_driver
	wait_until find_devices
	[ "$1" != --kernel ] || load_kernel_client
	"$SELFTEST_BUILD/verbs_client" "$1" "${SELECTED[@]}"
}
