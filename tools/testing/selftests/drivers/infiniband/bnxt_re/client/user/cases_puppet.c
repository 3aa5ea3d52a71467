// SPDX-License-Identifier: GPL-2.0
/*
 * A process whose QPs do as a script says. Each line of the file $PUPPET.in is an order and the
 * number of a QP on the near adapter. Once it is done, that number is written to $PUPPET.out.
 */

#include "user.h"

#define MAX_ENDS	32
#define PATIENT		23	/* a timeout of 34 s, so that nothing is sent twice */
#define ROUND		10	/* messages for each order */

static struct end *ends[MAX_ENDS];
static int end_count;

static struct end *keep_end(struct end *end)
{
	require(end_count < MAX_ENDS, "too many QPs");
	ends[end_count++] = end;
	return end;
}

static struct end *find_end(u32 qpn)
{
	for (int i = end_count - 1; i >= 0; i--)
		if (ends[i]->qp->qp_num == qpn)
			return ends[i];
	fail("there is no QP %u", qpn);
	return NULL;
}

static void send_round(struct end *end, enum ibv_wr_opcode opcode)
{
	for (int i = 0; i < ROUND; i++)
		transfer_one(end, opcode, 100);
}

static void send_too_early(struct end *end)
{
	struct batch *batch = batch_of(end, IBV_WR_SEND, 100, 1);

	batch_post_sends(batch);
	settle();
	batch_post_receives(batch);
	batch_finish(batch);
}

/* The first write is lost, and the second shows the gap. */
static void lose_one(struct end *end)
{
	struct batch *lost = batch_of(end, IBV_WR_RDMA_WRITE, 100, 1);
	struct batch *next = batch_of(end, IBV_WR_RDMA_WRITE, 100, 1);
	s64 taken = model_stat(&near, "wire_lost");

	shell("nicctl %s wire loss 100 tx", near.job->device);
	batch_start(lost);
	wait_for(model_stat(&near, "wire_lost") > taken, "nothing was sent");
	shell("nicctl %s wire loss 0", near.job->device);
	batch_start(next);
	batch_check_sends(lost);
	batch_finish(next);
}

static void reconnect(struct end *end)
{
	set_state(end, IBV_QPS_RESET);
	set_state(end->peer, IBV_QPS_RESET);
	pair_connect(end);
}

static void obey_on(struct end *end, const char *order)
{
	if (!strcmp(order, "write"))
		send_round(end, IBV_WR_RDMA_WRITE);
	else if (!strcmp(order, "send"))
		send_round(end, IBV_WR_SEND);
	else if (!strcmp(order, "rnr"))
		send_too_early(end);
	else if (!strcmp(order, "lose"))
		lose_one(end);
	else if (!strcmp(order, "reconnect"))
		reconnect(end);
	else if (!strcmp(order, "fail"))
		set_state(end, IBV_QPS_ERR);
	else
		fail("there is no order '%s'", order);
}

static u32 obey(const char *order, u32 qpn)
{
	struct end *end;

	if (!strcmp(order, "rc") || !strcmp(order, "ud"))
		return keep_end(pair(.ud = *order == 'u', .timeout = PATIENT))->qp->qp_num;
	end = find_end(qpn);
	if (strcmp(order, "destroy")) {
		obey_on(end, order);
		return qpn;
	}
	release(end);
	for (int i = 0; i < end_count; i++)
		if (ends[i] == end)
			ends[i] = ends[--end_count];
	return qpn;
}

static FILE *open_pipe(const char *suffix, const char *mode)
{
	char path[200];
	FILE *stream;

	require(getenv("PUPPET"), "PUPPET is not set");
	snprintf(path, sizeof(path), "%s.%s", getenv("PUPPET"), suffix);
	stream = fopen(path, mode);
	require(stream, "cannot open %s", path);
	return stream;
}

/* It first tells its process ID. */
static void test_puppet(void)
{
	FILE *in = open_pipe("in", "r"), *out = open_pipe("out", "w");
	char order[16];
	u32 qpn;

	setlinebuf(out);
	fprintf(out, "%d\n", getpid());
	while (fscanf(in, "%15s %u", order, &qpn) == 2 && strcmp(order, "exit"))
		fprintf(out, "%u\n", obey(order, qpn));
}

const struct test_case puppet_cases[] = {
	BY_NAME(puppet),
	{}
};
