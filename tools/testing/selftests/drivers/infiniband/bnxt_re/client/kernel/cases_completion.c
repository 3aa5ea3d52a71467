// SPDX-License-Identifier: GPL-2.0
/* What a kernel consumer's CQ tells it, and when. */

#include <linux/delay.h>
#include <rdma/ib_cache.h>

#include "kernel.h"

#define BACKLOG		3

/* When this returns, the peer's CQ has the receive's CQE. */
static void deliver_one(struct end *end)
{
	struct request request = plain_request(end, IB_WR_SEND, 0);

	post_recv(end->peer, take(end->peer->buffer, 0));
	run_request(end, &request, IB_WC_SUCCESS);
}

static struct ib_wc next_completion(struct cq *cq)
{
	struct ib_wc wc;

	wait_for(ib_poll_cq(cq->cq, 1, &wc) == 1, "no completion");
	return wc;
}

/* SMC polls after a call that reports missed events, but doesn't call again. */
static void test_armed_despite_missed(void)
{
	const int flags = IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS;
	struct end *end = pair();
	struct cq *cq = end->peer->recv_cq;

	stock_cannot("it leaves the CQ unarmed when it reports missed events");
	deliver_one(end);
	require(ib_req_notify_cq(cq->cq, flags) >= 0, "the CQ can't be armed");
	next_completion(cq);
	deliver_one(end);
	wait_for(cq_notifications(cq), "the CQ was not armed");
}

/* No CQE stands for a flush, yet whoever arms the CQ after one must learn of it. */
static void test_missed_flush(void)
{
	const int flags = IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS;
	struct end *end = pair();
	struct request request = plain_request(end, IB_WR_SEND, 100);

	stock_cannot("it overlooks waiting flushes when a CQ is armed");
	set_state(end, IB_QPS_ERR);
	expect_empty(end->send_cq);
	post_send(end, &request, 1);
	/* This lets any work item that would notify the consumer find the CQ still unarmed. */
	msleep(100);
	if (!ib_req_notify_cq(end->send_cq->cq, flags))
		wait_for(cq_notifications(end->send_cq), "a waiting flush went unmentioned");
	expect_completion(end->send_cq, request.id, IB_WC_WR_FLUSH_ERR);
}

/* The ring is never empty, and fills each poll. Only what came before the failure may go first. */
static void test_flush_on_busy_cq(void)
{
	struct cq *cq = cq_new(&far, 64, 0);
	struct end *busy = pair(.cq[1] = cq), *failing = pair(.cq[1] = cq);
	struct ib_wc wc;
	u64 id;
	int i;

	stock_cannot("it flushes away completions that came before the failure");
	for (i = 1; i < BACKLOG; i++)
		deliver_one(busy);
	deliver_one(failing);
	id = post_recv(failing->peer, take(failing->peer->buffer, 0));
	set_state(failing->peer, IB_QPS_ERR);
	for (i = 0; i < BACKLOG; i++) {
		deliver_one(busy);
		require_eq(next_completion(cq).status, IB_WC_SUCCESS);
	}
	/* A terminal CQE is in the ring too, and the poll that takes it may go on to the next. */
	for (i = 0; (wc = next_completion(cq)).status == IB_WC_SUCCESS; i++) {
		require(i < BACKLOG, "later completions keep the flush waiting");
		deliver_one(busy);
	}
	require_eq(wc.status, IB_WC_WR_FLUSH_ERR);
	require_eq(wc.wr_id, id);
}

/* The adapter too must have let go of the buffers, and then it acknowledges nothing. */
static void expect_stopped(struct end *end)
{
	struct request request = plain_request(end, IB_WR_RDMA_WRITE, 0);

	expect_event(&far, IB_EVENT_QP_FATAL, end->peer->qp);
	require_eq(get_state(end->peer), IB_QPS_ERR);
	run_request(end, &request, IB_WC_RETRY_EXC_ERR);
}

static u64 spoil_receive(struct end *end, const char *garbage)
{
	u64 id = post_recv(end->peer, take(end->peer->buffer, 100));

	need_model();
	stock_cannot("it trusts a receive's CQE");
	shell("nicctl %s garbage %s 1", far.job->device, garbage);
	return id;
}

static void test_overlong_receive(void)
{
	struct end *end = pair(.timeout = 14);

	expect_completion(end->peer->recv_cq, spoil_receive(end, "overlong"), IB_WC_WR_FLUSH_ERR);
	expect_stopped(end);
}

static void test_overlong_shared_receive(void)
{
	struct end *end = pair(.timeout = 14, .srq = srq_new(&far, 8, 1));

	expect_completion(end->peer->recv_cq, spoil_receive(end, "overlong"), IB_WC_GENERAL_ERR);
	expect_stopped(end);
}

static void test_skipped_receive(void)
{
	struct end *end = pair(.timeout = 14);
	u64 id = spoil_receive(end, "skip");

	deliver_one(end);
	expect_completion(end->peer->recv_cq, id, IB_WC_WR_FLUSH_ERR);
	expect_stopped(end);
}

/* A completion needn't give a datagram's source MAC and network type, but mustn't make them up. */
static void test_ud_header_info(void)
{
	struct end *end = pair(.ud = true);
	struct batch *batch = batch_of(end, IB_WR_SEND, 100, 1);
	const struct ib_sge *grh = batch->receipts->sg;
	struct rdma_ah_attr back;
	struct ib_wc wc;

	batch_start(batch);
	batch_check_sends(batch);
	wc = expect_completion(end->peer->recv_cq, batch->receipts->wr.wr_id, IB_WC_SUCCESS);
	accept_changes(end->peer->buffer, grh->addr, grh->length);

	path_init(&back, end->peer);
	if (wc.wc_flags & IB_WC_WITH_SMAC)
		require(!memcmp(wc.smac, back.roce.dmac, ETH_ALEN), "the source is %pM", wc.smac);
	if (wc.wc_flags & IB_WC_WITH_NETWORK_HDR_TYPE)
		require_eq(wc.network_hdr_type, rdma_gid_attr_network_type(end->ah->sgid_attr));
}

const struct test_case completion_cases[] = {
	CASE(armed_despite_missed),
	CASE(missed_flush),
	CASE(flush_on_busy_cq),
	CASE(ud_header_info),
	BY_NAME(overlong_receive),
	BY_NAME(overlong_shared_receive),
	BY_NAME(skipped_receive),
	{}
};
