// SPDX-License-Identifier: GPL-2.0
/* QP1. From P5 on it is an ordinary UD QP; P4's has a relay (qplib_fp/p4_gsi.c). */
#include "qplib_fp/p4.h"
#include "verbs.h"

static int create_relay_qp(struct bnxt_re_qp *qp1, struct bnxt_re_gsi *gsi,
			   const struct ib_qp_init_attr *qp1_init)
{
	struct bnxt_re_qp *relay = &gsi->relay;
	struct ib_qp_init_attr init = {
		.qp_type = IB_QPT_UD,
		.send_cq = qp1_init->recv_cq,
		.recv_cq = qp1_init->recv_cq,
		/* The CQ was sized for QP1, and has no room for the relay's sends. */
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap.max_send_wr = qp1_init->cap.max_recv_wr,
		.cap.max_recv_wr = qp1_init->cap.max_recv_wr,
		.cap.max_send_sge = BNXT_RE_RELAY_SGES,
		.cap.max_recv_sge = BNXT_RE_STATIC_SGES,
	};
	int err;

	relay->ibqp.device = qp1->ibqp.device;
	relay->ibqp.pd = qp1->ibqp.pd;
	relay->ibqp.qp_type = init.qp_type;
	relay->ibqp.res.kern_name = KBUILD_MODNAME;
	err = bnxt_re_qp_create(relay, &init, NULL);
	if (err)
		return err;

	/* Its receives complete as QP1's, and its sends as nobody's. */
	relay->owner = &qp1->ibqp;
	relay->request_flags |= BNXT_RE_REQ_HIDDEN;
	relay->gsi = gsi;
	return 0;
}

static struct bnxt_re_ah *create_relay_ah(struct bnxt_re_qp *qp1)
{
	const u8 *mac = to_bnxt_re_dev(qp1->ibqp.device)->netdev->dev_addr;
	struct bnxt_re_ah *ah = kzalloc_obj(*ah);
	int err;

	if (!ah)
		return ERR_PTR(-ENOMEM);
	ah->ibah.device = qp1->ibqp.device;
	ah->ibah.pd = qp1->ibqp.pd;
	ah->network = BNXT_RE_NET_ROCE_V1;
	ah->attr.grh.dgid = qp1->gid->gid;
	ah->attr.grh.hop_limit = 1;
	memcpy(ah->attr.roce.dmac, mac, ETH_ALEN);
	atomic_inc(&qp1->gid->users);
	err = bnxt_re_ah_create(ah, qp1->gid, false);
	if (err) {
		kfree(ah);
		return ERR_PTR(err);
	}
	return ah;
}

static void destroy_relay_ah(struct bnxt_re_ah *ah)
{
	bnxt_re_destroy_ah(&ah->ibah, RDMA_DESTROY_AH_SLEEPABLE);
	kfree(ah);
}

/* Aims the relay, which firmware has reset, at the port's present MAC address. */
int bnxt_re_gsi_renew_ah(struct bnxt_re_qp *qp1)
{
	struct bnxt_re_ah *ah = create_relay_ah(qp1);
	struct bnxt_re_gsi *gsi = qp1->gsi;

	if (IS_ERR(ah))
		return PTR_ERR(ah);
	scoped_guard(spinlock_irqsave, &gsi->relay.sq.lock)
		swap(ah, gsi->ah);
	destroy_relay_ah(ah);
	return 0;
}

static void free_gsi(struct bnxt_re_gsi *gsi, bool in_use)
{
	/* Two QPs share these, so no one destroy would free them. */
	u32 ticket = in_use ? BNXT_RE_UNTIL_STOP : BNXT_RE_UNUSED;

	bnxt_re_mem_put(gsi->hw, gsi->headers, ticket);
	bnxt_re_mem_put(gsi->hw, gsi->buffers, ticket);
	kvfree(gsi->frames);
	kfree(gsi);
}

