#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""A chip that the driver doesn't know gets one message and no RoCE command, and keeps Ethernet."""

from common import boot, check, expect, run, run_main
from rig import build
from rig.tree import Tree, inside

CHIP = "0x1780"
SCRIPT = """
dmesg | grep RoCE
nicctl eth0 stats | grep '^fw_commands '
ping -q -c 1 -W 30 192.0.2.2 >/dev/null
ls /sys/class/infiniband
"""


def it_is_refused() -> None:
    options = ["--chip", "p4", "--driver", "none", f"--model-option=--chip-number={CHIP}"]
    module = inside(build.driver(Tree(), "lts").update() / "bnxt_re.ko")
    *messages, last = expect(boot("unknown", options, f"insmod {module}{SCRIPT}")).splitlines()
    check(last == "fw_commands 0", f"a command was sent or a device appeared: {last}")
    check(len(messages) == 2 and
          all(line.endswith(f"bnxt_re doesn't support chip {CHIP}") for line in messages),
          f"not one message for each adapter: {messages}")


if __name__ == "__main__":
    run_main(lambda: run([it_is_refused]))
