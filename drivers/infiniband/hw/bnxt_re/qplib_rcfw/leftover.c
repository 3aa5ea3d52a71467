// SPDX-License-Identifier: GPL-2.0
/*
 * Objects that nobody wants any more, but that firmware may still have: it refused the destroy, or
 * answered neither that nor the create.
 *
 * Each has a ticket, under which its memory is parked and the numbers that it uses are kept from
 * others. A work item asks firmware again until the object is known to be gone. What can't be had
 * back that way takes a restart of the device.
 *
 * The channel's lock guards all of them. Only the work item frees one, and others hold tickets.
 */
#include <linux/delay.h>
#include <linux/mm.h>

#include "leftover.h"
#include "qplib_res/parking.h"
#include "slots.h"

#define FIRST_DELAY		(HZ / 4)
#define LONGEST_DELAY		(8 * HZ)
#define INSISTENT_TRIES		3
#define INSISTENT_PAUSE_MS	100
/* Beyond either of these, a restart is better than going on. */
#define MAX_STUCK		2048
#define MAX_SHARE_OF_MEMORY	8

/* The destroy has not been sent yet, because firmware was in doubt or no slot was free. */
#define WITHHELD		XA_MARK_0

#define NO_NUMBER		U32_MAX
/* Consumers choose the low byte of a key. */
#define KEY_INDEX		GENMASK(31, 8)

enum leftover_state {
	LEFTOVER_EXISTS,
	LEFTOVER_MAYBE_GONE,	/* a destroy went unanswered, so its ID may be another's soon */
	LEFTOVER_UNNAMED,	/* its create went unanswered, so there is no ID to destroy it by */
	LEFTOVER_LINGERING,	/* no object, but a command that firmware may yet carry out */
	LEFTOVER_GONE,
};

struct leftover {
	struct bnxt_re_fw_object object;
	enum leftover_state state;
	bool retrying;
	unsigned long made;		/* in jiffies */
	unsigned long unanswered;	/* when a command for it last timed out */
	u32 numbers[BNXT_RE_NUMBERS];
	bnxt_re_put_fn put;
	void *ref;
};

static void reap_soon(struct bnxt_re_rcfw *rcfw)
{
	rcfw->reap_delay = FIRST_DELAY;
	mod_delayed_work(system_long_wq, &rcfw->hw->reap_work, FIRST_DELAY);
}

static u32 add_leftover(struct bnxt_re_rcfw *rcfw, struct bnxt_re_fw_object object,
			enum leftover_state state)
{
	struct leftover *left;

	lockdep_assert_held(&rcfw->creq.lock);
	/* Nothing more will be sent, and no number will be used for anything new. */
	if (rcfw->closed || rcfw->stop_sent)
		return BNXT_RE_UNTIL_STOP;

	left = kzalloc_obj(*left, GFP_ATOMIC | __GFP_NOWARN);
	if (!left || xa_insert(&rcfw->leftovers, ++rcfw->last_ticket, left, GFP_ATOMIC)) {
		kfree(left);
		rcfw->untracked = true;
		bnxt_re_request_restart(rcfw->hw, "no memory to keep track of firmware's objects");
		return BNXT_RE_UNTIL_STOP;
	}
	left->object = object;
	left->state = state;
	left->made = jiffies;
	left->unanswered = left->made;
	memset32(left->numbers, NO_NUMBER, BNXT_RE_NUMBERS);
	queue_delayed_work(system_long_wq, &rcfw->hw->reap_work, FIRST_DELAY);
	return rcfw->last_ticket;
}

/* A destroy that is on its way. The command comes first, and the rest is found from it. */
struct destroy_request {
	union {
		struct bnxt_re_cmd_id by_id;
		struct bnxt_re_cmd_free_key by_key;
	};
	struct bnxt_re_fw_object object;
};

static const struct bnxt_re_fw_object *object_of_destroy(const struct bnxt_re_call *call)
{
	return &((const struct destroy_request *)call->cmd)->object;
}

static void prepare_destroy(struct destroy_request *request, struct bnxt_re_call *call)
{
	const struct bnxt_re_fw_object *object = &request->object;

	call->cmd = request;
	call->destroys = true;
	if (object->destroy == BNXT_RE_OP_DEALLOCATE_KEY) {
		request->by_key = (struct bnxt_re_cmd_free_key) {
			.hdr.opcode = object->destroy,
			.type = object->key_type,
			.key = cpu_to_le32(object->id),
		};
		call->size = sizeof(request->by_key);
	} else {
		request->by_id = (struct bnxt_re_cmd_id) {
			.hdr.opcode = object->destroy,
			.id = cpu_to_le32(object->id),
		};
		call->size = sizeof(request->by_id);
	}
}

