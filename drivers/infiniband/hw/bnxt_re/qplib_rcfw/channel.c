// SPDX-License-Identifier: GPL-2.0
/*
 * The command channel to RoCE firmware.
 *
 * A command holds a slot, and the slot holds its side buffer, until firmware
 * has replied, even if the caller has left. A reply must match a slot's cookie
 * and opcode. So a failed, late, repeated or lost reply affects only its own
 * call. The channel dies only when firmware won't even say its version.
 */
#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/seq_buf.h>

#include "channel.h"
#include "trace.h"

/* The rest of a cookie counts the slot's uses. */
#define SLOTS			256
/* Firmware copes badly with a deep queue. Callers that spin aren't held to this. */
#define MAX_SLEEPERS		64
/* Room for an error event from every QP */
#define CREQ_DEPTH		SZ_64K
#define CREQ_BUDGET		256
#define ATOMIC_TIMEOUT_S	8
/* How often a waiter looks for a reply whose interrupt was lost */
#define LOST_IRQ_POLL		HZ
/* What a QP number can hold */
#define MAX_QUEUE_ID		0xffffff
#define MAX_CMD_SIZE		sizeof(struct bnxt_re_cmd_modify_cc_tlv)

/* Every unread command has a slot, so the ring can't overflow. */
static_assert(SLOTS * MAX_CMD_SIZE < BNXT_RE_CMDQ_SLOTS * BNXT_RE_CMD_UNIT);

enum slot_state {
	SLOT_FREE,
	SLOT_WAITING,
	SLOT_ANSWERED,
	SLOT_ABANDONED,
};

struct bnxt_re_cmd_slot {
	struct list_head node;
	struct completion done;
	struct bnxt_re_creqe reply;
	struct bnxt_re_mem *side;
	unsigned long sent;		/* in jiffies */
	enum slot_state state;
	u16 cookie;
	u8 opcode;
	u8 undo;
	u8 undo_key;
};

static const char *name_of(u8 opcode)
{
	return bnxt_re_opcode_name(opcode) ?: "an unknown command";
}

static void __iomem *mailbox(struct bnxt_re_rcfw *rcfw, u32 reg)
{
	return rcfw->hw->adapter->en->bar0 + reg;
}

static void copy_to_ring(struct bnxt_re_rcfw *rcfw, const void *cmd, size_t size)
{
	void *ring = bnxt_re_buf_at(&rcfw->ring->data, 0);

	for (size_t done = 0; done < size; done += BNXT_RE_CMD_UNIT)
		memcpy_and_pad(ring + rcfw->prod++ % BNXT_RE_CMDQ_SLOTS * BNXT_RE_CMD_UNIT,
			       BNXT_RE_CMD_UNIT, cmd + done, size - done, 0);
}

static struct bnxt_re_cmd_hdr *header_of(const struct bnxt_re_call *call)
{
	struct bnxt_re_tlv *tlv = call->cmd;

	return tlv->marker == cpu_to_le16(BNXT_RE_TLV_MARKER) ? (void *)(tlv + 1) : call->cmd;
}

static struct bnxt_re_cmd_slot *post(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
				     struct bnxt_re_mem *side)
{
	struct bnxt_re_cmd_hdr *hdr = header_of(call);
	struct bnxt_re_cmd_slot *slot;

	lockdep_assert_held(&rcfw->creq.lock);
	if (rcfw->dead)
		return ERR_PTR(-ENODEV);
	slot = list_first_entry_or_null(&rcfw->free_slots, struct bnxt_re_cmd_slot, node);
	if (!slot) {
		bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_CMDQ_FULL);
		return ERR_PTR(-EAGAIN);
	}

	list_del(&slot->node);
	reinit_completion(&slot->done);
	slot->state = SLOT_WAITING;
	slot->cookie = (slot->cookie + SLOTS) & BNXT_RE_COOKIE_ID;
	slot->opcode = hdr->opcode;
	slot->undo = call->undo;
	slot->undo_key = call->undo_key;
	slot->side = side;
	slot->sent = jiffies;

	hdr->cookie = cpu_to_le16(slot->cookie | (call->atomic ? BNXT_RE_COOKIE_SPINNING : 0));
	/* A wrapped command has its length in the wrapper. */
	if (hdr == call->cmd)
		hdr->units = DIV_ROUND_UP(call->size, BNXT_RE_CMD_UNIT);
	if (side) {
		hdr->side_units = DIV_ROUND_UP(call->side_size, BNXT_RE_CMD_UNIT);
		hdr->side_addr = cpu_to_le64(side->root);
	}
	copy_to_ring(rcfw, call->cmd, call->size);

	/* The command must be in memory before firmware hears of it. */
	wmb();
	writel((rcfw->prod & BNXT_RE_MBOX_PROD_INDEX) |
	       (rcfw->started ? 0 : BNXT_RE_MBOX_PROD_RESTART), mailbox(rcfw, BNXT_RE_MBOX_PROD));
	writel(1, mailbox(rcfw, BNXT_RE_MBOX_TRIGGER));
	rcfw->started = true;
	return slot;
}

