/* SPDX-License-Identifier: GPL-2.0 */
/* Counters: what the rest of the driver calls */
#ifndef BNXT_RE_COUNTERS_H
#define BNXT_RE_COUNTERS_H

#include "device.h"

int bnxt_re_totals_init(struct bnxt_re_func *func);
void bnxt_re_totals_free(struct bnxt_re_func *func);
int bnxt_re_counters_start(struct bnxt_re_dev *rdev);
void bnxt_re_counters_stop(struct bnxt_re_dev *rdev);

/* For the PMA agent */
u64 bnxt_re_counter_by_name(struct bnxt_re_dev *rdev, const char *name);
u32 bnxt_re_link_downs(struct bnxt_re_dev *rdev);

/* pma.c */
int bnxt_re_pma_add(struct bnxt_re_dev *rdev);

#endif
