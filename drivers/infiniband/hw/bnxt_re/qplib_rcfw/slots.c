// SPDX-License-Identifier: GPL-2.0
/*
 * Commands in flight.
 *
 * A command holds a slot, and the slot holds its response buffer, until firmware has replied, even
 * if the caller has left. A reply must match a slot's cookie. So a failed, late, repeated or lost
 * reply affects only its own call. A slot whose reply never comes is used again, under its next
 * cookie, once firmware has long been answering later commands.
 */
#include <linux/seq_buf.h>

#include "rcfw.h"

#define MAX_CMD_UNITS		(sizeof(struct bnxt_re_cmd_modify_cc_tlv) / BNXT_RE_CMD_UNIT)
/* Pings stop when this much of the ring may be unread. */
#define PING_LIMIT		(BNXT_RE_CMDQ_UNITS / 2)

/* Every other unread command has a slot, so the ring can't overflow. */
static_assert(PING_LIMIT + BNXT_RE_SLOTS * MAX_CMD_UNITS < BNXT_RE_CMDQ_UNITS);

struct bnxt_re_cmd_hdr *bnxt_re_call_header(const struct bnxt_re_call *call)
{
	struct bnxt_re_tlv *tlv = call->cmd;

	return tlv->marker == cpu_to_le16(BNXT_RE_TLV_MARKER) ? (void *)(tlv + 1) : call->cmd;
}

static void submit_command(struct bnxt_re_rcfw *rcfw, const void *cmd, size_t size)
{
	void __iomem *bar = rcfw->rdev->func->en.regs;
	void *ring = bnxt_re_buf_at(&rcfw->ring->data, 0);

	for (size_t done = 0; done < size; done += BNXT_RE_CMD_UNIT)
		memcpy_and_pad(ring + rcfw->prod++ % BNXT_RE_CMDQ_UNITS * BNXT_RE_CMD_UNIT,
			       BNXT_RE_CMD_UNIT, cmd + done, size - done, 0);

	/* The command must be in memory before firmware hears of it. */
	wmb();
	writel((rcfw->prod & BNXT_RE_MBOX_PROD_INDEX) |
	       (rcfw->started ? 0 : BNXT_RE_MBOX_PROD_RESTART), bar + BNXT_RE_MBOX_PROD);
	writel(1, bar + BNXT_RE_MBOX_TRIGGER);
	rcfw->started = true;
}

static void send_in_slot(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot,
			 struct bnxt_re_call *call)
{
	struct bnxt_re_cmd_hdr *hdr = bnxt_re_call_header(call);

	slot->cookie = (slot->cookie + BNXT_RE_SLOTS) & BNXT_RE_COOKIE_ID;
	slot->opcode = hdr->opcode;
	slot->sent = jiffies;
	slot->advanced = slot->sent;

	hdr->cookie = cpu_to_le16(slot->cookie | (call->atomic ? BNXT_RE_COOKIE_SPINNING : 0));
	/* A command inside a TLV record has its length in the record's header. */
	if (hdr == call->cmd)
		hdr->units = DIV_ROUND_UP(call->size, BNXT_RE_CMD_UNIT);
	if (slot->resp) {
		hdr->resp_units = DIV_ROUND_UP(call->resp_size, BNXT_RE_CMD_UNIT);
		hdr->resp_addr = cpu_to_le64(slot->resp->root);
	}
	submit_command(rcfw, call->cmd, call->size);
	slot->end = rcfw->prod;
}

static void release_slot(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot)
{
	if (slot->resp)
		list_add(&slot->resp->node, &rcfw->spare_resps);
	slot->resp = NULL;
	slot->state = BNXT_RE_SLOT_FREE;
	/* Reuse the slot as late as possible, so that its cookies repeat as seldom as possible. */
	list_move_tail(&slot->node, &rcfw->free_slots);
}

static bool reply_is_lost(const struct bnxt_re_rcfw *rcfw, const struct bnxt_re_cmd_slot *slot)
{
	return time_after(jiffies, slot->sent + bnxt_re_grace_time(rcfw)) &&
	       (s32)(rcfw->read - slot->end) > 0;
}

/* An abandoned slot is taken last, so that a reply is recognised however late it comes. */
static struct bnxt_re_cmd_slot *find_free_slot(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_slot *slot;

	if (likely(!list_empty(&rcfw->free_slots)))
		return list_first_entry(&rcfw->free_slots, struct bnxt_re_cmd_slot, node);
	slot = list_first_entry_or_null(&rcfw->abandoned, struct bnxt_re_cmd_slot, node);
	if (!slot || !reply_is_lost(rcfw, slot))
		return NULL;
	release_slot(rcfw, slot);
	return slot;
}

