// SPDX-License-Identifier: GPL-2.0
#include "dcb.h"
#include "func.h"
#include "health.h"
#include "hwrm.h"
#include "lag.h"
#include "pci.h"
#include "ring.h"

#define FIRMWARE_MAJOR		233
#define FIRMWARE_BUILD		100
#define MAX_REQUEST		512

#define MAX_TX_RINGS		64
#define MAX_RX_RINGS		16
#define MAX_VFS			8
#define MAX_OTHERS		PCI_VECTORS

enum resource {
	RES_RSS,
	RES_COMPLETION,
	RES_TX,
	RES_RX,
	RES_VNIC,
	RES_STAT,
	RES_GROUP,
	RES_MSIX,
	RESOURCES
};

struct func {
	uint16_t reserved[RESOURCES];
	uint16_t event_ring;
	uint32_t wanted_events[8];
};

bool func_send_event(struct nic *nic, const struct hwrm_async_event_cmpl *event)
{
	struct hwrm_async_event_cmpl entry = *event;
	struct func *func = nic->func;

	entry.type = ASYNC_EVENT_CMPL_TYPE_HWRM_ASYNC_EVENT;
	return func->wanted_events[entry.event_id / 32] >> entry.event_id % 32 & 1 &&
	       ring_notify(nic, func->event_ring, &entry);
}

void func_ring_freed(struct nic *nic, uint32_t id)
{
	if (nic->func->event_ring == id)
		nic->func->event_ring = HWRM_NO_ID;
}

static int ver_get(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_ver_get_output *out = reply;

	out->hwrm_intf_maj_8b = HWRM_VERSION_MAJOR;
	out->hwrm_intf_min_8b = HWRM_VERSION_MINOR;
	out->hwrm_intf_upd_8b = HWRM_VERSION_UPDATE;
	out->hwrm_intf_major = HWRM_VERSION_MAJOR;
	out->hwrm_intf_minor = HWRM_VERSION_MINOR;
	out->hwrm_intf_build = HWRM_VERSION_UPDATE;
	out->hwrm_intf_patch = HWRM_VERSION_RSVD;
	out->hwrm_fw_maj_8b = FIRMWARE_MAJOR;
	out->hwrm_fw_bld_8b = FIRMWARE_BUILD;
	out->hwrm_fw_major = FIRMWARE_MAJOR;
	out->hwrm_fw_build = FIRMWARE_BUILD;
	out->flags = VER_GET_RESP_FLAGS_EXT_VER_AVAIL;
	/* A short request costs four register writes, a plain one 32. */
	out->dev_caps_cfg = VER_GET_RESP_DEV_CAPS_CFG_SHORT_CMD_SUPPORTED |
			    VER_GET_RESP_DEV_CAPS_CFG_SHORT_CMD_REQUIRED;
	out->chip_num = nic->chip->chip_num;
	out->chip_rev = 1;
	out->max_req_win_len = HWRM_WINDOW_SIZE;
	out->max_ext_req_len = MAX_REQUEST;
	out->max_resp_len = NIC_PAGE_SIZE;
	out->def_req_timeout = nic->setting[SET_HWRM_TIMEOUT];
	out->max_req_timeout = nic->setting[SET_COMMAND_TIME];
	out->always_1 = 1;
	return 0;
}

static int reset(struct nic *nic, const void *request, void *reply)
{
	nic_reset(nic);
	return 0;
}

/* On P4 each vector has a completion ring, and nothing else limits them. */
static uint16_t max_completion_rings(struct nic *nic)
{
	return nic->chip->gen == CHIP_P4 ? nic->setting[SET_VECTORS] : MAX_OTHERS;
}

/* Two replies have these fields, in different places. */
#define fill_maxima(nic, reply) do {				\
	typeof(reply) limits = (reply);				\
								\
	limits->max_tx_rings = MAX_TX_RINGS;			\
	limits->max_rx_rings = MAX_RX_RINGS;			\
	limits->max_hw_ring_grps = MAX_RX_RINGS;		\
	limits->max_rsscos_ctx = MAX_OTHERS;			\
	limits->max_cmpl_rings = max_completion_rings(nic);	\
	limits->max_l2_ctxs = MAX_OTHERS;			\
	limits->max_vnics = MAX_OTHERS;				\
	limits->max_stat_ctx = MAX_OTHERS;			\
} while (0)

