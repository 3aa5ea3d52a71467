// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The ibv_wr_*() calls. A builder begins a WQE, and the setter of its data finishes it. A
 * datagram's address may still follow, as a WQE stays where it is until the next builder. The first
 * error refuses the whole batch.
 */
#include "send.h"
#include "window.h"

/* What a request's setters have yet to give it */
enum {
	OWES_DATA = 1 << 0,		/* SGEs or inline data, unless the message is empty */
	OWES_SGES = 1 << 1,		/* the same for a read, which has nothing to inline */
	OWES_RESULT = 1 << 2,		/* an atomic's one SGE */
	OWES_ADDRESS = 1 << 3,
};

static struct bnxt_re_qp *ex_to_qp(struct ibv_qp_ex *ex)
{
	return to_qp(&ex->qp_base);
}

static COLD noinline void batch_refuse(struct bnxt_re_qp *qp, int err)
{
	qp->batch.error = qp->batch.error ?: err;
	qp->batch.owed = 0;
}

/* Deals with a request that was left without some of its setters. */
static COLD noinline void batch_close_request(struct bnxt_re_qp *qp)
{
	if (qp->batch.owed & (OWES_RESULT | OWES_ADDRESS))
		batch_refuse(qp, EINVAL);
	else
		sq_finish_message(qp, qp->batch.wqe, 0, 0);
	qp->batch.owed = 0;
}

static COLD noinline bool batch_admit(struct bnxt_re_qp *qp, u32 opcode)
{
	int err;

	if (qp->batch.owed)
		batch_close_request(qp);
	err = sq_admit(qp, opcode);
	if (err)
		batch_refuse(qp, err);
	return !err;
}

/* A refused batch's builders get the bounce buffer to write in, so they needn't check. */
static inline ALWAYS_INLINE struct bnxt_re_wqe *batch_begin(struct ibv_qp_ex *ex, u32 opcode,
							    u32 owed)
{
	struct bnxt_re_qp *qp = ex_to_qp(ex);

	if (unlikely(qp->batch.owed || !qp->sq.credit || !has_opcode(qp->opcodes, opcode)) &&
	    !batch_admit(qp, opcode))
		return qp->bounce;
	qp->batch.owed = owed;
	qp->batch.wqe = sq_begin(qp, opcode, ex->wr_id, ex->wr_flags);
	return qp->batch.wqe;
}

static u32 owed_to_send(const struct ibv_qp_ex *ex)
{
	return OWES_DATA | (ex->qp_base.qp_type == IBV_QPT_UD ? OWES_ADDRESS : 0);
}

static void wr_send(struct ibv_qp_ex *ex)
{
	batch_begin(ex, IBV_WR_SEND, owed_to_send(ex));
}

static void wr_send_imm(struct ibv_qp_ex *ex, __be32 data)
{
	put_immediate(batch_begin(ex, IBV_WR_SEND_WITH_IMM, owed_to_send(ex)), data);
}

static void wr_send_inv(struct ibv_qp_ex *ex, u32 rkey)
{
	batch_begin(ex, IBV_WR_SEND_WITH_INV, OWES_DATA)->head.key = htole32(rkey);
}

static void wr_rdma_write(struct ibv_qp_ex *ex, u32 rkey, u64 addr)
{
	put_remote(batch_begin(ex, IBV_WR_RDMA_WRITE, OWES_DATA), addr, rkey);
}

static void wr_rdma_write_imm(struct ibv_qp_ex *ex, u32 rkey, u64 addr, __be32 data)
{
	struct bnxt_re_wqe *wqe = batch_begin(ex, IBV_WR_RDMA_WRITE_WITH_IMM, OWES_DATA);

	put_remote(wqe, addr, rkey);
	put_immediate(wqe, data);
}

static void wr_rdma_read(struct ibv_qp_ex *ex, u32 rkey, u64 addr)
{
	put_remote(batch_begin(ex, IBV_WR_RDMA_READ, OWES_SGES), addr, rkey);
}

