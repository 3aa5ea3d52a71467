// SPDX-License-Identifier: GPL-2.0
/* Requests to the firmware that bnxt_en talks to, sent through bnxt_en */
#include <linux/if_vlan.h>

#include "hwrm.h"

#define THIS_FUNCTION		0xffff
#define NO_COMPLETION_RING	0xffff
#define VERSION_TIMEOUT_MS	500
#define DEFAULT_TIMEOUT_S	40
#define STATS_PERIOD_MS		1000
#define P5_FIFO_DEPTH		0x2c00
#define P7_FIFO_DEPTH		0x8000

static int send(struct bnxt_re_hw *hw, u16 type, struct bnxt_fw_msg *msg)
{
	struct input *hdr = msg->msg;
	int err;

	/* After a reset our IDs may be someone else's. */
	if (READ_ONCE(hw->detached) || READ_ONCE(hw->overdue))
		return -ENODEV;

	hdr->req_type = cpu_to_le16(type);
	hdr->target_id = cpu_to_le16(THIS_FUNCTION);
	hdr->cmpl_ring = cpu_to_le16(NO_COMPLETION_RING);
	err = bnxt_send_msg(hw->adapter->en, msg);
	WRITE_ONCE(hw->suspect, bnxt_re_hwrm_unsure(err));
	return err;
}

static int ask_version(struct bnxt_re_hw *hw, struct hwrm_ver_get_output *ver)
{
	struct hwrm_ver_get_input req = {
		.hwrm_intf_maj = HWRM_VERSION_MAJOR,
		.hwrm_intf_min = HWRM_VERSION_MINOR,
		.hwrm_intf_upd = HWRM_VERSION_UPDATE,
	};

	return send(hw, HWRM_VER_GET, &(struct bnxt_fw_msg) {
		.msg = &req,
		.msg_len = sizeof(req),
		.resp = ver,
		.resp_max_len = ver ? sizeof(*ver) : 0,
		.timeout = VERSION_TIMEOUT_MS,
	});
}

/* Tells quickly whether firmware answers, which it doesn't during a reset either. */
bool bnxt_re_hwrm_answers(struct bnxt_re_hw *hw)
{
	return !bnxt_re_hwrm_unsure(ask_version(hw, NULL));
}

/* Fills in the header of @req. @resp may be NULL. */
int bnxt_re_hwrm_send(struct bnxt_re_hw *hw, u16 type, void *req, size_t req_size,
		      void *resp, size_t resp_size)
{
	/* An unload frees dozens of rings, and can't wait out a whole timeout for each. */
	if (READ_ONCE(hw->suspect) && !bnxt_re_hwrm_answers(hw))
		return -ENODEV;

	return send(hw, type, &(struct bnxt_fw_msg) {
		.msg = req,
		.msg_len = req_size,
		.resp = resp,
		.resp_max_len = resp_size,
		.timeout = hw->caps.timeout_s * MSEC_PER_SEC,
	});
}

/* As with commands, a refusal gets a second try and a timeout doesn't. */
static int send_free(struct bnxt_re_hw *hw, u16 type, void *req, size_t size)
{
	int err;

	if (READ_ONCE(hw->maybe_reset))
		return -ENODEV;
	err = bnxt_re_hwrm_send(hw, type, req, size, NULL, 0);
	if (err && err != -ENODEV && !bnxt_re_hwrm_unsure(err))
		err = bnxt_re_hwrm_send(hw, type, req, size, NULL, 0);
	return err;
}

static int read_version(struct bnxt_re_hw *hw)
{
	struct hwrm_ver_get_output ver = {};
	int err = ask_version(hw, &ver);

	if (err)
		return err;
	hw->caps.hwrm_version = bnxt_re_hwrm_version(le16_to_cpu(ver.hwrm_intf_major),
						     le16_to_cpu(ver.hwrm_intf_minor),
						     le16_to_cpu(ver.hwrm_intf_build),
						     le16_to_cpu(ver.hwrm_intf_patch));
	hw->caps.timeout_s = le16_to_cpu(ver.max_req_timeout) ?: DEFAULT_TIMEOUT_S;
	return 0;
}

/* The device can do without the answer, so a failure gets a second try and is then only logged. */
static int ask_optional(struct bnxt_re_hw *hw, const char *what, u16 type, void *req,
			size_t req_size, void *resp, size_t resp_size)
{
	int err = bnxt_re_hwrm_send(hw, type, req, req_size, resp, resp_size);

	if (err)
		err = bnxt_re_hwrm_send(hw, type, req, req_size, resp, resp_size);
	if (err) {
		bnxt_re_err(hw, "firmware doesn't tell %s (%pe); carrying on without optional features\n",
			    what, ERR_PTR(err));
		memset(resp, 0, resp_size);
	}
	return err;
}

