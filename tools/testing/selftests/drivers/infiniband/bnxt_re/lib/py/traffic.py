# SPDX-License-Identifier: GPL-2.0
"""Traffic that checks its data and starts again whenever it is cut off: see load/."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from .adapter import near, peer
from .ksft import PATIENCE, Fail, defer, need, remark, wait_until
from .network import join_namespaces
from .system import BUILD, Process, peek, run, write, write_until_end

NQN = "nqn.2014-08.org.nvmexpress:bnxt-re-selftest"
HOST_ID = "0b5e1f7e-57ed-4000-8000-000000000001"
NVMET = "/sys/kernel/config/nvmet"
# The disk is connected only while this link leads somewhere.
HOST_READY = f"/tmp/bnxt_re-{os.getpid()}-host-ready"
HAS_LOCKDEP = os.path.exists("/proc/lockdep")


def scratch_file(name: str, size: int = 0) -> str:
    path = f"/tmp/bnxt_re-{os.getpid()}-{name}"
    with open(path, "xb") as file:
        file.truncate(size)
    defer(lambda: os.remove(path))
    return path


class Load:
    """One checked_load, until the test ends, when its data is verified."""

    def __init__(self, name: str, *arguments: str) -> None:
        self._name, self._status = name, scratch_file(name)
        self._process = Process(f"{BUILD}/checked_load", self._status, name, *arguments)
        defer(self._stop)

    def _field(self, index: int) -> int:
        if self._process.has_ended():
            raise Fail(f"the {self._name} traffic failed: {self._process.output()}")
        return int((peek(self._status) or "starting 0 0 0").split()[index])

    def rounds(self) -> int:
        return self._field(1)

    def sessions(self) -> int:
        return self._field(2)

    def session_pid(self) -> int:
        return self._field(3)

    def _stop(self) -> None:
        self._process.stop()
        self._process.result()
        state, rounds, sessions, _ = peek(self._status).split()
        remark(f"{self._name} traffic: {rounds} rounds in {sessions} sessions, all data {state}")


loads: list[Load] = []


def expect_traffic() -> None:
    """No load has met wrong data, and each does every kind of operation in each direction."""
    goals = {load: load.rounds() + 6 for load in loads}
    wait_until(lambda: all([load.rounds() >= goal for load, goal in goals.items()]))


def _configure(directory: str, **attributes: object) -> None:
    os.mkdir(directory)
    # nvmet takes its configuration lock both around and inside rdma_cm's handler lock, and lockdep
    # objects when a port is removed. On such a kernel the target is left standing.
    if not HAS_LOCKDEP:
        defer(lambda: os.rmdir(directory))
    for name, value in attributes.items():
        write(f"{directory}/{name}", value)


def start_target(image: str) -> None:
    subsystem, port = f"{NVMET}/subsystems/{NQN}", f"{NVMET}/ports/4420"
    run("modprobe -a nvme-rdma nvmet-rdma")
    if not os.path.exists(NVMET):
        run(f"mount -t configfs none {os.path.dirname(NVMET)}")
    need(not os.path.exists(port), "this machine has an NVMe target on that port")
    # NVMe works only in the initial namespace.
    join_namespaces()
    _configure(subsystem, attr_allow_any_host=1)
    _configure(f"{subsystem}/namespaces/1", device_path=image, buffered_io=1, enable=1)
    # A listener on one address would end for good with its RDMA device.
    _configure(port, addr_trtype="rdma", addr_adrfam="ipv4", addr_traddr="0.0.0.0",
               addr_trsvcid=4420)
    os.symlink(subsystem, f"{port}/subsystems/{NQN}")
    if not HAS_LOCKDEP:
        defer(lambda: os.remove(f"{port}/subsystems/{NQN}"))


def disconnect() -> None:
    for name in os.listdir("/sys/class/nvme"):
        if peek(f"/sys/class/nvme/{name}/subsysnqn") == NQN:
            write(f"/sys/class/nvme/{name}/delete_controller", 1)


def _start_disk() -> None:
    image = scratch_file("disk.img", 1 << 20)
    start_target(image)
    # Once a controller is being deleted, only these end its requests to a dead adapter.
    write_until_end("/sys/module/nvme_core/parameters/io_timeout", 10)
    write_until_end("/sys/module/nvme_core/parameters/admin_timeout", 10)
    defer(disconnect)
    # The traffic reconnects. nvme-rdma would use freed memory if a device left while it did so.
    options = (f"transport=rdma,traddr={peer.address},trsvcid=4420,host_traddr={near.address},"
               f"hostid={HOST_ID},hostnqn=nqn.2014-08.org.nvmexpress:uuid:{HOST_ID},"
               f"nr_io_queues=1,queue_size=16,ctrl_loss_tmo=0,keep_alive_tmo={PATIENCE}")
    os.symlink(near.settings, HOST_READY)
    defer(lambda: os.remove(HOST_READY))
    loads.append(Load("disk", NQN, options, HOST_READY, peer.settings, image))


@contextmanager
def without_new_disks() -> Iterator[None]:
    """For while devices come only to go again, which nvme-rdma's connects don't survive."""
    os.remove(HOST_READY)
    try:
        yield
    finally:
        os.symlink(near.settings, HOST_READY)


def start_traffic(with_disk: bool) -> None:
    """Start a process's traffic, and perhaps that of NVMe over RDMA."""
    if with_disk:
        _start_disk()
    loads.append(Load("verbs", near.name, near.address, peer.name, peer.address))
    expect_traffic()
