#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An adapter that says things in an awkward order, or things that can't be true.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

# set_both NAME VALUE: a setting of both adapters, which is 0 again when the test ends
set_both() {
	defer nicctl "$DEV" set "$1" 0 , "$PEER_DEV" set "$1" 0
	nicctl "$DEV" set "$1" "$2" , "$PEER_DEV" set "$1" "$2"
}

# raises FIGURE AMOUNT COMMAND...
raises() {
	local before

	before=$(model_stat "$DEV" "$1")
	"${@:3}"
	expect_gt "$1" "$(model_stat "$DEV" "$1")" $((before + $2 - 1))
}

side_by_side() {
	local pids=() pid name

	for name; do
		client "$name" &
		pids+=($!)
	done
	kernel_client query_qp srq
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
}

test_replies_out_of_order() {
	local strays

	strays=$(device_counter "$DEV" cmd_stray_replies)
	set_both reply_jitter 300
	raises overtaking_replies 5 side_by_side query_qp send ud
	expect_eq cmd_stray_replies "$(device_counter "$DEV" cmd_stray_replies)" "$strays"
}

# IDs are promptly used again, so each case inherits the last one's.
test_noisy_destroys() {
	set_both destroy_noise 1
	raises noise 40 both_clients send notify srq srq_limit ud notify
}

# garbage KIND: while kernel QPs work, and after others have left their handles behind. A burst
# stops short where a queue has no room, so more follow until there has been enough.
garbage() {
	local burst="$DEV garbage $1 200 , $PEER_DEV garbage $1 200" goal

	goal=$(($(model_stat "$DEV" garbage) + 200))
	DISTURB="for i in \$(seq 100); do
			nicctl $burst || exit
			set -- \$(nicctl $DEV stats garbage)
			[ \$i -lt 4 ] || [ \$2 -lt $goal ] || break
		done" raises garbage 200 kernel_client srq disturb
}

test_bad_cqes() {
	local before

	before=$(device_counter "$DEV" bad_cqes)
	garbage cqe
	expect_gt bad_cqes "$(device_counter "$DEV" bad_cqes)" "$before"
	rping_to "$ADDR"
}

test_rejected_receives() {
	kernel_client overlong_receive overlong_shared_receive skipped_receive
}

test_bad_notifications() {
	garbage notification
}

peer_strays_are() {
	(($(device_counter "$PEER_DEV" stray_notifications) == $1))
}

# After a reset the first CQ of each NQ has the same index. One that is gone must not be taken for
# the MAD layer's, whose next arm would then have the wrong toggle.
test_handles_of_other_nqs() {
	local before

	disrupt_peer_reset
	kernel_client comp_vectors
	before=$(device_counter "$PEER_DEV" stray_notifications)
	nicctl "$PEER_DEV" garbage notification 4000
	wait_until peer_strays_are $((before + 4000))
	rping_to "$ADDR"
}

# flood KIND COUNTER WORK: interrupts leave most of it to a work item, and the ring works on.
flood() {
	local tracing=/sys/kernel/tracing before
	local event=$tracing/events/workqueue/workqueue_execute_start

	before=$(device_counter "$DEV" "$2")
	: >$tracing/trace
	echo 1 >$event/enable
	nicctl "$DEV" garbage "$1" 4000
	wait_until grep -q "function $3" $tracing/trace
	echo 0 >$event/enable
	rping_to "$ADDR"
	expect_gt "$2" "$(device_counter "$DEV" "$2")" $((before + 1000))
}

test_floods() {
	flood notification stray_notifications nq_backlog_work
	flood event cmd_stray_replies creq_backlog_work
}

test_bad_events() {
	local before

	before=$(device_counter "$DEV" cmd_stray_replies)
	garbage event
	expect_gt cmd_stray_replies "$(device_counter "$DEV" cmd_stray_replies)" "$before"
}

# refused_id OPCODE FAULT ERRNO: the call fails, and takes nothing of anyone else's with it.
refused_id() {
	local before

	before=$(nicctl "$DEV" stats objects fw_failures , "$DEV" cmd "$1" "$2")
	command_fails "$1" "$3 " --kernel send
	expect_eq "$1 $2: the model" "$(nicctl "$DEV" stats objects fw_failures faults_pending)" \
		"$before"$'\n'"faults_pending 0"
}

