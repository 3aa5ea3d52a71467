// SPDX-License-Identifier: GPL-2.0
/*
 * "nicctl DEV garbage": entries that no sound adapter writes, and failures without
 * a cause. Each can be told from the real thing. Only the kernel's CQs get any,
 * since a process's are the provider's business.
 */
#include "command.h"
#include "qp.h"
#include "ring.h"

#define MAX_ENTRIES	10000
#define RECV_TYPES	3

static u32 below(struct roce *roce, u32 bound)
{
	return g_rand_int_range(roce->nic->rand, 0, bound);
}

static void scramble(struct roce *roce, void *entry, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)entry)[i] = below(roce, 256);
}

static int by_id(const void *a, const void *b)
{
	return (*(struct object **)a)->id < (*(struct object **)b)->id ? -1 : 1;
}

static void *pick(struct roce *roce, enum kind kind, bool (*suits)(void *object))
{
	g_autoptr(GPtrArray) all = g_hash_table_get_values_as_ptr_array(roce->objects[kind]);

	g_ptr_array_sort(all, by_id);
	for (u32 i = 0, first = all->len ? below(roce, all->len) : 0; i < all->len; i++)
		if (!suits || suits(all->pdata[(first + i) % all->len]))
			return all->pdata[(first + i) % all->len];
	return NULL;
}

/* The host counts on the room, so most of it is left. */
static bool has_room(const struct cq *cq)
{
	return !cq->overflowed && cq->written - cq->consumed < cq->consumer.depth / 4;
}

static bool takes_garbage(void *object)
{
	struct qp *qp = object;

	return qp_is_kernel(qp) && qp->state == QP_RTS && !qp->sq.holding &&
	       has_room(qp->send_cq) && has_room(qp->recv_cq);
}

static bool may_fail(void *object)
{
	return takes_garbage(object) && ((struct qp *)object)->type == BNXT_RE_QP_RC;
}

static u64 false_handle(struct roce *roce, enum kind kind, u64 live)
{
	switch (below(roce, 4)) {
	case 0:
		return roce->gone[kind][below(roce, GONE_KEPT)].handle;
	case 1:
		return UINT64_MAX;
	case 2:
		return live ^ BIT_ULL(63);
	default:
		return BIT_ULL(63) | g_rand_int(roce->nic->rand);
	}
}

/* Beyond the ring, and behind what has completed if it is reduced to the ring's size */
static u16 false_sq_index(const struct sq *sq)
{
	u32 behind = (sq->completed + sq->size - 1) % sq->size;

	return behind + sq->size < BNXT_RE_CQE_NO_INDEX ? behind + sq->size : behind;
}

static bool bad_cqe(struct roce *roce)
{
	struct qp *qp = pick(roce, KIND_QP, takes_garbage);
	enum bnxt_re_cqe_type type = below(roce, FIELD_GET(BNXT_RE_CQE_TYPE, 0xff) + 1);
	struct bnxt_re_cqe cqe;

	if (!qp)
		return false;
	scramble(roce, &cqe, sizeof(cqe));
	switch (below(roce, 4)) {
	case 0:
		memset(&cqe, 0xff, sizeof(cqe));
		type = BNXT_RE_CQE_CUTOFF;
		break;
	case 1:
		cqe.send.qp = false_handle(roce, KIND_QP, qp->handle);
		cqe.rc.qp = cqe.send.qp;
		break;
	case 2:
		type = BNXT_RE_CQE_SEND;
		cqe.status = 0;
		cqe.send.qp = qp->handle;
		cqe.send.sq_index = false_sq_index(&qp->sq);
		break;
	default:
		type = BNXT_RE_CQE_RECV_RC + below(roce, RECV_TYPES);
		cqe.rc.qp = qp->handle;
		cqe.tag |= BNXT_RE_CQE_TAG;
	}
	cqe.type &= ~(BNXT_RE_CQE_TYPE | BNXT_RE_CQE_PHASE);
	return cq_post(type == BNXT_RE_CQE_SEND ? qp->send_cq : qp->recv_cq, type, &cqe, true);
}

/* A QP does fail, but the CQE that says so makes no sense otherwise. */
static bool bad_failure(struct roce *roce)
{
	struct qp *qp = pick(roce, KIND_QP, may_fail);
	struct bnxt_re_cqe cqe;

	if (!qp)
		return false;
	qp_enter_error(qp);
	scramble(roce, &cqe, sizeof(cqe));
	cqe.type = 0;
	cqe.status |= 0x80;
	cqe.send.qp = qp->handle;
	cqe.send.sq_index = false_sq_index(&qp->sq);
	cq_post(qp->send_cq, one_in(roce, 2) ? BNXT_RE_CQE_SEND : BNXT_RE_CQE_TERMINAL, &cqe, true);
	return qp_settle(qp, true);
}

static bool has_receive(void *object)
{
	struct qp *qp = object;

	return may_fail(qp) && (qp->srq ? &qp->srq->rq : &qp->rq)->available;
}

/* A receive completes with more than its buffer can hold. */
static bool overlong_receive(struct roce *roce)
{
	struct qp *qp = pick(roce, KIND_QP, has_receive);

	return qp && receive_take(qp) &&
	       receive_complete(qp, &(struct bnxt_re_cqe) { .rc.length = UINT32_MAX }, true);
}

