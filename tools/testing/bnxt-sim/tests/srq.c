// SPDX-License-Identifier: GPL-2.0
/* Cases for SRQs, and for QPs that use one */
#include "steps.h"

static struct area ring;

static void create_srq(void)
{
	struct bnxt_re_cmd_create_srq cmd = { .nq = driver.nq.id, .depth = RQ_WQES, .pd = PD };

	ring = memory_alloc(RQ_WQES * WQE_BYTES);
	cmd.root = ring.addr;
	driver.srq = command_send(BNXT_RE_OP_CREATE_SRQ, &cmd, sizeof(cmd));
}

static void post_to_srq(void)
{
	post_receive_wqe(&ring, BNXT_RE_DB_SRQ, driver.srq);
}

static void create_qp_on_srq(void)
{
	struct bnxt_re_cmd_create_qp cmd = prepare_qp(BNXT_RE_QP_RC);

	cmd.flags |= BNXT_RE_QP_USES_SRQ;
	cmd.srq = driver.srq;
	driver.qp.id = command_send(BNXT_RE_OP_CREATE_QP, &cmd, sizeof(cmd));
}

static void destroy_srq(void)
{
	command_send_id(BNXT_RE_OP_DESTROY_SRQ, driver.srq);
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ create_srq, ALL },
	{ post_to_srq, ALL },
	{ create_cq, ALL },
	{ create_qp_on_srq, ALL },
	{ destroy_qp, ALL },
	{ destroy_srq, ALL },
	{ destroy_cq, ALL },
	{ stop_firmware, ALL },
	{}
};

static void ring_rq(void)
{
	host_ring(BNXT_RE_DB_RQ, driver.qp.id, 1, 0);
}

static const struct test_case cases[] = {
	CASE("pd-range", ALL, create_srq, CMD(create_srq, pd, BAD_PD)),
	CASE("doorbell-page: outside", ALL, create_srq, CMD(create_srq, dpi, BAD_DPI)),
	CASE("page-table-shape", ALL, create_srq, CMD(create_srq, depth, 0)),
	CASE("wqe-format: receive", ALL, post_to_srq, ENTRY(wqe_image, head.slots, 1)),
	CASE_AT("teardown-order: NQ", ALL, create_cq, free_nq),
	CASE("unknown-object: srq", ALL, create_qp_on_srq, CMD(create_qp, srq, NO_SUCH_ID)),
	CASE_AT("unknown-object: no RQ", ALL, destroy_qp, ring_rq),
	CASE_AT("object-in-use: srq", ALL, destroy_qp, destroy_srq),
	{}
};

const struct topic srq_topic = { "SRQs", steps, cases };
