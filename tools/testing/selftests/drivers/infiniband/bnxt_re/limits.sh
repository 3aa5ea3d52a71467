#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The advertised limits: queues of the largest size are filled, and objects made until none is left.
# fill_cq, reserved_pds and the most_* tests take minutes, and run only by name.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

test_advertised() {
	both_clients advertised
}

test_errors_by_id() {
	both_clients errors_by_id
}

test_fill_qp() {
	both_clients fill_qp
}

test_fill_srq() {
	both_clients fill_srq
}

test_fill_cq() {
	both_clients fill_cq
}

test_most_queues() {
	client most_qps most_cqs most_srqs
}

test_most_pds() {
	client most_pds
}

test_reserves() {
	stock_cannot "it keeps nothing back from a user"
	client reserved_pages reserved_srqs
}

test_reserved_pds() {
	client reserved_pds
}

run_tests advertised errors_by_id fill_qp fill_srq reserves
