/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that its owner has given up, but that the adapter may still use */
#ifndef BNXT_RE_PARKING_H
#define BNXT_RE_PARKING_H

#include "mem.h"

/*
 * A ticket says until when the adapter may use some memory. Values from BNXT_RE_FIRST_TICKET up
 * each name an object that firmware may still have, and last until that object is gone: see
 * qplib_rcfw/leftover.c.
 */
enum {
	BNXT_RE_UNUSED,
	BNXT_RE_UNTIL_STOP,		/* of firmware's RoCE side */
	BNXT_RE_UNTIL_RESET,		/* of the whole function */
	BNXT_RE_FIRST_TICKET,
};

struct bnxt_re_parked_size {
	u64 buffers;
	u64 bytes;
};

void bnxt_re_mem_put(struct bnxt_re_dev *rdev, struct bnxt_re_mem *mem, u32 ticket);
struct bnxt_re_parked_size bnxt_re_parking_size(struct bnxt_re_func *func);
void bnxt_re_parking_free_expired(struct bnxt_re_func *func, struct xarray *open_tickets);
void bnxt_re_parking_drop_tickets(struct bnxt_re_func *func);
void bnxt_re_parking_expect_reset(struct bnxt_re_func *func);
void bnxt_re_parking_stopped(struct bnxt_re_func *func);
void bnxt_re_parking_was_reset(struct bnxt_re_func *func);
void bnxt_re_parking_leave(struct bnxt_re_func *func);
void bnxt_re_parking_adopt(struct bnxt_re_func *func);
int bnxt_re_parking_init(void);
void bnxt_re_parking_exit(void);

#endif
