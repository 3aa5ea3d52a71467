#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bnxt_re-setup on a mock machine: reading its file, planning, going back, and what check says.

The selftest lossless.sh runs it against bnxt_en and the real programs.
"""

import fcntl
import functools
import json
import os
import shutil
import signal
import threading
from collections.abc import Callable
from pathlib import Path

from common import CHECKOUT, call, check, expect, run, run_main
from setup_host import BASE_FILES, EXTENDED, Host, Nic, Result, mock_host

from bnxt_re_setup import keys, system

ON = "lossless = on\n"
ENTRIES = [("dgram-port-prio", 4791, 3), ("dscp-prio", 26, 3), ("dscp-prio", 48, 7)]
CONGESTION = {"tos_dscp": 26, "alt_vlan_dscp": 48, "alt_vlan_pcp": 7, "enable_cc": 1, "tos_ecn": 1,
              "cc_mode": 1}
TOOL = CHECKOUT / "tools/bnxt_re-setup"
TESTS: list[Callable[[], None]] = []


def test(function: Callable[[Host], None]) -> None:
    @functools.wraps(function)
    def on_new_host() -> None:
        with mock_host() as host:
            function(host)

    TESTS.append(on_new_host)


def same(found: object, wanted: object) -> None:
    check(found == wanted, f"found    {found}\nexpected {wanted}")


def ends(result: Result, status: int, *phrases: str) -> None:
    same((result.status, result), (status, result))
    for phrase in phrases:
        check(phrase in result.out + result.err, f"no '{phrase}' in {result}")


def findings(host: Host, text: str = ON) -> dict[str, str]:
    report = json.loads(host.tool("check", "--json", text=text).out)
    return {finding["code"]: finding["level"]
            for subject in (report, *report["devices"]) for finding in subject["findings"]}


def is_lossless(host: Host, pci: str) -> None:
    nic = host.nics[pci]
    same((nic.prio_tc, nic.tc_tsa[:3], nic.tc_bw[:3]),
         ([0, 0, 0, 1, 0, 0, 0, 2], ["ets", "ets", "strict"], [50, 50, 0]))
    same(nic.prio_pfc, [priority == 3 for priority in range(8)])
    same((nic.in_firmware, nic.pause, nic.cm["default_roce_tos"]), (ENTRIES, False, "104"))
    same(host.cc_values(pci), CONGESTION)


@test
def one_line_gives_the_defaults(host: Host) -> None:
    pci, _ = host.add("eth0")
    same(host.tool("apply", text=ON).err, "")
    is_lossless(host, pci)
    same(host.changes[0], "default_roce_tos=104")
    ends(host.tool("check"), 0, "agrees with the file")
    ends(host.tool("apply"), 0, "nothing to change")
    same(host.changes, [])
    same(os.listdir(host.root / "sys/kernel/config/rdma_cm"), [".keep"])


@test
def no_file_and_an_empty_one_change_nothing(host: Host) -> None:
    host.add("eth0")
    before = host.snapshot()
    ends(host.tool("apply"), 0, "there is no FILE")
    ends(host.tool("apply", text=""), 0, "nothing to change")
    ends(host.tool("apply", "--config", "/no/such"), 2, "/no/such: No such file")
    same(host.snapshot(), before)


@test
def a_dry_run_tells_what_apply_does(host: Host) -> None:
    host.add("eth0")
    told = host.tool("apply", "--dry-run", text=ON)
    same(host.changes, [])
    ends(told, 0, "dcb pfc set dev eth0 prio-pfc all:off 3:on")
    same(host.tool("apply").out, told.out)


@test
def the_sample_of_format_1_keeps_its_meaning(host: Host) -> None:
    (first, a), (second, b), (third, c), (fourth, d) = (host.add(f"eth{n}") for n in range(4))
    ends(host.tool("apply", "-c", str(Path(__file__).with_name("bnxt_re-format1.conf"))), 0)
    same((a.prio_tc, a.tc_bw[:2], a.prio_pfc.index(True), a.cm["default_roce_tos"]),
         ([0, 0, 0, 0, 1, 0, 2, 0], [20, 80], 4, "136"))
    same(a.in_firmware, [("dgram-port-prio", 4791, 4), ("dscp-prio", 34, 4), ("dscp-prio", 46, 6)])
    same(host.cc_values(first), {**CONGESTION, "tos_dscp": 34, "alt_vlan_dscp": 46, "rtt": 40,
                                 "alt_vlan_pcp": 6, "init_cp": 1023, "rtt_jitter_en": 1})
    same(b, Nic(cm={"default_roce_mode": "IB/RoCE v1", "default_roce_tos": "106"}))
    same(host.cc_values(second), {"tos_dscp": 26, "enable_cc": 1, "tos_ecn": 1, "rtt": 40})
    same((c, host.cc_values(third)), (Nic(), {}))
    same(d, Nic(cm={"default_roce_mode": "RoCE v2", "default_roce_tos": "104"}))
    same({"cc_mode": 0, **host.cc_values(fourth)}, {**CONGESTION, "cc_mode": 0, "rtt": 40})


@test
def the_example_says_what_lossless_stands_for(host: Host) -> None:
    pci, _ = host.add("eth0")
    example = (TOOL / "bnxt_re.conf").read_text()
    ends(host.tool("apply", text=example), 0)
    is_lossless(host, pci)
    spelt_out = "\n".join(line[1:] if line[1:2].strip() and line[0] == "#" else line
                          for line in example.splitlines())
    ends(host.tool("apply", text=spelt_out), 0, "nothing to change")


@test
def what_people_type_works(host: Host) -> None:
    pci, _ = host.add("eth0")
    for text in ("lossless=yes", "LOSSLESS : On # now\r\n", "\ufeff[All]\r\n\tlossless = 1\r\n",
                 "lossless = 'true';why\rroce_dscp = 0X1A\r", "[ ETH0 ] ; up\nlossless=0x1\n",
                 "[01:00.0]\nlossless\u00a0=\u00a0on\n    roce_dscp = 026\n", ON + ON,
                 "[bnxt_re0]\nLossless = \u201con\u201d\nRoCE DSCP = af31\nroce_bandwidth = 50 %",
                 b"# Z\xfcrich, 100%\nlossless = on", f"[eth0]\n{ON}[all]\nlossless = off"):
        host.nics[pci] = Nic()
        result = host.tool("apply", text=text)
        same((text, result.status, result.err), (text, 0, ""))
        is_lossless(host, pci)


@test
def a_fault_names_its_line_and_changes_nothing(host: Host) -> None:
    host.add("eth0")
    for line, complaint in (
            ("roce_dcsp = 26", "unknown key 'roce_dcsp'; did you mean 'roce_dscp'?"),
            ("roce_dscp = 104", "roce_dscp takes a number from 0 to 63, not '104'"),
            ("roce_priority = -1", "from 0 to 7"), ("roce_priority = 3,4", "from 0 to 7"),
            ("roce_priority = \u0663", "from 0 to 7"), ("rtt = 1_0", "from 0 to 16383"),
            ("rtt = " + "9" * 5000, "from 0 to 16383"), ("rtt =", "not ''"),
            ("pfc = 3", "roce_priority chooses"), ("ecn = $(reboot)", "on or off"),
            ("tx_queue = 1", "can't be set"), ("lossless", "expected 'KEY = VALUE'"),
            ("= 1", "expected 'KEY = VALUE'"), ("[eth0", "expected"), ("[]", "expected"),
            ("[eth0] ecn = off", "a line of its own"), ("[eth0 eth1]", "one interface"),
            ("[0000:01:00]", "one PCI address"), ("lossless = off", "same section, at FILE:1"),
            ("pause = on", "pause or PFC, not both; turn one off; see also FILE:1"),
            ("ets = off", "PFC needs ETS"), ("cnp_dscp = 26", "both have DSCP 26")):
        result = host.tool("apply", text=f"{ON}\n# comment\n{line}\n")
        ends(result, 2, "bnxt_re-setup: FILE:4: ", complaint)
        same((host.changes, result.err.count("\n")), ([], 1))
    ends(host.tool("apply", text="a = 1\n[x]\nb = 2"), 2, "FILE:1: ", "FILE:3: ")
    ends(host.tool("apply", text=f"{ON}[absent]\npause = on"), 2, "FILE:3: ")
    ends(host.tool("apply", text=ON.encode("utf-16")), 2, "save it as UTF-8")
    ends(host.tool("apply", "-c", "/dev/zero"), 2, "not a short text file")
    same(findings(host, "a = 1"), {"bad_file": "error"})


@test
def a_later_format_is_refused_as_such(host: Host) -> None:
    same(host.tool("apply", text="new = 1\nformat = 2\n<anything>\n"), (
        2, "", "bnxt_re-setup: FILE:2: format 2 needs a newer bnxt_re-setup; "
        "this one reads format 1\n"))


@test
def every_congestion_setting_of_the_driver_is_a_key(host: Host) -> None:
    pci, _ = host.add("eth0")
    same({*keys.CONGESTION, *keys.MARKS, *keys.READ_ONLY}, {*BASE_FILES, *EXTENDED})
    for end, beyond in ((0, -1), (1, 1)):
        values = {name: limits[end] for name, limits in EXTENDED.items()}
        text = "\n".join(f"{name} = {value + beyond}" for name, value in values.items())
        same(host.tool("apply", text=text).err.count(" takes "), len(values))
        ends(host.tool("apply", text="\n".join(f"{name} = {values[name]}" for name in values)), 0)
        same(host.cc_values(pci), {name: value for name, value in values.items() if value})


@test
def each_chip_has_its_own_settings(host: Host) -> None:
    old, _ = host.add("eth0", p4=True)
    new, _ = host.add("eth1")
    ends(host.tool("apply", text="rtt = 3000"), 1, "(eth1): error: FILE:1: ", "at most 2047")
    ends(host.tool("apply", text="[eth0]\ninit_cp = 9"), 1, "FILE:2: this chip has no init_cp")
    same(host.cc_values(old), {})
    ends(host.tool("apply", text="init_cp = 9\n[eth0]\nrtt = 3000"), 0, "has no init_cp")
    same((host.cc_values(old), host.cc_values(new)), ({"rtt": 3000}, {"init_cp": 9}))


@test
def the_classes_fit_the_firmware(host: Host) -> None:
    _, nic = host.add("eth0")
    nic.host_dcbx = False
    ends(host.tool("apply", text=ON), 1, "DCBX agent", "nothing was changed")
    ends(host.tool("apply", text="roce_dscp = 26\ncnp_dscp = 48\necn = on"), 0)
    nic.host_dcbx, nic.classes = True, 1
    ends(host.tool("apply", text=ON), 1, "only one traffic class")
    same(host.changes, [])
    nic.classes = 2
    ends(host.tool("apply"), 0)
    same((nic.prio_tc, nic.in_firmware), ([0, 0, 0, 1, 0, 0, 0, 2], ENTRIES))
    ends(host.tool("apply", text=ON + "cnp_dscp = 46"), 0)
    same(nic.in_firmware, [*ENTRIES[:2], ("dscp-prio", 46, 7)])
    ends(host.tool("apply", text="lossless = off"), 0)
    same(nic.in_firmware, [])

    def refuse_a_third_class(change: str) -> None:
        if change.endswith("7:2"):
            raise system.Failure("refused")

    host.before_change = refuse_a_third_class
    ends(host.tool("apply", text=ON), 0, " || dcb ets set", "CNPs have no strict class")
    same((nic.prio_tc, nic.in_firmware), ([0, 0, 0, 1, 0, 0, 0, 0], ENTRIES))
    ends(host.tool("apply"), 0, "nothing to change")


@test
def what_only_looks_right_on_a_new_device_is_set_again(host: Host) -> None:
    pci, nic = host.add("eth0")
    host.tool("apply", text=ON)
    nic.cm = Nic().cm
    host.tool("apply")
    same(host.changes, ["default_roce_tos=104", "tos_dscp=26", "alt_vlan_dscp=48",
                        "alt_vlan_pcp=7"])
    for negotiates, wanted in ((True, []), (False, ["rx on tx off", "rx off tx off"])):
        host.reset_firmware(pci).negotiates_pause = negotiates
        host.tool("apply")
        same([change.split(None, 3)[3] for change in host.changes if "ethtool" in change], wanted)
    host.tool("apply", text=ON + "roce_bandwidth = 70")
    same([change for change in host.changes if "ethtool" in change], [])


@test
def a_reset_renews_the_entries_that_only_seem_there(host: Host) -> None:
    pci, _ = host.add("eth0")
    host.tool("apply", text=ON)
    host.reset_firmware(pci)
    ends(host.tool("check"), 1, "a firmware reset clears them")
    same(host.tool("apply", "--hotplug", pci), (0, "", ""))
    is_lossless(host, pci)
    check("bnxt_re0 (eth0): dcb pfc set dev eth0 prio-pfc all:off 3:on" in host.log, f"{host.log}")
    same(host.tool("apply", "--hotplug", "0000:09:00.0"), (0, "", ""))


@test
def old_entries_go_and_those_of_others_stay(host: Host) -> None:
    _, nic = host.add("eth0")
    others = {("dscp-prio", 10, 1), ("dgram-port-prio", 53, 3), ("ethtype-prio", 0x8906, 2)}
    nic.shown = {*others, ("dscp-prio", 26, 5), ("dscp-prio", 24, 3)}
    host.tool("apply", text=ON)
    same(nic.shown, {*others, *ENTRIES})
    host.tool("apply", text=ON + "roce_priority = 5\nroce_dscp = 40\nrdma_cm_version = 1")
    same(nic.shown, {*others, ("dgram-port-prio", 4791, 5), ("ethtype-prio", 0x8915, 5),
                     ("dscp-prio", 40, 5), ("dscp-prio", 48, 7)})
    ends(host.tool("apply", text="lossless = off"), 0)
    same((nic.shown, nic.prio_tc, any(nic.prio_pfc), nic.cm["default_roce_tos"]),
         (others, [0] * 8, False, "0"))


@test
def what_other_traffic_loses_is_told(host: Host) -> None:
    _, nic = host.add("eth0")
    kept = {("dscp-prio", 10, 1), ("dscp-prio", 18, 2)}
    nic.shown = {*kept, ("dscp-prio", 24, 3)}
    nic.prio_tc[1:3], nic.prio_pfc[1] = [1, 2], True
    for argv in (("apply", "--dry-run"), ("apply",)):
        ends(host.tool(*argv, text=ON), 0, "removes the entry DSCP 24 to 3", "PFC from priority 1",
             "priority 2 out of its class")
    same(nic.shown, {*kept, *ENTRIES})
    same(host.tool("apply", text=ON + "roce_priority = 5\ncnp_priority = 6").err, "")


@test
def no_key_is_passed_over(host: Host) -> None:
    pci, nic = host.add("eth0")
    ends(host.tool("apply", text="lossless = off\nroce_priority = 4"), 0)
    same((nic.prio_tc[4], any(nic.prio_pfc)), (1, False))
    ends(host.tool("apply", text="ets = off\nroce_priority = 4"), 2, "FILE:2: roce_priority needs")
    ends(host.tool("apply", text=f"[eth*]\n{ON}"), 2, "FILE:1: a section is 'all'")
    ends(host.tool("apply", text=f"[global]\n{ON}"), 0, "[all] is for every device")
    host.put(host.cc(pci) / "tos_dscp", 40)
    same(findings(host, ON + "ignore = yes"), {})


@test
def a_failure_at_any_step_is_rolled_back(host: Host) -> None:
    def fail_at(number: int, change: str) -> None:
        if len(host.changes) == number:
            raise system.Failure("refused")

    host.add("eth0")
    host.add("eth1")
    for text in (ON, ON + "roce_priority = 5\nroce_dscp = 40\nrtt = 9", "lossless = off"):
        before = host.snapshot()
        steps = host.tool("apply", "-n", text=text).out.count("\n  ")
        check(steps >= 8, f"only {steps} steps")
        for number in range(1, steps + 1):
            host.before_change = functools.partial(fail_at, number)
            ends(host.tool("apply"), 1, "error: refused", "everything is as it was")
            same(host.snapshot(), before)
        host.before_change = lambda change: None
        ends(host.tool("apply"), 0)


@test
def a_failed_way_back_is_told(host: Host) -> None:
    def fail(change: str) -> None:
        if change.startswith("dcb pfc") or change.endswith("tx on"):
            raise system.Failure("refused")

    _, nic = host.add("eth0")
    host.before_change = fail
    ends(host.tool("apply", text=ON), 1, "could not go back", "some settings may have changed")
    same(nic, Nic(pause=False))


@test
def a_signal_is_rolled_back(host: Host) -> None:
    def interrupt(change: str) -> None:
        if change.startswith("dcb ets"):
            signal.raise_signal(signal.SIGTERM)

    host.add("eth0")
    before = host.snapshot()
    host.before_change = interrupt
    ends(host.tool("apply", text=ON), 1, "stopped by SIGTERM")
    same(host.snapshot(), before)


@test
def a_vf_gets_only_the_tos_of_its_pf(host: Host) -> None:
    pf, _ = host.add("eth0")
    vf, nic = host.add("eth0v0", pf=pf)
    in_guest, other = host.add("eth5", pf="hidden")
    ends(host.tool("apply", text=f"{ON}[eth0]\nroce_dscp = 40\n[eth0v0]\npfc = off"), 0,
         "FILE:5: a VF has no pfc of its own")
    same(nic, Nic(cm={**Nic().cm, "default_roce_tos": "160"}))
    same(other, Nic(cm={**Nic().cm, "default_roce_tos": "104"}))
    same((host.cc_values(vf), host.cc_values(in_guest)), ({}, {}))
    ends(host.tool("apply", "eth0", text=f"{ON}[eth0]\nroce_dscp = 34"), 0)
    same(nic.cm["default_roce_tos"], "136")
    host.put(host.cc(in_guest) / "tos_dscp", 40)
    ends(host.tool("check", "eth5"), 1, "Make rdma_cm_tos 160")


@test
def only_the_named_devices_are_set(host: Host) -> None:
    (first, _), (_, second) = host.add("eth0"), host.add("ETH0")
    ends(host.tool("apply", "eht0", text=ON), 2, "did you mean")
    ends(host.tool("apply", "bnxt_re0/1"), 0)
    ends(host.tool("apply", text=f"[eth0]\n{ON}[bnxt_ra1]\n{ON}"), 0,
         "FILE:3: no device here is named 'bnxt_ra1'; did you mean 'bnxt_re1'?")
    is_lossless(host, first)
    same(second, Nic())


@test
def an_interface_elsewhere_goes_by_its_address(host: Host) -> None:
    pci, nic = host.add("eth1")
    host.move_away(pci, "eth0")
    ends(host.tool("apply", text=f"[eth0]\n{ON}"), 0, "no device here is named 'eth0'")
    same(nic, Nic())
    ends(host.tool("apply", text=f"[{pci}]\n{ON}"), 0, "nsenter --net=")
    is_lossless(host, pci)


@test
def udev_may_rename_the_interface_at_any_time(host: Host) -> None:
    def rename(name: str) -> None:
        old, = (host.function(pci) / "net").iterdir()
        old.rename(old.with_name(name))
        host.put("run/udev/data/n2", "")

    pci, _ = host.add("eth0")
    (host.root / "run/udev/data").mkdir(parents=True)
    threading.Timer(0.3, rename, ["ens1"]).start()
    host.before_change = lambda change: rename(f"ens{len(host.changes)}")
    ends(host.tool("apply", "--hotplug", pci, text=f"[ens1]\n{ON}"), 0)
    is_lossless(host, pci)


@test
def two_runs_take_turns(host: Host) -> None:
    pci, _ = host.add("eth0")
    host.tool("show")
    with open(host.root / "run/bnxt_re-setup" / pci) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        host.before_change = lambda change: check(lock.closed, f"{change} despite the lock")
        threading.Timer(0.3, lock.close).start()
        ends(host.tool("apply", text=ON), 0)
    is_lossless(host, pci)


@test
def the_settings_may_appear_after_the_device(host: Host) -> None:
    pci, _ = host.add("eth0")
    host.cc(pci).rename(host.root / "later")
    threading.Timer(0.3, (host.root / "later").rename, [host.cc(pci)]).start()
    ends(host.tool("apply", "--hotplug", pci, text=ON), 0)
    is_lossless(host, pci)


@test
def the_rest_is_set_without_debugfs(host: Host) -> None:
    pci, nic = host.add("eth0")
    host.put("sys/kernel/security/lockdown", "none [integrity] confidentiality")
    ends(host.tool("apply", text=ON + "rtt = 9"), 1, "FILE:2: rtt can't be set: kernel lockdown")
    same(nic, Nic())
    ends(host.tool("apply", text=ON), 0, "left to firmware: kernel lockdown")
    same((nic.in_firmware, host.cc_values(pci)), (ENTRIES, {}))
    ends(host.tool("apply", is_root=False), 1, "needs root")
    shutil.rmtree(host.root / "sys/kernel/security")
    (host.root / "sys/module/bnxt_re/version").unlink()
    ends(host.tool("check"), 0, "the stock bnxt_re is loaded")


@test
def nvme_that_came_too_early_reconnects(host: Host) -> None:
    pci, _ = host.add("eth0")
    host.cm_ids = [{"comm": "nvme_rdma", "src-addr": "[2001:db8::1]:40000",
                    "dst-addr": "[2001:db8::2]:4420"}]
    for number, (transport, state, address) in enumerate((
            ("rdma", "connecting", "traddr=2001:DB8:0::2,trsvcid=4420"),
            ("rdma", "live", "traddr=2001:db8::3,trsvcid=4420"),
            ("rdma", "live", "traddr=2001:db8::2,trsvcid=4420,host_traddr=2001:db8::9"),
            ("tcp", "live", "traddr=2001:db8::2,trsvcid=4420"))):
        for name, text in (("transport", transport), ("state", state), ("address", address),
                           ("reset_controller", "")):
            host.put(f"sys/class/nvme/nvme{number}/{name}", text)
    ends(host.tool("apply", text=ON), 0, "nvme0 keeps the old ToS")
    check("reset_controller=1" not in host.changes, "a controller was reset unasked")
    host.reset_firmware(pci)
    threading.Timer(0.3, host.put, ["sys/class/nvme/nvme0/state", "live"]).start()
    for resets in (1, 0):
        host.tool("apply", "--hotplug", pci)
        same(host.changes.count("reset_controller=1"), resets)
    same((host.root / "sys/class/nvme/nvme0/reset_controller").read_text(), "1\n")

    def connect_after_the_tos(change: str) -> None:
        host.cm_ids = connections if change.startswith("dcb") else host.cm_ids

    connections, host.cm_ids, host.before_change = host.cm_ids, [], connect_after_the_tos
    host.reset_firmware(pci)
    host.tool("apply", "--hotplug", pci)
    check("reset_controller=1" not in host.changes, "a controller with the new ToS was reset")


@test
def check_explains_each_mistake(host: Host) -> None:
    pci, nic = host.add("eth0")
    ends(host.tool("check", text=ON), 1, "rdma_cm's ToS is 0; FILE:1 asks for 104",
         "with PFC are: none; FILE:1 asks for 3 (RoCE packets are dropped", "cc_mode is 0")
    same(host.changes, [])
    host.tool("apply")
    mismatch = {"mismatch": "error"}
    for name, value, found, phrase in (
            ("prio_pfc", [n == 4 for n in range(8)], {**mismatch, "pfc_priority": "error"},
             "PFC is on priority 4, but RoCE has priority 3"),
            ("prio_pfc", [n in (3, 7) for n in range(8)], {**mismatch, "cnp_paused": "warning"},
             "CNPs have a priority with PFC"),
            ("pause", True, {**mismatch, "link_pause": "error"}, "link pause is on beside PFC"),
            ("cm", {**nic.cm, "default_roce_tos": "26"}, {**mismatch, "tos_outside_class": "error"},
             "ToS 26 is DSCP 6, outside RoCE's class"),
            ("cm", {**nic.cm, "default_roce_mode": "IB/RoCE v1"},
             {**mismatch, "roce_v1": "warning"}, "has no IP header"),
            ("mtu", 1500, {"mtu": "warning"}, "1500 limits RoCE's packets to 1024 bytes"),
            ("mtu", 4191, {"mtu": "warning"}, "to 2048 bytes"),
            ("mtu", 300, {"mtu": "error"}, "too small for RoCE"), ("mtu", 4192, {}, "agrees"),
            ("flags", (), {"link_down": "warning"}, "the interface is down")):
        good = getattr(nic, name)
        setattr(nic, name, value)
        same(findings(host), found)
        ends(host.tool("check"), "error" in found.values(), phrase)
        setattr(nic, name, good)
    host.put(host.cc(pci) / "tos_ecn", 0)
    host.put("proc/77/comm", "lldpad")
    same(findings(host), {**mismatch, "ecn_bits": "error", "lldpad": "error"})
    host.reset_firmware(pci).host_dcbx = False
    same(findings(host, ""), {"ecn_bits": "error", "tos_outside_class": "error", **dict.fromkeys(
        ("lldpad", "stale_map", "firmware_dcbx"), "warning")})


@test
def apply_warns_of_a_file_that_is_a_mistake(host: Host) -> None:
    host.add("eth0")
    ends(host.tool("apply", text=ON + "rdma_cm_tos = 26"), 0, "warning: rdma_cm's ToS 26")
    same(findings(host, ON + "rdma_cm_tos = 26"), {"tos_outside_class": "error"})


@test
def show_has_what_is_in_force(host: Host) -> None:
    ends(host.tool("show"), 1, "no Broadcom RDMA device")
    host.add("eth0")
    host.tool("apply", text=ON)
    ends(host.tool("show", text="broken"), 0, "PFC         priority 3", "ToS 104 (DSCP 26)",
         "priority 3 in class 1 (50%)", "roce_dscp=26 cnp_dscp=48 cnp_priority=7")
    shown, = json.loads(host.tool("show", "--json").out)["devices"]
    same((shown["interface"], shown["dcb"]["pfc"], shown["rdma_cm"], shown["pause"]),
         ("eth0", [3], {"version": 2, "tos": 104},
          {"rx": False, "tx": False, "negotiated": True}))
    same(len(shown["congestion"]), len(BASE_FILES) + len(EXTENDED))


@test
def names_stay_text(host: Host) -> None:
    name = "a;$(b)\x1b'"
    pci, _ = host.add(name)
    ends(host.tool("apply", text=ON), 0, """ethtool -A 'a;$(b)\\x1b'"'"'' rx off""")
    is_lossless(host, pci)
    same(system.run(["printf", "%s", name]), name)


@test
def the_shell_completes_it(host: Host) -> None:
    for words, wanted in (("'' ''", "apply show check"), ("--d apply", "--dry-run"),
                          ("ch --json", "check")):
        script = f'. "$0"; _bnxt_re_setup - {words}; echo "${{COMPREPLY[*]}}"'
        same(expect(call("bash", "-c", script, TOOL / "bnxt_re-setup.bash")), wanted + "\n")


if __name__ == "__main__":
    run_main(lambda: run(TESTS))