static int retry_destroy(struct bnxt_re_rcfw *rcfw, u32 ticket, bool now);

static bool may_have_users(const struct bnxt_re_fw_object *object)
{
	return object->destroy == BNXT_RE_OP_DESTROY_CQ ||
	       object->destroy == BNXT_RE_OP_DESTROY_SRQ;
}

/* A QP's destroy must reach firmware before those of its CQs and SRQ. Returns -EAGAIN or 0. */
static int send_withheld(struct bnxt_re_rcfw *rcfw)
{
	unsigned long ticket;
	void *entry;

	xa_for_each_marked(&rcfw->leftovers, ticket, entry, WITHHELD)
		if (retry_destroy(rcfw, ticket, true) == -EAGAIN)
			return -EAGAIN;
	return 0;
}

/**
 * bnxt_re_destroy_object() - Have firmware destroy an object, now or later
 * @rcfw: the channel
 * @object: the object
 * @atomic: the caller can't sleep
 *
 * Return: BNXT_RE_UNUSED if it is gone, or else the ticket under which to give up what it uses.
 */
u32 bnxt_re_destroy_object(struct bnxt_re_rcfw *rcfw, struct bnxt_re_fw_object object, bool atomic)
{
	struct bnxt_re_call call = { .atomic = atomic };
	struct destroy_request request;
	u32 ticket;
	int err = 0;

	request.object = object;
	prepare_destroy(&request, &call);
	if (unlikely(xa_marked(&rcfw->leftovers, WITHHELD)) && may_have_users(&object))
		err = send_withheld(rcfw);
	err = err ?: bnxt_re_exec_destroy(rcfw, &call);
	if (likely(!err) || bnxt_re_cmd_unsure(err))
		return call.ticket;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	ticket = add_leftover(rcfw, object, LEFTOVER_EXISTS);
	if (err == -EAGAIN)
		xa_set_mark(&rcfw->leftovers, ticket, WITHHELD);
	return ticket;
}

/* For an object that firmware has made under an ID that can't be its own */
u32 bnxt_re_leftover_unnamed(struct bnxt_re_rcfw *rcfw)
{
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	return add_leftover(rcfw, (struct bnxt_re_fw_object) {}, LEFTOVER_UNNAMED);
}

void bnxt_re_leftover_note_timeout(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call)
{
	struct bnxt_re_fw_object made = { .destroy = call->undo, .key_type = call->undo_key };
	struct leftover *left = xa_load(&rcfw->leftovers, call->ticket);

	if (left && left->state != LEFTOVER_GONE) {
		left->state = LEFTOVER_MAYBE_GONE;
		left->unanswered = jiffies;
	} else if (call->ticket) {
		return;
	} else if (call->destroys) {
		call->ticket = add_leftover(rcfw, *object_of_destroy(call), LEFTOVER_MAYBE_GONE);
	} else if (call->undo || call->lingers) {
		call->ticket = add_leftover(rcfw, made,
					    call->lingers ? LEFTOVER_LINGERING : LEFTOVER_UNNAMED);
	}
}

static bool is_named(const struct bnxt_re_fw_object *object, u8 destroy, u32 id)
{
	return object->destroy == destroy &&
	       !((object->id ^ id) & (destroy == BNXT_RE_OP_DEALLOCATE_KEY ? KEY_INDEX : U32_MAX));
}

/* Firmware has given out @id, which proves that a destroy of the same ID has worked. */
void bnxt_re_leftover_note_new_id(struct bnxt_re_rcfw *rcfw, u8 destroy, u32 id)
{
	struct bnxt_re_cmd_slot *slot;
	struct leftover *left;
	unsigned long ticket;

	list_for_each_entry(slot, &rcfw->waiting, node)
		if (slot->call->destroys && is_named(object_of_destroy(slot->call), destroy, id))
			slot->superseded = true;
	if (likely(xa_empty(&rcfw->leftovers)))
		return;
	xa_for_each(&rcfw->leftovers, ticket, left)
		if (left->state <= LEFTOVER_MAYBE_GONE && is_named(&left->object, destroy, id))
			left->state = LEFTOVER_GONE;
}

