# SPDX-License-Identifier: GPL-2.0
"""One PCI function with its RDMA device and its interface, whatever udev is just calling them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bnxt_re import devices

from . import system

RENAME_SECONDS = 5


class Link(NamedTuple):
    mtu: int
    is_up: bool
    has_carrier: bool


class Interface(NamedTuple):
    name: str
    namespace: Path | None = None

    def command(self, *argv: str) -> list[str]:
        return ["nsenter", f"--net={self.namespace}", *argv] if self.namespace else list(argv)


def _other_namespaces() -> Iterator[Path]:
    """Yield a path to each network namespace that has a name or a process."""
    seen = {(system.PROC / "self/ns/net").stat().st_ino}
    of_processes = [path / "ns/net" for path in devices.listing(system.PROC) if path.name.isdigit()]
    for path in devices.listing(system.RUN / "netns") + of_processes:
        try:
            identity = path.stat().st_ino
        except OSError:
            continue
        if identity not in seen:
            seen.add(identity)
            yield path


class Port:
    def __init__(self, device: devices.Device) -> None:
        self.device = device
        self.function = system.SYS / "bus/pci/devices" / device.pci
        # The function that has the RDMA device, which for a bond's second port is the first
        self.owner = self.function
        if devices.second_port(device) == device:
            self.owner = self.function.with_suffix(f".{int(device.pci[-1]) - 1}")

    def __str__(self) -> str:
        return f"{self.device.name} ({self.device.interface or self.device.pci})"

    def pf_aliases(self) -> list[str]:
        """Return the names of a VF's PF. There are none in a virtual machine."""
        if not self.device.is_vf:
            return []
        pf = (self.function / "physfn").resolve()
        rdma_names = [path.name for path in devices.listing(pf / "infiniband")]
        return list(filter(None, (pf.name, devices.interface_of(pf), *rdma_names)))

    @cached_property
    def is_vf(self) -> bool:
        """In a virtual machine, only the driver knows."""
        return self.device.is_vf or devices.read(self.device.path / "board_id").endswith("-VF")

    def rdma_name(self) -> str:
        for path in devices.listing(self.owner / "infiniband"):
            return path.name
        raise system.Failure("the RDMA device has gone")

    def await_name(self) -> None:
        """Wait until udev has given a new interface its name, and so made a record of it."""
        records = system.RUN / "udev/data"

        def is_named() -> bool:
            name = devices.interface_of(self.function)
            index = devices.read(self.function / "net" / name / "ifindex")
            return not name or not records.exists() or (records / f"n{index}").exists()

        system.holds_within(RENAME_SECONDS, is_named)

    def interface(self) -> Interface:
        name = devices.interface_of(self.function)
        return Interface(name) if name else self._interface_elsewhere

    @cached_property
    def _interface_elsewhere(self) -> Interface:
        for namespace in _other_namespaces():
            command = Interface("", namespace).command("ip", "-json", "-details", "link", "show")
            try:
                links = system.run_json(command)
            except system.Failure:
                continue
            for link in links:
                if (link.get("parentdev") == self.device.pci and
                        not devices.REPRESENTOR.fullmatch(link.get("phys_port_name", ""))):
                    return Interface(link["ifname"], namespace)
        raise system.Failure("its interface is in a network namespace that can't be entered")

    @system.parsing("ip")
    def link(self) -> Link:
        interface = self.interface()
        link, = system.run_json(interface.command("ip", "-json", "link", "show", "dev",
                                                  interface.name))
        return Link(link["mtu"], "UP" in link["flags"], "LOWER_UP" in link["flags"])
