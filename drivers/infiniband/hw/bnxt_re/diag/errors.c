// SPDX-License-Identifier: GPL-2.0
/* Tells the operator why a queue or the function has failed. */
#include "errors.h"

void bnxt_re_report_qp_error(struct bnxt_re_qp *qp, const struct bnxt_re_creqe *error)
{
	bnxt_re_err(qp->sq.cq->hw, "QP %u failed: requester reason %u, responder reason %u\n",
		    qp->ibqp.qp_num, error->req_reason, error->resp_reason);
}

void bnxt_re_report_cq_error(struct bnxt_re_cq *cq, u8 reason)
{
	bnxt_re_err(cq->hw, "CQ %u failed: reason %u\n", cq->source.id, reason);
}

void bnxt_re_report_func_error(struct bnxt_re_dev *rdev, u8 code)
{
	bnxt_re_count(&rdev->hw, BNXT_RE_TALLY_FUNC_ERROR);
	bnxt_re_err(&rdev->hw, "function error %#x\n", code);
}
