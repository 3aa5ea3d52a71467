/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Protection, thread and parent domains, and the memory that rings get from them */
#ifndef LIBBNXT_RE_DOMAIN_H
#define LIBBNXT_RE_DOMAIN_H

#include "context.h"

/* A parent domain's allocator is told one of these, below RDMA_DRIVER_BNXT_RE in the high half. */
enum bnxt_re_ring_kind {
	BNXT_RE_RING_QP = 1,
	BNXT_RE_RING_SRQ,
	BNXT_RE_RING_CQ,
};

/* Zeroed pages for the adapter. They keep @pd, which may be NULL, from being freed. */
struct bnxt_re_memory {
	void *start;
	size_t size;
	struct ibv_pd *pd;
	enum bnxt_re_ring_kind kind;
	bool from_user;
};

int bnxt_re_memory_alloc(struct bnxt_re_memory *memory, struct bnxt_re_context *ctx,
			 struct ibv_pd *pd, enum bnxt_re_ring_kind kind, size_t size);
void bnxt_re_memory_free(struct bnxt_re_memory *memory);

bool bnxt_re_is_parent_domain(struct ibv_pd *ibpd);
struct ibv_td *bnxt_re_td_of(struct ibv_pd *ibpd);
bool bnxt_re_needs_locks(struct ibv_pd *ibpd);
int bnxt_re_need_doorbells(struct bnxt_re_context *ctx);

struct ibv_pd *bnxt_re_alloc_pd(struct ibv_context *ibctx);
struct ibv_pd *bnxt_re_alloc_parent_domain(struct ibv_context *ibctx,
					   struct ibv_parent_domain_init_attr *attr);
int bnxt_re_dealloc_pd(struct ibv_pd *ibpd);
struct ibv_td *bnxt_re_alloc_td(struct ibv_context *ibctx, struct ibv_td_init_attr *attr);
int bnxt_re_dealloc_td(struct ibv_td *ibtd);

#endif
