# SPDX-License-Identifier: GPL-2.0
"""Compare what is in force with the file, and look for the common mistakes."""

from __future__ import annotations

from collections.abc import Iterator

from . import mistakes
from .conf import Settings
from .goal import is_on
from .mistakes import Mistake
from .parts import parts_of
from .port import Port
from .survey import survey
from .system import Failure


def _mismatches(port: Port, goal: Settings) -> Iterator[Mistake]:
    for part in parts_of(port, goal):
        try:
            have = part.read()
            want = part.target(have)
        except Failure as failure:
            yield Mistake("cannot_apply", str(failure))
            continue
        for key, found, wanted, effect in part.differences(have, want):
            yield Mistake("mismatch", f"{found}; {goal[key].where} asks for {wanted}" +
                          (f" ({effect})" if effect else ""))
        for warning in part.warnings:
            yield Mistake("left_out", warning, False)


def check(port: Port, goal: Settings) -> Iterator[Mistake]:
    if is_on(goal, "ignore"):
        return
    yield from _mismatches(port, goal)
    seen = survey(port, mistakes.CONGESTION_KEYS)
    yield from mistakes.find(seen, goal)
    for gap in seen.gaps:
        yield Mistake("unreadable", gap, False)
