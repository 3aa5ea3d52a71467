// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Making, changing and destroying QPs */
#include "abi.h"
#include "qp.h"

/* The chip misjudges a static SQ unless this many WQEs stay unused. */
#define SQ_RESERVE		128
#define VARIABLE_SQ_ALIGN	256
/* Retransmission entries and CQEs have 16 bits for a slot, and all ones means none. */
#define VARIABLE_SQ_MAX_SLOTS	(0x10000 - VARIABLE_SQ_ALIGN)

#define DATAGRAM_OPCODES	(BIT(IBV_WR_SEND) | BIT(IBV_WR_SEND_WITH_IMM))
#define ATOMIC_OPCODES		(BIT(IBV_WR_ATOMIC_CMP_AND_SWP) | BIT(IBV_WR_ATOMIC_FETCH_AND_ADD))
#define WINDOW_OPCODES		(BIT(IBV_WR_BIND_MW) | BIT(IBV_WR_LOCAL_INV))
#define PLAIN_OPCODES		(BIT(IBV_WR_SEND) | BIT(IBV_WR_RDMA_WRITE) | BIT(IBV_WR_RDMA_READ))
#define RC_OPCODES		(PLAIN_OPCODES | BIT(IBV_WR_SEND_WITH_IMM) | \
				 BIT(IBV_WR_SEND_WITH_INV) | BIT(IBV_WR_RDMA_WRITE_WITH_IMM))

/* Returns a bit for each enum ibv_wr_opcode. The IBV_QP_EX_WITH_* flags are the same bits. */
static u32 opcodes_of(const struct bnxt_re_context *ctx, enum ibv_qp_type type)
{
	switch (type) {
	case IBV_QPT_RC:
		return RC_OPCODES | (ctx->has_windows ? WINDOW_OPCODES : 0) |
		       (ctx->attr.atomic_cap != IBV_ATOMIC_NONE ? ATOMIC_OPCODES : 0);
	case IBV_QPT_UD:
		return DATAGRAM_OPCODES;
	case IBV_QPT_RAW_PACKET:
		return BIT(IBV_WR_SEND);
	default:
		return 0;
	}
}

