// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: count_verbs DEVICE GID_INDEX
 * Instructions in a provider's verbs, in a guest whose TSC counts them. Each figure is a median,
 * which leaves out the calls that an interrupt fell into.
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <x86intrin.h>

#define BATCH		16
#define ROUNDS		21
#define DEPTH		256
#define MESSAGE		64
#define NAP_US		5000
#define MOST_NAPS	10000
#define ACCESS		(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)

struct tally {
	unsigned long samples[BATCH * ROUNDS];
	int count;
};

/* Batches of requests of one kind, and the names under which their costs are reported */
static const struct traffic {
	enum ibv_wr_opcode opcode;
	int flags;
	bool chained;
	bool srq;
	bool extended;		/* the ibv_wr_*() calls and an extended CQ, in a thread domain */
	const char *post_send, *poll_send, *post_recv, *poll_recv, *poll_empty, *poll_one;
} traffics[] = {
	{ IBV_WR_RDMA_WRITE, .post_send = "write", .poll_send = "poll_send",
	  .poll_empty = "poll_empty" },
	{ IBV_WR_RDMA_WRITE, IBV_SEND_INLINE, .post_send = "write_inline", .poll_one = "poll_one" },
	{ IBV_WR_RDMA_WRITE, .chained = true, .post_send = "write_chain" },
	{ IBV_WR_SEND, .post_send = "send", .post_recv = "recv", .poll_recv = "poll_recv" },
	{ IBV_WR_SEND, .srq = true, .post_recv = "srq", .poll_recv = "poll_srq" },
	{ IBV_WR_RDMA_WRITE, .extended = true, .post_send = "wr_write", .poll_send = "ex_poll_send",
	  .poll_empty = "ex_poll_empty" },
	{ IBV_WR_RDMA_WRITE, IBV_SEND_INLINE, .extended = true, .post_send = "wr_write_inline" },
	{ IBV_WR_RDMA_WRITE, .chained = true, .extended = true, .post_send = "wr_write_chain" },
};

struct run {
	const struct traffic *traffic;
	struct ibv_cq *send_cq, *recv_cq;
	struct ibv_qp *qp;
	struct ibv_qp_ex *qp_ex;
	struct ibv_sge sge;
	struct ibv_send_wr sends[BATCH];
	struct ibv_recv_wr receive;
	struct tally post_send, poll_send, post_recv, poll_recv, poll_empty, poll_one;
};

static struct ibv_pd *pd, *unlocked_pd;
static struct ibv_mr *mr;
static unsigned long overhead;
static int gid_index;

#define COUNT(tally, call) ({					\
	unsigned long start = __rdtsc();			\
	int result = (call);					\
								\
	note(tally, __rdtsc() - start);				\
	result;							\
})

static void note(struct tally *tally, unsigned long instructions)
{
	tally->samples[tally->count++] = instructions - overhead;
}

static void *need(void *object, const char *what)
{
	if (!object)
		err(1, "cannot make %s", what);
	return object;
}

static void must(int error, const char *what)
{
	if (error)
		errx(1, "cannot %s: %s", what, strerror(abs(error)));
}

static int compare(const void *a, const void *b)
{
	return *(const long *)a - *(const long *)b;
}

static unsigned long median(struct tally *tally)
{
	qsort(tally->samples, tally->count, sizeof(*tally->samples), compare);
	return tally->samples[tally->count / 2];
}

static void report(const char *name, struct tally *tally, int operations)
{
	if (name && tally->count)
		printf("%s %.1f\n", name, (double)median(tally) / operations);
}

static struct ibv_cq *new_cq(bool extended)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = DEPTH,
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_PD,
		.parent_domain = unlocked_pd,
	};

	return need(extended ? ibv_cq_ex_to_cq(ibv_create_cq_ex(pd->context, &attr)) :
			       ibv_create_cq(pd->context, DEPTH, NULL, NULL, 0), "a CQ");
}

