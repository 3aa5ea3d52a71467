/* SPDX-License-Identifier: GPL-2.0 */
/* Faults that await a firmware command or an HWRM request */
#ifndef SIM_PLAN_H
#define SIM_PLAN_H

#include "control.h"
#include "nic.h"

#define PLAN_USAGE	"fail|drop|lose|ignore|hang|reset"
/* Stands for whichever command comes next */
#define PLAN_ANY	(-1)

enum channel {
	CHANNEL_ROCE,
	CHANNEL_HWRM,
	CHANNELS
};

enum plan_kind {
	PLAN_NONE,
	PLAN_FAIL,
	/* Carried out, but not answered */
	PLAN_LOSE,
	/* Neither carried out nor answered */
	PLAN_IGNORE,
	/* Firmware hangs, or dies, on meeting the command. */
	PLAN_HANG,
	PLAN_RESET,
	/* The rest are for RoCE commands only. */
	PLAN_DUPLICATE,
	PLAN_DELAY,
	/* Success, with nonsense: another object's ID, or all ones or zeros for a result */
	PLAN_TAKEN,
	PLAN_ONES,
	PLAN_ZEROS,
	PLAN_KINDS
};

struct plan {
	enum channel channel;
	int command;
	enum plan_kind fault;
	/* Such commands that are to pass unharmed first */
	uint32_t skip;
	uint32_t argument;
	/* How many commands it is still to meet */
	uint32_t times;
};

/* @argv is "FAULT [ARGUMENT] [after N] [times N]". */
bool plan_add(struct nic *nic, enum channel channel, int command, int argc, char **argv);

/* Returns what becomes of this command, having made firmware hang or die if that was planned. */
struct plan plan_meet(struct nic *nic, enum channel channel, int command);

void plan_clear(struct nic *nic);
void plan_stats(struct nic *nic, GString *out);

extern const struct control_command plan_commands[];

#endif
