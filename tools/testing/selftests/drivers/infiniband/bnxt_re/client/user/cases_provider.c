// SPDX-License-Identifier: GPL-2.0
/* What our provider promises of the ordinary verbs: its refusals, limits, doorbells and locks. */

#include <pthread.h>

#include "user.h"

#define THREADS			3
#define THREAD_REQUESTS		400
#define STALL_WQES		0x400000
#define STALL_CHAIN		2048

/* The stock provider has no thread domains. */
bool has_our_provider(void)
{
	struct ibv_td *td = ibv_alloc_td(near.pd->context, &(struct ibv_td_init_attr){});

	return td && !ibv_dealloc_td(td);
}

void need_our_provider(void)
{
	if (!has_our_provider())
		skip("needs our provider; see 'make provider'");
}

/* The request must be refused in the middle of a chain, and the one before it must work. */
static void expect_refusal(struct end *end, struct ibv_send_wr wr)
{
	struct ibv_send_wr good = { .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED };
	u64 receive = post_recv(end->peer, take(end->peer->buffer, GRH_SIZE));
	struct ibv_send_wr after, *bad = NULL;
	struct buffer *theirs = end->peer->buffer;

	good.wr.ud.ah = end->ah;
	good.wr.ud.remote_qpn = end->peer->qp->qp_num;
	good.wr.ud.remote_qkey = QKEY;
	after = good;
	good.wr_id = next_id();
	good.next = &wr;
	wr.next = &after;
	require_eq(ibv_post_send(end->qp, &good, &bad), EINVAL);
	require(bad == &wr, "bad_wr is not the request with opcode %d", wr.opcode);
	expect_completion(end->send_cq, good.wr_id, IB_WC_SUCCESS);
	expect_completion(end->peer->recv_cq, receive, IB_WC_SUCCESS);
	if (end->setup.ud)
		accept_changes(theirs, theirs->addr, theirs->size);
	transfer_one(end, IB_WR_SEND, 10);
}

#define refused(end, ...)	expect_refusal(end, (struct ibv_send_wr){ __VA_ARGS__ })

static void test_refused_sends(void)
{
	static const int unknown[] = { IBV_WR_TSO, IBV_WR_DRIVER1, 14, 15, 32, 34, -1 };
	struct ibv_sge sg[MAX_SGES] = {}, huge[2] = { { .length = 1U << 31 }, { .length = 1 } };
	struct end *rc, *ud;
	int i;

	need_our_provider();
	rc = pair(.inline_size = 32);
	ud = pair(.ud = true);
	for (i = 0; i < ARRAY_SIZE(unknown); i++)
		refused(rc, .opcode = unknown[i]);
	refused(rc, .opcode = IBV_WR_SEND, .sg_list = sg, .num_sge = rc->cap.max_send_sge + 1);
	refused(rc, .opcode = IBV_WR_SEND, .sg_list = sg, .num_sge = -1);
	refused(rc, .opcode = IBV_WR_RDMA_WRITE, .sg_list = huge, .num_sge = 2);
	refused(rc, .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD, .sg_list = sg, .num_sge = 2);
	refused(rc, .opcode = IBV_WR_ATOMIC_CMP_AND_SWP);
	refused(rc, .opcode = IBV_WR_ATOMIC_CMP_AND_SWP, .num_sge = 1,
		.sg_list = &(struct ibv_sge){ rc->buffer->addr, 4, rc->buffer->lkey });
	/* There is no window that it could be for. */
	refused(rc, .opcode = IBV_WR_LOCAL_INV, .invalidate_rkey = rc->buffer->rkey);
	if (near.attr.atomic_cap == IBV_ATOMIC_NONE)
		refused(rc, .opcode = IBV_WR_ATOMIC_CMP_AND_SWP, .sg_list = sg, .num_sge = 1);

	sg[0] = take(rc->buffer, rc->cap.max_inline_data);
	sg[1] = take(rc->buffer, 1);
	refused(rc, .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_INLINE, .sg_list = sg,
		.num_sge = 2);
	/* A sum that wraps must not pass for a small one. */
	sg[1].length = -sg[0].length;
	refused(rc, .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_INLINE, .sg_list = sg,
		.num_sge = 2);

	refused(ud, .opcode = IBV_WR_SEND);
	refused(ud, .opcode = IBV_WR_RDMA_WRITE, .wr.ud.ah = ud->ah);
	refused(ud, .opcode = IBV_WR_SEND_WITH_INV, .wr.ud.ah = ud->ah);
	refused(ud, .opcode = IBV_WR_LOCAL_INV);
}

