# SPDX-License-Identifier: GPL-2.0
"""What each counter is called and what it means, from counters.ini."""

from __future__ import annotations

import configparser
import textwrap
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).resolve().parent.parent / "counters.ini"
GAUGE_UNITS = ("objects", "flag", "register")


class Entry(NamedTuple):
    """What counters.ini says of one counter."""
    names: tuple[str, ...]
    unit: str = "events"
    source: str = ""
    functions: str = ""
    meaning: str = "Not in the manual"
    note: str = ""
    check: str = ""
    freebsd: str = ""

    @property
    def name(self) -> str:
        """The one name that is shown, whichever of them the driver has."""
        return self.names[0]

    @property
    def kind(self) -> str:
        if self.check:
            return "error"
        return "gauge" if self.unit in GAUGE_UNITS else "count"

    def explanation(self) -> str:
        parts = (f"{self.meaning}.", self.note, self.check and f"Check: {self.check}",
                 self.freebsd and f"FreeBSD: {self.freebsd}.")
        body = textwrap.fill(" ".join(filter(None, parts)), initial_indent="  ",
                             subsequent_indent="  ")
        return (f"{', '.join(self.names)} ({self.unit}; source: {self.source}; "
                f"functions: {self.functions})\n{body}")


class Meanings(dict[str, Entry]):
    """The entries under all of their names. A newer driver may have counters that it lacks."""

    def __init__(self) -> None:
        data = configparser.ConfigParser(interpolation=None)
        data.read_string(DATA.read_text(encoding="utf-8").replace("`", ""))
        for names in data.sections():
            if not names.startswith(("port:", "device:")):
                fields = {key: " ".join(value.split()) for key, value in data[names].items()}
                entry = Entry(tuple(names.split(", ")), **fields)
                self.update(dict.fromkeys(entry.names, entry))

    def __missing__(self, name: str) -> Entry:
        return Entry((name,))

    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(self.values()))
