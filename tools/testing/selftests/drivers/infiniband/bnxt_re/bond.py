# SPDX-License-Identifier: GPL-2.0
"""A card's two ports in a bond: which devices there are, and what they show."""

import json
import os
import time
from functools import partial

from lib.py import bonding, workloads
from lib.py.adapter import await_devices, near, peer, replacing
from lib.py.bonding import (BACKUP, BOND, BOTH, DEVICE, LACP, LAG, MODES, XOR, await_apart,
                            await_joined, counter, devices, first, gids, join, make_bond, ports,
                            second)
from lib.py.ksft import check, defer, holds_within, need, run_tests, wait_until
from lib.py.network import PEER_NS, ip, raise_links
from lib.py.system import Log, Process, read, run, write
from lib.py.workloads import ping

TOOLS = os.path.realpath(f"{__file__}/../../../../../..")
PLAIN = [first.name, second.name]
# What SET_LINK_AGGR_MODE calls each mode, by whether the chip aggregates in hardware
FIRMWARE_MODES = {False: {BACKUP: 2, XOR: 1, LACP: 1}, True: {BACKUP: 2, XOR: 3, LACP: 4}}
MEMBER_COUNTERS = "tx_pkts tx_bytes rx_pkts rx_bytes tx_cnp_pkts rx_cnp_pkts".split()


def begin() -> None:
    bonding.plug_all()
    write(LAG, 0)
    bonding.empty_bond()
    await_apart()


def reload(*parameters: str) -> None:
    run("rmmod bnxt_re")
    run(" ".join(["modprobe bnxt_re", *parameters]))


def write_through_qps() -> None:
    """The near side writes through several QPs."""
    options = "-F -n 10 -s 8192 -q 4"
    await_devices()
    server = Process(*f"ip netns exec {PEER_NS} ib_write_bw {options} -d {peer.name} "
                     f"-x {peer.gid}".split())
    defer(server.stop)
    wait_until(lambda: ":18515" in run(f"ss -N {PEER_NS} -Hltn"))
    run(f"ib_write_bw {options} -d {near.name} -x {near.gid} {peer.address}")
    server.result()


def watch_events(device: str) -> Process:
    watcher = Process("ibv_asyncwatch", "-d", device)
    defer(watcher.stop)
    wait_until(lambda: "async event FD" in watcher.output())
    return watcher


def held() -> list[dict[str, int]]:
    return [port.figures("hwrm_rings hwrm_stat_contexts fw_initialized") for port in ports]


def lag_off() -> None:
    """Each port keeps its device, firmware hears nothing of the bond, and links have events."""
    news = "cmd_SET_LINK_AGGR_MODE hwrm_FUNC_LAG_CREATE"
    before = first.figures(news)
    make_bond(BACKUP)
    reload()
    check(devices() == PLAIN and first.figures(news) == before, f"there are {devices()}")
    check(read(f"{first.path}/node_guid") != read(f"{second.path}/node_guid"), "one GUID for two")
    wait_until(lambda: first.is_usable() and peer.is_usable())
    ping()
    watcher = watch_events(first.name)
    first.model("link down")
    wait_until(lambda: "PORT_ERR" in watcher.output())
    wait_until(lambda: second.gid_index(near.address))
    ping()


def forms(mode: str) -> None:
    for port in ports:
        bonding.set_up_or_down(port.netdev, True)
    usual = held()
    join(mode)
    hardware = near.chip == "p7"
    check(first.figure("lag_mode") == FIRMWARE_MODES[hardware][mode], "firmware's mode is wrong")
    check(second.figure("fw_initialized") == hardware, "the second function's state is wrong")
    ping()
    workloads.user_verbs()
    workloads.kernel_verbs()

    bonding.release(second)
    await_apart()
    bonding.set_up_or_down(second.netdev, True)
    check(holds_within(10, lambda: held() == usual), f"firmware holds {held()}, not {usual}")
    check(not first.parked() and not second.parked(), "memory is parked")


def by_parameter() -> None:
    """The devices are there when a write of the parameter returns, and when modprobe does."""
    make_bond(XOR)
    for value, expected in (1, [DEVICE]), (0, PLAIN):
        write(LAG, value)
        check(devices() == expected, f"with lag={value} there are {devices()}")
    reload("lag=1")
    check(devices() == [DEVICE], f"after modprobe there are {devices()}")
    await_joined()
    reload()
    check(devices() == PLAIN, f"by default there are {devices()}")


def expect_refusal(reason: str, mode: str = XOR, **options: object) -> None:
    begin()
    log, instances = Log(), [port.instance() for port in ports]
    write(LAG, 1)
    make_bond(mode, **options)
    wait_until(lambda: log.has(reason))
    first.model("link down", "link up")
    time.sleep(1)
    check(log.count("can't have one RDMA device") == 1, "the log has more than one line")
    check([port.instance() for port in ports] == instances, "a device has been disturbed")


