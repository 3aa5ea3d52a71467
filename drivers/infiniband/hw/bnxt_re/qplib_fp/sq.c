// SPDX-License-Identifier: GPL-2.0
/* Posting sends: WQEs go straight into the ring, and their PSNs into its table. */
#include "fastpath.h"
#include "ib_verbs/ah.h"
#include "ib_verbs/mr.h"

#define MAX_MESSAGE	SZ_2G

#define FENCE		BNXT_RE_WQE_FENCE
#define SIGNAL		BNXT_RE_WQE_SIGNAL
#define SOLICIT		BNXT_RE_WQE_SOLICIT

static const struct send_op {
	u8 type;
	u8 wc_opcode;
	bool on_wire;
} __aligned(4) send_ops[] = {
	[IB_WR_SEND] = { BNXT_RE_WQE_SEND, IB_WC_SEND, true },
	[IB_WR_SEND_WITH_IMM] = { BNXT_RE_WQE_SEND_IMM, IB_WC_SEND, true },
	[IB_WR_SEND_WITH_INV] = { BNXT_RE_WQE_SEND_INV, IB_WC_SEND, true },
	[IB_WR_RDMA_WRITE] = { BNXT_RE_WQE_WRITE, IB_WC_RDMA_WRITE, true },
	[IB_WR_RDMA_WRITE_WITH_IMM] = { BNXT_RE_WQE_WRITE_IMM, IB_WC_RDMA_WRITE, true },
	[IB_WR_RDMA_READ] = { BNXT_RE_WQE_READ, IB_WC_RDMA_READ, true },
	[IB_WR_ATOMIC_CMP_AND_SWP] = { BNXT_RE_WQE_CMP_SWAP, IB_WC_COMP_SWAP, true },
	[IB_WR_ATOMIC_FETCH_AND_ADD] = { BNXT_RE_WQE_FETCH_ADD, IB_WC_FETCH_ADD, true },
	[IB_WR_LOCAL_INV] = { BNXT_RE_WQE_LOCAL_INV, IB_WC_LOCAL_INV },
	[IB_WR_REG_MR] = { BNXT_RE_WQE_FAST_REG, IB_WC_REG_MR },
};

u64 bnxt_re_sq_opcodes(const struct bnxt_re_qp *qp, bool atomics)
{
	u64 opcodes = BIT(IB_WR_SEND);

	if (qp->type != BNXT_RE_QP_RAW_GSI)
		opcodes |= BIT(IB_WR_SEND_WITH_IMM);
	if (qp->type != BNXT_RE_QP_RC)
		return opcodes;
	if (atomics)
		opcodes |= BIT(IB_WR_ATOMIC_CMP_AND_SWP) | BIT(IB_WR_ATOMIC_FETCH_AND_ADD);
	return opcodes | BIT(IB_WR_SEND_WITH_INV) | BIT(IB_WR_RDMA_WRITE) |
	       BIT(IB_WR_RDMA_WRITE_WITH_IMM) | BIT(IB_WR_RDMA_READ) | BIT(IB_WR_LOCAL_INV) |
	       BIT(IB_WR_REG_MR);
}

static inline u8 wqe_flags(unsigned int flags)
{
	static const u8 table[] = {
		[IB_SEND_FENCE] = FENCE,
		[IB_SEND_SIGNALED] = SIGNAL,
		[IB_SEND_SIGNALED | IB_SEND_FENCE] = SIGNAL | FENCE,
		[IB_SEND_SOLICITED] = SOLICIT,
		[IB_SEND_SOLICITED | IB_SEND_FENCE] = SOLICIT | FENCE,
		[IB_SEND_SOLICITED | IB_SEND_SIGNALED] = SOLICIT | SIGNAL,
		[IB_SEND_SOLICITED | IB_SEND_SIGNALED | IB_SEND_FENCE] = SOLICIT | SIGNAL | FENCE,
	};

	return table[flags & (IB_SEND_SOLICITED | IB_SEND_SIGNALED | IB_SEND_FENCE)];
}

/* The message's length and the WQE's size. A size of 0 slots means that the request is invalid. */
struct built {
	u32 length;
	u32 slots;
};

