// SPDX-License-Identifier: GPL-2.0
/* How many objects a PF asks firmware for, and each VF's share of them */
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "caps.h"

#define MAX_QUEUES	SZ_64K
#define MAX_MRS		SZ_256K
#define MRS_KEPT_BY_PF	SZ_32K
#define GIDS_PER_VF	128
/* From P5 on the shares are cut for this many VFs, however many there are. */
#define ASSUMED_VFS	64

void bnxt_re_total_counts(const struct bnxt_re_caps *caps, struct bnxt_re_counts *total)
{
	total->qps = cpu_to_le32(min_t(u32, caps->max_qps, MAX_QUEUES));
	total->mrs = cpu_to_le32(min_t(u32, caps->max_mrs, MAX_MRS));
	total->srqs = cpu_to_le32(min_t(u32, caps->max_srqs, MAX_QUEUES));
	total->cqs = cpu_to_le32(min_t(u32, caps->max_cqs, MAX_QUEUES));
}

static __le32 share_of_half(__le32 total, u32 vfs)
{
	return cpu_to_le32(le32_to_cpu(total) / (2 * vfs));
}

/* @vfs is the most that the PF can have, and not zero. */
void bnxt_re_vf_quotas(const struct bnxt_re_caps *caps, u32 vfs, u32 stats_ctx,
		       struct bnxt_re_quotas *quotas)
{
	const struct bnxt_re_counts *total = &quotas->total;
	u32 mrs;

	if (caps->gen != BNXT_RE_P4)
		vfs = ASSUMED_VFS;

	bnxt_re_total_counts(caps, &quotas->total);
	quotas->per_vf.qps = share_of_half(total->qps, vfs);
	quotas->per_vf.srqs = share_of_half(total->srqs, vfs);
	quotas->per_vf.cqs = share_of_half(total->cqs, vfs);
	quotas->gids_per_vf = cpu_to_le32(GIDS_PER_VF);
	/* The command sets the PF's statistics context again, and 0 could be someone else's. */
	quotas->stats_ctx = cpu_to_le32(stats_ctx);

	/* Storage in a guest needs many MRs, so VFs get most if there are plenty. */
	mrs = le32_to_cpu(total->mrs);
	if (mrs >= 2 * MRS_KEPT_BY_PF)
		quotas->per_vf.mrs = cpu_to_le32((mrs - MRS_KEPT_BY_PF) / vfs);
	else
		quotas->per_vf.mrs = share_of_half(total->mrs, vfs);
}
