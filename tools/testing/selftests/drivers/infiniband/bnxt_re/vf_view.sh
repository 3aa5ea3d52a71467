#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
exec python3 -BS "${0%.sh}.py" "$@"
