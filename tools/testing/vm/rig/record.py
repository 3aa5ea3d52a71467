# SPDX-License-Identifier: GPL-2.0
"""Which lines of a suite have passed, so that a later run can go on from there."""

import json
import shutil
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from .host import say
from .skips import Skips
from .sources import Sources, fingerprint
from .table import Job


class Record:
    """It is kept with the suite's logs. Those hold the line counts, so both go stale together."""

    def __init__(self, logs: Path, read_sources: Callable[[], Sources], skips: Skips,
                 platform: str) -> None:
        """The platform names the file tree and its kernels."""
        self._file = logs / "passed.json"
        self._read_sources, self._sources, self._skips = read_sources, read_sources(), skips
        self._basis = f"{platform} {self._sources.common}"
        self._lock = threading.Lock()
        saved = json.loads(self._file.read_text()) if self._file.exists() else {}
        self._stale = saved.get("basis") != self._basis
        self._passed: dict[str, str] = {} if self._stale else saved["passed"]
        self._failed: dict[str, str] = {} if self._stale else saved["failed"]

    def begin(self) -> None:
        """Drop whatever earlier runs have left, if it was from other sources."""
        if self._stale:
            if self._file.exists():
                say("starting afresh, as the sources have changed")
            shutil.rmtree(self._file.parent, ignore_errors=True)
            self._file.parent.mkdir(parents=True)
            self._save()

    def left(self, jobs: Iterable[Job]) -> list[Job]:
        """Return the jobs, less the lines that have passed."""
        rest = [replace(job, tests=[test for test in job.tests if not self._has(job, test)])
                for job in jobs]
        return [job for job in rest if job.tests]

    def add(self, job: Job, tests: Iterable[str]) -> None:
        """Note lines that have passed in a guest that stayed clean."""
        now = self._read_sources()
        with self._lock:
            for test in tests:
                # After an edit during the run, nobody knows which version was tested.
                if now.of(job, test) == self._sources.of(job, test):
                    self._passed[f"{job.name}/{test}"] = self._stamp(job, test)
            self._save()

    def end(self, job: Job) -> None:
        """Note that a job has run to its end, so that its other lines have failed."""
        with self._lock:
            self._failed.update({f"{job.name}/{test}": self._stamp(job, test)
                                 for test in job.tests if not self._has(job, test)})
            self._save()

    def intermittent(self) -> list[str]:
        """Return the lines that have both failed and passed with the same sources."""
        return [line for line, stamp in self._failed.items() if self._passed.get(line) == stamp]

    def forget(self, job: Job) -> None:
        with self._lock:
            for test in job.tests:
                self._passed.pop(f"{job.name}/{test}", None)
                self._failed.pop(f"{job.name}/{test}", None)
            self._save()

    def _has(self, job: Job, test: str) -> bool:
        return self._passed.get(f"{job.name}/{test}") == self._stamp(job, test)

    def _stamp(self, job: Job, test: str) -> str:
        return fingerprint([self._sources.of(job, test), *sorted(self._skips.expected(job, test))])

    def _save(self) -> None:
        """The run may be killed at any moment, so the file is replaced in one step."""
        new = self._file.with_suffix(".new")
        new.write_text(json.dumps({"basis": self._basis, "passed": self._passed,
                                   "failed": self._failed}, indent=0))
        new.replace(self._file)