static void release(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot)
{
	if (slot->side)
		list_add(&slot->side->node, &rcfw->spare_sides);
	slot->side = NULL;
	slot->state = SLOT_FREE;
	/* Last in line, so that a cookie comes round again as late as it can */
	list_add_tail(&slot->node, &rcfw->free_slots);
}

/* Destroys an object that nobody is waiting for any more. */
static void undo(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_cmd_slot *late, __le32 id)
{
	struct bnxt_re_cmd_free_key key = {
		.hdr.opcode = late->undo,
		.type = late->undo_key,
		.key = id,
	};
	struct bnxt_re_cmd_id other = { .hdr.opcode = late->undo, .id = id };
	struct bnxt_re_call call = BNXT_RE_CALL(other);
	struct bnxt_re_cmd_slot *slot;

	if (late->undo == BNXT_RE_OP_DEALLOCATE_KEY)
		call = BNXT_RE_CALL(key);
	/* There is only one mirror, and this field says whether it is on. */
	if (late->undo == BNXT_RE_OP_ROCE_MIRROR_CFG)
		other.id = 0;
	slot = post(rcfw, &call, NULL);
	if (!IS_ERR(slot))
		slot->state = SLOT_ABANDONED;
}

static void take_reply(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *reply)
{
	u16 cookie = le16_to_cpu(reply->cookie) & BNXT_RE_COOKIE_ID;
	struct bnxt_re_cmd_slot *slot = &rcfw->slots[cookie % SLOTS];

	if (slot->cookie != cookie || slot->opcode != reply->code ||
	    slot->state == SLOT_FREE || slot->state == SLOT_ANSWERED) {
		bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_REPLY_STRAY);
		return;
	}

	WRITE_ONCE(rcfw->replies, rcfw->replies + 1);
	slot->reply = *reply;
	if (slot->state == SLOT_WAITING) {
		slot->state = SLOT_ANSWERED;
		complete(&slot->done);
	} else {
		bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_REPLY_LATE);
		if (slot->undo && reply->status == BNXT_RE_STATUS_OK)
			undo(rcfw, slot, reply->id);
		release(rcfw, slot);
	}
}

static void dispatch(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *entry)
{
	switch (FIELD_GET(BNXT_RE_EVENT_TYPE, entry->type)) {
	case BNXT_RE_EVENT_FIRMWARE:
		if (entry->code != BNXT_RE_CODE_QP_ERROR && entry->code != BNXT_RE_CODE_CQ_ERROR) {
			take_reply(rcfw, entry);
			break;
		}
		fallthrough;
	case BNXT_RE_EVENT_FUNCTION:
		trace_bnxt_re_fw_event(rcfw->hw->dev, entry);
		rcfw->event(rcfw, entry);
		break;
	case BNXT_RE_EVENT_HWRM:
		/* bnxt_en gets its own copy. */
		break;
	default:
		bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_REPLY_STRAY);
	}
}

/* Returns whether the CREQ held anything. */
static bool service(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_creqe *next;
	int count = 0;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	while (count < CREQ_BUDGET && (next = bnxt_re_evq_peek(&rcfw->creq))) {
		struct bnxt_re_creqe entry = *next;

		bnxt_re_evq_pop(&rcfw->creq);
		dispatch(rcfw, &entry);
		count++;
	}
	/* Whoever took the entries also re-armed the ring. */
	if (count)
		bnxt_re_evq_ring(&rcfw->creq);
	return count;
}

static irqreturn_t creq_irq(int irq, void *evq)
{
	service(container_of(evq, struct bnxt_re_rcfw, creq));
	return IRQ_HANDLED;
}

