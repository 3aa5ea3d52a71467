# SPDX-License-Identifier: GPL-2.0
"""The kernel's files, log and modules, and other programs."""

import ctypes
import os
import select
import signal
import sys
from io import FileIO

from .ksft import PATIENCE, check, defer, env, wait_until

BUILD = env("SELFTEST_BUILD", sys.path[0])
LIBC = ctypes.CDLL(None, use_errno=True)


def read(path: str) -> str:
    """Return a short file, such as one in sysfs."""
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, 4096).decode().strip()
    finally:
        os.close(fd)


def peek(path: str) -> str:
    """Return a file that may be gone or refuse to be read, in which case it is empty."""
    try:
        return read(path)
    except OSError:
        return ""


def write(path: str, value: object) -> None:
    with open(path, "wb", buffering=0) as file:
        file.write(value if isinstance(value, bytes) else str(value).encode())


def write_until_end(path: str, value: object) -> None:
    old = read(path)
    write(path, value)
    defer(lambda: write(path, old))


class Log:
    """What the kernel logs from now on."""

    def __init__(self) -> None:
        self._file = open("/dev/kmsg", "rb", buffering=0)
        self._file.seek(0, os.SEEK_END)
        os.set_blocking(self._file.fileno(), False)
        self._text = b""

    def count(self, text: str) -> int:
        while record := self._file.read(8192):
            self._text += record
        return self._text.count(text.encode())

    def has(self, text: str) -> bool:
        return self.count(text) > 0


def libc(function: str, *arguments: object) -> int:
    result: int = LIBC[function](*arguments)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def is_loaded(module: str) -> bool:
    return os.path.exists(f"/sys/module/{module}")


class Process:
    """A program in the background. Its output is kept, unless it is given two pipes to talk on."""

    def __init__(self, *argv: str, pipes: tuple[int, ...] = (), **variables: str) -> None:
        self._name = " ".join(argv)
        self._status: int | None = None
        self._output = open(os.memfd_create("output"), "rb", buffering=0)
        out = self._output.fileno()
        files = {0: pipes[0], 1: pipes[1], 2: pipes[1]} if pipes else {1: out, 2: out}
        self._pid = os.posix_spawnp(
            argv[0], argv, {**os.environ, **variables},
            file_actions=[(os.POSIX_SPAWN_DUP2, old, new) for new, old in files.items()])

    def has_ended(self) -> bool:
        if self._status is None:
            pid, status = os.waitpid(self._pid, os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if pid else None
        return self._status is not None

    def output(self) -> str:
        return os.pread(self._output.fileno(), 1 << 20, 0).decode(errors="replace")

    def stop(self) -> None:
        if not self.has_ended():
            os.kill(self._pid, signal.SIGTERM)
        wait_until(self.has_ended, 2 * PATIENCE)

    def result(self) -> str:
        """Wait for the program, which must succeed, and return its output."""
        wait_until(self.has_ended, 5 * PATIENCE)
        check(self._status == 0, f"status {self._status} from: {self._name}\n{self.output()}")
        return self.output()


def run(command: str) -> str:
    return Process(*command.split()).result()


class Server:
    """A program that is started once and answers many requests. It ends when its input does."""

    def __init__(self, *argv: str, **variables: str) -> None:
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        self._requests, self._replies = open(requests, "wb", 0), open(replies, "rb", 0)
        Process(*argv, pipes=(its_input, its_output), **variables)
        os.close(its_input)
        os.close(its_output)

    def ask(self, request: str, *last: str) -> list[str]:
        return converse(self._requests, self._replies, request, *last)


def converse(requests: FileIO, replies: FileIO, request: str, *last: str) -> list[str]:
    """Send a request, and return the lines of the reply, up to one that starts in such a way."""
    requests.write(f"{request}\n".encode())
    said = ""
    while not (said.endswith("\n") and said.splitlines()[-1].startswith(last)):
        check(select.select([replies], [], [], 2 * PATIENCE)[0], f"no answer to: {request}")
        more = replies.read(1 << 16).decode(errors="replace")
        check(more, f"the answer to '{request}' broke off: {said}")
        said += more
    return said.splitlines()