static void read_features(struct bnxt_re_hw *hw)
{
	struct hwrm_func_qcaps_input req = { .fid = cpu_to_le16(THIS_FUNCTION) };
	struct hwrm_func_qcaps_output func = {};

	ask_optional(hw, "its capabilities", HWRM_FUNC_QCAPS, &req, sizeof(req),
		     &func, sizeof(func));
	hw->caps.push = le32_to_cpu(func.flags) & FUNC_QCAPS_RESP_FLAGS_WCB_PUSH_MODE;
	hw->caps.pacing = le32_to_cpu(func.flags_ext2) &
			  (FUNC_QCAPS_RESP_FLAGS_EXT2_DBR_PACING_V0_SUPPORTED |
			   FUNC_QCAPS_RESP_FLAGS_EXT2_DBR_PACING_EXT_SUPPORTED);
	hw->caps.lossless_queues = le32_to_cpu(func.flags_ext2) &
				   FUNC_QCAPS_RESP_FLAGS_EXT2_MULTI_LOSSLESS_QUEUES_SUPPORTED;
	hw->caps.mirror = bnxt_re_can_mirror(&func);
}

/* P4's offsets come later, from QUERY_FUNC. */
static void read_doorbell_layout(struct bnxt_re_hw *hw)
{
	struct hwrm_func_qcfg_input req = { .fid = cpu_to_le16(THIS_FUNCTION) };
	u32 l2_size = hw->adapter->en->l2_db_size;
	struct bnxt_re_caps *caps = &hw->caps;
	struct hwrm_func_qcfg_output cfg = {};
	bool room;

	if (ask_optional(hw, "its configuration", HWRM_FUNC_QCFG, &req, sizeof(req),
			 &cfg, sizeof(cfg))) {
		/* bnxt_en had the same figure when it started. */
		cfg.legacy_l2_db_size_kb = cpu_to_le16(hw->adapter->en->l2_db_offset / SZ_1K);
		caps->mirror = false;
	}
	caps->mirror_vnic = bnxt_re_mirror_vnic(&cfg);

	if (caps->gen == BNXT_RE_P7)
		caps->db_offset = PAGE_ALIGN(le16_to_cpu(cfg.legacy_l2_db_size_kb) * SZ_1K);
	else
		caps->db_offset = caps->vf ? BNXT_RE_P5_VF_DB_OFFSET : BNXT_RE_P5_PF_DB_OFFSET;

	/* What bnxt_en has mapped is uncached, so only pages beyond can combine writes. */
	room = l2_size < pci_resource_len(hw->adapter->pdev, BNXT_RE_DB_BAR);
	caps->push = caps->push && room && cfg.l2_doorbell_bar_size_kb;
	caps->user_db_offset = caps->db_offset;
	if (caps->push || (caps->gen == BNXT_RE_P7 && room))
		caps->user_db_offset = max(l2_size, caps->db_offset);
}

int bnxt_re_hwrm_read_caps(struct bnxt_re_hw *hw)
{
	int err = read_version(hw);

	if (err)
		return err;
	read_features(hw);
	read_doorbell_layout(hw);
	return 0;
}

int bnxt_re_hwrm_query_fifo(struct bnxt_re_hw *hw, struct bnxt_re_fifo *fifo)
{
	const u32 space = FUNC_DBR_PACING_QCFG_RESP_DBR_STAT_DB_FIFO_REG_ADDR_SPACE_MASK;
	struct hwrm_func_dbr_pacing_qcfg_output cfg = {};
	struct hwrm_func_dbr_pacing_qcfg_input req = {};
	int err;

	err = bnxt_re_hwrm_send(hw, HWRM_FUNC_DBR_PACING_QCFG, &req, sizeof(req),
				&cfg, sizeof(cfg));
	if (err)
		return err;

	fifo->reg = le32_to_cpu(cfg.dbr_stat_db_fifo_reg);
	fifo->mask = le32_to_cpu(cfg.dbr_stat_db_fifo_reg_fifo_room_mask);
	fifo->shift = cfg.dbr_stat_db_fifo_reg_fifo_room_shift;
	fifo->depth = le32_to_cpu(cfg.dbr_stat_db_max_fifo_depth) ?:
		      hw->caps.gen == BNXT_RE_P7 ? P7_FIFO_DEPTH : P5_FIFO_DEPTH;
	if ((fifo->reg & space) != FUNC_DBR_PACING_QCFG_RESP_DBR_STAT_DB_FIFO_REG_ADDR_SPACE_GRC ||
	    fifo->shift >= BITS_PER_TYPE(u32))
		return -EPROTO;
	return 0;
}

static u8 ring_type(const struct bnxt_re_hw *hw)
{
	return hw->caps.legacy_rings ? RING_ALLOC_REQ_RING_TYPE_ROCE_CMPL :
				       RING_ALLOC_REQ_RING_TYPE_NQ;
}

