// SPDX-License-Identifier: GPL-2.0
/* Changing and querying a QP. Nothing changes in software until firmware agrees. */
#include <rdma/ib_addr.h>

#include "exposure.h"
#include "gid.h"
#include "p4/gsi.h"
#include "pd.h"
#include "qp_stats.h"
#include "qplib_fp/fastpath.h"
#include "trace.h"

#define MAX_TIMER	31
#define MAX_RETRIES	7

#define AT(member)	offsetof(struct ib_qp_attr, member)
#define SIZE(member)	sizeof_field(struct ib_qp_attr, member)

/* Everything that a modify can set, and that a query gives back */
static const struct {
	int ib_bit;
	u16 offset;
	u16 size;
} attributes[] = {
	{ IB_QP_STATE, AT(qp_state), SIZE(qp_state) },
	{ IB_QP_ACCESS_FLAGS, AT(qp_access_flags), SIZE(qp_access_flags) },
	{ IB_QP_PKEY_INDEX, AT(pkey_index), SIZE(pkey_index) },
	{ IB_QP_QKEY, AT(qkey), SIZE(qkey) },
	{ IB_QP_AV, AT(ah_attr), SIZE(ah_attr) },
	{ IB_QP_PATH_MTU, AT(path_mtu), SIZE(path_mtu) },
	{ IB_QP_TIMEOUT, AT(timeout), SIZE(timeout) },
	{ IB_QP_RETRY_CNT, AT(retry_cnt), SIZE(retry_cnt) },
	{ IB_QP_RNR_RETRY, AT(rnr_retry), SIZE(rnr_retry) },
	{ IB_QP_MIN_RNR_TIMER, AT(min_rnr_timer), SIZE(min_rnr_timer) },
	{ IB_QP_RQ_PSN, AT(rq_psn), SIZE(rq_psn) },
	{ IB_QP_SQ_PSN, AT(sq_psn), SIZE(sq_psn) },
	{ IB_QP_MAX_QP_RD_ATOMIC, AT(max_rd_atomic), SIZE(max_rd_atomic) },
	{ IB_QP_MAX_DEST_RD_ATOMIC, AT(max_dest_rd_atomic), SIZE(max_dest_rd_atomic) },
	{ IB_QP_DEST_QPN, AT(dest_qp_num), SIZE(dest_qp_num) },
	{ IB_QP_RATE_LIMIT, AT(rate_limit), SIZE(rate_limit) },
};

/*
 * The state that a modify starts from. A kernel QP is in ERR after any error, because the driver
 * flushes it. For a user QP the last state that was set is used, and firmware judges the rest.
 */
static enum ib_qp_state qp_known_state(const struct bnxt_re_qp *qp)
{
	return qp->user ? qp->attr.qp_state : bnxt_re_qp_state(qp);
}

/* Starts @change off as a modify from the state @from that changes nothing yet. */
static void begin_change(const struct bnxt_re_qp *qp, enum ib_qp_state from,
			 struct bnxt_re_modify_params *change)
{
	change->id = qp->ibqp.qp_num;
	change->type = qp->type;
	change->layout = &qp->layout;
	change->uses_srq = qp->srq;
	change->from = from;
	change->attr = qp->attr;
	change->attr.qp_state = from;
	change->network = qp->network;
	change->sgid = 0;
	change->vlan = 0;
}

static void merge_attributes(struct bnxt_re_modify_params *change, const struct ib_qp_attr *attr,
			     int mask)
{
	change->mask = mask;
	for (int i = 0; i < ARRAY_SIZE(attributes); i++) {
		if (!(mask & attributes[i].ib_bit))
			continue;
		memcpy((void *)&change->attr + attributes[i].offset,
		       (const void *)attr + attributes[i].offset, attributes[i].size);
	}
}

static int check_rate_limit(const struct bnxt_re_caps *caps, const struct bnxt_re_qp *qp,
			    const struct ib_qp_attr *attr)
{
	if (!caps->rate_limit || qp->type != BNXT_RE_QP_RC)
		return -EOPNOTSUPP;
	if (attr->qp_state != IB_QPS_RTR && attr->qp_state != IB_QPS_RTS)
		return -EINVAL;
	/* 0 lifts the limit. */
	if (attr->rate_limit &&
	    (attr->rate_limit < caps->min_rate || attr->rate_limit > caps->max_rate))
		return -EINVAL;
	return 0;
}

