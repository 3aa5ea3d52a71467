// SPDX-License-Identifier: GPL-2.0
/* Our provider flushes what a failed QP or a dead device has left, to a program that only polls. */

#include <unistd.h>

#include "user.h"

#define LEFT	3

/* Sends that wait for ever for a receive, and receives that nothing is sent to */
struct leftovers {
	struct end *end;
	u64 sends[LEFT];
	u64 receives[LEFT];
};

static struct leftovers leave_requests(struct end *end)
{
	struct leftovers left = { .end = end };

	for (int i = 0; i < LEFT; i++) {
		struct request request = plain_request(end, IB_WR_SEND, 8);

		request.flags = i % 2 ? IB_SEND_SIGNALED : 0;
		post_send(end, &request, 1);
		left.sends[i] = request.id;
		left.receives[i] = post_recv(end, take(end->buffer, 8));
	}
	return left;
}

static void expect_flushes(struct end *end, struct cq *cq, const u64 *ids, int count)
{
	for (int i = 0; i < count; i++)
		require_eq(expect_completion(cq, ids[i], IB_WC_WR_FLUSH_ERR).qp_num,
			   end->qp->qp_num);
	expect_empty(cq);
}

/* So is a request that is posted afterwards. */
static void expect_all_flushed(const struct leftovers *left, bool receives)
{
	struct end *end = left->end;
	struct request marker = plain_request(end, IB_WR_SEND, 0);
	u64 id;

	expect_flushes(end, end->send_cq, left->sends, LEFT);
	run_request(end, &marker, IB_WC_WR_FLUSH_ERR);
	expect_flushes(end, end->recv_cq, left->receives, receives ? LEFT : 0);
	if (receives) {
		id = post_recv(end, take(end->buffer, 8));
		expect_flushes(end, end->recv_cq, &id, 1);
	}
}

/* Returns an end on the near side that has an SRQ. */
static struct end *near_end_with_srq(void)
{
	struct setup setup = { .srq = srq_new(&near, 16, 1) };
	struct end *end = end_prepare(&near, &setup, 1);

	end->peer = end_prepare(&far, &setup, 0);
	end->peer->peer = end;
	must(qp_create(end, IB_QPT_RC));
	must(qp_create(end->peer, IB_QPT_RC));
	pair_connect(end);
	return end;
}

static void send_terminal_cqes(int on)
{
	if (job.model)
		shell("nicctl %s set srq_terminal %d", near.job->device, on);
}

static void restore_terminal_cqes(void *unused)
{
	send_terminal_cqes(0);
}

static void test_flush_after_modify(void)
{
	struct leftovers left;

	need_our_provider();
	left = leave_requests(pair());
	set_state(left.end, IB_QPS_ERR);
	expect_all_flushed(&left, true);

	/* An SRQ keeps its requests for its other QPs. */
	defer(restore_terminal_cqes, NULL);
	for (int terminal = 0; terminal < 2; terminal++) {
		send_terminal_cqes(terminal);
		left = leave_requests(near_end_with_srq());
		set_state(left.end, IB_QPS_ERR);
		expect_all_flushed(&left, false);
	}
}

static void fail_by_peer(struct end *end)
{
	struct request request = plain_request(end->peer, IB_WR_RDMA_WRITE, 8);

	request.rkey ^= 0x80;
	run_request(end->peer, &request, IB_WC_REM_ACCESS_ERR);
}

static void test_flush_after_peer(void)
{
	struct leftovers left;
	struct request marker;
	struct end *end;

	need_our_provider();
	left = leave_requests(pair());
	fail_by_peer(left.end);
	expect_all_flushed(&left, true);

	/* Without a terminal CQE, only an event that nobody reads says that this QP has failed. */
	defer(restore_terminal_cqes, NULL);
	for (int terminal = 0; terminal < 2; terminal++) {
		send_terminal_cqes(terminal);
		end = near_end_with_srq();
		fail_by_peer(end);
		marker = plain_request(end, IB_WR_SEND, 0);
		run_request(end, &marker, IB_WC_WR_FLUSH_ERR);
		expect_event(&near, IB_EVENT_QP_ACCESS_ERR, end->qp);
		expect_empty(end->recv_cq);
	}
}

