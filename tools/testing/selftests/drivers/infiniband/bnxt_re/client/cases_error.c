// SPDX-License-Identifier: GPL-2.0
/*
 * Requests that must fail, and what follows. No memory may change, which the harness checks when
 * the case ends.
 */

#include "verbs.h"

#define LENGTH		2500	/* several packets */
#define KEY_BIT		0x80	/* in the part of a key that is not its index */

static struct end *small_pair(void)
{
	return pair(.buffer_size = 16 * KIB);
}

static void expect_failure(struct end *end, const struct request *request,
			   enum ib_wc_status status)
{
	run_request(end, request, status);
	wait_for(get_state(end) == IB_QPS_ERR, "the QP did not enter the error state");
	verify_memory();
}

enum flaw { FLAW_KEY, FLAW_STALE, FLAW_START, FLAW_END, FLAW_ACCESS };

/* Returns a key that almost gives this end the needed access to this memory. */
static u32 flawed_key(struct end *end, u64 addr, u32 length, int needed, enum flaw flaw)
{
	int access = flaw == FLAW_ACCESS ? FULL_ACCESS & ~needed : FULL_ACCESS;
	struct region *region;
	u32 key;

	if (!(access & IB_ACCESS_LOCAL_WRITE))
		access = IB_ACCESS_REMOTE_READ;
	region = region_new(end, addr + (flaw == FLAW_START), length - (flaw == FLAW_END), access);
	key = needed & REMOTE_ACCESS ? region->rkey : region->lkey;
	if (flaw == FLAW_STALE)
		release(region);
	return flaw == FLAW_KEY ? key ^ KEY_BIT : key;
}

static void local_flaw(enum ib_wr_opcode opcode, enum flaw flaw)
{
	struct end *end = small_pair();
	/* One packet, as an adapter may find a bad range only when it gets there. */
	struct request request = plain_request(end, opcode, 200);

	request.sg[0].lkey = flawed_key(end, request.sg[0].addr, 200, IB_ACCESS_LOCAL_WRITE, flaw);
	post_recv(end->peer, take(end->peer->buffer, 200));
	expect_failure(end, &request, IB_WC_LOC_PROT_ERR);
	expect_empty(end->peer->recv_cq);
}

static void test_bad_lkey(void)
{
	local_flaw(IB_WR_SEND, FLAW_KEY);
	local_flaw(IB_WR_RDMA_WRITE, FLAW_STALE);
	local_flaw(IB_WR_RDMA_READ, FLAW_KEY);
}

static void test_bad_local_range(void)
{
	local_flaw(IB_WR_SEND, FLAW_END);
	local_flaw(IB_WR_RDMA_WRITE, FLAW_START);
	local_flaw(IB_WR_RDMA_READ, FLAW_END);
}

static void test_bad_local_access(void)
{
	if (IN_KERNEL)
		skip("a fast-register MR always allows local writes");
	local_flaw(IB_WR_RDMA_READ, FLAW_ACCESS);
}

static void remote_flaw(enum ib_wr_opcode opcode, int needed, enum flaw flaw)
{
	u32 length = needed == IB_ACCESS_REMOTE_ATOMIC ? sizeof(u64) : LENGTH;
	struct end *end = small_pair();
	struct request request = plain_request(end, opcode, length);

	request.rkey = flawed_key(end->peer, request.remote_addr, length, needed, flaw);
	expect_failure(end, &request, IB_WC_REM_ACCESS_ERR);
}

static void remote_flaws(enum flaw flaw)
{
	remote_flaw(IB_WR_RDMA_WRITE, IB_ACCESS_REMOTE_WRITE, flaw);
	remote_flaw(IB_WR_RDMA_READ, IB_ACCESS_REMOTE_READ, flaw);
	if (near.attr.atomic_cap != IB_ATOMIC_NONE && far.attr.atomic_cap != IB_ATOMIC_NONE)
		remote_flaw(IB_WR_ATOMIC_FETCH_AND_ADD, IB_ACCESS_REMOTE_ATOMIC, flaw);
}

static void test_bad_rkey(void)
{
	remote_flaws(FLAW_KEY);
}

static void test_stale_rkey(void)
{
	remote_flaws(FLAW_STALE);
}

static void test_bad_remote_range(void)
{
	remote_flaws(FLAW_START);
	remote_flaws(FLAW_END);
}

static void test_bad_remote_access(void)
{
	remote_flaws(FLAW_ACCESS);
}

