/* SPDX-License-Identifier: GPL-2.0 */
/* What the device tells of itself in sysfs, and of its objects to "rdma resource" */
#ifndef BNXT_RE_DESCRIBE_H
#define BNXT_RE_DESCRIBE_H

#include "device.h"

int bnxt_re_sysfs_add(struct bnxt_re_dev *rdev);
int bnxt_re_restrack_add(struct bnxt_re_dev *rdev);

#endif
