// SPDX-License-Identifier: GPL-2.0
#include "check.h"
#include "frame.h"
#include "hwrm.h"
#include "ring.h"
#include "vnic.h"

#define MAX_OBJECTS	256

struct filter {
	uint8_t mac[ETH_ALEN];
	uint16_t vnic;
};

struct ring_group {
	uint16_t rx_ring;
	uint16_t agg_ring;
	uint16_t completion_ring;
	uint16_t stat_ctx;
};

struct vnics {
	GHashTable *vnics;
	GHashTable *filters;
	GHashTable *groups;
	GHashTable *rss_contexts;
	uint16_t default_vnic;
};

static gboolean filter_matches(gpointer id, gpointer filter, gpointer mac)
{
	return !memcmp(((struct filter *)filter)->mac, mac, ETH_ALEN);
}

static const struct filter *find_filter(struct nic *nic, const uint8_t *mac)
{
	return g_hash_table_find(nic->vnics->filters, filter_matches, (gpointer)mac);
}

bool vnic_owns_address(struct nic *nic, const uint8_t *mac)
{
	return !memcmp(mac, nic->mac, ETH_ALEN) || find_filter(nic, mac);
}

/* Multicast filtering is imperfect, as hardware's may be: any group passes. */
const struct vnic *vnic_for_address(struct nic *nic, const uint8_t *mac)
{
	uint32_t passing = CFA_L2_SET_RX_MASK_REQ_MASK_PROMISCUOUS;
	const struct filter *filter = find_filter(nic, mac);
	const struct vnic *vnic;

	if (filter)
		return hwrm_find_object(nic->vnics->vnics, filter->vnic);

	if (mac_is_broadcast(mac))
		passing |= CFA_L2_SET_RX_MASK_REQ_MASK_BCAST;
	else if (mac_is_group(mac))
		passing |= CFA_L2_SET_RX_MASK_REQ_MASK_MCAST |
			   CFA_L2_SET_RX_MASK_REQ_MASK_ALL_MCAST;
	vnic = hwrm_find_object(nic->vnics->vnics, nic->vnics->default_vnic);
	return vnic && vnic->rx_mask & passing ? vnic : NULL;
}

static int qcaps(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_vnic_qcaps_output *out = reply;

	out->flags = VNIC_QCAPS_RESP_FLAGS_VLAN_STRIP_CAP |
		     VNIC_QCAPS_RESP_FLAGS_ROCE_DUAL_VNIC_CAP;
	if (nic->chip->mirror)
		out->flags |= VNIC_QCAPS_RESP_FLAGS_ROCE_ONLY_VNIC_CAP |
			      VNIC_QCAPS_RESP_FLAGS_ROCE_MIRRORING_CAPABLE_VNIC_CAP;
	return 0;
}

static bool is_full(GHashTable *table)
{
	return g_hash_table_size(table) >= MAX_OBJECTS;
}

static int alloc_mirror(struct nic *nic, uint16_t id)
{
	GHashTable *vnics = nic->vnics->vnics;

	trace(nic, "hwrm VNIC_ALLOC mirror");
	if (!check(nic, nic->chip->mirror && id == HWRM_MIRROR_VNIC, "mirror-vnic",
		   "VNIC %#x is not this function's mirror", id))
		return HWRM_ERR_CODE_INVALID_PARAMS;
	if (hwrm_find_object(vnics, id))
		return HWRM_ERR_CODE_RESOURCE_ALLOC_ERROR;

	g_hash_table_insert(vnics, GUINT_TO_POINTER(id), g_new0(struct vnic, 1));
	return 0;
}

static int alloc(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_vnic_alloc_input *in = request;
	struct hwrm_vnic_alloc_output *out = reply;

	if (in->flags & VNIC_ALLOC_REQ_FLAGS_VNIC_ID_VALID) {
		out->vnic_id = in->vnic_id;
		return alloc_mirror(nic, in->vnic_id);
	}
	if (is_full(nic->vnics->vnics))
		return HWRM_ERR_CODE_RESOURCE_ALLOC_ERROR;

	out->vnic_id = hwrm_add_object(nic, nic->vnics->vnics, g_new0(struct vnic, 1));
	if (in->flags & VNIC_ALLOC_REQ_FLAGS_DEFAULT)
		nic->vnics->default_vnic = out->vnic_id;
	return 0;
}

