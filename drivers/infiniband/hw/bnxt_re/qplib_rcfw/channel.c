// SPDX-License-Identifier: GPL-2.0
/* The command channel to RoCE firmware: sending a command, and how long to wait for it */
#include <linux/delay.h>
#include <linux/ktime.h>

#include "rcfw.h"
#include "trace.h"

/* The most commands in flight, as firmware copes badly with many. Atomic callers are exempt. */
#define MAX_SLEEPERS		64
#define ATOMIC_TIMEOUT_S	8
/* How often a waiter looks for a reply whose interrupt was lost */
#define LOST_IRQ_POLL		HZ
/* A command times out after this many command times, even if firmware answers later ones. */
#define OVERTAKEN_LIMIT		3
#define SLOT_POLL_MS		20
/* The largest QP number, and so the largest credible ID of a QP, CQ or SRQ */
#define MAX_QUEUE_ID		0xffffff

/*
 * Whether a long wait would hold up other adapters, or the whole host. The core holds the device's
 * client_data_rwsem while it adds a client, and does that under locks that all devices share.
 */
static bool call_is_hurried(const struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	return call->atomic || call->brief || rwsem_is_locked(&rcfw->rdev->ibdev.client_data_rwsem);
}

static bool call_is_out_of_time(const struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call,
				unsigned long start)
{
	return call_is_hurried(rcfw, call) && time_after_eq(jiffies, start + BNXT_RE_BRIEF_WAIT);
}

/* Firmware that keeps answering other commands is busy, and has not lost this one yet. */
static bool reply_is_overdue(const struct bnxt_re_rcfw *rcfw, const struct bnxt_re_cmd_slot *slot)
{
	unsigned long limit = bnxt_re_command_time(rcfw), now = jiffies;

	if (time_after_eq(now, READ_ONCE(slot->advanced) + OVERTAKEN_LIMIT * limit))
		return true;
	return time_after_eq(now, slot->sent + limit) &&
	       time_after_eq(now, READ_ONCE(rcfw->last_reply) + limit);
}

static void spin_for_reply(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot)
{
	/* Jiffies won't do: they stand still if this CPU keeps them and has interrupts off. */
	ktime_t deadline = ktime_add_ms(ktime_get(), MSEC_PER_SEC *
					min_t(u32, rcfw->rdev->caps.timeout_s, ATOMIC_TIMEOUT_S));

	while (!try_wait_for_completion(&slot->done) && ktime_before(ktime_get(), deadline)) {
		udelay(1);
		bnxt_re_creq_poll(rcfw);
	}
}

static void sleep_for_reply(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot,
			    const struct bnxt_re_call *call, unsigned long start)
{
	do {
		bool live = READ_ONCE(rcfw->creq.live);

		if (wait_for_completion_timeout(&slot->done, live ? LOST_IRQ_POLL : 1))
			return;
		if (bnxt_re_creq_poll(rcfw))
			bnxt_re_count(rcfw->rdev, live ? BNXT_RE_COUNT_POLL_IRQ_ON :
						       BNXT_RE_COUNT_POLL_IRQ_OFF);
	} while (!reply_is_overdue(rcfw, slot) && !call_is_out_of_time(rcfw, call, start));
}

static struct bnxt_re_mem *get_response_buffer(struct bnxt_re_rcfw *rcfw, size_t size)
{
	struct bnxt_re_mem *resp;

	scoped_guard(spinlock_irqsave, &rcfw->creq.lock) {
		resp = list_first_entry_or_null(&rcfw->spare_resps, struct bnxt_re_mem, node);
		if (resp)
			list_del(&resp->node);
	}
	if (!resp)
		return bnxt_re_mem_alloc(rcfw->rdev, BNXT_RE_PAGE_SIZE, BNXT_RE_MEM_CONTIGUOUS);
	/* Older firmware gives shorter responses, and the rest must read as 0. */
	memset(bnxt_re_buf_at(&resp->data, 0), 0, size);
	return resp;
}

static int check_sendable(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	enum bnxt_re_dev_state state = rcfw->rdev->state;

	if (call->insistent)
		return state < BNXT_RE_CLOSED ? 0 : -ENODEV;
	if (state > (call->destroys ? BNXT_RE_DESTROY_ONLY : BNXT_RE_LIVE))
		return -ENODEV;
	/*
	 * While firmware may be dead, callers that hold shared locks fail at once. Each wait would
	 * be short, but one after another would keep the lock for long.
	 */
	if (rcfw->in_doubt && call_is_hurried(rcfw, call))
		return -EAGAIN;
	return call->ticket && !bnxt_re_leftover_may_retry(rcfw, call->ticket) ? -EAGAIN : 0;
}

/* Returns NULL if no slot is free. */
static struct bnxt_re_cmd_slot *try_post_command(struct bnxt_re_rcfw *rcfw,
						 struct bnxt_re_call *call,
						 struct bnxt_re_mem *resp)
{
	int err = 0;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (unlikely(rcfw->rdev->state != BNXT_RE_LIVE || rcfw->in_doubt || call->ticket))
		err = check_sendable(rcfw, call);
	return err ? ERR_PTR(err) : bnxt_re_slot_post(rcfw, call, resp);
}

