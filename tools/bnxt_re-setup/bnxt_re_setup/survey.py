# SPDX-License-Identifier: GPL-2.0
"""Read all that is in force on a port, whatever the file says, and as far as it can be read."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Callable, NamedTuple, TypeVar

from .congestion import Congestion, Values
from .dcb import Classes, Dcb
from .pause import Directions, Pause
from .port import Link, Port
from .rdma_cm import Defaults, RdmaCm
from .system import Failure, is_root

T = TypeVar("T")


class Survey(NamedTuple):
    """None is for what couldn't be read, or what a VF doesn't have."""
    link: Link | None
    pause: Directions | None
    classes: Classes | None
    rdma_cm: Defaults | None
    congestion: Values
    gaps: list[str]         # why some of it couldn't be read


def survey(port: Port, congestion_keys: Iterable[str]) -> Survey:
    gaps: list[str] = []

    def attempt(what: str, read: Callable[[], T], applies: bool = True) -> T | None:
        try:
            return read() if applies else None
        except Failure as failure:
            gaps.append(f"can't read {what}: {failure}{'' if is_root() else ' (not root)'}")
            return None

    congestion = Congestion(port, {})

    def read_congestion() -> Values:
        if congestion.obstacle:
            raise Failure(congestion.obstacle)
        return congestion.values(congestion_keys)

    return Survey(attempt("the link", port.link),
                  attempt("link pause", Pause(port, {}).read, not port.is_vf),
                  attempt("the classes", Dcb(port, {}).read, not port.is_vf),
                  attempt("rdma_cm's settings", RdmaCm(port, {}).read),
                  attempt("the congestion settings", read_congestion) or {}, gaps)
