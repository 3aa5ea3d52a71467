/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The steps of posting a send, which ibv_post_send() and the ibv_wr_*() calls share. A WQE goes
 * straight into the ring, but counts only once it is finished, and the chip hears of it at the
 * commit. So a request can be refused half built. The SQ's lock is held until then.
 */
#ifndef LIBBNXT_RE_SEND_H
#define LIBBNXT_RE_SEND_H

#include "objects.h"
#include "qp.h"

#define BNXT_RE_MAX_MESSAGE	BIT_ULL(31)

int bnxt_re_sq_refill(struct bnxt_re_qp *qp);
int bnxt_re_sq_commit_slowly(struct bnxt_re_qp *qp);

static inline bool has_opcode(u32 opcodes, u32 opcode)
{
	return opcode < 32 && (opcodes >> opcode & 1);
}

/* Returns why no request with @opcode can begin, or 0. */
static inline int sq_admit(struct bnxt_re_qp *qp, u32 opcode)
{
	if (unlikely(!has_opcode(qp->opcodes, opcode)))
		return EINVAL;
	return likely(qp->sq.credit) ? 0 : bnxt_re_sq_refill(qp);
}

/* Starts a WQE with an empty header, and notes what its completion will need. */
static inline ALWAYS_INLINE struct bnxt_re_wqe *sq_begin(struct bnxt_re_qp *qp, u32 opcode,
							 u64 wr_id, u32 send_flags)
{
	static const struct {
		u8 type;
		u8 wc_opcode;
	} ops[] = {
		[IBV_WR_SEND] = { BNXT_RE_WQE_SEND, IBV_WC_SEND },
		[IBV_WR_SEND_WITH_IMM] = { BNXT_RE_WQE_SEND_IMM, IBV_WC_SEND },
		[IBV_WR_SEND_WITH_INV] = { BNXT_RE_WQE_SEND_INV, IBV_WC_SEND },
		[IBV_WR_RDMA_WRITE] = { BNXT_RE_WQE_WRITE, IBV_WC_RDMA_WRITE },
		[IBV_WR_RDMA_WRITE_WITH_IMM] = { BNXT_RE_WQE_WRITE_IMM, IBV_WC_RDMA_WRITE },
		[IBV_WR_RDMA_READ] = { BNXT_RE_WQE_READ, IBV_WC_RDMA_READ },
		[IBV_WR_ATOMIC_CMP_AND_SWP] = { BNXT_RE_WQE_CMP_SWAP, IBV_WC_COMP_SWAP },
		[IBV_WR_ATOMIC_FETCH_AND_ADD] = { BNXT_RE_WQE_FETCH_ADD, IBV_WC_FETCH_ADD },
		[IBV_WR_LOCAL_INV] = { BNXT_RE_WQE_LOCAL_INV, IBV_WC_LOCAL_INV },
		[IBV_WR_BIND_MW] = { BNXT_RE_WQE_BIND, IBV_WC_BIND_MW },
	};
	struct bnxt_re_request *req = &qp->sq.requests[qp->sq.next];
	u8 flags = qp->wqe_flags[send_flags % ARRAY_SIZE(qp->wqe_flags)];
	struct bnxt_re_wqe *wqe = (void *)(qp->origin + qp->place.index * qp->unit);

	req->wr_id = wr_id;
	req->opcode = ops[opcode].wc_opcode;
	req->flags = flags;
	memset(wqe, 0, sizeof(*wqe));
	wqe->head.type = ops[opcode].type;
	wqe->head.flags = flags;
	return wqe;
}

/* The chip takes immediate data as a number. */
static inline void put_immediate(struct bnxt_re_wqe *wqe, __be32 data)
{
	wqe->head.key = htole32(be32toh(data));
}

static inline void put_remote(struct bnxt_re_wqe *wqe, u64 addr, u32 rkey)
{
	wqe->ext.rdma.addr = htole64(addr);
	wqe->ext.rdma.key = htole32(rkey);
}

static inline void put_address(struct bnxt_re_wqe *wqe, struct ibv_ah *ibah, u32 qpn, u32 qkey)
{
	wqe->head.qkey = htole32(qkey);
	wqe->ext.ud.qpn = htole32(qpn & BNXT_RE_QPN_MASK);
	wqe->ext.ud.ah = to_ah(ibah)->id;
}

/* Existing drivers disagree on which field holds an addend, so it goes in both. */
static inline void put_atomic(struct bnxt_re_wqe *wqe, u64 addr, u32 rkey, u64 compare, u64 swap)
{
	wqe->head.key = htole32(rkey);
	wqe->head.atomic_addr = htole64(addr);
	wqe->ext.atomic.compare = htole64(compare);
	wqe->ext.atomic.swap = htole64(swap);
}

