// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Making, resizing, arming and destroying CQs, and moving through their rings */
#include <unistd.h>

#include "abi.h"
#include "qp.h"

#define CUT_OFF_PATIENCE_NS	(2 * NSEC_PER_SEC)
#define CUT_OFF_NAP_US		100

static struct bnxt_re_context *context_of(struct bnxt_re_cq *cq)
{
	return to_context(cq->verbs.cq.context);
}

static void cq_set_edge(struct bnxt_re_cq *cq)
{
	u32 until_doorbell = cq->returned + cq->ring.batch - bnxt_re_cq_consumed(cq);

	cq->edge = cq->next + min(until_doorbell, cq->ring.depth - bnxt_re_cq_index(cq));
}

/* Every doorbell of a CQ also tells the chip how far the ring has been read. */
static void cq_ring_as(struct bnxt_re_cq *cq, enum bnxt_re_db_type type, u32 toggle)
{
	/* Finish reading the CQEs before the chip may overwrite them. */
	udma_from_device_barrier();
	bnxt_re_ring_as(&cq->db, type, bnxt_re_cq_index(cq), toggle);
	cq->returned = bnxt_re_cq_consumed(cq);
	cq_set_edge(cq);
}

void bnxt_re_cq_return_entries(struct bnxt_re_cq *cq)
{
	if (cq->returned != bnxt_re_cq_consumed(cq))
		cq_ring_as(cq, BNXT_RE_DB_CQ, 0);
}

void bnxt_re_cq_pass_edge(struct bnxt_re_cq *cq)
{
	if (bnxt_re_cq_index(cq) == cq->ring.depth) {
		cq->next = cq->ring.memory.start;
		cq->lap_start += cq->ring.depth;
		cq->phase ^= BNXT_RE_CQE_PHASE;
		cq->db.word ^= BNXT_RE_DB_EPOCH;
	}
	if (bnxt_re_cq_consumed(cq) - cq->returned == cq->ring.batch)
		bnxt_re_cq_return_entries(cq);
	else
		cq_set_edge(cq);
}

static struct bnxt_re_cqe *ring_entry(const struct bnxt_re_cq_ring *ring, u32 index, u32 phase)
{
	struct bnxt_re_cqe *cqe = (struct bnxt_re_cqe *)ring->memory.start + index;

	if ((bnxt_re_cqe_summary(cqe) ^ phase) & BNXT_RE_CQE_PHASE)
		return NULL;
	/* The chip writes the phase last. */
	udma_from_device_barrier();
	return cqe;
}

/* Returns the CQE that is so far @ahead of the next, if the chip has written it. */
struct bnxt_re_cqe *bnxt_re_cq_peek(struct bnxt_re_cq *cq, u32 ahead)
{
	u32 index = bnxt_re_cq_index(cq) + ahead, depth = cq->ring.depth;

	if (ahead >= depth)
		return NULL;
	if (index < depth)
		return ring_entry(&cq->ring, index, cq->phase);
	return ring_entry(&cq->ring, index - depth, cq->phase ^ BNXT_RE_CQE_PHASE);
}

/* Returns how many CQEs the chip has ever written. No CQE is looked at twice. */
u64 bnxt_re_cq_written(struct bnxt_re_cq *cq)
{
	u64 consumed = bnxt_re_cq_consumed(cq);

	cq->written = max(cq->written, consumed);
	while (bnxt_re_cq_peek(cq, cq->written - consumed))
		cq->written++;
	return cq->written;
}

static void cqe_scrub(struct bnxt_re_cqe *cqe, struct bnxt_re_qp *qp)
{
	bool receive = bnxt_re_cqe_is_receive(cqe);
	__le64 *handle = receive ? &cqe->rc.qp : &cqe->send.qp;
	u64 wr_id;

	if (bnxt_re_handle_qp(*handle) != qp)
		return;
	*handle = 0;
	if (receive && qp->srq)
		bnxt_re_srq_complete(qp->srq, bnxt_re_cqe_tag(cqe), &wr_id);
}

/* Voids the CQEs of a QP that has been reset or destroyed. */
void bnxt_re_cq_scrub(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp)
{
	struct bnxt_re_cqe *cqe;
	u32 i;

	bnxt_re_lock(&cq->lock);
	for (i = cq->backlog_next; i < cq->backlog_count; i++)
		cqe_scrub(&cq->backlog[i], qp);
	for (i = 0; (cqe = bnxt_re_cq_peek(cq, i)); i++)
		cqe_scrub(cqe, qp);
	for (i = 0; i < cq->new_ring.depth; i++) {
		cqe = ring_entry(&cq->new_ring, i, BNXT_RE_CQE_PHASE);
		if (!cqe)
			break;
		cqe_scrub(cqe, qp);
	}
	bnxt_re_unlock(&cq->lock);
}

