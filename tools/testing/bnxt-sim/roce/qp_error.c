// SPDX-License-Identifier: GPL-2.0
/* How a QP fails: the error CQE, the counter, the terminal CQEs and the event */
#include "command.h"
#include "qp.h"

#define SETTLE_MS	3000

static const struct {
	enum bnxt_re_send_status status;
	enum bnxt_re_err_stat counter;
} send_errors[] = {
	[REQ_OPCODE] = { BNXT_RE_SEND_LOCAL_QP_OP, BNXT_RE_ERR_LOCAL_QP_OP },
	[REQ_RETRIES] = { BNXT_RE_SEND_RETRIES, BNXT_RE_ERR_RETRIES_EXCEEDED },
	[REQ_RNR_RETRIES] = { BNXT_RE_SEND_RNR_RETRIES, BNXT_RE_ERR_RETRIES_EXCEEDED },
	[REQ_NAK_INVALID] = { BNXT_RE_SEND_REMOTE_INVALID, BNXT_RE_ERR_REMOTE_INVALID },
	[REQ_NAK_ACCESS] = { BNXT_RE_SEND_REMOTE_ACCESS, BNXT_RE_ERR_REMOTE_ACCESS },
	[REQ_NAK_OPERATION] = { BNXT_RE_SEND_REMOTE_OP, BNXT_RE_ERR_REMOTE_OP },
	[REQ_RX_MEMORY] = { BNXT_RE_SEND_LOCAL_PROT, BNXT_RE_ERR_LOCAL_PROT },
	[REQ_TX_MEMORY] = { BNXT_RE_SEND_LOCAL_PROT, BNXT_RE_ERR_LOCAL_PROT },
	[REQ_RESPONSE_LENGTH] = { BNXT_RE_SEND_BAD_RESPONSE, BNXT_RE_ERR_BAD_RESP },
	[REQ_BAD_RESPONSE] = { BNXT_RE_SEND_BAD_RESPONSE, BNXT_RE_ERR_BAD_RESP },
	[REQ_BIND] = { BNXT_RE_SEND_MEM_MGMT, BNXT_RE_ERR_MEM_MGMT },
	[REQ_FAST_REG] = { BNXT_RE_SEND_MEM_MGMT, BNXT_RE_ERR_MEM_MGMT },
	[REQ_INVALIDATE] = { BNXT_RE_SEND_MEM_MGMT, BNXT_RE_ERR_MEM_MGMT },
	[REQ_COMPLETION] = { BNXT_RE_SEND_OK, BNXT_RE_ERR_UNRECOVERABLE },
	[REQ_WQE_FORMAT] = { BNXT_RE_SEND_LOCAL_QP_OP, BNXT_RE_ERR_LOCAL_QP_OP },
	[REQ_BAD_AH] = { BNXT_RE_SEND_LOCAL_QP_OP, BNXT_RE_ERR_LOCAL_QP_OP },
	[REQ_AH_DOMAIN] = { BNXT_RE_SEND_LOCAL_QP_OP, BNXT_RE_ERR_LOCAL_QP_OP },
	[REQ_SERVICE_TYPE] = { BNXT_RE_SEND_LOCAL_QP_OP, BNXT_RE_ERR_LOCAL_QP_OP },
	[REQ_LENGTH] = { BNXT_RE_SEND_LOCAL_LENGTH, BNXT_RE_ERR_LOCAL_QP_OP },
	[REQ_RETRANSMIT_TABLE] = { BNXT_RE_SEND_LOCAL_QP_OP, BNXT_RE_ERR_UNRECOVERABLE },
};

