# SPDX-License-Identifier: GPL-2.0
"""The common ways in which settings that are each valid fail to make a lossless link."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bnxt_re import devices

from . import system
from .conf import Settings
from .dcb import ROCE_V2, UNSET, listed
from .goal import is_on
from .survey import Survey

# What these rules look at, of the congestion settings
CONGESTION_KEYS = ("roce_dscp", "cnp_dscp", "enable_cc", "tos_ecn")
# The IB core takes this from the interface's MTU, and then rounds down to a path MTU.
HEADER_BYTES = 96
PATH_MTUS = (256, 512, 1024, 2048, 4096)
GOOD_MTU = 4200


class Mistake(NamedTuple):
    code: str
    text: str
    is_error: bool = True   # the others cost speed, or may well be meant


def path_mtu(mtu: int) -> int:
    return max((size for size in PATH_MTUS if size + HEADER_BYTES <= mtu), default=0)


def _roce_dscp(seen: Survey, goal: Settings) -> int | None:
    """That of the port, or if the port has none or won't tell, that of the file."""
    return seen.congestion.get("roce_dscp") or (goal["roce_dscp"].value if "roce_dscp" in goal
                                                else None)


def _roce_priority(seen: Survey, goal: Settings) -> int:
    assert seen.classes
    by_port = [entry.priority for entry in seen.classes.entries if entry[:2] == ROCE_V2]
    dscp = _roce_dscp(seen, goal) or (seen.rdma_cm.tos >> 2 if seen.rdma_cm else 0)
    by_dscp = seen.classes.priority_of(dscp)
    return max(by_port, default=0) if by_dscp is None else by_dscp


def _pfc(seen: Survey, goal: Settings) -> Iterator[Mistake]:
    if not seen.classes or not seen.classes.pfc:
        return
    priority = _roce_priority(seen, goal)
    if priority not in seen.classes.pfc:
        cure = ("Set roce_priority to the switches' lossless one, and apply"
                if seen.classes.host_may_set else "Firmware takes both from the switch")
        yield Mistake("pfc_priority", f"PFC is on priority {listed(seen.classes.pfc)}, but RoCE "
                      f"has priority {priority}, so its packets can be dropped. {cure}")
    cnp_dscp = seen.congestion.get("cnp_dscp")
    if cnp_dscp and seen.classes.priority_of(cnp_dscp) in seen.classes.pfc:
        yield Mistake("cnp_paused", "CNPs have a priority with PFC, so the congestion that they "
                      "report can hold them up. Give them a cnp_priority of their own", False)


def _pause(seen: Survey, goal: Settings) -> Iterator[Mistake]:
    if not seen.pause or not (seen.pause.rx or seen.pause.tx):
        return
    if is_on(goal, "pfc") or (seen.classes and seen.classes.pfc):
        yield Mistake("link_pause", "link pause is on beside PFC. A link can use only one of them, "
                      "and pause stops every priority. 'pause = off' turns it off")
    elif not is_on(goal, "pause"):
        yield Mistake("link_pause", "link pause is on, so congestion stops all traffic and not "
                      "just RoCE. 'lossless = on' replaces it with PFC", False)


def _tos(seen: Survey, goal: Settings) -> Iterator[Mistake]:
    dscp = _roce_dscp(seen, goal)
    if not seen.rdma_cm:
        return
    asked = seen.rdma_cm.tos >> 2
    if seen.classes and seen.classes.entries:
        is_outside = (seen.classes.priority_of(asked) or 0) != _roce_priority(seen, goal)
    else:
        is_outside = bool(dscp) and asked != dscp
    if is_outside:
        cure = f"Make rdma_cm_tos {dscp << 2}, which" if dscp else "Make rdma_cm_tos what"
        yield Mistake("tos_outside_class", f"rdma_cm's ToS {seen.rdma_cm.tos} is DSCP {asked}, "
                      "outside RoCE's class, so NVMe-oF and other users of rdma_cm aren't sure of "
                      f"it. {cure} is four times RoCE's DSCP")
    if seen.rdma_cm.version == 1:
        yield Mistake("roce_v1", "rdma_cm uses RoCE v1, which has no IP header. It can't be routed "
                      "or marked with ECN, and has a priority only on a VLAN", False)


def _ecn(seen: Survey, goal: Settings) -> Iterator[Mistake]:
    if seen.congestion.get("enable_cc") and seen.congestion.get("tos_ecn") == 0:
        yield Mistake("ecn_bits", "congestion control is on, but tos_ecn is 0, so no switch can "
                      "mark a packet. 'ecn = on' sets both")


def _link(seen: Survey, goal: Settings) -> Iterator[Mistake]:
    if not seen.link:
        return
    mtu, usable = seen.link.mtu, path_mtu(seen.link.mtu)
    if usable < PATH_MTUS[-1]:
        effect = f"limits RoCE's packets to {usable} bytes" if usable else "is too small for RoCE"
        yield Mistake("mtu", f"the MTU of {mtu} {effect}. For {PATH_MTUS[-1]} bytes, give the "
                      f"interface, its peers and the switches at least {GOOD_MTU}", not usable)
    if not seen.link.has_carrier:
        state = "has no carrier" if seen.link.is_up else "is down"
        yield Mistake("link_down", f"the interface {state}, so RoCE can't send yet", False)


def _lldpad_pid() -> str:
    return next((path.name for path in devices.listing(system.PROC)
                 if path.name.isdigit() and devices.read(path / "comm") == "lldpad"), "")


def _rivals(seen: Survey, goal: Settings) -> Iterator[Mistake]:
    if not seen.classes:
        return
    is_ours = "ets" in goal or "pfc" in goal
    if pid := _lldpad_pid():
        yield Mistake("lldpad", f"lldpad is running, as process {pid}, and can replace the classes "
                      "and PFC with its own or the switch's at any time. To stop it: systemctl "
                      "disable --now lldpad.socket lldpad.service", is_ours)
    if not seen.classes.host_may_set and not is_ours:
        yield Mistake("firmware_dcbx", "firmware's own LLDP or DCBX agent is on, so the host can't "
                      "set classes or PFC", False)
    if seen.classes.ets == UNSET and seen.classes.entries and not is_ours:
        yield Mistake("stale_map", "there is a map to priorities, but no classes. After a firmware "
                      "reset, dcb still shows a map that firmware has lost", False)


def find(seen: Survey, goal: Settings) -> Iterator[Mistake]:
    for rule in (_pfc, _pause, _tos, _ecn, _link, _rivals):
        yield from rule(seen, goal)
