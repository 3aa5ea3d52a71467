// SPDX-License-Identifier: GPL-2.0
/* The HWRM requests for event rings, statistics and traffic mirroring */
#include <linux/if_vlan.h>

#include "hwrm_send.h"

#define STATS_PERIOD_MS		1000

static u8 ring_type(const struct bnxt_re_dev *rdev)
{
	return rdev->caps.legacy_rings ? BNXT_RE_EVQ_TYPE_LEGACY : BNXT_RE_EVQ_TYPE_NQ;
}

/* Returns firmware's ID for an event ring that interrupts on @ring_index. */
int bnxt_re_hwrm_ring_alloc(struct bnxt_re_dev *rdev, const struct bnxt_re_mem *mem, u32 depth,
			    u32 ring_index)
{
	struct bnxt_re_hwrm_ring_alloc req = {
		.type = ring_type(rdev),
		.interrupt = BNXT_RE_EVQ_MSIX,
		.ring_index = cpu_to_le16(ring_index),
		.depth = cpu_to_le32(depth),
		.root = cpu_to_le64(mem->root),
		.levels = mem->levels,
		.page_shift = mem->levels ? mem->page_shift : 0,
	};
	struct bnxt_re_hwrm_ring_reply ring = {};

	return bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_RING_ALLOC, &req, sizeof(req),
				 &ring, sizeof(ring)) ?: le16_to_cpu(ring.id);
}

int bnxt_re_hwrm_ring_free(struct bnxt_re_dev *rdev, u16 id)
{
	struct bnxt_re_hwrm_ring_free req = { .type = ring_type(rdev), .id = cpu_to_le16(id) };

	return bnxt_re_hwrm_send_free(rdev, BNXT_RE_HWRM_RING_FREE, &req, sizeof(req));
}

int bnxt_re_stats_ctx_alloc(struct bnxt_re_dev *rdev, struct bnxt_re_stats_ctx *ctx)
{
	struct bnxt_re_hwrm_stats_alloc req = {
		.hdr.target = cpu_to_le16(ctx->target),
		.flags = BNXT_RE_STATS_FOR_ROCE,
		.period_ms = cpu_to_le32(STATS_PERIOD_MS),
		.size = cpu_to_le16(rdev->func->en.stats_size),
	};
	struct bnxt_re_hwrm_stats_reply resp = {};
	struct bnxt_re_mem *mem;
	int err;

	mem = bnxt_re_mem_alloc(rdev, rdev->func->en.stats_size, BNXT_RE_MEM_CONTIGUOUS);
	if (!mem)
		return -ENOMEM;
	req.addr = cpu_to_le64(mem->root);
	err = bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_STAT_CTX_ALLOC, &req, sizeof(req),
				&resp, sizeof(resp));
	if (err) {
		bnxt_re_hwrm_put(rdev, mem, bnxt_re_hwrm_unsure(err));
		return err;
	}
	ctx->mem = mem;
	ctx->id = le32_to_cpu(resp.id);
	return 0;
}

void bnxt_re_stats_ctx_free(struct bnxt_re_dev *rdev, struct bnxt_re_stats_ctx *ctx)
{
	struct bnxt_re_hwrm_free_id req = {
		.hdr.target = cpu_to_le16(ctx->target),
		.id = cpu_to_le32(ctx->id),
	};
	int err;

	if (!ctx->mem)
		return;
	err = bnxt_re_hwrm_send_free(rdev, BNXT_RE_HWRM_STAT_CTX_FREE, &req, sizeof(req));
	bnxt_re_hwrm_put(rdev, ctx->mem, err != 0);
	ctx->mem = NULL;
}

/* Asks for the flows of CNPs, RoCE v1 and RoCE v2, in that order, and each as sent and received. */
int bnxt_re_hwrm_query_flows(struct bnxt_re_dev *rdev, u16 target,
			     struct bnxt_re_hwrm_flows_reply *stats)
{
	struct bnxt_re_hwrm_query_flows req = {
		.hdr.target = cpu_to_le16(target),
		.count = cpu_to_le16(BNXT_RE_FLOWS),
		.handles = {
			cpu_to_le16(BNXT_RE_HANDLE_CNP),
			cpu_to_le16(BNXT_RE_HANDLE_CNP | BNXT_RE_HANDLE_RECEIVED),
			cpu_to_le16(BNXT_RE_HANDLE_ROCE_V1),
			cpu_to_le16(BNXT_RE_HANDLE_ROCE_V1 | BNXT_RE_HANDLE_RECEIVED),
			cpu_to_le16(BNXT_RE_HANDLE_ROCE_V2),
			cpu_to_le16(BNXT_RE_HANDLE_ROCE_V2 | BNXT_RE_HANDLE_RECEIVED),
		},
	};

	memset(stats, 0, sizeof(*stats));
	return bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_CFA_FLOW_STATS, &req, sizeof(req), stats,
				 sizeof(*stats));
}

void bnxt_re_hwrm_mirror_vnic_free(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_hwrm_free_id req = { .id = cpu_to_le32(rdev->caps.mirror_vnic) };
	int err = bnxt_re_hwrm_send_free(rdev, BNXT_RE_HWRM_VNIC_FREE, &req, sizeof(req));

	/* The VNIC's ID is reserved for us, so this is safe to repeat after a timeout. */
	if (bnxt_re_hwrm_unsure(err))
		bnxt_re_hwrm_send_free(rdev, BNXT_RE_HWRM_VNIC_FREE, &req, sizeof(req));
}

/*
 * Sets up the virtual NIC (VNIC), a receive destination in the chip, that firmware reserves for
 * mirrored RoCE traffic, and has it deliver to a raw QP.
 */
int bnxt_re_hwrm_mirror_vnic_alloc(struct bnxt_re_dev *rdev, u32 qpn)
{
	struct bnxt_re_hwrm_vnic_alloc alloc = {
		.flags = cpu_to_le32(BNXT_RE_VNIC_ID_GIVEN),
		.id = cpu_to_le16(rdev->caps.mirror_vnic),
	};
	struct bnxt_re_hwrm_vnic_config cfg = {
		.id = alloc.id,
		.flags = cpu_to_le32(BNXT_RE_VNIC_ROCE_ONLY),
		.set = cpu_to_le32(BNXT_RE_VNIC_SET_MRU | BNXT_RE_VNIC_SET_QP),
		.qpn = cpu_to_le32(qpn),
		.mru = cpu_to_le16(READ_ONCE(rdev->func->en.netdev->mtu) + VLAN_ETH_HLEN),
	};
	int err;

	err = bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_VNIC_ALLOC, &alloc, sizeof(alloc), NULL, 0);
	/* An unanswered request may have made the VNIC, and then every later one would fail. */
	if (bnxt_re_hwrm_unsure(err))
		bnxt_re_hwrm_mirror_vnic_free(rdev);
	if (err)
		return err;

	err = bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_VNIC_CFG, &cfg, sizeof(cfg), NULL, 0);
	if (err)
		bnxt_re_hwrm_mirror_vnic_free(rdev);
	return err;
}
