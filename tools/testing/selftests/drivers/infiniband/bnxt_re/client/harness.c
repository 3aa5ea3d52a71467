// SPDX-License-Identifier: GPL-2.0
/* Runs one case: its verdict, waits, clean-up and commands. */

#include "verbs.h"

#define FIRST_NAP_US	100
#define LONGEST_NAP_US	5000
#define SETTLE_US	100000

struct action {
	struct action *next;
	void (*release_fn)(void *object);
	void *object;
};

enum { STAGE_QPS, STAGE_REST, STAGES };

static const struct test_case *const shared_cases[] = {
	transfer_cases, datagram_cases, queue_cases, error_cases, srq_cases, attribute_cases,
	disruption_cases, limit_cases, gid_cases, qp1_cases, NULL
};

struct job job;

static struct {
	struct action *actions[STAGES];
	struct message verdict;
	struct reply reply;
	bool awaiting_reply;
	bool cleaning;
} state;

static __printf(2, 0) void say(enum message_type type, const char *fmt, va_list args)
{
	struct message message = { .type = type };

	vsnprintf(message.text, sizeof(message.text), fmt, args);
	send_message(&message);
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(MSG_NOTE, fmt, args);
	va_end(args);
}

static void run_action(struct action **link)
{
	struct action action = **link;

	host_free(*link);
	*link = action.next;
	action.release_fn(action.object);
}

static void finish_case(void)
{
	int stage;

	state.cleaning = true;
	if (state.awaiting_reply)
		shell_wait();
	for (stage = 0; stage < STAGES; stage++)
		while (state.actions[stage])
			run_action(&state.actions[stage]);
	send_message(&state.verdict);
	leave_case();
}

void conclude(enum message_type verdict, const char *fmt, ...)
{
	va_list args;

	/* The first failure explains the rest. */
	if (state.verdict.type != MSG_FAIL) {
		state.verdict.type = verdict;
		va_start(args, fmt);
		vsnprintf(state.verdict.text, sizeof(state.verdict.text), fmt, args);
		va_end(args);
	}
	if (!state.cleaning)
		finish_case();
}

void __require_eq(s64 actual, s64 expected, const char *what, const char *func, int line)
{
	if (actual != expected)
		conclude(MSG_FAIL, "%s:%d: %s is %lld (%#llx), expected %lld (%#llx)", func, line,
			 what, actual, actual, expected, expected);
}

void stock_cannot(const char *reason)
{
	if (job.stock)
		skip("stock driver: %s", reason);
}

void old_stock_cannot(const char *reason)
{
	if (job.old_kernel)
		stock_cannot(reason);
}

void need_model(void)
{
	if (!job.model)
		skip("needs the adapter model");
}

/* Sleep a little longer than last time. Returns false once the wait has been too long. */
bool nap(struct waiter *waiter)
{
	if (!waiter->nap_us) {
		waiter->deadline_ms = now_ms() + job.patience_ms;
		waiter->nap_us = FIRST_NAP_US;
	}
	if (now_ms() > waiter->deadline_ms)
		return false;
	sleep_us(waiter->nap_us);
	if (waiter->nap_us < LONGEST_NAP_US)
		waiter->nap_us *= 2;
	return true;
}

/* Give something that must not happen the time to. A slow host can only hide a fault here. */
void settle(void)
{
	sleep_us(SETTLE_US);
}

static void add_action(int stage, void (*release_fn)(void *), void *object)
{
	struct action *action = host_alloc(sizeof(*action));

	if (!action) {
		release_fn(object);
		fail("out of memory");
		return;
	}
	*action = (struct action){ state.actions[stage], release_fn, object };
	state.actions[stage] = action;
}

void defer(void (*release_fn)(void *), void *object)
{
	add_action(STAGE_REST, release_fn, object);
}

void defer_qp(void (*release_fn)(void *), void *object)
{
	add_action(STAGE_QPS, release_fn, object);
}

/* Do now what was last deferred for this object. */
void release(void *object)
{
	struct action **link;
	int stage;

	for (stage = 0; stage < STAGES; stage++)
		for (link = &state.actions[stage]; *link; link = &(*link)->next)
			if ((*link)->object == object) {
				run_action(link);
				return;
			}
	fail("nothing was deferred for this object");
}

void *zalloc(size_t size)
{
	void *memory = host_alloc(size);

	require(memory, "out of memory");
	defer(host_free, memory);
	return memory;
}

void shell_start(const char *fmt, ...)
{
	va_list args;

	state.awaiting_reply = true;
	va_start(args, fmt);
	say(MSG_SHELL, fmt, args);
	va_end(args);
}

bool shell_done(void)
{
	if (state.awaiting_reply && receive_reply(&state.reply))
		state.awaiting_reply = false;
	return !state.awaiting_reply;
}

/* Returns the number that the command printed, if any. */
s64 shell_wait(void)
{
	struct waiter waiter = {};

	while (!shell_done())
		if (!nap(&waiter)) {
			state.awaiting_reply = false;
			fail("a command did not end");
		}
	require(!state.reply.status, "a command failed with status %lld", state.reply.status);
	return state.reply.value;
}

static void visit_case(const struct test_case *test)
{
	struct message message = { .type = MSG_CASE, .set = test->set };

	if (!job.name[0]) {
		snprintf(message.text, sizeof(message.text), "%s", test->name);
		send_message(&message);
	} else if (!strcmp(job.name, test->name)) {
		open_sides();
		test->run();
		verify_memory();
		finish_case();
	}
}

static void visit_cases(const struct test_case *const *lists)
{
	const struct test_case *test;

	for (; *lists; lists++)
		for (test = *lists; test->name; test++)
			visit_case(test);
}

/* Ends in leave_case(). */
void run_job(void)
{
	memset(&state, 0, sizeof(state));
	state.verdict.type = MSG_PASS;
	visit_cases(shared_cases);
	visit_cases(own_cases);
	require(!job.name[0], "no such case");
	finish_case();
}
