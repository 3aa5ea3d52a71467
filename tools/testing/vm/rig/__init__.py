# SPDX-License-Identifier: GPL-2.0
"""The test rig: a Debian file tree, and guests that boot from it with emulated adapters."""