static void test_refused_states(void)
{
	struct ibv_recv_wr receive = {}, *bad_receive = NULL;
	struct ibv_send_wr send = {}, *bad_send = NULL;
	struct ibv_sge sg[MAX_SGES] = {};
	struct end *end;

	need_our_provider();
	end = pair_create(&(struct setup){ .srq = srq_new(&far, 4, 1) });
	require_eq(ibv_post_recv(end->qp, &receive, &bad_receive), EINVAL);
	require_eq(ibv_post_send(end->qp, &send, &bad_send), EINVAL);
	require(bad_receive == &receive && bad_send == &send, "bad_wr was not set");
	end_init(end);
	require_eq(ibv_post_send(end->qp, &send, &bad_send), EINVAL);

	pair_connect(end);
	require_eq(ibv_post_recv(end->peer->qp, &receive, &bad_receive), EINVAL);
	receive = (struct ibv_recv_wr){ .sg_list = sg, .num_sge = end->cap.max_recv_sge + 1 };
	require_eq(ibv_post_recv(end->qp, &receive, &bad_receive), EINVAL);
	require_eq(ibv_post_srq_recv(end->peer->srq, &receive, &bad_receive), EINVAL);
	transfer_one(end, IB_WR_SEND, 10);
	transfer_one(end->peer, IB_WR_SEND, 10);
}

/* Each queue takes just what it was granted, and all of that fits a CQ of the same size. */
static void test_granted_depths(void)
{
	const int depth = 37;
	struct ibv_recv_wr receive = {};
	struct request extra;
	struct batch *batch;
	int round, accepted;
	struct end *end;

	need_our_provider();
	end = pair(.depth = depth, .cq = { cq_new(&near, depth, 0), cq_new(&far, depth, 0) });
	require_eq(end->cap.max_send_wr, depth);
	require_eq(end->peer->recv_cq->cq->cqe, depth);
	for (round = 0; round < 4; round++) {
		/* This leaves the most CQEs consumed that the adapter has not been told of. */
		transfer(end, &(struct op){ .opcode = IB_WR_SEND }, 1);
		batch_start(batch = batch_of(end, IB_WR_SEND, 10, depth - 2));
		batch_finish(batch);

		batch = batch_of(end, IB_WR_SEND, 10, depth);
		batch_post_receives(batch);
		require_eq(try_recv(end->peer, &receive), -ENOMEM);
		batch_post_sends(batch);
		extra = plain_request(end, IB_WR_RDMA_WRITE, 8);
		require_eq(try_send(end, &extra, 1, &accepted), -ENOMEM);
		batch_finish(batch);
	}
}

static void test_all_limits_at_once(void)
{
	const int depth = near.attr.max_qp_wr, chain = 256;
	struct op ops[2] = { { .opcode = IB_WR_SEND, .flags = IB_SEND_INLINE } };
	struct request *requests;
	int posted, i, accepted;
	struct end *end;

	need_our_provider();
	end = pair(.depth = depth, .sges = near.max_sge, .inline_size = 16 * near.max_sge,
		   .cq = { cq_new(&near, 64, 0), cq_new(&far, 64, 0) });
	ops[0].length = end->cap.max_inline_data;
	ops[0].sges = near.max_sge;
	ops[1] = (struct op){ .opcode = IB_WR_SEND, .length = 1000, .sges = near.max_sge };
	require_eq(ops[0].length, 16 * near.max_sge);
	transfer(end, ops, ARRAY_SIZE(ops));

	/* The largest ring of variable-size WQEs is the one whose slots can barely be numbered. */
	if (near.chip != CHIP_P7)
		return;
	requests = zalloc(chain * sizeof(*requests));
	requests[0] = plain_request(end, IB_WR_RDMA_WRITE, 0);
	requests[0].flags = 0;
	requests[0].num_sge = near.max_sge;
	for (i = 0; i < near.max_sge; i++)
		requests[0].sg[i] = requests[0].sg[0];
	for (i = 1; i < chain; i++)
		requests[i] = requests[0];
	for (posted = 0; posted < depth - 1; posted += i) {
		i = min(chain, depth - 1 - posted);
		post_send(end, requests, i);
	}
	requests[0].flags = IB_SEND_SIGNALED;
	require_eq(try_send(end, requests, 2, &accepted), -ENOMEM);
	require_eq(accepted, 1);
	expect_completion(end->send_cq, requests[0].id, IB_WC_SUCCESS);
	transfer(end, ops, ARRAY_SIZE(ops));
}

