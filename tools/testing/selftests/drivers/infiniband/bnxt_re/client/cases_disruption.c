// SPDX-License-Identifier: GPL-2.0
/* Live QPs while the cable, the interrupts or the firmware misbehave. */

#include "verbs.h"

/* At least three laps of the longest table that a QP of this depth can have, 512 entries. */
#define LOSS_ROUNDS		18
#define LOSS_OPS_A_ROUND	88

static void impair_wire(int percent)
{
	shell("for fault in loss reorder duplicate; do nicctl %s wire $fault %d || exit; done",
	      near.job->device, percent);
}

static void mend_wire(void *unused)
{
	impair_wire(0);
}

/* The adapter finds what to send again in the PSN or MSN table, which nothing else tests. */
static void test_loss(void)
{
	struct op atomic = { .opcode = IB_WR_ATOMIC_FETCH_AND_ADD, .length = sizeof(u64) };
	struct end *end;
	s64 retransmits;
	int round;

	need_model();
	need_retransmission();
	end = pair(.depth = 11, .mtu = IB_MTU_256, .psn = PSN_MASK - 1000, .timeout = 12,
		   .inline_size = IN_KERNEL && job.stock ? 0 : 32, .buffer_size = 12 * KIB);
	allow_atomics(end->peer);
	retransmits = model_stat(&near, "retransmits");
	defer(mend_wire, NULL);
	impair_wire(2);
	for (round = 0; round < LOSS_ROUNDS; round++) {
		transfer_mix(end, LOSS_OPS_A_ROUND, 800);
		/* In the kernel this is a WQE that never reaches the wire. */
		region_new(end, end->buffer->addr, 100, FULL_ACCESS);
		if (near.attr.atomic_cap != IB_ATOMIC_NONE)
			transfer(end, &atomic, 1);
	}
	retransmits = model_stat(&near, "retransmits") - retransmits;
	note("%lld retransmissions", retransmits);
	require(retransmits >= 50, "the wire lost too little to prove anything");
}

static void transfer_with_interrupts(struct end *end)
{
	struct batch *batch = batch_of(end, IB_WR_SEND, 1500, 2);
	struct cq *cqs[] = { end->send_cq, end->peer->recv_cq };
	int i, before[2];

	for (i = 0; i < 2; i++) {
		before[i] = cq_notifications(cqs[i]);
		must(ib_req_notify_cq(cqs[i]->cq, IB_CQ_NEXT_COMP));
	}
	batch_start(batch);
	for (i = 0; i < 2; i++)
		wait_for(cq_notifications(cqs[i]) > before[i], "a notification was lost");
	batch_finish(batch);
}

/* Traffic, notifications and firmware commands before, during and after the command $DISTURB. */
static void test_disturb(void)
{
	struct end *end = pair();

	need_retransmission();
	transfer_with_interrupts(end);
	shell_start("eval \"${DISTURB:?}\"");
	while (!shell_done()) {
		transfer_with_interrupts(end);
		require_eq(get_state(end), IB_QPS_RTS);
		sleep_us(20000);
	}
	shell_wait();
	transfer_with_interrupts(end);
	transfer_with_interrupts(end->peer);
}

static void plug_in(void *unused)
{
	shell("nicctl %s link up", near.job->device);
}

/* One event for each change, and a request posted meanwhile gets through afterwards. */
static void test_link_events(void)
{
	struct batch *batch;
	struct end *end;

	need_model();
	need_retransmission();
	end = pair();
	defer(plug_in, &near);
	shell("nicctl %s link down", near.job->device);
	expect_event(&near, IB_EVENT_PORT_ERR, NULL);
	batch = batch_of(end, IB_WR_SEND, 100, 1);
	batch_start(batch);
	release(&near);
	expect_event(&near, IB_EVENT_PORT_ACTIVE, NULL);
	batch_finish(batch);
	require_eq(count_events(&near, IB_EVENT_PORT_ERR, NULL), 1);
	require_eq(count_events(&near, IB_EVENT_PORT_ACTIVE, NULL), 1);
}

/* The command $DISTURB takes the near device away. Its consumers are told, and can let go. */
static void test_device_fatal(void)
{
	if (IN_KERNEL)
		old_stock_cannot("kernel consumers get no event for a dead device");
	transfer_mix(pair(.ud = true), 5, 300);
	transfer_mix(pair(.srq = srq_new(&far, 16, 2)), 5, 300);
	near.dead = true;
	shell_start("eval \"${DISTURB:?}\"");
	expect_event(&near, IB_EVENT_DEVICE_FATAL, NULL);
}

/* A modify works although its caller has given up. If it matters, the QP stops until reset. */
static void test_late_modify(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS };
	struct end *end = pair();

	need_model();
	shell("nicctl %s cmd MODIFY_QP lose", near.job->device);
	require_eq(abs(ib_modify_qp(end->qp, &attr, IB_QP_STATE)), ETIMEDOUT);
	transfer_one(end->peer, IB_WR_RDMA_WRITE, 100);

	shell("nicctl %s cmd MODIFY_QP lose", near.job->device);
	require_eq(abs(ib_modify_qp(end->qp, &attr, IB_QP_STATE | IB_QP_ACCESS_FLAGS)), ETIMEDOUT);
	expect_event(&near, IB_EVENT_QP_FATAL, end->qp);
	require_eq(get_state(end), IB_QPS_ERR);
	set_state(end, IB_QPS_RESET);
	set_state(end->peer, IB_QPS_RESET);
	pair_connect(end);
	transfer_one(end->peer, IB_WR_RDMA_WRITE, 100);
}

/*
 * The least that uses each kind of object, for a script that plans faults on the far side. Its
 * fourth modify there is the one that stops a QP.
 */
static void test_every_verb(void)
{
	struct setup setup = {
		.depth = 4,
		.buffer_size = 4 * KIB,
		.cq = { cq_new(&near, 32, 0), cq_new(&far, 32, 0) },
		.srq = srq_new(&far, 4, 1),
	};
	struct end *end = __pair(&setup), *peer = end->peer;
	struct ib_srq_attr attr;

#ifdef __KERNEL__
	region_new(peer, peer->buffer->addr, 100, FULL_ACCESS);
#else
	int resized = ibv_resize_cq(peer->recv_cq->cq, 200);

	/* The provider then frees the ring that is still in use, which may crash this process. */
	if (resized)
		note("the resize was refused");
	must(resized);
#endif
	transfer_one(end, IB_WR_SEND, 100);
	must(ib_query_srq(setup.srq, &attr));
	require_eq(get_state(peer), IB_QPS_RTS);
	set_state(peer, IB_QPS_ERR);
	set_state(peer, IB_QPS_RESET);

	setup.ud = true;
	setup.srq = NULL;
	transfer_one(__pair(&setup)->peer, IB_WR_SEND, 100);
}

const struct test_case disruption_cases[] = {
	BY_NAME(loss),
	BY_NAME(disturb),
	BY_NAME(link_events),
	BY_NAME(device_fatal),
	BY_NAME(late_modify),
	BY_NAME(every_verb),
	{}
};
