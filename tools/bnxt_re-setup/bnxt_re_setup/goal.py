# SPDX-License-Identifier: GPL-2.0
"""Work out all that the file asks of one device: which sections hold, and what their keys imply."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from bnxt_re import names

from .conf import BadFile, Conf, Section, Settings
from .port import Port

# Broadcom's own, which its guides also give for the switches
CLASS_DEFAULTS = {"roce_priority": 3, "roce_dscp": 26, "cnp_priority": 7, "cnp_dscp": 48,
                  "roce_bandwidth": 50}
LOSSLESS_KEYS = ("pfc", "ets", "rdma_cm_tos", *CLASS_DEFAULTS)
NOT_A_DEVICE = "; [all] is for every device, and a bond or VLAN goes by its adapters' interfaces"


def is_on(goal: Settings, key: str) -> bool:
    return key in goal and bool(goal[key].value)


def _merge(layers: Iterable[Settings]) -> Settings:
    merged: Settings = {}
    for layer in layers:
        for key in ("roce_priority", "roce_bandwidth"):
            if key in layer and "ets" in layer and not is_on(layer, "ets"):
                raise BadFile(f"{layer[key].where}: {key} needs ETS; see also {layer['ets'].where}")
        # A device that is made an exception doesn't inherit the details of the rule.
        if "lossless" in layer and not is_on(layer, "lossless"):
            merged = {key: merged[key] for key in merged if key not in LOSSLESS_KEYS}
        merged.update(layer)
    return merged


def _imply(goal: Settings, cause: str, **values: int) -> None:
    for key, value in values.items():
        goal.setdefault(key, goal[cause]._replace(value=value, implied=True))


def _expand(goal: Settings) -> None:
    """Nothing that is implied replaces what is already there, so the order of these matters."""
    if is_on(goal, "lossless"):
        _imply(goal, "lossless", pfc=1, ecn=1, ets=1, rdma_cm_version=2, **CLASS_DEFAULTS)
        if is_on(goal, "ecn"):
            _imply(goal, "lossless", cc_mode=1)
    if is_on(goal, "pfc"):
        _imply(goal, "pfc", ets=1, pause=0)
    for key, ets in (("roce_priority", 1), ("roce_bandwidth", 1), ("lossless", 0)):
        if key in goal:
            _imply(goal, key, ets=ets)
    if is_on(goal, "ets"):
        _imply(goal, "ets", **CLASS_DEFAULTS)
    elif "ets" in goal:
        _imply(goal, "ets", pfc=0)
    if "lossless" in goal:
        _imply(goal, "lossless", pfc=0, roce_dscp=0)
    if "roce_dscp" in goal:
        _imply(goal, "roce_dscp", rdma_cm_tos=goal["roce_dscp"].value << 2)
    if "ecn" in goal:
        _imply(goal, "ecn", enable_cc=goal["ecn"].value, tos_ecn=goal["ecn"].value)


def _refuse_conflicts(goal: Settings) -> None:
    def refuse(first: str, second: str, reason: str) -> None:
        blamed, other = sorted((goal[first], goal[second]), key=lambda setting: setting.implied)
        also = "" if blamed.where == other.where else f"; see also {other.where}"
        raise BadFile(f"{blamed.where}: {reason}{also}")

    if is_on(goal, "pfc") and is_on(goal, "pause"):
        refuse("pause", "pfc", "a link has pause or PFC, not both; turn one off")
    if is_on(goal, "pfc") and not is_on(goal, "ets"):
        refuse("ets", "pfc", "PFC needs ETS to give RoCE a class; turn both on or both off")
    if (is_on(goal, "ets") and goal["roce_dscp"].value == goal["cnp_dscp"].value and
            goal["roce_priority"].value != goal["cnp_priority"].value):
        refuse("roce_dscp", "cnp_dscp", f"RoCE and CNPs both have DSCP {goal['cnp_dscp'].value}, "
               "which can't lead to two priorities")


def _goal(layers: Iterable[Settings]) -> Settings:
    goal = _merge(layers)
    if is_on(goal, "ignore"):
        return {"ignore": goal["ignore"]}
    _expand(goal)
    _refuse_conflicts(goal)
    return goal


def validate(conf: Conf) -> None:
    """Find the contradictions now, even in a section whose device will only appear later."""
    _goal([conf.for_all])
    for section in conf.sections:
        if "lag" in section.settings:
            raise BadFile(f"{section.settings['lag'].where}: lag holds for every card, so it "
                          "belongs in [all]")
        _goal([conf.for_all, section.settings])


def _naming(conf: Conf, aliases: Collection[str], everyone: Collection[str]) -> list[Section]:
    return [section for section in conf.sections
            if names.match(section.name, {*aliases, *everyone}) in aliases]


def _aliases(ports: Sequence[Port]) -> set[str]:
    return {alias for port in ports for alias in (*port.device.aliases, *port.pf_aliases())}


def goal_of(conf: Conf, port: Port, ports: Sequence[Port]) -> Settings:
    """A VF sends through its PF's classes, so the PF's sections hold for it too."""
    everyone = _aliases(ports)
    sections = [*_naming(conf, port.pf_aliases(), everyone),
                *_naming(conf, port.device.aliases, everyone)]
    return _goal([conf.for_all, *(section.settings for section in sections)])


def unused_sections(conf: Conf, ports: Sequence[Port]) -> list[str]:
    """Return a message for each. They are no errors: a VF may come later, or hosts share a file."""
    everyone = _aliases(ports)
    return [f"{section.where}: no device here is named {section.name!r}"
            f"{names.suggestion(section.name, everyone) or NOT_A_DEVICE}"
            for section in conf.sections if not names.match(section.name, everyone)]


def own_settings(conf: Conf, port: Port, ports: Sequence[Port]) -> Settings:
    """Return only what the sections that name this very device say."""
    return _merge(section.settings
                  for section in _naming(conf, port.device.aliases, _aliases(ports)))
