/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Learning of the failures that no CQE reports */
#ifndef LIBBNXT_RE_FAILURE_H
#define LIBBNXT_RE_FAILURE_H

#include "context.h"

/* How long a CQ is empty before a poll checks the device's health, and the time between checks */
#define BNXT_RE_CHECK_NS	NSEC_PER_SEC

void bnxt_re_note_event(struct ibv_context *ibctx, struct ibv_async_event *event);
void bnxt_re_check_health(struct bnxt_re_context *ctx, u64 now_ns);

#endif
