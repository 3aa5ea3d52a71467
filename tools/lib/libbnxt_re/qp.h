/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Queue pairs */
#ifndef LIBBNXT_RE_QP_H
#define LIBBNXT_RE_QP_H

#include "cq.h"
#include "srq.h"

/* What follows an RC QP's send ring, for the chip to find the WQE that it has to send again */
enum bnxt_re_table_kind {
	BNXT_RE_NO_TABLE,
	BNXT_RE_MSN_TABLE,
	BNXT_RE_PSN_TABLE,
	BNXT_RE_SHORT_PSN_TABLE,
};

/* Where the next send goes: its WQE in the doorbell's unit, its first PSN, and its MSN entry */
struct bnxt_re_send_place {
	u32 index;
	u32 psn;
	u32 msn;
};

/**
 * struct bnxt_re_batch - The requests between ibv_wr_start() and ibv_wr_complete()
 * @wqe: the latest one
 * @owed: what its setters have yet to give it
 * @error: why the batch will be refused, or 0
 * @start: where the batch began
 * @db_word: the doorbell then
 */
struct bnxt_re_batch {
	struct bnxt_re_wqe *wqe;
	u32 owed;
	int error;
	struct bnxt_re_send_place start;
	u64 db_word;
};

/**
 * struct bnxt_re_qp - A queue pair
 * @verbs: what libibverbs knows of it
 * @sq: the send queue. Its lock guards the members up to @bounce.
 * @place: where the next send goes
 * @opcodes: a bit for each enum ibv_wr_opcode that may be posted
 * @plain_opcodes: those that need nothing but a remote address and one SGE
 * @unit: the bytes in the doorbell's unit, which is a slot or a static WQE
 * @slots_count: all ones if a WQE takes a unit for each slot, and 0 if it takes one in all
 * @origin: the address of index 0 for the next WQE: that of the ring, or so as to hit @bounce
 * @bounce_index: the index for which it does that
 * @max_inline: the most inline bytes in a request
 * @mtu_shift: the logarithm of the path MTU
 * @wqe_flags: the WQE's flags for each combination of the fence, signal and solicit flags
 * @local_flags: what a local operation adds to those
 * @table_kind: the kind of @table
 * @table: the retransmission table
 * @msn_mask: the length of an MSN table, less 1
 * @push_buffer: its buffer for pushing WQEs, or 0
 * @may_push: there is one, and the requests that are being posted include an inline one
 * @stalls: it stalls unless it is modified now and then
 * @since_modify: how many sends it has been given credit for since then
 * @batch: the state of the ibv_wr_*() calls
 * @bounce: where a WQE is built that might run over the end of the ring
 * @rq: the receive queue. With an @srq it has no ring, and only follows the QP's state.
 * @srq: the shared receive queue, or NULL
 * @state_lock: keeps a modify apart from whoever asks the kernel whether the QP has failed
 * @was_reset: an error event may be about an earlier connection
 * @cap: the limits that were granted
 * @memory: both rings
 * @node: its place on its context's list
 */
struct bnxt_re_qp {
	struct verbs_qp verbs;
	struct bnxt_re_wq sq;
	struct bnxt_re_send_place place;
	u32 opcodes;
	u32 plain_opcodes;
	u32 unit;
	u32 slots_count;
	uintptr_t origin;
	u32 bounce_index;
	u32 max_inline;
	u32 mtu_shift;
	u8 wqe_flags[8];
	u8 local_flags;
	enum bnxt_re_table_kind table_kind;
	void *table;
	u32 msn_mask;
	u32 push_buffer;
	bool may_push;
	bool stalls;
	u32 since_modify;
	struct bnxt_re_batch batch;
	void *bounce;

	struct bnxt_re_wq rq;
	struct bnxt_re_srq *srq;

	pthread_mutex_t state_lock;
	bool was_reset;
	struct ibv_qp_cap cap;
	struct bnxt_re_memory memory;
	struct list_node node;
};

static inline struct bnxt_re_qp *to_qp(struct ibv_qp *ibqp)
{
	return container_of(ibqp, struct bnxt_re_qp, verbs.qp);
}

/* Has polls flush a QP that the chip has stopped. Any thread may call this. */
static inline void bnxt_re_qp_fail(struct bnxt_re_qp *qp)
{
	bnxt_re_wq_fail(&qp->sq);
	bnxt_re_wq_fail(&qp->rq);
}

int bnxt_re_qp_modify_in_kernel(struct bnxt_re_qp *qp, struct ibv_qp_attr *attr, int mask);
void bnxt_re_qp_set_ex_ops(struct ibv_qp_ex *ex);

struct ibv_qp *bnxt_re_create_qp(struct ibv_pd *ibpd, struct ibv_qp_init_attr *init);
struct ibv_qp *bnxt_re_create_qp_ex(struct ibv_context *ibctx, struct ibv_qp_init_attr_ex *init);
int bnxt_re_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask);
int bnxt_re_limit_rate(struct ibv_qp *ibqp, struct ibv_qp_rate_limit_attr *limit);
int bnxt_re_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		     struct ibv_qp_init_attr *init);
int bnxt_re_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int bnxt_re_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
int bnxt_re_destroy_qp(struct ibv_qp *ibqp);

#endif
