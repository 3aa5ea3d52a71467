/* SPDX-License-Identifier: GPL-2.0 */
/* Host memory in which a P4 PF keeps the state of its objects and its VFs' */
#ifndef BNXT_RE_CTX_MEM_H
#define BNXT_RE_CTX_MEM_H

#include "qplib_res/mem.h"

struct bnxt_re_ctx_mem {
	struct bnxt_re_mem *table[BNXT_RE_CTX_TABLES];
	struct bnxt_re_mem *tqm[BNXT_RE_TQM_RINGS];	/* the transmit scheduler's rings */
};

int bnxt_re_ctx_mem_alloc(struct bnxt_re_dev *rdev);
void bnxt_re_ctx_mem_put(struct bnxt_re_dev *rdev, u32 ticket);

#endif
