# SPDX-License-Identifier: GPL-2.0
"""A card with two ports, and their bond. While the bond has one RDMA device, "near" is that."""

import os
from contextlib import suppress
from os.path import exists

from .adapter import DRIVER, Adapter, await_devices, near, need_model, peer
from .ksft import check, defer, env, need, wait_until
from .network import ip, peer_namespace, raise_links
from .system import peek, read, run, write, write_until_end

BOND, DEVICE = "bond0", "bnxt_re_bond0"
BONDING = f"/sys/class/net/{BOND}/bonding"
LAG = "/sys/module/bnxt_re/parameters/lag"
BACKUP, XOR, LACP = "active-backup", "balance-xor", "802.3ad"
MODES = {"backup": BACKUP, "xor": XOR, "lacp": LACP}
BOTH = 3

first, second = ports = Adapter("", 0), Adapter("SECOND_", 2)


def set_up_or_down(netdev: str, is_up: bool) -> None:
    path = f"/sys/class/net/{netdev}/flags"
    write(path, hex(int(read(path), 16) & ~1 | is_up))


def release(port: Adapter) -> None:
    if port.netdev in read(f"{BONDING}/slaves").split():
        write(f"{BONDING}/slaves", f"-{port.netdev}")


def enslave(port: Adapter) -> None:
    set_up_or_down(port.netdev, False)
    write(f"{BONDING}/slaves", f"+{port.netdev}")


def empty_bond() -> None:
    for port in reversed(ports):
        release(port)
    set_up_or_down(BOND, False)


def make_bond(mode: str, **options: object) -> None:
    """Bond both ports, and give the bond the near address."""
    empty_bond()
    for name, value in {"mode": mode, "miimon": 100, "fail_over_mac": 0, **options}.items():
        write(f"{BONDING}/{name}", value)
    for port in ports:
        enslave(port)
    raise_links()


def usual_map() -> set[int]:
    return {1, 2} if read(f"{BONDING}/mode").startswith(BACKUP) else {BOTH}


def is_joined() -> bool:
    return (exists(near.settings) and exists(near.path) and not exists(first.path) and
            not exists(second.path) and first.figure("lag_active") in usual_map())


def await_joined() -> None:
    wait_until(is_joined)
    await_devices()


def await_apart() -> None:
    wait_until(lambda: all(exists(port.path) and exists(port.settings) for port in ports))
    check(not exists(near.path), f"{DEVICE} is still there")
    left = first.figures("lag_mode lag_hardware_mode")
    check(not any(left.values()), f"the adapter still aggregates: {left}")


def join(mode: str) -> None:
    write(LAG, 1)
    make_bond(mode)
    await_joined()


def plug_all() -> None:
    for port in ports:
        port.model("clear", "link up")


def pull_cable(port: Adapter) -> None:
    port.model("link down")
    wait_until(lambda: first.figure("lag_active") == 1 << (port is first))


def plug_cable(port: Adapter) -> None:
    port.model("link up")
    wait_until(lambda: read(f"{port.interface}/bonding_slave/mii_status") == "up")
    wait_until(lambda: first.figure("lag_active") in usual_map())


def _undo_bond() -> None:
    plug_all()
    write("/sys/class/net/bonding_masters", f"-{BOND}")
    await_apart()
    near.become(first.name, first.netdev)
    set_up_or_down(second.netdev, True)
    raise_links()
    # The peer has moved with us or stayed away, and either way may remember the bond's address.
    ip(f"neighbour flush dev {peer.netdev}", namespace=peer_namespace())
    await_devices()


def set_up() -> None:
    """Make an empty bond, which "near" stands for until the script ends."""
    need_model()
    need(env("RIG_TWO_PORTS") == "1", "needs a card with two ports")
    need(DRIVER != "stock", "stock driver: it has no bonding")
    for port in ports:
        port.identify()
    run("modprobe bonding max_bonds=0")
    write_until_end(LAG, 0)
    ip(f"address flush dev {first.netdev} scope global")
    write("/sys/class/net/bonding_masters", f"+{BOND}")
    near.become(DEVICE, BOND)
    defer(_undo_bond)


def devices() -> list[str]:
    return sorted(set(os.listdir("/sys/class/infiniband")) - {peer.name})


def counter(device: str, name: str) -> int:
    directory = "hw_counters" if name.startswith("member") else "ports/1/hw_counters"
    return int(read(f"/sys/class/infiniband/{device}/{directory}/{name}"))


def gids(port: str) -> set[tuple[str, str]]:
    """Return each GID of a port with its interface."""
    found = set()
    for index in range(32):
        with suppress(OSError):
            found.add((peek(f"{port}/gids/{index}"), read(f"{port}/gid_attrs/ndevs/{index}")))
    return found
