# SPDX-License-Identifier: GPL-2.0
"""Traffic classes, PFC and the entries that lead packets to a priority, through iproute2's dcb."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from . import system
from .goal import is_on
from .part import Action, Difference, Part

PRIORITIES = range(8)
# Firmware requires this numbering.
OTHER_CLASS, ROCE_CLASS, CNP_CLASS = 0, 1, 2
# The kinds of entry, as dcb calls them, and as people do
UDP, ETHERTYPE, DSCP = "dgram-port-prio", "ethtype-prio", "dscp-prio"
LABELS = {UDP: "UDP port {}", ETHERTYPE: "Ethertype {:#x}", DSCP: "DSCP {}"}
ROCE_V2, ROCE_V1 = (UDP, 4791), (ETHERTYPE, 0x8915)
FIRMWARE_OWNS_DCB = (
    "firmware's own LLDP or DCBX agent is on, so the host can't set classes or PFC. Turn it off in "
    "the adapter's NVM settings and reboot; or let the switch choose the classes, and set only "
    "roce_dscp, cnp_dscp and ecn")


class Entry(NamedTuple):
    kind: str
    number: int
    priority: int

    def __str__(self) -> str:
        return f"{LABELS[self.kind].format(self.number)} to {self.priority}"


class Ets(NamedTuple):
    class_of: tuple[int, ...]       # by priority
    algorithm: tuple[str, ...]      # by class
    percent: tuple[int, ...]        # by class

    def __str__(self) -> str:
        return ", ".join(self.rows())

    def within(self, classes: int) -> Ets:
        return self._replace(class_of=tuple(index if index < classes else OTHER_CLASS
                                            for index in self.class_of))

    def rows(self) -> list[str]:
        if self == UNSET:
            return ["not set"]
        return [self._describe(index) for index in sorted(set(self.class_of))]

    def _describe(self, index: int) -> str:
        priorities = " ".join(str(each) for each in PRIORITIES if self.class_of[each] == index)
        # After firmware has refused a setting, bnxt_en shows a class that can't exist.
        if index not in PRIORITIES:
            return f"priority {priorities} in no class"
        share = self.algorithm[index]
        share = f"{self.percent[index]}%" if share == "ets" else share
        return f"priority {priorities} in class {index} ({share})"


def _ets(class_of: dict[int, int], *percent: int) -> Ets:
    """The first classes share the link in these parts, and the others are strict."""
    rest = len(PRIORITIES) - len(percent)
    return Ets(tuple(class_of.get(priority, OTHER_CLASS) for priority in PRIORITIES),
               ("ets",) * len(percent) + ("strict",) * rest, percent + (0,) * rest)


# bnxt_en shows this until ETS has been set, and again after a firmware reset.
UNSET = _ets({})
ONE_CLASS = _ets({}, 100)


class Classes(NamedTuple):
    ets: Ets
    pfc: tuple[int, ...]            # the priorities that have it
    entries: tuple[Entry, ...]      # those for DSCPs and for RoCE, which firmware is told of
    most_classes: int
    most_lossless: int
    host_may_set: bool

    def roce_priorities(self) -> set[int]:
        """Those of RoCE and its CNPs. Without an entry for RoCE, the classes are someone else's."""
        found = {entry.priority for entry in self.entries if entry[:2] == ROCE_V2}
        if any(self.ets.class_of[priority] == ROCE_CLASS for priority in found):
            found.update(each for each in PRIORITIES if self.ets.class_of[each] == CNP_CLASS)
        return found

    def priority_of(self, dscp: int) -> int | None:
        return max((entry.priority for entry in self.entries if entry[:2] == (DSCP, dscp)),
                   default=None)


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"


def _mapping(values: Iterable[object]) -> list[str]:
    return [f"{index}:{value}" for index, value in enumerate(values)]


