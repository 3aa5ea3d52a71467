// SPDX-License-Identifier: GPL-2.0
/* Datagrams for the far adapter's QP1. The connection manager's counters show what arrives. */

#include "verbs.h"

#define QP1_QKEY	0x80010000
#define MAD_SIZE	256
#define MAX_BURST	512

/* For a connection that doesn't exist, the first is answered with the second, which is ignored. */
enum cm_message { CM_DREQ = 0x15, CM_DREP = 0x16 };

static struct end *mad_sender(void)
{
	struct end *end = pair(.ud = true, .depth = MAX_BURST);
	struct ib_qp_attr attr = { .qkey = QP1_QKEY };

	must(ib_modify_qp(end->qp, &attr, IB_QP_QKEY));
	return end;
}

static void send_mads(struct end *end, enum cm_message message, u32 length, int count)
{
	/* The versions, the class of connection management, and its one method */
	const u8 header[] = { 1, 7, 2, 3, [17] = message };
	struct request *chain = zalloc(count * sizeof(*chain));
	struct request request = plain_request(end, IB_WR_SEND, length);
	u8 *mad = data_at(end->buffer, request.sg[0].addr);
	int i;

	memset(mad, 0, length);
	memcpy(mad, header, sizeof(header));
	accept_changes(end->buffer, request.sg[0].addr, length);
	request.qpn = 1;
	request.qkey = QP1_QKEY;
	request.flags = 0;
	for (i = 0; i < count; i++)
		chain[i] = request;
	chain[count - 1].flags = IB_SEND_SIGNALED;
	post_send(end, chain, count);
	expect_completion(end->send_cq, request.id, IB_WC_SUCCESS);
	release(chain);
}

static s64 replies_at(const struct side *side)
{
	return shell("cat /sys/class/infiniband/%s/ports/1/cm_rx_msgs/drep", side->job->device);
}

static bool answers(struct end *end, s64 before)
{
	send_mads(end, CM_DREQ, MAD_SIZE, 1);
	settle();
	return replies_at(&near) > before;
}

static void await_answer(struct end *end)
{
	s64 before = replies_at(&near);

	wait_for(answers(end, before), "QP1 doesn't answer");
}

/* All arrive only if QP1 still has every one of its buffers. */
static void fill_receive_queue(struct end *end)
{
	s64 count = shell("cat /sys/module/ib_core/parameters/recv_queue_size");
	s64 before = replies_at(&far), arrived;

	if (count > MAX_BURST)
		count = MAX_BURST;
	send_mads(end, CM_DREP, MAD_SIZE, count);
	wait_for((arrived = replies_at(&far) - before) == count, "%lld of %lld MADs arrived",
		 arrived, count);
}

static void test_mad_answer(void)
{
	await_answer(mad_sender());
}

static void test_mad_burst(void)
{
	struct end *end = mad_sender();

	await_answer(end);
	fill_receive_queue(end);
	await_answer(end);
}

/* The second is too long even for the buffers into which BCM574xx takes whole frames. */
static void test_mad_too_long(void)
{
	struct end *end = mad_sender(), *connection = pair();

	send_mads(end, CM_DREP, MAD_SIZE + 4, 1);
	await_answer(end);
	send_mads(end, CM_DREP, 1000, 3);
	transfer_mix(connection, 11, 300);
	await_answer(end);
	fill_receive_queue(end);
	transfer_mix(connection, 11, 300);
}

/* The command $DISTURB harms QP1, beside a connection that must not notice. */
static void test_mad_disturbed(void)
{
	struct end *end = mad_sender(), *connection = pair();

	await_answer(end);
	shell("eval \"${DISTURB:?}\"");
	settle();
	await_answer(end);
	fill_receive_queue(end);
	transfer_mix(connection, 11, 300);
}

const struct test_case qp1_cases[] = {
	BY_NAME(mad_answer),
	BY_NAME(mad_burst),
	BY_NAME(mad_too_long),
	BY_NAME(mad_disturbed),
	{}
};
