// SPDX-License-Identifier: GPL-2.0
/* Polling and arming a kernel CQ. CQEs are decoded straight into struct ib_wc. */
#include <linux/if_vlan.h>

#include "p4.h"

/* The part of the caller's array that is still empty */
struct wc_room {
	struct ib_wc *next;
	struct ib_wc *end;
};

static enum ib_wc_status send_status(u8 status)
{
	static const u8 statuses[] = {
		[BNXT_RE_SEND_OK] = IB_WC_SUCCESS,
		[BNXT_RE_SEND_BAD_RESPONSE] = IB_WC_BAD_RESP_ERR,
		[BNXT_RE_SEND_LOCAL_LENGTH] = IB_WC_LOC_LEN_ERR,
		[BNXT_RE_SEND_LOCAL_QP_OP] = IB_WC_LOC_QP_OP_ERR,
		[BNXT_RE_SEND_LOCAL_PROT] = IB_WC_LOC_PROT_ERR,
		[BNXT_RE_SEND_MEM_MGMT] = IB_WC_MW_BIND_ERR,
		[BNXT_RE_SEND_REMOTE_INVALID] = IB_WC_REM_INV_REQ_ERR,
		[BNXT_RE_SEND_REMOTE_ACCESS] = IB_WC_REM_ACCESS_ERR,
		[BNXT_RE_SEND_REMOTE_OP] = IB_WC_REM_OP_ERR,
		[BNXT_RE_SEND_RNR_RETRIES] = IB_WC_RNR_RETRY_EXC_ERR,
		[BNXT_RE_SEND_RETRIES] = IB_WC_RETRY_EXC_ERR,
		[BNXT_RE_SEND_FLUSHED] = IB_WC_WR_FLUSH_ERR,
	};

	return status < ARRAY_SIZE(statuses) ? statuses[status] : IB_WC_GENERAL_ERR;
}

static enum ib_wc_status recv_status(u8 status)
{
	static const u8 statuses[] = {
		[BNXT_RE_RECV_OK] = IB_WC_SUCCESS,
		[BNXT_RE_RECV_LOCAL_ACCESS] = IB_WC_LOC_ACCESS_ERR,
		[BNXT_RE_RECV_LOCAL_LENGTH] = IB_WC_LOC_LEN_ERR,
		[BNXT_RE_RECV_LOCAL_PROT] = IB_WC_LOC_PROT_ERR,
		[BNXT_RE_RECV_LOCAL_QP_OP] = IB_WC_LOC_QP_OP_ERR,
		[BNXT_RE_RECV_MEM_MGMT] = IB_WC_MW_BIND_ERR,
		[BNXT_RE_RECV_REMOTE_INVALID] = IB_WC_REM_INV_REQ_ERR,
		[BNXT_RE_RECV_FLUSHED] = IB_WC_WR_FLUSH_ERR,
		[BNXT_RE_RECV_HW_FLUSHED] = IB_WC_WR_FLUSH_ERR,
	};

	return status < ARRAY_SIZE(statuses) ? statuses[status] : IB_WC_GENERAL_ERR;
}

static __always_inline void start_wc(struct ib_wc *wc, struct bnxt_re_qp *qp, u64 wr_id,
				     enum ib_wc_opcode opcode, u32 length)
{
	*wc = (struct ib_wc) {
		.wr_id = wr_id,
		.opcode = opcode,
		.byte_len = length,
		.qp = qp->owner,
		.port_num = 1,
	};
}

static void turn(struct bnxt_re_cq *cq)
{
	const struct bnxt_re_buf *buf = &cq->source.mem->data;
	size_t offset;

	if (cq->index == cq->depth) {
		cq->index = 0;
		cq->phase ^= BNXT_RE_CQE_PHASE;
		cq->db_word ^= BNXT_RE_DB_EPOCH;
	}
	offset = cq->index * sizeof(*cq->next);
	cq->next = bnxt_re_buf_at(buf, offset);
	cq->edge = min_t(size_t, ((offset | buf->mask) + 1) / sizeof(*cq->next), cq->depth);
}

