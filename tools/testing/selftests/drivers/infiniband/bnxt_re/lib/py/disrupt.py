# SPDX-License-Identifier: GPL-2.0
"""All that the traffic has to outlast. Each of DISRUPTIONS returns when both devices are back."""

import os
import signal
import socket
import time
from contextlib import suppress
from os.path import exists

from .adapter import DRIVER, await_devices, hasten, near, need_model, nicctl, peer, replacing, reset
from .ksft import PATIENCE, Action, check, defer, holds_within, need, wait_until
from .network import change_channels, ip, peer_namespace, raise_links, return_peer
from .system import Log, is_loaded, libc, peek, read, run, write
from .traffic import HAS_LOCKDEP, expect_traffic, loads, start_traffic

PCI_COMMAND, PCI_COMMAND_MASTER = 4, 0x4


def set_up(command_time: int = 2, with_disk: bool = True) -> None:
    need_model()
    need(DRIVER != "stock", "stock driver: it does not survive this")
    defer(reset)
    hasten(command_time)
    reset()
    start_traffic(with_disk)


# Firmware

def provoke_restart(*commands: str) -> None:
    """Run commands of nicctl. Any faults that they plan must be met, and the device return."""
    with replacing(near):
        near.model(*commands)
        near.await_faults()


def peer_reset() -> None:
    with replacing(peer):
        peer.model("reset")


def both_reset() -> None:
    with replacing(near, peer):
        nicctl(f"{peer.netdev} reset , {near.netdev} reset")


def give_up_and_reopen(*commands: str, revive: bool = False) -> None:
    """bnxt_en gives up and closes the interface. It starts afresh when that is opened again."""
    with replacing(near):
        near.model(*commands)
        near.await_faults()
        wait_until(lambda: not int(read(f"{near.interface}/flags"), 16) & 1)
        wait_until(lambda: not exists(near.path))
        if revive:
            near.model("reset")
        raise_links()


def dma_is_stopped() -> bool:
    with open(f"/sys/bus/pci/devices/{near.pci}/config", "rb") as config:
        return not config.read(PCI_COMMAND + 1)[PCI_COMMAND] & PCI_COMMAND_MASTER


def fill_ethernet_queue() -> None:
    """Without DMA these are never sent, and the kernel soon takes the queue for stuck."""
    with socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, near.netdev.encode())
        for _ in range(100):
            with suppress(OSError):
                sender.sendto(bytes(1400), ("<broadcast>", 9))


def silence() -> None:
    def is_noticed() -> bool:
        # Reading a counter sends a command, which meets the silence.
        peek(f"{near.port}/hw_counters/to_retransmits")
        return log.has(f"{near.pci}: RoCE: firmware is silent")

    # A reset of the function waits for bnxt_en's request to time out. That is counted in short
    # sleeps, which an emulated CPU stretches many times. bnxt_en reads the limit at each reset.
    reset("set hwrm_timeout 100")
    expect_traffic()
    log = Log()
    with replacing(near):
        near.model("set hwrm_timeout 5000", "hang")
        wait_until(is_noticed)
        # If a kernel consumer has a QP up, the driver resets the function, which revives the model.
        if holds_within(PATIENCE / 6, dma_is_stopped):
            fill_ethernet_queue()
        else:
            near.model("reset")


def watchdog(request_ms: int = 100) -> None:
    # bnxt_en learns at each reset whether to watch firmware's heartbeat. It acts only once the
    # request that it is waiting for has timed out.
    reset("set watchdog 1", f"set hwrm_timeout {request_ms}")
    expect_traffic()
    provoke_restart("set watchdog 0", "set hwrm_timeout 5000", "hang")


# The interface

def link_flaps() -> None:
    for pause in 0, 0.3, 3:
        near.model("link down")
        time.sleep(pause)
        near.model("link up")
    await_devices()


def interface_flap() -> None:
    ip(f"link set {near.netdev} down")
    raise_links()
    await_devices()


def channels() -> None:
    change_channels()
    change_channels()
    await_devices()


def mtu() -> None:
    old = read(f"{near.interface}/mtu")
    write(f"{near.interface}/mtu", 9000)
    write(f"{near.interface}/mtu", 600)
    time.sleep(1)
    write(f"{near.interface}/mtu", old)
    await_devices()


