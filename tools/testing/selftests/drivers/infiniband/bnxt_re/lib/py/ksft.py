# SPDX-License-Identifier: GPL-2.0
"""Running tests, and reporting them as KTAP in the same form as lib.sh."""

import os
import signal
import sys
import time
from collections.abc import Callable

Action = Callable[[], object]
PASS, FAIL, SKIP = 0, 1, 4


def env(name: str, default: object = "") -> str:
    return os.environ.get(name) or str(default)


# The bound on every wait, in seconds. Only a failing test ever waits this long.
PATIENCE = int(env("PATIENCE", 60))
VERBOSE = env("VERBOSE", 0) != "0"

_start = time.monotonic()
_notes: list[str] = []
_deferred: list[Action] = []


class Fail(Exception):
    pass


class Skip(Exception):
    pass


def check(condition: object, complaint: str) -> None:
    if not condition:
        raise Fail(complaint)


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Skip(reason)


def remark(text: str) -> None:
    for line in text.splitlines():
        print("#", line, flush=True)


def note(text: str) -> None:
    """Keep a line that is shown only if the test fails, or with VERBOSE=1."""
    (remark if VERBOSE else _notes.append)(f"{time.monotonic() - _start:.1f} s: {text}")


def defer(action: Action) -> None:
    """Do this when the test ends, however it ends; the latest first. A set-up outlasts them all."""
    _deferred.append(action)


def holds_within(seconds: float, condition: Action) -> bool:
    """Poll finely at first, and then less, to leave the emulated CPUs to what is awaited."""
    start = time.monotonic()
    while not condition():
        waited = time.monotonic() - start
        if waited > seconds:
            return False
        time.sleep(min(0.01 + waited / 8, 0.2))
    return True


def wait_until(condition: Action, seconds: float = PATIENCE) -> None:
    check(holds_within(seconds, condition), f"timed out after {seconds} s")


def _attempt(action: Action) -> int:
    try:
        action()
    except Skip as reason:
        remark(str(reason))
        return SKIP
    except Exception:
        import traceback
        remark("\n".join([*_notes, traceback.format_exc()]))
        _notes.clear()
        return FAIL
    return PASS


def _clean_up(depth: int) -> bool:
    return all([_attempt(_deferred.pop()) == PASS for _ in _deferred[depth:]])


def _run_test(number: int, name: str, test: Action, before: Action) -> int:
    depth = len(_deferred)
    _notes.clear()
    note(name)
    status = _attempt(before) or _attempt(test)
    if not _clean_up(depth):
        status = FAIL
    print("not ok" if status == FAIL else "ok", number, name + " # SKIP" * (status == SKIP),
          flush=True)
    return status


def _run_all(names: list[str], tests: dict[str, Action], set_up: Action, before: Action) -> int:
    print("TAP version 13")
    try:
        set_up()
    except Skip as reason:
        print("1..0 # SKIP", reason)
        return SKIP
    print(f"1..{len(names)}", flush=True)
    results = [_run_test(i, name, tests[name], before) for i, name in enumerate(names, 1)]
    remark(f"Totals: pass:{results.count(PASS)} fail:{results.count(FAIL)} xfail:0 xpass:0 "
           f"skip:{results.count(SKIP)} error:0")
    return FAIL if FAIL in results else PASS


def run_tests(tests: dict[str, Action], set_up: Action, before_each: Action,
              only_by_name: Callable[[str], bool] = lambda name: False) -> None:
    """Run the tests, or those that the command line names, after one set-up for all, and exit."""
    usual = [name for name in tests if not only_by_name(name)]
    if sys.argv[1:] == ["--list"]:
        print(*usual, sep="\n")
        sys.exit()
    for name in sys.argv[1:]:
        if name not in tests:
            sys.exit(f"no test named '{name}'; try --list")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = _run_all(sys.argv[1:] or usual, tests, set_up, before_each)
    finally:
        clean = _clean_up(0)
    sys.exit(status if clean else FAIL)
