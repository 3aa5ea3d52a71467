# SPDX-License-Identifier: GPL-2.0
"""The module's parameter lag. It holds for all cards at once, and changes which devices exist."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path

from . import system
from .conf import Conf
from .mistakes import Mistake
from .part import Action, on_off


def _path() -> Path:
    return system.SYS / "module/bnxt_re/parameters/lag"


def _differs(file: Conf) -> bool:
    return ("lag" in file.for_all and _path().exists() and
            (system.read(_path()) == "Y") != bool(file.for_all["lag"].value))


def mistakes(file: Conf) -> Iterator[Mistake]:
    setting = file.for_all.get("lag")
    if setting and setting.value and not _path().exists():
        yield Mistake("left_out", f"{setting.where}: the loaded bnxt_re has no lag", False)
    elif setting and _differs(file):
        yield Mistake("mismatch", f"lag is {on_off(not setting.value)}; {setting.where} asks for "
                      f"{on_off(setting.value)}")


def change(file: Conf) -> Action | None:
    """Return what makes the parameter as the file has it. The new devices exist on its return."""
    if not _differs(file):
        return None
    value = file.for_all["lag"].value
    return Action(f"echo {value} >{shlex.quote(str(_path()))}",
                  lambda: system.write(_path(), value))
