# SPDX-License-Identifier: GPL-2.0
"""bnxt_re-setup and its udev rule, with bnxt_en, dcb, ethtool and udevd: from an empty file to
marked packets in a lossless queue, and back there after a firmware reset.

The tool is not part of the kernel, so this needs the driver's own checkout. A datagram announces
each stretch of traffic, for whoever reads a capture of the cable.
"""

import json
import os
import socket
from glob import glob
from os.path import exists

from lib.py.adapter import Adapter, await_devices, near, need_model, peer, replacing, reset
from lib.py.ksft import PATIENCE, check, defer, need, note, run_tests, wait_until
from lib.py.network import PEER_NS, ip, peer_namespace, raise_links
from lib.py.system import Log, Process, peek, read, run, write, write_until_end
from lib.py.traffic import HOST_ID, NQN, disconnect, scratch_file, start_target

INSTALL = os.path.realpath(f"{os.path.dirname(__file__)}/{'../' * 6}scripts/install-tools")
PREFIX, CONF = "/run/bnxt_re-lossless", "/etc/bnxt_re.conf"
TOOL = f"{PREFIX}/sbin/bnxt_re-setup"
ON = "lossless = on\n"
ROCE_DSCP, CNP_DSCP, ROCE_PRIORITY = 26, 48, 3
DISCARD_PORT, PINGPONG_PORT = 9, 18515
FIRMWARE = "roce_dscp cnp_dscp cnp_priority link_pause dcb_pfc"
TALLIES = "tx_lossy_packets tx_misplaced_cnps looped_frames"


def mount(arguments: str) -> None:
    run(f"mount {arguments}")
    defer(lambda: run(f"umount --lazy {arguments.split()[-1]}"))


def set_up() -> None:
    """Install the tool, and start a udevd that has no other rule."""
    need_model()
    need(exists(INSTALL), "needs bnxt_re-setup, from the driver's own checkout")
    need(not exists("/run/udev/control"), "needs a udevd of its own")
    os.mkdir(PREFIX)
    defer(lambda: os.rmdir(PREFIX))
    mount(f"-t tmpfs none {PREFIX}")
    run(f"{INSTALL} install / {PREFIX}")
    run("modprobe overlay")
    for name in ("etc", "work"):
        os.mkdir(f"{PREFIX}/{name}")
    mount(f"-t overlay -o lowerdir=/etc,upperdir={PREFIX}/etc,workdir={PREFIX}/work none /etc")
    mount(f"--bind {PREFIX}/lib/udev/rules.d /usr/lib/udev/rules.d")
    defer(Process("/usr/lib/systemd/systemd-udevd").stop)
    wait_until(lambda: exists("/run/udev/control"))
    defer(lambda: os.remove("/run/udev/control"))


def settle() -> None:
    run(f"udevadm settle --timeout {5 * PATIENCE}")


def tool(command: str, status: int = 0) -> str:
    said = Process("sh", "-c", f'{TOOL} "$@"; echo "status $?"', "-", *command.split()).result()
    note(f"{command}: {said}")
    check(said.endswith(f"status {status}\n"), f"expected status {status} of '{command}'")
    return said


def says(command: str, status: int, *phrases: str) -> None:
    said = tool(command, status)
    check(all(phrase in said for phrase in phrases), f"expected all of {phrases}")


def forget(*adapters: Adapter) -> None:
    """Leave nothing in the kernel's table, in the driver or in firmware."""
    os.remove(CONF)
    settle()
    for adapter in adapters:
        there = f"-n {PEER_NS}" if adapter is peer and peer_namespace() else ""
        if not adapter.is_vf:
            run(f"dcb {there} app flush dev {adapter.netdev}")
        with replacing(adapter):
            adapter.unbind()
            adapter.bind()
    with replacing(*adapters):
        for adapter in adapters:
            adapter.model("reset")


def configure(text: str, *adapters: Adapter) -> None:
    write(CONF, text)
    defer(lambda: forget(*adapters))


def need_pf() -> None:
    need(not near.is_vf, "a VF has no DCB")


def expect_lossless(adapter: Adapter) -> None:
    found = adapter.figures(FIRMWARE)
    check(found == {"roce_dscp": ROCE_DSCP, "cnp_dscp": CNP_DSCP, "cnp_priority": 7,
                    "link_pause": 0, "dcb_pfc": 1 << ROCE_PRIORITY},
          f"the firmware of {adapter.name} has {found}")


def announce(text: str) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.bind((near.address, 0))
        before = peer.figure("wire_rx_frames")
        sender.sendto(text.encode(), (peer.address, DISCARD_PORT))
        wait_until(lambda: peer.figure("wire_rx_frames") > before)


