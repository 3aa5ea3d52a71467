// SPDX-License-Identifier: GPL-2.0
/* Objects and traffic that several cases share */
#include <linux/delay.h>

#include "bench.h"

#define DEPTH		256
#define READS		16
#define ACK_TIMEOUT	19	/* 2 s: nothing is sent twice merely because the host is busy */

static void cq_notified(struct ib_cq *cq, void *listener)
{
	u64 now = rdtsc();
	struct link *link = listener;

	link->notified_at = now;
	complete(&link->notified);
}

struct ib_cq *cq_new(struct bench *bench, u32 depth, struct link *listener)
{
	struct ib_cq_init_attr attr = { .cqe = depth };

	return ib_create_cq(bench->device, listener ? cq_notified : NULL, NULL, listener, &attr);
}

struct ib_qp_init_attr qp_shape(const struct link *link, enum ib_qp_type type, u32 depth, u32 sges)
{
	return (struct ib_qp_init_attr) {
		.send_cq = link->send_cq,
		.recv_cq = link->recv_cq,
		.srq = link->srq,
		.qp_type = type,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.port_num = PORT,
		.cap.max_send_wr = depth,
		.cap.max_send_sge = sges,
		.cap.max_recv_wr = link->srq ? 0 : depth,
		.cap.max_recv_sge = link->srq ? 0 : sges,
	};
}

/* Takes a QP to RTS, as its own peer. */
int qp_connect(struct bench *bench, struct ib_qp *qp)
{
	static const struct {
		enum ib_qp_state state;
		int rc_mask;
		int ud_mask;
	} steps[] = {
		{ IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		  IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY },
		{ IB_QPS_RTR, IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			      IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER },
		{ IB_QPS_RTS, IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			      IB_QP_MAX_QP_RD_ATOMIC, IB_QP_SQ_PSN },
	};
	struct ib_qp_attr attr = {
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
		.ah_attr = bench->path,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.max_dest_rd_atomic = READS,
		.max_rd_atomic = READS,
		.min_rnr_timer = IB_RNR_TIMER_001_28,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
	int err = 0;

	for (int i = 0; !err && i < ARRAY_SIZE(steps); i++) {
		int mask = qp->qp_type == IB_QPT_RC ? steps[i].rc_mask : steps[i].ud_mask;

		attr.qp_state = steps[i].state;
		err = ib_modify_qp(qp, &attr, IB_QP_STATE | mask);
	}
	return err;
}

void cq_close(struct ib_cq *cq)
{
	if (!IS_ERR_OR_NULL(cq))
		ib_destroy_cq(cq);
}

void qp_close(struct ib_qp *qp)
{
	if (!IS_ERR_OR_NULL(qp))
		ib_destroy_qp(qp);
}

void mr_close(struct ib_mr *mr)
{
	if (!IS_ERR_OR_NULL(mr))
		ib_dereg_mr(mr);
}

void link_close(struct link *link)
{
	if (IS_ERR_OR_NULL(link))
		return;
	qp_close(link->qp);
	if (!IS_ERR_OR_NULL(link->ah))
		rdma_destroy_ah(link->ah, RDMA_DESTROY_AH_SLEEPABLE);
	if (!IS_ERR_OR_NULL(link->srq))
		ib_destroy_srq(link->srq);
	cq_close(link->recv_cq);
	cq_close(link->send_cq);
	kfree(link);
}

static int make_objects(struct link *link, enum link_kind kind)
{
	struct ib_srq_init_attr srq = { .attr = { .max_wr = DEPTH, .max_sge = MAX_SGES } };
	struct bench *bench = link->bench;
	struct ib_qp_init_attr shape;
	int err;

	link->send_cq = cq_new(bench, DEPTH, link);
	link->recv_cq = cq_new(bench, DEPTH, NULL);
	if (kind == LINK_SRQ)
		link->srq = ib_create_srq(bench->pd, &srq);
	if (kind == LINK_UD)
		link->ah = rdma_create_ah(bench->pd, &bench->path, RDMA_CREATE_AH_SLEEPABLE);
	err = PTR_ERR_OR_ZERO(link->send_cq) ?: PTR_ERR_OR_ZERO(link->recv_cq) ?:
	      PTR_ERR_OR_ZERO(link->srq) ?: PTR_ERR_OR_ZERO(link->ah);
	if (err)
		return err;

	shape = qp_shape(link, kind == LINK_UD ? IB_QPT_UD : IB_QPT_RC, DEPTH, MAX_SGES);
	shape.cap.max_inline_data = MESSAGE;
	link->qp = ib_create_qp(bench->pd, &shape);
	return PTR_ERR_OR_ZERO(link->qp) ?: qp_connect(bench, link->qp);
}

struct link *link_open(struct bench *bench, enum link_kind kind)
{
	struct link *link __free(link) = kzalloc(sizeof(*link), GFP_KERNEL);
	int err;

	if (!link)
		return ERR_PTR(-ENOMEM);
	link->bench = bench;
	init_completion(&link->notified);
	err = make_objects(link, kind);
	return err ? ERR_PTR(err) : no_free_ptr(link);
}

int post_write(struct bench *bench, struct ib_qp *qp)
{
	struct ib_sge sge = { bench->dma, MESSAGE, bench->pd->local_dma_lkey };
	struct ib_rdma_wr write = {
		.wr.opcode = IB_WR_RDMA_WRITE,
		.wr.send_flags = IB_SEND_SIGNALED,
		.wr.sg_list = &sge,
		.wr.num_sge = 1,
		.remote_addr = bench->dma + PAGE_SIZE,
		.rkey = bench->pd->unsafe_global_rkey,
	};

	return ib_post_send(qp, &write.wr, NULL);
}

static int check_completions(const struct ib_wc *wc, int count)
{
	for (int i = 0; i < count; i++) {
		if (wc[i].status != IB_WC_SUCCESS) {
			pr_err("a request failed: %s\n", ib_wc_status_msg(wc[i].status));
			return -EIO;
		}
	}
	return min(count, 0);
}

/* Waits for @count completions, which must be good. */
int drain(struct ib_cq *cq, int count)
{
	unsigned long deadline = jiffies + PATIENCE;
	struct ib_wc wc;

	while (count) {
		int got = ib_poll_cq(cq, 1, &wc);
		int err = check_completions(&wc, got);

		if (err)
			return err;
		if (time_after(jiffies, deadline))
			return -ETIMEDOUT;
		if (!got)
			fsleep(100);
		count -= got;
	}
	return 0;
}

/*
 * Takes @count completions. Only a poll that finds them all at once goes into
 * @tally, and as nothing tells when it will, a miss lengthens the next wait.
 */
int count_poll(struct ib_cq *cq, int count, struct tally *tally)
{
	static unsigned long wait_us;
	static struct ib_wc wc[BATCH];
	struct tally poll = {};
	int got;

	wait_us = clamp(wait_us, USEC_PER_MSEC, USEC_PER_SEC);
	fsleep(wait_us);
	got = COUNT(&poll, ib_poll_cq(cq, BATCH, wc));
	if (got > count)
		return -EOVERFLOW;
	if (got == count) {
		tally->instructions += poll.instructions;
		tally->operations += max(count, 1);
		wait_us -= wait_us / 8;
	} else {
		wait_us *= 2;
	}
	return check_completions(wc, got) ?: drain(cq, count - got);
}
