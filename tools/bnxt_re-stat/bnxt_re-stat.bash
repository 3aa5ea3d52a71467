# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for bnxt_re-stat

_bnxt_re_stat_devices() {
	local device interface

	for device in /sys/class/infiniband/*; do
		[ "$device/device/driver" -ef /sys/bus/pci/drivers/bnxt_en ] || continue
		printf '%s\n' "${device##*/}"
		for interface in "$device"/device/net/*; do
			[ ! -e "$interface" ] || printf '%s\n' "${interface##*/}"
		done
	done
}

# Offers the first word of each line of input that starts as typed, in any letter case. Unlike
# "compgen -W", it doesn't expand them.
_bnxt_re_stat_offer() {
	local word

	while read -r word _; do
		[[ ${word,,} != "${1,,}"* ]] || printf -v "COMPREPLY[${#COMPREPLY[@]}]" %q "$word"
	done
}

_bnxt_re_stat() {
	local typed=$2 option=$3

	# Bash splits --option=value into three words.
	[ "$typed" != = ] || typed=
	[ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
	COMPREPLY=()
	case $option in
	-e | --explain) _bnxt_re_stat_offer "$typed" < <("$1" --list 2>/dev/null) ;;
	-o | --output) compopt -o default ;;
	-i | --interval | -n | --count) ;;
	*)
		if [[ $typed == -* ]]; then
			_bnxt_re_stat_offer "$typed" < <(printf -- '--%s\n' all count explain help \
				interval json list output prometheus qps version vfs)
		else
			_bnxt_re_stat_offer "$typed" < <(_bnxt_re_stat_devices)
		fi
		;;
	esac
}

complete -F _bnxt_re_stat bnxt_re-stat
