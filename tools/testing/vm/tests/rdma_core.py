#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: rdma_core.py CHIP

rdma-core's own test suite, under the stock driver, then ours, and then ours with our provider. Each
must pass whatever the one before passes, and ours may fail only what rdma_core.known explains.
"""

import json
import re
import sys
from pathlib import Path

from common import boot, check, expect, run, run_main, workspace

KNOWN = Path(__file__).with_suffix(".known")
# Fewer would mean that the suite is skipping what it should run, and the comparison proves little.
LEAST_PASSES = 60
# P7 has all that our provider can use.
LEAST_WITH_PROVIDER_ON_P7 = 95
# Each run, and its options
RUNS = {"stock": ["--driver", "stock"], "ours": [], "provider": ["--provider", "ours"]}

outcomes: dict[str, dict[str, dict[str, str]]] = {}


def run_suite(name: str) -> None:
    results = workspace(name) / "results.json"
    results.unlink(missing_ok=True)
    ended = boot(name, ["--chip", sys.argv[1], *RUNS[name]], "rdma-core-suite >/mnt/results.json",
                 timeout=1800)
    lines = results.read_text().splitlines() if results.exists() else []
    outcomes[name] = {test["name"]: test for test in map(json.loads, lines)}
    counts = (f"{len(having(name, outcome))} {outcome}" for outcome in ("pass", "fail", "skip"))
    print(f"# {name}: {', '.join(counts)}")
    expect(ended)
    check(len(having(name, "pass")) >= LEAST_PASSES, "too few tests passed")


def having(name: str, outcome: str) -> set[str]:
    return {test for test, result in outcomes[name].items() if result["outcome"] == outcome}


def check_none(name: str, tests: set[str]) -> None:
    def why(test: str) -> str:
        reason = outcomes[name].get(test, {}).get("reason", "it did not run")
        return reason.strip().rpartition("\n")[2]

    check(not tests, "\n".join(f"{name}: {test}: {why(test)}" for test in sorted(tests)))


def explained(name: str, test: str) -> bool:
    """Tell whether a failure is a known one, failing in the known way."""
    for line in KNOWN.read_text().splitlines():
        if line and not line.startswith("#"):
            runs, tests, symptom = line.split(maxsplit=2)
            if (re.fullmatch(runs, f"{name}/{sys.argv[1]}") and re.fullmatch(tests, test) and
                    symptom in outcomes[name][test]["reason"]):
                return True
    return False


def suite_runs_under_stock() -> None:
    run_suite("stock")


def suite_runs_under_ours() -> None:
    run_suite("ours")


def suite_runs_under_our_provider() -> None:
    run_suite("provider")
    check(sys.argv[1] != "p7" or len(having("provider", "pass")) >= LEAST_WITH_PROVIDER_ON_P7,
          "too few tests passed")


def ours_passes_what_stock_passes() -> None:
    check_none("ours", having("stock", "pass") - having("ours", "pass"))
    check_none("provider", having("ours", "pass") - having("provider", "pass"))


def every_failure_is_explained() -> None:
    for name in ("ours", "provider"):
        check_none(name, {test for test in having(name, "fail") if not explained(name, test)})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    run_main(lambda: run([suite_runs_under_stock, suite_runs_under_ours,
                          suite_runs_under_our_provider, ours_passes_what_stock_passes,
                          every_failure_is_explained]))
