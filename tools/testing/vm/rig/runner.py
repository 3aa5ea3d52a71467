# SPDX-License-Identifier: GPL-2.0
"""Running the matrix's jobs side by side, and counting their results."""

import os
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from . import tap
from .host import VM, tail
from .table import HOST_TESTS, Job
from .tree import SELFTESTS, SRC

BOOT_SECONDS = 7200
CONTEXT_LINES = 25
# guest/bin/run-tests prints this after each test.
END = re.compile(r"# run-tests: status (\d+)")


class Runner:
    """One pass over some jobs. Each keeps its logs in a directory of its own."""

    def __init__(self, logs: Path) -> None:
        self.logs = logs
        self.total = tap.Results()
        self._start = time.monotonic()
        self._lock = threading.Lock()
        self._children: list[subprocess.Popen[str]] = []
        self._stopping = False

    def run(self, jobs: list[Job], width: int) -> None:
        """Run the jobs, some number at a time."""
        pool = ThreadPoolExecutor(width)
        try:
            list(pool.map(lambda job: self._host(job) if job.on_host else self._boot(job), jobs))
        finally:
            with self._lock:
                self._stopping = True
                for child in self._children:
                    child.terminate()
            pool.shutdown(cancel_futures=True)

    def report(self, name: str, results: tap.Results, seconds: float = 0) -> None:
        """Print a line of progress, and the reason for each failure."""
        with self._lock:
            if self._stopping:
                return
            minute, second = divmod(int(time.monotonic() - self._start), 60)
            print(f"[{minute:2}:{second:02}] {'FAIL' if results.failures else 'ok  '} {name} "
                  f"({results}; {seconds:.0f} s)")
            for case, context in results.failures:
                print("\n".join([f"    failed: {case}",
                                 *(f"      {line}" for line in context[-CONTEXT_LINES:])]))
            print(end="", flush=True)
            results.failures = [(f"{name}: {case}", []) for case, _ in results.failures]
            self.total.add(results)

    @contextmanager
    def _spawn(self, argv: list[str], logs: Path, merge: bool) -> Iterator[subprocess.Popen[str]]:
        logs.mkdir(parents=True)
        with (logs / "run.log").open("w") as log:
            with self._lock:
                if self._stopping:
                    raise InterruptedError
                child = subprocess.Popen(
                    argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, errors="replace",
                    stderr=subprocess.STDOUT if merge else log,
                    env={**os.environ, "RIG_LOGS": str(logs)})
                self._children.append(child)
            with child:
                yield child

    def _host(self, job: Job) -> None:
        program, *args = shlex.split(job.tests[0])
        logs = self.logs / "-".join([job.name, Path(program).stem, *args])
        start = time.monotonic()
        with self._spawn([str(HOST_TESTS / program), *args], logs, merge=True) as child:
            output = child.communicate()[0]
        (logs / "run.log").write_text(output)
        self.report(f"{job.name}/{job.tests[0]}", tap.parse(output.splitlines(), child.returncode),
                    time.monotonic() - start)

    def _boot(self, job: Job) -> None:
        logs = self.logs / job.name
        argv = [str(VM / "run"), *job.options, f"--timeout={BOOT_SECONDS}", f"--log-dir={logs}",
                "--", "run-tests", str(SRC / SELFTESTS), *job.tests]
        pending = list(job.tests)
        lines: list[str] = []
        start = time.monotonic()
        with self._spawn(argv, logs, merge=False) as child:
            for line in child.stdout or ():
                if match := END.fullmatch(line.rstrip("\n")):
                    self.report(f"{job.name}/{pending.pop(0)}", tap.parse(lines, int(match[1])),
                                time.monotonic() - start)
                    lines, start = [], time.monotonic()
                else:
                    lines.append(line.rstrip("\n"))
        for test in pending:
            self.report(f"{job.name}/{test}", tap.parse(lines, None))
            lines = []
        if child.returncode:
            why = tail(logs / "run.log", CONTEXT_LINES).splitlines()
            self.report(job.name, tap.Results(failures=[("the boot", why)]))
