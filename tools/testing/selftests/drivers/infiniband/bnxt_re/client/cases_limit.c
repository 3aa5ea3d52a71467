// SPDX-License-Identifier: GPL-2.0
/* The advertised limits, and queues of the largest size with every entry in use. */

#include "verbs.h"

#define CHAIN		64
#define BUFFER_SIZE	(64 * KIB)

/* What the model's firmware offers, as the driver has to pass it on */
static void test_advertised(void)
{
	static const struct {
		int qps, cqs, srqs, mrs, ahs, depth, sges, cqes;
	} limits[] = {
		[CHIP_P4] = { 2048, 4096, 1024, 32768, 65536, 32638, 6, 0xfffff },
		[CHIP_P5] = { 65536, 131072, 8192, 262144, 131072, 32767, 6, 0xfffff },
		[CHIP_P7] = { 65536, 131072, 8192, 262144, 131072, 4351, 13, 0x100000 },
	};
	const struct ib_device_attr *attr = &near.attr;
	int cqs = limits[near.chip].cqs;

	need_model();
	stock_cannot("some of its limits are others");
	/* One or two notification rings have room for no more. */
	if (near.vectors <= 2 && cqs > 122880)
		cqs = 122880;
	require_eq(attr->max_qp, limits[near.chip].qps);
	require_eq(attr->max_cq, cqs);
	require_eq(attr->max_srq, limits[near.chip].srqs);
	require_eq(attr->max_mr, limits[near.chip].mrs);
	require_eq(attr->max_ah, limits[near.chip].ahs);
	require_eq(attr->max_qp_wr, limits[near.chip].depth);
	require_eq(near.max_sge, limits[near.chip].sges);
	require_eq(attr->max_sge_rd, limits[near.chip].sges);
	require_eq(attr->max_cqe, limits[near.chip].cqes);
	require_eq(attr->max_srq_wr, 32767);
	require_eq(attr->max_srq_sge, 6);
	require_eq(attr->max_qp_rd_atom, 126);
	require_eq(attr->max_qp_init_rd_atom, 126);
	require_eq(attr->max_pd, 65536);
	require_eq(attr->max_pkeys, 1);
	require_eq(attr->max_mr_size, 1ULL << 39);
	require_eq(attr->page_size_cap, 0x7ffff000);
	/* Only our provider offers windows. */
	require_eq(attr->max_mw,
		   attr->device_cap_flags & IB_DEVICE_MEM_WINDOW ? attr->max_mr : 0);
}

/* Request number n has a byte in each SGE, at the same places on both sides. */
static void point_at(struct ib_sge *sg, const struct end *end, u32 n, int sges)
{
	int i;

	for (i = 0; i < sges; i++)
		sg[i] = (struct ib_sge){
			.addr = end->buffer->addr + (n * sges + i) % BUFFER_SIZE,
			.length = 1,
			.lkey = end->buffer->lkey,
		};
}

static void post_receives(struct end *end, u32 count, int sges)
{
	struct receipt *chain = zalloc(CHAIN * sizeof(*chain));
	u32 n, i, length;

	for (n = 0; n < count; n += length) {
		length = min(count - n, (u32)CHAIN);
		for (i = 0; i < length; i++) {
			point_at(chain[i].sg, end, n + i, sges);
			chain[i].wr = (struct ib_recv_wr){
				.next = i + 1 < length ? &chain[i + 1].wr : NULL,
				.wr_id = n + i,
				.sg_list = chain[i].sg,
				.num_sge = sges,
			};
		}
		must(try_recv(end, &chain->wr));
	}
	release(chain);
}

static void post_sends(struct end *end, u32 first, u32 count, int sges)
{
	struct request *chain = zalloc(CHAIN * sizeof(*chain));
	u32 n, i, length;

	for (n = first; n < first + count; n += length) {
		length = min(first + count - n, (u32)CHAIN);
		for (i = 0; i < length; i++) {
			chain[i].id = n + i;
			chain[i].opcode = IB_WR_SEND;
			chain[i].flags = IB_SEND_SIGNALED;
			chain[i].qkey = QKEY;
			chain[i].num_sge = sges;
			point_at(chain[i].sg, end, n + i, sges);
		}
		post_send(end, chain, length);
	}
	release(chain);
}

static void expect_in_order(struct cq *cq, u32 first, u32 count)
{
	struct ib_wc *wc = zalloc(CHAIN * sizeof(*wc));
	int i, polled;
	u32 n;

	for (n = 0; n < count; n += polled) {
		wait_for((polled = ib_poll_cq(cq->cq, min(count - n, (u32)CHAIN), wc)),
			 "completion %u of %u did not come", n, count);
		require(polled > 0, "polling gave %d", polled);
		for (i = 0; i < polled; i++)
			require(wc[i].status == IB_WC_SUCCESS && wc[i].wr_id == first + n + i,
				"completion %u is that of %llu, with status %d", first + n + i,
				(u64)wc[i].wr_id, wc[i].status);
	}
	expect_empty(cq);
	release(wc);
}

