#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: lossless_capture.py CHIP [RUN-OPTION...]

Capture the cable while the selftest lossless.sh goes from an empty file to "lossless = on" and
through a firmware reset, on both kinds of firmware. Wireshark must find all data at DSCP 26, and
all CNPs at DSCP 48.
"""

import functools
import sys
from collections import Counter

from common import boot, check, expect, in_root, run, run_main, workspace
from rig.tree import SELFTESTS

KINDS, USERS = ("typed", "untyped"), ("verbs", "rdma_cm", "nvme")
ENDS = ("192.0.2.1", "192.0.2.2")
CNP_OPCODE = 0x81


@functools.cache
def stretches() -> dict[str, Counter[tuple[str, str, int]]]:
    """Count the frames of each stretch that the selftest announces, by sender, kind and DSCP."""
    decoded = expect(in_root("lossless", """
        tshark -r /mnt/cable.pcap -Y '!icmp && udp.dstport in {9, 4791}' -T fields \
            -E occurrence=f -e ip.src -e ip.dsfield.dscp -e udp.dstport -e udp.payload"""))
    found: dict[str, Counter[tuple[str, str, int]]] = {}
    label = "end"
    for sender, dscp, port, payload in map(str.split, decoded.splitlines()):
        if port == "9":
            label = bytes.fromhex(payload).decode()
        elif label != "end":
            kind = "CNP" if int(payload[:2], 16) == CNP_OPCODE else "data"
            found.setdefault(label, Counter())[sender, kind, int(dscp)] += 1
    return found


def holds_only(label: str, **dscps: int) -> None:
    found = stretches().get(label, Counter())
    print(f"# {label}:", ", ".join(f"{count} {kind} at {dscp} from {sender}"
                                   for (sender, kind, dscp), count in sorted(found.items())))
    check(set(found) == {(end, *mark) for end in ENDS for mark in dscps.items()},
          f"expected {dscps} from both ends")


def the_selftest_passes() -> None:
    chip, *options = sys.argv[1:]
    pcap = workspace("lossless") / "cable.pcap"
    pcap.unlink(missing_ok=True)
    expect(boot("lossless", ["--chip", chip, "--pcap", str(pcap), *options],
                f"{SELFTESTS}/lossless.sh typed_firmware untyped_firmware >&2", timeout=1500))


def an_empty_file_marks_nothing() -> None:
    for kind in KINDS:
        holds_only(f"{kind} empty verbs", data=0, CNP=0)


def is_marked(when: str) -> None:
    for kind in KINDS:
        for user in USERS:
            holds_only(f"{kind} {when} {user}", data=26, CNP=48)


def one_line_marks_everything() -> None:
    is_marked("applied")


def the_marks_outlast_a_reset() -> None:
    is_marked("reset")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    run_main(lambda: run([the_selftest_passes, an_empty_file_marks_nothing,
                          one_line_marks_everything, the_marks_outlast_a_reset]))
