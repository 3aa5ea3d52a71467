# SPDX-License-Identifier: GPL-2.0
"""Running the matrix's jobs side by side, and counting their results."""

import itertools
import os
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from . import tap, verdict
from .host import VM, tail
from .record import Record
from .skips import Skips
from .table import HOST_TESTS, Job
from .tree import SELFTESTS, SRC

BOOT_SECONDS = 7200
CONTEXT_LINES = 25
# guest/bin/run-tests prints this after each test,
END = re.compile(r"# run-tests: status (\d+)")
# and this, to the kernel's log too, if it has then found the guest clean.
CHECKED = re.compile(r"# (run-tests: clean after test \d+)")
# Its status if a test failed. Anything else wrong with a boot takes precedence.
TESTS_FAILED = 3


class Runner:
    """One pass over some jobs. Each keeps its logs in a directory of its own."""

    def __init__(self, logs: Path, skips: Skips, record: Record | None = None,
                 run: Path = VM / "run") -> None:
        self.logs = logs
        self._skips, self._record, self._run = skips, record, run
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

    def _new_logs(self, name: str) -> Path:
        """Earlier runs keep their directories, as the line counts in them add up."""
        names = itertools.chain([name], (f"{name}.{number}" for number in itertools.count(2)))
        return next(self.logs / name for name in names if not (self.logs / name).exists())

    def _judge(self, job: Job, test: str, lines: list[str], status: int | None,
               start: float) -> bool:
        """Report one line's results, and return whether it passed."""
        results = tap.parse(lines, status, self._skips.expected(job, test))
        passed = not results.failures
        self.report(f"{job.name}/{test}", results, time.monotonic() - start)
        return passed

    def _host(self, job: Job) -> None:
        program, *args = shlex.split(job.tests[0])
        logs = self._new_logs("-".join([job.name, Path(program).stem, *args]))
        start = time.monotonic()
        with self._spawn([str(HOST_TESTS / program), *args], logs, merge=True) as child:
            output = child.communicate()[0]
        (logs / "run.log").write_text(output)
        passed = self._judge(job, job.tests[0], output.splitlines(), child.returncode, start)
        if passed and self._record:
            self._record.add(job, job.tests)
        self._end(job)

    def _end(self, job: Job) -> None:
        if self._record and not self._stopping:
            self._record.end(job)

    def _boot(self, job: Job) -> None:
        logs = self._new_logs(job.name)
        argv = [str(self._run), *job.options, f"--timeout={BOOT_SECONDS}", f"--log-dir={logs}",
                "--", "run-tests", *(["--check-between"] if self._record else []),
                str(SRC / SELFTESTS), *job.tests]
        with self._spawn(argv, logs, merge=False) as child:
            passed = self._follow(job, child.stdout or (), logs)
        clean = child.returncode == 0 or (child.returncode == TESTS_FAILED and passed != job.tests)
        if not clean:
            why = tail(logs / "run.log", CONTEXT_LINES).splitlines()
            self.report(job.name, tap.Results(failures=[("the boot", why)]))
        if self._record and clean:
            self._record.add(job, passed)
        elif self._record and verdict.model_leaked(logs):
            self._record.forget(job)
        self._end(job)

    def _follow(self, job: Job, output: Iterable[str], logs: Path) -> list[str]:
        """Report each of a boot's lines as it ends, and return those that passed."""
        pending, passed = list(job.tests), []
        lines: list[str] = []
        start = time.monotonic()
        for line in (line.rstrip("\n") for line in output):
            if match := END.fullmatch(line):
                test = pending.pop(0)
                if self._judge(job, test, lines, int(match[1]), start):
                    passed.append(test)
                lines, start = [], time.monotonic()
            elif match := CHECKED.fullmatch(line):
                if self._record and verdict.clean_so_far(logs, match[1]):
                    self._record.add(job, passed)
            else:
                lines.append(line)
        for test in pending:
            self._judge(job, test, lines, None, start)
            lines, start = [], time.monotonic()
        return passed
