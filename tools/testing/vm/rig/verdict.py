# SPDX-License-Identifier: GPL-2.0
"""Reading a finished run's logs for reasons to fail it."""

import re
import time
from pathlib import Path

KERNEL_TROUBLE = re.compile(
    r"WARNING: (CPU|.* at |possible|suspicious|inconsistent)|BUG:|kernel BUG|Oops|Kernel panic|"
    r"UBSAN:|DMA-API: (?!preallocated|debugging enabled|dma_debug_entry pool grown)|"
    r"Call Trace:|blocked for more than|detected stall|DMAR: \[DMA")
MODEL_TROUBLE = re.compile(r"^violation: |runtime error: |ERROR: \w+Sanitizer")
# Task dumps that follow this line were asked for.
SYSRQ_DUMP = "sysrq: Show"
MAX_LINES = 10
CONSOLE_LAG_SECONDS = 10


def _lines(log: Path) -> list[str]:
    return log.read_text(errors="replace").splitlines() if log.exists() else []


def kernel(console: Path) -> list[str]:
    """Return the first kernel warning, if there was one."""
    dumping = False
    for line in _lines(console):
        dumping = dumping or SYSRQ_DUMP in line
        if KERNEL_TROUBLE.search(line) and not (dumping and "Call Trace:" in line):
            return [f"kernel warning: {line}"]
    return []


def model(log: Path, status: int | None) -> list[str]:
    """Return what the model objected to, or how it failed."""
    found = [f"model: {line}" for line in _lines(log) if MODEL_TROUBLE.search(line)]
    if len(found) > MAX_LINES:
        found[MAX_LINES:] = [f"model: {len(found) - MAX_LINES} more"]
    if status != 0 and not found:
        how = "did not exit" if status is None else f"exited with status {status}"
        found = [f"the model {how}", *(f"model: {line}" for line in _lines(log)[-MAX_LINES:])]
    return found


def clean_so_far(run: Path, mark: str) -> bool:
    """Tell whether a running guest's logs are clean, once its console has caught up with a mark."""
    console, deadline = run / "console.log", time.monotonic() + CONSOLE_LAG_SECONDS
    while not any(line.endswith(mark) for line in _lines(console)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return not kernel(console) and not model(run / "model.log", 0)


def model_leaked(run: Path) -> bool:
    """The model looks for leaks of its own only as it exits, so any test may have caused them."""
    return any("LeakSanitizer" in line for line in _lines(run / "model.log"))


def guest(run: Path) -> list[str]:
    """Return why the guest's init did not get to its end."""
    if reasons := _lines(run / "failure"):
        return reasons
    return [] if (run / "finished").exists() else ["the guest stopped early"]
