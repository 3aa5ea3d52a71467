// SPDX-License-Identifier: GPL-2.0
/* UD and GSI QPs, and raw ones, whose frames the host builds and takes whole */
#include "qp.h"
#include "wire.h"

#define GSI_QKEY		0x80010000
#define QKEY_USE_OWN		BIT(31)
#define IPV4_HEADER_BYTES	20
#define VLAN_TAG_BYTES		4
/* P4 leaves an internal header in front of a frame that it looped back. */
#define LOOPBACK_PREFIX		4

static enum req_reason send_raw(struct qp *qp, const struct wqe *wqe)
{
	bool seal = wqe->head.key & BNXT_RE_RAW_ICRC;
	size_t len = wqe->length + (seal ? ICRC_BYTES : 0);
	u8 frame[WIRE_MAX_FRAME];

	if (len < ETH_HLEN || len > sizeof(frame))
		return REQ_LENGTH;
	if (!sq_payload(qp, wqe, 0, frame, wqe->length))
		return REQ_TX_MEMORY;
	if (qp->type == BNXT_RE_QP_RAW_GSI || seal)
		check(qp->object.roce->nic, seal && packet_seal(frame, len), "raw-frame",
		      "QP1's frames need the ICRC flag, and headers with the right length");
	port_send_frame(qp, frame, len);
	return 0;
}

static enum req_reason send_datagram(struct qp *qp, const struct wqe *wqe)
{
	const struct ah *ah = object_find(qp->object.roce, KIND_AH,
					  wqe->ext.ud.ah & BNXT_RE_AH_MASK);
	u8 payload[MAX_PAYLOAD];
	struct packet packet = {
		.op = OP_DATAGRAM,
		.flags = PACKET_ONLY,
		.solicited = wqe->head.flags & BNXT_RE_WQE_SOLICIT,
		.dest_qp = wqe->ext.ud.qpn & BNXT_RE_QPN_MASK,
		.psn = wqe->psn,
		.qkey = wqe->head.qkey & QKEY_USE_OWN ? qp->qkey : wqe->head.qkey,
		.src_qp = qp->object.id,
		.immediate = wqe->head.key,
		.payload = payload,
		.payload_len = wqe->length,
	};

	if (!ah)
		return REQ_BAD_AH;
	if (ah->pd != qp->domain.pd && qp->type != BNXT_RE_QP_GSI)
		return REQ_AH_DOMAIN;
	if (wqe->length > qp_mtu(qp))
		return REQ_LENGTH;
	if (!sq_payload(qp, wqe, 0, payload, wqe->length))
		return REQ_TX_MEMORY;

	if (wqe->head.type == BNXT_RE_WQE_SEND_IMM)
		packet.flags |= PACKET_IMMEDIATE;
	packet.route = ah->route;
	mark_datagram(qp, &packet.route);
	port_send(qp, &packet, ah->sgid);
	return 0;
}

/* P4 stops after so many WQEs, until the QP is modified from RTS to RTS. */
static bool stalled(struct qp *qp)
{
	struct roce *roce = qp->object.roce;
	u32 limit = roce->nic->setting[SET_UD_STALL_AFTER];

	if (!limit || qp->sq.since_modify < limit)
		return false;
	tally(roce, ud_stalls)++;
	return true;
}

void datagram_run(struct qp *qp)
{
	const struct wqe *wqe;

	while (qp->state == QP_RTS && (wqe = g_queue_peek_head(&qp->sq.wqes)) && !stalled(qp)) {
		enum req_reason reason = qp->sq.doomed ? REQ_BAD_AH : wqe->flaw;

		if (!reason)
			reason = qp_is_raw(qp) ? send_raw(qp, wqe) : send_datagram(qp, wqe);
		qp->sq.since_modify++;
		if (reason)
			qp_fail_send(qp, reason);
		else
			sq_complete(qp);
	}
}

static bool deliver(struct qp *qp, const struct packet *packet, const u8 *data, u32 len,
		    struct bnxt_re_cqe *cqe)
{
	enum res_reason reason;

