#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The peer's adapter against an implementation that shares nothing with it: Soft-RoCE.
# It needs the rig's --soft-roce.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

RXE_DEV=${RXE_DEV:-rxe0} RXE_ADDR=${RXE_ADDR:-192.0.2.3}

# Sets RXE_GID_INDEX.
need_soft_roce() {
	need_peer
	[ -e "/sys/class/infiniband/$RXE_DEV" ] || skip "needs a Soft-RoCE device on the cable"
	wait_until port_is "$RXE_DEV" ACTIVE
	RXE_GID_INDEX=$(gid_index "$RXE_DEV" "$(ipv4_gid "$RXE_ADDR")")
}

# with_soft_roce COMMAND...: the command succeeds, and Soft-RoCE takes part in it.
with_soft_roce() {
	local before

	need_soft_roce
	before=$(counter "$RXE_DEV" rcvd_pkts)
	"$@"
	expect_gt "Soft-RoCE's count of packets" "$(counter "$RXE_DEV" rcvd_pkts)" "$before"
}

rping_to_adapter() {
	local options=(-a "$PEER_ADDR" -p 7174 -V -C 3 -S 3000)

	need_program rping
	background "${IN_PEER[@]}" rping -s "${options[@]}"
	wait_until listening_cm 7174
	bounded rping -c -I "$RXE_ADDR" "${options[@]}"
	wait $!
}

# The client's requests go from DEV to PEER_DEV.
from_soft_roce() {
	DEV=$RXE_DEV GID_INDEX=$RXE_GID_INDEX client "$@"
}

from_adapter() {
	local adapter=$PEER_DEV index=$PEER_GID_INDEX

	DEV=$adapter GID_INDEX=$index PEER_DEV=$RXE_DEV PEER_GID_INDEX=$RXE_GID_INDEX client "$@"
}

test_rping_to_soft_roce() { with_soft_roce rping_to "$RXE_ADDR"; }
test_rping_to_adapter() { with_soft_roce rping_to_adapter; }
test_send_from_adapter() { with_soft_roce from_adapter send send_imm; }
test_write_from_adapter() { with_soft_roce from_adapter write write_imm; }
test_read_from_adapter() { with_soft_roce from_adapter read; }
test_send_from_soft_roce() { with_soft_roce from_soft_roce send send_imm; }
test_write_from_soft_roce() { with_soft_roce from_soft_roce write write_imm; }
test_read_from_soft_roce() { with_soft_roce from_soft_roce read; }

run_tests rping_to_soft_roce rping_to_adapter send_from_adapter write_from_adapter \
	read_from_adapter send_from_soft_roce write_from_soft_roce read_from_soft_roce
