# SPDX-License-Identifier: GPL-2.0
"""Bind the QPs that have no counter for as long as they are watched, and touch no other binding.

Firmware has few counters. Each process gets one first, and then each further QP while they last.
The rest of a process's QPs share one.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Sequence

from . import rdma, signals
from .meanings import Meanings
from .ranking import trouble
from .rdma import Counter, CounterId, Owner, Qp

DENIED = "binding a QP to a counter needs root"
UNSUPPORTED = "this firmware has no counters for single QPs (extended statistics contexts)"
NONE_GIVEN = "the driver gave no counter: the stock driver has none, or firmware has none left"
AUTO_MODE = "auto mode binds only user QPs that are made after it is set"
EXHAUSTED = "firmware has no more counters"


class Binder:
    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self._link = ""
        self._qps: dict[int, Qp] = {}
        self.counters: list[Counter] = []
        # Why the latest QP that was left without a counter got none
        self.obstacle = ""
        self._own: dict[int, CounterId] = {}
        # rdma doesn't tell which counter it has made. The next reading does.
        self._just_bound: set[int] = set()
        self._refused: set[Qp] = set()

    def update(self, link: str, qps: dict[int, Qp]) -> None:
        """Bind what is new, and read all counters."""
        self._link, self._qps = link, qps
        before = len(self.counters)
        self._read()
        # Ask again for a QP only if a counter has come free, or auto mode may have ended.
        if len(self.counters) < before or self.obstacle == AUTO_MODE:
            self._refused.clear()
        self._refused &= set(qps.values())
        if wanted := [qp for qp in self.uncounted() if qp not in self._refused]:
            self._cover(wanted)

    def uncounted(self) -> list[Qp]:
        bound = {number for counter in self.counters for number in counter.qps}
        return [qp for qp in self._qps.values() if qp.can_retransmit and qp.number not in bound]

    def release(self, link: str) -> None:
        """Undo every binding that is still ours. A listing skips some while others vanish."""
        self._link = link
        for last in (False, False, True):
            if not self._own and not self._just_bound:
                return
            self._read()
            ours = [(number, counter.id) for counter in self.counters for number in counter.qps
                    if self._own.get(number) == counter.id]
            if not ours:
                return
            errors = rdma.change([rdma.unbind_command(link, *pair) for pair in ours], persist=True)
            if last and any(errors):
                raise rdma.Failure(f"some QPs are still bound: {os.strerror(max(errors))}")

    def _read(self) -> None:
        self.counters = rdma.counters(self._link, self._meanings)
        self._own.update((number, counter.id) for counter in self.counters
                         for number in counter.qps if number in self._just_bound)
        self._just_bound.clear()

    def _cover(self, wanted: list[Qp]) -> None:
        served = self._own_counters()
        first_of = {qp.owner: qp for qp in reversed(wanted) if qp.owner not in served}
        firsts = sorted(first_of.values())
        others = sorted(set(wanted) - set(firsts))

        if not (unserved := self._bind(firsts)):
            others = self._bind_while_they_last(others)
        elif self.obstacle == EXHAUSTED and (evicted := self._free_counters(len(unserved) + 1)):
            # That is one more than is needed, as the driver may keep one for unbound QPs.
            others += evicted
            self._bind(unserved)
        self._read()
        if others:
            self._share(others)
            self._read()

        self._refused.update(self.uncounted())
        if self.obstacle == EXHAUSTED and not self.counters:
            self.obstacle = NONE_GIVEN

    def _own_counters(self) -> dict[Owner, list[Counter]]:
        """A process's first is the one to share: one that is shared already, or the quietest."""
        found: dict[Owner, list[Counter]] = {}
        for counter in sorted(self.counters,
                              key=lambda counter: (-len(counter.qps), trouble(counter.counts))):
            if counter.qps and all(self._own.get(number) == counter.id and number in self._qps
                                   for number in counter.qps):
                found.setdefault(self._qps[counter.qps[0]].owner, []).append(counter)
        return found

    def _try(self, qps: Sequence[Qp], homes: dict[Owner, CounterId], persist: bool) -> list[int]:
        errors: list[int] = []
        for start in range(0, len(qps), rdma.LONGEST_BATCH):
            signals.poll()
            batch = qps[start:start + rdma.LONGEST_BATCH]
            # Should rdma be cut short, any of them may have been bound.
            self._just_bound.update(qp.number for qp in batch)
            outcome = rdma.change([rdma.bind_command(self._link, qp.number, homes.get(qp.owner))
                                   for qp in batch], persist)
            self._just_bound -= {qp.number for index, qp in enumerate(batch)
                                 if index >= len(outcome) or outcome[index]}
            errors += outcome
            if any(outcome) and not persist:
                break
        # ENOENT only means that the QP has gone meanwhile.
        if error := next((error for error in errors if error not in (0, errno.ENOENT)), 0):
            self.obstacle = self._explain(error)
        return errors

    def _bind(self, qps: Sequence[Qp]) -> list[Qp]:
        """Give each a new counter. Return those that are still there and got none."""
        return [qp for qp, error in zip(qps, self._try(qps, {}, persist=True))
                if error not in (0, errno.ENOENT)]

    def _bind_while_they_last(self, qps: list[Qp]) -> list[Qp]:
        """Likewise, but stop asking at the first refusal."""
        while qps:
            errors = self._try(qps, {}, persist=False)
            if errors[-1] not in (0, errno.ENOENT):
                return qps[len(errors) - 1:]
            qps = qps[len(errors):]
        return []

    def _share(self, qps: Sequence[Qp]) -> None:
        homes = {owner: counters[0].id for owner, counters in self._own_counters().items()}
        self._try([qp for qp in qps if qp.owner in homes], homes, persist=True)

    def _free_counters(self, count: int) -> list[Qp]:
        """Unbind the quietest QPs whose processes have another counter, and return them."""
        spare = [counter for counters in self._own_counters().values() for counter in counters[1:]
                 if len(counter.qps) == 1]
        spare = sorted(spare, key=lambda counter: trouble(counter.counts))[:count]
        errors = rdma.change([rdma.unbind_command(self._link, counter.qps[0], counter.id)
                              for counter in spare], persist=True)
        return [self._qps[counter.qps[0]] for counter, error in zip(spare, errors) if not error]

    def _explain(self, error: int) -> str:
        if error == errno.EINVAL and rdma.binds_by_itself(self._link):
            return AUTO_MODE
        # The core turns whatever goes wrong with a new counter into ENOMEM.
        known = {errno.EPERM: DENIED, errno.EOPNOTSUPP: UNSUPPORTED, errno.ENOMEM: EXHAUSTED}
        return known.get(error, f"binding a QP to a counter failed: {os.strerror(error)}")
