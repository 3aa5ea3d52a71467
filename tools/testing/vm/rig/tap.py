# SPDX-License-Identifier: GPL-2.0
"""Reading and writing KTAP."""

import re
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

RESULT = re.compile(r"(not )?ok \d+ *(?:- )?(.*?) *(# SKIP.*)?", re.IGNORECASE)
PLAN = re.compile(r"1\.\.(\d+)( # SKIP.*)?")
KSFT_SKIP = 4


@dataclass
class Results:
    """The outcome of one test program. A failure comes with the lines printed before it."""

    passed: int = 0
    skipped: int = 0
    failures: list[tuple[str, list[str]]] = field(default_factory=list)

    def __str__(self) -> str:
        skipped = f", {self.skipped} skipped" if self.skipped else ""
        return f"{self.passed} passed, {len(self.failures)} failed{skipped}"

    def add(self, other: "Results") -> None:
        self.passed += other.passed
        self.skipped += other.skipped
        self.failures += other.failures


def parse(lines: Iterable[str], status: int | None) -> Results:
    """Count a program's results. Its status is None if it never finished."""
    results, plan = Results(), None
    context: list[str] = []
    for line in lines:
        if match := PLAN.fullmatch(line):
            plan = int(match[1])
        elif match := RESULT.fullmatch(line):
            if match[1]:
                results.failures.append((match[2], context))
            elif match[3]:
                results.skipped += 1
            else:
                results.passed += 1
            context = []
        else:
            context.append(line)

    count = results.passed + results.skipped + len(results.failures)
    if status == KSFT_SKIP and not count:
        results.skipped = 1
    elif status is None:
        results.failures.append(("did not finish", context))
    elif status and not results.failures:
        results.failures.append((f"exit status {status}", context))
    elif not count or count != plan:
        results.failures.append((f"{count} results, against a plan of {plan}", context))
    return results


def check(condition: object, complaint: str) -> None:
    """Fail the running test unless a condition holds."""
    if not condition:
        raise AssertionError(complaint)


def run(tests: Sequence[Callable[[], None]]) -> int:
    """Run functions as tests, print KTAP, and return an exit status."""
    status = 0
    print(f"KTAP version 1\n1..{len(tests)}", flush=True)
    for number, test in enumerate(tests, 1):
        verdict = "ok"
        try:
            test()
        except Exception as error:
            text = str(error) if isinstance(error, AssertionError) else traceback.format_exc()
            print("\n".join(f"# {line}" for line in text.splitlines()))
            verdict, status = "not ok", 1
        print(f"{verdict} {number} {test.__name__}", flush=True)
    return status
