/* SPDX-License-Identifier: GPL-2.0 */
/* P4's QP1, which is a raw Ethernet queue with a relay behind it: see post.c */
#ifndef BNXT_RE_P4_GSI_H
#define BNXT_RE_P4_GSI_H

#include "ib_verbs/ah.h"
#include "ib_verbs/qp.h"

#define BNXT_RE_RELAY_QKEY	0x81818181
#define BNXT_RE_RELAY_SGES	2
#define BNXT_RE_GSI_HEADER_SIZE	128
#define BNXT_RE_GSI_FRAME_SIZE	512

/*
 * One receive of QP1, from its posting until the relay has delivered it. On the
 * RQs of both, a request's ID is the index of its frame.
 */
struct bnxt_re_frame {
	u64 wr_id;			/* these two are the consumer's */
	struct ib_sge sge;
	struct ib_wc wc;
	bool posted;
};

struct bnxt_re_gsi {
	struct bnxt_re_qp relay;
	struct bnxt_re_ah *ah;		/* to ourselves; changes only while the relay is stopped */
	struct bnxt_re_dev *rdev;
	struct bnxt_re_mem *headers;	/* one for each request of QP1's SQ */
	struct bnxt_re_mem *buffers;	/* and of its RQ */
	struct bnxt_re_frame *frames;
	u32 next_frame;			/* where the search for a free one starts */
	int tos;			/* the port's, or negative if it is not known */
};

/* post.c */
int bnxt_re_p4_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			 const struct ib_send_wr **bad_wr);
int bnxt_re_p4_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr);
bool bnxt_re_p4_received(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe, struct ib_wc *wc);
void bnxt_re_p4_rewatch_stall(struct bnxt_re_qp *qp);
void bnxt_re_p4_repost_frames(struct bnxt_re_qp *qp1);
void bnxt_re_p4_rewind_frames(struct bnxt_re_qp *qp1);

/* relay.c */
int bnxt_re_relay_create(struct bnxt_re_qp *qp1, const struct ib_qp_init_attr *init);
int bnxt_re_relay_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask);
int bnxt_re_relay_renew_ah(struct bnxt_re_qp *qp1);
void bnxt_re_relay_destroy(struct bnxt_re_gsi *gsi, u32 qp1_ticket);

#endif
