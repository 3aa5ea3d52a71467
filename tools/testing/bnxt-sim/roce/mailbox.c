// SPDX-License-Identifier: GPL-2.0
/* The command ring, the replies on the CREQ, and the faults that a test puts between them */
#include "command.h"
#include "cq.h"
#include "ring.h"

#define MAX_SLEEPING_COMMANDS	64
/* A reply is held back this long at most, so that a later one can overtake it. */
#define REORDER_MS		1

struct mailbox {
	u64 ring;
	u32 config;
	u32 producer;
	u16 consumer;
	bool configured;
	bool started;
	/* When slow firmware will be through with the commands that it has, in milliseconds */
	int64_t busy_until;
	/* Commands whose reply is still to come */
	GQueue owed;
};

static u32 creq(const struct mailbox *box)
{
	return FIELD_GET(BNXT_RE_MBOX_CREQ, box->config);
}

void mailbox_event(struct roce *roce, const struct bnxt_re_creqe *event)
{
	if (roce->mailbox->configured && !roce->nic->fw_silent)
		ring_notify(roce->nic, creq(roce->mailbox), event);
}

static void command_free(void *data)
{
	struct command *cmd = data;

	g_clear_handle_id(&cmd->timer, g_source_remove);
	g_free(cmd);
}

static void reply(struct command *cmd)
{
	struct roce *roce = cmd->roce;

	if (cmd->fault != PLAN_LOSE && cmd->fault != PLAN_IGNORE)
		mailbox_event(roce, &cmd->reply);
	if (cmd->fault == PLAN_DUPLICATE)
		mailbox_event(roce, &cmd->reply);
	if (cmd->has_straggler)
		ring_notify(roce->nic, cmd->straggler_ring, &cmd->straggler);
	if (cmd->last_word.type)
		mailbox_event(roce, &cmd->last_word);
	if (g_queue_peek_head(&roce->mailbox->owed) != cmd)
		tally(roce, overtaking_replies)++;
	g_queue_remove(&roce->mailbox->owed, cmd);
	command_free(cmd);
}

static void finish_late(void *data)
{
	struct command *cmd = data;

	cmd->timer = 0;
	if (!cmd->executed && !cmd->roce->nic->fw_silent)
		command_execute(cmd);
	reply(cmd);
}

static void check_cookie(struct command *cmd)
{
	struct nic *nic = cmd->roce->nic;
	u16 cookie = cmd->hdr.cookie;
	unsigned int sleeping = 0;

	check(nic, !(cookie & ~(BNXT_RE_COOKIE_ID | BNXT_RE_COOKIE_SPINNING)), "command-cookie",
	      "cookie %#x has reserved bits", cookie);
	for (GList *link = cmd->roce->mailbox->owed.head; link; link = link->next) {
		struct command *other = link->data;

		check(nic, (other->hdr.cookie ^ cookie) & BNXT_RE_COOKIE_ID, "command-cookie",
		      "cookie %#x is reused while its reply is owed", cookie);
		/* The caller of a delayed command may have given up. */
		if (!(other->hdr.cookie & BNXT_RE_COOKIE_SPINNING) && other->executed)
			sleeping++;
	}
	check(nic, cookie & BNXT_RE_COOKIE_SPINNING || sleeping < MAX_SLEEPING_COMMANDS,
	      "command-depth", "more than %d sleeping commands at once", MAX_SLEEPING_COMMANDS);
}

static u32 hold_ms(struct roce *roce)
{
	u32 jitter = roce->nic->setting[SET_REPLY_JITTER];
	u32 each = roce->nic->setting[SET_COMMAND_MS];
	struct mailbox *box = roce->mailbox;

	if (each) {
		int64_t now = g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;

		box->busy_until = MAX(box->busy_until, now) + each;
		return box->busy_until - now;
	}
	if (jitter)
		return g_rand_int_range(roce->nic->rand, 0, jitter + 1);
	return one_in(roce, 8) ? REORDER_MS : 0;
}