static inline bool is_new(const struct bnxt_re_cqe *cqe, u8 phase)
{
	return (READ_ONCE(cqe->type) & BNXT_RE_CQE_PHASE) == phase;
}

/* The CQE that is @ahead after the next one, if the chip has written it */
struct bnxt_re_cqe *bnxt_re_cq_peek(struct bnxt_re_cq *cq, u32 ahead)
{
	size_t index = cq->index + ahead;
	struct bnxt_re_cqe *cqe;
	u8 phase = cq->phase;

	lockdep_assert_held(&cq->lock);
	if (ahead >= cq->depth)
		return NULL;
	if (index >= cq->depth) {
		index -= cq->depth;
		phase ^= BNXT_RE_CQE_PHASE;
	}
	cqe = bnxt_re_buf_at(&cq->source.mem->data, index * sizeof(*cqe));
	if (!is_new(cqe, phase))
		return NULL;
	dma_rmb();
	return cqe;
}

static noinline struct bnxt_re_qp *look_up(struct bnxt_re_cq *cq, u64 handle)
{
	struct bnxt_re_qp *qp = xa_load(&cq->qps, FIELD_GET(BNXT_RE_HANDLE_SEND, handle));

	if (!qp || qp->handle != handle)
		qp = xa_load(&cq->qps, FIELD_GET(BNXT_RE_HANDLE_RECV, handle));
	if (!qp || qp->handle != handle)
		return NULL;
	cq->last_qp = qp;
	return qp;
}

/* CQEs outlive their QP, so a handle that finds nothing is no fault. */
static inline struct bnxt_re_qp *find_qp(struct bnxt_re_cq *cq, __le64 handle)
{
	struct bnxt_re_qp *qp = cq->last_qp;

	if (likely(qp && qp->handle == le64_to_cpu(handle)))
		return qp;
	return look_up(cq, le64_to_cpu(handle));
}

static noinline void bad_cqe(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe)
{
	bnxt_re_count(cq->hw, BNXT_RE_TALLY_BAD_CQE);
	bnxt_re_err(cq->hw, "CQ %u: dropped a completion that fits no request: %32phN\n",
		    cq->source.id, cqe);
}

/* The chip is done with @wq, or with neither queue if it is NULL. */
static noinline void fail(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp, struct bnxt_re_wq *wq)
{
	if (wq)
		wq->flushed = true;
	bnxt_re_qp_fail(qp);
	bnxt_re_qp_join_flush(qp, cq);
}

static inline void retire_send(struct bnxt_re_qp *qp, const struct bnxt_re_request *req)
{
	if (unlikely(qp->fence) && (req->flags & BNXT_RE_REQ_HIDDEN))
		bnxt_re_fence_retire(qp);
	else
		bnxt_re_wq_retire(&qp->sq);
}

/* Completes @count sends that went well. Returns false if some have to wait. */
static __always_inline bool complete_sends(struct bnxt_re_qp *qp, u32 count, bool fenced,
					   struct wc_room *room)
{
	for (; count; count--) {
		const struct bnxt_re_request *req = bnxt_re_wq_request(&qp->sq, qp->sq.tail);

		if (unlikely(fenced) && bnxt_re_fence_holds(qp))
			return false;
		if (req->flags == BNXT_RE_REQ_SIGNAL) {
			if (room->next == room->end)
				return false;
			start_wc(room->next++, qp, req->wr_id, req->opcode, req->length);
		}
		retire_send(qp, req);
	}
	return true;
}

/* Completes the oldest send with an error, whether it was signalled or not. */
static void complete_bad_send(struct bnxt_re_qp *qp, u8 status, struct wc_room *room)
{
	const struct bnxt_re_request *req = bnxt_re_wq_request(&qp->sq, qp->sq.tail);

	if (!(req->flags & BNXT_RE_REQ_HIDDEN)) {
		start_wc(room->next, qp, req->wr_id, req->opcode, 0);
		room->next->status = send_status(status);
		room->next++->vendor_err = status;
	}
	retire_send(qp, req);
}

