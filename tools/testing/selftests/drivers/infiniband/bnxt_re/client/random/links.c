// SPDX-License-Identifier: GPL-2.0
/*
 * Connected QPs and their traffic. After any failure a link is only ever destroyed, as nobody
 * knows then what firmware has done. Nothing is sent inline: a process that is killed in the
 * middle of a push leaves the adapter waiting for the rest, which is no doing of the driver's.
 */

#include <err.h>
#include <unistd.h>

#include "random.h"

#define MAX_LINKS	3
#define LINK_OBJECTS	(SIDES * 6)
#define LEAST_CQES	8
#define GRH_SIZE	40
#define UD_MTU		256
#define NAP_US		500
/* A tolerant worker takes silence for one more failure, and need not wait long for it. */
#define TOLERANT_WAIT_S	3

struct end {
	struct object *qp, *cq, *mr, *srq, *ah;
};

static struct link {
	struct end end[SIDES];
	u32 psn;		/* the first, and also the Q_Key */
	bool ud;
	bool up;
} links[MAX_LINKS];

static struct object *reserve(struct object *object)
{
	if (object) {
		object->reserved = true;
		object->users++;
	}
	return object;
}

static void let_go(struct object *object)
{
	if (object)
		object->users--;
}

/* Its objects are left for step_destroy(), in whatever state they are. */
static void drop(struct link *link)
{
	struct end *end;

	for (end = link->end; end < link->end + SIDES; end++) {
		let_go(end->qp);
		let_go(end->cq);
		let_go(end->mr);
		let_go(end->srq);
		let_go(end->ah);
	}
	*link = (struct link){};
}

static bool make_end(struct link *link, int side)
{
	struct object *pd = pick(KIND_PD, side);
	struct end *end = &link->end[side];

	if (!pd)
		return false;
	end->mr = reserve(make_mr(pd));
	end->cq = reserve(make_cq(side, LEAST_CQES + below(200)));
	end->ah = link->ud ? reserve(make_ah(pd)) : NULL;
	end->srq = below(3) ? NULL : reserve(make_srq(pd));
	if (!end->mr || !end->cq || (link->ud && !end->ah))
		return false;
	end->qp = reserve(make_qp(pd, end->cq, end->srq, link->ud));
	return end->qp;
}

static bool move(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	return worked(!VERB(ibv_modify_qp(qp, attr, IBV_QP_STATE | mask)), "ibv_modify_qp");
}