int bnxt_re_req_notify_cq(struct ibv_cq *ibcq, int solicited_only)
{
	struct bnxt_re_cq *cq = to_cq(ibcq);

	bnxt_re_lock(&cq->lock);
	cq_ring_as(cq, solicited_only ? BNXT_RE_DB_CQ_ARM_SOLICITED : BNXT_RE_DB_CQ_ARM_ALL,
		   bnxt_re_toggle(cq->toggle));
	bnxt_re_unlock(&cq->lock);
	return 0;
}

/* How many entries to ask the kernel for. Twice as many let most polls go without a doorbell. */
static u32 entries_with_spares(const struct bnxt_re_context *ctx, u32 cqes)
{
	return 2 * (u64)cqes < ctx->attr.max_cqe ? 2 * cqes : cqes;
}

static int ring_alloc(struct bnxt_re_cq_ring *ring, struct bnxt_re_context *ctx, struct ibv_pd *pd,
		      u32 cqes)
{
	u32 entries = entries_with_spares(ctx, cqes);

	if (!cqes || cqes > ctx->attr.max_cqe)
		return EINVAL;
	ring->depth = bnxt_re_ring_depth(ctx, entries, ctx->attr.max_cqe);
	ring->tight = entries == cqes;
	ring->batch = ring->tight ? (cqes + 1) / 2 : cqes;
	return bnxt_re_memory_alloc(&ring->memory, ctx, pd, BNXT_RE_RING_CQ,
				    ring->depth * sizeof(struct bnxt_re_cqe));
}

static void cq_enter_ring(struct bnxt_re_cq *cq)
{
	cq->next = cq->ring.memory.start;
	cq->phase = BNXT_RE_CQE_PHASE;
	cq->returned = cq->lap_start;
	cq_set_edge(cq);
}

static void cq_free(struct bnxt_re_cq *cq)
{
	if (cq->toggle)
		bnxt_re_unmap(cq->db.ctx, cq->toggle);
	bnxt_re_memory_free(&cq->new_ring.memory);
	bnxt_re_memory_free(&cq->ring.memory);
	free(cq->backlog);
	free(cq);
}

static int cq_create_in_kernel(struct bnxt_re_cq *cq, struct bnxt_re_context *ctx,
			       const struct ibv_cq_init_attr_ex *attr)
{
	struct cq_cmd cmd = { .cq_va = (uintptr_t)cq->next, .cq_handle = (uintptr_t)cq };
	struct cq_cmd_resp resp = {};
	int err;

	err = ibv_cmd_create_cq(&ctx->verbs.context, entries_with_spares(ctx, attr->cqe),
				attr->channel, attr->comp_vector, &cq->verbs.cq, &cmd.ibv_cmd,
				sizeof(cmd), &resp.ibv_resp, sizeof(resp));
	if (err)
		return err;
	/* The spare entries are ours, and not there for the program to fill. */
	cq->verbs.cq.cqe = attr->cqe;
	bnxt_re_doorbell_init(&cq->db, ctx, BNXT_RE_DB_CQ, resp.cqid);
	if (resp.comp_mask & BNXT_RE_CQ_TOGGLE_PAGE_SUPPORT)
		err = bnxt_re_map_toggle(ctx, BNXT_RE_CQ_TOGGLE_MEM, resp.cqid, &cq->toggle);
	if (err)
		ibv_cmd_destroy_cq(&cq->verbs.cq);
	return err;
}

static struct bnxt_re_cq *cq_create(struct bnxt_re_context *ctx,
				    const struct ibv_cq_init_attr_ex *attr, struct ibv_pd *parent,
				    bool needs_lock)
{
	struct bnxt_re_cq *cq = calloc(1, sizeof(*cq));
	int err;

	if (!cq)
		return NULL;
	cq->lock.needed = needs_lock;
	pthread_mutex_init(&cq->flush_lock, NULL);
	list_head_init(&cq->flushing);

	err = ring_alloc(&cq->ring, ctx, parent, attr->cqe) ?: bnxt_re_need_doorbells(ctx);
	if (!err) {
		cq_enter_ring(cq);
		err = cq_create_in_kernel(cq, ctx, attr);
	}
	if (!err)
		return cq;
	cq_free(cq);
	return fail_with(err);
}

struct ibv_cq *bnxt_re_create_cq(struct ibv_context *ibctx, int cqes,
				 struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = cqes,
		.channel = channel,
		.comp_vector = vector,
	};
	struct bnxt_re_cq *cq = cq_create(to_context(ibctx), &attr, NULL, true);

	return cq ? &cq->verbs.cq : NULL;
}

struct ibv_cq_ex *bnxt_re_create_cq_ex(struct ibv_context *ibctx, struct ibv_cq_init_attr_ex *attr)
{
	u32 flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
	bool shared = !(flags & IBV_CREATE_CQ_ATTR_SINGLE_THREADED);
	struct ibv_pd *parent = NULL;
	struct bnxt_re_cq *cq;

