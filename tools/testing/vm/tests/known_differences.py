# SPDX-License-Identifier: GPL-2.0
"""Where our driver departs from the stock one on purpose. differences.rst gives the reasons.

To add a difference, write a @known, @known_on_p4 or @known_on_p7 function here, and a paragraph of
the same name there.
"""

from collections.abc import Callable

from tracediff import Difference

QP_RESERVED_LKEY = 0x4
QP_FAST_REG = 0x8
WQE_FENCE = 0x4
MODIFY_PKEY_AND_QKEY = 0x18
QP_TYPE_UD = 4
SLOTS_PER_WQE = 8
NQ_RING_TYPES = (3, 5)
VLAN_ID = 0xfff
NEW_DSCP = 34
AH_VLAN = 0xfff00000

Rule = Callable[[Difference], bool]
KNOWN: dict[str, Rule] = {}
ONLY_ON: dict[Rule, str] = {}


def known(rule: Rule) -> Rule:
    KNOWN[rule.__name__.replace("_", "-")] = rule
    return rule


def known_on_p4(rule: Rule) -> Rule:
    ONLY_ON[rule] = "p4"
    return known(rule)


def known_on_p7(rule: Rule) -> Rule:
    ONLY_ON[rule] = "p7"
    return known(rule)


def field(d: Difference, what: str, *names: str) -> bool:
    return d.event.what == what and d.field in names


def only_stock(d: Difference, *what: str) -> bool:
    return not d.ours and d.event.what in what


def only_ours(d: Difference, *what: str) -> bool:
    return not d.stock and d.event.what in what


@known
def user_qp_flags(d: Difference) -> bool:
    if not field(d, "command CREATE_QP", "flags") or d.event.fields["dpi"] != "user":
        return False
    stock, ours = d.values()
    return ours == stock & ~(QP_RESERVED_LKEY | QP_FAST_REG)


@known
def key_handle(d: Difference) -> bool:
    return field(d, "command ALLOCATE_MRW", "handle") and "handle" not in d.event.fields


@known
def gid_statistics(d: Difference) -> bool:
    return field(d, "command ADD_GID", "stats_ctx") and "stats_ctx" not in d.event.fields


@known
def vectors(d: Difference) -> bool:
    return (field(d, "command CREATE_CQ", "nq") or field(d, "command CREATE_SRQ", "nq") or
            d.section == "unload" and field(d, "request RING_FREE", "ring_id"))


@known
def queries_at_load(d: Difference) -> bool:
    return d.section == "load" and not d.field and d.event.what == "command QUERY_ROCE_CC"


@known
def port_dscp(d: Difference) -> bool:
    return (d.section == "dcb" and field(d, "command MODIFY_QP", "path.tos") and
            d.values() == (0, NEW_DSCP << 2))


@known_on_p7
def congestion_at_unload(d: Difference) -> bool:
    return d.section == "unload" and only_stock(d, "command MODIFY_ROCE_CC")


@known
def sampled_counters(d: Difference) -> bool:
    return only_ours(d, "command QUERY_ROCE_STATS", "command QUERY_ROCE_STATS_EXT")


@known
def ring_pages(d: Difference) -> bool:
    if not any(field(d, f"pages {ring}", "count") for ring in ("sq", "rq", "srq", "cq")):
        return False
    stock, ours = d.values()
    return ours < stock and not d.section.startswith("user")


@known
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


@known
def first_lap(d: Difference) -> bool:
    return (d.section.startswith("kernel") and d.event.fields.get("lap") == "0" and
            field(d, "entry psn", "first", "next", "start", "type"))


@known
def addend(d: Difference) -> bool:
    return field(d, "send 0xb", "swap") and d.values() == (0, d.event.number("compare"))


@known
def local_fence(d: Difference) -> bool:
    if not field(d, "send 0xc", "flags") and not field(d, "send 0xd", "flags"):
        return False
    stock, ours = d.values()
    return ours == stock | WQE_FENCE


@known
def srq_doorbells(d: Difference) -> bool:
    return d.section.startswith("kernel") and only_stock(d, "doorbell srq")


@known
def doorbells_in_error(d: Difference) -> bool:
    return (d.section in ("kernel flush", "kernel drain", "kernel drain_srq") and
            only_stock(d, "doorbell sq", "doorbell rq"))


@known
def nq_depth(d: Difference) -> bool:
    return (field(d, "request RING_ALLOC", "length") and d.event.number("logical_id") > 0 and
            d.event.number("ring_type") in NQ_RING_TYPES)


@known
def firmware_probe(d: Difference) -> bool:
    return d.section == "load" and only_ours(d, "request VER_GET")


@known
def queue_query(d: Difference) -> bool:
    return d.section == "load" and only_ours(d, "request QUEUE_QPORTCFG")


@known
def flow_statistics(d: Difference) -> bool:
    return only_ours(d, "request CFA_FLOW_STATS")


@known
def statistics_buffer(d: Difference) -> bool:
    return field(d, "command QUERY_ROCE_STATS_EXT", "hdr.resp_units") and d.values() == (15, 16)


@known
def event_subscription(d: Difference) -> bool:
    return (d.section == "load" and d.event.what == "request FUNC_DRV_RGTR" or
            d.section == "unload" and only_stock(d, "request FUNC_DRV_RGTR"))


@known_on_p4
def raw_gsi_dscp(d: Difference) -> bool:
    if not d.section.startswith("qp1"):
        return False
    if field(d, "send 0", "tos", "flow_label") or field(d, "command CREATE_AH", "traffic_class"):
        return d.values()[0] == 0
    if field(d, "command CREATE_AH", "flow"):
        return d.values()[0] == d.values()[1] & AH_VLAN
    return field(d, "send 0", "vlan_tci") and d.values()[0] == d.values()[1] & VLAN_ID


@known_on_p4
def raw_gsi_psn(d: Difference) -> bool:
    return field(d, "send 0", "psn") and d.values()[0] == d.values()[1] + 1


@known_on_p4
def new_mac(d: Difference) -> bool:
    return d.section == "mac" and only_ours(d, "command MODIFY_GID", "command CREATE_AH",
                                            "command DESTROY_AH", "command MODIFY_QP",
                                            "receive rq", "doorbell rq")


@known_on_p4
def raw_gsi_size(d: Difference) -> bool:
    return field(d, "command CREATE_QP1", "sq_size") and (
        d.values()[0] == d.values()[1] * SLOTS_PER_WQE)


@known_on_p4
def relay_qp(d: Difference) -> bool:
    """While the driver loads, the only QP beside QP1 is the relay."""
    if d.section == "unload":
        return field(d, "command DESTROY_AH", "spinning")
    if d.section != "load" or d.event.fields.get("id") == "gsi":
        return False
    if field(d, "command MODIFY_QP", "mask"):
        stock, ours = d.values()
        return not (stock ^ ours) & ~MODIFY_PKEY_AND_QKEY
    return (field(d, "command CREATE_QP", "flags", "sq_size", "sq_sges") and
            d.event.number("type") == QP_TYPE_UD or
            field(d, "command MODIFY_QP", "pkey", "qkey", "path.mtu", "path.sq_slots",
                  "path.sq_sges"))


@known_on_p4
def fence_region(d: Difference) -> bool:
    return (field(d, "command REGISTER_MR", "iova") and d.event.number("length") == 64 and
            not d.section.startswith("user"))
