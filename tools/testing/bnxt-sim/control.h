/* SPDX-License-Identifier: GPL-2.0 */
/* The model's end of nicctl */
#ifndef SIM_CONTROL_H
#define SIM_CONTROL_H

#include "nic.h"

/* "nicctl DEV NAME ARG...". A table of them ends with an empty entry. */
struct control_command {
	const char *name;
	const char *usage;
	/*
	 * @argv holds the words after NAME and ends with NULL. What is put in
	 * @out is printed. On false that is the error, or the usage if empty.
	 */
	bool (*run)(struct nic *nic, int argc, char **argv, GString *out);
};

extern const struct control_command settings_commands[];

/* Parse a decimal or 0x number of at most @max. */
bool control_number(const char *word, uint64_t max, uint64_t *value);

/* Append a line of "nicctl DEV stats". */
void control_stat(GString *out, const char *name, uint64_t value);

bool control_listen(const char *path, struct nic **nics, GError **error);
void control_free(void);

#endif