	if (!check_comp_mask(attr->comp_mask,
			     IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD) ||
	    !check_comp_mask(attr->wc_flags, IBV_WC_STANDARD_FLAGS) ||
	    !check_comp_mask(flags, IBV_CREATE_CQ_ATTR_SINGLE_THREADED))
		return fail_with(EOPNOTSUPP);
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD) {
		parent = attr->parent_domain;
		if (!bnxt_re_is_parent_domain(parent) || parent->context != ibctx)
			return fail_with(EINVAL);
	}

	cq = cq_create(to_context(ibctx), attr, parent, shared && bnxt_re_needs_locks(parent));
	if (!cq)
		return NULL;
	bnxt_re_cq_set_ex_ops(&cq->verbs.cq_ex);
	return &cq->verbs.cq_ex;
}

int bnxt_re_destroy_cq(struct ibv_cq *ibcq)
{
	int err = ibv_cmd_destroy_cq(ibcq);

	if (!err)
		cq_free(to_cq(ibcq));
	return err;
}

/* Takes the cut-off CQE, with which the chip says that it has moved to the new ring. */
void bnxt_re_cq_cut_off(struct bnxt_re_cq *cq)
{
	u32 toggle = FIELD_GET(BNXT_RE_CQE_RESIZE_TOGGLE, cq->next->type);
	struct ibv_wc unused;

	/* The kernel gave up on a resize that firmware then did, and has reported a CQ error. */
	if (!cq->new_ring.depth) {
		bnxt_re_cq_consume(cq);
		return;
	}
	/* The chip drops a doorbell that seems to go back, so going to index 0 is a new lap. */
	if (bnxt_re_cq_index(cq))
		cq->db.word ^= BNXT_RE_DB_EPOCH;
	cq->lap_start = bnxt_re_cq_consumed(cq) + 1;

	/* A poll is how the kernel learns that the old ring is no longer in use. */
	ibv_cmd_poll_cq(&cq->verbs.cq, 1, &unused);
	bnxt_re_memory_free(&cq->ring.memory);
	cq->ring = cq->new_ring;
	cq->new_ring = (struct bnxt_re_cq_ring) {};
	cq_enter_ring(cq);
	cq_ring_as(cq, BNXT_RE_DB_CQ_CUTOFF_ACK, toggle);
}

/* Makes room in the backlog for a whole ring. */
static int cq_grow_backlog(struct bnxt_re_cq *cq)
{
	u32 count = cq->backlog_count - cq->backlog_next;
	struct bnxt_re_cqe *backlog = calloc(count + cq->ring.depth, sizeof(*backlog));

	if (!backlog)
		return ENOMEM;
	if (count)
		memcpy(backlog, cq->backlog + cq->backlog_next, count * sizeof(*backlog));
	free(cq->backlog);
	cq->backlog = backlog;
	cq->backlog_next = 0;
	cq->backlog_count = count;
	cq->unusual = true;
	return 0;
}

/* Moves CQEs to the backlog until the cut-off. If that is late, a poll will come across it. */
static void cq_await_cut_off(struct bnxt_re_cq *cq)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + CUT_OFF_PATIENCE_NS;
	u32 room = cq->ring.depth;

	for (;;) {
		const struct bnxt_re_cqe *cqe = bnxt_re_cq_peek(cq, 0);

		if (cqe && bnxt_re_cqe_type(cqe) == BNXT_RE_CQE_CUTOFF) {
			bnxt_re_cq_cut_off(cq);
			return;
		}
		if (cqe && room) {
			cq->backlog[cq->backlog_count++] = *cqe;
			room--;
			bnxt_re_cq_consume(cq);
			continue;
		}
		if (cqe || clock_ns(CLOCK_MONOTONIC) > deadline)
			return;
		usleep(CUT_OFF_NAP_US);
	}
}

static int cq_resize(struct bnxt_re_cq *cq, u32 cqes)
{
	struct bnxt_re_context *ctx = context_of(cq);
	struct ib_uverbs_resize_cq_resp resp;
	struct bnxt_re_cq_ring ring = {};
	struct resize_cmd cmd = {};
	int err;

	if (cq->new_ring.depth)
		return EBUSY;
	if (cqes < bnxt_re_cq_written(cq) - bnxt_re_cq_consumed(cq) +
		   cq->backlog_count - cq->backlog_next)
		return EINVAL;

	err = ring_alloc(&ring, ctx, cq->ring.memory.pd, cqes) ?: cq_grow_backlog(cq);
	cmd.cq_va = (uintptr_t)ring.memory.start;
	err = err ?: ibv_cmd_resize_cq(&cq->verbs.cq, entries_with_spares(ctx, cqes), &cmd.ibv_cmd,
				       sizeof(cmd), &resp, sizeof(resp));
	if (err) {
		bnxt_re_memory_free(&ring.memory);
		return err;
	}
	cq->verbs.cq.cqe = cqes;
	cq->new_ring = ring;
	cq_await_cut_off(cq);
	return 0;
}

int bnxt_re_resize_cq(struct ibv_cq *ibcq, int cqes)
{
	struct bnxt_re_cq *cq = to_cq(ibcq);
	int err;

	bnxt_re_lock(&cq->lock);
	err = cq_resize(cq, cqes);
	bnxt_re_unlock(&cq->lock);
	return err;
}
