/* SPDX-License-Identifier: GPL-2.0 */
/* checked_load: traffic that checks its data, and starts again whenever it is cut off */
#ifndef BNXT_RE_LOAD_H
#define BNXT_RE_LOAD_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a session's process ends. Anything else but SIGKILL is a failure too. */
#define EXIT_WRONG	1
#define EXIT_CUT_OFF	3

struct load {
	const char *name;
	int arguments;
	/* Before the first session */
	void (*prepare)(char **argv);
	/* Runs in a process of its own, which it ends. */
	void (*session)(char **argv);
	/* After the last */
	void (*verify)(char **argv);
};

extern const struct load disk_load, verbs_load;

/* Zeroed memory that all sessions share */
void *lasting(size_t size);
void session_started(void);
/* Counts a round that went well, and leaves the CPU to others for a while. */
void round_done(void);

/* Every word depends on its place and on @stamp, which is also the first. */
void fill(void *data, size_t size, uint64_t stamp);
bool holds(const void *data, size_t size, uint64_t stamp);

#endif
