// SPDX-License-Identifier: GPL-2.0
/* The RC requester: from WQEs to packets */
#include "qp.h"

/* Packets that may be unacknowledged, and how often an acknowledgment is asked for */
#define WINDOW		64
#define ACK_EVERY	16
/* Time that an idle rate limiter saves up, since timers tick in milliseconds */
#define BURST_US	2000

void requester_set_psn(struct qp *qp, u32 psn)
{
	qp->req.unacked = psn;
	qp->req.sending = psn;
	qp->req.unsent = psn;
	qp->req.next_psn = psn;
}

void requester_stop(struct qp *qp)
{
	g_clear_handle_id(&qp->req.ack_timer, g_source_remove);
	g_clear_handle_id(&qp->req.pause_timer, g_source_remove);
	qp->req.cursor = NULL;
}

static void resume(void *data)
{
	struct qp *qp = data;

	qp->req.pause_timer = 0;
	requester_run(qp);
}

void requester_pause(struct qp *qp, unsigned int ms)
{
	g_clear_handle_id(&qp->req.pause_timer, g_source_remove);
	qp->req.pause_timer = g_timeout_add_once(ms, resume, qp);
}

static void limit_rate(struct qp *qp, size_t bytes)
{
	struct requester *req = &qp->req;
	int64_t now;

	if (!qp->rate_limit)
		return;
	now = g_get_monotonic_time();
	req->earliest_us = MAX(req->earliest_us, now - BURST_US) + bytes * 8000 / qp->rate_limit;
	if (req->earliest_us > now)
		requester_pause(qp, DIV_ROUND_UP(req->earliest_us - now, 1000));
}

static bool must_wait(struct qp *qp, const struct wqe *wqe)
{
	bool oldest = wqe == qp->sq.wqes.head->data;

	if (qp->state != QP_RTS)
		return true;
	/* An earlier WQE may yet need the key for a retransmission. */
	if (wqe->head.flags & BNXT_RE_WQE_FENCE || wqe->head.type == BNXT_RE_WQE_LOCAL_INV)
		return !oldest;
	if (wqe->head.flags & BNXT_RE_WQE_READ_FENCE && qp->req.reads)
		return true;
	return op_fetches(wqe->op) && qp->req.reads >= MAX(1, qp->path.orrq_entries - 1);
}

/* Check a WQE's memory, and carry out a local operation. */
static enum req_reason prepare(struct qp *qp, const struct wqe *wqe)
{
	const struct domain *domain = &qp->domain;

	switch (wqe->head.type) {
	case BNXT_RE_WQE_LOCAL_INV:
		return key_invalidate(domain, wqe->head.key, false) ? 0 : REQ_INVALIDATE;
	case BNXT_RE_WQE_FAST_REG:
		return qp->flags & BNXT_RE_QP_FAST_REG &&
		       key_fast_register(domain, &wqe->head, &wqe->ext) ? 0 : REQ_FAST_REG;
	case BNXT_RE_WQE_BIND:
		return key_bind(domain, &wqe->head, &wqe->ext) ? 0 : REQ_BIND;
	case BNXT_RE_WQE_CMP_SWAP:
	case BNXT_RE_WQE_FETCH_ADD:
		if (gen(domain->roce) == CHIP_P4)
			return REQ_OPCODE;
		G_GNUC_FALLTHROUGH;
	case BNXT_RE_WQE_READ:
		return sgl_check(domain, &wqe->sgl, BNXT_RE_ACCESS_LOCAL_WRITE) ? 0 : REQ_RX_MEMORY;
	default:
		return wqe->head.flags & BNXT_RE_WQE_INLINE ||
		       sgl_check(domain, &wqe->sgl, ACCESS_LOCAL_READ) ? 0 : REQ_TX_MEMORY;
	}
}

static bool start(struct qp *qp, struct wqe *wqe)
{
	struct requester *req = &qp->req;

	if (must_wait(qp, wqe))
		return false;
	wqe->flaw = wqe->flaw ?: prepare(qp, wqe);
	if (wqe->flaw)
		return false;

	/* The chip keeps a note of each read in host memory. */
	if (op_fetches(wqe->op))
		dma_write(qp->object.roce->nic, qp->orrq + req->reads++ * BNXT_RE_READ_ENTRY_SIZE,
			  &wqe->head, sizeof(wqe->head), "outbound read queue");
	wqe->started = true;
	req->sending = wqe->psn;
	return true;
}

