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

static int send_within(struct bnxt_re_hw *hw, u16 type, void *req, size_t req_size, void *resp,
		       size_t resp_size, u32 timeout_ms)
{
	struct bnxt_re_hwrm_hdr *hdr = req;
	int err;

	/* After a reset our IDs may be someone else's. */
	if (READ_ONCE(hw->detached) || READ_ONCE(hw->overdue))
		return -ENODEV;

	hdr->type = cpu_to_le16(type);
	hdr->target = cpu_to_le16(THIS_FUNCTION);
	hdr->completion_ring = cpu_to_le16(NO_COMPLETION_RING);
	err = bnxt_re_en_send(&hw->adapter->en, req, req_size, resp, resp_size, timeout_ms);
	WRITE_ONCE(hw->suspect, bnxt_re_hwrm_unsure(err));
	return err;
}

static int ask_version(struct bnxt_re_hw *hw, struct bnxt_re_hwrm_version_reply *ver)
{
	struct bnxt_re_hwrm_get_version req = {
		.major = BNXT_RE_INTERFACE_MAJOR,
		.minor = BNXT_RE_INTERFACE_MINOR,
		.update = BNXT_RE_INTERFACE_UPDATE,
	};

	return send_within(hw, BNXT_RE_HWRM_VER_GET, &req, sizeof(req), ver, ver ? sizeof(*ver) : 0,
			   VERSION_TIMEOUT_MS);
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

	return send_within(hw, type, req, req_size, resp, resp_size,
			   hw->caps.timeout_s * MSEC_PER_SEC);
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
	struct bnxt_re_hwrm_version_reply ver = {};
	int err = ask_version(hw, &ver);

	if (err)
		return err;
	hw->caps.hwrm_version = bnxt_re_hwrm_version(le16_to_cpu(ver.major), le16_to_cpu(ver.minor),
						     le16_to_cpu(ver.build),
						     le16_to_cpu(ver.patch));
	hw->caps.timeout_s = le16_to_cpu(ver.timeout_s) ?: DEFAULT_TIMEOUT_S;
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
	struct bnxt_re_hwrm_query_function req = { .function = cpu_to_le16(THIS_FUNCTION) };
	struct bnxt_re_hwrm_caps_reply func = {};

	ask_optional(hw, "its capabilities", BNXT_RE_HWRM_FUNC_QCAPS, &req, sizeof(req),
		     &func, sizeof(func));
	hw->caps.push = le32_to_cpu(func.flags) & BNXT_RE_QCAPS_PUSH;
	hw->caps.pacing = le32_to_cpu(func.flags2) &
			  (BNXT_RE_QCAPS2_PACING_V0 | BNXT_RE_QCAPS2_PACING_EXT);
	hw->caps.lossless_queues = le32_to_cpu(func.flags2) & BNXT_RE_QCAPS2_LOSSLESS_QUEUES;
	hw->caps.mirror = le32_to_cpu(func.flags3) & BNXT_RE_QCAPS3_MIRROR;
}

/* P4's offsets come later, from QUERY_FUNC. */
static void read_doorbell_layout(struct bnxt_re_hw *hw)
{
	struct bnxt_re_hwrm_query_function req = { .function = cpu_to_le16(THIS_FUNCTION) };
	u32 l2_size = hw->adapter->en.l2_db_size;
	struct bnxt_re_caps *caps = &hw->caps;
	struct bnxt_re_hwrm_config_reply cfg = {};
	bool room;

	if (ask_optional(hw, "its configuration", BNXT_RE_HWRM_FUNC_QCFG, &req, sizeof(req),
			 &cfg, sizeof(cfg))) {
		/* bnxt_en had the same figure when it started. */
		cfg.legacy_l2_db_kib = cpu_to_le16(hw->adapter->en.l2_db_offset / SZ_1K);
		caps->mirror = false;
	}
	caps->mirror_vnic = le16_to_cpu(cfg.mirror_vnic);

	if (caps->gen == BNXT_RE_P7)
		caps->db_offset = PAGE_ALIGN(le16_to_cpu(cfg.legacy_l2_db_kib) * SZ_1K);
	else
		caps->db_offset = caps->vf ? BNXT_RE_P5_VF_DB_OFFSET : BNXT_RE_P5_PF_DB_OFFSET;

	/* What bnxt_en has mapped is uncached, so only pages beyond can combine writes. */
	room = l2_size < pci_resource_len(hw->adapter->pdev, BNXT_RE_DB_BAR);
	caps->push = caps->push && room && cfg.l2_db_kib;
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
	struct bnxt_re_hwrm_pacing_reply cfg = {};
	struct bnxt_re_hwrm_hdr req = {};
	int err;

	err = bnxt_re_hwrm_send(hw, BNXT_RE_HWRM_FUNC_DBR_PACING_QCFG, &req, sizeof(req),
				&cfg, sizeof(cfg));
	if (err)
		return err;

	fifo->reg = le32_to_cpu(cfg.fifo_reg);
	fifo->mask = le32_to_cpu(cfg.room_mask);
	fifo->shift = cfg.room_shift;
	fifo->depth = le32_to_cpu(cfg.fifo_depth) ?:
		      hw->caps.gen == BNXT_RE_P7 ? P7_FIFO_DEPTH : P5_FIFO_DEPTH;
	if ((fifo->reg & BNXT_RE_FIFO_SPACE) != BNXT_RE_FIFO_IN_GRC ||
	    fifo->shift >= BITS_PER_TYPE(u32))
		return -EPROTO;
	return 0;
}

