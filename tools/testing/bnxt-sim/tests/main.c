// SPDX-License-Identifier: GPL-2.0
/* Run each topic's steps and cases, then look for checks that no case has fired. Prints KTAP. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"
#include "steps.h"

struct driver driver;

static const struct topic *const topics[] = {
	&bus_topic, &ring_topic, &ethernet_topic, &firmware_topic, &mailbox_topic,
	&congestion_topic, &address_topic, &key_topic, &cq_topic, &srq_topic, &qp_topic,
	&wqe_topic, &qp1_topic, &dcb_topic, &qp_stats_topic, &lag_topic,
};

static char *socket_dir;
static unsigned int results;
static bool failed;

static void print_result(bool ok, const char *subject, const char *claim)
{
	printf("%sok %u %s: %s\n", ok ? "" : "not ", ++results, subject, claim);
	failed |= !ok;
}

static void print_log(void)
{
	g_auto(GStrv) lines = g_strsplit(host.log->len ? host.log->str : "no violation", "\n", 0);

	for (char **line = lines; *line && **line; line++)
		printf("# %s %s: %s\n", host.nic->chip->name, host_is(VF) ? "VF" : "PF", *line);
}

/* Whether the log is one line, which reports "NAME" or "NAME: WORDS" */
static bool log_is(const char *violation)
{
	g_auto(GStrv) parts = g_strsplit(violation, ": ", 2);
	g_autofree char *start = g_strdup_printf("violation: %s: %s: ", parts[0], host.nic->name);
	const char *log = host.log->str;

	return check_violations() == 1 && g_str_has_prefix(log, start) &&
	       strstr(log + strlen(start), parts[1] ?: "");
}

static bool run_case(const struct step *steps, const struct test_case *test)
{
	host_walk(steps, test->place ?: test->run);
	if (host.log->len)
		return false;
	host.edits = test->edits;
	test->run();
	return log_is(test->violation);
}

static bool run_steps(const struct step *steps)
{
	host_walk(steps, NULL);
	return !host.log->len;
}

/* Without a case, the steps are all taken correctly. */
static bool run_on(unsigned int functions, const struct step *steps, const struct test_case *test)
{
	bool all_ok = functions & ALL;

	for (unsigned int function = 1; function & ALL; function <<= 1) {
		if (!(function & functions))
			continue;
		host_start(function, socket_dir);
		if (!(test ? run_case(steps, test) : run_steps(steps))) {
			print_log();
			all_ok = false;
		}
		host_stop();
	}
	return all_ok;
}

static void run_topic(const struct topic *topic)
{
	print_result(run_on(ALL, topic->steps, NULL), topic->name, "correct steps break no rule");

	for (const struct test_case *test = topic->cases; test->run; test++) {
		g_autofree char *text = g_strdup(test->text);

		print_result(run_on(test->functions, topic->steps, test), test->violation,
			     g_strchomp(text));
	}
}

static void check_completeness(void)
{
	size_t count = __stop_check_sites - __start_check_sites, fired = 0;

	for (const struct check_site *site = __start_check_sites; site < __stop_check_sites; site++)
		if (site->reports)
			fired++;
		else
			printf("# %s:%u: no case fires this check; see tests/case.h\n", site->file,
			       site->line);
	printf("# %zu of %zu checks fired\n", fired, count);
	print_result(fired == count, "completeness", "every check has a case");
}

static unsigned int count_results(void)
{
	unsigned int count = G_N_ELEMENTS(topics) + 1;

	for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
		for (const struct test_case *test = topics[i]->cases; test->run; test++)
			count++;
	return count;
}

int main(void)
{
	socket_dir = g_dir_make_tmp("bnxt-sim-XXXXXX", NULL);
	if (!socket_dir)
		g_error("can't make a directory for the sockets");

	setlinebuf(stdout);
	printf("KTAP version 1\n1..%u\n", count_results());
	for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
		run_topic(topics[i]);
	check_completeness();

	rmdir(socket_dir);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