static void spin_for(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot)
{
	/* Not jiffies, which stand still if ours is the CPU that keeps them */
	ktime_t deadline = ktime_add_ms(ktime_get(), MSEC_PER_SEC *
					min_t(u32, rcfw->hw->caps.timeout_s, ATOMIC_TIMEOUT_S));

	while (!try_wait_for_completion(&slot->done) && ktime_before(ktime_get(), deadline)) {
		udelay(1);
		service(rcfw);
	}
}

static void sleep_for(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot)
{
	unsigned long deadline = jiffies + secs_to_jiffies(rcfw->hw->caps.timeout_s);

	do {
		bool live = READ_ONCE(rcfw->creq.live);

		if (wait_for_completion_timeout(&slot->done, live ? LOST_IRQ_POLL : 1))
			return;
		if (service(rcfw))
			bnxt_re_count(rcfw->hw, live ? BNXT_RE_TALLY_POLL_IRQ_ON :
						       BNXT_RE_TALLY_POLL_IRQ_OFF);
	} while (time_before(jiffies, deadline));
}

/* Returns false if there is no reply, which leaves the slot to wait for one. */
static bool collect(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot,
		    struct bnxt_re_call *call)
{
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (slot->state != SLOT_ANSWERED) {
		slot->state = SLOT_ABANDONED;
		return false;
	}
	call->reply = slot->reply;
	if (slot->side && call->reply.status == BNXT_RE_STATUS_OK)
		memcpy(call->side, bnxt_re_buf_at(&slot->side->data, 0), call->side_size);
	release(rcfw, slot);
	return true;
}

static struct bnxt_re_mem *get_side(struct bnxt_re_rcfw *rcfw, size_t size)
{
	struct bnxt_re_mem *side;

	scoped_guard(spinlock_irqsave, &rcfw->creq.lock) {
		side = list_first_entry_or_null(&rcfw->spare_sides, struct bnxt_re_mem, node);
		if (side)
			list_del(&side->node);
	}
	if (!side)
		return bnxt_re_mem_alloc(rcfw->hw, BNXT_RE_PAGE_SIZE, BNXT_RE_MEM_CONTIGUOUS);
	/* Older firmware fills only the start. */
	memset(bnxt_re_buf_at(&side->data, 0), 0, size);
	return side;
}

/* Sends a command and waits. Returns 0 for any reply, whatever its status. */
static int exchange(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call)
{
	struct bnxt_re_mem *side = NULL;
	struct bnxt_re_cmd_slot *slot;

	if (call->side) {
		side = get_side(rcfw, call->side_size);
		if (!side)
			return -ENOMEM;
	}
	scoped_guard(spinlock_irqsave, &rcfw->creq.lock)
		slot = post(rcfw, call, side);
	if (IS_ERR(slot)) {
		bnxt_re_mem_put(rcfw->hw, side, false);
		return PTR_ERR(slot);
	}

	if (call->atomic)
		spin_for(rcfw, slot);
	else
		sleep_for(rcfw, slot);
	return collect(rcfw, slot, call) ? 0 : -ETIMEDOUT;
}

/* The same, traced. The clock is read only while someone is watching. */
static int transact(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call)
{
	u64 start = trace_bnxt_re_cmd_enabled() ? ktime_get_ns() : 0;
	int err = exchange(rcfw, call);

	if (start)
		trace_bnxt_re_cmd(rcfw->hw->dev, header_of(call)->opcode,
				  err ? 0 : call->reply.status, err, ktime_get_ns() - start);
	return err;
}

static int report_status(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *reply)
{
	static const struct {
		int err;
		const char *text;
	} statuses[] = {
		[BNXT_RE_STATUS_FAILED] = { -EIO, "failed" },
		[BNXT_RE_STATUS_NO_RESOURCES] = { -ENOMEM, "out of resources" },
		[BNXT_RE_STATUS_BAD_COMMAND] = { -EOPNOTSUPP, "invalid command" },
		[BNXT_RE_STATUS_NOT_IMPLEMENTED] = { -EOPNOTSUPP, "not implemented" },
		[BNXT_RE_STATUS_BAD_PARAMETER] = { -EINVAL, "invalid parameter" },
		[BNXT_RE_STATUS_HARDWARE] = { -EIO, "hardware error" },
		[BNXT_RE_STATUS_INTERNAL] = { -EIO, "internal error" },
	};
	u8 status = reply->status < ARRAY_SIZE(statuses) ? reply->status : BNXT_RE_STATUS_FAILED;

	bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_CMD_FAILED);
	bnxt_re_err(rcfw->hw, "firmware refused %s: %s (status %u)\n",
		    name_of(reply->code), statuses[status].text, reply->status);
	return statuses[status].err;
}

