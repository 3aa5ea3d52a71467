# SPDX-License-Identifier: GPL-2.0
"""Find the RDMA devices of NetXtreme-E adapters, by any name that an operator knows them by."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from . import names

INFINIBAND = Path("/sys/class/infiniband")
# The PCI function belongs to the Ethernet driver, whichever bnxt_re is loaded.
PCI_DRIVER = "bnxt_en"
REPRESENTOR = re.compile(r"pf\d+vf\d+")
NONE_PRESENT = "there is no Broadcom RDMA device; is bnxt_re loaded?"


class NoSuchDevice(Exception):
    """Its text is a whole message for the user."""


class Device(NamedTuple):
    """A device at one moment. Only the PCI address is sure to outlast a reset or a renaming."""
    name: str
    pci: str
    interface: str          # "" if the interface is in another network namespace
    is_vf: bool

    @property
    def path(self) -> Path:
        return INFINIBAND / self.name

    @property
    def link(self) -> str:
        """The name of its only port, as the rdma command takes it."""
        return f"{self.name}/1"

    @property
    def aliases(self) -> list[str]:
        """Everything that names it. lspci leaves out a PCI domain of 0."""
        aliases = (self.name, self.link, self.interface, self.pci, self.pci.removeprefix("0000:"))
        return list(filter(None, dict.fromkeys(aliases)))


def read(path: Path) -> str:
    """Return a sysfs file's text, or "": a device can vanish at any time, as in a reset."""
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""


def listing(directory: Path) -> list[Path]:
    """Return a sysfs directory's entries in natural order, or none if it has vanished."""
    try:
        return sorted(directory.iterdir(), key=lambda path: (len(path.name), path.name))
    except OSError:
        return []


def interface_of(function: Path) -> str:
    """In switchdev mode, a PF also has an interface that represents each of its VFs."""
    return next((path.name for path in listing(function / "net")
                 if not REPRESENTOR.fullmatch(read(path / "phys_port_name"))), "")


def present() -> list[Device]:
    devices = []
    for path in listing(INFINIBAND):
        try:
            function = (path / "device").resolve(strict=True)
            driver = (function / "driver").readlink().name
        except OSError:
            continue
        if driver == PCI_DRIVER:
            devices.append(Device(path.name, function.name, interface_of(function),
                                  (function / "physfn").exists()))
    return devices


def second_port(device: Device) -> Device | None:
    """Return the other PF of a bond's device, under that device's name. It has none of its own."""
    if not (device.path / "hw_counters/member1_tx_pkts").exists():
        return None
    second = (device.path / "device").resolve().with_suffix(f".{int(device.pci[-1]) | 1}")
    return Device(device.name, second.name, interface_of(second), False)


def with_second_ports(devices: Sequence[Device]) -> list[Device]:
    """Each second port comes just before the function that has its device."""
    return [each for device in devices for each in (second_port(device), device) if each]


def find(typed: str, devices: Sequence[Device]) -> Device:
    """Return the device with this RDMA name, port, interface or PCI address, in any letter case."""
    if not devices:
        raise NoSuchDevice(NONE_PRESENT)
    known = {alias: device for device in devices for alias in device.aliases}
    # One device may have been given the name of another's interface.
    known.update((device.name, device) for device in devices)
    if alias := names.match(typed, known):
        return known[alias]
    hint = names.suggestion(typed, known) or ", only " + ", ".join(
        f"{device.name} ({device.interface or device.pci})" for device in devices)
    raise NoSuchDevice(f"there is no device named {typed!r}{hint}")
