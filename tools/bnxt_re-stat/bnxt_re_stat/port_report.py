# SPDX-License-Identifier: GPL-2.0
"""The default report: each device's counters, and how fast they move."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import NamedTuple

from bnxt_re.devices import Device

from . import sysfs
from .meanings import Entry, Meanings
from .screen import scaled

KINDS = ("error", "count", "gauge")


class Row(NamedTuple):
    entry: Entry
    reading: sysfs.Reading
    rate: float | None      # a second; None if there is no earlier value to compare with


class PortReport:
    """Follows one PCI function, whose device may go and come back."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self._sample: sysfs.Sample = {}
        self._time = 0.0
        self._bonded = False
        self._rows: list[Row] = []

    def update(self, device: Device | None) -> None:
        now = time.monotonic()
        sample = sysfs.sample(device, self._meanings) if device else {}
        # A bond's device adds the second port's counts, which is no traffic.
        bonded = any(entry.name.startswith("member") for entry in sample)
        if bonded != self._bonded:
            self._sample, self._bonded = {}, bonded
        rows = [Row(entry, reading, self._rate(entry, reading.value, now))
                for entry, reading in sample.items()]
        self._rows = sorted(rows, key=lambda row: (KINDS.index(row.entry.kind),
                                                   -abs(row.rate or 0), row.entry.name))
        self._sample, self._time = sample, now

    def _rate(self, entry: Entry, value: int, now: float) -> float | None:
        if entry not in self._sample:
            return None
        gain = value - self._sample[entry].value
        # A count goes back when the driver is loaded anew.
        return gain / (now - self._time) if gain >= 0 or entry.kind == "gauge" else None

    def text(self, name: str, everything: bool) -> Iterator[str]:
        """Errors first, and within a kind the fastest. An error stays in view once it stops."""
        shown = [row for row in self._rows if everything or row.rate
                 or (row.reading.value and row.entry.kind == "error")]
        yield f"{name:<27} {'per second':>10} {'total':>15}"
        for entry, (value, _), rate in shown:
            mark = "!" if entry.kind == "error" and value else " "
            yield f"{mark} {entry.name:<25} {scaled(rate):>10} {value:>15}  {entry.meaning}"
        if not shown:
            yield "  no errors, and nothing is moving" if self._rows else "  the device is gone"
        yield ""

    def json(self) -> dict[str, object]:
        """Scripts look a counter up by any name that it has in sysfs, so each is a key."""
        return {name: {"name": entry.name, "value": value, "rate": rate, "kind": entry.kind,
                       "unit": entry.unit, "meaning": entry.meaning}
                for entry, (value, files), rate in self._rows for name in (entry.name, *files)}
