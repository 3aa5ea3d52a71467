// SPDX-License-Identifier: GPL-2.0
/* Cases for the port's queues */
#include "dcb.h"
#include "steps.h"

/* Every kind of firmware has the first, and none the second. */
#define CNP_QUEUE	5
#define NO_SUCH_QUEUE	8

static void map_priority(void)
{
	struct hwrm_queue_pri2cos_cfg_input req = {
		.enables = QUEUE_PRI2COS_CFG_REQ_ENABLES_PRI7_COS_QUEUE_ID,
		.pri7_cos_queue_id = CNP_QUEUE,
	};

	hwrm_send(HWRM_QUEUE_PRI2COS_CFG, &req, sizeof(req));
}

static void share_bandwidth(void)
{
	struct hwrm_queue_cos2bw_cfg_input req = {
		.enables = QUEUE_COS2BW_CFG_REQ_ENABLES_COS_QUEUE_ID0_VALID,
		.queue_id0 = CNP_QUEUE,
	};

	hwrm_send(HWRM_QUEUE_COS2BW_CFG, &req, sizeof(req));
}

static void enable_pfc(void)
{
	struct hwrm_queue_pfcenable_cfg_input req = { .flags = BIT(3) };

	hwrm_send(HWRM_QUEUE_PFCENABLE_CFG, &req, sizeof(req));
}

static void add_rule(void)
{
	struct area area = memory_alloc(PAGE);
	struct hwrm_queue_dscp2pri_cfg_input req = { .src_data_addr = area.addr, .entry_cnt = 1 };

	*(struct dscp_rule *)area.data = (struct dscp_rule) { 26, DCB_DSCPS - 1, 3 };
	hwrm_send(HWRM_QUEUE_DSCP2PRI_CFG, &req, sizeof(req));
}

/* The port's settings outlast this. */
static void reset_function(void)
{
	struct hwrm_func_reset_input req = {};

	hwrm_send(HWRM_FUNC_RESET, &req, sizeof(req));
}

static void read_rules(void)
{
	struct area area = memory_alloc(PAGE);
	struct hwrm_queue_dscp2pri_qcfg_input req = {
		.dest_data_addr = area.addr,
		.dest_data_buffer_size = PAGE,
	};
	const struct hwrm_queue_dscp2pri_qcfg_output *reply;
	const struct dscp_rule *rule = area.data;

	reply = hwrm_send(HWRM_QUEUE_DSCP2PRI_QCFG, &req, sizeof(req));
	host_expect(reply->entry_cnt == 1 && rule->dscp == 26 && rule->priority == 3,
		    "the rule that was added");
}

static const struct step steps[] = {
	{ map_priority, PF },
	{ share_bandwidth, PF },
	{ enable_pfc, PF },
	{ add_rule, PF },
	{ reset_function, PF },
	{ read_rules, PF },
	{}
};

static const struct test_case cases[] = {
	CASE("dcb-on-vf", VF, map_priority),
	CASE("dcb-on-vf", VF, share_bandwidth),
	CASE("dcb-on-vf", VF, enable_pfc),
	CASE("dcb-on-vf", VF, add_rule),
	CASE("dcb-queue", PF, map_priority,
	     HWRM(queue_pri2cos_cfg, pri7_cos_queue_id, NO_SUCH_QUEUE)),
	CASE("dcb-queue", PF, share_bandwidth, HWRM(queue_cos2bw_cfg, queue_id0, NO_SUCH_QUEUE)),
	{}
};

const struct topic dcb_topic = { "dcb", steps, cases };
