// SPDX-License-Identifier: GPL-2.0
/* The region and the window that a PD's phantom WQEs bind: see fence.c */
#include "ib_verbs/mr.h"
#include "ib_verbs/pd.h"
#include "ib_verbs/reserve.h"

#define FENCE_BYTES	64

static void free_fence_region(struct bnxt_re_pd *pd, struct bnxt_re_mem *mem, u32 key)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(pd->ibpd.device);

	bnxt_re_mem_put(rdev, mem, bnxt_re_key_free(&pd->ibpd, BNXT_RE_KEY_PHYS_MR, key));
}

int bnxt_re_fence_alloc(struct ib_pd *ibpd)
{
	struct bnxt_re_mr mr = { .ibmr.pd = ibpd, .type = BNXT_RE_KEY_PHYS_MR };
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);
	int err;

	mr.mem = bnxt_re_mem_alloc(rdev, FENCE_BYTES, BNXT_RE_MEM_CONTIGUOUS);
	if (!mr.mem)
		return -ENOMEM;
	err = bnxt_re_mr_register(&mr, mr.mem->root, FENCE_BYTES,
				  IB_ACCESS_LOCAL_WRITE | IB_ACCESS_MW_BIND);
	if (err)
		return err;
	err = bnxt_re_fw_alloc_key(rdev, pd->id, BNXT_RE_KEY_WINDOW_1, 0, &pd->fence.window_key);
	if (err) {
		free_fence_region(pd, mr.mem, mr.key);
		return err;
	}
	pd->fence.mem = mr.mem;
	pd->fence.mr_key = mr.key;
	bnxt_re_gauge_up(rdev, BNXT_RE_GAUGE_MW);
	return 0;
}

/*
 * Returns the PD's fence for a kernel RC QP, allocating it if that failed when the PD was made. If
 * firmware refuses, this returns NULL and the QP runs without a fence, as with the stock driver.
 */
struct bnxt_re_fence *bnxt_re_fence_get(struct ib_pd *ibpd)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);
	int err;

	guard(mutex)(&rdev->fence_lock);
	err = pd->fence.mem ? 0 : bnxt_re_fence_alloc(ibpd);
	if (!err)
		return &pd->fence;
	/* Only firmware's refusal is a reason to go without. */
	if (err == -EAGAIN || err == -ENODEV || bnxt_re_cmd_unsure(err))
		return ERR_PTR(err);
	bnxt_re_err(rdev, "PD %u has no fence; carrying on without\n", pd->id);
	return NULL;
}

void bnxt_re_fence_free(struct ib_pd *ibpd)
{
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);

	if (!pd->fence.mem)
		return;
	bnxt_re_key_free(ibpd, BNXT_RE_KEY_WINDOW_1, pd->fence.window_key);
	bnxt_re_gauge_down(to_bnxt_re_dev(ibpd->device), BNXT_RE_GAUGE_MW);
	free_fence_region(pd, pd->fence.mem, pd->fence.mr_key);
}
