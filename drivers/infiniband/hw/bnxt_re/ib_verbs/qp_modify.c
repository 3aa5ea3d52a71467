// SPDX-License-Identifier: GPL-2.0
/* Changing and querying a QP. Nothing changes in software until firmware agrees. */
#include <linux/if_vlan.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_mad.h>

#include "qplib_fp/p4.h"
#include "trace.h"
#include "verbs.h"

#define MAX_TIMER	31
#define MAX_RETRIES	7

#define PATH_BITS	(BNXT_RE_MOD_DGID | BNXT_RE_MOD_FLOW_LABEL | BNXT_RE_MOD_SGID | \
			 BNXT_RE_MOD_HOP_LIMIT | BNXT_RE_MOD_TRAFFIC_CLASS | BNXT_RE_MOD_DMAC)

#define AT(member)	offsetof(struct ib_qp_attr, member)
#define SIZE(member)	sizeof_field(struct ib_qp_attr, member)

/* Everything that a modify can set, and that a query gives back */
static const struct {
	int ib_bit;
	u32 fw_bits;
	u16 offset;
	u16 size;
} attributes[] = {
	{ IB_QP_STATE, BNXT_RE_MOD_STATE, AT(qp_state), SIZE(qp_state) },
	{ IB_QP_ACCESS_FLAGS, BNXT_RE_MOD_ACCESS, AT(qp_access_flags), SIZE(qp_access_flags) },
	{ IB_QP_PKEY_INDEX, BNXT_RE_MOD_PKEY, AT(pkey_index), SIZE(pkey_index) },
	{ IB_QP_QKEY, BNXT_RE_MOD_QKEY, AT(qkey), SIZE(qkey) },
	{ IB_QP_AV, PATH_BITS | BNXT_RE_MOD_VLAN, AT(ah_attr), SIZE(ah_attr) },
	{ IB_QP_PATH_MTU, BNXT_RE_MOD_MTU, AT(path_mtu), SIZE(path_mtu) },
	{ IB_QP_TIMEOUT, BNXT_RE_MOD_TIMEOUT, AT(timeout), SIZE(timeout) },
	{ IB_QP_RETRY_CNT, BNXT_RE_MOD_RETRIES, AT(retry_cnt), SIZE(retry_cnt) },
	{ IB_QP_RNR_RETRY, BNXT_RE_MOD_RNR_RETRIES, AT(rnr_retry), SIZE(rnr_retry) },
	{ IB_QP_MIN_RNR_TIMER, BNXT_RE_MOD_RNR_TIMER, AT(min_rnr_timer), SIZE(min_rnr_timer) },
	{ IB_QP_RQ_PSN, BNXT_RE_MOD_RQ_PSN, AT(rq_psn), SIZE(rq_psn) },
	{ IB_QP_SQ_PSN, BNXT_RE_MOD_SQ_PSN, AT(sq_psn), SIZE(sq_psn) },
	{ IB_QP_MAX_QP_RD_ATOMIC, BNXT_RE_MOD_READS_OUT, AT(max_rd_atomic), SIZE(max_rd_atomic) },
	{ IB_QP_MAX_DEST_RD_ATOMIC, BNXT_RE_MOD_READS_IN,
	  AT(max_dest_rd_atomic), SIZE(max_dest_rd_atomic) },
	{ IB_QP_DEST_QPN, BNXT_RE_MOD_DEST_QP, AT(dest_qp_num), SIZE(dest_qp_num) },
	{ IB_QP_RATE_LIMIT, 0, AT(rate_limit), SIZE(rate_limit) },
};

/* A modify in the making */
struct change {
	struct ib_qp_attr attr;		/* all of them, as they will be */
	enum ib_qp_state from;
	enum bnxt_re_network network;
	int mask;
	u32 fw_mask;
	u16 sgid;
	struct bnxt_re_gid *gid;	/* of a new path; holds a reference */
};

