#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The command that users are given for switching drivers, run in the words that they read."""

import re

from common import CHECKOUT, boot, check, expect, run, run_main

ADVISERS = ("README.md", "Documentation/infiniband/bnxt_re/install.rst",
            "packaging/bnxt_re-dkms", "tools/testing/hw-check")
SWITCH = re.compile(r"(?:sudo )?(?:rmmod|modprobe) [^\n\"]*bnxt_re[^\n\"]*modprobe bnxt_re")

# The words run in a shell of their own, as at a prompt, where a failure ends nothing.
SCRIPT = """
sudo() {{ "$@"; }}
export -f sudo
ethernet() {{
    ip -o address
    ip -netns peer -o address
    cat /sys/class/net/eth0/carrier_changes
}}
switch() {{
    bash -c '{words}'
    diff <(echo "$before") <(ethernet) >&2
    wait-rdma
}}
before=$(ethernet)
exec 3</sys/module/bnxt_re/initstate
switch
[ ! /sys/module/bnxt_re/initstate -ef /dev/fd/3 ] || {{ echo "it was not reloaded" >&2; exit 1; }}
rmmod bnxt_re
switch
ping -q -c 1 -W 30 192.0.2.2
"""


def advice(name: str) -> list[str]:
    return SWITCH.findall((CHECKOUT / name).read_text())


def all_give_the_same_command() -> None:
    wanted = advice("README.md")[0].replace("sudo ", "")
    for name in ADVISERS:
        given = {words.replace("sudo ", "") for words in advice(name)}
        check(given == {wanted}, f"{name} advises {given or 'nothing'}, and the README '{wanted}'")


def ethernet_keeps_its_addresses() -> None:
    """Whether the module is loaded or not"""
    expect(boot("switch", [], SCRIPT.format(words=advice("README.md")[0])))


if __name__ == "__main__":
    run_main(lambda: run([all_give_the_same_command, ethernet_keeps_its_addresses]))
