# SPDX-License-Identifier: GPL-2.0
"""Let the signals that end the program arrive only where it can still undo its work."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager

ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class Ended(BaseException):
    """Its argument is the signal."""


def end(number: int, _frame: object) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)
    raise Ended(number)


def die_of(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    signal.raise_signal(number)


@contextmanager
def held() -> Iterator[None]:
    """Hold them back, from child processes too, and die of one only when the block has unwound."""
    signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)
    for number in ENDING:
        # nohup's choice stands.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, end)
    try:
        yield
    except Ended as ended:
        die_of(ended.args[0])
    except BrokenPipeError:
        die_of(signal.SIGPIPE)


@contextmanager
def welcome() -> Iterator[None]:
    """Within held(), let them in."""
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)


def poll() -> None:
    """Within held(), take one that has been waiting."""
    with welcome():
        pass
