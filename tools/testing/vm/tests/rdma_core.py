#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: rdma_core.py CHIP

rdma-core's own test suite, under the stock driver and then ours. Ours must pass whatever the stock
driver passes, and may fail only what rdma_core.known explains.
"""

import json
import re
import sys
from pathlib import Path

from common import boot, check, expect, run, run_main, workspace

KNOWN = Path(__file__).with_suffix(".known")
# Fewer would mean that the suite is skipping what it should run, and the comparison proves little.
LEAST_PASSES = 60

outcomes: dict[str, dict[str, dict[str, str]]] = {}


def run_suite(driver: str) -> None:
    results = workspace(driver) / "results.json"
    results.unlink(missing_ok=True)
    ended = boot(driver, ["--chip", sys.argv[1], "--driver", driver],
                 "rdma-core-suite >/mnt/results.json", timeout=1800)
    lines = results.read_text().splitlines() if results.exists() else []
    outcomes[driver] = {test["name"]: test for test in map(json.loads, lines)}
    counts = (f"{len(having(driver, outcome))} {outcome}" for outcome in ("pass", "fail", "skip"))
    print(f"# {driver}: {', '.join(counts)}")
    expect(ended)
    check(len(having(driver, "pass")) >= LEAST_PASSES, "too few tests passed")


def having(driver: str, outcome: str) -> set[str]:
    return {name for name, test in outcomes[driver].items() if test["outcome"] == outcome}


def describe(names: set[str]) -> str:
    def why(name: str) -> str:
        reason = outcomes["ours"].get(name, {}).get("reason", "it did not run")
        return reason.strip().rpartition("\n")[2]

    return "\n".join(f"{name}: {why(name)}" for name in sorted(names))


def explained(name: str) -> bool:
    """Tell whether a failure is a known one, failing in the known way."""
    for line in KNOWN.read_text().splitlines():
        if line and not line.startswith("#"):
            chips, test, symptom = line.split(maxsplit=2)
            if (re.fullmatch(chips, sys.argv[1]) and re.fullmatch(test, name) and
                    symptom in outcomes["ours"][name]["reason"]):
                return True
    return False


def suite_runs_under_stock() -> None:
    run_suite("stock")


def suite_runs_under_ours() -> None:
    run_suite("ours")


def ours_passes_what_stock_passes() -> None:
    lost = having("stock", "pass") - having("ours", "pass")
    check(not lost, describe(lost))


def every_failure_is_explained() -> None:
    unexplained = {name for name in having("ours", "fail") if not explained(name)}
    check(not unexplained, describe(unexplained))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    run_main(lambda: run([suite_runs_under_stock, suite_runs_under_ours,
                          ours_passes_what_stock_passes, every_failure_is_explained]))