static noinline struct built put_inline(const struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
					struct bnxt_re_wqe *wqe)
{
	u32 length = 0;

	for (int i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *sge = &wr->sg_list[i];

		if (sge->length > qp->layout.max_inline - length)
			return (struct built) {};
		memcpy((void *)wqe->sge + length, (void *)(uintptr_t)sge->addr, sge->length);
		length += sge->length;
	}
	wqe->head.flags |= BNXT_RE_WQE_INLINE;
	return (struct built) {
		.length = length,
		.slots = BNXT_RE_HDR_SLOTS + DIV_ROUND_UP(length, BNXT_RE_SLOT_SIZE),
	};
}

static __always_inline struct built put_data(const struct bnxt_re_qp *qp,
					     const struct ib_send_wr *wr, struct bnxt_re_wqe *wqe)
{
	u32 sges = wr->num_sge;
	struct built built;

	if (unlikely(sges > qp->sq.layout.max_sge))
		return (struct built) {};

	if (unlikely(wr->send_flags & IB_SEND_INLINE) && wr->opcode != IB_WR_RDMA_READ) {
		built = put_inline(qp, wr, wqe);
	} else {
		u64 length = bnxt_re_put_sges(wqe->sge, wr->sg_list, sges);

		if (unlikely(length > MAX_MESSAGE))
			return (struct built) {};
		built = (struct built) { .length = length, .slots = BNXT_RE_HDR_SLOTS + sges };
	}
	wqe->head.slots = built.slots;
	wqe->head.length = cpu_to_le32(built.length);
	return built;
}

static __always_inline void put_datagram(const struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
					 struct bnxt_re_wqe *wqe)
{
	const struct ib_ud_wr *ud = ud_wr(wr);

	if (qp->type == BNXT_RE_QP_RAW_GSI) {
		wqe->head.key = cpu_to_le32(BNXT_RE_RAW_ICRC);
		return;
	}
	wqe->head.qkey = cpu_to_le32(ud->remote_qkey);
	wqe->ext.ud.qpn = cpu_to_le32(ud->remote_qpn & BNXT_RE_QPN_MASK);
	wqe->ext.ud.ah = cpu_to_le32(to_bnxt_re_ah(ud->ah)->id & BNXT_RE_AH_MASK);
}

static struct built put_atomic(const struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
			       struct bnxt_re_wqe *wqe)
{
	const struct ib_atomic_wr *atomic = atomic_wr(wr);

	/* The WQE doesn't state its size: one SGE is implied. */
	if (wr->num_sge != 1 || !qp->sq.layout.max_sge)
		return (struct built) {};

	bnxt_re_put_sge(wqe->sge, wr->sg_list);
	wqe->head.key = cpu_to_le32(atomic->rkey);
	wqe->head.atomic_addr = cpu_to_le64(atomic->remote_addr);
	/* Existing drivers disagree on which field holds the addend, so fill in both. */
	wqe->ext.atomic.compare = cpu_to_le64(atomic->compare_add);
	wqe->ext.atomic.swap = cpu_to_le64(wr->opcode == IB_WR_ATOMIC_CMP_AND_SWP ?
					   atomic->swap : atomic->compare_add);
	return (struct built) { .length = sizeof(u64), .slots = BNXT_RE_HDR_SLOTS + 1 };
}

/* The page table is ready: map_mr_sg wrote it. */
static struct built put_fast_reg(const struct ib_send_wr *wr, struct bnxt_re_wqe *wqe)
{
	const struct ib_reg_wr *reg = reg_wr(wr);
	const struct bnxt_re_mr *mr = to_bnxt_re_mr(reg->mr);

	if (!mr->max_pages || mr->ibmr.page_size < BNXT_RE_PAGE_SIZE)
		return (struct built) {};

	wqe->head.access = bnxt_re_access(reg->access) | BNXT_RE_ACCESS_LOCAL_WRITE;
	wqe->head.page_shift = __ffs(mr->ibmr.page_size) - BNXT_RE_PAGE_SHIFT;
	wqe->head.key = cpu_to_le32(reg->key);
	wqe->head.reg_length = cpu_to_le64(FIELD_PREP(BNXT_RE_FAST_REG_LENGTH, mr->ibmr.length) |
					   FIELD_PREP(BNXT_RE_FAST_REG_LEVELS, 1));
	wqe->ext.reg.table = cpu_to_le64(mr->mem->root);
	wqe->ext.reg.iova = cpu_to_le64(mr->ibmr.iova);
	return (struct built) { .slots = BNXT_RE_HDR_SLOTS };
}

