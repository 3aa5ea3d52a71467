# SPDX-License-Identifier: GPL-2.0
"""Reading the model's traces, and finding where two of them differ.

A line is "ADAPTER KIND NAME FIELD=VALUE...", and "ADAPTER mark TEXT" starts a section. Within a
section, lines whose order does not depend on timing form a stream, and streams are compared.
"""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The drivers read these whenever a timer or a user says so.
COUNTER_QUERIES = ("QUERY_ROCE_STATS", "QUERY_ROCE_STATS_EXT", "CFA_FLOW_STATS")
# bnxt_en's own timers send these.
PERIODIC = ("PORT_QSTATS", "PORT_QSTATS_EXT", "PORT_PHY_QCFG")
# Here both adapters get doorbells at once, so chance decides which region is numbered first.
RACING = ("user mirror_flow",)


@dataclass(frozen=True)
class Event:
    what: str
    fields: dict[str, str]

    def __str__(self) -> str:
        return " ".join([self.what, *(f"{name}={value}" for name, value in self.fields.items())])

    def identity(self) -> str:
        """What two events must share to be compared field by field."""
        return str(self) if self.what.startswith("doorbell") else self.what

    def number(self, field: str) -> int:
        """The trace leaves out a field that is zero."""
        return int(self.fields.get(field, "0"), 0)


@dataclass(frozen=True)
class Difference:
    """One field of an event that both drivers caused, or an event that only one of them did."""

    section: str
    stock: Event | None
    ours: Event | None
    field: str = ""

    @property
    def event(self) -> Event:
        event = self.ours or self.stock
        assert event
        return event

    def values(self) -> tuple[int, int]:
        assert self.stock and self.ours
        return self.stock.number(self.field), self.ours.number(self.field)

    def __str__(self) -> str:
        if not self.stock or not self.ours:
            return f"{self.section}: only {'ours' if self.ours else 'stock'}: {self.event}"
        stock, ours = (event.fields.get(self.field, "0") for event in (self.stock, self.ours))
        return f"{self.section}: {self.event.what}: {self.field}: stock {stock}, ours {ours}"


Streams = dict[str, list[Event]]


def stream_of(section: str, event: Event) -> str:
    kind, _, name = event.what.partition(" ")
    queue = event.fields.get("queue")
    if kind in ("send", "entry") or kind == "doorbell" and name in ("sq", "push-start", "push-end"):
        return f"{queue} send"
    if event.what == "doorbell srq":
        return f"{queue} producer"
    if kind == "receive" or event.what == "doorbell rq":
        return f"{queue} receive"
    if queue:
        return f"{queue} notify"
    if name in COUNTER_QUERIES:
        return "counters"
    # The connection manager's handles come and go beside the program's own objects.
    if section.startswith("qp1") and name.endswith("_AH"):
        return name
    # rping frees its regions in one order while its exit frees them in the other.
    if section.startswith("qp1") and name == "DEALLOCATE_KEY":
        return "freed keys"
    # The core adds and deletes GIDs from a work queue.
    return "gids" if name.endswith("_GID") else "control"


def number_laps(events: list[Event], kind: str) -> None:
    """Tell each event of a kind how often its index had wrapped before it."""
    lap, last = 0, -1
    for event in events:
        if event.what.startswith(kind):
            lap += event.number("index") <= last
            last = event.number("index")
            event.fields["lap"] = str(lap)


def settle(streams: Streams) -> Streams:
    """Remove what timing decides.

    How many completions a poll finds, and so the number and indices of CQ doorbells, varies from
    run to run. The model checks each of them; here only the kinds that were used are compared.
    The same goes for the queries of counters.
    """
    for name, events in streams.items():
        if name.endswith("notify"):
            kinds = {(event.what, event.fields["page"]) for event in events}
            events[:] = [Event(what, {"page": page}) for what, page in sorted(kinds)]
        elif name.endswith("counters"):
            events[:] = sorted({str(event): event for event in events}.values(), key=str)
        elif name.endswith(("gids", "freed keys")):
            events.sort(key=str)
        elif name.endswith("send"):
            number_laps(events, "entry")
        elif name.endswith("producer"):
            number_laps(events, "doorbell")
    return streams


def read(path: Path) -> dict[str, Streams]:
    """Return a trace's sections. What precedes the first mark is left out."""
    sections: dict[str, Streams] = {}
    streams: Streams = defaultdict(list)
    section = ""
    for line in path.read_text().splitlines():
        if section in RACING:
            line = re.sub(r"(mr[AB])\d+", r"\1", line)
        adapter, kind, name, *words = line.split()
        if kind == "mark":
            section = " ".join([name, *words])
            streams = sections.setdefault(section, defaultdict(list))
        # An "hwrm" line only sums up the "request" before it.
        elif kind != "hwrm" and name not in PERIODIC:
            event = Event(f"{kind} {name}", dict(word.split("=", 1) for word in words))
            streams[f"{adapter} {stream_of(section, event)}"].append(event)
    return {name: settle(streams) for name, streams in sections.items()}


def compare_events(section: str, stock: list[Event], ours: list[Event]) -> Iterator[Difference]:
    kinds = [event.identity() for event in stock], [event.identity() for event in ours]
    matcher = difflib.SequenceMatcher(None, *kinds, autojunk=False)
    blocks = ([("equal", 0, len(stock), 0, len(ours))] if kinds[0] == kinds[1]
              else matcher.get_opcodes())
    for verdict, a_start, a_end, b_start, b_end in blocks:
        if verdict != "equal":
            yield from (Difference(section, event, None) for event in stock[a_start:a_end])
            yield from (Difference(section, None, event) for event in ours[b_start:b_end])
            continue
        for a, b in zip(stock[a_start:a_end], ours[b_start:b_end]):
            for field in {**a.fields, **b.fields}:
                if a.fields.get(field) != b.fields.get(field):
                    yield Difference(section, a, b, field)


def compare(section: str, stock: Streams, ours: Streams) -> Iterator[Difference]:
    for name in sorted({*stock, *ours}):
        yield from compare_events(section, stock.get(name, []), ours.get(name, []))
