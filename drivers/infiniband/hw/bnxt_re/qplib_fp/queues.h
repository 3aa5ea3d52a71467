/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The verbs objects, one structure each, and the fast path's entry points.
 * Nothing in this directory sleeps on, or sends, a firmware command.
 */
#ifndef BNXT_RE_QUEUES_H
#define BNXT_RE_QUEUES_H

#include <linux/xarray.h>

#include "hsi/cmd_objects.h"
#include "hsi/cqe.h"
#include "qplib_rcfw/evq.h"
#include "wq.h"

struct bnxt_re_mmap;

/* A notification queue: tells which CQs and SRQs want attention */
struct bnxt_re_nq {
	/* Its lock is held around every completion handler, flushes included. */
	struct bnxt_re_evq evq;
	struct xarray sources;
	u32 room;			/* for more sources */
	u32 withdrawn;			/* not yet added to @room */
};

/* What a CQ and an SRQ have in common: an ID, a ring and a place on an NQ */
struct bnxt_re_source {
	u64 handle;			/* an index and a generation, never a pointer */
	u64 enable_db;
	u32 toggle;			/* from the latest notification */
	u32 *user_toggle;
	bool is_srq;
	bool user;
	u32 id;
	struct bnxt_re_nq *nq;
	struct bnxt_re_mem *mem;
	struct bnxt_re_mmap *toggle_map;
};

#define BNXT_RE_DATAGRAM_WC_FLAGS	(IB_WC_GRH | IB_WC_WITH_SMAC | IB_WC_WITH_NETWORK_HDR_TYPE)

/* A CQ finds this many senders, and as many receivers, without a search. */
#define BNXT_RE_RECENT_QPS	16

struct bnxt_re_cq {
	struct ib_cq ibcq;
	struct bnxt_re_source source;

	/* Guards the consumer's side of the ring and of its QPs, and the doorbells. */
	spinlock_t lock;
	struct bnxt_re_cqe *next;
	u32 index;
	u32 edge;			/* where @next leaves its block or the ring */
	u32 depth;
	u32 lap_start;			/* CQEs consumed before this lap */
	u8 phase;
	bool dead;			/* the adapter is gone: ring nothing */
	bool serves_qp1;
	u32 armed;
	u64 db_word;			/* with the epoch */
	void __iomem *db;
	struct xarray qps;		/* kernel QPs, by their handle's index */
	struct list_head flushing;
	struct bnxt_re_hw *hw;
	struct bnxt_re_qp *senders[BNXT_RE_RECENT_QPS];
	struct bnxt_re_qp *receivers[BNXT_RE_RECENT_QPS];

	struct mutex resize_lock;	/* guards @old_ring and the swap of rings */
	struct bnxt_re_mem *old_ring;
	struct work_struct error_work;
	u8 error_reason;
};

struct bnxt_re_srq {
	struct ib_srq ibsrq;
	struct bnxt_re_source source;
	struct bnxt_re_wq wq;
	/* Receives complete in any order, so unused tags wait in a list. */
	u32 first_free;
	u32 last_free;
};

/* P4's means to fence a send queue: a window that is bound to a tiny region */
struct bnxt_re_fence {
	struct bnxt_re_mem *mem;
	u32 mr_key;
	u32 window_key;
	atomic_t binds;
};

struct bnxt_re_pd {
	struct ib_pd ibpd;
	u32 id;
	struct bnxt_re_fence fence;
};

enum bnxt_re_gid_state {
	BNXT_RE_GID_FREE,
	BNXT_RE_GID_PRESENT,
	BNXT_RE_GID_MAYBE_DELETED,	/* a delete went unanswered */
	BNXT_RE_GID_LOST,		/* firmware may have it, under an ID that we don't know */
};

/*
 * An entry of firmware's GID table. It serves both RoCE versions of an address.
 * While it has users it is present, and only its MAC address changes.
 */