static __always_inline struct built sq_build_wqe(const struct bnxt_re_qp *qp,
						 const struct ib_send_wr *wr,
						 enum ib_wr_opcode opcode, struct bnxt_re_wqe *wqe)
{
	wqe->head = (struct bnxt_re_wqe_head) {
		.type = send_ops[opcode].type,
		.flags = wqe_flags(wr->send_flags),
	};
	wqe->ext = (union bnxt_re_wqe_ext) {};

	switch (opcode) {
	case IB_WR_RDMA_WRITE_WITH_IMM:
		wqe->head.key = cpu_to_le32(be32_to_cpu(wr->ex.imm_data));
		fallthrough;
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_READ:
		wqe->ext.rdma.addr = cpu_to_le64(rdma_wr(wr)->remote_addr);
		wqe->ext.rdma.key = cpu_to_le32(rdma_wr(wr)->rkey);
		break;
	case IB_WR_SEND_WITH_IMM:
		wqe->head.key = cpu_to_le32(be32_to_cpu(wr->ex.imm_data));
		fallthrough;
	case IB_WR_SEND:
		if (qp->type != BNXT_RE_QP_RC)
			put_datagram(qp, wr, wqe);
		break;
	case IB_WR_SEND_WITH_INV:
		wqe->head.key = cpu_to_le32(wr->ex.invalidate_rkey);
		break;
	case IB_WR_LOCAL_INV:
		wqe->head.flags |= qp->local_op_flags;
		wqe->head.key = cpu_to_le32(wr->ex.invalidate_rkey);
		return (struct built) { .slots = BNXT_RE_HDR_SLOTS };
	case IB_WR_REG_MR:
		wqe->head.flags |= qp->local_op_flags;
		return put_fast_reg(wr, wqe);
	default:
		return put_atomic(qp, wr, wqe);
	}
	return put_data(qp, wr, wqe);
}

/* Records the next WQE's PSNs in the PSN or MSN table, which the chip reads only to resend. */
static __always_inline void sq_note_psns(struct bnxt_re_qp *qp, u8 type, u32 packets)
{
	u32 first = qp->psn, next = (first + packets) & BNXT_RE_PSN_MASK;
	struct bnxt_re_psn_entry *entry;

	qp->psn = next;
	if (qp->layout.table == BNXT_RE_PSN_TABLE) {
		entry = bnxt_re_table_entry(qp, qp->sq.index, sizeof(*entry));
		entry->start_slot = cpu_to_le64((u16)qp->sq.slot);
	} else if (qp->layout.table == BNXT_RE_MSN_TABLE && packets) {
		__le64 *word = bnxt_re_table_entry(qp, qp->msn, sizeof(*word));

		qp->msn = (qp->msn + 1) & (qp->layout.table_entries - 1);
		*word = cpu_to_le64(FIELD_PREP(BNXT_RE_MSN_FIRST_PSN, first) |
				    FIELD_PREP(BNXT_RE_MSN_NEXT_PSN, next) |
				    FIELD_PREP(BNXT_RE_MSN_START_SLOT, qp->sq.index));
		return;
	} else if (qp->layout.table == BNXT_RE_SHORT_PSN_TABLE) {
		entry = bnxt_re_table_entry(qp, qp->sq.index, BNXT_RE_P4_PSN_ENTRY_SIZE);
	} else {
		return;
	}
	entry->first = cpu_to_le32(first | FIELD_PREP(BNXT_RE_PSN_WQE_TYPE, type));
	entry->next = cpu_to_le32(next);
}

static __always_inline void sq_commit(struct bnxt_re_qp *qp, u8 type, u32 slots, u32 packets)
{
	sq_note_psns(qp, type, packets);
	if (qp->layout.variable)
		bnxt_re_wq_advance(&qp->sq, slots, slots);
	else
		bnxt_re_wq_advance(&qp->sq, BNXT_RE_STATIC_SLOTS, 1);
	bnxt_re_wq_publish(&qp->sq);
}

