/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs */
#ifndef BNXT_RE_VERBS_QP_H
#define BNXT_RE_VERBS_QP_H

#include "cq.h"
#include "hsi/cmd_objects.h"
#include "srq.h"

/* Things that a QP's work items are to do */
enum bnxt_re_qp_todo {
	BNXT_RE_QP_DO_ERROR_EVENT,
	BNXT_RE_QP_DO_FATAL_EVENT,
	BNXT_RE_QP_DO_LAST_WQE_EVENT,
	BNXT_RE_QP_LAST_WQE_REPORTED,
	BNXT_RE_QP_DO_STOP,
};

/**
 * struct bnxt_re_qp_counting - The extended statistics contexts that a QP refers to: see qp_stats.c
 * @lock: guards the rest, across a brief command
 * @bound: the context of its counter, if it has one
 * @in: the context that firmware has it in, if any
 * @maybe_in: a context to which a move went unanswered
 * @leave_work: moves it out of its context after an unbind
 * @closed: it is being destroyed
 */
struct bnxt_re_qp_counting {
	struct mutex lock;		/* guards the rest */
	struct bnxt_re_qp_context *bound;
	struct bnxt_re_qp_context *in;
	struct bnxt_re_qp_context *maybe_in;
	struct delayed_work leave_work;
	bool closed;
};

/**
 * struct bnxt_re_qp - A queue pair
 * @ibqp: the core's part
 * @sq: its send queue. Of a process's QP, only the CQ is filled in.
 * @rq: its receive queue. Of a process's QP, or with an SRQ, only the CQ is filled in.
 * @layout: the geometry of both
 * @handle: what its CQEs carry: a process's own value, or BNXT_RE_HANDLE_* fields
 * @owner: the QP that its completions name: itself, or QP1 if it is P4's relay
 * @srq: its SRQ, if it has one
 * @type: what it is to firmware
 * @recv_type: the kind of CQE that its receives get
 * @user: a process posts to it, and not the driver
 * @datagram_wc_flags: what a received datagram's completion can be trusted to have
 * @opcodes: a bit for each opcode that may be posted
 * @psn: the PSN of the next packet
 * @msn: the next entry of the MSN table: see bnxt_re_table_entry()
 * @mtu_shift: log2 of the path's MTU
 * @request_flags: the BNXT_RE_REQ_* flags that every send gets
 * @local_op_flags: the WQE flags that a registration or an invalidation gets
 * @fence: on P4, what its phantom WQEs bind: see p4/fence.c
 * @gsi: on P4, what QP1 and its relay share: see p4/post.c
 * @phantoms: phantom WQEs that are posted and not yet retired
 * @phantom_end: the SQ's head just after the phantom that is awaited
 * @awaiting_phantom: a completion is being held back until that phantom has completed
 * @stall_mark: the SQ's head when P4 last got the modify that keeps it from stalling
 * @modify_work: sends the modifies that the fast path needs but can't wait for
 * @modify_lock: guards @attr and @network, across a command
 * @attr: what has been set
 * @network: the RoCE and IP version of its path
 * @has_shaper: firmware can enforce its rate limit
 * @sends_held: it is a failed QP1 whose sends the chip may still read, so they aren't flushed yet
 * @failed: it is in the error state, whatever @attr says
 * @work: flushes, notifies and raises events
 * @todo: what the two work items are to do, by enum bnxt_re_qp_todo
 * @error: firmware's error event, while BNXT_RE_QP_DO_ERROR_EVENT is set
 * @sq_mem: the SQ's ring, and the PSN or MSN table behind it
 * @rq_mem: the RQ's ring
 * @reads_mem: where the chip keeps track of reads and atomics
 * @doorbell: the page through which its process rings
 * @gid: its source address, to which it holds a reference
 * @stats: where it is counted
 * @debugfs: its file
 *
 * The SQ's lock guards the members from @opcodes to @stall_mark, except for @awaiting_phantom,
 * which the send CQ's lock guards.
 */
struct bnxt_re_qp {
	struct ib_qp ibqp;
	struct bnxt_re_wq sq;
	struct bnxt_re_wq rq;
	struct bnxt_re_qp_layout layout;
	u64 handle;
	struct ib_qp *owner;
	struct bnxt_re_srq *srq;
	enum bnxt_re_qp_type type;
	enum bnxt_re_cqe_type recv_type;
	bool user;
	u8 datagram_wc_flags;

	u64 opcodes;
	u32 psn;
	u32 msn;
	u8 mtu_shift;
	u8 request_flags;
	u8 local_op_flags;

	struct bnxt_re_fence *fence;
	struct bnxt_re_gsi *gsi;
	u32 phantoms;
	u32 phantom_end;
	bool awaiting_phantom;
	u32 stall_mark;

	struct work_struct modify_work;
	struct mutex modify_lock;	/* held across the command */
	struct ib_qp_attr attr;
	enum bnxt_re_network network;
	bool has_shaper;
	bool sends_held;
	bool failed;
	struct work_struct work;
	unsigned long todo;
	struct bnxt_re_creqe error;

	struct bnxt_re_mem *sq_mem;
	struct bnxt_re_mem *rq_mem;
	struct bnxt_re_mem *reads_mem;
	struct bnxt_re_mmap *doorbell;
	struct bnxt_re_gid *gid;
	struct bnxt_re_qp_counting stats;
	struct dentry *debugfs;
};

#define to_bnxt_re_qp(ptr)	container_of(ptr, struct bnxt_re_qp, ibqp)

static inline enum ib_qp_state bnxt_re_qp_state(const struct bnxt_re_qp *qp)
{
	return READ_ONCE(qp->failed) ? IB_QPS_ERR : qp->attr.qp_state;
}

/* QP1 and its relay are repaired after a failure, so their receives are kept and not flushed. */
static inline bool bnxt_re_qp_is_gsi(const struct bnxt_re_qp *qp)
{
	return qp->ibqp.qp_type == IB_QPT_GSI || qp->gsi;
}

static inline void bnxt_re_qp_queue_work(struct bnxt_re_qp *qp)
{
	queue_work(qp->sq.cq->rdev->func->bh_wq, &qp->work);
}

/* qp.c */
int bnxt_re_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int bnxt_re_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		      struct ib_udata *udata);
int bnxt_re_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);

/* qp_setup.c */
int bnxt_re_qp_setup(struct bnxt_re_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata);
u32 bnxt_re_qp_teardown(struct bnxt_re_qp *qp);

/* qp_modify.c */
int bnxt_re_qp_change(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask);
int bnxt_re_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init);
int bnxt_re_qp_replay(struct bnxt_re_qp *qp, enum ib_qp_state to);
void bnxt_re_qp_modify_work(struct work_struct *work);

#endif
