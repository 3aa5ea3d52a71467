// SPDX-License-Identifier: GPL-2.0
/* The port's queues, their priorities and shares, and PFC. No queue ever holds a frame back. */
#include "check.h"
#include "dcb.h"
#include "func.h"
#include "roce_hooks.h"

#define PROFILE(name)	QUEUE_QPORTCFG_RESP_QUEUE_ID0_SERVICE_PROFILE_##name
#define STRICT		QUEUE_COS2BW_CFG_REQ_QUEUE_ID0_TSA_ASSIGN_SP
#define SHARED		QUEUE_COS2BW_CFG_REQ_QUEUE_ID0_TSA_ASSIGN_ETS
#define NO_QUEUE	0xff
#define FEWEST_QUEUES	3

/* bnxt_en makes these its traffic classes, in this order, but for a CNP queue without a type. */
static const struct port_queue all_queues[DCB_QUEUES] = {
	{ .id = 0 }, { .id = 4, .role = QUEUE_LOSSLESS }, { .id = 5, .role = QUEUE_CNP },
	{ .id = 1 }, { .id = 2 }, { .id = 3 }, { .id = 6 }, { .id = 7 },
};

struct port_queue *dcb_first_queue(struct dcb *dcb, enum queue_role role)
{
	struct port_queue *queue = dcb->queues;

	while (queue->role != role)
		queue++;
	return queue;
}

/* The highest priority that leads to the role's first queue, or 0 */
uint8_t dcb_priority_of_role(struct dcb *dcb, enum queue_role role)
{
	uint8_t priority = DCB_PRIORITIES - 1;

	while (priority && dcb->queue_of[priority] != dcb_first_queue(dcb, role))
		priority--;
	return priority;
}

static struct port_queue *find_queue(struct nic *nic, uint8_t id)
{
	struct dcb *dcb = nic->dcb;

	for (unsigned int i = 0; i < dcb->queue_count; i++)
		if (dcb->queues[i].id == id)
			return &dcb->queues[i];
	violation(nic, "dcb-queue", "the port has no queue %u", id);
	return NULL;
}

bool dcb_may_configure(struct nic *nic)
{
	return check(nic, !nic->chip->vf, "dcb-on-vf", "the port's queues belong to the PF");
}

/* Returns an HWRM_ERR_CODE, for the request that made the change. */
int dcb_changed(struct nic *nic)
{
	const struct hwrm_async_event_cmpl event = {
		.event_id = ASYNC_EVENT_CMPL_EVENT_ID_DCB_CONFIG_CHANGE,
	};

	roce_dcb_changed(nic);
	if (!nic->fw_silent)
		func_send_event(nic, &event);
	return HWRM_ERR_CODE_SUCCESS;
}

static uint8_t profile(const struct dcb *dcb, enum queue_role role)
{
	if (role == QUEUE_LOSSLESS)
		return PROFILE(LOSSLESS_ROCE);
	return role == QUEUE_CNP && !dcb->profile_types ? PROFILE(LOSSY_ROCE_CNP) : PROFILE(LOSSY);
}

static uint8_t profile_type(enum queue_role role)
{
	return PROFILE(TYPE_NIC) | (role == QUEUE_LOSSLESS ? PROFILE(TYPE_ROCE) : 0) |
	       (role == QUEUE_CNP ? PROFILE(TYPE_CNP) : 0);
}

static int qportcfg(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_queue_qportcfg_output *out = reply;
	uint8_t *later_types = reply + offsetof(typeof(*out), queue_id1_service_profile_type);
	uint8_t *pairs = reply + offsetof(typeof(*out), queue_id0);
	const struct dcb *dcb = nic->dcb;

	out->max_configurable_queues = dcb->queue_count;
	if (dcb->profile_types)
		out->queue_cfg_info = QUEUE_QPORTCFG_RESP_QUEUE_CFG_INFO_USE_PROFILE_TYPE;
	memset(pairs, NO_QUEUE, 2 * DCB_QUEUES);
	for (unsigned int i = 0; i < dcb->queue_count; i++) {
		uint8_t *type = i ? &later_types[i - 1] : &out->queue_id0_service_profile_type;
		const struct port_queue *queue = &dcb->queues[i];

		pairs[2 * i] = queue->id;
		pairs[2 * i + 1] = profile(dcb, queue->role);
		*type = dcb->profile_types ? profile_type(queue->role) : 0;
		out->max_configurable_lossless_queues += queue->role == QUEUE_LOSSLESS;
	}
	return 0;
}

