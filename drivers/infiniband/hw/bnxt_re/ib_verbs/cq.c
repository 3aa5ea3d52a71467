// SPDX-License-Identifier: GPL-2.0
/* Making, resizing and destroying completion queues */
#include "context.h"
#include "diag/errors.h"
#include "events.h"
#include "qplib_fp/fastpath.h"
#include "qplib_rcfw/commands.h"
#include "reserve.h"

static size_t cq_ring_bytes(u32 depth)
{
	return depth * sizeof(struct bnxt_re_cqe);
}

static bool has_cq_buffer(const struct uverbs_attr_bundle *attrs)
{
	return uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUF_UMEM) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUFFER_VA) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUFFER_FD);
}

/* Returns the index of the process's doorbell page (its DPI), or a negative error. */
static int cq_prepare_user(struct bnxt_re_cq *cq, u32 cqes, struct uverbs_attr_bundle *attrs)
{
	struct bnxt_re_context *ctx = to_bnxt_re_context(attrs->context);
	struct bnxt_re_ring_rules rules = ctx->rules;
	struct bnxt_re_mmap *doorbell;
	struct bnxt_re_cq_req req;
	struct ib_umem *umem;
	int err;

	err = ib_copy_validate_udata_in(&attrs->driver_udata, req, cq_handle);
	if (err)
		return err;
	/*
	 * Released providers leave garbage in comp_mask. None of them sends a buffer attribute, so
	 * the mask is trusted only with one.
	 */
	if (has_cq_buffer(attrs)) {
		if (req.comp_mask & ~(u64)BNXT_RE_CQ_FIXED_NUM_CQE_ENABLE)
			return -EOPNOTSUPP;
		rules.exact = req.comp_mask;
	}

	cq->source.user = true;
	cq->depth = bnxt_re_ring_depth(&rules, cqes, cq->rdev->caps.max_cqes);
	/* One entry always stays empty. */
	if (cq->depth < 2)
		return -EINVAL;
	cq->ibcq.cqe = rules.exact ? cq->depth : cq->depth - 1;
	umem = ib_umem_get_cq_buf_or_va(cq->ibcq.device, attrs, req.cq_va, cq_ring_bytes(cq->depth),
					IB_ACCESS_LOCAL_WRITE);
	cq->source.mem = bnxt_re_mem_user_ring(cq->rdev, umem, cq_ring_bytes(cq->depth));
	err = PTR_ERR_OR_ZERO(cq->source.mem) ?: bnxt_re_toggle_alloc(ctx, &cq->source);
	if (err)
		return err;
	doorbell = bnxt_re_context_doorbell(ctx);
	return PTR_ERR_OR_ZERO(doorbell) ?: doorbell->dpi;
}

static int cq_prepare_kernel(struct bnxt_re_cq *cq, u32 cqes)
{
	cq->depth = cqes + 1;
	cq->ibcq.cqe = cqes;
	cq->source.mem = bnxt_re_mem_alloc(cq->rdev, cq_ring_bytes(cq->depth), BNXT_RE_MEM_QUEUE);
	return cq->source.mem ? BNXT_RE_KERNEL_DPI : -ENOMEM;
}

static int cq_create_in_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_cq *cq, u32 dpi,
				 struct bnxt_re_created *made)
{
	bool coalesce = rdev->caps.coalescing && READ_ONCE(rdev->func->coalesce);
	struct bnxt_re_ring_params params = {
		.handle = cq->source.handle,
		.mem = cq->source.mem,
		.depth = cq->depth,
		.dpi = dpi,
		.nq = cq->source.nq->evq.id,
	};

	return bnxt_re_fw_create_cq(rdev, &params, coalesce ? READ_ONCE(rdev->func->coalescing) : 0,
				    made);
}

static int cq_respond(struct bnxt_re_cq *cq, struct ib_udata *udata)
{
	struct bnxt_re_cq_resp resp = {
		.cqid = cq->source.id,
		.phase = BNXT_RE_CQE_PHASE,
		.comp_mask = cq->source.toggle_map ? BNXT_RE_CQ_TOGGLE_PAGE_SUPPORT : 0,
	};

	return bnxt_re_toggle_publish(&cq->source) ?: ib_respond_udata(udata, resp);
}

static void cq_withdraw(struct bnxt_re_cq *cq)
{
	bnxt_re_source_withdraw(&cq->source);
	bnxt_re_toggle_free(&cq->source);
}

static void cq_release(struct bnxt_re_cq *cq, struct ib_udata *udata, u32 ticket)
{
	bnxt_re_context_hold(udata, ticket);
	bnxt_re_mem_put(cq->rdev, cq->source.mem, ticket);
	bnxt_re_mem_put(cq->rdev, cq->old_ring, ticket);
	bnxt_re_gauge_down(cq->rdev, BNXT_RE_GAUGE_CQ);
}

/* Gives up a CQ that was never published. */
static void cq_abandon(struct bnxt_re_cq *cq, struct ib_udata *udata, u32 ticket)
{
	cq_withdraw(cq);
	cq_release(cq, udata, ticket);
}

static void cq_teardown(struct bnxt_re_dev *rdev, struct bnxt_re_cq *cq, struct ib_udata *udata)
{
	u32 ticket;

	xa_cmpxchg_irq(&rdev->cqs, cq->source.id, cq, NULL, 0);
	cq_withdraw(cq);
	ticket = bnxt_re_fw_destroy_cq(rdev, cq->source.id);
	if (cancel_work_sync(&cq->error_work))
		bnxt_re_report_cq_error(cq, cq->error_reason);
	cq_release(cq, udata, ticket);
}

