// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Making, changing and destroying shared receive queues */
#include "abi.h"
#include "srq.h"

static void srq_free(struct bnxt_re_srq *srq)
{
	if (srq->toggle)
		bnxt_re_unmap(srq->db.ctx, srq->toggle);
	bnxt_re_memory_free(&srq->memory);
	free(srq->tags);
	free(srq);
}

static int srq_prepare(struct bnxt_re_srq *srq, struct ibv_pd *ibpd,
		       const struct ibv_srq_attr *attr)
{
	struct bnxt_re_context *ctx = to_context(ibpd->context);

	if (!attr->max_wr || attr->max_wr > ctx->attr.max_srq_wr ||
	    attr->max_sge > ctx->attr.max_srq_sge)
		return EINVAL;
	srq->lock.needed = bnxt_re_needs_locks(ibpd);
	srq->depth = bnxt_re_ring_depth(ctx, attr->max_wr, ctx->attr.max_srq_wr);
	srq->max_sge = attr->max_sge;
	srq->tags = calloc(srq->depth, sizeof(*srq->tags));
	if (!srq->tags)
		return ENOMEM;
	for (; srq->last_free + 1 < srq->depth; srq->last_free++)
		srq->tags[srq->last_free].next_free = srq->last_free + 1;
	return bnxt_re_memory_alloc(&srq->memory, ctx, ibpd, BNXT_RE_RING_SRQ,
				    srq->depth * BNXT_RE_STATIC_WQE_SIZE);
}

static int srq_create_in_kernel(struct bnxt_re_srq *srq, struct ibv_pd *ibpd,
				struct ibv_srq_init_attr *init)
{
	struct srq_cmd cmd = {
		.srqva = (uintptr_t)srq->memory.start,
		.srq_handle = (uintptr_t)srq,
	};
	struct bnxt_re_context *ctx = to_context(ibpd->context);
	struct srq_cmd_resp resp = {};
	int err;

	err = ibv_cmd_create_srq(ibpd, &srq->verbs, init, &cmd.ibv_cmd, sizeof(cmd), &resp.ibv_resp,
				 sizeof(resp));
	if (err)
		return err;
	bnxt_re_doorbell_init(&srq->db, ctx, BNXT_RE_DB_SRQ, resp.srqid);
	if (resp.comp_mask & BNXT_RE_SRQ_TOGGLE_PAGE_SUPPORT)
		err = bnxt_re_map_toggle(ctx, BNXT_RE_SRQ_TOGGLE_MEM, resp.srqid, &srq->toggle);
	if (err)
		ibv_cmd_destroy_srq(&srq->verbs);
	return err;
}

struct ibv_srq *bnxt_re_create_srq(struct ibv_pd *ibpd, struct ibv_srq_init_attr *init)
{
	struct bnxt_re_srq *srq = calloc(1, sizeof(*srq));
	int err;

	if (!srq)
		return NULL;
	err = srq_prepare(srq, ibpd, &init->attr) ?: srq_create_in_kernel(srq, ibpd, init);
	if (err) {
		srq_free(srq);
		return fail_with(err);
	}
	init->attr.max_wr = srq->depth - 1;
	init->attr.max_sge = srq->max_sge;
	return &srq->verbs;
}

struct ibv_srq *bnxt_re_create_srq_ex(struct ibv_context *ibctx, struct ibv_srq_init_attr_ex *init)
{
	struct ibv_srq_init_attr plain = { .srq_context = init->srq_context, .attr = init->attr };
	struct ibv_srq *ibsrq;

	if (!check_comp_mask(init->comp_mask, IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD) ||
	    ((init->comp_mask & IBV_SRQ_INIT_ATTR_TYPE) && init->srq_type != IBV_SRQT_BASIC))
		return fail_with(EOPNOTSUPP);
	if (!(init->comp_mask & IBV_SRQ_INIT_ATTR_PD) || !init->pd || init->pd->context != ibctx)
		return fail_with(EINVAL);
	ibsrq = ibv_create_srq(init->pd, &plain);
	init->attr = plain.attr;
	return ibsrq;
}

int bnxt_re_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask)
{
	struct bnxt_re_srq *srq = to_srq(ibsrq);
	u32 old_limit = srq->unarmed_limit;
	struct ibv_modify_srq cmd;
	int err;

	/*
	 * Older stock drivers leave it to us to arm the limit, once there are more requests. It is
	 * noted first, as its event may be read before the command returns.
	 */
	if (mask & IBV_SRQ_LIMIT)
		srq->unarmed_limit = attr->srq_limit;
	err = ibv_cmd_modify_srq(ibsrq, attr, mask, &cmd, sizeof(cmd));
	if (err && (mask & IBV_SRQ_LIMIT))
		srq->unarmed_limit = old_limit;
	return err;
}

int bnxt_re_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr)
{
	struct bnxt_re_srq *srq = to_srq(ibsrq);
	struct ibv_query_srq cmd;
	int err = ibv_cmd_query_srq(ibsrq, attr, &cmd, sizeof(cmd));

	/* The stock driver gives the ring's sizes, and not what may be posted. */
	if (!err) {
		attr->max_wr = srq->depth - 1;
		attr->max_sge = srq->max_sge;
	}
	return err;
}

int bnxt_re_destroy_srq(struct ibv_srq *ibsrq)
{
	int err = ibv_cmd_destroy_srq(ibsrq);

	if (!err)
		srq_free(to_srq(ibsrq));
	return err;
}

/* Ends any one request of a dead device's SRQ. Returns false if there is none left. */
bool bnxt_re_srq_flush_one(struct bnxt_re_srq *srq, u64 *wr_id)
{
	bool found;

	bnxt_re_lock(&srq->lock);
	srq->flushed = true;
	found = srq->posted;
	if (found) {
		while (!srq->tags[srq->flush_from].posted)
			srq->flush_from = (srq->flush_from + 1) % srq->depth;
		*wr_id = bnxt_re_srq_free_tag(srq, srq->flush_from);
	}
	bnxt_re_unlock(&srq->lock);
	return found;
}
