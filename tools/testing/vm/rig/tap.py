# SPDX-License-Identifier: GPL-2.0
"""Reading and writing KTAP."""

import re
import traceback
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

RESULT = re.compile(r"(not )?ok \d+ *(?:- )?(.*?) *(# (?:SKIP|XFAIL|TODO).*)?", re.IGNORECASE)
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


def _skips_within(test: str, context: list[str]) -> list[tuple[str, list[str]]]:
    """A test that passes shows, as comments, the results of any parts of it that skipped."""
    parts = (RESULT.fullmatch(line.lstrip("# ")) for line in context)
    return [(f"{test}/{part[2]}", [part[0]]) for part in parts if part and part[3]]


def parse(lines: Iterable[str], status: int | None, may_skip: Collection[str] = ()) -> Results:
    """Count a program's results. Its status is None if it never finished."""
    results, plan, count = Results(), None, 0
    context: list[str] = []
    skips: list[tuple[str, list[str]]] = []
    for line in lines:
        if match := RESULT.fullmatch(line):
            if match[1]:
                results.failures.append((match[2], context))
            elif match[3]:
                skips.append((match[2], [*context, line]))
            else:
                results.passed += 1
                skips += _skips_within(match[2], context)
            context, count = [], count + 1
        elif (match := PLAN.fullmatch(line)) and not match[2]:
            plan = int(match[1])
        else:
            context.append(line)

    if status == KSFT_SKIP and not count:
        results.failures.append(("it skipped as a whole", context))
    elif status is None:
        results.failures.append(("did not finish", context))
    elif status and not results.failures:
        results.failures.append((f"exit status {status}", context))
    elif not count or count != plan:
        results.failures.append((f"{count} results, against a plan of {plan}", context))
    results.skipped = sum(name in may_skip for name, _ in skips)
    results.failures += [(f"{name} skipped, and skips.ini doesn't expect that", why)
                         for name, why in skips if name not in may_skip]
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
