/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Memory windows */
#ifndef LIBBNXT_RE_WINDOW_H
#define LIBBNXT_RE_WINDOW_H

#include "qp.h"

bool bnxt_re_kernel_has_windows(struct bnxt_re_context *ctx);
void bnxt_re_describe_windows(const struct bnxt_re_context *ctx, struct ibv_device_attr *attr);
int bnxt_re_put_invalidate(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe, u32 rkey);
int bnxt_re_put_bind(struct bnxt_re_wqe *wqe, struct ibv_mw *ibmw, u32 rkey,
		     const struct ibv_mw_bind_info *info);

struct ibv_mw *bnxt_re_alloc_mw(struct ibv_pd *ibpd, enum ibv_mw_type type);
int bnxt_re_bind_mw(struct ibv_qp *ibqp, struct ibv_mw *ibmw, struct ibv_mw_bind *bind);
int bnxt_re_dealloc_mw(struct ibv_mw *ibmw);

#endif
