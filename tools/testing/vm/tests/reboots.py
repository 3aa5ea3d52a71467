#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: reboots.py CHIP KERNEL [TEST...]

The tests of overlaps.sh that the rig can't judge: those that end in a reboot, and those in which
bnxt_en makes the kernel warn. devlink's core warns of any reload of it, and the PCI core when a
suspend finds that a firmware reset has already disabled the device. If firmware crashes early in a
reload, bnxt_en deadlocks by itself. One test shows that, in place of devlink_reset.
"""

import re
import sys
from collections.abc import Callable

from common import boot, check, run, run_main, workspace
from rig import build, verdict
from rig.tree import SELFTESTS, Tree

REBOOTS = ["silence", "probe", "rmmod", "reset", "aer", "devlink"]
RELOADS = ["probe_devlink", "rmmod_devlink", "reset_devlink", "devlink_rmmod",
           "devlink_channels", "devlink_aer", "devlink_suspend"]
LONGEST_SHUTDOWN = 120
DEVLINK_WARNING = re.compile(r"WARNING: .* devlink_reload\+")
DISABLED_TWICE = re.compile(r"WARNING: .* pci_disable_device\+")
# The guest's init doesn't get to write these.
FINISH = "echo 0 >/rig/status; : >/rig/finished"
# A slow request of the peer's holds the RTNL, so the reload waits with its interface still open.
CRASH_IN_RELOAD = f"""{FINISH}
nicctl eth1 hwrm VNIC_FREE lose
ip -netns peer link set eth1 mtu 1400 &
until [ "$(nicctl eth1 stats faults_pending)" = "faults_pending 0" ]; do :; done
devlink dev reload pci/0000:01:00.0 &
until grep -q bnxt_dl_reload_down /proc/$!/stack; do :; done
nicctl eth0 reset
until grep -q bnxt_close_nic /proc/$!/stack; do sleep 1; done
sleep 10
grep -hs -e devlink -e bnxt /proc/*/stack >/mnt/stacks || :
echo b >/proc/sysrq-trigger"""


def guest(name: str, script: str, driver: str = "ours",
          warning: re.Pattern[str] = DEVLINK_WARNING) -> tuple[str, str]:
    """Return the output and the console of a guest that gave no warning but that one."""
    chip, kernel = sys.argv[1:3]
    build.selftests(Tree(), kernel).update()
    options = [f"--chip={chip}", f"--kernel={kernel}", f"--driver={driver}", "--iommu"]
    outcome = boot(name, options, script)
    logs = workspace(name) / "logs"
    console = (logs / "console.log").read_text(errors="replace")

    trouble = [line for line in console.splitlines() if verdict.KERNEL_TROUBLE.search(line)]
    allowed = sum(bool(warning.search(line)) for line in trouble)
    others = [line for line in trouble if not warning.search(line)]
    check(len(others) == allowed and all("Call Trace:" in line for line in others),
          f"the kernel warned: {trouble}")
    objections = verdict.model(logs / "model.log", 0)
    check(not objections, "\n".join(objections))
    check(outcome.returncode in (0, 125 if allowed else 0), outcome.stdout + outcome.stderr)
    return outcome.stdout, console


def time_of(text: str, console: str) -> float:
    match = re.search(rf"^\[ *([\d.]+)\].* {text}", console, re.MULTILINE)
    check(match is not None, f"the console doesn't say '{text}'")
    return float(match[1]) if match else 0


def reboot_test(first: str) -> Callable[[], None]:
    def test() -> None:
        _, console = guest(first, f"{FINISH}; {SELFTESTS}/overlaps.sh {first}_reboot")
        seconds = time_of("reboot: Restarting", console) - time_of("selftest: rebooting", console)
        print(f"# the shutdown took {seconds:.0f} s")
        check(seconds < LONGEST_SHUTDOWN, "that is too long")

    test.__name__ = f"{first}_reboot"
    return test


def devlink_warns_without_rdma() -> None:
    _, console = guest("alone", "devlink dev reload pci/0000:01:00.0", "none")
    check(DEVLINK_WARNING.search(console) is not None, "it no longer does: run these in the rig")


def devlink_deadlocks_without_rdma() -> None:
    guest("deadlock", CRASH_IN_RELOAD, "none")
    stacks = (workspace("deadlock") / "stacks").read_text()
    check("bnxt_close_nic" in stacks and "devlink_health_report" in stacks,
          "it no longer does: add devlink_reset to the reloads")


def reloads() -> None:
    output, _ = guest("reloads", f"{SELFTESTS}/overlaps.sh {' '.join(RELOADS)}")
    check(f"pass:{len(RELOADS)} fail:0" in output, output)


def suspend_reset() -> None:
    output, _ = guest("suspend", f"{SELFTESTS}/overlaps.sh suspend_reset", warning=DISABLED_TWICE)
    check("pass:1 fail:0" in output, output)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    tests = [*map(reboot_test, REBOOTS), devlink_warns_without_rdma,
             devlink_deadlocks_without_rdma, reloads, suspend_reset]
    run_main(lambda: run([test for test in tests if test.__name__ in sys.argv[3:] or
                          not sys.argv[3:]]))
