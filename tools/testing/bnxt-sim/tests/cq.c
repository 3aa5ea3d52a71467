// SPDX-License-Identifier: GPL-2.0
/* Cases for CQs, and for what all queues share: page tables and the format of doorbells */
#include "steps.h"

#define CQ_BYTES	(3 * PAGE)
#define CQ_DEPTH	(CQ_BYTES / sizeof(struct bnxt_re_cqe))

static const struct bnxt_re_cqe *first_cqe;

void create_cq(void)
{
	struct area ring = memory_alloc_paged(CQ_BYTES, FLAGS_QUEUE);
	struct bnxt_re_cmd_create_cq cmd = {
		.hdr.flags = host_is(P4) ? 0 : BNXT_RE_CQ_COALESCE,
		.shape = FIELD_PREP(BNXT_RE_RING_LEVELS, 1),
		.nq = driver.nq.id,
		.depth = CQ_DEPTH,
		.root = ring.table,
		.coalescing = !host_is(P4),
	};

	driver.cq = command_send(BNXT_RE_OP_CREATE_CQ, &cmd, sizeof(cmd));
	driver.next_cqe = ring.data;
	first_cqe = ring.data;
}

/* Take one entry, which must report success. */
void poll_cq(void)
{
	const struct bnxt_re_cqe *cqe = driver.next_cqe++;

	if (host_wait(&cqe->type, BNXT_RE_CQE_PHASE))
		host_ring(BNXT_RE_DB_CQ, driver.cq, driver.next_cqe - first_cqe, 0);
	host_expect(!cqe->status, "a work request to succeed");
}

static void enable_arming(void)
{
	host_ring(BNXT_RE_DB_CQ_ARM_ENABLE, driver.cq, 0, 0);
}

static void arm_cq(void)
{
	host_ring(BNXT_RE_DB_CQ_ARM_ALL, driver.cq, 0, 0);
}

static void read_context(void)
{
	struct bnxt_re_cmd_read_context cmd = { .id = driver.cq, .type = BNXT_RE_CONTEXT_CQ };

	command_query(BNXT_RE_OP_READ_CONTEXT, &cmd, sizeof(cmd));
}

static void resize_cq(void)
{
	struct bnxt_re_cmd_resize_cq cmd = {
		.id = driver.cq,
		.shape = FIELD_PREP(BNXT_RE_RESIZE_DEPTH, 2),
		.root = memory_alloc(PAGE).addr,
	};

	command_send(BNXT_RE_OP_RESIZE_CQ, &cmd, sizeof(cmd));
}

static void acknowledge_cutoff(void)
{
	u8 toggle = FIELD_GET(BNXT_RE_CQE_RESIZE_TOGGLE, driver.next_cqe->type);

	host_ring(BNXT_RE_DB_CQ_CUTOFF_ACK, driver.cq, 0, FIELD_PREP(BNXT_RE_DB_TOGGLE, toggle));
}

void destroy_cq(void)
{
	command_send_id(BNXT_RE_OP_DESTROY_CQ, driver.cq);
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ create_cq, ALL },
	{ enable_arming, ALL },
	{ arm_cq, ALL },
	{ read_context, P5 | P7 },
	{ resize_cq, ALL },
	{ acknowledge_cutoff, ALL },
	{ destroy_cq, ALL },
	{ stop_firmware, ALL },
	{}
};

static void enable_arming_as_user(void)
{
	host_ring_as_user(BNXT_RE_DB_CQ_ARM_ENABLE, driver.cq);
}

#define CREATE(member, value)	CMD(create_cq, member, value)