static void connect_to_itself(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.qp_access_flags = ACCESS,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.timeout = 20,
		.retry_cnt = 7,
		.ah_attr = { .is_global = 1, .port_num = 1, .grh.sgid_index = gid_index,
			     .grh.hop_limit = 1 },
	};

	must(ibv_query_gid(qp->context, 1, gid_index, &attr.ah_attr.grh.dgid), "read the GID");
	must(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
			   IBV_QP_ACCESS_FLAGS), "reach INIT");
	attr.qp_state = IBV_QPS_RTR;
	must(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			   IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER),
	     "reach RTR");
	attr.qp_state = IBV_QPS_RTS;
	must(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT |
			   IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC),
	     "reach RTS");
}

static void make_queues(struct run *run)
{
	const struct traffic *traffic = run->traffic;
	struct ibv_srq_init_attr srq = { .attr = { DEPTH, 1 } };
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = new_cq(traffic->extended),
		.recv_cq = new_cq(false),
		.srq = traffic->srq ? need(ibv_create_srq(pd, &srq), "an SRQ") : NULL,
		.cap = { DEPTH, DEPTH, 1, 1, MESSAGE },
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD |
			     (traffic->extended ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
		.pd = traffic->extended ? unlocked_pd : pd,
		.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE,
	};

	run->send_cq = attr.send_cq;
	run->recv_cq = attr.recv_cq;
	run->qp = need(ibv_create_qp_ex(pd->context, &attr), "a QP");
	run->qp_ex = ibv_qp_to_qp_ex(run->qp);
	connect_to_itself(run->qp);
}

static void make_requests(struct run *run)
{
	run->sge = (struct ibv_sge) { (uintptr_t)mr->addr, MESSAGE, mr->lkey };
	run->receive = (struct ibv_recv_wr) { .sg_list = &run->sge, .num_sge = 1 };
	for (int i = 0; i < BATCH; i++)
		run->sends[i] = (struct ibv_send_wr) {
			.next = run->traffic->chained && i + 1 < BATCH ? &run->sends[i + 1] : NULL,
			.sg_list = &run->sge,
			.num_sge = 1,
			.opcode = run->traffic->opcode,
			.send_flags = IBV_SEND_SIGNALED | run->traffic->flags,
			.wr.rdma = { run->sge.addr + MESSAGE, mr->rkey },
		};
}

/* The count includes the program's own steps here, which ibv_post_send() has in its list. */
static inline __attribute__((always_inline)) int write_extended(struct ibv_qp_ex *qp,
								const struct ibv_sge *sge,
								int count, bool inline_data)
{
	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	for (int i = 0; i < count; i++) {
		qp->wr_id = i;
		ibv_wr_rdma_write(qp, sge->lkey, sge->addr + MESSAGE);
		if (inline_data)
			ibv_wr_set_inline_data(qp, (void *)sge->addr, MESSAGE);
		else
			ibv_wr_set_sge(qp, sge->lkey, sge->addr, MESSAGE);
	}
	return ibv_wr_complete(qp);
}

static inline __attribute__((always_inline)) int poll_extended(struct ibv_cq_ex *cq, int most)
{
	int count = 0;

	if (ibv_start_poll(cq, &(struct ibv_poll_cq_attr) {}))
		return 0;
	while (!cq->status && ++count < most && !ibv_next_poll(cq))
		;
	ibv_end_poll(cq);
	return count;
}

/* These three are apart, so that the count has none of their callers' bookkeeping. */
static __attribute__((noinline)) int count_send(struct run *run)
{
	struct ibv_send_wr *bad;

	if (!run->traffic->extended)
		return COUNT(&run->post_send, ibv_post_send(run->qp, run->sends, &bad));
	if (run->traffic->chained)
		return COUNT(&run->post_send, write_extended(run->qp_ex, &run->sge, BATCH, false));
	if (run->traffic->flags)
		return COUNT(&run->post_send, write_extended(run->qp_ex, &run->sge, 1, true));
	return COUNT(&run->post_send, write_extended(run->qp_ex, &run->sge, 1, false));
}

