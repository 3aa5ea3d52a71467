# SPDX-License-Identifier: GPL-2.0
"""What is in force on a port, as data and as a table."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import Any

from . import keys
from .congestion import FILES, Congestion
from .dcb import listed
from .mistakes import path_mtu
from .survey import Survey

CONGESTION_KEYS = (*Congestion.KEYS, *keys.READ_ONLY)
LABEL_WIDTH, LINE_WIDTH = 14, 80


def as_data(seen: Survey) -> dict[str, Any]:
    link, pause, classes = seen.link, seen.pause, seen.classes
    return {
        "link": link and {"up": link.is_up, "carrier": link.has_carrier, "mtu": link.mtu,
                          "path_mtu": path_mtu(link.mtu)},
        "pause": pause and {"rx": pause.rx, "tx": pause.tx, "negotiated": pause.negotiated},
        "dcb": classes and {
            "host_may_set": classes.host_may_set, "pfc": classes.pfc, "ets": classes.ets._asdict(),
            "map": [entry._asdict() for entry in classes.entries]},
        "rdma_cm": seen.rdma_cm and seen.rdma_cm._asdict(),
        "congestion": seen.congestion or None,
    }


def _rows(seen: Survey) -> Iterator[tuple[str, str]]:
    if link := seen.link:
        state = "up" if link.has_carrier else "no carrier" if link.is_up else "down"
        yield "link", f"{state}, MTU {link.mtu} ({path_mtu(link.mtu)} for RoCE)"
    if seen.pause:
        yield "pause", str(seen.pause)
    if classes := seen.classes:
        yield "DCB", "set by the host" if classes.host_may_set else "set by firmware's agent"
        yield "PFC", f"priority {listed(classes.pfc)}" if classes.pfc else "off"
        for index, row in enumerate(classes.ets.rows()):
            yield "" if index else "classes", row
        yield "priorities", listed(classes.entries)
    if seen.rdma_cm:
        version, tos = seen.rdma_cm
        yield "rdma_cm", f"RoCE v{version}, ToS {tos} (DSCP {tos >> 2})"
    for label, are_marks in (("marks", True), ("congestion", False)):
        if pairs := [f"{key}={value}" for key, value in seen.congestion.items()
                     if (key in FILES) == are_marks]:
            yield label, " ".join(pairs)


def as_lines(seen: Survey) -> list[str]:
    return [line for label, text in _rows(seen)
            for line in textwrap.wrap(text, LINE_WIDTH,
                                      initial_indent=f"  {label}".ljust(LABEL_WIDTH),
                                      subsequent_indent=" " * LABEL_WIDTH)]