/* Returns firmware's ID for an event ring that interrupts on @ring_index. */
int bnxt_re_hwrm_ring_alloc(struct bnxt_re_hw *hw, const struct bnxt_re_mem *mem, u32 depth,
			    u32 ring_index)
{
	struct hwrm_ring_alloc_input req = {
		.ring_type = ring_type(hw),
		.int_mode = RING_ALLOC_REQ_INT_MODE_MSIX,
		.logical_id = cpu_to_le16(ring_index),
		.length = cpu_to_le32(depth),
		.page_tbl_addr = cpu_to_le64(mem->root),
		.page_tbl_depth = mem->levels,
		.page_size = mem->levels ? mem->page_shift : 0,
	};
	struct hwrm_ring_alloc_output ring = {};

	return bnxt_re_hwrm_send(hw, HWRM_RING_ALLOC, &req, sizeof(req), &ring, sizeof(ring)) ?:
	       le16_to_cpu(ring.ring_id);
}

int bnxt_re_hwrm_ring_free(struct bnxt_re_hw *hw, u16 id)
{
	struct hwrm_ring_free_input req = {
		.ring_type = ring_type(hw),
		.ring_id = cpu_to_le16(id),
	};

	return send_free(hw, HWRM_RING_FREE, &req, sizeof(req));
}

int bnxt_re_stats_ctx_alloc(struct bnxt_re_hw *hw, struct bnxt_re_stats_ctx *ctx)
{
	struct hwrm_stat_ctx_alloc_input req = {
		.stat_ctx_flags = STAT_CTX_ALLOC_REQ_STAT_CTX_FLAGS_ROCE,
		.update_period_ms = cpu_to_le32(STATS_PERIOD_MS),
		.stats_dma_length = cpu_to_le16(hw->adapter->en->hw_ring_stats_size),
	};
	struct hwrm_stat_ctx_alloc_output resp = {};
	struct bnxt_re_mem *mem;
	int err;

	mem = bnxt_re_mem_alloc(hw, hw->adapter->en->hw_ring_stats_size, BNXT_RE_MEM_CONTIGUOUS);
	if (!mem)
		return -ENOMEM;
	req.stats_dma_addr = cpu_to_le64(mem->root);
	err = bnxt_re_hwrm_send(hw, HWRM_STAT_CTX_ALLOC, &req, sizeof(req), &resp, sizeof(resp));
	if (err) {
		bnxt_re_hwrm_put(hw, mem, bnxt_re_hwrm_unsure(err));
		return err;
	}
	ctx->mem = mem;
	ctx->id = le32_to_cpu(resp.stat_ctx_id);
	return 0;
}

void bnxt_re_stats_ctx_free(struct bnxt_re_hw *hw, struct bnxt_re_stats_ctx *ctx)
{
	struct hwrm_stat_ctx_free_input req = { .stat_ctx_id = cpu_to_le32(ctx->id) };

	if (!ctx->mem)
		return;
	bnxt_re_hwrm_put(hw, ctx->mem, send_free(hw, HWRM_STAT_CTX_FREE, &req, sizeof(req)));
	ctx->mem = NULL;
}

void bnxt_re_hwrm_mirror_vnic_free(struct bnxt_re_hw *hw)
{
	struct hwrm_vnic_free_input req = { .vnic_id = cpu_to_le32(hw->caps.mirror_vnic) };

	/* The ID is ours for good, so this is safe to repeat after a timeout. */
	if (bnxt_re_hwrm_unsure(send_free(hw, HWRM_VNIC_FREE, &req, sizeof(req))))
		send_free(hw, HWRM_VNIC_FREE, &req, sizeof(req));
}

/* Sets up the VNIC that firmware keeps for mirroring, and points it at a raw QP. */
int bnxt_re_hwrm_mirror_vnic_alloc(struct bnxt_re_hw *hw, u32 qpn)
{
	struct hwrm_vnic_cfg_input cfg = {
		.vnic_id = cpu_to_le16(hw->caps.mirror_vnic),
		.flags = cpu_to_le32(VNIC_CFG_REQ_FLAGS_ROCE_ONLY_VNIC_MODE),
		.enables = cpu_to_le32(VNIC_CFG_REQ_ENABLES_MRU),
		.mru = cpu_to_le16(READ_ONCE(hw->adapter->en->net->mtu) + VLAN_ETH_HLEN),
	};
	struct hwrm_vnic_alloc_input alloc = {};
	int err;

	bnxt_re_name_vnic(&alloc, hw->caps.mirror_vnic);
	err = bnxt_re_hwrm_send(hw, HWRM_VNIC_ALLOC, &alloc, sizeof(alloc), NULL, 0);
	/* If it exists after all, firmware would refuse every later try. */
	if (bnxt_re_hwrm_unsure(err))
		bnxt_re_hwrm_mirror_vnic_free(hw);
	if (err)
		return err;

	bnxt_re_aim_vnic(&cfg, qpn);
	err = bnxt_re_hwrm_send(hw, HWRM_VNIC_CFG, &cfg, sizeof(cfg), NULL, 0);
	if (err)
		bnxt_re_hwrm_mirror_vnic_free(hw);
	return err;
}