static __attribute__((noinline)) int count_recv(struct run *run)
{
	struct ibv_recv_wr *bad;

	if (run->qp->srq)
		return COUNT(&run->post_recv, ibv_post_srq_recv(run->qp->srq, &run->receive, &bad));
	return COUNT(&run->post_recv, ibv_post_recv(run->qp, &run->receive, &bad));
}

static __attribute__((noinline)) int count_poll(struct run *run, struct ibv_cq *cq, int most,
						struct tally *tally)
{
	static struct ibv_wc wc[BATCH];
	int count;

	if (run->traffic->extended)
		return COUNT(tally, poll_extended((struct ibv_cq_ex *)cq, most));
	count = COUNT(tally, ibv_poll_cq(cq, most, wc));
	for (int i = 0; i < count; i++)
		if (wc[i].status)
			errx(1, "a request failed: %s", ibv_wc_status_str(wc[i].status));
	return count;
}

/* Takes a batch's completions, @each at a time. Only a poll that finds that many counts. */
static void collect(struct run *run, struct ibv_cq *cq, int each, struct tally *tally)
{
	for (int left = BATCH, naps = 0, count = 0; left;) {
		if (naps++ == MOST_NAPS)
			errx(1, "a completion is missing");
		if (count != each)
			usleep(NAP_US);
		count = count_poll(run, cq, each, tally);
		tally->count -= count != each;
		left -= count;
	}
}

static void run_batch(struct run *run)
{
	const struct traffic *traffic = run->traffic;
	bool receives = traffic->opcode == IBV_WR_SEND;

	for (int i = 0; receives && i < BATCH; i++)
		must(count_recv(run), "post a receive");
	for (int i = 0; i < (traffic->chained ? 1 : BATCH); i++)
		must(count_send(run), "post a send");
	if (traffic->poll_one)
		collect(run, run->send_cq, 1, &run->poll_one);
	else
		collect(run, run->send_cq, BATCH, &run->poll_send);
	if (receives)
		collect(run, run->recv_cq, BATCH, &run->poll_recv);
	if (count_poll(run, run->send_cq, BATCH, &run->poll_empty))
		errx(1, "there is a completion too many");
}

static void run_traffic(const struct traffic *traffic)
{
	struct run *run = need(calloc(1, sizeof(*run)), "room");

	run->traffic = traffic;
	make_queues(run);
	make_requests(run);
	for (int round = 0; round < ROUNDS; round++)
		run_batch(run);
	report(traffic->post_send, &run->post_send, traffic->chained ? BATCH : 1);
	report(traffic->post_recv, &run->post_recv, 1);
	report(traffic->poll_send, &run->poll_send, BATCH);
	report(traffic->poll_recv, &run->poll_recv, BATCH);
	report(traffic->poll_one, &run->poll_one, 1);
	report(traffic->poll_empty, &run->poll_empty, 1);
}

static void open_device(const char *name)
{
	static char buffer[2 * MESSAGE];
	struct ibv_device **device = need(ibv_get_device_list(NULL), "a list of devices");
	struct ibv_parent_domain_init_attr parent = {};
	struct ibv_context *context;

	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	context = need(*device ? ibv_open_device(*device) : NULL, "a context");
	pd = need(ibv_alloc_pd(context), "a PD");
	mr = need(ibv_reg_mr(pd, buffer, sizeof(buffer), ACCESS), "a region");
	/* The stock provider has no thread domains, and is spared what needs one. */
	parent.pd = pd;
	parent.td = ibv_alloc_td(context, &(struct ibv_td_init_attr) {});
	if (parent.td)
		unlocked_pd = need(ibv_alloc_parent_domain(context, &parent), "a parent domain");
}

int main(int argc, char **argv)
{
	static struct tally nothing;

	if (argc != 3)
		errx(2, "usage: count_verbs DEVICE GID_INDEX");
	open_device(argv[1]);
	gid_index = atoi(argv[2]);
	for (int i = 0; i < ROUNDS; i++)
		COUNT(&nothing, 0);
	overhead = median(&nothing);
	for (size_t i = 0; i < sizeof(traffics) / sizeof(*traffics); i++)
		if (unlocked_pd || !traffics[i].extended)
			run_traffic(&traffics[i]);
	return 0;
}
