# SPDX-License-Identifier: GPL-2.0
"""Congestion control, and the marks on data and CNPs, through the driver's files in debugfs."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from bnxt_re import devices

from . import keys, system
from .part import Action, Difference, Part

# By key. A file that the chip lacks, or that is out of reach, is left out.
Values = dict[str, int]

FILES = {key: name for name, key in keys.MARKS.items()}
# The driver makes the files just after udev has heard of the device.
APPEAR_SECONDS = 20
# Only P5 and P7 have this file. They also have two ranges that are narrower, and one that is wider.
LATER_CHIPS_ONLY = "init_cp"
MOST_ON_P4 = {"inactivity_cp": 0xffff}
MOST_AFTER_P4 = {"init_cr": 1024, "init_tr": 1024, "rtt": 2047}
EFFECTS = {
    "roce_dscp": "the switches choose the class by it",
    "cnp_dscp": "the switches choose the class by it",
    "enable_cc": "it decides whether the adapter slows down when the fabric is congested",
    "tos_ecn": "switches can mark a packet only if this is 1 or 2",
}


class Congestion(Part[Values]):
    # The marks come first: congestion control shouldn't start with the old ones.
    KEYS = (*FILES, *keys.CONGESTION)
    OF_DEVICE = True

    @property
    def _directory(self) -> Path:
        return system.SYS / "kernel/debug/bnxt_re" / self.port.owner.name / "cc_config"

    def _path(self, key: str) -> Path:
        return self._directory / FILES.get(key, key)

    @cached_property
    def obstacle(self) -> str:
        """Why the files are out of reach, or nothing."""
        debugfs = system.SYS / "kernel/debug"
        if not system.is_root():
            return "only root can reach debugfs"
        if "[none]" not in (devices.read(system.SYS / "kernel/security/lockdown") or "[none]"):
            return "kernel lockdown, as under Secure Boot, closes debugfs"
        if not devices.listing(debugfs):
            return f"debugfs isn't mounted (mount -t debugfs none {debugfs})"
        if not (system.SYS / "module/bnxt_re/version").exists():
            return "the stock bnxt_re is loaded"
        if not system.holds_within(APPEAR_SECONDS, self._is_complete):
            return f"{self._directory} has not appeared"
        return ""

    def _is_complete(self) -> bool:
        """Only two looks can tell a P4's files from those that a later chip has so far."""
        self.port.rdma_name()
        count = len(devices.listing(self._directory))
        return count > len(self.KEYS) or bool(count) and not system.holds_within(
            0.1, lambda: len(devices.listing(self._directory)) != count)

    def values(self, wanted: Iterable[str]) -> Values:
        return {key: int(system.read(self._path(key))) for key in wanted
                if not self.obstacle and self._path(key).exists()}

    def read(self) -> Values:
        """Each read is a firmware command, so this leaves out what the goal does."""
        return self.values(key for key in self.KEYS if key in self.goal)

    def _leave_out(self, key: str) -> None:
        """Do without what the file only implies, or asks of all chips, rather than do nothing."""
        setting = self.goal[key]
        if self.obstacle and not setting.implied and key not in FILES:
            raise system.Failure(f"{setting.where}: {key} can't be set: {self.obstacle}")
        if self.obstacle:
            warning = f"ECN and the port's DSCPs are left to firmware: {self.obstacle}"
        else:
            warning = f"{setting.where}: this chip has no {key}"
            if not setting.for_all:
                raise system.Failure(warning)
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _check_range(self, key: str) -> None:
        limits = MOST_AFTER_P4 if self._path(LATER_CHIPS_ONLY).exists() else MOST_ON_P4
        setting = self.goal[key]
        if setting.value > limits.get(key, setting.value):
            raise system.Failure(f"{setting.where}: on this chip {key} is at most {limits[key]}, "
                                 f"not {setting.value}")

    def target(self, have: Values) -> Values:
        for key in self.KEYS:
            if key in have:
                self._check_range(key)
            elif key in self.goal:
                self._leave_out(key)
        return {key: self.goal[key].value for key in have}

    def differences(self, have: Values, want: Values) -> list[Difference]:
        return [Difference(key, f"{key} is {have[key]}", str(want[key]), EFFECTS.get(key, ""))
                for key in want if have[key] != want[key]]

    def _write(self, key: str, value: int) -> Action:
        path = self._path(key)
        return Action(f"echo {value} >{shlex.quote(str(path))}", lambda: system.write(path, value))

    def actions(self, have: Values, want: Values) -> list[Action]:
        return [self._write(key, want[key]) for key in want if have.get(key) != want[key]]

    def sure_of(self, have: Values, changing: Collection[str]) -> Values:
        """Marks that look right may be firmware's own, which it takes from DCB at every change.

        Only those that are written does the driver keep, and give to QPs without a class. It may
        have been loaded anew if rdma_cm has lost its ToS.
        """
        if not any(key in changing for key in ("ets", "pfc", "rdma_cm_tos")):
            return have
        return {key: have[key] for key in have if key not in FILES}
