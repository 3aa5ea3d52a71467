// SPDX-License-Identifier: GPL-2.0
/*
 * P4's posting verbs, for the sake of its datagram QPs.
 *
 * Its QP1 is a raw Ethernet queue. We write the headers of what it sends. What
 * it receives lands in our own buffers, and as we know the consumer's buffer
 * only by its DMA address, the chip has to copy: we send the network header and
 * the MAD to ourselves through a hidden UD QP, the relay.
 */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/udp.h>
#include <linux/unaligned.h>
#include <net/ip.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pack.h>

#include "gsi.h"
#include "qplib_fp/wc.h"

/* The chip stalls after 0x400000 datagrams without a modify. */
#define STALL_MARGIN		0x380000
#define STALL_RETRY		0x1000
#define UDP_SOURCE_PORT		0x8cd1
/* The chip puts this much in front of a frame that it loops back. */
#define LOOPBACK_PREFIX		4
/* The relay's own GRH is of no use. It lands in the frame's buffer, behind the longest frame. */
#define SCRATCH_OFFSET		(BNXT_RE_GSI_FRAME_SIZE - IB_GRH_BYTES)

static void watch_for_stall(struct bnxt_re_qp *qp)
{
	if (qp->sq.head - qp->stall_mark < STALL_MARGIN)
		return;
	qp->stall_mark = qp->sq.head;
	queue_work(qp->sq.cq->rdev->func->event_wq, &qp->modify_work);
}

/* The modify that prevents a stall has failed, so ask for another after STALL_RETRY more sends. */
void bnxt_re_p4_retry_stall_modify(struct bnxt_re_qp *qp)
{
	guard(spinlock_irqsave)(&qp->sq.lock);
	qp->stall_mark = qp->sq.head - STALL_MARGIN + STALL_RETRY;
}

/* Later chips mark QP1's IP packets with the port's TOS by themselves. */
static u8 qp1_tos(const struct bnxt_re_gsi *gsi, const struct bnxt_re_ah *ah)
{
	int tos = READ_ONCE(gsi->tos);

	return tos < 0 || ah->network == BNXT_RE_NET_ROCE_V1 ? ah->attr.grh.traffic_class : tos;
}

static void fill_network_header(struct ib_ud_header *hdr, const struct bnxt_re_ah *ah, u8 tos)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(&ah->attr);

	if (ah->network != BNXT_RE_NET_IPV4) {
		hdr->grh.traffic_class = tos;
		hdr->grh.flow_label = cpu_to_be32(grh->flow_label);
		hdr->grh.hop_limit = grh->hop_limit;
		hdr->grh.source_gid = ah->gid->addr.gid;
		hdr->grh.destination_gid = grh->dgid;
		return;
	}
	hdr->ip4.tos = tos;
	hdr->ip4.frag_off = htons(IP_DF);
	hdr->ip4.ttl = grh->hop_limit;
	hdr->ip4.saddr = get_unaligned((__be32 *)&ah->gid->addr.gid.raw[12]);
	hdr->ip4.daddr = get_unaligned((__be32 *)&grh->dgid.raw[12]);
	hdr->ip4.check = ib_ud_ip4_csum(hdr);
}

static int qp1_write_headers(struct bnxt_re_qp *qp, const struct ib_ud_wr *wr, u32 payload,
			     void *buf)
{
	const struct bnxt_re_ah *ah = to_bnxt_re_ah(wr->ah);
	bool v1 = ah->network == BNXT_RE_NET_ROCE_V1, v4 = ah->network == BNXT_RE_NET_IPV4;
	__be16 protocol = htons(v1 ? ETH_P_IBOE : v4 ? ETH_P_IP : ETH_P_IPV6);
	bool tagged = ah->gid->addr.vlan < VLAN_N_VID;
	struct ib_ud_header hdr;

	ib_ud_header_init(payload, false, true, tagged, v1, v1 ? 0 : v4 ? 4 : 6, !v1, false, &hdr);
	memcpy(hdr.eth.dmac_h, ah->attr.roce.dmac, sizeof(hdr.eth.dmac_h));
	memcpy(hdr.eth.dmac_l, ah->attr.roce.dmac + 4, sizeof(hdr.eth.dmac_l));
	memcpy(hdr.eth.smac_h, ah->gid->addr.smac, sizeof(hdr.eth.smac_h));
	memcpy(hdr.eth.smac_l, ah->gid->addr.smac + 2, sizeof(hdr.eth.smac_l));
	if (tagged) {
		hdr.vlan.tag = htons(ah->gid->addr.vlan |
				     rdma_ah_get_sl(&ah->attr) << VLAN_PRIO_SHIFT);
		hdr.vlan.type = protocol;
	} else {
		hdr.eth.type = protocol;
	}
	fill_network_header(&hdr, ah, qp1_tos(qp->gsi, ah));
	hdr.udp.sport = htons(UDP_SOURCE_PORT);
	hdr.udp.dport = htons(ROCE_V2_UDP_DPORT);

	hdr.bth.solicited_event = !!(wr->wr.send_flags & IB_SEND_SOLICITED);
	hdr.bth.pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	hdr.bth.destination_qpn = cpu_to_be32(wr->remote_qpn);
	hdr.bth.psn = cpu_to_be32(qp->psn);
	hdr.deth.qkey = cpu_to_be32(IB_QP1_QKEY);
	hdr.deth.source_qpn = IB_QP1;
	return ib_ud_header_pack(&hdr, buf);
}

