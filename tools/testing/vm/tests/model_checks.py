#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Each check of the model fires when its rule is broken, and none fires for a correct driver.

It needs no guest. The cases are in bnxt-sim/tests, where case.h says how to add one.
"""

import os
import subprocess

from common import BUILD, LONGEST_SECONDS, VM, call, expect, run_main
from rig import build
from rig.host import locked
from rig.tree import SRC, Tree, inside

IN_ROOT = (str(VM / "in-root"), "--kernel", "latest", "--")


def main() -> int:
    out = inside(build.model(Tree()).update())
    with locked(BUILD / ".model-checks.lock"):
        expect(call(*IN_ROOT, "make", "-sk", f"-j{os.cpu_count()}", "-C", SRC / build.MODEL,
                    f"O={out}", "SANITIZE=1", "tests"))
    return subprocess.run([*IN_ROOT, f"{out}/test-checks"], stdin=subprocess.DEVNULL,
                          timeout=LONGEST_SECONDS).returncode


if __name__ == "__main__":
    run_main(main)
