// SPDX-License-Identifier: GPL-2.0
/* Where packets leave QPs for the cable, and find their QP when they arrive */
#include "qp.h"
#include "vnic.h"
#include "wire.h"

#define UDP_PORT_BASE	0xc000
#define PKEY_BASE	0x7fff

static u16 udp_port(u32 qpn, u32 dest_qp)
{
	return UDP_PORT_BASE | ((qpn ^ dest_qp) & ~UDP_PORT_BASE);
}

struct route qp_route(struct qp *qp)
{
	struct route route = {
		.network = qp->network,
		.vlan_tci = qp->vlan_tci,
		.tos = connected_tos(qp),
		.hop_limit = qp->path.hop_limit,
		.flow_label = qp->path.flow_label,
		.udp_port = udp_port(qp->object.id, qp->path.dest_qp),
	};

	memcpy(route.dmac, qp->path.dmac, ETH_ALEN);
	memcpy(route.dgid, qp->path.dgid, GID_BYTES);
	return route;
}

static bool can_receive(const struct qp *qp)
{
	return qp->state >= QP_RTR && qp->state != QP_ERROR;
}

static gboolean is_sniffer(void *key, void *qp, void *unused)
{
	return ((struct qp *)qp)->type == BNXT_RE_QP_RAW && can_receive(qp);
}

static void mirror(struct roce *roce, const struct packet *packet)
{
	struct qp *sniffer = g_hash_table_find(roce->objects[KIND_QP], is_sniffer, NULL);

	if (sniffer && raw_receive(sniffer, packet))
		tally(roce, mirrored_packets)++;
}

/* @packet is NULL for a raw frame that is none. */
static void transmit(struct qp *qp, const struct packet *packet, const u8 *frame, size_t len)
{
	struct roce *roce = qp->object.roce;
	struct nic *arrival = roce->port, *port = roce->nic;

	if (!vnic_owns_address(port, frame))
		port = aggregation_port(roce, qp->home_port);
	if (!port) {
		count_unsent(roce);
		return;
	}
	roce->port = port;
	if (packet)
		count_sent(qp, packet, len);
	roce->port = arrival;
	wire_transmit(port, frame, len);
}

void port_send_frame(struct qp *qp, const u8 *frame, size_t len)
{
	struct packet packet;

	transmit(qp, packet_parse(&packet, frame, len) ? &packet : NULL, frame, len);
}

/* Returns the length of the frame. */
size_t port_send(struct qp *qp, struct packet *packet, u32 sgid)
{
	struct roce *roce = qp->object.roce;
	u8 frame[WIRE_MAX_FRAME];
	size_t len;

	if (!route_add_source(roce, &packet->route, sgid)) {
		count_unsent(roce);
		return 0;
	}
	packet->route.udp_port = udp_port(qp->object.id, packet->dest_qp);
	len = packet_build(packet, frame);
	transmit(qp, packet, frame, len);
	return len;
}

size_t port_send_connected(struct qp *qp, struct packet *packet)
{
	packet->route = qp_route(qp);
	packet->dest_qp = qp->path.dest_qp & PSN_MASK;
	if (packet->op == OP_CNP)
		mark_cnp(qp->object.roce, &packet->route);
	return port_send(qp, packet, qp->path.sgid);
}

/* Returns false if the packet was discarded. */
static bool deliver(struct qp *qp, const struct packet *packet)
{
	if (!can_receive(qp) || (packet->pkey & PKEY_BASE) != PKEY_BASE ||
	    qp->type == BNXT_RE_QP_RAW)
		return false;
	if (qp->type != BNXT_RE_QP_RC)
		return packet->op == OP_DATAGRAM && datagram_receive(qp, packet);
	if (packet->op == OP_DATAGRAM || memcmp(packet->route.sgid, qp->path.dgid, GID_BYTES))
		return false;

	/* A notification is counted, but the model's cable has no rate to lower. */
	if (packet->op == OP_CNP)
		return true;
	if ((packet->route.tos & ECN_BITS) == ECN_CONGESTED && qp->object.roce->cc.base.enable)
		port_send_connected(qp, &(struct packet) { .op = OP_CNP, .flags = PACKET_ONLY });
	if (packet->op >= OP_READ_RESPONSE)
		requester_receive(qp, packet);
	else
		responder_receive(qp, packet);
	return true;
}

static void receive(struct roce *roce, const uint8_t *frame, size_t len, bool looped)
{
	struct packet packet;
	struct qp *qp = NULL;

	if (!packet_parse(&packet, frame, len)) {
		count_damaged(roce);
		return;
	}
	packet.looped = looped;
	if (roce->mirroring)
		mirror(roce, &packet);
	if (gid_is_ours(roce, packet.route.dgid))
		qp = object_find(roce, KIND_QP, packet.dest_qp);
	count_received(roce, qp, &packet, qp && deliver(qp, &packet));
}

void roce_receive(struct nic *nic, const uint8_t *frame, size_t len, bool looped)
{
	struct roce *roce = aggregation_lead(nic) ?: nic->roce;

	if (!roce->initialized ||
	    (roce->lag.mode && !looped && !(roce->lag.active & BIT(nic->function))))
		return;
	roce->port = nic;
	receive(roce, frame, len, looped);
	roce->port = roce->nic;
}
