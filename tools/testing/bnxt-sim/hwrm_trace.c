// SPDX-License-Identifier: GPL-2.0
/*
 * HWRM requests in the trace. Nothing in a request tells which driver sent it, so bnxt_en's are
 * there too.
 */
#include "check.h"
#include "hwrm.h"
#include "ring.h"
#include "roce/trace.h"
#include "stat_ctx.h"

enum format {
	NUMBER,
	/* Differs from run to run, so only whether it is set is of interest */
	OPAQUE,
	RING,
	STAT_CTX,
	VNIC,
	QP,
};

struct field {
	uint16_t type;
	const char *name;
	uint8_t offset;
	uint8_t size;
	enum format format;
};

#define FIELD(type, layout, member, format) \
	{ HWRM_##type, #member, offsetof(struct hwrm_##layout##_input, member), \
	  sizeof(((struct hwrm_##layout##_input *)0)->member), format }

/*
 * The requests that a RoCE driver sends. Any other byte of theirs that is set is traced by its
 * offset, so a field needs a row only for its name, or if it varies.
 */
static const struct field fields[] = {
	FIELD(VER_GET, ver_get, hwrm_intf_maj, NUMBER),
	FIELD(VER_GET, ver_get, hwrm_intf_min, NUMBER),
	FIELD(VER_GET, ver_get, hwrm_intf_upd, NUMBER),
	FIELD(FUNC_QCAPS, func_qcaps, fid, NUMBER),
	FIELD(FUNC_QCFG, func_qcfg, fid, NUMBER),
	FIELD(PORT_PHY_QCAPS, port_phy_qcaps, port_id, NUMBER),
	{ .type = HWRM_FUNC_DBR_PACING_QCFG },
	{ .type = HWRM_FUNC_LAG_CREATE },
	{ .type = HWRM_FUNC_LAG_UPDATE },
	{ .type = HWRM_FUNC_LAG_FREE },
	FIELD(QUEUE_QPORTCFG, queue_qportcfg, flags, NUMBER),
	FIELD(QUEUE_QPORTCFG, queue_qportcfg, port_id, NUMBER),
	FIELD(QUEUE_PRI2COS_QCFG, queue_pri2cos_qcfg, flags, NUMBER),
	FIELD(QUEUE_PRI2COS_CFG, queue_pri2cos_cfg, flags, NUMBER),
	FIELD(QUEUE_PRI2COS_CFG, queue_pri2cos_cfg, enables, NUMBER),
	{ .type = HWRM_QUEUE_COS2BW_QCFG },
	FIELD(QUEUE_COS2BW_CFG, queue_cos2bw_cfg, enables, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, enables, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, ring_type, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, page_tbl_addr, OPAQUE),
	FIELD(RING_ALLOC, ring_alloc, page_size, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, page_tbl_depth, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, length, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, logical_id, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, cmpl_ring_id, RING),
	FIELD(RING_ALLOC, ring_alloc, rx_ring_id, RING),
	FIELD(RING_ALLOC, ring_alloc, nq_ring_id, RING),
	FIELD(RING_ALLOC, ring_alloc, stat_ctx_id, STAT_CTX),
	FIELD(RING_ALLOC, ring_alloc, int_mode, NUMBER),
	FIELD(RING_ALLOC, ring_alloc, cq_handle, OPAQUE),
	FIELD(RING_FREE, ring_free, ring_type, NUMBER),
	FIELD(RING_FREE, ring_free, ring_id, RING),
	FIELD(STAT_CTX_ALLOC, stat_ctx_alloc, stats_dma_addr, OPAQUE),
	FIELD(STAT_CTX_ALLOC, stat_ctx_alloc, update_period_ms, NUMBER),
	FIELD(STAT_CTX_ALLOC, stat_ctx_alloc, stat_ctx_flags, NUMBER),
	FIELD(STAT_CTX_ALLOC, stat_ctx_alloc, stats_dma_length, NUMBER),
	FIELD(STAT_CTX_FREE, stat_ctx_free, stat_ctx_id, STAT_CTX),
	FIELD(VNIC_ALLOC, vnic_alloc, flags, NUMBER),
	FIELD(VNIC_ALLOC, vnic_alloc, vnic_id, VNIC),
	FIELD(VNIC_FREE, vnic_free, vnic_id, VNIC),
	FIELD(VNIC_CFG, vnic_cfg, flags, NUMBER),
	FIELD(VNIC_CFG, vnic_cfg, enables, NUMBER),
	FIELD(VNIC_CFG, vnic_cfg, vnic_id, VNIC),
	FIELD(VNIC_CFG, vnic_cfg, dflt_ring_grp, OPAQUE),
	FIELD(VNIC_CFG, vnic_cfg, rss_rule, OPAQUE),
	FIELD(VNIC_CFG, vnic_cfg, mru, NUMBER),
	FIELD(VNIC_CFG, vnic_cfg, default_rx_ring_id, RING),
	FIELD(VNIC_CFG, vnic_cfg, default_cmpl_ring_id, RING),
	FIELD(VNIC_CFG, vnic_cfg, qp_id, QP),
	FIELD(CFA_FLOW_STATS, cfa_flow_stats, num_flows, NUMBER),
};

static void append_value(GString *line, struct nic *nic, enum format format, uint64_t value)
{
	if (format == NUMBER)
		g_string_append_printf(line, "%#" PRIx64, value);
	else if (format == RING && ring_is_notifier(nic, value))
		g_string_append_printf(line, "vector%u", ring_vector(nic, value));
	else if (format == STAT_CTX && stat_ctx_is_roce(nic, value))
		g_string_append(line, "roce");
	else if (format == VNIC && value == HWRM_MIRROR_VNIC)
		g_string_append(line, "mirror");
	else if (format == QP)
		g_string_append(line, trace_name(nic->roce, KIND_QP, value));
	else
		g_string_append(line, "set");
}

/* Clears the field in @bytes, so that what remains there has no name. */
static void take_field(GString *line, struct nic *nic, const struct field *field, uint8_t *bytes)
{
	uint64_t value = 0;

	memcpy(&value, bytes + field->offset, field->size);
	memset(bytes + field->offset, 0, field->size);
	if (!value)
		return;
	g_string_append_printf(line, " %s=", field->name);
	append_value(line, nic, field->format, value);
}

/* Returns false if the table lacks the request. */
static bool take_fields(GString *line, struct nic *nic, uint16_t type, uint8_t *bytes)
{
	bool listed = false;

	for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
		if (field->type != type)
			continue;
		take_field(line, nic, field, bytes);
		listed = true;
	}
	return listed;
}

/* A field that is zero is left out. A request that the table lacks gets only its name. */
void hwrm_trace(struct nic *nic, const char *name, const struct input *req, size_t size)
{
	g_autofree uint8_t *bytes = NULL;
	GString *line;

	if (!tracing())
		return;

	bytes = g_malloc0(HWRM_MAX_MESSAGE);
	memcpy(bytes, req, size);
	line = g_string_new(name);
	if (!name)
		g_string_printf(line, "%#x", req->req_type);
	if (take_fields(line, nic, req->req_type, bytes)) {
		for (size_t i = sizeof(*req); i < size; i++)
			if (bytes[i])
				g_string_append_printf(line, " byte%zu=%#x", i, bytes[i]);
		g_string_append_printf(line, " target=%#x completion=%d bytes=%zu", req->target_id,
				       req->cmpl_ring != HWRM_NO_ID, size);
	}
	trace(nic, "request %s", line->str);
	g_string_free(line, TRUE);
}
