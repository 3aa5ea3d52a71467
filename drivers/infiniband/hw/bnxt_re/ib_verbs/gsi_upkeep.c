// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping QP1 in service. Any peer can fail it, with a datagram that is too long, and
 * the MAD layer never recovers. So a work item takes it through RESET and back to RTS.
 * To the MAD layer, and to the connections that it manages, a few datagrams get lost.
 */
#include <linux/etherdevice.h>
#include <linux/iopoll.h>

#include "qplib_fp/p4.h"
#include "verbs.h"

/* It lets what has arrived be polled first, and spares firmware under a flood of bad datagrams. */
#define CHECK_DELAY_MS		10
/* The pauses between these are 1, 2 and 4 s. */
#define MAX_TRIES		4
#define FLUSH_POLL_US		(2 * USEC_PER_MSEC)
#define FLUSH_TIMEOUT_US	(3 * USEC_PER_SEC)

/* Whoever destroys QP1 holds the core's locks, and waits for the command that is under way. */
static bool is_going(struct bnxt_re_dev *rdev)
{
	return READ_ONCE(rdev->leaving) || bnxt_re_rcfw_dead(&rdev->rcfw);
}

static bool has_failed(const struct bnxt_re_qp *qp1)
{
	return READ_ONCE(qp1->failed) || (qp1->gsi && READ_ONCE(qp1->gsi->relay.failed));
}

/* Only frames to the port's present MAC address loop back, so the relay has to follow it. */
static bool has_old_mac(struct bnxt_re_dev *rdev)
{
	const struct bnxt_re_gsi *gsi = rdev->qp1->gsi;

	return gsi && !ether_addr_equal_unaligned(gsi->ah->attr.roce.dmac, rdev->netdev->dev_addr);
}

static int move(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, enum ib_qp_state state)
{
	return is_going(rdev) ? -ENODEV : bnxt_re_qp_replay(qp, state);
}

static int move_both(struct bnxt_re_dev *rdev, enum ib_qp_state state)
{
	struct bnxt_re_gsi *gsi = rdev->qp1->gsi;

	return move(rdev, rdev->qp1, state) ?: gsi ? move(rdev, &gsi->relay, state) : 0;
}

static int reopen(struct bnxt_re_dev *rdev)
{
	bool done;

	return read_poll_timeout(bnxt_re_qp1_reopen, done, done || is_going(rdev), FLUSH_POLL_US,
				 FLUSH_TIMEOUT_US, false, rdev->qp1);
}

/* Even if firmware hasn't stopped QP1, as the MAD layer can't let go of a port without them. */
static void release_sends(struct bnxt_re_qp *qp1)
{
	if (!READ_ONCE(qp1->sends_held))
		return;
	WRITE_ONCE(qp1->sends_held, false);
	bnxt_re_qp_fail(qp1);
}

/* Every try starts from RESET, so it doesn't matter how far the last one got. */
static int repair(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_qp *qp1 = rdev->qp1;
	int err;

	bnxt_re_qp_abort(qp1);
	if (qp1->gsi)
		bnxt_re_qp_fail(&qp1->gsi->relay);
	rdev->qp1_dscp = 0;

	err = move_both(rdev, IB_QPS_RESET) ?: bnxt_re_qp1_requeue(qp1);
	release_sends(qp1);
	if (!err && has_old_mac(rdev) && !is_going(rdev))
		err = bnxt_re_gsi_renew_ah(qp1);
	return err ?: move_both(rdev, IB_QPS_INIT) ?: move_both(rdev, IB_QPS_RTR) ?:
	       move_both(rdev, IB_QPS_RTS) ?: reopen(rdev);
}

static int update_dscp(struct bnxt_re_dev *rdev)
{
	int err;

	if (rdev->qp1_dscp == rdev->port_dscp || is_going(rdev))
		return 0;
	err = bnxt_re_qp_set_dscp(rdev->qp1, rdev->port_dscp);
	if (!err)
		rdev->qp1_dscp = rdev->port_dscp;
	return err;
}

/* A QP1 that merely has the wrong DSCP isn't worth every connection. */
static void retry_or_give_up(struct bnxt_re_dev *rdev, bool out_of_service)
{
	if (++rdev->qp1_failures < MAX_TRIES) {
		mod_delayed_work(system_long_wq, &rdev->qp1_upkeep, HZ << (rdev->qp1_failures - 1));
		return;
	}
	rdev->qp1_failures = 0;
	if (!out_of_service)
		return;
	/* The restart may be put off, and then it is worth going on. */
	mod_delayed_work(system_long_wq, &rdev->qp1_upkeep, HZ << MAX_TRIES);
	bnxt_re_request_restart(&rdev->hw, "QP1 can't be repaired");
}

void bnxt_re_gsi_upkeep(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = container_of(work, struct bnxt_re_dev, qp1_upkeep.work);
	int err = 0;

	guard(mutex)(&rdev->qp1_lock);
	if (!rdev->qp1_started)
		return;
	if (is_going(rdev)) {
		release_sends(rdev->qp1);
		return;
	}
	if (has_failed(rdev->qp1) || has_old_mac(rdev)) {
		err = repair(rdev);
		if (!err)
			dev_info_ratelimited(rdev->hw.dev, "RoCE: QP1 has been restarted\n");
	}
	if (!err && !update_dscp(rdev))
		rdev->qp1_failures = 0;
	else if (!is_going(rdev))
		retry_or_give_up(rdev, err);
}

/* Has QP1 looked after soon, unless a retry is due anyway. Any context may call it. */
void bnxt_re_gsi_check(struct bnxt_re_dev *rdev)
{
	if (READ_ONCE(rdev->qp1_started))
		queue_delayed_work(system_long_wq, &rdev->qp1_upkeep,
				   msecs_to_jiffies(CHECK_DELAY_MS));
}

/* For a device that is leaving without interrupts. From here on the driver completes each send. */
void bnxt_re_gsi_give_up(struct bnxt_re_dev *rdev)
{
	guard(mutex)(&rdev->qp1_lock);
	if (rdev->qp1_started)
		bnxt_re_qp_fail(rdev->qp1);
}

void bnxt_re_gsi_follow_mac(struct bnxt_re_dev *rdev)
{
	if (rdev->hw.caps.raw_gsi)
		bnxt_re_gsi_check(rdev);
}

/* DCB can move RoCE to another DSCP, and connection management has to move with it. */
void bnxt_re_gsi_follow_dscp(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cc_info_tlv info;

	if (bnxt_re_cc_query(&rdev->rcfw, &info))
		return;

	guard(mutex)(&rdev->qp1_lock);
	/* On P4 we write the headers, ECN bits and all. */
	if (rdev->hw.caps.raw_gsi) {
		rdev->port_tos = info.base.tos;
		if (rdev->qp1)
			WRITE_ONCE(rdev->qp1->gsi->tos, rdev->port_tos);
		return;
	}
	rdev->port_dscp = FIELD_GET(BNXT_RE_TOS_DSCP, info.base.tos);
	if (rdev->qp1_started && update_dscp(rdev))
		bnxt_re_gsi_check(rdev);
}
