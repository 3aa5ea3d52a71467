// SPDX-License-Identifier: GPL-2.0
/* Address handles. Each is a firmware object, which callers may want without sleeping. */
#include "verbs.h"

/* There is a @ticket if firmware may still have the handle. */
static void release_ah(struct bnxt_re_ah *ah, struct bnxt_re_gid *gid, u32 ticket)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ah->ibah.device);

	bnxt_re_gid_put_after(rdev, gid, bnxt_re_pd_taint(ah->ibah.pd, ticket));
	bnxt_re_gauge_down(&rdev->hw, BNXT_RE_GAUGE_AH);
}

/* @ah has its device, PD, attributes and network type. It takes over a reference to @gid. */
int bnxt_re_ah_create(struct bnxt_re_ah *ah, struct bnxt_re_gid *gid, bool atomic)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ah->ibah.device);
	const struct ib_global_route *grh = rdma_ah_read_grh(&ah->attr);
	struct bnxt_re_cmd_create_ah cmd = {
		.hdr.opcode = BNXT_RE_OP_CREATE_AH,
		.pd = cpu_to_le32(to_bnxt_re_pd(ah->ibah.pd)->id),
		.network = ah->network,
		.sgid = cpu_to_le16(gid->id),
		.hop_limit = grh->hop_limit,
		.traffic_class = grh->traffic_class,
		/* The VLAN is the GID's, and this field has to be all ones. */
		.flow = cpu_to_le32(FIELD_PREP(BNXT_RE_AH_FLOW_LABEL, grh->flow_label) |
				    BNXT_RE_AH_VLAN),
	};
	struct bnxt_re_call call = BNXT_RE_CALL(cmd, .atomic = atomic,
						.undo = BNXT_RE_OP_DESTROY_AH);
	int err;

	memcpy(cmd.dgid, grh->dgid.raw, sizeof(cmd.dgid));
	memcpy(cmd.dmac, ah->attr.roce.dmac, sizeof(cmd.dmac));
	err = bnxt_re_gauge_claim(&rdev->hw, BNXT_RE_GAUGE_AH, rdev->hw.caps.max_ahs, ah->user);
	if (err) {
		bnxt_re_gid_put(rdev, gid);
		return err;
	}
	err = bnxt_re_exec(&rdev->rcfw, &call);
	if (err) {
		release_ah(ah, gid, call.ticket);
		return err;
	}

	ah->id = le32_to_cpu(call.reply.id);
	ah->gid = gid;
	bnxt_re_gauge_mark(&rdev->hw, BNXT_RE_GAUGE_AH);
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
	/* The reference is the core's, and a query must not hand it out. */
	ah->attr.grh.sgid_attr = NULL;
	ah->user = udata;
	ah->network = bnxt_re_gid_network(sgid);
	err = bnxt_re_ah_create(ah, gid, !(init->flags & RDMA_CREATE_AH_SLEEPABLE));
	if (!err && udata) {
		void *shared = page_address(bnxt_re_context_of(udata)->shared->page);

		/* The provider holds a lock of its own until it has read this. */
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
	struct bnxt_re_ah *ah = to_bnxt_re_ah(ibah);
	struct bnxt_re_fw_object object = { .destroy = BNXT_RE_OP_DESTROY_AH, .id = ah->id };

	release_ah(ah, ah->gid, bnxt_re_destroy_object(&to_bnxt_re_dev(ibah->device)->rcfw, object,
						       !(flags & RDMA_DESTROY_AH_SLEEPABLE)));
	return 0;
}
