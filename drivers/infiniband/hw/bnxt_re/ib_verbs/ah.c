// SPDX-License-Identifier: GPL-2.0
/* Address handles. Each is a firmware object, which callers may want without sleeping. */
#include "ah.h"
#include "context.h"
#include "pd.h"
#include "reserve.h"

/*
 * Drops what an address handle holds. A non-zero @ticket means that firmware may still have the
 * handle, so its GID and PD number stay reserved until it has gone (qplib_res/parking.h).
 */
static void release_ah(struct bnxt_re_ah *ah, struct bnxt_re_gid *gid, u32 ticket)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ah->ibah.device);

	bnxt_re_gid_put_after(rdev, gid, bnxt_re_pd_hold(ah->ibah.pd, ticket));
	bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_AH);
}

/*
 * Creates @ah in firmware. The caller has set its device, PD, attributes and network type. The
 * caller's reference to @gid passes to @ah, and is dropped on an error.
 */
int bnxt_re_ah_setup(struct bnxt_re_ah *ah, struct bnxt_re_gid *gid, bool atomic)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ah->ibah.device);
	struct bnxt_re_ah_params params = {
		.attr = &ah->attr,
		.network = ah->network,
		.pd = to_bnxt_re_pd(ah->ibah.pd)->id,
		.sgid = gid->id,
	};
	struct bnxt_re_created made;
	int err;

	err = bnxt_re_gauge_claim(rdev, BNXT_RE_GAUGE_AH, rdev->caps.max_ahs, ah->user);
	if (err) {
		bnxt_re_gid_put(rdev, gid);
		return err;
	}
	err = bnxt_re_fw_create_ah(rdev, &params, atomic, &made);
	if (err) {
		release_ah(ah, gid, made.ticket);
		return err;
	}

	ah->id = made.id;
	ah->gid = gid;
	bnxt_re_gauge_mark(rdev, BNXT_RE_GAUGE_AH);
	return 0;
}

int bnxt_re_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	const struct ib_gid_attr *sgid = init->ah_attr->grh.sgid_attr;
	struct bnxt_re_ah *ah = to_bnxt_re_ah(ibah);
	struct bnxt_re_gid *gid;
	int err;

	err = ib_no_udata_io(udata);
	if (err)
		return err;
	gid = bnxt_re_gid_get(sgid);
	if (!gid)
		return -EINVAL;

	ah->attr = *init->ah_attr;
	/* The core owns the reference to sgid_attr, so a query must not return it. */
	ah->attr.grh.sgid_attr = NULL;
	ah->user = !!udata;
	ah->network = bnxt_re_gid_network(sgid);
	err = bnxt_re_ah_setup(ah, gid, !(init->flags & RDMA_CREATE_AH_SLEEPABLE));
	if (!err && udata) {
		void *shared = page_address(bnxt_re_context_of(udata)->shared->page);

		/* The ID returns through the shared page. The provider serialises AH creates. */
		WRITE_ONCE(*(u32 *)(shared + BNXT_RE_AVID_OFFT), ah->id);
	}
	return err;
}

int bnxt_re_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_bnxt_re_ah(ibah)->attr;
	return 0;
}

int bnxt_re_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	bool atomic = !(flags & RDMA_DESTROY_AH_SLEEPABLE);
	struct bnxt_re_ah *ah = to_bnxt_re_ah(ibah);

	release_ah(ah, ah->gid,
		   bnxt_re_fw_destroy_ah(to_bnxt_re_dev(ibah->device), ah->id, atomic));
	return 0;
}
