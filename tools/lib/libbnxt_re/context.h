/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An open device */
#ifndef LIBBNXT_RE_CONTEXT_H
#define LIBBNXT_RE_CONTEXT_H

#include "base.h"

/**
 * struct bnxt_re_context - An open device
 * @verbs: what libibverbs knows of it
 * @attr: its limits
 * @page_size: the size of each page that the kernel offers
 * @features: the kernel's BNXT_RE_UCNTX_CMASK_* flags
 * @p4: the chip is older than the BCM575xx
 * @variable: send WQEs take only the slots that they need
 * @has_windows: the kernel can make memory windows
 * @type_2_windows: how many of those exist. Nothing else has a key that can be invalidated.
 * @dead: the device has failed or gone, and will complete nothing more
 * @pacing: the kernel's parameters for doorbell pacing, if it has any
 * @registers: the page with the doorbell FIFO's level, beside @pacing
 * @ah_lock: lets one thread at a time use @shared
 * @shared: the page in which the kernel returns an address handle's ID
 * @lock: guards the members below. It is taken outside a QP's state lock.
 * @doorbells: the doorbell page, which comes with the first PD
 * @push_page: the write-combining page through which WQEs are pushed, if there is one
 * @push_dpi: that page's index
 * @push_buffers: a bit for each of its buffers that is free
 * @qps: every QP, starting with the one whose state was checked longest ago
 * @checked_ns: when a poll last checked the device's health
 */
struct bnxt_re_context {
	struct verbs_context verbs;
	struct ibv_device_attr attr;
	u32 page_size;
	u64 features;
	bool p4;
	bool variable;
	bool has_windows;
	atomic_uint type_2_windows;
	atomic_bool dead;
	const struct bnxt_re_pacing *pacing;
	void *registers;

	pthread_mutex_t ah_lock;
	void *shared;

	pthread_mutex_t lock;
	void *doorbells;
	void *push_page;
	u32 push_dpi;
	u32 push_buffers;
	struct list_head qps;
	u64 checked_ns;
};

static inline struct bnxt_re_context *to_context(struct ibv_context *ibctx)
{
	return container_of(ibctx, struct bnxt_re_context, verbs.context);
}

void *bnxt_re_map(struct bnxt_re_context *ctx, u64 offset, int prot);
void bnxt_re_unmap(struct bnxt_re_context *ctx, const void *address);
u32 bnxt_re_ring_depth(const struct bnxt_re_context *ctx, u32 wanted, u32 most);

#endif
