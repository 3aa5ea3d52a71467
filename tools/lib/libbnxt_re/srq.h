/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Shared receive queues */
#ifndef LIBBNXT_RE_SRQ_H
#define LIBBNXT_RE_SRQ_H

#include "domain.h"
#include "wq.h"

/* Receives complete in any order, so each has one of these. Its number returns in the CQE. */
struct bnxt_re_tag {
	u64 wr_id;
	u32 next_free;
	bool posted;
};

/**
 * struct bnxt_re_srq - A shared receive queue, whose WQEs are of the static size on every chip
 * @verbs: what libibverbs knows of it
 * @lock: guards what changes. Polls take it inside their CQ's.
 * @next: the index of the next WQE
 * @depth: the length of the ring, and of @tags
 * @max_sge: the most SGEs in a request
 * @first_free: the next tag to use
 * @last_free: the tag that was freed last. It is never taken, so the list is never empty.
 * @posted: how many tags are in use
 * @flush_from: where to look for the next one to flush
 * @flushed: the device is dead and we complete the requests, so the adapter's CQEs no longer count
 * @unarmed_limit: a limit whose event is yet to come and that we have not armed, or 0
 * @tags: one for each request
 * @db: the doorbell
 * @toggle: where the kernel publishes what an arm has to echo, or NULL
 * @memory: the ring
 */
struct bnxt_re_srq {
	struct ibv_srq verbs;
	struct bnxt_re_lock lock;
	u32 next;
	u32 depth;
	u32 max_sge;
	u32 first_free;
	u32 last_free;
	u32 posted;
	u32 flush_from;
	bool flushed;
	atomic_uint unarmed_limit;
	struct bnxt_re_tag *tags;
	struct bnxt_re_doorbell db;
	const atomic_uint *toggle;
	struct bnxt_re_memory memory;
};

static inline struct bnxt_re_srq *to_srq(struct ibv_srq *ibsrq)
{
	return container_of(ibsrq, struct bnxt_re_srq, verbs);
}

static inline u64 bnxt_re_srq_free_tag(struct bnxt_re_srq *srq, u32 tag)
{
	srq->tags[tag].posted = false;
	srq->tags[srq->last_free].next_free = tag;
	srq->last_free = tag;
	srq->posted--;
	return srq->tags[tag].wr_id;
}

/* Ends the request with @tag. Returns false if there is none. */
static inline bool bnxt_re_srq_complete(struct bnxt_re_srq *srq, u32 tag, u64 *wr_id)
{
	bool found;

	bnxt_re_lock(&srq->lock);
	found = tag < srq->depth && srq->tags[tag].posted && !srq->flushed;
	if (likely(found))
		*wr_id = bnxt_re_srq_free_tag(srq, tag);
	bnxt_re_unlock(&srq->lock);
	return found;
}

bool bnxt_re_srq_flush_one(struct bnxt_re_srq *srq, u64 *wr_id);

struct ibv_srq *bnxt_re_create_srq(struct ibv_pd *ibpd, struct ibv_srq_init_attr *init);
struct ibv_srq *bnxt_re_create_srq_ex(struct ibv_context *ibctx, struct ibv_srq_init_attr_ex *init);
int bnxt_re_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask);
int bnxt_re_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr);
int bnxt_re_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr,
			  struct ibv_recv_wr **bad_wr);
int bnxt_re_destroy_srq(struct ibv_srq *ibsrq);

#endif
