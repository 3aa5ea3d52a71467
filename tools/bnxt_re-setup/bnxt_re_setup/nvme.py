# SPDX-License-Identifier: GPL-2.0
"""NVMe-oF controllers, which keep the ToS that they connected with for as long as they last.

On a PF the driver sends the port's DSCP in place of a 0. But the target is told the 0, and may mark
its half of the traffic with that.
"""

from __future__ import annotations

import ipaddress
from collections.abc import Collection
from pathlib import Path

from bnxt_re import devices

from . import system
from .port import Port

CONNECT_SECONDS = 30
UNDER_WAY = ("new", "connecting", "resetting")


def _host(text: str) -> str:
    """NVMe shows an address as it was typed."""
    try:
        return str(ipaddress.ip_address(text.strip("[]").partition("%")[0]))
    except ValueError:
        return text


def _ends(cm_id: dict[str, str]) -> tuple[str, str, str]:
    target, _, service = cm_id.get("dst-addr", "").rpartition(":")
    return _host(cm_id.get("src-addr", "").rpartition(":")[0]), _host(target), service


def _is_among(controller: Path, connections: set[tuple[str, str, str]]) -> bool:
    pairs = (pair.partition("=") for pair in devices.read(controller / "address").split(","))
    address = {name: _host(value) for name, _, value in pairs}
    return any((address.get("host_traddr", source), address.get("traddr"),
                address.get("trsvcid", service)) == (source, target, service)
               for source, target, service in connections)


def controllers_on(port: Port) -> list[Path]:
    """Only rdma_cm knows which device a controller goes through."""
    controllers = [path for path in devices.listing(system.SYS / "class/nvme")
                   if devices.read(path / "transport") == "rdma"]
    if not controllers:
        return []
    cm_ids = system.run_json(["rdma", "-j", "resource", "show", "cm_id",
                              "link", f"{port.rdma_name()}/1"])
    connections = {_ends(cm_id) for cm_id in cm_ids if "pid" not in cm_id}
    return [path for path in controllers if _is_among(path, connections)]


def _state(controller: Path) -> str:
    return devices.read(controller / "state")


def await_connections(controllers: Collection[Path]) -> None:
    system.holds_within(CONNECT_SECONDS,
                        lambda: not any(_state(each) in UNDER_WAY for each in controllers))


def reconnect(controller: Path) -> bool:
    """Requests wait meanwhile. Only a controller that is live can be told to."""
    if _state(controller) != "live":
        return False
    system.write(controller / "reset_controller", 1)
    return True
