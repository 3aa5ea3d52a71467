/* SPDX-License-Identifier: GPL-2.0 */
/* Bringing one IB device up and down */
#ifndef BNXT_RE_STAGES_H
#define BNXT_RE_STAGES_H

#include "device.h"

struct bnxt_re_dev *bnxt_re_dev_alloc(struct bnxt_re_aux *aux);
int bnxt_re_dev_up(struct bnxt_re_dev *rdev);
void bnxt_re_dev_down(struct bnxt_re_dev *rdev);
void bnxt_re_dev_free(struct bnxt_re_dev *rdev);

#endif
