/* SPDX-License-Identifier: GPL-2.0 */
/* Reports of broken rules, and the trace of what the device saw */
#ifndef SIM_CHECK_H
#define SIM_CHECK_H

#include "nic.h"

/*
 * Report that the guest broke the rule @name, which fails the run unless --stock
 * is given and check.c lists a waiver by that name. The caller carries on as
 * hardware plausibly would.
 */
void violation(struct nic *nic, const char *name, const char *fmt, ...) G_GNUC_PRINTF(3, 4);

/* Evaluates to @ok, and reports a violation if that is false. */
#define check(nic, ok, name, ...) ((ok) ? true : (violation(nic, name, __VA_ARGS__), false))

/* Whether --stock was given */
bool stock_driver(void);

bool tracing(void);

/* Write one line, to which the adapter's name and the newline are added. */
void trace(struct nic *nic, const char *fmt, ...) G_GNUC_PRINTF(2, 3);

bool check_init(bool stock, const char *trace_path, GError **error);
void check_free(void);
unsigned int check_violations(void);

#endif