static int qcaps(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_func_qcaps_output *out = reply;
	const struct chip *chip = nic->chip;

	out->fid = nic->fid;
	out->port_id = nic->function;
	if (nic_vf(nic)) {
		out->first_vf_id = nic_vf(nic)->fid;
		out->max_vfs = MAX_VFS;
	}
	if (lag_in_hardware(nic))
		out->flags_ext2 |= FUNC_QCAPS_RESP_FLAGS_EXT2_HW_LAG_SUPPORTED;
	memcpy(out->mac_address, chip->vf ? nic->mac : nic->permanent_mac, ETH_ALEN);
	out->flags = FUNC_QCAPS_RESP_FLAGS_ROCE_V1_SUPPORTED |
		     FUNC_QCAPS_RESP_FLAGS_ROCE_V2_SUPPORTED |
		     FUNC_QCAPS_RESP_FLAGS_HOT_RESET_CAPABLE;
	if (nic->setting[SET_LOSSLESS_QUEUES])
		out->flags_ext2 |= FUNC_QCAPS_RESP_FLAGS_EXT2_MULTI_LOSSLESS_QUEUES_SUPPORTED;
	if (nic->setting[SET_WATCHDOG])
		out->flags |= FUNC_QCAPS_RESP_FLAGS_ERROR_RECOVERY_CAPABLE;
	if (chip->push)
		out->flags |= FUNC_QCAPS_RESP_FLAGS_WCB_PUSH_MODE;
	if (chip->fifo_depth)
		out->flags_ext2 |= chip->gen == CHIP_P7 ?
				   FUNC_QCAPS_RESP_FLAGS_EXT2_DBR_PACING_EXT_SUPPORTED :
				   FUNC_QCAPS_RESP_FLAGS_EXT2_DBR_PACING_V0_SUPPORTED;
	if (chip->gen == CHIP_P7 && !chip->vf)
		out->flags_ext2 |= FUNC_QCAPS_RESP_FLAGS_EXT2_ROCE_VF_RESOURCE_MGMT_SUPPORTED;
	if (chip->mirror)
		out->flags_ext3 |= FUNC_QCAPS_RESP_FLAGS_EXT3_MIRROR_ON_ROCE_SUPPORTED;

	fill_maxima(nic, out);
	return 0;
}

static int resource_qcaps(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_func_resource_qcaps_output *out = reply;

	out->max_msix = nic->setting[SET_VECTORS];
	out->max_tx_scheduler_inputs = MAX_TX_RINGS;
	fill_maxima(nic, out);
	return 0;
}

static int qcfg(struct nic *nic, const void *request, void *reply)
{
	const uint16_t *reserved = nic->func->reserved;
	struct hwrm_func_qcfg_output *out = reply;
	const struct chip *chip = nic->chip;

	out->fid = nic->fid;
	memcpy(out->mac_address, nic->mac, ETH_ALEN);
	/* Only a trusted VF may change its address. */
	out->flags = chip->vf ? FUNC_QCFG_RESP_FLAGS_TRUSTED_VF : 0;
	if (nic->dcb->agent)
		out->flags |= FUNC_QCFG_RESP_FLAGS_FW_LLDP_AGENT_ENABLED |
			      FUNC_QCFG_RESP_FLAGS_FW_DCBX_AGENT_ENABLED;
	if (nic->setting[SET_MULTI_HOST])
		out->flags |= FUNC_QCFG_RESP_FLAGS_MULTI_HOST;
	if (nic->setting[SET_PARTITIONED])
		out->port_partition_type = FUNC_QCFG_RESP_PORT_PARTITION_TYPE_NPAR1_0;
	out->port_id = nic->function;
	/* Firmware's header has all ones for a PF whose SR-IOV is off. */
	out->alloc_vfs = nic_vf(nic) ? 1 : chip->vf ? 0 : UINT16_MAX;
	out->fw_lag_id = lag_hardware_id(nic);
	out->evb_mode = FUNC_QCFG_RESP_EVB_MODE_VEB;
	out->always_1 = 1;
	out->mirror_vnic_id = chip->mirror ? HWRM_MIRROR_VNIC : HWRM_NO_ID;

	out->alloc_rsscos_ctx = reserved[RES_RSS];
	out->alloc_cmpl_rings = reserved[RES_COMPLETION];
	out->alloc_tx_rings = reserved[RES_TX];
	out->alloc_rx_rings = reserved[RES_RX];
	out->alloc_vnics = reserved[RES_VNIC];
	out->alloc_stat_ctx = reserved[RES_STAT];
	out->alloc_hw_ring_grps = reserved[RES_GROUP];
	out->alloc_msix = chip->vf ? nic->setting[SET_VECTORS] : reserved[RES_MSIX];

	/* Zero has bnxt_en map the whole BAR. */
	if (chip->l2_db_size < chip->db_bar_size)
		out->l2_doorbell_bar_size_kb = chip->l2_db_size / 1024;
	if (chip->gen == CHIP_P7)
		out->legacy_l2_db_size_kb = chip->roce_db_offset / 1024;
	return 0;
}

static void reserve(struct nic *nic, enum resource resource, bool enabled, uint16_t count)
{
	if (enabled)
		nic->func->reserved[resource] = count;
}

static void set_event_ring(struct nic *nic, uint16_t ring)
{
	nic->func->event_ring = ring;
	health_start_watchdog(nic);
}

