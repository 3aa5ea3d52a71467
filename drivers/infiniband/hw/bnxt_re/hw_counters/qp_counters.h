/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of "rdma statistic qp" */
#ifndef BNXT_RE_QP_COUNTERS_H
#define BNXT_RE_QP_COUNTERS_H

#include "device.h"
#include "table.h"

/* The description of each name points to where its value comes from. */
static inline const struct bnxt_re_origin *bnxt_re_origin_of(const struct rdma_stat_desc *desc)
{
	return desc->priv;
}

u64 bnxt_re_qp_counters_sum(const u64 *words, const struct bnxt_re_origin *origin);
int bnxt_re_qp_counters_add(struct bnxt_re_dev *rdev);

#endif
