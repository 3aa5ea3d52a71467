// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Memory windows. The kernel makes their keys, and WQEs bind and invalidate them. */
#include "send.h"
#include "window.h"

#define WINDOW_FLAGS	(IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2A | \
			 IBV_DEVICE_MEM_WINDOW_TYPE_2B)
/* A window gives only remote rights. Programs pass a local one too, which means nothing. */
#define BIND_ACCESS	(IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | \
			 IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_LOCAL_WRITE)
#define LONGEST_WINDOW	GENMASK_ULL(39, 0)
#define KEY_INDEX	GENMASK(31, 8)

/* A bind must name a region even to end a window of type 1, so that remembers its last. */
struct bnxt_re_mw {
	struct ibv_mw verbs;
	bool was_bound;
	u32 last_lkey;
	u64 last_addr;
};

static struct bnxt_re_mw *to_mw(struct ibv_mw *ibmw)
{
	return container_of(ibmw, struct bnxt_re_mw, verbs);
}

static int alloc_in_kernel(struct ibv_pd *ibpd, enum ibv_mw_type type, struct ibv_mw *ibmw)
{
	struct ib_uverbs_alloc_mw_resp resp;
	struct ibv_alloc_mw cmd;

	return ibv_cmd_alloc_mw(ibpd, type, ibmw, &cmd, sizeof(cmd), &resp, sizeof(resp));
}

/*
 * The kernel's attributes don't say: the stock driver claims windows that it can't make, and ours
 * claims none, for the stock provider's sake. One that has the verb gets as far as a bad PD.
 */
bool bnxt_re_kernel_has_windows(struct bnxt_re_context *ctx)
{
	struct ibv_pd no_pd = { .context = &ctx->verbs.context, .handle = UINT32_MAX };
	struct ibv_mw unused;
	int err = alloc_in_kernel(&no_pd, IBV_MW_TYPE_1, &unused);

	return err == EINVAL || err == ENOENT;
}

void bnxt_re_describe_windows(const struct bnxt_re_context *ctx, struct ibv_device_attr *attr)
{
	attr->device_cap_flags &= ~WINDOW_FLAGS;
	if (ctx->has_windows)
		attr->device_cap_flags |= IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B;
	/* Windows and regions share one limit. */
	attr->max_mw = ctx->has_windows ? attr->max_mr : 0;
}

struct ibv_mw *bnxt_re_alloc_mw(struct ibv_pd *ibpd, enum ibv_mw_type type)
{
	struct bnxt_re_mw *mw = calloc(1, sizeof(*mw));
	int err;

	if (!mw)
		return NULL;
	err = alloc_in_kernel(ibpd, type, &mw->verbs);
	if (err) {
		free(mw);
		return fail_with(err);
	}
	to_context(ibpd->context)->type_2_windows += type == IBV_MW_TYPE_2;
	return &mw->verbs;
}

int bnxt_re_dealloc_mw(struct ibv_mw *ibmw)
{
	int err = ibv_cmd_dealloc_mw(ibmw);

	if (err)
		return err;
	to_context(ibmw->context)->type_2_windows -= ibmw->type == IBV_MW_TYPE_2;
	free(to_mw(ibmw));
	return 0;
}

/* The functions that fill in a WQE return why the request is refused, or 0. */
int bnxt_re_put_invalidate(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe, u32 rkey)
{
	wqe->head.key = htole32(rkey);
	return to_context(qp->verbs.qp.context)->type_2_windows ? 0 : EINVAL;
}

/* The chip checks the bounds, the region's rights and the PDs. */
static int put_window(struct bnxt_re_wqe *wqe, u32 rkey, u32 lkey, u64 addr, u64 length, u32 access)
{
	if (!check_comp_mask(access, BIND_ACCESS) || length > LONGEST_WINDOW)
		return EINVAL;
	wqe->head.access = (access & IBV_ACCESS_REMOTE_READ ? BNXT_RE_ACCESS_REMOTE_READ : 0) |
			   (access & IBV_ACCESS_REMOTE_WRITE ? BNXT_RE_ACCESS_REMOTE_WRITE : 0) |
			   (access & IBV_ACCESS_REMOTE_ATOMIC ? BNXT_RE_ACCESS_REMOTE_ATOMIC : 0);
	wqe->head.parent_key = htole32(lkey);
	wqe->head.window_key = htole32(rkey);
	wqe->ext.bind.addr = htole64(addr);
	wqe->ext.bind.length = htole64(length);
	return 0;
}

/* A work request binds a window of type 2, under a key whose low byte the program chooses. */
int bnxt_re_put_bind(struct bnxt_re_wqe *wqe, struct ibv_mw *ibmw, u32 rkey,
		     const struct ibv_mw_bind_info *info)
{
	u32 access = info->mw_access_flags;

	if (!ibmw || ibmw->type != IBV_MW_TYPE_2 || ((rkey ^ ibmw->rkey) & KEY_INDEX) ||
	    !info->mr || !info->length)
		return EINVAL;
	wqe->head.key = htole32(BNXT_RE_BIND_TYPE_2 |
				(access & IBV_ACCESS_ZERO_BASED ? BNXT_RE_BIND_ZERO_BASED : 0));
	return put_window(wqe, rkey, info->mr->lkey, info->addr, info->length,
			  access & ~IBV_ACCESS_ZERO_BASED);
}

static int post_type_1_bind(struct bnxt_re_qp *qp, struct bnxt_re_mw *mw,
			    const struct ibv_mw_bind *bind)
{
	const struct ibv_mw_bind_info *info = &bind->bind_info;
	u32 lkey = info->mr ? info->mr->lkey : mw->last_lkey;
	u64 addr = info->mr ? info->addr : mw->last_addr;
	u32 rkey = ibv_inc_rkey(mw->verbs.rkey);
	struct bnxt_re_wqe *wqe;
	int err;

	err = info->mr || mw->was_bound ? sq_admit(qp, IBV_WR_BIND_MW) : EINVAL;
	if (err)
		return err;
	wqe = sq_begin(qp, IBV_WR_BIND_MW, bind->wr_id, bind->send_flags);
	err = put_window(wqe, rkey, lkey, addr, info->length, info->mw_access_flags);
	if (err)
		return err;
	sq_finish_local(qp, wqe);
	mw->verbs.rkey = rkey;
	mw->was_bound = info->length;
	mw->last_lkey = lkey;
	mw->last_addr = addr;
	return 0;
}

int bnxt_re_bind_mw(struct ibv_qp *ibqp, struct ibv_mw *ibmw, struct ibv_mw_bind *bind)
{
	struct bnxt_re_qp *qp = to_qp(ibqp);
	int err;

	bnxt_re_lock(&qp->sq.lock);
	err = post_type_1_bind(qp, to_mw(ibmw), bind);
	sq_commit_any(qp);
	return err;
}
