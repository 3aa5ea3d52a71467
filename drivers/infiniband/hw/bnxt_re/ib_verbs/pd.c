// SPDX-License-Identifier: GPL-2.0
/* Protection domains. Firmware has no object for one: it is only a number. */
#include "verbs.h"

#define FENCE_BYTES	64

static void free_fence_region(struct bnxt_re_pd *pd, struct bnxt_re_mem *mem, u32 key)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(pd->ibpd.device);

	bnxt_re_mem_put(&rdev->hw, mem, bnxt_re_key_free(&pd->ibpd, BNXT_RE_KEY_PHYS_MR, key));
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
	err = bnxt_re_key_alloc(&pd->ibpd, BNXT_RE_KEY_WINDOW_1, 0, &pd->fence.window_key);
	if (err) {
		free_fence_region(pd, mr.mem, mr.key);
		return err;
	}
	pd->fence.mem = mr.mem;
	pd->fence.mr_key = mr.key;
	bnxt_re_gauge_up(&rdev->hw, BNXT_RE_GAUGE_MW);
	return 0;
}

/*
 * For a kernel RC QP. If the PD has no fence yet, this is another try. Like the stock driver, the
 * QP does without one rather than fail, and then gets NULL.
 */
struct bnxt_re_fence *bnxt_re_pd_fence(struct ib_pd *ibpd)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);
	int err;

	guard(mutex)(&rdev->hw.fence_lock);
	err = pd->fence.mem ? 0 : alloc_fence(rdev, pd);
	if (!err)
		return &pd->fence;
	/* Only firmware's refusal is a reason to go without. */
	if (err == -EAGAIN || err == -ENODEV || bnxt_re_cmd_unsure(err))
		return ERR_PTR(err);
	bnxt_re_err(&rdev->hw, "PD %u has no fence; carrying on without\n", pd->id);
	return NULL;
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

int bnxt_re_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);
	int err, id;

	err = ib_is_udata_in_empty(udata);
	if (err)
		return err;
	id = bnxt_re_number_alloc(rdev, BNXT_RE_NUMBER_PD, udata);
	if (id < 0)
		return id;
	pd->id = id;

	err = udata ? respond(pd, udata) : 0;
	if (err) {
		ida_free(&rdev->pds, id);
		return err;
	}
	/* Only RC QPs need the fence, and they try again. */
	if (!udata && rdev->hw.caps.needs_fences)
		alloc_fence(rdev, pd);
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
		free_fence_region(pd, pd->fence.mem, pd->fence.mr_key);
	}
	ida_free(&rdev->pds, pd->id);
	bnxt_re_gauge_down(&rdev->hw, BNXT_RE_GAUGE_PD);
	return 0;
}
