// SPDX-License-Identifier: GPL-2.0
/* Datagrams for the far adapter's QP1. The connection manager's counters show what arrives. */

#include "verbs.h"

#define QP1_QKEY	0x80010000
#define MAD_SIZE	256
#define MAX_BURST	512
#define HEADER_SIZE	24
#define IPV4_TOS	21	/* within the space for a GRH */

/*
 * Each header has the versions, the class, the method and the attribute. For a connection that
 * doesn't exist, a DREQ is answered with a DREP to the sender's QP1, which is ignored.
 */
static const u8 dreq[HEADER_SIZE] = { 1, 7, 2, 3, [17] = 0x15 };
static const u8 drep[HEADER_SIZE] = { 1, 7, 2, 3, [17] = 0x16 };
/* The performance agent answers the very QP that asked. */
static const u8 get_port_info[HEADER_SIZE] = { 1, 4, 1, 1, [17] = 0x01 };

static struct end *mad_sender(void)
{
	struct end *end = pair(.ud = true, .depth = MAX_BURST);
	struct ib_qp_attr attr = { .qkey = QP1_QKEY };

	must(ib_modify_qp(end->qp, &attr, IB_QP_QKEY));
	return end;
}

static void send_mads(struct end *end, const u8 *header, u32 length, int count)
{
	struct request *chain = zalloc(count * sizeof(*chain));
	struct request request = plain_request(end, IB_WR_SEND, length);
	u8 *mad = data_at(end->buffer, request.sg[0].addr);
	int i;

	memset(mad, 0, length);
	memcpy(mad, header, HEADER_SIZE);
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
	send_mads(end, dreq, MAD_SIZE, 1);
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
	send_mads(end, drep, MAD_SIZE, count);
	wait_for((arrived = replies_at(&far) - before) == count, "%lld of %lld MADs arrived",
		 arrived, count);
}

static u8 tos_of_answer(struct end *end)
{
	struct ib_sge sge = take(end->buffer, GRH_SIZE + MAD_SIZE);
	u64 id = post_recv(end, sge);

	send_mads(end, get_port_info, MAD_SIZE, 1);
	expect_completion(end->recv_cq, id, IB_WC_SUCCESS);
	accept_changes(end->buffer, sge.addr, sge.length);
	return data_at(end->buffer, sge.addr)[IPV4_TOS];
}

/* Over IPv4, QP1 comes to send with $QP1_TOS. */
static void test_mad_tos(void)
{
	u8 wanted = shell("echo ${QP1_TOS:?}"), tos;
	struct end *end = mad_sender();

	wait_for((tos = tos_of_answer(end)) == wanted, "the TOS is %#x, not %#x", tos, wanted);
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

	send_mads(end, drep, MAD_SIZE + 4, 1);
	await_answer(end);
	send_mads(end, drep, 1000, 3);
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
	BY_NAME(mad_tos),
	BY_NAME(mad_burst),
	BY_NAME(mad_too_long),
	BY_NAME(mad_disturbed),
	{}
};
