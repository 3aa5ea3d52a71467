# SPDX-License-Identifier: GPL-2.0
"""The figures that each group of measurements gives, and what is required of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

Values = Mapping[str, float]

# Of ten times as many objects, this much more work still counts as flat.
FLAT = 1.25


@dataclass(frozen=True)
class Row:
    """One line of the report."""

    title: str
    stock: str
    ours: str
    ratio: str
    required: str
    met: bool


class Figure(Protocol):
    """Something to report. A value that a guest did not give raises KeyError."""

    def row(self, chip: str, stock: Values, ours: Values) -> Row: ...


@dataclass(frozen=True)
class Share:
    """Ours may be some share of stock's at most."""

    name: str
    title: str
    share: float | None = None
    unit: int = 1

    def limits(self, chip: str) -> tuple[float | None, int | None]:
        return self.share, None

    def row(self, chip: str, stock: Values, ours: Values) -> Row:
        theirs, mine = stock[self.name], ours[self.name]
        share, most = self.limits(chip)
        required = [f"{share:.2f}"] if share else []
        required += [f"{most} at most"] if most else []
        met = (not share or mine <= share * theirs) and mine <= (most or math.inf)
        return Row(self.title, f"{theirs / self.unit:,.0f}", f"{mine / self.unit:,.0f}",
                   f"{mine / theirs:.2f}", ", ".join(required), met)


@dataclass(frozen=True)
class Verb(Share):
    """Instructions. P4 only has to be no worse than stock; P5 may also have a fixed limit."""

    share: float | None = 0.6
    most: int | None = None

    def limits(self, chip: str) -> tuple[float | None, int | None]:
        if chip == "p4":
            return 1, None
        return self.share, self.most if chip == "p5" else None


@dataclass(frozen=True)
class UserVerb:
    """Instructions in each provider, under our driver. Stock may have only the call `like` ours."""

    name: str
    title: str
    share: float
    like: str = ""

    def row(self, chip: str, stock: Values, ours: Values) -> Row:
        return Share(self.name, self.title, self.share).row(
            chip, {self.name: ours[f"stock.{self.like or self.name}"]},
            {self.name: ours[f"ours.{self.name}"]})


@dataclass(frozen=True)
class Flat:
    """Ours may not grow. The ratio is between its own two figures."""

    name: str
    title: str

    def row(self, chip: str, stock: Values, ours: Values) -> Row:
        def both(values: Values) -> str:
            return f"{values[f'{self.name}_few']:,.0f} > {values[f'{self.name}_many']:,.0f}"

        ratio = ours[f"{self.name}_many"] / ours[f"{self.name}_few"]
        return Row(self.title, both(stock), both(ours), f"{ratio:.2f}", f"{FLAT:.2f}",
                   ratio <= FLAT)


@dataclass(frozen=True)
class Never:
    """Ours must be 0."""

    name: str
    title: str

    def row(self, chip: str, stock: Values, ours: Values) -> Row:
        return Row(self.title, f"{stock[self.name]:.0f}", f"{ours[self.name]:.0f}", "", "none",
                   not ours[self.name])


def life(name: str, title: str, calls: float | None = None) -> list[Figure]:
    return [Share(f"{name}_commands", f"{title}: firmware commands", 1),
            Share(f"{name}_calls", f"{title}: allocator calls", calls),
            Share(f"{name}_bytes", f"{title}: bytes allocated")]


VERBS: list[Figure] = [
    Verb("write", "post_send, one write", 0.5, most=257),
    Verb("write_chain", "post_send, each of 16 writes", 0.5, most=185),
    Verb("recv", "post_recv, one", 0.5, most=184),
    Verb("poll_send", "poll_cq, each of 16 sends", 0.5, most=100),
    Verb("poll_empty", "poll_cq, empty", 0.5, most=111),
    Verb("notify", "req_notify_cq", 0.8, most=80),
    Verb("send", "post_send, one send"),
    Verb("send_ud", "post_send, one datagram"),
    Verb("read", "post_send, one read"),
    Verb("write_sges", "post_send, one write of 6 SGEs"),
    Verb("write_inline", "post_send, one inline write"),
    Verb("fast_reg", "map 16 pages, register, invalidate"),
    Verb("recv_chain", "post_recv, each of 16"),
    Verb("srq", "post_srq_recv, one"),
    Verb("srq_chain", "post_srq_recv, each of 16"),
    Verb("poll_one", "poll_cq, one send"),
    Verb("poll_recv", "poll_cq, each of 16 receives"),
    Verb("poll_srq", "poll_cq, each of 16 from an SRQ"),
    Verb("poll_ud", "poll_cq, each of 16 datagrams"),
    Verb("interrupt", "interrupt to completion handler"),
]

PROVIDER: list[Figure] = [
    UserVerb("write", "post_send, one write", 0.5),
    UserVerb("write_inline", "post_send, one inline write", 0.5),
    UserVerb("write_chain", "post_send, each of 16 writes", 0.5),
    UserVerb("send", "post_send, one send", 0.5),
    UserVerb("recv", "post_recv, one", 0.5),
    UserVerb("srq", "post_srq_recv, one", 0.5),
    UserVerb("poll_one", "poll_cq, one send", 0.6),
    UserVerb("poll_send", "poll_cq, each of 16 sends", 0.6),
    UserVerb("poll_recv", "poll_cq, each of 16 receives", 0.6),
    UserVerb("poll_srq", "poll_cq, each of 16 from an SRQ", 0.6),
    UserVerb("poll_empty", "poll_cq, empty", 0.6),
    UserVerb("wr_write", "no lock: ibv_wr_*, one write", 0.6, "write"),
    UserVerb("wr_write_inline", "no lock: ibv_wr_*, one inline write", 0.6, "write_inline"),
    UserVerb("wr_write_chain", "no lock: ibv_wr_*, each of 16", 0.6, "write_chain"),
    UserVerb("ex_poll_send", "no lock: extended CQ, each of 16", 1, "poll_send"),
    UserVerb("ex_poll_empty", "no lock: extended CQ, empty", 0.6, "poll_empty"),
]

OBJECTS = [*life("qp", "QP", calls=1 / 3), *life("cq", "CQ"), *life("mr_4k", "4 KiB MR"),
           *life("mr_2m", "2 MiB MR"), *life("mr_1g", "1 GiB MR")]

THREADS: list[Figure] = [Never("held_up", "commands that hold up another thread")]

GROWTH: list[Figure] = [
    Flat("more_qp", "make and destroy a QP"),
    Flat("more_mr", "make and destroy an MR"),
    Flat("find_cq", "interrupt to completion handler"),
    Flat("find_qp", "poll_cq, a QP's first completion"),
    Flat("qp_event", "modify a QP and get its event"),
    Flat("scrape", "read all counters"),
]

IDLE: list[Figure] = [Share("idle", "KiB for each adapter", 0.5, unit=1024)]
