// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Protection, thread and parent domains. The kernel knows only the first. A thread domain is a
 * program's promise that one thread at a time uses the queues in it, which then take no locks.
 */
#include <sys/mman.h>

#include "abi.h"
#include "domain.h"
#include "doorbell.h"

struct bnxt_re_td {
	struct ibv_td verbs;
	atomic_uint users;
};

/* A parent domain has the kernel's handle of the PD in its @parent attributes. */
struct bnxt_re_pd {
	struct ibv_pd verbs;
	atomic_uint users;
	struct ibv_parent_domain_init_attr parent;
};

static struct bnxt_re_td *to_td(struct ibv_td *ibtd)
{
	return container_of(ibtd, struct bnxt_re_td, verbs);
}

static struct bnxt_re_pd *to_pd(struct ibv_pd *ibpd)
{
	return container_of(ibpd, struct bnxt_re_pd, verbs);
}

bool bnxt_re_is_parent_domain(struct ibv_pd *ibpd)
{
	return ibpd && to_pd(ibpd)->parent.pd;
}

struct ibv_td *bnxt_re_td_of(struct ibv_pd *ibpd)
{
	return ibpd ? to_pd(ibpd)->parent.td : NULL;
}

bool bnxt_re_needs_locks(struct ibv_pd *ibpd)
{
	return !bnxt_re_td_of(ibpd);
}

struct ibv_pd *bnxt_re_alloc_pd(struct ibv_context *ibctx)
{
	struct bnxt_re_pd *pd = calloc(1, sizeof(*pd));
	struct pd_cmd_resp resp = {};
	struct ibv_alloc_pd cmd;
	int err;

	if (!pd)
		return NULL;
	err = ibv_cmd_alloc_pd(ibctx, &pd->verbs, &cmd, sizeof(cmd), &resp.ibv_resp, sizeof(resp));
	if (!err) {
		err = bnxt_re_map_doorbells(to_context(ibctx), resp.dbr);
		if (!err)
			return &pd->verbs;
		ibv_cmd_dealloc_pd(&pd->verbs);
	}
	free(pd);
	return fail_with(err);
}

/* Only a PD brings the doorbell page, but a CQ may be made and armed before there is one. */
int bnxt_re_need_doorbells(struct bnxt_re_context *ctx)
{
	struct ibv_pd *ibpd;
	bool mapped;

	pthread_mutex_lock(&ctx->lock);
	mapped = ctx->doorbells;
	pthread_mutex_unlock(&ctx->lock);
	if (mapped)
		return 0;
	ibpd = bnxt_re_alloc_pd(&ctx->verbs.context);
	return ibpd ? bnxt_re_dealloc_pd(ibpd) : errno;
}

struct ibv_pd *bnxt_re_alloc_parent_domain(struct ibv_context *ibctx,
					   struct ibv_parent_domain_init_attr *attr)
{
	bool allocates = attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS;
	struct bnxt_re_pd *pd;

	if (!check_comp_mask(attr->comp_mask, IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
					      IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT))
		return fail_with(EOPNOTSUPP);
	if (!attr->pd || attr->pd->context != ibctx || bnxt_re_is_parent_domain(attr->pd) ||
	    (attr->td && attr->td->context != ibctx) || (allocates && !(attr->alloc && attr->free)))
		return fail_with(EINVAL);
	pd = calloc(1, sizeof(*pd));
	if (!pd)
		return NULL;

	pd->verbs = *attr->pd;
	pd->parent.pd = attr->pd;
	pd->parent.td = attr->td;
	if (allocates) {
		pd->parent.alloc = attr->alloc;
		pd->parent.free = attr->free;
	}
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)
		pd->parent.pd_context = attr->pd_context;
	to_pd(attr->pd)->users++;
	if (attr->td)
		to_td(attr->td)->users++;
	return &pd->verbs;
}

int bnxt_re_dealloc_pd(struct ibv_pd *ibpd)
{
	struct bnxt_re_pd *pd = to_pd(ibpd);
	int err;

	if (pd->users)
		return EBUSY;
	err = pd->parent.pd ? 0 : ibv_cmd_dealloc_pd(ibpd);
	if (err)
		return err;
	if (pd->parent.pd)
		to_pd(pd->parent.pd)->users--;
	if (pd->parent.td)
		to_td(pd->parent.td)->users--;
	free(pd);
	return 0;
}

struct ibv_td *bnxt_re_alloc_td(struct ibv_context *ibctx, struct ibv_td_init_attr *attr)
{
	struct bnxt_re_td *td;

	if (attr->comp_mask)
		return fail_with(EOPNOTSUPP);
	td = calloc(1, sizeof(*td));
	if (!td)
		return NULL;
	td->verbs.context = ibctx;
	return &td->verbs;
}

int bnxt_re_dealloc_td(struct ibv_td *ibtd)
{
	if (to_td(ibtd)->users)
		return EBUSY;
	free(to_td(ibtd));
	return 0;
}

static u64 resource_type(const struct bnxt_re_memory *memory)
{
	return (u64)RDMA_DRIVER_BNXT_RE << 32 | memory->kind;
}

static void *memory_obtain(struct bnxt_re_memory *memory, size_t alignment)
{
	void *start;

	if (memory->pd && to_pd(memory->pd)->parent.alloc) {
		const struct ibv_parent_domain_init_attr *parent = &to_pd(memory->pd)->parent;

		start = parent->alloc(memory->pd, parent->pd_context, memory->size, alignment,
				      resource_type(memory));
		memory->from_user = start != IBV_ALLOCATOR_USE_DEFAULT;
		if (memory->from_user)
			return start ? memset(start, 0, memory->size) : NULL;
	}
	start = mmap(NULL, memory->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	return start == MAP_FAILED ? NULL : start;
}

static void memory_return(struct bnxt_re_memory *memory)
{
	if (memory->from_user) {
		const struct ibv_parent_domain_init_attr *parent = &to_pd(memory->pd)->parent;

		parent->free(memory->pd, parent->pd_context, memory->start, resource_type(memory));
	} else {
		munmap(memory->start, memory->size);
	}
	memory->start = NULL;
}

int bnxt_re_memory_alloc(struct bnxt_re_memory *memory, struct bnxt_re_context *ctx,
			 struct ibv_pd *pd, enum bnxt_re_ring_kind kind, size_t size)
{
	*memory = (struct bnxt_re_memory) {
		.size = align(size, ctx->page_size),
		.pd = pd,
		.kind = kind,
	};
	memory->start = memory_obtain(memory, ctx->page_size);
	if (!memory->start)
		return ENOMEM;
	if (ibv_dontfork_range(memory->start, memory->size)) {
		memory_return(memory);
		return ENOMEM;
	}
	if (bnxt_re_is_parent_domain(pd))
		to_pd(pd)->users++;
	return 0;
}

/* Does nothing to memory that isn't allocated. */
void bnxt_re_memory_free(struct bnxt_re_memory *memory)
{
	if (!memory->start)
		return;
	ibv_dofork_range(memory->start, memory->size);
	memory_return(memory);
	if (bnxt_re_is_parent_domain(memory->pd))
		to_pd(memory->pd)->users--;
}
