// SPDX-License-Identifier: GPL-2.0
/* The RC responder: sending its responses in order, and a long read a part at a time */
#include "qp.h"

#define BURST	64

enum res_reason fault_reason(enum fault fault, bool reading)
{
	if (fault == FAULT_NONE)
		return 0;
	if (fault == FAULT_BUS)
		return reading ? RES_TX_BUS : RES_RX_BUS;
	return (reading ? RES_TX_KEY : RES_RX_KEY) + fault - FAULT_KEY;
}

void responses_stop(struct qp *qp)
{
	g_clear_handle_id(&qp->res.source, g_source_remove);
	g_queue_clear_full(&qp->res.responses, g_free);
}

static void refuse(struct qp *qp, u32 psn, enum res_reason reason)
{
	struct packet nak = {
		.op = OP_ACK,
		.flags = PACKET_ONLY,
		.psn = psn,
		.syndrome = AETH_NAK | res_reason_nak(reason),
		.msn = qp->res.msn,
	};

	port_send_connected(qp, &nak);
	qp_fail_receive(qp, reason);
}

/* A read response in the queue holds the address and length of what is still to be sent. */
static void send_oldest(struct qp *qp)
{
	struct packet *response = g_queue_peek_head(&qp->res.responses);
	struct packet packet = *response;
	u8 payload[MAX_PAYLOAD];
	enum fault fault;

	if (packet.op == OP_READ_RESPONSE) {
		packet.payload = payload;
		packet.payload_len = MIN(qp_mtu(qp), packet.length);
		fault = key_read(&qp->domain, packet.key, packet.addr, payload, packet.payload_len,
				 BNXT_RE_ACCESS_REMOTE_READ);
		if (fault) {
			refuse(qp, packet.psn, fault_reason(fault, true));
			return;
		}
		response->flags = 0;
		response->psn = psn_add(packet.psn, 1);
		response->addr += packet.payload_len;
		response->length -= packet.payload_len;
		if (!response->length)
			packet.flags |= PACKET_LAST;
	}
	if (packet.flags & PACKET_LAST)
		g_free(g_queue_pop_head(&qp->res.responses));
	port_send_connected(qp, &packet);
}

static void send_burst(struct qp *qp);

static void send_more(void *data)
{
	struct qp *qp = data;

	qp->res.source = 0;
	send_burst(qp);
}

static void send_burst(struct qp *qp)
{
	for (int i = 0; i < BURST && qp->res.responses.length; i++)
		send_oldest(qp);
	if (qp->res.responses.length)
		qp->res.source = g_idle_add_once(send_more, qp);
}

static void respond(struct qp *qp, struct packet *response)
{
	response->msn = qp->res.msn;
	g_queue_push_tail(&qp->res.responses, g_memdup2(response, sizeof(*response)));
	if (!qp->res.source)
		send_burst(qp);
}

void respond_ack(struct qp *qp, u32 psn, u8 syndrome)
{
	respond(qp, &(struct packet) {
		.op = OP_ACK,
		.flags = PACKET_ONLY,
		.psn = psn,
		.syndrome = syndrome,
	});
}

void respond_atomic(struct qp *qp, u32 psn, u64 original)
{
	respond(qp, &(struct packet) {
		.op = OP_ATOMIC_ACK,
		.flags = PACKET_ONLY,
		.psn = psn,
		.syndrome = AETH_NO_CREDITS,
		.original = original,
	});
}

void respond_read(struct qp *qp, const struct packet *request)
{
	respond(qp, &(struct packet) {
		.op = OP_READ_RESPONSE,
		.flags = PACKET_FIRST,
		.psn = request->psn,
		.syndrome = AETH_NO_CREDITS,
		.addr = request->addr,
		.key = request->key,
		.length = request->length,
	});
}

/* Earlier requests get their answers before the QP fails. */
void respond_error(struct qp *qp, u32 psn, enum res_reason reason)
{
	while (qp->res.responses.length)
		send_oldest(qp);
	if (qp->state != QP_ERROR)
		refuse(qp, psn, reason);
}

unsigned int responses_fetching(struct qp *qp)
{
	unsigned int count = 0;

	for (GList *link = qp->res.responses.head; link; link = link->next)
		count += ((struct packet *)link->data)->op != OP_ACK;
	return count;
}

/* The requester has gone back to @psn, and will ask for all that follows again. */
void responses_drop_from(struct qp *qp, u32 psn)
{
	struct packet *response;

	while ((response = g_queue_peek_tail(&qp->res.responses)) &&
	       psn_diff(psn_add(response->psn, qp_packets(qp, response->length)), psn) > 0)
		g_free(g_queue_pop_tail(&qp->res.responses));
}