/* A receive is used up without a CQE, which shows when the next one completes. */
static bool skipped_receive(struct roce *roce)
{
	struct qp *qp = pick(roce, KIND_QP, has_receive);

	if (!qp || !receive_take(qp))
		return false;
	qp->receive.taken = false;
	return true;
}

/* P4's QP1 gets a frame that isn't RoCE. */
static bool foreign_frame(struct roce *roce)
{
	struct qp *qp = object_find(roce, KIND_QP, GSI_QPN);

	return qp && qp_is_raw(qp) && qp->state == QP_RTS && receive_take(qp) &&
	       receive_complete(qp, &(struct bnxt_re_cqe) { .raw.length = ETH_HLEN }, true);
}

static bool fail_unasked(struct qp *qp)
{
	if (qp)
		qp_fail_send(qp, REQ_COMPLETION);
	return qp;
}

static bool qp1_failure(struct roce *roce)
{
	return fail_unasked(object_find(roce, KIND_QP, GSI_QPN));
}

static bool qp1_send_failure(struct roce *roce)
{
	struct qp *qp = object_find(roce, KIND_QP, GSI_QPN);

	if (qp)
		qp->sq.doomed = true;
	return qp;
}

static bool is_relay(void *object)
{
	struct qp *qp = object, *qp1 = object_find(qp->object.roce, KIND_QP, GSI_QPN);

	return qp1 && qp != qp1 && qp->recv_cq == qp1->recv_cq;
}

static bool relay_failure(struct roce *roce)
{
	return fail_unasked(pick(roce, KIND_QP, is_relay));
}

static bool qp1_cq_failure(struct roce *roce)
{
	struct qp *qp = object_find(roce, KIND_QP, GSI_QPN);

	if (qp)
		cq_overflow(qp->recv_cq, CQ_ERROR_RECV_OVERFLOW);
	return qp;
}

static bool bad_notification(struct roce *roce)
{
	struct cq *cq = pick(roce, KIND_CQ, NULL);
	bool srq = one_in(roce, 2);
	struct bnxt_re_nqe entry;
	u64 handle;
	u8 type;

	if (!cq)
		return false;
	scramble(roce, &entry, sizeof(entry));
	type = FIELD_GET(BNXT_RE_EVENT_TYPE, entry.type);
	handle = cq->notifier.handle;
	if (one_in(roce, 2)) {
		handle = false_handle(roce, srq ? KIND_SRQ : KIND_CQ, handle);
		entry.type = srq ? BNXT_RE_EVENT_SRQ : BNXT_RE_EVENT_CQ;
	} else if (type == BNXT_RE_EVENT_CQ || type == BNXT_RE_EVENT_DB_QUEUE || srq) {
		entry.type = BNXT_RE_EVENT_SRQ;
	}
	entry.handle_lo = handle;
	entry.handle_hi = handle >> 32;
	if (one_in(roce, 8))
		memset(&entry, 0xff, sizeof(entry));
	return ring_notify(roce->nic, cq->notifier.ring, &entry);
}

static u32 false_id(struct roce *roce, enum kind kind)
{
	u32 id = one_in(roce, 2) ? roce->gone[kind][below(roce, GONE_KEPT)].id :
				   g_rand_int(roce->nic->rand);

	return object_find(roce, kind, id) || one_in(roce, 4) ? UINT32_MAX : id;
}

static bool bad_event(struct roce *roce)
{
	bool qp = one_in(roce, 2);
	struct bnxt_re_creqe entry;

	scramble(roce, &entry, sizeof(entry));
	/* No opcode is in this range, so the cookie can't be taken for a command's. */
	entry.code |= 0xe0;
	switch (below(roce, 5)) {
	case 0:
		memset(&entry, 0xff, sizeof(entry));
		break;
	case 1:
		entry.type = BNXT_RE_EVENT_FIRMWARE;
		break;
	case 2:
		entry.type = BNXT_RE_EVENT_FUNCTION;
		break;
	case 3:
		entry.type = BNXT_RE_EVENT_FIRMWARE;
		entry.code = qp ? BNXT_RE_CODE_QP_ERROR : BNXT_RE_CODE_CQ_ERROR;
		entry.id = false_id(roce, qp ? KIND_QP : KIND_CQ);
	}
	mailbox_event(roce, &entry);
	return roce->initialized;
}

bool garbage_control(struct nic *nic, int argc, char **argv, GString *out)
{
	static const struct {
		const char *name;
		bool (*write)(struct roce *roce);
	} kinds[] = {
		{ "cqe", bad_cqe },
		{ "failure", bad_failure },
		{ "overlong", overlong_receive },
		{ "skip", skipped_receive },
		{ "frame", foreign_frame },
		{ "qp1", qp1_failure },
		{ "qp1-send", qp1_send_failure },
		{ "relay", relay_failure },
		{ "qp1-cq", qp1_cq_failure },
		{ "notification", bad_notification },
		{ "event", bad_event },
	};
	u64 count;

	if (argc != 2 || !control_number(argv[1], MAX_ENTRIES, &count))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (strcmp(kinds[i].name, argv[0]))
			continue;
		while (count-- && kinds[i].write(nic->roce))
			tally(nic->roce, garbage)++;
		return true;
	}
	return false;
}
