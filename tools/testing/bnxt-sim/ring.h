/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rings that HWRM allocates: Ethernet's, and RoCE's CREQ and NQs.
 *
 * Their page tables, doorbells, epochs and interrupts are all handled here. A
 * ring can be freed at any time, so other parts hold its ID and no pointer.
 */
#ifndef SIM_RING_H
#define SIM_RING_H

#include "nic.h"

#define RING_ENTRY_SIZE	16

/* Whether @id names a ring that interrupts: an NQ, or on P4 a completion ring */
bool ring_is_notifier(struct nic *nic, uint32_t id);

/* The MSI-X vector of such a ring */
unsigned int ring_vector(struct nic *nic, uint32_t id);

/*
 * Append one entry to such a ring, and interrupt if it is armed. The valid bit,
 * bit 0 of byte 8, is filled in. Entries wait in the adapter while the ring is
 * full. Returns false if there is no such ring.
 */
bool ring_notify(struct nic *nic, uint32_t id, const void *entry);

#endif
