/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Link aggregation (LAG): one function's QPs use both ports of a card. Before P7 firmware does
 * that, and one command controls it. P7 does it in hardware, and also needs the HWRM requests.
 */
#ifndef BNXT_RE_HSI_LAG_H
#define BNXT_RE_HSI_LAG_H

#include "cmd.h"
#include "hwrm.h"

enum bnxt_re_lag_mode {
	BNXT_RE_LAG_OFF,
	BNXT_RE_LAG_ALL_ACTIVE,		/* firmware's mode in place of the last two */
	BNXT_RE_LAG_ACTIVE_BACKUP,
	BNXT_RE_LAG_XOR,
	BNXT_RE_LAG_LACP,
};

/* In a map of ports, the first function's has bit 0 and the second's bit 1. */
#define BNXT_RE_LAG_BOTH_PORTS		GENMASK(1, 0)

struct bnxt_re_cmd_set_lag {
	struct bnxt_re_cmd_hdr hdr;
	__le32 mask;
#define BNXT_RE_LAG_ALL_FIELDS		GENMASK(4, 0)
	u8 enable;
	u8 active;
	u8 members;
	u8 mode;
	__le16 stats_ctx[4];		/* for each port; the first has INITIALIZE_FW's */
	__le64 rsvd;
};

static_assert(sizeof(struct bnxt_re_cmd_set_lag) == 40);

/* In the maps of the HWRM requests, a port has the bit of its ID. */
struct bnxt_re_hwrm_lag {
	u8 set;
#define BNXT_RE_LAG_SET_ALL		GENMASK(2, 0)
	u8 active;
	u8 members;
	u8 mode;
};

struct bnxt_re_hwrm_lag_create {
	struct bnxt_re_hwrm_hdr hdr;
	struct bnxt_re_hwrm_lag lag;
	u8 rsvd[4];
};

/* FUNC_LAG_UPDATE, and with only the ID, FUNC_LAG_FREE */
struct bnxt_re_hwrm_lag_change {
	struct bnxt_re_hwrm_hdr hdr;
	u8 id;
	struct bnxt_re_hwrm_lag lag;
	u8 rsvd[3];
};

#endif
