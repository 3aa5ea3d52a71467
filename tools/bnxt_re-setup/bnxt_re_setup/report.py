# SPDX-License-Identifier: GPL-2.0
"""All that the commands have to say: collected as they work, and put out when they are done.

So a reader who has gone, as behind "| head", can't stop a change half way.
"""

from __future__ import annotations

import json
import sys
import syslog
from collections.abc import Iterator
from typing import Any, NamedTuple

from .port import Port

PROGRAM = "bnxt_re-setup"
ERROR, WARNING = "error", "warning"


class Finding(NamedTuple):
    level: str
    code: str
    text: str


class Subject:
    """What there is to say of one port, or of the file and the run as a whole."""

    def __init__(self) -> None:
        self.actions: list[str] = []
        self.undone: list[str] = []
        self.findings: list[Finding] = []
        self.state: dict[str, Any] = {}
        self.lines: list[str] = []

    def data(self) -> dict[str, Any]:
        return {**self.state, "actions": self.actions, "undone": self.undone,
                "findings": [finding._asdict() for finding in self.findings]}


def _printable(text: str) -> str:
    """An interface's name may hold any byte, and a container's owner chooses it."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


class Report:
    def __init__(self) -> None:
        self._general = Subject()
        self._ports: dict[Port, Subject] = {}

    def about(self, port: Port | None) -> Subject:
        return self._ports.setdefault(port, Subject()) if port else self._general

    def action(self, port: Port, text: str) -> None:
        self.about(port).actions.append(text)

    def undone(self, port: Port, text: str) -> None:
        self.about(port).undone.append(text)

    def add(self, port: Port | None, finding: Finding) -> None:
        findings = self.about(port).findings
        if finding.text not in (each.text for each in findings):
            findings.append(finding)

    def warning(self, port: Port | None, text: str, code: str = "left_out") -> None:
        self.add(port, Finding(WARNING, code, text))

    def error(self, port: Port | None, text: str, code: str = "failed") -> None:
        self.add(port, Finding(ERROR, code, text))

    @property
    def has_failed(self) -> bool:
        return any(finding.level == ERROR for subject in (self._general, *self._ports.values())
                   for finding in subject.findings)

    def _port_lines(self) -> Iterator[tuple[Port, str, str]]:
        for port, subject in self._ports.items():
            yield from ((port, "", f"  {text}") for text in subject.actions)
            yield from ((port, "", text) for text in subject.lines)
            yield from ((port, level, f"  {level}: {text}") for level, _, text in subject.findings)
            yield from ((port, "", f"  going back: {text}") for text in subject.undone)

    def print_text(self, findings_are_output: bool) -> None:
        """Findings are what check is asked for. For the other commands they are complaints."""
        complaints = sys.stdout if findings_are_output else sys.stderr
        last = None
        for port, level, text in self._port_lines():
            if level and not findings_are_output:
                print(_printable(f"{PROGRAM}: {port}: {text.lstrip()}"), file=complaints)
                continue
            if port is not last:
                print(_printable(f"{port}:"))
                last = port
            print(_printable(text), flush=True)
        for level, _, text in self._general.findings:
            prefix = "" if level == ERROR else f"{level}: "
            print(_printable(f"{PROGRAM}: {prefix}{text}"), file=sys.stderr)

    def print_json(self) -> None:
        print(json.dumps({
            "ok": not self.has_failed, "findings": self._general.data()["findings"],
            "devices": [{"name": port.device.name, "pci": port.device.pci,
                         "interface": port.device.interface or None, "vf": port.is_vf,
                         **subject.data()} for port, subject in self._ports.items()]}, indent=2))

    def log(self) -> None:
        """udev throws a program's output away."""
        priorities = {ERROR: syslog.LOG_ERR, WARNING: syslog.LOG_WARNING, "": syslog.LOG_INFO}
        syslog.openlog(PROGRAM, syslog.LOG_PID, syslog.LOG_DAEMON)
        for port, level, text in self._port_lines():
            syslog.syslog(priorities[level], _printable(f"{port}: {text.lstrip()}"))
        for level, _, text in self._general.findings:
            syslog.syslog(priorities[level], _printable(text))
