/* SPDX-License-Identifier: GPL-2.0 */
/* The switch between a card's two ports and the far adapter. Sets of ports have a bit for each. */
#ifndef SIM_SWITCH_H
#define SIM_SWITCH_H

#include "nic.h"

/* One for each adapter, by its index, and then Soft-RoCE's */
#define SWITCH_PORTS		(NIC_MAX + 1)
#define SWITCH_LACPDU_SIZE	124

/* Returns the ports to which a frame goes, among those that are @linked. */
unsigned int switch_route(unsigned int from, const uint8_t *frame, size_t len, unsigned int linked);

/* If the frame is of LACP, fills in the switch's answer and returns true. */
bool switch_answer(unsigned int from, const uint8_t *frame, size_t len, uint8_t *reply);

bool switch_in_trunk(unsigned int port);
/* The port's link has come or gone. */
void switch_forget(unsigned int port);

void switch_init(void);
void switch_free(void);

#endif
