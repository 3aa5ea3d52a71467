// SPDX-License-Identifier: GPL-2.0
/*
 * The RC requester: responses, timeouts and going back.
 *
 * The other end may be an emulated CPU on a busy host. So a timeout is counted
 * in ticks that run only when the model is idle, and waits grow with each retry.
 */
#include "qp.h"

#define TICKS_PER_TIMEOUT	4
#define MIN_TICK_MS		5
#define MAX_BACKOFF_MS		500
#define RNR_FOREVER		7

static unsigned int tick_ms(const struct qp *qp)
{
	return MAX(MIN_TICK_MS, (4096ULL << qp->path.timeout % 32) / 1000000 / TICKS_PER_TIMEOUT);
}

static void go_back(struct qp *qp, enum bnxt_re_err_stat why)
{
	struct requester *req = &qp->req;

	count_recovery(qp, why);
	req->recovering = true;
	req->idle_ticks = 0;
	if (req->retries++ >= qp->path.retries)
		qp_fail_send(qp, REQ_RETRIES);
	else if (!table_seek(qp, req->unacked))
		qp_fail_send(qp, REQ_RETRANSMIT_TABLE);
}

/* Whether the requester has sent something that it still expects an answer to */
static bool awaits_answer(const struct requester *req)
{
	return req->unacked != req->unsent && !req->pause_timer;
}

static gboolean tick(void *data)
{
	struct qp *qp = data;
	struct requester *req = &qp->req;
	unsigned int patience = MIN(TICKS_PER_TIMEOUT << MIN(req->retries, 7),
				    MAX_BACKOFF_MS / tick_ms(qp));

	req->ack_timer = 0;
	if (awaits_answer(req) && req->idle_ticks++ >= MAX(patience, TICKS_PER_TIMEOUT))
		go_back(qp, BNXT_RE_ERR_ACK_TIMEOUTS);
	requester_run(qp);
	return G_SOURCE_REMOVE;
}

void requester_watch(struct qp *qp)
{
	struct requester *req = &qp->req;

	if (!req->ack_timer && qp->path.timeout && awaits_answer(req))
		req->ack_timer = g_timeout_add_full(G_PRIORITY_LOW, tick_ms(qp), tick, qp, NULL);
}

/* Carry on from the oldest unacknowledged packet, which needs no table. */
static void resume_at_oldest(struct qp *qp)
{
	struct requester *req = &qp->req;
	const struct wqe *wqe = g_queue_peek_head(&qp->sq.wqes);

	req->cursor = qp->sq.wqes.head;
	req->offset = wqe && wqe->started ? psn_diff(req->unacked, wqe->psn) : 0;
	req->sending = req->unacked;
}

static void progress(struct qp *qp, u32 unacked)
{
	struct requester *req = &qp->req;

	req->unacked = unacked;
	req->retries = 0;
	req->rnr_retries = 0;
	req->idle_ticks = 0;
	req->recovering = false;
	requester_retire(qp);
	if (qp->state != QP_ERROR && psn_diff(req->sending, unacked) < 0)
		resume_at_oldest(qp);
}

/*
 * Everything before @psn has reached the responder. That completes sends and
 * writes, but a read or an atomic among them has lost its response, and then
 * this returns false.
 */
static bool acknowledge_before(struct qp *qp, u32 psn)
{
	struct requester *req = &qp->req;

	while (qp->state != QP_ERROR && psn_diff(psn, req->unacked) > 0) {
		const struct wqe *wqe = g_queue_peek_head(&qp->sq.wqes);
		u32 end;

		if (!wqe || !wqe->started)
			return false;
		if (op_fetches(wqe->op)) {
			if (!req->recovering)
				go_back(qp, BNXT_RE_ERR_MISSING_RESP);
			return false;
		}
		end = psn_add(wqe->psn, wqe->packets);
		progress(qp, psn_diff(psn, end) < 0 ? psn : end);
	}
	return qp->state != QP_ERROR;
}

static unsigned int rnr_delay_ms(const struct qp *qp, u8 code)
{
	/* From code 2 on, the delay is 20 or 30 us, doubled with every other code. */
	unsigned int step = code ?: 32;
	unsigned int us = step == 1 ? 10 : (step % 2 ? 30 : 20) << (step / 2 - 1);
	unsigned int floor = qp->path.rnr_retries >= RNR_FOREVER ? 1 : 20;

	return MAX(DIV_ROUND_UP(us, 1000), floor << MIN(qp->req.rnr_retries, 5));
}

static void receiver_not_ready(struct qp *qp, u8 code)
{
	struct requester *req = &qp->req;

	/* A copy of the NAK that it is already waiting on */
	if (req->sending == req->unacked)
		return;
	count_recovery(qp, BNXT_RE_ERR_RNR_NAKS);
	if (qp->path.rnr_retries < RNR_FOREVER && req->rnr_retries >= qp->path.rnr_retries) {
		qp_fail_send(qp, REQ_RNR_RETRIES);
		return;
	}
	requester_pause(qp, rnr_delay_ms(qp, code));
	req->rnr_retries = MIN(req->rnr_retries + 1, RNR_FOREVER);
	req->retries = 0;
	req->idle_ticks = 0;
	req->recovering = false;
	resume_at_oldest(qp);
}

static void negative_acknowledge(struct qp *qp, u8 syndrome)
{
	u8 value = syndrome & AETH_VALUE;

	if ((syndrome & AETH_KIND) == AETH_RNR)
		receiver_not_ready(qp, value);
	else if ((syndrome & AETH_KIND) != AETH_NAK || value > NAK_OPERATION)
		qp_fail_send(qp, REQ_BAD_RESPONSE);
	else if (value != NAK_SEQUENCE)
		qp_fail_send(qp, REQ_NAK_INVALID + value - NAK_INVALID);
	else if (!qp->req.recovering)
		go_back(qp, BNXT_RE_ERR_SEQ_NAKS);
}

static enum req_reason store_response(struct qp *qp, const struct packet *packet)
{
	const struct wqe *wqe = g_queue_peek_head(&qp->sq.wqes);
	bool atomic = packet->op == OP_ATOMIC_ACK;
	u32 len = atomic ? sizeof(packet->original) : packet->payload_len;
	u64 done;

	if (!wqe || !op_fetches(wqe->op) || (atomic ? wqe->op == OP_READ : wqe->op != OP_READ))
		return REQ_BAD_RESPONSE;
	done = (u64)psn_diff(packet->psn, wqe->psn) * qp_mtu(qp);
	if (len != MIN(qp_mtu(qp), wqe->length - done))
		return REQ_RESPONSE_LENGTH;
	return sgl_write(&qp->domain, &wqe->sgl, done,
			 atomic ? (const void *)&packet->original : packet->payload, len) ?
	       0 : REQ_RX_MEMORY;
}

void requester_receive(struct qp *qp, const struct packet *packet)
{
	enum req_reason reason;

	if (qp->state < QP_RTS || psn_diff(packet->psn, qp->req.unacked) < 0 ||
	    psn_diff(packet->psn, qp->req.unsent) >= 0)
		return;

	if (packet->op == OP_ACK && (packet->syndrome & AETH_KIND) == AETH_ACK) {
		acknowledge_before(qp, psn_add(packet->psn, 1));
	} else if (acknowledge_before(qp, packet->psn)) {
		if (packet->op == OP_ACK) {
			negative_acknowledge(qp, packet->syndrome);
		} else {
			reason = store_response(qp, packet);
			if (reason)
				qp_fail_send(qp, reason);
			else
				progress(qp, psn_add(packet->psn, 1));
		}
	}
	requester_run(qp);
}