static int create_relay(struct bnxt_re_qp *qp1, const struct ib_qp_init_attr *init)
{
	size_t sends = qp1->sq.mask + 1, receives = qp1->rq.layout.max_wr;
	struct bnxt_re_gsi *gsi = kzalloc_obj(*gsi);
	int err = -ENOMEM;

	if (!gsi)
		return -ENOMEM;
	gsi->hw = qp1->sq.cq->hw;
	gsi->tos = to_bnxt_re_dev(qp1->ibqp.device)->port_tos;
	gsi->frames = kvcalloc(receives, sizeof(*gsi->frames), GFP_KERNEL);
	gsi->headers = bnxt_re_mem_alloc(gsi->hw, sends * BNXT_RE_GSI_HEADER_SIZE,
					 BNXT_RE_MEM_BUFFERS);
	gsi->buffers = bnxt_re_mem_alloc(gsi->hw, receives * BNXT_RE_GSI_FRAME_SIZE,
					 BNXT_RE_MEM_BUFFERS);
	if (!gsi->frames || !gsi->headers || !gsi->buffers)
		goto free;
	err = create_relay_qp(qp1, gsi, init);
	if (err)
		goto free;
	gsi->ah = create_relay_ah(qp1);
	err = PTR_ERR_OR_ZERO(gsi->ah);
	if (err)
		goto destroy_qp;
	qp1->gsi = gsi;
	return 0;

destroy_qp:
	bnxt_re_qp_destroy(&gsi->relay);
free:
	free_gsi(gsi, false);
	return err;
}

int bnxt_re_gsi_create(struct bnxt_re_qp *qp1, struct ib_qp_init_attr *init)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp1->ibqp.device);
	int err;

	/* A repair saves no more of a receive, and the MAD layer needs no more. */
	if (init->cap.max_recv_sge != 1)
		return -EINVAL;

	guard(mutex)(&rdev->qp1_lock);
	if (rdev->qp1)
		return -EBUSY;
	err = bnxt_re_qp_create(qp1, init, NULL);
	if (err)
		return err;
	err = qp1->type == BNXT_RE_QP_RAW_GSI ? create_relay(qp1, init) : 0;
	if (err) {
		bnxt_re_qp_destroy(qp1);
		return err;
	}
	/* The MAD layer makes a new one whenever the device changes its namespace. */
	rdev->qp1 = qp1;
	rdev->qp1_dscp = 0;
	rdev->qp1_failures = 0;
	WRITE_ONCE(qp1->sq.cq->serves_qp1, true);
	WRITE_ONCE(qp1->rq.cq->serves_qp1, true);
	return 0;
}

/* The relay follows QP1 in everything but its Q_Key. */
static int modify_relay(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask)
{
	struct ib_qp_attr relay = *attr;

	relay.qkey = BNXT_RE_RELAY_QKEY;
	/* The core wants a port for a UD QP, and none for QP1. */
	if (qp1->gsi->relay.attr.qp_state == IB_QPS_RESET && qp1->attr.qp_state == IB_QPS_INIT)
		mask |= IB_QP_PORT;
	return bnxt_re_qp_modify(&qp1->gsi->relay, &relay, mask);
}

int bnxt_re_gsi_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp1->ibqp.device);
	int err;

	/* This is the MAD layer's cure for a failed send. Our repair is under way already. */
	if (mask == (IB_QP_STATE | IB_QP_CUR_STATE) && attr->cur_qp_state == IB_QPS_SQE &&
	    attr->qp_state == IB_QPS_RTS)
		return 0;

	guard(mutex)(&rdev->qp1_lock);
	err = bnxt_re_qp_modify(qp1, attr, mask);
	if (!err && qp1->gsi)
		err = modify_relay(qp1, attr, mask);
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
	bool in_use;

	WRITE_ONCE(qp1->sq.cq->serves_qp1, false);
	WRITE_ONCE(qp1->rq.cq->serves_qp1, false);

	guard(mutex)(&rdev->qp1_lock);
	rdev->qp1 = NULL;
	WRITE_ONCE(rdev->qp1_started, false);
	/* QP1 goes first, as its polls feed the relay; their GID goes last. */
	if (gid)
		atomic_inc(&gid->users);
	in_use = bnxt_re_qp_destroy(qp1);
	if (gsi) {
		destroy_relay_ah(gsi->ah);
		in_use = bnxt_re_qp_destroy(&gsi->relay) || in_use;
		free_gsi(gsi, in_use);
	}
	bnxt_re_gid_put(rdev, gid);
}
