# SPDX-License-Identifier: GPL-2.0
"""The machine: programs, the kernel's files and locks. No shell is used, and every wait ends."""

from __future__ import annotations

import fcntl
import json
import os
import shlex
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable

SYS, PROC, RUN = Path("/sys"), Path("/proc"), Path("/run")
# udev gives its programs no PATH, and that of a user may lack the sbin directories.
STANDARD_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
PACKAGES = {"dcb": "iproute2", "ip": "iproute2", "rdma": "iproute2", "modprobe": "kmod",
            "nsenter": "util-linux"}
# udev kills a program after 180 seconds.
PROGRAM_SECONDS = 40
LOCK_SECONDS = 120


class Failure(Exception):
    """Its text is a whole message for the user."""


def is_root() -> bool:
    return os.geteuid() == 0


def run(argv: Sequence[str]) -> str:
    path = ":".join(filter(None, (os.environ.get("PATH"), STANDARD_PATH)))
    try:
        # In a session of its own, so that Ctrl-C can't cut a command short, or the way back.
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True,
                              start_new_session=True,
                              errors="surrogateescape", timeout=PROGRAM_SECONDS,
                              env={**os.environ, "PATH": path, "LC_ALL": "C"})
    except FileNotFoundError:
        raise Failure(f"{argv[0]} is missing; install {PACKAGES.get(argv[0], argv[0])}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"{shlex.join(argv)}: {error}") from None
    if done.returncode:
        said = "; ".join(done.stderr.strip().splitlines()) or f"status {done.returncode}"
        raise Failure(f"{shlex.join(argv)}: {said}")
    return done.stdout


def run_json(argv: Sequence[str]) -> Any:
    try:
        return json.loads(run(argv))
    except ValueError:
        raise Failure(f"{shlex.join(argv)} printed no JSON; it may be too old") from None


@contextmanager
def parsing(program: str) -> Iterator[None]:
    """Make output of an unknown shape a failure like any other, so that it is rolled back too."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise Failure(f"{program} printed something unexpected: {error!r}") from None


@contextmanager
def using(path: Path) -> Iterator[None]:
    """Name the file in any error. One from a read or a write doesn't."""
    try:
        yield
    except OSError as error:
        raise Failure(f"{path}: {error.strerror}") from None


def read(path: Path) -> str:
    with using(path):
        return path.read_text().strip()


def write(path: Path, value: object) -> None:
    with using(path), open(os.open(path, os.O_WRONLY | os.O_TRUNC), "wb", buffering=0) as file:
        file.write(f"{value}\n".encode())


def holds_within(seconds: float, condition: Callable[[], object]) -> bool:
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            return False
        time.sleep(0.05)
    return True


def _try_lock(fd: int) -> bool:
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(pci: str) -> Iterator[None]:
    """Have one function to ourselves. Only root can open the lock, so no user can hold it."""
    path = RUN / "bnxt_re-setup" / pci
    with using(path):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if not holds_within(LOCK_SECONDS, lambda: _try_lock(fd)):
            raise Failure(f"another bnxt_re-setup has held {pci} for {LOCK_SECONDS} seconds")
        yield
    finally:
        os.close(fd)