/* The status is for the receive WQE in hand, if there is one. */
static const struct {
	enum nak nak;
	enum bnxt_re_recv_status status;
	enum bnxt_re_err_stat counter;
} receive_errors[] = {
	[RES_TOO_LONG] = { NAK_INVALID, BNXT_RE_RECV_REMOTE_INVALID,
			   BNXT_RE_ERR_RES_EXCEED_MAX },
	[RES_LENGTH] = { NAK_INVALID, BNXT_RE_RECV_REMOTE_INVALID, BNXT_RE_ERR_RES_LENGTH },
	[RES_EXCEEDS_WQE] = { NAK_INVALID, BNXT_RE_RECV_LOCAL_LENGTH,
			      BNXT_RE_ERR_RES_EXCEEDS_WQE },
	[RES_OPCODE] = { NAK_INVALID, BNXT_RE_RECV_REMOTE_INVALID, BNXT_RE_ERR_RES_OPCODE },
	[RES_RX_KEY] = { NAK_ACCESS, BNXT_RE_RECV_LOCAL_ACCESS, BNXT_RE_ERR_RES_RX_RKEY },
	[RES_RX_KEY + 1] = { NAK_ACCESS, BNXT_RE_RECV_LOCAL_ACCESS, BNXT_RE_ERR_RES_RX_DOMAIN },
	[RES_RX_KEY + 2] = { NAK_ACCESS, BNXT_RE_RECV_LOCAL_ACCESS, BNXT_RE_ERR_RES_RX_PERM },
	[RES_RX_KEY + 3] = { NAK_ACCESS, BNXT_RE_RECV_LOCAL_ACCESS, BNXT_RE_ERR_RES_RX_RANGE },
	[RES_TX_KEY] = { NAK_ACCESS, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_TX_RKEY },
	[RES_TX_KEY + 1] = { NAK_ACCESS, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_TX_DOMAIN },
	[RES_TX_KEY + 2] = { NAK_ACCESS, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_TX_PERM },
	[RES_TX_KEY + 3] = { NAK_ACCESS, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_TX_RANGE },
	[RES_IRRQ_FULL] = { NAK_INVALID, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_IRRQ_FULL },
	[RES_UNSUPPORTED] = { NAK_INVALID, BNXT_RE_RECV_REMOTE_INVALID,
			      BNXT_RE_ERR_RES_UNSUPPORTED },
	[RES_UNALIGNED] = { NAK_INVALID, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_UNALIGNED },
	[RES_INVALIDATE] = { NAK_ACCESS, BNXT_RE_RECV_MEM_MGMT, BNXT_RE_ERR_RES_REMOTE_INV },
	[RES_MEMORY] = { NAK_OPERATION, BNXT_RE_RECV_LOCAL_PROT, BNXT_RE_ERR_RES_MEMORY },
	[RES_COMPLETION] = { NAK_OPERATION, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_COMPLETION },
	[RES_WQE_FORMAT] = { NAK_OPERATION, BNXT_RE_RECV_LOCAL_QP_OP,
			     BNXT_RE_ERR_RES_WQE_FORMAT },
	[RES_TX_BUS] = { NAK_OPERATION, BNXT_RE_RECV_FLUSHED, BNXT_RE_ERR_RES_TX_PCI },
	[RES_RX_BUS] = { NAK_OPERATION, BNXT_RE_RECV_LOCAL_ACCESS, BNXT_RE_ERR_RES_RX_PCI },
};

enum nak res_reason_nak(enum res_reason reason)
{
	return receive_errors[reason].nak;
}

static void send_event(struct qp *qp, enum req_reason req, enum res_reason res)
{
	mailbox_event(qp->object.roce, &(struct bnxt_re_creqe) {
		.type = BNXT_RE_EVENT_FIRMWARE,
		.code = BNXT_RE_CODE_QP_ERROR,
		.id = qp->object.id,
		.req_reason = req,
		.resp_reason = res,
	});
}

/* The consumer sized the CQ without this entry in mind, so it never causes an overflow. */
static void post_terminal(struct qp *qp, struct cq *cq)
{
	struct bnxt_re_cqe cqe = {
		.send.qp = qp->handle,
		.send.sq_index = cq == qp->send_cq ? qp->sq.completed : BNXT_RE_CQE_NO_INDEX,
		.send.rq_index = cq == qp->recv_cq && !qp->srq ? qp->rq.consumer :
								 BNXT_RE_CQE_NO_INDEX,
	};

	if (!cq_is_full(cq))
		cq_post(cq, BNXT_RE_CQE_TERMINAL, &cqe, true);
}

void qp_cancel_epilogue(struct qp *qp)
{
	if (!qp->epilogue.pending)
		return;
	g_clear_handle_id(&qp->epilogue.timer, g_source_remove);
	g_queue_remove_all(&qp->send_cq->unsettled, qp);
	g_queue_remove_all(&qp->recv_cq->unsettled, qp);
	qp->epilogue = (struct epilogue) {};
}