struct bnxt_re_gid {
	union ib_gid gid;
	u16 vlan;
	u16 id;
	u8 smac[ETH_ALEN];		/* of its interface */
	bool of_port;			/* that interface is the port's own */
	bool stale_mac;			/* firmware has another */
	u8 refusals;			/* since it was lost */
	enum bnxt_re_gid_state state;
	atomic_t users;			/* the core's entries, address handles and QPs */
};

struct bnxt_re_ah {
	struct ib_ah ibah;
	u32 id;
	bool user;
	enum bnxt_re_network network;
	struct rdma_ah_attr attr;
	struct bnxt_re_gid *gid;	/* holds a reference */
};

struct bnxt_re_mr {
	struct ib_mr ibmr;
	u32 key;			/* as firmware made it; consumers change theirs */
	enum bnxt_re_key_type type;
	struct bnxt_re_mem *mem;	/* a fast-reg MR's is its page table */
	u32 pages;
	u32 max_pages;
};

/* Things that a QP's work items are to do */
enum bnxt_re_qp_todo {
	BNXT_RE_QP_DO_ERROR_EVENT,
	BNXT_RE_QP_DO_FATAL_EVENT,
	BNXT_RE_QP_DO_LAST_WQE_EVENT,
	BNXT_RE_QP_LAST_WQE_REPORTED,
	BNXT_RE_QP_DO_STOP,
};

struct bnxt_re_qp {
	struct ib_qp ibqp;
	struct bnxt_re_wq sq;
	struct bnxt_re_wq rq;
	struct bnxt_re_qp_layout layout;
	u64 handle;
	struct ib_qp *owner;		/* named in completions: itself, or QP1 for a relay */
	struct bnxt_re_srq *srq;
	enum bnxt_re_qp_type type;
	enum bnxt_re_cqe_type recv_type;
	bool user;
	u8 datagram_wc_flags;

	/* The send side, under the SQ's lock */
	u64 opcodes;			/* a bit for each that may be posted */
	u32 psn;
	u32 msn;
	u8 mtu_shift;
	u8 request_flags;		/* that every request gets */
	u8 local_op_flags;

	/* P4 only */
	struct bnxt_re_fence *fence;
	struct bnxt_re_gsi *gsi;
	u32 phantoms;			/* posted and not yet retired */
	u32 phantom_end;		/* the SQ's head just after the one awaited */
	bool awaiting_phantom;
	u32 stall_mark;

	struct work_struct stall_work;	/* sends the modifies that the fast path needs */
	struct mutex modify_lock;	/* guards @attr and @network */
	struct ib_qp_attr attr;		/* what has been set */
	enum bnxt_re_network network;
	bool has_shaper;		/* firmware found one for its rate limit */
	bool sends_held;		/* a failed QP1 whose sends the chip may still read */
	bool failed;			/* in the error state, whatever @attr says */
	struct work_struct work;	/* flushes, notifies and raises events */
	unsigned long todo;
	struct bnxt_re_creqe error;

	struct bnxt_re_mem *sq_mem;
	struct bnxt_re_mem *rq_mem;
	struct bnxt_re_mem *reads_mem;
	struct bnxt_re_mmap *doorbell;	/* the page through which its process rings */
	struct bnxt_re_gid *gid;	/* its source; holds a reference */
	struct dentry *debugfs;
};

#define to_bnxt_re_cq(ptr)	container_of(ptr, struct bnxt_re_cq, ibcq)
#define to_bnxt_re_srq(ptr)	container_of(ptr, struct bnxt_re_srq, ibsrq)
#define to_bnxt_re_pd(ptr)	container_of(ptr, struct bnxt_re_pd, ibpd)
#define to_bnxt_re_ah(ptr)	container_of(ptr, struct bnxt_re_ah, ibah)
#define to_bnxt_re_mr(ptr)	container_of(ptr, struct bnxt_re_mr, ibmr)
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
	queue_work(qp->sq.cq->hw->adapter->event_wq, &qp->work);
}

