// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "check.h"

/* One fault can repeat for every packet; later reports add nothing. */
#define MAX_REPORTS	50
/* The rig looks for this. */
#define REPORT_PREFIX	"violation: "

/* Checks that the stock driver fails. Say beside each what it does wrong. */
static const char *const stock_waivers[] = {
	/* It writes a kernel QP's PSN table at stale indices. */
	"psn-entry",
	/* It cuts the send queue's reserve to 8 bits, and so posts into it. */
	"sq-reserve",
	/* In 6.12, a P7 VF asks for its extended statistics as if it were the PF. */
	"stats-function",
	NULL
};

static unsigned int violations;
static FILE *trace_file;
static bool is_stock;

bool stock_driver(void)
{
	return is_stock;
}

void check_report(struct check_site *site, struct nic *nic, const char *name, const char *fmt, ...)
{
	g_autofree char *detail = NULL;
	va_list args;

	if (is_stock && g_strv_contains(stock_waivers, name))
		return;
	site->reports++;
	if (++violations > MAX_REPORTS)
		return;

	va_start(args, fmt);
	detail = g_strdup_vprintf(fmt, args);
	va_end(args);
	g_printerr(REPORT_PREFIX "%s: %s: %s\n", name, nic->name, detail);
}

unsigned int check_violations(void)
{
	return violations;
}

bool tracing(void)
{
	return trace_file;
}

void trace(struct nic *nic, const char *fmt, ...)
{
	va_list args;

	if (!trace_file)
		return;

	fprintf(trace_file, "%s ", nic->name);
	va_start(args, fmt);
	vfprintf(trace_file, fmt, args);
	va_end(args);
	fputc('\n', trace_file);
}

bool check_init(bool stock, const char *trace_path, GError **error)
{
	is_stock = stock;
	violations = 0;
	if (!trace_path)
		return true;

	trace_file = fopen(trace_path, "we");
	if (!trace_file) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "%s: %s",
			    trace_path, g_strerror(errno));
		return false;
	}
	setlinebuf(trace_file);
	return true;
}

void check_free(void)
{
	g_clear_pointer(&trace_file, fclose);
	if (violations > MAX_REPORTS)
		g_printerr("bnxt-sim: %u more violations\n", violations - MAX_REPORTS);
}
