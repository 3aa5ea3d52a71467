# SPDX-License-Identifier: GPL-2.0
"""Read the file into sections of settings, each of which remembers its line."""

from __future__ import annotations

import configparser
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bnxt_re import names

from . import keys

DEFAULT_PATH = Path("/etc/bnxt_re.conf")
# A file without a "format" line has format 1, in every release.
NEWEST_FORMAT = 1
LONGEST = 1 << 20
# The kernel gives no interface either name.
FOR_ALL = ("all", "default")
PCI_ADDRESS = re.compile(r"([0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
# What the kernel allows in the name of an interface or of an RDMA device
NAME = re.compile(r"[^\s/:]{1,63}")
QUOTES = "\"'\u2018\u2019\u201c\u201d"


class BadFile(Exception):
    """Its arguments are whole messages, one for each fault."""


class Setting(NamedTuple):
    value: int
    where: str              # FILE:LINE
    for_all: bool           # it is in the section for all devices
    implied: bool = False   # the line asks for it only by way of another key


Settings = dict[str, Setting]


class Section(NamedTuple):
    name: str
    where: str
    settings: Settings


class Conf(NamedTuple):
    for_all: Settings
    sections: Sequence[Section] = ()


class _LineParser(configparser.ConfigParser):
    """configparser keeps no line numbers, so it is given one line at a time.

    That also keeps it from taking an indented line for the rest of the value before.
    """

    # configparser's own pattern would drop whatever follows the bracket.
    SECTCRE = re.compile(r"\[(?P<header>[^]]+)\]\s*([#;].*)?$")
    OUTER = "\0"

    def __init__(self) -> None:
        super().__init__(interpolation=None, default_section=self.OUTER * 2)

    def split(self, line: str) -> tuple[str, str | None]:
        """Return a key and its value, or a section's name and None."""
        self.clear()
        try:
            self.read_string(f"[{self.OUTER}]\n{line}")
        except configparser.Error:
            raise ValueError(f"expected 'KEY = VALUE' or '[DEVICE]', not {line!r}") from None
        if line.startswith("["):
            if len(self.sections()) < 2:
                raise ValueError(f"expected '[DEVICE]' on a line of its own, not {line!r}")
            return self.sections()[1].strip().strip(QUOTES), None
        return self.items(self.OUTER)[0]


def _section_name(typed: str) -> str:
    if PCI_ADDRESS.fullmatch(typed.lower()):
        return typed.lower() if typed.count(":") == 2 else f"0000:{typed.lower()}"
    if not NAME.fullmatch(typed) or not typed.isprintable() or "*" in typed:
        raise ValueError(f"a section is 'all', one interface or one PCI address, not {typed!r}")
    return typed


def _key(typed: str) -> str:
    key = re.sub(r"[-\s]+", "_", typed)
    if key in keys.READ_ONLY:
        raise ValueError(f"{key} is firmware's to choose, and can't be set")
    if key not in keys.KEYS and key not in keys.ALIASES:
        raise ValueError(f"unknown key {typed!r}{names.suggestion(key, keys.KEYS)}")
    return keys.ALIASES.get(key, key)


def _value(key: str, typed: str) -> int:
    typed = re.split("[#;]", typed)[0].strip()
    try:
        return keys.KEYS[key](typed.strip(QUOTES).lower())
    except ValueError as wanted:
        raise ValueError(f"{key} takes {wanted}, not {typed!r}") from None


class _Reader:
    def __init__(self) -> None:
        self.for_all: Settings = {}
        self.sections: dict[str, Section] = {}
        self._current = self.for_all
        self._parser = _LineParser()

    def take(self, line: str, where: str) -> None:
        name, value = self._parser.split(line)
        if value is None:
            self._enter(name, where)
        else:
            key = _key(name)
            self._set(key, Setting(_value(key, value), where, self._current is self.for_all))

    def _enter(self, typed: str, where: str) -> None:
        if typed.lower() in FOR_ALL:
            self._current = self.for_all
            return
        # If the name is bad, the lines below it must not seem to repeat those above.
        self._current = {}
        name = _section_name(typed)
        self._current = self.sections.setdefault(name, Section(name, where, {})).settings

    def _set(self, key: str, setting: Setting) -> None:
        # Nothing else in such a file can be judged, so this is the only complaint.
        if key == "format" and setting.value > NEWEST_FORMAT:
            raise BadFile(f"{setting.where}: format {setting.value} needs a newer bnxt_re-setup; "
                          f"this one reads format {NEWEST_FORMAT}")
        first = self._current.setdefault(key, setting)
        if first.value != setting.value:
            raise ValueError(f"{key} has another value in the same section, at {first.where}")


def parse(text: str, file: str) -> Conf:
    if "\0" in text or len(text) > LONGEST:
        raise BadFile(f"{file}:1: this is not a short text file; save it as UTF-8")
    reader, faults = _Reader(), []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            if line and line[0] not in "#;":
                reader.take(line, f"{file}:{number}")
        except ValueError as fault:
            faults.append(f"{file}:{number}: {fault}")
    if faults:
        raise BadFile(*faults)
    return Conf(reader.for_all, list(reader.sections.values()))


def load(path: Path) -> Conf:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return parse(file.read(LONGEST + 1), str(path))
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}") from None
