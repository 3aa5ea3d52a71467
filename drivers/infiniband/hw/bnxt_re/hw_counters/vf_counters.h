/* SPDX-License-Identifier: GPL-2.0 */
/* A PF's view of its VFs' traffic */
#ifndef BNXT_RE_VF_COUNTERS_H
#define BNXT_RE_VF_COUNTERS_H

#include "device.h"

int bnxt_re_vf_counters_init(struct bnxt_re_func *func);
void bnxt_re_vf_counters_free(struct bnxt_re_func *func);
int bnxt_re_vf_counters_start(struct bnxt_re_dev *rdev);
void bnxt_re_vf_counters_stop(struct bnxt_re_dev *rdev);

#endif
