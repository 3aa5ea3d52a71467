#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bnxt_re-stat --qps on a made-up rdma command: the ranking, and which QPs it binds and unbinds."""

import errno
import json
import os
import signal
import threading
from pathlib import Path
from typing import Any

import stat_mock_rdma
from common import check, expect, run_main
from stat_mock_rdma import STATE, Port, counters_of, port_state
from stat_mocks import PATIENCE, Adapter, run_in_tree, running, stat

MOCKS = Path("/run/mocks")
ONCE = ("--qps", "-n", "1", "-i", "0.01")
# Linux 6.18 and later list the counters under these names.
NAMES = ["local_ack_timeout_err", "packet_seq_err", "rnr_nak_retry_err", "implied_nak_seq_err",
         "out_of_buffer", "tx_roce_only_pkts"]


def qp(number: int, pid: int, **more: Any) -> Port:
    """The process IDs are too great for anything in the sandbox to have them."""
    return {"lqpn": number, "rqpn": number + 100, "type": "RC", "state": "RTS", "pid": pid,
            "comm": f"app{pid}", "drv_peer": f"192.0.2.{pid % 100}", **more}


def set_up(*qps: Port, name: str = "bnxt_re0", **settings: Any) -> Adapter:
    MOCKS.mkdir(exist_ok=True)
    (MOCKS / "rdma").write_text(f'#!/bin/sh\nexec python3 -BS {stat_mock_rdma.__file__} "$@"\n')
    (MOCKS / "rdma").chmod(0o755)
    os.environ["PATH"] = f"{MOCKS}:/usr/bin"
    gsi = {"lqpn": 1, "type": "GSI", "state": "RTS", "comm": "ib_core"}
    Path(STATE).write_text(json.dumps({
        "link": f"{name}/1", "ifindex": 0, "qps": [gsi, *qps], "cm_ids": [], "names": NAMES,
        "counts": {}, "contexts": 64, "unbound": 0, "next": 0, "auto": False, "refusal": 0,
        "changes": 0, **settings}))
    return Adapter(name, "0000:4a:00.0", "eth0")


def report() -> Any:
    return next(iter(json.loads(expect(stat("--json", *ONCE)))["devices"].values()))


def groups(rows: Any) -> list[list[int]]:
    return [[each["qp"] for each in row["qps"]] for row in rows]


def expect_bound(wanted: dict[int, list[int]]) -> None:
    with port_state() as port:
        check(counters_of(port) == wanted, f"the counters are {counters_of(port)}, not {wanted}")


def changes() -> int:
    with port_state() as port:
        return int(port["changes"])


def the_culprit_comes_first() -> None:
    """Two QPs of one process outweigh the worst QP, and traffic alone counts for nothing."""
    kernel = {"lqpn": 6, "rqpn": 9, "type": "RC", "state": "RTS", "comm": "nvme_rdma",
              "gains": {"out_of_buffer": 1}}
    set_up(qp(2, 9001, gains={"tx_roce_only_pkts": 1000}),
           qp(3, 9002, gains={"packet_seq_err": 4, "local_ack_timeout_err": 1}),
           qp(4, 9002, gains={"implied_nak_seq_err": 4}),
           qp(5, 9003, gains={"rnr_nak_retry_err": 7}, comm="\033[2Jevil\n"), kernel,
           qp(7, 9004, state="INIT"), qp(8, 9004, type="UD"),
           cm_ids=[{"lqpn": 6, "dst-addr": "2001:db8::7:4420"}, {"state": "LISTEN"}])
    found = report()
    check(groups(found["by_process"]) == [[3, 4], [5], [6], [2]] and
          groups(found["by_qp"]) == [[5], [3], [4], [6], [2]], str(found))
    worst = found["by_process"][0]
    check(worst["owners"] == [{"pid": 9002, "command": "app9002"}] and
          worst["qps"][0]["peer"] == {"address": "192.0.2.2", "port": None, "qp": 103} and
          worst["retransmits"]["rate"] > 0 and worst["counters"]["to_retransmits"]["value"] > 0 and
          [row["mostly"] for row in found["by_qp"]] ==
          ["rnr_naks_rcvd", "seq_err_naks_rcvd", "missing_resp", "rx_out_of_buffer", None] and
          not found["problem"], str(found))

    text = expect(stat(*ONCE))
    rows = [line.split() for line in text.splitlines()]
    check(rows[2][:3] + rows[2][-2:] == ["!", "app9002[9002]", "2", "seq_err_naks_rcvd",
                                         "192.0.2.2"] and
          rows[8][:3] == ["!", "?[2Jevil?[9003]", "5"] and
          rows[11] == ["[nvme_rdma]", "6", "-", "0", "-", "rx_out_of_buffer", "[2001:db8::7]:4420",
                       "QP", "9"], text)
    expect_bound({})


