#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Faults don't add up: what firmware won't give back, the driver gets by restarting its RoCE side.
# FAULTS is how many the first two tests plan.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_disrupt.sh
source "$TEST_DIR/lib_disrupt.sh"

FAULTS=${FAULTS:-1000}

# plan_evenly FAULT OPCODE...
plan_evenly() {
	local opcode each=$(((FAULTS + $# - 2) / ($# - 1)))

	for opcode in "${@:2}"; do
		until_end cmd "$opcode" "$1" times $each
	done
}

# churn_until THREADS COMMAND...
churn_until() {
	local churner

	"$SELFTEST_BUILD/churn" "$DEV" "$1" &
	churner=$!
	defer end_process $churner
	PATIENCE=$((10 * PATIENCE)) wait_until "${@:2}"
	end_process $churner
}

is_clean() {
	find_devices && nothing_is_parked && figure_is objects "$IDLE_OBJECTS"
}

restarts() {
	dmesg | grep -c "$PCI: RoCE: .*; restarting RDMA" || :
}

expect_recovery() {
	wait_until is_clean
	churn 2 2
	rping_to "$ADDR"
	expect_eq "the number of resets" "$(function_resets)" "$RESETS"
}

begin() {
	RESETS=$(function_resets)
	parameter_until_end restart_interval 1
	remember "$DEV"
	dmesg --clear
}

# Each keeps a command slot for a while, and each create an object that has no name.
test_lost_replies() {
	begin
	set_parameter restart_interval 0
	plan_evenly lose CREATE_{CQ,QP,SRQ} REGISTER_MR DESTROY_{CQ,QP,SRQ} DEALLOCATE_KEY
	churn_until 64 figure_is faults_pending 0
	port_is "$DEV" ACTIVE
	churn 2 2
	! replaced || fail "the device was made anew"
	set_parameter restart_interval 1
	expect_recovery
	log_has '.*unused; restarting RDMA'
}

listen() {
	serve cm 7175 rping -s -a "$ADDR" -p 7175
}

# On a slow kernel the refusals last so long that an unused device would rightly be restarted.
test_refused_destroys() {
	begin
	listen
	plan_evenly fail DESTROY_{CQ,QP,SRQ} DEALLOCATE_KEY
	churn_until 4 figure_is faults_pending 0
	wait_until is_clean
	end_process "$SERVER"
	expect_recovery
	! replaced || fail "the device was made anew"
}

# One object isn't worth anybody's connections.
test_spared_while_in_use() {
	begin
	listen
	until_end cmd CREATE_CQ lose
	[[ $(churn 1 1 2>&1 || :) == *"1 rounds failed" ]] || fail "the create did not fail"
	# The driver gives up on the reply after 12 seconds, and looks again every 8.
	sleep 22
	! replaced || fail "the device was made anew"
	! nothing_is_parked || fail "memory that the adapter may use was freed"
	end_process "$SERVER"
	expect_recovery
}

# Each context leaves a CQ, which keeps its doorbell page.
test_pages_run_out() {
	begin
	listen
	until_end cmd DESTROY_CQ fail times $ALWAYS
	churn_until 4 log_has 'firmware holds on to too much; restarting RDMA'
	model clear
	expect_recovery
}

fall_silent() {
	until_end cmd any ignore times $ALWAYS
	wait_until silence_is_noticed
}

# sent OPCODE: how many such commands firmware has got
sent() {
	model_stat "$NETDEV" "cmd_$1"
}

# sent_more OPCODE COUNT
sent_more() {
	(($(sent "$1") > $2))
}

# No kernel consumer has memory exposed, so Ethernet is left alone.
test_silence_ends() {
	local deletes

	begin
	fall_silent
	pings
	deletes=$(sent DELETE_GID)
	model clear
	wait_until device_is_back
	log_has 'firmware answers again; restarting RDMA'
	log_has "$DEV is back after a restart"
	sent_more DELETE_GID "$deletes" || fail "firmware was stopped with its GIDs"
	expect_recovery
}

no_context_is_open() {
	[ -z "$(rdma resource show ctx)" ]
}

# A second silence is noticed too, so a process doesn't wait for each of its destroys.
test_silence_returns() {
	local destroys

	need_program ibv_srq_pingpong
	begin
	set_parameter restart_interval 0
	serve tcp 7176 ibv_srq_pingpong -d "$DEV" -g "$GID_INDEX" -p 7176 -q 32
	fall_silent
	model clear
	# The driver pings three times a second, and stops when it is answered.
	sleep 3
	until_end cmd any ignore times $ALWAYS
	destroys=$(sent DESTROY_QP)
	end_process "$SERVER"
	wait_until no_context_is_open
	sent_more DESTROY_QP "$destroys" || fail "firmware wasn't heard between the silences"
	! sent_more DESTROY_QP $((destroys + 16)) || fail "every destroy waited for its timeout"
	# The restart that the first answer asked for would fail now, so it has to wait.
	set_parameter restart_interval 1
	sleep 4
	expect_eq "the number of restarts" "$(restarts)" 0
	model clear
	wait_until device_is_back
	expect_recovery
}

# Unanswered pings fill the ring, and the driver could then no longer learn that firmware is back.
test_long_silence() {
	local pings start

	begin
	fall_silent
	pings=$(sent QUERY_VERSION)
	PATIENCE=$((2 * PATIENCE)) wait_until sent_more QUERY_VERSION $((pings + 96))
	pings=$(sent QUERY_VERSION) start=$SECONDS
	wait_until sent_more QUERY_VERSION $((pings + 24))
	expect_gt "the seconds that 25 later pings took" $((SECONDS - start)) 13
	model clear
	wait_until device_is_back
	expect_recovery
}

# Firmware answers all else, so it isn't silent. A stop must still not wait once for each GID.
test_deletes_ignored() {
	local deletes i

	begin
	for i in {1..6}; do
		ip address add "198.51.100.$i/32" dev "$NETDEV"
		defer ip address del "198.51.100.$i/32" dev "$NETDEV"
	done
	wait_until figure_is objects $((IDLE_OBJECTS + 6))
	deletes=$(sent DELETE_GID)
	until_end cmd DELETE_GID ignore times $ALWAYS
	echo "$AUX" >"$AUX_DRIVER/unbind"
	model clear
	echo "$AUX" >"$AUX_DRIVER/bind"
	! sent_more DELETE_GID $((deletes + 7)) || fail "every delete waited for its timeout"
	wait_until device_is_back
	rping_to "$ADDR"
}

test_unload_while_silent() {
	begin
	fall_silent
	defer load_driver
	unload_driver
	pings
	model clear
	load_driver
	expect_recovery
}

restart_with() {
	echo "$AUX" >"$AUX_DRIVER/unbind"
	until_end "$@"
	echo "$AUX" >"$AUX_DRIVER/bind"
}

test_failed_start() {
	begin
	restart_with cmd INITIALIZE_FW fail times 2
	wait_until device_is_back
	expect_eq "the number of restarts" "$(restarts)" 2
	expect_recovery
}

# The five tries of a function that has never started don't bind one that has.
test_tries_go_on() {
	begin
	restart_with cmd INITIALIZE_FW fail after 1 times 6
	wait_until device_is_back
	remember "$DEV"
	model garbage qp1-cq 1
	PATIENCE=$((PATIENCE + 63)) wait_until device_is_back
	expect_eq "the number of restarts" "$(restarts)" 7
	expect_recovery
}

# spared_after COMMAND...: it gives cause for a restart, which passes while restarts are off.
spared_after() {
	begin
	listen
	set_parameter restart_interval 0
	"$@"
	set_parameter restart_interval 1
	sleep 4
	expect_eq "the number of restarts" "$(restarts)" 0
	end_process "$SERVER"
	expect_recovery
}

refuse_qp1_repairs() {
	until_end cmd MODIFY_QP fail times 4
	model garbage qp1 1
	wait_until log_has 'QP1 has been restarted'
}

test_qp1_mends() {
	spared_after refuse_qp1_repairs
}

# The driver looks at the addresses again after 1, 2, 4 and 8 seconds, and gives up. Then after 16.
lose_gid() {
	local adds

	adds=$(sent ADD_GID)
	until_end cmd ADD_GID lose
	ip address add 198.51.100.1/32 dev "$NETDEV"
	defer ip address flush dev "$NETDEV" to 198.51.100.1
	wait_until sent_more ADD_GID $((adds + 8))
}

lose_gid_of_brief_address() {
	lose_gid
	ip address del 198.51.100.1/32 dev "$NETDEV"
	sleep 20
}

test_address_goes() {
	spared_after lose_gid_of_brief_address
}

# The driver takes the cause back whenever it looks at the addresses, and must find it again.
test_address_stays() {
	begin
	listen
	set_parameter restart_interval 0
	lose_gid
	wait_until sent_more ADD_GID "$(sent ADD_GID)"
	set_parameter restart_interval 1
	wait_until device_is_back
	log_has "firmware has a GID that can't be deleted; restarting RDMA"
}

# The driver gives up on the region after 12 seconds, and looks again every 8.
keep_large_region() {
	local listener=$SERVER bytes

	bytes=$(awk '/^MemTotal/ { print int($2 / 7) * 1024 }' /proc/meminfo)
	serve tcp 7176 ibv_rc_pingpong -d "$DEV" -g "$GID_INDEX" -p 7176 -s "$bytes"
	until_end cmd DEALLOCATE_KEY fail times $ALWAYS
	end_process "$SERVER"
	SERVER=$listener
	sleep 22
	expect_gt "the parked bytes" "$(<"${SETTINGS%/*}/parked_bytes")" $((bytes - 1))
	model clear
	wait_until nothing_is_parked
	# The pages are unpinned after they have left the count, and only then is the cause gone.
	sleep 5
}

test_memory_returns() {
	need_program ibv_rc_pingpong
	spared_after keep_large_region
}

test_turned_on_later() {
	begin
	set_parameter restart_interval 0
	restart_with cmd INITIALIZE_FW fail
	wait_until log_has 'not available'
	sleep 3
	expect_eq "the number of restarts" "$(restarts)" 0
	set_parameter restart_interval 1
	wait_until device_is_back
	expect_recovery
}

# The first comes at once, and the pauses after it double.
test_rate_limit() {
	local start=$SECONDS

	begin
	set_parameter restart_interval 2
	restart_with cmd INITIALIZE_FW fail times 3
	wait_until device_is_back
	expect_eq "the number of restarts" "$(restarts)" 3
	expect_gt "the seconds that they took" $((SECONDS - start)) 5
}

set_up() {
	hurry_until_end 1
	IDLE_OBJECTS=$(model_stat "$NETDEV" objects)
}

run_tests_with set_up lost_replies refused_destroys spared_while_in_use pages_run_out silence_ends \
	silence_returns long_silence deletes_ignored unload_while_silent failed_start tries_go_on \
	qp1_mends address_goes address_stays memory_returns turned_on_later rate_limit
