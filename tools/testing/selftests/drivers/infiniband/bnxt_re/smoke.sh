#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A few seconds of everything, for a wide matrix of kernels, chips and libraries.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

test_user() {
	client --smoke
}

test_kernel() {
	kernel_client --smoke
}

test_rdma_cm() {
	rping_to "$ADDR"
}

run_tests user kernel rdma_cm
