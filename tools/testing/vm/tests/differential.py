#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: differential.py CHIP [vf]

Run the same workloads under the stock driver and ours, and compare what the adapters saw.
"""

import functools
import re
import sys
from collections import Counter
from pathlib import Path

import tracediff
from common import CHECKOUT, VM, call, check, expect, run, run_main, workspace
from known_differences import KNOWN
from tracediff import Difference

MANUAL = CHECKOUT / "Documentation/infiniband/bnxt_re/differences.rst"
LIBRARY = "tools/testing/selftests/drivers/infiniband/bnxt_re/lib.sh"
SHOWN = 40

# Cases of verbs_client that do the same in every run, and that the stock driver passes
BOTH = """mix sges zero_length path_mtus psn_wrap loopback atomics fence unsignalled signal_all ud
          address_handles wrap notify notify_solicited srq srq_limit srq_last_wqe bad_rkey flush
          ip_header ud_ip_header""".split()
CASES = {
    "user": BOTH + """inline_data ud_inline reset_and_reuse mr_two_levels mr_iova
                      mr_relaxed_ordering cq_resize write_combining""".split(),
    "kernel": BOTH + """fast_reg fast_reg_chain local_invalidate send_invalidate drain drain_srq
                        ah_atomic""".split(),
}
SECTIONS = ["unload", "load", *(f"{side} {case}" for side in CASES for case in CASES[side])]

WORKLOAD = f"""
source {LIBRARY}
export AS_STOCK=1
nicctl $DEV mark unload
unload_driver
nicctl $DEV mark load
load_driver
load_kernel_client
for section in {" ".join(f"'{section}'" for section in SECTIONS[2:])}; do
    nicctl $DEV mark $section
    $SELFTEST_BUILD/verbs_client --$section || [ $? = $KSFT_SKIP ]
done
nicctl $DEV mark end
"""

# Without these in a trace, it is no evidence.
EVIDENCE = ("command INITIALIZE_FW", "command CREATE_QP", "command MODIFY_QP", "pages sq",
            "pages region", "send 0xd", "entry", "receive rq", "receive srq", "doorbell sq",
            "doorbell cq-arm")


def trace_path(driver: str) -> Path:
    return workspace("-".join(["differential", *sys.argv[1:], driver])) / "trace"


def record(driver: str) -> None:
    trace = trace_path(driver)
    trace.unlink(missing_ok=True)
    expect(call(VM / "run", "--kernel=latest", "--rdma-core=latest", f"--chip={sys.argv[1]}",
                *(f"--{word}" for word in sys.argv[2:]), f"--driver={driver}", f"--trace={trace}",
                f"--log-dir={trace.parent}/logs", "--timeout=1200", "--", "bash", "-ec", WORKLOAD))
    text = trace.read_text()
    missing = [words for words in EVIDENCE if f" {words} " not in text]
    check(not missing, f"the trace lacks {missing}")


@functools.cache
def differences() -> list[Difference]:
    stock, ours = (tracediff.read(trace_path(driver)) for driver in ("stock", "ours"))
    return [difference for section in SECTIONS
            for difference in tracediff.compare(section, stock[section], ours[section])]


def explanation(difference: Difference) -> str | None:
    return next((name for name, covers in KNOWN.items() if covers(difference)), None)


def manual_lists_the_known_differences() -> None:
    listed = set(re.findall(r"^``([a-z-]+)``$", MANUAL.read_text(), re.MULTILINE))
    check(listed == set(KNOWN), f"the manual and the test disagree on {listed ^ set(KNOWN)}")


def stock_runs_the_workload() -> None:
    record("stock")


def ours_runs_the_workload() -> None:
    record("ours")


def every_difference_is_known() -> None:
    for name, count in sorted(Counter(filter(None, map(explanation, differences()))).items()):
        print(f"# {name}: {count}")
    unknown = [str(difference) for difference in differences() if not explanation(difference)]
    check(not unknown, "\n".join([*unknown[:SHOWN], f"{len(unknown)} unexplained differences"]))


def a_changed_field_is_noticed() -> None:
    """Change one field of each kind of line in a copy of our trace."""
    text = trace_path("ours").read_text()
    original = tracediff.read(trace_path("ours"))["user mix"]
    head, mark, rest = text.partition(" mark user mix\n")
    changed = trace_path("ours").with_name("changed")
    for kind, field in (("command MODIFY_QP", "path.sq_psn"), ("command CREATE_QP", "sq_size"),
                        ("send", "slot"), ("entry", "next"), ("pages sq", "count"),
                        ("doorbell sq", "epoch"), ("receive rq", "tag")):
        altered = re.sub(rf"( {kind} .* {field}=)\S+", r"\g<1>7777", rest, count=1)
        changed.write_text(head + mark + altered)
        found = tracediff.compare("user mix", original, tracediff.read(changed)["user mix"])
        check(not all(map(explanation, found)), f"a change to {field} in {kind} went unnoticed")
    changed.unlink()


if __name__ == "__main__":
    if sys.argv[1:2] not in (["p4"], ["p5"], ["p7"]) or sys.argv[2:] not in ([], ["vf"]):
        sys.exit(__doc__)
    run_main(lambda: run([manual_lists_the_known_differences, stock_runs_the_workload,
                          ours_runs_the_workload, every_difference_is_known,
                          a_changed_field_is_noticed]))