def threads_count_for_their_process() -> None:
    done = threading.Event()
    thread = threading.Thread(target=done.wait, args=[PATIENCE])
    thread.start()
    try:
        set_up(qp(2, os.getpid(), comm="python3"), qp(3, thread.native_id or 0, comm="worker"))
        rows = report()["by_process"]
    finally:
        done.set()
    check([row["owners"] for row in rows] == [[{"pid": os.getpid(), "command": "python3"}]],
          str(rows))


def few_counters_are_shared() -> None:
    set_up(*(qp(number, 9001) for number in range(2, 8)), qp(8, 9002), qp(9, 9002), contexts=5)
    with running("--qps") as tool:
        rows = tool.until(bool)["bnxt_re0"]["by_qp"]
        check(groups(rows) == [[2, 6, 7], [3], [4], [5], [8, 9]], str(groups(rows)))

        # A newcomer takes a counter from a quiet QP, not from one that retransmits.
        with port_state() as port:
            port["qps"][2]["gains"] = {"packet_seq_err": 1}
            port["qps"].append(qp(10, 9003))
        found = tool.until(lambda found: [10] in groups(found["bnxt_re0"]["by_qp"]))["bnxt_re0"]
        check(groups(found["by_qp"]) == [[3], [2, 4, 5, 6, 7], [8, 9], [10]] and
              not found["uncounted"], str(found))
    expect_bound({})


def too_many_processes_wait_their_turn() -> None:
    set_up(qp(2, 9001), qp(3, 9002), qp(4, 9003), contexts=2)
    with running("--qps") as tool:
        found = tool.until(bool)["bnxt_re0"]
        check(found["uncounted"] == [4] and "no more counters" in found["problem"], str(found))
        before = changes()
        for _ in range(3):
            tool.until(bool)
        check(changes() == before, "it keeps asking firmware")
        with port_state() as port:
            del port["qps"][1]
        tool.until(lambda found: groups(found["bnxt_re0"]["by_qp"]) == [[3], [4]])


def thousands_of_qps() -> None:
    set_up(*(qp(number, 9000 + number % 8) for number in range(2, 1502)))
    found = report()
    check(len(found["by_qp"]) == 64 and sum(map(len, groups(found["by_qp"]))) == 1500 and
          len(found["by_process"]) == 8, str(groups(found["by_qp"])))
    check(changes() == 2 * 1500 + 1, f"it took {changes()} requests")
    expect_bound({})


def qps_come_and_go() -> None:
    set_up(qp(2, 9001, gains={"packet_seq_err": 5}), qp(3, 9001, vanishing=True), qp(4, 9001))
    with running("--qps") as tool:
        total = tool.until(bool)["bnxt_re0"]["by_process"][0]["retransmits"]["value"]
        with port_state() as port:
            port["qps"][1:3] = [qp(2, 9002)]
        rows = tool.until(lambda found: len(found["bnxt_re0"]["by_process"]) == 2)["bnxt_re0"]
        kept, new = (row["retransmits"]["value"] for row in rows["by_process"])
        check(groups(rows["by_process"]) == [[4], [2]] and kept >= total > 0 == new, str(rows))
    expect_bound({})


