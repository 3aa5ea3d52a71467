# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests that inject faults into $DEV share. Source lib.sh first.

AUX_DRIVER=/sys/bus/auxiliary/drivers/bnxt_re.rdma

# model WORD...: nicctl for $NETDEV. Any figures that it prints go to FIGURE.
declare -A FIGURE
model() {
	local fd tag kind name value

	wait_until open_model
	echo "$BASHPID $NETDEV $*" >&"$fd"
	while read -r -t "$PATIENCE" -u "$fd" tag kind name value; do
		[ "$tag" = "$BASHPID" ] || continue
		[ "$kind" != exit ] || break
		FIGURE[$name]=$value
	done
	exec {fd}>&-
	[ "$kind $name" = "exit 0" ] || fail "the model refused: $*"
}

open_model() {
	exec {fd}<>/dev/nicctl
}

# figure_is NAME VALUE
figure_is() {
	model stats "$1"
	[ "${FIGURE[$1]}" = "$2" ]
}

# Drivers read these whenever they start a device. With a short GID table the core makes far fewer
# files in sysfs, which is much of what a restart costs on the debug kernel.
hasten() {
	CHIP=$(chip)
	model set command_time "$1"
	model set gids 16
}

unhasten() {
	model set command_time 10
	if [ "$CHIP" = p4 ]; then
		model set gids 32
	else
		model set gids 128
	fi
}

# settings_of INTERFACE: prints a directory that the driver makes last, and removes first.
settings_of() (
	cd -P "/sys/class/net/$1/device" && echo "/sys/kernel/debug/bnxt_re/${PWD##*/}/cc_config"
)

# Sets SETTINGS, and PCI and AUX to the names of the near adapter's function and auxiliary device.
find_function() {
	local path=/sys/class/net/$NETDEV/device

	SETTINGS=$(settings_of "$NETDEV")
	PCI=${SETTINGS%/*} PCI=${PCI##*/}
	for path in "$path"/bnxt_en.rdma.*; do
		AUX=${path##*/}
	done
}

# Sets PARKED. Only a bound driver tells.
count_parked() {
	PARKED=0
	[ ! -e "${SETTINGS%/*}" ] || read -r PARKED <"${SETTINGS%/*}/parked"
}

nothing_is_parked() {
	count_parked
	((PARKED == 0))
}

# More often than any test sends a command
ALWAYS=1000000

# until_end cmd|hwrm WORD...: plan a fault, and forget all plans when the test ends.
until_end() {
	defer model clear
	model "$@"
}

# set_parameter NAME VALUE: of the loaded driver
set_parameter() {
	echo "$2" >"/sys/module/bnxt_re/parameters/$1"
}

restore_parameter() {
	[ ! -e /sys/module/bnxt_re ] || set_parameter "$@"
}

# parameter_until_end NAME VALUE
parameter_until_end() {
	defer restore_parameter "$1" "$(<"/sys/module/bnxt_re/parameters/$1")"
	set_parameter "$@"
}

# log_has REGEX: in a line of the near adapter's driver
log_has() {
	[[ $(dmesg) =~ "$PCI: RoCE: "$1 ]]
}

# churn THREADS [ROUNDS]
churn() {
	"$SELFTEST_BUILD/churn" "$DEV" "$@"
}

pings() {
	ping -q -c 1 -W 1 "$PEER_ADDR"
}

# Ethernet is interrupted only by a reset of the function, which this counts.
function_resets() {
	model_stat "$NETDEV" hwrm_FUNC_RESET
}
