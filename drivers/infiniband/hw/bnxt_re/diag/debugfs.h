/* SPDX-License-Identifier: GPL-2.0 */
/* debugfs: bnxt_re/<PCI address>/, at the stock driver's paths */
#ifndef BNXT_RE_DEBUGFS_H
#define BNXT_RE_DEBUGFS_H

#include "device.h"

void bnxt_re_debugfs_init(void);
void bnxt_re_debugfs_exit(void);
void bnxt_re_debugfs_add_func(struct bnxt_re_func *func);
void bnxt_re_debugfs_remove_func(struct bnxt_re_func *func);
int bnxt_re_debugfs_add_dev(struct bnxt_re_dev *rdev);
void bnxt_re_debugfs_remove_dev(struct bnxt_re_dev *rdev);
void bnxt_re_debugfs_add_qp(struct bnxt_re_qp *qp);
void bnxt_re_debugfs_remove_qp(struct bnxt_re_qp *qp);

#endif
