// SPDX-License-Identifier: GPL-2.0
/*
 * Telling a lost reply from firmware that has stopped.
 *
 * After a timeout the driver pings firmware, and the device becomes BNXT_RE_SILENT only if no reply
 * of any kind comes. The pings then go on, because firmware that answers again can be restarted.
 */
#include "rcfw.h"

/* So that the loss of one ping's reply isn't taken for silence */
#define PINGS		3
#define LONGEST_PAUSE	(HZ / 10)
/*
 * A ping that isn't answered keeps its place in the ring. They get rarer as the silence goes on,
 * so that there is still room for one whenever firmware returns.
 */
#define ROUNDS_PER_DOUBLING	32

static bool send_ping(struct bnxt_re_rcfw *rcfw)
{
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (bnxt_re_dev_closed(rcfw->rdev) || !rcfw->ready)
		return false;
	bnxt_re_slot_ping(rcfw);
	return true;
}

/* Polls, since the interrupts may have been taken away. */
static bool await_any_reply(struct bnxt_re_rcfw *rcfw, u32 replies, unsigned long timeout)
{
	unsigned long deadline = jiffies + timeout, pause = 1;

	do {
		schedule_timeout_idle(pause);
		pause = min(2 * pause, LONGEST_PAUSE);
		bnxt_re_creq_poll(rcfw);
		if (READ_ONCE(rcfw->replies) != replies)
			return true;
	} while (!bnxt_re_dev_closed(rcfw->rdev) && time_before(jiffies, deadline));
	return false;
}

static bool firmware_answers_within(struct bnxt_re_rcfw *rcfw, unsigned long timeout)
{
	u32 replies = READ_ONCE(rcfw->replies);

	for (int i = 0; i < PINGS && send_ping(rcfw); i++)
		if (await_any_reply(rcfw, replies, timeout / PINGS))
			return true;
	return false;
}

/* Whether firmware still knows this channel, which it doesn't after a reset. Waits briefly. */
bool bnxt_re_rcfw_answers(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;

	return firmware_answers_within(rcfw, min(BNXT_RE_BRIEF_WAIT, bnxt_re_command_time(rcfw)));
}

void bnxt_re_health_work(struct work_struct *work)
{
	struct bnxt_re_rcfw *rcfw = container_of(work, struct bnxt_re_rcfw, health_work);
	u32 doublings = READ_ONCE(rcfw->silent_rounds) / ROUNDS_PER_DOUBLING;
	struct bnxt_re_dev *rdev = rcfw->rdev;

	if (firmware_answers_within(rcfw, bnxt_re_command_time(rcfw) << doublings))
		return;
	scoped_guard(spinlock_irqsave, &rcfw->creq.lock) {
		/* A reply has come just now, or the device has died of something else. */
		if (!rcfw->in_doubt ||
		    (rdev->state > BNXT_RE_DESTROY_ONLY && rdev->state != BNXT_RE_SILENT))
			return;
		bnxt_re_dev_degrade_locked(rdev, BNXT_RE_SILENT, "firmware is silent");
		WRITE_ONCE(rcfw->silent_rounds, rcfw->silent_rounds + 1);
	}
	WRITE_ONCE(rdev->hwrm_suspect, true);
	queue_work(system_long_wq, work);
}
