// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "check.h"
#include "dma.h"
#include "func.h"
#include "hwrm.h"
#include "pci.h"
#include "ring.h"
#include "roce_hooks.h"

#define MAX_RINGS		256
#define PAGE_SHIFT		12
#define ENTRIES_PER_PAGE	(NIC_PAGE_SIZE / RING_ENTRY_SIZE)
#define MAX_PAGES		(NIC_PAGE_SIZE / sizeof(uint64_t))
#define VALID_BYTE		8

#define PTE_FLAGS		((uint64_t)NIC_PAGE_SIZE - 1)
#define PTE_VALID		1
#define PTE_LAST		2
#define PTE_NEXT_TO_LAST	4

/* What an NQ is told when one of its completion rings has news */
struct completion_notice {
	uint16_t type;
	uint16_t reserved;
	uint32_t handle_low;
	uint32_t valid;
	uint32_t handle_high;
};

#define NOTICE_TYPE		0x30
#define NOTICE_TOGGLE_SHIFT	6

struct ring *ring_find(struct nic *nic, uint32_t id, enum ring_type type)
{
	struct ring *ring = hwrm_find_object(nic->rings, id);

	return ring && ring->type == type ? ring : NULL;
}

static gboolean same_logical_id(gpointer id, gpointer value, gpointer wanted)
{
	const struct ring *a = value, *b = wanted;

	return a->type == b->type && a->logical_id == b->logical_id;
}

struct ring *ring_find_logical(struct nic *nic, uint32_t logical_id, enum ring_type type)
{
	struct ring wanted = { .type = type, .logical_id = logical_id };

	return g_hash_table_find(nic->rings, same_logical_id, &wanted);
}

static gboolean same_parent(gpointer id, gpointer value, gpointer wanted)
{
	const struct ring *a = value, *b = wanted;

	return a->type == b->type && a->parent == b->parent;
}

struct ring *ring_find_child(struct nic *nic, uint32_t parent, enum ring_type type)
{
	struct ring wanted = { .type = type, .parent = parent };

	return g_hash_table_find(nic->rings, same_parent, &wanted);
}

static enum ring_type notifier_type(struct nic *nic)
{
	return nic->chip->gen == CHIP_P4 ? RING_COMPLETION : RING_NQ;
}

bool ring_is_notifier(struct nic *nic, uint32_t id)
{
	struct ring *ring = ring_find(nic, id, notifier_type(nic));

	return ring && ring->declared_type != RING_COMPLETION;
}

unsigned int ring_vector(struct nic *nic, uint32_t id)
{
	struct ring *ring = ring_find(nic, id, notifier_type(nic));

	return ring ? ring->logical_id : 0;
}

/* The page table is read each time, so freeing it early shows. */
static bool entry_address(struct nic *nic, const struct ring *ring, uint64_t position,
			  uint64_t *addr)
{
	uint32_t index = position % ring->depth;
	uint64_t pte;

	if (!ring->paged) {
		*addr = ring->base + index * RING_ENTRY_SIZE;
		return true;
	}
	if (!dma_read(nic, ring->base + index / ENTRIES_PER_PAGE * sizeof(pte), &pte, sizeof(pte),
		      "page table of an HWRM ring"))
		return false;

	*addr = (pte & ~PTE_FLAGS) + index % ENTRIES_PER_PAGE * RING_ENTRY_SIZE;
	return true;
}

bool ring_fetch(struct nic *nic, struct ring *ring, void *entry)
{
	uint64_t addr;

	return ring->cons != ring->prod && entry_address(nic, ring, ring->cons++, &addr) &&
	       dma_read(nic, addr, entry, RING_ENTRY_SIZE, "buffer descriptor");
}

static bool lap_is_odd(const struct ring *ring, uint64_t position)
{
	return position / ring->depth & 1;
}

static void write_entry(struct nic *nic, struct ring *ring, const void *entry)
{
	uint8_t bytes[RING_ENTRY_SIZE];
	uint64_t addr;

	memcpy(bytes, entry, sizeof(bytes));
	bytes[VALID_BYTE] = (bytes[VALID_BYTE] & ~1) | !lap_is_odd(ring, ring->prod);
	if (entry_address(nic, ring, ring->prod++, &addr))
		dma_publish(nic, addr, bytes, sizeof(bytes), VALID_BYTE, "HWRM ring entry");
}

static bool has_room(const struct ring *ring)
{
	return ring->prod - ring->cons < ring->depth - 1;
}

static void notify_parent(struct nic *nic, struct ring *ring)
{
	struct completion_notice notice = {
		.handle_low = ring->handle,
		.handle_high = ring->handle >> 32,
	};

	if (nic->chip->gen == CHIP_P7)
		ring->toggle = (ring->toggle + 1) & 3;
	notice.type = NOTICE_TYPE | ring->toggle << NOTICE_TOGGLE_SHIFT;
	ring_notify(nic, ring->parent, &notice);
}

