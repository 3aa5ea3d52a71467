/* SPDX-License-Identifier: GPL-2.0 */
/* Starting and stopping a function's IB device, outside bnxt_en's locks */
#ifndef BNXT_RE_LIFECYCLE_H
#define BNXT_RE_LIFECYCLE_H

#include "want.h"

void bnxt_re_lifecycle_init(struct bnxt_re_func *func);
void bnxt_re_detach(struct bnxt_re_func *func, const char *cause);
void bnxt_re_leave_en(struct bnxt_re_func *func);
void bnxt_re_lifecycle_suspend(struct bnxt_re_func *func, unsigned long timeout);
void bnxt_re_lifecycle_resume(struct bnxt_re_func *func, bool proves_reset);

#endif