static int pri2cos_qcfg(struct nic *nic, const void *request, void *reply)
{
	uint8_t *ids = reply + offsetof(struct hwrm_queue_pri2cos_qcfg_output, pri0_cos_queue_id);

	for (int i = 0; i < DCB_PRIORITIES; i++)
		ids[i] = nic->dcb->queue_of[i]->id;
	return 0;
}

static int pri2cos_cfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_queue_pri2cos_cfg_input *in = request;
	const uint8_t *ids = request + offsetof(typeof(*in), pri0_cos_queue_id);
	struct port_queue *queue_of[DCB_PRIORITIES];

	if (!dcb_may_configure(nic))
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	for (int i = 0; i < DCB_PRIORITIES; i++) {
		queue_of[i] = nic->dcb->queue_of[i];
		if (in->enables >> i & 1)
			queue_of[i] = find_queue(nic, ids[i]);
		if (!queue_of[i])
			return HWRM_ERR_CODE_INVALID_PARAMS;
	}
	memcpy(nic->dcb->queue_of, queue_of, sizeof(queue_of));
	return dcb_changed(nic);
}

/* A queue's entry in COS2BW_CFG and COS2BW_QCFG. The first one's ID stands a little earlier. */
struct share {
	uint8_t id;
	uint32_t min_rate;
	uint32_t max_rate;
	uint8_t scheduler;
	uint8_t level;
	uint8_t weight;
} __packed;

static int cos2bw_qcfg(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_queue_cos2bw_qcfg_output *out = reply;
	struct share *shares = reply + offsetof(typeof(*out), cfg) - sizeof(*shares);
	const struct dcb *dcb = nic->dcb;

	for (unsigned int i = 0; i < DCB_QUEUES; i++) {
		const struct port_queue *queue = &dcb->queues[i];

		shares[i] = (struct share) {
			i < dcb->queue_count ? queue->id : NO_QUEUE, queue->min_rate,
			queue->max_rate, queue->scheduler, queue->level, queue->weight,
		};
	}
	out->queue_id0 = shares[0].id;
	shares[0].id = 0;
	return 0;
}

static void forget_shares(struct dcb *dcb)
{
	for (struct port_queue *q = dcb->queues; q < dcb->queues + dcb->queue_count; q++)
		*q = (struct port_queue) { .id = q->id, .role = q->role, .scheduler = SHARED };
}

/* An entry names its queue, wherever it stands. A queue without one loses its share. */
static int cos2bw_cfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_queue_cos2bw_cfg_input *in = request;
	const struct share *shares = request + offsetof(typeof(*in), cfg) - sizeof(*shares);

	if (!dcb_may_configure(nic))
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	forget_shares(nic->dcb);
	for (int i = 0; i < DCB_QUEUES; i++) {
		struct port_queue *queue;

		if (!(in->enables >> i & 1))
			continue;
		queue = find_queue(nic, i ? shares[i].id : in->queue_id0);
		if (!queue || shares[i].scheduler > SHARED)
			return HWRM_ERR_CODE_INVALID_PARAMS;
		queue->min_rate = shares[i].min_rate;
		queue->max_rate = shares[i].max_rate;
		queue->scheduler = shares[i].scheduler;
		queue->level = shares[i].level;
		queue->weight = shares[i].weight;
	}
	return dcb_changed(nic);
}

static int pfc_qcfg(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_queue_pfcenable_qcfg_output *out = reply;

	out->flags = nic->dcb->pfc;
	return 0;
}

static int pfc_cfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_queue_pfcenable_cfg_input *in = request;

	if (!dcb_may_configure(nic))
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	nic->dcb->pfc = in->flags;
	return dcb_changed(nic);
}

const struct hwrm_command dcb_hwrm[] = {
	HWRM_COMMAND(QUEUE_QPORTCFG, queue_qportcfg, qportcfg),
	HWRM_COMMAND(QUEUE_PRI2COS_QCFG, queue_pri2cos_qcfg, pri2cos_qcfg),
	HWRM_COMMAND(QUEUE_PRI2COS_CFG, queue_pri2cos_cfg, pri2cos_cfg),
	HWRM_COMMAND(QUEUE_COS2BW_QCFG, queue_cos2bw_qcfg, cos2bw_qcfg),
	HWRM_COMMAND(QUEUE_COS2BW_CFG, queue_cos2bw_cfg, cos2bw_cfg),
	HWRM_COMMAND(QUEUE_PFCENABLE_QCFG, queue_pfcenable_qcfg, pfc_qcfg),
	HWRM_COMMAND(QUEUE_PFCENABLE_CFG, queue_pfcenable_cfg, pfc_cfg),
	{}
};