static inline void bnxt_re_cq_arm(struct bnxt_re_cq *cq, enum bnxt_re_db_type type)
{
	u64 word = bnxt_re_db_retype(cq->db_word, BNXT_RE_DB_CQ, type);

	lockdep_assert_held(&cq->lock);
	if (likely(!cq->dead))
		bnxt_re_ring(cq->db, word | cq->index |
			     FIELD_PREP(BNXT_RE_DB_TOGGLE, READ_ONCE(cq->source.toggle)));
}

/* An entry of the PSN or MSN table, which follows the SQ's last slot */
static inline void *bnxt_re_table_entry(const struct bnxt_re_qp *qp, u32 index, u32 size)
{
	return bnxt_re_buf_at(&qp->sq.buf, qp->sq.layout.slots * BNXT_RE_SLOT_SIZE + index * size);
}

static inline u8 bnxt_re_access(int access)
{
	return (access & IB_ACCESS_LOCAL_WRITE ? BNXT_RE_ACCESS_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? BNXT_RE_ACCESS_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? BNXT_RE_ACCESS_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? BNXT_RE_ACCESS_REMOTE_ATOMIC : 0) |
	       (access & IB_ACCESS_MW_BIND ? BNXT_RE_ACCESS_BIND : 0);
}

/* nq.c */
int bnxt_re_nq_create(struct bnxt_re_nq *nq, struct bnxt_re_hw *hw, u32 index, u32 count);
void bnxt_re_nq_destroy(struct bnxt_re_nq *nq);
int bnxt_re_source_reserve(struct bnxt_re_source *source, struct bnxt_re_nq *nqs, u32 count,
			   u32 wanted);
void bnxt_re_source_publish(struct bnxt_re_source *source, u32 id);
void bnxt_re_source_withdraw(struct bnxt_re_source *source);
void bnxt_re_cq_notify(struct bnxt_re_cq *cq);

/* cq.c */
void bnxt_re_cq_init(struct bnxt_re_cq *cq, struct bnxt_re_hw *hw);
void bnxt_re_cq_start(struct bnxt_re_cq *cq, u32 id);
int bnxt_re_cq_poll(struct bnxt_re_cq *cq, int budget, struct ib_wc *wc);
int bnxt_re_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
struct bnxt_re_cqe *bnxt_re_cq_peek(struct bnxt_re_cq *cq, u32 ahead);
u32 bnxt_re_cq_written(struct bnxt_re_cq *cq);
void bnxt_re_cq_scrub(struct bnxt_re_cq *cq, struct bnxt_re_qp *qp);

/* qp.c */
int bnxt_re_qp_attach(struct bnxt_re_qp *qp, u32 generation);
void bnxt_re_qp_detach(struct bnxt_re_qp *qp);
void bnxt_re_qp_open(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask);
void bnxt_re_qp_fail(struct bnxt_re_qp *qp);
void bnxt_re_qp_abort(struct bnxt_re_qp *qp);
void bnxt_re_qp_scrub(struct bnxt_re_qp *qp);
void bnxt_re_qp_join_flush(struct bnxt_re_qp *qp, struct bnxt_re_cq *cq);
void bnxt_re_qp_flush(struct bnxt_re_qp *qp, bool notify);
void bnxt_re_qp_rewind(struct bnxt_re_qp *qp);

/* qp1.c */
int bnxt_re_qp1_requeue(struct bnxt_re_qp *qp1);
bool bnxt_re_qp1_reopen(struct bnxt_re_qp *qp1);

/* A kernel QP's handle: its index in each CQ's table, and a generation */
#define BNXT_RE_HANDLE_SEND		GENMASK_ULL(19, 0)
#define BNXT_RE_HANDLE_RECV		GENMASK_ULL(39, 20)
#define BNXT_RE_HANDLE_GENERATION	GENMASK_ULL(62, 40)
#define BNXT_RE_HANDLE_VALID		BIT_ULL(63)
/* What a CQE is left with when its QP has been reset or destroyed */
#define BNXT_RE_HANDLE_SCRUBBED		BNXT_RE_HANDLE_GENERATION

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
