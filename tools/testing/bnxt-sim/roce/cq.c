// SPDX-License-Identifier: GPL-2.0
/* Completion queues */
#include "command.h"
#include "qp.h"
#include "ring.h"

static bool ring_pages(struct roce *roce, struct pages *pages, u64 root, u32 shape, u32 depth)
{
	struct bnxt_re_cqe first;

	*pages = pages_by_code(roce, "cq", root, FIELD_GET(BNXT_RE_RING_LEVELS, shape),
			       FIELD_GET(BNXT_RE_RING_PAGE, shape));
	return check(roce->nic, depth >= 2 && depth <= MAX_CQ_DEPTH + (gen(roce) == CHIP_P7),
		     "queue-size", "a CQ of %u entries", depth) &&
	       pages_check(pages, (u64)depth * sizeof(first), PAGES_QUEUE) &&
	       pages_read(pages, 0, &first, sizeof(first)) &&
	       check(roce->nic, !(first.type & BNXT_RE_CQE_PHASE), "ring-not-zeroed",
		     "a new CQ has a valid entry");
}

static void start_ring(struct cq *cq, const struct pages *pages, u32 depth)
{
	cq->pages = *pages;
	cq->consumer = (struct host_index) { .depth = depth };
	cq->producer = 0;
	cq->phase = true;
	cq->consumed = cq->written;
}

bool do_create_cq(struct command *cmd)
{
	const struct bnxt_re_cmd_create_cq *req = &cmd->create_cq;
	bool coalesce = req->hdr.flags & BNXT_RE_CQ_COALESCE;
	struct roce *roce = cmd->roce;
	struct notifier notifier;
	struct pages pages;
	struct cq *cq;

	if (!check(roce->nic, coalesce ? roce->cap[SET_CQ_COALESCING] : !req->coalescing,
		   "capability", "coalescing without the capability or the flag") ||
	    !command_check_dpi(cmd, req->dpi) ||
	    !notifier_init(roce, &notifier, req->nq, req->handle) ||
	    !ring_pages(roce, &pages, req->root, req->shape, req->depth))
		return false;

	cq = command_create(cmd, KIND_CQ, sizeof(*cq), object_pick_id(roce, KIND_CQ));
	if (!cq)
		return false;
	cq->notifier = notifier;
	cq->dpi = req->dpi;
	start_ring(cq, &pages, req->depth);
	tally(roce, last_cq_coalescing) = req->coalescing;
	tally(roce, last_cq_nq) = req->nq;
	return true;
}

bool do_destroy_cq(struct command *cmd)
{
	struct cq *cq = command_object(cmd, KIND_CQ, cmd->id.id);
	struct roce *roce = cmd->roce;

	if (!cq || !command_may_destroy(cmd, &cq->object))
		return false;

	if (cq->arm && cq->notifier.enabled && roce->nic->setting[SET_LATE_NOTIFY] &&
	    one_in(roce, 2)) {
		cmd->has_straggler = true;
		cmd->straggler_ring = cq->notifier.ring;
		cmd->straggler = notifier_entry(roce, &cq->notifier, BNXT_RE_EVENT_CQ, 0);
	}
	noise_destroy(cmd, &cq->object);
	cmd->reply.notifications = cq->notifier.sent;
	object_free(&cq->object);
	return true;
}

void cq_release(struct cq *cq)
{
	g_queue_clear(&cq->unsettled);
}

/* An arm covers entries that were already there, as it says how far the consumer has come. */
static void notify(struct cq *cq)
{
	u64 wanted = cq->arm == ARM_ALL ? cq->written : cq->solicited;

	if (!cq->arm || !cq->notifier.enabled || wanted <= cq->consumed)
		return;
	cq->arm = ARM_NONE;
	notifier_send(cq->object.roce, &cq->notifier, BNXT_RE_EVENT_CQ, 0);
}

static void write_entry(struct cq *cq, enum bnxt_re_cqe_type type, struct bnxt_re_cqe *cqe)
{
	u64 addr;

	cqe->type |= FIELD_PREP(BNXT_RE_CQE_TYPE, type) | cq->phase;
	if (pages_address(&cq->pages, (u64)cq->producer * sizeof(*cqe), &addr))
		dma_publish(cq->object.roce->nic, addr, cqe, sizeof(*cqe),
			    offsetof(struct bnxt_re_cqe, type), "cq");
	cq->written++;
	if (++cq->producer == cq->consumer.depth) {
		cq->producer = 0;
		cq->phase = !cq->phase;
	}
}

