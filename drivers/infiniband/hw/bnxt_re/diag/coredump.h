/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BNXT_RE_COREDUMP_H
#define BNXT_RE_COREDUMP_H

struct bnxt_re_dev;

void bnxt_re_coredump(struct bnxt_re_dev *rdev);

#endif