static void submit(struct command *cmd)
{
	struct roce *roce = cmd->roce;
	struct mailbox *box = roce->mailbox;
	struct plan plan;
	u32 hold;

	check_cookie(cmd);
	roce->counters.commands[cmd->hdr.opcode]++;
	tally(roce, fw_commands)++;

	plan = plan_meet(roce->nic, CHANNEL_ROCE, cmd->hdr.opcode);
	if (plan.fault == PLAN_HANG || plan.fault == PLAN_RESET) {
		command_free(cmd);
		return;
	}
	cmd->fault = plan.fault;
	g_queue_push_tail(&box->owed, cmd);
	if (cmd->fault == PLAN_DELAY) {
		/* The driver may give up and go on before it has been carried out. */
		command_excuse_driver(cmd);
		cmd->timer = g_timeout_add_once(plan.argument, finish_late, cmd);
		return;
	}
	command_execute(cmd);
	hold = hold_ms(roce);
	if (hold)
		cmd->timer = g_timeout_add_once(hold, finish_late, cmd);
	else
		reply(cmd);
}

static void read_slots(struct roce *roce, u8 *buf, u32 count)
{
	struct mailbox *box = roce->mailbox;

	for (u32 i = 0; i < count; i++) {
		u32 slot = (box->consumer + i) % BNXT_RE_CMDQ_UNITS;

		dma_read(roce->nic, box->ring + slot * BNXT_RE_CMD_UNIT, buf + i * BNXT_RE_CMD_UNIT,
			 BNXT_RE_CMD_UNIT, "command ring");
	}
}

static void unwrap(struct command *cmd)
{
	memcpy(&cmd->tlv, cmd->bytes, sizeof(cmd->tlv));
	memset(cmd->bytes, 0, sizeof(cmd->bytes));
	cmd->modify_cc = cmd->tlv.base;
}

static struct command *fetch(struct roce *roce, u16 waiting)
{
	g_autofree struct command *cmd = g_new0(struct command, 1);
	struct bnxt_re_tlv first;
	u32 units;

	read_slots(roce, cmd->bytes, 1);
	memcpy(&first, cmd->bytes, sizeof(first));
	cmd->roce = roce;
	cmd->wrapped = first.marker == BNXT_RE_TLV_MARKER;
	units = cmd->wrapped ? first.units : cmd->hdr.units;
	cmd->length = units * BNXT_RE_CMD_UNIT;
	if (!check(roce->nic, units && units <= waiting && cmd->length <= COMMAND_MAX_BYTES,
		   "command-size", "a command of %u slots, with %u in the ring", units, waiting))
		return NULL;

	read_slots(roce, cmd->bytes, units);
	roce->mailbox->consumer += units;
	if (cmd->wrapped)
		unwrap(cmd);
	return g_steal_pointer(&cmd);
}

static void restart(struct roce *roce)
{
	struct mailbox *box = roce->mailbox;

	/* Nothing shows that this stops what was running, so it doesn't. */
	check(roce->nic, !roce->initialized || roce->excused, "teardown-order",
	      "the mailbox was restarted without DEINITIALIZE_FW");
	g_queue_clear_full(&box->owed, command_free);
	memcpy(roce->cap, roce->nic->setting, sizeof(roce->cap));
	box->consumer = 0;
	box->started = true;
}

static void trigger(struct roce *roce)
{
	struct mailbox *box = roce->mailbox;
	u16 producer = box->producer, waiting;
	struct nic *nic = roce->nic;
	bool first = box->producer & BNXT_RE_MBOX_PROD_RESTART;

	/* A driver that hasn't yet noticed a reset still sends commands. */
	if (nic->fw_silent || !box->configured)
		return;
	if (!check(nic, first != box->started, "mailbox-restart",
		   "the first producer index, and no other, must have the restart bit"))
		return;
	if (first)
		restart(roce);
	box->producer &= ~BNXT_RE_MBOX_PROD_RESTART;

	while (!nic->fw_silent && box->configured && (waiting = producer - box->consumer)) {
		struct command *cmd = NULL;

		if (check(nic, waiting < BNXT_RE_CMDQ_UNITS, "mailbox-producer",
			  "producer %#x with the consumer at %#x", producer, box->consumer))
			cmd = fetch(roce, waiting);
		if (!cmd) {
			box->consumer = producer;
			return;
		}
		submit(cmd);
	}
}

