# SPDX-License-Identifier: GPL-2.0
"""What the groups of settings have in common, so that the commands can treat them alike."""

from __future__ import annotations

import shlex
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Callable, Generic, NamedTuple, TypeVar

from . import system
from .conf import Settings
from .port import Port

State = TypeVar("State")
AFTER_RESET = "reset"


class Action(NamedTuple):
    text: str               # what an operator would type to do the same
    do: Callable[[], object]


class Difference(NamedTuple):
    key: str                # the file's key that isn't in force
    have: str
    want: str
    effect: str = ""


class Part(ABC, Generic[State]):
    """One group of a port's settings. Its methods raise system.Failure."""

    # The keys of a goal that it serves
    KEYS: tuple[str, ...]
    ONLY_ON_PF = True
    # They are the RDMA device's, so in a bond the first port has them for both.
    OF_DEVICE = False

    def __init__(self, port: Port, goal: Settings) -> None:
        self.port = port
        self.goal = goal
        # What it has to leave out of the goal, and why
        self.warnings: list[str] = []

    def is_asked_for(self) -> bool:
        return any(key in self.goal for key in self.KEYS)

    def prepare(self) -> list[Action]:
        """Return what must be done before the settings can even be read. It is never undone."""
        return []

    def presume(self) -> State:
        """Return what is likely in force, for a dry run, which can't prepare."""
        return self.read()

    @abstractmethod
    def read(self) -> State:
        """Return what is in force."""

    @abstractmethod
    def target(self, have: State) -> State:
        """Return what should be. Whatever the goal doesn't mention stays as it is."""

    @abstractmethod
    def differences(self, have: State, want: State) -> list[Difference]:
        """Say how two states differ, for people."""

    @abstractmethod
    def actions(self, have: State, want: State) -> list[Action]:
        """Return the way from any state to any other. The way back from a failure is one too."""

    def losses(self, have: State, want: State) -> list[str]:
        """Say what the way from one state to the other takes from traffic other than RoCE."""
        return []

    def may_have_been_reset(self, have: State) -> bool:
        return False

    def sure_of(self, have: State, changing: Collection[str]) -> State:
        """Return what can be trusted of a reading, given which keys aren't in force.

        Those include AFTER_RESET if any part looks as it does after a firmware reset.
        """
        return have

    def command(self, words: Callable[[str], list[str]]) -> Action:
        """Make an action of a command on the interface, which udev may rename until it runs."""
        def argv() -> list[str]:
            interface = self.port.interface()
            return interface.command(*words(interface.name))

        return Action(shlex.join(argv()), lambda: system.run(argv()))


def on_off(value: object) -> str:
    return "on" if value else "off"
