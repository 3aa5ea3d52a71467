# SPDX-License-Identifier: GPL-2.0
"""What the driver's tools share. It must run on Python 3.9, with only the standard library."""
