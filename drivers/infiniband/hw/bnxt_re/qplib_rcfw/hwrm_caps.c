// SPDX-License-Identifier: GPL-2.0
/* What HWRM tells of the function: its firmware, features and doorbells */
#include "hwrm_send.h"

#define DEFAULT_TIMEOUT_S	40
#define P5_FIFO_DEPTH		0x2c00
#define P7_FIFO_DEPTH		0x8000
#define SHARED_CARD		(BNXT_RE_QCFG_MULTI_HOST | BNXT_RE_QCFG_MULTI_ROOT)

static int hwrm_read_version(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_hwrm_version_reply ver = {};
	int err = bnxt_re_hwrm_get_version(rdev, &ver);

	if (err)
		return err;
	rdev->caps.hwrm_version = bnxt_re_hwrm_version(le16_to_cpu(ver.major),
						       le16_to_cpu(ver.minor),
						       le16_to_cpu(ver.build),
						       le16_to_cpu(ver.patch));
	rdev->caps.timeout_s = le16_to_cpu(ver.timeout_s) ?: DEFAULT_TIMEOUT_S;
	return 0;
}

/* The device can do without the answer, so a failure gets a second try and is then only logged. */
static int hwrm_ask_optional(struct bnxt_re_dev *rdev, const char *what, u16 type, void *req,
			     size_t req_size, void *resp, size_t resp_size)
{
	int err = bnxt_re_hwrm_send(rdev, type, req, req_size, resp, resp_size);

	if (err)
		err = bnxt_re_hwrm_send(rdev, type, req, req_size, resp, resp_size);
	if (err) {
		bnxt_re_err(rdev, "firmware doesn't tell %s (%pe); carrying on without optional features\n",
			    what, ERR_PTR(err));
		memset(resp, 0, resp_size);
	}
	return err;
}

static void hwrm_read_features(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_hwrm_query_function req = { .function = cpu_to_le16(BNXT_RE_THIS_FUNCTION) };
	struct bnxt_re_hwrm_caps_reply func = {};

	hwrm_ask_optional(rdev, "its capabilities", BNXT_RE_HWRM_FUNC_QCAPS, &req, sizeof(req),
			  &func, sizeof(func));
	rdev->caps.push = le32_to_cpu(func.flags) & BNXT_RE_QCAPS_PUSH;
	rdev->caps.pacing = le32_to_cpu(func.flags2) &
			  (BNXT_RE_QCAPS2_PACING_V0 | BNXT_RE_QCAPS2_PACING_EXT);
	rdev->caps.lossless_queues = le32_to_cpu(func.flags2) & BNXT_RE_QCAPS2_LOSSLESS_QUEUES;
	rdev->caps.hardware_lag = le32_to_cpu(func.flags2) & BNXT_RE_QCAPS2_LAG;
	rdev->caps.mirror = le32_to_cpu(func.flags3) & BNXT_RE_QCAPS3_MIRROR;
}

/* Finds the doorbell pages in their BAR. On P4, QUERY_FUNC's answer replaces the offsets later. */
static void read_doorbell_layout(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_hwrm_query_function req = { .function = cpu_to_le16(BNXT_RE_THIS_FUNCTION) };
	u32 l2_size = rdev->func->en.l2_db_size;
	struct bnxt_re_caps *caps = &rdev->caps;
	struct bnxt_re_hwrm_config_reply cfg = {};
	bool spare_pages;

	if (hwrm_ask_optional(rdev, "its configuration", BNXT_RE_HWRM_FUNC_QCFG, &req, sizeof(req),
			      &cfg, sizeof(cfg))) {
		/* Use the value that bnxt_en read when it started. */
		cfg.legacy_l2_db_kib = cpu_to_le16(rdev->func->en.l2_db_offset / SZ_1K);
		caps->mirror = false;
		/* Nothing shows that the port is this function's alone. */
		cfg.partitioning = U8_MAX;
	}
	caps->shared_port = cfg.partitioning || (le16_to_cpu(cfg.flags) & SHARED_CARD);
	caps->mirror_vnic = le16_to_cpu(cfg.mirror_vnic);

	if (caps->gen == BNXT_RE_P7)
		caps->db_offset = PAGE_ALIGN(le16_to_cpu(cfg.legacy_l2_db_kib) * SZ_1K);
	else
		caps->db_offset = caps->vf ? BNXT_RE_P5_VF_DB_OFFSET : BNXT_RE_P5_PF_DB_OFFSET;

	/* What bnxt_en has mapped is uncached, so only pages beyond can combine writes. */
	spare_pages = l2_size < pci_resource_len(rdev->func->pdev, BNXT_RE_DB_BAR);
	caps->push = caps->push && spare_pages && cfg.l2_db_kib;
	caps->user_db_offset = caps->db_offset;
	if (caps->push || (caps->gen == BNXT_RE_P7 && spare_pages))
		caps->user_db_offset = max(l2_size, caps->db_offset);
}

