// SPDX-License-Identifier: GPL-2.0
/*
 * Moving a QP between extended statistics contexts.
 *
 * Firmware has no known way to take a QP out of all contexts. So one that is unbound moves to a
 * context that such QPs share, and the one that it leaves can be freed for someone else.
 */
#include "qp_stats.h"
#include "qplib_rcfw/commands.h"
#include "qplib_rcfw/leftover.h"

/* The core also unbinds a QP just before it destroys it, and that needs no move. */
#define LEAVE_DELAY_MS	20

/* A QP in RESET or ERR has nothing to count, and takes only a change of state. */
static bool qp_can_move(const struct bnxt_re_qp *qp)
{
	enum ib_qp_state state = bnxt_re_qp_state(qp);

	return state != IB_QPS_RESET && state != IB_QPS_ERR;
}

static void hold_context(struct bnxt_re_qp *qp, struct bnxt_re_qp_context **slot,
			 struct bnxt_re_qp_context *context)
{
	if (context)
		refcount_inc(&context->users);
	bnxt_re_qp_context_put(to_bnxt_re_dev(qp->ibqp.device), *slot);
	*slot = context;
}

static int send_context_move(struct bnxt_re_qp *qp, struct bnxt_re_qp_context *context)
{
	int err = bnxt_re_fw_set_qp_stats(to_bnxt_re_dev(qp->ibqp.device), qp->ibqp.qp_num,
					  &qp->layout, context->id);

	if (bnxt_re_cmd_unsure(err))
		hold_context(qp, &qp->stats.maybe_in, context);
	if (err)
		return err;
	hold_context(qp, &qp->stats.in, context);
	hold_context(qp, &qp->stats.maybe_in, NULL);
	return 0;
}

static int move_to_context(struct bnxt_re_qp *qp, struct bnxt_re_qp_context *context)
{
	struct bnxt_re_qp_context *doubt = qp->stats.maybe_in;
	int err = 0;

	lockdep_assert_held(&qp->stats.lock);
	/* Settle an unanswered move first, so that the QP can never be in a third context. */
	if (doubt && doubt != context)
		err = send_context_move(qp, doubt);
	return err ?: send_context_move(qp, context);
}

static int move_to_rest_context(struct bnxt_re_qp *qp)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	struct bnxt_re_qp_context *rest = bnxt_re_qp_context_get_rest(rdev);
	int err = PTR_ERR_OR_ZERO(rest);

	if (err)
		return err;
	if (qp->stats.in != rest || qp->stats.maybe_in)
		err = move_to_context(qp, rest);
	bnxt_re_qp_context_put(rdev, rest);
	return err;
}

/* A failure leaves the QP working, and the port's totals right. */
static void move_where_due(struct bnxt_re_qp *qp)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	int err = 0;

	if (qp->stats.bound)
		err = move_to_context(qp, qp->stats.bound);
	else if (qp->stats.in || qp->stats.maybe_in)
		err = move_to_rest_context(qp);
	if (err && qp_can_move(qp) && !bnxt_re_dev_dead(rdev))
		bnxt_re_err(rdev, "QP %u may be in the wrong QP counter, or in none: %pe\n",
			    qp->ibqp.qp_num, ERR_PTR(err));
}

static void leave_context_work(struct work_struct *work)
{
	struct bnxt_re_qp *qp = container_of(work, struct bnxt_re_qp, stats.leave_work.work);

	scoped_guard(mutex, &qp->stats.lock)
		if (!qp->stats.closed && !qp->stats.bound && qp_can_move(qp))
			move_where_due(qp);
	bnxt_re_qp_stats_end_freeing(to_bnxt_re_dev(qp->ibqp.device)->qp_stats);
}

void bnxt_re_qp_stats_open(struct bnxt_re_qp *qp)
{
	mutex_init(&qp->stats.lock);
	INIT_DELAYED_WORK(&qp->stats.leave_work, leave_context_work);
}

/* Has @context count the QP, from now or from when the QP leaves RESET. */
int bnxt_re_qp_stats_bind(struct bnxt_re_qp *qp, struct bnxt_re_qp_context *context)
{
	int err;

	guard(mutex)(&qp->stats.lock);
	if (qp->stats.closed)
		return -ENOENT;
	if (qp->stats.bound)
		return -EBUSY;
	err = qp_can_move(qp) ? move_to_context(qp, context) : 0;
	if (err)
		return err;
	hold_context(qp, &qp->stats.bound, context);
	bnxt_re_qp_context_add_qp(to_bnxt_re_dev(qp->ibqp.device), context);
	return 0;
}

static void drop_binding(struct bnxt_re_qp *qp)
{
	if (qp->stats.bound)
		bnxt_re_qp_context_remove_qp(to_bnxt_re_dev(qp->ibqp.device), qp->stats.bound);
	hold_context(qp, &qp->stats.bound, NULL);
}

/* It can't fail, since the core frees the counter of a QP that it destroys in any case. */
void bnxt_re_qp_stats_unbind(struct bnxt_re_qp *qp)
{
	struct bnxt_re_qp_stats *stats = to_bnxt_re_dev(qp->ibqp.device)->qp_stats;

	guard(mutex)(&qp->stats.lock);
	if (qp->stats.closed)
		return;
	drop_binding(qp);
	atomic_inc(&stats->freeing);
	if (!queue_delayed_work(system_long_wq, &qp->stats.leave_work,
				msecs_to_jiffies(LEAVE_DELAY_MS)))
		bnxt_re_qp_stats_end_freeing(stats);
}

/* Makes up for the moves that were put off in RESET and ERR, and for any that RESET has undone. */
void bnxt_re_qp_stats_rejoin(struct bnxt_re_qp *qp)
{
	guard(mutex)(&qp->stats.lock);
	move_where_due(qp);
}

/* The core lets a bind overlap a destroy. No move may reach the next QP with this number. */
void bnxt_re_qp_stats_close(struct bnxt_re_qp *qp)
{
	scoped_guard(mutex, &qp->stats.lock) {
		qp->stats.closed = true;
		drop_binding(qp);
	}
	if (cancel_delayed_work_sync(&qp->stats.leave_work))
		bnxt_re_qp_stats_end_freeing(to_bnxt_re_dev(qp->ibqp.device)->qp_stats);
}

static void put_context_for_leftover(struct bnxt_re_dev *rdev, void *context)
{
	bnxt_re_qp_context_put(rdev, context);
}

/* Lets go of the QP's contexts, once firmware no longer has the QP. */
void bnxt_re_qp_stats_release(struct bnxt_re_qp *qp, u32 ticket)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);

	if (qp->stats.in)
		bnxt_re_leftover_keep_ref(rdev, ticket, put_context_for_leftover, qp->stats.in);
	if (qp->stats.maybe_in)
		bnxt_re_leftover_keep_ref(rdev, ticket, put_context_for_leftover,
					  qp->stats.maybe_in);
}
