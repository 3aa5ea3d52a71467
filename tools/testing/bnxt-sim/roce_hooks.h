/* SPDX-License-Identifier: GPL-2.0 */
/* What the RoCE engine in roce/ offers to the rest of the adapter */
#ifndef SIM_ROCE_HOOKS_H
#define SIM_ROCE_HOOKS_H

#include "control.h"
#include "nic.h"

/* Set up and tear down nic->roce. */
void roce_init(struct nic *nic);
void roce_free(struct nic *nic);

/* Firmware died or the function was reset: forget every object, without DMA. */
void roce_reset(struct nic *nic);

/* A 32-bit write to BAR 0, at an @offset from 0x600 to 0x7ff */
void roce_mailbox_write(struct nic *nic, uint32_t offset, uint32_t value);

/*
 * A 64-bit write at @offset in BAR 2: any write to a user's page, and on the
 * privileged page those that are neither Ethernet's nor for an NQ.
 */
void roce_doorbell(struct nic *nic, uint32_t offset, uint64_t value);

/*
 * A frame to this adapter's address with the RoCE v1 ethertype or UDP port 4791,
 * any VLAN tag in place. @looped says that the adapter itself sent it.
 */
void roce_receive(struct nic *nic, const uint8_t *frame, size_t len, bool looped);

/* HWRM is about to free this notification ring, or this statistics context. */
void roce_ring_freed(struct nic *nic, uint32_t id);
void roce_stat_ctx_freed(struct nic *nic, uint32_t id);

/* The port's queues or their rules have changed. */
void roce_dcb_changed(struct nic *nic);

/* Append fw_commands, objects, tx_packets, tx_bytes and so on with control_stat(). */
void roce_stats(struct nic *nic, GString *out);

/* "nicctl DEV counter FIELD VALUE". Returns false for a field that is not RoCE's. */
bool roce_preset_counter(struct nic *nic, const char *field, uint64_t value);

extern const struct control_command roce_commands[];

#endif
