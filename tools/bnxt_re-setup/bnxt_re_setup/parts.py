# SPDX-License-Identifier: GPL-2.0
"""Which groups of settings a goal concerns, in the order in which they are applied."""

from __future__ import annotations

from typing import Any

from .conf import Settings
from .congestion import Congestion
from .dcb import Dcb
from .part import Part
from .pause import Pause
from .port import Port
from .rdma_cm import RdmaCm

# A connection keeps the ToS that it was made with, so rdma_cm comes first. Its packets follow the
# rest whenever that arrives.
ORDER: tuple[type[Part[Any]], ...] = (RdmaCm, Pause, Dcb, Congestion)
# What a VF's ToS follows from, or can be compared with
USEFUL_ON_VF = ("roce_dscp", *RdmaCm.KEYS)


def parts_of(port: Port, goal: Settings) -> list[Part[Any]]:
    parts = [kind(port, goal) for kind in ORDER if not (kind.ONLY_ON_PF and port.is_vf)
             and not (kind.OF_DEVICE and port.owner != port.function)]
    return [part for part in parts if part.is_asked_for()]


def lost_on_vf(port: Port, own: Settings) -> list[str]:
    """Return a warning for each key of a VF's own sections that only its PF could act on."""
    only_pf = {"ecn", *(key for kind in ORDER for key in kind.KEYS)} - set(USEFUL_ON_VF)
    return [f"{setting.where}: a VF has no {key} of its own; set it for the PF"
            for key, setting in own.items() if port.is_vf and key in only_pf]