/* The peer may have chosen the MTU, and all that a program can report is EINVAL. So say why. */
static bool path_mtu_fits(struct bnxt_re_dev *rdev, const struct bnxt_re_qp *qp, enum ib_mtu mtu)
{
	int limit = READ_ONCE(rdev->netdev->mtu);

	if (mtu < IB_MTU_256 || mtu > IB_MTU_4096)
		return false;
	if (mtu <= iboe_get_mtu(limit))
		return true;
	bnxt_re_err(rdev, "QP %u: a path MTU of %d doesn't fit %s's MTU of %d; give both ends the same MTU\n",
		    qp->ibqp.qp_num, ib_mtu_enum_to_int(mtu), netdev_name(rdev->netdev), limit);
	return false;
}

static int check_change(struct bnxt_re_dev *rdev, const struct bnxt_re_qp *qp,
			const struct bnxt_re_modify_params *change)
{
	const struct ib_qp_attr *attr = &change->attr;
	const struct bnxt_re_caps *caps = &rdev->caps;

	if ((u32)attr->qp_state > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(change->from, attr->qp_state, qp->ibqp.qp_type,
				change->mask & ~IB_QP_RATE_LIMIT))
		return -EINVAL;
	/* Firmware has no event to say that a send queue has drained. */
	if (attr->qp_state == IB_QPS_SQD)
		return -EOPNOTSUPP;
	/* A key that firmware has yet to revoke would work again through this QP. */
	if (!qp->user && bnxt_re_is_step(change, IB_QPS_RESET, IB_QPS_INIT) &&
	    bnxt_re_leftovers_have_number(rdev, BNXT_RE_NUMBER_EXPOSED_PD,
					  to_bnxt_re_pd(qp->ibqp.pd)->id))
		return -EBUSY;
	if (attr->pkey_index || attr->max_dest_rd_atomic > caps->max_reads ||
	    attr->dest_qp_num > BNXT_RE_QPN_MASK)
		return -EINVAL;
	if (attr->timeout > MAX_TIMER || attr->min_rnr_timer > MAX_TIMER ||
	    attr->retry_cnt > MAX_RETRIES || attr->rnr_retry > MAX_RETRIES)
		return -EINVAL;
	if ((change->mask & IB_QP_PATH_MTU) && !path_mtu_fits(rdev, qp, attr->path_mtu))
		return -EINVAL;
	return change->mask & IB_QP_RATE_LIMIT ? check_rate_limit(caps, qp, attr) : 0;
}

/* Returns a reference to the GID of a new path, NULL if the path stays, or an error. */
static struct bnxt_re_gid *find_source_gid(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp,
					   struct bnxt_re_modify_params *change)
{
	const struct ib_gid_attr *sgid = change->attr.ah_attr.grh.sgid_attr;
	struct bnxt_re_gid *gid;

	/* The core owns the reference to sgid_attr, so a query must not return it. */
	change->attr.ah_attr.grh.sgid_attr = NULL;
	if (!(change->mask & IB_QP_AV)) {
		if (bnxt_re_is_step(change, IB_QPS_INIT, IB_QPS_RTR))
			change->sgid = qp->gid ? qp->gid->id : bnxt_re_default_gid_id(rdev);
		return NULL;
	}

	gid = bnxt_re_gid_get(sgid);
	if (!gid)
		return ERR_PTR(-EINVAL);
	change->sgid = gid->id;
	change->vlan = gid->addr.vlan;
	change->network = bnxt_re_gid_network(sgid);
	return gid;
}

static void qp_set_gid(struct bnxt_re_qp *qp, struct bnxt_re_gid *gid)
{
	bnxt_re_gid_put(to_bnxt_re_dev(qp->ibqp.device), qp->gid);
	qp->gid = gid;
}

/* Adjusts @change to what firmware will really set in the steps INIT to RTR and RTR to RTS. */
static void apply_firmware_defaults(struct bnxt_re_dev *rdev, const struct bnxt_re_qp *qp,
				    struct bnxt_re_modify_params *change)
{
	const struct bnxt_re_caps *caps = &rdev->caps;