def the_operators_bindings_stay() -> None:
    set_up(qp(2, 9001, cntn=70, gains={"packet_seq_err": 1}), qp(3, 9002, cntn=70), qp(4, 9001),
           qp(5, 9001), qp(6, 9001), contexts=3)
    with running("--qps") as tool:
        rows = tool.until(bool)["bnxt_re0"]["by_qp"]
        check(groups(rows) == [[2, 3], [4, 6], [5]] and len(rows[0]["owners"]) == 2, str(rows))
        # The operator moves one of the tool's QPs, and adds another to the tool's counter.
        with port_state() as port:
            port["qps"][4]["cntn"] = 70
            port["qps"].append(qp(7, 9001, cntn=1))
    expect_bound({70: [2, 3, 5], 1: [7]})


def auto_mode_is_used() -> None:
    set_up(qp(2, 9001, cntn=70), qp(3, 9002), auto=True)
    found = report()
    check(groups(found["by_qp"]) == [[2]] and found["uncounted"] == [3] and
          "auto mode" in found["problem"], str(found))
    expect_bound({70: [2]})


def every_end_unbinds() -> None:
    set_up(qp(2, 9001), qp(3, 9002))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
        with running("--qps") as tool:
            tool.until(lambda found: len(found["bnxt_re0"]["by_qp"]) == 2)
            if number != signal.SIGPIPE:
                tool.process.send_signal(number)
                tool.process.send_signal(number)
            elif tool.process.stdout:
                tool.process.stdout.close()
            status = tool.process.wait(PATIENCE)
        check(status == -number, f"{number.name} gave the status {status}")
        expect_bound({})


def a_reset_is_survived() -> None:
    """The new device reuses the numbers of QPs and counters, and the operator is first to bind."""
    adapter = set_up(qp(2, 9001))
    with running("--qps", "eth0") as tool:
        tool.until(bool)
        with port_state() as port:
            port.update(link="fabric/1", ifindex=1, qps=[qp(2, 9002, cntn=1), qp(3, 9003)])
        tool.until(lambda found: "Wrong device name" in (found["bnxt_re0"]["problem"] or ""))
        adapter.vanish()
        tool.until(lambda found: found["bnxt_re0"]["problem"] == "the device is gone")
        adapter.appear("fabric")
        tool.until(lambda found: groups(found.get("fabric", {}).get("by_qp", [])) == [[2], [3]])
    expect_bound({1: [2]})


def obstacles_are_named() -> None:
    set_up(qp(2, 9001))
    for error, says in ((errno.EPERM, "needs root"), (errno.EOPNOTSUPP, "this firmware has no"),
                        (errno.ENOMEM, "the stock driver has none"), (errno.EIO, "Input/output")):
        with port_state() as port:
            port["refusal"] = error
        check(not expect(stat(*ONCE), 1, says), "it printed a report")

    with port_state() as port:
        port.update(refusal=errno.EPERM, qps=[qp(2, 9001), qp(3, 9002, cntn=70)])
    text = expect(stat(*ONCE))
    check("app9002" in text and "without a counter: 1\n  binding a QP to a counter needs" in text,
          text)
    with port_state() as port:
        port["qps"] = []
    check("no QP is connected" in expect(stat(*ONCE)), "it says nothing of an idle port")


def retransmissions_may_be_uncounted() -> None:
    set_up(qp(2, 9001), qp(3, 9002, gains={"out_of_buffer": 1}), names=NAMES[4:])
    found = report()
    check(groups(found["by_qp"]) == [[3], [2]] and found["by_qp"][0]["retransmits"] is None and
          "only for the whole port" in found["problem"], str(found))


def a_name_stays_one_word() -> None:
    set_up(qp(2, 9001), qp(3, 9001), qp(4, 9001), name="my 'roce' #1", contexts=2)
    check(groups(report()["by_qp"]) == [[2, 4], [3]], "the QPs were not bound")
    expect_bound({})


if __name__ == "__main__":
    run_main(lambda: run_in_tree([
        the_culprit_comes_first, threads_count_for_their_process, few_counters_are_shared,
        too_many_processes_wait_their_turn, thousands_of_qps, qps_come_and_go,
        the_operators_bindings_stay, auto_mode_is_used, every_end_unbinds, a_reset_is_survived,
        obstacles_are_named, retransmissions_may_be_uncounted, a_name_stays_one_word]))
