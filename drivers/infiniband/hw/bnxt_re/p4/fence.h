/* SPDX-License-Identifier: GPL-2.0 */
/* The fence that P4's kernel RC QPs need: see fence.c */
#ifndef BNXT_RE_FENCE_H
#define BNXT_RE_FENCE_H

#include "qplib_res/mem.h"

struct bnxt_re_qp;

/* Phantom WQEs use up to this many requests beyond the consumer's quota. */
#define BNXT_RE_MAX_PHANTOMS	64

/* P4's means to fence a send queue: a window that is bound to a tiny region */
struct bnxt_re_fence {
	struct bnxt_re_mem *mem;
	u32 mr_key;
	u32 window_key;
	atomic_t binds;
};

/* fence.c */
bool bnxt_re_fence_holds(struct bnxt_re_qp *qp);
void bnxt_re_fence_retire(struct bnxt_re_qp *qp);

/* fence_keys.c */
int bnxt_re_fence_alloc(struct ib_pd *ibpd);
struct bnxt_re_fence *bnxt_re_fence_get(struct ib_pd *ibpd);
void bnxt_re_fence_free(struct ib_pd *ibpd);

#endif
