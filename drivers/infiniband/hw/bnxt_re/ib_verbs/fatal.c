// SPDX-License-Identifier: GPL-2.0
/* What consumers see when firmware is lost */
#include "diag/coredump.h"
#include "events.h"
#include "exposure.h"
#include "qplib_fp/fastpath.h"
#include "qplib_res/pacing.h"

static void abandon_qp(void *entry, void *unused)
{
	struct bnxt_re_qp *qp = entry;
	enum ib_qp_state state = bnxt_re_qp_state(qp);

	/* The MAD layer can do nothing about QP1. */
	if (state != IB_QPS_RESET && state != IB_QPS_ERR && qp->ibqp.qp_type != IB_QPT_GSI)
		set_bit(BNXT_RE_QP_DO_FATAL_EVENT, &qp->todo);
	if (state != IB_QPS_RESET)
		set_bit(BNXT_RE_QP_DO_LAST_WQE_EVENT, &qp->todo);
	bnxt_re_qp_fail(qp);
}

static void abandon_cq(void *entry, void *unused)
{
	struct bnxt_re_cq *cq = entry;

	WRITE_ONCE(cq->dead, true);
}

/* Firmware is gone. Tell everyone, and flush in software so that drains end. */
void bnxt_re_fatal_work(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = container_of(work, struct bnxt_re_dev, fatal_work);

	dev_err(rdev->dev, "RoCE: %s; RDMA is down\n", rdev->cause);
	bnxt_re_coredump(rdev);
	bnxt_re_halt_if_exposed(rdev);
	if (READ_ONCE(rdev->registration) != BNXT_RE_REGISTERED && xa_empty(&rdev->cqs))
		return;
	bnxt_re_pacing_report_dead(rdev->pacing);
	bnxt_re_port_event(rdev, IB_EVENT_DEVICE_FATAL);
	bnxt_re_port_event(rdev, IB_EVENT_PORT_ERR);
	bnxt_re_visit_all(&rdev->cqs, abandon_cq, NULL);
	bnxt_re_visit_all(&rdev->qps, abandon_qp, NULL);
}
