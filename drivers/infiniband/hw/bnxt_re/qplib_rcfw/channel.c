// SPDX-License-Identifier: GPL-2.0
/* The command channel to RoCE firmware: sending a command, and how long to wait for it */
#include <linux/delay.h>
#include <linux/ktime.h>

#include "leftover.h"
#include "slots.h"
#include "trace.h"

/* Firmware copes badly with a deep queue. Callers that spin aren't held to this. */
#define MAX_SLEEPERS		64
/* Room for an error event from every QP */
#define CREQ_DEPTH		SZ_64K
#define CREQ_BUDGET		256
#define ATOMIC_TIMEOUT_S	8
/* How often a waiter looks for a reply whose interrupt was lost */
#define LOST_IRQ_POLL		HZ
/* For how many command times later commands may overtake one before it counts as lost */
#define OVERTAKEN_LIMIT		3
#define SLOT_POLL_MS		20
/* What a QP number can hold */
#define MAX_QUEUE_ID		0xffffff

static void dispatch_entry(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *entry)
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
		trace_bnxt_re_fw_event(rcfw->hw->dev, entry);
		rcfw->event(rcfw, entry);
		return;
	case BNXT_RE_EVENT_HWRM:
		/* bnxt_en gets its own copy. */
		return;
	}
	bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_REPLY_STRAY);
}

/* Returns whether the CREQ held anything. */
bool bnxt_re_rcfw_service(struct bnxt_re_rcfw *rcfw)
{
	struct bnxt_re_creqe *next;
	int count = 0;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (unlikely(rcfw->closed))
		return false;
	while (count < CREQ_BUDGET && (next = bnxt_re_evq_peek(&rcfw->creq))) {
		struct bnxt_re_creqe entry = *next;

		bnxt_re_evq_pop(&rcfw->creq);
		dispatch_entry(rcfw, &entry);
		count++;
	}
	/* Whoever took the entries also re-armed the ring. */
	if (count)
		bnxt_re_evq_ring(&rcfw->creq);
	return count;
}

static irqreturn_t creq_irq(int irq, void *evq)
{
	bnxt_re_rcfw_service(container_of(evq, struct bnxt_re_rcfw, creq));
	return IRQ_HANDLED;
}

/* Whether a long wait would hold up other adapters, or the whole host */
static bool is_hurried(const struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	return call->atomic || call->brief || rwsem_is_locked(rcfw->core_lock);
}

static bool is_out_of_patience(const struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call,
			       unsigned long start)
{
	return is_hurried(rcfw, call) && time_after_eq(jiffies, start + BNXT_RE_BRIEF_WAIT);
}

/* Firmware that keeps answering other commands is busy, and has not lost this one yet. */
static bool is_overdue(const struct bnxt_re_rcfw *rcfw, const struct bnxt_re_cmd_slot *slot)
{
	unsigned long limit = bnxt_re_command_time(rcfw), now = jiffies;

	if (time_after_eq(now, READ_ONCE(slot->advanced) + OVERTAKEN_LIMIT * limit))
		return true;
	return time_after_eq(now, slot->sent + limit) &&
	       time_after_eq(now, READ_ONCE(rcfw->last_reply) + limit);
}

static void spin_for_reply(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot)
{
	/* Not jiffies, which stand still if ours is the CPU that keeps them */
	ktime_t deadline = ktime_add_ms(ktime_get(), MSEC_PER_SEC *
					min_t(u32, rcfw->hw->caps.timeout_s, ATOMIC_TIMEOUT_S));

	while (!try_wait_for_completion(&slot->done) && ktime_before(ktime_get(), deadline)) {
		udelay(1);
		bnxt_re_rcfw_service(rcfw);
	}
}

static void sleep_for_reply(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot,
			    const struct bnxt_re_call *call, unsigned long start)
{
	do {
		bool live = READ_ONCE(rcfw->creq.live);

		if (wait_for_completion_timeout(&slot->done, live ? LOST_IRQ_POLL : 1))
			return;
		if (bnxt_re_rcfw_service(rcfw))
			bnxt_re_count(rcfw->hw, live ? BNXT_RE_TALLY_POLL_IRQ_ON :
						       BNXT_RE_TALLY_POLL_IRQ_OFF);
	} while (!is_overdue(rcfw, slot) && !is_out_of_patience(rcfw, call, start));
}

static struct bnxt_re_mem *get_side_buffer(struct bnxt_re_rcfw *rcfw, size_t size)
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

static int check_sendable(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	if (call->insistent)
		return rcfw->closed ? -ENODEV : 0;
	if (rcfw->mute || (rcfw->dead && !call->destroys))
		return -ENODEV;
	/* One caller's wait is bounded, but a row of them under the same lock would not be. */
	if (rcfw->in_doubt && is_hurried(rcfw, call))
		return -EAGAIN;
	return call->ticket && !bnxt_re_leftover_may_retry(rcfw, call->ticket) ? -EAGAIN : 0;
}