/* A ring of variable-size WQEs has room for the SGE that an empty receive needs. */
static void test_no_sges(void)
{
	struct end *end;

	need_our_provider();
	end = end_prepare(&near, &(struct setup){}, 0);
	end->peer = end_prepare(&far, &(struct setup){}, 1);
	end->peer->peer = end;
	end->cap.max_send_sge = 0;
	end->peer->cap.max_recv_sge = 0;
	must(qp_create(end, IB_QPT_RC));
	must(qp_create(end->peer, IB_QPT_RC));
	pair_connect(end);
	for (int round = 0; round < 3; round++) {
		struct batch *batch = batch_of(end, IB_WR_SEND, 0, end->setup.depth);

		batch_start(batch);
		batch_finish(batch);
	}
}

static void test_no_doorbell_in_init(void)
{
	struct batch *batch;
	struct end *end;
	s64 doorbells;

	need_our_provider();
	need_model();
	end = pair_create(&(struct setup){});
	end_init(end);
	end_init(end->peer);
	batch = batch_of(end, IB_WR_SEND, 100, 3);
	doorbells = model_stat(&far, "doorbells");
	batch_post_receives(batch);
	require_eq(model_stat(&far, "doorbells"), doorbells);
	end_connect(end->peer);
	require_eq(model_stat(&far, "doorbells"), doorbells + 1);
	end_connect(end);
	batch_post_sends(batch);
	batch_finish(batch);
}

/* Lone inline requests are pushed where the function can, through several laps of the ring. */
static void test_push(void)
{
	struct op op = { .opcode = IB_WR_RDMA_WRITE, .flags = IB_SEND_INLINE };
	const int count = 400;
	struct end *end;
	s64 pushes;

	need_our_provider();
	need_model();
	end = pair(.depth = 2, .inline_size = INLINE_SIZE, .buffer_size = 4 * KIB);
	pushes = model_stat(&near, "push_doorbells");
	for (int i = 0; i < count; i++) {
		op.length = i % (INLINE_SIZE + 1);
		transfer(end, &op, 1);
	}
	pushes = model_stat(&near, "push_doorbells") - pushes;
	if (near.chip == CHIP_P4 || shell("echo ${RIG_VF:-0}"))
		require_eq(pushes, 0);
	else
		require(pushes > count - 10 && pushes < count, "%lld requests were pushed", pushes);
}

static void empty_fifo(void *unused)
{
	shell("nicctl %s fifo 0", near.job->device);
}

/* A full doorbell FIFO holds posts up, but not for ever. */
static void test_full_fifo(void)
{
	struct end *end;
	u64 start;

	need_our_provider();
	need_model();
	if (!model_stat(&near, "fifo_depth"))
		skip("the device offers no doorbell pacing");
	end = pair(.depth = 1000);
	defer(empty_fifo, NULL);
	shell("nicctl %s fifo full", near.job->device);
	/* At rest, about one doorbell in 500 looks at the FIFO. */
	for (int i = 0; i < 1000; i++) {
		start = now_ms();
		post_recv(end, take(end->buffer, 8));
		if (now_ms() - start >= 1000 && model_stat(&near, "fifo_reads") > 100)
			return;
	}
	fail("no doorbell waited for the FIFO");
}

static void test_reset_after_wrap(void)
{
	struct end *end;

	need_our_provider();
	end = pair(.depth = 11, .buffer_size = 4 * KIB);
	for (int round = 0; round < 3; round++) {
		transfer_mix(end, 220, 100);
		set_state(end, IB_QPS_RESET);
		set_state(end->peer, IB_QPS_RESET);
		end->setup.psn += 1000;
		pair_connect(end);
	}
	transfer_mix(end, 11, 100);
}

static struct batch *leave_receives(struct end *end, int count)
{
	struct batch *batch = batch_of(end, IB_WR_SEND, 100, count);

	batch_start(batch);
	batch_check_sends(batch);
	return batch;
}

static void test_refused_resize(void)
{
	struct batch *batch;
	struct end *end;
	struct cq *cq;

	need_our_provider();
	cq = cq_new(&far, 16, 0);
	end = pair(.cq[1] = cq);
	batch = leave_receives(end, 5);
	require_eq(ibv_resize_cq(cq->cq, 4), EINVAL);
	require_eq(ibv_resize_cq(cq->cq, 0), EINVAL);
	require_eq(ibv_resize_cq(cq->cq, -1), EINVAL);
	require_eq(ibv_resize_cq(cq->cq, far.attr.max_cqe + 1), EINVAL);
	if (job.model) {
		shell("nicctl %s cmd RESIZE_CQ fail", far.job->device);
		require(ibv_resize_cq(cq->cq, 100) > 0, "firmware's refusal was not passed on");
	}
	require_eq(cq->cq->cqe, 16);
	batch_check_receives(batch);
	transfer_mix(end, 66, 100);
	must(ibv_resize_cq(cq->cq, 16));
	transfer_mix(end, 66, 100);
}

