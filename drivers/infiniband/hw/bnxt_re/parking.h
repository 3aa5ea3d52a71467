/* SPDX-License-Identifier: GPL-2.0 */
/* Parked memory of functions that the driver isn't bound to */
#ifndef BNXT_RE_PARKING_H
#define BNXT_RE_PARKING_H

struct bnxt_re_adapter;

void bnxt_re_parking_leave(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_reclaim(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_exit(void);

#endif