/* Slots run out only through lost replies, and such a slot is reusable after the grace time. */
static struct bnxt_re_cmd_slot *wait_for_slot(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
					      struct bnxt_re_mem *resp, unsigned long start)
{
	unsigned long deadline = jiffies + bnxt_re_grace_time(rcfw);
	struct bnxt_re_cmd_slot *slot = NULL;

	bnxt_re_count(rcfw->rdev, BNXT_RE_COUNT_CMDQ_FULL);
	while (!slot && !call->atomic && time_before(jiffies, deadline) &&
	       !call_is_out_of_time(rcfw, call, start)) {
		msleep(SLOT_POLL_MS);
		slot = try_post_command(rcfw, call, resp);
	}
	return slot ?: ERR_PTR(-EAGAIN);
}

/* Sends a command and waits. Returns 0 for any reply, whatever its status. */
static int send_and_wait(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call, unsigned long start)
{
	struct bnxt_re_mem *resp = NULL;
	struct bnxt_re_cmd_slot *slot;

	if (call->resp) {
		resp = get_response_buffer(rcfw, call->resp_size);
		if (!resp)
			return -ENOMEM;
	}
	slot = try_post_command(rcfw, call, resp) ?: wait_for_slot(rcfw, call, resp, start);
	if (IS_ERR(slot)) {
		/* Keep the buffer: firmware may still write to it for an earlier, lost command. */
		if (resp) {
			guard(spinlock_irqsave)(&rcfw->creq.lock);
			list_add(&resp->node, &rcfw->spare_resps);
		}
		return PTR_ERR(slot);
	}

	if (call->atomic)
		spin_for_reply(rcfw, slot);
	else
		sleep_for_reply(rcfw, slot, call, start);
	return bnxt_re_slot_collect(rcfw, slot, call) ? 0 : -ETIMEDOUT;
}

/* send_and_wait() with a tracepoint. The clock is read only while that is enabled. */
static int send_and_wait_traced(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
				unsigned long start)
{
	u64 start_ns = trace_bnxt_re_cmd_enabled() ? ktime_get_ns() : 0;
	int err = send_and_wait(rcfw, call, start);

	if (start_ns)
		trace_bnxt_re_cmd(rcfw->rdev->dev, bnxt_re_call_header(call)->opcode,
				  err ? 0 : call->reply.status, err, ktime_get_ns() - start_ns);
	return err;
}

/*
 * Waits until fewer than MAX_SLEEPERS commands are in flight. Each of those ends or times out, so
 * even the wait without a timeout is bounded.
 */
static int limit_commands_in_flight(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	if (likely(!down_trylock(&rcfw->sleepers)))
		return 0;
	if (!call_is_hurried(rcfw, call)) {
		down(&rcfw->sleepers);
		return 0;
	}
	if (!READ_ONCE(rcfw->in_doubt) && !down_timeout(&rcfw->sleepers, BNXT_RE_BRIEF_WAIT))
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

	if (call->may_refuse)
		return statuses[known].err;
	bnxt_re_count(rcfw->rdev, BNXT_RE_COUNT_CMD_FAILED);
	if (!call->quiet)
		bnxt_re_err(rcfw->rdev, "firmware refused %s: %s (status %u)\n", name_of_call(call),
			    statuses[known].text, status);
	return statuses[known].err;
}

static void report_timeout(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_call *call)
{
	if (bnxt_re_dev_dead(rcfw->rdev))
		return;
	bnxt_re_count(rcfw->rdev, BNXT_RE_COUNT_CMD_TIMEOUT);
	bnxt_re_err(rcfw->rdev, "firmware didn't answer %s in time\n", name_of_call(call));
}

/* A queue whose ID is out of range may exist in firmware, but can't be used or destroyed. */
static int check_new_id(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call)
{
	u32 id = le32_to_cpu(call->reply.id);

	if (id <= MAX_QUEUE_ID || (call->undo != BNXT_RE_OP_DESTROY_QP &&
				   call->undo != BNXT_RE_OP_DESTROY_CQ &&
				   call->undo != BNXT_RE_OP_DESTROY_SRQ))
		return 0;
	bnxt_re_err(rcfw->rdev, "firmware answered %s with the impossible ID %#x\n",
		    name_of_call(call), id);
	call->ticket = bnxt_re_leftover_unnamed(rcfw->rdev);
	return -EPROTO;
}

/**
 * bnxt_re_exec() - Have firmware carry out a command
 * @rdev: the device
 * @call: the command, and where to put the reply
 *
 * Return: 0 on success, or -ETIMEDOUT if the command was sent and nobody knows
 * what became of it. With any other error it had no effect, except for -EPROTO: a create was
 * answered with an impossible ID, and @call->ticket stands for the object.
 */
