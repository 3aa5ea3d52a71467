#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: hw_check.py [TEST...]

'make hw-check' as its first user meets it: on a machine that has no nicctl and no set-up.
"""

import re
import sys
from collections.abc import Sequence

from common import boot, check, expect, in_root, run, run_main, workspace
from rig import build
from rig.tree import Tree

# Both ports end up unconfigured in one namespace, unless the test needs another machine.
NO_MODEL = """
rm /dev/nicctl /rig/bin/nicctl
unset GID_INDEX ${!RIG_*}
export REPORT=/mnt/report
state() {
    stat -Lc %i /sys/class/infiniband/*
    cat /sys/class/net/eth0/carrier_changes
    ip -4 -o address
    ip netns
}
"""
UNCONFIGURED = """
ip -netns peer link set eth1 netns 1
ip netns del peer
ip address flush dev eth0 scope global
"""
SECTIONS = ["What only hardware can settle", "Results", "Machine", "Counters", "Kernel log"]


def checked(name: str, chip: str, kernel: str, script: str, sent: str = "[1-9]",
            options: Sequence[str] = ()) -> str:
    """Return the report of a check that passed. Its count of bytes starts with what is in sent."""
    build.selftests(Tree(), kernel).update()
    outcome = boot(name, [f"--chip={chip}", f"--kernel={kernel}", *options], NO_MODEL + script,
                   3000)
    expect(outcome)
    report = (workspace(name) / "report").read_text()
    for pattern in ("Result: +PASSED", r"Chip: .*\[14e4:", r"Firmware: \d", "Kernel: +Linux",
                    f"hw_counters/tx_bytes:{sent}"):
        check(re.search(pattern, report), f"the report lacks '{pattern}'")
    print(f"# {outcome.stdout.splitlines()[-2]}")
    return report


def undisturbed(command: str) -> str:
    return f"before=$(state); {command}; diff <(echo \"$before\") <(state) >&2"


def two_ports() -> None:
    report = checked("two", "p4", "lts", UNCONFIGURED + undisturbed("make hw-check PEER=bnxt_re1"))
    check(re.findall(r"^===== (.*)", report, re.M) == SECTIONS, "the sections are not in order")
    for text in ("needs the adapter model", "disrupts the link; set DISRUPT=1"):
        check(text in report, f"nothing was skipped with '{text}'")


def one_port_and_another_machine() -> None:
    report = checked("one", "p7", "latest", """
        ip netns exec peer rping -s -P -S 3000 -a 192.0.2.2 &>/dev/null &
        """ + undisturbed("make hw-check PEER=192.0.2.2"))
    check(re.search(r"^# ok \d+ remote_rping$", report, re.M), "it did not reach the machine")


# The last test reloads the driver, which then counts from 0.
def disruptive() -> None:
    report = checked("disruptive", "p5", "lts", UNCONFIGURED +
                     "ROUNDS=2 make hw-check PEER=bnxt_re1 DISRUPT=1 ONLY='gids|lifecycle'",
                     sent="[0-9]")
    for name in ("mac_change", "reload"):
        check(re.search(rf"^# ok \d+ {name}$", report, re.M), f"{name} did not pass")


def bond() -> None:
    report = checked("bond", "p5", "lts", """
        modprobe bonding max_bonds=0
        ip address flush dev eth0 scope global
        ip link add bond0 up type bond mode 802.3ad miimon 100
        for port in eth0 eth2; do ip link set $port down && ip link set $port master bond0; done
        ip address add 192.0.2.1/24 dev bond0
        ip netns exec peer rping -s -P -S 3000 -a 192.0.2.2 &>/dev/null &
        make hw-check BOND=bond0 >/tmp/said && exit 1
        grep "Add DISRUPT=1" /tmp/said >&2
        make hw-check BOND=bond0 PEER=192.0.2.2 DISRUPT=1
        grep -qx N /sys/module/bnxt_re/parameters/lag""", options=["--two-ports"])
    check(re.search(r"^# ok \d+ failover$", report, re.M), "failover did not pass")


def mistakes() -> None:
    checked("mistakes", "p5", "lts", UNCONFIGURED + """
        refused() {
            make hw-check "${@:2}" >/tmp/said && exit 1
            grep "$1" /tmp/said >&2 && grep -q "Result: *INCOMPLETE" $REPORT
        }
        refused "is not a device of bnxt_re" DEV=nonesuch
        ip address add 198.51.100.1/24 dev eth1
        refused "eth1 is in use" PEER=bnxt_re1
        rmmod bnxt_re
        refused "is not loaded"
        modprobe bnxt_re
        """ + undisturbed("make hw-check ONLY=smoke"))


def hidden_trouble() -> None:
    """A stand-in for make passes its one test, and then does something else."""
    expect(boot("hidden", [], NO_MODEL + r"""
        make() {
            [[ $* == *run_tests* ]] || { echo bnxt_re:smoke.sh; return; }
            printf '# ok 1 user\n'
            eval "$THEN"
        }
        export -f make
        verdict() {
            THEN=$2 tools/testing/hw-check >/dev/null || :
            grep "Result: *$1" $REPORT || { cat $REPORT >&2; false; }
        }
        ok='echo ok 1 selftests: bnxt_re: smoke.sh'
        verdict PASSED "$ok"
        verdict "FAILED.*make failed" "$ok; false"
        verdict "FAILED.*every script" :
        verdict "FAILED.*has warned" "$ok; echo '<7>IO_PAGE_FAULT' >/dev/kmsg; dmesg --clear"
        """))


def builds_from_packages() -> None:
    expect(in_root("build", """
        unset KSELFTEST_DIR
        make -j$(nproc) selftests SELFTEST_BUILD=/mnt/out
        ls /mnt/out/{verbs_client,bnxt_re_test.ko}"""))


def own_helpers_say_the_same() -> None:
    """The kernel's also advise on its configuration, which no report depends on."""
    expect(in_root("helpers", """
        story() (
            source $1/ktap_helpers.sh
            ktap_print_header; ktap_set_plan 2; ktap_test_skip a; ktap_test_$2 b; ktap_finished
        )
        tell() {
            story "$@" | sed '/config options/d; s/ xfail.*skip/ skip/; s/ error.*//; s/ *$//'
            echo $PIPESTATUS
        }
        for verdict in pass fail; do
            diff <(tell scripts $verdict) <(tell $KSELFTEST_DIR/kselftest $verdict)
        done"""))


if __name__ == "__main__":
    tests = [mistakes, hidden_trouble, builds_from_packages, own_helpers_say_the_same, two_ports,
             one_port_and_another_machine, disruptive, bond]
    run_main(lambda: run([test for test in tests if test.__name__ in sys.argv[1:] or
                          not sys.argv[1:]]))