static void wr_atomic_cmp_swp(struct ibv_qp_ex *ex, u32 rkey, u64 addr, u64 compare, u64 swap)
{
	put_atomic(batch_begin(ex, IBV_WR_ATOMIC_CMP_AND_SWP, OWES_RESULT), addr, rkey, compare,
		   swap);
}

static void wr_atomic_fetch_add(struct ibv_qp_ex *ex, u32 rkey, u64 addr, u64 add)
{
	put_atomic(batch_begin(ex, IBV_WR_ATOMIC_FETCH_AND_ADD, OWES_RESULT), addr, rkey, add, add);
}

static void batch_finish_local(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe, int err)
{
	if (err)
		batch_refuse(qp, err);
	else if (!qp->batch.error)
		sq_finish_local(qp, wqe);
}

static void wr_local_inv(struct ibv_qp_ex *ex, u32 rkey)
{
	struct bnxt_re_wqe *wqe = batch_begin(ex, IBV_WR_LOCAL_INV, 0);

	batch_finish_local(ex_to_qp(ex), wqe, bnxt_re_put_invalidate(ex_to_qp(ex), wqe, rkey));
}

static void wr_bind_mw(struct ibv_qp_ex *ex, struct ibv_mw *ibmw, u32 rkey,
		       const struct ibv_mw_bind_info *info)
{
	struct bnxt_re_wqe *wqe = batch_begin(ex, IBV_WR_BIND_MW, 0);

	batch_finish_local(ex_to_qp(ex), wqe, bnxt_re_put_bind(wqe, ibmw, rkey, info));
}

static void wr_set_ud_addr(struct ibv_qp_ex *ex, struct ibv_ah *ibah, u32 qpn, u32 qkey)
{
	struct bnxt_re_batch *batch = &ex_to_qp(ex)->batch;

	if (unlikely(!ibah || !(batch->owed & OWES_ADDRESS)))
		return batch_refuse(ex_to_qp(ex), EINVAL);
	batch->owed &= ~OWES_ADDRESS;
	put_address(batch->wqe, ibah, qpn, qkey);
}

static noinline void wr_set_sge_list(struct ibv_qp_ex *ex, size_t count, const struct ibv_sge *sges)
{
	struct bnxt_re_qp *qp = ex_to_qp(ex);
	struct bnxt_re_wqe *wqe = qp->batch.wqe;
	u32 owed = qp->batch.owed;
	u64 length;

	/* Programs give data even to a local operation, which has no use for it. */
	if (!(owed & ~OWES_ADDRESS))
		return;
	if (unlikely(count > qp->sq.max_sge ||
		     (owed == OWES_RESULT && (count != 1 || sges->length < sizeof(u64)))))
		return batch_refuse(qp, EINVAL);
	length = bnxt_re_put_sges(wqe->sge, sges, count);
	if (unlikely(length > BNXT_RE_MAX_MESSAGE))
		return batch_refuse(qp, EINVAL);

	qp->batch.owed = owed & OWES_ADDRESS;
	if (owed == OWES_RESULT)
		sq_finish_atomic(qp, wqe);
	else
		sq_finish_message(qp, wqe, count, length);
}

static noinline void set_sge_slowly(struct ibv_qp_ex *ex, u32 lkey, u64 addr, u32 length)
{
	wr_set_sge_list(ex, 1, &(struct ibv_sge) { addr, length, lkey });
}

static void wr_set_sge(struct ibv_qp_ex *ex, u32 lkey, u64 addr, u32 length)
{
	struct bnxt_re_qp *qp = ex_to_qp(ex);
	struct bnxt_re_wqe *wqe = qp->batch.wqe;

	if (unlikely(!(qp->batch.owed & (OWES_DATA | OWES_SGES)) || !qp->sq.max_sge ||
		     length >= BNXT_RE_MAX_MESSAGE))
		return set_sge_slowly(ex, lkey, addr, length);
	qp->batch.owed &= OWES_ADDRESS;
	sq_finish_message(qp, wqe, 1, bnxt_re_put_sge(wqe->sge, addr, length, lkey));
}

