// SPDX-License-Identifier: GPL-2.0
/* Making and destroying queue pairs */
#include <linux/module.h>

#include "diag/debugfs.h"
#include "diag/errors.h"
#include "qplib_fp/p4.h"
#include "verbs.h"

static bool user_reserved_key;
module_param(user_reserved_key, bool, 0644);
MODULE_PARM_DESC(user_reserved_key,
		 "Let user QPs use the reserved key and fast registration. Unsafe (default N)");

static int choose_type(const struct bnxt_re_caps *caps, const struct ib_qp_init_attr *init,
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

static void init_wq(struct bnxt_re_wq *wq, struct bnxt_re_qp *qp, struct ib_cq *ibcq)
{
	wq->qp = qp;
	wq->cq = to_bnxt_re_cq(ibcq);
	wq->db = wq->cq->hw->db;
	INIT_LIST_HEAD(&wq->flush_node);
}

static void init_qp(struct bnxt_re_qp *qp, const struct ib_qp_init_attr *init)
{
	spin_lock_init(&qp->sq.lock);
	spin_lock_init(&qp->rq.lock);
	init_wq(&qp->sq, qp, init->send_cq);
	init_wq(&qp->rq, qp, init->recv_cq);
	mutex_init(&qp->modify_lock);
	INIT_WORK(&qp->work, bnxt_re_qp_work);
	INIT_WORK(&qp->stall_work, bnxt_re_qp_stall_work);
	qp->owner = &qp->ibqp;
	qp->srq = init->srq ? to_bnxt_re_srq(init->srq) : NULL;
	qp->request_flags = init->sq_sig_type == IB_SIGNAL_ALL_WR ? BNXT_RE_REQ_SIGNAL : 0;
}

static bool has_qp_buffer(const struct uverbs_attr_bundle *attrs)
{
	return uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_QP_SQ_BUF_UMEM) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_QP_RQ_BUF_UMEM);
}

static int read_request(struct bnxt_re_qp *qp, struct ib_udata *udata, struct bnxt_re_qp_req *req,
			struct bnxt_re_ring_rules *rules)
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

	/* Released providers leave garbage in the mask, but send neither attribute. */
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

static struct bnxt_re_mem *pin_ring(struct bnxt_re_dev *rdev, struct ib_udata *udata, u16 attr,
				    u64 va, size_t bytes)
{
	struct ib_umem *umem;

	umem = ib_umem_get_attr_or_va(&rdev->ibdev, rdma_udata_to_uverbs_attr_bundle(udata), attr,
				      va, bytes, IB_ACCESS_LOCAL_WRITE);
	return bnxt_re_mem_user_ring(&rdev->hw, umem, bytes);
}

static int prepare_user(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp,
			const struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_ring_rules rules;
	struct bnxt_re_qp_req req;
	int err;

	err = read_request(qp, udata, &req, &rules) ?:
	      bnxt_re_qp_layout(&rdev->hw.caps, &rules, init, &qp->layout);
	if (err)
		return err;

	qp->sq_mem = pin_ring(rdev, udata, UVERBS_ATTR_CREATE_QP_SQ_BUF_UMEM, req.qpsva,
			      qp->layout.sq.bytes);
	if (IS_ERR(qp->sq_mem) || qp->srq)
		return PTR_ERR_OR_ZERO(qp->sq_mem);
	qp->rq_mem = pin_ring(rdev, udata, UVERBS_ATTR_CREATE_QP_RQ_BUF_UMEM, req.qprva,
			      qp->layout.rq.bytes);
	return PTR_ERR_OR_ZERO(qp->rq_mem);
}

static int alloc_ring(struct bnxt_re_wq *wq, const struct bnxt_re_wq_layout *layout,
		      struct bnxt_re_mem **mem, u32 extra_requests)
{
	*mem = bnxt_re_mem_alloc(wq->cq->hw, layout->bytes, BNXT_RE_MEM_QUEUE);
	return *mem ? bnxt_re_wq_init(wq, layout, *mem, layout->max_wr + extra_requests) : -ENOMEM;
}