def verbs() -> None:
    """This program knows nothing of traffic classes."""
    server = Process(*f"ibv_rc_pingpong -n 10 -d {peer.name} -g {peer.gid}".split())
    defer(server.stop)
    wait_until(lambda: any(f":{PINGPONG_PORT:X} " in line and " 0A " in line
                           for table in glob("/proc/net/tcp*") for line in open(table)))
    run(f"ibv_rc_pingpong -n 10 -d {near.name} -g {near.gid} 127.0.0.1")
    server.result()


def rdma_cm() -> None:
    options = f"-a {peer.address} -p 7174 -V -C 3 -S 3000"
    server = Process(*f"rping -s {options}".split())
    defer(server.stop)
    wait_until(lambda: ":7174 " in run("rdma resource show cm_id"))
    run(f"rping -c -I {near.address} {options}")
    server.result()


def connect_nvme() -> bool:
    """After a reset, the target may reject a QP's number once, as that of a stale connection."""
    try:
        write("/dev/nvme-fabrics",
              f"nqn={NQN},transport=rdma,traddr={peer.address},trsvcid=4420,"
              f"host_traddr={near.address},hostid={HOST_ID},nr_io_queues=1,queue_size=16,"
              f"hostnqn=nqn.2014-08.org.nvmexpress:uuid:{HOST_ID},keep_alive_tmo={PATIENCE}")
    except ConnectionResetError:
        return False
    return True


