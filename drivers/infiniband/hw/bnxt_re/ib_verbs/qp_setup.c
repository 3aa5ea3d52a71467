// SPDX-License-Identifier: GPL-2.0
/* Setting a QP's rings up and having firmware make it, and the reverse */
#include <linux/module.h>

#include "context.h"
#include "diag/errors.h"
#include "events.h"
#include "exposure.h"
#include "gid.h"
#include "pd.h"
#include "qp_stats.h"
#include "qplib_fp/fastpath.h"

static bool user_reserved_key;
module_param(user_reserved_key, bool, 0644);
MODULE_PARM_DESC(user_reserved_key,
		 "Let user QPs use the reserved key and fast registration. Unsafe (default N)");

static int qp_choose_type(const struct bnxt_re_caps *caps, const struct ib_qp_init_attr *init,
			  bool user)
{
	if (init->create_flags || init->rwq_ind_tbl)
		return -EOPNOTSUPP;
	if (!init->send_cq || !init->recv_cq)
		return -EINVAL;

	if (init->qp_type == IB_QPT_RC)
		return BNXT_RE_QP_RC;
	if (init->qp_type == IB_QPT_UD)
		return BNXT_RE_QP_UD;
	if (init->qp_type == IB_QPT_GSI && !user && !init->srq)
		return caps->raw_gsi ? BNXT_RE_QP_RAW_GSI : BNXT_RE_QP_GSI;
	/* Nothing but mirrored traffic can reach a raw QP. */
	if (init->qp_type == IB_QPT_RAW_PACKET && user && caps->mirror)
		return BNXT_RE_QP_RAW;
	return -EOPNOTSUPP;
}

static void qp_init_wq(struct bnxt_re_wq *wq, struct bnxt_re_qp *qp, struct ib_cq *ibcq)
{
	wq->qp = qp;
	wq->cq = to_bnxt_re_cq(ibcq);
	wq->db = wq->cq->rdev->db;
	INIT_LIST_HEAD(&wq->flush_node);
}

static void qp_init_state(struct bnxt_re_qp *qp, const struct ib_qp_init_attr *init)
{
	spin_lock_init(&qp->sq.lock);
	spin_lock_init(&qp->rq.lock);
	qp_init_wq(&qp->sq, qp, init->send_cq);
	qp_init_wq(&qp->rq, qp, init->recv_cq);
	mutex_init(&qp->modify_lock);
	if (to_bnxt_re_dev(qp->ibqp.device)->qp_stats)
		bnxt_re_qp_stats_open(qp);
	INIT_WORK(&qp->work, bnxt_re_qp_work);
	INIT_WORK(&qp->modify_work, bnxt_re_qp_modify_work);
	qp->owner = &qp->ibqp;
	qp->srq = init->srq ? to_bnxt_re_srq(init->srq) : NULL;
	qp->request_flags = init->sq_sig_type == IB_SIGNAL_ALL_WR ? BNXT_RE_REQ_SIGNAL : 0;
}

static bool has_qp_buffer(const struct uverbs_attr_bundle *attrs)
{
	return uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_QP_SQ_BUF_UMEM) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_QP_RQ_BUF_UMEM);
}

static int qp_read_request(struct bnxt_re_qp *qp, struct ib_udata *udata,
			   struct bnxt_re_qp_req *req, struct bnxt_re_ring_rules *rules)
{
	struct uverbs_attr_bundle *attrs = rdma_udata_to_uverbs_attr_bundle(udata);
	struct bnxt_re_mmap *region = uverbs_attr_get_obj(attrs, BNXT_RE_CREATE_QP_ATTR_DBR_HANDLE);
	int err = ib_copy_validate_udata_in(udata, *req, qp_handle);

	if (err)
		return err;
	*rules = bnxt_re_context_of(udata)->rules;
	rules->sq_slots = req->sq_slots;
	qp->handle = req->qp_handle;
	/* The context has had its doorbell page since the QP's PD was made. */
	qp->doorbell = IS_ERR(region) ? bnxt_re_context_of(udata)->doorbell : region;
	atomic_inc(&qp->doorbell->qps);

	/*
	 * Released providers leave garbage in comp_mask. They send neither a doorbell region nor a
	 * buffer attribute, so the mask is trusted only with one of those.
	 */
	if (IS_ERR(region) && !has_qp_buffer(attrs))
		return 0;
	if (req->comp_mask & ~(u64)BNXT_RE_QP_REQ_MASK_FIXED_QUE_ATTR)
		return -EOPNOTSUPP;
	rules->exact = req->comp_mask;
	if (rules->exact && rules->variable &&
	    (req->sq_slots < 2 || !req->sq_npsn ||
	     req->sq_npsn > roundup_pow_of_two(req->sq_slots / 2)))
		return -EINVAL;
	return 0;
}