static int qp1_send_frame(struct bnxt_re_qp *qp, const struct ib_send_wr *wr)
{
	size_t offset = (qp->sq.head & qp->sq.mask) * BNXT_RE_GSI_HEADER_SIZE;
	const struct bnxt_re_buf *headers = &qp->gsi->headers->data;
	struct ib_sge sges[BNXT_RE_STATIC_SGES];
	const struct ib_send_wr *bad_wr;
	struct ib_ud_wr raw;
	u64 payload = 0;

	if (wr->opcode != IB_WR_SEND || (wr->send_flags & IB_SEND_INLINE) ||
	    (u32)wr->num_sge >= ARRAY_SIZE(sges))
		return -EINVAL;
	for (int i = 0; i < wr->num_sge; i++) {
		sges[i + 1] = wr->sg_list[i];
		payload += wr->sg_list[i].length;
	}
	/* The driver adds no padding, so the payload must need none. */
	if (payload > IB_MGMT_MAD_SIZE || !IS_ALIGNED(payload, 4))
		return -EINVAL;
	/* The header's buffer is free only if the queue isn't full. */
	if (bnxt_re_wq_full(&qp->sq))
		return -ENOMEM;

	sges[0] = (struct ib_sge) {
		.addr = bnxt_re_buf_dma(headers, offset),
		.length = qp1_write_headers(qp, ud_wr(wr), payload,
					    bnxt_re_buf_at(headers, offset)),
		.lkey = BNXT_RE_RESERVED_LKEY,
	};
	raw = *ud_wr(wr);
	raw.wr.next = NULL;
	raw.wr.sg_list = sges;
	raw.wr.num_sge++;
	return bnxt_re_sq_post(qp, &raw.wr, &bad_wr);
}

int bnxt_re_p4_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			 const struct ib_send_wr **bad_wr)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err = 0;

	guard(spinlock_irqsave)(&qp->sq.lock);
	if (qp->type != BNXT_RE_QP_RC)
		watch_for_stall(qp);
	if (!qp->gsi || qp->sq.mode != BNXT_RE_WQ_OPEN)
		return bnxt_re_sq_post(qp, wr, bad_wr);

	while (wr && !(err = qp1_send_frame(qp, wr)))
		wr = wr->next;
	if (err)
		*bad_wr = wr;
	return err;
}

/* There are no more frames than the RQ can hold, so this can't fail. */
static void qp1_post_frame(struct bnxt_re_qp *qp, u32 index)
{
	struct ib_sge sge = {
		.addr = bnxt_re_buf_dma(&qp->gsi->buffers->data, index * BNXT_RE_GSI_FRAME_SIZE),
		.length = BNXT_RE_GSI_FRAME_SIZE,
		.lkey = BNXT_RE_RESERVED_LKEY,
	};
	struct ib_recv_wr raw = { .wr_id = index, .sg_list = &sge, .num_sge = 1 };
	const struct ib_recv_wr *bad_wr;

	bnxt_re_rq_post(qp, &raw, &bad_wr);
}