/* Returns NULL if no slot is free. */
struct bnxt_re_cmd_slot *bnxt_re_slot_post(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
					   struct bnxt_re_mem *resp)
{
	struct bnxt_re_cmd_slot *slot = find_free_slot(rcfw);

	lockdep_assert_held(&rcfw->creq.lock);
	if (!slot)
		return NULL;
	list_move_tail(&slot->node, &rcfw->waiting);
	reinit_completion(&slot->done);
	slot->state = BNXT_RE_SLOT_WAITING;
	slot->superseded = false;
	slot->call = call;
	slot->resp = resp;
	send_in_slot(rcfw, slot, call);
	return slot;
}

/* Sends a ping. Nobody waits on the first slot, so a ping can always reuse it. */
void bnxt_re_slot_ping(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_VERSION };

	lockdep_assert_held(&rcfw->creq.lock);
	if (rcfw->prod - rcfw->read >= PING_LIMIT)
		return;
	rcfw->slots->state = BNXT_RE_SLOT_ABANDONED;
	/* Mark it as atomic: like those commands, it comes on top of the limit on sleeping ones. */
	send_in_slot(rcfw, rcfw->slots, &BNXT_RE_CALL(cmd, .atomic = true));
}

void bnxt_re_dev_degrade_locked(struct bnxt_re_dev *rdev, enum bnxt_re_dev_state state,
				const char *cause)
{
	bool was_live = rdev->state == BNXT_RE_LIVE;
	struct bnxt_re_cmd_slot *slot;

	lockdep_assert_held(&rdev->rcfw->creq.lock);
	WRITE_ONCE(rdev->state, max(rdev->state, state));
	list_for_each_entry(slot, &rdev->rcfw->waiting, node)
		if (bnxt_re_dev_closed(rdev) || !slot->call->insistent)
			complete(&slot->done);
	if (!was_live)
		return;
	rdev->cause = cause;
	if (cause)
		queue_work(rdev->func->event_wq, &rdev->fatal_work);
}

/**
 * bnxt_re_dev_degrade() - Give up some of the device's use of its adapter
 * @rdev: the device
 * @state: its new state, unless it is in a worse one already
 * @cause: what to tell the operator, or NULL for an orderly end, which nobody needs to hear of
 *
 * Callers that wait for a command are woken. Any context may call this.
 */
void bnxt_re_dev_degrade(struct bnxt_re_dev *rdev, enum bnxt_re_dev_state state, const char *cause)
{
	guard(spinlock_irqsave)(&rdev->rcfw->creq.lock);
	bnxt_re_dev_degrade_locked(rdev, state, cause);
}

/* Firmware answers again. Consumers were told that the device is dead, so restart it cleanly. */
static void end_silence(struct bnxt_re_rcfw *rcfw)
{
	WRITE_ONCE(rcfw->rdev->state, rcfw->stop_sent ? BNXT_RE_FAILED : BNXT_RE_DESTROY_ONLY);
	WRITE_ONCE(rcfw->silent_rounds, 0);
	bnxt_re_request_restart(rcfw->rdev, "firmware answers again");
}

static void note_sign_of_life(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_cmd_slot *slot)
{
	WRITE_ONCE(rcfw->replies, rcfw->replies + 1);
	WRITE_ONCE(rcfw->in_doubt, false);
	WRITE_ONCE(rcfw->rdev->maybe_reset, false);
	if ((s32)(slot->end - rcfw->read) > 0)
		rcfw->read = slot->end;
	if (unlikely(rcfw->rdev->state == BNXT_RE_SILENT))
		end_silence(rcfw);
}

static void wake_caller(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot)
{
	struct bnxt_re_cmd_slot *later = slot;

	list_for_each_entry_continue(later, &rcfw->waiting, node)
		WRITE_ONCE(later->advanced, jiffies);
	list_del_init(&slot->node);
	if (slot->call->undo && slot->reply.status == BNXT_RE_STATUS_OK)
		bnxt_re_leftover_note_new_id(rcfw, slot->call->undo, le32_to_cpu(slot->reply.id));
	slot->state = BNXT_RE_SLOT_ANSWERED;
	complete(&slot->done);
}

