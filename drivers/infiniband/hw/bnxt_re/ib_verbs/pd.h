/* SPDX-License-Identifier: GPL-2.0 */
/* Protection domains */
#ifndef BNXT_RE_PD_H
#define BNXT_RE_PD_H

#include "p4/fence.h"
#include "qplib_rcfw/leftover.h"

/**
 * struct bnxt_re_pd - A protection domain
 * @ibpd: the core's part
 * @id: its number, which the driver chooses
 * @fence: on P4, the keys that its kernel RC QPs need: see p4/fence.c
 * @window_lock: keeps @windows as it is while a region that allows binds is freed
 * @windows: how many memory windows a process has in it
 */
struct bnxt_re_pd {
	struct ib_pd ibpd;
	u32 id;
	struct bnxt_re_fence fence;
	struct mutex window_lock;	/* guards windows */
	u32 windows;
};

#define to_bnxt_re_pd(ptr)	container_of(ptr, struct bnxt_re_pd, ibpd)

/*
 * With a @ticket, firmware may still have an object in this PD, so keep the PD's number from being
 * reused until that object has gone. Returns @ticket.
 */
static inline u32 bnxt_re_pd_hold(struct ib_pd *ibpd, u32 ticket)
{
	if (unlikely(ticket))
		bnxt_re_leftover_keep_number(to_bnxt_re_dev(ibpd->device), ticket,
					     BNXT_RE_NUMBER_PD, to_bnxt_re_pd(ibpd)->id);
	return ticket;
}

int bnxt_re_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int bnxt_re_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);

#endif
