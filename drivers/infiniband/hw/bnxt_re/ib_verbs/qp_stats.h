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
 * @has_counter: the core has a counter for it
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
	bool has_counter;
	u64 last[BNXT_RE_QP_STATS];
	u64 count[BNXT_RE_QP_STATS];
};

/**
 * struct bnxt_re_qp_stats - A device's extended statistics contexts
 * @rdev: the device
 * @contexts: the table of them, by number
 * @next_number: numbers go round, so that a new counter isn't mistaken for an old one
 * @rest: the context that unbound QPs go to, if there is one; not a reference
 * @retire_work: frees the contexts that have no users
 * @total: what all contexts have counted
 * @unclaimed: the part of @total that was in no counter
 *
 * The table's lock guards all of it, but the two sums may be read without.
 */
struct bnxt_re_qp_stats {
	struct bnxt_re_dev *rdev;
	struct xarray contexts;
	u32 next_number;
	struct bnxt_re_qp_context *rest;
	struct work_struct retire_work;
	u64 total[BNXT_RE_QP_STATS];
	u64 unclaimed[BNXT_RE_QP_STATS];
};

/* qp_context.c */
int bnxt_re_qp_stats_start(struct bnxt_re_dev *rdev);
void bnxt_re_qp_stats_stop(struct bnxt_re_dev *rdev);
void bnxt_re_qp_stats_sample_unclaimed(struct bnxt_re_qp_stats *stats);
struct bnxt_re_qp_context *bnxt_re_qp_context_create(struct bnxt_re_dev *rdev);
struct bnxt_re_qp_context *bnxt_re_qp_context_get_rest(struct bnxt_re_dev *rdev);
bool bnxt_re_qp_context_sample(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context);
void bnxt_re_qp_context_disown(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context);
void bnxt_re_qp_context_put(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context);

/* qp_stats.c */
int bnxt_re_qp_stats_bind(struct bnxt_re_qp *qp, struct bnxt_re_qp_context *context);
int bnxt_re_qp_stats_unbind(struct bnxt_re_qp *qp);
void bnxt_re_qp_stats_rejoin(struct bnxt_re_qp *qp);
void bnxt_re_qp_stats_close(struct bnxt_re_qp *qp);
void bnxt_re_qp_stats_release(struct bnxt_re_qp *qp, u32 ticket);

#endif
