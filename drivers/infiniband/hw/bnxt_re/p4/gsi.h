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
	u64 wr_id;			/* @wr_id and @sge are as the consumer posted them */
	struct ib_sge sge;
	struct ib_wc wc;
	bool posted;
};

/**
 * struct bnxt_re_gsi - What P4's QP1 and its relay share
 * @relay: the hidden UD QP that copies received datagrams into the consumer's buffers
 * @ah: the relay's path to itself. It changes only while the relay is stopped.
 * @rdev: the device
 * @headers: a buffer for the packet headers of each request on QP1's SQ
 * @buffers: a buffer for the raw frame of each request on QP1's RQ
 * @frames: the state of each of those receives
 * @next_frame: where the search for a free entry of @frames starts
 * @tos: the port's TOS byte, or negative if it is not known
 */
struct bnxt_re_gsi {
	struct bnxt_re_qp relay;
	struct bnxt_re_ah *ah;
	struct bnxt_re_dev *rdev;
	struct bnxt_re_mem *headers;
	struct bnxt_re_mem *buffers;
	struct bnxt_re_frame *frames;
	u32 next_frame;
	int tos;
};

/* post.c */
int bnxt_re_p4_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			 const struct ib_send_wr **bad_wr);
int bnxt_re_p4_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr);
bool bnxt_re_p4_received(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe, struct ib_wc *wc);
void bnxt_re_p4_retry_stall_modify(struct bnxt_re_qp *qp);
void bnxt_re_p4_repost_frames(struct bnxt_re_qp *qp1);
void bnxt_re_p4_rewind_frames(struct bnxt_re_qp *qp1);

/* relay.c */
int bnxt_re_relay_create(struct bnxt_re_qp *qp1, const struct ib_qp_init_attr *init);
int bnxt_re_relay_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask);
int bnxt_re_relay_renew_ah(struct bnxt_re_qp *qp1);
void bnxt_re_relay_destroy(struct bnxt_re_gsi *gsi, u32 qp1_ticket);

#endif
