#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The verbs from user space, with every byte checked.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

HUGE_PAGES=/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages

# The cases that need these two skip without them.
! has_modules udmabuf || need_modules udmabuf
if [ -w $HUGE_PAGES ]; then
	reserved=$(<$HUGE_PAGES)
	trap 'echo "$reserved" >$HUGE_PAGES' EXIT
	echo $((reserved + 2)) >$HUGE_PAGES
fi

run_client --user