static int release(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_vnic_free_input *in = request;

	if (in->vnic_id == HWRM_MIRROR_VNIC) {
		trace(nic, "hwrm VNIC_FREE mirror");
		nic->mirroring = false;
	} else if (in->vnic_id == nic->vnics->default_vnic) {
		nic->vnics->default_vnic = HWRM_NO_ID;
		nic->roce_enabled = false;
	}
	return hwrm_remove_object(nic, nic->vnics->vnics, in->vnic_id, "VNIC");
}

static int configure_mirror(struct nic *nic, const struct hwrm_vnic_cfg_input *in)
{
	trace(nic, "hwrm VNIC_CFG mirror flags=%#x enables=%#x mru=%u", in->flags, in->enables,
	      in->mru);
	if (!check(nic, in->flags & VNIC_CFG_REQ_FLAGS_ROCE_ONLY_VNIC_MODE &&
		   in->enables & VNIC_CFG_REQ_ENABLES_QP_ID, "mirror-vnic",
		   "flags %#x and enables %#x lead to no QP", in->flags, in->enables))
		return HWRM_ERR_CODE_INVALID_PARAMS;

	nic->mirroring = true;
	nic->mirror_qp = in->qp_id;
	return 0;
}

static void choose_rings(struct nic *nic, struct vnic *vnic, const struct hwrm_vnic_cfg_input *in)
{
	const struct ring_group *group = hwrm_find_object(nic->vnics->groups, in->dflt_ring_grp);
	const struct ring *rx = ring_find(nic, in->default_rx_ring_id, RING_RX);

	if (group && in->enables & VNIC_CFG_REQ_ENABLES_DFLT_RING_GRP) {
		vnic->rx_ring = group->rx_ring;
		vnic->agg_ring = group->agg_ring;
		vnic->completion_ring = group->completion_ring;
		vnic->stat_ctx = group->stat_ctx;
	} else if (rx && in->enables & VNIC_CFG_REQ_ENABLES_DEFAULT_RX_RING_ID) {
		const struct ring *agg = ring_find_child(nic, rx->id, RING_RX_AGG);

		vnic->rx_ring = rx->id;
		vnic->agg_ring = agg ? agg->id : HWRM_NO_ID;
		vnic->completion_ring = in->default_cmpl_ring_id;
		vnic->stat_ctx = rx->stat_ctx;
	}
}

static int configure(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_vnic_cfg_input *in = request;
	struct vnic *vnic = hwrm_find_object(nic->vnics->vnics, in->vnic_id);

	if (!vnic)
		return HWRM_ERR_CODE_INVALID_PARAMS;
	if (in->vnic_id == HWRM_MIRROR_VNIC)
		return configure_mirror(nic, in);

	choose_rings(nic, vnic, in);
	vnic->mru = in->mru;
	vnic->strip_vlan = in->flags & VNIC_CFG_REQ_FLAGS_VLAN_STRIP_MODE;
	vnic->roce = in->flags & (VNIC_CFG_REQ_FLAGS_ROCE_DUAL_VNIC_MODE |
				  VNIC_CFG_REQ_FLAGS_ROCE_MIRRORING_CAPABLE_VNIC_MODE);
	if (in->vnic_id == nic->vnics->default_vnic)
		nic->roce_enabled = vnic->roce;
	return 0;
}

static int set_rx_mask(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_cfa_l2_set_rx_mask_input *in = request;
	struct vnic *vnic = hwrm_find_object(nic->vnics->vnics, in->vnic_id);

	if (!vnic)
		return HWRM_ERR_CODE_INVALID_PARAMS;
	vnic->rx_mask = in->mask;
	return 0;
}

static int filter_alloc(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_cfa_l2_filter_alloc_input *in = request;
	struct hwrm_cfa_l2_filter_alloc_output *out = reply;
	GHashTable *filters = nic->vnics->filters;
	struct filter filter = { .vnic = in->dst_id };

	if (is_full(filters))
		return HWRM_ERR_CODE_RESOURCE_ALLOC_ERROR;

	/* bnxt_en installs the interface's own address first. */
	if (!g_hash_table_size(filters))
		memcpy(nic->mac, in->l2_addr, ETH_ALEN);
	memcpy(filter.mac, in->l2_addr, ETH_ALEN);
	out->l2_filter_id = hwrm_add_object(nic, filters, g_memdup2(&filter, sizeof(filter)));
	return 0;
}

