// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping QP1 in service. Any peer can fail it, with a datagram that is too long, and
 * the MAD layer never recovers. So a work item takes it through RESET and back to RTS.
 * To the MAD layer, and to the connections that it manages, a few datagrams get lost.
 */
#include <linux/etherdevice.h>
#include <linux/iopoll.h>

#include "gsi.h"
#include "p4/gsi.h"
#include "qplib_fp/fastpath.h"

/* The tries at a repair before the device is restarted. They are 1, 2 and 4 s apart. */
#define MAX_TRIES		4
#define FLUSH_POLL_US		(2 * USEC_PER_MSEC)
#define FLUSH_TIMEOUT_US	(3 * USEC_PER_SEC)

/*
 * Once this is true, the upkeep sends no more commands: the core destroys QP1 with its locks held,
 * and would have to wait for them.
 */
static bool leaving_or_dead(struct bnxt_re_dev *rdev)
{
	return bnxt_re_dev_leaving(rdev) || bnxt_re_dev_dead(rdev);
}

static bool qp1_has_failed(const struct bnxt_re_qp *qp1)
{
	return READ_ONCE(qp1->failed) || (qp1->gsi && READ_ONCE(qp1->gsi->relay.failed));
}

/* Only frames to the port's present MAC address loop back, so the relay has to follow it. */
static bool relay_has_old_mac(struct bnxt_re_dev *rdev)
{
	const struct bnxt_re_gsi *gsi = rdev->qp1->gsi;

	return gsi && !ether_addr_equal_unaligned(gsi->ah->attr.roce.dmac, rdev->netdev->dev_addr);
}

static int replay_step(struct bnxt_re_dev *rdev, struct bnxt_re_qp *qp, enum ib_qp_state state)
{
	return leaving_or_dead(rdev) ? -ENODEV : bnxt_re_qp_replay(qp, state);
}

static int qp1_replay_step(struct bnxt_re_dev *rdev, enum ib_qp_state state)
{
	struct bnxt_re_gsi *gsi = rdev->qp1->gsi;

	return replay_step(rdev, rdev->qp1, state) ?: gsi ? replay_step(rdev, &gsi->relay,
									state) : 0;
}

static int qp1_await_reopen(struct bnxt_re_dev *rdev)
{
	bool done;

	return read_poll_timeout(bnxt_re_qp1_reopen, done, done || leaving_or_dead(rdev),
				 FLUSH_POLL_US, FLUSH_TIMEOUT_US, false, rdev->qp1);
}

/*
 * Lets QP1's held sends be flushed. That is done even if firmware hasn't stopped QP1, because the
 * MAD layer can't close a port until every send has completed.
 */
static void qp1_release_sends(struct bnxt_re_qp *qp1)
{
	if (!READ_ONCE(qp1->sends_held))
		return;
	WRITE_ONCE(qp1->sends_held, false);
	bnxt_re_qp_fail(qp1);
}

/* Every try starts from RESET, so it doesn't matter how far the last one got. */
static int qp1_repair(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_qp *qp1 = rdev->qp1;
	int err;

	bnxt_re_qp_abort(qp1);
	if (qp1->gsi)
		bnxt_re_qp_fail(&qp1->gsi->relay);
	rdev->qp1_dscp = 0;

	err = qp1_replay_step(rdev, IB_QPS_RESET) ?: bnxt_re_qp1_requeue(qp1);
	qp1_release_sends(qp1);
	if (!err && relay_has_old_mac(rdev) && !leaving_or_dead(rdev))
		err = bnxt_re_relay_renew_ah(qp1);
	return err ?: qp1_replay_step(rdev, IB_QPS_INIT) ?: qp1_replay_step(rdev, IB_QPS_RTR) ?:
	       qp1_replay_step(rdev, IB_QPS_RTS) ?: qp1_await_reopen(rdev);
}

static int qp1_update_dscp(struct bnxt_re_dev *rdev)
{
	u8 dscp = READ_ONCE(rdev->port_dscp);
	int err;

	if (rdev->caps.raw_gsi || rdev->qp1_dscp == dscp || leaving_or_dead(rdev))
		return 0;
	err = bnxt_re_fw_set_qp_dscp(rdev, rdev->qp1->ibqp.qp_num, &rdev->qp1->layout, dscp);
	if (!err)
		rdev->qp1_dscp = dscp;
	return err;
}

