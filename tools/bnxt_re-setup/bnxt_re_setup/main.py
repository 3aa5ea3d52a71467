# SPDX-License-Identifier: GPL-2.0
"""Set up lossless RoCE on Broadcom adapters from /etc/bnxt_re.conf, and check it."""

from __future__ import annotations

import argparse
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bnxt_re import devices
from bnxt_re.version import version

from . import conf, goal, lag, nvme, show, system
from .apply import apply
from .check import check
from .conf import BadFile, Conf, Settings
from .mistakes import Mistake
from .parts import lost_on_vf
from .port import Port
from .report import ERROR, PROGRAM, WARNING, Finding, Report
from .survey import survey

FAILED, BAD_INPUT = 1, 2
EPILOG = """\
commands:
  apply  put the file into force; if any of it fails, undo the rest
  show   print what is in force
  check  compare that with the file, and look for common mistakes

A file with the one line "lossless = on" gives RoCE priority 3 with PFC and
DSCP 26, and CNPs priority 7 and DSCP 48. See bnxt_re.conf(5)."""

Goals = dict[Port, Settings]


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=PROGRAM, description=__doc__, epilog=EPILOG,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("command", choices=("apply", "show", "check"))
    add("devices", nargs="*", metavar="DEVICE", default=[],
        help="an RDMA device, interface or PCI address (default: all)")
    add("-c", "--config", type=Path, metavar="FILE", help=f"read FILE, not {conf.DEFAULT_PATH}")
    add("-n", "--dry-run", action="store_true", help="print what apply would do, and do nothing")
    add("-j", "--json", action="store_true", help="print one JSON object")
    add("--hotplug", action="store_true",
        help="for udev and systemd: report to syslog, and pass over a DEVICE that isn't there")
    add("--version", action="version", version=f"{PROGRAM} {version()}")
    return parser.parse_intermixed_args(argv)


def _read_conf(args: argparse.Namespace, report: Report) -> Conf:
    if not args.config and not os.path.lexists(conf.DEFAULT_PATH):
        report.warning(None, f"there is no {conf.DEFAULT_PATH}, so nothing is asked for; "
                       "see bnxt_re.conf(5)", "no_file")
        return Conf({})
    loaded = conf.load(args.config or conf.DEFAULT_PATH)
    goal.validate(loaded)
    return loaded


def _choose(args: argparse.Namespace, present: Sequence[devices.Device]) -> set[str]:
    """Return PCI addresses. An interface's event may well come before its RDMA device."""
    if args.hotplug and args.devices:
        names = {device.name for device in present if set(device.aliases) & set(args.devices)}
        return {device.pci for device in present if device.name in names}
    if not present and not args.hotplug:
        raise devices.NoSuchDevice(devices.NONE_PRESENT)
    # The two ports of a bond's device are set up together.
    names = {device.name for device in
             [devices.find(typed, present) for typed in args.devices] or present}
    named = {device.pci for device in present if device.name in names}
    # A VF would drop out of its PF's class if only the PF got a new DSCP.
    return named | {device.pci for device in present if named & set(Port(device).pf_aliases())}


@contextmanager
def _holding(addresses: set[str]) -> Iterator[None]:
    """Readers lock too: to read rdma_cm's settings, they make and remove its directory."""
    with ExitStack() as locks:
        for pci in sorted(addresses) if system.is_root() else ():
            locks.enter_context(system.locked(pci))
        yield


def _show(ports: Sequence[Port], report: Report) -> None:
    for port in ports:
        seen, subject = survey(port, show.CONGESTION_KEYS), report.about(port)
        subject.state, subject.lines = show.as_data(seen), show.as_lines(seen)
        for gap in seen.gaps:
            report.warning(port, gap, "unreadable")


def _agreement(its_goal: Settings, found: Sequence[Mistake]) -> str:
    if not its_goal or goal.is_on(its_goal, "ignore"):
        return "the file asks nothing of it"
    if any(mistake.code in ("left_out", "unreadable") for mistake in found):
        return "agrees with the file, but for what is left out or can't be read"
    return "agrees with the file"


def _check(file: Conf, goals: Goals, report: Report) -> None:
    for port, its_goal in goals.items():
        found = [*check(port, its_goal), *lag.mistakes(file)]
        for code, text, is_error in found:
            report.add(port, Finding(ERROR if is_error else WARNING, code, text))
        if any(mistake.code == "mismatch" for mistake in found):
            report.about(port).lines.append("  differs from the file; run 'bnxt_re-setup apply'")
        elif not any(mistake.is_error for mistake in found):
            report.about(port).lines.append(f"  {_agreement(its_goal, found)}")


