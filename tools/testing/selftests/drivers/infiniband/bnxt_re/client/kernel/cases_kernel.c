// SPDX-License-Identifier: GPL-2.0
/* Verbs that only kernel consumers have, and the parts of the fast path that only they reach. */

#include "kernel.h"

/* The number of UD WQEs after which a BCM574xx stalls, unless the driver steps in. */
#define UD_STALL_WQES	0x400000
#define UD_STALL_CHAIN	1000

static struct request invalidation(u32 key)
{
	return (struct request){
		.id = next_id(),
		.opcode = IB_WR_LOCAL_INV,
		.flags = IB_SEND_SIGNALED,
		.rkey = key,
	};
}

static void run_local(struct end *end, const struct request *request, enum ib_wc_opcode opcode)
{
	post_send(end, request, 1);
	require_eq(expect_completion(end->send_cq, request->id, IB_WC_SUCCESS).opcode, opcode);
}

/* Register the peer's pages in reverse order, less a little at each end, and write all of it. */
static void write_through(struct end *end, struct ib_mr *mr, int pages)
{
	struct ib_sge *pieces = zalloc(pages * sizeof(*pieces));
	struct buffer *theirs = end->peer->buffer;
	struct request request;
	int i;

	for (i = 0; i < pages; i++) {
		pieces[i].addr = theirs->addr + (pages - 1 - i) * PAGE_SIZE;
		pieces[i].length = PAGE_SIZE;
	}
	pieces[0].addr += 100;
	pieces[0].length -= 100;
	pieces[pages - 1].length -= 200;
	request = mr_map(mr, pieces, pages, FULL_ACCESS);
	run_local(end->peer, &request, IB_WC_REG_MR);
	require_eq(mr->length, pages * PAGE_SIZE - 300);

	request = plain_request(end, IB_WR_RDMA_WRITE, mr->length);
	request.remote_addr = mr->iova;
	request.rkey = mr->rkey;
	scribble(end->buffer, request.sg, 1);
	expect_copy(theirs, pieces, end->buffer, request.sg, mr->length);
	run_request(end, &request, IB_WC_SUCCESS);
	verify_memory();
}

static void expect_dead_key(struct end *end, u64 addr, u32 key)
{
	struct request request = plain_request(end, IB_WR_RDMA_WRITE, 100);

	request.remote_addr = addr;
	request.rkey = key;
	run_request(end, &request, IB_WC_REM_ACCESS_ERR);
}

/* One MR serves again and again, and the key of an earlier use is worthless. */
static void test_fast_reg(void)
{
	static const int pages[] = { 1, 8, 2, 3 };
	struct end *end = pair(.buffer_size = 9 * PAGE_SIZE);
	struct ib_mr *mr = mr_new(&far, 8);
	struct request request;
	int i;

	for (i = 0; i < ARRAY_SIZE(pages); i++) {
		if (i) {
			request = invalidation(mr->rkey);
			run_local(end->peer, &request, IB_WC_LOCAL_INV);
		}
		write_through(end, mr, pages[i]);
	}
	expect_dead_key(end, mr->iova, request.rkey);
}

static void test_fast_reg_largest(void)
{
	u32 pages = far.attr.max_fast_reg_page_list_len;
	struct ib_mr *mr;

	write_through(pair(.buffer_size = pages * PAGE_SIZE), mr_new(&far, pages), pages);
	mr = ib_alloc_mr(far.pd, IB_MR_TYPE_MEM_REG, pages + 1);
	if (!IS_ERR(mr)) {
		ib_dereg_mr(mr);
		fail("an MR was made with more pages than advertised");
	}
}

/* As storage protocols do it: register, use and invalidate in one chain, round the ring. */
static void test_fast_reg_chain(void)
{
	struct end *end = pair(.buffer_size = 16 * KIB);
	struct request *chain = zalloc(3 * sizeof(*chain));
	struct ib_mr *mr = mr_new(&near, 4);
	struct batch *batch;
	int round;

	for (round = 0; round < 120; round++) {
		batch = batch_of(end, IB_WR_SEND, 100 + round, 1);
		chain[0] = mr_map(mr, batch->requests->sg, 1, IB_ACCESS_LOCAL_WRITE);
		chain[0].flags = 0;
		chain[1] = batch->requests[0];
		chain[1].sg[0].lkey = mr->lkey;
		chain[2] = invalidation(mr->lkey);
		chain[2].flags |= IB_SEND_FENCE;
		batch_post_receives(batch);
		post_send(end, chain, 3);
		batch_check_sends(batch);
		batch_check_receives(batch);
		expect_completion(end->send_cq, chain[2].id, IB_WC_SUCCESS);
		verify_memory();
		release(batch);
	}
}