/* What had completed before the failure is reported as such, and before the flushes. */
static void test_flush_after_completions(void)
{
	struct batch *batch;
	struct end *end;
	u64 id;

	need_our_provider();
	end = pair();
	batch = batch_of(end, IB_WR_SEND, 100, 7);
	batch_start(batch);
	id = post_recv(end->peer, take(end->peer->buffer, 8));
	batch_check_sends(batch);
	set_state(end->peer, IB_QPS_ERR);
	batch_check_receives(batch);
	expect_flushes(end->peer, end->peer->recv_cq, &id, 1);
}

static void test_flush_beside_traffic(void)
{
	struct end *busy, *failed;
	struct ibv_wc wc;
	struct cq *cq;
	u64 id;

	need_our_provider();
	cq = cq_new(&far, 32, 0);
	busy = pair(.cq[1] = cq);
	failed = pair(.cq[1] = cq)->peer;
	id = post_recv(failed, take(failed->buffer, 8));
	for (int round = 0; round < 8; round++) {
		struct batch *batch = batch_of(busy, IB_WR_SEND, 0, 2);

		batch_start(batch);
		batch_check_sends(batch);
		if (!round)
			set_state(failed, IB_QPS_ERR);
		/* Two come in for each that is taken, so the ring is never empty. */
		require_eq(ibv_poll_cq(cq->cq, 1, &wc), 1);
		if (wc.status) {
			require_eq(wc.wr_id, id);
			require(round >= 2, "the flush overtook earlier completions");
			return;
		}
	}
	fail("the flush never came");
}

/* An error event that is read late must not fail the QP's next connection. */
static void test_stale_event(void)
{
	struct batch *batch;
	struct end *end;

	need_our_provider();
	end = pair();
	fail_by_peer(end);
	settle();
	set_state(end, IB_QPS_RESET);
	set_state(end->peer, IB_QPS_RESET);
	pair_connect(end);
	batch = batch_of(end->peer, IB_WR_SEND, 100, 2);
	batch_post_receives(batch);
	expect_event(&near, IB_EVENT_QP_ACCESS_ERR, end->qp);
	expect_empty(end->recv_cq);
	batch_post_sends(batch);
	batch_finish(batch);
}

static void poll_for_ms(struct cq *cq, u64 ms)
{
	for (u64 until = now_ms() + ms; now_ms() < until; usleep(1000))
		expect_empty(cq);
}

/* Idle polls cost firmware nothing, or a command a second once an event has been left unread. */
static void test_idle_polls(void)
{
	struct end *end, *other;
	s64 queries;
	u64 start;

	need_our_provider();
	need_model();
	end = pair();
	other = pair();
	queries = model_stat(&near, "cmd_QUERY_QP");
	poll_for_ms(end->recv_cq, 2500);
	require_eq(model_stat(&near, "cmd_QUERY_QP"), queries);

	start = now_ms();
	fail_by_peer(other);
	poll_for_ms(end->recv_cq, 2500);
	queries = model_stat(&near, "cmd_QUERY_QP") - queries;
	require(queries <= 2 + (now_ms() - start) / 1000, "%lld queries", queries);
	transfer_mix(end, 11, 100);
}

/* The command $DISTURB kills the near device. Its SRQs, now of no use, are flushed too. */
static void flush_dead_device(bool reads_events)
{
	struct leftovers plain, shared;

	need_our_provider();
	plain = leave_requests(pair());
	shared = leave_requests(near_end_with_srq());
	near.dead = true;
	shell_start("eval \"${DISTURB:?}\"");
	if (reads_events)
		expect_event(&near, IB_EVENT_DEVICE_FATAL, NULL);
	expect_all_flushed(&plain, true);
	expect_all_flushed(&shared, true);
	shell_wait();
}

static void test_flush_dead_device(void)
{
	flush_dead_device(false);
}

static void test_flush_dead_device_by_event(void)
{
	flush_dead_device(true);
}

const struct test_case flush_cases[] = {
	BY_NAME(flush_after_modify),
	BY_NAME(flush_after_peer),
	BY_NAME(flush_after_completions),
	BY_NAME(flush_beside_traffic),
	BY_NAME(stale_event),
	BY_NAME(idle_polls),
	BY_NAME(flush_dead_device),
	BY_NAME(flush_dead_device_by_event),
	{}
};
