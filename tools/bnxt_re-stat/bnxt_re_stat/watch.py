# SPDX-License-Identifier: GPL-2.0
"""Report at intervals, on devices that may be reset, renamed, added or removed meanwhile."""

from __future__ import annotations

import itertools
import math
import sys
import time
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from bnxt_re import devices
from bnxt_re.devices import Device

from . import rdma, screen, signals
from .meanings import Meanings
from .port_report import PortReport
from .qp_report import QpReport
from .vf_report import LONGEST_PAUSE, VfReport

Report = TypeVar("Report", PortReport, QpReport, VfReport)


class Options(NamedTuple):
    devices: Sequence[Device]       # none stands for whichever are present
    interval: float
    limit: int | None
    everything: bool
    json: bool


class Watch(Generic[Report]):
    def __init__(self, options: Options, new_report: Callable[[], Report],
                 find: Callable[[], Sequence[Device]] = devices.present) -> None:
        self._options = options
        self._find = find
        self._new_report: Callable[[], Report] = new_report
        # Both are by PCI address.
        self.reports: dict[str, Report] = {}
        self.names = {device.pci: device.name for device in options.devices}

    def update(self) -> None:
        present = {device.pci: device for device in self._find()}
        self.names = {pci: present[pci].name if pci in present else self.names[pci]
                      for pci in (self.names if self._options.devices else present)}
        for pci in {**self.reports, **self.names}:
            self.reports.setdefault(pci, self._new_report()).update(present.get(pci))

    def show(self) -> None:
        options = self._options
        if options.json:
            screen.show_json({name: self.reports[pci].json() for pci, name in self.names.items()})
        else:
            screen.show_text([line for pci, name in self.names.items()
                              for line in self.reports[pci].text(name, options.everything)],
                             live=sys.stdout.isatty() and options.limit is None)

    def repeat(self, updates: int = 1) -> None:
        """Update so many times for each report."""
        for _ in itertools.islice(itertools.count(), self._options.limit):
            for _ in range(updates):
                with signals.welcome():
                    time.sleep(self._options.interval / updates)
                self.update()
            with signals.welcome():
                self.show()


def watch_ports(options: Options, meanings: Meanings) -> None:
    watch = Watch(options, lambda: PortReport(meanings))
    with signals.held():
        watch.update()
        watch.repeat()


def with_second_pfs(chosen: Sequence[Device]) -> list[Device]:
    """The second PF of a bond has VFs of its own. It goes by its address, as it has no device."""
    return [each if each in chosen else each._replace(name=each.pci)
            for each in devices.with_second_ports(chosen)]


def watch_vfs(options: Options, meanings: Meanings) -> None:
    pfs = options.devices or [device for device in devices.present() if not device.is_vf]
    watch = Watch(options._replace(devices=with_second_pfs(pfs)), VfReport,
                  lambda: with_second_pfs(devices.present()))
    with signals.held():
        watch.update()
        if all(report.problem for report in watch.reports.values()):
            sys.exit("\n".join(f"bnxt_re-stat: {watch.names[pci]}: {report.problem}"
                               for pci, report in watch.reports.items()))
        watch.repeat(math.ceil(options.interval / LONGEST_PAUSE))


def release(reports: dict[str, QpReport]) -> None:
    problems = []
    for device in devices.present():
        try:
            if device.pci in reports:
                reports[device.pci].release(device)
        except rdma.Failure as failure:
            problems.append(f"bnxt_re-stat: {device.name}: cannot undo the bindings: {failure}")
    if problems:
        sys.exit("\n".join(problems))


def watch_qps(options: Options, meanings: Meanings) -> None:
    rdma.program()
    watch = Watch(options, lambda: QpReport(meanings))
    with signals.held():
        try:
            watch.update()
            problems = [f"bnxt_re-stat: {watch.names[pci]}: {report.problem}"
                        for pci, report in watch.reports.items() if report.problem]
            if problems and not any(report.has_counters for report in watch.reports.values()):
                sys.exit("\n".join(problems))
            watch.repeat()
        finally:
            release(watch.reports)
