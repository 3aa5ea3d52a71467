// SPDX-License-Identifier: GPL-2.0
/*
 * Asynchronous events. An event's QP or CQ is looked up as the event arrives, before firmware can
 * reuse the ID. The consumer is called later, from that object's own work item.
 */
#include "diag/errors.h"
#include "events.h"
#include "gsi.h"
#include "hsi/reasons.h"
#include "qplib_fp/fastpath.h"
#include "trace.h"

static enum ib_event_type requester_event(u8 reason)
{
	switch (reason) {
	case BNXT_RE_REQUESTER_WRONG_OPCODE:
	case BNXT_RE_REQUESTER_RETRIES:
	case BNXT_RE_REQUESTER_RNR_RETRIES:
	case BNXT_RE_REQUESTER_NAK_ACCESS:
	case BNXT_RE_REQUESTER_NAK_OPERATION:
	case BNXT_RE_REQUESTER_READ_RESPONSE:
	case BNXT_RE_REQUESTER_BIND:
	case BNXT_RE_REQUESTER_FAST_REG:
	case BNXT_RE_REQUESTER_INVALIDATE:
	case BNXT_RE_REQUESTER_RESEND:
	case BNXT_RE_REQUESTER_AH_DOMAIN:
	case BNXT_RE_REQUESTER_DOORBELL:
	case BNXT_RE_REQUESTER_PSN_RANGE:
		return IB_EVENT_QP_ACCESS_ERR;
	case BNXT_RE_REQUESTER_NAK_INVALID:
	case BNXT_RE_REQUESTER_NAK_RD:
	case BNXT_RE_REQUESTER_READ_LENGTH:
	case BNXT_RE_REQUESTER_WQE_FORMAT:
	case BNXT_RE_REQUESTER_READ_QUEUE:
	case BNXT_RE_REQUESTER_BAD_AH:
	case BNXT_RE_REQUESTER_QP_TYPE:
	case BNXT_RE_REQUESTER_BAD_OPERATION:
		return IB_EVENT_QP_REQ_ERR;
	default:
		return IB_EVENT_QP_FATAL;
	}
}

static enum ib_event_type responder_event(u8 reason)
{
	switch (reason) {
	case BNXT_RE_RESPONDER_TOO_LONG:
	case BNXT_RE_RESPONDER_WRITE_LENGTH:
	case BNXT_RE_RESPONDER_PSN_RETRIES:
	case BNXT_RE_RESPONDER_WRITE_KEY:
	case BNXT_RE_RESPONDER_WRITE_DOMAIN:
	case BNXT_RE_RESPONDER_WRITE_RIGHTS:
	case BNXT_RE_RESPONDER_WRITE_BOUNDS:
	case BNXT_RE_RESPONDER_READ_KEY:
	case BNXT_RE_RESPONDER_READ_DOMAIN:
	case BNXT_RE_RESPONDER_READ_RIGHTS:
	case BNXT_RE_RESPONDER_READ_BOUNDS:
	case BNXT_RE_RESPONDER_MISALIGNED:
	case BNXT_RE_RESPONDER_REPEATED_KEY:
	case BNXT_RE_RESPONDER_READ_QUEUE:
	case BNXT_RE_RESPONDER_REPEATED_PSN:
		return IB_EVENT_QP_ACCESS_ERR;
	case BNXT_RE_RESPONDER_SHORT_BUFFER:
	case BNXT_RE_RESPONDER_OPCODE_ORDER:
	case BNXT_RE_RESPONDER_UNSUPPORTED:
	case BNXT_RE_RESPONDER_INVALIDATE:
	case BNXT_RE_RESPONDER_WQE_FORMAT:
		return IB_EVENT_QP_REQ_ERR;
	default:
		return IB_EVENT_QP_FATAL;
	}
}

static void raise_qp_event(struct ib_qp *ibqp, enum ib_event_type type)
{
	struct ib_event event = { .device = ibqp->device, .element.qp = ibqp, .event = type };

	trace_bnxt_re_async_event(&event, ibqp->qp_num);
	/* QP1 is repaired (gsi_upkeep.c), and the MAD layer would only log it as dead. */
	if (ibqp->event_handler && ibqp->qp_type != IB_QPT_GSI)
		ibqp->event_handler(&event, ibqp->qp_context);
}

static void raise_qp_error(struct bnxt_re_qp *qp)
{
	struct ib_srq *ibsrq = qp->ibqp.srq;
	u8 responder = qp->error.resp_reason;

	bnxt_re_report_qp_error(qp, &qp->error);
	if (ibsrq && ibsrq->event_handler &&
	    (responder == BNXT_RE_RESPONDER_SRQ || responder == BNXT_RE_RESPONDER_SRQ_LOAD)) {
		struct ib_event event = {
			.device = ibsrq->device,
			.element.srq = ibsrq,
			.event = IB_EVENT_SRQ_ERR,
		};

		trace_bnxt_re_async_event(&event, qp->srq->source.id);
		ibsrq->event_handler(&event, ibsrq->srq_context);
	}
	raise_qp_event(&qp->ibqp, responder ? responder_event(responder) :
					      requester_event(qp->error.req_reason));
}