	if (!receive_take(qp)) {
		count_ext(qp, BNXT_RE_EXT_RX_NO_BUFFER, 1);
		return false;
	}
	reason = receive_fill(qp, data, len);
	if (!reason && !receive_complete(qp, cqe, packet->solicited))
		reason = RES_COMPLETION;
	if (reason)
		qp_fail_receive(qp, reason);
	return true;
}

/* The frame comes without its VLAN tag, which goes into the CQE. */
bool raw_receive(struct qp *qp, const struct packet *packet)
{
	const struct route *route = &packet->route;
	size_t rest = 2 * ETH_ALEN + (route->tagged ? VLAN_TAG_BYTES : 0);
	size_t len = packet->looped && qp->type == BNXT_RE_QP_RAW_GSI ? LOOPBACK_PREFIX : 0;
	u8 data[LOOPBACK_PREFIX + WIRE_MAX_FRAME];
	struct bnxt_re_cqe cqe = {
		.raw.flags = FIELD_PREP(BNXT_RE_RAW_PROTOCOL, BNXT_RE_RAW_PROTOCOL_ROCE),
	};

	memset(data, 0, len);
	memcpy(data + len, packet->frame, 2 * ETH_ALEN);
	len += 2 * ETH_ALEN;
	memcpy(data + len, packet->frame + rest, packet->frame_len - rest);
	len += packet->frame_len - rest;

	cqe.raw.length = len;
	if (route->network != BNXT_RE_NET_ROCE_V1)
		cqe.raw.flags2 |= BNXT_RE_RAW_IP_CSUM | BNXT_RE_RAW_L4_CSUM;
	if (route->network == BNXT_RE_NET_IPV6)
		cqe.raw.flags2 |= BNXT_RE_RAW_IPV6;
	if (route->tagged) {
		cqe.raw.flags2 |= BNXT_RE_RAW_HAS_VLAN;
		cqe.raw.vlan_tci = route->vlan_tci;
		cqe.raw.vlan_tpid = ETH_P_8021Q;
	}
	return deliver(qp, packet, data, len, &cqe);
}

/* Returns false if the datagram was dropped. */
bool datagram_receive(struct qp *qp, const struct packet *packet)
{
	const struct route *route = &packet->route;
	size_t header = route->network == BNXT_RE_NET_IPV4 ? IPV4_HEADER_BYTES : GRH_BYTES;
	struct roce *roce = qp->object.roce;
	u8 data[GRH_BYTES + MAX_PAYLOAD];
	struct bnxt_re_cqe cqe = {
		.ud.length = GRH_BYTES + packet->payload_len,
		.ud.vlan_tci = route->vlan_tci,
		.ud.imm = packet->immediate,
		.ud.src_qp_lo = packet->src_qp,
		.flags = (route->tagged ? BNXT_RE_CQE_HAS_VLAN : 0) |
			 (packet->flags & PACKET_IMMEDIATE ? BNXT_RE_CQE_IMM : 0),
		.tag = FIELD_PREP(BNXT_RE_CQE_SRC_QP_HI, packet->src_qp >> 16),
	};

	if (packet->qkey != (qp->object.id == GSI_QPN ? GSI_QKEY : qp->qkey))
		return false;
	if (qp_is_raw(qp))
		return raw_receive(qp, packet);

	/* An IPv4 header goes at the end of the space for a GRH. */
	memset(data, 0, GRH_BYTES);
	memcpy(data + GRH_BYTES - header, packet->network_header, header);
	memcpy(data + GRH_BYTES, packet->payload, packet->payload_len);
	if (gen(roce) != CHIP_P4 || roce->nic->setting[SET_UD_HEADER_INFO]) {
		cqe.flags |= FIELD_PREP(BNXT_RE_CQE_NETWORK, route->network);
		memcpy(cqe.ud.smac, route->smac, ETH_ALEN);
	}
	return deliver(qp, packet, data, cqe.ud.length, &cqe);
}