/* The counterpart of the cases above: keys that are just enough do work. */
static void test_exact_keys(void)
{
	static const struct {
		enum ib_wr_opcode opcode;
		int local, remote;
	} ops[] = {
		{ IB_WR_RDMA_WRITE, 0, IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE },
		{ IB_WR_RDMA_READ, IB_ACCESS_LOCAL_WRITE, IB_ACCESS_REMOTE_READ },
	};
	struct end *end = small_pair();
	struct request *request;
	struct batch *batch;
	int i;

	for (i = 0; i < ARRAY_SIZE(ops); i++) {
		batch = batch_of(end, ops[i].opcode, 2 * LENGTH, 1);
		request = batch->requests;
		request->sg[0].lkey = region_new(end, request->sg[0].addr, 2 * LENGTH,
						 ops[i].local)->lkey;
		request->rkey = region_new(end->peer, request->remote_addr, 2 * LENGTH,
					   ops[i].remote)->rkey;
		batch_start(batch);
		batch_finish(batch);
	}
}

static void test_other_pd(void)
{
	struct end *end = small_pair();
	struct request request = plain_request(end, IB_WR_RDMA_WRITE, LENGTH);
	struct buffer *foreign;

	far.pd = pd_new(&far);
	foreign = buffer_new(&far, 16 * KIB);
	request.remote_addr = foreign->addr;
	request.rkey = foreign->rkey;
	expect_failure(end, &request, IB_WC_REM_ACCESS_ERR);
}

/* The specification lets a responder report this as an access error or as an invalid request. */
static void denied_by_qp(int denied, enum ib_wr_opcode refused, enum ib_wr_opcode allowed)
{
	struct end *end = pair(.denied = denied, .buffer_size = 16 * KIB);
	struct request request;
	struct ib_wc wc;

	allow_atomics(end->peer);
	transfer_one(end, allowed, LENGTH);
	request = plain_request(end, refused, sizeof(u64));
	post_send(end, &request, 1);
	wait_for(ib_poll_cq(end->send_cq->cq, 1, &wc), "no completion");
	require(wc.status == IB_WC_REM_ACCESS_ERR || wc.status == IB_WC_REM_INV_REQ_ERR,
		"status '%s' for an operation that the QP forbids", ib_wc_status_msg(wc.status));
}

static void test_qp_access(void)
{
	old_stock_cannot("every QP allows remote reads and writes");
	denied_by_qp(IB_ACCESS_REMOTE_WRITE, IB_WR_RDMA_WRITE, IB_WR_RDMA_READ);
	denied_by_qp(IB_ACCESS_REMOTE_READ, IB_WR_RDMA_READ, IB_WR_RDMA_WRITE);
	if (near.attr.atomic_cap != IB_ATOMIC_NONE)
		denied_by_qp(IB_ACCESS_REMOTE_ATOMIC, IB_WR_ATOMIC_FETCH_AND_ADD, IB_WR_SEND);
}

static void test_bad_receive_key(void)
{
	struct end *end = small_pair(), *peer = end->peer;
	struct request request = plain_request(end, IB_WR_SEND, LENGTH);
	struct ib_sge sge = take(peer->buffer, LENGTH);
	u64 id;

	sge.lkey = flawed_key(peer, sge.addr, LENGTH, IB_ACCESS_LOCAL_WRITE, FLAW_KEY);
	id = post_recv(peer, sge);
	expect_failure(end, &request, IB_WC_REM_OP_ERR);
	expect_completion(peer->recv_cq, id, IB_WC_LOC_PROT_ERR);
}

static void test_short_receive(void)
{
	struct end *end = small_pair(), *peer = end->peer;
	struct request request = plain_request(end, IB_WR_SEND, LENGTH);
	struct ib_sge sge = take(peer->buffer, LENGTH - 1);
	u64 id = post_recv(peer, sge);

	run_request(end, &request, IB_WC_REM_INV_REQ_ERR);
	expect_completion(peer->recv_cq, id, IB_WC_LOC_LEN_ERR);
	accept_changes(peer->buffer, sge.addr, sge.length);
}

static void test_rnr_exceeded(void)
{
	struct end *end = pair(.no_rnr_retry = true);
	struct request request = plain_request(end, IB_WR_SEND, LENGTH);

	expect_failure(end, &request, IB_WC_RNR_RETRY_EXC_ERR);
}

static void test_retry_exceeded(void)
{
	struct end *end = pair(.timeout = 10);
	struct request request = plain_request(end, IB_WR_RDMA_WRITE, LENGTH);

	release(end->peer);
	expect_failure(end, &request, IB_WC_RETRY_EXC_ERR);
}

/*
 * In one chain: requests that succeed, an unsignalled one that fails, and more that are flushed.
 * Earlier traffic of mixed sizes makes the failed WQE's slot differ from its number.
 */