static struct bnxt_re_mem *qp_pin_ring(struct bnxt_re_dev *rdev, struct ib_udata *udata, u16 attr,
				       u64 va, size_t bytes)
{
	struct ib_umem *umem;

	umem = ib_umem_get_attr_or_va(&rdev->ibdev, rdma_udata_to_uverbs_attr_bundle(udata), attr,
				      va, bytes, IB_ACCESS_LOCAL_WRITE);
	return bnxt_re_mem_user_ring(rdev, umem, bytes);
}

static int qp_prepare_user(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp,
			   const struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_ring_rules rules;
	struct bnxt_re_qp_req req;
	int err;

	err = qp_read_request(qp, udata, &req, &rules) ?:
	      bnxt_re_qp_layout(&rdev->caps, &rules, init, &qp->layout);
	if (err)
		return err;

	qp->sq_mem = qp_pin_ring(rdev, udata, UVERBS_ATTR_CREATE_QP_SQ_BUF_UMEM, req.qpsva,
				 qp->layout.sq.bytes);
	if (IS_ERR(qp->sq_mem) || qp->srq)
		return PTR_ERR_OR_ZERO(qp->sq_mem);
	qp->rq_mem = qp_pin_ring(rdev, udata, UVERBS_ATTR_CREATE_QP_RQ_BUF_UMEM, req.qprva,
				 qp->layout.rq.bytes);
	return PTR_ERR_OR_ZERO(qp->rq_mem);
}

static int qp_alloc_ring(struct bnxt_re_wq *wq, const struct bnxt_re_wq_layout *layout,
			 struct bnxt_re_mem **mem, u32 extra_requests)
{
	*mem = bnxt_re_mem_alloc(wq->cq->rdev, layout->bytes, BNXT_RE_MEM_QUEUE);
	return *mem ? bnxt_re_wq_init(wq, layout, *mem, layout->max_wr + extra_requests) : -ENOMEM;
}

static int qp_prepare_kernel(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp,
			     const struct ib_qp_init_attr *init)
{
	const struct bnxt_re_caps *caps = &rdev->caps;
	struct bnxt_re_ring_rules rules = { .variable = caps->variable_wqes };
	int err;

	err = bnxt_re_qp_layout(caps, &rules, init, &qp->layout);
	if (err)
		return err;
	qp->opcodes = bnxt_re_sq_opcodes(qp, caps->atomics);
	qp->recv_type = qp->type == BNXT_RE_QP_RC ? BNXT_RE_CQE_RECV_RC :
			qp->type == BNXT_RE_QP_RAW_GSI ? BNXT_RE_CQE_RECV_RAW : BNXT_RE_CQE_RECV_UD;
	if (caps->needs_fences) {
		qp->local_op_flags = BNXT_RE_WQE_FENCE;
		if (qp->layout.table == BNXT_RE_SHORT_PSN_TABLE)
			qp->fence = bnxt_re_fence_get(qp->ibqp.pd);
		if (IS_ERR(qp->fence))
			return PTR_ERR(qp->fence);
	}

	err = qp_alloc_ring(&qp->sq, &qp->layout.sq, &qp->sq_mem,
			    qp->fence ? BNXT_RE_MAX_PHANTOMS + 1 : 0);
	if (!err && !qp->srq)
		err = qp_alloc_ring(&qp->rq, &qp->layout.rq, &qp->rq_mem, 0);
	return err ?: bnxt_re_qp_attach(qp, bnxt_re_next_generation(rdev));
}

static int qp_prepare_for_type(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp)
{
	if (qp->type == BNXT_RE_QP_RC) {
		qp->reads_mem = bnxt_re_mem_alloc(rdev, bnxt_re_fw_read_queues_size(&rdev->caps),
						  BNXT_RE_MEM_CONTIGUOUS);
		return qp->reads_mem ? 0 : -ENOMEM;
	}
	if (qp->type == BNXT_RE_QP_RAW)
		qp->gid = bnxt_re_gid_get_mirror(rdev);
	else if (qp->type == BNXT_RE_QP_RAW_GSI)
		qp->gid = bnxt_re_gid_get_first(rdev);
	return PTR_ERR_OR_ZERO(qp->gid);
}

static int qp_create_in_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp,
				 struct bnxt_re_created *made)
{
	struct bnxt_re_qp_params params = {
		.handle = qp->handle,
		.type = qp->type,
		.layout = &qp->layout,
		.sq = qp->sq_mem,
		.rq = qp->rq_mem,
		.reads = qp->reads_mem,
		.pd = to_bnxt_re_pd(qp->ibqp.pd)->id,
		.dpi = qp->doorbell ? qp->doorbell->dpi : BNXT_RE_KERNEL_DPI,
		.send_cq = qp->sq.cq->source.id,
		.recv_cq = qp->rq.cq->source.id,
		.srq = qp->srq ? qp->srq->source.id : 0,
		.physical = !qp->user || READ_ONCE(user_reserved_key),
		.signal_all = qp->request_flags & BNXT_RE_REQ_SIGNAL,
	};
	int err = bnxt_re_fw_create_qp(rdev, &params, made);