static int prepare_kernel(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp,
			  const struct ib_qp_init_attr *init)
{
	const struct bnxt_re_caps *caps = &rdev->hw.caps;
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
			qp->fence = bnxt_re_pd_fence(qp->ibqp.pd);
		if (IS_ERR(qp->fence))
			return PTR_ERR(qp->fence);
	}

	err = alloc_ring(&qp->sq, &qp->layout.sq, &qp->sq_mem,
			 qp->fence ? BNXT_RE_MAX_PHANTOMS + 1 : 0);
	if (!err && !qp->srq)
		err = alloc_ring(&qp->rq, &qp->layout.rq, &qp->rq_mem, 0);
	return err ?: bnxt_re_qp_attach(qp, bnxt_re_next_generation(&rdev->hw));
}

/* The chip's queue of inbound reads, which the one for outbound reads follows */
static size_t irrq_bytes(const struct bnxt_re_caps *caps)
{
	return PAGE_ALIGN(bnxt_re_irrq_entries(caps->max_reads) * BNXT_RE_READ_ENTRY_SIZE);
}

static int prepare_type(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp)
{
	const struct bnxt_re_caps *caps = &rdev->hw.caps;

	if (qp->type == BNXT_RE_QP_RC) {
		size_t orrq = bnxt_re_orrq_entries(caps->max_reads) * BNXT_RE_READ_ENTRY_SIZE;

		qp->reads_mem = bnxt_re_mem_alloc(&rdev->hw, irrq_bytes(caps) + orrq,
						  BNXT_RE_MEM_CONTIGUOUS);
		return qp->reads_mem ? 0 : -ENOMEM;
	}
	if (qp->type == BNXT_RE_QP_RAW)
		qp->gid = bnxt_re_gid_get_mirror(rdev);
	else if (qp->type == BNXT_RE_QP_RAW_GSI)
		qp->gid = bnxt_re_gid_get_first(rdev);
	return PTR_ERR_OR_ZERO(qp->gid);
}

static u32 create_flags(const struct bnxt_re_caps *caps, const struct bnxt_re_qp *qp)
{
	/* Either flag would let a process name memory by its bus address. */
	bool physical = !qp->user || READ_ONCE(user_reserved_key);

	if (qp->type == BNXT_RE_QP_RAW_GSI)
		return BNXT_RE_QP_RESERVED_LKEY;
	return (physical ? BNXT_RE_QP_RESERVED_LKEY | BNXT_RE_QP_FAST_REG : 0) |
	       (qp->srq ? BNXT_RE_QP_USES_SRQ : 0) |
	       (qp->request_flags & BNXT_RE_REQ_SIGNAL ? BNXT_RE_QP_SIGNAL_ALL : 0) |
	       (qp->layout.variable ? BNXT_RE_QP_VARIABLE_WQE : 0) |
	       (caps->ext_stats ? BNXT_RE_QP_EXT_STATS : 0);
}

static void describe_queues(const struct bnxt_re_qp *qp, struct bnxt_re_cmd_create_qp *cmd)
{
	const struct bnxt_re_qp_layout *layout = &qp->layout;

	cmd->send_cq = cpu_to_le32(qp->sq.cq->source.id);
	cmd->sq_size = cpu_to_le32(layout->sq.size);
	cmd->sq_sges = cpu_to_le16(layout->sq.max_sge);
	cmd->sq_shape = FIELD_PREP(BNXT_RE_SHAPE_LEVELS, qp->sq_mem->levels);
	cmd->sq_root = cpu_to_le64(qp->sq_mem->root);

	cmd->recv_cq = cpu_to_le32(qp->rq.cq->source.id);
	if (qp->srq) {
		cmd->srq = cpu_to_le32(qp->srq->source.id);
		return;
	}
	cmd->rq_size = cpu_to_le32(layout->rq.size);
	/* Firmware takes the stride from this, so it is not what was asked for. */
	cmd->rq_sges = cpu_to_le16(layout->rq.wqe_slots - BNXT_RE_HDR_SLOTS);
	cmd->rq_shape = FIELD_PREP(BNXT_RE_SHAPE_LEVELS, qp->rq_mem->levels);
	cmd->rq_root = cpu_to_le64(qp->rq_mem->root);
}