bool cq_is_full(const struct cq *cq)
{
	return cq->overflowed || cq->written - cq->consumed >= cq->consumer.depth - 1;
}

void cq_overflow(struct cq *cq, u8 reason)
{
	if (!cq->overflowed)
		mailbox_event(cq->object.roce, &(struct bnxt_re_creqe) {
			.type = BNXT_RE_EVENT_FIRMWARE,
			.code = BNXT_RE_CODE_CQ_ERROR,
			.id = cq->object.id,
			.cq_reason = reason,
		});
	cq->overflowed = true;
}

/* Returns false if the entry was lost, which the CQ doesn't recover from. */
bool cq_post(struct cq *cq, enum bnxt_re_cqe_type type, struct bnxt_re_cqe *cqe, bool solicited)
{
	struct roce *roce = cq->object.roce;

	if (cq_is_full(cq)) {
		cq_overflow(cq, type == BNXT_RE_CQE_SEND ? CQ_ERROR_SEND_OVERFLOW :
							   CQ_ERROR_RECV_OVERFLOW);
		return false;
	}

	write_entry(cq, type, cqe);
	tally(roce, cqes)++;
	if (solicited || cqe->status)
		cq->solicited = cq->written;
	notify(cq);
	return true;
}

/* The cut-off entry always fits, in the place that is otherwise kept spare. */
bool do_resize_cq(struct command *cmd)
{
	const struct bnxt_re_cmd_resize_cq *req = &cmd->resize_cq;
	u32 depth = FIELD_GET(BNXT_RE_RESIZE_DEPTH, req->shape);
	struct cq *cq = command_object(cmd, KIND_CQ, req->id);
	struct bnxt_re_cqe cutoff = {};
	struct pages pages;

	if (!cq || !ring_pages(cmd->roce, &pages, req->root, req->shape, depth))
		return false;
	if (cq->resizing || cq->overflowed)
		return command_refuse(cmd, BNXT_RE_STATUS_FAILED);

	if (gen(cmd->roce) == CHIP_P7)
		cq->resize_toggle = (cq->resize_toggle + 1) % 4;
	cutoff.type = FIELD_PREP(BNXT_RE_CQE_RESIZE_TOGGLE, cq->resize_toggle);
	write_entry(cq, BNXT_RE_CQE_CUTOFF, &cutoff);
	start_ring(cq, &pages, depth);
	cq->resizing = true;
	return true;
}

/* The epoch runs on across a resize, so the acknowledgment says where the new ring's begins. */
static void acknowledge_cutoff(struct cq *cq, const struct doorbell *db)
{
	if (!check(cq->object.roce->nic, cq->resizing && db->toggle == cq->resize_toggle,
		   "cutoff-ack", "CQ %#x has no cut-off entry with toggle %u", cq->object.id,
		   db->toggle))
		return;
	cq->resizing = false;
	cq->consumer.epoch = db->epoch;
}

static void consume(struct cq *cq, const struct doorbell *db)
{
	/* Until the acknowledgment, indices are those of the old ring. */
	if (!cq->resizing)
		cq->consumed += host_index_advance(cq->object.roce, &cq->consumer, db,
						   cq->written - cq->consumed, "cq-consumer");
	for (GList *link = cq->unsettled.head; link;)
		link = qp_settle(link->data, false) ? cq->unsettled.head : link->next;
}

void cq_doorbell(struct cq *cq, const struct doorbell *db)
{
	struct roce *roce = cq->object.roce;

	switch (db->type) {
	case BNXT_RE_DB_CQ_ARM_ENABLE:
		notifier_enable(roce, &cq->notifier, db);
		break;
	case BNXT_RE_DB_CQ_CUTOFF_ACK:
		acknowledge_cutoff(cq, db);
		break;
	case BNXT_RE_DB_CQ:
		consume(cq, db);
		break;
	default:
		consume(cq, db);
		if (notifier_accepts_arm(roce, &cq->notifier, db))
			cq->arm = MAX(cq->arm, db->type == BNXT_RE_DB_CQ_ARM_ALL ? ARM_ALL :
										   ARM_SOLICITED);
	}
	notify(cq);
}

/* One for each CQ, on its NQ */
void cq_doorbell_queue_event(struct roce *roce)
{
	const struct bnxt_re_nqe event = { .type = BNXT_RE_EVENT_DB_QUEUE };
	GHashTableIter iter;
	void *cq;

	g_hash_table_iter_init(&iter, roce->objects[KIND_CQ]);
	while (g_hash_table_iter_next(&iter, NULL, &cq))
		ring_notify(roce->nic, ((struct cq *)cq)->notifier.ring, &event);
}
