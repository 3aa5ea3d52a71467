#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The driver's wire formats agree with the stock driver's header, by way of layouts.table.

The model shares the driver's headers, so no test in a guest can notice a field in the wrong place
unless the stock driver uses it. A new field or constant fails this test until it is in the table,
if only as one that has no counterpart.
"""

import functools
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import BUILD, CHECKOUT, check, expect, in_root, run, run_main, workspace
from rig.tree import Tree, inside

HSI = CHECKOUT / "drivers/infiniband/hw/bnxt_re/hsi"
TABLE = Path(__file__).resolve().with_suffix(".table")
STOCK_HEADERS = ("drivers/infiniband/hw/bnxt_re/roce_hsi.h", "include/linux/bnxt/hsi.h")
UNCOMPARED = "-"

PROLOGUE = """
#include <stddef.h>
#include <linux/types.h>
#define __packed __attribute__((__packed__))
#include "roce_hsi.h"
#define size(name) sizeof(struct name)
#define offset(name, field) offsetof(struct name, field)
#define end(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))
"""


@dataclass(frozen=True)
class Pair:
    ours: str
    theirs: str
    shift: str = "0"


def read_table() -> Iterator[Pair]:
    text = re.sub(r"#.*", "", TABLE.read_text())
    for heading, words in re.findall(r"^(\S.*)\n((?:\t.*\n)+)", text, re.MULTILINE):
        ours, theirs, *shift = heading.split()
        for word in words.split():
            our_name, _, their_name = word.partition("=")
            yield Pair(ours.replace("*", our_name), theirs.replace("*", their_name or our_name),
                       *shift)


@functools.cache
def our_source() -> str:
    text = "".join(path.read_text() for path in sorted(HSI.glob("*.h")))
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def field_condition(pair: Pair) -> str:
    name, field = pair.ours.split(".", 1)
    ours = f"{'union' if f'union bnxt_re_{name} ' in our_source() else 'struct'} bnxt_re_{name}"
    theirs, their_field = f"struct {pair.theirs}".split(".", 1)
    if field == "sizeof":
        return f"sizeof({ours}) == sizeof({theirs})"

    start, end = (f"{edge}({ours}, {field}) + {pair.shift}" for edge in ("offsetof", "end"))
    if "+" in their_field:
        whole, skipped = their_field.split("+")
        return (f"{start} == offsetof({theirs}, {whole}) + {skipped} && "
                f"{end} <= end({theirs}, {whole})")
    first, _, last = their_field.partition("..")
    return f"{start} == offsetof({theirs}, {first}) && {end} == end({theirs}, {last or first})"


def table_conditions() -> Iterator[tuple[str, str]]:
    for pair in read_table():
        label = f"{pair.ours} is not {pair.theirs}"
        if pair.theirs == UNCOMPARED:
            continue
        if "." in pair.ours:
            yield label, field_condition(pair)
        else:
            yield label, f"BNXT_RE_{pair.ours} == ({pair.theirs})"


def congestion_conditions() -> Iterator[tuple[str, str]]:
    """cc_fields.h gives each setting's place by number."""
    for name, bit, start, size in re.findall(r"CC_EXT\((\w+), (\d+), (\d+), (\d+)", our_source()):
        yield (f"the bit of {name} differs",
               f"BIT_ULL({bit}) == CMDQ_MODIFY_ROCE_CC_GEN1_TLV_MODIFY_MASK_{name.upper()}")
        field = name.replace("64b", "64B")
        for theirs in ("cmdq_modify_roce_cc_gen1_tlv", "creq_query_roce_cc_gen1_resp_sb_tlv"):
            place = f"offset({theirs}, inactivity_th_hi) + {start}"
            yield (f"{name} is not {theirs}.{field}",
                   f"{place} == offset({theirs}, {field}) && "
                   f"{place} + {size} == end(struct {theirs}, {field})")