/* Posts a local operation of the driver's own, whose WQE is in place. */
void bnxt_re_sq_commit_local(struct bnxt_re_qp *qp, enum bnxt_re_wqe_type type)
{
	*bnxt_re_wq_request(&qp->sq, qp->sq.head) = (struct bnxt_re_request) {
		.slot = qp->sq.slot,
		.flags = BNXT_RE_REQ_HIDDEN,
	};
	sq_commit(qp, type, BNXT_RE_HDR_SLOTS, 0);
	bnxt_re_wq_ring(&qp->sq);
}

static __always_inline void sq_note_request(struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
					    const struct send_op *op, u32 length)
{
	struct bnxt_re_request *req = bnxt_re_wq_request(&qp->sq, qp->sq.head);

	req->wr_id = wr->wr_id;
	req->length = length;
	req->slot = qp->sq.slot;
	req->opcode = op->wc_opcode;
	req->flags = qp->request_flags | (wr->send_flags & IB_SEND_SIGNALED ?
					  BNXT_RE_REQ_SIGNAL : 0);
}

/* An empty message still takes a packet. */
static inline u32 count_packets(const struct bnxt_re_qp *qp, u32 length)
{
	return ((length - !!length) >> qp->mtu_shift) + 1;
}

static __always_inline int sq_post_one(struct bnxt_re_qp *qp, const struct ib_send_wr *wr)
{
	u32 opcode = wr->opcode;
	const struct send_op *op;
	struct bnxt_re_wqe *wqe;
	struct built built;

	if (unlikely(opcode >= ARRAY_SIZE(send_ops) || !(qp->opcodes & BIT(opcode))))
		return -EINVAL;
	if (unlikely(bnxt_re_wq_full(&qp->sq)))
		return -ENOMEM;

	wqe = bnxt_re_wq_begin(&qp->sq);
	built = sq_build_wqe(qp, wr, opcode, wqe);
	if (unlikely(!built.slots))
		return -EINVAL;
	bnxt_re_wq_end(&qp->sq, wqe, built.slots);

	op = &send_ops[opcode];
	sq_note_request(qp, wr, op, built.length);
	sq_commit(qp, op->type, built.slots, op->on_wire ? count_packets(qp, built.length) : 0);
	return 0;
}

/*
 * A QP in error takes requests without telling the chip, and flushes them.
 * That goes for any opcode: the core drains even a UD QP with an RDMA write.
 */
static noinline int sq_post_unready(struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
				    const struct ib_send_wr **bad_wr)
{
	int err = 0;

	if (qp->sq.mode != BNXT_RE_WQ_FLUSHING) {
		*bad_wr = wr;
		return -EINVAL;
	}
	for (; wr; wr = wr->next) {
		if ((u32)wr->opcode >= ARRAY_SIZE(send_ops))
			err = -EINVAL;
		else if (bnxt_re_wq_full(&qp->sq))
			err = -ENOMEM;
		if (err) {
			*bad_wr = wr;
			break;
		}
		sq_note_request(qp, wr, &send_ops[wr->opcode], 0);
		bnxt_re_wq_publish(&qp->sq);
	}
	bnxt_re_qp_queue_work(qp);
	return err;
}

static __always_inline int sq_post_chain(struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
					 const struct ib_send_wr **bad_wr)
{
	const struct ib_send_wr *first = wr;
	int err = 0;

	if (unlikely(qp->sq.mode != BNXT_RE_WQ_OPEN))
		return sq_post_unready(qp, wr, bad_wr);

	for (; wr; wr = wr->next) {
		err = sq_post_one(qp, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}
	if (likely(wr != first))
		bnxt_re_wq_ring(&qp->sq);
	return err;
}

int bnxt_re_sq_post(struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
		    const struct ib_send_wr **bad_wr)
{
	lockdep_assert_held(&qp->sq.lock);
	return sq_post_chain(qp, wr, bad_wr);
}

int bnxt_re_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		      const struct ib_send_wr **bad_wr)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);

	guard(spinlock_irqsave)(&qp->sq.lock);
	return sq_post_chain(qp, wr, bad_wr);
}
