// SPDX-License-Identifier: GPL-2.0
/* The one flow that there is: a sniffer, which mirrors RoCE traffic to a raw QP */
#include "flow.h"
#include "qp.h"
#include "qplib_rcfw/commands.h"
#include "qplib_rcfw/hwrm.h"

static void stop_mirror(struct bnxt_re_dev *rdev)
{
	/* Unlike a destroy, this is safe to repeat after a timeout. */
	if (bnxt_re_cmd_unsure(bnxt_re_fw_stop_mirror(rdev)))
		bnxt_re_fw_stop_mirror(rdev);
	bnxt_re_hwrm_mirror_vnic_free(rdev);
}

static int start_mirror(struct bnxt_re_dev *rdev, u32 qpn)
{
	int err;

	err = bnxt_re_hwrm_mirror_vnic_alloc(rdev, qpn);
	if (err)
		return err;
	err = bnxt_re_fw_start_mirror(rdev);
	if (bnxt_re_cmd_unsure(err))
		stop_mirror(rdev);
	else if (err)
		bnxt_re_hwrm_mirror_vnic_free(rdev);
	return err;
}

struct ib_flow *bnxt_re_create_flow(struct ib_qp *ibqp, struct ib_flow_attr *attr,
				    struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibqp->device);
	struct ib_flow *flow;
	int err;

	err = ib_no_udata_io(udata);
	if (err)
		return ERR_PTR(err);
	if (attr->type != IB_FLOW_ATTR_SNIFFER || to_bnxt_re_qp(ibqp)->type != BNXT_RE_QP_RAW)
		return ERR_PTR(-EOPNOTSUPP);
	/* The mirror can't filter, and takes no packet away from anyone. */
	if (attr->num_of_specs || (attr->flags & ~IB_FLOW_ATTR_FLAGS_DONT_TRAP))
		return ERR_PTR(-EOPNOTSUPP);
	if (atomic_xchg(&rdev->mirroring, true))
		return ERR_PTR(-EBUSY);

	flow = kzalloc_obj(*flow);
	err = flow ? start_mirror(rdev, ibqp->qp_num) : -ENOMEM;
	if (err) {
		kfree(flow);
		atomic_set(&rdev->mirroring, false);
		return ERR_PTR(err);
	}
	return flow;
}

int bnxt_re_destroy_flow(struct ib_flow *flow)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(flow->device);

	stop_mirror(rdev);
	atomic_set_release(&rdev->mirroring, false);
	kfree(flow);
	return 0;
}
