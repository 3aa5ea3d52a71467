#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Data stays intact on a wire that loses, reorders and duplicates, with either table.
# Each QP crosses PSN 2^24 and laps its table at least three times, with 2% of each fault.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# set_table 0|1: firmware asks for a PSN table or an MSN table from the next load on.
set_table() {
	[ "$(model_stat "$DEV" msn_table)" != "$1" ] || return 0
	unload_driver
	nicctl "$DEV" set msn_table "$1"
	nicctl "$PEER_DEV" set msn_table "$1"
	load_driver
	expect_eq "the table in use" "$(model_stat "$DEV" msn_table)" "$1"
}

use_table() {
	need_model
	[ "$1:$(chip)" != 1:p4 ] || skip "this chip has no MSN table"
	defer set_table "$(model_stat "$DEV" msn_table)"
	set_table "$1"
}

test_psn_user() { use_table 0; client loss; }
test_psn_kernel() { use_table 0; kernel_client loss; }
test_msn_user() { use_table 1; client loss; }
test_msn_kernel() { use_table 1; kernel_client loss; }

# The tests above prove something only if a wrong entry fails them, and for the right reason.
test_wrong_entry_is_noticed() {
	need_model
	defer nicctl "$DEV" set table_skew 0
	nicctl "$DEV" set table_skew 1
	client_fails 'wrong bytes|check_status|check_receive' loss
}

run_tests psn_user psn_kernel msn_user msn_kernel wrong_entry_is_noticed