/* How many sends an error CQE covers, the failed one included */
static u32 covered_by_error(struct bnxt_re_qp *qp, u16 index)
{
	u32 pending = bnxt_re_wq_pending(&qp->sq);

	if (!qp->layout.variable)
		return bnxt_re_wq_covered(&qp->sq, index);

	/* With variable-size WQEs it names the slot where the failed one starts. */
	for (u32 i = 0; i < pending; i++)
		if (bnxt_re_wq_request(&qp->sq, qp->sq.tail + i)->slot == index)
			return i + 1;
	return 0;
}

static noinline bool take_send_error(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp,
				     const struct bnxt_re_cqe *cqe, struct wc_room *room)
{
	u32 count = covered_by_error(qp, le16_to_cpu(cqe->send.sq_index));

	if (count && count <= bnxt_re_wq_pending(&qp->sq)) {
		if (!complete_sends(qp, count - 1, false, room) || room->next == room->end)
			return false;
		complete_bad_send(qp, cqe->status, room);
	}
	fail(cq, qp, &qp->sq);
	return true;
}

/* One CQE can cover many sends. These return false to see it again next time. */
static __always_inline bool take_send(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
				      struct wc_room *room)
{
	struct bnxt_re_qp *qp = find_qp(cq, cqe->send.qp);
	u32 count;

	if (unlikely(!qp || qp->sq.cq != cq || qp->sq.flushed))
		return true;
	if (unlikely(cqe->status))
		return take_send_error(cq, qp, cqe, room);

	count = bnxt_re_wq_covered(&qp->sq, le16_to_cpu(cqe->send.sq_index));
	if (unlikely(count > bnxt_re_wq_pending(&qp->sq))) {
		bad_cqe(cq, cqe);
		return true;
	}
	return complete_sends(qp, count, qp->fence, room);
}

/* The chip's last word on a QP, which may also acknowledge sends */
static noinline bool take_terminal(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
				   struct wc_room *room)
{
	struct bnxt_re_qp *qp = find_qp(cq, cqe->send.qp);
	u16 index = le16_to_cpu(cqe->send.sq_index);

	if (!qp)
		return true;
	if (qp->sq.cq == cq && !qp->sq.flushed && index != BNXT_RE_CQE_NO_INDEX) {
		u32 count = bnxt_re_wq_covered(&qp->sq, index);

		if (count <= bnxt_re_wq_pending(&qp->sq) && !complete_sends(qp, count, false, room))
			return false;
	}
	fail(cq, qp, NULL);
	return true;
}

/* A tag that the host has no VLAN device for is the network's own business. */
void bnxt_re_wc_set_vlan(struct bnxt_re_hw *hw, struct ib_wc *wc, u16 tci)
{
	u16 id = tci & VLAN_VID_MASK;

	guard(rcu)();
	if (!id || !__vlan_find_dev_deep_rcu(hw->adapter->en->net, htons(ETH_P_8021Q), id))
		return;
	wc->vlan_id = id;
	wc->sl = tci >> VLAN_PRIO_SHIFT;
	wc->wc_flags |= IB_WC_WITH_VLAN;
}

void bnxt_re_wc_set_network(struct ib_wc *wc, enum bnxt_re_network network)
{
	if (network == BNXT_RE_NET_IPV4)
		wc->network_hdr_type = RDMA_NETWORK_IPV4;
	else if (network == BNXT_RE_NET_IPV6)
		wc->network_hdr_type = RDMA_NETWORK_IPV6;
	else
		wc->network_hdr_type = RDMA_NETWORK_ROCE_V1;
	wc->wc_flags |= IB_WC_WITH_NETWORK_HDR_TYPE;
}

static void decode_ud(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe, struct ib_wc *wc)
{
	u16 flags = le16_to_cpu(cqe->flags);

	wc->byte_len = le16_get_bits(cqe->ud.length, BNXT_RE_CQE_LENGTH);
	wc->src_qp = le32_get_bits(cqe->tag, BNXT_RE_CQE_SRC_QP_HI) << 16 |
		     le16_to_cpu(cqe->ud.src_qp_lo);
	wc->wc_flags |= IB_WC_GRH | IB_WC_WITH_SMAC;
	memcpy(wc->smac, cqe->ud.smac, ETH_ALEN);
	bnxt_re_wc_set_network(wc, FIELD_GET(BNXT_RE_CQE_NETWORK, flags));
	if (flags & BNXT_RE_CQE_HAS_VLAN)
		bnxt_re_wc_set_vlan(cq->hw, wc, le16_to_cpu(cqe->ud.vlan_tci));
}

