// SPDX-License-Identifier: GPL-2.0
/* Making, resizing and destroying completion queues */
#include "diag/errors.h"
#include "verbs.h"

static size_t ring_bytes(u32 depth)
{
	return depth * sizeof(struct bnxt_re_cqe);
}

static bool has_cq_buffer(const struct uverbs_attr_bundle *attrs)
{
	return uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUF_UMEM) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUFFER_VA) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUFFER_FD);
}

/* Returns the DPI through which the process will ring. */
static int prepare_user(struct bnxt_re_cq *cq, u32 cqes, struct uverbs_attr_bundle *attrs)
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
	/* Released providers leave garbage in the mask, but none of them sends a buffer. */
	if (has_cq_buffer(attrs)) {
		if (req.comp_mask & ~(u64)BNXT_RE_CQ_FIXED_NUM_CQE_ENABLE)
			return -EOPNOTSUPP;
		rules.exact = req.comp_mask;
	}

	cq->source.user = true;
	cq->depth = bnxt_re_ring_depth(&rules, cqes, cq->hw->caps.max_cqes);
	/* One entry always stays empty. */
	if (cq->depth < 2)
		return -EINVAL;
	cq->ibcq.cqe = rules.exact ? cq->depth : cq->depth - 1;
	umem = ib_umem_get_cq_buf_or_va(cq->ibcq.device, attrs, req.cq_va, ring_bytes(cq->depth),
					IB_ACCESS_LOCAL_WRITE);
	cq->source.mem = bnxt_re_mem_user_ring(cq->hw, umem, ring_bytes(cq->depth));
	err = PTR_ERR_OR_ZERO(cq->source.mem) ?: bnxt_re_toggle_alloc(ctx, &cq->source);
	if (err)
		return err;
	doorbell = bnxt_re_context_doorbell(ctx);
	return PTR_ERR_OR_ZERO(doorbell) ?: doorbell->dpi;
}

static int prepare_kernel(struct bnxt_re_cq *cq, u32 cqes)
{
	cq->depth = cqes + 1;
	cq->ibcq.cqe = cqes;
	cq->source.mem = bnxt_re_mem_alloc(cq->hw, ring_bytes(cq->depth), BNXT_RE_MEM_QUEUE);
	return cq->source.mem ? BNXT_RE_KERNEL_DPI : -ENOMEM;
}

static int create_in_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_cq *cq, u32 dpi,
			      u32 *ticket)
{
	struct bnxt_re_cmd_create_cq cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_CQ,
		.handle = cpu_to_le64(cq->source.handle),
		.nq = cpu_to_le32(cq->source.nq->evq.id & BNXT_RE_CQ_NQ),
		.dpi = cpu_to_le32(dpi),
		.depth = cpu_to_le32(cq->depth),
		.shape = le32_encode_bits(cq->source.mem->levels, BNXT_RE_RING_LEVELS),
		.root = cpu_to_le64(cq->source.mem->root),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DESTROY_CQ);
	int err;

	if (rdev->hw.caps.coalescing && READ_ONCE(rdev->aux->coalesce)) {
		cmd.hdr.flags = cpu_to_le16(BNXT_RE_CQ_COALESCE);
		cmd.coalescing = cpu_to_le32(READ_ONCE(rdev->aux->coalescing));
	}
	err = bnxt_re_exec(&rdev->rcfw, &call);
	cq->source.id = le32_to_cpu(call.reply.id);
	*ticket = call.ticket;
	return err;
}

static int respond(struct bnxt_re_cq *cq, struct ib_udata *udata)
{
	struct bnxt_re_cq_resp resp = {
		.cqid = cq->source.id,
		.phase = BNXT_RE_CQE_PHASE,
		.comp_mask = cq->source.toggle_map ? BNXT_RE_CQ_TOGGLE_PAGE_SUPPORT : 0,
	};

	return bnxt_re_toggle_publish(&cq->source) ?: ib_respond_udata(udata, resp);
}

static void withdraw(struct bnxt_re_cq *cq)
{
	bnxt_re_source_withdraw(&cq->source);
	bnxt_re_toggle_free(&cq->source);
}

static void release(struct bnxt_re_cq *cq, struct ib_udata *udata, u32 ticket)
{
	bnxt_re_context_taint(udata, ticket);
	bnxt_re_mem_put(cq->hw, cq->source.mem, ticket);
	bnxt_re_mem_put(cq->hw, cq->old_ring, ticket);
	bnxt_re_gauge_down(cq->hw, BNXT_RE_GAUGE_CQ);
}

/* Gives up a CQ that was never published. */
static void abandon(struct bnxt_re_cq *cq, struct ib_udata *udata, u32 ticket)
{
	withdraw(cq);
	release(cq, udata, ticket);
}

static void destroy(struct bnxt_re_dev *rdev, struct bnxt_re_cq *cq, struct ib_udata *udata)
{
	u32 ticket;

	xa_cmpxchg_irq(&rdev->cqs, cq->source.id, cq, NULL, 0);
	withdraw(cq);
	ticket = bnxt_re_destroy_queue(rdev, BNXT_RE_OP_DESTROY_CQ, cq->source.id);
	if (cancel_work_sync(&cq->error_work))
		bnxt_re_report_cq_error(cq, cq->error_reason);
	release(cq, udata, ticket);
}

