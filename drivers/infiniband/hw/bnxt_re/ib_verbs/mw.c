// SPDX-License-Identifier: GPL-2.0
/*
 * Memory windows. The driver only makes their keys: a process binds and invalidates them by WQE.
 * The device's attributes don't offer them, as the stock provider can't. Ours finds these verbs.
 */
#include "context.h"
#include "mr.h"
#include "mw.h"
#include "pd.h"
#include "reserve.h"

static enum bnxt_re_key_type mw_key_type(const struct ib_mw *ibmw)
{
	return ibmw->type == IB_MW_TYPE_1 ? BNXT_RE_KEY_WINDOW_1 : BNXT_RE_KEY_WINDOW_2B;
}

static void mw_count_in_pd(struct ib_mw *ibmw, int change)
{
	struct bnxt_re_pd *pd = to_bnxt_re_pd(ibmw->pd);

	guard(mutex)(&pd->window_lock);
	pd->windows += change;
}

int bnxt_re_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibmw->device);
	u8 flags = ibmw->type == IB_MW_TYPE_2 ? BNXT_RE_KEY_CONSUMER_OWNED : 0;
	int err;

	err = ib_no_udata_io(udata) ?: bnxt_re_key_claim(rdev, BNXT_RE_GAUGE_MW, true);
	if (err)
		return err;
	/* A process can bind the key as soon as it exists, by guessing it. */
	mw_count_in_pd(ibmw, 1);
	err = bnxt_re_fw_alloc_key(rdev, to_bnxt_re_pd(ibmw->pd)->id, mw_key_type(ibmw), flags,
				   &ibmw->rkey);
	if (err) {
		mw_count_in_pd(ibmw, -1);
		bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_MW);
		return err;
	}
	bnxt_re_udata_done(udata);
	bnxt_re_gauge_mark(rdev, BNXT_RE_GAUGE_MW);
	return 0;
}

int bnxt_re_dealloc_mw(struct ib_mw *ibmw)
{
	bnxt_re_key_free(ibmw->pd, mw_key_type(ibmw), ibmw->rkey);
	mw_count_in_pd(ibmw, -1);
	bnxt_re_gauge_down(to_bnxt_re_dev(ibmw->device), BNXT_RE_GAUGE_MW);
	return 0;
}
