// SPDX-License-Identifier: GPL-2.0
/* Instructions in the verbs that post, poll and arm */
#include <linux/scatterlist.h>

#include "bench.h"

/* Enough for every ring to wrap, so that a mean includes its share of that */
#define OPERATIONS	1024
#define POLLS_OF_ONE	64
#define REGION_PAGES	16

union any_wr {
	struct ib_send_wr wr;
	struct ib_rdma_wr rdma;
	struct ib_ud_wr ud;
};

/* Batches of requests of one kind, and the names under which their costs are reported */
static const struct traffic {
	enum link_kind link;
	enum ib_wr_opcode opcode;
	int flags;
	int sges;
	bool chained;
	const char *post_send;
	const char *poll_send;
	const char *post_recv;
	const char *poll_recv;
} traffics[] = {
	{ LINK_RC, IB_WR_RDMA_WRITE, .post_send = "write", .poll_send = "poll_send" },
	{ LINK_RC, IB_WR_RDMA_WRITE, .chained = true, .post_send = "write_chain" },
	{ LINK_RC, IB_WR_RDMA_WRITE, .sges = MAX_SGES, .post_send = "write_sges" },
	{ LINK_RC, IB_WR_RDMA_WRITE, IB_SEND_INLINE, .post_send = "write_inline" },
	{ LINK_RC, IB_WR_RDMA_READ, .post_send = "read" },
	{ LINK_RC, IB_WR_SEND, .post_send = "send", .post_recv = "recv", .poll_recv = "poll_recv" },
	{ LINK_RC, IB_WR_SEND, .chained = true, .post_recv = "recv_chain" },
	{ LINK_UD, IB_WR_SEND, .post_send = "send_ud", .poll_recv = "poll_ud" },
	{ LINK_SRQ, IB_WR_SEND, .post_recv = "srq", .poll_recv = "poll_srq" },
	{ LINK_SRQ, IB_WR_SEND, .chained = true, .post_recv = "srq_chain" },
};

struct run {
	const struct traffic *traffic;
	struct link *link;
	struct ib_sge from[MAX_SGES];
	struct ib_sge to;
	union any_wr sends[BATCH];
	struct ib_recv_wr receives[BATCH];
	struct tally post_send, poll_send, post_recv, poll_recv;
};

static void prepare_send(struct run *run, union any_wr *send)
{
	const struct traffic *traffic = run->traffic;
	struct bench *bench = run->link->bench;

	send->wr.opcode = traffic->opcode;
	send->wr.send_flags = IB_SEND_SIGNALED | traffic->flags;
	send->wr.sg_list = run->from;
	send->wr.num_sge = traffic->sges ?: 1;
	if (traffic->link == LINK_UD) {
		send->ud.ah = run->link->ah;
		send->ud.remote_qpn = run->link->qp->qp_num;
		send->ud.remote_qkey = QKEY;
	} else {
		send->rdma.remote_addr = run->to.addr;
		send->rdma.rkey = bench->pd->unsafe_global_rkey;
	}
}

static void prepare(struct run *run)
{
	struct bench *bench = run->link->bench;
	u64 source = run->traffic->flags & IB_SEND_INLINE ? (uintptr_t)bench->buffer : bench->dma;
	u32 lkey = bench->pd->local_dma_lkey;

	for (int i = 0; i < MAX_SGES; i++)
		run->from[i] = (struct ib_sge) { source + i * MESSAGE, MESSAGE, lkey };
	run->to = (struct ib_sge) { bench->dma + PAGE_SIZE, PAGE_SIZE, lkey };

	for (int i = 0; i < BATCH; i++) {
		prepare_send(run, &run->sends[i]);
		run->receives[i].sg_list = &run->to;
		run->receives[i].num_sge = 1;
		if (run->traffic->chained && i) {
			run->sends[i - 1].wr.next = &run->sends[i].wr;
			run->receives[i - 1].next = &run->receives[i];
		}
	}
}

/* These three are apart, so that the count has none of their callers' bookkeeping. */
static noinline int count_send(struct ib_qp *qp, struct ib_send_wr *wr, struct tally *tally)
{
	const struct ib_send_wr *bad;

	return COUNT(tally, ib_post_send(qp, wr, &bad));
}

static noinline int count_recv(struct ib_qp *qp, struct ib_recv_wr *wr, struct tally *tally)
{
	const struct ib_recv_wr *bad;

	return COUNT(tally, ib_post_recv(qp, wr, &bad));
}

static noinline int count_srq(struct ib_srq *srq, struct ib_recv_wr *wr, struct tally *tally)
{
	const struct ib_recv_wr *bad;

	return COUNT(tally, ib_post_srq_recv(srq, wr, &bad));
}