/* Firmware has made @cq. On an error it is given up. */
static int publish(struct bnxt_re_dev *rdev, struct bnxt_re_cq *cq, struct ib_udata *udata)
{
	int err = xa_insert_irq(&rdev->cqs, cq->source.id, cq, GFP_KERNEL);

	/* Firmware gave out the ID of a live CQ, which a destroy would hit. */
	if (err == -EBUSY) {
		abandon(cq, udata, bnxt_re_leftover_unnamed(&rdev->rcfw));
		return -EIO;
	}
	if (!err) {
		if (!udata)
			bnxt_re_cq_start(cq, cq->source.id);
		bnxt_re_source_publish(&cq->source, cq->source.id);
		err = udata ? respond(cq, udata) : 0;
	}
	if (err)
		destroy(rdev, cq, udata);
	return err;
}

int bnxt_re_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		      struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibcq->device);
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);
	u32 ticket = BNXT_RE_UNUSED;
	int dpi, err;

	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > rdev->hw.caps.max_cqes)
		return -EINVAL;
	err = bnxt_re_gauge_claim(&rdev->hw, BNXT_RE_GAUGE_CQ, rdev->hw.caps.max_cqs, udata);
	if (err)
		return err;

	bnxt_re_cq_init(cq, &rdev->hw);
	mutex_init(&cq->resize_lock);
	INIT_WORK(&cq->error_work, bnxt_re_cq_error_work);
	dpi = attrs ? prepare_user(cq, attr->cqe, attrs) : prepare_kernel(cq, attr->cqe);
	err = min(dpi, 0) ?:
	      bnxt_re_source_reserve(&cq->source, rdev->nqs, rdev->nq_count, attr->comp_vector) ?:
	      create_in_firmware(rdev, cq, dpi, &ticket);
	if (err) {
		abandon(cq, udata, ticket);
		return err;
	}

	err = publish(rdev, cq, udata);
	if (err)
		return err;
	bnxt_re_udata_done(udata);
	bnxt_re_gauge_mark(cq->hw, BNXT_RE_GAUGE_CQ);
	return 0;
}

/* The core is about to stop its polling, which a notification must not start again. */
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
	destroy(rdev, to_bnxt_re_cq(ibcq), udata);
	return 0;
}

static int resize(struct bnxt_re_cq *cq, u64 va, u32 depth)
{
	struct bnxt_re_cmd_resize_cq cmd = {
		.hdr.opcode = BNXT_RE_OP_RESIZE_CQ,
		.id = cpu_to_le32(cq->source.id),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .lingers = true);
	struct bnxt_re_mem *mem;
	struct ib_umem *umem;
	int err;

	guard(mutex)(&cq->resize_lock);
	/* After a resize that went unanswered, nobody knows which ring the chip has. */
	if (cq->source.mem->companion)
		return -EIO;
	umem = ib_umem_get_va(cq->ibcq.device, va, ring_bytes(depth), IB_ACCESS_LOCAL_WRITE);
	mem = bnxt_re_mem_user_ring(cq->hw, umem, ring_bytes(depth));
	if (IS_ERR(mem))
		return PTR_ERR(mem);

	cmd.shape = le32_encode_bits(mem->levels, BNXT_RE_RING_LEVELS) |
		    le32_encode_bits(depth, BNXT_RE_RESIZE_DEPTH);
	cmd.root = cpu_to_le64(mem->root);
	err = bnxt_re_exec(&to_bnxt_re_dev(cq->ibcq.device)->rcfw, &call);
	if (bnxt_re_cmd_unsure(err)) {
		/* The chip may yet turn to a ring that the process has given up. */
		queue_work(cq->hw->adapter->event_wq, &cq->error_work);
		mem->ticket = call.ticket;
		cq->source.mem->companion = mem;
		return err;
	}
	if (err) {
		bnxt_re_mem_put(cq->hw, mem, BNXT_RE_UNUSED);
		return err;
	}
	/*
	 * The chip uses the old ring until it has written a cut-off CQE there. Only
	 * the process sees that, and it could lie, so the ring stays pinned until
	 * firmware has taken yet another, or has destroyed the CQ.
	 */
	bnxt_re_mem_put(cq->hw, cq->old_ring, BNXT_RE_UNUSED);
	cq->old_ring = cq->source.mem;
	cq->source.mem = mem;
	WRITE_ONCE(cq->depth, depth);
	cq->ibcq.cqe = depth - 1;
	bnxt_re_count(cq->hw, BNXT_RE_TALLY_CQ_RESIZE);
	return 0;
}

int bnxt_re_resize_cq(struct ib_cq *ibcq, unsigned int cqes, struct ib_udata *udata)
{
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);
	u32 most = cq->hw->caps.max_cqes;
	struct bnxt_re_resize_cq_req req;

	if (!udata)
		return -EOPNOTSUPP;
	if (!cqes || cqes > most)
		return -EINVAL;
	return ib_copy_validate_udata_in(udata, req, cq_va) ?: ib_respond_empty_udata(udata) ?:
	       resize(cq, req.cq_va,
		      bnxt_re_ring_depth(&bnxt_re_context_of(udata)->rules, cqes, most));
}

/* A process polls for itself, but the provider calls this once after each resize. */
int bnxt_re_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc)
{
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);

	return unlikely(cq->source.user) ? 0 : bnxt_re_cq_poll(cq, budget, wc);
}