static __always_inline void decode_recv(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
					u8 type, struct ib_wc *wc)
{
	u16 flags = le16_to_cpu(cqe->flags);

	if (unlikely(cqe->status)) {
		wc->status = recv_status(cqe->status);
		wc->vendor_err = cqe->status;
		return;
	}
	if (likely(type == BNXT_RE_CQE_RECV_RC))
		wc->byte_len = le32_to_cpu(cqe->rc.length);
	else if (type == BNXT_RE_CQE_RECV_UD)
		decode_ud(cq, cqe, wc);
	else
		return;

	if (flags & BNXT_RE_CQE_IMM) {
		wc->wc_flags |= IB_WC_WITH_IMM;
		wc->ex.imm_data = cpu_to_be32(le32_to_cpu(cqe->rc.imm));
		if (type == BNXT_RE_CQE_RECV_RC && (flags & BNXT_RE_CQE_RDMA))
			wc->opcode = IB_WC_RECV_RDMA_WITH_IMM;
	} else if ((flags & BNXT_RE_CQE_INV) && type == BNXT_RE_CQE_RECV_RC) {
		wc->wc_flags |= IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = le32_to_cpu(cqe->rc.imm);
	}
}

static __always_inline void take_recv(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe, u8 type,
				      struct wc_room *room)
{
	struct bnxt_re_qp *qp = find_qp(cq, cqe->rc.qp);
	u32 tag = le32_get_bits(cqe->tag, BNXT_RE_CQE_TAG);
	struct ib_wc *wc = room->next;

	if (unlikely(!qp || qp->rq.cq != cq || qp->rq.flushed))
		return;
	start_wc(wc, qp, 0, IB_WC_RECV, 0);
	decode_recv(cq, cqe, type, wc);

	if (qp->srq) {
		if (likely(bnxt_re_srq_complete(qp->srq, tag, &wc->wr_id)))
			room->next++;
		else
			bad_cqe(cq, cqe);
		return;
	}

	if (unlikely(tag != qp->rq.hw_tail || !bnxt_re_wq_pending(&qp->rq))) {
		bad_cqe(cq, cqe);
		return;
	}
	wc->wr_id = bnxt_re_wq_request(&qp->rq, qp->rq.tail)->wr_id;
	if (likely(!qp->gsi) || bnxt_re_gsi_received(qp, cqe, wc))
		room->next++;
	bnxt_re_wq_retire(&qp->rq);
	if (unlikely(cqe->status))
		fail(cq, qp, &qp->rq);
}

static __always_inline bool take(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
				 struct wc_room *room)
{
	u8 type = FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type);

	if (type == BNXT_RE_CQE_SEND)
		return take_send(cq, cqe, room);
	if (type == BNXT_RE_CQE_TERMINAL)
		return take_terminal(cq, cqe, room);
	if (likely(type <= BNXT_RE_CQE_RECV_RAW))
		take_recv(cq, cqe, type, room);
	else
		bad_cqe(cq, cqe);
	return true;
}

static void flush_wq(struct bnxt_re_wq *wq, struct wc_room *room)
{
	struct bnxt_re_qp *qp = wq->qp;

	wq->flushed = true;
	while (room->next != room->end && bnxt_re_wq_pending(wq)) {
		if (wq == &qp->sq) {
			complete_bad_send(qp, BNXT_RE_SEND_FLUSHED, room);
			continue;
		}
		start_wc(room->next, qp, bnxt_re_wq_request(wq, wq->tail)->wr_id, IB_WC_RECV, 0);
		room->next++->status = IB_WC_WR_FLUSH_ERR;
		bnxt_re_wq_retire(wq);
	}
}

