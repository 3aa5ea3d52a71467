// SPDX-License-Identifier: GPL-2.0
/* Protection domains. Firmware has no object for one: it is only a number. */
#include "verbs.h"

#define FENCE_BYTES	64

static void free_fence_region(struct bnxt_re_pd *pd)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(pd->ibpd.device);

	bnxt_re_mem_put(&rdev->hw, pd->fence.mem,
			bnxt_re_key_free(&pd->ibpd, BNXT_RE_KEY_PHYS_MR, pd->fence.mr_key));
}

/* What P4's phantom WQE binds: see qplib_fp/p4_fence.c. */
static int alloc_fence(struct bnxt_re_dev *rdev, struct bnxt_re_pd *pd)
{
	struct bnxt_re_mr mr = { .ibmr.pd = &pd->ibpd, .type = BNXT_RE_KEY_PHYS_MR };
	int err;

	mr.mem = bnxt_re_mem_alloc(&rdev->hw, FENCE_BYTES, BNXT_RE_MEM_CONTIGUOUS);
	if (!mr.mem)
		return -ENOMEM;
	err = bnxt_re_mr_register(&mr, mr.mem->root, FENCE_BYTES,
				  IB_ACCESS_LOCAL_WRITE | IB_ACCESS_MW_BIND);
	if (err)
		return err;
	pd->fence.mem = mr.mem;
	pd->fence.mr_key = mr.key;

	err = bnxt_re_key_alloc(&pd->ibpd, BNXT_RE_KEY_WINDOW_1, 0, &pd->fence.window_key);
	if (err) {
		free_fence_region(pd);
		return err;
	}
	bnxt_re_gauge_up(&rdev->hw, BNXT_RE_GAUGE_MW);
	return 0;
}

static int respond(struct bnxt_re_pd *pd, struct ib_udata *udata)
{
	struct bnxt_re_mmap *doorbell = bnxt_re_context_doorbell(bnxt_re_context_of(udata));
	struct bnxt_re_pd_resp resp = { .pdid = pd->id };

	if (IS_ERR(doorbell))
		return PTR_ERR(doorbell);
	resp.dpi = doorbell->dpi;
	resp.dbr = rdma_user_mmap_get_offset(&doorbell->entry);
	return ib_respond_udata(udata, resp);
}

static void free_id(struct bnxt_re_dev *rdev, struct bnxt_re_pd *pd)
{
	if (!pd->tainted)
		ida_free(&rdev->pds, pd->id);
}

int bnxt_re_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);
	int err, id;

	err = ib_is_udata_in_empty(udata);
	if (err)
		return err;
	id = ida_alloc_max(&rdev->pds, BNXT_RE_MAX_PDS - 1, GFP_KERNEL);
	if (id < 0)
		return -ENOMEM;
	pd->id = id;

	if (udata)
		err = respond(pd, udata);
	else if (rdev->hw.caps.needs_fences)
		err = alloc_fence(rdev, pd);
	if (err) {
		free_id(rdev, pd);
		return err;
	}
	bnxt_re_udata_done(udata);
	bnxt_re_gauge_up(&rdev->hw, BNXT_RE_GAUGE_PD);
	return 0;
}

int bnxt_re_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	if (pd->fence.mem) {
		bnxt_re_key_free(ibpd, BNXT_RE_KEY_WINDOW_1, pd->fence.window_key);
		bnxt_re_gauge_down(&rdev->hw, BNXT_RE_GAUGE_MW);
		free_fence_region(pd);
	}
	free_id(rdev, pd);
	bnxt_re_gauge_down(&rdev->hw, BNXT_RE_GAUGE_PD);
	return 0;
}
