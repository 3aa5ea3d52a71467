# SPDX-License-Identifier: GPL-2.0
"""Put goals into force: all of them, or none."""

from __future__ import annotations

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Callable, NamedTuple

from .conf import Settings
from .part import AFTER_RESET, Action, Part
from .parts import parts_of
from .port import Port
from .rdma_cm import RdmaCm
from .report import Report
from .system import Failure

ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


class Step(NamedTuple):
    part: Part[Any]
    before: Any
    after: Any
    actions: list[Action]


def _look(part: Part[Any], report: Report, dry_run: bool) -> tuple[Any, Any]:
    """Return what is in force, and what should be."""
    preparations = part.prepare()
    for action in preparations:
        if not dry_run:
            action.do()
        report.action(part.port, action.text)
    have = part.presume() if dry_run and preparations else part.read()
    want = part.target(have)
    for warning in (*part.warnings, *part.losses(have, want)):
        report.warning(part.port, warning)
    return have, want


def _plan(port: Port, goal: Settings, report: Report, dry_run: bool) -> list[Step]:
    states = {part: _look(part, report, dry_run) for part in parts_of(port, goal)}
    changing = {difference.key for part, (have, want) in states.items()
                for difference in part.differences(have, want)}
    if any(part.may_have_been_reset(have) for part, (have, _) in states.items()):
        changing.add(AFTER_RESET)
    steps = [Step(part, have, want, part.actions(part.sure_of(have, changing), want))
             for part, (have, want) in states.items()]
    return [step for step in steps if step.actions]


@contextmanager
def _signals_noted() -> Iterator[list[int]]:
    """Let a signal end the work between two actions, and not end the way back at all."""
    caught: list[int] = []
    old = [signal.signal(number, lambda got, _: caught.append(got)) for number in ENDING_SIGNALS]
    try:
        yield caught
    finally:
        for number, handler in zip(ENDING_SIGNALS, old):
            signal.signal(number, handler)


def _restore(step: Step, report: Report) -> bool:
    """A command that failed may have done half its work, so this starts from what is there."""
    port, is_whole = step.part.port, True
    try:
        actions = step.part.actions(step.part.read(), step.before)
    except Failure as failure:
        report.error(port, f"could not go back: {failure}")
        return False
    for action in actions:
        try:
            action.do()
            report.undone(port, action.text)
        except Failure as failure:
            report.error(port, f"could not go back: {failure}")
            is_whole = False
    return is_whole


def _roll_back(begun: Sequence[Step], report: Report) -> None:
    """This goes in the same order as the work, as firmware may take the marks from DCB."""
    if all([_restore(step, report) for step in begun]):
        report.error(None, "everything is as it was before")
    else:
        report.error(None, "some settings may have changed; see 'bnxt_re-setup show'")


def _carry_out(steps: Sequence[Step], report: Report, on_new_dscp: Callable[[Port], None]) -> None:
    with _signals_noted() as caught:
        for count, step in enumerate(steps, 1):
            try:
                for action in step.actions:
                    if caught:
                        raise Failure(f"stopped by {signal.Signals(caught[0]).name}")
                    action.do()
                    report.action(step.part.port, action.text)
            except Failure as failure:
                report.error(step.part.port, str(failure))
                _roll_back(steps[:count], report)
                return
            if isinstance(step.part, RdmaCm) and step.before.tos >> 2 != step.after.tos >> 2:
                on_new_dscp(step.part.port)


def apply(goals: dict[Port, Settings], report: Report, dry_run: bool,
          on_new_dscp: Callable[[Port], None]) -> None:
    """The function is called as soon as rdma_cm gives a port's connections another DSCP."""
    steps = []
    for port, goal in goals.items():
        try:
            steps += _plan(port, goal, report, dry_run)
        except Failure as failure:
            report.error(port, str(failure))
    if report.has_failed:
        report.error(None, "nothing was changed")
    elif dry_run:
        for step in steps:
            for action in step.actions:
                report.action(step.part.port, action.text)
    else:
        _carry_out(steps, report, on_new_dscp)
