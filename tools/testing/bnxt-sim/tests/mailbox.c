// SPDX-License-Identifier: GPL-2.0
/* Cases for the framing of RoCE commands, and for several of them at once */
#include "steps.h"

#define MAX_SLEEPING	64

static void post_query(u16 cookie)
{
	struct bnxt_re_cmd_hdr cmd = { BNXT_RE_OP_QUERY_VERSION, .units = 1, .cookie = cookie };

	channel_post(&cmd, sizeof(cmd));
}

static void ping(void)
{
	post_query(0);
	channel_await();
}

static void trigger_again(void)
{
	host_write_register(BNXT_RE_MBOX_TRIGGER, 1);
}

/* Slow firmware answers from a timer, which can't run until a step waits. */
static void fill_mailbox(void)
{
	host.nic->setting[SET_COMMAND_MS] = 1;
	for (u16 cookie = 0; cookie < MAX_SLEEPING; cookie++)
		post_query(cookie);
}

static void post_spinning(void)
{
	post_query(MAX_SLEEPING | BNXT_RE_COOKIE_SPINNING);
}

static void await_all(void)
{
	for (int i = 0; i <= MAX_SLEEPING; i++)
		channel_await();
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ ping, ALL },
	{ trigger_again, ALL },
	{ fill_mailbox, ALL },
	{ post_spinning, ALL },
	{ await_all, ALL },
	{ stop_firmware, ALL },
	{}
};

#define COOKIE(field, value)	CMD_BITS(id, hdr.cookie, BNXT_RE_COOKIE_##field, value)

static const struct test_case cases[] = {
	CASE("command-opcode", ALL, ping, CMD(id, hdr.opcode, 0xff)),
	CASE("command-size: in the ring", ALL, ping, CMD(id, hdr.units, 0)),
	CASE("command-size: in the ring", ALL, ping, CMD(id, hdr.units, 17)),
	CASE("command-size: slots long", ALL, ping, CMD(id, hdr.units, 2)),
	CASE("command-size: slots long", ALL, ping, CMD(id, hdr.opcode, BNXT_RE_OP_DESTROY_QP)),
	CASE("command-reserved", ALL, ping, CMD(id, hdr.flags, 1)),
	CASE("command-cookie: reserved", ALL, ping, CMD(id, hdr.cookie, BIT(13))),
	CASE("mailbox-register: trigger", ALL, trigger_again, WRITE(value, 2)),
	CASE("mailbox-register: write", ALL, trigger_again, WRITE(offset, 0x610)),
	CASE("command-cookie: reused", ALL, post_spinning, COOKIE(ID, 0)),
	CASE("command-depth", ALL, post_spinning, COOKIE(SPINNING, 0)),
	{}
};

const struct topic mailbox_topic = { "mailbox", steps, cases };
