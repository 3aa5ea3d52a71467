# SPDX-License-Identifier: GPL-2.0
"""The project's version, which the driver's version.h holds."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent
INSTALLED = LIBRARY / "version.h"
IN_CHECKOUT = LIBRARY / "../../../drivers/infiniband/hw/bnxt_re/version.h"


def version() -> str:
    header = INSTALLED if INSTALLED.exists() else IN_CHECKOUT
    return header.read_text().split('"')[1]
