/* SPDX-License-Identifier: GPL-2.0 */
/* The cable, and the faults that can be put on it */
#ifndef SIM_WIRE_H
#define SIM_WIRE_H

#include "control.h"
#include "nic.h"

#define WIRE_MAX_FRAME	9622

/*
 * Send a copy of an Ethernet frame, with any VLAN tag in place and no CRC. It
 * arrives from the main loop, never within this call. A frame to the adapter's
 * own address loops back, link or no link, and meets no faults.
 */
void wire_transmit(struct nic *nic, const void *frame, size_t len);

bool wire_link_up(struct nic *nic);

bool wire_init(const char *pcap_path, uint32_t seed, GError **error);
void wire_free(void);
void wire_attach(struct nic *nic);
void wire_stats(struct nic *nic, GString *out);
void wire_from_peer(const void *frame, size_t len);

extern const struct control_command wire_commands[];

#endif
