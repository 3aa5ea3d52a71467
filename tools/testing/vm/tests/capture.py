#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: capture.py CHIP DRIVER [RUN-OPTION...]

Wireshark, which knows nothing of the model, must read what crossed the cable as RoCEv2.
"""

import functools
import json
import sys

from common import boot, check, expect, in_root, run, run_main, workspace

MTU = 1024
SIZE = 3000
TRAFFIC = f"""
pair ib_send_bw -x $GID_INDEX -F -n 5 -m {MTU} -s {SIZE}
pair ib_write_bw -x $GID_INDEX -F -n 5 -m {MTU} -s {SIZE}
pair ib_read_bw -F -n 5 -m {MTU} -s {SIZE} -R
pair ibv_ud_pingpong -g $GID_INDEX -n 5 -s 333
"""

# Base transport header opcodes
SEND = {0, 1, 2}
WRITE = {6, 7, 8}
READ = {12, 13, 14, 15}
ACKNOWLEDGE = 17
UD_SEND = 100
FIRST_OR_MIDDLE = {0, 1, 6, 7, 13, 14}
# Bytes of extended headers, and of what every packet has: UDP, BTH and ICRC.
EXTENDED = {6: 16, 13: 4}
OVERHEAD = 8 + 12 + 4

FIELDS = ("frame.number", "_ws.malformed", "ip.checksum.status", "udp.length",
          "infiniband.bth.opcode", "infiniband.bth.p_key", "infiniband.bth.tver",
          "infiniband.reth.dmalen", "infiniband.mad.attributeid")
CM_HANDSHAKE = {0x10, 0x13, 0x14}
CHECKSUM_GOOD = 1

Frame = dict[str, list[str]]


@functools.cache
def frames() -> list[Frame]:
    """Return the frames to RoCEv2's UDP port. The payloads are arbitrary, so stay undecoded."""
    fields = " ".join(f"-e {field}" for field in FIELDS)
    decoded = expect(in_root("capture", f"""
    guesses=$(tshark -G heuristic-decodes |
        awk '$1 == "infiniband.payload" {{ print "--disable-protocol", $2 }}')
    tshark -r /mnt/cable.pcap -o ip.check_checksum:TRUE $guesses -Y 'udp.dstport == 4791' \
        -T json {fields}"""))
    found = [packet["_source"]["layers"] for packet in json.loads(decoded)]
    check(found, "the capture has no RoCEv2 frame")
    return found


def values(field: str) -> set[int]:
    return {int(value, 0) for frame in frames() for value in frame.get(field, ())}


def traffic_is_captured() -> None:
    chip, driver, *options = sys.argv[1:]
    pcap = workspace("capture") / "cable.pcap"
    pcap.unlink(missing_ok=True)
    options += ["--chip", chip, "--driver", driver, "--pcap", str(pcap)]
    expect(boot("capture", options, TRAFFIC))


def frames_are_well_formed() -> None:
    for frame in frames():
        check("infiniband.bth.opcode" in frame and "_ws.malformed" not in frame and
              int(frame["udp.length"][0]) % 4 == 0, f"malformed: {frame}")
    for field, wanted in (("ip.checksum.status", CHECKSUM_GOOD), ("infiniband.bth.tver", 0),
                          ("infiniband.bth.p_key", 0xffff)):
        check(values(field) == {wanted}, f"{field} has the values {values(field)}")


def every_operation_is_seen() -> None:
    missing = (SEND | WRITE | READ | {ACKNOWLEDGE, UD_SEND}) - values("infiniband.bth.opcode")
    check(not missing, f"no frame has the opcodes {sorted(missing)}")
    check(CM_HANDSHAKE <= values("infiniband.mad.attributeid"), "no CM REQ, REP and RTU")


def messages_are_cut_at_the_mtu() -> None:
    check(values("infiniband.reth.dmalen") == {SIZE}, "an RDMA header has the wrong length")
    for frame in frames():
        opcode = int(frame["infiniband.bth.opcode"][0])
        payload = int(frame["udp.length"][0]) - OVERHEAD - EXTENDED.get(opcode, 0)
        check(opcode not in FIRST_OR_MIDDLE or payload == MTU, f"{payload} bytes in {frame}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    run_main(lambda: run([traffic_is_captured, frames_are_well_formed, every_operation_is_seen,
                          messages_are_cut_at_the_mtu]))
