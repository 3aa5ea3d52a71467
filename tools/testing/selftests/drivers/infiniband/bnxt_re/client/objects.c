// SPDX-License-Identifier: GPL-2.0
/* The two adapters, and connected QPs between them. */

#include "verbs.h"

static const struct setup defaults = {
	.depth = 16,
	.sges = 2,
	.buffer_size = 64 * KIB,
	.psn = 0x123456,
	.timeout = 19,		/* 2 s: nothing is sent twice merely because the host is busy */
	.hop_limit = 64,
	.rd_atomic = 4,
};

#define RNR_TIMER	14	/* 1.28 ms */
#define RETRY_COUNT	7
#define RNR_FOREVER	7

struct side near, far;

static enum chip chip_of(u32 pci_id)
{
	switch (pci_id >> 4) {
	case 0x175:
	case 0x180:
		return CHIP_P5;
	case 0x176:
	case 0x181:
	case 0xd81:
	case 0xd82:
		return CHIP_P7;
	default:
		return CHIP_P4;
	}
}

static void open_side(struct side *side, const struct job_side *job_side)
{
	memset(side, 0, sizeof(*side));
	side->job = job_side;
	side_open(side);
	side->pd = pd_new(side);
	side->chip = chip_of(side->attr.vendor_part_id);
	/* Soft-RoCE offers more than any adapter. */
	if (side->max_sge >= MAX_SGES)
		side->max_sge = MAX_SGES - 1;
}

void open_sides(void)
{
	memory_init();
	open_side(&near, &job.side[0]);
	open_side(&far, &job.side[1]);
}

void record_event(struct side *side, enum ib_event_type type, const void *object)
{
	if (side->num_events == MAX_EVENTS)
		return;
	side->events[side->num_events].type = type;
	side->events[side->num_events].object = object;
	side->num_events++;
}

/* The object is a QP, CQ or SRQ, or NULL for events of the port and the device. */
int count_events(struct side *side, enum ib_event_type type, const void *object)
{
	int i, count = 0;

	side_collect_events(side);
	for (i = 0; i < side->num_events; i++)
		count += side->events[i].type == type && side->events[i].object == object;
	return count;
}

void expect_event(struct side *side, enum ib_event_type type, const void *object)
{
	wait_for(count_events(side, type, object), "no event '%s'; the last of %d was '%s'",
		 ib_event_msg(type), side->num_events,
		 side->num_events ? ib_event_msg(side->events[side->num_events - 1].type) : "");
}

void need_atomics(void)
{
	if (near.chip == CHIP_P4) {
		require_eq(near.attr.atomic_cap, IB_ATOMIC_NONE);
		skip("this chip has no atomics");
	}
	/* The model's PCIe path allows them, so there they must be offered. */
	if (near.attr.atomic_cap == IB_ATOMIC_NONE || far.attr.atomic_cap == IB_ATOMIC_NONE)
		conclude(job.model ? MSG_FAIL : MSG_SKIP, "atomics are not offered");
}

void need_retransmission(void)
{
	if (IN_KERNEL && job.stock && !(job.model && model_stat(&near, "msn_table")))
		stock_cannot("a kernel QP's first lap of PSN entries all go to index 0");
}

s64 model_stat(const struct side *side, const char *name)
{
	return shell("nicctl %s stats | grep -Po '^%s \\K.*'", side->job->device, name);
}

struct cq *cq_new(struct side *side, int depth, int vector)
{
	struct cq *cq = zalloc(sizeof(*cq));

	cq->side = side;
	must(cq_create(cq, depth, vector));
	return cq;
}

struct ib_srq *srq_new(struct side *side, int depth, int sges)
{
	struct ib_srq_attr attr = { .max_wr = depth, .max_sge = sges };
	struct ib_srq *srq;

	must(srq_create(side, &attr, &srq));
	return srq;
}

static void apply_defaults(struct setup *setup)
{
	setup->depth = setup->depth ?: defaults.depth;
	setup->sges = setup->sges ?: defaults.sges;
	setup->buffer_size = setup->buffer_size ?: defaults.buffer_size;
	setup->psn = setup->psn ?: defaults.psn;
	setup->mtu = setup->mtu ?: near.mtu;
	setup->timeout = setup->timeout ?: defaults.timeout;
	setup->hop_limit = setup->hop_limit ?: defaults.hop_limit;
	setup->rd_atomic = setup->rd_atomic ?: defaults.rd_atomic;
}

/* Everything but the QP itself. The role is 0 for the sender and 1 for the receiver. */
struct end *end_prepare(struct side *side, const struct setup *wanted, int role)
{
	struct end *end = zalloc(sizeof(*end));
	struct setup *setup = &end->setup;

