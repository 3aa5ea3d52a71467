/* SPDX-License-Identifier: GPL-2.0 */
/* Reports of broken rules, and the trace of what the device saw */
#ifndef SIM_CHECK_H
#define SIM_CHECK_H

#include "nic.h"

/* A call of violation() or check() in the source */
struct check_site {
	const char *file;
	unsigned int line;
	unsigned int reports;
};

/* The linker gathers all sites between these, so that tests/ can insist on a case for each. */
extern struct check_site __start_check_sites[], __stop_check_sites[];

void check_report(struct check_site *site, struct nic *nic, const char *name, const char *fmt, ...)
	G_GNUC_PRINTF(4, 5);

/*
 * Report that the guest broke the rule @name, which fails the run unless --stock
 * is given and check.c lists a waiver by that name. The caller carries on as
 * hardware plausibly would.
 */
#define violation(nic, name, ...) ({							\
	static struct check_site site __attribute__((used, section("check_sites"))) = {	\
		.file = __FILE__, .line = __LINE__					\
	};										\
											\
	check_report(&site, nic, name, __VA_ARGS__);					\
})

/*
 * Evaluates to @ok, and reports a violation if that is false. With ?: in place of the statement,
 * the compiler would drop the site of a check that can never fail, and the tests would miss it.
 */
#define check(nic, ok, name, ...) ({			\
	bool rule_holds = (ok);				\
							\
	if (!rule_holds)				\
		violation(nic, name, __VA_ARGS__);	\
	rule_holds;					\
})

/* Whether --stock was given */
bool stock_driver(void);

bool tracing(void);

/* Write one line, to which the adapter's name and the newline are added. */
void trace(struct nic *nic, const char *fmt, ...) G_GNUC_PRINTF(2, 3);

bool check_init(bool stock, const char *trace_path, GError **error);
void check_free(void);
unsigned int check_violations(void);

#endif
