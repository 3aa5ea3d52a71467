# SPDX-License-Identifier: GPL-2.0
"""A mock machine for bnxt_re-setup: a directory of the kernel's files, and stand-ins for programs.

The stand-ins keep the habits of bnxt_en that the tool has to live with.
"""

import contextlib
import copy
import io
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from common import CHECKOUT

sys.path[:0] = [str(CHECKOUT / "tools/lib/python"), str(CHECKOUT / "tools/bnxt_re-setup")]

from bnxt_re import devices  # noqa: E402
from bnxt_re_setup import conf, main, system  # noqa: E402

DRIVER = CHECKOUT / "drivers/infiniband/hw/bnxt_re"
BASE_FILES = re.findall(r'^\t\{ "(\w+)", BNXT_RE_CC_', (DRIVER / "settings/cc.c").read_text(), re.M)
EXTENDED = {name: (int(least), int(most, 0)) for name, least, most in re.findall(
    r"^CC_EXT\((\w+), .*, (\w+), (\w+)\),", (DRIVER / "hsi/cc_fields.h").read_text(), re.M)}

Entry = tuple[str, int, int]


@dataclass
class Nic:
    tc_tsa: list[str] = field(default_factory=lambda: ["strict"] * 8)
    tc_bw: list[int] = field(default_factory=lambda: [0] * 8)
    prio_tc: list[int] = field(default_factory=lambda: [0] * 8)
    prio_pfc: list[bool] = field(default_factory=lambda: [False] * 8)
    # The kernel's table, and what firmware has of it, oldest first
    shown: set[Entry] = field(default_factory=set)
    in_firmware: list[Entry] = field(default_factory=list)
    pause: bool = True
    negotiates_pause: bool = True
    cm: dict[str, str] = field(
        default_factory=lambda: {"default_roce_mode": "RoCE v2", "default_roce_tos": "0"})
    classes: int = 8
    host_dcbx: bool = True
    mtu: int = 9000
    flags: tuple[str, ...] = ("UP", "LOWER_UP")


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Host:
    def __init__(self, root: Path) -> None:
        self.root, self.conf = root, root / "bnxt_re.conf"
        self.nics: dict[str, Nic] = {}
        self.cm_ids: list[dict[str, Any]] = []
        # Each command or write that changes something, and what to do just before it
        self.changes: list[str] = []
        self.before_change: Callable[[str], object] = lambda change: None
        self.log: list[str] = []
        self._elsewhere: dict[str, str] = {}
        for name in ("sys/module/bnxt_re/version", "sys/module/rdma_cm/refcnt", "proc/self/ns/net",
                     "sys/kernel/config/rdma_cm/.keep", "sys/kernel/debug/.keep", "run/.keep",
                     "sys/class/infiniband/.keep"):
            self.put(name, "")

    def put(self, name: str | Path, text: object) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(f"{text}\n")

    def function(self, pci: str) -> Path:
        return self.root / "sys/bus/pci/devices" / pci

    def cc(self, pci: str) -> Path:
        return self.root / "sys/kernel/debug/bnxt_re" / pci / "cc_config"

    def cc_values(self, pci: str) -> dict[str, int]:
        """Return those that aren't 0."""
        values = {path.name: int(path.read_text()) for path in self.cc(pci).iterdir()}
        return {name: value for name, value in values.items() if value}

    def add(self, interface: str, p4: bool = False, pf: str = "") -> tuple[str, Nic]:
        """Add the function 0000:0N:00.0, from N = 1 on."""
        name, pci = f"bnxt_re{len(self.nics)}", f"0000:{len(self.nics) + 1:02}:00.0"
        function = self.function(pci)
        self.put(function / "net" / interface / "ifindex", len(self.nics) + 2)
        self.put(function / "infiniband" / name / "board_id", "0x1806-VF" if pf else "BCM9")
        (function / "driver").symlink_to("../../drivers/bnxt_en")
        (function / "infiniband" / name / "device").symlink_to(function)
        (self.root / "sys/class/infiniband" / name).symlink_to(function / "infiniband" / name)
        if pf in self.nics:
            (function / "physfn").symlink_to(self.function(pf))
        for file in (*BASE_FILES, *(() if p4 else EXTENDED)):
            self.put(self.cc(pci) / file, 0)
        return pci, self.nics.setdefault(pci, Nic())

    def move_away(self, pci: str, new_name: str) -> None:
        shutil.rmtree(self.function(pci) / "net")
        self.put("proc/4321/ns/net", "")
        self._elsewhere[new_name] = pci

    def reset_firmware(self, pci: str) -> Nic:
        self.nics[pci] = Nic(shown=self.nics[pci].shown, pause=self.nics[pci].pause)
        return self.nics[pci]

    def snapshot(self) -> object:
        nics = copy.deepcopy(self.nics)
        for nic in nics.values():
            nic.in_firmware.sort()
        return nics, [self.cc_values(pci) for pci in nics]

    def _change(self, change: str) -> None:
        self.changes.append(change)
        self.before_change(change)

    def _nic(self, interface: str, is_elsewhere: bool) -> Nic:
        for pci, nic in self.nics.items():
            if (self._elsewhere.get(interface) == pci if is_elsewhere else
                    (self.function(pci) / "net" / interface).exists()):
                return nic
        raise system.Failure(f"{interface}: No such device")

    def _dcb_show(self, nic: Nic, subject: str) -> object:
        app: dict[str, list[list[object]]] = {}
        for kind, *pair in sorted(nic.shown):
            app.setdefault(kind.replace("-", "_"), []).append([*pair, " "])
        return {"ets": {"ets_cap": nic.classes, "tc_tsa": nic.tc_tsa, "tc_bw": nic.tc_bw,
                        "prio_tc": nic.prio_tc},
                "pfc": {"pfc_cap": 1, "prio_pfc": nic.prio_pfc}, "app": app,
                "dcbx": {"host" if nic.host_dcbx else "lld_managed": True, "ieee": True}}[subject]

    def _dcb_change(self, nic: Nic, argv: Sequence[str]) -> None:
        verb, kind, pairs = argv[2], "", []
        for word in argv[5:]:
            if ":" in word:
                pairs.append((kind, *word.split(":")))
            else:
                kind = word
        entries = [(kind, int(key, 0), int(value)) for kind, key, value in pairs if verb != "set"]
        assert nic.host_dcbx and all((entry in nic.shown) == (verb == "del") for entry in entries)
        if any(kind == "prio-tc" and int(value) > nic.classes for kind, _, value in pairs):
            raise system.Failure("Invalid argument")
        # The kernel's table changes first, and stays so if firmware refuses.
        nic.shown ^= set(entries[:1])
        self._change(" ".join(argv))
        nic.shown ^= set(entries[1:])
        nic.in_firmware = [entry for entry in nic.in_firmware + entries if entry in nic.shown]
        for kind, where, word in pairs if verb == "set" else ():
            for index in range(8) if where == "all" else [int(where)]:
                getattr(nic, kind.replace("-", "_"))[index] = (
                    int(word) if word.isdigit() else word == "on" if kind == "prio-pfc" else word)
        assert sum(nic.tc_bw) == (100 if "ets" in nic.tc_tsa else 0)

    def _run(self, argv: Sequence[str]) -> str:
        is_elsewhere = argv[0] == "nsenter"
        if is_elsewhere:
            assert argv[1] == f"--net={self.root}/proc/4321/ns/net"
            argv = argv[2:]
        if argv[0] == "rdma":
            return json.dumps(self.cm_ids)
        if "-details" in argv:
            return json.dumps([{"ifname": "lo"}, *({"ifname": name, "parentdev": pci}
                                                   for name, pci in self._elsewhere.items())])
        name = argv[argv.index("dev") + 1] if "dev" in argv else argv[2 if "-A" in argv else 3]
        nic = self._nic(name, is_elsewhere)
        if argv[0] == "ip":
            return json.dumps([{"mtu": nic.mtu, "flags": nic.flags}])
        if argv[1] == "--json":
            return json.dumps([{"rx": nic.pause, "tx": nic.pause,
                                "autonegotiate": nic.negotiates_pause}])
        if argv[1] == "-j":
            return json.dumps(self._dcb_show(nic, argv[2]))
        if argv[0] == "ethtool":
            self._change(" ".join(argv))
            nic.pause = argv[-1] == "on"
        else:
            self._dcb_change(nic, argv)
        return ""

    def _cm(self, path: Path) -> dict[str, str]:
        assert path.parents[2].is_dir()
        device = self.root / "sys/class/infiniband" / path.parents[2].name / "device"
        return self.nics[device.resolve().name].cm

    def _read(self, path: Path) -> str:
        return self._cm(path)[path.name] if "rdma_cm" in path.parts else path.read_text().strip()

    def _write(self, path: Path, value: object) -> None:
        self._change(f"{path.name}={value}")
        if "rdma_cm" in path.parts:
            self._cm(path)[path.name] = str(value)
        else:
            assert path.exists()
            self.put(path, value)

    def tool(self, *argv: str, text: str | bytes | None = None, is_root: bool = True) -> Result:
        """Run bnxt_re-setup, after writing the file if there is a text for it."""
        if text is not None:
            self.conf.write_bytes(text.encode() if isinstance(text, str) else text)
        self.changes.clear()
        out, err = io.StringIO(), io.StringIO()
        with (mock.patch.multiple(system, SYS=self.root / "sys", PROC=self.root / "proc",
                                  RUN=self.root / "run", run=self._run, read=self._read,
                                  write=self._write, is_root=lambda: is_root),
              mock.patch.object(devices, "INFINIBAND", self.root / "sys/class/infiniband"),
              mock.patch.object(conf, "DEFAULT_PATH", self.conf),
              mock.patch("syslog.syslog", lambda priority, line: self.log.append(line)),
              contextlib.redirect_stdout(out), contextlib.redirect_stderr(err)):
            status = main.main(argv)
        return Result(status, *(each.getvalue().replace(str(self.conf), "FILE")
                                for each in (out, err)))


@contextlib.contextmanager
def mock_host() -> Iterator[Host]:
    with tempfile.TemporaryDirectory() as root:
        yield Host(Path(root))