/*
 * Schedules another try. After the last, a QP1 that is @out_of_service has the device restarted. A
 * wrong DSCP alone doesn't justify that, as a restart ends every connection.
 */
static void qp1_retry_or_give_up(struct bnxt_re_dev *rdev, bool out_of_service)
{
	if (++rdev->qp1_failures < MAX_TRIES) {
		mod_delayed_work(system_long_wq, &rdev->qp1_upkeep, HZ << (rdev->qp1_failures - 1));
		return;
	}
	rdev->qp1_failures = 0;
	if (!out_of_service)
		return;
	/* The restart may be postponed, so keep trying meanwhile. */
	mod_delayed_work(system_long_wq, &rdev->qp1_upkeep, HZ << MAX_TRIES);
	bnxt_re_set_trouble(rdev, BNXT_RE_TROUBLE_QP1);
}

void bnxt_re_gsi_upkeep(struct work_struct *work)
{
	struct bnxt_re_dev *rdev = container_of(work, struct bnxt_re_dev, qp1_upkeep.work);
	int err = 0;

	guard(mutex)(&rdev->qp1_lock);
	if (!rdev->qp1_started)
		return;
	if (leaving_or_dead(rdev)) {
		qp1_release_sends(rdev->qp1);
		return;
	}
	if (qp1_has_failed(rdev->qp1) || relay_has_old_mac(rdev)) {
		err = qp1_repair(rdev);
		if (!err)
			dev_info_ratelimited(rdev->dev, "RoCE: QP1 has been restarted\n");
	}
	if (!err)
		bnxt_re_clear_trouble(rdev, BNXT_RE_TROUBLE_QP1);
	if (!err && !qp1_update_dscp(rdev))
		rdev->qp1_failures = 0;
	else if (!leaving_or_dead(rdev))
		qp1_retry_or_give_up(rdev, err != 0);
}

/*
 * Fails QP1 on a device that is being removed without interrupts. The driver then completes each
 * send in software, so that the MAD layer doesn't wait for the chip.
 */
void bnxt_re_gsi_give_up(struct bnxt_re_dev *rdev)
{
	guard(mutex)(&rdev->qp1_lock);
	if (rdev->qp1_started)
		bnxt_re_qp_fail(rdev->qp1);
}

static bool tos_was_written(struct bnxt_re_func *func)
{
	guard(mutex)(&func->settings_lock);
	return le32_to_cpu(func->cc_settings.base.mask) & (BNXT_RE_CC_DSCP | BNXT_RE_CC_ECN);
}

/* P4's QP1 keeps each address handle's traffic class until the port has been given one. */
static bool qp1_follows_port(struct bnxt_re_dev *rdev)
{
	return bnxt_re_owns_cc(&rdev->caps) || READ_ONCE(rdev->port_dscp) ||
	       tos_was_written(rdev->func);
}

/* Learns the port's DSCP, which may be older than this driver, and gives it to QP1. */
void bnxt_re_gsi_read_dscp(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cc_info_tlv info;
	bool follows;

	if (leaving_or_dead(rdev) || bnxt_re_fw_query_cc(rdev, &info))
		return;
	WRITE_ONCE(rdev->port_dscp, FIELD_GET(BNXT_RE_TOS_DSCP, info.base.tos));
	follows = qp1_follows_port(rdev);

	guard(mutex)(&rdev->qp1_lock);
	/* On P4 the driver writes QP1's IP headers, so it needs the whole TOS byte. */
	if (rdev->caps.raw_gsi) {
		rdev->port_tos = follows ? info.base.tos : -1;
		if (rdev->qp1)
			WRITE_ONCE(rdev->qp1->gsi->tos, rdev->port_tos);
	} else if (rdev->qp1_started && qp1_update_dscp(rdev)) {
		bnxt_re_gsi_check(rdev);
	}
}

/* DCB can move RoCE to another DSCP, and connection management has to move with it. */
void bnxt_re_gsi_follow_dscp(struct bnxt_re_dev *rdev)
{
	if (qp1_follows_port(rdev))
		bnxt_re_gsi_read_dscp(rdev);
}
