# SPDX-License-Identifier: GPL-2.0
"""Show the counters of Broadcom RoCE adapters as they move: errors first, each with its meaning."""

from __future__ import annotations

import argparse
import configparser
import itertools
import json
import math
import shutil
import signal
import sys
import textwrap
import time
from pathlib import Path
from typing import Iterator, NamedTuple

from bnxt_re import devices
from bnxt_re.version import version

MEANINGS = Path(__file__).resolve().parent.parent / "counters.ini"
GAUGE_UNITS = ("objects", "flag", "register")
KINDS = ("error", "count", "gauge")
CLEAR_SCREEN = "\033[H\033[J"

Sample = dict[str, int]


class Entry(NamedTuple):
    """What counters.ini says of one quantity."""
    names: tuple[str, ...]
    unit: str = "events"
    source: str = ""
    functions: str = ""
    meaning: str = "Not in the manual"
    note: str = ""
    check: str = ""
    freebsd: str = ""

    @property
    def kind(self) -> str:
        if self.check:
            return "error"
        return "gauge" if self.unit in GAUGE_UNITS else "count"


class Row(NamedTuple):
    name: str
    entry: Entry
    value: int
    rate: float | None      # a second; None if there is no earlier value to compare with


def read_meanings() -> dict[str, Entry]:
    data = configparser.ConfigParser(interpolation=None)
    data.read_string(MEANINGS.read_text().replace("`", ""))
    entries = {}
    for names in data.sections():
        if not names.startswith(("port:", "device:")):
            fields = {key: " ".join(value.split()) for key, value in data[names].items()}
            entry = Entry(tuple(names.split(", ")), **fields)
            entries.update(dict.fromkeys(entry.names, entry))
    return entries


def sample(device: str) -> Sample:
    values = {}
    for directory in ("ports/1/hw_counters", "hw_counters"):
        try:
            paths = list((devices.INFINIBAND / device / directory).iterdir())
        except OSError:
            continue
        for path in paths:
            if path.name != "lifespan" and (text := devices.read(path)):
                values[path.name] = int(text)
    return values


def compare(entries: dict[str, Entry], before: Sample, now: Sample, seconds: float) -> list[Row]:
    """Errors first, and within a kind the fastest first."""
    rows = []
    for name, value in now.items():
        entry = entries.get(name) or Entry((name,))
        rate = (value - before[name]) / seconds if name in before else None
        # A count goes back when the driver is loaded anew.
        if rate and rate < 0 and entry.kind != "gauge":
            rate = None
        rows.append(Row(name, entry, value, rate))
    return sorted(rows, key=lambda row: (KINDS.index(row.entry.kind), -abs(row.rate or 0),
                                         row.entry.names, row.entry.names.index(row.name)))


def watch(args: argparse.Namespace, entries: dict[str, Entry]) -> Iterator[dict[str, list[Row]]]:
    def sample_all() -> dict[str, tuple[float, Sample]]:
        names = args.devices or [device.name for device in devices.present()]
        return {name: (time.monotonic(), sample(name)) for name in names}

    before = sample_all()
    while True:
        time.sleep(args.interval)
        now = sample_all()
        report = {}
        for name, (when, values) in now.items():
            earlier, earlier_values = before.get(name, (0.0, {}))
            report[name] = compare(entries, earlier_values, values, when - earlier)
        yield report
        before = now


def scaled(number: float) -> str:
    for prefix in ("", "k", "M", "G"):
        if abs(number) < 999.95:
            return f"{number:.1f}{prefix}"
        number /= 1000
    return f"{number:.1f}T"


def table(device: str, rows: list[Row], everything: bool) -> Iterator[str]:
    """One name for each quantity. An error stays in view after it has stopped."""
    quantities: dict[Entry, Row] = {}
    for row in rows:
        if everything or row.rate or (row.value and row.entry.kind == "error"):
            quantities.setdefault(row.entry, row)
    yield f"{device:<27} {'per second':>10} {'total':>15}"
    for row in quantities.values():
        mark = "!" if row.entry.kind == "error" and row.value else " "
        rate = scaled(row.rate) if row.rate else "-"
        yield f"{mark} {row.name:<25} {rate:>10} {row.value:>15}  {row.entry.meaning}"
    if not quantities:
        yield "  no errors, and nothing is moving" if rows else "  the device is gone"
    yield ""


def show_text(report: dict[str, list[Row]], everything: bool, live: bool) -> None:
    lines = [line for device, rows in report.items() for line in table(device, rows, everything)]
    lines = lines or ["There is no device at the moment."]
    if live:
        width, height = shutil.get_terminal_size()
        if len(lines) >= height:
            lines[height - 2:] = ["... and more: name a device, or use -n 1"]
        lines = [line[:width] for line in lines]
        print(CLEAR_SCREEN, end="")
    print("\n".join(lines), flush=True)


def show_json(report: dict[str, list[Row]]) -> None:
    shown = {
        device: {row.name: {"value": row.value, "rate": row.rate, "kind": row.entry.kind,
                            "unit": row.entry.unit, "meaning": row.entry.meaning} for row in rows}
        for device, rows in report.items()
    }
    print(json.dumps({"time": time.time(), "devices": shown}), flush=True)


def explain(entry: Entry) -> None:
    print(f"{', '.join(entry.names)} ({entry.unit}; source: {entry.source}; "
          f"functions: {entry.functions})")
    parts = (f"{entry.meaning}.", entry.note, entry.check and f"Check: {entry.check}",
             entry.freebsd and f"FreeBSD: {entry.freebsd}.")
    print(textwrap.fill(" ".join(filter(None, parts)), initial_indent="  ", subsequent_indent="  "))


def parse_arguments(entries: dict[str, Entry]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", metavar="DEVICE", help="default: every adapter")
    parser.add_argument("-i", "--interval", type=float, default=2, metavar="SECONDS",
                        help="between reports (default 2; traffic is updated once a second)")
    parser.add_argument("-n", "--count", type=int, help="stop after this many reports")
    parser.add_argument("-a", "--all", action="store_true", help="also counters that stand still")
    parser.add_argument("-j", "--json", action="store_true",
                        help="a line of JSON for each report, with every counter")
    parser.add_argument("--version", action="version",
                        version="%(prog)s " + version())
    parser.add_argument("-e", "--explain", metavar="COUNTER",
                        help="say what a counter means and what to check")
    args = parser.parse_args()

    if not (math.isfinite(args.interval) and 0 < args.interval <= 86400):
        parser.error("the interval must be more than 0 seconds, and at most a day")
    if args.count is not None and not 0 < args.count <= sys.maxsize:
        parser.error("the count must be 1 or more")
    if args.explain is not None:
        if args.explain not in entries:
            parser.error(f"there is no counter named '{args.explain}'")
        return args
    present = devices.present()
    if not present:
        sys.exit(f"bnxt_re-stat: {devices.NONE_PRESENT}")
    try:
        args.devices = [devices.find(name, present).name for name in args.devices]
    except devices.NoSuchDevice as error:
        parser.error(str(error))
    return args


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    entries = read_meanings()
    args = parse_arguments(entries)
    if args.explain:
        explain(entries[args.explain])
        return
    for report in itertools.islice(watch(args, entries), args.count):
        if args.json:
            show_json(report)
        else:
            show_text(report, args.all, live=sys.stdout.isatty() and args.count is None)
