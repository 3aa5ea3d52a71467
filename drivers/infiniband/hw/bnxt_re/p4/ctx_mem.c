// SPDX-License-Identifier: GPL-2.0
/* Host memory in which a P4 PF keeps the state of its objects and its VFs' */
#include <linux/log2.h>

#include "ctx_mem.h"
#include "qplib_res/parking.h"

#define QP_BYTES	512
#define MR_BYTES	128
#define SRQ_BYTES	64
#define CQ_BYTES	64
#define TIMER_BYTES	16

static struct bnxt_re_mem *alloc_ctx_table(struct bnxt_re_dev *rdev, __le32 count, u32 bytes)
{
	size_t size = (size_t)max(le32_to_cpu(count), 1U) * bytes;

	return bnxt_re_mem_alloc(rdev, roundup_pow_of_two(size), BNXT_RE_MEM_TABLE);
}

/* Enters a ring of the transmit scheduler (TQM) in the page directory that all of them share. */
static int link_tqm_ring(__le64 *entries, const struct bnxt_re_mem *ring)
{
	size_t leaves = ring->data.size / BNXT_RE_PAGE_SIZE / BNXT_RE_PTES_PER_PAGE;

	if (ring->levels < 2) {
		entries[0] = cpu_to_le64(ring->root | BNXT_RE_PTE_VALID);
		return 0;
	}
	if (leaves > BNXT_RE_TQM_ENTRIES_PER_RING)
		return -EPROTO;
	memcpy(entries, bnxt_re_buf_at(&ring->directory, 0), leaves * sizeof(*entries));
	return 0;
}

static int alloc_tqm_rings(struct bnxt_re_dev *rdev, struct bnxt_re_ctx_mem *ctx, __le32 qps)
{
	struct bnxt_re_mem *directory = ctx->table[BNXT_RE_CTX_TQM], *first = NULL;
	__le64 *entries = bnxt_re_buf_at(&directory->data, 0);
	int err;

	for (int i = 0; i < BNXT_RE_TQM_RINGS; i++) {
		if (!rdev->caps.tqm_bytes_per_qp[i])
			continue;
		ctx->tqm[i] = alloc_ctx_table(rdev, qps, rdev->caps.tqm_bytes_per_qp[i]);
		if (!ctx->tqm[i])
			return -ENOMEM;
		err = link_tqm_ring(&entries[i * BNXT_RE_TQM_ENTRIES_PER_RING], ctx->tqm[i]);
		if (err)
			return err;
		first = first ?: ctx->tqm[i];
	}
	/* The directory stands in for a two-level ring's own top level. */
	directory->levels = first && first->levels ? 2 : 1;
	return 0;
}

/* The caller calls bnxt_re_ctx_mem_put() even after an error. */
int bnxt_re_ctx_mem_alloc(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_ctx_mem *ctx = kzalloc_obj(*ctx);
	struct bnxt_re_counts total;

	if (!ctx)
		return -ENOMEM;
	rdev->ctx_mem = ctx;
	bnxt_re_total_counts(&rdev->caps, &total);
	ctx->table[BNXT_RE_CTX_QP] = alloc_ctx_table(rdev, total.qps, QP_BYTES);
	ctx->table[BNXT_RE_CTX_MR] = alloc_ctx_table(rdev, total.mrs, MR_BYTES);
	ctx->table[BNXT_RE_CTX_SRQ] = alloc_ctx_table(rdev, total.srqs, SRQ_BYTES);
	ctx->table[BNXT_RE_CTX_CQ] = alloc_ctx_table(rdev, total.cqs, CQ_BYTES);
	ctx->table[BNXT_RE_CTX_TIMER] = alloc_ctx_table(rdev, total.qps, TIMER_BYTES);
	ctx->table[BNXT_RE_CTX_TQM] = bnxt_re_mem_alloc(rdev, BNXT_RE_PAGE_SIZE,
							BNXT_RE_MEM_CONTIGUOUS);
	for (int i = 0; i < BNXT_RE_CTX_TABLES; i++)
		if (!ctx->table[i])
			return -ENOMEM;
	return alloc_tqm_rings(rdev, ctx, total.qps);
}

void bnxt_re_ctx_mem_put(struct bnxt_re_dev *rdev, u32 ticket)
{
	struct bnxt_re_ctx_mem *ctx = rdev->ctx_mem;

	if (!ctx)
		return;
	for (int i = 0; i < BNXT_RE_CTX_TABLES; i++)
		bnxt_re_mem_put(rdev, ctx->table[i], ticket);
	for (int i = 0; i < BNXT_RE_TQM_RINGS; i++)
		bnxt_re_mem_put(rdev, ctx->tqm[i], ticket);
	kfree(ctx);
	rdev->ctx_mem = NULL;
}
