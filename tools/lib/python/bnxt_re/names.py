# SPDX-License-Identifier: GPL-2.0
"""Names as people type them: in any letter case, and sometimes wrongly."""

from __future__ import annotations

import difflib
from collections.abc import Collection


def match(typed: str, names: Collection[str]) -> str | None:
    """Return the name that was meant. Letter case counts only where it tells two names apart."""
    if typed in names:
        return typed
    alike = {name for name in names if name.lower() == typed.lower()}
    return alike.pop() if len(alike) == 1 else None


def nearest(typed: str, names: Collection[str]) -> str | None:
    """Return the name that is most like a wrong one, if any is close."""
    lowered = {name.lower(): name for name in names}
    close = difflib.get_close_matches(typed.lower(), lowered, n=1)
    return lowered[close[0]] if close else None


def suggestion(typed: str, names: Collection[str]) -> str:
    """Return the end of an error message: a question, or nothing if no name is close."""
    name = nearest(typed, names)
    return f"; did you mean {name!r}?" if name else ""