static int qp1_receive_frame(struct bnxt_re_qp *qp, const struct ib_recv_wr *wr)
{
	u32 frames = qp->rq.layout.max_wr;
	struct bnxt_re_gsi *gsi = qp->gsi;

	if (wr->num_sge != 1 || wr->sg_list->length < IB_GRH_BYTES + IB_MGMT_MAD_SIZE)
		return -EINVAL;
	for (u32 i = 0; i < frames; i++) {
		u32 index = (gsi->next_frame + i) % frames;
		struct bnxt_re_frame *frame = &gsi->frames[index];

		/* Pairs with relay_deliver(). */
		if (smp_load_acquire(&frame->posted))
			continue;
		frame->wr_id = wr->wr_id;
		frame->sge = *wr->sg_list;
		frame->posted = true;
		gsi->next_frame = index + 1;
		qp1_post_frame(qp, index);
		return 0;
	}
	return -ENOMEM;
}

int bnxt_re_p4_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err = 0;

	guard(spinlock_irqsave)(&qp->rq.lock);
	if (!qp->gsi || qp->rq.mode == BNXT_RE_WQ_CLOSED)
		return bnxt_re_rq_post(qp, wr, bad_wr);

	while (wr && !(err = qp1_receive_frame(qp, wr)))
		wr = wr->next;
	if (err)
		*bad_wr = wr;
	return err;
}

/* The CQE doesn't name the RoCE version, but only version 2 has checksums. */
static enum bnxt_re_network frame_network(const struct bnxt_re_cqe *cqe)
{
	const u32 checksums = BNXT_RE_RAW_IP_CSUM | BNXT_RE_RAW_L4_CSUM;
	u32 flags = le32_to_cpu(cqe->raw.flags2);

	if ((flags & checksums) != checksums)
		return BNXT_RE_NET_ROCE_V1;
	return flags & BNXT_RE_RAW_IPV6 ? BNXT_RE_NET_IPV6 : BNXT_RE_NET_IPV4;
}

/* The CQE doesn't say whether there is a loopback prefix, so look for a RoCE frame behind one. */
static bool frame_is_looped_back(struct bnxt_re_gsi *gsi, const void *frame, u32 ip_size)
{
	const struct ethhdr *eth = frame + LOOPBACK_PREFIX;
	const struct udphdr *udp = (const void *)(eth + 1) + ip_size;

	if (ether_addr_equal_unaligned(frame, gsi->rdev->netdev->dev_addr))
		return false;
	if (eth->h_proto == htons(ETH_P_IP) || eth->h_proto == htons(ETH_P_IPV6))
		return udp->dest == htons(ROCE_V2_UDP_DPORT);
	return eth->h_proto == htons(ETH_P_IBOE);
}

/*
 * Has the relay copy a frame into the consumer's buffer, by sending it to itself. @from is the
 * network header and the MAD. An IPv4 header goes to the end of the GRH's 40 bytes.
 */
static int relay_post(struct bnxt_re_gsi *gsi, u32 index, struct ib_sge *from)
{
	struct bnxt_re_frame *frame = &gsi->frames[index];
	struct bnxt_re_qp *qp = &gsi->relay;
	struct ib_sge to[BNXT_RE_RELAY_SGES] = {
		{
			.addr = bnxt_re_buf_dma(&gsi->buffers->data,
						index * BNXT_RE_GSI_FRAME_SIZE + SCRATCH_OFFSET),
			.length = IB_GRH_BYTES,
			.lkey = BNXT_RE_RESERVED_LKEY,
		}, {
			.addr = frame->sge.addr + IB_GRH_BYTES - from[0].length,
			.length = from[0].length + from[1].length,
			.lkey = frame->sge.lkey,
		},
	};
	struct ib_recv_wr recv = { .wr_id = index, .sg_list = to, .num_sge = ARRAY_SIZE(to) };
	struct ib_ud_wr send = {
		.wr = { .opcode = IB_WR_SEND, .sg_list = from, .num_sge = BNXT_RE_RELAY_SGES },
		.remote_qpn = qp->ibqp.qp_num,
		.remote_qkey = BNXT_RE_RELAY_QKEY,
	};
	const struct ib_recv_wr *bad_recv;
	const struct ib_send_wr *bad_send;

	/* Only polls of QP1's receive CQ post here, so what is checked stays true. */
	if (READ_ONCE(qp->sq.mode) != BNXT_RE_WQ_OPEN || bnxt_re_wq_full(&qp->sq) ||
	    bnxt_re_wq_full(&qp->rq))
		return -ENOMEM;

	scoped_guard(spinlock, &qp->rq.lock)
		if (bnxt_re_rq_post(qp, &recv, &bad_recv))
			return -EIO;

	guard(spinlock)(&qp->sq.lock);
	watch_for_stall(qp);
	send.ah = &gsi->ah->ibah;
	/* If the relay has just failed, its repair takes the frame back. */
	bnxt_re_sq_post(qp, &send.wr, &bad_send);
	return 0;
}

