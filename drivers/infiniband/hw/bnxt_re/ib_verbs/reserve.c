// SPDX-License-Identifier: GPL-2.0
/*
 * The last few of each kind of object are kept for the kernel and for CAP_SYS_RESOURCE, so that no
 * user can lock out rdma_cm or the administrator.
 */
#include "reserve.h"

#define RESERVED_SHARE		32
#define MAX_RESERVED		256
/*
 * Leftovers are destroyed objects that firmware may still have. The device is restarted when a pool
 * of numbers has run out and they hold more than a quarter of it.
 */
#define LEFTOVER_SHARE		4

static u32 reserved_share(u32 limit)
{
	return min_t(u32, limit / RESERVED_SHARE, MAX_RESERVED);
}

static int gauge_claim_beside(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge, u32 others,
			      u32 limit, bool user)
{
	u32 count = atomic_inc_return(&rdev->func->active[gauge]) + others;

	if (likely(count <= limit - reserved_share(limit)) || !user || capable(CAP_SYS_RESOURCE))
		return 0;
	bnxt_re_gauge_down(rdev, gauge);
	return -ENOMEM;
}

/* Counts an object that is about to be made. The caller takes that back if it fails. */
int bnxt_re_gauge_claim(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge, u32 limit, bool user)
{
	return gauge_claim_beside(rdev, gauge, 0, limit, user);
}

/* The same for a region or a window, which share one limit. */
int bnxt_re_key_claim(struct bnxt_re_dev *rdev, enum bnxt_re_gauge gauge, bool user)
{
	enum bnxt_re_gauge other = gauge == BNXT_RE_GAUGE_MR ? BNXT_RE_GAUGE_MW : BNXT_RE_GAUGE_MR;

	return gauge_claim_beside(rdev, gauge, atomic_read(&rdev->func->active[other]),
				  rdev->caps.max_mrs, user);
}

static void note_shortage(struct bnxt_re_dev *rdev)
{
	u32 stuck = bnxt_re_leftovers_stuck(rdev);

	if (!stuck)
		return;
	WRITE_ONCE(rdev->stuck_in_shortage, stuck);
	bnxt_re_set_trouble(rdev, BNXT_RE_TROUBLE_SHORTAGE);
}

/* Returns the lowest number that neither a live object nor a leftover has. */
static int alloc_unused_number(struct bnxt_re_dev *rdev, struct ida *ida, enum bnxt_re_number kind,
			       u32 first, u32 last)
{
	u32 skipped = 0;
	int number;

	for (u32 from = first; from <= last; from = number + 1) {
		number = ida_alloc_range(ida, from, last, GFP_KERNEL);
		if (number < 0)
			break;
		if (likely(!bnxt_re_leftovers_have_number(rdev, kind, number)))
			return number;
		ida_free(ida, number);
		skipped++;
		cond_resched();
	}
	if (skipped > (last - first) / LEFTOVER_SHARE)
		note_shortage(rdev);
	return -ENOMEM;
}

/* Returns a PD number or a doorbell page's index, or an error. The caller frees it to its IDA. */
int bnxt_re_number_alloc(struct bnxt_re_dev *rdev, enum bnxt_re_number kind, bool user)
{
	bool pd = kind == BNXT_RE_NUMBER_PD;
	struct ida *ida = pd ? &rdev->pds : &rdev->user_dbs;
	u32 first = pd ? 0 : rdev->first_dpi;
	u32 last = pd ? BNXT_RE_MAX_PDS - 1 : rdev->last_dpi;
	u32 last_open = last - reserved_share(last + 1 - first);
	int number = alloc_unused_number(rdev, ida, kind, first, last_open);

	if (likely(number >= 0) || (user && !capable(CAP_SYS_RESOURCE)))
		return number;
	return alloc_unused_number(rdev, ida, kind, first, last);
}