def bad_bonds() -> None:
    expect_refusal("its mode isn't", "balance-rr")
    expect_refusal("fail_over_mac", BACKUP, fail_over_mac=1)

    join(XOR)
    log = Log()
    write("/sys/class/net/bonding_masters", "+third")
    defer(lambda: write("/sys/class/net/bonding_masters", "-third"))
    write(f"{bonding.BONDING}/slaves", "+third")
    await_apart()
    wait_until(lambda: log.has("its members aren't just"))
    write(f"{bonding.BONDING}/slaves", "-third")
    await_joined()


def bad_cards() -> None:
    offered = "hardware_lag" if near.chip == "p7" else "firmware_lag"
    defer(reload)
    for port, name, odd, usual, reason in ((first, offered, 0, 1, "firmware doesn't offer"),
                                           (first, "ports", 4, 2, "just two ports"),
                                           (first, "multi_host", 1, 0, "another host"),
                                           (second, "partitioned", 1, 0, "is partitioned")):
        begin()
        port.model(f"set {name} {odd}")
        try:
            reload()
            expect_refusal(reason)
        finally:
            port.model(f"set {name} {usual}")


def addresses() -> None:
    """GIDs follow the bond and its VLAN, and all are there again after a failover."""
    join(BACKUP)
    for namespace, netdev, host in ("", BOND, 1), (PEER_NS, peer.netdev, 2):
        run(f"ip {'-n ' + namespace if namespace else ''} link add link {netdev} name tagged "
            "up type vlan id 7")
        defer(partial(ip, "link delete tagged", namespace=namespace))
        ip(f"address add 198.51.100.{host}/24 dev tagged", namespace=namespace)
    wait_until(lambda: near.gid_index("198.51.100.1") and peer.gid_index("198.51.100.2"))
    ping("198.51.100.1")
    before = gids(near.port)
    check({netdev for _, netdev in before} == {BOND, "tagged"}, f"the GIDs are {before}")

    bonding.pull_cable(first)
    time.sleep(1)
    check(holds_within(20, lambda: gids(near.port) == before), f"the GIDs are {gids(near.port)}")
    ping("198.51.100.1")
    ping()
    check(peer.figure("last_rx_vlan") & 0xfff == 0, "untagged traffic has a tag")


def rate() -> int:
    return int(read(f"{near.port}/rate").split()[0])


def state_and_rate() -> None:
    one = int(read(f"{peer.port}/rate").split()[0])
    join(BACKUP)
    check(rate() == one, f"in active-backup the rate is {rate()}")
    join(XOR)
    check(rate() == 2 * one, f"with two ports the rate is {rate()}")
    watcher = watch_events(DEVICE)
    bonding.pull_cable(first)
    wait_until(lambda: rate() == one)
    check("PORT_" not in watcher.output(), f"one cable took the port down: {watcher.output()}")

    second.model("link down")
    wait_until(lambda: "PORT_ERR" in watcher.output() and first.figure("lag_active") == 0)
    check(read(f"{near.port}/state") == "1: DOWN", "the port is up without a link")
    bonding.plug_all()
    wait_until(lambda: "PORT_ACTIVE" in watcher.output())
    await_joined()

    sent = first.figure("cmd_SET_LINK_AGGR_MODE")
    write(f"{near.interface}/mtu", 4200)
    defer(lambda: write(f"{near.interface}/mtu", 1500))
    wait_until(lambda: first.figure("cmd_SET_LINK_AGGR_MODE") > sent)
    await_joined()
    check("active_mtu:\t\t4096" in run(f"ibv_devinfo -d {DEVICE}"), "the MTU hasn't followed")


def totals() -> dict[str, int]:
    """Add up each counter over the card's devices."""
    return {name: sum(counter(device, name) for device in devices())
            for name in (*MEMBER_COUNTERS, "tx_roce_only_pkts", "rx_roce_only_pkts")}


def flow_packets(way: str, flows: str) -> list[int]:
    return [sum(port.figure(f"flow_{way}_{flow}_pkts") for flow in flows.split())
            for port in ports]


def members(name: str) -> list[int]:
    return [counter(DEVICE, f"member{index}_{name}") for index in range(2)]


def offsets() -> list[int]:
    """Return by how much each member's packets and CNPs differ from the model's tally."""
    return [ours - model for way in ("tx", "rx") for name, flows in (("", "v1 v2 cnp"),
                                                                     ("cnp_", "cnp"))
            for ours, model in zip(members(f"{way}_{name}pkts"), flow_packets(way, flows))]


def settled_totals() -> dict[str, int]:
    # Firmware writes its contexts once a second.
    time.sleep(2.5)
    return totals()