static int create_in_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, u32 *ticket)
{
	struct bnxt_re_cmd_create_qp cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_QP,
		.handle = cpu_to_le64(qp->handle),
		.flags = cpu_to_le32(create_flags(&rdev->hw.caps, qp)),
		.type = qp->type,
		.pd = cpu_to_le32(to_bnxt_re_pd(qp->ibqp.pd)->id),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .undo = BNXT_RE_OP_DESTROY_QP);
	int err;

	describe_queues(qp, &cmd);
	if (qp->doorbell)
		cmd.dpi = cpu_to_le32(qp->doorbell->dpi);
	if (qp->reads_mem) {
		cmd.irrq = cpu_to_le64(qp->reads_mem->root);
		cmd.orrq = cpu_to_le64(qp->reads_mem->root + irrq_bytes(&rdev->hw.caps));
	}
	if (qp->type == BNXT_RE_QP_RAW_GSI) {
		cmd.hdr.opcode = BNXT_RE_OP_CREATE_QP1;
		call.size = offsetof(typeof(cmd), irrq);
	}

	err = bnxt_re_exec(&rdev->rcfw, &call);
	*ticket = call.ticket;
	if (err)
		return err;
	qp->ibqp.qp_num = le32_to_cpu(call.reply.id);
	qp->sq.db_word = bnxt_re_db_word(BNXT_RE_DB_SQ, qp->ibqp.qp_num);
	qp->rq.db_word = bnxt_re_db_word(BNXT_RE_DB_RQ, qp->ibqp.qp_num);
	return 0;
}

/* Frees whatever a QP has got so far. There is a @ticket if firmware may still have it. */
static void release(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, u32 ticket)
{
	if (!qp->user && qp->handle)
		bnxt_re_qp_detach(qp);
	cancel_work_sync(&qp->work);
	/* The consumer no longer needs to hear of it, but the operator does. */
	if (test_bit(BNXT_RE_QP_DO_ERROR_EVENT, &qp->todo))
		bnxt_re_report_qp_error(qp, &qp->error);

	bnxt_re_pd_taint(qp->ibqp.pd, ticket);
	bnxt_re_doorbell_taint(qp->doorbell, ticket);
	bnxt_re_mem_put(&rdev->hw, qp->sq_mem, ticket);
	bnxt_re_mem_put(&rdev->hw, qp->rq_mem, ticket);
	bnxt_re_mem_put(&rdev->hw, qp->reads_mem, ticket);
	bnxt_re_wq_free(&qp->sq);
	bnxt_re_wq_free(&qp->rq);
	bnxt_re_gid_put_after(rdev, qp->gid, ticket);
	if (qp->doorbell)
		atomic_dec(&qp->doorbell->qps);
}

static void unpublish_qp(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp)
{
	/* Whoever has found a kernel QP in order to stop it is done with it afterwards. */
	if (!qp->user)
		mutex_lock(&rdev->hw.kernel_qp_lock);
	xa_cmpxchg_irq(&rdev->qps, qp->ibqp.qp_num, qp, NULL, 0);
	if (!qp->user)
		mutex_unlock(&rdev->hw.kernel_qp_lock);
}

/* Firmware may still have a kernel QP, whose owner is about to free its buffers. */
static void contain_qp(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, u32 ticket)
{
	if (qp->type == BNXT_RE_QP_GSI || qp->owner != &qp->ibqp)
		bnxt_re_blunt_receives(qp);
	else if (bnxt_re_qp_exposes_memory(qp) && !bnxt_re_leftover_insist(&rdev->rcfw, ticket))
		bnxt_re_halt(rdev, "firmware won't destroy a kernel consumer's QP");
}

/* Returns a ticket if the adapter may still be using the QP. */
u32 bnxt_re_qp_destroy(struct bnxt_re_qp *qp)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	u32 ticket;

	unpublish_qp(rdev, qp);
	/* It must not modify the next QP that gets this number. */
	disable_work_sync(&qp->stall_work);
	ticket = bnxt_re_destroy_queue(rdev, BNXT_RE_OP_DESTROY_QP, qp->ibqp.qp_num);
	if (unlikely(ticket) && !qp->user)
		contain_qp(rdev, qp, ticket);
	release(rdev, qp, ticket);
	return ticket;
}

