#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Run the same workloads under the stock driver and ours, and compare what the adapters saw.

Both boots use the latest kernel and rdma-core, and the traces stay in build/host-tests. The
workloads are an unload, a load, a read of every counter, cases of both verbs clients, a change of
MAC address, a rejected connection request over IPv4, IPv6, RoCE v1, a VLAN and loopback, and on
a P5 or P7 PF, where QP1 has a DSCP of its own, a change of that through DCB.

commands     Every field and the length, in order. Addresses and handles only as set or zero; GID
             commands in any order, and queries of counters however often.
HWRM         Every byte of each request that a RoCE driver sends, in order with the commands. Of
             bnxt_en's other requests, the name, unless a timer sends them.
page tables  Levels, page size, number of pages and flags.
WQEs         Every field that the type has. Addresses as offsets into their region; physical ones
             not at all. For P4's QP1, also the fields of the frame's headers.
PSN and MSN  Each entry's index, both PSNs, start and opcode.
doorbells    For SQs, RQs and SRQs, each with its page, index and epoch. For CQs and arming, whose
             number depends on timing, the kinds and pages; the model checks the rest in every run.

Left out are the cases that the stock driver fails. known_differences.py says how to add a
difference.
"""

import argparse
import functools
import re
from collections import Counter
from pathlib import Path

import tracediff
from common import CHECKOUT, VM, call, check, expect, run, run_main, workspace
from known_differences import KNOWN, ONLY_ON
from rig.skips import Skips
from rig.table import Job
from tracediff import Difference

MANUAL = CHECKOUT / "Documentation/infiniband/bnxt_re/differences.rst"
LIBRARY = "tools/testing/selftests/drivers/infiniband/bnxt_re/lib.sh"
DRIVER = CHECKOUT / "drivers/infiniband/hw/bnxt_re"
TRACED_REQUESTS = CHECKOUT / "tools/testing/bnxt-sim/hwrm_trace.c"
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
STEPS = Path(__file__).resolve().with_name("differential_steps.sh")

# Without these in a trace, it is no evidence.
EVIDENCE = ("command INITIALIZE_FW", "command CREATE_QP", "command MODIFY_QP", "pages sq",
            "pages region", "send 0xd", "entry", "receive rq", "receive srq", "doorbell sq",
            "doorbell cq-arm", "request RING_ALLOC", "command QUERY_ROCE_STATS")

# A section, a kind of line in it, and a field of that line
CHANGES = (
    ("user mix", "command MODIFY_QP", "path.sq_psn"), ("user mix", "command CREATE_QP", "sq_size"),
    ("user mix", "send", "slot"), ("user mix", "entry", "next"), ("user mix", "pages sq", "count"),
    ("user mix", "doorbell sq", "epoch"), ("user mix", "receive rq", "tag"),
    ("load", "request STAT_CTX_ALLOC", "update_period_ms"), ("load", "request VER_GET", "target"),
    ("counters", "command QUERY_ROCE_STATS", "bytes"), ("qp1 ipv4", "send", "length"))


@functools.cache
def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("chip", choices=("p4", "p5", "p7"))
    parser.add_argument("function", choices=("pf", "vf"), nargs="?", default="pf")
    parser.add_argument("--reuse", choices=("stock", "both"),
                        help="take the stock driver's trace, or both, from the last run of the "
                        "same workload; record afresh after a change to the model")
    return parser.parse_args()


def step(side: str, case: str) -> str:
    """Return the command for a case. It may skip only where the matrix expects that."""
    boot = Job("", words={"latest", "latest-core", arguments().chip, arguments().function})
    may_skip = case in Skips().expected(boot, f"{side}_verbs.sh")
    return f"{'run_or_skip' if may_skip else 'run_case'} --{side} {case}"


def sections() -> dict[str, str]:
    """Return each section of the trace, and the commands that make it."""
    mirrors = (arguments().chip, arguments().function) == ("p7", "pf")
    follows_dcb = arguments().chip != "p4" and arguments().function == "pf"
    return {
        "unload": "unload_driver",
        "load": "load_driver; load_kernel_client",
        "counters": "read_counters",
        **{f"{side} {case}": step(side, case) for side in CASES for case in CASES[side]},
        **({"user mirror_flow": "run_case --user mirror_flow"} if mirrors else {}),
        **{f"qp1 {way}": f"knock_{way}" for way in ("ipv4", "ipv6", "loopback", "roce_v1", "vlan")},
        **({"dcb": "change_dcb", "qp1 dcb": "knock_ipv4"} if follows_dcb else {}),
        # Last, since on P4 the stock driver's QP1 hears nothing afterwards
        "mac": "change_mac",
    }


def workload() -> str:
    return "\n".join([f"source {LIBRARY}", STEPS.read_text(),
                      *(f"nicctl $DEV mark {name}; {line}" for name, line in sections().items()),
                      "nicctl $DEV mark end"])


def trace_path(driver: str) -> Path:
    return workspace(f"differential-{arguments().chip}-{arguments().function}-{driver}") / "trace"


def record(driver: str) -> None:
    args, trace = arguments(), trace_path(driver)
    recorded = trace.with_name("workload")
    script = workload()
    if args.reuse in (driver, "both") and recorded.exists() and recorded.read_text() == script:
        print(f"# reusing {trace}")
        return
    recorded.unlink(missing_ok=True)
    trace.unlink(missing_ok=True)
    expect(call(VM / "run", "--kernel=latest", "--rdma-core=latest", f"--chip={args.chip}",
                *(["--vf"] if args.function == "vf" else []), f"--driver={driver}",
                f"--trace={trace}", f"--log-dir={trace.parent}/logs", "--timeout=1200",
                "--", "bash", "-ec", script))
    recorded.write_text(script)


def check_evidence(driver: str) -> None:
    text = trace_path(driver).read_text()
    missing = [words for words in EVIDENCE if f" {words} " not in text]
    check(not missing, f"the trace lacks {missing}")
    for section, streams in tracediff.read(trace_path(driver)).items():
        sent = streams.get("nic0 gsi send", [])
        check(sent or not section.startswith("qp1"), f"QP1 sent nothing in '{section}'")


@functools.cache
def differences() -> list[Difference]:
    stock, ours = (tracediff.read(trace_path(driver)) for driver in ("stock", "ours"))
    return [difference for section in sections()
            for difference in tracediff.compare(section, stock[section], ours[section])]


def explanation(difference: Difference) -> str | None:
    chip = arguments().chip
    return next((name for name, covers in KNOWN.items()
                 if ONLY_ON.get(covers, chip) == chip and covers(difference)), None)


def manual_lists_the_known_differences() -> None:
    listed = set(re.findall(r"^``([a-z-]+)``$", MANUAL.read_text(), re.MULTILINE))
    check(listed == set(KNOWN), f"the manual and the test disagree on {listed ^ set(KNOWN)}")


def every_request_is_traced() -> None:
    """The model traces the fields of only those HWRM requests that it has a table for."""
    sent = set(re.findall(r"BNXT_RE_HWRM_(\w+) = ", (DRIVER / "hsi/hwrm.h").read_text()))
    traced = set(re.findall(r"(?:FIELD\(|HWRM_)(\w+)", TRACED_REQUESTS.read_text()))
    check(sent and sent <= traced, f"{TRACED_REQUESTS.name} lacks {sent - traced}")


def stock_runs_the_workload() -> None:
    record("stock")
    check_evidence("stock")


def ours_runs_the_workload() -> None:
    record("ours")
    check_evidence("ours")


def every_difference_is_known() -> None:
    for name, count in sorted(Counter(filter(None, map(explanation, differences()))).items()):
        print(f"# {name}: {count}")
    unknown = [str(difference) for difference in differences() if not explanation(difference)]
    check(not unknown, "\n".join([*unknown[:SHOWN], f"{len(unknown)} unexplained differences"]))


def a_changed_field_is_noticed() -> None:
    """Change one field of each kind of line in a copy of our trace."""
    text = trace_path("ours").read_text()
    original = tracediff.read(trace_path("ours"))
    changed = trace_path("ours").with_name("changed")
    for section, kind, field in CHANGES:
        rest = text.partition(f" mark {section}\n")[2].partition(" mark ")[0].rpartition("\n")[0]
        altered = re.sub(rf"( {kind} (.* )?{field}=)\S+", r"\g<1>7777", rest, count=1)
        changed.write_text(f"nic0 mark {section}\n{altered}")
        found = tracediff.compare(section, original[section], tracediff.read(changed)[section])
        check(not all(map(explanation, found)), f"a change to {field} in {kind} went unnoticed")
    changed.unlink()


if __name__ == "__main__":
    arguments()
    run_main(lambda: run([manual_lists_the_known_differences, every_request_is_traced,
                          stock_runs_the_workload, ours_runs_the_workload,
                          every_difference_is_known, a_changed_field_is_noticed]))
