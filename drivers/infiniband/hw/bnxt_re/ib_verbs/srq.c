// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. Their WQEs are of the static size on every chip. */
#include "verbs.h"

static void lay_out(struct bnxt_re_srq *srq, const struct bnxt_re_ring_rules *rules,
		    const struct ib_srq_attr *attr)
{
	u32 most = to_bnxt_re_dev(srq->ibsrq.device)->hw.caps.max_srq_wr;

	bnxt_re_static_layout(bnxt_re_ring_depth(rules, attr->max_wr, most), attr->max_sge,
			      &srq->wq.layout);
}

/* Returns the DPI through which the process will ring. */
static int prepare_user(struct bnxt_re_hw *hw, struct bnxt_re_srq *srq,
			const struct ib_srq_attr *attr, struct ib_udata *udata)
{
	struct bnxt_re_context *ctx = bnxt_re_context_of(udata);
	struct bnxt_re_srq_req req;
	struct ib_umem *umem;
	int err;

	err = ib_copy_validate_udata_in(udata, req, srq_handle);
	if (err)
		return err;

	srq->source.user = true;
	lay_out(srq, &ctx->rules, attr);
	umem = ib_umem_get_va(srq->ibsrq.device, req.srqva, srq->wq.layout.bytes,
			      IB_ACCESS_LOCAL_WRITE);
	srq->source.mem = bnxt_re_mem_user_ring(hw, umem, srq->wq.layout.bytes);
	/* The context has had its doorbell page since the SRQ's PD was made. */
	return PTR_ERR_OR_ZERO(srq->source.mem) ?: bnxt_re_toggle_alloc(ctx, &srq->source) ?:
	       ctx->doorbell->dpi;
}

static int prepare_kernel(struct bnxt_re_hw *hw, struct bnxt_re_srq *srq,
			  const struct ib_srq_attr *attr)
{
	struct bnxt_re_wq *wq = &srq->wq;

	lay_out(srq, &(struct bnxt_re_ring_rules) {}, attr);
	wq->db = hw->db;
	srq->source.mem = bnxt_re_mem_alloc(hw, wq->layout.bytes, BNXT_RE_MEM_QUEUE);
	if (!srq->source.mem)
		return -ENOMEM;
	return bnxt_re_wq_init(wq, &wq->layout, srq->source.mem, wq->layout.size) ?:
	       BNXT_RE_KERNEL_DPI;
}

static int create_in_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_srq *srq, u32 dpi,
			      u32 *ticket)
{
	struct bnxt_re_cmd_create_srq cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_SRQ,
		.handle = cpu_to_le64(srq->source.handle),
		.nq = cpu_to_le16(srq->source.nq->evq.id),
		.dpi = cpu_to_le32(dpi),
		.pd = cpu_to_le32(to_bnxt_re_pd(srq->ibsrq.pd)->id),
		.depth = cpu_to_le16(srq->wq.layout.size),
		.shape = le16_encode_bits(srq->source.mem->levels, BNXT_RE_RING_LEVELS),
		.root = cpu_to_le64(srq->source.mem->root),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DESTROY_SRQ);
	int err = bnxt_re_exec(&rdev->rcfw, &call);

	*ticket = call.ticket;
	if (err)
		return err;
	bnxt_re_source_publish(&srq->source, le32_to_cpu(call.reply.id));
	if (!srq->source.user)
		bnxt_re_srq_start(srq);
	return 0;
}

static int respond(struct bnxt_re_srq *srq, struct ib_udata *udata)
{
	struct bnxt_re_srq_resp resp = {
		.srqid = srq->source.id,
		.comp_mask = srq->source.toggle_map ? BNXT_RE_SRQ_TOGGLE_PAGE_SUPPORT : 0,
	};

	return bnxt_re_toggle_publish(&srq->source) ?: ib_respond_udata(udata, resp);
}

