// SPDX-License-Identifier: GPL-2.0
/*
 * A request is one line, "TAG DEV NAME ARG...". Each line of the reply starts
 * with the same tag and then "out", "err" or, in the last, "exit". The tag keeps
 * a reply whose caller was killed from the next caller.
 *
 * After the word "," comes another "DEV NAME ARG...". The first to fail ends them.
 */
#include <inttypes.h>

#include "control.h"
#include "dcb.h"
#include "doorbell.h"
#include "health.h"
#include "help.h"
#include "hwrm.h"
#include "plan.h"
#include "roce_hooks.h"
#include "server.h"
#include "stat_ctx.h"
#include "vfio_user.h"
#include "wire.h"

#define MAX_REQUEST	65536

static struct server server;
static struct nic **adapters;
static GString *input;

bool control_number(const char *word, uint64_t max, uint64_t *value)
{
	bool hex = g_str_has_prefix(word, "0x");

	return g_ascii_string_to_unsigned(word + (hex ? 2 : 0), hex ? 16 : 10, 0, max, value, NULL);
}

void control_stat(GString *out, const char *name, uint64_t value)
{
	g_string_append_printf(out, "%s %" PRIu64 "\n", name, value);
}

static bool pick_stat(const char *all, const char *name, GString *out)
{
	g_autofree char *key = g_strdup_printf("\n%s ", name);
	const char *line = strstr(all, key);

	if (!line) {
		g_string_printf(out, "no figure '%s'", name);
		return false;
	}
	g_string_append_len(out, line + 1, strchr(line + 1, '\n') - line);
	return true;
}

static bool run_stats(struct nic *nic, int argc, char **argv, GString *out)
{
	g_autoptr(GString) all = g_string_new("\n");

	nic_stats(nic, argc ? all : out);
	for (int i = 0; i < argc; i++)
		if (!pick_stat(all->str, argv[i], out))
			return false;
	return true;
}

static const struct control_command own_commands[] = {
	{ "stats", "[NAME...]", run_stats },
	{}
};

static const struct control_command *const tables[] = {
	own_commands, roce_commands, hwrm_commands, wire_commands, health_commands,
	stat_ctx_commands, doorbell_commands, dcb_commands, plan_commands, settings_commands,
};

static const struct control_command *find_command(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const struct control_command *cmd = tables[i]; cmd->name; cmd++)
			if (g_str_equal(cmd->name, name))
				return cmd;
	return NULL;
}

static void append_usage(GString *out, const struct control_command *cmd)
{
	g_string_append_printf(out, "nicctl DEV %s%s%s\n", cmd->name, *cmd->usage ? " " : "",
			       cmd->usage);
}

static void list_commands(GString *out)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const struct control_command *cmd = tables[i]; cmd->name; cmd++)
			append_usage(out, cmd);
	g_string_append(out, "DEV is bnxt_re0, bnxt_re1, eth0 or eth1, or a PCI address.\n"
			"A second port is bnxt_re2 or eth2. A renamed interface will do too.\n"
			"After the word ',' another DEV and command may follow.\n");
}

static struct nic *find_adapter(const char *name)
{
	static const char *const names[NIC_MAX][6] = {
		{ "bnxt_re0", "eth0", "nic0", "0000:01:00.0", "bnxt_re_bond0" },
		{ "bnxt_re1", "eth1", "nic1", "0000:02:00.0" },
		{ "bnxt_re2", "eth2", "nic2", "0000:01:00.1" },
	};

	for (unsigned int i = 0; adapters[i]; i++)
		if (g_strv_contains(names[i], name))
			return adapters[i];
	return NULL;
}

static bool execute(int argc, char **argv, GString *out)
{
	const struct control_command *cmd;
	struct nic *nic;

	if (argc < 2) {
		static const char *const help[] = { "help", "--help", "-h", NULL };

		list_commands(out);
		if (!argc || !g_strv_contains(help, argv[0]))
			return false;
		g_string_append(out, help_text);
		return true;
	}

	nic = find_adapter(argv[0]);
	cmd = find_command(argv[1]);
	if (!nic || !cmd) {
		g_string_printf(out, "unknown %s '%s'; try nicctl --help",
				nic ? "command" : "device", argv[nic ? 1 : 0]);
		return false;
	}

	if (cmd->run(nic, argc - 2, argv + 2, out))
		return true;
	if (!out->len) {
		g_string_assign(out, "usage: ");
		append_usage(out, cmd);
	}
	return false;
}

/* Run the command that @words starts with. Returns its length, or -1 if it failed. */
static int run_one(const char *tag, char **words, GString *reply)
{
	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char **argv = NULL;
	g_auto(GStrv) lines = NULL;
	int argc = 0;
	bool ok;

	while (words[argc] && !g_str_equal(words[argc], ","))
		argc++;
	argv = g_memdup2(words, (argc + 1) * sizeof(*words));
	argv[argc] = NULL;
	ok = execute(argc, argv, out);

	lines = g_strsplit(g_strchomp(out->str), "\n", 0);
	for (char **line = lines; *line; line++)
		g_string_append_printf(reply, "%s %s %s\n", tag, ok ? "out" : "err", *line);
	return ok ? argc : -1;
}

static bool answer(const char *request)
{
	g_auto(GStrv) words = g_strsplit(request, " ", 0);
	g_autoptr(GString) reply = g_string_new(NULL);
	char **next = words;
	int used;

	if (!words[0])
		return true;

	/* What the guest wrote before it asked comes first, though by other sockets. */
	for (unsigned int i = 0; adapters[i]; i++)
		vfio_flush(adapters[i]);
	do {
		used = run_one(words[0], next + 1, reply);
		next += used + 1;
	} while (used >= 0 && *next);

	g_string_append_printf(reply, "%s exit %d\n", words[0], used < 0);
	return server_send(&server, reply->str, reply->len);
}

static bool on_readable(struct server *unused)
{
	bool alive = server_receive(&server, input);
	char *end;

	while (alive && (end = memchr(input->str, '\n', input->len))) {
		*end = '\0';
		alive = answer(input->str);
		g_string_erase(input, 0, end + 1 - input->str);
	}
	if (!alive || input->len > MAX_REQUEST)
		g_string_truncate(input, 0);
	return alive;
}

bool control_listen(const char *path, struct nic **nics, GError **error)
{
	adapters = nics;
	input = g_string_new(NULL);
	return server_listen(&server, path, on_readable, error);
}

void control_free(void)
{
	server_close(&server);
	g_string_free(input, TRUE);
}
