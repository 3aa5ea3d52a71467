# SPDX-License-Identifier: GPL-2.0
"""The two adapters, as sysfs and the model show them. Faults are injected into the near one."""

import os
from _thread import allocate_lock
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import FileIO
from os.path import exists

from .ksft import check, defer, env, need, wait_until
from .system import converse, is_loaded, peek, read, write

DRIVER = env("DRIVER", env("RIG_DRIVER", "ours"))
AUX_DRIVER = "/sys/bus/auxiliary/drivers/bnxt_re.rdma"
MODEL = "/dev/nicctl"
# By the start of the PCI device ID
CHIPS = {"0x175": "p5", "0x180": "p5", "0x176": "p7", "0x181": "p7"}
_model_lock = allocate_lock()


@cache
def _model_port() -> FileIO:
    """It stays open, so no other program can steer the model until this one ends."""
    return FileIO(MODEL, "r+")


def nicctl(request: str) -> list[str]:
    """Return the lines that the model prints."""
    tag = os.urandom(4).hex()
    with _model_lock:
        lines = converse(_model_port(), _model_port(), f"{tag} {request}", f"{tag} exit ")
    check(lines[-1].endswith(" 0"), f"the model refused '{request}': {lines}")
    return [line.split(" ", 2)[2] for line in lines if line.startswith(f"{tag} out ")]


class Adapter:
    def __init__(self, prefix: str, number: int) -> None:
        self.address = env(f"{prefix}ADDR", f"192.0.2.{number + 1}")
        self.become(env(f"{prefix}DEV", f"bnxt_re{number}"), env(f"{prefix}NETDEV", f"eth{number}"))
        self._in_model = self.netdev

    def become(self, name: str, netdev: str) -> None:
        """Go by another RDMA device and interface, as in a bond."""
        self.name, self.netdev = name, netdev
        self.path = f"/sys/class/infiniband/{self.name}"
        self.port = f"{self.path}/ports/1"
        self.interface = f"/sys/class/net/{self.netdev}"
        self.gid = ""

    def identify(self) -> None:
        """Learn what stays true while the RDMA device comes and goes."""
        self.function = os.path.realpath(f"{self.path}/device")
        self.pci = os.path.basename(self.function)
        self.chip = CHIPS.get(read(f"{self.function}/device")[:5], "p4")
        self.is_vf = env("RIG_VF") == "1" or exists(f"{self.function}/physfn")
        self.debugfs = f"/sys/kernel/debug/bnxt_re/{self.pci}"
        # The driver makes this directory last, and removes it first.
        self.settings = f"{self.debugfs}/cc_config"

    def model(self, *commands: str) -> list[str]:
        """Run commands of nicctl, with nothing in between."""
        return nicctl(" , ".join(f"{self._in_model} {command}" for command in commands))

    def figures(self, names: str = "") -> dict[str, int]:
        lines = self.model(f"stats {names}".strip())
        return {name: int(value) for name, value in map(str.split, lines)}

    def figure(self, name: str) -> int:
        return self.figures(name)[name]

    def await_faults(self) -> None:
        wait_until(lambda: self.figure("faults_pending") == 0)

    def parked(self) -> int:
        """Count the parked buffers. Only a bound driver tells."""
        return int(read(f"{self.debugfs}/parked")) if exists(self.debugfs) else 0

    def gid_index(self, address: str, version: int = 2) -> str:
        """Return where the device has the GID of an IPv4 address, or nothing."""
        gid = "0000:" * 5 + "ffff:" + bytes(map(int, address.split("."))).hex(":", 2)
        for index in range(32):
            found = peek(f"{self.port}/gids/{index}")
            if not found:
                break
            if found == gid and peek(f"{self.port}/gid_attrs/types/{index}")[-1:] == str(version):
                return str(index)
        return ""

    def instance(self) -> int:
        """Return a number that is another whenever the device is made anew, and 0 without one."""
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return 0

    def is_usable(self) -> bool:
        """Tell whether programs can open the device and send. Also find its GID."""
        try:
            node, = os.listdir(f"{self.path}/device/infiniband_verbs")
        except (OSError, ValueError):
            return False
        is_up = exists(f"/dev/infiniband/{node}") and peek(f"{self.port}/state") == "4: ACTIVE"
        self.gid = self.gid_index(self.address) if is_up else ""
        return bool(self.gid)

    def _auxiliary_device(self) -> str:
        return next(name for name in os.listdir(self.function) if name.startswith("bnxt_en.rdma."))

    def is_bound(self) -> bool:
        return exists(f"{AUX_DRIVER}/{self._auxiliary_device()}")

    def bind(self) -> None:
        write(f"{AUX_DRIVER}/bind", self._auxiliary_device())

    def unbind(self) -> None:
        if self.is_bound():
            write(f"{AUX_DRIVER}/unbind", self._auxiliary_device())


near, peer = Adapter("", 0), Adapter("PEER_", 1)


def await_devices() -> None:
    # Both drivers are named bnxt_re, but the stock one has no version.
    check(is_loaded("bnxt_re"), "bnxt_re is not loaded")
    loaded = "ours" if exists("/sys/module/bnxt_re/version") else "stock"
    check(loaded == DRIVER, f"the loaded driver is '{loaded}', expected '{DRIVER}'")
    wait_until(lambda: near.is_usable() and peer.is_usable())


def need_model() -> None:
    """Every script's set-up starts with this, which keeps them all off a real adapter."""
    need(exists(MODEL), "needs the adapter model")
    await_devices()
    near.identify()
    peer.identify()


@contextmanager
def replacing(*adapters: Adapter) -> Iterator[None]:
    """Wait, after the block, until these devices have been made anew and both work."""
    old = {adapter: adapter.instance() for adapter in adapters}
    yield
    wait_until(lambda: all(adapter.instance() not in (0, instance) and exists(adapter.settings)
                           for adapter, instance in old.items()))
    await_devices()


def reset(*before: str) -> None:
    """Crash the near firmware, after any other commands of nicctl. The device must return."""
    with replacing(near):
        near.model(*before, "reset")


def hasten(seconds: int) -> None:
    """Have commands time out after so long, from the device's next start until the test ends.

    With a short GID table the core also makes far fewer files in sysfs, which is much of what a
    restart costs on the debug kernel.
    """
    near.model("clear", f"set command_time {seconds}", "set gids 16")
    defer(lambda: near.model("clear", "set command_time 10",
                             f"set gids {32 if near.chip == 'p4' else 128}"))
