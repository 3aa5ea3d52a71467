// SPDX-License-Identifier: GPL-2.0
/* Notification queues: from an interrupt to a consumer's handler */
#include "queues.h"
#include "trace.h"

#define BUDGET		64
#define MIN_DEPTH	SZ_4K
/* Where there are several, no ring needs more than 1 MiB. */
#define MAX_DEPTH	SZ_64K
/* Of a ring's entries, this share is kept for those that come after a destroy. */
#define STALE_SHARE	16

static void enable(struct bnxt_re_source *source, u32 toggle)
{
	struct bnxt_re_hw *hw = source->nq->evq.hw;

	if (likely(!READ_ONCE(hw->detached)))
		bnxt_re_ring(hw->db, source->enable_db | FIELD_PREP(BNXT_RE_DB_TOGGLE, toggle));
}

static void call_cq(struct bnxt_re_cq *cq)
{
	lockdep_assert_held(&cq->source.nq->evq.lock);
	/* The driver too arms kernel CQs, and flushes race with the chip. */
	if ((cq->source.user || xchg(&cq->armed, false)) && cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

static void call_srq(struct bnxt_re_srq *srq, u8 code)
{
	struct ib_event event = {
		.device = srq->ibsrq.device,
		.element.srq = &srq->ibsrq,
		.event = IB_EVENT_SRQ_LIMIT_REACHED,
	};

	if (code != BNXT_RE_SRQ_LIMIT_REACHED) {
		bnxt_re_count(srq->source.nq->evq.hw, BNXT_RE_TALLY_STRAY_NQE);
		return;
	}
	trace_bnxt_re_async_event(&event, srq->source.id);
	if (srq->ibsrq.event_handler)
		srq->ibsrq.event_handler(&event, srq->ibsrq.srq_context);
}

static void dispatch(struct bnxt_re_nq *nq, const struct bnxt_re_nqe *nqe)
{
	u8 word = READ_ONCE(nqe->type), type = FIELD_GET(BNXT_RE_EVENT_TYPE, word);
	u32 toggle = FIELD_GET(BNXT_RE_EVENT_TOGGLE, word);
	struct bnxt_re_source *source;

	if (unlikely(type == BNXT_RE_EVENT_DB_QUEUE)) {
		bnxt_re_count(nq->evq.hw, BNXT_RE_TALLY_DB_QUEUE_EVENT);
		return;
	}

	/* Notifications do arrive after a destroy, and after the index is reused. */
	source = xa_load(&nq->sources, le32_to_cpu(nqe->handle_lo));
	if (unlikely(!source || upper_32_bits(source->handle) != le32_to_cpu(nqe->handle_hi) ||
		     type != (source->is_srq ? BNXT_RE_EVENT_SRQ : BNXT_RE_EVENT_CQ))) {
		bnxt_re_count(nq->evq.hw, BNXT_RE_TALLY_STRAY_NQE);
		return;
	}

	/* Whoever is woken must find the toggle that the next arm has to carry. */
	WRITE_ONCE(source->toggle, toggle);
	if (source->user_toggle)
		WRITE_ONCE(*source->user_toggle, toggle);
	enable(source, toggle);

	if (source->is_srq)
		call_srq(container_of(source, struct bnxt_re_srq, source), nqe->code);
	else
		call_cq(container_of(source, struct bnxt_re_cq, source));
}

static irqreturn_t nq_irq(int irq, void *evq)
{
	struct bnxt_re_nq *nq = container_of(evq, struct bnxt_re_nq, evq);
	const struct bnxt_re_nqe *nqe;

	guard(spinlock)(&nq->evq.lock);
	for (int i = 0; i < BUDGET && (nqe = bnxt_re_evq_peek(&nq->evq)); i++) {
		dispatch(nq, nqe);
		bnxt_re_evq_pop(&nq->evq);
	}
	bnxt_re_evq_ring(&nq->evq);
	return IRQ_HANDLED;
}

/* Calls an armed CQ's handler for completions that the driver makes up. */
void bnxt_re_cq_notify(struct bnxt_re_cq *cq)
{
	/* The handler may raise a softirq, which should run straight after. */
	local_bh_disable();
	scoped_guard(spinlock_irqsave, &cq->source.nq->evq.lock)
		call_cq(cq);
	local_bh_enable();
}

static bool take_room(struct bnxt_re_nq *nq)
{
	guard(spinlock_irqsave)(&nq->evq.lock);
	/* Until the ring has been seen empty, a queue that is gone may have an entry in it. */
	if (!bnxt_re_evq_peek(&nq->evq)) {
		nq->room += nq->withdrawn;
		nq->withdrawn = 0;
	}
	if (!nq->room)
		return false;
	nq->room--;
	return true;
}

static void return_room(struct bnxt_re_nq *nq)
{
	guard(spinlock_irqsave)(&nq->evq.lock);
	nq->withdrawn++;
}

/* Finds a CQ or SRQ a place and a handle, on NQ @wanted if that has room. */
int bnxt_re_source_reserve(struct bnxt_re_source *source, struct bnxt_re_nq *nqs, u32 count,
			   u32 wanted)
{
	for (u32 i = 0; i < count; i++) {
		struct bnxt_re_nq *nq = &nqs[(wanted + i) % count];
		u32 index;
		int err;

		if (!take_room(nq))
			continue;
		err = xa_alloc(&nq->sources, &index, NULL, xa_limit_31b, GFP_KERNEL);
		if (err) {
			return_room(nq);
			return err;
		}
		source->nq = nq;
		source->handle = (u64)bnxt_re_next_generation(nq->evq.hw) << 32 | index;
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
	enable(source, 0);
}

/* When this returns, its handler isn't running and won't be called again. */
void bnxt_re_source_withdraw(struct bnxt_re_source *source)
{
	struct bnxt_re_nq *nq = source->nq;

	if (!nq)
		return;
	xa_erase(&nq->sources, lower_32_bits(source->handle));
	/* This takes the lock that is held around the handler. */
	return_room(nq);
}

/*
 * Sets up NQ @index of @count. A queue has one notification pending at most, so
 * the NQs together need only as many entries as there can be CQs and SRQs.
 */
int bnxt_re_nq_create(struct bnxt_re_nq *nq, struct bnxt_re_hw *hw, u32 index, u32 count)
{
	u32 share = DIV_ROUND_UP(hw->caps.max_cqs + hw->caps.max_srqs, count);
	u32 depth = roundup_pow_of_two(share + share / (STALE_SHARE - 1));

	depth = clamp_t(u32, depth, MIN_DEPTH, count > 1 ? MAX_DEPTH : BNXT_RE_EVQ_MAX_DEPTH);
	nq->room = depth - depth / STALE_SHARE;
	/* With few vectors, it is these rings that limit the number of CQs. */
	if (index == count - 1)
		hw->caps.max_cqs = min(hw->caps.max_cqs, count * nq->room);

	spin_lock_init(&nq->evq.lock);
	xa_init_flags(&nq->sources, XA_FLAGS_ALLOC);
	return bnxt_re_evq_create(&nq->evq, hw, index + 1, depth, nq_irq);
}

void bnxt_re_nq_destroy(struct bnxt_re_nq *nq)
{
	bnxt_re_evq_destroy(&nq->evq);
	xa_destroy(&nq->sources);
}
