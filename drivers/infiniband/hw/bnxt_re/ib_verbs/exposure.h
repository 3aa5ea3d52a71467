/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping peers out of memory that a kernel consumer is about to free */
#ifndef BNXT_RE_EXPOSURE_H
#define BNXT_RE_EXPOSURE_H

#include "qp.h"

/* If bnxt_en is resetting the function, it gets this long to turn DMA on again before we do. */
#define BNXT_RE_EN_RESET_TIME	(30 * HZ)

static inline bool bnxt_re_is_consumers_kernel_qp(const struct bnxt_re_qp *qp)
{
	return !qp->user && qp->owner->qp_type != IB_QPT_GSI;
}

/*
 * Whether a peer could reach a kernel consumer's memory through @qp. The error state counts as
 * safe: a QP enters it only when firmware has stopped it, or after a step in exposure.c or halt.c.
 */
static inline bool bnxt_re_qp_exposes_memory(const struct bnxt_re_qp *qp)
{
	enum ib_qp_state state = bnxt_re_qp_state(qp);

	return bnxt_re_is_consumers_kernel_qp(qp) && state >= IB_QPS_RTR && state != IB_QPS_ERR;
}

/* halt.c */
void bnxt_re_stop_dma(struct bnxt_re_func *func, unsigned long reset_delay);
void bnxt_re_halt(struct bnxt_re_dev *rdev, const char *cause);

/* exposure.c */
void bnxt_re_halt_if_exposed(struct bnxt_re_dev *rdev);
void bnxt_re_stop_kernel_qps(struct bnxt_re_dev *rdev, const struct ib_pd *ibpd);
void bnxt_re_contain_key(struct ib_pd *ibpd, u32 ticket);
void bnxt_re_zero_recv_lengths(struct bnxt_re_qp *qp);

#endif
