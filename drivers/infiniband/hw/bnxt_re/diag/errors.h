/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the operator why a queue or the function has failed. */
#ifndef BNXT_RE_ERRORS_H
#define BNXT_RE_ERRORS_H

#include "device.h"

void bnxt_re_report_qp_error(struct bnxt_re_qp *qp, const struct bnxt_re_creqe *error);
void bnxt_re_report_cq_error(struct bnxt_re_cq *cq, u8 reason);
void bnxt_re_report_func_error(struct bnxt_re_dev *rdev, u8 code);

#endif
