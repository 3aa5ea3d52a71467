/* SPDX-License-Identifier: GPL-2.0 */
/* Counting QPs apart from the rest of their function */
#ifndef BNXT_RE_VERBS_QP_STATS_H
#define BNXT_RE_VERBS_QP_STATS_H

#include "hsi/qp_stats.h"
#include "qp.h"

/**
 * struct bnxt_re_qp_context - An extended statistics context
 * @users: its counter, and each pointer to it in a QP
 * @number: its place in the table, which is also the ID of its counter
 * @id: firmware's ID
 * @mem: where firmware writes its counts
 * @bound: how many QPs are bound to its counter. While none is, it counts for the port alone.
 * @last: the highest reading of each word
 * @count: what it has counted for that counter
 *
 * The table's lock guards the last three.
 */
struct bnxt_re_qp_context {
	refcount_t users;
	u32 number;
	u32 id;
	struct bnxt_re_mem *mem;
	u32 bound;
	u64 last[BNXT_RE_QP_STATS];
	u64 count[BNXT_RE_QP_STATS];
};

/**
 * struct bnxt_re_qp_stats - A device's extended statistics contexts
 * @rdev: the device
 * @contexts: the table of them, by number
 * @next_number: numbers go round, so that a new counter isn't mistaken for an old one
 * @rest: the context that unbound QPs go to, if there is one; not a reference
 * @spare: a context for the counter that the core is about to make
 * @retire_work: frees the contexts that have no users
 * @freeing: how many of those there are, and how many unbound QPs have yet to leave theirs
 * @freed: woken when that comes to 0
 * @total: what all contexts have counted
 * @unclaimed: the part of @total that was in no counter
 *
 * The table's lock guards @rest and the two sums, but those may be read without it.
 */
struct bnxt_re_qp_stats {
	struct bnxt_re_dev *rdev;
	struct xarray contexts;
	u32 next_number;
	struct bnxt_re_qp_context *rest;
	struct bnxt_re_qp_context *spare;
	struct work_struct retire_work;
	atomic_t freeing;
	wait_queue_head_t freed;
	u64 total[BNXT_RE_QP_STATS];
	u64 unclaimed[BNXT_RE_QP_STATS];
};

static inline void bnxt_re_qp_stats_end_freeing(struct bnxt_re_qp_stats *stats)
{
	if (atomic_dec_and_test(&stats->freeing))
		wake_up_all(&stats->freed);
}

/* qp_context.c */
int bnxt_re_qp_stats_start(struct bnxt_re_dev *rdev);
void bnxt_re_qp_stats_stop(struct bnxt_re_dev *rdev);
void bnxt_re_qp_stats_sample_unclaimed(struct bnxt_re_qp_stats *stats);
bool bnxt_re_qp_stats_sample_bound(struct bnxt_re_qp_stats *stats, u32 number, u64 *count);
struct bnxt_re_qp_context *bnxt_re_qp_context_create(struct bnxt_re_dev *rdev);
struct bnxt_re_qp_context *bnxt_re_qp_context_get_rest(struct bnxt_re_dev *rdev);
void bnxt_re_qp_context_add_qp(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context);
void bnxt_re_qp_context_remove_qp(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context);
void bnxt_re_qp_context_put(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context);

/* qp_stats.c. Only a device that has contexts may call these. */
void bnxt_re_qp_stats_open(struct bnxt_re_qp *qp);
int bnxt_re_qp_stats_bind(struct bnxt_re_qp *qp, struct bnxt_re_qp_context *context);
void bnxt_re_qp_stats_unbind(struct bnxt_re_qp *qp);
void bnxt_re_qp_stats_rejoin(struct bnxt_re_qp *qp);
void bnxt_re_qp_stats_close(struct bnxt_re_qp *qp);
void bnxt_re_qp_stats_release(struct bnxt_re_qp *qp, u32 ticket);

#endif