@functools.cache
def stock_headers() -> Path:
    """Unpack them from the newest kernel's source, once, since that takes a while."""
    tree = Tree()
    out = BUILD / f"stock-headers-{tree.release('latest')}"
    if not all((out / name).exists() for name in STOCK_HEADERS):
        out.mkdir(parents=True, exist_ok=True)
        archive = tree.source("latest")
        top = Path(archive).name.removesuffix(".tar.xz")
        expect(in_root("layouts", f"tar -xf {archive} -C {inside(out)} --strip-components=1 "
                       "--no-same-owner --occurrence " +
                       " ".join(f"{top}/{name}" for name in STOCK_HEADERS)))
    return inside(out)


def disagreements(edit: str = "") -> list[str]:
    """Compile the comparison, with a copy of our headers that a sed script has gone over."""
    work = workspace("layouts")
    shutil.copytree(HSI, work / "hsi", dirs_exist_ok=True)
    conditions = [*table_conditions(), *congestion_conditions()]
    (work / "compare.c").write_text("\n".join([
        PROLOGUE,
        *(f'#include "hsi/{path.name}"' for path in HSI.glob("*.h") if path.stem != "cc_fields"),
        *(f'_Static_assert({condition}, "{label}");' for label, condition in conditions)]))
    print(f"# {len(conditions)} comparisons")
    stock = stock_headers()
    outcome = in_root("layouts", f"""
        sed -i '{edit}' /mnt/hsi/*.h
        gcc -fsyntax-only -I /src/tools/testing/bnxt-sim/include -I {stock}/include \
            -I {stock}/{Path(STOCK_HEADERS[0]).parent} /mnt/compare.c""")
    errors = re.findall(r"error: (?:static assertion failed: )?(.*)", outcome.stderr)
    check(errors or not outcome.returncode, outcome.stderr)
    return errors


def constants_left_out(pairs: list[Pair]) -> set[str]:
    source = re.sub(r"#define BNXT_RE_HSI_\w+_H\n", "", our_source())
    defined = re.findall(r"^(?:#define +|\t)BNXT_RE_(\w+)", source, re.MULTILINE)
    return set(defined) - {re.sub(r".*\[BNXT_RE_(\w+)\]", r"\1", pair.ours) for pair in pairs}


def fields_left_out(pairs: list[Pair]) -> Iterator[str]:
    """A structure that has no rows of its own may have them through one that contains it."""
    bodies = dict(re.findall(r"^(?:struct|union) bnxt_re_(\w+) \{(.*?)^\};", our_source(),
                             re.MULTILINE | re.DOTALL))
    paths = [re.split(r"[.[]", pair.ours) for pair in pairs]

    def listed(name: str) -> set[str]:
        own = {part for path in paths if path[0] == name for part in path[1:]}
        return own or {part for outer, body in bodies.items() if f" bnxt_re_{name} " in body
                       for part in listed(outer)}

    for name, body in bodies.items():
        fields = set(re.findall(r"(\w+)(?:\[\w+\])?;", body)) - listed(name)
        yield from (f"{name}.{field}" for field in fields
                    if not re.fullmatch(r"rsvd\d*|pad|hdr", field))


def the_table_leaves_nothing_out() -> None:
    pairs = list(read_table())
    missing = sorted([*constants_left_out(pairs), *fields_left_out(pairs)])
    check(not missing, f"{TABLE.name} lacks {' '.join(missing)}")


def the_layouts_agree() -> None:
    found = disagreements()
    check(not found, "\n".join(found))


def a_mistake_is_noticed() -> None:
    found = "\n".join(disagreements(
        "s/send_cq/swapped/; s/recv_cq/send_cq/; s/swapped/recv_cq/; "
        "/define BNXT_RE_MOD_QKEY/s/4/5/; s/u8 rsvd.3.;/u8 rsvd[11];/"))
    for name in ("cmd_create_qp.send_cq", "MOD_QKEY", "cmd_read_context.sizeof"):
        check(f'"{name} is not' in found, f"a change to {name} went unnoticed")


if __name__ == "__main__":
    run_main(lambda: run([the_table_leaves_nothing_out, the_layouts_agree, a_mistake_is_noticed]))
