# SPDX-License-Identifier: GPL-2.0
"""Where our driver departs from the stock one on purpose. differences.rst gives the reasons."""

from collections.abc import Callable

from tracediff import Difference

QP_RESERVED_LKEY = 0x4
QP_FAST_REG = 0x8
WQE_FENCE = 0x4
MODIFY_PKEY_AND_QKEY = 0x18
QP_TYPE_UD = 4
SLOTS_PER_WQE = 8
NQ_RING_TYPES = (3, 5)


def field(d: Difference, what: str, *names: str) -> bool:
    return d.event.what == what and d.field in names


def only_stock(d: Difference, *what: str) -> bool:
    return not d.ours and d.event.what in what


def only_ours(d: Difference, *what: str) -> bool:
    return not d.stock and d.event.what in what


def user_qp_flags(d: Difference) -> bool:
    if not field(d, "command CREATE_QP", "flags") or d.event.fields["dpi"] != "user":
        return False
    stock, ours = d.values()
    return ours == stock & ~(QP_RESERVED_LKEY | QP_FAST_REG)


def key_handle(d: Difference) -> bool:
    return field(d, "command ALLOCATE_MRW", "handle") and "handle" not in d.event.fields


def gid_statistics(d: Difference) -> bool:
    return field(d, "command ADD_GID", "stats_ctx") and "stats_ctx" not in d.event.fields


def vectors(d: Difference) -> bool:
    return (field(d, "command CREATE_CQ", "nq") or field(d, "command CREATE_SRQ", "nq") or
            field(d, "hwrm RING_FREE", "vector") and all(d.values()))


def queries_at_load(d: Difference) -> bool:
    return d.section == "load" and (
        only_stock(d, "command QUERY_ROCE_CC") or
        only_ours(d, "command QUERY_ROCE_STATS", "command QUERY_ROCE_STATS_EXT"))


def ring_pages(d: Difference) -> bool:
    if not any(field(d, f"pages {ring}", "count") for ring in ("sq", "rq", "srq", "cq")):
        return False
    stock, ours = d.values()
    return ours < stock and not d.section.startswith("user")


def region_pages(d: Difference) -> bool:
    if not d.stock or not d.ours or not d.section.startswith("user"):
        return False
    if field(d, "command REGISTER_MR", "shape"):
        stock, ours = d.values()
        return stock >> 2 != ours >> 2
    if d.event.what != "pages region":
        return False
    shift = d.stock.number("shift")
    # Where large pages fit, the region's alignment decides whether it spans one more.
    return shift != d.ours.number("shift") or (
        shift > 12 and d.field == "count" and abs(d.values()[0] - d.values()[1]) == 1)


def first_lap(d: Difference) -> bool:
    return (d.section.startswith("kernel") and d.event.fields.get("lap") == "0" and
            field(d, "entry psn", "first", "next", "start", "type"))


def addend(d: Difference) -> bool:
    return field(d, "send 0xb", "swap") and d.values() == (0, d.event.number("compare"))


def local_fence(d: Difference) -> bool:
    if not field(d, "send 0xc", "flags") and not field(d, "send 0xd", "flags"):
        return False
    stock, ours = d.values()
    return ours == stock | WQE_FENCE


def srq_doorbells(d: Difference) -> bool:
    return d.section.startswith("kernel") and only_stock(d, "doorbell srq")


def doorbells_in_error(d: Difference) -> bool:
    return (d.section in ("kernel flush", "kernel drain", "kernel drain_srq") and
            only_stock(d, "doorbell sq", "doorbell rq"))


def nq_depth(d: Difference) -> bool:
    return (field(d, "hwrm RING_ALLOC", "length") and d.event.number("vector") > 0 and
            d.event.number("type") in NQ_RING_TYPES)


def raw_gsi_size(d: Difference) -> bool:
    return field(d, "command CREATE_QP1", "sq_size") and (
        d.values()[0] == d.values()[1] * SLOTS_PER_WQE)


def relay_qp(d: Difference) -> bool:
    """While the driver loads, the only QP beside QP1 is the relay."""
    if d.section == "unload":
        return field(d, "command DESTROY_AH", "spinning")
    if d.section != "load" or d.event.fields.get("id") == "gsi":
        return False
    if field(d, "command MODIFY_QP", "mask"):
        stock, ours = d.values()
        return not (stock ^ ours) & ~MODIFY_PKEY_AND_QKEY
    return (field(d, "command CREATE_QP", "sq_size", "sq_sges") and
            d.event.number("type") == QP_TYPE_UD or
            field(d, "command MODIFY_QP", "pkey", "qkey", "path.mtu", "path.sq_slots",
                  "path.sq_sges"))


def fence_region(d: Difference) -> bool:
    return (field(d, "command REGISTER_MR", "iova") and d.event.number("length") == 64 and
            not d.section.startswith("user"))


KNOWN: dict[str, Callable[[Difference], bool]] = {
    rule.__name__.replace("_", "-"): rule for rule in (
        user_qp_flags, key_handle, gid_statistics, vectors, queries_at_load, ring_pages,
        region_pages, first_lap, addend, local_fence, srq_doorbells, doorbells_in_error,
        nq_depth, raw_gsi_size, relay_qp, fence_region)
}
