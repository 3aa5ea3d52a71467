// SPDX-License-Identifier: GPL-2.0
/* Notification queues: from an interrupt to a consumer's handler */
#include "ib_verbs/cq.h"
#include "ib_verbs/srq.h"
#include "trace.h"

#define MIN_DEPTH	SZ_4K
/* With several NQs, no ring needs more than 1 MiB. */
#define MAX_DEPTH	SZ_64K
/* One entry in this many is kept for notifications that arrive after their queue's destroy. */
#define STALE_SHARE	16

static void source_enable(struct bnxt_re_source *source, u32 toggle)
{
	struct bnxt_re_dev *rdev = source->nq->evq.rdev;

	if (likely(!bnxt_re_dev_detached(rdev)))
		bnxt_re_ring(rdev->db, source->enable_db | FIELD_PREP(BNXT_RE_DB_TOGGLE, toggle));
}

static __always_inline void call_cq_handler(struct bnxt_re_cq *cq)
{
	lockdep_assert_held(&cq->source.nq->evq.lock);
	/*
	 * Call a kernel consumer only if it has armed the CQ: the driver also arms CQs for itself,
	 * and a software flush can race with the chip's notification.
	 */
	if ((cq->source.user || xchg(&cq->armed, false)) && cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

static void call_srq_handler(struct bnxt_re_srq *srq, u8 code)
{
	struct ib_event event = {
		.device = srq->ibsrq.device,
		.element.srq = &srq->ibsrq,
		.event = IB_EVENT_SRQ_LIMIT_REACHED,
	};

	if (code != BNXT_RE_SRQ_LIMIT_REACHED) {
		bnxt_re_count(srq->source.nq->evq.rdev, BNXT_RE_COUNT_STRAY_NQE);
		return;
	}
	trace_bnxt_re_async_event(&event, srq->source.id);
	if (srq->ibsrq.event_handler)
		srq->ibsrq.event_handler(&event, srq->ibsrq.srq_context);
}

static __always_inline void nq_dispatch(struct bnxt_re_nq *nq, const struct bnxt_re_nqe *nqe)
{
	u8 word = READ_ONCE(nqe->type), type = FIELD_GET(BNXT_RE_EVENT_TYPE, word);
	u32 toggle = FIELD_GET(BNXT_RE_EVENT_TOGGLE, word);
	struct bnxt_re_source *source;

	if (unlikely(type == BNXT_RE_EVENT_DB_QUEUE)) {
		bnxt_re_count(nq->evq.rdev, BNXT_RE_COUNT_DB_QUEUE_EVENT);
		return;
	}

	/* Notifications do arrive after a destroy, and after the index is reused. */
	source = xa_load(&nq->sources, le32_to_cpu(nqe->handle_lo));
	if (unlikely(!source || upper_32_bits(source->handle) != le32_to_cpu(nqe->handle_hi) ||
		     type != (source->is_srq ? BNXT_RE_EVENT_SRQ : BNXT_RE_EVENT_CQ))) {
		bnxt_re_count(nq->evq.rdev, BNXT_RE_COUNT_STRAY_NQE);
		return;
	}

	/* Whoever is woken must find the toggle that the next arm has to carry. */
	WRITE_ONCE(source->toggle, toggle);
	if (source->user_toggle)
		WRITE_ONCE(*source->user_toggle, toggle);
	source_enable(source, toggle);

	if (source->is_srq)
		call_srq_handler(container_of(source, struct bnxt_re_srq, source), nqe->code);
	else
		call_cq_handler(container_of(source, struct bnxt_re_cq, source));
}

static __always_inline void nq_take_entries(struct bnxt_re_nq *nq)
{
	const struct bnxt_re_nqe *nqe;
	u32 count = 0;

	for (; count < BNXT_RE_EVQ_BUDGET && (nqe = bnxt_re_evq_peek(&nq->evq)); count++) {
		nq_dispatch(nq, nqe);
		bnxt_re_evq_pop(&nq->evq);
	}
	bnxt_re_evq_finish(&nq->evq, count);
}

static irqreturn_t nq_irq(int irq, void *evq)
{
	struct bnxt_re_nq *nq = container_of(evq, struct bnxt_re_nq, evq);

	guard(spinlock)(&nq->evq.lock);
	nq_take_entries(nq);
	return IRQ_HANDLED;
}

static void nq_backlog_work(struct work_struct *work)
{
	struct bnxt_re_nq *nq = container_of(work, struct bnxt_re_nq, evq.backlog_work);

	guard(spinlock_irqsave)(&nq->evq.lock);
	if (nq->evq.live)
		nq_take_entries(nq);
}

/* Calls an armed CQ's handler for flush completions, which the chip knows nothing of. */
void bnxt_re_cq_notify(struct bnxt_re_cq *cq)
{
	guard(spinlock_irqsave)(&cq->source.nq->evq.lock);
	call_cq_handler(cq);
}

static bool nq_take_vacancy(struct bnxt_re_nq *nq)
{
	guard(spinlock_irqsave)(&nq->evq.lock);
	/* Until the ring has been seen empty, a queue that is gone may have an entry in it. */
	if (!bnxt_re_evq_peek(&nq->evq)) {
		nq->vacancies += nq->withdrawn;
		nq->withdrawn = 0;
	}
	if (!nq->vacancies)
		return false;
	nq->vacancies--;
	return true;
}

static void nq_return_vacancy(struct bnxt_re_nq *nq)
{
	guard(spinlock_irqsave)(&nq->evq.lock);
	nq->withdrawn++;
}

/* Assigns a CQ or SRQ to an NQ, preferably number @wanted, and gives it a handle. */
int bnxt_re_source_reserve(struct bnxt_re_source *source, struct bnxt_re_nq *nqs, u32 count,
			   u32 wanted)
{
	for (u32 i = 0; i < count; i++) {
		struct bnxt_re_nq *nq = &nqs[(wanted + i) % count];
		u32 index;
		int err;

		if (!nq_take_vacancy(nq))
			continue;
		err = xa_alloc(&nq->sources, &index, NULL, xa_limit_31b, GFP_KERNEL);
		if (err) {
			nq_return_vacancy(nq);
			return err;
		}
		source->nq = nq;
		source->handle = (u64)bnxt_re_next_generation(nq->evq.rdev) << 32 | index;
		return 0;
	}
	return -ENOMEM;
}

void bnxt_re_source_publish(struct bnxt_re_source *source, u32 id)
{
	source->id = id;
	source->enable_db = bnxt_re_db_word(source->is_srq ? BNXT_RE_DB_SRQ_ARM_ENABLE :
							     BNXT_RE_DB_CQ_ARM_ENABLE, id);
	/* The entry is reserved, so this can't fail. */
	xa_store(&source->nq->sources, lower_32_bits(source->handle), source, GFP_KERNEL);
	source_enable(source, 0);
}

/* When this returns, its handler isn't running and won't be called again. */
void bnxt_re_source_withdraw(struct bnxt_re_source *source)
{
	struct bnxt_re_nq *nq = source->nq;

	if (!nq)
		return;
	xa_erase(&nq->sources, lower_32_bits(source->handle));
	/* This takes the NQ's lock, and so waits for a handler that is running. */
	nq_return_vacancy(nq);
}

/*
 * Sets up NQ @index of @count. A queue has one notification pending at most, so
 * the NQs together need only as many entries as there can be CQs and SRQs.
 */
int bnxt_re_nq_create(struct bnxt_re_nq *nq, struct bnxt_re_dev *rdev, u32 index, u32 count)
{
	u32 share = DIV_ROUND_UP(rdev->caps.max_cqs + rdev->caps.max_srqs, count);
	u32 depth = roundup_pow_of_two(share + share / (STALE_SHARE - 1));

	depth = clamp_t(u32, depth, MIN_DEPTH, count > 1 ? MAX_DEPTH : BNXT_RE_EVQ_MAX_DEPTH);
	nq->vacancies = depth - depth / STALE_SHARE;
	/* With few vectors, it is these rings that limit the number of CQs. */
	if (index == count - 1)
		rdev->caps.max_cqs = min(rdev->caps.max_cqs, count * nq->vacancies);

	spin_lock_init(&nq->evq.lock);
	INIT_WORK(&nq->evq.backlog_work, nq_backlog_work);
	xa_init_flags(&nq->sources, XA_FLAGS_ALLOC);
	return bnxt_re_evq_create(&nq->evq, rdev, index + 1, depth, nq_irq);
}

void bnxt_re_nq_destroy(struct bnxt_re_nq *nq)
{
	bnxt_re_evq_destroy(&nq->evq);
	xa_destroy(&nq->sources);
}
