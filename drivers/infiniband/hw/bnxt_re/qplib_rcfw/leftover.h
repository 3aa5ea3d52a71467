/* SPDX-License-Identifier: GPL-2.0 */
/* Objects that nobody wants any more, but that firmware may still have */
#ifndef BNXT_RE_LEFTOVER_H
#define BNXT_RE_LEFTOVER_H

#include "qplib_res/parking.h"

/* The numbers that the driver hands out, and that a leftover keeps out of use */
enum bnxt_re_number {
	BNXT_RE_NUMBER_PD,
	BNXT_RE_NUMBER_DPI,
	BNXT_RE_NUMBER_EXPOSED_PD,	/* a kernel PD in which a peer could use the object */
	BNXT_RE_NUMBERS
};

typedef void (*bnxt_re_put_fn)(struct bnxt_re_dev *rdev, void *ref);

/* leftover.c */
u32 bnxt_re_leftover_unnamed(struct bnxt_re_dev *rdev);
void bnxt_re_leftover_keep_number(struct bnxt_re_dev *rdev, u32 ticket, enum bnxt_re_number kind,
				  u32 number);
void bnxt_re_leftover_keep_ref(struct bnxt_re_dev *rdev, u32 ticket, bnxt_re_put_fn put, void *ref);
bool bnxt_re_leftovers_have_number(struct bnxt_re_dev *rdev, enum bnxt_re_number kind, u32 number);
u32 bnxt_re_leftovers_stuck(struct bnxt_re_dev *rdev);
void bnxt_re_leftovers_close(struct bnxt_re_dev *rdev);

/* reaper.c */
void bnxt_re_reap_work(struct work_struct *work);
bool bnxt_re_leftover_insist(struct bnxt_re_dev *rdev, u32 ticket);
bool bnxt_re_leftovers_settle(struct bnxt_re_dev *rdev);

#endif