static void test_local_invalidate(void)
{
	struct ib_mr *mr = mr_new(&far, 2);
	struct end *end = pair();
	struct request request;

	write_through(end, mr, 2);
	request = invalidation(mr->rkey);
	run_local(end->peer, &request, IB_WC_LOCAL_INV);
	expect_dead_key(end, mr->iova, mr->rkey);
}

static void test_send_invalidate(void)
{
	struct ib_mr *mr = mr_new(&far, 2);
	struct end *end = pair();
	struct batch *batch;
	struct ib_wc wc;

	write_through(end, mr, 2);
	batch = batch_of(end, IB_WR_SEND, 2500, 1);
	batch_post_receives(batch);
	batch->requests->opcode = IB_WR_SEND_WITH_INV;
	batch->requests->rkey = mr->rkey;
	batch_post_sends(batch);
	batch_check_sends(batch);
	wc = expect_completion(end->peer->recv_cq, batch->receipts->wr.wr_id, IB_WC_SUCCESS);
	require_eq(wc.byte_len, 2500);
	require_eq(wc.wc_flags & (IB_WC_WITH_INVALIDATE | IB_WC_WITH_IMM), IB_WC_WITH_INVALIDATE);
	require_eq(wc.ex.invalidate_rkey, mr->rkey);
	expect_dead_key(end, mr->iova, mr->rkey);
}

struct tally {
	struct ib_cqe cqe;
	atomic_t flushed;
	atomic_t failed;
	atomic_t succeeded;
};

static void count_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	struct tally *tally = container_of(wc->wr_cqe, struct tally, cqe);

	if (wc->status == IB_WC_WR_FLUSH_ERR)
		atomic_inc(&tally->flushed);
	else
		atomic_inc(wc->status ? &tally->failed : &tally->succeeded);
}

static struct tally *tally_new(void)
{
	struct tally *tally = zalloc(sizeof(*tally));

	tally->cqe.done = count_completion;
	return tally;
}

static void free_core_cq(void *cq)
{
	ib_free_cq(cq);
}

/*
 * A CQ that the RDMA core polls, which is what draining needs. The in-tree driver never tells of a
 * flush that falls between the core's last poll and its arming, and a drain then hangs. There the
 * waiter does the polling.
 */
static struct cq *core_cq(struct side *side, enum ib_poll_context context)
{
	struct cq *cq = zalloc(sizeof(*cq));

	cq->side = side;
	cq->cq = ib_alloc_cq(side->pd->device, NULL, 64, 0, job.stock ? IB_POLL_DIRECT : context);
	must(PTR_ERR_OR_ZERO(cq->cq));
	defer(free_core_cq, cq->cq);
	return cq;
}

static void post_counted(struct end *end, struct tally *tally, enum ib_wr_opcode opcode, int count)
{
	struct ib_recv_wr recv = { .wr_cqe = &tally->cqe };
	struct request request = plain_request(end, opcode, 100);

	request.id = (uintptr_t)&tally->cqe;
	request.rkey ^= 0x80;
	while (count--) {
		must(try_recv(end, &recv));
		post_send(end, &request, 1);
	}
}

static int flushes_so_far(struct cq *cq, struct tally *tally)
{
	if (cq->cq->poll_ctx == IB_POLL_DIRECT)
		ib_process_cq_direct(cq->cq, -1);
	return atomic_read(&tally->flushed);
}

static void test_drain(void)
{
	struct tally *tally = tally_new();
	struct end *end = pair(.cq[0] = core_cq(&near, IB_POLL_SOFTIRQ));

	/* These stay outstanding, as the peer has no receives. */
	post_counted(end, tally, IB_WR_SEND, 5);
	ib_drain_qp(end->qp);
	require_eq(atomic_read(&tally->flushed), 10);
	require_eq(atomic_read(&tally->failed) + atomic_read(&tally->succeeded), 0);
	ib_drain_qp(end->qp);
}

static void test_drain_after_error(void)
{
	struct tally *tally = tally_new();
	struct end *end = pair(.cq[0] = core_cq(&near, IB_POLL_WORKQUEUE));

	post_counted(end, tally, IB_WR_RDMA_WRITE, 5);
	wait_for(flushes_so_far(end->send_cq, tally) == 9, "%d of 9 requests were flushed unasked",
		 atomic_read(&tally->flushed));
	post_counted(end, tally, IB_WR_SEND, 2);
	ib_drain_qp(end->qp);
	require_eq(atomic_read(&tally->failed), 1);
	require_eq(atomic_read(&tally->flushed), 13);
	require_eq(atomic_read(&tally->succeeded), 0);
}

