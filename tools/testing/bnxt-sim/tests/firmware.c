// SPDX-License-Identifier: GPL-2.0
/* Cases for starting and stopping firmware, and for commands that concern the whole function */
#include "dma.h"
#include "hsi/stats.h"
#include "steps.h"

#define CREQ_VECTOR	2
/* So few that each table of context memory fits a page */
#define QUOTA		8

static const struct bnxt_re_counts totals = { QUOTA, QUOTA, QUOTA, QUOTA };
static const struct bnxt_re_func_info *limits;
static struct test_ring creq;
static u64 qp_context;

static void alloc_creq(void)
{
	alloc_notifier(&creq, CREQ_VECTOR);
}

static void open_mailbox(void)
{
	channel_open(&creq.area, creq.id);
}

static void query_version(void)
{
	struct bnxt_re_cmd_hdr cmd = {};

	command_send(BNXT_RE_OP_QUERY_VERSION, &cmd, sizeof(cmd));
}

static void query_function(void)
{
	struct bnxt_re_cmd_hdr cmd = {};

	limits = command_query(BNXT_RE_OP_QUERY_FUNC, &cmd, sizeof(cmd));
}

/* The TQM rings share a directory, in which each has a part. */
static u64 alloc_tqm(void)
{
	struct area directory = memory_alloc(PAGE);
	u64 *entries = directory.data;

	for (int ring = 0; ring < BNXT_RE_TQM_RINGS; ring++)
		if (limits->tqm_bytes_per_qp[ring])
			entries[ring * BNXT_RE_TQM_ENTRIES_PER_RING] =
				memory_alloc_paged(PAGE, FLAGS_VALID).table | BNXT_RE_PTE_VALID;
	return directory.addr;
}

static void initialize(void)
{
	struct bnxt_re_cmd_init_fw cmd = { .quotas = { totals, .stats_ctx = driver.stats } };

	if (host_is(P7))
		cmd.hdr.flags = BNXT_RE_INIT_HW_RETRANSMIT | BNXT_RE_INIT_FAST_MODIFY;
	if (host_is(P7_PF))
		cmd.hdr.flags |= BNXT_RE_INIT_L2_OWNS_VFS | BNXT_RE_INIT_MIRROR;
	if (host_is(P4_PF)) {
		for (int table = 0; table < BNXT_RE_CTX_TABLES; table++)
			cmd.root[table] = table == BNXT_RE_CTX_TQM ? alloc_tqm() :
								     memory_alloc(PAGE).addr;
		cmd.shape[BNXT_RE_CTX_TQM] = FIELD_PREP(BNXT_RE_SHAPE_LEVELS, 2);
		qp_context = cmd.root[BNXT_RE_CTX_QP];
	}
	command_send(BNXT_RE_OP_INITIALIZE_FW, &cmd, sizeof(cmd));
}

static void query_function_again(void)
{
	query_function();
}

static void set_resources(void)
{
	struct bnxt_re_cmd_set_resources cmd = { .quotas.total = totals };

	command_send(BNXT_RE_OP_SET_FUNC_RESOURCES, &cmd, sizeof(cmd));
}

static void query_ext_stats(void)
{
	struct bnxt_re_cmd_id cmd = {
		.hdr.flags = BNXT_RE_STATS_BY_FUNCTION,
		.id = host_is(VF) ? BNXT_RE_STATS_VF_VALID : 0,
	};

	command_query(BNXT_RE_OP_QUERY_ROCE_STATS_EXT, &cmd, sizeof(cmd));
}

static void enable_mirror(void)
{
	command_send_id(BNXT_RE_OP_ROCE_MIRROR_CFG, BNXT_RE_MIRROR_ENABLE);
}

void stop_firmware(void)
{
	struct bnxt_re_cmd_hdr cmd = {};

	command_send(BNXT_RE_OP_DEINITIALIZE_FW, &cmd, sizeof(cmd));
}

static void free_creq(void)
{
	free_ring(&creq);
}

static const struct step steps[] = {
	{ alloc_creq, ALL },
	{ alloc_nq, ALL },
	{ alloc_stats, ALL },
	{ open_mailbox, ALL },
	{ query_version, ALL },
	{ query_function, ALL },
	{ initialize, ALL },
	{ query_function_again, ALL },
	{ set_resources, P4_PF | P5_PF },
	{ query_ext_stats, P5_PF | P7 },
	{ enable_mirror, P7_PF },
	{ stop_firmware, ALL },
	{ free_stats, ALL },
	{ free_nq, ALL },
	{ free_creq, ALL },
	{}
};

void start_firmware(void)
{
	host_walk(steps, set_resources);
}