static void forget_sorting(struct dcb *dcb)
{
	for (int i = 0; i < DCB_PRIORITIES; i++)
		dcb->queue_of[i] = dcb_first_queue(dcb, QUEUE_ETHERNET);
	dcb->pfc = 0;
	dcb->rule_count = 0;
}

/* What a VF's PF does, or a switch through firmware's agent */
static bool run_dcb(struct nic *nic, int argc, char **argv, GString *out)
{
	static const enum queue_role roles[] = { QUEUE_LOSSLESS, QUEUE_CNP };
	uint64_t priority[G_N_ELEMENTS(roles)], dscp[G_N_ELEMENTS(roles)];
	struct dcb *dcb = nic->dcb;

	if (argc != 2 * G_N_ELEMENTS(roles))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
		if (!control_number(argv[2 * i], DCB_PRIORITIES - 1, &priority[i]) ||
		    !control_number(argv[2 * i + 1], DCB_DSCPS - 1, &dscp[i]))
			return false;

	forget_sorting(dcb);
	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
		dcb->queue_of[priority[i]] = dcb_first_queue(dcb, roles[i]);
		dcb_add_rule(dcb, dscp[i], priority[i]);
	}
	dcb->pfc = 1 << priority[0];
	dcb_changed(nic);
	return true;
}

const struct control_command dcb_commands[] = {
	{ "dcb", "ROCE-PRIORITY ROCE-DSCP CNP-PRIORITY CNP-DSCP", run_dcb },
	{}
};

void dcb_stats(struct nic *nic, GString *out)
{
	struct dcb *dcb = nic->dcb;
	const struct port_queue *roce = dcb_first_queue(dcb, QUEUE_LOSSLESS);
	const struct port_queue *cnp = dcb_first_queue(dcb, QUEUE_CNP);
	unsigned int to_roce = 0, to_cnp = 0;

	for (int i = 0; i < DCB_PRIORITIES; i++) {
		to_roce |= (dcb->queue_of[i] == roce) << i;
		to_cnp |= (dcb->queue_of[i] == cnp) << i;
	}
	control_stat(out, "profile_types", dcb->profile_types);
	control_stat(out, "dcb_pfc", dcb->pfc);
	control_stat(out, "dcb_roce_priorities", to_roce);
	control_stat(out, "dcb_roce_share", roce->scheduler == SHARED ? roce->weight : 0);
	control_stat(out, "dcb_cnp_priorities", to_cnp);
	control_stat(out, "dcb_cnp_level", cnp->scheduler == STRICT ? cnp->level : 0);
	control_stat(out, "dcb_dscp_rules", dcb->rule_count);
	control_stat(out, "dcb_apps", dcb->app_count);
}

/* Firmware starts. Only now does it look at the settings that say which kind it is. */
void dcb_reset(struct nic *nic)
{
	struct dcb *dcb = nic->dcb;

	*dcb = (struct dcb) {
		.profile_types = nic->setting[SET_PROFILE_TYPES],
		.agent = nic->setting[SET_DCBX_AGENT],
		.queue_count = FEWEST_QUEUES,
	};
	if (dcb->profile_types && nic->chip->gen != CHIP_P4)
		dcb->queue_count = DCB_QUEUES;
	for (unsigned int i = 0; i < dcb->queue_count; i++)
		dcb->queues[i] = all_queues[i < 2 && nic->setting[SET_ROCE_QUEUE_FIRST] ? !i : i];
	forget_shares(dcb);
	if (nic->setting[SET_LOSSLESS_QUEUES] && dcb->queue_count > FEWEST_QUEUES)
		dcb->queues[FEWEST_QUEUES].role = QUEUE_LOSSLESS;
	forget_sorting(dcb);
}

void dcb_init(struct nic *nic)
{
	nic->dcb = g_new(struct dcb, 1);
	dcb_reset(nic);
}
