# SPDX-License-Identifier: GPL-2.0
"""A port's QPs and the counters that they are bound to, by way of iproute2's rdma command."""

from __future__ import annotations

import errno
import json
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bnxt_re.devices import read

from .meanings import Meanings

TIMEOUT_SECONDS = 120
# rdma leaves a socket open for each line of a batch, so a long one would run out of files.
LONGEST_BATCH = 200
# A batch has comments and quotes but no escapes, so it can carry only such words.
PLAIN_WORD = re.compile(r"[\w./:@+-]+", re.ASCII)
FAILED_LINE = re.compile(r"(.*?)Command failed -:(\d+)\n", re.DOTALL)
ERRNO_OF = {os.strerror(number): number for number in errno.errorcode}
NOT_COUNTS = ("ifindex", "port", "cntn", "pid")


class Failure(Exception):
    """Its text is a whole message for the user."""


class Owner(NamedTuple):
    pid: int | None         # None for the kernel, and for a process that can't be seen from here
    command: str            # or the kernel's module

    def __str__(self) -> str:
        return f"{self.command}[{self.pid}]" if self.pid else f"[{self.command or 'unknown'}]"


class Peer(NamedTuple):
    address: str
    port: int | None        # rdma_cm's
    qp: int | None


class Qp(NamedTuple):
    number: int
    type: str
    state: str
    owner: Owner
    peer: Peer | None

    @property
    def can_retransmit(self) -> bool:
        return self.type == "RC" and self.state in ("RTR", "RTS")


class CounterId(NamedTuple):
    device_index: int       # A device that comes back from a reset has another.
    number: int


class Counter(NamedTuple):
    id: CounterId
    qps: tuple[int, ...]
    counts: dict[str, int]


def program() -> str:
    """Enterprise Linux keeps it in sbin, which an ordinary user's PATH may lack."""
    found = shutil.which("rdma", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if not found:
        raise Failure("--qps needs the rdma command; install iproute2, or on Enterprise Linux, "
                      "iproute")
    return found


def run(arguments: Sequence[str], batch: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run([program(), *arguments], input=batch, capture_output=True,
                              encoding="utf-8", errors="replace", timeout=TIMEOUT_SECONDS,
                              env={**os.environ, "LC_ALL": "C"})
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error


def query(*words: str) -> list[dict[str, Any]]:
    outcome = run(["-j", "-dd", *words])
    complaint = f"'rdma {' '.join(words)}' failed: "
    if outcome.returncode:
        raise Failure(complaint + " ".join(outcome.stderr.split()))
    try:
        # Older versions leave control characters in a process's name as they are.
        return list(json.loads(outcome.stdout or "[]", strict=False))
    except ValueError as error:
        raise Failure(f"{complaint}its output is not JSON") from error


def errno_in(complaint: str) -> int:
    return ERRNO_OF.get(complaint.strip().rpartition("error: ")[2], errno.EIO)


def change(commands: Sequence[Sequence[str]], persist: bool) -> list[int]:
    """Return each command's errno or 0. Unless it is to persist, the first failure is the last."""
    errors: list[int] = []
    while (rest := commands[len(errors):]) and (persist or not any(errors)):
        if all(map(PLAIN_WORD.fullmatch, rest[0])):
            errors += run_batch(rest[:LONGEST_BATCH], persist)
        else:
            outcome = run(rest[0])
            errors.append(outcome.returncode and errno_in(outcome.stderr))
    return errors


def run_batch(commands: Sequence[Sequence[str]], persist: bool) -> list[int]:
    outcome = run(["-f", "-b", "-"] if persist else ["-b", "-"],
                  "".join(" ".join(words) + "\n" for words in commands))
    failed = {int(line): errno_in(text) for text, line in FAILED_LINE.findall(outcome.stderr)}
    if outcome.returncode and not failed:
        raise Failure("rdma failed: " + " ".join(outcome.stderr.split()))
    tried = len(commands) if persist else min(failed, default=len(commands))
    return [failed.get(line, 0) for line in range(1, tried + 1)]


def owner_of(thread: int | None, command: str) -> Owner:
    """The kernel names the thread that made a QP, where an operator looks for its process."""
    leader = re.search(r"^Tgid:\s*(\d+)", read(Path(f"/proc/{thread}/status")), re.MULTILINE)
    if not leader or int(leader[1]) == thread:
        return Owner(thread, command)
    return Owner(int(leader[1]), read(Path(f"/proc/{leader[1]}/comm")))


def peer_of(qp: dict[str, Any], destination: str) -> Peer | None:
    """Only the driver knows the peer of a QP that rdma_cm didn't connect."""
    address, _, port = destination.rpartition(":")
    address = qp.get("drv_peer", address)
    return Peer(address, int(port) if port else None, qp.get("rqpn")) if address else None


def qps(link: str) -> dict[int, Qp]:
    found = query("resource", "show", "qp", "link", link)
    destinations = {cm_id.get("lqpn"): cm_id.get("dst-addr", "")
                    for cm_id in query("resource", "show", "cm_id", "link", link)}
    threads = {qp.get("pid") or qp.get("comm"): qp for qp in found}
    owners = {key: owner_of(qp.get("pid"), qp.get("comm", "")) for key, qp in threads.items()}
    return {qp["lqpn"]: Qp(qp["lqpn"], qp["type"], qp["state"],
                           owners[qp.get("pid") or qp.get("comm")],
                           peer_of(qp, destinations.get(qp["lqpn"], ""))) for qp in found}


def counters(link: str, meanings: Meanings) -> list[Counter]:
    return [Counter(CounterId(counter["ifindex"], counter["cntn"]), tuple(counter["lqpn"]),
                    {meanings[name].name: value for name, value in counter.items()
                     if isinstance(value, int) and name not in NOT_COUNTS})
            for counter in query("statistic", "qp", "show", "link", link)]


def binds_by_itself(link: str) -> bool:
    """Whether the port is in auto mode"""
    return any("auto off" not in port["mode"]
               for port in query("statistic", "qp", "mode", "link", link))


def bind_command(link: str, qp: int, counter: CounterId | None = None) -> list[str]:
    """Without a counter, the QP gets a new one."""
    return ["statistic", "qp", "bind", "link", link, "lqpn", str(qp),
            *(["cntn", str(counter.number)] if counter else [])]


def unbind_command(link: str, qp: int, counter: CounterId) -> list[str]:
    return ["statistic", "qp", "unbind", "link", link, "cntn", str(counter.number), "lqpn", str(qp)]