	if (err)
		return err;
	qp->ibqp.qp_num = made->id;
	qp->sq.db_word = bnxt_re_db_word(BNXT_RE_DB_SQ, made->id);
	qp->rq.db_word = bnxt_re_db_word(BNXT_RE_DB_RQ, made->id);
	return 0;
}

/* Frees whatever a QP has got so far. There is a @ticket if firmware may still have it. */
static void qp_release(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, u32 ticket)
{
	if (!qp->user && qp->handle)
		bnxt_re_qp_detach(qp);
	cancel_work_sync(&qp->work);
	/* An error that wasn't delivered is of no use to the consumer now, but is still logged. */
	if (test_bit(BNXT_RE_QP_DO_ERROR_EVENT, &qp->todo))
		bnxt_re_report_qp_error(qp, &qp->error);

	bnxt_re_pd_hold(qp->ibqp.pd, ticket);
	bnxt_re_doorbell_hold(qp->doorbell, ticket);
	bnxt_re_mem_put(rdev, qp->sq_mem, ticket);
	bnxt_re_mem_put(rdev, qp->rq_mem, ticket);
	bnxt_re_mem_put(rdev, qp->reads_mem, ticket);
	bnxt_re_wq_free(&qp->sq);
	bnxt_re_wq_free(&qp->rq);
	bnxt_re_gid_put_after(rdev, qp->gid, ticket);
	if (qp->doorbell)
		atomic_dec(&qp->doorbell->qps);
}

static void qp_unpublish(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp)
{
	/* The lock waits for bnxt_re_stop_kernel_qps(), which may be using this QP. */
	if (!qp->user)
		mutex_lock(&rdev->kernel_qp_lock);
	xa_cmpxchg_irq(&rdev->qps, qp->ibqp.qp_num, qp, NULL, 0);
	if (!qp->user)
		mutex_unlock(&rdev->kernel_qp_lock);
}

/* Firmware may still have a kernel QP, whose owner is about to free its buffers. */
static void qp_contain(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, u32 ticket)
{
	if (qp->type == BNXT_RE_QP_GSI || qp->owner != &qp->ibqp)
		bnxt_re_zero_recv_lengths(qp);
	else if (bnxt_re_qp_exposes_memory(qp) && !bnxt_re_leftover_insist(rdev, ticket))
		bnxt_re_halt(rdev, "firmware won't destroy a kernel consumer's QP");
}

/* Returns a ticket if the adapter may still be using the QP. */
u32 bnxt_re_qp_teardown(struct bnxt_re_qp *qp)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	u32 ticket;

	qp_unpublish(rdev, qp);
	/* The work item must not modify the next QP that gets this number. */
	disable_work_sync(&qp->modify_work);
	if (rdev->qp_stats)
		bnxt_re_qp_stats_close(qp);
	ticket = bnxt_re_fw_destroy_qp(rdev, qp->ibqp.qp_num);
	if (unlikely(ticket) && !qp->user)
		qp_contain(rdev, qp, ticket);
	if (rdev->qp_stats)
		bnxt_re_qp_stats_release(qp, ticket);
	qp_release(rdev, qp, ticket);
	return ticket;
}

/* Creates a QP. The caller has set the device, PD and type in @qp->ibqp, as the core does. */
int bnxt_re_qp_setup(struct bnxt_re_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	int type = qp_choose_type(&rdev->caps, init, udata);
	struct bnxt_re_qp_resp resp = {};
	struct bnxt_re_created made = {};
	int err;

	if (type < 0)
		return type;
	qp->type = type;
	qp->user = !!udata;
	qp_init_state(qp, init);

	err = udata ? qp_prepare_user(rdev, qp, init, udata) : qp_prepare_kernel(rdev, qp, init);
	err = err ?: qp_prepare_for_type(rdev, qp) ?: qp_create_in_firmware(rdev, qp, &made);
	if (err) {
		qp_release(rdev, qp, made.ticket);
		return err;
	}

	resp.qpid = qp->ibqp.qp_num;
	err = xa_insert_irq(&rdev->qps, qp->ibqp.qp_num, qp, GFP_KERNEL);
	if (err == -EBUSY) {
		/* No destroy is sent, as it would hit the live QP with that number. */
		bnxt_re_err(rdev, "firmware gave out QP %u twice\n", qp->ibqp.qp_num);
		qp_release(rdev, qp, bnxt_re_leftover_unnamed(rdev));
		return -EIO;
	}
	if (!err && udata)
		err = ib_respond_udata(udata, resp);
	if (err)
		bnxt_re_qp_teardown(qp);
	return err;
}