static int run_batch(struct run *run)
{
	bool receives = run->traffic->opcode == IB_WR_SEND;
	int calls = run->traffic->chained ? 1 : BATCH;
	struct link *link = run->link;
	int err = 0;

	for (int i = 0; receives && !err && i < calls; i++)
		err = link->srq ? count_srq(link->srq, &run->receives[i], &run->post_recv) :
				  count_recv(link->qp, &run->receives[i], &run->post_recv);
	for (int i = 0; !err && i < calls; i++)
		err = count_send(link->qp, &run->sends[i].wr, &run->post_send);
	run->post_recv.operations += BATCH;
	run->post_send.operations += BATCH;

	err = err ?: count_poll(link->send_cq, BATCH, &run->poll_send);
	return err || !receives ? err : count_poll(link->recv_cq, BATCH, &run->poll_recv);
}

static void report_tally(struct bench *bench, const char *name, const struct tally *tally)
{
	if (name && tally->operations)
		report(bench, name, "", tally->instructions, tally->operations);
}

static int run_traffic(struct bench *bench, const struct traffic *traffic)
{
	struct link *link __free(link) = link_open(bench, traffic->link);
	struct run *run __free(kfree) = kzalloc(sizeof(*run), GFP_KERNEL);
	int err = 0;

	if (IS_ERR(link) || !run)
		return PTR_ERR_OR_ZERO(link) ?: -ENOMEM;
	run->traffic = traffic;
	run->link = link;
	prepare(run);
	for (int i = 0; !err && i < OPERATIONS / BATCH; i++)
		err = run_batch(run);

	report_tally(bench, traffic->post_send, &run->post_send);
	report_tally(bench, traffic->poll_send, &run->poll_send);
	report_tally(bench, traffic->post_recv, &run->post_recv);
	report_tally(bench, traffic->poll_recv, &run->poll_recv);
	return err;
}

static int run_short_polls(struct link *link)
{
	struct tally one = {}, empty = {};
	int err = 0;

	for (int i = 0; !err && i < POLLS_OF_ONE; i++)
		err = post_write(link->bench, link->qp) ?: count_poll(link->send_cq, 1, &one) ?:
		      count_poll(link->send_cq, 0, &empty);
	report_tally(link->bench, "poll_one", &one);
	report_tally(link->bench, "poll_empty", &empty);
	return err;
}

static int run_notify(struct link *link)
{
	struct tally arm = { .operations = 1 };
	struct ib_cq *cq = link->send_cq;
	u64 interrupt;
	int err;

	err = COUNT(&arm, ib_req_notify_cq(cq, IB_CQ_NEXT_COMP)) ?:
	      count_interrupt(link, &interrupt);
	if (err)
		return err;
	report_tally(link->bench, "notify", &arm);
	report(link->bench, "interrupt", "", interrupt, 1);
	return 0;
}

/* The drivers divide the work differently between mapping and posting, so count both. */
static int count_registration(struct link *link, struct ib_mr *mr, struct scatterlist *sg,
			      struct tally *tally)
{
	struct ib_send_wr invalidate = {
		.opcode = IB_WR_LOCAL_INV,
		.send_flags = IB_SEND_SIGNALED,
	};
	struct ib_reg_wr reg = {
		.wr.opcode = IB_WR_REG_MR,
		.mr = mr,
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE,
	};

	if (COUNT(tally, ib_map_mr_sg(mr, sg, REGION_PAGES, NULL, PAGE_SIZE)) != REGION_PAGES)
		return -EINVAL;
	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	reg.key = mr->rkey;
	invalidate.ex.invalidate_rkey = mr->rkey;
	tally->operations++;
	return count_send(link->qp, &reg.wr, tally) ?: count_send(link->qp, &invalidate, tally) ?:
	       drain(link->send_cq, 1);
}

static int run_registration(struct link *link)
{
	struct ib_pd *pd = link->bench->pd;
	struct ib_mr *mr __free(mr) = ib_alloc_mr(pd, IB_MR_TYPE_MEM_REG, REGION_PAGES);
	struct scatterlist sg[REGION_PAGES];
	struct tally tally = {};
	int err = PTR_ERR_OR_ZERO(mr);

	/* No two pages are neighbours. */
	sg_init_table(sg, REGION_PAGES);
	for (int i = 0; i < REGION_PAGES; i++) {
		sg_dma_address(&sg[i]) = link->bench->dma + 2 * i * PAGE_SIZE;
		sg_dma_len(&sg[i]) = PAGE_SIZE;
	}
	for (int i = 0; !err && i < OPERATIONS / 2; i++)
		err = count_registration(link, mr, sg, &tally);
	report_tally(link->bench, "fast_reg", &tally);
	return err;
}

int run_verbs(struct bench *bench)
{
	struct link *link __free(link) = link_open(bench, LINK_RC);
	int err = PTR_ERR_OR_ZERO(link);

	for (int i = 0; !err && i < ARRAY_SIZE(traffics); i++)
		err = run_traffic(bench, &traffics[i]);
	return err ?: run_short_polls(link) ?: run_notify(link) ?: run_registration(link);
}