def mac() -> None:
    for new in "02:00:00:00:56:78", read(f"{near.interface}/address"):
        ip(f"link set {near.netdev} address {new}")
        ip(f"neighbour flush dev {peer.netdev}", namespace=peer_namespace())
        await_devices()
        expect_traffic()


def address() -> None:
    ip(f"address delete {near.address}/24 dev {near.netdev}")
    wait_until(lambda: not near.gid_index(near.address))
    raise_links()
    await_devices()


# The drivers and the bus

def rebind() -> None:
    """Bind bnxt_en anew. The peer follows, as their order decides their names at the next load."""
    with replacing(near, peer):
        was_apart = peer_namespace()
        for adapter in near, peer:
            write("/sys/bus/pci/drivers/bnxt_en/unbind", adapter.pci)
            write("/sys/bus/pci/drivers/bnxt_en/bind", adapter.pci)
        if was_apart:
            return_peer()
        raise_links()


def load_driver() -> None:
    if not is_loaded("bnxt_re"):
        run("modprobe bnxt_re")


def unload_driver() -> None:
    libc("delete_module", b"bnxt_re", os.O_NONBLOCK)


def reload() -> None:
    with replacing(near, peer):
        unload_driver()
        load_driver()


def suspend_devices() -> None:
    # The kernel suspends the devices and resumes them at once. In the rig it turns back sooner, at
    # virtiofs, which comes after the adapters unless devices are suspended in parallel.
    write("/sys/power/pm_async", 0)
    write("/sys/power/pm_test", "devices")
    with suppress(OSError):
        write("/sys/power/state", "freeze")
    write("/sys/power/pm_test", "none")


def suspend() -> None:
    resets = near.figure("hwrm_FUNC_RESET")
    with replacing(near, peer):
        suspend_devices()
        check(near.figure("hwrm_FUNC_RESET") > resets, "the function was not suspended")


def need_aer_inject() -> None:
    # It takes a spinlock inside a raw one whenever VPD is read.
    need(not HAS_LOCKDEP, "the kernel's aer_inject fails lockdep")
    if not exists("/dev/aer_inject"):
        run("modprobe aer_inject")


def inject_pci_error(fatal: bool) -> None:
    """Report a malformed packet, or else a completion that timed out."""
    place = bytes(int(part, 16) for part in near.pci.replace(".", ":").split(":")[1:])
    status = 1 << 18 if fatal else 1 << 14
    # The kernel's struct aer_error_inj, in domain 0
    write("/dev/aer_inject", place + bytes(1) + status.to_bytes(4, "little") + bytes(24))


def pci_error(fatal: bool = True) -> None:
    need_aer_inject()
    with replacing(near):
        inject_pci_error(fatal)


# The traffic's own processes, and the adapter's queues

def kill() -> None:
    for load in loads:
        sessions, pid = load.sessions(), load.session_pid()
        check(pid, "the traffic has no session")
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: load.sessions() > sessions)


def fifo() -> None:
    """The provider may wait while the FIFO is full, but neither a reset nor a restart may."""
    need(near.figure("fifo_depth"), "this function has no doorbell pacing")
    for level in "full", "dead":
        near.model(f"fifo {level}")
        time.sleep(1)
        reset()
        near.model("fifo 0")
        expect_traffic()


def garbage() -> None:
    for adapter in near, peer:
        adapter.model("garbage cqe 40", "garbage notification 100", "garbage event 100")


DISRUPTIONS: dict[str, Action] = {
    "reset": reset,
    # As for an update: firmware answers until its drivers have let go.
    "planned_reset": lambda: provoke_restart("reset planned"),
    "peer_reset": peer_reset,
    # As when two ports share a chip
    "both_reset": both_reset,
    # In these three, firmware dies again when its recovery has come as far as that command.
    "two_resets": lambda: provoke_restart("reset", "cmd ADD_GID reset"),
    "reset_in_restart": lambda: provoke_restart("reset", "cmd INITIALIZE_FW reset"),
    "reset_in_reopen": lambda: give_up_and_reopen("reset", "hwrm FUNC_QCAPS reset"),
    "failed_recovery": lambda: give_up_and_reopen("reset fail", revive=True),
    "silence": silence, "watchdog": watchdog,
    "link_flaps": link_flaps, "interface_flap": interface_flap, "channels": channels,
    "mtu": mtu, "mac": mac, "address": address,
    "unbind": rebind, "reload": reload, "suspend": suspend,
    "kill": kill, "fifo": fifo, "garbage": garbage, "pci_error": pci_error,
}
