// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The objects that have no ring, and so are little more than the kernel's handles */
#include "abi.h"
#include "hsi/wqe.h"
#include "objects.h"

/* Returns @object if the command that was to make it has succeeded. */
static void *created(void *object, int err)
{
	if (!err)
		return object;
	free(object);
	return fail_with(err);
}

static int destroyed(void *object, int err)
{
	if (!err)
		free(object);
	return err;
}

struct ibv_mr *bnxt_re_reg_mr(struct ibv_pd *ibpd, void *start, size_t length, u64 iova, int access)
{
	struct verbs_mr *mr = calloc(1, sizeof(*mr));
	struct ib_uverbs_reg_mr_resp resp;
	struct ibv_reg_mr cmd;

	if (!mr)
		return NULL;
	return created(mr, ibv_cmd_reg_mr(ibpd, start, length, iova, access, mr, &cmd, sizeof(cmd),
					  &resp, sizeof(resp)));
}

struct ibv_mr *bnxt_re_reg_dmabuf_mr(struct ibv_pd *ibpd, u64 offset, size_t length, u64 iova,
				     int fd, int access)
{
	struct verbs_mr *mr = calloc(1, sizeof(*mr));

	if (!mr)
		return NULL;
	return created(mr, ibv_cmd_reg_dmabuf_mr(ibpd, offset, length, iova, fd, access, mr, NULL));
}

int bnxt_re_rereg_mr(struct verbs_mr *mr, int flags, struct ibv_pd *ibpd, void *start,
		     size_t length, int access)
{
	struct ib_uverbs_rereg_mr_resp resp;
	struct ibv_rereg_mr cmd;

	return ibv_cmd_rereg_mr(mr, flags, start, length, (uintptr_t)start, access, ibpd, &cmd,
				sizeof(cmd), &resp, sizeof(resp));
}

int bnxt_re_dereg_mr(struct verbs_mr *mr)
{
	return destroyed(mr, ibv_cmd_dereg_mr(mr));
}

struct ibv_ah *bnxt_re_create_ah(struct ibv_pd *ibpd, struct ibv_ah_attr *attr)
{
	struct bnxt_re_context *ctx = to_context(ibpd->context);
	const atomic_uint *id = ctx->shared + BNXT_RE_AVID_OFFT;
	struct bnxt_re_ah *ah = calloc(1, sizeof(*ah));
	struct ib_uverbs_create_ah_resp resp;
	int err;

	if (!ah)
		return NULL;
	pthread_mutex_lock(&ctx->ah_lock);
	err = ibv_cmd_create_ah(ibpd, &ah->verbs, attr, &resp, sizeof(resp));
	ah->id = htole32(*id & BNXT_RE_AH_MASK);
	pthread_mutex_unlock(&ctx->ah_lock);
	return created(ah, err);
}

int bnxt_re_destroy_ah(struct ibv_ah *ibah)
{
	return destroyed(to_ah(ibah), ibv_cmd_destroy_ah(ibah));
}

struct ibv_flow *bnxt_re_create_flow(struct ibv_qp *ibqp, struct ibv_flow_attr *attr)
{
	struct ibv_flow *flow = calloc(1, sizeof(*flow));

	return flow ? created(flow, ibv_cmd_create_flow(ibqp, flow, attr, NULL, 0)) : NULL;
}

int bnxt_re_destroy_flow(struct ibv_flow *flow)
{
	return destroyed(flow, ibv_cmd_destroy_flow(flow));
}
