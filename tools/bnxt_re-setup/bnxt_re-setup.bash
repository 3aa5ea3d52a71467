# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for bnxt_re-setup

_bnxt_re_setup_devices() {
	local device name

	for device in /sys/class/infiniband/*; do
		[[ $(readlink "$device/device/driver") == */bnxt_en ]] || continue
		for name in "$device" "$device"/device/net/*; do
			[ ! -e "$name" ] || printf '%s\n' "${name##*/}"
		done
	done
}

_bnxt_re_setup() {
	local typed=$2 previous=$3 word words=(apply show check)

	COMPREPLY=()
	if [[ $previous == -c || $previous == --config ]]; then
		compopt -o default
		return
	fi
	if [[ $typed == -* ]]; then
		words=(--config --dry-run --json --hotplug --help --version)
	elif [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " =~ \ (apply|show|check)\  ]]; then
		mapfile -t words < <(_bnxt_re_setup_devices)
	fi
	# compgen -W would run whatever a name contains.
	for word in "${words[@]}"; do
		[[ $word != "$typed"* ]] || COMPREPLY+=("$(printf %q "$word")")
	done
}

complete -F _bnxt_re_setup bnxt_re-setup