@contextmanager
def _minding_nvme(port: Port, report: Report) -> Iterator[None]:
    try:
        yield
    except system.Failure as failure:
        report.warning(port, f"NVMe may still have the old ToS: {failure}", "old_connection")


def _follow_new_tos(older: dict[Path, Port], report: Report, is_new_device: bool) -> None:
    """Those who connected between a device's arrival and its new ToS only lost a race with udev."""
    if is_new_device:
        nvme.await_connections(older)
    for controller, port in older.items():
        command = f"nvme reset /dev/{controller.name}"
        with _minding_nvme(port, report):
            if is_new_device and nvme.reconnect(controller):
                report.action(port, command)
            else:
                report.warning(port, f"{controller.name} keeps the old ToS until it reconnects: "
                               f"{command}", "old_connection")


def _apply(goals: Goals, report: Report, args: argparse.Namespace) -> None:
    older: dict[Path, Port] = {}

    def note_controllers(port: Port) -> None:
        with _minding_nvme(port, report):
            older.update(dict.fromkeys(nvme.controllers_on(port), port))

    apply(goals, report, args.dry_run, note_controllers)
    if not report.has_failed:
        _follow_new_tos(older, report, args.hotplug)
    if report.has_failed or args.hotplug:
        return
    for port, its_goal in goals.items():
        if not report.about(port).actions:
            report.about(port).lines.append("  nothing to change")
        # The commands have succeeded, so whatever is still amiss is only a warning.
        for code, text, _ in check(port, its_goal) if its_goal and not args.dry_run else ():
            report.warning(port, text, code)


def _present() -> list[devices.Device]:
    return devices.with_second_ports(devices.present())


def _serve(args: argparse.Namespace, file: Conf, chosen: set[str], report: Report) -> list[Port]:
    with _holding(chosen):
        # Names may have changed during the wait for the locks.
        everyone = [Port(device) for device in _present()]
        ports = [port for port in everyone if port.device.pci in chosen]
        if len(ports) < len(chosen) and not args.hotplug:
            raise system.Failure("a device has just gone, as in a reset; try again")
        goals = {port: goal.goal_of(file, port, everyone) for port in ports}
        for text in () if args.hotplug else goal.unused_sections(file, everyone):
            report.warning(None, text, "unused_section")
        for port in ports:
            report.about(port)
            for text in lost_on_vf(port, goal.own_settings(file, port, everyone)):
                report.warning(port, text)
        if args.command == "show":
            _show(ports, report)
        elif args.command == "check":
            _check(file, goals, report)
        else:
            _apply(goals, report, args)
    return ports


def _apply_lag(args: argparse.Namespace, file: Conf, port: Port, report: Report) -> None:
    """This comes last, as it ends connections and so can't be undone if something else fails."""
    action = lag.change(file)
    if not action:
        for code, text, _ in lag.mistakes(file):
            report.warning(port, text, code)
        return
    report.action(port, action.text)
    report.about(port).lines.clear()
    if args.dry_run:
        return
    before = set(_present())
    action.do()
    # New devices start without rdma_cm's settings. At a hotplug, udev is about to tell of them.
    if not args.hotplug and (new := {device.pci for device in set(_present()) - before}):
        _serve(args, file, new, report)


def _run(args: argparse.Namespace, report: Report) -> None:
    file = Conf({}) if args.command == "show" else _read_conf(args, report)
    present = _present()
    chosen = _choose(args, present)
    if args.command != "show" and not system.is_root():
        raise system.Failure(f"{args.command} needs root")
    for device in present:
        # Under the kernel's name, an interface would miss its section, or get another's.
        if args.hotplug and file.sections and device.pci in chosen:
            Port(device).await_name()
    ports = _serve(args, file, chosen, report)
    if args.command == "apply" and ports and not report.has_failed:
        _apply_lag(args, file, ports[0], report)


def main(argv: Sequence[str]) -> int:
    args, report, status = parse_arguments(argv), Report(), FAILED
    try:
        _run(args, report)
    except BadFile as bad:
        status = BAD_INPUT
        for fault in bad.args:
            report.error(None, fault, "bad_file")
    except devices.NoSuchDevice as error:
        status = BAD_INPUT if args.devices else FAILED
        report.error(None, str(error), "no_device")
    except system.Failure as failure:
        report.error(None, str(failure))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if args.hotplug:
        report.log()
    elif args.json:
        report.print_json()
    else:
        report.print_text(args.command == "check")
    return status if report.has_failed else 0
