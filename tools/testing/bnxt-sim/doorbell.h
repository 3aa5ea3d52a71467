/* SPDX-License-Identifier: GPL-2.0 */
/* BAR 2, and the doorbell FIFO that user space paces itself by */
#ifndef SIM_DOORBELL_H
#define SIM_DOORBELL_H

#include "control.h"
#include "nic.h"

/* Address of the FIFO's register inside the chip */
#define DOORBELL_FIFO_GRC	0x01a801a8

void doorbell_write(struct nic *nic, uint32_t offset, uint64_t value, unsigned int size);
uint32_t doorbell_fifo_read(struct nic *nic);

void doorbell_init(struct nic *nic);
void doorbell_stats(struct nic *nic, GString *out);

extern const struct control_command doorbell_commands[];

#endif