/*
 * The chip leaves it to us to flush what was outstanding. That starts once the
 * ring is empty, so that whatever did complete is reported as such.
 */
static noinline void flush(struct bnxt_re_cq *cq, struct wc_room *room)
{
	bool empty = !is_new(cq->next, cq->phase);
	struct bnxt_re_wq *wq;

	list_for_each_entry(wq, &cq->flushing, flush_node)
		if (empty || wq->flushed)
			flush_wq(wq, room);
}

int bnxt_re_cq_poll(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc)
{
	struct wc_room room = { wc, wc + max(budget, 0) };
	bool consumed = false;

	guard(spinlock_irqsave)(&cq->lock);
	while (room.next != room.end && is_new(cq->next, cq->phase)) {
		dma_rmb();
		if (!take(cq, cq->next, &room))
			break;
		consumed = true;
		cq->next++;
		if (unlikely(++cq->index == cq->edge))
			turn(cq);
	}
	/* Under the lock: the chip drops a doorbell that seems older than the last. */
	if (consumed && likely(!cq->dead))
		bnxt_re_ring(cq->db, cq->db_word | cq->index);
	if (unlikely(!list_empty(&cq->flushing)))
		flush(cq, &room);
	return room.next - wc;
}

void bnxt_re_cq_arm(struct bnxt_re_cq *cq, enum bnxt_re_db_type type)
{
	lockdep_assert_held(&cq->lock);
	if (likely(!cq->dead))
		bnxt_re_ring(cq->db, bnxt_re_db_retype(cq->db_word, type) | cq->index |
			     FIELD_PREP(BNXT_RE_DB_TOGGLE, READ_ONCE(cq->source.toggle)));
}

static noinline bool flush_pending(struct bnxt_re_cq *cq)
{
	struct bnxt_re_wq *wq;

	list_for_each_entry(wq, &cq->flushing, flush_node)
		if (bnxt_re_wq_pending(wq))
			return true;
	return false;
}

int bnxt_re_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);

	guard(spinlock_irqsave)(&cq->lock);
	/* The consumer will poll and ask again. */
	if ((flags & IB_CQ_REPORT_MISSED_EVENTS) &&
	    (is_new(cq->next, cq->phase) || (!list_empty(&cq->flushing) && flush_pending(cq))))
		return 1;

	WRITE_ONCE(cq->armed, true);
	bnxt_re_cq_arm(cq, (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED ?
			   BNXT_RE_DB_CQ_ARM_SOLICITED : BNXT_RE_DB_CQ_ARM_ALL);
	return 0;
}

/* Disowns the CQEs of @qp that are still in the ring, and frees their SRQ tags. */
void bnxt_re_cq_scrub(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp)
{
	__le64 handle = cpu_to_le64(qp->handle);
	struct bnxt_re_cqe *cqe;
	u64 wr_id;

	guard(spinlock_irqsave)(&cq->lock);
	cq->last_qp = NULL;
	for (u32 ahead = 0; (cqe = bnxt_re_cq_peek(cq, ahead)); ahead++) {
		u8 type = FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type);

		if (type == BNXT_RE_CQE_SEND || type == BNXT_RE_CQE_TERMINAL) {
			if (cqe->send.qp == handle)
				cqe->send.qp = 0;
		} else if (cqe->rc.qp == handle) {
			cqe->rc.qp = 0;
			if (qp->srq)
				bnxt_re_srq_complete(qp->srq,
						     le32_get_bits(cqe->tag, BNXT_RE_CQE_TAG),
						     &wr_id);
		}
	}
}

void bnxt_re_cq_init(struct bnxt_re_cq *cq, struct bnxt_re_hw *hw)
{
	cq->hw = hw;
	spin_lock_init(&cq->lock);
	xa_init_flags(&cq->qps, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&cq->flushing);
}

void bnxt_re_cq_start(struct bnxt_re_cq *cq, u32 id)
{
	cq->phase = BNXT_RE_CQE_PHASE;
	cq->db = cq->hw->db;
	cq->db_word = bnxt_re_db_word(BNXT_RE_DB_CQ, id);
	turn(cq);
}
