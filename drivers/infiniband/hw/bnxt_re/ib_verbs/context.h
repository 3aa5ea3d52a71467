/* SPDX-License-Identifier: GPL-2.0 */
/* User contexts, and the pages that they can map */
#ifndef BNXT_RE_CONTEXT_H
#define BNXT_RE_CONTEXT_H

#include <rdma/bnxt_re-abi.h>

#include "qplib_fp/nq.h"
#include "qplib_rcfw/leftover.h"
#include "qplib_res/layout.h"

enum bnxt_re_mmap_kind {
	BNXT_RE_MMAP_SHARED,		/* a page of memory */
	BNXT_RE_MMAP_READ_ONLY,		/* the same, but not writable */
	BNXT_RE_MMAP_DOORBELL,
	BNXT_RE_MMAP_PUSH,		/* a doorbell page that combines writes */
	BNXT_RE_MMAP_FIFO,		/* the doorbell FIFO's register: see qplib_res/pacing.c */
};

/**
 * struct bnxt_re_mmap - One page that a process may map
 * @entry: the core's part
 * @kind: what the page is
 * @page: the memory, for the two kinds that map memory
 * @dpi: for a doorbell or push page, its doorbell page index (DPI) in the adapter's BAR
 * @qps: how many QPs were told to use this doorbell page
 *
 * It is freed once it has been removed and its last mapping has gone.
 */
struct bnxt_re_mmap {
	struct rdma_user_mmap_entry entry;
	enum bnxt_re_mmap_kind kind;
	struct page *page;
	u32 dpi;
	atomic_t qps;
};

/**
 * struct bnxt_re_context - A process's context
 * @ibctx: the core's part
 * @rules: how its provider sizes rings, which the driver has to match
 * @shared: the page through which the provider gets the ID of a new address handle
 * @lock: guards @doorbell and @has_push_page
 * @doorbell: its default doorbell page, or NULL until one is needed
 * @has_push_page: it has its one write-combining doorbell page
 * @toggles: the toggle pages of its CQs and of its SRQs, by queue ID: see struct bnxt_re_source
 */
struct bnxt_re_context {
	struct ib_ucontext ibctx;
	struct bnxt_re_ring_rules rules;
	struct bnxt_re_mmap *shared;
	struct mutex lock;		/* guards the next two */
	struct bnxt_re_mmap *doorbell;
	bool has_push_page;
	struct xarray toggles[BNXT_RE_SRQ_TOGGLE_MEM + 1];
};

#define to_bnxt_re_context(ptr)	container_of(ptr, struct bnxt_re_context, ibctx)

static inline struct bnxt_re_context *bnxt_re_context_of(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct bnxt_re_context, ibctx);
}

/*
 * Marks a create's request and reply as consumed. If the core fails after the driver's create, some
 * versions pass the same udata to the destroy, and warn when the destroy rejects it as not empty.
 */
static inline void bnxt_re_udata_done(struct ib_udata *udata)
{
	if (udata) {
		udata->inlen = 0;
		udata->outlen = 0;
	}
}

/*
 * With a @ticket, firmware may still have a queue that uses this doorbell page. Keep the page from
 * other processes until that queue has gone, as they could ring its doorbell.
 */
static inline void bnxt_re_doorbell_hold(struct bnxt_re_mmap *doorbell, u32 ticket)
{
	if (unlikely(ticket) && doorbell) {
		struct ib_device *ibdev = doorbell->entry.ucontext->device;

		bnxt_re_leftover_keep_number(to_bnxt_re_dev(ibdev), ticket,
					     BNXT_RE_NUMBER_DPI, doorbell->dpi);
	}
}

/* context.c */
int bnxt_re_alloc_ucontext(struct ib_ucontext *ibctx, struct ib_udata *udata);
void bnxt_re_dealloc_ucontext(struct ib_ucontext *ibctx);
int bnxt_re_mmap(struct ib_ucontext *ibctx, struct vm_area_struct *vma);
void bnxt_re_mmap_free(struct rdma_user_mmap_entry *entry);
struct bnxt_re_mmap *bnxt_re_mmap_new(struct bnxt_re_context *ctx, enum bnxt_re_mmap_kind kind,
				      struct page *page);
struct bnxt_re_mmap *bnxt_re_context_doorbell(struct bnxt_re_context *ctx);
void bnxt_re_context_hold(struct ib_udata *udata, u32 ticket);
int bnxt_re_toggle_alloc(struct bnxt_re_context *ctx, struct bnxt_re_source *source);
int bnxt_re_toggle_publish(struct bnxt_re_source *source);
void bnxt_re_toggle_free(struct bnxt_re_source *source);

/* ioctl.c */
extern const struct uapi_definition bnxt_re_uapi[];

#endif