/* A queue by an impossible name may exist, but can be neither used nor destroyed. */
static int check_id(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	u32 id = le32_to_cpu(call->reply.id);

	if (id <= MAX_QUEUE_ID || (call->undo != BNXT_RE_OP_DESTROY_QP &&
				   call->undo != BNXT_RE_OP_DESTROY_CQ &&
				   call->undo != BNXT_RE_OP_DESTROY_SRQ))
		return 0;
	bnxt_re_err(rcfw->hw, "firmware answered %s with the impossible ID %#x\n",
		    name_of(call->reply.code), id);
	return -ETIMEDOUT;
}

/**
 * bnxt_re_exec() - Have firmware carry out a command
 * @rcfw: the channel
 * @call: the command, and room for what comes back
 *
 * Return: 0 on success, or -ETIMEDOUT if the command was sent and nobody knows
 * what became of it. With any other error it had no effect.
 */
int bnxt_re_exec(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call)
{
	int err;

	if (!call->atomic)
		down(&rcfw->room);
	err = transact(rcfw, call);
	if (!call->atomic)
		up(&rcfw->room);

	if (err == -ETIMEDOUT && !bnxt_re_rcfw_dead(rcfw)) {
		bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_CMD_TIMEOUT);
		bnxt_re_err(rcfw->hw, "firmware didn't answer %s in time\n",
			    name_of(header_of(call)->opcode));
		queue_work(system_long_wq, &rcfw->health_work);
	}
	if (err)
		return err;
	if (call->reply.status != BNXT_RE_STATUS_OK)
		return report_status(rcfw, &call->reply);
	return check_id(rcfw, call);
}

/*
 * Like bnxt_re_exec(), with a second try after a refusal. There is none after a
 * timeout: the first may have worked, and the ID may be another object's by now.
 */
int bnxt_re_exec_destroy(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call)
{
	int err = bnxt_re_exec(rcfw, call);

	return err && !bnxt_re_cmd_unsure(err) ? bnxt_re_exec(rcfw, call) : err;
}

int bnxt_re_destroy_id(struct bnxt_re_rcfw *rcfw, enum bnxt_re_opcode opcode, u32 id)
{
	struct bnxt_re_cmd_id cmd = { .hdr.opcode = opcode, .id = cpu_to_le32(id) };

	return bnxt_re_exec_destroy(rcfw, &BNXT_RE_CALL(cmd));
}

int bnxt_re_query_id(struct bnxt_re_rcfw *rcfw, enum bnxt_re_opcode opcode, u32 id,
		     void *side, size_t size)
{
	struct bnxt_re_cmd_id cmd = { .hdr.opcode = opcode, .id = cpu_to_le32(id) };

	return bnxt_re_exec(rcfw, &BNXT_RE_CALL(cmd, .side = side, .side_size = size));
}

/*
 * Wakes every waiter and fails every later command. Any context may call it.
 * @cause is NULL for an orderly close, which nobody needs to hear of.
 */
void bnxt_re_rcfw_kill(struct bnxt_re_rcfw *rcfw, const char *cause)
{
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (rcfw->dead)
		return;
	WRITE_ONCE(rcfw->dead, true);
	for (int i = 0; rcfw->slots && i < SLOTS; i++)
		complete(&rcfw->slots[i].done);
	rcfw->cause = cause;
	if (cause)
		rcfw->event(rcfw, NULL);
}

static void describe_slot(const struct bnxt_re_cmd_slot *slot, struct seq_buf *text)
{
	seq_buf_printf(text, "%9u ms ago: %s, cookie %#x: ", jiffies_to_msecs(jiffies - slot->sent),
		       name_of(slot->opcode), slot->cookie);
	if (slot->state == SLOT_WAITING || slot->state == SLOT_ABANDONED)
		seq_buf_puts(text, "no reply\n");
	else
		seq_buf_printf(text, "status %u, ID %#x\n", slot->reply.status,
			       le32_to_cpu(slot->reply.id));
}

/* The slots are the history: each remembers its last command, and they are used in turn. */
void bnxt_re_rcfw_describe(struct bnxt_re_rcfw *rcfw, struct seq_buf *text)
{
	struct bnxt_re_cmd_slot *slot;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (!rcfw->slots)
		return;
	seq_buf_printf(text, "command producer %u, event consumer %u of %u, %u replies\n",
		       rcfw->prod, rcfw->creq.index, rcfw->creq.depth, rcfw->replies);
	list_for_each_entry(slot, &rcfw->free_slots, node)
		if (slot->opcode)
			describe_slot(slot, text);
	for (slot = rcfw->slots; slot < rcfw->slots + SLOTS; slot++)
		if (slot->state != SLOT_FREE)
			describe_slot(slot, text);
}

