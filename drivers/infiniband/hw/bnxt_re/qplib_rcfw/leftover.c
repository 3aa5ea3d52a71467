// SPDX-License-Identifier: GPL-2.0
/*
 * Leftovers are objects that nobody wants any more, but that firmware may still have: it refused
 * the destroy, or left the destroy or the create unanswered.
 *
 * Each has a number, its ticket. While the ticket is in the table, memory that was put with it
 * stays allocated, and the object's PD number and doorbell page aren't reused. This file keeps the
 * table, and reaper.c repeats the destroy until the object is gone.
 *
 * The channel's lock guards every leftover. Only bnxt_re_leftovers_free() frees one, so other code
 * holds tickets and not pointers.
 */
#include "rcfw.h"

/* Consumers choose the low byte of a key. */
#define KEY_INDEX		GENMASK(31, 8)
/* A QP holds the most: its GID, and two statistics contexts. */
#define MAX_REFS		3

enum leftover_state {
	LEFTOVER_EXISTS,
	LEFTOVER_MAYBE_GONE,	/* a destroy went unanswered, so its ID may be another's soon */
	LEFTOVER_UNNAMED,	/* its create went unanswered, so there is no ID to destroy it by */
	LEFTOVER_LINGERING,	/* no object, but a command that firmware may yet carry out */
	LEFTOVER_GONE,
};

/**
 * struct leftover - An object that firmware may still have
 * @object: what its destroy has to name
 * @state: what is known of it
 * @retrying: a destroy for it is in flight
 * @made: when it became a leftover, in jiffies
 * @unanswered: when a command for it last timed out
 * @numbers: the number of each kind that it keeps from reuse
 * @links: its place among the holders of each kind of number, unhashed if it keeps none
 * @ref_count: how many references it holds
 * @put: for each of those, what to call once it is gone
 * @ref: the argument for each @put
 */
struct leftover {
	struct bnxt_re_fw_object object;
	enum leftover_state state;
	bool retrying;
	unsigned long made;
	unsigned long unanswered;
	u32 numbers[BNXT_RE_NUMBERS];
	struct hlist_node links[BNXT_RE_NUMBERS];
	u32 ref_count;
	bnxt_re_put_fn put[MAX_REFS];
	void *ref[MAX_REFS];
};

static void reap_soon(struct bnxt_re_rcfw *rcfw)
{
	rcfw->reap_delay = BNXT_RE_FIRST_REAP_DELAY;
	mod_delayed_work(system_long_wq, &rcfw->rdev->reap_work, BNXT_RE_FIRST_REAP_DELAY);
}

static u32 add_leftover(struct bnxt_re_rcfw *rcfw, struct bnxt_re_fw_object object,
			enum leftover_state state)
{
	struct leftover *left;

	lockdep_assert_held(&rcfw->creq.lock);
	/* Nothing more will be sent, and no number will be used for anything new. */
	if (bnxt_re_dev_closed(rcfw->rdev) || rcfw->stop_sent)
		return BNXT_RE_UNTIL_STOP;

	left = kzalloc_obj(*left, GFP_ATOMIC | __GFP_NOWARN);
	if (!left || xa_insert(&rcfw->leftovers, ++rcfw->last_ticket, left, GFP_ATOMIC)) {
		kfree(left);
		rcfw->untracked = true;
		bnxt_re_request_restart(rcfw->rdev,
					"no memory to keep track of firmware's objects");
		return BNXT_RE_UNTIL_STOP;
	}
	left->object = object;
	left->state = state;
	left->made = jiffies;
	left->unanswered = left->made;
	queue_delayed_work(system_long_wq, &rcfw->rdev->reap_work, BNXT_RE_FIRST_REAP_DELAY);
	return rcfw->last_ticket;
}

/* Records an object whose destroy was refused or, if @withheld, not sent. Returns its ticket. */
u32 bnxt_re_leftover_add(struct bnxt_re_rcfw *rcfw, struct bnxt_re_fw_object object, bool withheld)
{
	u32 ticket;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	ticket = add_leftover(rcfw, object, LEFTOVER_EXISTS);
	if (withheld)
		xa_set_mark(&rcfw->leftovers, ticket, BNXT_RE_WITHHELD);
	return ticket;
}

/* Records an object that firmware created with an impossible ID. Returns its ticket. */
u32 bnxt_re_leftover_unnamed(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;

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
		call->ticket = add_leftover(rcfw, *call->destroys, LEFTOVER_MAYBE_GONE);
	} else if (call->undo || call->lingers) {
		call->ticket = add_leftover(rcfw, made,
					    call->lingers ? LEFTOVER_LINGERING : LEFTOVER_UNNAMED);
	}
}

static bool object_has_id(const struct bnxt_re_fw_object *object, u8 destroy, u32 id)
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
		if (slot->call->destroys && object_has_id(slot->call->destroys, destroy, id))
			slot->superseded = true;
	if (likely(xa_empty(&rcfw->leftovers)))
		return;
	xa_for_each(&rcfw->leftovers, ticket, left)
		if (left->state <= LEFTOVER_MAYBE_GONE && object_has_id(&left->object, destroy, id))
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

/*
 * Whether the destroy may be sent again. If an unanswered one worked, a create that is in flight
 * may have been given the same ID, and a retry would destroy that new object.
 */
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
static bool leftover_is_past_grace(const struct bnxt_re_rcfw *rcfw, const struct leftover *left)
{
	return time_after(jiffies + bnxt_re_command_time(rcfw),
			  left->unanswered + bnxt_re_grace_time(rcfw));
}

