# SPDX-License-Identifier: GPL-2.0
"""Stands in for iproute2's rdma, with the RDMA core's rules for binding QPs to counters.

A file has the port's state. Each listing of the counters adds every bound QP's "gains" to them.
"""

import errno
import fcntl
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

STATE = "/run/rdma.json"
# rdma leaves a socket open for each line of a batch.
MOST_LINES = 1000

Port = dict[str, Any]


@contextmanager
def port_state() -> Iterator[Port]:
    with open(STATE, "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        port = json.load(file)
        yield port
        file.seek(0)
        file.truncate()
        file.write(json.dumps(port))


def counters_of(port: Port) -> dict[int, list[int]]:
    counters: dict[int, list[int]] = {}
    for qp in port["qps"]:
        if "cntn" in qp:
            counters.setdefault(qp["cntn"], []).append(qp["lqpn"])
    return counters


def list_counters(port: Port) -> list[Port]:
    for qp in port["qps"]:
        if "cntn" in qp:
            counts = port["counts"].setdefault(str(qp["cntn"]), dict.fromkeys(port["names"], 0))
            for name, gain in qp.get("gains", {}).items():
                counts[name] += gain
    return [{"cntn": number, **port["counts"][str(number)], "lqpn": qps}
            for number, qps in counters_of(port).items()]


def bind(port: Port, qp: Port, counter: int | None) -> int:
    existing = counters_of(port)
    if counter is None:
        # The driver keeps a context for the QPs that have been unbound.
        if "cntn" in qp or len(existing) + port["unbound"] >= port["contexts"]:
            return errno.ENOMEM
        counter = port["next"] = port["next"] + 1
    elif counter not in existing:
        return errno.ENOENT
    elif "cntn" in qp:
        return errno.EINVAL
    qp["cntn"] = counter
    return 0


def change(port: Port, verb: str, values: dict[str, str]) -> int:
    port["changes"] += 1
    if port["refusal"] or port["auto"]:
        return int(port["refusal"] or errno.EINVAL)
    qp = next((qp for qp in port["qps"] if qp["lqpn"] == int(values["lqpn"])), None)
    if not qp or qp.get("vanishing"):
        return errno.ENOENT
    counter = int(values["cntn"]) if "cntn" in values else None
    if verb == "bind":
        return bind(port, qp, counter)
    if qp.get("cntn") != counter:
        return errno.EINVAL
    del qp["cntn"]
    port["unbound"] = 1
    return 0


def listing(port: Port, what: list[str]) -> list[Port]:
    match what:
        case ["resource", "show", "qp"]:
            return list(port["qps"])
        case ["resource", "show", "cm_id"]:
            return list(port["cm_ids"])
        case ["statistic", "qp", "show"]:
            return list_counters(port)
        case ["statistic", "qp", "mode"]:
            return [{"mode": "qp auto type on" if port["auto"] else "qp auto off"}]
    raise ValueError(what)


def execute(port: Port, words: list[str]) -> bool:
    values = dict(zip(words[3::2], words[4::2]))
    if values["link"] != port["link"]:
        print("Wrong device name", file=sys.stderr)
        return False
    if words[2] not in ("bind", "unbind"):
        print(json.dumps([{"ifindex": port["ifindex"], "port": 1, **entry}
                          for entry in listing(port, words[:3])]))
        return True
    if error := change(port, words[2], values):
        print(f"error: {os.strerror(error)}", file=sys.stderr)
    return not error


def main(port: Port, arguments: list[str]) -> int:
    if "-b" not in arguments:
        return not execute(port, [word for word in arguments if word not in ("-j", "-dd")])
    status = 0
    for number, line in enumerate(sys.stdin, 1):
        if number > MOST_LINES or not execute(port, line.partition("#")[0].split()):
            print(f"Command failed -:{number}", file=sys.stderr)
            status = 1
            if "-f" not in arguments:
                break
    return status


if __name__ == "__main__":
    with port_state() as state:
        exit_status = main(state, sys.argv[1:])
    sys.exit(exit_status)