/* The core waits a minute for the last-WQE event, and then goes on without a word. */
static void test_drain_srq(void)
{
	struct ib_srq *srq = srq_new(&far, 16, 1);
	struct end *end = pair(.srq = srq, .cq[1] = core_cq(&far, IB_POLL_WORKQUEUE));

	ib_drain_qp(end->peer->qp);
	expect_event(&far, IB_EVENT_QP_LAST_WQE_REACHED, end->peer->qp);
}

/* Completions that a destroyed QP left unpolled must not use up the SRQ. */
static void test_srq_after_destroy(void)
{
	struct ib_srq *srq = srq_new(&far, 8, 1);
	struct cq *cq = cq_new(&far, 64, 0);
	struct batch *batch;
	struct end *end;
	int round;

	stock_cannot("scrubbed SRQ completions leak their entries");
	for (round = 0; round < 3; round++) {
		end = pair(.srq = srq, .cq[1] = cq, .buffer_size = 4 * KIB);
		batch = batch_of(end, IB_WR_SEND, 100, 8);
		batch_start(batch);
		batch_check_sends(batch);
		release(end->peer);
		expect_empty(cq);
	}
}

/* Either the call says that something is waiting, or a notification follows. */
static void test_missed_events(void)
{
	const int flags = IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS;
	struct end *end = pair();
	struct cq *cq = end->peer->recv_cq;
	struct batch *batch = batch_of(end, IB_WR_SEND, 100, 1);

	batch_start(batch);
	batch_check_sends(batch);
	if (!ib_req_notify_cq(cq->cq, flags))
		wait_for(cq_notifications(cq), "a waiting completion went unmentioned");
	batch_check_receives(batch);
	require_eq(ib_req_notify_cq(cq->cq, flags), 0);
}

static void test_ah_atomic(void)
{
	struct end *end = pair(.ud = true);
	struct rdma_ah_attr path;
	unsigned long flags;
	struct ib_ah *ah;
	int round;

	path_init(&path, end);
	for (round = 0; round < 4; round++) {
		local_irq_save(flags);
		ah = rdma_create_ah(near.pd, &path, 0);
		local_irq_restore(flags);
		must(PTR_ERR_OR_ZERO(ah));
		end->ah = ah;
		transfer_one(end, IB_WR_SEND, 100);
		local_irq_save(flags);
		rdma_destroy_ah(ah, 0);
		local_irq_restore(flags);
	}
}

/* No ID is special, not even the one that the in-tree driver gives its phantom WQE. */
static void test_any_wr_id(void)
{
	static const u64 ids[] = { 0, 0x46454e43, U64_MAX };
	struct end *end = pair();
	struct batch *batch = batch_of(end, IB_WR_SEND, 10, ARRAY_SIZE(ids));
	int i;

	stock_cannot("one wr_id never completes");
	for (i = 0; i < ARRAY_SIZE(ids); i++) {
		batch->requests[i].id = ids[i];
		batch->receipts[i].wr.wr_id = ids[i];
	}
	batch_start(batch);
	batch_finish(batch);
}

/* The request before a bad one is carried out, and the bad one leaves no trace. */
static void refuse_second(struct end *end, const struct request *bad)
{
	struct batch *batch = batch_of(end, IB_WR_RDMA_WRITE, 100, 1);
	struct request *chain = zalloc(2 * sizeof(*chain));
	int accepted;

	chain[0] = batch->requests[0];
	chain[1] = *bad;
	require(try_send(end, chain, 2, &accepted), "a bad request of opcode %d was accepted",
		bad->opcode);
	require_eq(accepted, 1);
	batch_finish(batch);
}

static void test_bad_requests(void)
{
	struct ib_sge sg[MAX_SGES] = {};
	struct ib_recv_wr recv = { .sg_list = sg };
	struct request request;
	struct end *end;
	int accepted;

	stock_cannot("requests are checked only in part");
	end = pair_create(&(struct setup){ .srq = srq_new(&far, 16, 2), .inline_size = 32 });
	request = plain_request(end, IB_WR_RDMA_WRITE, 100);
	require(try_recv(end, &recv), "a receive was accepted in RESET");
	require(try_send(end, &request, 1, &accepted), "a send was accepted in RESET");
	pair_connect(end);

	recv.num_sge = MAX_SGES;
	require(try_recv(end, &recv), "an RQ accepted too many SGEs");
	require(try_recv(end->peer, &recv), "an SRQ accepted too many SGEs");
	request.num_sge = near.max_sge + 1;
	refuse_second(end, &request);

	request = plain_request(end, IB_WR_RDMA_WRITE, end->cap.max_inline_data + 1);
	request.sg[0].addr = (uintptr_t)end->buffer->data;
	request.flags |= IB_SEND_INLINE;
	refuse_second(end, &request);

	request = plain_request(end, IB_WR_LSO, 100);
	refuse_second(end, &request);

	request = plain_request(end, IB_WR_RDMA_WRITE, 100);
	request.num_sge = 2;
	request.sg[0].length = U32_MAX;
	request.sg[1].length = 2;
	refuse_second(end, &request);
	transfer_mix(end, 11, 300);
}

