# SPDX-License-Identifier: GPL-2.0
"""Random faults for $MINUTES, under checked traffic from a process and from NVMe over RDMA, beside
processes that call random verbs. SEED chooses the faults."""

import random
import time
from collections import Counter
from contextlib import suppress

from lib.py.adapter import await_devices, near, peer, reset
from lib.py.disrupt import DISRUPTIONS, set_up
from lib.py.ksft import Skip, check, defer, env, note, remark, run_tests
from lib.py.system import BUILD, Process
from lib.py.traffic import expect_traffic

SEED = env("SEED", 1)


def wrong_reply() -> None:
    """The random verbs send the command that meets it."""
    fault = random.choice(["fail", "ignore", "lose", "duplicate", "delay 3500"])
    plan = f"cmd any {fault} after {random.randrange(20)}"
    note(plan)
    near.model(plan)
    near.await_faults()
    if fault not in ("fail", "duplicate"):
        time.sleep(4)


def bad_wire() -> None:
    fault = random.choice(["loss", "reorder", "duplicate", "corrupt"])
    note(f"wire {fault}")
    near.model(f"wire {fault} 2")
    expect_traffic()
    near.model(f"wire {fault} 0")


def disruption() -> None:
    name = random.choice(list(DISRUPTIONS))
    note(name)
    DISRUPTIONS[name]()


def soak() -> None:
    end = time.monotonic() + 60 * float(env("MINUTES", 30))
    done: Counter[str] = Counter()
    random.seed(int(SEED))
    # They must not starve the recovery.
    verbs = Process("nice", "-n", "19", f"{BUILD}/random_verbs", "--tolerant", WORKERS="2",
                    SEED=SEED, DEV=near.name, PEER_DEV=peer.name, GID_INDEX=near.gid,
                    PEER_GID_INDEX=peer.gid)
    defer(verbs.stop)
    while time.monotonic() < end:
        kind = random.choice([wrong_reply] * 3 + [bad_wire] + [disruption] * 2)
        # Not every chip or kernel can have every disruption.
        with suppress(Skip):
            kind()
            done[kind.__name__] += 1
        expect_traffic()
        check(not verbs.has_ended(), f"the random verbs have failed: {verbs.output()}")
    verbs.stop()
    summary = verbs.result()
    reset()
    check(near.parked() == 0, "buffers are still parked after a reset")
    remark(" ".join(f"{kind} {count}" for kind, count in done.items()))
    remark(" ".join(summary.split()))


run_tests({"soak": soak}, set_up, await_devices)
