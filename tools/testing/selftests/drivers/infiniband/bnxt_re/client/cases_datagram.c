// SPDX-License-Identifier: GPL-2.0
/* UD QPs and address handles. */

#include "verbs.h"

static void test_ud(void)
{
	struct end *end = pair(.ud = true, .sges = 4);

	transfer_one(end, IB_WR_SEND, 0);
	transfer_one(end, IB_WR_SEND, 1);
	transfer_one(end, IB_WR_SEND_WITH_IMM, mtu_bytes(near.mtu));
	transfer_mix(end, 11, 1000);
	transfer_mix(end->peer, 11, 1000);
}

static void test_ud_inline(void)
{
	if (IN_KERNEL)
		stock_cannot("a kernel inline send goes out empty");
	transfer_mix(pair(.ud = true, .inline_size = INLINE_SIZE), 22, INLINE_SIZE);
}

static void test_ud_loopback(void)
{
	transfer_mix(pair(.ud = true, .loopback = true), 11, 1000);
}

static void test_ud_wrap(void)
{
	transfer_mix(pair(.ud = true, .depth = 11, .buffer_size = 4 * KIB), 600, 100);
}

/* The datagram is dropped, and the receive is still there for the next. */
static void test_ud_bad_qkey(void)
{
	struct end *end = pair(.ud = true);
	struct batch *batch = batch_of(end, IB_WR_SEND, 200, 1);
	struct request stray = plain_request(end, IB_WR_SEND, 100);

	batch_post_receives(batch);
	stray.qkey = QKEY + 1;
	run_request(end, &stray, IB_WC_SUCCESS);
	batch_post_sends(batch);
	batch_finish(batch);
}

/* Each handle keeps its own destination while others come and go. */
static void test_address_handles(void)
{
	struct end *ends[] = { pair(.ud = true), pair(.ud = true, .loopback = true) };
	struct rdma_ah_attr path;
	struct ib_ah *ahs[12];
	int i;

	for (i = 0; i < ARRAY_SIZE(ahs); i++) {
		path_init(&path, ends[i % 2]);
		ahs[i] = ah_new(&near, &path);
		if (i % 3 == 2)
			release(ahs[i - 2]);
	}
	for (i = 0; i < ARRAY_SIZE(ahs); i++) {
		if (i % 3 == 0)
			continue;
		ends[i % 2]->ah = ahs[i];
		transfer_one(ends[i % 2], IB_WR_SEND, 64);
	}
}

const struct test_case datagram_cases[] = {
	SMOKE(ud),
	CASE(ud_inline),
	CASE(ud_loopback),
	CASE(ud_wrap),
	CASE(ud_bad_qkey),
	CASE(address_handles),
	{}
};
