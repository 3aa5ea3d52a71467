# SPDX-License-Identifier: GPL-2.0
"""Paths, messages and locks that every part of the rig shares."""

import contextlib
import fcntl
import os
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import NoReturn

VM = Path(__file__).resolve().parent.parent
CHECKOUT = VM.parents[2]
BUILD = CHECKOUT / "build"
# Each kernel with sanitizers, and the one whose source it is built from
DEBUG_KERNELS = {"debug": "latest", "debug-lts": "lts"}
# These are in the file tree. The rest are fetched or built on their first use.
TREE_KERNELS = ("lts", "latest")
ARCHIVE_KERNELS = ("6.17", "6.18", "7.2")
KERNELS = (*TREE_KERNELS, *ARCHIVE_KERNELS, *DEBUG_KERNELS)

# As timeout(1) has them, to stand apart from the usual statuses of a command.
EXIT_TIMEOUT = 124
EXIT_FAILURE = 125


class RigError(Exception):
    """A failure that needs no traceback: its text is the whole story."""

    status = EXIT_FAILURE


class KernelGone(RigError):
    """Debian's archive has dropped a kernel."""


class Timeout(RigError):
    """The run outlived --timeout."""

    status = EXIT_TIMEOUT


def say(text: str) -> None:
    """Report progress, leaving standard output to the user's command."""
    print(f"vm: {text}", file=sys.stderr, flush=True)


def cache_dir() -> Path:
    """Return the directory for whatever all checkouts can share."""
    if override := os.environ.get("BNXT_RE_CACHE"):
        return Path(override).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bnxt_re"


def tail(path: Path, count: int) -> str:
    """Return the last lines of a log, which need not exist."""
    if not path.exists():
        return ""
    return "\n".join(path.read_text(errors="replace").splitlines()[-count:])


@contextlib.contextmanager
def locked(path: Path, waiting: str = "") -> Iterator[None]:
    """Hold an exclusive lock on a file, saying so if that means waiting."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if waiting:
                say(waiting)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def run_main(main: Callable[[], int]) -> NoReturn:
    """Run a program so that errors are one line and signals unwind through its clean-up."""
    def unwind(number: int, _frame: FrameType | None) -> None:
        sys.exit(128 + number)

    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, unwind)
    try:
        sys.exit(main())
    except RigError as error:
        say(str(error))
        sys.exit(error.status)
    except OSError as error:
        say(str(error))
        sys.exit(EXIT_FAILURE)
