# SPDX-License-Identifier: GPL-2.0
"""The file's keys, and the ways in which their values may be written.

Files outlive releases. Keys and spellings may be added, but none may go or change its meaning.
"""

from __future__ import annotations

import re
from typing import Callable

# A parser raises ValueError with what the key takes, as in "on or off".
Parser = Callable[[str], int]

SWITCH = {**dict.fromkeys(("on", "yes", "true", "enable", "enabled", "1", "0x1"), 1),
          **dict.fromkeys(("off", "no", "false", "disable", "disabled", "0", "0x0"), 0)}
# The names that switches use, from RFC 2474, 2597 and 3246
DSCP_NAMES = {"ef": 46, **{f"cs{n}": 8 * n for n in range(8)},
              **{f"af{n}{drop}": 8 * n + 2 * drop for n in range(1, 5) for drop in range(1, 4)}}


def number(least: int, most: int) -> Parser:
    """Take decimal or 0x. A leading zero doesn't make a number octal."""
    def parse(text: str) -> int:
        if re.fullmatch(r"\+?([0-9]{1,20}|0x[0-9a-f]{1,16})", text):
            value = int(text, 16 if "x" in text else 10)
            if least <= value <= most:
                return value
        raise ValueError(f"a number from {least} to {most}")

    return parse


def switch(text: str) -> int:
    if text not in SWITCH:
        raise ValueError("on or off")
    return SWITCH[text]


def pfc(text: str) -> int:
    if text not in SWITCH:
        raise ValueError("on or off (roce_priority chooses its priority)")
    return SWITCH[text]


def dscp(text: str) -> int:
    return DSCP_NAMES[text] if text in DSCP_NAMES else number(0, 63)(text)


def percentage(text: str) -> int:
    return number(1, 99)(text.removesuffix("%").rstrip())


def roce_version(text: str) -> int:
    return number(1, 2)(re.sub(r"^((ib/)?roce ?)?v?", "", text))


def _all(parser: Parser, names: str) -> dict[str, Parser]:
    return dict.fromkeys(names.split(), parser)


# The writable files of debugfs's cc_config, with the widest range that any chip has
CONGESTION: dict[str, Parser] = {
    **_all(switch, """enable_cc cp_bias_en rtt_jitter_en use_rate_table reduce_init_en
        random_no_red_en actual_cr_shift_correction_en quota_period_adjust_en"""),
    **_all(number(0, 1), "cc_mode"),
    **_all(number(0, 2), "tos_ecn cnp_ecn"),
    **_all(number(0, 6), "actual_cr_factor"),
    **_all(number(10, 14), "cr_width"),
    **_all(number(1, 15), "time_per_phase"),
    **_all(number(1, 0xff), "pkts_per_phase"),
    **_all(number(0, 0xff), """run_avg_weight_g num_phase_per_state tr_update_mode tr_update_cycles
        fr_num_rtts ai_rate_increase bw_avg_weight cp_bias quota_period_min quota_period_max
        quota_period_abs_max cr_prob_factor tr_prob_factor red_div cnp_ratio_th exp_ai_cr_cp_ratio
        cc_ack_bytes"""),
    **_all(number(0, 0x3ff), "tcp_cp init_cp"),
    **_all(number(0, 0x3fff), "rtt"),
    **_all(number(0, 0xffff), """init_cr init_tr min_time_between_cnps reduction_relax_rtts_th
        additional_relax_cr_th cr_min_th max_cp_cr_th link_bytes_per_usec reset_cc_cr_th
        tr_lower_bound fairness_cr_th exp_ai_rtts cp_exp_update_th high_exp_ai_rtts_th1
        high_exp_ai_rtts_th2 actual_cr_cong_free_rtts_th severe_cong_cr_th1 severe_cong_cr_th2
        reduce_init_cong_free_rtts_th"""),
    **_all(number(0, 0x3fffff), "inactivity_cp"),
    **_all(number(0, 0xffffffff), "link64b_per_rtt"),
}

KEYS: dict[str, Parser] = {
    "format": number(1, 0xffffffff),
    **_all(switch, "ignore lossless ets ecn pause lag"),
    "pfc": pfc,
    **_all(number(0, 7), "roce_priority cnp_priority"),
    **_all(dscp, "roce_dscp cnp_dscp"),
    "roce_bandwidth": percentage,
    "rdma_cm_version": roce_version,
    "rdma_cm_tos": number(0, 0xff),
    **CONGESTION,
}

# The keys that debugfs and configfs have other names for. The file takes those too.
MARKS = {"tos_dscp": "roce_dscp", "alt_vlan_dscp": "cnp_dscp", "alt_vlan_pcp": "cnp_priority"}
ALIASES = {**MARKS, "default_roce_mode": "rdma_cm_version", "default_roce_tos": "rdma_cm_tos"}
READ_ONLY = ("tx_queue",)
