/* SPDX-License-Identifier: GPL-2.0 */
/* The Ethernet data path */
#ifndef SIM_ETH_H
#define SIM_ETH_H

#include "nic.h"

struct ring;

/* Send what has been posted to a transmit ring. */
void eth_transmit(struct nic *nic, struct ring *ring);

/* Hand a frame to the RoCE engine or to bnxt_en, or drop it. */
void eth_receive(struct nic *nic, const uint8_t *frame, size_t len, bool looped);

#endif
