#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The verbs from a kernel consumer, with every byte checked.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

run_client --kernel
