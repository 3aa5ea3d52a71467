// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. Their WQEs are of the static size on every chip. */
#include "context.h"
#include "pd.h"
#include "qplib_fp/fastpath.h"
#include "qplib_rcfw/commands.h"
#include "reserve.h"

static void srq_lay_out(struct bnxt_re_srq *srq, const struct bnxt_re_ring_rules *rules,
			const struct ib_srq_attr *attr)
{
	u32 most = to_bnxt_re_dev(srq->ibsrq.device)->caps.max_srq_wr;

	bnxt_re_static_layout(bnxt_re_ring_depth(rules, attr->max_wr, most), attr->max_sge,
			      &srq->wq.layout);
}

/* Returns the index of the process's doorbell page (its DPI), or a negative error. */
static int srq_prepare_user(struct bnxt_re_dev *rdev, struct bnxt_re_srq *srq,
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
	srq_lay_out(srq, &ctx->rules, attr);
	umem = ib_umem_get_va(srq->ibsrq.device, req.srqva, srq->wq.layout.bytes,
			      IB_ACCESS_LOCAL_WRITE);
	srq->source.mem = bnxt_re_mem_user_ring(rdev, umem, srq->wq.layout.bytes);
	/* The context has had its doorbell page since the SRQ's PD was made. */
	return PTR_ERR_OR_ZERO(srq->source.mem) ?: bnxt_re_toggle_alloc(ctx, &srq->source) ?:
	       ctx->doorbell->dpi;
}

static int srq_prepare_kernel(struct bnxt_re_dev *rdev, struct bnxt_re_srq *srq,
			      const struct ib_srq_attr *attr)
{
	struct bnxt_re_wq *wq = &srq->wq;

	srq_lay_out(srq, &(struct bnxt_re_ring_rules) {}, attr);
	wq->db = rdev->db;
	srq->source.mem = bnxt_re_mem_alloc(rdev, wq->layout.bytes, BNXT_RE_MEM_QUEUE);
	if (!srq->source.mem)
		return -ENOMEM;
	return bnxt_re_wq_init(wq, &wq->layout, srq->source.mem, wq->layout.size) ?:
	       BNXT_RE_KERNEL_DPI;
}

static int srq_create_in_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_srq *srq, u32 dpi,
				  struct bnxt_re_created *made)
{
	struct bnxt_re_ring_params params = {
		.handle = srq->source.handle,
		.mem = srq->source.mem,
		.depth = srq->wq.layout.size,
		.dpi = dpi,
		.nq = srq->source.nq->evq.id,
	};
	int err;

	err = bnxt_re_fw_create_srq(rdev, &params, to_bnxt_re_pd(srq->ibsrq.pd)->id, made);
	if (err)
		return err;
	bnxt_re_source_publish(&srq->source, made->id);
	if (!srq->source.user)
		bnxt_re_srq_start(srq);
	return 0;
}

static int srq_respond(struct bnxt_re_srq *srq, struct ib_udata *udata)
{
	struct bnxt_re_srq_resp resp = {
		.srqid = srq->source.id,
		.comp_mask = srq->source.toggle_map ? BNXT_RE_SRQ_TOGGLE_PAGE_SUPPORT : 0,
	};

	return bnxt_re_toggle_publish(&srq->source) ?: ib_respond_udata(udata, resp);
}

/*
 * Releases an SRQ. If firmware has @made it, it is destroyed there first. Otherwise @ticket is that
 * of the failed create, and is non-zero if firmware may have the SRQ all the same.
 */
static void srq_teardown(struct bnxt_re_srq *srq, struct ib_udata *udata, bool made, u32 ticket)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(srq->ibsrq.device);

	bnxt_re_source_withdraw(&srq->source);
	bnxt_re_toggle_free(&srq->source);
	if (made)
		ticket = bnxt_re_fw_destroy_srq(rdev, srq->source.id);
	bnxt_re_context_hold(udata, ticket);
	bnxt_re_mem_put(rdev, srq->source.mem, bnxt_re_pd_hold(srq->ibsrq.pd, ticket));
	bnxt_re_wq_free(&srq->wq);
	bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_SRQ);
}

int bnxt_re_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibsrq->device);
	struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	struct ib_srq_attr *attr = &init->attr;
	struct bnxt_re_created made = {};
	int dpi, err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (!attr->max_wr || attr->max_wr > rdev->caps.max_srq_wr ||
	    attr->max_sge > rdev->caps.max_srq_sges)
		return -EINVAL;
	err = bnxt_re_gauge_claim(rdev, BNXT_RE_GAUGE_SRQ, rdev->caps.max_srqs, udata);
	if (err)
		return err;

	srq->source.is_srq = true;
	spin_lock_init(&srq->wq.lock);
	dpi = udata ? srq_prepare_user(rdev, srq, attr, udata) : srq_prepare_kernel(rdev, srq,
										    attr);
	err = min(dpi, 0) ?: bnxt_re_source_reserve(&srq->source, rdev->nqs, rdev->nq_count, 0) ?:
	      srq_create_in_firmware(rdev, srq, dpi, &made);
	if (err) {
		srq_teardown(srq, udata, false, made.ticket);
		return err;
	}
	err = udata ? srq_respond(srq, udata) : 0;
	if (err == -EBUSY) {
		/* Firmware gave out the ID of a live SRQ, which a destroy would hit. */
		srq_teardown(srq, udata, false, bnxt_re_leftover_unnamed(rdev));
		return -EIO;
	}
	if (err) {
		srq_teardown(srq, udata, true, BNXT_RE_UNUSED);
		return err;
	}
	attr->max_wr = srq->wq.layout.max_wr;
	bnxt_re_udata_done(udata);
	bnxt_re_gauge_mark(rdev, BNXT_RE_GAUGE_SRQ);
	return 0;
}

int bnxt_re_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (!err)
		srq_teardown(to_bnxt_re_srq(ibsrq), udata, true, BNXT_RE_UNUSED);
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
	if (bnxt_re_dev_dead(rdev))
		return -ENODEV;

	guard(spinlock_irqsave)(&srq->wq.lock);
	bnxt_re_ring(rdev->db, bnxt_re_db_word(BNXT_RE_DB_SRQ_ARM, srq->source.id) |
		     FIELD_PREP(BNXT_RE_DB_TOGGLE, READ_ONCE(srq->source.toggle)) |
		     attr->srq_limit);
	return 0;
}

int bnxt_re_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	int err;

	err = bnxt_re_fw_query_srq(to_bnxt_re_dev(ibsrq->device), srq->source.id, &attr->srq_limit);
	if (err)
		return err;
	attr->max_wr = srq->wq.layout.max_wr;
	attr->max_sge = srq->wq.layout.max_sge;
	return 0;
}
