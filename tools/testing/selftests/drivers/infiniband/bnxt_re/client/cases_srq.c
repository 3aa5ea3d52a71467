// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. */

#include "verbs.h"

static void test_srq(void)
{
	int sges = far.attr.max_srq_sge;

	transfer_mix(pair(.srq = srq_new(&far, 16, sges), .sges = sges), 110, 1500);
}

static void test_srq_ud(void)
{
	transfer_mix(pair(.ud = true, .srq = srq_new(&far, 16, 2)), 44, 1000);
}

/* Two QPs' completions are polled in the wrong order, so that entries are freed out of turn. */
static void test_srq_shared(void)
{
	struct ib_srq *srq = srq_new(&far, 8, 1);
	struct end *ends[] = { pair(.srq = srq), pair(.srq = srq) };
	struct batch *batches[2];
	int round, i;

	for (round = 0; round < 12; round++) {
		for (i = 0; i < 2; i++) {
			batches[i] = batch_of(ends[i], IB_WR_SEND, 200, 3 + i);
			batch_start(batches[i]);
			batch_check_sends(batches[i]);
		}
		batch_check_receives(batches[1]);
		batch_check_receives(batches[0]);
		verify_memory();
	}
}

static void test_srq_full(void)
{
	struct ib_srq_attr attr = { .max_wr = 20, .max_sge = 1 };
	struct ib_recv_wr extra = {};
	struct batch *batch;
	struct ib_srq *srq;
	struct end *end;
	int round;

	must(srq_create(&far, &attr, &srq));
	require(attr.max_wr >= 20, "the depth was lowered to %d", attr.max_wr);
	end = pair(.srq = srq, .depth = attr.max_wr);
	for (round = 0; round < 2; round++) {
		batch = batch_of(end, IB_WR_SEND, 50, attr.max_wr);
		batch_post_receives(batch);
		if (!job.stock)
			require_eq(try_recv(end->peer, &extra), -ENOMEM);
		batch_post_sends(batch);
		batch_finish(batch);
	}
}

/* One event each time that the limit is armed and then passed, and none before. */
static void test_srq_limit(void)
{
	struct ib_srq *srq = srq_new(&far, 16, 1);
	struct end *end = pair(.srq = srq);
	struct batch *above, *below;
	struct ib_srq_attr attr;
	int round;

	for (round = 1; round <= 5; round++) {
		above = batch_of(end, IB_WR_SEND, 50, 3);
		below = batch_of(end, IB_WR_SEND, 50, 6);
		batch_post_receives(above);
		batch_post_receives(below);
		attr = (struct ib_srq_attr){ .srq_limit = 4 };
		must(ib_modify_srq(srq, &attr, IB_SRQ_LIMIT));
		must(ib_query_srq(srq, &attr));
		require_eq(attr.srq_limit, 4);

		batch_post_sends(above);
		batch_check_sends(above);
		batch_check_receives(above);
		require_eq(count_events(&far, IB_EVENT_SRQ_LIMIT_REACHED, srq), round - 1);
		batch_post_sends(below);
		batch_finish(below);
		wait_for(count_events(&far, IB_EVENT_SRQ_LIMIT_REACHED, srq) == round,
			 "limit event %d did not come", round);
	}
}

/* A failed QP gives up the SRQ without flushing it, and another QP gets its entries. */
static void test_srq_last_wqe(void)
{
	struct ib_srq *srq = srq_new(&far, 16, 1);
	struct end *failing = pair(.srq = srq), *end = pair(.srq = srq);
	struct batch *batch;

	transfer_one(failing, IB_WR_SEND, 100);
	batch = batch_of(end, IB_WR_SEND, 100, 4);
	batch_post_receives(batch);
	set_state(failing->peer, IB_QPS_ERR);
	expect_event(&far, IB_EVENT_QP_LAST_WQE_REACHED, failing->peer->qp);
	expect_empty(failing->peer->recv_cq);
	batch_post_sends(batch);
	batch_finish(batch);
	require_eq(count_events(&far, IB_EVENT_QP_LAST_WQE_REACHED, end->peer->qp), 0);
}

/* A target closes a connection so. The provider flushes only after a terminal CQE. */
static void test_srq_marker(void)
{
	struct end *end = pair(.srq = srq_new(&far, 16, 1)), *peer = end->peer;
	struct request marker = plain_request(peer, IB_WR_SEND, 0);

	transfer_one(end, IB_WR_SEND, 100);
	set_state(peer, IB_QPS_ERR);
	expect_event(&far, IB_EVENT_QP_LAST_WQE_REACHED, peer->qp);
	expect_empty(peer->recv_cq);
	run_request(peer, &marker, IB_WC_WR_FLUSH_ERR);
}

const struct test_case srq_cases[] = {
	SMOKE(srq),
	CASE(srq_ud),
	CASE(srq_shared),
	CASE(srq_full),
	CASE(srq_limit),
	CASE(srq_last_wqe),
	BY_NAME(srq_marker),
	{}
};
