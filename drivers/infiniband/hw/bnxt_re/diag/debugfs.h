/* SPDX-License-Identifier: GPL-2.0 */
/* debugfs: bnxt_re/<PCI address>/, at the stock driver's paths */
#ifndef BNXT_RE_DEBUGFS_H
#define BNXT_RE_DEBUGFS_H

#include "device.h"

void bnxt_re_debugfs_init(void);
void bnxt_re_debugfs_exit(void);
void bnxt_re_debugfs_add_aux(struct bnxt_re_aux *aux);
void bnxt_re_debugfs_remove_aux(struct bnxt_re_aux *aux);
int bnxt_re_debugfs_add_dev(struct bnxt_re_dev *rdev);
void bnxt_re_debugfs_remove_dev(struct bnxt_re_dev *rdev);
void bnxt_re_debugfs_add_qp(struct bnxt_re_qp *qp);
void bnxt_re_debugfs_remove_qp(struct bnxt_re_qp *qp);

/* settings.c */
int bnxt_re_cc_start(struct bnxt_re_dev *rdev);
void bnxt_re_cc_stop(struct bnxt_re_dev *rdev);
int bnxt_re_settings_add(struct bnxt_re_dev *rdev);
void bnxt_re_settings_remove(struct bnxt_re_dev *rdev);

#endif
