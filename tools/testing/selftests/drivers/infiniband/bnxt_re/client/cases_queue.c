// SPDX-License-Identifier: GPL-2.0
/* Queues: their depth, wrapping, notification, reuse and sharing. */

#include "verbs.h"

/* The largest requests there are, so that a ring of variable-size WQEs is full too. */
static struct batch *widest_batch(struct end *end, enum ib_wr_opcode opcode, int count)
{
	struct op *ops = zalloc(count * sizeof(*ops));
	int i;

	for (i = 0; i < count; i++)
		ops[i] = (struct op){ .opcode = opcode, .length = 40, .sges = end->setup.sges };
	return batch_new(end, ops, count);
}

/*
 * Room is freed by polling, so the queue stays full however fast the adapter is. Where a user
 * queue overflows is up to the provider, which keeps some slack.
 */
static void test_full_send_queue(void)
{
	struct end *end = pair(.depth = 256, .sges = near.max_sge);
	int round, accepted, depth = end->cap.max_send_wr;
	struct request extra;
	struct batch *batch;

	if (IN_KERNEL)
		stock_cannot("a kernel SQ accepts more requests than it has room for");
	require(depth >= 256, "the depth was lowered to %d", depth);
	for (round = 0; round < 2; round++) {
		batch = widest_batch(end, IB_WR_RDMA_WRITE, depth);
		batch_start(batch);
		extra = plain_request(end, IB_WR_RDMA_WRITE, 8);
		if (IN_KERNEL)
			require_eq(try_send(end, &extra, 1, &accepted), -ENOMEM);
		batch_finish(batch);
	}
}

static void test_full_receive_queue(void)
{
	struct end *end = pair(.depth = 70, .sges = near.max_sge);
	int round, depth = end->peer->cap.max_recv_wr;
	struct ib_recv_wr extra = {};
	struct batch *batch;

	require(depth >= 70, "the depth was lowered to %d", depth);
	for (round = 0; round < 2; round++) {
		batch = widest_batch(end, IB_WR_SEND, depth);
		batch_post_receives(batch);
		if (IN_KERNEL && !job.stock)
			require_eq(try_recv(end->peer, &extra), -ENOMEM);
		batch_post_sends(batch);
		batch_finish(batch);
	}
}

/* A send ring has 129 spare entries, so even this one wraps only every 140 requests or more. */
static void test_wrap(void)
{
	/* With inline data, the provider refuses an odd number of SGEs at the limit. */
	int sges = IN_KERNEL ? near.max_sge : near.max_sge & ~1;

	transfer_mix(pair(.depth = 11, .sges = sges, .buffer_size = 4 * KIB,
			  .inline_size = IN_KERNEL && job.stock ? 0 : INLINE_SIZE), 1100, 128);
}

static void expect_notifications(struct cq *cq, int count)
{
	wait_for(cq_notifications(cq) >= count, "notification %d did not come", count);
	require_eq(cq_notifications(cq), count);
}

/* One notification for each request to notify, and none without. */
static void test_notify(void)
{
	struct end *end = pair();
	struct cq *cqs[] = { end->send_cq, end->peer->recv_cq };
	struct batch *batch;
	int round, i;

	transfer_one(end, IB_WR_SEND, 10);
	for (round = 1; round <= 6; round++) {
		for (i = 0; i < ARRAY_SIZE(cqs); i++)
			must(ib_req_notify_cq(cqs[i]->cq, IB_CQ_NEXT_COMP));
		batch = batch_of(end, IB_WR_SEND, 100, 1 + round % 3);
		batch_start(batch);
		for (i = 0; i < ARRAY_SIZE(cqs); i++)
			expect_notifications(cqs[i], round);
		batch_finish(batch);
	}
	transfer_one(end, IB_WR_SEND, 10);
	settle();
	for (i = 0; i < ARRAY_SIZE(cqs); i++)
		require_eq(cq_notifications(cqs[i]), 6);
}

static void test_notify_solicited(void)
{
	struct op solicited = { .opcode = IB_WR_SEND, .length = 10, .flags = IB_SEND_SOLICITED };
	struct end *end = pair();
	struct cq *cq = end->peer->recv_cq;

	must(ib_req_notify_cq(cq->cq, IB_CQ_SOLICITED));
	transfer_one(end, IB_WR_SEND, 10);
	settle();
	require_eq(cq_notifications(cq), 0);
	transfer(end, &solicited, 1);
	expect_notifications(cq, 1);
}

