// SPDX-License-Identifier: GPL-2.0
/*
 * Destroying an object in firmware, at once or later.
 *
 * A destroy never fails for its caller. If firmware doesn't confirm it, the object becomes a
 * leftover, and a work item repeats the destroy. If that doesn't help, only a restart of the IB
 * device frees the object.
 */
#include <linux/delay.h>
#include <linux/mm.h>

#include "rcfw.h"

#define INSISTENT_TRIES		3
#define INSISTENT_PAUSE_MS	100
/* Restart even a busy device at this many stuck leftovers, or with over 1/8 of RAM parked. */
#define MAX_STUCK		2048
#define MAX_SHARE_OF_MEMORY	8

union destroy_cmd {
	struct bnxt_re_cmd_id by_id;
	struct bnxt_re_cmd_free_key by_key;
};

/* Fills in @cmd and @call for the object that @call destroys. */
static void prepare_destroy(struct bnxt_re_call *call, union destroy_cmd *cmd)
{
	const struct bnxt_re_fw_object *object = call->destroys;

	call->cmd = cmd;
	if (object->destroy == BNXT_RE_OP_DEALLOCATE_KEY) {
		cmd->by_key = (struct bnxt_re_cmd_free_key) {
			.hdr.opcode = object->destroy,
			.type = object->key_type,
			.key = cpu_to_le32(object->id),
		};
		call->size = sizeof(cmd->by_key);
	} else {
		cmd->by_id = (struct bnxt_re_cmd_id) {
			.hdr.opcode = object->destroy,
			.id = cpu_to_le32(object->id),
		};
		call->size = sizeof(cmd->by_id);
	}
}

static int retry_destroy(struct bnxt_re_rcfw *rcfw, u32 ticket, bool now)
{
	struct bnxt_re_fw_object object;
	struct bnxt_re_call call = { .destroys = &object, .ticket = ticket, .quiet = true };
	union destroy_cmd cmd;
	int err;

	if (!bnxt_re_leftover_begin_retry(rcfw, ticket, now, &object))
		return -EAGAIN;
	prepare_destroy(&call, &cmd);
	err = bnxt_re_exec(rcfw->rdev, &call);
	bnxt_re_leftover_end_retry(rcfw, ticket, err);
	return err;
}

static bool may_have_users(const struct bnxt_re_fw_object *object)
{
	return object->destroy == BNXT_RE_OP_DESTROY_CQ ||
	       object->destroy == BNXT_RE_OP_DESTROY_SRQ;
}

/* A QP's destroy must reach firmware before those of its CQs and SRQ. Returns -EAGAIN or 0. */
static int send_withheld_destroys(struct bnxt_re_rcfw *rcfw)
{
	unsigned long ticket;
	void *entry;

	xa_for_each_marked(&rcfw->leftovers, ticket, entry, BNXT_RE_WITHHELD)
		if (retry_destroy(rcfw, ticket, true) == -EAGAIN)
			return -EAGAIN;
	return 0;
}

/**
 * bnxt_re_destroy_object() - Have firmware destroy an object, now or later
 * @rdev: the device
 * @object: the object
 * @atomic: the caller can't sleep
 *
 * Return: BNXT_RE_UNUSED if it is gone, or else the ticket with which to release its memory.
 */
u32 bnxt_re_destroy_object(struct bnxt_re_dev *rdev, struct bnxt_re_fw_object object, bool atomic)
{
	struct bnxt_re_call call = { .destroys = &object, .atomic = atomic };
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	union destroy_cmd cmd;
	int err = 0;

	prepare_destroy(&call, &cmd);
	if (unlikely(xa_marked(&rcfw->leftovers, BNXT_RE_WITHHELD)) && may_have_users(&object))
		err = send_withheld_destroys(rcfw);
	err = err ?: bnxt_re_exec_retry(rdev, &call);
	if (likely(!err) || bnxt_re_cmd_unsure(err))
		return call.ticket;
	return bnxt_re_leftover_add(rcfw, object, err == -EAGAIN);
}

/*
 * The same for an object that firmware has a right to keep. Returns -EBUSY if it lives on as it
 * was, and otherwise sets @ticket.
 */