void bnxt_re_leftover_note_late_reply(struct bnxt_re_rcfw *rcfw, u32 ticket,
				      const struct bnxt_re_creqe *reply)
{
	struct leftover *left = xa_load(&rcfw->leftovers, ticket);
	bool done = reply->status == BNXT_RE_STATUS_OK;

	if (!left)
		return;
	if (left->state == LEFTOVER_UNNAMED && done) {
		left->object.id = le32_to_cpu(reply->id);
		bnxt_re_leftover_note_new_id(rcfw, left->object.destroy, left->object.id);
		left->state = LEFTOVER_EXISTS;
	} else if (left->state == LEFTOVER_LINGERING && done && left->object.destroy) {
		left->state = LEFTOVER_EXISTS;
	} else if (done || left->state > LEFTOVER_MAYBE_GONE) {
		left->state = LEFTOVER_GONE;
	}
	reap_soon(rcfw);
}

/* A create that awaits its reply may have been given the ID, and then a retry would destroy it. */
bool bnxt_re_leftover_may_retry(struct bnxt_re_rcfw *rcfw, u32 ticket)
{
	struct leftover *left = xa_load(&rcfw->leftovers, ticket);
	struct bnxt_re_cmd_slot *slot;

	if (!left || left->state != LEFTOVER_MAYBE_GONE)
		return left && left->state == LEFTOVER_EXISTS;
	list_for_each_entry(slot, &rcfw->waiting, node)
		if (slot->call->undo == left->object.destroy)
			return false;
	return true;
}

/* The grace time counts from the sending, which was up to a command time before the timeout. */
static bool is_past_grace(const struct bnxt_re_rcfw *rcfw, const struct leftover *left)
{
	return time_after(jiffies + bnxt_re_command_time(rcfw),
			  left->unanswered + bnxt_re_grace_time(rcfw));
}

/* Unless @now, an unanswered destroy gets its time first, so as not to hit the ID's next use. */
static bool begin_retry(struct bnxt_re_rcfw *rcfw, u32 ticket, bool now,
			struct bnxt_re_fw_object *object)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	if (!left || left->retrying || left->state > LEFTOVER_MAYBE_GONE ||
	    (left->state == LEFTOVER_MAYBE_GONE && !now && !is_past_grace(rcfw, left)))
		return false;
	left->retrying = true;
	*object = left->object;
	return true;
}

static int retry_destroy(struct bnxt_re_rcfw *rcfw, u32 ticket, bool now)
{
	struct bnxt_re_call call = { .ticket = ticket, .quiet = true };
	struct destroy_request request;
	struct leftover *left;
	int err;

	if (!begin_retry(rcfw, ticket, now, &request.object))
		return -EAGAIN;
	prepare_destroy(&request, &call);
	err = bnxt_re_exec(rcfw, &call);

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	left->retrying = false;
	if (err != -EAGAIN)
		xa_clear_mark(&rcfw->leftovers, ticket, WITHHELD);
	/* If firmware doesn't know the ID, it was only the first reply that got lost. */
	if (!err || (err == -EINVAL && left->state == LEFTOVER_MAYBE_GONE))
		left->state = LEFTOVER_GONE;
	return err;
}

static bool is_gone(struct bnxt_re_rcfw *rcfw, u32 ticket)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	return !left || left->state == LEFTOVER_GONE;
}

/* For a caller that can't go on while the object exists. Returns whether it is gone. */
bool bnxt_re_leftover_insist(struct bnxt_re_rcfw *rcfw, u32 ticket)
{
	if (ticket < BNXT_RE_FIRST_TICKET)
		return false;
	for (int i = 0; i < INSISTENT_TRIES; i++) {
		if (retry_destroy(rcfw, ticket, true) == -ENODEV || is_gone(rcfw, ticket))
			break;
		msleep(INSISTENT_PAUSE_MS);
	}
	return is_gone(rcfw, ticket);
}

/* Oldest first, since a QP has to go before its CQ can. */
static void retry_all(struct bnxt_re_rcfw *rcfw, bool now)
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

static struct leftover *take_out(struct bnxt_re_rcfw *rcfw, u32 ticket, bool even_live)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	if (left->state == LEFTOVER_LINGERING && is_past_grace(rcfw, left) && !rcfw->in_doubt)
		left->state = LEFTOVER_GONE;
	if (!even_live && (left->state != LEFTOVER_GONE || left->retrying))
		return NULL;
	return xa_erase(&rcfw->leftovers, ticket);
}

/* Returns whether it freed any. */
static bool free_leftovers(struct bnxt_re_rcfw *rcfw, bool even_live)
{
	unsigned long ticket;
	bool freed = false;
	void *entry;

	xa_for_each(&rcfw->leftovers, ticket, entry) {
		struct leftover *left = take_out(rcfw, ticket, even_live);

		if (!left)
			continue;
		if (left->put)
			left->put(rcfw, left->ref);
		kfree(left);
		freed = true;
	}
	return freed;
}

