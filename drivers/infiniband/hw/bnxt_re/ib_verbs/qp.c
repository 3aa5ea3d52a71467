// SPDX-License-Identifier: GPL-2.0
/* The verbs that make, change and destroy a QP. For QP1 they call gsi.c. */
#include "context.h"
#include "diag/debugfs.h"
#include "gsi.h"
#include "reserve.h"

static void qp_count_by_type(struct bnxt_re_qp *qp,
			     void (*move)(struct bnxt_re_dev *, enum bnxt_re_gauge))
{
	struct bnxt_re_dev *rdev = qp->sq.cq->rdev;

	if (qp->type == BNXT_RE_QP_RC)
		move(rdev, BNXT_RE_GAUGE_RC_QP);
	else if (qp->type == BNXT_RE_QP_UD)
		move(rdev, BNXT_RE_GAUGE_UD_QP);
}

static void qp_report_sizes(struct bnxt_re_qp *qp, struct ib_qp_cap *cap)
{
	cap->max_inline_data = qp->layout.max_inline;
	if (qp->srq) {
		cap->max_recv_wr = 0;
		cap->max_recv_sge = 0;
	}
	qp->attr.cap = *cap;
}

int bnxt_re_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibqp->device);
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err;

	/* nvmet could accept a connection after it has closed the others, and hang the removal. */
	if (bnxt_re_dev_leaving(rdev))
		return -ENODEV;
	err = bnxt_re_gauge_claim(rdev, BNXT_RE_GAUGE_QP, rdev->caps.max_qps, udata);
	if (err)
		return err;
	if (init->qp_type == IB_QPT_GSI && !udata)
		err = bnxt_re_gsi_create(qp, init);
	else
		err = bnxt_re_qp_setup(qp, init, udata);
	if (err) {
		bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_QP);
		return err;
	}
	if (!udata && init->qp_type != IB_QPT_GSI)
		atomic_inc(&rdev->kernel_qps);
	bnxt_re_udata_done(udata);
	qp_report_sizes(qp, &init->cap);
	bnxt_re_gauge_mark(rdev, BNXT_RE_GAUGE_QP);
	qp_count_by_type(qp, bnxt_re_gauge_up);
	bnxt_re_debugfs_add_qp(qp);
	return 0;
}

int bnxt_re_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);

	if ((mask & ~(IB_QP_ATTR_STANDARD_BITS | IB_QP_RATE_LIMIT)) || (mask & IB_QP_ALT_PATH))
		return -EOPNOTSUPP;
	if (ibqp->qp_type == IB_QPT_GSI)
		return bnxt_re_gsi_modify(qp, attr, mask);
	return ib_no_udata_io(udata) ?: bnxt_re_qp_change(qp, attr, mask);
}

int bnxt_re_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibqp->device);
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	bnxt_re_debugfs_remove_qp(qp);
	if (ibqp->qp_type == IB_QPT_GSI)
		bnxt_re_gsi_destroy(qp);
	else
		bnxt_re_qp_teardown(qp);
	if (!qp->user && ibqp->qp_type != IB_QPT_GSI)
		atomic_dec(&rdev->kernel_qps);
	bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_QP);
	qp_count_by_type(qp, bnxt_re_gauge_down);
	return 0;
}