/* Arming is good for one signal, which also comes for entries that were already there. */
static void signal_host(struct nic *nic, struct ring *ring)
{
	if (!ring->armed || ring->cons == ring->prod)
		return;

	ring->armed = false;
	if (ring->type == notifier_type(nic))
		pci_raise(nic, ring->logical_id);
	else
		notify_parent(nic, ring);
}

static bool post(struct nic *nic, struct ring *ring, const void *entry)
{
	if (!ring)
		return false;

	if (has_room(ring))
		write_entry(nic, ring, entry);
	else
		g_queue_push_tail(&ring->backlog, g_memdup2(entry, RING_ENTRY_SIZE));
	signal_host(nic, ring);
	return true;
}

bool ring_notify(struct nic *nic, uint32_t id, const void *entry)
{
	return post(nic, ring_find(nic, id, notifier_type(nic)), entry);
}

bool ring_complete(struct nic *nic, uint32_t id, const void *entry)
{
	return post(nic, ring_find(nic, id, RING_COMPLETION) ?: ring_find(nic, id, RING_NQ), entry);
}

/* Move @position forward to a doorbell's index, but no further than @limit. */
static bool advance(struct nic *nic, struct ring *ring, uint64_t *position, uint64_t limit,
		    uint32_t index, int epoch)
{
	uint32_t from = *position % ring->depth;
	uint64_t to = *position + (index + ring->depth - from) % ring->depth;

	if (!check(nic, index < ring->depth && to <= limit, "ring-doorbell-index",
		   "ring of type %d and depth %u moved from %u to %u, past %" PRIu64, ring->type,
		   ring->depth, from, index, limit % ring->depth))
		return false;

	check(nic, epoch < 0 || epoch == lap_is_odd(ring, to), "ring-doorbell-epoch",
	      "ring of type %d has epoch %d at index %u of lap %" PRIu64, ring->type, epoch, index,
	      to / ring->depth);
	*position = to;
	return true;
}

bool ring_set_producer(struct nic *nic, struct ring *ring, uint32_t index, int epoch)
{
	return advance(nic, ring, &ring->prod, ring->cons + ring->depth, index, epoch);
}

void ring_set_consumer(struct nic *nic, struct ring *ring, uint32_t index, int epoch)
{
	advance(nic, ring, &ring->cons, ring->prod, index, epoch);

	while (ring->backlog.length && has_room(ring)) {
		g_autofree void *entry = g_queue_pop_head(&ring->backlog);

		write_entry(nic, ring, entry);
	}
}

void ring_set_armed(struct nic *nic, struct ring *ring, bool armed)
{
	ring->armed = armed;
	signal_host(nic, ring);
}

static uint64_t expected_flags(struct nic *nic, uint32_t page, uint32_t pages)
{
	if (nic->chip->gen == CHIP_P4)
		return 0;
	return PTE_VALID | (page == pages - 1 ? PTE_LAST : 0) |
	       (page == pages - 2 ? PTE_NEXT_TO_LAST : 0);
}

static bool check_pages(struct nic *nic, const struct hwrm_ring_alloc_input *in)
{
	uint32_t pages = ((uint64_t)in->length + ENTRIES_PER_PAGE - 1) / ENTRIES_PER_PAGE;
	uint64_t table[MAX_PAGES];

	if (!check(nic, in->length > 1 && !in->fbo && in->page_tbl_depth <= 1 &&
		   pages <= (in->page_tbl_depth ? MAX_PAGES : 1) &&
		   (!in->page_tbl_depth || in->page_size == PAGE_SHIFT), "ring-geometry",
		   "%u entries, %u levels, page size 2^%u, offset %u", in->length,
		   in->page_tbl_depth, in->page_size, in->fbo))
		return false;
	if (!in->page_tbl_depth)
		return check(nic, !(in->page_tbl_addr & PTE_FLAGS), "ring-page-flags",
			     "a single page at %#llx", in->page_tbl_addr);

	if (!dma_read(nic, in->page_tbl_addr, table, pages * sizeof(*table),
		      "page table of an HWRM ring"))
		return false;
	for (uint32_t i = 0; i < pages; i++)
		if (!check(nic, (table[i] & PTE_FLAGS) == expected_flags(nic, i, pages),
			   "ring-page-flags", "entry %u of %u is %#" PRIx64, i, pages, table[i]))
			return false;
	return true;
}

/* An entry that looks valid before it is written would be taken for real. */
static void check_zeroed(struct nic *nic, const struct ring *ring)
{
	uint8_t page[NIC_PAGE_SIZE];
	uint64_t addr;

	for (uint32_t first = 0; first < ring->depth; first += ENTRIES_PER_PAGE) {
		uint32_t count = MIN(ENTRIES_PER_PAGE, ring->depth - first);

		if (!entry_address(nic, ring, first, &addr) ||
		    !dma_read(nic, addr, page, count * RING_ENTRY_SIZE, "new HWRM ring"))
			return;
		for (uint32_t i = 0; i < count; i++)
			if (!check(nic, !(page[i * RING_ENTRY_SIZE + VALID_BYTE] & 1),
				   "ring-not-zeroed", "entry %u is valid", first + i))
				return;
	}
}

