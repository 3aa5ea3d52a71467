# SPDX-License-Identifier: GPL-2.0
"""The report of --vfs: the traffic of each VF, as its PF's firmware counts it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from bnxt_re.devices import Device

from .screen import scaled

DEBUGFS = Path("/sys/kernel/debug/bnxt_re")
PCI = Path("/sys/bus/pci/devices")
# The driver samples firmware's narrow counters for 20 s after each read.
LONGEST_PAUSE = 10
# By VF and by name. A VF that firmware won't tell of has none.
Counts = dict[int, dict[str, int]]


def read_counts(device: Device) -> Counts:
    heading, *lines = (DEBUGFS / device.pci / "vfs").read_text().splitlines()
    names = heading.split()[1:]
    return {int(vf): {name: int(value) for name, value in zip(names, values) if value != "-"}
            for vf, *values in map(str.split, lines)}


def address_of(device: Device, vf: int) -> str:
    link = PCI / device.pci / f"virtfn{vf}"
    return link.resolve().name if link.exists() else ""


def explain(error: OSError) -> str:
    if isinstance(error, PermissionError):
        return "reading debugfs needs root, and a kernel that isn't locked down"
    if isinstance(error, FileNotFoundError):
        return "it has no view of VFs, which takes a PF, this driver and a mounted debugfs"
    return f"firmware doesn't tell of its VFs: {error.strerror}"


class VfReport:
    def __init__(self) -> None:
        self.problem = ""
        self._counts: Counts = {}
        self._rates: dict[int, dict[str, float]] = {}
        self._addresses: dict[int, str] = {}
        self._time = 0.0

    def update(self, device: Device | None) -> None:
        now, old = time.monotonic(), self._counts
        self._counts, self.problem = {}, "" if device else "the device is gone"
        if device:
            try:
                self._counts = read_counts(device)
            except OSError as error:
                self.problem = explain(error)
            self._addresses = {vf: address_of(device, vf) for vf in self._counts}
        # A count goes back when the driver is loaded anew.
        self._rates = {vf: {name: (value - old[vf][name]) / (now - self._time)
                            for name, value in counts.items()
                            if value >= old.get(vf, {}).get(name, value + 1)}
                       for vf, counts in self._counts.items()}
        self._time = now

    def text(self, name: str, everything: bool) -> Iterator[str]:
        """The busiest VF first."""
        yield f"{name:<41} {'per second':>10} {'total':>15}"
        for vf in sorted(self._counts, key=lambda vf: -sum(self._rates[vf].values())):
            label = f"VF {vf} {self._addresses[vf]}"
            shown = {key: value for key, value in self._counts[vf].items() if everything or value}
            for key, value in shown.items():
                yield f"  {label:<20} {key:<18} {scaled(self._rates[vf].get(key)):>10} {value:>15}"
                label = ""
            if not shown:
                yield f"  {label:<20} {'no traffic' if self._counts[vf] else 'no answer'}"
        if not self._counts:
            yield f"  {self.problem or 'it has no VFs'}"
        yield ""

    def json(self) -> dict[str, object]:
        return {"problem": self.problem or None, "vfs": [
            {"vf": vf, "pci": self._addresses[vf] or None,
             "counters": {name: {"value": value, "rate": self._rates[vf].get(name)}
                          for name, value in counts.items()}}
            for vf, counts in self._counts.items()]}
