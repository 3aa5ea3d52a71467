// SPDX-License-Identifier: GPL-2.0
/*
 * "nicctl DEV set destroy_noise 1": news of a queue just before, during and
 * after its destruction. The adapter can't know that a destroy is coming, so it
 * takes the usual step before for a sign: a QP's move to the error state, and
 * for a CQ or an SRQ the end of a QP that uses it.
 */
#include "command.h"
#include "qp.h"
#include "ring.h"

static bool noisy(struct roce *roce)
{
	return roce->nic->setting[SET_DESTROY_NOISE];
}

static struct bnxt_re_creqe error_event(const struct object *object)
{
	struct bnxt_re_creqe event = { .type = BNXT_RE_EVENT_FIRMWARE, .id = object->id };

	if (object->kind == KIND_QP) {
		event.code = BNXT_RE_CODE_QP_ERROR;
		event.req_reason = REQ_RETRIES;
	} else {
		event.code = BNXT_RE_CODE_CQ_ERROR;
		event.cq_reason = CQ_ERROR_SEND_OVERFLOW;
	}
	return event;
}

static void send_error(struct object *object)
{
	struct bnxt_re_creqe event = error_event(object);

	mailbox_event(object->roce, &event);
	tally(object->roce, noise)++;
}

static struct notifier *notifier_of(struct object *queue)
{
	return queue->kind == KIND_CQ ? &((struct cq *)queue)->notifier :
					&((struct srq *)queue)->notifier;
}

static struct bnxt_re_nqe notification(struct object *queue)
{
	bool cq = queue->kind == KIND_CQ;

	tally(queue->roce, noise)++;
	return notifier_entry(queue->roce, notifier_of(queue),
			      cq ? BNXT_RE_EVENT_CQ : BNXT_RE_EVENT_SRQ,
			      cq ? 0 : BNXT_RE_SRQ_LIMIT_REACHED);
}

static void notify(struct object *queue)
{
	struct bnxt_re_nqe entry = notification(queue);

	ring_notify(queue->roce->nic, notifier_of(queue)->ring, &entry);
}

/* A queue that is to live on keeps to its handshake. */
static void notify_if_last_user(struct object *queue, unsigned int uses)
{
	if (queue && queue->users == uses && notifier_of(queue)->enabled)
		notify(queue);
}

void noise_qp_stopped(struct qp *qp)
{
	if (noisy(qp->object.roce) && qp->type == BNXT_RE_QP_RC)
		send_error(&qp->object);
}

static void qp_noise(struct qp *qp)
{
	struct bnxt_re_cqe cqe = { .send.qp = qp->handle };
	unsigned int uses = qp->send_cq == qp->recv_cq ? 2 : 1;

	if (qp_is_kernel(qp) && !cq_is_full(qp->send_cq)) {
		cqe.send.sq_index = BNXT_RE_CQE_NO_INDEX;
		cq_post(qp->send_cq, BNXT_RE_CQE_TERMINAL, &cqe, true);
	}
	notify_if_last_user(&qp->send_cq->object, uses);
	notify_if_last_user(&qp->recv_cq->object, uses);
	notify_if_last_user((struct object *)qp->srq, 1);
}

/* @object is about to go. What is sent now comes before the reply, and the rest after it. */
void noise_destroy(struct command *cmd, struct object *object)
{
	if (!noisy(cmd->roce))
		return;
	if (object->kind != KIND_SRQ) {
		send_error(object);
		cmd->last_word = error_event(object);
	}
	if (object->kind == KIND_QP) {
		qp_noise((struct qp *)object);
		return;
	}
	notify(object);
	cmd->has_straggler = true;
	cmd->straggler_ring = notifier_of(object)->ring;
	cmd->straggler = notification(object);
}