/* Those that have had time for a late reply and a retry */
static u32 count_stuck(struct bnxt_re_rcfw *rcfw)
{
	unsigned long ticket, patience = bnxt_re_grace_time(rcfw) + LONGEST_DELAY;
	struct leftover *left;
	u32 count = 0;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	xa_for_each(&rcfw->leftovers, ticket, left)
		count += left->state != LEFTOVER_GONE && time_after(jiffies, left->made + patience);
	return count;
}

bool bnxt_re_leftovers_stuck(struct bnxt_re_rcfw *rcfw)
{
	return count_stuck(rcfw);
}

static void weigh_restart(struct bnxt_re_rcfw *rcfw)
{
	u32 stuck = count_stuck(rcfw);

	/* Firmware that is silent would not start again either. */
	if (!stuck || bnxt_re_rcfw_dead(rcfw))
		return;
	if (stuck >= MAX_STUCK || bnxt_re_parking_size(rcfw->hw->adapter).bytes >> PAGE_SHIFT >
				  totalram_pages() / MAX_SHARE_OF_MEMORY)
		bnxt_re_request_restart(rcfw->hw, "firmware holds on to too much");
	else
		bnxt_re_consider_restart(rcfw->hw->adapter);
}

static bool reap(struct bnxt_re_rcfw *rcfw, bool now)
{
	bool freed;

	retry_all(rcfw, now);
	freed = free_leftovers(rcfw, false);
	bnxt_re_parking_free_redeemed(rcfw->hw->adapter, &rcfw->leftovers);
	return freed;
}

static void reap_work(struct work_struct *work)
{
	struct bnxt_re_hw *hw = container_of(work, struct bnxt_re_hw, reap_work.work);
	struct bnxt_re_rcfw *rcfw = hw->rcfw;
	bool progress = reap(rcfw, false);

	weigh_restart(rcfw);
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	rcfw->reap_delay = progress ? FIRST_DELAY : min(2 * rcfw->reap_delay, LONGEST_DELAY);
	if (!xa_empty(&rcfw->leftovers))
		queue_delayed_work(system_long_wq, &hw->reap_work, rcfw->reap_delay);
}

/* Keeps the number from being used for anything else until the object is gone. */
void bnxt_re_leftover_keep_number(struct bnxt_re_rcfw *rcfw, u32 ticket, enum bnxt_re_number kind,
				  u32 number)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	if (left)
		left->numbers[kind] = number;
}

/* Calls @put once the object is gone, which may be now. */
void bnxt_re_leftover_keep_ref(struct bnxt_re_rcfw *rcfw, u32 ticket, bnxt_re_put_fn put, void *ref)
{
	scoped_guard(spinlock_irqsave, &rcfw->creq.lock) {
		struct leftover *left = xa_load(&rcfw->leftovers, ticket);

		if (left) {
			left->put = put;
			left->ref = ref;
			return;
		}
	}
	put(rcfw, ref);
}

bool bnxt_re_leftovers_have_number(struct bnxt_re_rcfw *rcfw, enum bnxt_re_number kind, u32 number)
{
	struct leftover *left;
	unsigned long ticket;

	if (likely(xa_empty(&rcfw->leftovers)))
		return READ_ONCE(rcfw->untracked);
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	xa_for_each(&rcfw->leftovers, ticket, left)
		if (left->state != LEFTOVER_GONE && left->numbers[kind] == number)
			return true;
	return rcfw->untracked;
}

/*
 * The last chance, once every consumer has left. If any object remains, firmware is stopped ahead
 * of its turn, because the object may use GIDs and NQs that are about to go.
 */
void bnxt_re_leftovers_settle(struct bnxt_re_rcfw *rcfw)
{
	disable_delayed_work_sync(&rcfw->hw->reap_work);
	reap(rcfw, true);
	if (!xa_empty(&rcfw->leftovers) || rcfw->untracked)
		bnxt_re_fw_deinit(rcfw);
	bnxt_re_leftovers_close(rcfw);
}

void bnxt_re_leftovers_close(struct bnxt_re_rcfw *rcfw)
{
	disable_delayed_work_sync(&rcfw->hw->reap_work);
	bnxt_re_parking_drop_tickets(rcfw->hw->adapter);
	free_leftovers(rcfw, true);
}

void bnxt_re_leftovers_init(struct bnxt_re_rcfw *rcfw)
{
	xa_init_flags(&rcfw->leftovers, XA_FLAGS_LOCK_IRQ);
	rcfw->last_ticket = BNXT_RE_FIRST_TICKET - 1;
	rcfw->reap_delay = FIRST_DELAY;
	rcfw->hw->rcfw = rcfw;
	INIT_DELAYED_WORK(&rcfw->hw->reap_work, reap_work);
}