/* We flush a kernel QP after any error. What is left of a user's, firmware knows best. */
static enum ib_qp_state known_state(const struct bnxt_re_qp *qp)
{
	return qp->user ? qp->attr.qp_state : bnxt_re_qp_state(qp);
}

static bool is_step(const struct change *change, enum ib_qp_state from, enum ib_qp_state to)
{
	return change->from == from && change->attr.qp_state == to;
}

static void merge(struct change *change, const struct ib_qp_attr *attr)
{
	for (int i = 0; i < ARRAY_SIZE(attributes); i++) {
		if (!(change->mask & attributes[i].ib_bit))
			continue;
		memcpy((void *)&change->attr + attributes[i].offset,
		       (const void *)attr + attributes[i].offset, attributes[i].size);
		change->fw_mask |= attributes[i].fw_bits;
	}
}

static int check_rate(const struct bnxt_re_caps *caps, const struct bnxt_re_qp *qp,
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

static int check(struct bnxt_re_dev *rdev, const struct bnxt_re_qp *qp, const struct change *change)
{
	const struct ib_qp_attr *attr = &change->attr;
	const struct bnxt_re_caps *caps = &rdev->hw.caps;

	if ((u32)attr->qp_state > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(change->from, attr->qp_state, qp->ibqp.qp_type,
				change->mask & ~IB_QP_RATE_LIMIT))
		return -EINVAL;
	/* Firmware has no event to say that a send queue has drained. */
	if (attr->qp_state == IB_QPS_SQD)
		return -EOPNOTSUPP;
	/* A key that firmware has yet to revoke would work again through this QP. */
	if (!qp->user && is_step(change, IB_QPS_RESET, IB_QPS_INIT) &&
	    bnxt_re_leftovers_have_number(&rdev->rcfw, BNXT_RE_NUMBER_EXPOSED_PD,
					  to_bnxt_re_pd(qp->ibqp.pd)->id))
		return -EBUSY;
	if (attr->pkey_index || attr->max_dest_rd_atomic > caps->max_reads ||
	    attr->dest_qp_num > BNXT_RE_QPN_MASK)
		return -EINVAL;
	if (attr->timeout > MAX_TIMER || attr->min_rnr_timer > MAX_TIMER ||
	    attr->retry_cnt > MAX_RETRIES || attr->rnr_retry > MAX_RETRIES)
		return -EINVAL;
	if ((change->mask & IB_QP_PATH_MTU) &&
	    (attr->path_mtu < IB_MTU_256 ||
	     attr->path_mtu > iboe_get_mtu(READ_ONCE(rdev->netdev->mtu))))
		return -EINVAL;
	return change->mask & IB_QP_RATE_LIMIT ? check_rate(caps, qp, attr) : 0;
}

static int find_source(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, struct change *change)
{
	const struct ib_gid_attr *sgid = change->attr.ah_attr.grh.sgid_attr;

	/* The reference is the core's, and a query must not hand it out. */
	change->attr.ah_attr.grh.sgid_attr = NULL;
	if (!(change->mask & IB_QP_AV)) {
		if (is_step(change, IB_QPS_INIT, IB_QPS_RTR))
			change->sgid = qp->gid ? qp->gid->id : bnxt_re_default_gid_id(rdev);
		return 0;
	}

	change->gid = bnxt_re_gid_get(sgid);
	if (!change->gid)
		return -EINVAL;
	change->sgid = change->gid->id;
	change->network = bnxt_re_gid_network(sgid);
	/* Firmware with several lossless queues picks RoCE's only for a QP that names no class. */
	if (rdev->hw.caps.lossless_queues &&
	    !FIELD_GET(BNXT_RE_TOS_DSCP, change->attr.ah_attr.grh.traffic_class))
		change->fw_mask &= ~BNXT_RE_MOD_TRAFFIC_CLASS;
	return 0;
}

static void set_source(struct bnxt_re_qp *qp, struct bnxt_re_gid *gid)
{
	bnxt_re_gid_put(to_bnxt_re_dev(qp->ibqp.device), qp->gid);
	qp->gid = gid;
}

/* Firmware insists on some attributes in the two steps to RTS, and rejects others. */
static void apply_step_rules(struct bnxt_re_dev *rdev, const struct bnxt_re_qp *qp,
			     struct change *change, struct bnxt_re_cmd_hdr *hdr)
{
	bool to_rtr = is_step(change, IB_QPS_INIT, IB_QPS_RTR), rc = qp->type == BNXT_RE_QP_RC;

	if (to_rtr) {
		if (!(change->mask & IB_QP_PATH_MTU))
			change->attr.path_mtu = iboe_get_mtu(READ_ONCE(rdev->netdev->mtu)) ?:
						IB_MTU_256;
		change->mask |= IB_QP_PATH_MTU;
		change->fw_mask |= BNXT_RE_MOD_MTU | BNXT_RE_MOD_SGID;
	} else if (is_step(change, IB_QPS_RTR, IB_QPS_RTS)) {
		/* Of those it rejects here, this is the only one that verbs allow. */
		change->fw_mask &= ~BNXT_RE_MOD_RNR_TIMER;
		if (!rdev->hw.caps.fast_modify || !rdev->hw.caps.rnr_timer_at_rts)
			change->attr.min_rnr_timer = qp->attr.min_rnr_timer;
	} else {
		return;
	}
	if (!rdev->hw.caps.fast_modify)
		return;

	/* With this promised at start-up, firmware forgets what it was told in INIT. */
	hdr->arg = qp->type;
	if (rc)
		change->fw_mask |= BNXT_RE_MOD_ACCESS;
	else if (qp->type == BNXT_RE_QP_UD || qp->type == BNXT_RE_QP_GSI)
		change->fw_mask |= BNXT_RE_MOD_QKEY;
	if (to_rtr)
		change->fw_mask |= BNXT_RE_MOD_PKEY;
	if (to_rtr && rc && qp->srq)
		hdr->flags = cpu_to_le16(BNXT_RE_MODIFY_USES_SRQ);
	if (!to_rtr && rc && rdev->hw.caps.rnr_timer_at_rts)
		change->fw_mask |= BNXT_RE_MOD_RNR_TIMER;
}

static u8 qp_access(const struct bnxt_re_caps *caps, int access)
{
	/* Without local write, an RC QP can't receive. */
	u8 bits = bnxt_re_access(access & IB_ACCESS_REMOTE_ATOMIC) | BNXT_RE_ACCESS_LOCAL_WRITE;

	if (access & IB_ACCESS_REMOTE_READ)
		bits |= caps->qp_access_swapped ? BNXT_RE_P5_QP_REMOTE_READ :
						  BNXT_RE_ACCESS_REMOTE_READ;
	if (access & IB_ACCESS_REMOTE_WRITE)
		bits |= caps->qp_access_swapped ? BNXT_RE_P5_QP_REMOTE_WRITE :
						  BNXT_RE_ACCESS_REMOTE_WRITE;
	return bits;
}

static void encode_address(const struct change *change, struct bnxt_re_cmd_modify_qp *cmd)
{
	const struct rdma_ah_attr *ah = &change->attr.ah_attr;

	memcpy(cmd->path.dgid, ah->grh.dgid.raw, sizeof(cmd->path.dgid));
	memcpy(cmd->path.dmac, ah->roce.dmac, sizeof(cmd->path.dmac));
	cmd->path.flow_label = cpu_to_le32(ah->grh.flow_label & BNXT_RE_AH_FLOW_LABEL);
	cmd->path.hop_limit = ah->grh.hop_limit;
	/* A QP takes the DSCP alone, where an address handle takes the whole byte. */
	cmd->path.traffic_class = FIELD_GET(BNXT_RE_TOS_DSCP, ah->grh.traffic_class);
	cmd->vlan_tci = le16_encode_bits(change->gid->vlan & VLAN_VID_MASK, VLAN_VID_MASK) |
			le16_encode_bits(ah->sl & 7, VLAN_PRIO_MASK);
}

/* @value if firmware is to look at that field, or else 0 */
static u32 when(const struct change *change, u32 fw_bit, u32 value)
{
	return change->fw_mask & fw_bit ? value : 0;
}

static void encode(const struct bnxt_re_caps *caps, const struct change *c,
		   struct bnxt_re_cmd_modify_qp *cmd)
{
	const struct ib_qp_attr *attr = &c->attr;
	struct bnxt_re_qp_path *path = &cmd->path;

	cmd->mask = cpu_to_le32(c->fw_mask);
	cmd->state = FIELD_PREP(BNXT_RE_STATE_NETWORK, c->network) |
		     when(c, BNXT_RE_MOD_STATE, attr->qp_state);
	cmd->access = when(c, BNXT_RE_MOD_ACCESS, qp_access(caps, attr->qp_access_flags));
	cmd->pkey = cpu_to_le16(when(c, BNXT_RE_MOD_PKEY, IB_DEFAULT_PKEY_FULL));
	cmd->qkey = cpu_to_le32(when(c, BNXT_RE_MOD_QKEY, attr->qkey));

	path->sgid = cpu_to_le16(c->sgid);
	path->mtu = when(c, BNXT_RE_MOD_MTU,
			 FIELD_PREP(BNXT_RE_PATH_MTU, attr->path_mtu - IB_MTU_256));
	path->timeout = when(c, BNXT_RE_MOD_TIMEOUT, attr->timeout);
	path->retries = when(c, BNXT_RE_MOD_RETRIES, attr->retry_cnt);
	path->rnr_retries = when(c, BNXT_RE_MOD_RNR_RETRIES, attr->rnr_retry);
	path->rnr_timer = when(c, BNXT_RE_MOD_RNR_TIMER, attr->min_rnr_timer);
	path->rq_psn = cpu_to_le32(when(c, BNXT_RE_MOD_RQ_PSN, attr->rq_psn));
	path->sq_psn = cpu_to_le32(when(c, BNXT_RE_MOD_SQ_PSN, attr->sq_psn));
	path->dest_qp = cpu_to_le32(when(c, BNXT_RE_MOD_DEST_QP, attr->dest_qp_num));
	/* Firmware rejects a depth of 0. */
	path->orrq_entries = when(c, BNXT_RE_MOD_READS_OUT,
				  bnxt_re_orrq_entries(attr->max_rd_atomic ?: 1));
	path->irrq_entries = when(c, BNXT_RE_MOD_READS_IN,
				  bnxt_re_irrq_entries(attr->max_dest_rd_atomic ?: 1));

	if (c->mask & IB_QP_AV)
		encode_address(c, cmd);
	if (c->mask & IB_QP_RATE_LIMIT) {
		cmd->mask2 = cpu_to_le32(BNXT_RE_MOD2_RATE_LIMIT);
		cmd->rate_limit = cpu_to_le32(attr->rate_limit);
	}
}

/* Adds what every modify carries, whatever its mask says. */
static int send(struct bnxt_re_qp *qp, struct bnxt_re_cmd_modify_qp *cmd)
{
	const struct bnxt_re_qp_layout *layout = &qp->layout;
	struct bnxt_re_call call = BNXT_RE_CALL(*cmd);
	int err;

	cmd->hdr.opcode = BNXT_RE_OP_MODIFY_QP;
	cmd->id = cpu_to_le32(qp->ibqp.qp_num);
	cmd->path.sq_slots = cpu_to_le32(layout->sq.slots);
	cmd->path.sq_sges = cpu_to_le16(layout->sq.max_sge);
	cmd->path.rq_slots = cpu_to_le32(layout->rq.slots);
	cmd->path.rq_sges = cpu_to_le16(layout->rq.max_sge);
	cmd->path.inline_bytes = cpu_to_le32(layout->max_inline);
	err = bnxt_re_exec(&to_bnxt_re_dev(qp->ibqp.device)->rcfw, &call);
	if (!err && (cmd->mask2 & cpu_to_le32(BNXT_RE_MOD2_RATE_LIMIT)))
		qp->has_shaper = call.reply.shaper & BNXT_RE_SHAPER_FOUND;
	return err;
}

static void enter_error(struct bnxt_re_qp *qp, bool firmware_will_report)
{
	/* A drain with an SRQ waits for this event, so it has to come from somewhere. */
	if (!firmware_will_report)
		set_bit(BNXT_RE_QP_DO_LAST_WQE_EVENT, &qp->todo);
	bnxt_re_qp_fail(qp);
	bnxt_re_qp_flush(qp, false);
}

static void commit(struct bnxt_re_qp *qp, const struct change *change)
{
	if (change->from != change->attr.qp_state)
		trace_bnxt_re_qp_state(&qp->ibqp, change->from, change->attr.qp_state);
	qp->network = change->network;
	if (change->attr.qp_state == IB_QPS_RESET) {
		bnxt_re_qp_rewind(qp);
		qp->has_shaper = false;
		/* Other types have a GID for life, or none. */
		if (qp->type == BNXT_RE_QP_RC)
			set_source(qp, NULL);
		qp->attr = (struct ib_qp_attr) { .cap = change->attr.cap };
		return;
	}
	qp->attr = change->attr;
	if (!qp->user && change->attr.qp_state != IB_QPS_ERR)
		bnxt_re_qp_open(qp, &change->attr, change->mask);
}

static int modify(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	struct bnxt_re_cmd_modify_qp cmd = {};
	struct change change = { .mask = mask };
	bool was_in_error;
	int err;

	lockdep_assert_held(&qp->modify_lock);
	was_in_error = bnxt_re_qp_state(qp) == IB_QPS_ERR;
	change.from = known_state(qp);
	change.network = qp->network;
	change.attr = qp->attr;
	change.attr.qp_state = change.from;
	merge(&change, attr);
	/* A connection manager passes on the peer's figure, so this one is lowered, not refused. */
	change.attr.max_rd_atomic = min_t(u32, change.attr.max_rd_atomic, rdev->hw.caps.max_reads);
	err = check(rdev, qp, &change) ?: find_source(rdev, qp, &change);
	if (err)
		return err;

	apply_step_rules(rdev, qp, &change, &cmd.hdr);
	encode(&rdev->hw.caps, &change, &cmd);
	err = send(qp, &cmd);
	/* Firmware may have the new path even if it didn't say so. */
	if (change.gid && (!err || bnxt_re_cmd_unsure(err)))
		set_source(qp, change.gid);
	else if (change.gid)
		bnxt_re_gid_put(rdev, change.gid);
	if (err && change.attr.qp_state != IB_QPS_ERR)
		return err;
	/*
	 * Consumers can't cope with failing to stop a QP, so that always works. They
	 * then free their buffers, which makes it worth asking twice.
	 */
	if (err)
		err = send(qp, &cmd);
	if (err && bnxt_re_qp_exposes_memory(qp))
		bnxt_re_halt(rdev, "firmware won't stop a kernel consumer's QP");

	commit(qp, &change);
	if (change.attr.qp_state == IB_QPS_ERR)
		enter_error(qp, !err && !was_in_error);
	return 0;
}

/* Stops a QP whose consumer hasn't asked for that, and says so. */
static void stop(struct bnxt_re_qp *qp)
{
	static const struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };

	set_bit(BNXT_RE_QP_DO_FATAL_EVENT, &qp->todo);
	modify(qp, &error, IB_QP_STATE);
}

