/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues */
#ifndef BNXT_RE_VERBS_CQ_H
#define BNXT_RE_VERBS_CQ_H

#include "hsi/cqe.h"
#include "qplib_fp/nq.h"

/* The size of a CQ's two caches of recently seen QPs, which spare a poll the xarray lookup */
#define BNXT_RE_RECENT_QPS	16

/**
 * struct bnxt_re_cq - A completion queue
 * @ibcq: the core's part
 * @source: its ID, ring and notifications
 * @lock: guards the consumer's side of the ring and of its QPs' queues, and the doorbells
 * @next: the next CQE to look at
 * @index: its index
 * @edge: the index at which @next leaves its block of memory, or the ring
 * @depth: the number of entries, of which one always stays empty
 * @lap_start: how many CQEs were consumed before this lap of the ring
 * @phase: the phase bit of a new CQE. The chip inverts it on each lap, so old CQEs differ.
 * @dead: the adapter is gone, so no doorbell is rung
 * @serves_qp1: QP1 completes here, so a failure of the CQ ends connection management
 * @armed: the consumer has asked for a notification
 * @db_word: the doorbell without its index, but with the epoch, a bit that flips on each lap
 * @db: where that is written
 * @qps: the kernel QPs that complete here, by the index in their handles
 * @flushing: the queues of failed QPs, whose requests polls have to flush
 * @rdev: the device
 * @senders: a cache of @qps, for send completions
 * @receivers: a cache of @qps, for receive completions
 * @resize_lock: guards @old_ring and the swap of rings
 * @old_ring: the ring before the latest resize, which the chip may not have left yet
 * @error_work: reports its failure
 * @error_reason: firmware's reason for that
 *
 * A process polls its own CQs, so of the members from @lock to @receivers a user CQ needs only
 * @depth and @rdev.
 */
struct bnxt_re_cq {
	struct ib_cq ibcq;
	struct bnxt_re_source source;

	spinlock_t lock;		/* taken with interrupts off */
	struct bnxt_re_cqe *next;
	u32 index;
	u32 edge;
	u32 depth;
	u32 lap_start;
	u8 phase;
	bool dead;
	bool serves_qp1;
	u32 armed;
	u64 db_word;
	void __iomem *db;
	struct xarray qps;
	struct list_head flushing;
	struct bnxt_re_dev *rdev;
	struct bnxt_re_qp *senders[BNXT_RE_RECENT_QPS];
	struct bnxt_re_qp *receivers[BNXT_RE_RECENT_QPS];

	struct mutex resize_lock;	/* held across the command */
	struct bnxt_re_mem *old_ring;
	struct work_struct error_work;
	u8 error_reason;
};

#define to_bnxt_re_cq(ptr)	container_of(ptr, struct bnxt_re_cq, ibcq)

int bnxt_re_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		      struct uverbs_attr_bundle *attrs);
int bnxt_re_resize_cq(struct ib_cq *ibcq, unsigned int cqes, struct ib_udata *udata);
int bnxt_re_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc);
int bnxt_re_pre_destroy_cq(struct ib_cq *ibcq);
int bnxt_re_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);

#endif