static int relay_frame(struct bnxt_re_qp *qp1, const struct bnxt_re_cqe *cqe, struct ib_wc *wc)
{
	struct bnxt_re_gsi *gsi = qp1->gsi;
	u32 index = wc->wr_id;
	const void *buf = bnxt_re_buf_at(&gsi->buffers->data, index * BNXT_RE_GSI_FRAME_SIZE);
	dma_addr_t dma = bnxt_re_buf_dma(&gsi->buffers->data, index * BNXT_RE_GSI_FRAME_SIZE);
	enum bnxt_re_network network = frame_network(cqe);
	u32 ip_size = network == BNXT_RE_NET_IPV4 ? IB_IP4_BYTES : IB_GRH_BYTES;
	u32 eth = frame_is_looped_back(gsi, buf, ip_size) ? LOOPBACK_PREFIX : 0;
	u32 mad = eth + ETH_HLEN + ip_size + IB_BTH_BYTES + IB_DETH_BYTES +
		  (network == BNXT_RE_NET_ROCE_V1 ? 0 : IB_UDP_BYTES);
	struct ib_sge from[BNXT_RE_RELAY_SGES] = {
		{ .addr = dma + eth + ETH_HLEN, .length = ip_size, .lkey = BNXT_RE_RESERVED_LKEY },
		{ .addr = dma + mad, .length = IB_MGMT_MAD_SIZE, .lkey = BNXT_RE_RESERVED_LKEY },
	};

	if (le16_get_bits(cqe->raw.flags, BNXT_RE_RAW_PROTOCOL) != BNXT_RE_RAW_PROTOCOL_ROCE)
		return -EPROTO;

	/* The CQE's own length can't be relied on. */
	wc->byte_len = IB_GRH_BYTES + IB_MGMT_MAD_SIZE;
	wc->src_qp = get_unaligned_be24(buf + mad - 3);
	wc->wc_flags = BNXT_RE_DATAGRAM_WC_FLAGS;
	memcpy(wc->smac, buf + eth + ETH_ALEN, ETH_ALEN);
	wc->network_hdr_type = bnxt_re_network_type(network);
	if ((le32_to_cpu(cqe->raw.flags2) & BNXT_RE_RAW_HAS_VLAN) &&
	    le16_to_cpu(cqe->raw.vlan_tpid) == ETH_P_8021Q)
		bnxt_re_wc_set_vlan(gsi->rdev, wc, le16_to_cpu(cqe->raw.vlan_tci));

	wc->wr_id = gsi->frames[index].wr_id;
	gsi->frames[index].wc = *wc;
	return relay_post(gsi, index, from);
}

static void relay_deliver(struct bnxt_re_qp *relay, struct ib_wc *wc)
{
	struct bnxt_re_frame *frame = &relay->gsi->frames[wc->wr_id];

	/* The relay's send was unsignalled, to save a CQE. Its arrival shows that it is done. */
	if (bnxt_re_wq_pending(&relay->sq))
		bnxt_re_wq_retire(&relay->sq, 1);
	*wc = frame->wc;
	/* Pairs with qp1_receive_frame(). */
	smp_store_release(&frame->posted, false);
}

/*
 * A receive of QP1 or of its relay has gone well, as @wc, and been retired.
 * Returns whether the consumer is to get @wc.
 */
bool bnxt_re_p4_received(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe, struct ib_wc *wc)
{
	u32 index = wc->wr_id;

	if (qp == &qp->gsi->relay) {
		relay_deliver(qp, wc);
		return true;
	}
	/* The MAD layer never reposts a failed receive, so drop the frame and reuse the buffer. */
	if (relay_frame(qp, cqe, wc)) {
		guard(spinlock)(&qp->rq.lock);
		qp1_post_frame(qp, index);
	}
	return false;
}

/* Puts every receive that the consumer has posted on QP1's RQ, which has been rewound. */
void bnxt_re_p4_repost_frames(struct bnxt_re_qp *qp1)
{
	for (u32 i = 0; i < qp1->rq.layout.max_wr; i++)
		if (qp1->gsi->frames[i].posted)
			qp1_post_frame(qp1, i);
}

void bnxt_re_p4_rewind_frames(struct bnxt_re_qp *qp1)
{
	for (u32 i = 0; i < qp1->rq.layout.max_wr; i++)
		qp1->gsi->frames[i].posted = false;
}