class Dcb(Part[Classes]):
    KEYS = ("ets", "pfc", "roce_priority", "roce_bandwidth")

    def _show(self, subject: str) -> Any:
        interface = self.port.interface()
        return system.run_json(interface.command("dcb", "-j", subject, "show", "dev",
                                                 interface.name))

    @system.parsing("dcb")
    def read(self) -> Classes:
        ets, pfc, app, dcbx = map(self._show, ("ets", "pfc", "app", "dcbx"))
        # Some versions end each pair with a space.
        entries = [Entry(kind, int(pair[0]), int(pair[1])) for kind in LABELS
                   for pair in app.get(kind.replace("-", "_"), ())]
        return Classes(
            Ets(tuple(ets["prio_tc"]), tuple(ets["tc_tsa"]), tuple(ets["tc_bw"])),
            tuple(priority for priority in PRIORITIES if pfc["prio_pfc"][priority]),
            tuple(entry for entry in entries
                  if entry.kind == DSCP or entry[:2] in (ROCE_V1, ROCE_V2)),
            ets["ets_cap"], pfc["pfc_cap"], "host" in dcbx and "ieee" in dcbx)

    def _value(self, key: str) -> int:
        return self.goal[key].value

    def _roce_ets(self, have: Classes) -> Ets:
        if have.most_classes <= ROCE_CLASS:
            raise system.Failure(f"{self.goal['ets'].where}: the adapter has only one traffic "
                                 "class, and RoCE needs one of its own")
        share = self._value("roce_bandwidth")
        ets = _ets({self._value("cnp_priority"): CNP_CLASS,
                    self._value("roce_priority"): ROCE_CLASS}, 100 - share, share)
        if have.ets != ets.within(have.most_classes):
            return ets
        if have.ets != ets:
            self.warnings.append("CNPs have no strict class, as bnxt_en has refused a third one")
        return have.ets

    def _roce_entries(self) -> list[Entry]:
        """Firmware takes the last entry of a class for its DSCP, so the order matters."""
        priority = self._value("roce_priority")
        has_v1 = "rdma_cm_version" in self.goal and self._value("rdma_cm_version") == 1
        return list(dict.fromkeys([
            *([Entry(*ROCE_V1, priority)] if has_v1 else []), Entry(*ROCE_V2, priority),
            Entry(DSCP, self._value("roce_dscp"), priority),
            Entry(DSCP, self._value("cnp_dscp"), self._value("cnp_priority"))]))

    def _with_classes(self, have: Classes) -> Classes:
        if is_on(self.goal, "ets"):
            ets, ours = self._roce_ets(have), self._roce_entries()
        else:
            ets, ours = (UNSET if have.ets == UNSET else ONE_CLASS), []
        # Entries for other traffic stay, unless they lead into a class that is or was ours.
        taken = {ROCE_V1, ROCE_V2, *(entry[:2] for entry in ours)}
        closed = have.roce_priorities() | {entry.priority for entry in ours}
        others = [entry for entry in have.entries
                  if entry[:2] not in taken and entry.priority not in closed]
        return have._replace(ets=ets, entries=(*others, *ours))

    def target(self, have: Classes) -> Classes:
        want = self._with_classes(have) if "ets" in self.goal else have
        if is_on(self.goal, "pfc"):
            if not have.most_lossless:
                raise system.Failure(f"{self.goal['pfc'].where}: the adapter has no lossless "
                                     "queue, so it can't have PFC")
            want = want._replace(pfc=(self._value("roce_priority"),))
        elif "pfc" in self.goal:
            want = want._replace(pfc=())
        if not have.host_may_set and self.differences(have, want):
            raise system.Failure(FIRMWARE_OWNS_DCB)
        return want

    def differences(self, have: Classes, want: Classes) -> list[Difference]:
        found = []
        if have.ets != want.ets:
            effect = "a firmware reset clears them" if have.ets == UNSET and have.entries else ""
            found.append(Difference("ets", f"the classes are: {have.ets}", str(want.ets), effect))
        if have.pfc != want.pfc:
            lossy = set(want.pfc) - set(have.pfc)
            found.append(Difference(
                "pfc", f"the priorities with PFC are: {listed(have.pfc)}", listed(want.pfc),
                "RoCE packets are dropped when a buffer fills" if lossy else ""))
        if set(have.entries) != set(want.entries):
            found.append(Difference(
                "ets", f"the map to priorities is: {listed(have.entries)}", listed(want.entries),
                "packets may get the wrong priority"))
        return found

    def losses(self, have: Classes, want: Classes) -> list[str]:
        ours = have.roce_priorities()
        entries = [entry for entry in have.entries
                   if entry not in want.entries and entry.priority not in ours]
        unclassed = [each for each in PRIORITIES if each not in ours and
                     have.ets.class_of[each] != want.ets.class_of[each] == OTHER_CLASS]
        return [*(f"this removes the entry {entry}" for entry in entries),
                *(f"this takes PFC from priority {each}" for each in have.pfc
                  if each not in want.pfc and each not in ours),
                *(f"this takes priority {each} out of its class" for each in unclassed)]

    def may_have_been_reset(self, have: Classes) -> bool:
        return have.ets == UNSET

    def _dcb(self, subject: str, verb: str, *words: str) -> Action:
        return self.command(lambda name: ["dcb", subject, verb, "dev", name, *words])

    def _change_entries(self, verb: str, entries: Iterable[Entry]) -> list[Action]:
        words = [word for kind, number, priority in entries for word in
                 (kind, f"{number:#x}:{priority}" if kind == ETHERTYPE else f"{number}:{priority}")]
        return [self._dcb("app", verb, *words)] if words else []

    def _set_ets(self, ets: Ets) -> Action:
        return self._dcb("ets", "set", "tc-tsa", *_mapping(ets.algorithm),
                         "tc-bw", *_mapping(ets.percent), "prio-tc", *_mapping(ets.class_of))

    def _set_ets_that_fits(self, ets: Ets, classes: int) -> Action:
        """With older firmware, bnxt_en doesn't count the CNPs' queue, and may announce two classes.

        It still takes a third, and leads that to the queue. If it won't, CNPs can do without.
        """
        whole, fitting = self._set_ets(ets), self._set_ets(ets.within(classes))

        def do() -> None:
            try:
                whole.do()
            except system.Failure:
                fitting.do()

        if ets == ets.within(classes):
            return whole
        return Action(f"{whole.text} || {fitting.text}", do)

    def _set_pfc(self, pfc: tuple[int, ...]) -> Action:
        return self._dcb("pfc", "set", "prio-pfc", "all:off",
                         *(f"{priority}:on" for priority in pfc))

    def actions(self, have: Classes, want: Classes) -> list[Action]:
        """A firmware reset empties firmware's map, but the kernel goes on showing the entries.

        Only ETS shows that it has happened, so the entries are renewed whenever that changes. They
        go first and come last, and so a run that is cut short leaves a difference to be seen.
        """
        new_ets = have.ets != want.ets
        renew = new_ets or set(have.entries) != set(want.entries)
        actions = self._change_entries("del", have.entries if renew else ())
        if have.pfc and not want.pfc:
            actions.append(self._set_pfc(()))
        if new_ets:
            actions.append(self._set_ets_that_fits(want.ets, have.most_classes))
        # bnxt_en gives a class a lossless queue only when PFC is set.
        if want.pfc and (new_ets or have.pfc != want.pfc):
            actions.append(self._set_pfc(want.pfc))
        return actions + self._change_entries("add", want.entries if renew else ())
