// SPDX-License-Identifier: GPL-2.0
/* Protection domains. Firmware has no object for one: it is only a number. */
#include "context.h"
#include "pd.h"
#include "reserve.h"

static int pd_respond(struct bnxt_re_pd *pd, struct ib_udata *udata)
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
	mutex_init(&pd->window_lock);

	err = udata ? pd_respond(pd, udata) : 0;
	if (err) {
		ida_free(&rdev->pds, id);
		return err;
	}
	/* A failure is ignored: only RC QPs need P4's fence, and bnxt_re_fence_get() retries. */
	if (!udata && rdev->caps.needs_fences)
		bnxt_re_fence_alloc(ibpd);
	bnxt_re_udata_done(udata);
	bnxt_re_gauge_up(rdev, BNXT_RE_GAUGE_PD);
	return 0;
}

int bnxt_re_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibpd);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	bnxt_re_fence_free(ibpd);
	ida_free(&rdev->pds, pd->id);
	bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_PD);
	return 0;
}
