// SPDX-License-Identifier: GPL-2.0
/* The command response and event queue (CREQ): firmware's replies, and its reports of errors */
#include "rcfw.h"
#include "trace.h"

/* Enough for an error event from every QP */
#define CREQ_DEPTH	SZ_64K

static void creq_dispatch(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *entry)
{
	switch (FIELD_GET(BNXT_RE_EVENT_TYPE, entry->type)) {
	case BNXT_RE_EVENT_FIRMWARE:
		if (likely(entry->code < BNXT_RE_CODE_QP_ERROR)) {
			bnxt_re_slot_take_reply(rcfw, entry);
			return;
		}
		if (entry->code > BNXT_RE_CODE_CQ_ERROR)
			break;
		fallthrough;
	case BNXT_RE_EVENT_FUNCTION:
		trace_bnxt_re_fw_event(rcfw->rdev->dev, entry);
		rcfw->event(rcfw->rdev, entry);
		return;
	case BNXT_RE_EVENT_HWRM:
		/* bnxt_en gets its own copy. */
		return;
	}
	bnxt_re_count(rcfw->rdev, BNXT_RE_COUNT_REPLY_STRAY);
}

/*
 * During an overdue stop, the @taken entries may predate a reset that has given the ring's ID to
 * Ethernet. So the chip hears of them only a few times a lap, which keeps the ring from filling.
 */
static bool creq_doorbell_can_wait(const struct bnxt_re_rcfw *rcfw, u32 taken)
{
	return !rcfw->creq.live && READ_ONCE(rcfw->rdev->overdue) &&
	       rcfw->creq.index % (CREQ_DEPTH / 4) >= taken;
}

/* Takes a bounded number of entries, and returns whether there were any. */
bool bnxt_re_creq_poll(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_creqe *next;
	u32 count = 0;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (unlikely(bnxt_re_dev_closed(rcfw->rdev)))
		return false;
	while (count < BNXT_RE_EVQ_BUDGET && (next = bnxt_re_evq_peek(&rcfw->creq))) {
		struct bnxt_re_creqe entry = *next;

		bnxt_re_evq_pop(&rcfw->creq);
		creq_dispatch(rcfw, &entry);
		count++;
	}
	/* An empty ring has been armed by whoever emptied it, or will be by the backlog work. */
	if (count && !creq_doorbell_can_wait(rcfw, count))
		bnxt_re_evq_finish(&rcfw->creq, count);
	return count > 0;
}

static irqreturn_t creq_irq(int irq, void *evq)
{
	bnxt_re_creq_poll(container_of(evq, struct bnxt_re_rcfw, creq));
	return IRQ_HANDLED;
}

/* Goes on after a pass that used its whole budget. If nothing is left, it arms the ring. */
static void creq_backlog_work(struct work_struct *work)
{
	struct bnxt_re_rcfw *rcfw = container_of(work, struct bnxt_re_rcfw, creq.backlog_work);

	if (!READ_ONCE(rcfw->creq.live) || bnxt_re_creq_poll(rcfw))
		return;
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (rcfw->creq.live && !bnxt_re_dev_closed(rcfw->rdev))
		bnxt_re_evq_finish(&rcfw->creq, 0);
}

int bnxt_re_creq_create(struct bnxt_re_rcfw *rcfw)
{
	INIT_WORK(&rcfw->creq.backlog_work, creq_backlog_work);
	return bnxt_re_evq_create(&rcfw->creq, rcfw->rdev, 0, CREQ_DEPTH, creq_irq);
}
