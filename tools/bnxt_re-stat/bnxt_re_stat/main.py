# SPDX-License-Identifier: GPL-2.0
"""Show the counters of Broadcom RoCE adapters as they move: errors first, each with its meaning."""

from __future__ import annotations

import argparse
import math
import signal
import sys
from pathlib import Path

from bnxt_re import devices, names
from bnxt_re.devices import Device
from bnxt_re.version import version

from . import prometheus, rdma, watch
from .meanings import Entry, Meanings

DEFAULT_INTERVAL = 2.0


class BadArgument(Exception):
    """Its text is a whole message for the user."""


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", metavar="DEVICE",
                        help="an RDMA device, its interface or its PCI address (default: all)")
    parser.add_argument("-i", "--interval", type=float, metavar="SECONDS",
                        help="between reports (default 2; traffic is updated once a second)")
    parser.add_argument("-n", "--count", type=int, help="stop after this many reports")
    parser.add_argument("-a", "--all", action="store_true",
                        help="also counters that stand still, or with --qps, every row")
    parser.add_argument("-j", "--json", action="store_true",
                        help="a line of JSON for each report, with every counter")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("-q", "--qps", action="store_true",
                      help="rank processes and QPs by retransmissions, with their peers")
    mode.add_argument("--vfs", action="store_true",
                      help="show each VF's traffic and CNPs, as its PF sees them")
    mode.add_argument("-p", "--prometheus", action="store_true",
                      help="print every counter once, in Prometheus's text format")
    mode.add_argument("-e", "--explain", metavar="COUNTER",
                      help="say what a counter means and what to check")
    mode.add_argument("-l", "--list", action="store_true", help="list the counters' names")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE",
                        help="with --prometheus, replace this file in one step")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version()}")
    return parser


def check_arguments(args: argparse.Namespace) -> None:
    if args.interval is not None and not (math.isfinite(args.interval)
                                          and 0 < args.interval <= 86400):
        raise BadArgument("the interval must be more than 0 seconds, and at most a day")
    if args.count is not None and not 0 < args.count <= sys.maxsize:
        raise BadArgument("the count must be 1 or more")
    if args.output and not args.prometheus:
        raise BadArgument("--output needs --prometheus")
    if args.prometheus and (args.json or args.interval or args.count not in (None, 1)):
        raise BadArgument("--prometheus prints once, in its own format, so it can't take --json, "
                          "--interval or --count")


def find_counter(typed: str, meanings: Meanings) -> Entry:
    """An operator may come with the name from sysfs, from FreeBSD or from a dashboard."""
    known = {name: entry for entry in meanings.entries()
             for name in (entry.freebsd, prometheus.metric_name(entry)) if name} | meanings
    if name := names.match(typed, known):
        return known[name]
    near = names.nearest(typed, known)
    hint = f"did you mean {known[near].name!r}?" if near else "--list shows them"
    raise BadArgument(f"there is no counter named {typed!r}; {hint}")


def find_devices(typed: list[str], meanings: Meanings) -> list[Device]:
    present = devices.present()
    found = []
    for name in typed:
        try:
            # A bond's device also goes by its second port.
            chosen = devices.find(name, devices.with_second_ports(present))
            found.append(next(device for device in present if device.name == chosen.name))
        except devices.NoSuchDevice as error:
            if names.match(name, meanings):
                raise BadArgument(f"{name!r} is a counter; try --explain {name}") from error
            raise BadArgument(str(error)) from error
    return list(dict.fromkeys(found))


def export(args: argparse.Namespace, meanings: Meanings) -> None:
    """With no device this still writes, or the collector would go on serving the last values."""
    content = prometheus.exposition(find_devices(args.devices, meanings) or devices.present(),
                                    meanings)
    if not args.output:
        sys.stdout.buffer.write(content)
        return
    try:
        prometheus.replace_file(args.output, content)
    except OSError as error:
        sys.exit(f"bnxt_re-stat: cannot write {args.output}: {error.strerror}")


def report(args: argparse.Namespace, meanings: Meanings) -> None:
    if not devices.present():
        sys.exit(f"bnxt_re-stat: {devices.NONE_PRESENT}")
    options = watch.Options(find_devices(args.devices, meanings),
                            args.interval or DEFAULT_INTERVAL, args.count, args.all, args.json)
    # A reader that leaves must raise an exception, so that bindings are undone.
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    run = watch.watch_qps if args.qps else watch.watch_vfs if args.vfs else watch.watch_ports
    run(options, meanings)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    parser = make_parser()
    args = parser.parse_intermixed_args()
    meanings = Meanings()
    try:
        check_arguments(args)
        if args.explain is not None:
            print(find_counter(args.explain, meanings).explanation())
        elif args.list:
            for entry in meanings.entries():
                print(f"{entry.name:<25} {entry.meaning}")
        elif args.prometheus:
            export(args, meanings)
        else:
            report(args, meanings)
    except BadArgument as error:
        parser.error(str(error))
    except rdma.Failure as failure:
        sys.exit(f"bnxt_re-stat: {failure}")
