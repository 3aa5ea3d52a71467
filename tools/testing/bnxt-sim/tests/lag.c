// SPDX-License-Identifier: GPL-2.0
/* Cases for aggregating a card's two ports */
#include "roce/engine.h"
#include "steps.h"

#define SECOND_FID	2
#define FIRMWARE	(P4_PF | P5_PF)
#define HARDWARE	P7_PF

static u32 second_stats;
static u8 hardware_id;

static u8 lag_mode(void)
{
	return host_is(HARDWARE) ? BNXT_RE_LAG_LACP : BNXT_RE_LAG_ALL_ACTIVE;
}

static void alloc_second_stats(void)
{
	struct hwrm_stat_ctx_alloc_input req = {
		.target_id = SECOND_FID,
		.stats_dma_addr = memory_alloc(PAGE).addr,
		.stat_ctx_flags = STAT_CTX_ALLOC_REQ_STAT_CTX_FLAGS_ROCE,
		.stats_dma_length = sizeof(struct ctx_hw_stats),
	};
	const struct hwrm_stat_ctx_alloc_output *reply;

	reply = hwrm_send(HWRM_STAT_CTX_ALLOC, &req, sizeof(req));
	second_stats = reply->stat_ctx_id;
}

/* These tests drive one function, so the other's INITIALIZE_FW is taken as read. */
static void start_second(void)
{
	host.nic->kin->roce->initialized = true;
}

static struct bnxt_re_hwrm_lag whole_lag(void)
{
	return (struct bnxt_re_hwrm_lag) {
		BNXT_RE_LAG_SET_ALL, BNXT_RE_LAG_BOTH_PORTS, BNXT_RE_LAG_BOTH_PORTS,
		BNXT_RE_LAG_LACP
	};
}

static void create_lag(void)
{
	struct bnxt_re_hwrm_lag_create req = { .lag = whole_lag() };
	const u8 *reply = hwrm_send(HWRM_FUNC_LAG_CREATE, &req, sizeof(req));

	hardware_id = reply[sizeof(struct output)];
}

static void update_lag(void)
{
	struct bnxt_re_hwrm_lag_change req = { .id = hardware_id, .lag = whole_lag() };

	hwrm_send(HWRM_FUNC_LAG_UPDATE, &req, sizeof(req));
}

static void aggregate(void)
{
	struct bnxt_re_cmd_set_lag cmd = {
		.mask = BNXT_RE_LAG_ALL_FIELDS,
		.enable = 1,
		.active = BNXT_RE_LAG_BOTH_PORTS,
		.members = BNXT_RE_LAG_BOTH_PORTS,
		.mode = lag_mode(),
		.stats_ctx[1] = second_stats,
	};

	command_send(BNXT_RE_OP_SET_LINK_AGGR_MODE, &cmd, sizeof(cmd));
}

static void aggregate_beside_second(void)
{
	start_second();
	aggregate();
}

static void separate(void)
{
	struct bnxt_re_cmd_set_lag cmd = {
		.mask = BNXT_RE_LAG_ALL_FIELDS,
		.stats_ctx[1] = second_stats,
	};

	command_send(BNXT_RE_OP_SET_LINK_AGGR_MODE, &cmd, sizeof(cmd));
}

static void free_lag(void)
{
	struct bnxt_re_hwrm_lag_change req = { .id = hardware_id };

	hwrm_send(HWRM_FUNC_LAG_FREE, &req, sizeof(req));
}

static void free_second_stats(void)
{
	struct hwrm_stat_ctx_free_input req = {
		.target_id = SECOND_FID,
		.stat_ctx_id = second_stats,
	};

	hwrm_send(HWRM_STAT_CTX_FREE, &req, sizeof(req));
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ host_add_second_port, PF },
	{ alloc_second_stats, PF },
	{ start_second, HARDWARE },
	{ create_lag, HARDWARE },
	{ update_lag, HARDWARE },
	{ aggregate, PF },
	{ separate, PF },
	{ free_lag, HARDWARE },
	{ stop_firmware, ALL },
	{ free_second_stats, PF },
	{}
};

#define LAG(type, member, value) \
	EDIT(PART_HWRM, bnxt_re_hwrm_lag_##type, member, WHOLE, value)

static const struct test_case cases[] = {
	CASE("hwrm-target", PF, alloc_second_stats, HWRM(stat_ctx_alloc, target_id, 3)),
	CASE_AT("hwrm-target", ALL, host_add_second_port, alloc_second_stats),
	CASE_AT("capability: aggregate", ALL, host_add_second_port, aggregate),

	CASE("lag-hardware-id", FIRMWARE, create_lag),
	CASE_AT("lag-hardware-id", HARDWARE, update_lag, create_lag),
	CASE("lag-hardware-id", HARDWARE, free_lag, LAG(change, id, 0)),
	CASE("lag-hardware-fields", HARDWARE, create_lag, LAG(create, lag.set, 0xf)),
	CASE("lag-hardware-fields", HARDWARE, create_lag, LAG(create, lag.mode, 1)),
	CASE("lag-hardware-fields", HARDWARE, update_lag, LAG(change, lag.members, 1)),

	CASE("lag-fields", PF, aggregate, CMD(set_lag, mask, 0xf)),
	CASE("lag-fields", PF, aggregate, CMD(set_lag, members, 1)),
	CASE("lag-fields", PF, aggregate, CMD(set_lag, active, 4)),
	CASE("lag-fields", PF, aggregate, CMD(set_lag, mode, BNXT_RE_LAG_ACTIVE_BACKUP)),
	CASE("lag-fields", FIRMWARE, aggregate, CMD(set_lag, mode, BNXT_RE_LAG_LACP)),
	CASE("lag-fields", HARDWARE, aggregate, CMD(set_lag, mode, BNXT_RE_LAG_ALL_ACTIVE)),
	CASE("lag-fields", PF, separate, CMD(set_lag, members, BNXT_RE_LAG_BOTH_PORTS)),
	CASE("command-reserved", PF, aggregate, CMD(set_lag, stats_ctx[0], 1)),
	CASE("lag-stats-context", PF, aggregate, CMD(set_lag, stats_ctx[1], NO_SUCH_ID)),

	CASE_AT("lag-order: must be stopped", FIRMWARE, aggregate, aggregate_beside_second),
	CASE_AT("lag-order: must run", HARDWARE, start_second, aggregate),
	CASE("lag-order: must run", HARDWARE, aggregate, CMD(set_lag, active, 1)),
	CASE_AT("lag-order: DEINITIALIZE_FW", PF, separate, stop_firmware),
	CASE_AT("lag-order: STAT_CTX_FREE", PF, separate, free_second_stats),
	{}
};

const struct topic lag_topic = { "aggregation", steps, cases };