/* No wake-up is lost to the destruction of another CQ on the same vector. */
static void test_notify_beside_destroy(void)
{
	struct end *end = pair();
	struct cq *cq = end->peer->recv_cq, *other;
	struct batch *batch;
	int round;

	stock_cannot("destroying a CQ can swallow the notifications of others");
	for (round = 1; round <= 20; round++) {
		other = cq_new(&far, 4, 0);
		must(ib_req_notify_cq(other->cq, IB_CQ_NEXT_COMP));
		must(ib_req_notify_cq(cq->cq, IB_CQ_NEXT_COMP));
		batch = batch_of(end, IB_WR_SEND, 100, 1);
		batch_start(batch);
		release(other);
		expect_notifications(cq, round);
		batch_finish(batch);
	}
}

static void test_comp_vectors(void)
{
	s64 ring, previous = -1;
	struct end *end;
	struct cq *cq;
	int vector;

	stock_cannot("comp_vector is ignored");
	for (vector = 0; vector < far.vectors; vector++) {
		cq = cq_new(&far, 32, vector);
		if (job.model) {
			ring = model_stat(&far, "last_cq_nq");
			require(ring != previous, "vector %d shares the ring of the last", vector);
			cq_new(&far, 32, vector);
			require_eq(model_stat(&far, "last_cq_nq"), ring);
			previous = ring;
		}
		end = pair(.cq[1] = cq);
		must(ib_req_notify_cq(cq->cq, IB_CQ_NEXT_COMP));
		transfer_one(end, IB_WR_SEND, 10);
		expect_notifications(cq, 1);
	}
}

/* Leave a completion unpolled at each end, and a receive unused. */
static void leave_work_behind(struct end *end)
{
	struct batch *batch = batch_of(end, IB_WR_SEND, 100, 1);
	struct cq *cq = end->send_cq;
	int notified = cq_notifications(cq);

	must(ib_req_notify_cq(cq->cq, IB_CQ_NEXT_COMP));
	batch_start(batch);
	expect_notifications(cq, notified + 1);
	post_recv(end->peer, take(end->peer->buffer, 100));
}

static void test_reset_and_reuse(void)
{
	struct end *end = pair(.buffer_size = 8 * KIB);
	int round;

	if (IN_KERNEL)
		stock_cannot("RESET leaves a kernel QP's shadow ring where it was");
	for (round = 0; round < 3; round++) {
		/* The provider keeps its epochs over a RESET, so its rings must not wrap. */
		transfer_mix(end, IN_KERNEL ? 200 : 5, 300);
		leave_work_behind(end);
		set_state(end, IB_QPS_RESET);
		set_state(end->peer, IB_QPS_RESET);
		expect_empty(end->send_cq);
		expect_empty(end->peer->recv_cq);
		end->setup.psn += 1000;
		pair_connect(end);
	}
	transfer_mix(end, 5, 300);
}

/* A destroyed QP's completions are gone, and those of its neighbours are not. */
static void test_destroy_with_completions(void)
{
	struct cq *cqs[] = { cq_new(&near, 64, 0), cq_new(&far, 64, 0) };
	struct end *doomed = pair(.cq = { cqs[0], cqs[1] });
	struct end *end = pair(.cq = { cqs[0], cqs[1] });
	struct batch *batch;

	leave_work_behind(doomed);
	batch = batch_of(end, IB_WR_SEND, 100, 3);
	batch_start(batch);
	release(doomed->peer);
	release(doomed);
	batch_finish(batch);
	/* These may well get the numbers of the two that are gone. */
	transfer_mix(pair(.cq = { cqs[0], cqs[1] }), 11, 300);
}

static void test_many_qps(void)
{
	struct batch *batches[8];
	int i;

	for (i = 0; i < ARRAY_SIZE(batches); i++)
		batches[i] = batch_of(pair(.buffer_size = 16 * KIB), IB_WR_SEND, 2500, 4);
	for (i = 0; i < ARRAY_SIZE(batches); i++)
		batch_start(batches[i]);
	for (i = 0; i < ARRAY_SIZE(batches); i++) {
		batch_check_sends(batches[i]);
		batch_check_receives(batches[i]);
	}
}

const struct test_case queue_cases[] = {
	CASE(full_send_queue),
	CASE(full_receive_queue),
	CASE(wrap),
	SMOKE(notify),
	CASE(notify_solicited),
	CASE(notify_beside_destroy),
	CASE(comp_vectors),
	CASE(reset_and_reuse),
	CASE(destroy_with_completions),
	CASE(many_qps),
	{}
};