static const struct test_case cases[] = {
	CASE("capability: coalescing", P4, create_cq, CREATE(hdr.flags, BNXT_RE_CQ_COALESCE)),
	CASE("capability: coalescing", P5 | P7, create_cq, CREATE(hdr.flags, 0)),
	CASE("command-reserved", ALL, create_cq, CREATE(coalescing, BIT(20))),
	CASE("doorbell-page: outside", ALL, create_cq, CREATE(dpi, BAD_DPI)),
	CASE("doorbell-page: outside", P7_PF, create_cq, CREATE(dpi, 1)),
	CASE("unknown-object: no NQ", ALL, create_cq, CREATE(nq, NO_SUCH_ID)),
	CASE("queue-size: a CQ", ALL, create_cq, CREATE(depth, 1)),
	CASE("queue-size: a CQ", P4 | P5, create_cq, CREATE(depth, BIT(20) + 1)),
	CASE("queue-size: a CQ", P7, create_cq, CREATE(depth, BIT(20) + 2)),
	CASE("ring-not-zeroed: a new CQ", ALL, create_cq,
	     EDIT(PART_PAGES, bnxt_re_cqe, type, BNXT_RE_CQE_PHASE, 1)),
	CASE("page-table-shape", ALL, create_cq, CMD_BITS(create_cq, shape, BNXT_RE_RING_PAGE, 6)),
	CASE("page-table-shape", ALL, create_cq, CREATE(depth, BIT(16) + 1)),
	CASE("page-table-flags: the root", ALL, create_cq, CREATE(root, 0)),
	CASE("page-table-flags: page 1", ALL, create_cq, PTE(0, BNXT_RE_PTE_NEXT_TO_LAST, 1)),
	CASE("page-table-flags: page 2", ALL, create_cq, PTE(1, BNXT_RE_PTE_NEXT_TO_LAST, 0)),
	CASE("page-table-flags: page 2", ALL, create_cq, PTE(2, BNXT_RE_PTE_LAST, 0)),
	CASE("page-table-flags: page 2", ALL, create_cq, CREATE(depth, CQ_DEPTH + 1)),
	CASE("page-table-valid", ALL, create_cq, PTE(1, BNXT_RE_PTE_VALID, 0)),
	CASE("dma-unmapped: not mapped", ALL, create_cq, PTE(1, PAGE_NUMBER, READ_ONLY / PAGE)),

	CASE("arm-enable", ALL, enable_arming, DB(INDEX, 1)),
	CASE("arm-enable", ALL, enable_arming, DB(EPOCH, 1)),
	CASE_AT("arm-enable", ALL, enable_arming, enable_arming_as_user),
	CASE("arm-enable-toggle", ALL, enable_arming, DB(TOGGLE, 1)),
	CASE("doorbell-format", ALL, arm_cq, DB(VALID, 0)),
	CASE("doorbell-format", ALL, arm_cq, DB(TYPE, 15)),
	CASE("doorbell-format", ALL, arm_cq, DB(TYPE, BNXT_RE_DB_CQ), DB(TOGGLE, 1)),
	CASE("doorbell-format", ALL, arm_cq, WORD(PART_DOORBELL, 0, BIT_ULL(31), 1)),
	CASE("doorbell-index", ALL, arm_cq, DB(INDEX, CQ_DEPTH)),
	CASE("doorbell-epoch", ALL, arm_cq, DB(EPOCH, 1)),
	CASE("cq-consumer", ALL, arm_cq, DB(INDEX, 1)),
	CASE_AT("unknown-object: doorbell", ALL, stop_firmware, arm_cq),

	CASE("capability: context", P4, read_context),
	CASE("capability: context", P5 | P7, read_context, CMD(read_context, type, 4)),
	CASE("page-table-flags: the root", ALL, resize_cq, CMD_BITS(resize_cq, root, IN_PAGE, 8)),
	CASE("cutoff-ack", ALL, acknowledge_cutoff, DB(TOGGLE, 2)),
	CASE_AT("cutoff-ack", ALL, resize_cq, acknowledge_cutoff),
	CASE_AT("teardown-order: NQ", ALL, destroy_cq, free_nq),
	{}
};

const struct topic cq_topic = { "CQs", steps, cases };