static void stop_marking(void *unused)
{
	shell("nicctl %s set phantom_every 0", near.job->device);
}

/* Each WQE that the adapter marks costs one phantom WQE, which the consumer never sees. */
static void test_phantom_wqe(void)
{
	s64 marks, phantoms;
	struct batch *batch;
	struct end *end;

	if (near.chip != CHIP_P4)
		skip("only BCM574xx has this erratum");
	need_model();
	need_retransmission();
	end = pair(.depth = 11, .buffer_size = 8 * KIB);
	marks = model_stat(&near, "phantom_marks");
	phantoms = model_stat(&near, "phantom_wqes");
	defer(stop_marking, NULL);
	shell("nicctl %s set phantom_every 7", near.job->device);
	transfer_mix(end, 330, 300);
	/* Also when the consumer has used up its share of the queue. */
	batch = batch_of(end, IB_WR_RDMA_WRITE, 100, end->cap.max_send_wr);
	batch_start(batch);
	batch_finish(batch);

	marks = model_stat(&near, "phantom_marks") - marks;
	require(marks >= 330 / 7, "only %lld WQEs were marked", marks);
	require_eq(model_stat(&near, "phantom_wqes") - phantoms, marks);
}

/* Chains of a length that steps over the exact count, to a Q_Key that drops them. */
static void test_ud_stall(void)
{
	struct request *chain;
	struct end *end;
	s64 modifies;
	int i;

	if (near.chip != CHIP_P4)
		skip("only BCM574xx has this erratum");
	stock_cannot("the workaround sleeps under a spinlock, and a chain can step over it");
	end = pair(.ud = true, .depth = UD_STALL_CHAIN);
	modifies = job.model ? model_stat(&near, "rts2rts_modifies") : 0;
	/* One refusal must not be the end of the QP. */
	if (job.model)
		shell("nicctl %s cmd MODIFY_QP fail", near.job->device);
	chain = zalloc(UD_STALL_CHAIN * sizeof(*chain));
	for (i = 0; i < UD_STALL_CHAIN; i++)
		chain[i] = (struct request){ .opcode = IB_WR_SEND, .qkey = QKEY + 1 };
	chain[UD_STALL_CHAIN - 1].flags = IB_SEND_SIGNALED;
	for (i = 0; i < UD_STALL_WQES + UD_STALL_CHAIN; i += UD_STALL_CHAIN) {
		post_send(end, chain, UD_STALL_CHAIN);
		expect_completion(end->send_cq, 0, IB_WC_SUCCESS);
	}
	transfer_one(end, IB_WR_SEND, 100);
	if (job.model)
		require(model_stat(&near, "rts2rts_modifies") > modifies, "the QP got no modify");
}

static void test_unsupported_qp_type(void)
{
	if (!job.old_kernel)
		stock_cannot("it answers EINVAL");
	require_eq(qp_create(end_prepare(&near, &(struct setup){}, 0), IB_QPT_UC), -EOPNOTSUPP);
}

static bool refuses_qps(struct end *end)
{
	int err = qp_create(end, IB_QPT_RC);

	if (!err)
		release(end);
	return err == -ENODEV;
}

/* The command $DISTURB starts to remove a device, and that waits for this case. */
static void test_leaving(void)
{
	struct end *end = pair();

	stock_cannot("it makes QPs for consumers that have been told to leave");
	release(end);
	release(end->peer);
	shell_start("eval \"${DISTURB:?}\"");
	wait_for(refuses_qps(end) || refuses_qps(end->peer), "a leaving device still makes QPs");
}

const struct test_case kernel_cases[] = {
	SMOKE(fast_reg),
	CASE(fast_reg_largest),
	CASE(fast_reg_chain),
	CASE(local_invalidate),
	CASE(send_invalidate),
	SMOKE(drain),
	CASE(drain_after_error),
	CASE(drain_srq),
	CASE(srq_after_destroy),
	CASE(missed_events),
	CASE(ah_atomic),
	CASE(any_wr_id),
	CASE(bad_requests),
	CASE(unsupported_qp_type),
	CASE(phantom_wqe),
	BY_NAME(ud_stall),
	BY_NAME(leaving),
	{}
};