static void test_error_then_flush(void)
{
	struct end *end = small_pair();
	struct request *bad = zalloc(4 * sizeof(*bad));
	struct batch *good;
	u64 receives[3];
	int i;

	transfer_mix(end, 7, 300);
	for (i = 0; i < ARRAY_SIZE(receives); i++)
		receives[i] = post_recv(end, take(end->buffer, 100));
	good = batch_of(end, IB_WR_RDMA_WRITE, 100, 3);
	for (i = 0; i < 4; i++)
		bad[i] = plain_request(end, IB_WR_RDMA_WRITE, 100);
	bad[0].rkey = flawed_key(end->peer, bad[0].remote_addr, 100, IB_ACCESS_REMOTE_WRITE,
				 FLAW_KEY);
	bad[0].flags = 0;

	batch_start(good);
	/* The provider would blame the oldest request that it has not yet seen complete. */
	if (!IN_KERNEL)
		batch_check_sends(good);
	post_send(end, bad, 4);
	if (IN_KERNEL)
		batch_check_sends(good);
	for (i = 0; i < 4; i++)
		expect_completion(end->send_cq, bad[i].id,
				  i ? IB_WC_WR_FLUSH_ERR : IB_WC_REM_ACCESS_ERR);
	for (i = 0; i < ARRAY_SIZE(receives); i++)
		expect_completion(end->recv_cq, receives[i], IB_WC_WR_FLUSH_ERR);
	expect_empty(end->send_cq);
	expect_empty(end->recv_cq);
}

/* The sends are still outstanding because the peer has no receive for them. */
static void test_flush(void)
{
	struct end *end = small_pair();
	struct request *sends = zalloc(4 * sizeof(*sends));
	u64 receives[4];
	int i;

	for (i = 0; i < 4; i++) {
		sends[i] = plain_request(end, IB_WR_SEND, 100);
		receives[i] = post_recv(end, take(end->buffer, 100));
	}
	post_send(end, sends, 3);
	set_state(end, IB_QPS_ERR);
	for (i = 0; i < 4; i++)
		expect_completion(end->recv_cq, receives[i], IB_WC_WR_FLUSH_ERR);
	post_send(end, &sends[3], 1);
	for (i = 0; i < 4; i++)
		expect_completion(end->send_cq, sends[i].id, IB_WC_WR_FLUSH_ERR);
	expect_completion(end->recv_cq, post_recv(end, sends[0].sg[0]), IB_WC_WR_FLUSH_ERR);
	expect_empty(end->send_cq);
	expect_empty(end->recv_cq);
}

/* The responder has no completion to fail, so it gets an event. Its neighbour gets nothing. */
static void test_qp_error_event(void)
{
	struct end *neighbour = small_pair(), *end = small_pair(), *peer = end->peer;
	struct request request = plain_request(end, IB_WR_RDMA_WRITE, 100);
	u64 id = post_recv(peer, take(peer->buffer, 100));

	request.rkey = flawed_key(peer, request.remote_addr, 100, IB_ACCESS_REMOTE_WRITE, FLAW_END);
	expect_failure(end, &request, IB_WC_REM_ACCESS_ERR);
	expect_event(&far, IB_EVENT_QP_ACCESS_ERR, peer->qp);
	require_eq(get_state(peer), IB_QPS_ERR);
	expect_completion(peer->recv_cq, id, IB_WC_WR_FLUSH_ERR);
	transfer_mix(neighbour, 5, 300);
	require_eq(count_events(&far, IB_EVENT_QP_ACCESS_ERR, neighbour->peer->qp), 0);
}

static void test_cq_overflow(void)
{
	struct cq *cq = cq_new(&far, 4, 0);
	struct request request;
	struct end *end;
	int i;

	stock_cannot("a CQ error is taken for a command's reply");
	end = pair(.depth = 300, .cq[1] = cq, .timeout = 12);
	request = plain_request(end, IB_WR_SEND, 0);
	/* A ring may have been rounded up to a page or two. */
	for (i = 0; i < 300; i++)
		post_recv(end->peer, take(end->peer->buffer, 0));
	for (i = 0; i < 300; i++)
		post_send(end, &request, 1);
	expect_event(&far, IB_EVENT_CQ_ERR, cq->cq);
	transfer_mix(small_pair(), 5, 300);
}

const struct test_case error_cases[] = {
	CASE(bad_lkey),
	CASE(bad_local_range),
	CASE(bad_local_access),
	CASE(bad_rkey),
	CASE(stale_rkey),
	CASE(bad_remote_range),
	CASE(bad_remote_access),
	CASE(exact_keys),
	CASE(other_pd),
	CASE(qp_access),
	CASE(bad_receive_key),
	CASE(short_receive),
	CASE(rnr_exceeded),
	CASE(retry_exceeded),
	SMOKE(error_then_flush),
	CASE(flush),
	CASE(qp_error_event),
	CASE(cq_overflow),
	{}
};
