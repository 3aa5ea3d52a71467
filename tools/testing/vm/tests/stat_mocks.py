# SPDX-License-Identifier: GPL-2.0
"""A made-up sysfs for the tests of bnxt_re-stat, in the empty /sys of the rig's file tree."""

import functools
import json
import os
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from common import CHECKOUT, VM, Outcome, call, check, run

TOOL_DIR = CHECKOUT / "tools/bnxt_re-stat"
TOOL = TOOL_DIR / "bnxt_re-stat"
SYS = Path("/sys")
PATIENCE = 60
INSIDE = "--in-the-file-tree"


def run_in_tree(tests: Sequence[Callable[[], None]]) -> int:
    """Start this program again in the file tree, and there give each test an empty sysfs."""
    if INSIDE not in sys.argv:
        script = Path(sys.argv[0]).resolve().relative_to(CHECKOUT)
        os.execv(VM / "in-root", ["in-root", "--", "python3", "-B", f"/src/{script}", INSIDE])
    if any(SYS.iterdir()):
        sys.exit("This is not the file tree: /sys isn't empty.")

    def afresh(test: Callable[[], None]) -> Callable[[], None]:
        @functools.wraps(test)
        def wrapper() -> None:
            for path in SYS.iterdir():
                shutil.rmtree(path)
            test()
        return wrapper

    return run([afresh(test) for test in tests])


class Adapter:
    def __init__(self, name: str, pci: str, interface: str, driver: str = "bnxt_en") -> None:
        self.function = SYS / "devices" / pci
        self.home = self.function / "infiniband"
        self.link = SYS / "class/infiniband" / name
        for path in (self.function / "net" / interface, self.home / "hw_counters",
                     self.home / "ports/1/hw_counters", SYS / "bus/pci/drivers" / driver,
                     self.link.parent):
            path.mkdir(parents=True, exist_ok=True)
        (self.function / "driver").symlink_to(SYS / "bus/pci/drivers" / driver)
        (self.home / "device").symlink_to(self.function)
        (self.home / "fw_ver").write_text("230.5.12.3\n")
        self.set({"lifespan": 10})
        self.appear(name)

    def set(self, values: Mapping[str, int], directory: str = "ports/1/hw_counters") -> None:
        for name, value in values.items():
            (self.home / "new").write_text(f"{value}\n")
            (self.home / "new").replace(self.home / directory / name)

    def vanish(self) -> None:
        self.link.unlink()

    def appear(self, name: str) -> None:
        self.link = self.link.with_name(name)
        self.link.symlink_to(self.home)


def stat(*arguments: str | Path) -> Outcome:
    return call(TOOL, *arguments)


class Running:
    """The tool, while it prints a report of JSON after another"""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process

    def until(self, condition: Callable[[Any], object]) -> Any:
        """Return the devices of the first report that meets a condition."""
        assert self.process.stdout
        deadline, devices = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline and select.select([self.process.stdout], [], [],
                                                            PATIENCE)[0]:
            line = self.process.stdout.readline()
            check(line, f"the tool ended after {devices}")
            if condition(devices := json.loads(line)["devices"]):
                return devices
        raise AssertionError(f"the last report was {devices}")


@contextmanager
def running(*arguments: str) -> Iterator[Running]:
    with subprocess.Popen([str(TOOL), "--json", "--interval=0.02", *arguments], bufsize=0,
                          stdout=subprocess.PIPE) as process:
        try:
            yield Running(process)
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