int bnxt_re_exec(struct bnxt_re_dev *rdev, struct bnxt_re_call *call)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	unsigned long start = jiffies;
	int err;

	err = call->atomic ? 0 : limit_commands_in_flight(rcfw, call);
	if (err)
		return err;
	err = send_and_wait_traced(rcfw, call, start);
	if (!call->atomic)
		up(&rcfw->sleepers);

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
int bnxt_re_exec_retry(struct bnxt_re_dev *rdev, struct bnxt_re_call *call)
{
	int err = bnxt_re_exec(rdev, call);

	return err && !bnxt_re_cmd_unsure(err) ? bnxt_re_exec(rdev, call) : err;
}

/* Like bnxt_re_exec(), for a command that creates an object. Fills in @made even on an error. */
int bnxt_re_exec_create(struct bnxt_re_dev *rdev, struct bnxt_re_call *call,
			struct bnxt_re_created *made)
{
	int err = bnxt_re_exec(rdev, call);

	made->id = le32_to_cpu(call->reply.id);
	made->ticket = call->ticket;
	return err;
}

int bnxt_re_exec_query(struct bnxt_re_dev *rdev, enum bnxt_re_opcode opcode, u32 id,
		       void *resp, size_t size)
{
	struct bnxt_re_cmd_id cmd = { .hdr.opcode = opcode, .id = cpu_to_le32(id) };

	return bnxt_re_exec(rdev, &BNXT_RE_CALL(cmd, .resp = resp, .resp_size = size));
}

/* The channel's lock guards the device's state, so this comes before any bnxt_re_dev_degrade(). */
int bnxt_re_rcfw_alloc(struct bnxt_re_dev *rdev, bnxt_re_event_fn event)
{
	struct bnxt_re_rcfw *rcfw = kzalloc_obj(*rcfw);

	if (!rcfw)
		return -ENOMEM;
	rcfw->rdev = rdev;
	rcfw->event = event;
	rcfw->last_reply = jiffies;
	spin_lock_init(&rcfw->creq.lock);
	INIT_LIST_HEAD(&rcfw->free_slots);
	INIT_LIST_HEAD(&rcfw->waiting);
	INIT_LIST_HEAD(&rcfw->abandoned);
	INIT_LIST_HEAD(&rcfw->spare_resps);
	sema_init(&rcfw->sleepers, MAX_SLEEPERS);
	INIT_WORK(&rcfw->health_work, bnxt_re_health_work);
	bnxt_re_leftovers_init(rcfw);
	rdev->rcfw = rcfw;
	return 0;
}

void bnxt_re_rcfw_free(struct bnxt_re_dev *rdev)
{
	kfree(rdev->rcfw);
}

static void free_ring_and_slots(struct bnxt_re_rcfw *rcfw)
{
	bool in_use = rcfw->initialized || rcfw->read != rcfw->prod;

	bnxt_re_slots_free(rcfw);
	bnxt_re_mem_put(rcfw->rdev, rcfw->ring, in_use ? BNXT_RE_UNTIL_STOP : BNXT_RE_UNUSED);
}

static void announce_ring(struct bnxt_re_rcfw *rcfw)
{
	void __iomem *bar = rcfw->rdev->func->en.regs;

	guard(spinlock_irqsave)(&rcfw->creq.lock);
	if (bnxt_re_dev_closed(rcfw->rdev))
		return;
	writel(lower_32_bits(rcfw->ring->root), bar + BNXT_RE_MBOX_RING_LO);
	writel(upper_32_bits(rcfw->ring->root), bar + BNXT_RE_MBOX_RING_HI);
	writel(FIELD_PREP(BNXT_RE_MBOX_SLOTS, BNXT_RE_CMDQ_UNITS) |
	       FIELD_PREP(BNXT_RE_MBOX_CREQ, rcfw->creq.id), bar + BNXT_RE_MBOX_CONFIG);
	writel(0, bar + BNXT_RE_MBOX_PROD);
	rcfw->ready = true;
}

int bnxt_re_rcfw_open(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;
	int err;

	rcfw->ring = bnxt_re_mem_alloc(rdev, BNXT_RE_CMDQ_UNITS * BNXT_RE_CMD_UNIT,
				       BNXT_RE_MEM_CONTIGUOUS);
	if (!rcfw->ring)
		return -ENOMEM;
	err = bnxt_re_slots_alloc(rcfw) ?: bnxt_re_creq_create(rcfw);
	if (err)
		free_ring_and_slots(rcfw);
	else
		announce_ring(rcfw);
	return err;
}

void bnxt_re_rcfw_close(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_rcfw *rcfw = rdev->rcfw;

	bnxt_re_dev_degrade(rdev, BNXT_RE_CLOSED, NULL);
	bnxt_re_leftovers_close(rdev);
	disable_work_sync(&rcfw->health_work);
	bnxt_re_evq_destroy(&rcfw->creq);
	free_ring_and_slots(rcfw);
}
