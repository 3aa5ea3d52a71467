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
	BNXT_RE_MMAP_READ_ONLY,		/* likewise */
	BNXT_RE_MMAP_DOORBELL,
	BNXT_RE_MMAP_PUSH,		/* a doorbell page that combines writes */
	BNXT_RE_MMAP_FIFO,		/* the register that pacing watches */
};

/* One page that a process may map. It goes when the last mapping does. */
struct bnxt_re_mmap {
	struct rdma_user_mmap_entry entry;
	enum bnxt_re_mmap_kind kind;
	struct page *page;
	u32 dpi;
	atomic_t qps;			/* that were told to use this doorbell page */
};

struct bnxt_re_context {
	struct ib_ucontext ibctx;
	struct bnxt_re_ring_rules rules;
	struct bnxt_re_mmap *shared;
	struct mutex lock;		/* guards the next two */
	struct bnxt_re_mmap *doorbell;
	bool has_push_page;
	/* Toggle pages by the ID of their CQ or SRQ, of this context alone */
	struct xarray toggles[BNXT_RE_SRQ_TOGGLE_MEM + 1];
};

#define to_bnxt_re_context(ptr)	container_of(ptr, struct bnxt_re_context, ibctx)

static inline struct bnxt_re_context *bnxt_re_context_of(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct bnxt_re_context, ibctx);
}

/*
 * For a create that is done with its request and reply. If the core fails after
 * that, some versions hand both to the destroy, and warn when it refuses them.
 */
static inline void bnxt_re_udata_done(struct ib_udata *udata)
{
	if (udata) {
		udata->inlen = 0;
		udata->outlen = 0;
	}
}

/* Keeps a doorbell page from a next owner, who could ring for a queue that firmware still has. */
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
