/* SPDX-License-Identifier: GPL-2.0 */
/* Numbering and registering adapters in the order of their probes */
#ifndef BNXT_RE_ORDER_H
#define BNXT_RE_ORDER_H

int bnxt_re_order_join(void);
void bnxt_re_order_wait(int index);
void bnxt_re_order_pass(int index);
void bnxt_re_order_leave(int index);
void bnxt_re_order_settle(long timeout);

#endif
