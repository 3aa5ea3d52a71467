# SPDX-License-Identifier: GPL-2.0
"""Read a device's counters from sysfs."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from bnxt_re.devices import Device, listing, read

from .meanings import Entry, Meanings

DIRECTORIES = ("ports/1/hw_counters", "hw_counters")
# The driver keeps each answer of firmware for 250 ms. Reading the files that one query serves
# back to back keeps a sample at one query for each source, even on a busy host.
SOURCE_ORDER = {"errors": 1, "extended or errors": 2, "extended": 3, "extended or flows": 4}


class Reading(NamedTuple):
    value: int
    files: tuple[str, ...]      # the names that this driver has for the counter


Sample = dict[Entry, Reading]


def sample(device: Device, meanings: Meanings) -> Sample:
    """Read one file of each counter. A device that is vanishing has only some, or none."""
    files: dict[Entry, list[Path]] = {}
    for directory in DIRECTORIES:
        for path in listing(device.path / directory):
            if path.name != "lifespan":
                files.setdefault(meanings[path.name], []).append(path)

    readings = {}
    for entry in sorted(files, key=lambda entry: SOURCE_ORDER.get(entry.source, 0)):
        if text := read(files[entry][0]):
            readings[entry] = Reading(int(text), tuple(path.name for path in files[entry]))
    return readings
