// SPDX-License-Identifier: GPL-2.0
/*
 * QP1. From P5 on it is an ordinary UD QP. On P4 it is a raw Ethernet queue, and receives through a
 * hidden UD QP, the relay (p4/post.c).
 */
#include "gsi.h"
#include "p4/gsi.h"

int bnxt_re_gsi_create(struct bnxt_re_qp *qp1, struct ib_qp_init_attr *init)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp1->ibqp.device);
	int err;

	/* A repair of QP1 saves only one SGE of each receive, which is all the MAD layer uses. */
	if (init->cap.max_recv_sge != 1)
		return -EINVAL;

	guard(mutex)(&rdev->qp1_lock);
	if (rdev->qp1)
		return -EBUSY;
	err = bnxt_re_qp_setup(qp1, init, NULL);
	if (err)
		return err;
	err = qp1->type == BNXT_RE_QP_RAW_GSI ? bnxt_re_relay_create(qp1, init) : 0;
	if (err) {
		bnxt_re_qp_teardown(qp1);
		return err;
	}
	/* Start afresh: the MAD layer makes a new QP1 whenever the device changes its namespace. */
	rdev->qp1 = qp1;
	rdev->qp1_dscp = 0;
	rdev->qp1_failures = 0;
	WRITE_ONCE(qp1->sq.cq->serves_qp1, true);
	WRITE_ONCE(qp1->rq.cq->serves_qp1, true);
	return 0;
}

int bnxt_re_gsi_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp1->ibqp.device);
	int err;

	/* The MAD layer asks for SQE to RTS after a failed send, but gsi_upkeep.c repairs QP1. */
	if (mask == (IB_QP_STATE | IB_QP_CUR_STATE) && attr->cur_qp_state == IB_QPS_SQE &&
	    attr->qp_state == IB_QPS_RTS)
		return 0;

	guard(mutex)(&rdev->qp1_lock);
	err = bnxt_re_qp_change(qp1, attr, mask);
	if (!err && qp1->gsi)
		err = bnxt_re_relay_modify(qp1, attr, mask);
	if (err)
		return err;
	WRITE_ONCE(rdev->qp1_started, qp1->attr.qp_state == IB_QPS_RTS);
	bnxt_re_gsi_check(rdev);
	return 0;
}

void bnxt_re_gsi_destroy(struct bnxt_re_qp *qp1)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp1->ibqp.device);
	struct bnxt_re_gsi *gsi = qp1->gsi;
	struct bnxt_re_gid *gid = qp1->gid;
	u32 ticket;

	WRITE_ONCE(qp1->sq.cq->serves_qp1, false);
	WRITE_ONCE(qp1->rq.cq->serves_qp1, false);

	guard(mutex)(&rdev->qp1_lock);
	rdev->qp1 = NULL;
	WRITE_ONCE(rdev->qp1_started, false);
	/* On P4, the GID of QP1 has to outlast the relay too. */
	if (gid)
		atomic_inc(&gid->users);
	ticket = bnxt_re_qp_teardown(qp1);
	if (gsi)
		bnxt_re_relay_destroy(gsi, ticket);
	bnxt_re_gid_put(rdev, gid);
}