int bnxt_re_qp_modify(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	int err;

	guard(mutex)(&qp->modify_lock);
	err = modify(qp, attr, mask);
	/* What firmware doesn't take on the way to RTS, it takes once it is there. */
	if (!err && (mask & IB_QP_MIN_RNR_TIMER) && qp->attr.min_rnr_timer != attr->min_rnr_timer)
		err = modify(qp, attr, IB_QP_STATE | IB_QP_MIN_RNR_TIMER);
	if (!bnxt_re_cmd_unsure(err) || known_state(qp) == IB_QPS_RESET ||
	    (mask == IB_QP_STATE && attr->qp_state == known_state(qp)))
		return err;

	/* Firmware may yet carry it out, and no command takes that back. */
	stop(qp);
	return err;
}

int bnxt_re_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);

	if ((mask & ~(IB_QP_ATTR_STANDARD_BITS | IB_QP_RATE_LIMIT)) || (mask & IB_QP_ALT_PATH))
		return -EOPNOTSUPP;
	if (ibqp->qp_type == IB_QPT_GSI)
		return bnxt_re_gsi_modify(qp, attr, mask);
	return ib_no_udata_io(udata) ?: bnxt_re_qp_modify(qp, attr, mask);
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
	struct change change = { .from = steps[to].from, .mask = IB_QP_STATE | steps[to].mask };
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	struct bnxt_re_cmd_modify_qp cmd = {};

	guard(mutex)(&qp->modify_lock);
	/* To the driver it is a QP in RTS that has failed, until it is reopened. */
	qp->attr.qp_state = IB_QPS_RTS;
	change.attr = qp->attr;
	merge(&change, &qp->attr);
	change.attr.qp_state = to;
	find_source(rdev, qp, &change);
	apply_step_rules(rdev, qp, &change, &cmd.hdr);
	encode(&rdev->hw.caps, &change, &cmd);
	return send(qp, &cmd);
}