/* Lets events and notifications find a CQ that firmware has made. On an error, @cq is released. */
static int cq_publish(struct bnxt_re_dev *rdev, struct bnxt_re_cq *cq, struct ib_udata *udata)
{
	int err = xa_insert_irq(&rdev->cqs, cq->source.id, cq, GFP_KERNEL);

	/* Firmware gave out the ID of a live CQ, which a destroy would hit. */
	if (err == -EBUSY) {
		cq_abandon(cq, udata, bnxt_re_leftover_unnamed(rdev));
		return -EIO;
	}
	if (!err) {
		if (!udata)
			bnxt_re_cq_start(cq, cq->source.id);
		bnxt_re_source_publish(&cq->source, cq->source.id);
		err = udata ? cq_respond(cq, udata) : 0;
	}
	if (err)
		cq_teardown(rdev, cq, udata);
	return err;
}

int bnxt_re_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		      struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibcq->device);
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);
	struct bnxt_re_created made = {};
	int dpi, err;

	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > rdev->caps.max_cqes)
		return -EINVAL;
	err = bnxt_re_gauge_claim(rdev, BNXT_RE_GAUGE_CQ, rdev->caps.max_cqs, udata);
	if (err)
		return err;

	bnxt_re_cq_init(cq, rdev);
	mutex_init(&cq->resize_lock);
	INIT_WORK(&cq->error_work, bnxt_re_cq_error_work);
	dpi = attrs ? cq_prepare_user(cq, attr->cqe, attrs) : cq_prepare_kernel(cq, attr->cqe);
	err = min(dpi, 0) ?:
	      bnxt_re_source_reserve(&cq->source, rdev->nqs, rdev->nq_count, attr->comp_vector) ?:
	      cq_create_in_firmware(rdev, cq, dpi, &made);
	if (err) {
		cq_abandon(cq, udata, made.ticket);
		return err;
	}

	cq->source.id = made.id;
	err = cq_publish(rdev, cq, udata);
	if (err)
		return err;
	bnxt_re_udata_done(udata);
	bnxt_re_gauge_mark(cq->rdev, BNXT_RE_GAUGE_CQ);
	return 0;
}

/* The core is about to cancel its polling of the CQ, and no notification may restart that. */
int bnxt_re_pre_destroy_cq(struct ib_cq *ibcq)
{
	guard(spinlock_irqsave)(&to_bnxt_re_cq(ibcq)->source.nq->evq.lock);
	ibcq->comp_handler = NULL;
	return 0;
}

int bnxt_re_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibcq->device);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	cq_teardown(rdev, to_bnxt_re_cq(ibcq), udata);
	return 0;
}

static int cq_swap_ring(struct bnxt_re_cq *cq, u64 va, u32 depth)
{
	struct bnxt_re_mem *mem;
	struct ib_umem *umem;
	u32 ticket;
	int err;

	guard(mutex)(&cq->resize_lock);
	/* After a resize that went unanswered, nobody knows which ring the chip has. */
	if (cq->source.mem->companion)
		return -EIO;
	umem = ib_umem_get_va(cq->ibcq.device, va, cq_ring_bytes(depth), IB_ACCESS_LOCAL_WRITE);
	mem = bnxt_re_mem_user_ring(cq->rdev, umem, cq_ring_bytes(depth));
	if (IS_ERR(mem))
		return PTR_ERR(mem);

	err = bnxt_re_fw_resize_cq(cq->rdev, cq->source.id, mem, depth, &ticket);
	if (bnxt_re_cmd_unsure(err)) {
		/* The chip may yet switch to the new ring, so keep both and report a CQ error. */
		queue_work(cq->rdev->func->event_wq, &cq->error_work);
		mem->ticket = ticket;
		cq->source.mem->companion = mem;
		return err;
	}
	if (err) {
		bnxt_re_mem_put(cq->rdev, mem, BNXT_RE_UNUSED);
		return err;
	}
	/*
	 * The chip uses the old ring until it has written a cut-off CQE, which marks the switch.
	 * Only the process sees that CQE, and it can't be trusted to say so. The old ring therefore
	 * stays pinned until the next resize succeeds, or the CQ is destroyed.
	 */
	bnxt_re_mem_put(cq->rdev, cq->old_ring, BNXT_RE_UNUSED);
	cq->old_ring = cq->source.mem;
	cq->source.mem = mem;
	WRITE_ONCE(cq->depth, depth);
	cq->ibcq.cqe = depth - 1;
	bnxt_re_count(cq->rdev, BNXT_RE_COUNT_CQ_RESIZE);
	return 0;
}

int bnxt_re_resize_cq(struct ib_cq *ibcq, unsigned int cqes, struct ib_udata *udata)
{
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);
	u32 most = cq->rdev->caps.max_cqes;
	struct bnxt_re_resize_cq_req req;

	if (!udata)
		return -EOPNOTSUPP;
	if (!cqes || cqes > most)
		return -EINVAL;
	return ib_copy_validate_udata_in(udata, req, cq_va) ?: ib_respond_empty_udata(udata) ?:
	       cq_swap_ring(cq, req.cq_va,
			    bnxt_re_ring_depth(&bnxt_re_context_of(udata)->rules, cqes, most));
}

/* A process polls for itself, but the provider calls this once after each resize. */
int bnxt_re_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc)
{
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);

	return unlikely(cq->source.user) ? 0 : bnxt_re_cq_collect(cq, budget, wc);
}
