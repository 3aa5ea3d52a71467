# SPDX-License-Identifier: GPL-2.0
"""Put a report on a terminal or in a log."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterable, Mapping

CLEAR_SCREEN = "\033[H\033[J"


def scaled(rate: float | None) -> str:
    if not rate:
        return "-"
    for prefix in ("", "k", "M", "G"):
        if abs(rate) < 999.95:
            return f"{rate:.1f}{prefix}"
        rate /= 1000
    return f"{rate:.1f}T"


def printable(text: str) -> str:
    """Any user can name a process, and must not steer root's terminal with that name."""
    return "".join(char if char.isprintable() else "?" for char in text)


def show_text(report: Iterable[str], live: bool) -> None:
    lines = [printable(line) for line in report] or ["There is no device at the moment."]
    if live:
        width, height = shutil.get_terminal_size()
        if len(lines) >= height:
            lines[height - 2:] = ["... and more: name a device, or use -n 1"]
        lines = [line[:width] for line in lines]
        print(CLEAR_SCREEN, end="")
    print("\n".join(lines), flush=True)


def show_json(devices: Mapping[str, object]) -> None:
    print(json.dumps({"time": time.time(), "devices": devices}), flush=True)