def nvme() -> None:
    def disks() -> list[str]:
        nodes = [f"/dev/{path.split('/')[3]}" for path in glob("/sys/block/nvme*/device/subsysnqn")
                 if peek(path) == NQN]
        return list(filter(exists, nodes))

    wait_until(disks)
    data = os.urandom(1 << 15)
    with open(disks()[0], "r+b", buffering=0) as disk:
        disk.write(data)
        os.fsync(disk.fileno())
        os.posix_fadvise(disk.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        check(os.pread(disk.fileno(), len(data), 0) == data, "the disk returned other data")


def cnps_sent(adapter: Adapter) -> int:
    return int(read(f"{adapter.port}/hw_counters/np_cnp_sent"))


def expect_marks(end: Adapter, before: dict[str, int], label: str) -> None:
    now = end.figures(TALLIES + " last_rx_tos last_cnp_tos")
    lossy, misplaced, looped = (now[name] - before[name] for name in TALLIES.split())
    # On P4, the driver relays to itself what QP1 receives. Such packets need no class.
    check(lossy <= looped and not misplaced and now["last_cnp_tos"] >> 2 == CNP_DSCP and
          (looped or now["last_rx_tos"] >> 2 == ROCE_DSCP),
          f"{label}: {end.name} went from {before} to {now}")


def expect_marked(when: str) -> None:
    """The cable marks all that it may, so each end must also send CNPs."""
    await_devices()
    for traffic in (verbs, rdma_cm, nvme):
        label = f"{when} {traffic.__name__}"
        before = {end: (end.figures(TALLIES), cnps_sent(end)) for end in (near, peer)}
        announce(label)
        traffic()
        announce("end")
        for end, (tallies, cnps) in before.items():
            expect_marks(end, tallies, label)
            wait_until(lambda: cnps_sent(end) > cnps)


def use_firmware(end: Adapter, profile_types: int) -> None:
    usual = end.figure("profile_types")
    defer(lambda: end.model(f"set profile_types {usual}", "wire ecn 0"))
    end.model("wire ecn 100 tx")
    if profile_types != usual:
        with replacing(end):
            end.model(f"set profile_types {profile_types}", "reset")


def recipe(kind: str) -> None:
    need_pf()
    defer(lambda: forget(near, peer))
    write(CONF, "")
    for end in (near, peer):
        use_firmware(end, int(kind == "typed"))
    settle()
    start_target(scratch_file("disk.img", 1 << 20))
    # A controller may hold up its dead device's removal for this long.
    write_until_end("/sys/module/nvme_core/parameters/admin_timeout", 15)
    defer(disconnect)
    says("apply", 0, "nothing to change")
    lossy = near.figure("tx_lossy_packets")
    announce(f"{kind} empty verbs")
    verbs()
    announce("end")
    check(near.figure("tx_lossy_packets") > lossy, "the link is lossless with an empty file")

    write(CONF, ON)
    tool("apply")
    for end in (near, peer):
        expect_lossless(end)
    await_devices()
    wait_until(connect_nvme)
    expect_marked(f"{kind} applied")

    # NVMe wins the race with udev, as it may on a real machine.
    run("udevadm control --stop-exec-queue")
    defer(lambda: run("udevadm control --start-exec-queue"))
    reset()
    check(near.figure("dcb_pfc") == 0, "the reset has left PFC on, and so tests nothing")
    wait_until(connect_nvme)
    log = Log()
    run("udevadm control --start-exec-queue")
    settle()
    check(log.has("creating 1 I/O queues"), "the controller has kept its ToS of 0")
    expect_lossless(near)
    expect_marked(f"{kind} reset")
    says("check", 0, "agrees with the file")


def requests(adapter: Adapter) -> dict[str, int]:
    """Count what changes the port or restarts the interface."""
    return {name: count for name, count in adapter.figures().items()
            if name.endswith(("_CFG", "_SET_STRUCTURED_DATA", "_RING_ALLOC", "MODIFY_ROCE_CC"))}


def at_once_and_again() -> None:
    """The peer's interface is in its own namespace here, and the near one is down."""
    need_pf()
    configure(ON, near, peer)
    ip(f"link set {near.netdev} down")
    defer(await_devices)
    defer(raise_links)
    both = [Process(TOOL, "apply") for _ in range(2)]
    said = sorted(process.result().count("nothing to change") for process in both)
    check(said == [0, 2], f"one should have done all: {[process.output() for process in both]}")
    raise_links()
    await_devices()
    for end in (near, peer):
        expect_lossless(end)
    before = requests(near)
    check(before.get("hwrm_QUEUE_PFCENABLE_CFG"), f"these aren't the requests: {before}")
    says(f"apply {near.netdev}", 0, "nothing to change")
    check(requests(near) == before, f"{before} became {requests(near)}")


def refusals() -> None:
    need_pf()
    configure(ON + "rtt = 77", near)
    defer(lambda: near.model("clear"))
    tool(f"apply {near.name}")
    before = near.figures(FIRMWARE), tool(f"show {near.name}")
    write(CONF, ON + "roce_priority = 5\nroce_dscp = 40\ncnp_dscp = 46\nrtt = 78")
    # Where bnxt_en announces only two classes, a refusal of three is followed by a try with two.
    tries = 1 + (json.loads(run(f"dcb -j ets show dev {near.netdev}"))["ets_cap"] < 3)
    for fault in (f"hwrm QUEUE_COS2BW_CFG fail times {tries}",
                  "hwrm QUEUE_DSCP2PRI_CFG fail after 2"):
        near.model(fault)
        says(f"apply {near.name}", 1, "everything is as it was")
        after = near.figures(FIRMWARE), tool(f"show {near.name}")
        check(after == before, f"after '{fault}' firmware has {after[0]}, or show differs")
    write(CONF, "lossless = off")
    tool(f"apply {near.name}")
    check(near.figures("roce_dscp dcb_pfc") == {"roce_dscp": 0, "dcb_pfc": 0}, "it is still on")


def mistakes() -> None:
    need_pf()
    configure(f"[{near.pci}]\n{ON}", near)
    tool(f"apply {near.name}")
    # PFC on another class would lead bnxt_en to read outside an array.
    run(f"dcb ets set dev {near.netdev} prio-tc 4:1")
    run(f"dcb pfc set dev {near.netdev} prio-pfc all:off 4:on")
    run(f"ethtool -A {near.netdev} rx on")
    os.mkdir(f"/sys/kernel/config/rdma_cm/{near.name}")
    defer(lambda: os.rmdir(f"/sys/kernel/config/rdma_cm/{near.name}"))
    write(f"/sys/kernel/config/rdma_cm/{near.name}/ports/1/default_roce_tos", ROCE_DSCP)
    os.symlink("/usr/bin/sleep", f"{PREFIX}/lldpad")
    defer(lambda: os.remove(f"{PREFIX}/lldpad"))
    defer(Process(f"{PREFIX}/lldpad", "3000").stop)
    says(f"check {near.pci}", 1, "PFC is on priority 4, but RoCE has priority 3", "pause is on",
         "DSCP 6, outside RoCE's class", "MTU of 1500", "lldpad is running", f"{CONF}:2 asks for")
    says(f"apply {near.name}", 0, "warning: lldpad")
    expect_lossless(near)


def forced_pause() -> None:
    """After a reset, bnxt_en goes on showing this, while firmware negotiates again."""
    need_pf()
    configure(ON, near)
    run(f"ethtool -A {near.netdev} autoneg off rx off tx off")
    defer(lambda: run(f"ethtool -A {near.netdev} autoneg on rx on tx on"))
    reset()
    settle()
    expect_lossless(near)


def firmware_agent() -> None:
    need_pf()
    configure(ON, near)
    defer(lambda: near.model("set dcbx_agent 0"))
    reset("set dcbx_agent 1")
    settle()
    says(f"apply {near.name}", 1, "DCBX agent is on", "nothing was changed")


def new_vf() -> None:
    need(near.is_vf, "needs a VF")
    configure(ON, near)
    with replacing(near):
        near.unbind()
        near.bind()
    settle()
    says(f"show {near.name}", 0, "ToS 104")
    says(f"apply {near.name}", 0, "nothing to change")


run_tests({"typed_firmware": lambda: recipe("typed"), "untyped_firmware": lambda: recipe("untyped"),
           **{test.__name__: test for test in (at_once_and_again, refusals, mistakes,
                                               forced_pause, firmware_agent, new_vf)}},
          set_up, await_devices)
