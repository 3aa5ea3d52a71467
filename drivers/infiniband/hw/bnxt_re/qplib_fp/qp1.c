// SPDX-License-Identifier: GPL-2.0
/*
 * QP1's queues across a repair. The MAD layer goes on posting and polling meanwhile.
 * It never replaces a receive that fails, and waits for every send to complete.
 */
#include <linux/slab.h>

#include "fastpath.h"
#include "p4/gsi.h"

struct saved_receive {
	u64 wr_id;
	struct ib_sge sge;
};

/* Reads a posted receive back from its WQE in the ring. QP1's receives have one SGE. */
static struct saved_receive save_receive(const struct bnxt_re_wq *rq, u32 ahead)
{
	size_t slot = (rq->hw_tail + ahead) % rq->layout.size * rq->layout.wqe_slots;
	const struct bnxt_re_sge *sge;

	sge = bnxt_re_buf_at(&rq->buf, (slot + BNXT_RE_HDR_SLOTS) * BNXT_RE_SLOT_SIZE);
	return (struct saved_receive) {
		.wr_id = bnxt_re_wq_request(rq, rq->tail + ahead)->wr_id,
		.sge.addr = le64_to_cpu(sge->addr),
		.sge.length = le32_to_cpu(sge->length),
		.sge.lkey = le32_to_cpu(sge->key),
	};
}

static void requeue_datagrams(struct bnxt_re_qp *qp1, struct saved_receive *saved)
{
	struct bnxt_re_wq *rq = &qp1->rq;
	const struct ib_recv_wr *bad_wr;
	u32 count;

	guard(spinlock_irqsave)(&rq->cq->lock);
	guard(spinlock)(&rq->lock);
	count = bnxt_re_wq_pending(rq);
	for (u32 i = 0; i < count; i++)
		saved[i] = save_receive(rq, i);
	bnxt_re_wq_rewind(rq);
	for (u32 i = 0; i < count; i++) {
		struct ib_recv_wr wr = {
			.wr_id = saved[i].wr_id,
			.sg_list = &saved[i].sge,
			.num_sge = 1,
		};

		bnxt_re_rq_post(qp1, &wr, &bad_wr);
	}
}

/* On P4, posts every receive to QP1 again, including those that were waiting on the relay. */
static void requeue_frames(struct bnxt_re_qp *qp1)
{
	struct bnxt_re_qp *relay = &qp1->gsi->relay;

	guard(spinlock_irqsave)(&qp1->rq.cq->lock);
	scoped_guard(spinlock, &relay->rq.lock)
		bnxt_re_wq_rewind(&relay->rq);

	guard(spinlock)(&qp1->rq.lock);
	bnxt_re_wq_rewind(&qp1->rq);
	bnxt_re_p4_repost_frames(qp1);
}

/* Moves the receives of a QP1 that has failed, and that firmware has reset, to its ring's start. */
int bnxt_re_qp1_requeue(struct bnxt_re_qp *qp1)
{
	struct saved_receive *saved;

	bnxt_re_qp_scrub(qp1);
	if (qp1->gsi) {
		bnxt_re_qp_scrub(&qp1->gsi->relay);
		requeue_frames(qp1);
		return 0;
	}

	saved = kvcalloc(qp1->rq.layout.max_wr, sizeof(*saved), GFP_KERNEL);
	if (!saved)
		return -ENOMEM;
	requeue_datagrams(qp1, saved);
	kvfree(saved);
	return 0;
}

static bool reopen_sq(struct bnxt_re_qp *qp)
{
	struct bnxt_re_wq *sq = &qp->sq;

	guard(spinlock_irqsave)(&sq->cq->lock);
	guard(spinlock)(&sq->lock);
	if (bnxt_re_wq_pending(sq) && !(qp->request_flags & BNXT_RE_REQ_HIDDEN))
		return false;
	list_del_init(&sq->flush_node);
	bnxt_re_wq_rewind(sq);
	qp->stall_mark = 0;
	WRITE_ONCE(qp->failed, false);
	WRITE_ONCE(sq->mode, BNXT_RE_WQ_OPEN);
	return true;
}

static void reopen_rq(struct bnxt_re_qp *qp)
{
	guard(spinlock_irqsave)(&qp->rq.lock);
	if (!READ_ONCE(qp->failed))
		bnxt_re_rq_open(&qp->rq);
}

/*
 * Reopens QP1's queues once firmware has it in RTS again. Returns false, having done nothing, while
 * flushed sends wait to be polled.
 */
bool bnxt_re_qp1_reopen(struct bnxt_re_qp *qp1)
{
	if (!reopen_sq(qp1))
		return false;
	if (qp1->gsi) {
		reopen_sq(&qp1->gsi->relay);
		reopen_rq(&qp1->gsi->relay);
	}
	reopen_rq(qp1);
	return true;
}