def counters() -> None:
    """In 802.3ad both cables carry data, and every packet is counted once, for its own port."""
    make_bond(BACKUP)
    for port in ports:
        write(f"{bonding.BONDING}/active_slave", port.netdev)
        wait_until(lambda: port.gid_index(near.address))
        ping()
    apart = settled_totals()
    check(all(counter(name, "tx_pkts") for name in PLAIN), "a port has sent nothing")

    join(LACP)
    wait_until(lambda: all(port.figure("lacp_trunk") for port in ports))
    check(settled_totals() == apart, f"forming has changed {apart} to {totals()}")
    for end in near, peer:
        write(f"{end.settings}/enable_cc", 1)
        write(f"{end.settings}/tos_ecn", 1)
    defer(lambda: peer.model("wire ecn 0"))
    peer.model("wire ecn 50")
    usual, before = offsets(), {name: members(name) for name in MEMBER_COUNTERS}
    write_through_qps()
    joined = settled_totals()
    for name in MEMBER_COUNTERS:
        gains = [now - then for now, then in zip(members(name), before[name])]
        check(sum(members(name)) == joined[name], f"the members' {name} don't add up")
        check(min(gains) > 100_000 if name == "tx_bytes" else any(gains), f"{name} grew by {gains}")
    check(offsets() == usual, f"the members are off the tally by {offsets()}, not {usual}")

    bonding.pull_cable(first)
    check(totals() == joined, "a failover has changed the counters")
    shares = members("tx_bytes")
    write(LAG, 0)
    check(totals() == joined, f"dissolving has changed {joined} to {totals()}")
    check([counter(name, "tx_bytes") for name in PLAIN] == shares, "a port has lost its share")


def settings() -> None:
    """Firmware hears the map after each congestion setting, and never begins with an empty one."""
    for port in ports:
        port.model("link down")
    sent = first.figure("cmd_SET_LINK_AGGR_MODE")
    write(LAG, 1)
    make_bond(XOR)
    wait_until(lambda: devices() == [DEVICE] and os.path.exists(near.settings))
    check(first.figure("cmd_SET_LINK_AGGR_MODE") == sent, "firmware was given no port")
    bonding.plug_all()
    await_joined()
    time.sleep(1)
    sent = first.figure("cmd_SET_LINK_AGGR_MODE")
    write(f"{near.settings}/rtt", 50)
    wait_until(lambda: first.figure("cmd_SET_LINK_AGGR_MODE") > sent)
    check(len(read(f"{first.debugfs}/vfs").splitlines()) == 1, "a PF without SR-IOV shows VFs")


def identity() -> None:
    join(XOR)
    run(f"rdma dev set {DEVICE} name rail0")
    near.become("rail0", BOND)
    defer(lambda: near.become(DEVICE, BOND))
    defer(lambda: run(f"rdma dev set rail0 name {DEVICE}"))
    with replacing(near):
        second.model("reset")
    await_joined()
    check(read(f"{near.path}/hw_counters/restarts") != "0", "the reset wasn't counted")


def second_stays_away() -> None:
    """If one function doesn't come back from a reset, the other serves alone."""
    join(XOR)
    log = Log()
    second.model("hwrm FUNC_QCAPS fail times 100", "reset")
    wait_until(lambda: log.has("one of its functions has not come back"), 120)
    wait_until(lambda: first.is_usable() and peer.is_usable())
    ping()
    second.model("clear")
    bonding.set_up_or_down(second.netdev, True)
    await_joined()


def set_up_tool() -> None:
    """The file turns lag on, and both cables are lossless."""
    need(os.path.exists(f"{TOOLS}/bnxt_re-setup"), "needs the source tree")
    path = f"/tmp/bnxt_re-{os.getpid()}.conf"
    defer(lambda: os.remove(path))

    def tool(command: str, text: str) -> str:
        write(path, text)
        return run(f"{TOOLS}/bnxt_re-setup/bnxt_re-setup -c {path} {command} {second.netdev}")

    make_bond(LACP)
    defer(lambda: tool("apply", "lossless = off\n"))
    tool("apply", "lossless = on\nLAG = Yes\n")
    check(devices() == [DEVICE], f"there are {devices()}")
    with replacing(near):
        first.model("reset")
    tool("apply", "lossless = on\nlag = on\n")
    raise_links()
    await_joined()
    seen = json.loads(tool("check --json", "lossless = on\nlag = on\n"))["devices"]
    check({each["pci"] for each in seen} == {first.pci, second.pci}, f"it checked {seen}")

    wait_until(lambda: first.figure("lag_active") == BOTH)
    lossy, sent = first.figure("tx_lossy_packets"), flow_packets("tx", "v2")
    write_through_qps()
    check(all(now > then for now, then in zip(flow_packets("tx", "v2"), sent)), "a cable is idle")
    check(first.figure("tx_lossy_packets") == lossy, "packets have left outside the class")
    check(all(port.figure("dcb_cnp_priorities") == 1 << 7 for port in ports), "CNPs lack a queue")


run_tests({
    "lag_off": lag_off,
    **{f"forms_{name}": partial(forms, mode) for name, mode in MODES.items()},
    **{test.__name__: test for test in (by_parameter, bad_bonds, bad_cards, addresses,
                                        state_and_rate, counters, settings, identity,
                                        second_stays_away, set_up_tool)},
}, bonding.set_up, begin)
