# SPDX-License-Identifier: GPL-2.0
"""What the tests that run on the host share. Importing it makes the rig's package importable."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from rig.host import BUILD, CHECKOUT, VM, run_main  # noqa: E402
from rig.tap import check, run  # noqa: E402

__all__ = ["BUILD", "CHECKOUT", "VM", "check", "run", "run_main"]

LONGEST_SECONDS = 3600

Outcome = subprocess.CompletedProcess[str]


def workspace(name: str) -> Path:
    """Return a directory for files and logs: the runner's, if that started this test."""
    path = Path(os.environ.get("RIG_LOGS") or BUILD / "host-tests") / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def call(*argv: str | Path) -> Outcome:
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
                          timeout=LONGEST_SECONDS)


def boot_command(name: str, options: Sequence[str], script: str, timeout: int = 600) -> list[str]:
    """Return the command that runs a script in a guest, with the named workspace at /mnt."""
    path = workspace(name)
    return [str(VM / "run"), f"--timeout={timeout}", "--no-selftests", f"--log-dir={path}/logs",
            f"--share={path}", *options, "--", "bash", "-ec", script]


def boot(name: str, options: Sequence[str], script: str, timeout: int = 600) -> Outcome:
    return call(*boot_command(name, options, script, timeout))


def in_root(name: str, script: str, kernel: str = "lts") -> Outcome:
    """Run a script in the file tree, with the named workspace at /mnt."""
    return call(VM / "in-root", "--kernel", kernel, "--share", workspace(name), "--",
                "bash", "-ec", script)


def expect(outcome: Outcome, status: int = 0, says: str = "") -> str:
    """Check a command's status and what it said on standard error, and return its output."""
    transcript = f"{outcome.stdout[-1000:]}{outcome.stderr}"
    check(outcome.returncode == status, f"{transcript}status {outcome.returncode}, not {status}")
    check(says in outcome.stderr, f"{transcript}it did not say '{says}'")
    return outcome.stdout
