// SPDX-License-Identifier: GPL-2.0
/* Receive queues, shared and not */
#include "command.h"
#include "qp.h"
#include "trace.h"

/* Returns false if DMA has failed. The entry then counts as malformed, though nobody saw it. */
static bool read_entry(const struct rq *rq, u32 index, bool shared, struct receive *receive)
{
	u64 offset = (u64)index * rq->stride * BNXT_RE_SLOT_SIZE;
	/* An RQ's entry needs an SGE, if only an empty one. */
	u32 min = BNXT_RE_HDR_SLOTS + !shared;
	struct bnxt_re_wqe_head head = {};
	bool read = pages_read(&rq->pages, offset, &head, sizeof(head));

	receive->tag = head.tag & BNXT_RE_CQE_TAG;
	receive->filled = 0;
	receive->sgl.count = 0;
	receive->malformed = head.type != BNXT_RE_WQE_RECV || head.slots < min ||
			     head.slots > MAX(rq->stride, min);
	if (receive->malformed)
		return read;
	receive->sgl.count = MIN(head.slots, rq->stride) - BNXT_RE_HDR_SLOTS;
	return pages_read(&rq->pages, offset + BNXT_RE_HDR_SLOTS * BNXT_RE_SLOT_SIZE,
			  receive->sgl.sge, receive->sgl.count * BNXT_RE_SLOT_SIZE);
}

static void produce(struct object *owner, struct rq *rq, const struct doorbell *db, bool kernel)
{
	u32 index = rq->producer.index, depth = rq->producer.depth;
	u32 count = host_index_advance(owner->roce, &rq->producer, db, depth - 1 - rq->available,
				       "queue-overflow");
	struct receive receive;

	rq->available += count;
	for (; count && (kernel || tracing()); count--, index = (index + 1) % depth) {
		if (!read_entry(rq, index, owner->kind == KIND_SRQ, &receive))
			return;
		check(owner->roce->nic, !kernel || !receive.malformed, "wqe-format",
		      "receive entry %u of %s %#x has a bad type or size", index,
		      kind_name(owner->kind), owner->id);
		trace_receive_wqe(owner, index, &receive);
	}
}

/* A process's doorbells are the provider's business, and released ones do ring early. */
static bool rings_too_early(const struct qp *qp)
{
	return qp->state < QP_RTR && qp_is_kernel(qp) &&
	       !qp->object.roce->nic->setting[SET_INIT_DOORBELLS];
}

void rq_doorbell(struct qp *qp, const struct doorbell *db)
{
	struct nic *nic = qp->object.roce->nic;

	if (qp->state != QP_ERROR &&
	    check(nic, !qp->srq, "unknown-object", "QP %#x has no RQ", db->id) &&
	    check(nic, !rings_too_early(qp), "doorbell-state",
		  "the RQ of QP %#x is rung before RTR", db->id))
		produce(&qp->object, &qp->rq, db, qp_is_kernel(qp));
}

static void srq_notify(struct srq *srq)
{
	if (!srq->triggered || !srq->notifier.enabled)
		return;
	srq->triggered = false;
	notifier_send(srq->object.roce, &srq->notifier, BNXT_RE_EVENT_SRQ,
		      BNXT_RE_SRQ_LIMIT_REACHED);
}

void srq_doorbell(struct srq *srq, const struct doorbell *db)
{
	struct roce *roce = srq->object.roce;

	if (db->type == BNXT_RE_DB_SRQ)
		produce(&srq->object, &srq->rq, db, !srq->dpi);
	else if (db->type == BNXT_RE_DB_SRQ_ARM_ENABLE)
		notifier_enable(roce, &srq->notifier, db);
	else if (notifier_accepts_arm(roce, &srq->notifier, db))
		srq->limit = db->index;
	srq_notify(srq);
}

/* Take the next receive WQE into qp->receive. Returns false if there is none. */
bool receive_take(struct qp *qp)
{
	struct srq *srq = qp->srq;
	struct rq *rq = srq ? &srq->rq : &qp->rq;

	if (!rq->available)
		return false;
	read_entry(rq, rq->consumer, srq, &qp->receive);
	rq->consumer = (rq->consumer + 1) % rq->producer.depth;
	rq->available--;
	qp->receive.taken = true;
	qp->receive.domain = qp->domain;

	if (srq) {
		qp->receive.domain.pd = srq->pd;
		if (rq->available < srq->limit) {
			srq->limit = 0;
			srq->triggered = true;
			srq_notify(srq);
		}
	}
	return true;
}

enum res_reason receive_fill(struct qp *qp, const void *data, u32 len)
{
	struct receive *receive = &qp->receive;

	if (receive->malformed)
		return RES_WQE_FORMAT;
	if (receive->filled + len > sgl_length(&receive->sgl))
		return RES_EXCEEDS_WQE;
	if (!sgl_write(&receive->domain, &receive->sgl, receive->filled, data, len))
		return RES_MEMORY;
	receive->filled += len;
	return 0;
}

/* Returns false if the CQ has overflowed. */
bool receive_complete(struct qp *qp, struct bnxt_re_cqe *cqe, bool solicited)
{
	enum bnxt_re_cqe_type type = qp->type == BNXT_RE_QP_RC ? BNXT_RE_CQE_RECV_RC :
				     qp_is_raw(qp) ? BNXT_RE_CQE_RECV_RAW : BNXT_RE_CQE_RECV_UD;

	qp->receive.taken = false;
	cqe->rc.qp = qp->handle;
	cqe->tag |= qp->receive.tag;
	if (qp->srq)
		cqe->flags |= BNXT_RE_CQE_SRQ;
	return cq_post(qp->recv_cq, type, cqe, solicited);
}

bool do_create_srq(struct command *cmd)
{
	const struct bnxt_re_cmd_create_srq *req = &cmd->create_srq;
	struct roce *roce = cmd->roce;
	const struct rq rq = {
		.pages = pages_by_code(roce, "srq", req->root,
				       FIELD_GET(BNXT_RE_RING_LEVELS, req->shape),
				       FIELD_GET(BNXT_RE_RING_PAGE, req->shape)),
		.producer.depth = req->depth,
		.stride = BNXT_RE_STATIC_SLOTS,
	};
	struct notifier notifier;
	struct srq *srq;

	if (!command_check_dpi(cmd, req->dpi) || !command_check_pd(cmd, req->pd) ||
	    !notifier_init(roce, &notifier, req->nq, req->handle) ||
	    !pages_check(&rq.pages, req->depth * rq.stride * BNXT_RE_SLOT_SIZE, PAGES_QUEUE))
		return false;

	srq = command_create(cmd, KIND_SRQ, sizeof(*srq), object_pick_id(roce, KIND_SRQ));
	if (!srq)
		return false;
	srq->rq = rq;
	srq->notifier = notifier;
	srq->pd = req->pd;
	srq->dpi = req->dpi;
	return true;
}

bool do_destroy_srq(struct command *cmd)
{
	struct object *srq = command_object(cmd, KIND_SRQ, cmd->id.id);

	if (!command_may_destroy(cmd, srq))
		return false;
	noise_destroy(cmd, srq);
	object_free(srq);
	return true;
}

bool do_query_srq(struct command *cmd)
{
	struct srq *srq = command_object(cmd, KIND_SRQ, cmd->id.id);
	struct bnxt_re_srq_info info = {};

	if (!srq)
		return false;
	command_side_header(cmd, &info.hdr);
	info.id = srq->object.id;
	info.limit = srq->limit;
	return command_answer(cmd, &info, sizeof(info), sizeof(info));
}