/* Returns how many PSNs the request takes. */
static u32 build_fetch(struct qp *qp, const struct wqe *wqe, struct packet *packet)
{
	u64 done = (u64)qp->req.offset * qp_mtu(qp);

	packet->flags = PACKET_ONLY;
	if (wqe->op == OP_READ) {
		packet->addr = wqe->ext.rdma.addr + done;
		packet->key = wqe->ext.rdma.key;
		packet->length = wqe->length - done;
		return wqe->packets - qp->req.offset;
	}

	packet->addr = wqe->head.atomic_addr;
	packet->key = wqe->head.key;
	packet->swap = wqe->ext.atomic.swap;
	if (wqe->op == OP_CMP_SWAP)
		packet->compare = wqe->ext.atomic.compare;
	/* The provider puts the addend in one field and the stock driver in the other. */
	else if (qp_is_kernel(qp) && !packet->swap)
		packet->swap = wqe->ext.atomic.compare;
	return 1;
}

static bool build_data(struct qp *qp, const struct wqe *wqe, struct packet *packet, u8 *payload)
{
	u64 done = (u64)qp->req.offset * qp_mtu(qp);
	u8 type = wqe->head.type;

	if (!qp->req.offset)
		packet->flags |= PACKET_FIRST;
	if (qp->req.offset + 1 == wqe->packets) {
		packet->flags |= PACKET_LAST;
		if (type == BNXT_RE_WQE_SEND_IMM || type == BNXT_RE_WQE_WRITE_IMM)
			packet->flags |= PACKET_IMMEDIATE;
		if (type == BNXT_RE_WQE_SEND_INV)
			packet->flags |= PACKET_INVALIDATE;
		packet->solicited = wqe->head.flags & BNXT_RE_WQE_SOLICIT &&
				    type != BNXT_RE_WQE_WRITE;
	}
	packet->addr = wqe->ext.rdma.addr;
	packet->key = wqe->ext.rdma.key;
	packet->length = wqe->length;
	packet->immediate = wqe->head.key;
	packet->payload = payload;
	packet->payload_len = MIN(qp_mtu(qp), wqe->length - done);
	return sq_payload(qp, wqe, done, payload, packet->payload_len);
}

static bool send_next(struct qp *qp, struct wqe *wqe)
{
	struct requester *req = &qp->req;
	struct packet packet = { .op = wqe->op, .psn = req->sending };
	u8 payload[MAX_PAYLOAD];
	u32 psns = 1;

	if (op_fetches(wqe->op)) {
		psns = build_fetch(qp, wqe, &packet);
	} else if (!build_data(qp, wqe, &packet, payload)) {
		wqe->flaw = REQ_TX_MEMORY;
		return false;
	}
	packet.ack_request = packet.flags & PACKET_LAST || !(packet.psn % ACK_EVERY);
	limit_rate(qp, port_send_connected(qp, &packet));

	if (psn_diff(req->sending, req->unsent) < 0)
		tally(qp->object.roce, retransmits)++;
	req->offset += psns;
	req->sending = psn_add(req->sending, psns);
	if (psn_diff(req->sending, req->unsent) > 0)
		req->unsent = req->sending;
	return true;
}

/* Returns whether anything was done. */
static bool step(struct qp *qp)
{
	struct requester *req = &qp->req;
	struct wqe *wqe = req->cursor ? req->cursor->data : NULL;

	if (!wqe || req->pause_timer || (wqe->started ? wqe->flaw : !start(qp, wqe)))
		return false;
	if (req->offset < wqe->packets &&
	    (psn_diff(req->sending, req->unacked) >= WINDOW || !send_next(qp, wqe)))
		return false;
	if (req->offset >= wqe->packets) {
		req->cursor = req->cursor->next;
		req->offset = 0;
	}
	return true;
}

/* Complete what has been acknowledged. A flaw is reported when all before it is done. */
void requester_retire(struct qp *qp)
{
	struct wqe *wqe;

	while (qp->state != QP_ERROR && (wqe = g_queue_peek_head(&qp->sq.wqes))) {
		if (wqe->flaw) {
			qp_fail_send(qp, wqe->flaw);
			return;
		}
		if (!wqe->started || psn_diff(qp->req.unacked, psn_add(wqe->psn, wqe->packets)) < 0)
			return;
		qp->req.reads -= op_fetches(wqe->op);
		sq_complete(qp);
	}
}

void requester_run(struct qp *qp)
{
	do
		requester_retire(qp);
	while (qp->state != QP_ERROR && step(qp));
	requester_retire(qp);
	if (qp->state != QP_ERROR)
		requester_watch(qp);
}
