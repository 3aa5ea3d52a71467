# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Processes whose QPs take orders, and the counters of those QPs. Source lib.sh first.

declare -A TO_PUPPET FROM_PUPPET PID_OF JOB_OF

# start_puppet NAME: cases_puppet.c has the orders.
start_puppet() {
	local to from

	rm -f "$SCRATCH/$1".{in,out}
	mkfifo "$SCRATCH/$1".{in,out}
	PUPPET=$SCRATCH/$1 timeout $((10 * PATIENCE)) "$SELFTEST_BUILD/verbs_client" puppet &
	JOB_OF[$1]=$!
	defer end_process $!
	exec {to}<>"$SCRATCH/$1.in" {from}<>"$SCRATCH/$1.out"
	TO_PUPPET[$1]=$to FROM_PUPPET[$1]=$from
	read -r -t "$PATIENCE" -u "$from" "PID_OF[$1]" || fail "$1 didn't start"
}

# order NAME ORDER [QP]: waits until it is done, and sets QP.
order() {
	echo "$2 ${3:-0}" >&"${TO_PUPPET[$1]}"
	read -r -t "$PATIENCE" -u "${FROM_PUPPET[$1]}" QP || fail "$1 couldn't do '$2'"
}

stop_puppet() {
	echo "exit 0" >&"${TO_PUPPET[$1]}"
	wait "${JOB_OF[$1]}"
}

# statistic VERB WORD...
statistic() {
	rdma statistic qp "$1" link "$DEV/1" "${@:2}"
}

# read_counter QP: fills COUNTER from the counter that has this QP. The command's own filter finds
# only counters that have no other.
declare -A COUNTER
read_counter() {
	local line words=() i

	COUNTER=()
	while read -r line; do
		[[ $line != link* ]] || words=()
		if [[ $line == LQPN:*[\<,]$1[,\>]* ]]; then
			for ((i = 0; i + 1 < ${#words[@]}; i += 2)); do
				COUNTER[${words[i]}]=${words[i + 1]}
			done
		fi
		# shellcheck disable=SC2206
		words+=($line)
	done <<<"$(statistic show)"
	# From Linux 6.18 on, netlink has other names.
	COUNTER[naks]=${COUNTER[seq_err_naks_rcvd]:-${COUNTER[packet_seq_err]:-}}
	COUNTER[rnr]=${COUNTER[rnr_naks_rcvd]:-${COUNTER[rnr_nak_retry_err]:-}}
}

# qp_has QP NAME VALUE
qp_has() {
	read_counter "$1"
	[ "${COUNTER[$2]:-}" = "$3" ]
}

# expect_qp QP NAME VALUE
expect_qp() {
	(wait_until qp_has "$@") || :
	qp_has "$@" || fail "$2 of QP $1 is '${COUNTER[$2]:-}', expected $3"
}

# bind_qp QP [COUNTER]
bind_qp() {
	statistic bind lqpn "$1" ${2:+cntn "$2"}
}

unbind_qp() {
	read_counter "$1"
	statistic unbind cntn "${COUNTER[cntn]}" lqpn "$1"
}

port_has() {
	[ "$(counter "$DEV" "$1")" = "$2" ]
}

# expect_port NAME VALUE: it comes to that, and is still there once every count has come in.
expect_port() {
	(wait_until port_has "$@") || :
	sleep 1.3
	expect_eq "the port's $1" "$(counter "$DEV" "$1")" "$2"
}

# The core refuses this too if firmware has no contexts.
has_qp_counters() {
	statistic set auto off 2>/dev/null
}
