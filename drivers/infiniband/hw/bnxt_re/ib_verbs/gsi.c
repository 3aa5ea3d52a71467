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
		.send_cq = qp1_init->send_cq,
		.recv_cq = qp1_init->recv_cq,
		.sq_sig_type = IB_SIGNAL_ALL_WR,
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

static struct bnxt_re_ah *create_relay_ah(struct bnxt_re_qp *qp1, const u8 *mac)
{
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
	err = bnxt_re_ah_create(ah, qp1->gid, false);
	if (err) {
		kfree(ah);
		return ERR_PTR(err);
	}
	return ah;
}

static void destroy_relay_ah(struct bnxt_re_ah *ah)
{
	if (ah)
		bnxt_re_destroy_ah(&ah->ibah, RDMA_DESTROY_AH_SLEEPABLE);
	kfree(ah);
}

static void free_gsi(struct bnxt_re_gsi *gsi, bool in_use)
{
	bnxt_re_mem_put(gsi->hw, gsi->headers, in_use);
	bnxt_re_mem_put(gsi->hw, gsi->buffers, in_use);
	kvfree(gsi->frames);
	kfree(gsi);
}

static int create_relay(struct bnxt_re_qp *qp1, const struct ib_qp_init_attr *init)
{
	size_t sends = qp1->sq.mask + 1, receives = qp1->rq.mask + 1;
	struct bnxt_re_gsi *gsi = kzalloc_obj(*gsi);
	int err = -ENOMEM;

	if (!gsi)
		return -ENOMEM;
	gsi->hw = qp1->sq.cq->hw;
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
	gsi->ah = create_relay_ah(qp1, to_bnxt_re_dev(qp1->ibqp.device)->netdev->dev_addr);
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
	rdev->qp1 = qp1;
	rdev->qp1_dscp = 0;
	return 0;
}

/* The relay follows QP1 in everything but its Q_Key. */
int bnxt_re_gsi_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask)
{
	struct ib_qp_attr relay = *attr;

	relay.qkey = BNXT_RE_RELAY_QKEY;
	/* The core wants a port for a UD QP, and none for QP1. */
	if (qp1->gsi->relay.attr.qp_state == IB_QPS_RESET && qp1->attr.qp_state == IB_QPS_INIT)
		mask |= IB_QP_PORT;
	return bnxt_re_qp_modify(&qp1->gsi->relay, &relay, mask);
}

void bnxt_re_gsi_destroy(struct bnxt_re_qp *qp1)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp1->ibqp.device);
	struct bnxt_re_gsi *gsi = qp1->gsi;
	struct bnxt_re_gid *gid = qp1->gid;
	bool in_use;

	guard(mutex)(&rdev->qp1_lock);
	rdev->qp1 = NULL;
	/* QP1 goes first, as its polls feed the relay; their GID goes last. */
	qp1->gid = NULL;
	in_use = bnxt_re_qp_destroy(qp1);
	if (gsi) {
		destroy_relay_ah(gsi->old_ah);
		destroy_relay_ah(gsi->ah);
		in_use |= bnxt_re_qp_destroy(&gsi->relay);
		free_gsi(gsi, in_use);
	}
	bnxt_re_gid_put(rdev, gid);
}

/* Only frames to the port's present MAC address loop back, so the relay has to follow it. */
void bnxt_re_gsi_follow_mac(struct bnxt_re_dev *rdev, const u8 *mac)
{
	struct bnxt_re_gsi *gsi;
	struct bnxt_re_ah *ah;

	guard(mutex)(&rdev->qp1_lock);
	gsi = rdev->qp1 ? rdev->qp1->gsi : NULL;
	if (!gsi || !memcmp(gsi->ah->attr.roce.dmac, mac, ETH_ALEN))
		return;
	ah = create_relay_ah(rdev->qp1, mac);
	if (IS_ERR(ah)) {
		bnxt_re_err(&rdev->hw, "QP1 cannot receive at the new MAC address: %pe\n", ah);
		return;
	}
	destroy_relay_ah(gsi->old_ah);
	gsi->old_ah = gsi->ah;
	/* A poll that sees the new handle must see its ID. */
	smp_store_release(&gsi->ah, ah);
}

/* DCB can move RoCE to another DSCP, and connection management has to move with it. */
void bnxt_re_gsi_follow_dscp(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cc_info_tlv info;
	u8 dscp;

	if (bnxt_re_cc_query(&rdev->rcfw, &info))
		return;
	dscp = FIELD_GET(BNXT_RE_TOS_DSCP, info.base.tos);

	guard(mutex)(&rdev->qp1_lock);
	if (rdev->qp1 && dscp != rdev->qp1_dscp && !bnxt_re_qp_set_dscp(rdev->qp1, dscp))
		rdev->qp1_dscp = dscp;
}
