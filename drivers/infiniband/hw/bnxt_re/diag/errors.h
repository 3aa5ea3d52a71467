/* SPDX-License-Identifier: GPL-2.0 */
/* Reports of what firmware says has failed */
#ifndef BNXT_RE_ERRORS_H
#define BNXT_RE_ERRORS_H

#include "ib_verbs/qp.h"

#define BNXT_RE_OWNER_SIZE	80

struct seq_file;

int bnxt_re_history_init(struct bnxt_re_func *func);
void bnxt_re_history_free(struct bnxt_re_func *func);
void bnxt_re_errors_show(struct bnxt_re_func *func, struct seq_file *s);

void bnxt_re_report_qp_error(struct bnxt_re_qp *qp, const struct bnxt_re_creqe *event);
void bnxt_re_report_late_qp_error(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *event);
void bnxt_re_report_cq_error(struct bnxt_re_cq *cq, u8 reason);
void bnxt_re_report_func_error(struct bnxt_re_dev *rdev, u8 code);

const char *bnxt_re_qp_owner(const struct bnxt_re_qp *qp, char buf[BNXT_RE_OWNER_SIZE]);
const char *bnxt_re_qp_type_name(const struct bnxt_re_qp *qp);
const char *bnxt_re_qp_state_name(const struct bnxt_re_qp *qp);

#endif
