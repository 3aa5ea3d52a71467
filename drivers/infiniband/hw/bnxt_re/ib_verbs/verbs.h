/* SPDX-License-Identifier: GPL-2.0 */
/* What the IB core calls, a file for each kind of object */
#ifndef BNXT_RE_VERBS_H
#define BNXT_RE_VERBS_H

#include <rdma/bnxt_re-abi.h>

#include "gid.h"
#include "qp_state.h"
#include "qplib_rcfw/leftover.h"

#define BNXT_RE_FAST_REG_PAGES	BNXT_RE_PTES_PER_PAGE
#define BNXT_RE_MAX_MR_SIZE	BIT_ULL(39)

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

/* Keeps a PD's number out of use while firmware may have an object in it. Returns @ticket. */
static inline u32 bnxt_re_pd_taint(struct ib_pd *ibpd, u32 ticket)
{
	if (unlikely(ticket))
		bnxt_re_leftover_keep_number(&to_bnxt_re_dev(ibpd->device)->rcfw, ticket,
					     BNXT_RE_NUMBER_PD, to_bnxt_re_pd(ibpd)->id);
	return ticket;
}

/* Likewise a doorbell page, whose next owner could ring for a queue that is left. */
static inline void bnxt_re_doorbell_taint(struct bnxt_re_mmap *doorbell, u32 ticket)
{
	if (unlikely(ticket) && doorbell) {
		struct ib_device *ibdev = doorbell->entry.ucontext->device;

		bnxt_re_leftover_keep_number(&to_bnxt_re_dev(ibdev)->rcfw, ticket,
					     BNXT_RE_NUMBER_DPI, doorbell->dpi);
	}
}

/* Returns BNXT_RE_UNUSED if the queue is gone, or else a ticket for what it uses. */
static inline u32 bnxt_re_destroy_queue(struct bnxt_re_dev *rdev, enum bnxt_re_opcode opcode,
					u32 id)
{
	return bnxt_re_destroy_object(&rdev->rcfw,
				      (struct bnxt_re_fw_object) { .destroy = opcode, .id = id },
				      false);
}

/* device.c */
int bnxt_re_ib_register(struct bnxt_re_dev *rdev);
void bnxt_re_ib_unregister(struct bnxt_re_dev *rdev);
enum ib_port_state bnxt_re_port_state(struct bnxt_re_dev *rdev);

/* fatal.c */
void bnxt_re_fatal_work(struct work_struct *work);

/* exposure.c */
bool bnxt_re_qp_exposes_memory(const struct bnxt_re_qp *qp);
void bnxt_re_stop_dma(struct bnxt_re_aux *aux);
void bnxt_re_halt(struct bnxt_re_dev *rdev, const char *cause);
void bnxt_re_halt_if_exposed(struct bnxt_re_dev *rdev);
void bnxt_re_stop_kernel_qps(struct bnxt_re_dev *rdev, const struct ib_pd *ibpd);
void bnxt_re_contain_key(struct ib_pd *ibpd, u32 ticket);
void bnxt_re_blunt_receives(struct bnxt_re_qp *qp);

/* reserve.c */
int bnxt_re_number_alloc(struct bnxt_re_dev *rdev, enum bnxt_re_number kind, bool user);
int bnxt_re_gauge_claim(struct bnxt_re_hw *hw, enum bnxt_re_gauge gauge, u32 limit, bool user);

/* context.c */
int bnxt_re_alloc_ucontext(struct ib_ucontext *ibctx, struct ib_udata *udata);
void bnxt_re_dealloc_ucontext(struct ib_ucontext *ibctx);
int bnxt_re_mmap(struct ib_ucontext *ibctx, struct vm_area_struct *vma);
void bnxt_re_mmap_free(struct rdma_user_mmap_entry *entry);
struct bnxt_re_mmap *bnxt_re_mmap_new(struct bnxt_re_context *ctx, enum bnxt_re_mmap_kind kind,
				      struct page *page);
struct bnxt_re_mmap *bnxt_re_context_doorbell(struct bnxt_re_context *ctx);
void bnxt_re_context_taint(struct ib_udata *udata, u32 ticket);
int bnxt_re_toggle_alloc(struct bnxt_re_context *ctx, struct bnxt_re_source *source);
int bnxt_re_toggle_publish(struct bnxt_re_source *source);
void bnxt_re_toggle_free(struct bnxt_re_source *source);

/* ioctl.c */
extern const struct uapi_definition bnxt_re_uapi[];

/* pd.c */
struct bnxt_re_fence *bnxt_re_pd_fence(struct ib_pd *ibpd);
int bnxt_re_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int bnxt_re_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);

/* mr.c */
int bnxt_re_key_alloc(struct ib_pd *ibpd, enum bnxt_re_key_type type, u8 flags, u32 *key);
u32 bnxt_re_key_free(struct ib_pd *ibpd, enum bnxt_re_key_type type, u32 key);
int bnxt_re_mr_register(struct bnxt_re_mr *mr, u64 iova, u64 length, int access);
struct ib_mr *bnxt_re_get_dma_mr(struct ib_pd *ibpd, int access);
struct ib_mr *bnxt_re_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				  struct ib_dmah *dmah, struct ib_udata *udata);
struct ib_mr *bnxt_re_reg_dmabuf_mr(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova, int fd,
				    int access, struct ib_dmah *dmah,
				    struct uverbs_attr_bundle *attrs);
struct ib_mr *bnxt_re_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_pages);
int bnxt_re_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int count, unsigned int *offset);
int bnxt_re_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);

/* cq.c */
int bnxt_re_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		      struct uverbs_attr_bundle *attrs);
int bnxt_re_resize_cq(struct ib_cq *ibcq, unsigned int cqes, struct ib_udata *udata);
int bnxt_re_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc);
int bnxt_re_pre_destroy_cq(struct ib_cq *ibcq);
int bnxt_re_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);

/* srq.c */
int bnxt_re_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int bnxt_re_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata);
int bnxt_re_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int bnxt_re_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);

/* qp.c */
int bnxt_re_qp_create(struct bnxt_re_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata);
u32 bnxt_re_qp_destroy(struct bnxt_re_qp *qp);
int bnxt_re_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int bnxt_re_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);

/* flow.c */
struct ib_flow *bnxt_re_create_flow(struct ib_qp *ibqp, struct ib_flow_attr *attr,
				    struct ib_udata *udata);
int bnxt_re_destroy_flow(struct ib_flow *flow);

#endif