/* Only the cookie is matched, as firmware answers some commands with another command's opcode. */
void bnxt_re_slot_take_reply(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *reply)
{
	u16 cookie = le16_to_cpu(reply->cookie) & BNXT_RE_COOKIE_ID;
	struct bnxt_re_cmd_slot *slot = &rcfw->slots[cookie % BNXT_RE_SLOTS];

	if (slot->cookie != cookie || slot->state == BNXT_RE_SLOT_FREE ||
	    slot->state == BNXT_RE_SLOT_ANSWERED) {
		bnxt_re_count(rcfw->rdev, BNXT_RE_COUNT_REPLY_STRAY);
		return;
	}

	slot->reply = *reply;
	note_sign_of_life(rcfw, slot);
	if (unlikely(slot == rcfw->slots)) {
		slot->state = BNXT_RE_SLOT_ANSWERED;
		return;
	}
	WRITE_ONCE(rcfw->last_reply, jiffies);
	if (likely(slot->state == BNXT_RE_SLOT_WAITING)) {
		wake_caller(rcfw, slot);
		return;
	}
	bnxt_re_count(rcfw->rdev, BNXT_RE_COUNT_REPLY_LATE);
	bnxt_re_leftover_note_late_reply(rcfw, slot->ticket, reply);
	release_slot(rcfw, slot);
}

/* Takes the reply and frees the slot. With no reply, abandons the slot and returns false. */
bool bnxt_re_slot_collect(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot,
			  struct bnxt_re_call *call)
{
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (unlikely(slot->state != BNXT_RE_SLOT_ANSWERED)) {
		if (!slot->superseded)
			bnxt_re_leftover_note_timeout(rcfw, call);
		slot->ticket = call->ticket;
		slot->state = BNXT_RE_SLOT_ABANDONED;
		list_move_tail(&slot->node, &rcfw->abandoned);
		WRITE_ONCE(rcfw->in_doubt, true);
		return false;
	}
	call->reply = slot->reply;
	if (slot->resp && call->reply.status == BNXT_RE_STATUS_OK)
		memcpy(call->resp, bnxt_re_buf_at(&slot->resp->data, 0), call->resp_size);
	release_slot(rcfw, slot);
	return true;
}

static void describe_slot(const struct bnxt_re_cmd_slot *slot, struct seq_buf *text)
{
	seq_buf_printf(text, "%9u ms ago: %s, cookie %#x: ", jiffies_to_msecs(jiffies - slot->sent),
		       bnxt_re_opcode_name(slot->opcode), slot->cookie);
	if (slot->state == BNXT_RE_SLOT_WAITING || slot->state == BNXT_RE_SLOT_ABANDONED)
		seq_buf_puts(text, "no reply\n");
	else
		seq_buf_printf(text, "status %u, ID %#x\n", slot->reply.status,
			       le32_to_cpu(slot->reply.id));
}

/*
 * Lists recent commands for the core dump. Each slot remembers its last, and the oldest is reused.
 */
void bnxt_re_rcfw_describe(struct bnxt_re_dev *rdev, struct seq_buf *text)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	struct bnxt_re_cmd_slot *slot;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (!rcfw->slots)
		return;
	seq_buf_printf(text, "command producer %u, event consumer %u of %u, %u replies\n",
		       rcfw->prod, rcfw->creq.index, rcfw->creq.depth, rcfw->replies);
	list_for_each_entry(slot, &rcfw->free_slots, node)
		if (slot->opcode)
			describe_slot(slot, text);
	for (slot = rcfw->slots; slot < rcfw->slots + BNXT_RE_SLOTS; slot++)
		if (slot->state != BNXT_RE_SLOT_FREE)
			describe_slot(slot, text);
}

int bnxt_re_slots_alloc(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_slot *slots = kvcalloc(BNXT_RE_SLOTS, sizeof(*slots), GFP_KERNEL);

	if (!slots)
		return -ENOMEM;
	for (int i = 1; i < BNXT_RE_SLOTS; i++) {
		init_completion(&slots[i].done);
		slots[i].cookie = i;
		list_add_tail(&slots[i].node, &rcfw->free_slots);
	}
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	rcfw->slots = slots;
	return 0;
}

/* No caller may still be waiting. A response buffer that firmware may yet write to is parked. */
void bnxt_re_slots_free(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_slot *slots = rcfw->slots, *slot;
	struct bnxt_re_mem *resp, *next;

	scoped_guard(spinlock_irqsave, &rcfw->creq.lock)
		rcfw->slots = NULL;

	list_for_each_entry(slot, &rcfw->abandoned, node)
		bnxt_re_mem_put(rcfw->rdev, slot->resp,
				reply_is_lost(rcfw, slot) ? BNXT_RE_UNUSED : BNXT_RE_UNTIL_STOP);
	kvfree(slots);
	list_for_each_entry_safe(resp, next, &rcfw->spare_resps, node)
		bnxt_re_mem_put(rcfw->rdev, resp, BNXT_RE_UNUSED);
}
