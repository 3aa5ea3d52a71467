# SPDX-License-Identifier: GPL-2.0
"""Each command that bonding adds, as a bond forms, fails over and dissolves, against each wrong
kind of answer. The card always ends with devices that work, and with nothing left over."""

import time
from collections.abc import Iterator
from itertools import count

from lib.py import bonding, workloads
from lib.py.adapter import hasten, near
from lib.py.bench import SEED, STRIDE
from lib.py.bonding import DEVICE, LAG, XOR, await_apart, await_joined, devices, first, ports
from lib.py.ksft import Action, check, defer, holds_within, note, remark, run_tests, wait_until
from lib.py.system import Log, write

COMMAND_FAULTS = "fail", "duplicate", "delay 2500", "lose", "ignore"
REQUEST_FAULTS = "fail", "lose", "ignore"
AGGREGATE = "cmd SET_LINK_AGGR_MODE"
_numbers = count(SEED)


def crash() -> None:
    """Only a reset frees a context whose ID was lost, and lets firmware read its settings."""
    old = [port.instance() for port in ports]
    first.model("reset")
    wait_until(lambda: all(port.instance() not in (0, was) for port, was in zip(ports, old)))
    await_apart()


def set_up() -> None:
    bonding.set_up()
    defer(crash)
    hasten(1)
    first.model("set hwrm_timeout 100")
    defer(lambda: first.model("set hwrm_timeout 5000"))
    crash()
    bonding.make_bond(XOR)


def begin() -> None:
    bonding.plug_all()
    write(LAG, 0)


def held() -> list[object]:
    return [(port.figures("hwrm_rings hwrm_stat_contexts"), port.parked()) for port in ports]


def cases(*plans: tuple[str, int]) -> Iterator[str]:
    """Yield each fault of each command, which is named with how many such pass first."""
    tried = 0
    for command, nth in plans:
        if "FUNC_LAG" in command and near.chip != "p7":
            continue
        for fault in COMMAND_FAULTS if command.startswith("cmd") else REQUEST_FAULTS:
            if next(_numbers) % STRIDE == 0:
                note(f"{command}: {fault} after {nth}")
                tried += 1
                yield f"{command} {fault} after {nth}"
    check(tried, f"the sweep found nothing to try, with STRIDE={STRIDE} and SEED={SEED}")
    remark(f"{tried} cases")


def meet(plan: str, action: Action) -> None:
    first.model(plan)
    action()
    first.await_faults()
    if "delay" in plan:
        time.sleep(3)


def end_clean(plan: str, usual: list[object]) -> None:
    write(LAG, 0)
    await_apart()
    # Without an answer, the driver has to keep a context's buffer, or a command's ring.
    if "FUNC_LAG" not in plan and ("lose" in plan or "ignore" in plan):
        crash()
    check(holds_within(20, lambda: held() == usual), f"there is {held()}, not {usual}")


def own_contexts() -> int:
    """Count the statistics contexts of a plain device. Those come and go before the bond's."""
    before = first.figure("hwrm_STAT_CTX_ALLOC")
    first.unbind()
    first.bind()
    return first.figure("hwrm_STAT_CTX_ALLOC") - before


def forming() -> None:
    usual = held()
    for plan in cases(("hwrm STAT_CTX_ALLOC", own_contexts()), ("hwrm FUNC_LAG_CREATE", 0),
                      (AGGREGATE, 0)):
        meet(plan, lambda: write(LAG, 1))
        await_joined()
        workloads.user_verbs()
        end_clean(plan, usual)


def failover() -> None:
    write(LAG, 1)
    await_joined()
    instance = near.instance()
    for plan in cases(("hwrm FUNC_LAG_UPDATE", 0), (AGGREGATE, 0)):
        meet(plan, lambda: bonding.pull_cable(first))
        wait_until(lambda: first.figure("lag_active") == 2)
        workloads.user_verbs()
        bonding.plug_cable(first)
    check(near.instance() == instance, "the device was made anew")
    write(LAG, 0)
    await_apart()
    crash()


def dissolving() -> None:
    usual = held()
    for plan in cases((AGGREGATE, 0), ("hwrm FUNC_LAG_FREE", 0),
                      ("hwrm STAT_CTX_FREE", own_contexts())):
        write(LAG, 1)
        await_joined()
        # A start ends by repeating the map, and the fault is not for that.
        time.sleep(1)
        meet(plan, lambda: write(LAG, 0))
        end_clean(plan, usual)


def refused_for_good() -> None:
    """Firmware that won't aggregate leaves two devices, until somebody asks again."""
    log = Log()
    first.model(f"{AGGREGATE} fail times 1000")
    write(LAG, 1)
    wait_until(lambda: log.has("it doesn't start"))
    await_apart()
    first.model("clear")
    time.sleep(2)
    check(DEVICE not in devices(), "the driver keeps trying")
    write(LAG, 1)
    await_joined()


def ports_unknown() -> None:
    for plan in cases(("hwrm PORT_PHY_QCAPS", 0)):
        # The driver asks once for each binding, and has a second try.
        first.unbind()
        first.bind()
        meet(plan, lambda: write(LAG, 1))
        await_joined()
        write(LAG, 0)
        await_apart()


run_tests({test.__name__: test
           for test in (forming, failover, dissolving, refused_for_good, ports_unknown)},
          set_up, begin)