	*setup = *wanted;
	apply_defaults(setup);
	end->side = side;
	end->buffer = buffer_new(side, setup->buffer_size);
	/* Room for a queue that turns out deeper than it was asked to be. */
	end->send_cq = setup->cq[role] ?: cq_new(side, 2 * setup->depth, 0);
	end->recv_cq = setup->cq[role] ?: cq_new(side, 2 * setup->depth, 0);
	end->srq = role ? setup->srq : NULL;
	end->cap = (struct ib_qp_cap){
		.max_send_wr = setup->depth,
		.max_recv_wr = end->srq ? 0 : setup->depth,
		.max_send_sge = setup->sges,
		.max_recv_sge = end->srq ? 0 : setup->sges,
		.max_inline_data = setup->inline_size,
	};
	return end;
}

/* Two QPs in RESET. */
struct end *pair_create(const struct setup *setup)
{
	enum ib_qp_type type = setup->ud ? IB_QPT_UD : IB_QPT_RC;
	struct end *sender = end_prepare(&near, setup, 0);
	struct end *receiver = end_prepare(setup->loopback ? &near : &far, setup, 1);

	sender->peer = receiver;
	receiver->peer = sender;
	must(qp_create(sender, type));
	must(qp_create(receiver, type));
	return sender;
}

void path_init(struct rdma_ah_attr *path, const struct end *end)
{
	memset(path, 0, sizeof(*path));
	path->port_num = PORT;
	path->sl = end->setup.sl;
	path->grh.sgid_index = end->side->job->gid_index;
	path->grh.hop_limit = end->setup.hop_limit;
	path->grh.traffic_class = end->setup.traffic_class;
	memcpy(path->grh.dgid.raw, end->peer->side->job->gid, sizeof(path->grh.dgid));
	path_complete(path, end->peer->side);
}

void end_init(struct end *end)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT,
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = REMOTE_ACCESS & ~end->setup.denied,
	};

	must(ib_modify_qp(end->qp, &attr, IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT |
			  (end->setup.ud ? IB_QP_QKEY : IB_QP_ACCESS_FLAGS)));
}

/* From INIT to RTS. */
void end_connect(struct end *end)
{
	const struct setup *setup = &end->setup;
	int to_rtr = IB_QP_STATE, to_rts = IB_QP_STATE | IB_QP_SQ_PSN;
	struct ib_qp_attr attr = {
		.path_mtu = setup->mtu,
		.dest_qp_num = end->peer->qp->qp_num,
		.rq_psn = end->peer->setup.psn,
		.sq_psn = setup->psn,
		.max_dest_rd_atomic = setup->rd_atomic,
		.max_rd_atomic = setup->rd_atomic,
		.min_rnr_timer = RNR_TIMER,
		.timeout = setup->timeout,
		.retry_cnt = RETRY_COUNT,
		.rnr_retry = setup->no_rnr_retry ? 0 : RNR_FOREVER,
	};

	path_init(&attr.ah_attr, end);
	if (setup->ud) {
		end->ah = ah_new(end->side, &attr.ah_attr);
	} else {
		to_rtr |= IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			  IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER;
		to_rts |= IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			  IB_QP_MAX_QP_RD_ATOMIC;
	}
	attr.qp_state = IB_QPS_RTR;
	must(ib_modify_qp(end->qp, &attr, to_rtr));
	attr.qp_state = IB_QPS_RTS;
	if (setup->late_rnr_timer) {
		attr.min_rnr_timer = 0;
		to_rts |= IB_QP_MIN_RNR_TIMER;
	}
	must(ib_modify_qp(end->qp, &attr, to_rts));
}

void pair_connect(struct end *end)
{
	end_init(end);
	end_init(end->peer);
	end_connect(end);
	end_connect(end->peer);
}

struct end *__pair(const struct setup *setup)
{
	struct end *end = pair_create(setup);

	pair_connect(end);
	return end;
}

void set_state(struct end *end, enum ib_qp_state qp_state)
{
	struct ib_qp_attr attr = { .qp_state = qp_state };

	must(ib_modify_qp(end->qp, &attr, IB_QP_STATE));
}

enum ib_qp_state get_state(struct end *end)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	must(ib_query_qp(end->qp, &attr, IB_QP_STATE, &init));
	return attr.qp_state;
}

/* Let the peer use atomics on this end's buffer, which a kernel PD's own key does not. */
void allow_atomics(struct end *end)
{
	struct buffer *buffer = end->buffer;

	buffer->rkey = region_new(end, buffer->addr, buffer->size, FULL_ACCESS)->rkey;
}
