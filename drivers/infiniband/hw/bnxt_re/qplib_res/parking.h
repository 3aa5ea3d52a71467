/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that its owner has given up, but that the adapter may still use */
#ifndef BNXT_RE_PARKING_H
#define BNXT_RE_PARKING_H

#include "mem.h"

struct bnxt_re_parked_size {
	u64 buffers;
	u64 bytes;
};

struct bnxt_re_parked_size bnxt_re_parking_size(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_free_redeemed(struct bnxt_re_adapter *adapter, struct xarray *open_tickets);
void bnxt_re_parking_drop_tickets(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_expect_reset(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_stopped(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_was_reset(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_leave(struct bnxt_re_adapter *adapter);
void bnxt_re_parking_adopt(struct bnxt_re_adapter *adapter);
int bnxt_re_parking_init(void);
void bnxt_re_parking_exit(void);

#endif