/* Completions outlast several resizes in order, unless their QP goes meanwhile. */
static void test_resize_with_backlog(void)
{
	struct batch *first, *second;
	struct end *end, *doomed;
	struct cq *cq;

	need_our_provider();
	cq = cq_new(&far, 16, 0);
	end = pair(.cq[1] = cq);
	doomed = pair(.cq[1] = cq);
	first = leave_receives(end, 3);
	leave_receives(doomed, 2);
	must(ibv_resize_cq(cq->cq, 40));
	second = leave_receives(end, 4);
	must(ibv_resize_cq(cq->cq, 11));
	release(doomed->peer);
	batch_check_receives(first);
	batch_check_receives(second);
	transfer_mix(end, 66, 100);
}

struct poster {
	pthread_t thread;
	struct end *end;
	struct request request;
	int err;
};

static int completions[THREADS], completed;

static void *post_and_poll(void *data)
{
	struct poster *poster = data;
	struct ibv_send_wr wr = {
		.wr_id = poster->request.id,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { poster->request.remote_addr, poster->request.rkey },
	}, *bad;
	u64 deadline = now_ms() + job.patience_ms;
	int left = THREAD_REQUESTS;
	struct ibv_wc wc;

	while (__atomic_load_n(&completed, __ATOMIC_RELAXED) < THREADS * THREAD_REQUESTS) {
		if (left && !ibv_post_send(poster->end->qp, &wr, &bad))
			left--;
		if (ibv_poll_cq(poster->end->send_cq->cq, 1, &wc) == 1) {
			poster->err |= wc.status || wc.wr_id >= THREADS;
			__atomic_add_fetch(&completions[wc.wr_id % THREADS], 1, __ATOMIC_RELAXED);
			__atomic_add_fetch(&completed, 1, __ATOMIC_RELAXED);
		} else if (now_ms() > deadline) {
			break;
		}
	}
	return NULL;
}

static void test_shared_by_threads(void)
{
	struct poster posters[THREADS];
	struct end *end;
	int i;

	need_our_provider();
	end = pair(.depth = 64);
	for (i = 0; i < THREADS; i++) {
		posters[i] = (struct poster){
			.end = end,
			.request = plain_request(end, IB_WR_RDMA_WRITE, 0),
		};
		posters[i].request.id = i;
		must(pthread_create(&posters[i].thread, NULL, post_and_poll, &posters[i]));
	}
	for (i = 0; i < THREADS; i++)
		must(pthread_join(posters[i].thread, NULL));
	for (i = 0; i < THREADS; i++) {
		require_eq(posters[i].err, 0);
		require_eq(completions[i], THREAD_REQUESTS);
	}
	transfer_mix(end, 11, 100);
}

/* An ordinary region's key can't be invalidated. The request must get as far as learning so. */
static void test_invalidate_region(void)
{
	struct request request;
	struct end *end;

	need_our_provider();
	end = pair();
	request = plain_request(end, IBV_WR_SEND_WITH_INV, 0);
	request.imm = be32toh(end->peer->buffer->rkey);
	post_recv(end->peer, take(end->peer->buffer, 8));
	run_request(end, &request, IB_WC_REM_ACCESS_ERR);
}

static void test_datagram_stall(void)
{
	struct request *chain;
	struct end *end;
	int i;

	need_our_provider();
	if (near.chip != CHIP_P4)
		skip("only BCM574xx has this erratum");
	end = pair(.ud = true, .depth = STALL_CHAIN);
	/* One refusal must not be the end of the QP. */
	if (job.model)
		shell("nicctl %s cmd MODIFY_QP fail", near.job->device);
	chain = zalloc(STALL_CHAIN * sizeof(*chain));
	for (i = 0; i < STALL_CHAIN; i++)
		chain[i] = (struct request){ .opcode = IB_WR_SEND, .qkey = QKEY + 1 };
	chain[STALL_CHAIN - 1].flags = IB_SEND_SIGNALED;
	for (i = 0; i <= STALL_WQES; i += STALL_CHAIN) {
		post_send(end, chain, STALL_CHAIN);
		expect_completion(end->send_cq, 0, IB_WC_SUCCESS);
	}
	transfer_one(end, IB_WR_SEND, 100);
}

const struct test_case provider_cases[] = {
	BY_NAME(refused_sends),
	BY_NAME(refused_states),
	BY_NAME(granted_depths),
	BY_NAME(all_limits_at_once),
	BY_NAME(no_sges),
	BY_NAME(no_doorbell_in_init),
	BY_NAME(push),
	BY_NAME(full_fifo),
	BY_NAME(reset_after_wrap),
	BY_NAME(refused_resize),
	BY_NAME(resize_with_backlog),
	BY_NAME(shared_by_threads),
	BY_NAME(invalidate_region),
	BY_NAME(datagram_stall),
	{}
};
