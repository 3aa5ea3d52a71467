// SPDX-License-Identifier: GPL-2.0
/* Plans outlast a reset, so that a test can aim at the commands of a recovery. */
#include "health.h"
#include "plan.h"

#define MAX_DELAY_MS	3600000

static const struct {
	const char *name;
	bool roce_only;
	/* The largest argument, or 0 if it takes none */
	uint32_t max;
} faults[PLAN_KINDS] = {
	[PLAN_FAIL] = { "fail" },
	[PLAN_LOSE] = { "lose" },
	[PLAN_IGNORE] = { "ignore" },
	[PLAN_HANG] = { "hang" },
	[PLAN_RESET] = { "reset" },
	[PLAN_DUPLICATE] = { "duplicate", true },
	[PLAN_DELAY] = { "delay", true, MAX_DELAY_MS },
	[PLAN_TAKEN] = { "taken", true },
	[PLAN_ONES] = { "ones", true },
	[PLAN_ZEROS] = { "zeros", true },
};

static enum plan_kind find_fault(enum channel channel, const char *name)
{
	if (g_str_equal(name, "drop"))
		return channel == CHANNEL_ROCE ? PLAN_LOSE : PLAN_IGNORE;

	for (int fault = PLAN_FAIL; fault < PLAN_KINDS; fault++)
		if (g_str_equal(faults[fault].name, name) &&
		    (channel == CHANNEL_ROCE || !faults[fault].roce_only))
			return fault;
	return PLAN_NONE;
}

/* Takes "@name NUMBER" off the end, if it is there. Returns false for a bad number. */
static bool take_option(int *argc, char **argv, const char *name, uint64_t *value)
{
	if (*argc <= 2 || !g_str_equal(argv[*argc - 2], name))
		return true;
	*argc -= 2;
	return control_number(argv[*argc + 1], UINT32_MAX, value);
}

bool plan_add(struct nic *nic, enum channel channel, int command, int argc, char **argv)
{
	struct plan plan = {
		.channel = channel,
		.command = command,
		.fault = argc ? find_fault(channel, argv[0]) : PLAN_NONE,
	};
	uint32_t max = faults[plan.fault].max;
	uint64_t argument = 0, skip = 0, times = 1;

	if (!take_option(&argc, argv, "times", &times) || !times ||
	    !take_option(&argc, argv, "after", &skip))
		return false;
	if (!plan.fault || argc != (max ? 2 : 1))
		return false;
	if (max && !control_number(argv[1], max, &argument))
		return false;

	plan.skip = skip;
	plan.times = times;
	plan.argument = argument;
	g_queue_push_tail(&nic->plans, g_memdup2(&plan, sizeof(plan)));
	return true;
}

/* The command counts for every plan that names it, and meets the oldest that is due. */
static struct plan take(struct nic *nic, enum channel channel, int command)
{
	struct plan *due = NULL, taken = {};

	for (GList *link = nic->plans.head; link; link = link->next) {
		struct plan *plan = link->data;

		if (plan->channel != channel ||
		    (plan->command != command && plan->command != PLAN_ANY))
			continue;
		if (plan->skip)
			plan->skip--;
		else if (!due)
			due = plan;
	}
	if (due)
		taken = *due;
	if (due && !--due->times) {
		g_queue_remove(&nic->plans, due);
		g_free(due);
	}
	return taken;
}

struct plan plan_meet(struct nic *nic, enum channel channel, int command)
{
	struct plan plan = take(nic, channel, command);

	if (plan.fault == PLAN_HANG)
		health_hang(nic);
	if (plan.fault == PLAN_RESET)
		health_die(nic);
	return plan;
}

void plan_clear(struct nic *nic)
{
	g_queue_clear_full(&nic->plans, g_free);
}

void plan_stats(struct nic *nic, GString *out)
{
	uint64_t pending = 0;

	for (GList *link = nic->plans.head; link; link = link->next)
		pending += ((struct plan *)link->data)->times;
	control_stat(out, "faults_pending", pending);
}

static bool run_clear(struct nic *nic, int argc, char **argv, GString *out)
{
	if (argc)
		return false;

	plan_clear(nic);
	return true;
}

const struct control_command plan_commands[] = {
	{ "clear", "", run_clear },
	{}
};
