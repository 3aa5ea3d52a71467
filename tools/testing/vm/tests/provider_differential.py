#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: provider_differential.py CHIP

Run differential.py's user cases under the stock provider and ours, in one boot of our driver, and
compare what the adapters saw in the same way. Each rule below is a difference that we mean.
"""

import functools
import sys
from collections import Counter
from dataclasses import replace

import tracediff
from common import VM, call, check, expect, run, run_main, workspace
from differential import CASES, EVIDENCE, SHOWN
from known_differences import field, only_ours, only_stock, region_pages
from rig import build
from rig.skips import Skips
from rig.table import Job
from rig.tree import Tree, inside
from tracediff import Difference

# The WQE type that goes with each enum ibv_wr_opcode
WQE_TYPES = (0x4, 0x5, 0x0, 0x1, 0x6, 0x8, 0xb)
# We ring once for a chain. Stock pushes each inline request of one, so these ring otherwise.
INLINE_CHAINS = ("inline_data", "ud_inline", "wrap", "write_combining")
SQ_DOORBELLS = ("doorbell sq", "doorbell push-start", "doorbell push-end")
# The driver sends these in its own time, whichever provider runs.
DRIVER_QUERIES = ("command QUERY_ROCE_STATS", "command QUERY_ROCE_STATS_EXT",
                  "command QUERY_ROCE_CC", "request CFA_FLOW_STATS")


def psn_entry_type(d: Difference) -> bool:
    """A PSN entry has the WQE's type, as kernel drivers write it, and not the verbs opcode."""
    return field(d, "entry psn", "type") and WQE_TYPES[d.values()[0]] == d.values()[1]


def cq_batches(d: Difference) -> bool:
    """Each provider returns a CQ's entries in batches of its own size, which the model checks."""
    return only_ours(d, "doorbell cq") or only_stock(d, "doorbell cq")


def limit_is_not_armed_again(d: Difference) -> bool:
    """Once its event has come, an SRQ's limit stays off. Stock rings early, to arm it again."""
    return d.section == "user srq_limit" and only_stock(d, "doorbell srq", "doorbell srq-arm")


def no_doorbell_in_error(d: Difference) -> bool:
    """A failed QP's doorbells aren't rung, as the chip has no more use for its rings."""
    return d.section == "user flush" and only_stock(d, "doorbell sq", "doorbell rq")


def reset_clears_msn(d: Difference) -> bool:
    """A reset QP starts its MSN table afresh, as in our driver."""
    return d.section == "user reset_and_reuse" and field(d, "entry msn", "index", "lap")


KNOWN = (psn_entry_type, cq_batches, limit_is_not_armed_again, no_doorbell_in_error,
         reset_clears_msn, region_pages)


def cases() -> list[str]:
    skipped = Skips().expected(Job("", words={"lts", "pf", sys.argv[1]}), "user_verbs.sh")
    return [case for case in CASES["user"] if case not in skipped]


@functools.cache
def sections() -> dict[str, tracediff.Streams]:
    ours = inside(build.provider(Tree(), "distro").update()) / "libbnxt_re"
    script = [f"nicctl eth0 mark {name} {case}; {setting} $SELFTEST_BUILD/verbs_client {case}"
              for case in cases()
              for name, setting in (("stock", ""), ("ours", f"RDMAV_DRIVERS={ours}"))]
    # This case is skipped, and so ends the boot, unless the setting does load our provider.
    script += ["nicctl eth0 mark end", f"RDMAV_DRIVERS={ours} $SELFTEST_BUILD/verbs_client no_sges"]
    trace = workspace(f"provider-differential-{sys.argv[1]}") / "trace"
    expect(call(VM / "run", f"--chip={sys.argv[1]}", f"--trace={trace}", "--timeout=1200",
                f"--log-dir={trace.parent}/logs", "--", "bash", "-ec", "\n".join(script)))
    return tracediff.read(trace)


def comparable(case: str, streams: tracediff.Streams) -> tracediff.Streams:
    ignored = DRIVER_QUERIES + (SQ_DOORBELLS if case in INLINE_CHAINS else ())
    return {name: [event for event in events if event.what not in ignored]
            for name, events in streams.items()}


def compare(case: str, ours: tracediff.Streams) -> list[Difference]:
    stock = sections()[f"stock {case}"]
    return list(tracediff.compare(f"user {case}", comparable(case, stock), comparable(case, ours)))


def explanation(difference: Difference) -> str | None:
    return next((rule.__name__ for rule in KNOWN if rule(difference)), None)


def both_run_the_workload() -> None:
    seen = {event.what for name, streams in sections().items() if name.startswith("ours")
            for events in streams.values() for event in events}
    wanted = [what for what in EVIDENCE if what.startswith(("entry", "receive", "doorbell"))]
    missing = [what for what in wanted if not any(kind.startswith(what) for kind in seen)]
    check(not missing, f"the trace lacks {missing}")


def every_difference_is_known() -> None:
    found = [d for case in cases() for d in compare(case, sections()[f"ours {case}"])]
    for name, count in sorted(Counter(filter(None, map(explanation, found))).items()):
        print(f"# {name}: {count}")
    unknown = [str(difference) for difference in found if not explanation(difference)]
    check(not unknown, "\n".join([*unknown[:SHOWN], f"{len(unknown)} unexplained differences"]))


def a_changed_field_is_noticed() -> None:
    for name in ("slot", "length", "next", "epoch", "tag", "sq_size"):
        changed = {stream: [replace(event, fields={**event.fields, name: "7777"})
                            if name in event.fields else event for event in events]
                   for stream, events in sections()["ours mix"].items()}
        check(not all(map(explanation, compare("mix", changed))), f"{name} went unnoticed")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    run_main(lambda: run([both_run_the_workload, every_difference_is_known,
                          a_changed_field_is_noticed]))