int bnxt_re_try_destroy_object(struct bnxt_re_dev *rdev, struct bnxt_re_fw_object object,
			       u32 *ticket)
{
	struct bnxt_re_call call = { .destroys = &object, .may_refuse = true };
	union destroy_cmd cmd;
	int err;

	prepare_destroy(&call, &cmd);
	err = bnxt_re_exec(rdev, &call);
	*ticket = err == -ENODEV ? bnxt_re_leftover_add(rdev->rcfw, object, false) : call.ticket;
	return err && err != -ENODEV && !bnxt_re_cmd_unsure(err) ? -EBUSY : 0;
}

/* Repeats a destroy now, for a caller that can't wait. Returns whether the object is gone. */
bool bnxt_re_leftover_insist(struct bnxt_re_dev *rdev, u32 ticket)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;

	if (ticket < BNXT_RE_FIRST_TICKET)
		return false;
	for (int i = 0; i < INSISTENT_TRIES; i++) {
		if (retry_destroy(rcfw, ticket, true) == -ENODEV ||
		    bnxt_re_leftover_is_gone(rcfw, ticket))
			break;
		msleep(INSISTENT_PAUSE_MS);
	}
	return bnxt_re_leftover_is_gone(rcfw, ticket);
}

/* Oldest first, since a QP has to go before its CQ can. */
static void retry_all_destroys(struct bnxt_re_rcfw *rcfw, bool now)
{
	unsigned long ticket;
	void *entry;

	xa_for_each(&rcfw->leftovers, ticket, entry) {
		int err = retry_destroy(rcfw, ticket, now);

		if (err == -ENODEV || bnxt_re_cmd_unsure(err))
			return;
		cond_resched();
	}
}

static bool reap_leftovers(struct bnxt_re_rcfw *rcfw, bool now)
{
	bool freed;

	retry_all_destroys(rcfw, now);
	freed = bnxt_re_leftovers_free(rcfw, false);
	bnxt_re_parking_free_expired(rcfw->rdev->func, &rcfw->leftovers);
	return freed;
}

static bool leftovers_are_too_much(struct bnxt_re_dev *rdev, u32 stuck)
{
	u64 parked_pages = bnxt_re_parking_size(rdev->func).bytes >> PAGE_SHIFT;

	return stuck >= MAX_STUCK || parked_pages > totalram_pages() / MAX_SHARE_OF_MEMORY;
}

static void weigh_restart(struct bnxt_re_dev *rdev)
{
	u32 stuck = bnxt_re_leftovers_stuck(rdev);

	/* Firmware that is silent would not start again either. */
	if (bnxt_re_dev_dead(rdev))
		return;
	/* If the shortage goes on, the next allocation that fails says so again. */
	if (stuck < READ_ONCE(rdev->stuck_in_shortage))
		bnxt_re_clear_trouble(rdev, BNXT_RE_TROUBLE_SHORTAGE);
	if (stuck && leftovers_are_too_much(rdev, stuck)) {
		bnxt_re_set_trouble(rdev, BNXT_RE_TROUBLE_LEFTOVERS);
		return;
	}
	bnxt_re_clear_trouble(rdev, BNXT_RE_TROUBLE_LEFTOVERS);
	if (stuck)
		bnxt_re_consider_restart(rdev->func);
}

void bnxt_re_reap_work(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = container_of(work, struct bnxt_re_dev, reap_work.work);
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	bool progress = reap_leftovers(rcfw, false);

	weigh_restart(rdev);
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	rcfw->reap_delay = progress ? BNXT_RE_FIRST_REAP_DELAY :
				      min(2 * rcfw->reap_delay, BNXT_RE_LONGEST_REAP_DELAY);
	if (!xa_empty(&rcfw->leftovers))
		queue_delayed_work(system_long_wq, &rdev->reap_work, rcfw->reap_delay);
}

/* Repeats the destroys one last time, once every consumer has left. Returns whether all worked. */
bool bnxt_re_leftovers_settle(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;

	disable_delayed_work_sync(&rdev->reap_work);
	reap_leftovers(rcfw, true);
	return xa_empty(&rcfw->leftovers) && !rcfw->untracked;
}
