// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Learning of the failures that no CQE reports.
 *
 * The kernel announces each one with an asynchronous event, and we see those that the program
 * reads. For a program that only polls, a CQ that stays empty makes us look for unread events.
 * They aren't ours to take, so we then ask the kernel what has happened.
 */
#include <poll.h>

#include "failure.h"
#include "qp.h"

/* The context's lock must be held. */
static void fail_device(struct bnxt_re_context *ctx)
{
	struct bnxt_re_qp *qp;

	ctx->dead = true;
	list_for_each(&ctx->qps, qp, node)
		bnxt_re_qp_fail(qp);
}

/* Returns IBV_QPS_UNKNOWN if the kernel can't tell. The QP's state lock must be held. */
static enum ibv_qp_state ask_state(struct bnxt_re_qp *qp)
{
	struct ibv_qp_init_attr init;
	struct ibv_query_qp cmd;
	struct ibv_qp_attr attr;

	if (ibv_cmd_query_qp(&qp->verbs.qp, &attr, IBV_QP_STATE, &init, &cmd, sizeof(cmd)))
		return IBV_QPS_UNKNOWN;
	return attr.qp_state;
}

/* An event may be read after its QP has been reset, and flushing a live QP would corrupt data. */
static void note_qp_error(struct bnxt_re_qp *qp)
{
	enum ibv_qp_state state;

	pthread_mutex_lock(&qp->state_lock);
	state = qp->was_reset ? ask_state(qp) : IBV_QPS_ERR;
	if (state == IBV_QPS_ERR)
		bnxt_re_qp_fail(qp);
	pthread_mutex_unlock(&qp->state_lock);
}

void bnxt_re_note_event(struct ibv_context *ibctx, struct ibv_async_event *event)
{
	struct bnxt_re_context *ctx = to_context(ibctx);

	switch (event->event_type) {
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
	case IBV_EVENT_QP_LAST_WQE_REACHED:
		note_qp_error(to_qp(event->element.qp));
		break;
	case IBV_EVENT_SRQ_LIMIT_REACHED:
		to_srq(event->element.srq)->unarmed_limit = 0;
		break;
	case IBV_EVENT_DEVICE_FATAL:
		pthread_mutex_lock(&ctx->lock);
		fail_device(ctx);
		pthread_mutex_unlock(&ctx->lock);
		break;
	default:
		break;
	}
}

/* Asks about a QP that seems to be in use. Returns false once one has proved to be. */
static bool check_qp(struct bnxt_re_qp *qp)
{
	enum bnxt_re_wq_mode mode = bnxt_re_wq_mode(&qp->rq);
	bool failed;

	/* Our caller may hold a CQ's lock, for which a modify may be waiting. */
	if (mode == BNXT_RE_WQ_CLOSED || mode == BNXT_RE_WQ_FAILED ||
	    pthread_mutex_trylock(&qp->state_lock))
		return true;
	failed = ask_state(qp) == IBV_QPS_ERR;
	if (failed)
		bnxt_re_qp_fail(qp);
	pthread_mutex_unlock(&qp->state_lock);
	return failed;
}

/* Each question is a firmware command, so stop at a healthy QP, and go on from there next time. */
static void check_qps(struct bnxt_re_context *ctx)
{
	struct bnxt_re_qp *last = list_tail(&ctx->qps, struct bnxt_re_qp, node), *qp;

	if (!last)
		return;
	do {
		qp = list_pop(&ctx->qps, struct bnxt_re_qp, node);
		list_add_tail(&ctx->qps, &qp->node);
	} while (check_qp(qp) && qp != last);
}

static bool has_unread_events(const struct bnxt_re_context *ctx)
{
	struct pollfd events = { .fd = ctx->verbs.context.async_fd, .events = POLLIN };

	return poll(&events, 1, 0) > 0;
}

/* The kernel answers every command for a removed device with EIO. This one needs no firmware. */
static bool is_removed(struct bnxt_re_context *ctx)
{
	struct ibv_device_attr attr;

	return ibv_query_device(&ctx->verbs.context, &attr) == EIO;
}

/* Only an SRQ's flush needs to know this. Our driver refuses every query on a dead device. */
static bool srq_says_dead(struct bnxt_re_context *ctx)
{
	struct ibv_srq_attr attr;
	struct bnxt_re_qp *qp;

	list_for_each(&ctx->qps, qp, node)
		if (qp->srq && bnxt_re_wq_mode(&qp->rq) == BNXT_RE_WQ_FAILED)
			return ibv_query_srq(&qp->srq->verbs, &attr) == ENODEV;
	return false;
}

/* For a poll whose CQ has long been empty. It waits for no lock, and may hold its CQ's. */
void bnxt_re_check_health(struct bnxt_re_context *ctx, u64 now_ns)
{
	int cancel_state;

	if (ctx->dead || pthread_mutex_trylock(&ctx->lock))
		return;
	/* A thread that is cancelled in a system call here would leave locks held. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (now_ns >= ctx->checked_ns + BNXT_RE_CHECK_NS) {
		ctx->checked_ns = now_ns;
		if (has_unread_events(ctx)) {
			if (bnxt_re_pacing_says_dead(ctx) || is_removed(ctx) || srq_says_dead(ctx))
				fail_device(ctx);
			else
				check_qps(ctx);
		}
	}
	pthread_mutex_unlock(&ctx->lock);
	pthread_setcancelstate(cancel_state, NULL);
}