/* Returns NULL if no slot is free. */
static struct bnxt_re_cmd_slot *try_post(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
					 struct bnxt_re_mem *side)
{
	int err;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	err = unlikely(rcfw->dead | rcfw->in_doubt | call->ticket) ? check_sendable(rcfw, call) : 0;
	return err ? ERR_PTR(err) : bnxt_re_slot_post(rcfw, call, side);
}

/* Slots run out only through lost replies, and each of those comes back within the grace time. */
static struct bnxt_re_cmd_slot *wait_for_slot(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
					      struct bnxt_re_mem *side, unsigned long start)
{
	unsigned long deadline = jiffies + bnxt_re_grace_time(rcfw);
	struct bnxt_re_cmd_slot *slot = NULL;

	bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_CMDQ_FULL);
	while (!slot && !call->atomic && time_before(jiffies, deadline) &&
	       !is_out_of_patience(rcfw, call, start)) {
		msleep(SLOT_POLL_MS);
		slot = try_post(rcfw, call, side);
	}
	return slot ?: ERR_PTR(-EAGAIN);
}

/* Sends a command and waits. Returns 0 for any reply, whatever its status. */
static int exchange(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call, unsigned long start)
{
	struct bnxt_re_mem *side = NULL;
	struct bnxt_re_cmd_slot *slot;

	if (call->side) {
		side = get_side_buffer(rcfw, call->side_size);
		if (!side)
			return -ENOMEM;
	}
	slot = try_post(rcfw, call, side) ?: wait_for_slot(rcfw, call, side, start);
	if (IS_ERR(slot)) {
		/* A lost command may have had it before, so it isn't freed while firmware runs. */
		if (side) {
			guard(spinlock_irqsave)(&rcfw->creq.lock);
			list_add(&side->node, &rcfw->spare_sides);
		}
		return PTR_ERR(slot);
	}

	if (call->atomic)
		spin_for_reply(rcfw, slot);
	else
		sleep_for_reply(rcfw, slot, call, start);
	return bnxt_re_slot_collect(rcfw, slot, call) ? 0 : -ETIMEDOUT;
}

/* The same, traced. The clock is read only while someone is watching. */
static int traced_exchange(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
			   unsigned long start)
{
	u64 start_ns = trace_bnxt_re_cmd_enabled() ? ktime_get_ns() : 0;
	int err = exchange(rcfw, call, start);

	if (start_ns)
		trace_bnxt_re_cmd(rcfw->hw->dev, bnxt_re_call_header(call)->opcode,
				  err ? 0 : call->reply.status, err, ktime_get_ns() - start_ns);
	return err;
}

/* Those ahead in the queue time out in the end, so this is bounded for patient callers too. */
static int wait_for_turn(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	if (likely(!down_trylock(&rcfw->room)))
		return 0;
	if (!is_hurried(rcfw, call)) {
		down(&rcfw->room);
		return 0;
	}
	if (!READ_ONCE(rcfw->in_doubt) && !down_timeout(&rcfw->room, BNXT_RE_BRIEF_WAIT))
		return 0;
	WRITE_ONCE(rcfw->in_doubt, true);
	queue_work(system_long_wq, &rcfw->health_work);
	return -EAGAIN;
}

static const char *name_of_call(const struct bnxt_re_call *call)
{
	return bnxt_re_opcode_name(bnxt_re_call_header(call)->opcode);
}

static int report_refusal(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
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
	u8 status = call->reply.status;
	u8 known = status < ARRAY_SIZE(statuses) ? status : BNXT_RE_STATUS_FAILED;

	bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_CMD_FAILED);
	if (!call->quiet)
		bnxt_re_err(rcfw->hw, "firmware refused %s: %s (status %u)\n", name_of_call(call),
			    statuses[known].text, status);
	return statuses[known].err;
}

static void report_timeout(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	if (bnxt_re_rcfw_dead(rcfw))
		return;
	bnxt_re_count(rcfw->hw, BNXT_RE_TALLY_CMD_TIMEOUT);
	bnxt_re_err(rcfw->hw, "firmware didn't answer %s in time\n", name_of_call(call));
}

