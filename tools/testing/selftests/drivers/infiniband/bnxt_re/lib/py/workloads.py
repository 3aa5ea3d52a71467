# SPDX-License-Identifier: GPL-2.0
"""Small workloads that together make the driver send every command and make every allocation."""

import os
import time
from collections.abc import Callable
from functools import cache
from itertools import cycle

from .adapter import await_devices, near, peer
from .ksft import PATIENCE, Fail, check, defer, need, wait_until
from .network import PEER_NS, ip
from .system import BUILD, Log, Process, Server, is_loaded, libc, read, run, write

Workload = Callable[[], None]
_addresses = (f"198.51.100.{number}" for number in cycle(range(1, 251)))


class Refused(Fail):
    """A workload has met an error, as it may under a fault. No other failure is ever expected."""


def error_of(workload: Workload) -> str:
    try:
        workload()
    except Refused as error:
        return str(error)
    return ""


@cache
def client(option: str) -> Server:
    if option == "--kernel" and not is_loaded("bnxt_re_test"):
        with open(f"{BUILD}/bnxt_re_test.ko", "rb") as file:
            image = file.read()
        libc("init_module", image, len(image), b"")
    # Most of the cases' objects are on their far side.
    return Server(f"{BUILD}/verbs_client", option, "--serve", DEV=peer.name, PEER_DEV=near.name)


def _run_case(option: str, case: str) -> None:
    *notes, verdict = client(option).ask(f"{case} {peer.gid} {near.gid}", "pass", "fail ", "skip ")
    need(not verdict.startswith("skip "), verdict.removeprefix("skip "))
    check("did not end" not in verdict, verdict)
    check("crashed" not in verdict or "the resize was refused" in "".join(notes), verdict)
    if verdict.startswith("fail "):
        raise Refused(verdict)


def user_verbs() -> None:
    _run_case("--user", "every_verb")


def kernel_verbs() -> None:
    _run_case("--kernel", "every_verb")


def ping(address: str = near.address) -> None:
    """Connect through rdma_cm, and so QP1, and compare the data."""
    options = f"-a {address} -p 7174 -V -C 3 -S 3000"
    server = Process(*f"rping -s {options}".split())
    defer(server.stop)
    wait_until(lambda: ":7174" in run("rdma resource show cm_id state LISTEN"))
    run(f"ip netns exec {PEER_NS} rping -c {options}")
    server.result()


def windows() -> None:
    _run_case("--user", "every_window_verb")


def mirror() -> None:
    _run_case("--user", "mirror_flow")


def gid(is_lost: bool = False) -> None:
    """The address gets both of its GIDs in the end, unless firmware's reply is lost."""
    address, log = next(_addresses), Log()
    ip(f"address add {address}/32 dev {near.netdev}")
    if is_lost:
        wait_until(lambda: log.has("unable to add gid"))
    else:
        wait_until(lambda: near.gid_index(address, 1) and near.gid_index(address, 2))
    had_gid = near.gid_index(address, 1)
    ip(f"address delete {address}/32 dev {near.netdev}")
    wait_until(lambda: not near.gid_index(address, 1) and not near.gid_index(address, 2))
    if not had_gid:
        raise Refused("the address got no GID")


def counters() -> None:
    # The driver keeps what it has read for a quarter of a second.
    time.sleep(0.3)
    for name in sorted(os.listdir(f"{near.port}/hw_counters")):
        if name.startswith(("bad_resp_err", "rx_write_req")):
            read(f"{near.port}/hw_counters/{name}")


def congestion() -> None:
    asked = near.figures().get("cmd_QUERY_ROCE_CC", 0)
    try:
        write(f"{near.settings}/tos_dscp", read(f"{near.settings}/tos_dscp"))
    except OSError as error:
        raise Refused(error) from error
    # The driver then asks once more by itself, for QP1.
    wait_until(lambda: near.figure("cmd_QUERY_ROCE_CC") == asked + 2)


def contexts() -> None:
    rdma = Process(*f"rdma -j -r resource show qp link {near.name}/1".split())
    wait_until(rdma.has_ended)
    if '"data":[' not in rdma.output():
        raise Refused(f"rdma shows no context: {rdma.output()}")


def stop() -> None:
    near.unbind()


def start(is_lost: bool = False) -> None:
    """The device works, though it may lack a GID if the reply for that is lost."""
    log = Log()
    try:
        near.bind()
    except OSError as error:
        raise Refused(error) from error
    # bnxt_en counts a timeout in short sleeps, which an emulated CPU stretches many times.
    wait_until(lambda: near.instance() or log.has("RoCE: not available: "), 5 * PATIENCE)
    if not near.instance():
        raise Refused("the device is not available")
    if not is_lost:
        await_devices()
