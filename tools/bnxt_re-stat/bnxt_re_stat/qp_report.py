# SPDX-License-Identifier: GPL-2.0
"""The report of --qps: which processes and QPs retransmit, and to whom."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence

from bnxt_re.devices import Device

from . import rdma
from .binder import Binder
from .meanings import Meanings
from .ranking import PACKETS, Ranking, Row, retransmissions
from .rdma import Peer
from .screen import scaled

# How many rows are shown without --all
TOP_PROCESSES = 5
TOP_QPS = 10
HEADINGS = ("retransmits/s", "total", "packets/s", "mostly", "peer")
NUMBERS = {"QPs", *HEADINGS[:3]}
ONLY_BY_PORT = ("this adapter counts retransmissions only for the whole port, so the order is by "
                "drops and congestion")


def first_of(items: Iterable[object]) -> str:
    first, *rest = list(dict.fromkeys(items)) or ["-"]
    return f"{first} +{len(rest)}" if rest else str(first)


def endpoint(peer: Peer) -> str:
    host = f"[{peer.address}]" if peer.port and ":" in peer.address else peer.address
    return host + (f":{peer.port}" if peer.port else "") + (f" QP {peer.qp}" if peer.qp else "")


def columns(headings: Sequence[str], rows: Sequence[tuple[bool, Sequence[str]]]) -> Iterator[str]:
    """Each row comes with whether it is to be marked."""
    lines = [(False, headings), *rows]
    widths = [max(map(len, column)) for column in zip(*(cells for _, cells in lines))]
    for marked, cells in lines:
        padded = (cell.rjust(width) if heading in NUMBERS else cell.ljust(width)
                  for heading, width, cell in zip(headings, widths, cells))
        yield f"{'!' if marked else ' '} {'  '.join(padded)}".rstrip()


class QpReport:
    """Follows one PCI function, whose device may go and come back."""

    def __init__(self, meanings: Meanings) -> None:
        self._binder = Binder(meanings)
        self._ranking = Ranking()
        self._time = self._seconds = 0.0
        self._uncounted: list[int] = []
        self._current = False
        # What keeps the report from being whole
        self.problem = ""

    @property
    def has_counters(self) -> bool:
        return bool(self._binder.counters)

    def update(self, device: Device | None) -> None:
        """A failure costs one report: rdma fails, for one, while the device is being reset."""
        self._current, self._uncounted = False, []
        try:
            if not device:
                raise rdma.Failure("the device is gone")
            qps = rdma.qps(device.link)
            self._binder.update(device.link, qps)
        except rdma.Failure as failure:
            self.problem = str(failure)
            return
        now = time.monotonic()
        self._current, self._time, self._seconds = True, now, now - self._time
        self._ranking.update(qps, self._binder.counters)
        self._uncounted = [qp.number for qp in self._binder.uncounted()]
        by_port = any(not row.counts_retransmissions for row in self._ranking.qps)
        self.problem = "; ".join(filter(None, [self._binder.obstacle if self._uncounted else "",
                                               ONLY_BY_PORT if by_port else ""]))

    def release(self, device: Device) -> None:
        self._binder.release(device.link)

    def _figures(self, row: Row, peers: Iterable[str]) -> list[str]:
        return [scaled(retransmissions(row.gains) / self._seconds),
                str(retransmissions(row.totals)) if row.counts_retransmissions else "-",
                scaled(row.gains.get(PACKETS, 0) / self._seconds), row.main_trouble or "-",
                first_of(peers)]

    def _process_cells(self, row: Row) -> list[str]:
        return [first_of(row.owners), str(len(row.qps)),
                *self._figures(row, (qp.peer.address for qp in row.qps if qp.peer))]

    def _qp_cells(self, row: Row) -> list[str]:
        return [first_of(row.owners), first_of(qp.number for qp in row.qps),
                *self._figures(row, (endpoint(qp.peer) for qp in row.qps if qp.peer))]

    def text(self, name: str, everything: bool) -> Iterator[str]:
        yield name
        tables = (("QPs", self._ranking.processes, TOP_PROCESSES, self._process_cells),
                  ("QP", self._ranking.qps, TOP_QPS, self._qp_cells))
        for heading, rows, top, cells in tables:
            if rows and self._current:
                shown = rows if everything else rows[:top]
                yield from columns(("process", heading, *HEADINGS),
                                   [(retransmissions(row.totals) > 0, cells(row)) for row in shown])
                if len(shown) < len(rows):
                    yield f"  and {len(rows) - len(shown)} more, which --all shows"
                yield ""
        if self._uncounted:
            yield f"  QPs without a counter: {len(self._uncounted)}"
        if self.problem or not self._ranking.qps:
            yield f"  {self.problem or 'no QP is connected'}"
            yield ""

    def _row_json(self, row: Row) -> dict[str, object]:
        def figure(total: int, gain: int) -> dict[str, float]:
            return {"value": total, "rate": gain / self._seconds}

        return {
            "owners": [owner._asdict() for owner in row.owners],
            "qps": [{"qp": qp.number, "type": qp.type, "state": qp.state, "pid": qp.owner.pid,
                     "peer": qp.peer._asdict() if qp.peer else None} for qp in row.qps],
            "retransmits": figure(retransmissions(row.totals), retransmissions(row.gains))
            if row.counts_retransmissions else None,
            "mostly": row.main_trouble,
            "counters": {name: figure(total, row.gains.get(name, 0))
                         for name, total in row.totals.items()},
        }

    def json(self) -> dict[str, object]:
        ranking = self._ranking if self._current else Ranking()
        return {"by_process": [self._row_json(row) for row in ranking.processes],
                "by_qp": [self._row_json(row) for row in ranking.qps],
                "uncounted": self._uncounted, "problem": self.problem or None}
