/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast path: posting to and polling the queues of kernel consumers.
 * Nothing in this directory sends a firmware command.
 */
#ifndef BNXT_RE_FASTPATH_H
#define BNXT_RE_FASTPATH_H

#include "cq_ring.h"

#define BNXT_RE_DATAGRAM_WC_FLAGS	(IB_WC_GRH | IB_WC_WITH_SMAC | IB_WC_WITH_NETWORK_HDR_TYPE)

/*
 * An entry of the table that follows an RC SQ's last slot, from which the chip learns what to
 * resend after a loss. A PSN table has an entry for each WQE, and an MSN (message sequence number)
 * table one for each message that goes on the wire.
 */
static inline void *bnxt_re_table_entry(const struct bnxt_re_qp *qp, u32 index, u32 size)
{
	return bnxt_re_buf_at(&qp->sq.buf, qp->sq.layout.slots * BNXT_RE_SLOT_SIZE + index * size);
}

/* cq_poll.c */
int bnxt_re_cq_collect(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc);
int bnxt_re_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

/* qp_state.c */
int bnxt_re_qp_attach(struct bnxt_re_qp *qp, u32 generation);
void bnxt_re_qp_detach(struct bnxt_re_qp *qp);
void bnxt_re_qp_open(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask);
void bnxt_re_qp_fail(struct bnxt_re_qp *qp);
void bnxt_re_qp_stopped(struct bnxt_re_qp *qp);
void bnxt_re_qp_abort(struct bnxt_re_qp *qp);
void bnxt_re_qp_scrub(struct bnxt_re_qp *qp);
void bnxt_re_qp_join_flush(struct bnxt_re_qp *qp, struct bnxt_re_cq *cq);
void bnxt_re_qp_flush(struct bnxt_re_qp *qp);
void bnxt_re_qp_rewind(struct bnxt_re_qp *qp);

/* qp1.c */
int bnxt_re_qp1_requeue(struct bnxt_re_qp *qp1);
bool bnxt_re_qp1_reopen(struct bnxt_re_qp *qp1);

/* sq.c */
u64 bnxt_re_sq_opcodes(const struct bnxt_re_qp *qp, bool atomics);
int bnxt_re_sq_post(struct bnxt_re_qp *qp, const struct ib_send_wr *wr,
		    const struct ib_send_wr **bad_wr);
void bnxt_re_sq_commit_local(struct bnxt_re_qp *qp, enum bnxt_re_wqe_type type);
int bnxt_re_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		      const struct ib_send_wr **bad_wr);

/* rq.c */
int bnxt_re_rq_post(struct bnxt_re_qp *qp, const struct ib_recv_wr *wr,
		    const struct ib_recv_wr **bad_wr);
int bnxt_re_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr);
void bnxt_re_rq_open(struct bnxt_re_wq *rq);
void bnxt_re_srq_start(struct bnxt_re_srq *srq);
int bnxt_re_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr);

#endif
