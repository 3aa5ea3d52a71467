# SPDX-License-Identifier: GPL-2.0
"""What rdma_cm gives new connections, through configfs. It forgets that with the RDMA device."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from . import system
from .part import Action, Difference, Part

MODES = {1: "IB/RoCE v1", 2: "RoCE v2"}


class Defaults(NamedTuple):
    version: int
    tos: int


# Those of a new device
FRESH = Defaults(2, 0)


def _configfs() -> Path:
    return system.SYS / "kernel/config"


def _program(*argv: str) -> Action:
    return Action(shlex.join(argv), lambda: system.run(argv))


def _mount_configfs() -> Action:
    mount = _program("mount", "-t", "configfs", "configfs", str(_configfs()))

    def unless_mounted() -> None:
        # systemd mounts it as soon as its module is loaded, and another of us may too.
        try:
            if not (_configfs() / "rdma_cm").exists():
                mount.do()
        except system.Failure:
            if not system.holds_within(2, (_configfs() / "rdma_cm").exists):
                raise

    return mount._replace(do=unless_mounted)


class RdmaCm(Part[Defaults]):
    KEYS = ("rdma_cm_version", "rdma_cm_tos")
    ONLY_ON_PF = False
    OF_DEVICE = True

    def prepare(self) -> list[Action]:
        """If rdma_cm were left for its first user to load, that user would get a ToS of 0."""
        if (_configfs() / "rdma_cm").exists():
            return []
        mount = [] if _configfs().is_mount() else [_mount_configfs()]
        return [_program("modprobe", "rdma_cm"), *mount]

    def presume(self) -> Defaults:
        return FRESH

    @contextmanager
    def _files(self) -> Iterator[Path]:
        """The files exist only while a directory does. The settings outlast it."""
        directory = _configfs() / "rdma_cm" / self.port.rdma_name()
        if not directory.parent.exists():
            raise system.Failure(
                "the kernel lacks CONFIG_INFINIBAND_ADDR_TRANS_CONFIGFS" if _configfs().is_mount()
                else f"configfs isn't mounted at {_configfs()}; apply mounts it")
        is_ours = not directory.exists()
        with system.using(directory):
            directory.mkdir(exist_ok=True)
        try:
            yield directory / "ports/1"
        finally:
            if is_ours:
                with suppress(OSError):
                    directory.rmdir()

    def read(self) -> Defaults:
        if not (system.SYS / "module/rdma_cm").exists():
            return FRESH
        with self._files() as files:
            return Defaults(2 if system.read(files / "default_roce_mode") == MODES[2] else 1,
                            int(system.read(files / "default_roce_tos")))

    def target(self, have: Defaults) -> Defaults:
        return Defaults(*(self.goal[key].value if key in self.goal else value
                          for key, value in zip(self.KEYS, have)))

    def differences(self, have: Defaults, want: Defaults) -> list[Difference]:
        found = []
        if have.version != want.version:
            found.append(Difference("rdma_cm_version", f"rdma_cm uses RoCE v{have.version}",
                                    f"v{want.version}", "peers must use the same version"))
        if have.tos != want.tos:
            found.append(Difference("rdma_cm_tos", f"rdma_cm's ToS is {have.tos}", str(want.tos),
                                    f"NVMe-oF and its other users ask for DSCP {have.tos >> 2}"))
        return found

    def _write(self, name: str, value: object) -> Action:
        def do() -> None:
            with self._files() as files:
                system.write(files / name, value)

        path = _configfs() / "rdma_cm" / self.port.rdma_name() / "ports/1" / name
        return Action(f"echo {shlex.quote(str(value))} >{shlex.quote(str(path))}", do)

    def actions(self, have: Defaults, want: Defaults) -> list[Action]:
        actions = []
        if have.tos != want.tos:
            actions.append(self._write("default_roce_tos", want.tos))
        if have.version != want.version:
            actions.append(self._write("default_roce_mode", MODES[want.version]))
        return actions