static bool connect_end(struct link *link, int side)
{
	struct ibv_qp *qp = link->end[side].qp->qp;
	struct ibv_qp_attr attr = {
		.port_num = PORT,
		.qkey = link->psn,
		.qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
		.path_mtu = IBV_MTU_1024,
		.ah_attr = path_from(side),
		.dest_qp_num = link->end[!side].qp->qp->qp_num,
		.rq_psn = link->psn,
		.sq_psn = link->psn,
		.max_dest_rd_atomic = 1,
		.max_rd_atomic = 1,
		.min_rnr_timer = 14,
		.timeout = 19,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	if (link->ud)
		return move(qp, &attr, IBV_QPS_INIT,
			    IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY) &&
		       move(qp, &attr, IBV_QPS_RTR, 0) &&
		       move(qp, &attr, IBV_QPS_RTS, IBV_QP_SQ_PSN);
	return move(qp, &attr, IBV_QPS_INIT,
		    IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) &&
	       move(qp, &attr, IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
		    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER) &&
	       move(qp, &attr, IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		    IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

void step_link(void)
{
	struct link *link = &links[below(MAX_LINKS)];

	if (link->up || !room_for(LINK_OBJECTS))
		return;
	link->ud = !below(4);
	link->psn = below(1 << 24);
	link->up = make_end(link, 0) && make_end(link, 1) && connect_end(link, 0) &&
		   connect_end(link, 1);
	if (!link->up)
		drop(link);
}

static struct link *any_link(void)
{
	int i, first = below(MAX_LINKS);

	for (i = 0; i < MAX_LINKS; i++)
		if (links[(first + i) % MAX_LINKS].up)
			return &links[(first + i) % MAX_LINKS];
	return NULL;
}

static struct ibv_sge start_of(const struct end *end, u32 length)
{
	return (struct ibv_sge){ (uintptr_t)end->mr->mr->addr, length, end->mr->mr->lkey };
}

static bool post_receive(struct end *end)
{
	struct ibv_sge sge = start_of(end, MR_SIZE);
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	return worked(end->srq ? !ibv_post_srq_recv(end->srq->srq, &wr, &bad) :
				 !ibv_post_recv(end->qp->qp, &wr, &bad), "posting a receive");
}

static bool post(struct link *link, int side, enum ibv_wr_opcode opcode, u32 length)
{
	struct end *end = &link->end[side], *peer = &link->end[!side];
	struct ibv_sge sge = start_of(end, length);
	struct ibv_send_wr wr = { .opcode = opcode, .sg_list = &sge, .num_sge = 1 }, *bad;

	if (link->ud) {
		wr.wr.ud.ah = end->ah->ah;
		wr.wr.ud.remote_qpn = peer->qp->qp->qp_num;
		wr.wr.ud.remote_qkey = link->psn;
	} else {
		wr.wr.rdma.remote_addr = (uintptr_t)peer->mr->mr->addr;
		wr.wr.rdma.rkey = peer->mr->mr->rkey;
	}
	/* The notification has nobody to wake, but it races with destroys all the same. */
	if (below(2))
		ibv_req_notify_cq(end->cq->cq, 0);
	return (opcode != IBV_WR_SEND || post_receive(peer)) &&
	       worked(!ibv_post_send(end->qp->qp, &wr, &bad), "posting a send");
}

static bool completes(struct end *end)
{
	u64 deadline = now_ms() + 1000ULL * (options.tolerant ? TOLERANT_WAIT_S :
								options.patience_s);
	struct ibv_wc wc;

	while (ibv_poll_cq(end->cq->cq, 1, &wc) != 1) {
		if (now_ms() > deadline)
			return worked(false, "waiting for a completion");
		usleep(NAP_US);
	}
	return worked(wc.status == IBV_WC_SUCCESS, ibv_wc_status_str(wc.status));
}

static void scribble(u8 *data, u32 length)
{
	u32 salt = below(UINT32_MAX);

	while (length--)
		data[length] = (length + salt) * 2654435761U >> 24;
}

/* Data that was acknowledged has to be right, whatever else may fail. */
void step_transfer(void)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ
	};
	struct link *link = any_link();
	enum ibv_wr_opcode opcode;
	int side = below(SIDES);
	u8 *ours, *theirs;
	u32 length;

	if (!link)
		return;
	opcode = opcodes[link->ud ? 0 : below(ARRAY_SIZE(opcodes))];
	length = 1 + below(link->ud ? UD_MTU : MR_SIZE);
	ours = link->end[side].mr->mr->addr;
	theirs = link->end[!side].mr->mr->addr + (link->ud ? GRH_SIZE : 0);
	scribble(opcode == IBV_WR_RDMA_READ ? theirs : ours, length);

	if (!post(link, side, opcode, length) || !completes(&link->end[side]) ||
	    (opcode == IBV_WR_SEND && !completes(&link->end[!side]))) {
		drop(link);
		return;
	}
	if (memcmp(ours, theirs, length))
		errx(KSFT_FAIL, "wrong data after %u bytes with opcode %d", length, opcode);
	record->transfers++;
}

void step_resize(void)
{
	struct link *link = any_link();
	struct ibv_cq *cq;
	int depth;

	if (!link)
		return;
	cq = link->end[below(SIDES)].cq->cq;
	depth = LEAST_CQES + below(300);
	/* The provider doubles the depth, and refuses the one that it has. */
	depth += 2 * depth == cq->cqe;
	/* It frees the live ring if the kernel refuses, so nothing can follow that. */
	if (!worked(!VERB(ibv_resize_cq(cq, depth)), "ibv_resize_cq"))
		_exit(KSFT_PASS);
}

/* A request may still be under way, and one QP is sometimes stopped under it. */
void step_unlink(void)
{
	struct link *link = any_link();
	struct ibv_qp_attr attr = {};

	if (!link)
		return;
	if (below(2))
		post(link, below(SIDES), IBV_WR_SEND, link->ud ? UD_MTU : MR_SIZE);
	if (below(2))
		move(link->end[below(SIDES)].qp->qp, &attr, IBV_QPS_ERR, 0);
	drop(link);
}

void unlink_all(void)
{
	int i;

	for (i = 0; i < MAX_LINKS; i++)
		drop(&links[i]);
}