/* A queue by an impossible name may exist, but can be neither used nor destroyed. */
static int check_new_id(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call)
{
	u32 id = le32_to_cpu(call->reply.id);

	if (id <= MAX_QUEUE_ID || (call->undo != BNXT_RE_OP_DESTROY_QP &&
				   call->undo != BNXT_RE_OP_DESTROY_CQ &&
				   call->undo != BNXT_RE_OP_DESTROY_SRQ))
		return 0;
	bnxt_re_err(rcfw->hw, "firmware answered %s with the impossible ID %#x\n",
		    name_of_call(call), id);
	call->ticket = bnxt_re_leftover_unnamed(rcfw);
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
	unsigned long start = jiffies;
	int err;

	err = call->atomic ? 0 : wait_for_turn(rcfw, call);
	if (err)
		return err;
	err = traced_exchange(rcfw, call, start);
	if (!call->atomic)
		up(&rcfw->room);

	if (err == -ETIMEDOUT) {
		report_timeout(rcfw, call);
		queue_work(system_long_wq, &rcfw->health_work);
	}
	if (err)
		return err;
	if (call->reply.status != BNXT_RE_STATUS_OK)
		return report_refusal(rcfw, call);
	return check_new_id(rcfw, call);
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

void bnxt_re_rcfw_kill_locked(struct bnxt_re_rcfw *rcfw, const char *cause)
{
	struct bnxt_re_cmd_slot *slot;

	lockdep_assert_held(&rcfw->creq.lock);
	rcfw->mute = true;
	list_for_each_entry(slot, &rcfw->waiting, node)
		if (rcfw->closed || !slot->call->insistent)
			complete(&slot->done);
	if (rcfw->dead)
		return;
	WRITE_ONCE(rcfw->dead, true);
	rcfw->cause = cause;
	if (cause)
		rcfw->event(rcfw, NULL);
}

/*
 * Wakes every waiter and fails every later command, unless it is insistent. Any context may call
 * it. @cause is NULL for an orderly end, which nobody needs to hear of.
 */
void bnxt_re_rcfw_kill(struct bnxt_re_rcfw *rcfw, const char *cause)
{
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	bnxt_re_rcfw_kill_locked(rcfw, cause);
}

/* The same, but from now on the channel leaves the adapter alone altogether. */
void bnxt_re_rcfw_detach(struct bnxt_re_rcfw *rcfw, const char *cause)
{
	guard(spinlock_irqsave)(&rcfw->creq.lock);
	WRITE_ONCE(rcfw->closed, true);
	bnxt_re_rcfw_kill_locked(rcfw, cause);
}

/* From here on the channel can be killed, open or not. */
void bnxt_re_rcfw_init(struct bnxt_re_rcfw *rcfw, struct bnxt_re_hw *hw, bnxt_re_event_fn event,
		       struct rw_semaphore *core_lock)
{
	rcfw->hw = hw;
	rcfw->event = event;
	rcfw->core_lock = core_lock;
	rcfw->last_reply = jiffies;
	spin_lock_init(&rcfw->creq.lock);
	INIT_LIST_HEAD(&rcfw->free_slots);
	INIT_LIST_HEAD(&rcfw->waiting);
	INIT_LIST_HEAD(&rcfw->abandoned);
	INIT_LIST_HEAD(&rcfw->spare_sides);
	sema_init(&rcfw->room, MAX_SLEEPERS);
	INIT_WORK(&rcfw->health_work, bnxt_re_health_work);
	bnxt_re_leftovers_init(rcfw);
}

static void free_ring_and_slots(struct bnxt_re_rcfw *rcfw)
{
	bool in_use = rcfw->initialized || rcfw->read != rcfw->prod;

	bnxt_re_slots_free(rcfw);
	bnxt_re_mem_put(rcfw->hw, rcfw->ring, in_use ? BNXT_RE_UNTIL_STOP : BNXT_RE_UNUSED);
}

static void announce_ring(struct bnxt_re_rcfw *rcfw)
{
	void __iomem *bar = rcfw->hw->adapter->en.regs;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (rcfw->closed)
		return;
	writel(lower_32_bits(rcfw->ring->root), bar + BNXT_RE_MBOX_RING_LO);
	writel(upper_32_bits(rcfw->ring->root), bar + BNXT_RE_MBOX_RING_HI);
	writel(FIELD_PREP(BNXT_RE_MBOX_SLOTS, BNXT_RE_CMDQ_SLOTS) |
	       FIELD_PREP(BNXT_RE_MBOX_CREQ, rcfw->creq.id), bar + BNXT_RE_MBOX_CONFIG);
	writel(0, bar + BNXT_RE_MBOX_PROD);
	rcfw->ready = true;
}

int bnxt_re_rcfw_open(struct bnxt_re_rcfw *rcfw)
{
	int err;

	rcfw->ring = bnxt_re_mem_alloc(rcfw->hw, BNXT_RE_CMDQ_SLOTS * BNXT_RE_CMD_UNIT,
				       BNXT_RE_MEM_CONTIGUOUS);
	if (!rcfw->ring)
		return -ENOMEM;
	err = bnxt_re_slots_alloc(rcfw) ?:
	      bnxt_re_evq_create(&rcfw->creq, rcfw->hw, 0, CREQ_DEPTH, creq_irq);
	if (err)
		free_ring_and_slots(rcfw);
	else
		announce_ring(rcfw);
	return err;
}

void bnxt_re_rcfw_close(struct bnxt_re_rcfw *rcfw)
{
	bnxt_re_rcfw_detach(rcfw, NULL);
	bnxt_re_leftovers_close(rcfw);
	disable_work_sync(&rcfw->health_work);
	bnxt_re_evq_destroy(&rcfw->creq);
	free_ring_and_slots(rcfw);
}