/*
 * Firmware reports an error long after the chip wrote the CQE for it, and the
 * stock driver flushes that CQE away if it hears of the error first. As an
 * emulated CPU can be slower than any delay, "hold_qp_errors" makes the report
 * wait until the CQs have been polled. Returns whether it was made.
 */
bool qp_settle(struct qp *qp, bool now)
{
	struct epilogue epilogue = qp->epilogue;

	if (!epilogue.pending || (!now && (qp->send_cq->consumed < epilogue.send_mark ||
					   qp->recv_cq->consumed < epilogue.recv_mark)))
		return false;
	qp_cancel_epilogue(qp);

	/* The provider of rdma-core 56 crashes on a terminal CQE for a QP with an SRQ. */
	if (qp->srq && !qp_is_kernel(qp) && !qp->object.roce->nic->setting[SET_SRQ_TERMINAL]) {
		if (!epilogue.req_reason && !cq_is_full(qp->send_cq))
			sq_complete_error(qp, BNXT_RE_SEND_FLUSHED);
	} else {
		post_terminal(qp, qp->send_cq);
		if (qp->recv_cq != qp->send_cq)
			post_terminal(qp, qp->recv_cq);
	}
	if (epilogue.req_reason || epilogue.res_reason)
		send_event(qp, epilogue.req_reason, epilogue.res_reason);
	/* With no reason, the event says that the last SRQ entry has been reached. */
	if (qp->srq)
		send_event(qp, 0, 0);
	return true;
}

static void settle_late(void *data)
{
	struct qp *qp = data;

	qp->epilogue.timer = 0;
	qp_settle(qp, true);
}

void qp_enter_error(struct qp *qp)
{
	struct bnxt_re_cqe flushed = { .status = BNXT_RE_RECV_FLUSHED };

	if (qp->state == QP_ERROR)
		return;
	qp->state = QP_ERROR;
	requester_stop(qp);
	responses_stop(qp);
	sq_release_held(qp);
	/* The driver flushes an RQ, but can't know of an entry that was taken from an SRQ. */
	if (qp->receive.taken && qp->srq)
		receive_complete(qp, &flushed, false);
	qp->epilogue.pending = true;
}

static void begin_epilogue(struct qp *qp)
{
	bool hold = qp_is_kernel(qp) && qp->object.roce->nic->setting[SET_HOLD_QP_ERRORS];
	struct epilogue *epilogue = &qp->epilogue;

	tally(qp->object.roce, qp_errors)++;
	epilogue->send_mark = qp->send_cq->written;
	epilogue->recv_mark = qp->recv_cq->written;
	if (qp_settle(qp, !hold || qp->send_cq->overflowed || qp->recv_cq->overflowed))
		return;
	g_queue_push_tail(&qp->send_cq->unsettled, qp);
	g_queue_push_tail(&qp->recv_cq->unsettled, qp);
	epilogue->timer = g_timeout_add_once(SETTLE_MS, settle_late, qp);
}

/* The error belongs to the oldest WQE. */
void qp_fail_send(struct qp *qp, enum req_reason reason)
{
	if (qp->state == QP_ERROR)
		return;
	count_error(qp, send_errors[reason].counter);
	qp->epilogue.req_reason = reason;
	/* One CQE may complete earlier WQEs too, but the provider would blame the first of them. */
	if (qp_is_kernel(qp) && send_errors[reason].status)
		qp->sq.holding = false;
	qp_enter_error(qp);
	if (send_errors[reason].status)
		sq_complete_error(qp, send_errors[reason].status);
	begin_epilogue(qp);
}

void qp_fail_receive(struct qp *qp, enum res_reason reason)
{
	struct bnxt_re_cqe cqe = { .status = receive_errors[reason].status };

	if (qp->state == QP_ERROR)
		return;
	count_error(qp, receive_errors[reason].counter);
	qp->epilogue.res_reason = reason;
	sq_release_held(qp);
	if (qp->state == QP_ERROR)
		return;
	if (qp->receive.taken)
		receive_complete(qp, &cqe, false);
	qp_enter_error(qp);
	begin_epilogue(qp);
}
