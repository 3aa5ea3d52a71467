/* SPDX-License-Identifier: GPL-2.0 */
/* Notification queues (NQs): the rings on which the chip reports an armed CQ or an SRQ's limit */
#ifndef BNXT_RE_NQ_H
#define BNXT_RE_NQ_H

#include <linux/xarray.h>

#include "qplib_rcfw/evq.h"

struct bnxt_re_cq;

/**
 * struct bnxt_re_nq - A notification queue, which is one completion vector
 * @evq: its ring. The lock is held around every completion handler, those for flushes included.
 * @sources: its CQs and SRQs, by the index in their handles
 * @vacancies: how many more CQs and SRQs it can take, at one entry of the ring each
 * @withdrawn: how many have been destroyed but may still have an entry in the ring
 */
struct bnxt_re_nq {
	struct bnxt_re_evq evq;
	struct xarray sources;
	u32 vacancies;
	u32 withdrawn;
};

/**
 * struct bnxt_re_source - A source of notifications: what a CQ and an SRQ have in common
 * @handle: what its notifications carry: an index and a generation, never a pointer
 * @enable_db: the doorbell that lets it notify again
 * @toggle: on P7, two bits of the latest notification, which the next arm doorbell must echo
 * @user_toggle: the copy of @toggle that a process reads, as it arms its own queues
 * @is_srq: whether it is an SRQ
 * @user: whether a process owns its ring
 * @id: firmware's name for it
 * @nq: where its notifications come
 * @mem: its ring
 * @toggle_map: the page of @user_toggle
 */
struct bnxt_re_source {
	u64 handle;
	u64 enable_db;
	u32 toggle;
	u32 *user_toggle;
	bool is_srq;
	bool user;
	u32 id;
	struct bnxt_re_nq *nq;
	struct bnxt_re_mem *mem;
	struct bnxt_re_mmap *toggle_map;
};

int bnxt_re_nq_create(struct bnxt_re_nq *nq, struct bnxt_re_dev *rdev, u32 index, u32 count);
void bnxt_re_nq_destroy(struct bnxt_re_nq *nq);
int bnxt_re_source_reserve(struct bnxt_re_source *source, struct bnxt_re_nq *nqs, u32 count,
			   u32 wanted);
void bnxt_re_source_publish(struct bnxt_re_source *source, u32 id);
void bnxt_re_source_withdraw(struct bnxt_re_source *source);
void bnxt_re_cq_notify(struct bnxt_re_cq *cq);

#endif
