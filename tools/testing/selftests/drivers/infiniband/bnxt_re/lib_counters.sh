# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Which counters a function has, and how to read and compare them. Source lib.sh first.

SYS=/sys/class/infiniband
declare -A NOW NEAR FAR
CHIP=$(chip 2>/dev/null)

# Which there are

# Prints "port|device:FUNCTIONS:SOURCE:NAME..." for each entry of the manual.
manual_entries() {
	local line place=port

	grep -E "^(\`.* : |The device's counters$)" "$MANUAL/counters.rst" | while read -r line; do
		[ "$line" != "The device's counters" ] || place=device
		[[ ! $line =~ ^(\`\`.*\`\`)\ :\ .+\ :\ (.+)\ :\ (.+)$ ]] ||
			printf '%s:%s:%s:%s\n' "$place" "${BASH_REMATCH[3]}" "${BASH_REMATCH[2]}" \
				"${BASH_REMATCH[1]//[\`,]/}"
	done
}

# is_among FUNCTIONS: whether this function is one that the manual means by that.
is_among() {
	case $1 in
	all) ;;
	PF) ! is_vf ;;
	extended) [ "$CHIP" = p7 ] || { [ "$CHIP" = p5 ] && ! is_vf; } ;;
	"extended or PF") is_among extended || is_among PF ;;
	P7) [ "$CHIP" = p7 ] ;;
	bond) [[ $DEV == bnxt_re_bond* ]] ;;
	# The model paces doorbells on just these.
	pacing) is_among extended ;;
	*) fail "the manual names unknown functions '$1'" ;;
	esac
}

# expect_absent NAME: it is a counter that the manual knows, and says that this function lacks.
declare -A FUNCTIONS_OF=()
expect_absent() {
	local functions names name

	if ((${#FUNCTIONS_OF[@]} == 0)); then
		while IFS=: read -r _ functions _ names; do
			for name in $names; do
				FUNCTIONS_OF[$name]=$functions
			done
		done <<<"$(manual_entries)"
	fi
	[ -n "${FUNCTIONS_OF[$1]:-}" ] || fail "there is no counter named $1"
	! is_among "${FUNCTIONS_OF[$1]}" || fail "this function should have $1"
}

# was_read NAME: whether NOW has it, as it must unless the function lacks it
was_read() {
	[ -z "${NOW[$1]:-}" ] || return 0
	expect_absent "$1"
	return 1
}

# Reading

# snapshot DEVICE ARRAY: every counter of the device and its port, and those of counters/.
snapshot() {
	local -n into=$2
	local file

	into=()
	for file in "$SYS/$1"/{hw_counters,ports/1/hw_counters,ports/1/counters}/*; do
		[ "${file##*/}" = lifespan ] || read -r "into[${file##*/}]" <"$file"
	done
}

# Afterwards, a read shows all that the model has counted so far.
let_settle() {
	# Any preset has the context written out.
	nicctl "$DEV" counter ctx.rx_mcast_pkts 0
	nicctl "$PEER_DEV" counter ctx.rx_mcast_pkts 0
	sleep 0.3
}

need_counters() {
	need_model
	need_manual
	stock_cannot "it lacks most of these counters"
}

# Takes the values that "moved" compares with.
mark() {
	need_counters
	let_settle
	snapshot "$DEV" NEAR
	snapshot "$PEER_DEV" FAR
}

has() {
	[ -e "$SYS/$DEV/ports/1/hw_counters/$1" ]
}

has_extended() {
	is_among extended
}

# shows DEVICE NAME VALUE
shows() {
	local file

	for file in "$SYS/$1"/{hw_counters,ports/1/hw_counters,ports/1/counters}/"$2"; do
		[ ! -e "$file" ] || break
	done
	SEEN=$(<"$file") && [ "$SEEN" = "$3" ]
}

# expect_counter DEVICE NAME VALUE
expect_counter() {
	(wait_until shows "$@") || { shows "$@" || fail "$2 of $1 is $SEEN, expected $3"; }
}

# moved NEAR|FAR NAME=AMOUNT...: since the mark. The function may lack some, as the manual says.
moved() {
	local -n before=$1
	local device=$DEV pair name wanted

	[ "$1" = NEAR ] || device=$PEER_DEV
	for pair in "${@:2}"; do
		name=${pair%=*}
		if [[ ! ${before[$name]:-} ]]; then
			expect_absent "$name"
			continue
		fi
		wanted=$((${before[$name]} + ${pair#*=}))
		shows "$device" "$name" $wanted || expect_counter "$device" "$name" $wanted
	done
}

# exceeds DEVICE NAME BOUND
exceeds() {
	shows "$1" "$2" "$3" || :
	[ "$SEEN" -gt "$3" ]
}

# Starts from zero everywhere, also in the fields that outlast the driver.
start_afresh() {
	local field zeroes=(err_out_of_sequence 0)

	need_counters
	for field in flow.{tx,rx}_{cnp,v1,v2}_{pkts,bytes}; do
		zeroes+=("$field" 0)
	done
	unload_driver
	nicctl "$DEV" counter "${zeroes[@]}"
	load_driver
}

# step FIELD VALUE NAME TOTAL: presets, and expects.
step() {
	nicctl "$DEV" counter "$1" "$2"
	sleep 0.3
	expect_counter "$DEV" "$3" "$4"
}

# queries ARRAY: how often the model has been asked for each source.
queries() {
	local -n counts=$1
	local name value

	while read -r name value; do
		# shellcheck disable=SC2004
		[[ ! $name =~ ^(cmd_QUERY_ROCE_STATS.*|flow_queries|fw_commands)$ ]] ||
			counts[$name]=$value
	done <<<"$(nicctl "$DEV" stats)"
}
