# SPDX-License-Identifier: GPL-2.0
"""Turn readings of the QPs' counters into rows, with whatever retransmits most at the top."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .rdma import Counter, CounterId, Owner, Qp

# Each of these events makes a requester send again.
RETRANSMISSIONS = ("to_retransmits", "seq_err_naks_rcvd", "rnr_naks_rcvd", "missing_resp")
# What else may explain a slow QP
OTHER_TROUBLE = ("rx_out_of_buffer", "oos_drop_count", "dup_req", "rx_cnp_pkts",
                 "rx_ecn_marked_pkts")
PACKETS = "tx_roce_only_pkts"


def retransmissions(counts: Mapping[str, int]) -> int:
    return sum(counts.get(name, 0) for name in RETRANSMISSIONS)


def trouble(counts: Mapping[str, int]) -> tuple[int, int]:
    """Something to sort by"""
    return retransmissions(counts), sum(counts.get(name, 0) for name in OTHER_TROUBLE)


def added(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: collections.Counter[str] = collections.Counter()
    for each in counts:
        total.update(each)
    return dict(total)


class Row(NamedTuple):
    """The QPs of one counter, or of one process"""
    qps: tuple[Qp, ...]
    totals: dict[str, int]
    gains: dict[str, int]       # since the last reading

    @property
    def owners(self) -> tuple[Owner, ...]:
        """An operator's counter, as of auto mode by type, may span processes."""
        return tuple(sorted({qp.owner for qp in self.qps}, key=str))

    @property
    def counts_retransmissions(self) -> bool:
        """Where firmware retransmits for the chip, it counts that only for the whole port."""
        return any(name in self.totals for name in RETRANSMISSIONS)

    @property
    def main_trouble(self) -> str | None:
        for names in (RETRANSMISSIONS, OTHER_TROUBLE):
            for counts in (self.gains, self.totals):
                name = max(names, key=lambda name: counts.get(name, 0))
                if counts.get(name):
                    return name
        return None


def ranked(rows: Iterable[Row]) -> list[Row]:
    def worst_first(row: Row) -> list[int]:
        now, ever = trouble(row.gains), trouble(row.totals)
        return [-now[0], -ever[0], -now[1], -ever[1], -row.gains.get(PACKETS, 0), row.qps[0].number]

    return sorted(rows, key=worst_first)


class Ranking:
    def __init__(self) -> None:
        self._rows: dict[CounterId, Row] = {}
        # A process keeps the counts of its counters that are gone.
        self._process_totals: dict[tuple[Owner, ...], dict[str, int]] = {}
        self.qps: list[Row] = []
        self.processes: list[Row] = []

    def update(self, qps: Mapping[int, Qp], counters: Iterable[Counter]) -> None:
        rows = {}
        for counter in counters:
            # A QP that is newer than the list of QPs waits for the next reading.
            if members := tuple(qps[number] for number in counter.qps if number in qps):
                before = self._rows[counter.id].totals if counter.id in self._rows else {}
                gains = {name: max(value - before.get(name, 0), 0)
                         for name, value in counter.counts.items()}
                rows[counter.id] = Row(members, counter.counts, gains)
        # A listing skips some counters while others vanish, so keep a row while its QP lives.
        self._rows = {key: row for key, row in self._rows.items()
                      if row.qps[0].number in qps} | rows
        self.qps = ranked(rows.values())
        self.processes = ranked(self._by_process())
        self._process_totals = {row.owners: row.totals for row in self.processes}

    def _by_process(self) -> Iterable[Row]:
        groups: dict[tuple[Owner, ...], list[Row]] = {}
        for row in self.qps:
            groups.setdefault(row.owners, []).append(row)
        for owners, rows in groups.items():
            gains = added(row.gains for row in rows)
            totals = (added([self._process_totals[owners], gains])
                      if owners in self._process_totals else added(row.totals for row in rows))
            yield Row(tuple(qp for row in rows for qp in row.qps), totals, gains)
