#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One process can't name, map or disturb another's queues, pages or doorbells.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

test_contexts() {
	client foreign_ids foreign_offsets pages_zeroed read_only_pages map_after_destroy \
		all_doorbells resize_keeps_rings locked_memory notify_beside_process
}

test_leftover_doorbells() {
	need_model
	stock_cannot "it is not known to survive this"
	# The case makes firmware refuse destroys on its far side.
	defer nicctl "$DEV" clear
	env "DEV=$PEER_DEV" "PEER_DEV=$DEV" \
		"GID_INDEX=$PEER_GID_INDEX" "PEER_GID_INDEX=$GID_INDEX" \
		"$SELFTEST_BUILD/verbs_client" leftover_doorbells
}

test_removal() {
	local id

	need_model
	id=$(device_id)
	DISTURB="nicctl $DEV reset" client pages_after_removal
	wait_until device_is_new "$id"
}

run_tests contexts leftover_doorbells removal
