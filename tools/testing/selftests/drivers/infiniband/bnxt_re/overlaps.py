# SPDX-License-Identifier: GPL-2.0
"""Two upheavals at once, under a process's checked traffic. Firmware holds the first up in the
middle, and the second starts then. Wherever Ethernet survives that, RDMA must return by itself."""

from functools import partial
from threading import Thread

from lib.py.adapter import await_devices, near, peer, replacing, reset
from lib.py.disrupt import (inject_pci_error, load_driver, need_aer_inject, rebind, set_up,
                            suspend_devices, unload_driver)
from lib.py.ksft import PATIENCE, Action, Fail, check, defer, note, remark, run_tests, wait_until
from lib.py.network import change_channels
from lib.py.system import Log, is_loaded, libc, run, write
from lib.py.traffic import expect_traffic

ACTIONS: dict[str, Action] = {
    "probe": near.bind,
    "rmmod": unload_driver,
    "reset": lambda: near.model("reset"),
    "devlink": lambda: run(f"devlink dev reload pci/{near.pci}"),
    "channels": change_channels,
    "aer": lambda: inject_pci_error(fatal=False),
    "suspend": suspend_devices,
}
# What can come first: the command at which it is held up, and what can then come second
OVERLAPS = {
    "probe": ("INITIALIZE_FW", "rmmod reset devlink channels aer suspend"),
    "rmmod": ("DEINITIALIZE_FW", "reset devlink channels aer suspend"),
    "reset": ("INITIALIZE_FW", "rmmod devlink channels aer suspend"),
    "devlink": ("DEINITIALIZE_FW", "rmmod reset channels aer suspend"),
    "aer": ("DEINITIALIZE_FW", "rmmod reset channels suspend"),
}
RB_AUTOBOOT = 0x01234567


def start(action: str) -> Thread:
    def attempt() -> None:
        try:
            ACTIONS[action]()
        except (OSError, Fail) as error:
            note(f"{action} was refused: {error}")

    thread = Thread(target=attempt, daemon=True)
    thread.start()
    return thread


def hold_up(action: str, milliseconds: int) -> Thread:
    """Start an action, and return while it is waiting for firmware."""
    if action == "aer":
        need_aer_inject()
    if action == "probe":
        near.unbind()
    near.model(f"cmd {OVERLAPS[action][0]} delay {milliseconds}")
    thread = start(action)
    near.await_faults()
    return thread


def rebind_if_given_up(log: Log) -> None:
    if log.has("AER: device recovery failed") or log.has("PM: failed to resume"):
        remark("bnxt_en gave up")
        rebind()


def overlap(first: str, second: str) -> None:
    """Either may be refused, but both must end."""
    if second == "aer":
        need_aer_inject()
    log = Log()
    with replacing(near):
        for thread in hold_up(first, 1500), start(second):
            wait_until(lambda: not thread.is_alive())
        if "aer" in (first, second):
            wait_until(lambda: log.has("AER: device recovery "))
        load_driver()
        rebind_if_given_up(log)
    expect_traffic()


def suspend_reset() -> None:
    """Firmware dies while the device is being stopped for a suspend. Processes are frozen then."""
    log = Log()
    with replacing(near, peer):
        near.model("cmd DEINITIALIZE_FW reset")
        suspend_devices()
        check(near.figure("faults_pending") == 0, "the suspend did not stop the device")
        rebind_if_given_up(log)
    expect_traffic()


def go_silent() -> None:
    # bnxt_en's own requests would take minutes to time out otherwise.
    reset("set command_time 1", "set hwrm_timeout 50")
    expect_traffic()
    near.model("hang")


def revive() -> None:
    near.model("set command_time 10", "set hwrm_timeout 5000", "reset")
    wait_until(lambda: near.figure("fw_silent") == 0)
    run(f"ping -q -c 1 -w {PATIENCE} {peer.address}")
    load_driver()
    await_devices()
    expect_traffic()


def silence_rmmod() -> None:
    defer(revive)
    go_silent()
    thread = start("rmmod")
    # bnxt_en counts a timeout in short sleeps, which an emulated CPU stretches many times.
    wait_until(lambda: not thread.is_alive(), 5 * PATIENCE)
    check(not is_loaded("bnxt_re"), "the driver is still loaded")


def reboot_after(begin: Action) -> None:
    """End the guest. tools/testing/vm/tests/reboots.py reads the verdict from its console."""
    begin()
    write("/dev/kmsg", "selftest: rebooting\n")
    libc("reboot", RB_AUTOBOOT)


def only_by_name(name: str) -> bool:
    # devlink's core warns of any reload of bnxt_en, with or without RDMA. If a reset closes the
    # interface before a suspend does, bnxt_en disables the PCI device twice, and that core warns.
    return "reboot" in name or "devlink" in name or name == "suspend_reset"


run_tests({
    **{f"{first}_{second}": partial(overlap, first, second)
       for first, (_, seconds) in OVERLAPS.items() for second in seconds.split()},
    **{f"{first}_reboot": partial(reboot_after, partial(hold_up, first, 5000))
       for first in OVERLAPS},
    "suspend_reset": suspend_reset,
    "silence_rmmod": silence_rmmod,
    "silence_reboot": partial(reboot_after, go_silent),
}, partial(set_up, command_time=10, with_disk=False), await_devices, only_by_name)