/*
 * Claims a leftover for another destroy, and returns whether it did. Unless @now, an unanswered
 * destroy isn't repeated within the grace time: if both ran, the second could hit a new object with
 * the same ID.
 */
bool bnxt_re_leftover_begin_retry(struct bnxt_re_rcfw *rcfw, u32 ticket, bool now,
				  struct bnxt_re_fw_object *object)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	if (!left || left->retrying || left->state > LEFTOVER_MAYBE_GONE ||
	    (left->state == LEFTOVER_MAYBE_GONE && !now && !leftover_is_past_grace(rcfw, left)))
		return false;
	left->retrying = true;
	*object = left->object;
	return true;
}

void bnxt_re_leftover_end_retry(struct bnxt_re_rcfw *rcfw, u32 ticket, int err)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	left->retrying = false;
	if (err != -EAGAIN)
		xa_clear_mark(&rcfw->leftovers, ticket, BNXT_RE_WITHHELD);
	/* If firmware doesn't know the ID, it was only the first reply that got lost. */
	if (!err || (err == -EINVAL && left->state == LEFTOVER_MAYBE_GONE))
		left->state = LEFTOVER_GONE;
}

bool bnxt_re_leftover_is_gone(struct bnxt_re_rcfw *rcfw, u32 ticket)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	return !left || left->state == LEFTOVER_GONE;
}

static struct leftover *take_leftover_out(struct bnxt_re_rcfw *rcfw, u32 ticket, bool all)
{
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	if (left->state == LEFTOVER_LINGERING && leftover_is_past_grace(rcfw, left) &&
	    !rcfw->in_doubt)
		left->state = LEFTOVER_GONE;
	if (!all && (left->state != LEFTOVER_GONE || left->retrying))
		return NULL;
	for (int kind = 0; kind < BNXT_RE_NUMBERS; kind++)
		hash_del(&left->links[kind]);
	return xa_erase(&rcfw->leftovers, ticket);
}

/* Frees the leftovers that are gone, or with @all all. Returns whether there were any. */
bool bnxt_re_leftovers_free(struct bnxt_re_rcfw *rcfw, bool all)
{
	unsigned long ticket;
	bool freed = false;
	void *entry;

	xa_for_each(&rcfw->leftovers, ticket, entry) {
		struct leftover *left = take_leftover_out(rcfw, ticket, all);

		if (!left)
			continue;
		for (u32 i = 0; i < left->ref_count; i++)
			left->put[i](rcfw->rdev, left->ref[i]);
		kfree(left);
		freed = true;
	}
	return freed;
}

/* Counts the leftovers that remain although there has been time for a late reply and a retry. */
u32 bnxt_re_leftovers_stuck(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	unsigned long ticket, timeout = bnxt_re_grace_time(rcfw) + BNXT_RE_LONGEST_REAP_DELAY;
	struct leftover *left;
	u32 count = 0;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	xa_for_each(&rcfw->leftovers, ticket, left)
		count += left->state != LEFTOVER_GONE && time_after(jiffies, left->made + timeout);
	return count;
}

/* Keeps the number from being used for anything else until the object is gone. */
void bnxt_re_leftover_keep_number(struct bnxt_re_dev *rdev, u32 ticket, enum bnxt_re_number kind,
				  u32 number)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	struct leftover *left;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	left = xa_load(&rcfw->leftovers, ticket);
	if (!left)
		return;
	hash_del(&left->links[kind]);
	left->numbers[kind] = number;
	hash_add(rcfw->holders[kind], &left->links[kind], number);
}

/* Calls @put once the object is gone, which may be now. */
void bnxt_re_leftover_keep_ref(struct bnxt_re_dev *rdev, u32 ticket, bnxt_re_put_fn put, void *ref)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;

	scoped_guard(spinlock_irqsave, &rcfw->creq.lock) {
		struct leftover *left = xa_load(&rcfw->leftovers, ticket);

		if (left && !WARN_ON_ONCE(left->ref_count == MAX_REFS)) {
			left->put[left->ref_count] = put;
			left->ref[left->ref_count++] = ref;
			return;
		}
	}
	put(rdev, ref);
}

/* One allocation may ask this about thousands of numbers, so it must not walk all leftovers. */
bool bnxt_re_leftovers_have_number(struct bnxt_re_dev *rdev, enum bnxt_re_number kind, u32 number)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	struct leftover *left;

	if (likely(xa_empty(&rcfw->leftovers)))
		return READ_ONCE(rcfw->untracked);
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	hash_for_each_possible(rcfw->holders[kind], left, links[kind], number)
		if (left->state != LEFTOVER_GONE && left->numbers[kind] == number)
			return true;
	return rcfw->untracked;
}

void bnxt_re_leftovers_close(struct bnxt_re_dev *rdev)
{
	disable_delayed_work_sync(&rdev->reap_work);
	bnxt_re_parking_drop_tickets(rdev->func);
	bnxt_re_leftovers_free(rdev->rcfw, true);
}

void bnxt_re_leftovers_init(struct bnxt_re_rcfw *rcfw)
{
	xa_init_flags(&rcfw->leftovers, XA_FLAGS_LOCK_IRQ);
	rcfw->last_ticket = BNXT_RE_FIRST_TICKET - 1;
	rcfw->reap_delay = BNXT_RE_FIRST_REAP_DELAY;
}
