// SPDX-License-Identifier: GPL-2.0
/* Making and destroying the relay, a hidden UD QP that P4's QP1 needs in order to receive */
#include "gsi.h"

static int create_relay_qp(struct bnxt_re_qp *qp1, struct bnxt_re_gsi *gsi,
			   const struct ib_qp_init_attr *qp1_init)
{
	struct bnxt_re_qp *relay = &gsi->relay;
	struct ib_qp_init_attr init = {
		.qp_type = IB_QPT_UD,
		.send_cq = qp1_init->recv_cq,
		.recv_cq = qp1_init->recv_cq,
		/* The CQ was sized for QP1, and has no entries for the relay's sends. */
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
	err = bnxt_re_qp_setup(relay, &init, NULL);
	if (err)
		return err;

	/* The relay's receives are reported as QP1's, and its sends are never reported. */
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
	ah->attr.grh.dgid = qp1->gid->addr.gid;
	ah->attr.grh.hop_limit = 1;
	memcpy(ah->attr.roce.dmac, mac, ETH_ALEN);
	atomic_inc(&qp1->gid->users);
	err = bnxt_re_ah_setup(ah, qp1->gid, false);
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
int bnxt_re_relay_renew_ah(struct bnxt_re_qp *qp1)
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
	/* QP1 and the relay share these buffers, so neither's ticket alone can release them. */
	u32 ticket = in_use ? BNXT_RE_UNTIL_STOP : BNXT_RE_UNUSED;

	bnxt_re_mem_put(gsi->rdev, gsi->headers, ticket);
	bnxt_re_mem_put(gsi->rdev, gsi->buffers, ticket);
	kvfree(gsi->frames);
	kfree(gsi);
}

int bnxt_re_relay_create(struct bnxt_re_qp *qp1, const struct ib_qp_init_attr *init)
{
	size_t sends = qp1->sq.mask + 1, receives = qp1->rq.layout.max_wr;
	struct bnxt_re_gsi *gsi = kzalloc_obj(*gsi);
	int err = -ENOMEM;

	if (!gsi)
		return -ENOMEM;
	gsi->rdev = qp1->sq.cq->rdev;
	gsi->tos = to_bnxt_re_dev(qp1->ibqp.device)->port_tos;
	gsi->frames = kvcalloc(receives, sizeof(*gsi->frames), GFP_KERNEL);
	gsi->headers = bnxt_re_mem_alloc(gsi->rdev, sends * BNXT_RE_GSI_HEADER_SIZE,
					 BNXT_RE_MEM_BUFFERS);
	gsi->buffers = bnxt_re_mem_alloc(gsi->rdev, receives * BNXT_RE_GSI_FRAME_SIZE,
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
	bnxt_re_qp_teardown(&gsi->relay);
free:
	free_gsi(gsi, false);
	return err;
}

/* The relay follows QP1 in everything but its Q_Key. */
int bnxt_re_relay_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask)
{
	struct ib_qp_attr relay = *attr;

	relay.qkey = BNXT_RE_RELAY_QKEY;
	/* The core wants a port for a UD QP, and none for QP1. */
	if (qp1->gsi->relay.attr.qp_state == IB_QPS_RESET && qp1->attr.qp_state == IB_QPS_INIT)
		mask |= IB_QP_PORT;
	return bnxt_re_qp_change(&qp1->gsi->relay, &relay, mask);
}

/* Call this after QP1's teardown, because polls of QP1 post to the relay. */
void bnxt_re_relay_destroy(struct bnxt_re_gsi *gsi, u32 qp1_ticket)
{
	u32 ticket;

	destroy_relay_ah(gsi->ah);
	ticket = bnxt_re_qp_teardown(&gsi->relay);
	free_gsi(gsi, ticket != BNXT_RE_UNUSED || qp1_ticket != BNXT_RE_UNUSED);
}