static u8 ring_type(const struct bnxt_re_hw *hw)
{
	return hw->caps.legacy_rings ? BNXT_RE_EVQ_TYPE_LEGACY : BNXT_RE_EVQ_TYPE_NQ;
}

/* Returns firmware's ID for an event ring that interrupts on @ring_index. */
int bnxt_re_hwrm_ring_alloc(struct bnxt_re_hw *hw, const struct bnxt_re_mem *mem, u32 depth,
			    u32 ring_index)
{
	struct bnxt_re_hwrm_ring_alloc req = {
		.type = ring_type(hw),
		.interrupt = BNXT_RE_EVQ_MSIX,
		.ring_index = cpu_to_le16(ring_index),
		.depth = cpu_to_le32(depth),
		.root = cpu_to_le64(mem->root),
		.levels = mem->levels,
		.page_shift = mem->levels ? mem->page_shift : 0,
	};
	struct bnxt_re_hwrm_ring_reply ring = {};

	return bnxt_re_hwrm_send(hw, BNXT_RE_HWRM_RING_ALLOC, &req, sizeof(req),
				 &ring, sizeof(ring)) ?: le16_to_cpu(ring.id);
}

int bnxt_re_hwrm_ring_free(struct bnxt_re_hw *hw, u16 id)
{
	struct bnxt_re_hwrm_ring_free req = { .type = ring_type(hw), .id = cpu_to_le16(id) };

	return send_free(hw, BNXT_RE_HWRM_RING_FREE, &req, sizeof(req));
}

int bnxt_re_stats_ctx_alloc(struct bnxt_re_hw *hw, struct bnxt_re_stats_ctx *ctx)
{
	struct bnxt_re_hwrm_stats_alloc req = {
		.flags = BNXT_RE_STATS_FOR_ROCE,
		.period_ms = cpu_to_le32(STATS_PERIOD_MS),
		.size = cpu_to_le16(hw->adapter->en.stats_size),
	};
	struct bnxt_re_hwrm_stats_reply resp = {};
	struct bnxt_re_mem *mem;
	int err;

	mem = bnxt_re_mem_alloc(hw, hw->adapter->en.stats_size, BNXT_RE_MEM_CONTIGUOUS);
	if (!mem)
		return -ENOMEM;
	req.addr = cpu_to_le64(mem->root);
	err = bnxt_re_hwrm_send(hw, BNXT_RE_HWRM_STAT_CTX_ALLOC, &req, sizeof(req),
				&resp, sizeof(resp));
	if (err) {
		bnxt_re_hwrm_put(hw, mem, bnxt_re_hwrm_unsure(err));
		return err;
	}
	ctx->mem = mem;
	ctx->id = le32_to_cpu(resp.id);
	return 0;
}

void bnxt_re_stats_ctx_free(struct bnxt_re_hw *hw, struct bnxt_re_stats_ctx *ctx)
{
	struct bnxt_re_hwrm_free_id req = { .id = cpu_to_le32(ctx->id) };

	if (!ctx->mem)
		return;
	bnxt_re_hwrm_put(hw, ctx->mem,
			 send_free(hw, BNXT_RE_HWRM_STAT_CTX_FREE, &req, sizeof(req)));
	ctx->mem = NULL;
}

void bnxt_re_hwrm_mirror_vnic_free(struct bnxt_re_hw *hw)
{
	struct bnxt_re_hwrm_free_id req = { .id = cpu_to_le32(hw->caps.mirror_vnic) };

	/* The ID is ours for good, so this is safe to repeat after a timeout. */
	if (bnxt_re_hwrm_unsure(send_free(hw, BNXT_RE_HWRM_VNIC_FREE, &req, sizeof(req))))
		send_free(hw, BNXT_RE_HWRM_VNIC_FREE, &req, sizeof(req));
}

/* Sets up the VNIC that firmware keeps for mirroring, and points it at a raw QP. */
int bnxt_re_hwrm_mirror_vnic_alloc(struct bnxt_re_hw *hw, u32 qpn)
{
	struct bnxt_re_hwrm_vnic_alloc alloc = {
		.flags = cpu_to_le32(BNXT_RE_VNIC_ID_GIVEN),
		.id = cpu_to_le16(hw->caps.mirror_vnic),
	};
	struct bnxt_re_hwrm_vnic_config cfg = {
		.id = alloc.id,
		.flags = cpu_to_le32(BNXT_RE_VNIC_ROCE_ONLY),
		.set = cpu_to_le32(BNXT_RE_VNIC_SET_MRU | BNXT_RE_VNIC_SET_QP),
		.qpn = cpu_to_le32(qpn),
		.mru = cpu_to_le16(READ_ONCE(hw->adapter->en.netdev->mtu) + VLAN_ETH_HLEN),
	};
	int err;

	err = bnxt_re_hwrm_send(hw, BNXT_RE_HWRM_VNIC_ALLOC, &alloc, sizeof(alloc), NULL, 0);
	/* If it exists after all, firmware would refuse every later try. */
	if (bnxt_re_hwrm_unsure(err))
		bnxt_re_hwrm_mirror_vnic_free(hw);
	if (err)
		return err;

	err = bnxt_re_hwrm_send(hw, BNXT_RE_HWRM_VNIC_CFG, &cfg, sizeof(cfg), NULL, 0);
	if (err)
		bnxt_re_hwrm_mirror_vnic_free(hw);
	return err;
}
