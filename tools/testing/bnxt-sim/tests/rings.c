// SPDX-License-Identifier: GPL-2.0
/* Cases for the rings that HWRM allocates, and their doorbells */
#include "steps.h"

#define RING_PAGES	3
#define RING_DEPTH	(RING_PAGES * PAGE / RING_ENTRY_SIZE)
#define NQ_VECTOR	1
#define DB32_STRIDE	0x80
#define DB_ETHERNET	BIT_ULL(56)

/* @vector is also the number of the ring's doorbell on P4. */
void alloc_ring(struct test_ring *ring, enum ring_type type, u16 vector, u16 parent)
{
	struct area area = memory_alloc_paged(RING_PAGES * PAGE,
					      host_is(P4) ? FLAGS_NONE : FLAGS_QUEUE);
	struct hwrm_ring_alloc_input req = {
		.enables = RING_ALLOC_REQ_ENABLES_NQ_RING_ID_VALID,
		.ring_type = type,
		.page_tbl_addr = area.table,
		.page_size = PAGE_SHIFT,
		.page_tbl_depth = 1,
		.length = RING_DEPTH,
		.logical_id = vector,
		.cmpl_ring_id = parent,
		.nq_ring_id = parent,
		.int_mode = RING_ALLOC_REQ_INT_MODE_MSIX,
	};
	const struct hwrm_ring_alloc_output *reply = hwrm_send(HWRM_RING_ALLOC, &req, sizeof(req));

	*ring = (struct test_ring) { reply->ring_id, type, vector, area };
}

void alloc_notifier(struct test_ring *ring, u16 vector)
{
	alloc_ring(ring, host_is(P4) ? RING_ROCE_COMPLETION : RING_NQ, vector, HWRM_NO_ID);
}

void free_ring(const struct test_ring *ring)
{
	struct hwrm_ring_free_input req = { .ring_type = ring->type, .ring_id = ring->id };

	hwrm_send(HWRM_RING_FREE, &req, sizeof(req));
}

/* Move a transmit ring's producer, or move a notifier's consumer and arm it. */
void advance_ring(const struct test_ring *ring, u32 index)
{
	bool transmit = ring->type == RING_TX;

	if (!transmit && host_is(P4))
		index |= BNXT_RE_DB32_COMPLETION | BNXT_RE_DB32_INDEX_VALID;
	if (host_is(P4))
		host_write_doorbell(ring->vector * DB32_STRIDE, index, sizeof(u32));
	else if (transmit)
		host_ring(BNXT_RE_DB_SQ, ring->id, index, DB_ETHERNET);
	else
		host_ring(BNXT_RE_DB_NQ_ARM, ring->id, index, 0);
}

void alloc_nq(void)
{
	alloc_notifier(&driver.nq, NQ_VECTOR);
}

static void arm_nq(void)
{
	advance_ring(&driver.nq, 0);
}

void free_nq(void)
{
	free_ring(&driver.nq);
}

static const struct step steps[] = {
	{ alloc_nq, ALL },
	{ arm_nq, ALL },
	{ free_nq, ALL },
	{}
};

#define ALLOC(member, value)	HWRM(ring_alloc, member, value)

static const struct test_case cases[] = {
	CASE("ring-type: no ring type", P4, alloc_nq, ALLOC(ring_type, RING_NQ)),
	CASE("ring-type: no ring type", P5 | P7, alloc_nq, ALLOC(ring_type, RING_ROCE_COMPLETION)),
	CASE("ring-type: without an NQ", P5 | P7, alloc_nq, ALLOC(ring_type, RING_COMPLETION)),
	CASE("ring-vector", ALL, alloc_nq, ALLOC(int_mode, RING_ALLOC_REQ_INT_MODE_POLL)),
	CASE("ring-vector", ALL, alloc_nq, ALLOC(logical_id, PCI_VECTORS)),
	CASE_AT("ring-vector", ALL, arm_nq, alloc_nq),
	CASE("ring-geometry", ALL, alloc_nq, ALLOC(length, 1)),
	CASE("ring-geometry", ALL, alloc_nq, ALLOC(length, 0x20001)),
	CASE("ring-geometry", ALL, alloc_nq, ALLOC(fbo, RING_ENTRY_SIZE)),
	CASE("ring-geometry", ALL, alloc_nq, ALLOC(page_tbl_depth, 0)),
	CASE("ring-geometry", ALL, alloc_nq, ALLOC(page_tbl_depth, 2)),
	CASE("ring-geometry", ALL, alloc_nq, ALLOC(page_size, PAGE_SHIFT + 1)),
	CASE("ring-page-flags: a single page", ALL, alloc_nq, ALLOC(page_tbl_depth, 0),
	     ALLOC(length, 2), ALLOC(page_tbl_addr, READ_ONLY | BNXT_RE_PTE_VALID)),
	CASE("ring-page-flags: entry 0", P4, alloc_nq, PTE(0, BNXT_RE_PTE_VALID, 1)),
	CASE("ring-page-flags: entry 0", P5 | P7, alloc_nq, PTE(0, BNXT_RE_PTE_VALID, 0)),
	CASE("ring-page-flags: entry 1", P5 | P7, alloc_nq, PTE(1, BNXT_RE_PTE_NEXT_TO_LAST, 0)),
	CASE("ring-page-flags: entry 2", P5 | P7, alloc_nq, PTE(2, BNXT_RE_PTE_LAST, 0)),
	CASE("ring-not-zeroed: entry 767", ALL, alloc_nq,
	     WORD(PART_PAGES, 2 * RING_DEPTH - 1, BNXT_RE_EVENT_PHASE, 1)),

	CASE("doorbell-offset", P5 | P7, arm_nq, WRITE(offset, 0)),
	CASE("doorbell-width", P4, arm_nq, WRITE(size, 8)),
	CASE("doorbell-width", P5 | P7, arm_nq, WRITE(size, 4)),
	CASE("doorbell-width", P4, arm_nq, WRITE(offset, DB32_STRIDE + 2)),
	CASE("ring-doorbell-unknown", P4, arm_nq, WRITE(offset, 2 * DB32_STRIDE)),
	CASE("ring-doorbell-unknown", P5 | P7, arm_nq, DB(ID, NO_SUCH_ID)),
	CASE("ring-doorbell-valid", P5 | P7, arm_nq, DB(VALID, 0)),
	CASE("ring-doorbell-toggle", P5 | P7, arm_nq, DB(TOGGLE, 1)),
	CASE("ring-doorbell-epoch", P5 | P7, arm_nq, DB(EPOCH, 1)),
	CASE("ring-doorbell-index", ALL, arm_nq, DB(INDEX, 1)),
	CASE("ring-doorbell-index", ALL, arm_nq, DB(INDEX, RING_DEPTH)),

	CASE("ring-type: is freed as", ALL, free_nq, HWRM(ring_free, ring_type, RING_TX)),
	CASE("hwrm-unknown-object", ALL, free_nq, HWRM(ring_free, ring_id, NO_SUCH_ID)),
	{}
};

const struct topic ring_topic = { "rings", steps, cases };