	/* Firmware wants an MTU even of a datagram QP. */
	if (bnxt_re_is_step(change, IB_QPS_INIT, IB_QPS_RTR) && !(change->mask & IB_QP_PATH_MTU)) {
		change->attr.path_mtu = iboe_get_mtu(READ_ONCE(rdev->netdev->mtu)) ?: IB_MTU_256;
		change->mask |= IB_QP_PATH_MTU;
	}
	/* Most firmware takes no RNR timer here, so bnxt_re_qp_change() sets it afterwards. */
	if (bnxt_re_is_step(change, IB_QPS_RTR, IB_QPS_RTS) &&
	    !(caps->fast_modify && caps->rnr_timer_at_rts))
		change->attr.min_rnr_timer = qp->attr.min_rnr_timer;
}

static void qp_enter_error(struct bnxt_re_qp *qp, bool firmware_will_report)
{
	/* Draining a QP with an SRQ waits for LAST_WQE_REACHED, so raise it if firmware won't. */
	if (qp->srq && !firmware_will_report)
		set_bit(BNXT_RE_QP_DO_LAST_WQE_EVENT, &qp->todo);
	bnxt_re_qp_stopped(qp);
}

static void commit_change(struct bnxt_re_qp *qp, const struct bnxt_re_modify_params *change)
{
	if (change->from != change->attr.qp_state)
		trace_bnxt_re_qp_state(&qp->ibqp, change->from, change->attr.qp_state);
	qp->network = change->network;
	if (change->attr.qp_state == IB_QPS_RESET) {
		bnxt_re_qp_rewind(qp);
		qp->has_shaper = false;
		/* Other types have a GID for life, or none. */
		if (qp->type == BNXT_RE_QP_RC)
			qp_set_gid(qp, NULL);
		qp->attr = (struct ib_qp_attr) { .cap = change->attr.cap };
		return;
	}
	qp->attr = change->attr;
	if (!qp->user && change->attr.qp_state != IB_QPS_ERR)
		bnxt_re_qp_open(qp, &change->attr, change->mask);
}

static int qp_modify_locked(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	struct bnxt_re_modify_params change;
	struct bnxt_re_gid *gid;
	bool was_in_error;
	int err;

	lockdep_assert_held(&qp->modify_lock);
	was_in_error = bnxt_re_qp_state(qp) == IB_QPS_ERR;
	begin_change(qp, qp_known_state(qp), &change);
	merge_attributes(&change, attr, mask);
	/* Connection managers pass on the peer's read depth, so clamp it rather than refuse it. */
	change.attr.max_rd_atomic = min_t(u32, change.attr.max_rd_atomic, rdev->caps.max_reads);
	err = check_change(rdev, qp, &change);
	if (err)
		return err;
	gid = find_source_gid(rdev, qp, &change);
	if (IS_ERR(gid))
		return PTR_ERR(gid);

	apply_firmware_defaults(rdev, qp, &change);
	err = bnxt_re_fw_modify_qp(rdev, &change, &qp->has_shaper);
	/* Firmware may have the new path even if it didn't say so. */
	if (gid && (!err || bnxt_re_cmd_unsure(err)))
		qp_set_gid(qp, gid);
	else if (gid)
		bnxt_re_gid_put(rdev, gid);
	if (err && change.attr.qp_state != IB_QPS_ERR)
		return err;
	/*
	 * Consumers can't cope with a failed modify to ERR, so it always succeeds. They then free
	 * their buffers, so ask firmware a second time, and halt the adapter if a peer could still
	 * reach those.
	 */
	if (err)
		err = bnxt_re_fw_modify_qp(rdev, &change, &qp->has_shaper);
	if (err && bnxt_re_qp_exposes_memory(qp))
		bnxt_re_halt(rdev, "firmware won't stop a kernel consumer's QP");

	commit_change(qp, &change);
	if (rdev->qp_stats && bnxt_re_is_step(&change, IB_QPS_RESET, IB_QPS_INIT))
		bnxt_re_qp_stats_rejoin(qp);
	if (change.attr.qp_state == IB_QPS_ERR)
		qp_enter_error(qp, !err && !was_in_error);
	return 0;
}

/* Moves a QP to ERR on the driver's own initiative, and raises IB_EVENT_QP_FATAL. */
static void qp_stop(struct bnxt_re_qp *qp)
{
	static const struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };

	set_bit(BNXT_RE_QP_DO_FATAL_EVENT, &qp->todo);
	qp_modify_locked(qp, &error, IB_QP_STATE);
}