static int qp_check(const struct bnxt_re_context *ctx, const struct ibv_qp_init_attr_ex *init)
{
	u32 opcodes = opcodes_of(ctx, init->qp_type), mask = init->comp_mask;
	u32 wrs = ctx->attr.max_qp_wr, sges = ctx->attr.max_sge;
	const struct ibv_qp_cap *cap = &init->cap;

	if (!opcodes ||
	    !check_comp_mask(mask, IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS |
				   IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
	    ((mask & IBV_QP_INIT_ATTR_CREATE_FLAGS) && init->create_flags) ||
	    ((mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) &&
	     !check_comp_mask(init->send_ops_flags, opcodes)))
		return EOPNOTSUPP;
	if (!(mask & IBV_QP_INIT_ATTR_PD) || !init->pd || !init->send_cq || !init->recv_cq)
		return EINVAL;
	if (cap->max_send_wr > wrs || cap->max_send_sge > sges ||
	    cap->max_inline_data > sges * BNXT_RE_SLOT_SIZE)
		return EINVAL;
	return init->srq || (cap->max_recv_wr <= wrs && cap->max_recv_sge <= sges) ? 0 : EINVAL;
}

static int sq_lay_out(struct bnxt_re_qp *qp, const struct bnxt_re_context *ctx,
		      const struct ibv_qp_cap *cap)
{
	u32 wqes = bnxt_re_ring_depth(ctx, cap->max_send_wr + SQ_RESERVE,
				      ctx->attr.max_qp_wr + SQ_RESERVE);
	struct bnxt_re_wq *sq = &qp->sq;
	u32 slots = BNXT_RE_STATIC_SLOTS;

	if (ctx->variable) {
		slots = BNXT_RE_HDR_SLOTS + max_t(u32, cap->max_send_sge,
						  DIV_ROUND_UP(cap->max_inline_data,
							       BNXT_RE_SLOT_SIZE));
		/* This ring doesn't need the reserve, so the largest ones give it up. */
		sq->size = min_t(u32, align(wqes * slots, VARIABLE_SQ_ALIGN),
				 VARIABLE_SQ_MAX_SLOTS);
		if (cap->max_send_wr * slots >= sq->size)
			return EINVAL;
		qp->unit = BNXT_RE_SLOT_SIZE;
		qp->slots_count = UINT32_MAX;
	} else {
		sq->size = wqes;
		qp->unit = BNXT_RE_STATIC_WQE_SIZE;
	}
	sq->limit = cap->max_send_wr;
	sq->max_sge = cap->max_send_sge;
	sq->wqe_size = slots * BNXT_RE_SLOT_SIZE;
	return 0;
}

static void rq_lay_out(struct bnxt_re_wq *rq, const struct bnxt_re_context *ctx,
		       struct ibv_qp_cap *cap)
{
	/* Even a request without SGEs takes an empty one. */
	cap->max_recv_sge = max(cap->max_recv_sge, 1U);
	rq->size = bnxt_re_ring_depth(ctx, cap->max_recv_wr, ctx->attr.max_qp_wr);
	rq->limit = cap->max_recv_wr;
	rq->max_sge = cap->max_recv_sge;
	rq->wqe_size = ctx->variable ? (BNXT_RE_HDR_SLOTS + rq->max_sge) * BNXT_RE_SLOT_SIZE :
				       BNXT_RE_STATIC_WQE_SIZE;
}

/* Chooses an RC QP's retransmission table, and returns how many bytes the kernel may pin for it. */
static size_t table_lay_out(struct bnxt_re_qp *qp, const struct bnxt_re_context *ctx)
{
	u32 entries = qp->sq.size;

	if (ctx->features & BNXT_RE_UCNTX_CMASK_MSN_TABLE_ENABLED) {
		/* Firmware isn't told the table's length, and does this same calculation. */
		entries = roundup_pow_of_two(entries);
		qp->msn_mask = (ctx->variable ? entries / 2 : entries) - 1;
		qp->table_kind = BNXT_RE_MSN_TABLE;
	} else {
		qp->table_kind = ctx->p4 ? BNXT_RE_SHORT_PSN_TABLE : BNXT_RE_PSN_TABLE;
	}
	/* The stock driver of Linux 6.12 takes an MSN table's entries to be as large as these. */
	return entries * (ctx->p4 ? BNXT_RE_P4_PSN_ENTRY_SIZE : sizeof(struct bnxt_re_psn_entry));
}

static int qp_alloc_rings(struct bnxt_re_qp *qp, struct bnxt_re_context *ctx,
			  struct ibv_qp_init_attr_ex *init)
{
	int err = sq_lay_out(qp, ctx, &init->cap);
	size_t sq_bytes = qp->sq.size * qp->unit, rq_offset;

	if (err)
		return err;
	if (!init->srq)
		rq_lay_out(&qp->rq, ctx, &init->cap);
	rq_offset = align(sq_bytes + (init->qp_type == IBV_QPT_RC ? table_lay_out(qp, ctx) : 0),
			  ctx->page_size);

	qp->sq.requests = calloc(qp->sq.size + qp->rq.size, sizeof(*qp->sq.requests));
	qp->bounce = malloc(qp->sq.wqe_size);
	if (!qp->sq.requests || !qp->bounce)
		return ENOMEM;
	err = bnxt_re_memory_alloc(&qp->memory, ctx, init->pd, BNXT_RE_RING_QP,
				   rq_offset + (size_t)qp->rq.size * qp->rq.wqe_size);
	if (err)
		return err;
	qp->sq.ring = qp->memory.start;
	qp->origin = (uintptr_t)qp->sq.ring;
	qp->table = qp->sq.ring + sq_bytes;
	if (!init->srq) {
		qp->rq.ring = qp->sq.ring + rq_offset;
		qp->rq.requests = qp->sq.requests + qp->sq.size;
	}
	return 0;
}

static void qp_init_wq(struct bnxt_re_qp *qp, struct bnxt_re_wq *wq, struct ibv_cq *ibcq,
		       enum bnxt_re_db_type type, u32 id)
{
	wq->lock.needed = bnxt_re_needs_locks(qp->verbs.qp.pd);
	wq->mode = BNXT_RE_WQ_CLOSED;
	wq->cq = to_cq(ibcq);
	wq->qp = qp;
	bnxt_re_doorbell_init(&wq->db, to_context(ibcq->context), type, id);
}

static void qp_init_sending(struct bnxt_re_qp *qp, const struct bnxt_re_context *ctx,
			    const struct ibv_qp_init_attr_ex *init)
{
	qp->opcodes = opcodes_of(ctx, init->qp_type);
	if (init->qp_type == IBV_QPT_RC && qp->sq.max_sge)
		qp->plain_opcodes = PLAIN_OPCODES;
	qp->max_inline = min_t(u32, init->cap.max_inline_data,
			       qp->sq.wqe_size - sizeof(struct bnxt_re_wqe));
	for (u32 flags = 0; flags < ARRAY_SIZE(qp->wqe_flags); flags++)
		qp->wqe_flags[flags] =
			(flags & IBV_SEND_FENCE ? BNXT_RE_WQE_FENCE : 0) |
			(flags & IBV_SEND_SOLICITED ? BNXT_RE_WQE_SOLICIT : 0) |
			((flags & IBV_SEND_SIGNALED) || init->sq_sig_all ? BNXT_RE_WQE_SIGNAL : 0);
	qp->local_flags = ctx->p4 ? BNXT_RE_WQE_FENCE : 0;
	qp->stalls = ctx->p4 && init->qp_type != IBV_QPT_RC;
	if (init->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) {
		bnxt_re_qp_set_ex_ops(&qp->verbs.qp_ex);
		qp->verbs.comp_mask |= VERBS_QP_EX;
	}
}

static int qp_create_in_kernel(struct bnxt_re_qp *qp, struct bnxt_re_context *ctx,
			       struct ibv_qp_init_attr_ex *init)
{
	struct qp_cmd cmd = {
		.qpsva = (uintptr_t)qp->sq.ring,
		.qprva = (uintptr_t)qp->rq.ring,
		.qp_handle = (uintptr_t)qp,
		.sq_slots = ctx->variable ? qp->sq.size : 0,
	};
	struct qp_cmd_resp resp = {};
	int err;

	err = ibv_cmd_create_qp_ex(&ctx->verbs.context, &qp->verbs, init, &cmd.ibv_cmd, sizeof(cmd),
				   &resp.ibv_resp, sizeof(resp));
	if (err)
		return err;
	qp_init_wq(qp, &qp->sq, init->send_cq, BNXT_RE_DB_SQ, resp.qpid);
	qp_init_wq(qp, &qp->rq, init->recv_cq, BNXT_RE_DB_RQ, resp.qpid);
	qp_init_sending(qp, ctx, init);
	qp->cap = (struct ibv_qp_cap) {
		.max_send_wr = qp->sq.limit,
		.max_recv_wr = qp->rq.limit,
		.max_send_sge = qp->sq.max_sge,
		.max_recv_sge = qp->rq.max_sge,
		.max_inline_data = qp->max_inline,
	};
	return 0;
}

static void qp_publish(struct bnxt_re_qp *qp, struct bnxt_re_context *ctx)
{
	pthread_mutex_init(&qp->state_lock, NULL);
	if (qp->verbs.qp.srq) {
		qp->srq = to_srq(qp->verbs.qp.srq);
		/* Polls free an SRQ's tags, and this CQ's may come from another thread. */
		if (!qp->srq->lock.needed &&
		    bnxt_re_td_of(qp->rq.cq->ring.memory.pd) != bnxt_re_td_of(qp->srq->memory.pd))
			qp->srq->lock.needed = true;
	}
	pthread_mutex_lock(&ctx->lock);
	if (qp->max_inline)
		qp->push_buffer = bnxt_re_push_get(ctx);
	list_add_tail(&ctx->qps, &qp->node);
	pthread_mutex_unlock(&ctx->lock);
}

static void qp_free(struct bnxt_re_qp *qp)
{
	bnxt_re_memory_free(&qp->memory);
	free(qp->sq.requests);
	free(qp->bounce);
	free(qp);
}

struct ibv_qp *bnxt_re_create_qp_ex(struct ibv_context *ibctx, struct ibv_qp_init_attr_ex *init)
{
	/* The caller's structure may end before the members that it has no flag for. */
	struct ibv_qp_init_attr_ex copy = {};
	struct bnxt_re_context *ctx = to_context(ibctx);
	int err = qp_check(ctx, init);
	struct bnxt_re_qp *qp;

	if (err)
		return fail_with(err);
	qp = calloc(1, sizeof(*qp));
	if (!qp)
		return NULL;

	memcpy(&copy, init, offsetofend(struct ibv_qp_init_attr_ex, pd));
	copy.comp_mask &= ~IBV_QP_INIT_ATTR_CREATE_FLAGS;
	err = qp_alloc_rings(qp, ctx, &copy) ?: qp_create_in_kernel(qp, ctx, &copy);
	if (err) {
		qp_free(qp);
		return fail_with(err);
	}
	qp_publish(qp, ctx);
	init->cap = qp->cap;
	return &qp->verbs.qp;
}

struct ibv_qp *bnxt_re_create_qp(struct ibv_pd *ibpd, struct ibv_qp_init_attr *init)
{
	struct ibv_qp_init_attr_ex ex = {
		.qp_context = init->qp_context,
		.send_cq = init->send_cq,
		.recv_cq = init->recv_cq,
		.srq = init->srq,
		.cap = init->cap,
		.qp_type = init->qp_type,
		.sq_sig_all = init->sq_sig_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = ibpd,
	};
	struct ibv_qp *ibqp = bnxt_re_create_qp_ex(ibpd->context, &ex);

	init->cap = ex.cap;
	return ibqp;
}

/* When this returns, no poll can reach a QP that the chip has let go of. */
static void qp_leave_cqs(struct bnxt_re_qp *qp)
{
	/* A CQE in either CQ can fail both queues, so scrub both before closing one. */
	bnxt_re_cq_scrub(qp->sq.cq, qp);
	if (qp->rq.cq != qp->sq.cq)
		bnxt_re_cq_scrub(qp->rq.cq, qp);
	bnxt_re_wq_close(&qp->sq);
	bnxt_re_wq_close(&qp->rq);
}

int bnxt_re_destroy_qp(struct ibv_qp *ibqp)
{
	struct bnxt_re_context *ctx = to_context(ibqp->context);
	struct bnxt_re_qp *qp = to_qp(ibqp);
	int err = ibv_cmd_destroy_qp(ibqp);

	if (err)
		return err;
	pthread_mutex_lock(&ctx->lock);
	list_del(&qp->node);
	bnxt_re_push_put(ctx, qp->push_buffer);
	pthread_mutex_unlock(&ctx->lock);
	qp_leave_cqs(qp);
	qp_free(qp);
	return 0;
}

static void sq_follow_modify(struct bnxt_re_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	bnxt_re_lock(&qp->sq.lock);
	if (mask & IBV_QP_SQ_PSN)
		qp->place.psn = attr->sq_psn & BNXT_RE_PSN_MASK;
	if (mask & IBV_QP_PATH_MTU)
		qp->mtu_shift = 8 + attr->path_mtu - IBV_MTU_256;
	if ((mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_RTS)
		bnxt_re_wq_set_mode(&qp->sq, BNXT_RE_WQ_OPEN);
	if ((mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_RESET) {
		bnxt_re_wq_rewind(&qp->sq);
		qp->place = (struct bnxt_re_send_place) {};
		qp->origin = (uintptr_t)qp->sq.ring;
	}
	bnxt_re_unlock(&qp->sq.lock);
}

/* On the way from INIT to RTR, firmware rewrites the QP's context, and may lose a doorbell. */
static void rq_follow_state(struct bnxt_re_wq *rq, enum ibv_qp_state state)
{
	bnxt_re_lock(&rq->lock);
	if (state == IBV_QPS_RESET)
		bnxt_re_wq_rewind(rq);
	else
		bnxt_re_wq_set_mode(rq, state == IBV_QPS_INIT ? BNXT_RE_WQ_HELD : BNXT_RE_WQ_OPEN);
	bnxt_re_unlock(&rq->lock);
}

static void qp_follow_modify(struct bnxt_re_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	if (mask & IBV_QP_STATE) {
		if (attr->qp_state == IBV_QPS_ERR) {
			bnxt_re_qp_fail(qp);
		} else if (attr->qp_state == IBV_QPS_RESET) {
			qp_leave_cqs(qp);
			qp->was_reset = true;
		}
		rq_follow_state(&qp->rq, attr->qp_state);
	}
	sq_follow_modify(qp, attr, mask);
}

int bnxt_re_qp_modify_in_kernel(struct bnxt_re_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	struct ib_uverbs_ex_modify_qp_resp resp = {};
	struct ibv_modify_qp_ex cmd = {};

	return ibv_cmd_modify_qp_ex(&qp->verbs.qp, attr, mask, &cmd, sizeof(cmd), &resp,
				    sizeof(resp));
}

int bnxt_re_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	struct bnxt_re_qp *qp = to_qp(ibqp);
	int err;

	pthread_mutex_lock(&qp->state_lock);
	err = bnxt_re_qp_modify_in_kernel(qp, attr, mask);
	if (!err)
		qp_follow_modify(qp, attr, mask);
	pthread_mutex_unlock(&qp->state_lock);
	return err;
}

int bnxt_re_limit_rate(struct ibv_qp *ibqp, struct ibv_qp_rate_limit_attr *limit)
{
	struct ibv_qp_attr attr = { .rate_limit = limit->rate_limit };

	/* The chip has no setting for bursts. */
	if (!(to_context(ibqp->context)->features & BNXT_RE_UCNTX_CMASK_QP_RATE_LIMIT_ENABLED) ||
	    limit->comp_mask || limit->max_burst_sz || limit->typical_pkt_sz)
		return EOPNOTSUPP;
	return bnxt_re_qp_modify_in_kernel(to_qp(ibqp), &attr, IBV_QP_RATE_LIMIT);
}

int bnxt_re_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		     struct ibv_qp_init_attr *init)
{
	struct bnxt_re_qp *qp = to_qp(ibqp);
	struct ibv_query_qp cmd;
	int err;

	pthread_mutex_lock(&qp->state_lock);
	err = ibv_cmd_query_qp(ibqp, attr, mask, init, &cmd, sizeof(cmd));
	if (!err && (mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_ERR)
		bnxt_re_qp_fail(qp);
	pthread_mutex_unlock(&qp->state_lock);
	if (err)
		return err;
	/* The stock driver gives the rings' sizes, and not what may be posted. */
	attr->cap = qp->cap;
	init->cap = qp->cap;
	return 0;
}