/* Adds @more bytes to the @length that a WQE has inline. Returns false if they don't fit. */
static inline bool put_inline(const struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe, u32 *length,
			      const void *data, size_t more)
{
	if (unlikely(more > qp->max_inline - *length))
		return false;
	if (likely(more))
		memcpy((void *)wqe->sge + *length, data, more);
	*length += more;
	return true;
}

/* Marks a WQE as having @length bytes inline, and returns the slots that they take. */
static inline u32 mark_inline(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe, u32 length)
{
	wqe->head.flags |= BNXT_RE_WQE_INLINE;
	qp->may_push = qp->push_buffer;
	return DIV_ROUND_UP(length, BNXT_RE_SLOT_SIZE);
}

/* Records the PSNs of the WQE at @index. The chip reads them only to send it again. */
static inline ALWAYS_INLINE void sq_note_psns(struct bnxt_re_qp *qp, const struct bnxt_re_wqe *wqe,
					      u32 index, u32 length, bool local)
{
	/* An empty message still takes a packet. */
	u32 packets = local ? 0 : ((length - !!length) >> qp->mtu_shift) + 1;
	u32 first = qp->place.psn, next = (first + packets) & BNXT_RE_PSN_MASK;
	struct bnxt_re_psn_entry *entry;

	qp->place.psn = next;
	if (qp->table_kind == BNXT_RE_MSN_TABLE) {
		__le64 *table = qp->table;
		u32 msn = qp->place.msn;

		if (local)
			return;
		qp->place.msn = (msn + 1) & qp->msn_mask;
		table[msn] = htole64(first | FIELD_PREP(BNXT_RE_MSN_NEXT_PSN, next) |
				     FIELD_PREP(BNXT_RE_MSN_START_SLOT, index));
		return;
	}
	if (qp->table_kind == BNXT_RE_PSN_TABLE) {
		entry = (struct bnxt_re_psn_entry *)qp->table + index;
		entry->start_slot = htole64(index);
	} else if (qp->table_kind == BNXT_RE_SHORT_PSN_TABLE) {
		entry = qp->table + index * BNXT_RE_P4_PSN_ENTRY_SIZE;
	} else {
		return;
	}
	entry->first = htole32(first | FIELD_PREP(BNXT_RE_PSN_WQE_TYPE, wqe->head.type));
	entry->next = htole32(next);
}

static inline ALWAYS_INLINE void sq_finish(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe,
					   u32 slots, u32 length, bool local)
{
	struct bnxt_re_request *req = &qp->sq.requests[qp->sq.next];
	u32 index = qp->place.index;

	req->length = length;
	req->start = index;
	qp->sq.next++;
	qp->sq.credit--;
	qp->place.index = index + ((slots - 1) & qp->slots_count) + 1;
	sq_note_psns(qp, wqe, index, length, local);
}

/* Finishes a send, write or read that has so many @slots after its header. */
static inline ALWAYS_INLINE void sq_finish_message(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe,
						   u32 slots, u32 length)
{
	wqe->head.slots = BNXT_RE_HDR_SLOTS + slots;
	wqe->head.length = htole32(length);
	sq_finish(qp, wqe, BNXT_RE_HDR_SLOTS + slots, length, false);
}

static inline void sq_finish_atomic(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe)
{
	wqe->head.slots = BNXT_RE_HDR_SLOTS + 1;
	sq_finish(qp, wqe, BNXT_RE_HDR_SLOTS + 1, sizeof(u64), false);
}

static inline void sq_finish_local(struct bnxt_re_qp *qp, struct bnxt_re_wqe *wqe)
{
	wqe->head.flags |= qp->local_flags;
	sq_finish(qp, wqe, BNXT_RE_HDR_SLOTS, 0, true);
}

static inline int sq_announce(struct bnxt_re_qp *qp)
{
	bnxt_re_wq_publish(&qp->sq);
	if (likely(bnxt_re_wq_mode(&qp->sq) == BNXT_RE_WQ_OPEN))
		return bnxt_re_ring_and_unlock(&qp->sq.db, qp->place.index, &qp->sq.lock);
	bnxt_re_unlock(&qp->sq.lock);
	return 0;
}

/* Lets polls and the chip see the finished requests, of which there must be one, and unlocks. */
static inline int sq_commit(struct bnxt_re_qp *qp)
{
	return unlikely(!qp->sq.credit || qp->may_push) ? bnxt_re_sq_commit_slowly(qp) :
							  sq_announce(qp);
}

/* The same, whether or not there is one */
static inline int sq_commit_any(struct bnxt_re_qp *qp)
{
	if (likely(qp->sq.next != atomic_load_explicit(&qp->sq.head, memory_order_relaxed)))
		return sq_commit(qp);
	bnxt_re_unlock(&qp->sq.lock);
	return 0;
}

#endif