static int pf_cfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_func_cfg_input *in = request;
	uint32_t on = in->enables;

	if (nic->chip->vf)
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	/* Whatever is within the advertised maxima would be granted. */
	if (in->flags & FUNC_CFG_REQ_FLAGS_TX_ASSETS_TEST)
		return 0;

	reserve(nic, RES_RSS, on & FUNC_CFG_REQ_ENABLES_NUM_RSSCOS_CTXS, in->num_rsscos_ctxs);
	reserve(nic, RES_COMPLETION, on & FUNC_CFG_REQ_ENABLES_NUM_CMPL_RINGS, in->num_cmpl_rings);
	reserve(nic, RES_TX, on & FUNC_CFG_REQ_ENABLES_NUM_TX_RINGS, in->num_tx_rings);
	reserve(nic, RES_RX, on & FUNC_CFG_REQ_ENABLES_NUM_RX_RINGS, in->num_rx_rings);
	reserve(nic, RES_VNIC, on & FUNC_CFG_REQ_ENABLES_NUM_VNICS, in->num_vnics);
	reserve(nic, RES_STAT, on & FUNC_CFG_REQ_ENABLES_NUM_STAT_CTXS, in->num_stat_ctxs);
	reserve(nic, RES_GROUP, on & FUNC_CFG_REQ_ENABLES_NUM_HW_RING_GRPS, in->num_hw_ring_grps);
	reserve(nic, RES_MSIX, on & FUNC_CFG_REQ_ENABLES_NUM_MSIX, in->num_msix);
	if (on & FUNC_CFG_REQ_ENABLES_ASYNC_EVENT_CR)
		set_event_ring(nic, in->async_event_cr);
	return 0;
}

static int vf_cfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_func_vf_cfg_input *in = request;
	uint32_t on = in->enables;

	if (!nic->chip->vf)
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	if (in->flags & FUNC_VF_CFG_REQ_FLAGS_TX_ASSETS_TEST)
		return 0;

	reserve(nic, RES_RSS, on & FUNC_VF_CFG_REQ_ENABLES_NUM_RSSCOS_CTXS, in->num_rsscos_ctxs);
	reserve(nic, RES_COMPLETION, on & FUNC_VF_CFG_REQ_ENABLES_NUM_CMPL_RINGS,
		in->num_cmpl_rings);
	reserve(nic, RES_TX, on & FUNC_VF_CFG_REQ_ENABLES_NUM_TX_RINGS, in->num_tx_rings);
	reserve(nic, RES_RX, on & FUNC_VF_CFG_REQ_ENABLES_NUM_RX_RINGS, in->num_rx_rings);
	reserve(nic, RES_VNIC, on & FUNC_VF_CFG_REQ_ENABLES_NUM_VNICS, in->num_vnics);
	reserve(nic, RES_STAT, on & FUNC_VF_CFG_REQ_ENABLES_NUM_STAT_CTXS, in->num_stat_ctxs);
	reserve(nic, RES_GROUP, on & FUNC_VF_CFG_REQ_ENABLES_NUM_HW_RING_GRPS,
		in->num_hw_ring_grps);
	if (on & FUNC_VF_CFG_REQ_ENABLES_ASYNC_EVENT_CR)
		set_event_ring(nic, in->async_event_cr);
	if (on & FUNC_VF_CFG_REQ_ENABLES_DFLT_MAC_ADDR)
		memcpy(nic->mac, in->dflt_mac_addr, ETH_ALEN);
	return 0;
}

static int drv_rgtr(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_func_drv_rgtr_input *in = request;
	struct hwrm_func_drv_rgtr_output *out = reply;

	if (in->enables & FUNC_DRV_RGTR_REQ_ENABLES_ASYNC_EVENT_FWD)
		memcpy(nic->func->wanted_events, in->async_event_fwd, sizeof(in->async_event_fwd));
	out->flags = FUNC_DRV_RGTR_RESP_FLAGS_IF_CHANGE_SUPPORTED;
	return 0;
}

static int drv_unrgtr(struct nic *nic, const void *request, void *reply)
{
	memset(nic->func->wanted_events, 0, sizeof(nic->func->wanted_events));
	return 0;
}

const struct hwrm_command func_hwrm[] = {
	HWRM_COMMAND(VER_GET, ver_get, ver_get),
	HWRM_COMMAND(FUNC_RESET, func_reset, reset),
	HWRM_COMMAND(FUNC_QCAPS, func_qcaps, qcaps),
	HWRM_COMMAND(FUNC_RESOURCE_QCAPS, func_resource_qcaps, resource_qcaps),
	HWRM_COMMAND(FUNC_QCFG, func_qcfg, qcfg),
	HWRM_COMMAND(FUNC_CFG, func_cfg, pf_cfg),
	HWRM_COMMAND(FUNC_VF_CFG, func_vf_cfg, vf_cfg),
	HWRM_COMMAND(FUNC_DRV_RGTR, func_drv_rgtr, drv_rgtr),
	HWRM_COMMAND(FUNC_DRV_UNRGTR, func_drv_unrgtr, drv_unrgtr),
	HWRM_COMMAND(FW_SET_TIME, fw_set_time, NULL),
	HWRM_COMMAND(NVM_GET_DEV_INFO, nvm_get_dev_info, NULL),
	{}
};

void func_reset(struct nic *nic)
{
	*nic->func = (struct func){ .event_ring = HWRM_NO_ID };
}

void func_init(struct nic *nic)
{
	nic->func = g_new(struct func, 1);
	func_reset(nic);
}