int bnxt_re_hwrm_read_caps(struct bnxt_re_dev *rdev)
{
	int err = hwrm_read_version(rdev);

	if (err)
		return err;
	hwrm_read_features(rdev);
	read_doorbell_layout(rdev);
	return 0;
}

int bnxt_re_hwrm_query_config(struct bnxt_re_dev *rdev, struct bnxt_re_hwrm_config_reply *cfg)
{
	struct bnxt_re_hwrm_query_function req = { .function = cpu_to_le16(BNXT_RE_THIS_FUNCTION) };

	return bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_FUNC_QCFG, &req, sizeof(req), cfg,
				 sizeof(*cfg));
}

/* Returns how many VFs the PF has now, or an error. Their function IDs count up from @first. */
int bnxt_re_hwrm_query_vfs(struct bnxt_re_dev *rdev, u16 *first)
{
	struct bnxt_re_hwrm_query_function req = { .function = cpu_to_le16(BNXT_RE_THIS_FUNCTION) };
	struct bnxt_re_hwrm_config_reply cfg = {};
	struct bnxt_re_hwrm_caps_reply func = {};
	int err, count;

	err = bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_FUNC_QCAPS, &req, sizeof(req), &func,
				sizeof(func)) ?: bnxt_re_hwrm_query_config(rdev, &cfg);
	/* All ones means that SR-IOV is off. */
	if (err || le16_to_cpu(cfg.vfs) == U16_MAX)
		return err;
	*first = le16_to_cpu(func.first_vf);
	count = min(le16_to_cpu(cfg.vfs), le16_to_cpu(func.max_vfs));
	return !count || (*first && *first + count <= BNXT_RE_THIS_FUNCTION) ? count : -EPROTO;
}

/* Returns how many ports the card has, or an error. */
int bnxt_re_hwrm_count_ports(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_hwrm_query_phy req = { .port = cpu_to_le16(rdev->func->en.port) };
	struct bnxt_re_hwrm_phy_reply phy = {};

	return hwrm_ask_optional(rdev, "how many ports it has", BNXT_RE_HWRM_PORT_PHY_QCAPS, &req,
				 sizeof(req), &phy, sizeof(phy)) ?: phy.ports ?: -ENODATA;
}

int bnxt_re_hwrm_query_fifo(struct bnxt_re_dev *rdev, struct bnxt_re_fifo *fifo)
{
	struct bnxt_re_hwrm_pacing_reply cfg = {};
	struct bnxt_re_hwrm_hdr req = {};
	int err;

	err = bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_FUNC_DBR_PACING_QCFG, &req, sizeof(req),
				&cfg, sizeof(cfg));
	if (err)
		return err;

	fifo->reg = le32_to_cpu(cfg.fifo_reg);
	fifo->mask = le32_to_cpu(cfg.room_mask);
	fifo->shift = cfg.room_shift;
	fifo->depth = le32_to_cpu(cfg.fifo_depth) ?:
		      rdev->caps.gen == BNXT_RE_P7 ? P7_FIFO_DEPTH : P5_FIFO_DEPTH;
	if ((fifo->reg & BNXT_RE_FIFO_SPACE) != BNXT_RE_FIFO_IN_GRC ||
	    fifo->shift >= BITS_PER_TYPE(u32))
		return -EPROTO;
	return 0;
}
