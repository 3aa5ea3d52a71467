# SPDX-License-Identifier: GPL-2.0
"""All that firmware, the link and the operator can do, under checked traffic from a process and
from NVMe over RDMA. The traffic must start again, and no acknowledged write may be lost."""

from collections.abc import Callable
from functools import partial

from lib.py.adapter import await_devices, near, reset
from lib.py.disrupt import DISRUPTIONS, pci_error, rebind, set_up, watchdog
from lib.py.ksft import Action, check, defer, run_tests, wait_until
from lib.py.network import ip
from lib.py.system import read, write
from lib.py.traffic import HAS_LOCKDEP, expect_traffic, loads

SPARE_ADDRESS = "203.0.113.7"


def traffic_returns(disrupt: Action) -> None:
    expect_traffic()
    disrupt()
    expect_traffic()


def nobody_is_cut_off(disrupt: Action) -> None:
    expect_traffic()
    sessions = [load.sessions() for load in loads]
    traffic_returns(disrupt)
    check([load.sessions() for load in loads] == sessions, "the traffic had to start again")


def add_spare_address() -> None:
    ip(f"address replace {SPARE_ADDRESS}/32 dev {near.netdev}")


def device_returns_as_it_was(disrupt: Action) -> None:
    """It has its GIDs, its congestion settings and its totals."""
    setting, counter = f"{near.settings}/rtt", f"{near.port}/hw_counters/tx_bytes"
    add_spare_address()
    defer(lambda: ip(f"address delete {SPARE_ADDRESS}/32 dev {near.netdev}"))
    if not near.is_vf:
        rtt = str(1000 + (int(read(setting)) + 1) % 1000)
        write(setting, rtt)
    expect_traffic()
    sent = int(read(counter))

    disrupt()
    check(int(read(counter)) >= sent, f"tx_bytes has fallen below {sent}")
    check(near.is_vf or read(setting) == rtt, "firmware's rtt is not as it was set")
    wait_until(lambda: near.gid_index(SPARE_ADDRESS))
    expect_traffic()


def device_returns_from_sleep(disrupt: Action) -> None:
    """Before Linux 6.19, sleep uses up the saved PCI state that bnxt_en needs after a PCI error.

    That is so without any RDMA driver too. The remedy is to bind bnxt_en anew.
    """
    device_returns_as_it_was(disrupt)
    traffic_returns(rebind)
    add_spare_address()


# After any other disruption, the traffic returns.
EXPECTATIONS: dict[str, Callable[[Action], None]] = {
    "garbage": nobody_is_cut_off,
    **dict.fromkeys(["reset", "planned_reset", "both_reset", "two_resets", "reset_in_restart",
                     "reset_in_reopen", "failed_recovery", "silence", "watchdog",
                     "pci_error"], device_returns_as_it_was),
    "suspend": device_returns_from_sleep,
}


def reset_after_pci_error() -> None:
    """Firmware has forgotten which events bnxt_en wants, the warning of a reset among them."""
    pci_error()
    traffic_returns(reset)


def late_watchdog() -> None:
    """bnxt_en is still waiting for a request when the driver's own reset falls due."""
    device_returns_as_it_was(partial(watchdog, request_ms=2000))


def garbled_failure() -> None:
    """NVMe's QPs fail, with CQEs whose status and index make no sense."""
    expect_traffic()
    made = near.figure("cmd_CREATE_QP")
    near.model("garbage failure 2")
    expect_traffic()
    check(near.figure("cmd_CREATE_QP") > made, "no QP was made anew")


run_tests({
    **{name: partial(EXPECTATIONS.get(name, traffic_returns), disrupt)
       for name, disrupt in DISRUPTIONS.items()},
    "mild_pci_error": lambda: device_returns_as_it_was(lambda: pci_error(fatal=False)),
    "reset_after_pci_error": reset_after_pci_error,
    "late_watchdog": late_watchdog,
    "garbled_failure": garbled_failure,
}, set_up, await_devices, only_by_name=lambda name: name == "pci_error" and HAS_LOCKDEP)