static void reopen_mailbox(void)
{
	open_mailbox();
	query_version();
}

static void stop_without_context(void)
{
	dma_unmap(host.nic, qp_context, PAGE);
	stop_firmware();
}

#define MBOX(reg, field, value)	REG(BNXT_RE_MBOX_##reg, BNXT_RE_MBOX_##field, value)
#define INIT_FLAG(flag, value)	CMD_BITS(init_fw, hdr.flags, BNXT_RE_INIT_##flag, value)
#define TOTAL(member, value)	CMD(set_resources, quotas.total.member, value)

static const struct test_case cases[] = {
	CASE("mailbox-setup", ALL, open_mailbox, MBOX(CONFIG, LEVELS, 1)),
	CASE("mailbox-setup", ALL, open_mailbox, MBOX(CONFIG, SLOTS, 256)),
	CASE("mailbox-setup", ALL, open_mailbox, MBOX(CONFIG, CREQ, NO_SUCH_ID)),
	CASE("mailbox-restart", ALL, query_version, MBOX(PROD, PROD_RESTART, 0)),
	CASE("mailbox-restart", ALL, query_function, MBOX(PROD, PROD_RESTART, 1)),
	CASE("mailbox-producer", ALL, query_version, MBOX(PROD, PROD_INDEX, BNXT_RE_CMDQ_UNITS)),
	CASE("command-size: in the ring", ALL, query_version, MBOX(PROD, PROD_INDEX, 1),
	     CMD(id, hdr.units, 2)),
	CASE("side-buffer", ALL, query_function, CMD(id, hdr.resp_units, 9)),
	CASE("dma-unmapped: writing", ALL, query_function, CMD(id, hdr.resp_addr, READ_ONLY)),

	CASE("init-stats-context", ALL, initialize, CMD(init_fw, quotas.stats_ctx, NO_SUCH_ID)),
	CASE("init-page-size", ALL, initialize, CMD(init_fw, db_page_shift, 4)),
	CASE("init-flags", P4 | P5, initialize, INIT_FLAG(HW_RETRANSMIT, 1)),
	CASE("init-flags", P7, initialize, INIT_FLAG(HW_RETRANSMIT, 0)),
	CASE("init-flags", P4 | P5, initialize, INIT_FLAG(FAST_MODIFY, 1)),
	CASE("context-memory", P4_PF, initialize, CMD(init_fw, root[BNXT_RE_CTX_TIMER], 0)),
	CASE("context-memory", ALL & ~P4_PF, initialize, CMD(init_fw, root[0], READ_ONLY)),
	CASE("page-table-shape", P4_PF, initialize, CMD(init_fw, quotas.total.qps, QUOTA + 1)),
	CASE("page-table-valid", P4_PF, initialize, PTE(0, BNXT_RE_PTE_VALID, 0)),
	CASE_AT("command-order: before", ALL, initialize, add_gid),
	CASE_AT("command-order: before", ALL, initialize, stop_firmware),
	CASE_AT("command-order: after", ALL, query_function_again, initialize),
	CASE_AT("limits-requery", ALL, query_function_again, add_gid),

	CASE("vf-quotas: doesn't manage", VF | P7_PF, set_resources),
	CASE("vf-quotas: totals", P4_PF | P5_PF, set_resources, TOTAL(qps, BIT(20))),
	CASE("vf-quotas: totals", P4_PF | P5_PF, set_resources, TOTAL(mrs, BIT(20))),
	CASE("vf-quotas: totals", P4_PF | P5_PF, set_resources, TOTAL(srqs, BIT(20))),
	CASE("vf-quotas: totals", P4_PF | P5_PF, set_resources, TOTAL(cqs, BIT(20))),
	CASE("capability: extended statistics", P4 | P5_VF, query_ext_stats),
	CASE("stats-function", P5_PF | P7, query_ext_stats, CMD(id, hdr.flags, 0)),
	CASE("stats-function", P7_VF, query_ext_stats, CMD(id, id, 0)),
	CASE("stats-function", P5_PF | P7_PF, query_ext_stats, CMD(id, id, BNXT_RE_STATS_VF_VALID)),
	CASE("capability: mirroring", ALL & ~P7_PF, enable_mirror),

	CASE_AT("teardown-order: the CREQ", ALL, stop_firmware, free_creq),
	CASE_AT("teardown-order: the statistics context", ALL, stop_firmware, free_stats),
	CASE_AT("teardown-order: the mailbox", ALL, stop_firmware, reopen_mailbox),
	CASE_AT("dma-unmapped: context", P4_PF, stop_firmware, stop_without_context),
	{}
};

const struct topic firmware_topic = { "firmware", steps, cases };
