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

/* Whether @id names an NQ, or on P4 a RoCE completion ring */
bool ring_is_notifier(struct nic *nic, uint32_t id);

/* The MSI-X vector of such a ring */
unsigned int ring_vector(struct nic *nic, uint32_t id);

/*
 * Append one entry to such a ring, and interrupt if it is armed. The valid bit,
 * bit 0 of byte 8, is filled in. Entries wait in the adapter while the ring is
 * full. Returns false if there is no such ring.
 */
bool ring_notify(struct nic *nic, uint32_t id, const void *entry);

enum ring_type {
	RING_COMPLETION,
	RING_TX,
	RING_RX,
	RING_ROCE_COMPLETION,
	RING_RX_AGG,
	RING_NQ,
};

struct ring {
	uint16_t id;
	enum ring_type type;
	/* It differs only for P4's RoCE rings, which work as completion rings. */
	enum ring_type declared_type;
	/* The vector of a ring that interrupts, and on P4 the number of any ring's doorbell */
	uint16_t logical_id;
	uint32_t depth;
	uint64_t base;
	bool paged;
	/* Entries since allocation, so that lap and index both follow */
	uint64_t prod;
	uint64_t cons;

	/* The NQ of a completion ring, the completion ring of a TX ring, or the RX ring */
	uint16_t parent;
	uint32_t stat_ctx;
	uint64_t handle;
	bool armed;
	uint8_t toggle;
	GQueue backlog;
};

struct ring *ring_find(struct nic *nic, uint32_t id, enum ring_type type);
struct ring *ring_find_logical(struct nic *nic, uint32_t logical_id, enum ring_type type);
struct ring *ring_find_child(struct nic *nic, uint32_t parent, enum ring_type type);

/* Take the next entry from a ring that the host fills. */
bool ring_fetch(struct nic *nic, struct ring *ring, void *entry);

/* As ring_notify(), but also for completion rings that hang off an NQ */
bool ring_complete(struct nic *nic, uint32_t id, const void *entry);

/* Doorbells. @epoch is negative if the doorbell has none. */
bool ring_set_producer(struct nic *nic, struct ring *ring, uint32_t index, int epoch);
void ring_set_consumer(struct nic *nic, struct ring *ring, uint32_t index, int epoch);
void ring_set_armed(struct nic *nic, struct ring *ring, bool armed);

void ring_init(struct nic *nic);

#endif