/* This runs in a softirq, which spares each event a switch of tasks. So it must not sleep. */
void bnxt_re_qp_work(struct work_struct *work)
{
	struct bnxt_re_qp *qp = container_of(work, struct bnxt_re_qp, work);

	bnxt_re_qp_flush(qp);
	if (bnxt_re_qp_is_gsi(qp))
		bnxt_re_gsi_check(to_bnxt_re_dev(qp->ibqp.device));

	/*
	 * The bit stays set until the report is done, so that no later error overwrites @qp->error.
	 */
	if (test_bit_acquire(BNXT_RE_QP_DO_ERROR_EVENT, &qp->todo)) {
		raise_qp_error(qp);
		clear_bit_unlock(BNXT_RE_QP_DO_ERROR_EVENT, &qp->todo);
	}
	if (test_and_clear_bit(BNXT_RE_QP_DO_FATAL_EVENT, &qp->todo))
		raise_qp_event(&qp->ibqp, IB_EVENT_QP_FATAL);
	if (test_and_clear_bit(BNXT_RE_QP_DO_LAST_WQE_EVENT, &qp->todo) && qp->srq &&
	    !test_and_set_bit(BNXT_RE_QP_LAST_WQE_REPORTED, &qp->todo))
		raise_qp_event(&qp->ibqp, IB_EVENT_QP_LAST_WQE_REACHED);
}

static void note_qp_error(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *error)
{
	struct bnxt_re_qp *qp;

	guard(spinlock)(&rdev->qps.xa_lock);
	qp = xa_load(&rdev->qps, le32_to_cpu(error->id));
	if (!qp) {
		bnxt_re_report_late_qp_error(rdev, error);
		return;
	}

	if (!error->req_reason && !error->resp_reason) {
		/* No reason: the QP has stopped, and takes no more WQEs from its SRQ, if any. */
		set_bit(qp->srq ? BNXT_RE_QP_DO_LAST_WQE_EVENT : BNXT_RE_QP_DO_FATAL_EVENT,
			&qp->todo);
	} else if (!test_bit(BNXT_RE_QP_DO_ERROR_EVENT, &qp->todo)) {
		qp->error = *error;
		/* Pairs with bnxt_re_qp_work(). */
		smp_mb__before_atomic();
		set_bit(BNXT_RE_QP_DO_ERROR_EVENT, &qp->todo);
	}
	bnxt_re_qp_fail(qp);
}

void bnxt_re_cq_error_work(struct work_struct *work)
{
	struct bnxt_re_cq *cq = container_of(work, struct bnxt_re_cq, error_work);
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(cq->ibcq.device);
	struct ib_event event = {
		.device = cq->ibcq.device,
		.element.cq = &cq->ibcq,
		.event = IB_EVENT_CQ_ERR,
	};

	bnxt_re_report_cq_error(cq, READ_ONCE(cq->error_reason));
	trace_bnxt_re_async_event(&event, cq->source.id);
	if (cq->ibcq.event_handler)
		cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
	/* No command repairs a CQ, and the MAD layer replaces QP1's only on a new device. */
	if (READ_ONCE(cq->serves_qp1) && !bnxt_re_dev_leaving(rdev))
		bnxt_re_request_restart(rdev, "QP1's CQ has failed");
}

static void note_cq_error(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *error)
{
	struct bnxt_re_cq *cq;

	guard(spinlock)(&rdev->cqs.xa_lock);
	cq = xa_load(&rdev->cqs, le32_to_cpu(error->id));
	if (!cq)
		return;
	WRITE_ONCE(cq->error_reason, error->cq_reason);
	queue_work(rdev->func->event_wq, &cq->error_work);
}

/* The command channel calls this for each error event from firmware, with interrupts off. */
void bnxt_re_fw_event(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *event)
{
	if (FIELD_GET(BNXT_RE_EVENT_TYPE, event->type) == BNXT_RE_EVENT_FUNCTION)
		bnxt_re_report_func_error(rdev, event->code);
	else if (event->code == BNXT_RE_CODE_QP_ERROR)
		note_qp_error(rdev, event);
	else
		note_cq_error(rdev, event);
}

/* Raises an event of the device or its port, unless the device isn't registered. */
void bnxt_re_port_event(struct bnxt_re_dev *rdev, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &rdev->ibdev,
		.element.port_num = BNXT_RE_PORT,
		.event = type,
	};

	guard(spinlock_irqsave)(&rdev->event_lock);
	if (rdev->registration != BNXT_RE_REGISTERED)
		return;
	trace_bnxt_re_async_event(&event, BNXT_RE_PORT);
	ib_dispatch_event(&event);
}
