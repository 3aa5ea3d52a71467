/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Completion queues */
#ifndef LIBBNXT_RE_CQ_H
#define LIBBNXT_RE_CQ_H

#include "domain.h"
#include "doorbell.h"
#include "hsi/cqe.h"

struct bnxt_re_qp;

/**
 * struct bnxt_re_cq_ring - The memory and geometry of a CQ, which a resize replaces
 * @memory: the CQEs
 * @depth: how many there are
 * @batch: how many may be consumed before the chip is told. The ring has that many to spare.
 * @tight: it is too large to have them, so the chip is also told at the end of each poll
 */
struct bnxt_re_cq_ring {
	struct bnxt_re_memory memory;
	u32 depth;
	u32 batch;
	bool tight;
};

/**
 * struct bnxt_re_cq - A completion queue
 * @verbs: what libibverbs knows of it
 * @lock: guards the members up to @flush_lock
 * @next: the CQE to read next
 * @edge: where the ring ends or a doorbell is due, whichever comes first
 * @phase: the value of a new CQE's phase bit, which flips on each lap
 * @unusual: there may be a @backlog or a queue to flush. It is set without @lock.
 * @patience: how many more empty polls pass before one looks at the clock
 * @wc: the current completion of ibv_start_poll() and ibv_next_poll()
 * @ring: the ring in use
 * @new_ring: the one that replaces it at the cut-off CQE of a resize
 * @db: the doorbell
 * @toggle: where the kernel publishes what an arm has to echo, or NULL
 * @lap_start: how many CQEs had ever been consumed when this lap began
 * @returned: how many had been when the chip was last told
 * @written: how many the chip is known to have written
 * @idle_at: how many had been consumed at @idle_ns
 * @idle_ns: since when nothing has been consumed
 * @backlog: CQEs that a resize took out of the old ring, which come before those of the new
 * @backlog_next: the one of those to read next
 * @backlog_count: how many it was given
 * @flush_lock: guards @flushing. It is real even in a thread domain. Only an SRQ's lock is taken
 *	inside it.
 * @flushing: the queues that complete here and have failed
 */
struct bnxt_re_cq {
	struct verbs_cq verbs;
	struct bnxt_re_lock lock;
	struct bnxt_re_cqe *next;
	struct bnxt_re_cqe *edge;
	u32 phase;
	atomic_bool unusual;
	int patience;
	struct ibv_wc wc;

	struct bnxt_re_cq_ring ring;
	struct bnxt_re_cq_ring new_ring;
	struct bnxt_re_doorbell db;
	const atomic_uint *toggle;
	u64 lap_start;
	u64 returned;
	u64 written;
	u64 idle_at;
	u64 idle_ns;
	struct bnxt_re_cqe *backlog;
	u32 backlog_next;
	u32 backlog_count;

	pthread_mutex_t flush_lock;
	struct list_head flushing;
};

static inline struct bnxt_re_cq *to_cq(struct ibv_cq *ibcq)
{
	return container_of(ibcq, struct bnxt_re_cq, verbs.cq);
}

void bnxt_re_cq_pass_edge(struct bnxt_re_cq *cq);
void bnxt_re_cq_return_entries(struct bnxt_re_cq *cq);
struct bnxt_re_cqe *bnxt_re_cq_peek(struct bnxt_re_cq *cq, u32 ahead);
u64 bnxt_re_cq_written(struct bnxt_re_cq *cq);
void bnxt_re_cq_cut_off(struct bnxt_re_cq *cq);
void bnxt_re_cq_scrub(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp);
void bnxt_re_cq_set_ex_ops(struct ibv_cq_ex *ex);

struct ibv_cq *bnxt_re_create_cq(struct ibv_context *ibctx, int cqes,
				 struct ibv_comp_channel *channel, int vector);
struct ibv_cq_ex *bnxt_re_create_cq_ex(struct ibv_context *ibctx, struct ibv_cq_init_attr_ex *attr);
int bnxt_re_resize_cq(struct ibv_cq *ibcq, int cqes);
int bnxt_re_req_notify_cq(struct ibv_cq *ibcq, int solicited_only);
int bnxt_re_poll_cq(struct ibv_cq *ibcq, int budget, struct ibv_wc *wc);
int bnxt_re_destroy_cq(struct ibv_cq *ibcq);

static inline u32 bnxt_re_cq_index(const struct bnxt_re_cq *cq)
{
	return cq->next - (struct bnxt_re_cqe *)cq->ring.memory.start;
}

static inline u64 bnxt_re_cq_consumed(const struct bnxt_re_cq *cq)
{
	return cq->lap_start + bnxt_re_cq_index(cq);
}

static inline void bnxt_re_cq_consume(struct bnxt_re_cq *cq)
{
	if (unlikely(++cq->next == cq->edge))
		bnxt_re_cq_pass_edge(cq);
}

/*
 * Reads a CQE's type, status and flags at once, as the low byte, the next, and the high half. If
 * the phase shows that it is new, the rest may be read after udma_from_device_barrier().
 */
static inline u32 bnxt_re_cqe_summary(const struct bnxt_re_cqe *cqe)
{
	const atomic_uint *word = (const void *)&cqe->type;

	return le32toh(atomic_load_explicit(word, memory_order_relaxed));
}

static inline enum bnxt_re_cqe_type bnxt_re_cqe_type(const struct bnxt_re_cqe *cqe)
{
	return FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type);
}

static inline bool bnxt_re_cqe_is_receive(const struct bnxt_re_cqe *cqe)
{
	return bnxt_re_cqe_type(cqe) >= BNXT_RE_CQE_RECV_RC &&
	       bnxt_re_cqe_type(cqe) <= BNXT_RE_CQE_RECV_RAW;
}

static inline u32 bnxt_re_cqe_tag(const struct bnxt_re_cqe *cqe)
{
	return le32toh(cqe->tag) & BNXT_RE_CQE_TAG;
}

/* A CQE names its QP by our own pointer. Scrubbing makes that NULL. */
static inline struct bnxt_re_qp *bnxt_re_handle_qp(__le64 handle)
{
	return (struct bnxt_re_qp *)(uintptr_t)le64toh(handle);
}

#endif