/* @qp has its device, PD and type, as the core sets them. */
int bnxt_re_qp_create(struct bnxt_re_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	int type = choose_type(&rdev->hw.caps, init, udata);
	struct bnxt_re_qp_resp resp = {};
	u32 ticket = BNXT_RE_UNUSED;
	int err;

	if (type < 0)
		return type;
	qp->type = type;
	qp->user = udata;
	init_qp(qp, init);

	err = udata ? prepare_user(rdev, qp, init, udata) : prepare_kernel(rdev, qp, init);
	err = err ?: prepare_type(rdev, qp) ?: create_in_firmware(rdev, qp, &ticket);
	if (err) {
		release(rdev, qp, ticket);
		return err;
	}

	resp.qpid = qp->ibqp.qp_num;
	err = xa_insert_irq(&rdev->qps, qp->ibqp.qp_num, qp, GFP_KERNEL);
	if (err == -EBUSY) {
		/* A destroy would hit the other QP. */
		bnxt_re_err(&rdev->hw, "firmware gave out QP %u twice\n", qp->ibqp.qp_num);
		release(rdev, qp, bnxt_re_leftover_unnamed(&rdev->rcfw));
		return -EIO;
	}
	if (!err && udata)
		err = ib_respond_udata(udata, resp);
	if (err)
		bnxt_re_qp_destroy(qp);
	return err;
}

static void count_by_type(struct bnxt_re_qp *qp,
			  void (*move)(struct bnxt_re_hw *, enum bnxt_re_gauge))
{
	struct bnxt_re_hw *hw = qp->sq.cq->hw;

	if (qp->type == BNXT_RE_QP_RC)
		move(hw, BNXT_RE_GAUGE_RC_QP);
	else if (qp->type == BNXT_RE_QP_UD)
		move(hw, BNXT_RE_GAUGE_UD_QP);
}

static void report_sizes(struct bnxt_re_qp *qp, struct ib_qp_cap *cap)
{
	cap->max_inline_data = qp->layout.max_inline;
	if (qp->srq) {
		cap->max_recv_wr = 0;
		cap->max_recv_sge = 0;
	}
	qp->attr.cap = *cap;
}

int bnxt_re_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct bnxt_re_hw *hw = &to_bnxt_re_dev(ibqp->device)->hw;
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err;

	/* nvmet could accept a connection after its last sweep, and the removal would hang. */
	if (READ_ONCE(to_bnxt_re_dev(ibqp->device)->leaving))
		return -ENODEV;
	err = bnxt_re_gauge_claim(hw, BNXT_RE_GAUGE_QP, hw->caps.max_qps, udata);
	if (err)
		return err;
	if (init->qp_type == IB_QPT_GSI && !udata)
		err = bnxt_re_gsi_create(qp, init);
	else
		err = bnxt_re_qp_create(qp, init, udata);
	if (err) {
		bnxt_re_gauge_down(hw, BNXT_RE_GAUGE_QP);
		return err;
	}
	if (!udata && init->qp_type != IB_QPT_GSI)
		atomic_inc(&hw->kernel_qps);
	bnxt_re_udata_done(udata);
	report_sizes(qp, &init->cap);
	bnxt_re_gauge_mark(hw, BNXT_RE_GAUGE_QP);
	count_by_type(qp, bnxt_re_gauge_up);
	bnxt_re_debugfs_add_qp(qp);
	return 0;
}

int bnxt_re_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct bnxt_re_hw *hw = &to_bnxt_re_dev(ibqp->device)->hw;
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	bnxt_re_debugfs_remove_qp(qp);
	if (ibqp->qp_type == IB_QPT_GSI)
		bnxt_re_gsi_destroy(qp);
	else
		bnxt_re_qp_destroy(qp);
	if (!qp->user && ibqp->qp_type != IB_QPT_GSI)
		atomic_dec(&hw->kernel_qps);
	bnxt_re_gauge_down(hw, BNXT_RE_GAUGE_QP);
	count_by_type(qp, bnxt_re_gauge_down);
	return 0;
}
