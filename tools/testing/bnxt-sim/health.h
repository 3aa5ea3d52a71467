/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware that hangs, dies and comes back */
#ifndef SIM_HEALTH_H
#define SIM_HEALTH_H

#include "control.h"
#include "nic.h"

/* In BAR 0 */
#define HEALTH_STATUS_REG	0x520
#define HEALTH_RESTART_REG	0x530

/* Whether firmware answers an HWRM request of this type now */
bool health_answers(struct nic *nic, uint16_t type);

/*
 * True from firmware's death until the host resets the function. Meanwhile the
 * host cannot be blamed for naming objects that are gone.
 */
bool health_state_lost(struct nic *nic);

void health_hang(struct nic *nic);
void health_die(struct nic *nic);
void health_restart(struct nic *nic);
/* bnxt_en has named a ring for events. */
void health_start_watchdog(struct nic *nic);

uint32_t health_read(struct nic *nic, uint32_t offset);
uint32_t health_grc_read(struct nic *nic, uint32_t addr);

void health_init(struct nic *nic);
void health_reset(struct nic *nic);
void health_stats(struct nic *nic, GString *out);

extern const struct control_command health_commands[];

#endif
