/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turning a CQE that went well into completions. The CQ's lock is held. */
#ifndef LIBBNXT_RE_WC_H
#define LIBBNXT_RE_WC_H

#include "qp.h"

/* The part of the caller's array that is still empty */
struct wc_array {
	struct ibv_wc *next;
	struct ibv_wc *end;
};

static inline ALWAYS_INLINE void start_wc(struct ibv_wc *wc, const struct bnxt_re_qp *qp, u64 wr_id,
					  enum ibv_wc_opcode opcode, u32 length)
{
	memset(wc, 0, sizeof(*wc));
	wc->wr_id = wr_id;
	wc->opcode = opcode;
	wc->byte_len = length;
	wc->qp_num = qp->verbs.qp.qp_num;
}

/* Where in the SQ's requests the sends end that a CQE covers. One CQE can cover many. */
static inline u32 covered_until(const struct bnxt_re_wq *sq, const struct bnxt_re_cqe *cqe)
{
	u32 place = le16toh(cqe->send.sq_index);

	return likely(place < sq->size) ? place : place % sq->size;
}

/* Completes the sends before the place @end. Returns false if the array was too short for that. */
static inline ALWAYS_INLINE bool complete_sends(struct bnxt_re_qp *qp, u32 end,
						struct wc_array *out)
{
	struct bnxt_re_wq *sq = &qp->sq;
	u32 tail = bnxt_re_wq_tail(sq), head = bnxt_re_wq_head(sq);
	bool done = true;

	for (; tail != end && likely(tail != head); tail = bnxt_re_wq_after(sq, tail)) {
		const struct bnxt_re_request *req = &sq->requests[tail];

		if (!(req->flags & BNXT_RE_WQE_SIGNAL))
			continue;
		if (unlikely(out->next == out->end)) {
			done = false;
			break;
		}
		start_wc(out->next++, qp, req->wr_id, req->opcode, req->length);
	}
	bnxt_re_wq_retire(sq, tail);
	return done;
}

/* Ends the receive that a CQE is for. Returns false if there is none. */
static inline ALWAYS_INLINE bool claim_receive(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe,
					       u64 *wr_id)
{
	struct bnxt_re_wq *rq = &qp->rq;
	u32 tail = bnxt_re_wq_tail(rq);

	/* The RQ of a QP with an SRQ is always empty. */
	if (tail == bnxt_re_wq_head(rq))
		return qp->srq && bnxt_re_srq_complete(qp->srq, bnxt_re_cqe_tag(cqe), wr_id);
	*wr_id = rq->requests[tail].wr_id;
	bnxt_re_wq_retire(rq, bnxt_re_wq_after(rq, tail));
	return true;
}

static inline void decode_immediate(const struct bnxt_re_cqe *cqe, struct ibv_wc *wc)
{
	wc->wc_flags |= IBV_WC_WITH_IMM;
	wc->imm_data = htobe32(le32toh(cqe->rc.imm));
}

static inline ALWAYS_INLINE void decode_rc(const struct bnxt_re_cqe *cqe, u16 flags,
					   struct ibv_wc *wc)
{
	wc->byte_len = le32toh(cqe->rc.length);
	if (likely(!(flags & (BNXT_RE_CQE_IMM | BNXT_RE_CQE_INV))))
		return;
	if (flags & BNXT_RE_CQE_IMM) {
		decode_immediate(cqe, wc);
		if (flags & BNXT_RE_CQE_RDMA)
			wc->opcode = IBV_WC_RECV_RDMA_WITH_IMM;
	} else {
		wc->wc_flags = IBV_WC_WITH_INV;
		wc->invalidated_rkey = le32toh(cqe->rc.imm);
	}
}

static inline ALWAYS_INLINE void decode_ud(const struct bnxt_re_cqe *cqe, u16 flags,
					   struct ibv_wc *wc)
{
	wc->byte_len = le16toh(cqe->ud.length) & BNXT_RE_CQE_LENGTH;
	wc->src_qp = FIELD_GET(BNXT_RE_CQE_SRC_QP_HI, le32toh(cqe->tag)) << 16 |
		     le16toh(cqe->ud.src_qp_lo);
	wc->wc_flags = IBV_WC_GRH;
	if (flags & BNXT_RE_CQE_IMM)
		decode_immediate(cqe, wc);
	/* RoCE providers put the kind of header here, and UCX drops datagrams without it. */
	wc->sl = FIELD_GET(BNXT_RE_CQE_NETWORK, flags);
}

/* There must be room in the array. */
static inline ALWAYS_INLINE void complete_receive(struct bnxt_re_qp *qp,
						  const struct bnxt_re_cqe *cqe,
						  enum bnxt_re_cqe_type type, struct wc_array *out)
{
	struct ibv_wc *wc = out->next;
	u64 wr_id;

	if (unlikely(!claim_receive(qp, cqe, &wr_id)))
		return;
	start_wc(wc, qp, wr_id, IBV_WC_RECV, 0);
	if (type == BNXT_RE_CQE_RECV_RC)
		decode_rc(cqe, le16toh(cqe->flags), wc);
	else if (type == BNXT_RE_CQE_RECV_UD)
		decode_ud(cqe, le16toh(cqe->flags), wc);
	else
		wc->byte_len = le16toh(cqe->raw.length) & BNXT_RE_CQE_LENGTH;
	out->next++;
}

struct ibv_wc *bnxt_re_poll_slowly(struct bnxt_re_cq *cq, struct wc_array out);

#endif
