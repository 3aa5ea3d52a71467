/* SPDX-License-Identifier: GPL-2.0 */
/* Asking for a function's IB device to start or stop */
#ifndef BNXT_RE_WANT_H
#define BNXT_RE_WANT_H

#include "device.h"

/* How long anyone waits for a start or a stop before carrying on without it */
#define BNXT_RE_SETTLE_TIME	(10 * HZ)

void bnxt_re_want_start(struct bnxt_re_func *func);
void bnxt_re_want_stop(struct bnxt_re_func *func);
bool bnxt_re_settle(struct bnxt_re_func *func, unsigned long timeout);
void bnxt_re_hold(struct bnxt_re_func *func);
void bnxt_re_release(struct bnxt_re_func *func);
bool bnxt_re_is_stopped(struct bnxt_re_func *func);
bool bnxt_re_is_running(struct bnxt_re_func *func);

#endif
