/* SPDX-License-Identifier: GPL-2.0 */
/* The fence that P4's kernel RC QPs need: see fence.c */
#ifndef BNXT_RE_FENCE_H
#define BNXT_RE_FENCE_H

#include "qplib_res/mem.h"

struct bnxt_re_qp;

/* Phantom WQEs use up to this many requests beyond the consumer's quota. */
#define BNXT_RE_MAX_PHANTOMS	64

/**
 * struct bnxt_re_fence - The memory window and the tiny region that a PD's phantom WQEs bind
 * @mem: the region's memory, or NULL if the PD has no fence
 * @mr_key: the region's key
 * @window_key: the window's key, as firmware made it
 * @binds: counts the binds, so that each can use another low byte of @window_key
 */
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