int bnxt_re_qp_change(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	int err;

	guard(mutex)(&qp->modify_lock);
	err = qp_modify_locked(qp, attr, mask);
	/* If firmware took no RNR timer in the step to RTS, set it with a second modify. */
	if (!err && (mask & IB_QP_MIN_RNR_TIMER) && qp->attr.min_rnr_timer != attr->min_rnr_timer)
		err = qp_modify_locked(qp, attr, IB_QP_STATE | IB_QP_MIN_RNR_TIMER);
	if (!bnxt_re_cmd_unsure(err) || qp_known_state(qp) == IB_QPS_RESET ||
	    (mask == IB_QP_STATE && attr->qp_state == qp_known_state(qp)))
		return err;

	/* The modify timed out but may yet take effect, so the QP's state is unknown: stop it. */
	qp_stop(qp);
	return err;
}

/* Repeats one step of a datagram QP's way from RESET to RTS, in firmware alone. */
int bnxt_re_qp_replay(struct bnxt_re_qp *qp, enum ib_qp_state to)
{
	static const struct {
		enum ib_qp_state from;
		int mask;
	} steps[] = {
		[IB_QPS_RESET] = { IB_QPS_ERR },
		[IB_QPS_INIT] = { IB_QPS_RESET, IB_QP_PKEY_INDEX | IB_QP_QKEY },
		[IB_QPS_RTR] = { IB_QPS_INIT },
		[IB_QPS_RTS] = { IB_QPS_RTR, IB_QP_SQ_PSN },
	};
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	struct bnxt_re_modify_params change;

	guard(mutex)(&qp->modify_lock);
	/* To the driver it is a QP in RTS that has failed, until it is reopened. */
	qp->attr.qp_state = IB_QPS_RTS;
	begin_change(qp, steps[to].from, &change);
	change.mask = IB_QP_STATE | steps[to].mask;
	change.attr.qp_state = to;
	find_source_gid(rdev, qp, &change);
	apply_firmware_defaults(rdev, qp, &change);
	return bnxt_re_fw_modify_qp(rdev, &change, &qp->has_shaper);
}

static bool qp_stop_if_asked(struct bnxt_re_qp *qp)
{
	guard(mutex)(&qp->modify_lock);
	if (!test_and_clear_bit(BNXT_RE_QP_DO_STOP, &qp->todo))
		return false;
	qp_stop(qp);
	return true;
}

/*
 * Sends the modifies that the fast path needs but can't sleep for. It stops a QP whose RQ is out of
 * step with the chip (see bnxt_re_qp_abort()), or keeps a datagram QP on P4 from stalling.
 */
void bnxt_re_qp_modify_work(struct work_struct *work)
{
	struct bnxt_re_qp *qp = container_of(work, struct bnxt_re_qp, modify_work);
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS };

	if (qp_stop_if_asked(qp) || bnxt_re_qp_state(qp) != IB_QPS_RTS)
		return;
	/* P4 stalls a busy datagram QP unless it gets this modify that changes nothing. */
	if (bnxt_re_qp_change(qp, &attr, IB_QP_STATE))
		bnxt_re_p4_retry_stall_modify(qp);
}

/* Only the state and the PSNs move by themselves; the rest is as it was set. */
int bnxt_re_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibqp->device);
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err;

	guard(mutex)(&qp->modify_lock);
	*attr = qp->attr;
	err = bnxt_re_fw_query_qp(rdev, ibqp->qp_num, attr);
	if (err && !bnxt_re_dev_dead(rdev))
		return err;

	if (err || qp_known_state(qp) == IB_QPS_ERR)
		attr->qp_state = IB_QPS_ERR;
	attr->cur_qp_state = attr->qp_state;
	attr->port_num = BNXT_RE_PORT;
	attr->ah_attr.type = RDMA_AH_ATTR_TYPE_ROCE;

	*init = (struct ib_qp_init_attr) {
		.qp_context = ibqp->qp_context,
		.qp_type = ibqp->qp_type,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->request_flags & BNXT_RE_REQ_SIGNAL ? IB_SIGNAL_ALL_WR :
									IB_SIGNAL_REQ_WR,
	};
	return 0;
}
