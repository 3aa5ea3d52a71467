// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* How a QP's state reaches its queues: opening, failing, closing and rewinding them */
#include "cq.h"
#include "wq.h"

/* Changes the mode of a queue, unless it has failed. Its lock must be held. */
void bnxt_re_wq_set_mode(struct bnxt_re_wq *wq, enum bnxt_re_wq_mode mode)
{
	unsigned int old = wq->mode;

	if (old == BNXT_RE_WQ_FAILED || !atomic_compare_exchange_strong(&wq->mode, &old, mode))
		return;
	if (old == BNXT_RE_WQ_HELD && mode == BNXT_RE_WQ_OPEN && wq->next)
		bnxt_re_ring(&wq->db, wq->next);
}

/*
 * Has polls flush a queue from now on. Any thread may call this, even in a thread domain, as it
 * needs neither the queue's lock nor its CQ's.
 */
void bnxt_re_wq_fail(struct bnxt_re_wq *wq)
{
	struct bnxt_re_cq *cq = wq->cq;

	pthread_mutex_lock(&cq->flush_lock);
	if (atomic_exchange(&wq->mode, BNXT_RE_WQ_FAILED) != BNXT_RE_WQ_FAILED) {
		wq->flush_mark = BNXT_RE_NO_MARK;
		list_add_tail(&cq->flushing, &wq->flush_node);
		cq->unusual = true;
	}
	pthread_mutex_unlock(&cq->flush_lock);
}

/* When this returns, no poll is flushing the queue. */
void bnxt_re_wq_close(struct bnxt_re_wq *wq)
{
	pthread_mutex_lock(&wq->cq->flush_lock);
	if (atomic_exchange(&wq->mode, BNXT_RE_WQ_CLOSED) == BNXT_RE_WQ_FAILED)
		list_del(&wq->flush_node);
	wq->flushed = false;
	pthread_mutex_unlock(&wq->cq->flush_lock);
}

/* Forgets the requests of a closed queue that has no CQE left. Its lock must be held. */
void bnxt_re_wq_rewind(struct bnxt_re_wq *wq)
{
	wq->credit = 0;
	wq->next = 0;
	wq->head = 0;
	wq->tail = 0;
	wq->db.word &= ~BNXT_RE_DB_EPOCH;
}