/* Only polling makes room, so each queue is full when its last request is posted. */
static void fill(struct end *end, u32 receives, int sges)
{
	struct request extra = { .opcode = IB_WR_SEND };
	u32 sent, count;
	int accepted;

	post_receives(end->peer, receives, sges);
	if (IN_KERNEL)
		require_eq(try_recv(end->peer, &(struct ib_recv_wr){}), -ENOMEM);
	for (sent = 0; sent < receives; sent += count) {
		count = min(receives - sent, end->cap.max_send_wr);
		post_sends(end, sent, count, sges);
		if (IN_KERNEL && count == end->cap.max_send_wr)
			require_eq(try_send(end, &extra, 1, &accepted), -ENOMEM);
		expect_in_order(end->send_cq, sent, count);
	}
	expect_in_order(end->peer->recv_cq, 0, receives);
	memcpy(end->peer->buffer->expected, end->buffer->expected,
	       min(receives * sges, (u32)BUFFER_SIZE));
	verify_memory();
	/* The next requests wrap the rings. */
	transfer_mix(end, 143, 100);
}

static void test_fill_qp(void)
{
	/* With the provider's spare WQEs, both limits at once would pass 65,536 slots. */
	int depth = near.attr.max_qp_wr, sges = near.max_sge - (!IN_KERNEL && near.chip == CHIP_P7);
	struct cq *cqs[] = { cq_new(&near, depth, 0), cq_new(&far, depth, 0) };

	stock_cannot("its queues don't hold exactly what they were made for");
	fill(pair(.depth = depth, .sges = sges, .cq = { cqs[0], cqs[1] },
		  .buffer_size = BUFFER_SIZE), depth, sges);
}

static void test_fill_srq(void)
{
	int depth = far.attr.max_srq_wr, sges = far.attr.max_srq_sge;

	stock_cannot("it refuses the SRQ depth that it advertises");
	fill(pair(.depth = 1000, .sges = sges, .srq = srq_new(&far, depth, sges),
		  .cq[1] = cq_new(&far, depth, 0), .buffer_size = BUFFER_SIZE), depth, sges);
}

/* It takes many send queues to fill the largest CQ. Their datagrams are dropped on arrival. */
static void test_fill_cq(void)
{
	struct setup setup = { .ud = true, .sges = 1, .buffer_size = KIB };
	u32 sent, count, entries = near.attr.max_cqe;
	struct end *end, *sink = pair(.ud = true)->peer;
	s64 before;

	need_model();
	stock_cannot("its queues don't hold exactly what they were made for");
	setup.cq[0] = cq_new(&near, entries, 0);
	before = model_stat(&near, "cqes");
	for (sent = 0; sent < entries; sent += count) {
		count = min(entries - sent, (u32)near.attr.max_qp_wr);
		end = end_prepare(&near, &setup, 0);
		end->peer = sink;
		end->cap.max_send_wr = count;
		must(qp_create(end, IB_QPT_UD));
		end_init(end);
		end_connect(end);
		post_sends(end, sent, count, 0);
		/* Each QP's completions are to come after those of the one before. */
		wait_for(model_stat(&near, "cqes") == before + sent + count, "not all was sent");
	}
	expect_in_order(setup.cq[0], 0, entries);
	require_eq(count_events(&near, IB_EVENT_CQ_ERR, setup.cq[0]->cq), 0);
	/* The next entries wrap the ring. */
	transfer_mix(pair(.cq[0] = setup.cq[0]), 22, 100);
}

/* The model's QP numbers are sparse and soon reused. Each error still reaches its own QP alone. */
static void test_errors_by_id(void)
{
	struct end *ends[4];
	struct request request;
	int i, round;

	for (i = 0; i < ARRAY_SIZE(ends); i++)
		ends[i] = pair(.buffer_size = KIB);
	for (round = 0; round < 8; round++) {
		i = next_random() % ARRAY_SIZE(ends);
		request = plain_request(ends[i], IB_WR_RDMA_WRITE, 100);
		request.rkey = ~request.rkey;
		run_request(ends[i], &request, IB_WC_REM_ACCESS_ERR);
		wait_for((side_collect_events(&far), far.num_events > round), "no event");
		require_eq(far.num_events, round + 1);
		require_eq(far.events[round].type, IB_EVENT_QP_ACCESS_ERR);
		require(far.events[round].object == ends[i]->peer->qp, "another QP got the event");
		release(ends[i]->peer);
		release(ends[i]);
		ends[i] = pair(.buffer_size = KIB);
	}
	for (i = 0; i < ARRAY_SIZE(ends); i++)
		transfer_one(ends[i], IB_WR_SEND, 100);
}

const struct test_case limit_cases[] = {
	BY_NAME(advertised),
	BY_NAME(errors_by_id),
	BY_NAME(fill_qp),
	BY_NAME(fill_srq),
	BY_NAME(fill_cq),
	{}
};
