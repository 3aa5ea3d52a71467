/* SPDX-License-Identifier: GPL-2.0 */
/* Counting objects and handing out their numbers, with a reserve for the kernel */
#ifndef BNXT_RE_RESERVE_H
#define BNXT_RE_RESERVE_H

#include "qplib_rcfw/leftover.h"

int bnxt_re_number_alloc(struct bnxt_re_dev *rdev, enum bnxt_re_number kind, bool user);
int bnxt_re_gauge_claim(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge, u32 limit, bool user);
int bnxt_re_key_claim(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge, bool user);

/* Updates the peak count, once an object that was counted beforehand has been made. */
static inline void bnxt_re_gauge_mark(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge)
{
	atomic_t *peak = &rdev->func->peak[gauge];
	int now = atomic_read(&rdev->func->active[gauge]);
	int old = atomic_read(peak);

	while (old < now && !atomic_try_cmpxchg(peak, &old, now))
		;
}

static inline void bnxt_re_gauge_up(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge)
{
	atomic_inc(&rdev->func->active[gauge]);
	bnxt_re_gauge_mark(rdev, gauge);
}

static inline void bnxt_re_gauge_down(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge)
{
	atomic_dec(&rdev->func->active[gauge]);
}

#endif
