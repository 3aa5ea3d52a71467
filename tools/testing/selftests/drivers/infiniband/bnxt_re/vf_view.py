# SPDX-License-Identifier: GPL-2.0
"""A PF and its VF, as firmware sees them: the VF's traffic from the PF, and the VF's quota."""

import json
import os
import time

from lib.py import workloads
from lib.py.adapter import DRIVER, await_devices, near, need_model, peer, replacing
from lib.py.ksft import check, defer, env, holds_within, need, run_tests, wait_until
from lib.py.system import BUILD, read, run

STAT = os.path.realpath(f"{__file__}/../../../../../../bnxt_re-stat/bnxt_re-stat")
WATCH_SECONDS = 20
CRC = 4


def set_up() -> None:
    need_model()
    need(env("RIG_PF_AND_VF") == "1", "needs a PF and its VF")
    need(DRIVER != "stock", "stock driver: it has no view of VFs")


def view() -> dict[str, int]:
    heading, line = read(f"{near.debugfs}/vfs").splitlines()
    return dict(zip(heading.split(), map(int, line.split())))


def tally() -> dict[str, int]:
    figures = peer.figures()
    counts = {"vf": 0}
    for way in "tx", "rx":
        packets, octets = (figures[f"flow_{way}_v1_{unit}"] + figures[f"flow_{way}_v2_{unit}"]
                           for unit in ("pkts", "bytes"))
        counts[f"{way}_roce_only_pkts"] = packets
        counts[f"{way}_roce_only_bytes"] = octets + (CRC * packets if way == "tx" else 0)
        counts[f"{way}_cnp_pkts"] = figures[f"flow_{way}_cnp_pkts"]
    return counts


def expect_tally() -> None:
    check(holds_within(10, lambda: view() == tally()), f"the PF shows {view()}, not {tally()}")


def give_vf_away() -> None:
    """Its own driver would read the same counters, which here only the PF is to do."""
    defer(await_devices)
    defer(peer.bind)
    peer.unbind()


def await_samples() -> None:
    asked = peer.figure("flow_queries")
    wait_until(lambda: peer.figure("flow_queries") >= asked + 2)


def wraps() -> None:
    """The figures equal the model's across wraps, between reads too."""
    byte_range = 1 << (36 if near.chip == "p4" else 35)
    packet_range = (1 << 64) // byte_range
    peer.model(*(f"counter flow.{way}_v2_bytes {byte_range - 100} flow.{way}_v2_pkts "
                 f"{packet_range - 2} flow.{way}_cnp_pkts 77" for way in ("tx", "rx")))
    expect_tally()
    workloads.ping()
    check(peer.figure("flow_tx_v2_pkts") >= packet_range, "the traffic didn't wrap the counter")
    expect_tally()

    give_vf_away()
    view()
    for _ in range(4):
        more = peer.figure("flow_rx_v2_bytes") + byte_range * 2 // 5
        peer.model(f"counter flow.rx_v2_bytes {more}")
        await_samples()
    expect_tally()


def only_while_watched() -> None:
    give_vf_away()
    view()
    await_samples()
    time.sleep(WATCH_SECONDS + 2)
    asked = peer.figure("flow_queries")
    time.sleep(3)
    check(peer.figure("flow_queries") == asked, "the PF goes on sampling")


def refused() -> None:
    """What firmware won't tell is shown as unknown, and not as an old figure."""
    defer(lambda: peer.model("set flow_stats_error 0"))
    peer.model("set flow_stats_error 3")
    wait_until(lambda: read(f"{near.debugfs}/vfs").endswith("0 - - - - - -"))


def reset() -> None:
    workloads.ping()
    wait_until(lambda: "-" not in read(f"{near.debugfs}/vfs"))
    time.sleep(0.3)
    before = view()
    with replacing(near, peer):
        near.model("reset")
    # Fewer bytes than before beside more packets must not pass for a wrap.
    peer.model(f"counter flow.rx_v2_bytes 64 flow.rx_v2_pkts {before['rx_roce_only_pkts'] + 9}")
    check(view() == before, f"{before} became {view()}")
    workloads.ping()
    wait_until(lambda: view()["rx_roce_only_bytes"] > before["rx_roce_only_bytes"])


def tool() -> None:
    need(os.path.exists(STAT), "needs the source tree")
    workloads.ping()
    report = json.loads(run(f"{STAT} --vfs --json -n 1 -i 0.5 {near.netdev}"))
    vf, = report["devices"][near.name]["vfs"]
    shown = {"vf": vf["vf"], **{name: each["value"] for name, each in vf["counters"].items()}}
    check(shown == view() and shown["tx_roce_only_pkts"], f"the tool shows {shown}")
    text = run(f"{STAT} --vfs -n 1 -i 0.1 {near.name}")
    check("VF 0" in text and f" {shown['rx_roce_only_bytes']}\n" in text, text)


def restart_both() -> None:
    for end in near, peer:
        end.unbind()
    for end in near, peer:
        end.bind()
    await_devices()


def quota() -> None:
    """The PF divides its objects among 8 VFs, or from P5 on among 64."""
    def limits() -> list[int]:
        return [int(read(f"{peer.path}/hw_counters/max_{kind}")) for kind in ("qp", "cq", "mr")]

    whole = limits()
    defer(restart_both)
    run(f"insmod {BUILD}/bnxt_re_sriov.ko")
    defer(lambda: run("rmmod bnxt_re_sriov"))
    restart_both()
    expected = [128, 256, 2048] if near.chip == "p4" else [512, 512, 3584]
    # After Linux 6.12, P7's quotas are bnxt_en's to set, when VFs are enabled.
    if near.chip == "p7" and not os.uname().release.startswith("6.12."):
        expected = whole
    check(limits() == expected, f"the VF's limits are {limits()}, not {expected}")
    workloads.user_verbs()


run_tests({test.__name__: test
           for test in (wraps, only_while_watched, refused, reset, tool, quota)},
          set_up, await_devices)
