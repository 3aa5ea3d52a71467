// SPDX-License-Identifier: GPL-2.0
/*
 * Asynchronous events. Their object is looked up as they arrive, before firmware
 * can reuse its ID, but consumers are called from the object's own work item.
 */
#include "diag/errors.h"
#include "trace.h"
#include "verbs.h"

/* Firmware's reasons, by the event that they amount to. Any other is fatal. */
#define REQUESTER_ACCESS_ERRORS	(GENMASK(3, 1) | GENMASK(6, 5) | GENMASK(14, 11) | BIT(16) | \
				 BIT(20) | GENMASK(27, 26))
#define REQUESTER_BAD_REQUESTS	(BIT(4) | BIT(7) | BIT(10) | GENMASK(19, 17) | GENMASK(23, 22))
#define RESPONDER_ACCESS_ERRORS	(GENMASK(2, 1) | GENMASK(13, 5) | BIT(16) | BIT(21) | BIT(23) | \
				 BIT(29))
#define RESPONDER_BAD_REQUESTS	(GENMASK(4, 3) | BIT(15) | BIT(17) | BIT(22))
#define RESPONDER_SRQ_ERRORS	(BIT(19) | BIT(25))

static bool is_among(u8 reason, unsigned long reasons)
{
	return reason < BITS_PER_LONG && (reasons & BIT(reason));
}

static enum ib_event_type classify(const struct bnxt_re_creqe *error)
{
	bool responder = error->resp_reason;
	u8 reason = error->resp_reason ?: error->req_reason;

	if (is_among(reason, responder ? RESPONDER_ACCESS_ERRORS : REQUESTER_ACCESS_ERRORS))
		return IB_EVENT_QP_ACCESS_ERR;
	if (is_among(reason, responder ? RESPONDER_BAD_REQUESTS : REQUESTER_BAD_REQUESTS))
		return IB_EVENT_QP_REQ_ERR;
	return IB_EVENT_QP_FATAL;
}

static void raise_qp_event(struct ib_qp *ibqp, enum ib_event_type type)
{
	struct ib_event event = { .device = ibqp->device, .element.qp = ibqp, .event = type };

	trace_bnxt_re_async_event(&event, ibqp->qp_num);
	/* The MAD layer would only log that QP1 is dead, which it isn't for long. */
	if (ibqp->event_handler && ibqp->qp_type != IB_QPT_GSI)
		ibqp->event_handler(&event, ibqp->qp_context);
}

static void raise_qp_error(struct bnxt_re_qp *qp)
{
	struct ib_srq *ibsrq = qp->ibqp.srq;

	bnxt_re_report_qp_error(qp, &qp->error);
	if (ibsrq && ibsrq->event_handler &&
	    is_among(qp->error.resp_reason, RESPONDER_SRQ_ERRORS)) {
		struct ib_event event = {
			.device = ibsrq->device,
			.element.srq = ibsrq,
			.event = IB_EVENT_SRQ_ERR,
		};

		trace_bnxt_re_async_event(&event, qp->srq->source.id);
		ibsrq->event_handler(&event, ibsrq->srq_context);
	}
	raise_qp_event(&qp->ibqp, classify(&qp->error));
}

void bnxt_re_qp_work(struct work_struct *work)
{
	struct bnxt_re_qp *qp = container_of(work, struct bnxt_re_qp, work);

	bnxt_re_qp_flush(qp, true);
	if (bnxt_re_qp_is_gsi(qp))
		bnxt_re_gsi_check(to_bnxt_re_dev(qp->ibqp.device));

	/* The bit stays set meanwhile, which keeps a second error out of @qp->error. */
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

static void qp_error(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *error)
{
	struct bnxt_re_qp *qp;

	guard(spinlock)(&rdev->qps.xa_lock);
	qp = xa_load(&rdev->qps, le32_to_cpu(error->id));
	if (!qp) {
		bnxt_re_report_late_qp_error(rdev, error);
		return;
	}

	if (!error->req_reason && !error->resp_reason) {
		/* With an SRQ, this is how firmware says that it takes no more from it. */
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
	/* No command repairs a CQ, and the MAD layer makes its own only for a new device. */
	if (READ_ONCE(cq->serves_qp1) && !READ_ONCE(rdev->leaving))
		bnxt_re_request_restart(&rdev->hw, "QP1's CQ has failed");
}

static void cq_error(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *error)
{
	struct bnxt_re_cq *cq;

	guard(spinlock)(&rdev->cqs.xa_lock);
	cq = xa_load(&rdev->cqs, le32_to_cpu(error->id));
	if (!cq)
		return;
	WRITE_ONCE(cq->error_reason, error->cq_reason);
	queue_work(rdev->hw.adapter->event_wq, &cq->error_work);
}

/* The command channel's callback */
void bnxt_re_fw_event(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *event)
{
	struct bnxt_re_dev *rdev = container_of(rcfw, struct bnxt_re_dev, rcfw);

	if (!event)
		queue_work(rdev->hw.adapter->event_wq, &rdev->fatal_work);
	else if (FIELD_GET(BNXT_RE_EVENT_TYPE, event->type) == BNXT_RE_EVENT_FUNCTION)
		bnxt_re_report_func_error(rdev, event->code);
	else if (event->code == BNXT_RE_CODE_QP_ERROR)
		qp_error(rdev, event);
	else
		cq_error(rdev, event);
}

/* Raises an event of the device or its port, while there is anyone to hear it. */
void bnxt_re_port_event(struct bnxt_re_dev *rdev, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &rdev->ibdev,
		.element.port_num = BNXT_RE_PORT,
		.event = type,
	};

	guard(spinlock_irqsave)(&rdev->event_lock);
	if (!rdev->registered)
		return;
	trace_bnxt_re_async_event(&event, BNXT_RE_PORT);
	ib_dispatch_event(&event);
}

void bnxt_re_events_init(struct bnxt_re_dev *rdev)
{
	xa_init_flags(&rdev->qps, XA_FLAGS_LOCK_IRQ);
	xa_init_flags(&rdev->cqs, XA_FLAGS_LOCK_IRQ);
	spin_lock_init(&rdev->event_lock);
	INIT_WORK(&rdev->fatal_work, bnxt_re_fatal_work);
	INIT_DELAYED_WORK(&rdev->qp1_upkeep, bnxt_re_gsi_upkeep);
	rdev->port_tos = -1;
}
