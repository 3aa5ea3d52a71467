/* SPDX-License-Identifier: GPL-2.0 */
/* QP1, the GSI QP, which carries connection management */
#ifndef BNXT_RE_GSI_H
#define BNXT_RE_GSI_H

#include "qp.h"

/* The delay lets earlier completions be polled first, and limits repairs in a flood of errors. */
#define BNXT_RE_GSI_CHECK_DELAY_MS	10

/* Schedules bnxt_re_gsi_upkeep(), unless it is already pending. Any context may call this. */
static inline void bnxt_re_gsi_check(struct bnxt_re_dev *rdev)
{
	if (READ_ONCE(rdev->qp1_started))
		queue_delayed_work(system_long_wq, &rdev->qp1_upkeep,
				   msecs_to_jiffies(BNXT_RE_GSI_CHECK_DELAY_MS));
}

/* gsi.c */
int bnxt_re_gsi_create(struct bnxt_re_qp *qp1, struct ib_qp_init_attr *init);
int bnxt_re_gsi_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask);
void bnxt_re_gsi_destroy(struct bnxt_re_qp *qp1);

/* gsi_upkeep.c */
void bnxt_re_gsi_upkeep(struct work_struct *work);
void bnxt_re_gsi_give_up(struct bnxt_re_dev *rdev);
void bnxt_re_gsi_read_dscp(struct bnxt_re_dev *rdev);
void bnxt_re_gsi_follow_dscp(struct bnxt_re_dev *rdev);

#endif