/* After a timeout: was that one reply lost, or has firmware stopped? */
static void check_health(struct work_struct *work)
{
	struct bnxt_re_rcfw *rcfw = container_of(work, struct bnxt_re_rcfw, health_work);
	struct bnxt_re_cmd_hdr cmd = { .opcode = BNXT_RE_OP_QUERY_VERSION };
	u32 replies = READ_ONCE(rcfw->replies);

	/* Any reply will do. There is none either if every slot is waiting for a lost one. */
	transact(rcfw, &BNXT_RE_CALL(cmd));
	if (READ_ONCE(rcfw->replies) != replies)
		return;
	WRITE_ONCE(rcfw->hw->suspect, true);
	bnxt_re_rcfw_kill(rcfw, "firmware is silent");
}

/* From here on the channel can be killed, open or not. */
void bnxt_re_rcfw_init(struct bnxt_re_rcfw *rcfw, struct bnxt_re_hw *hw, bnxt_re_event_fn event)
{
	rcfw->hw = hw;
	rcfw->event = event;
	spin_lock_init(&rcfw->creq.lock);
	INIT_LIST_HEAD(&rcfw->free_slots);
	INIT_LIST_HEAD(&rcfw->spare_sides);
	sema_init(&rcfw->room, MAX_SLEEPERS);
	INIT_WORK(&rcfw->health_work, check_health);
}

static int alloc_slots(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_slot *slots = kvcalloc(SLOTS, sizeof(*slots), GFP_KERNEL);

	if (!slots)
		return -ENOMEM;
	for (int i = 0; i < SLOTS; i++) {
		init_completion(&slots[i].done);
		slots[i].cookie = i;
		list_add_tail(&slots[i].node, &rcfw->free_slots);
	}
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	rcfw->slots = slots;
	return 0;
}

static void free_memory(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_cmd_slot *slots = rcfw->slots;
	struct bnxt_re_mem *side, *next;
	bool owed = rcfw->initialized;

	scoped_guard(spinlock_irqsave, &rcfw->creq.lock)
		rcfw->slots = NULL;

	for (int i = 0; slots && i < SLOTS; i++) {
		owed |= slots[i].state != SLOT_FREE;
		bnxt_re_mem_put(rcfw->hw, slots[i].side, true);
	}
	kvfree(slots);
	list_for_each_entry_safe(side, next, &rcfw->spare_sides, node)
		bnxt_re_mem_put(rcfw->hw, side, false);
	bnxt_re_mem_put(rcfw->hw, rcfw->ring, owed);
}

int bnxt_re_rcfw_open(struct bnxt_re_rcfw *rcfw)
{
	int err;

	rcfw->ring = bnxt_re_mem_alloc(rcfw->hw, BNXT_RE_CMDQ_SLOTS * BNXT_RE_CMD_UNIT,
				       BNXT_RE_MEM_CONTIGUOUS);
	if (!rcfw->ring)
		return -ENOMEM;
	err = alloc_slots(rcfw) ?:
	      bnxt_re_evq_create(&rcfw->creq, rcfw->hw, 0, CREQ_DEPTH, creq_irq);
	if (err) {
		free_memory(rcfw);
		return err;
	}

	writel(lower_32_bits(rcfw->ring->root), mailbox(rcfw, BNXT_RE_MBOX_RING_LO));
	writel(upper_32_bits(rcfw->ring->root), mailbox(rcfw, BNXT_RE_MBOX_RING_HI));
	writel(FIELD_PREP(BNXT_RE_MBOX_SLOTS, BNXT_RE_CMDQ_SLOTS) |
	       FIELD_PREP(BNXT_RE_MBOX_CREQ, rcfw->creq.id), mailbox(rcfw, BNXT_RE_MBOX_CONFIG));
	writel(0, mailbox(rcfw, BNXT_RE_MBOX_PROD));
	return 0;
}

void bnxt_re_rcfw_close(struct bnxt_re_rcfw *rcfw)
{
	bnxt_re_rcfw_kill(rcfw, NULL);
	cancel_work_sync(&rcfw->health_work);
	bnxt_re_evq_destroy(&rcfw->creq);
	free_memory(rcfw);
}
