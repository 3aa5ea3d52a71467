// SPDX-License-Identifier: GPL-2.0
/* What "dcb app" sets: the priority of each DSCP, and that of RoCE's protocols */
#include "dcb.h"
#include "dma.h"

#define DSCP_BITS	6
#define WHOLE_DSCP	(DCB_DSCPS - 1)

struct app_table {
	struct hwrm_struct_hdr header;
	struct hwrm_struct_data_dcbx_app apps[DCB_APPS];
};

/* A DSCP has one rule at most, so that goes whichever priority the request names. */
static void remove_rule(struct dcb *dcb, uint8_t dscp)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < dcb->rule_count; i++)
		if (dcb->rules[i].dscp != dscp)
			dcb->rules[kept++] = dcb->rules[i];
	dcb->rule_count = kept;
}

void dcb_add_rule(struct dcb *dcb, uint8_t dscp, uint8_t priority)
{
	remove_rule(dcb, dscp);
	dcb->rules[dcb->rule_count++] = (struct dscp_rule) { dscp, WHOLE_DSCP, priority };
}

/* Returns a priority. */
uint8_t dcb_classify(const struct dcb *dcb, uint8_t dscp, uint8_t otherwise)
{
	for (unsigned int i = 0; i < dcb->rule_count; i++)
		if (dcb->rules[i].dscp == dscp)
			return dcb->rules[i].priority;
	return otherwise;
}

/* The DSCP of the newest rule that leads to the role's first queue, or 0 */
uint8_t dcb_dscp_of_role(struct dcb *dcb, enum queue_role role)
{
	for (unsigned int i = dcb->rule_count; i--;)
		if (dcb->queue_of[dcb->rules[i].priority] == dcb_first_queue(dcb, role))
			return dcb->rules[i].dscp;
	return 0;
}

static int dscp_qcaps(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_queue_dscp_qcaps_output *out = reply;

	out->num_dscp_bits = DSCP_BITS;
	out->max_entries = DCB_DSCPS;
	return 0;
}

static int dscp2pri_qcfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_queue_dscp2pri_qcfg_input *in = request;
	struct hwrm_queue_dscp2pri_qcfg_output *out = reply;
	const struct dcb *dcb = nic->dcb;

	out->entry_cnt = MIN(dcb->rule_count, in->dest_data_buffer_size / sizeof(*dcb->rules));
	dma_write(nic, in->dest_data_addr, dcb->rules, out->entry_cnt * sizeof(*dcb->rules),
		  "DSCP rules");
	return 0;
}

/* A rule without a mask is one to remove. */
static int dscp2pri_cfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_queue_dscp2pri_cfg_input *in = request;
	struct dscp_rule rules[DCB_DSCPS];

	if (!dcb_may_configure(nic))
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	if (in->entry_cnt > DCB_DSCPS ||
	    !dma_read(nic, in->src_data_addr, rules, in->entry_cnt * sizeof(*rules), "DSCP rules"))
		return HWRM_ERR_CODE_INVALID_PARAMS;
	for (const struct dscp_rule *rule = rules; rule < rules + in->entry_cnt; rule++)
		if (rule->dscp >= DCB_DSCPS || rule->priority >= DCB_PRIORITIES ||
		    (rule->mask && rule->mask != WHOLE_DSCP))
			return HWRM_ERR_CODE_INVALID_PARAMS;

	for (const struct dscp_rule *rule = rules; rule < rules + in->entry_cnt; rule++) {
		if (rule->mask)
			dcb_add_rule(nic->dcb, rule->dscp, rule->priority);
		else
			remove_rule(nic->dcb, rule->dscp);
	}
	return dcb_changed(nic);
}

static size_t table_size(unsigned int apps)
{
	return sizeof(struct hwrm_struct_hdr) + apps * sizeof(struct hwrm_struct_data_dcbx_app);
}

/* bnxt_en leaves the length of its buffer 0. */
static int get_apps(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_fw_get_structured_data_input *in = request;
	struct hwrm_fw_get_structured_data_output *out = reply;
	const struct dcb *dcb = nic->dcb;
	struct app_table table = {
		.header.struct_id = STRUCT_HDR_STRUCT_ID_DCBX_APP,
		.header.len = dcb->app_count * sizeof(*dcb->apps),
		.header.count = dcb->app_count,
		.header.subtype = in->subtype,
	};

	if (in->structure_id != STRUCT_HDR_STRUCT_ID_DCBX_APP)
		return HWRM_ERR_CODE_INVALID_PARAMS;
	memcpy(table.apps, dcb->apps, sizeof(table.apps));
	dma_write(nic, in->dest_data_addr, &table, table_size(dcb->app_count), "DCB app entries");
	out->hdr_cnt = 1;
	return 0;
}

static int set_apps(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_fw_set_structured_data_input *in = request;
	struct app_table table = {};

	if (!dcb_may_configure(nic))
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	if (in->data_len > sizeof(table) ||
	    !dma_read(nic, in->src_data_addr, &table, in->data_len, "DCB app entries") ||
	    table.header.struct_id != STRUCT_HDR_STRUCT_ID_DCBX_APP ||
	    in->data_len != table_size(table.header.count))
		return HWRM_ERR_CODE_INVALID_PARAMS;

	memcpy(nic->dcb->apps, table.apps, sizeof(table.apps));
	nic->dcb->app_count = table.header.count;
	return dcb_changed(nic);
}

const struct hwrm_command dcb_rules_hwrm[] = {
	HWRM_COMMAND(QUEUE_DSCP_QCAPS, queue_dscp_qcaps, dscp_qcaps),
	HWRM_COMMAND(QUEUE_DSCP2PRI_QCFG, queue_dscp2pri_qcfg, dscp2pri_qcfg),
	HWRM_COMMAND(QUEUE_DSCP2PRI_CFG, queue_dscp2pri_cfg, dscp2pri_cfg),
	HWRM_COMMAND(FW_GET_STRUCTURED_DATA, fw_get_structured_data, get_apps),
	HWRM_COMMAND(FW_SET_STRUCTURED_DATA, fw_set_structured_data, set_apps),
	{}
};