# The IDs are those of the MAD layer's QP and CQ, without which nothing connects.
test_id_in_use() {
	defer disrupt_reset
	refused_id CREATE_QP taken 5
	refused_id CREATE_CQ taken 5
	rping_to "$ADDR"
}

# Cut down to fit a doorbell, it would be another queue's.
test_id_out_of_range() {
	defer disrupt_reset
	refused_id CREATE_QP ones 71
	refused_id CREATE_CQ ones 71
	rping_to "$ADDR"
}

# Whatever the caller makes of the answers, they harm nothing.
test_bad_answers() {
	local fault said

	load_kernel_client
	for fault in ones zeros; do
		nicctl "$DEV" cmd QUERY_QP $fault , "$PEER_DEV" cmd QUERY_SRQ $fault
		said=$("$SELFTEST_BUILD/verbs_client" --kernel query_qp srq_limit) || :
		[[ $said == *"# Totals: "* && $said != *"the case "@(crashed|did not end)* ]] ||
			fail "$said"
		expect_eq "what is pending" \
			"$(nicctl "$DEV" stats faults_pending , "$PEER_DEV" stats faults_pending)" \
			$'faults_pending 0\nfaults_pending 0'
	done
	kernel_client query_qp srq_limit
}

# start_failed STAGE ERROR NUMBER: a kernel may be built without the names of errors.
start_failed() {
	[[ $(dmesg) =~ "$PCI: RoCE: not available: $1: -"($2|$3) ]]
}

test_no_limits() {
	parameter_until_end restart_interval 0
	dmesg --clear
	nicctl "$NETDEV" reset , "$NETDEV" cmd QUERY_FUNC zeros after 1
	wait_until start_failed limits EPROTO 71
	device_is_gone
	nicctl "$NETDEV" reset
	wait_until device_is_back
}

test_huge_limits() {
	defer disrupt_reset
	replacing nicctl "$NETDEV" reset , "$NETDEV" cmd QUERY_FUNC ones after 1
	figure_is faults_pending 0
	[[ $(ibv_devinfo -v -d "$DEV") != *$'\t-'[0-9]* ]] || fail "a limit is negative"
	both_clients mix
}

# P4's QP1 needs a GID when the core has none yet. The refusals leave it without one.
test_start_without_gids() {
	[ "$(chip)" = p4 ] || skip "only P4's QP1 has a GID"
	defer reload_driver
	ip link set "$NETDEV" down
	defer raise_links
	unload_driver
	nicctl "$NETDEV" cmd ADD_GID fail , "$NETDEV" cmd ADD_GID fail
	modprobe bnxt_re
	wait_until test -e "$SETTINGS"
	figure_is faults_pending 0
}

# grant_vectors COUNT: bnxt_en starts afresh, with so many for itself and RoCE together.
grant_vectors() {
	dmesg --clear
	nicctl "$NETDEV" set vectors "$1"
	rebind
	wait_until port_is "$PEER_DEV" ACTIVE
}

all_vectors() {
	grant_vectors 32
	wait_until device_is_back
}

# too_few COUNT
too_few() {
	wait_until start_failed capabilities ENOSPC 28
	[[ $(dmesg) == *"can spare $1 MSI-X"* ]] || fail "RoCE did not get $1 vectors"
	device_is_gone
	ping -q -c 1 -w "$PATIENCE" "$PEER_ADDR"
}

# From three on, bnxt_en leaves two to RoCE. One is left only if Ethernet gives a channel up.
test_few_vectors() {
	defer all_vectors
	grant_vectors 2
	too_few 0

	echo "$AUX" >"$AUX_DRIVER/unbind"
	ethtool -L "$NETDEV" combined 1
	dmesg --clear
	echo "$AUX" >"$AUX_DRIVER/bind"
	too_few 1

	grant_vectors 3
	wait_until device_is_back
	[[ $(ibv_devinfo -v -d "$DEV") =~ num_comp_vectors:[[:space:]]*1$'\n' ]] ||
		fail "there should be one completion vector"
	both_clients notify
}

set_up() {
	find_function
	load_kernel_client
}

run_tests_with set_up replies_out_of_order noisy_destroys bad_cqes rejected_receives \
	bad_notifications handles_of_other_nqs bad_events floods id_in_use id_out_of_range \
	bad_answers no_limits huge_limits start_without_gids few_vectors
