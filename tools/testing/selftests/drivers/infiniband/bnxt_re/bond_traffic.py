# SPDX-License-Identifier: GPL-2.0
"""A bond's device under checked traffic, from a process and from NVMe over RDMA."""

from functools import partial

from lib.py import bonding
from lib.py.adapter import Adapter, hasten, near, peer, replacing
from lib.py.bonding import (BACKUP, LACP, LAG, MODES, XOR, await_apart, await_joined, counter,
                            first, join, ports, second)
from lib.py.disrupt import load_driver, unload_driver
from lib.py.ksft import check, run_tests, wait_until
from lib.py.network import raise_links
from lib.py.system import read, write
from lib.py.traffic import expect_traffic, loads, start_traffic, without_new_disks

PCI_DRIVER = "/sys/bus/pci/drivers/bnxt_en"


def set_up() -> None:
    bonding.set_up()
    # Only the size of the GID table, which makes each start cheaper
    hasten(10)
    join(XOR)
    start_traffic(with_disk=True)


def begin() -> None:
    bonding.plug_all()
    write(LAG, 1)


def rejoin(mode: str) -> None:
    if not (bonding.is_joined() and read(f"{bonding.BONDING}/mode").startswith(mode)):
        with without_new_disks():
            join(mode)
    expect_traffic()


def failover(mode: str) -> None:
    """Each cable is pulled in turn, and no connection notices."""
    rejoin(mode)
    sessions, instance = [load.sessions() for load in loads], near.instance()
    for pulled, left in ports, reversed(ports):
        counted = counter(near.name, "tx_bytes")
        bonding.pull_cable(pulled)
        sent = left.figure("flow_tx_v2_pkts")
        expect_traffic()
        check(left.figure("flow_tx_v2_pkts") > sent, "the other cable carries nothing")
        bonding.plug_cable(pulled)
        expect_traffic()
        check(counter(near.name, "tx_bytes") >= counted, "tx_bytes has gone back")
    check([load.sessions() for load in loads] == sessions, "the traffic had to start again")
    check(near.instance() == instance, "the device was made anew")


def disk_goes_on() -> None:
    """The disk finds whichever device has the address. The process knows only the bond's."""
    goal = loads[0].rounds() + 6
    wait_until(lambda: loads[0].rounds() >= goal)


def dissolve_and_form() -> None:
    rejoin(BACKUP)
    for dissolve, form in ((partial(write, LAG, 0), partial(write, LAG, 1)),
                           (partial(bonding.release, second), partial(bonding.enslave, second))):
        dissolve()
        await_apart()
        disk_goes_on()
        form()
        await_joined()
        expect_traffic()


def reset(mode: str, port: Adapter, *commands: str) -> None:
    rejoin(mode)
    counted = counter(near.name, "tx_bytes")
    with replacing(near):
        port.model(*commands)
        port.await_faults()
    await_joined()
    check(counter(near.name, "tx_bytes") >= counted, "tx_bytes has gone back")
    expect_traffic()


def unbind(port: Adapter) -> None:
    """The other port has a device of its own for as long as this one has no driver."""
    rejoin(XOR)
    other = second if port is first else first
    with without_new_disks():
        port.unbind()
        wait_until(lambda: bonding.devices() == [other.name])
        port.bind()
        await_joined()
    expect_traffic()


def unbind_ethernet(port: Adapter) -> None:
    rejoin(XOR)
    other = second if port is first else first
    with without_new_disks():
        write(f"{PCI_DRIVER}/unbind", port.pci)
        wait_until(lambda: bonding.devices() == [other.name])
        # The order of binding decides the names, now and when bnxt_re is next loaded.
        for each in other, peer:
            write(f"{PCI_DRIVER}/unbind", each.pci)
        for each in first, peer, second:
            write(f"{PCI_DRIVER}/bind", each.pci)
        join(XOR)
    expect_traffic()


def reload() -> None:
    rejoin(XOR)
    unload_driver()
    left = first.figures("lag_mode lag_hardware_mode objects")
    check(not any(left.values()), f"the adapter has {left}")
    with without_new_disks():
        load_driver()
        write(LAG, 1)
        raise_links()
        await_joined()
    expect_traffic()


run_tests({
    **{f"failover_{name}": partial(failover, mode) for name, mode in MODES.items()},
    "reset": partial(reset, LACP, first, "reset"),
    "dissolve_and_form": dissolve_and_form,
    "planned_reset": partial(reset, XOR, second, "reset planned"),
    "reset_while_forming": partial(reset, XOR, first, "reset", "cmd SET_LINK_AGGR_MODE reset"),
    "unbind_first": partial(unbind, first),
    "unbind_second": partial(unbind, second),
    "unbind_first_ethernet": partial(unbind_ethernet, first),
    "unbind_second_ethernet": partial(unbind_ethernet, second),
    "reload": reload,
}, set_up, begin)