static bool chip_has_type(struct nic *nic, unsigned int type)
{
	if (nic->chip->gen == CHIP_P4)
		return type <= RING_ROCE_COMPLETION;
	return type <= RING_NQ && type != RING_ROCE_COMPLETION;
}

static enum ring_type working_type(enum ring_type declared)
{
	return declared == RING_ROCE_COMPLETION ? RING_COMPLETION : declared;
}

static bool check_type(struct nic *nic, const struct hwrm_ring_alloc_input *in)
{
	enum ring_type type = working_type(in->ring_type);

	if (!check(nic, chip_has_type(nic, in->ring_type), "ring-type",
		   "this chip has no ring type %u", in->ring_type))
		return false;

	if (type == notifier_type(nic))
		return check(nic, in->int_mode == RING_ALLOC_REQ_INT_MODE_MSIX &&
			     in->logical_id < PCI_VECTORS &&
			     !ring_find_logical(nic, in->logical_id, type), "ring-vector",
			     "vector %u in mode %u is invalid or taken", in->logical_id,
			     in->int_mode);
	if (type == RING_COMPLETION)
		return check(nic, in->enables & RING_ALLOC_REQ_ENABLES_NQ_RING_ID_VALID &&
			     ring_is_notifier(nic, in->nq_ring_id), "ring-type",
			     "a completion ring without an NQ");
	return true;
}

static uint16_t parent_of(const struct hwrm_ring_alloc_input *in)
{
	switch (in->ring_type) {
	case RING_TX:
		return in->cmpl_ring_id;
	case RING_RX_AGG:
		return in->rx_ring_id;
	default:
		return in->nq_ring_id;
	}
}

static int ring_alloc(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_ring_alloc_input *in = request;
	struct hwrm_ring_alloc_output *out = reply;
	struct ring *ring;

	if (!check_type(nic, in) || !check_pages(nic, in))
		return HWRM_ERR_CODE_INVALID_PARAMS;
	if (g_hash_table_size(nic->rings) >= MAX_RINGS)
		return HWRM_ERR_CODE_RESOURCE_ALLOC_ERROR;

	ring = g_new(struct ring, 1);
	*ring = (struct ring){
		.type = working_type(in->ring_type),
		.declared_type = in->ring_type,
		.logical_id = in->logical_id,
		.depth = in->length,
		.base = in->page_tbl_addr,
		.paged = in->page_tbl_depth,
		.parent = parent_of(in),
		.stat_ctx = in->stat_ctx_id,
		.handle = in->cq_handle,
	};
	ring->id = hwrm_add_object(nic, nic->rings, ring);
	out->ring_id = ring->id;
	out->logical_ring_id = ring->logical_id;

	if (ring->type == notifier_type(nic)) {
		check_zeroed(nic, ring);
		trace(nic, "hwrm RING_ALLOC type=%d vector=%u length=%u levels=%d",
		      ring->declared_type, ring->logical_id, ring->depth, ring->paged);
	}
	return 0;
}

static int ring_free(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_ring_free_input *in = request;
	struct ring *ring = hwrm_find_object(nic->rings, in->ring_id);

	if (ring && !check(nic, ring->declared_type == in->ring_type, "ring-type",
			   "a ring of type %d is freed as type %u", ring->declared_type,
			   in->ring_type))
		return HWRM_ERR_CODE_INVALID_PARAMS;

	if (ring && ring->type == notifier_type(nic)) {
		trace(nic, "hwrm RING_FREE type=%d vector=%u", in->ring_type, ring->logical_id);
		roce_ring_freed(nic, ring->id);
		func_ring_freed(nic, ring->id);
	}
	return hwrm_remove_object(nic, nic->rings, in->ring_id, "ring");
}

const struct hwrm_command ring_hwrm[] = {
	HWRM_COMMAND(RING_ALLOC, ring_alloc, ring_alloc),
	HWRM_COMMAND(RING_FREE, ring_free, ring_free),
	/* Interrupts are not coalesced. */
	HWRM_COMMAND(RING_CMPL_RING_CFG_AGGINT_PARAMS, ring_cmpl_ring_cfg_aggint_params, NULL),
	{}
};

static void destroy_ring(gpointer data)
{
	struct ring *ring = data;

	g_queue_clear_full(&ring->backlog, g_free);
	g_free(ring);
}

void ring_init(struct nic *nic)
{
	nic->rings = g_hash_table_new_full(NULL, NULL, NULL, destroy_ring);
}
