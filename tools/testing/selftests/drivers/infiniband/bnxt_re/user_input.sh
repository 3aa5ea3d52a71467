#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each field of each user request at and past its limits: an error, and no change of state.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

((${#SELECTED[@]})) || SELECTED=(
	{context,cq,resize,srq,qp,exact_qp,modify,mr,ah,page}_fields
	unknown_requests kernel_verbs_refused
)
run_client --user