static int filter_free(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_cfa_l2_filter_free_input *in = request;

	return hwrm_remove_object(nic, nic->vnics->filters, in->l2_filter_id, "address filter");
}

static int group_alloc(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_ring_grp_alloc_input *in = request;
	struct ring_group group = { in->rr, in->ar, in->cr, in->sc };
	struct hwrm_ring_grp_alloc_output *out = reply;

	if (is_full(nic->vnics->groups))
		return HWRM_ERR_CODE_RESOURCE_ALLOC_ERROR;

	out->ring_group_id = hwrm_add_object(nic, nic->vnics->groups,
					     g_memdup2(&group, sizeof(group)));
	return 0;
}

static int group_free(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_ring_grp_free_input *in = request;

	return hwrm_remove_object(nic, nic->vnics->groups, in->ring_group_id, "ring group");
}

/* An RSS context is only its identifier. */
static int rss_alloc(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_vnic_rss_cos_lb_ctx_alloc_output *out = reply;

	if (is_full(nic->vnics->rss_contexts))
		return HWRM_ERR_CODE_RESOURCE_ALLOC_ERROR;

	out->rss_cos_lb_ctx_id = hwrm_add_object(nic, nic->vnics->rss_contexts, nic);
	return 0;
}

static int rss_free(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_vnic_rss_cos_lb_ctx_free_input *in = request;

	return hwrm_remove_object(nic, nic->vnics->rss_contexts, in->rss_cos_lb_ctx_id,
				  "RSS context");
}

const struct hwrm_command vnic_hwrm[] = {
	HWRM_COMMAND(VNIC_QCAPS, vnic_qcaps, qcaps),
	HWRM_COMMAND(VNIC_ALLOC, vnic_alloc, alloc),
	HWRM_COMMAND(VNIC_FREE, vnic_free, release),
	HWRM_COMMAND(VNIC_CFG, vnic_cfg, configure),
	HWRM_COMMAND(CFA_L2_SET_RX_MASK, cfa_l2_set_rx_mask, set_rx_mask),
	HWRM_COMMAND(CFA_L2_FILTER_ALLOC, cfa_l2_filter_alloc, filter_alloc),
	HWRM_COMMAND(CFA_L2_FILTER_FREE, cfa_l2_filter_free, filter_free),
	HWRM_COMMAND(RING_GRP_ALLOC, ring_grp_alloc, group_alloc),
	HWRM_COMMAND(RING_GRP_FREE, ring_grp_free, group_free),
	HWRM_COMMAND(VNIC_RSS_COS_LB_CTX_ALLOC, vnic_rss_cos_lb_ctx_alloc, rss_alloc),
	HWRM_COMMAND(VNIC_RSS_COS_LB_CTX_FREE, vnic_rss_cos_lb_ctx_free, rss_free),
	/* Frames are neither spread, merged nor split at the header. */
	HWRM_COMMAND(VNIC_RSS_CFG, vnic_rss_cfg, NULL),
	HWRM_COMMAND(VNIC_TPA_CFG, vnic_tpa_cfg, NULL),
	HWRM_COMMAND(VNIC_PLCMODES_CFG, vnic_plcmodes_cfg, NULL),
	{}
};

void vnic_reset(struct nic *nic)
{
	g_hash_table_remove_all(nic->vnics->vnics);
	g_hash_table_remove_all(nic->vnics->filters);
	g_hash_table_remove_all(nic->vnics->groups);
	g_hash_table_remove_all(nic->vnics->rss_contexts);
	nic->vnics->default_vnic = HWRM_NO_ID;
	nic->roce_enabled = false;
	nic->mirroring = false;
}

void vnic_init(struct nic *nic)
{
	nic->vnics = g_new0(struct vnics, 1);
	nic->vnics->vnics = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	nic->vnics->filters = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	nic->vnics->groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	nic->vnics->rss_contexts = g_hash_table_new(NULL, NULL);
	vnic_reset(nic);
}

void vnic_free(struct nic *nic)
{
	g_hash_table_unref(nic->vnics->vnics);
	g_hash_table_unref(nic->vnics->filters);
	g_hash_table_unref(nic->vnics->groups);
	g_hash_table_unref(nic->vnics->rss_contexts);
	g_free(nic->vnics);
}