static bool stop_if_asked(struct bnxt_re_qp *qp)
{
	guard(mutex)(&qp->modify_lock);
	if (!test_and_clear_bit(BNXT_RE_QP_DO_STOP, &qp->todo))
		return false;
	stop(qp);
	return true;
}

/* Ends or prevents a stall: of an RQ that is out of step with the chip, or of an SQ on P4. */
void bnxt_re_qp_stall_work(struct work_struct *work)
{
	struct bnxt_re_qp *qp = container_of(work, struct bnxt_re_qp, stall_work);
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS };

	if (stop_if_asked(qp) || bnxt_re_qp_state(qp) != IB_QPS_RTS)
		return;
	/* P4 stalls a busy datagram QP unless it gets this modify that changes nothing. */
	if (bnxt_re_qp_modify(qp, &attr, IB_QP_STATE))
		bnxt_re_p4_rewatch_stall(qp);
}

int bnxt_re_qp_set_dscp(struct bnxt_re_qp *qp, u8 dscp)
{
	struct bnxt_re_cmd_modify_qp cmd = {
		.mask = cpu_to_le32(BNXT_RE_MOD_DSCP),
		.path.tos = FIELD_PREP(BNXT_RE_TOS_DSCP, dscp),
	};

	return send(qp, &cmd);
}

/* Only the state and the PSNs move by themselves; the rest is as it was set. */
int bnxt_re_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init)
{
	struct bnxt_re_rcfw *rcfw = &to_bnxt_re_dev(ibqp->device)->rcfw;
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	struct bnxt_re_qp_info info;
	int err;

	guard(mutex)(&qp->modify_lock);
	err = bnxt_re_query_id(rcfw, BNXT_RE_OP_QUERY_QP, ibqp->qp_num, &info, sizeof(info));
	if (err && !bnxt_re_rcfw_dead(rcfw))
		return err;

	*attr = qp->attr;
	attr->qp_state = IB_QPS_ERR;
	if (!err) {
		if (known_state(qp) != IB_QPS_ERR)
			attr->qp_state = min_t(u8, info.state & BNXT_RE_STATE, IB_QPS_ERR);
		attr->rq_psn = le32_to_cpu(info.path.rq_psn) & BNXT_RE_PSN_MASK;
		attr->sq_psn = le32_to_cpu(info.path.sq_psn) & BNXT_RE_PSN_MASK;
	}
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
