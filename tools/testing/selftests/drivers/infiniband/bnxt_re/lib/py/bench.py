# SPDX-License-Identifier: GPL-2.0
"""Making the near adapter ready for a sweep, and knowing what it should hold between the cases."""

import time

from .adapter import DRIVER, await_devices, hasten, near, need_model, reset
from .ksft import PATIENCE, Fail, check, defer, env, holds_within, need, remark
from .system import write_until_end
from .workloads import Workload, start, stop

# A sweep tries one case in STRIDE. SEED picks which.
STRIDE, SEED = int(env("STRIDE", 1)), int(env("SEED", 0))
# What firmware should hold for the function, by whether the device is there
_usual: dict[bool, dict[str, int]] = {}


def _held() -> dict[str, int]:
    return near.figures("objects hwrm_rings hwrm_stat_contexts")


def settle() -> None:
    """Wait for the commands that the driver sends after a call has returned."""
    sent = None
    while sent != (sent := near.figure("fw_prompted_commands")):
        time.sleep(0.2)


def restart() -> None:
    stop()
    start()


def set_up() -> None:
    need_model()
    need(DRIVER != "stock" or env("TRY_STOCK"),
         "stock driver: it can crash, or stop for good, after one wrong reply")
    # Each case decides for itself when the device starts.
    write_until_end("/sys/module/bnxt_re/parameters/restart_interval", 0)
    defer(restart)
    hasten(1)
    if near.parked():
        reset()
    stop()
    _usual[False] = _held()
    start()
    settle()
    _usual[True] = _held()


def begin() -> None:
    """A sweep that failed must not fail the next."""
    near.model("clear")
    if not near.instance() or litter():
        crash()
    await_devices()


def prepare(work: Workload) -> None:
    if work is start:
        stop()
    elif work is stop and not near.instance():
        restart()


def litter(missing: int = 0) -> str:
    """Say what firmware or the driver holds that it shouldn't, if so many objects are missing."""
    held, usual, parked = _held(), dict(_usual[bool(near.instance())]), near.parked()
    usual["objects"] -= missing
    if held == usual and not parked:
        return ""
    return f"firmware holds {held}, expected {usual}; {parked} buffers are parked"


def await_clean() -> None:
    if not holds_within(PATIENCE, lambda: not litter()):
        raise Fail(litter())


def crash() -> None:
    """Firmware dies. The device comes back, whether or not it was there, and nothing has leaked."""
    # Only a reset that the driver sees frees what is parked, and it may not start without one.
    if not near.is_bound():
        near.model("reset")
        start()
    reset()
    await_clean()


def finish(cases: int) -> None:
    check(cases, f"the sweep found nothing to try, with STRIDE={STRIDE} and SEED={SEED}")
    crash()
    remark(f"{cases} cases")