/* If firmware has @made the SRQ, it is destroyed there. Otherwise @ticket tells its fate. */
static void destroy(struct bnxt_re_srq *srq, struct ib_udata *udata, bool made, u32 ticket)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(srq->ibsrq.device);

	bnxt_re_source_withdraw(&srq->source);
	bnxt_re_toggle_free(&srq->source);
	if (made)
		ticket = bnxt_re_destroy_queue(rdev, BNXT_RE_OP_DESTROY_SRQ, srq->source.id);
	bnxt_re_context_taint(udata, ticket);
	bnxt_re_mem_put(&rdev->hw, srq->source.mem, bnxt_re_pd_taint(srq->ibsrq.pd, ticket));
	bnxt_re_wq_free(&srq->wq);
	bnxt_re_gauge_down(&rdev->hw, BNXT_RE_GAUGE_SRQ);
}

int bnxt_re_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibsrq->device);
	struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	struct ib_srq_attr *attr = &init->attr;
	struct bnxt_re_hw *hw = &rdev->hw;
	u32 ticket = BNXT_RE_UNUSED;
	int dpi, err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (!attr->max_wr || attr->max_wr > hw->caps.max_srq_wr ||
	    attr->max_sge > hw->caps.max_srq_sges)
		return -EINVAL;
	err = bnxt_re_gauge_claim(hw, BNXT_RE_GAUGE_SRQ, hw->caps.max_srqs, udata);
	if (err)
		return err;

	srq->source.is_srq = true;
	spin_lock_init(&srq->wq.lock);
	dpi = udata ? prepare_user(hw, srq, attr, udata) : prepare_kernel(hw, srq, attr);
	err = min(dpi, 0) ?: bnxt_re_source_reserve(&srq->source, rdev->nqs, rdev->nq_count, 0) ?:
	      create_in_firmware(rdev, srq, dpi, &ticket);
	if (err) {
		destroy(srq, udata, false, ticket);
		return err;
	}
	err = udata ? respond(srq, udata) : 0;
	if (err == -EBUSY) {
		/* Firmware gave out the ID of a live SRQ, which a destroy would hit. */
		destroy(srq, udata, false, bnxt_re_leftover_unnamed(&rdev->rcfw));
		return -EIO;
	}
	if (err) {
		destroy(srq, udata, true, BNXT_RE_UNUSED);
		return err;
	}
	attr->max_wr = srq->wq.layout.max_wr;
	bnxt_re_udata_done(udata);
	bnxt_re_gauge_mark(hw, BNXT_RE_GAUGE_SRQ);
	return 0;
}

int bnxt_re_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (!err)
		destroy(to_bnxt_re_srq(ibsrq), udata, true, BNXT_RE_UNUSED);
	return err;
}

/* There is no command for the limit: a doorbell arms it. */
int bnxt_re_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibsrq->device);
	struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	int err = ib_no_udata_io(udata);

	if (err || !mask)
		return err;
	if (mask != IB_SRQ_LIMIT)
		return -EOPNOTSUPP;
	if (attr->srq_limit > srq->wq.layout.max_wr)
		return -EINVAL;
	if (bnxt_re_rcfw_dead(&rdev->rcfw))
		return -ENODEV;

	guard(spinlock_irqsave)(&srq->wq.lock);
	bnxt_re_ring(rdev->hw.db, bnxt_re_db_word(BNXT_RE_DB_SRQ_ARM, srq->source.id) |
		     FIELD_PREP(BNXT_RE_DB_TOGGLE, READ_ONCE(srq->source.toggle)) |
		     attr->srq_limit);
	return 0;
}

int bnxt_re_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	struct bnxt_re_srq_info info;
	int err;

	err = bnxt_re_query_id(&to_bnxt_re_dev(ibsrq->device)->rcfw, BNXT_RE_OP_QUERY_SRQ,
			       srq->source.id, &info, sizeof(info));
	if (err)
		return err;
	attr->max_wr = srq->wq.layout.max_wr;
	attr->max_sge = srq->wq.layout.max_sge;
	attr->srq_limit = le16_to_cpu(info.limit);
	return 0;
}
