# SPDX-License-Identifier: GPL-2.0
"""A sandboxed background process that can't outlive its run."""

import os
import select
import subprocess
import time
from pathlib import Path

from .host import RigError, tail

START_SECONDS = 60
EXIT_SECONDS = 60


class Process:
    """A child whose output goes to a log. Leaving its context kills the whole sandbox."""

    def __init__(self, name: str, argv: list[str], log: Path, terminal: bool = False) -> None:
        self.name, self.log = name, log
        # Everything in the sandbox inherits this pipe, so its end tells that all are gone.
        self._gone, held = os.pipe()
        with log.open("w") as file:
            self._child = subprocess.Popen(
                argv, stdin=None if terminal else subprocess.DEVNULL,
                stdout=None if terminal else file, stderr=file, pass_fds=[held],
                start_new_session=not terminal)
        os.close(held)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.kill()
        os.close(self._gone)

    def kill(self) -> None:
        """End it, and wait until it has gone."""
        self._child.kill()
        self._child.wait()
        self.wait(EXIT_SECONDS)

    def wait(self, seconds: float) -> int | None:
        """Return the exit status, or None if it is still running after some time."""
        if select.select([self._gone], [], [], seconds)[0]:
            return self._child.wait()
        return None

    def wait_for(self, socket: Path) -> None:
        """Wait until it has created its socket."""
        deadline = time.monotonic() + START_SECONDS
        while not socket.exists():
            if self.wait(0.02) is not None or time.monotonic() > deadline:
                raise RigError(f"{self.name} did not start:\n{tail(self.log, 20)}")