static inline ALWAYS_INLINE void batch_set_inline(struct bnxt_re_qp *qp, size_t count,
						  const struct ibv_data_buf *pieces)
{
	struct bnxt_re_wqe *wqe = qp->batch.wqe;
	bool valid = qp->batch.owed & OWES_DATA;
	u32 length = 0;

	for (size_t i = 0; valid && i < count; i++)
		valid = put_inline(qp, wqe, &length, pieces[i].addr, pieces[i].length);
	if (unlikely(!valid))
		return batch_refuse(qp, EINVAL);
	qp->batch.owed &= OWES_ADDRESS;
	sq_finish_message(qp, wqe, mark_inline(qp, wqe, length), length);
}

static void wr_set_inline_data(struct ibv_qp_ex *ex, void *data, size_t length)
{
	batch_set_inline(ex_to_qp(ex), 1, &(struct ibv_data_buf) { data, length });
}

static void wr_set_inline_data_list(struct ibv_qp_ex *ex, size_t count,
				    const struct ibv_data_buf *pieces)
{
	batch_set_inline(ex_to_qp(ex), count, pieces);
}

static void wr_start(struct ibv_qp_ex *ex)
{
	struct bnxt_re_qp *qp = ex_to_qp(ex);

	bnxt_re_lock(&qp->sq.lock);
	qp->batch.start = qp->place;
	qp->batch.db_word = qp->sq.db.word;
}

static void wr_abort(struct ibv_qp_ex *ex)
{
	struct bnxt_re_qp *qp = ex_to_qp(ex);
	struct bnxt_re_wq *sq = &qp->sq;

	sq->credit = 0;
	sq->next = sq->head;
	sq->db.word = qp->batch.db_word;
	qp->place = qp->batch.start;
	qp->origin = (uintptr_t)sq->ring;
	qp->may_push = false;
	qp->batch = (struct bnxt_re_batch) {};
	bnxt_re_unlock(&sq->lock);
}

static COLD noinline int complete_slowly(struct bnxt_re_qp *qp)
{
	int err;

	if (qp->batch.owed)
		batch_close_request(qp);
	err = qp->batch.error;
	if (!err)
		return sq_commit_any(qp);
	wr_abort(&qp->verbs.qp_ex);
	return err;
}

static int wr_complete(struct ibv_qp_ex *ex)
{
	struct bnxt_re_qp *qp = ex_to_qp(ex);

	return unlikely(qp->batch.owed | qp->batch.error) ? complete_slowly(qp) : sq_commit_any(qp);
}

/* A QP gets every builder. One that its type or its chip can't do refuses the batch. */
void bnxt_re_qp_set_ex_ops(struct ibv_qp_ex *ex)
{
	ex->wr_start = wr_start;
	ex->wr_send = wr_send;
	ex->wr_send_imm = wr_send_imm;
	ex->wr_send_inv = wr_send_inv;
	ex->wr_rdma_write = wr_rdma_write;
	ex->wr_rdma_write_imm = wr_rdma_write_imm;
	ex->wr_rdma_read = wr_rdma_read;
	ex->wr_atomic_cmp_swp = wr_atomic_cmp_swp;
	ex->wr_atomic_fetch_add = wr_atomic_fetch_add;
	ex->wr_local_inv = wr_local_inv;
	ex->wr_bind_mw = wr_bind_mw;
	ex->wr_set_ud_addr = wr_set_ud_addr;
	ex->wr_set_sge = wr_set_sge;
	ex->wr_set_sge_list = wr_set_sge_list;
	ex->wr_set_inline_data = wr_set_inline_data;
	ex->wr_set_inline_data_list = wr_set_inline_data_list;
	ex->wr_complete = wr_complete;
	ex->wr_abort = wr_abort;
}
