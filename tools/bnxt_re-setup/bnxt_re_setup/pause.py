# SPDX-License-Identifier: GPL-2.0
"""Link-level pause, through ethtool."""

from __future__ import annotations

from typing import NamedTuple

from . import system
from .part import Action, Difference, Part, on_off


class Directions(NamedTuple):
    rx: bool
    tx: bool

    def __str__(self) -> str:
        return on_off(self.rx) if self.rx == self.tx else f"on for {'rx' if self.rx else 'tx'}"


class Pause(Part[Directions]):
    """Whether pause is negotiated is left alone: to change that takes the link down."""

    KEYS = ("pause",)

    def read(self) -> Directions:
        interface = self.port.interface()
        shown, = system.run_json(interface.command("ethtool", "--json", "-a", interface.name))
        return Directions(shown["rx"], shown["tx"])

    def target(self, have: Directions) -> Directions:
        on = bool(self.goal["pause"].value)
        return Directions(on, on)

    def differences(self, have: Directions, want: Directions) -> list[Difference]:
        return [] if have == want else [Difference("pause", f"link pause is {have}", str(want))]

    def actions(self, have: Directions, want: Directions) -> list[Action]:
        if have == want:
            return []
        return [self.command(lambda name: ["ethtool", "-A", name, "rx", on_off(want.rx),
                                           "tx", on_off(want.tx)])]