static void configure(struct roce *roce, u32 config)
{
	struct mailbox *box = roce->mailbox;

	box->config = config;
	box->started = false;
	box->configured = !roce->nic->fw_silent &&
		check(roce->nic, !FIELD_GET(BNXT_RE_MBOX_LEVELS, config) &&
		      FIELD_GET(BNXT_RE_MBOX_SLOTS, config) == BNXT_RE_CMDQ_UNITS &&
		      ring_is_notifier(roce->nic, creq(box)), "mailbox-setup",
		      "%#x is not one block of %d slots with an existing CREQ", config,
		      BNXT_RE_CMDQ_UNITS);
}

void roce_mailbox_write(struct nic *nic, uint32_t offset, uint32_t value)
{
	struct mailbox *box = nic->roce->mailbox;

	switch (offset) {
	case BNXT_RE_MBOX_RING_LO:
		box->ring = (box->ring & GENMASK_ULL(63, 32)) | value;
		break;
	case BNXT_RE_MBOX_RING_HI:
		box->ring = (u64)value << 32 | (u32)box->ring;
		break;
	case BNXT_RE_MBOX_CONFIG:
		configure(nic->roce, value);
		break;
	case BNXT_RE_MBOX_PROD:
		box->producer = value;
		break;
	case BNXT_RE_MBOX_TRIGGER:
		if (check(nic, value == 1, "mailbox-register", "trigger value %#x", value))
			trigger(nic->roce);
		break;
	default:
		violation(nic, "mailbox-register", "write to %#x", offset);
	}
}

/* Returns whether @ring was the CREQ. */
bool mailbox_ring_freed(struct roce *roce, u32 ring)
{
	struct mailbox *box = roce->mailbox;

	if (!box->configured || ring != creq(box))
		return false;
	mailbox_reset(roce);
	return true;
}

void mailbox_reset(struct roce *roce)
{
	g_queue_clear_full(&roce->mailbox->owed, command_free);
	roce->mailbox->configured = false;
}

void mailbox_init(struct roce *roce)
{
	roce->mailbox = g_new0(struct mailbox, 1);
}

void mailbox_free(struct roce *roce)
{
	mailbox_reset(roce);
	g_free(roce->mailbox);
}

bool mailbox_fault_control(struct nic *nic, int argc, char **argv, GString *out)
{
	if (!argc)
		return false;
	if (!strcmp(argv[0], "any"))
		return plan_add(nic, CHANNEL_ROCE, PLAN_ANY, argc - 1, argv + 1);
	for (int opcode = 1; opcode <= UINT8_MAX; opcode++)
		if (!g_strcmp0(bnxt_re_opcode_name(opcode), argv[0]))
			return plan_add(nic, CHANNEL_ROCE, opcode, argc - 1, argv + 1);

	g_string_printf(out, "no firmware command '%s'", argv[0]);
	return false;
}

/* Entries that are neither a reply nor a completion, and that a driver must step over */
bool mailbox_event_control(struct nic *nic, int argc, char **argv, GString *out)
{
	struct bnxt_re_creqe event = {};
	u64 code;

	if (argc == 1 && !strcmp(argv[0], "doorbell-queue")) {
		cq_doorbell_queue_event(nic->roce);
		return true;
	}
	if (argc == 1 && !strcmp(argv[0], "hwrm")) {
		event.type = BNXT_RE_EVENT_HWRM;
	} else if (argc == 2 && !strcmp(argv[0], "function") &&
		   control_number(argv[1], UINT8_MAX, &code)) {
		event.type = BNXT_RE_EVENT_FUNCTION;
		event.code = code;
	} else {
		return false;
	}
	mailbox_event(nic->roce, &event);
	return true;
}
