// SPDX-License-Identifier: GPL-2.0
/* Cases for the contexts that count for some QPs alone */
#include "hsi/qp_stats.h"
#include "steps.h"

/* The functions that have such contexts by default */
#define OFFERED		P7
#define NO_SUCH_CONTEXT	UINT32_MAX

static u32 context;

static void alloc_context(void)
{
	struct bnxt_re_cmd_alloc_qp_stats cmd = { .addr = memory_alloc(PAGE).addr };

	context = command_send(BNXT_RE_OP_ALLOC_QP_STATS, &cmd, sizeof(cmd));
}

static void join(void)
{
	struct bnxt_re_cmd_modify_qp cmd = {
		.id = driver.qp.id,
		.path.sq_slots = SQ_WQES * BNXT_RE_STATIC_SLOTS,
		.path.rq_slots = RQ_WQES * BNXT_RE_STATIC_SLOTS,
		.mask2 = BNXT_RE_MOD2_QP_STATS,
		.qp_stats = context,
	};

	command_send(BNXT_RE_OP_MODIFY_QP, &cmd, sizeof(cmd));
}

static void join_as_gsi(void)
{
	struct bnxt_re_cmd_create_qp cmd = prepare_qp(BNXT_RE_QP_GSI);

	driver.qp.id = command_send(BNXT_RE_OP_CREATE_QP, &cmd, sizeof(cmd));
	join();
}

static void query_context(void)
{
	struct bnxt_re_cmd_id cmd = { .id = context };

	command_query(BNXT_RE_OP_QUERY_QP_STATS, &cmd, sizeof(cmd));
}

static void free_context(void)
{
	command_send_id(BNXT_RE_OP_FREE_QP_STATS, context);
}

static void stop_with_context(void)
{
	command_send(BNXT_RE_OP_DEINITIALIZE_FW, &(struct bnxt_re_cmd_hdr) {},
		     sizeof(struct bnxt_re_cmd_hdr));
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ create_cq, ALL },
	{ create_rc, ALL },
	{ to_init, ALL },
	{ alloc_context, OFFERED },
	{ join, OFFERED },
	{ query_context, OFFERED },
	{ destroy_qp, ALL },
	{ destroy_cq, ALL },
	{ free_context, OFFERED },
	{ stop_firmware, ALL },
	{}
};

static const struct test_case cases[] = {
	CASE("capability: no contexts", ALL & ~OFFERED, alloc_context),
	CASE("capability: no contexts", ALL & ~OFFERED, join),
	CASE("qp-stats-buffer", OFFERED, alloc_context, CMD(alloc_qp_stats, addr, READ_ONLY)),
	CASE("qp-stats-buffer", OFFERED, alloc_context, CMD_BITS(alloc_qp_stats, addr, IN_PAGE, 4)),
	CASE("unknown-object: qp_stat", OFFERED, join, CMD(modify_qp, qp_stats, NO_SUCH_CONTEXT)),
	CASE("unknown-object: qp_stat", OFFERED, query_context, CMD(id, id, NO_SUCH_CONTEXT)),
	CASE_AT("qp-stats-type", OFFERED, join, join_as_gsi),
	CASE_AT("object-in-use: qp_stat", OFFERED, destroy_qp, free_context),
	CASE_AT("objects-left: qp_stat", OFFERED, free_context, stop_with_context),
	{}
};

const struct topic qp_stats_topic = { "QPs' statistics", steps, cases };
