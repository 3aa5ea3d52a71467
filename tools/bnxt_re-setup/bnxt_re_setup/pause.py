# SPDX-License-Identifier: GPL-2.0
"""Link-level pause, through ethtool."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from . import system
from .part import AFTER_RESET, Action, Difference, Part, on_off


class Directions(NamedTuple):
    rx: bool
    tx: bool
    negotiated: bool
    may_be_stale: bool = False

    def __str__(self) -> str:
        return on_off(self.rx) if self.rx == self.tx else f"on for {'rx' if self.rx else 'tx'}"


class Pause(Part[Directions]):
    """Whether pause is negotiated is left alone."""

    KEYS = ("pause",)

    @system.parsing("ethtool")
    def read(self) -> Directions:
        interface = self.port.interface()
        shown, = system.run_json(interface.command("ethtool", "--json", "-a", interface.name))
        return Directions(shown["rx"], shown["tx"], shown["autonegotiate"])

    def target(self, have: Directions) -> Directions:
        on = bool(self.goal["pause"].value)
        return have._replace(rx=on, tx=on)

    def differences(self, have: Directions, want: Directions) -> list[Difference]:
        return [] if have == want else [Difference("pause", f"link pause is {have}", str(want))]

    def sure_of(self, have: Directions, changing: Collection[str]) -> Directions:
        """After a reset, firmware may negotiate pause again while bnxt_en shows it forced off."""
        return have._replace(may_be_stale=AFTER_RESET in changing and not have.negotiated and
                             not have.rx and not have.tx)

    def _set(self, rx: bool, tx: bool) -> Action:
        return self.command(lambda name: ["ethtool", "-A", name, "rx", on_off(rx),
                                          "tx", on_off(tx)])

    def actions(self, have: Directions, want: Directions) -> list[Action]:
        if (have.rx, have.tx) != (want.rx, want.tx):
            return [self._set(want.rx, want.tx)]
        # The kernel passes on only a change.
        return [self._set(True, False), self._set(False, False)] if have.may_be_stale else []
