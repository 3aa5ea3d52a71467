// SPDX-License-Identifier: GPL-2.0
/* The DSCP, ECN bits and VLAN priority of the packets whose headers the chip writes */
#include "dcb.h"
#include "qp.h"
#include "vnic.h"

#define VLAN_PRIORITY	GENMASK(15, 13)

/* The values of SET_PORT_DSCP_WINS */
enum {
	WINS_NEVER,
	WINS_OVER_ZERO,
	WINS_ALWAYS,
};

static bool takes_port_dscp(const struct qp *qp)
{
	const struct roce *roce = qp->object.roce;
	u32 wins = roce->nic->setting[SET_PORT_DSCP_WINS];

	if (roce->cap[SET_LOSSLESS_QUEUES])
		return !qp->has_class;
	return wins == WINS_ALWAYS || (wins == WINS_OVER_ZERO && !qp->path.traffic_class);
}

/* MODIFY_QP's traffic class is a DSCP, without the two ECN bits. */
u8 connected_tos(const struct qp *qp)
{
	const struct bnxt_re_cc_info *cc = &qp->object.roce->cc.base;
	u8 dscp = takes_port_dscp(qp) ? cc->tos & BNXT_RE_TOS_DSCP : qp->path.traffic_class << 2;

	return dscp | (cc->enable ? cc->tos & ECN_BITS : 0);
}

/* QP1 doesn't follow the port. It keeps to the address handle until it is given a DSCP itself. */
void mark_datagram(const struct qp *qp, struct route *route)
{
	u8 dscp = qp->path.tos & BNXT_RE_TOS_DSCP;

	if (qp->type == BNXT_RE_QP_GSI && dscp)
		route->tos = dscp | (route->tos & ECN_BITS);
}

void mark_cnp(struct roce *roce, struct route *route)
{
	const struct bnxt_re_cc_info *cc = &roce->cc.base;

	route->tos = FIELD_PREP(BNXT_RE_TOS_DSCP, cc->alt_dscp) | congestion_cnp_ecn(roce);
	route->vlan_tci = FIELD_PREP(VLAN_PRIORITY, cc->alt_pcp);
}

/* Tally a packet by the queue that it leaves through. A rule for its DSCP goes before its tag. */
void count_queue(struct roce *roce, const struct packet *packet)
{
	const struct route *route = &packet->route;
	const struct dcb *dcb = roce->port->dcb;
	bool cnp = packet->op == OP_CNP;
	u8 priority = route->tagged || cnp ? FIELD_GET(VLAN_PRIORITY, route->vlan_tci) : 0;
	enum queue_role role;

	/* What loops back, as to the relay of P4's QP1, passes through no queue. */
	if (vnic_owns_address(roce->port, route->dmac))
		return;
	if (route->network != BNXT_RE_NET_ROCE_V1)
		priority = dcb_classify(dcb, FIELD_GET(BNXT_RE_TOS_DSCP, route->tos), priority);
	role = dcb->queue_of[priority]->role;
	if (cnp)
		tally(roce, tx_misplaced_cnps) += role != QUEUE_CNP;
	else if (role != QUEUE_LOSSLESS || !(dcb->pfc >> priority & 1))
		tally(roce, tx_lossy_packets)++;
}
