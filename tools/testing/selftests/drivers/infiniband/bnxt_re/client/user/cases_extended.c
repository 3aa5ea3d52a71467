// SPDX-License-Identifier: GPL-2.0
/*
 * Our provider's extended CQs, ibv_wr_*() calls, and thread and parent domains. These cases put
 * translators in the place of ibv_post_send() and ibv_poll_cq(), so that the harness checks it all.
 */

#include "user.h"

#define DATAGRAM_OPS	(IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define RC_OPS		(DATAGRAM_OPS | IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_READ | \
			 IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_SEND_WITH_INV)
#define ATOMIC_OPS	(IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)

/* The parent domain that each side's queues are made in, if any */
static struct ibv_pd *parents[2];
static int rings_allocated, rings_freed;

static void build_operation(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	u64 addr = wr->wr.rdma.remote_addr;
	u32 rkey = wr->wr.rdma.rkey;

	qp->wr_id = wr->wr_id;
	qp->wr_flags = wr->send_flags & ~IBV_SEND_INLINE;
	switch (wr->opcode) {
	case IBV_WR_SEND:
		return ibv_wr_send(qp);
	case IBV_WR_SEND_WITH_IMM:
		return ibv_wr_send_imm(qp, wr->imm_data);
	case IBV_WR_SEND_WITH_INV:
		return ibv_wr_send_inv(qp, wr->invalidate_rkey);
	case IBV_WR_RDMA_WRITE:
		return ibv_wr_rdma_write(qp, rkey, addr);
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		return ibv_wr_rdma_write_imm(qp, rkey, addr, wr->imm_data);
	case IBV_WR_RDMA_READ:
		return ibv_wr_rdma_read(qp, rkey, addr);
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		return ibv_wr_atomic_cmp_swp(qp, wr->wr.atomic.rkey, addr,
					     wr->wr.atomic.compare_add, wr->wr.atomic.swap);
	default:
		return ibv_wr_atomic_fetch_add(qp, wr->wr.atomic.rkey, addr,
					       wr->wr.atomic.compare_add);
	}
}

static void set_data(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	const struct ibv_sge *sg = wr->sg_list;
	struct ibv_data_buf pieces[MAX_SGES];

	for (int i = 0; i < wr->num_sge; i++)
		pieces[i] = (struct ibv_data_buf){ (void *)(uintptr_t)sg[i].addr, sg[i].length };
	if (!(wr->send_flags & IBV_SEND_INLINE) && wr->num_sge == 1)
		ibv_wr_set_sge(qp, sg->lkey, sg->addr, sg->length);
	else if (!(wr->send_flags & IBV_SEND_INLINE))
		ibv_wr_set_sge_list(qp, wr->num_sge, sg);
	else if (wr->num_sge == 1)
		ibv_wr_set_inline_data(qp, pieces->addr, pieces->length);
	else
		ibv_wr_set_inline_data_list(qp, wr->num_sge, pieces);
}

/* A datagram's address may come before its data or after. */
static int post_extended(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(ibqp);

	*bad = wr;
	ibv_wr_start(qp);
	for (; wr; wr = wr->next) {
		bool data_first = next_random() & 1;

		build_operation(qp, wr);
		if (data_first)
			set_data(qp, wr);
		if (ibqp->qp_type == IBV_QPT_UD)
			ibv_wr_set_ud_addr(qp, wr->wr.ud.ah, wr->wr.ud.remote_qpn,
					   wr->wr.ud.remote_qkey);
		if (!data_first)
			set_data(qp, wr);
	}
	return ibv_wr_complete(qp);
}

static int poll_extended(struct ibv_cq *ibcq, int budget, struct ibv_wc *wc)
{
	struct ibv_cq_ex *cq = (struct ibv_cq_ex *)ibcq;
	int count = 0, err = ibv_start_poll(cq, &(struct ibv_poll_cq_attr){});

	if (err)
		return err == ENOENT ? 0 : -err;
	do {
		wc[count++] = (struct ibv_wc){
			.wr_id = cq->wr_id,
			.status = cq->status,
			.opcode = ibv_wc_read_opcode(cq),
			.vendor_err = ibv_wc_read_vendor_err(cq),
			.byte_len = ibv_wc_read_byte_len(cq),
			.imm_data = ibv_wc_read_imm_data(cq),
			.qp_num = ibv_wc_read_qp_num(cq),
			.src_qp = ibv_wc_read_src_qp(cq),
			.wc_flags = ibv_wc_read_wc_flags(cq),
			.slid = ibv_wc_read_slid(cq),
			.sl = ibv_wc_read_sl(cq),
			.dlid_path_bits = ibv_wc_read_dlid_path_bits(cq),
		};
	} while (count < budget && !(err = ibv_next_poll(cq)));
	ibv_end_poll(cq);
	return !err || err == ENOENT ? count : -err;
}

static struct ibv_pd *domain_of(const struct side *side)
{
	return parents[side == &far] ?: side->pd;
}

static void destroy_cq(void *cq)
{
	must(ibv_destroy_cq(((struct cq *)cq)->cq));
}

static struct cq *extended_cq(struct side *side, int depth)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = depth,
		.wc_flags = IBV_WC_STANDARD_FLAGS,
		.comp_mask = parents[side == &far] ? IBV_CQ_INIT_ATTR_MASK_PD : 0,
		.parent_domain = parents[side == &far],
	};
	struct cq *cq = zalloc(sizeof(*cq));

	cq->side = side;
	cq->cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(side->pd->context, &attr));
	require(cq->cq, "cannot create an extended CQ: %m");
	defer(destroy_cq, cq);
	return cq;
}

static void destroy_srq(void *srq)
{
	must(ibv_destroy_srq(srq));
}

static struct ibv_srq *extended_srq(struct side *side)
{
	struct ibv_srq_init_attr_ex attr = {
		.srq_context = side,
		.attr = { .max_wr = 16, .max_sge = 2 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
		.srq_type = IBV_SRQT_BASIC,
		.pd = domain_of(side),
	};
	struct ibv_srq *srq = ibv_create_srq_ex(side->pd->context, &attr);

	require(srq, "cannot create an extended SRQ: %m");
	defer(destroy_srq, srq);
	require(srq->srq_context == side && srq->pd == attr.pd, "the SRQ lacks its context or PD");
	return srq;
}

static void destroy_qp(void *end)
{
	must(ibv_destroy_qp(((struct end *)end)->qp));
}

static int try_extended_qp(struct end *end, u64 operations)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = end->send_cq->cq,
		.recv_cq = end->recv_cq->cq,
		.srq = end->srq,
		.cap = end->cap,
		.qp_type = end->setup.ud ? IBV_QPT_UD : IBV_QPT_RC,
		.sq_sig_all = end->setup.signal_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = domain_of(end->side),
		.send_ops_flags = operations,
	};

	end->qp = ibv_create_qp_ex(attr.pd->context, &attr);
	if (!end->qp)
		return errno;
	defer_qp(destroy_qp, end);
	end->cap = attr.cap;
	return 0;
}

static struct end *extended_end(struct side *side, struct setup *setup, int role)
{
	u64 atomics = side->attr.atomic_cap == IBV_ATOMIC_NONE ? 0 : ATOMIC_OPS;
	struct end *end;

	side->pd->context->ops.post_send = post_extended;
	side->pd->context->ops.poll_cq = poll_extended;
	setup->cq[role] = extended_cq(side, 32);
	end = end_prepare(side, setup, role);
	must(try_extended_qp(end, setup->ud ? DATAGRAM_OPS : RC_OPS | atomics));
	return end;
}

static struct end *__extended_pair(struct setup *setup)
{
	struct end *end = extended_end(&near, setup, 0);

	end->peer = extended_end(&far, setup, 1);
	end->peer->peer = end;
	pair_connect(end);
	return end;
}

#define extended_pair(...) __extended_pair(&(struct setup){ .depth = 11, __VA_ARGS__ })

static void test_extended_rc(void)
{
	need_our_provider();
	transfer_mix(extended_pair(.sges = near.max_sge, .inline_size = INLINE_SIZE,
				   .buffer_size = 4 * KIB), 550, 128);
	transfer_mix(extended_pair(.signal_all = true, .mtu = IB_MTU_256), 22, 2000);
	transfer_one(extended_pair(), IB_WR_SEND_WITH_IMM, 0);
}

static void test_extended_ud(void)
{
	need_our_provider();
	transfer_mix(extended_pair(.ud = true, .sges = 3, .inline_size = INLINE_SIZE,
				   .buffer_size = 4 * KIB), 330, 128);
}

static void test_extended_atomics(void)
{
	static const struct op ops[] = {
		{ .opcode = IB_WR_ATOMIC_FETCH_AND_ADD, .length = 8 },
		{ .opcode = IB_WR_ATOMIC_CMP_AND_SWP, .length = 8 },
		{ .opcode = IB_WR_RDMA_WRITE, .length = 100 },
	};
	struct end *end;

	need_our_provider();
	need_atomics();
	end = extended_pair();
	for (int round = 0; round < 10; round++)
		transfer(end, ops, ARRAY_SIZE(ops));
}

static void test_extended_srq(void)
{
	need_our_provider();
	transfer_mix(extended_pair(.srq = extended_srq(&far)), 110, 300);
}

static void test_extended_errors(void)
{
	struct request requests[3];
	struct end *end;
	u64 receive;

	need_our_provider();
	end = extended_pair();
	receive = post_recv(end, take(end->buffer, 8));
	for (int i = 0; i < ARRAY_SIZE(requests); i++)
		requests[i] = plain_request(end, IB_WR_RDMA_WRITE, i ? 8 : 0);
	requests[1].rkey ^= 0x80;
	requests[1].flags = 0;
	post_send(end, requests, ARRAY_SIZE(requests));
	expect_completion(end->send_cq, requests[0].id, IB_WC_SUCCESS);
	require(expect_completion(end->send_cq, requests[1].id, IB_WC_REM_ACCESS_ERR).vendor_err,
		"the error has no vendor code");
	expect_completion(end->send_cq, requests[2].id, IB_WC_WR_FLUSH_ERR);
	expect_completion(end->recv_cq, receive, IB_WC_WR_FLUSH_ERR);
	expect_empty(end->send_cq);
}

/* Starts a batch with writes that would show in the peer's memory. */
static struct ibv_qp_ex *start_doomed_batch(struct end *end, int count)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(end->qp);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	while (count--) {
		ibv_wr_rdma_write(qp, end->peer->buffer->rkey, end->peer->buffer->addr);
		ibv_wr_set_inline_data(qp, "no such write happens", 1 + count % 20);
	}
	return qp;
}

/* Batches are abandoned all round the ring. Retransmission then shows that the PSNs are right. */
static void test_extended_abort(void)
{
	struct batch *batch;
	struct end *end;

	need_our_provider();
	end = extended_pair(.inline_size = 32, .buffer_size = 4 * KIB);
	for (int round = 0; round < 60; round++) {
		ibv_wr_abort(start_doomed_batch(end, end->cap.max_send_wr));
		transfer_mix(end, 7, 100);
	}
	must(ibv_wr_complete(start_doomed_batch(end, 0)));
	batch = batch_of(end, IB_WR_SEND, 100, end->cap.max_send_wr);
	batch_post_sends(batch);
	settle();
	batch_post_receives(batch);
	batch_finish(batch);
}

static void expect_refused_batch(struct end *end, int err)
{
	require_eq(ibv_wr_complete(ibv_qp_to_qp_ex(end->qp)), err);
	transfer_mix(end, end->cap.max_send_wr, 100);
}

static void test_extended_refusals(void)
{
	static char data[1024];
	struct ibv_sge sg[MAX_SGES] = {};
	struct ibv_qp_ex *qp;
	struct end *end;

	need_our_provider();
	end = extended_pair(.inline_size = 32);
	start_doomed_batch(end, end->cap.max_send_wr + 1);
	expect_refused_batch(end, ENOMEM);

	ibv_wr_send(qp = start_doomed_batch(end, 1));
	ibv_wr_set_sge_list(qp, end->cap.max_send_sge + 1, sg);
	expect_refused_batch(end, EINVAL);
	ibv_wr_send(start_doomed_batch(end, 1));
	ibv_wr_set_inline_data(qp, data, end->cap.max_inline_data + 1);
	expect_refused_batch(end, EINVAL);
	ibv_wr_rdma_read(start_doomed_batch(end, 1), 0, 0);
	ibv_wr_set_inline_data(qp, data, 1);
	expect_refused_batch(end, EINVAL);
	ibv_wr_atomic_fetch_add(start_doomed_batch(end, 1), 0, 0, 1);
	expect_refused_batch(end, EINVAL);
	set_state(end, IB_QPS_RESET);
	require_eq(ibv_wr_complete(start_doomed_batch(end, 1)), EINVAL);

	end = extended_pair(.ud = true);
	ibv_wr_send(start_doomed_batch(end, 0));
	expect_refused_batch(end, EINVAL);
	start_doomed_batch(end, 1);
	expect_refused_batch(end, EINVAL);
}

static int cq_refusal(struct ibv_cq_init_attr_ex attr)
{
	attr.cqe = 4;
	return ibv_create_cq_ex(near.pd->context, &attr) ? 0 : errno;
}

static void test_extended_unsupported(void)
{
	struct ibv_srq_init_attr_ex srq = {
		.attr = { .max_wr = 4 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
		.srq_type = IBV_SRQT_TM,
		.pd = near.pd,
	};
	struct end *rc = end_prepare(&near, &(struct setup){}, 0);
	struct end *ud = end_prepare(&near, &(struct setup){ .ud = true }, 0);

	need_our_provider();
	require_eq(try_extended_qp(rc, IBV_QP_EX_WITH_TSO), EOPNOTSUPP);
	require_eq(try_extended_qp(rc, 1ULL << 40), EOPNOTSUPP);
	require_eq(try_extended_qp(ud, IBV_QP_EX_WITH_RDMA_WRITE), EOPNOTSUPP);
	require_eq(try_extended_qp(rc, ATOMIC_OPS), near.attr.atomic_cap ? 0 : EOPNOTSUPP);
	require_eq(ibv_create_srq_ex(near.pd->context, &srq) ? 0 : errno, EOPNOTSUPP);
	require_eq(cq_refusal((struct ibv_cq_init_attr_ex){
		.wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP }), EOPNOTSUPP);
	require_eq(cq_refusal((struct ibv_cq_init_attr_ex){
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS,
		.flags = IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN }), EOPNOTSUPP);
	require_eq(cq_refusal((struct ibv_cq_init_attr_ex){
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_PD, .parent_domain = near.pd }), EINVAL);
}

static void free_parent(void *parent)
{
	must(ibv_dealloc_pd(parent));
}

static void enter_parent(struct side *side, struct ibv_parent_domain_init_attr attr)
{
	attr.pd = side->pd;
	parents[side == &far] = ibv_alloc_parent_domain(side->pd->context, &attr);
	require(parents[side == &far], "cannot allocate a parent domain: %m");
	defer(free_parent, parents[side == &far]);
}

static void free_td(void *td)
{
	must(ibv_dealloc_td(td));
}

static struct ibv_td *enter_thread_domain(struct side *side)
{
	struct ibv_td *td = ibv_alloc_td(side->pd->context, &(struct ibv_td_init_attr){});

	require(td, "cannot allocate a thread domain: %m");
	defer(free_td, td);
	enter_parent(side, (struct ibv_parent_domain_init_attr){ .td = td });
	return td;
}

static void test_thread_domain(void)
{
	struct ibv_qp_ex *qp;
	struct ibv_cq_ex *cq;
	struct batch *batch;
	struct ibv_td *td;
	struct end *end;

	need_our_provider();
	td = enter_thread_domain(&near);
	enter_thread_domain(&far);
	end = extended_pair(.srq = extended_srq(&far), .inline_size = 32);
	transfer_mix(end, 110, 300);
	require_eq(ibv_dealloc_td(td), EBUSY);
	require_eq(ibv_dealloc_pd(parents[0]), EBUSY);
	require_eq(ibv_dealloc_pd(near.pd), EBUSY);

	/* If these took locks, starting them twice would hang. */
	qp = start_doomed_batch(end, 0);
	ibv_wr_abort(start_doomed_batch(end, 0));
	batch = batch_of(end, IB_WR_RDMA_WRITE, 8, 2);
	batch_start(batch);
	cq = (struct ibv_cq_ex *)end->send_cq->cq;
	wait_for(!ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}), "no completion");
	expect_completion(end->send_cq, batch->requests[1].id, IB_WC_SUCCESS);
	require(qp->qp_base.pd == parents[0], "the QP is not in its domain");
}

/* Gives dirty memory, and leaves every other ring to the provider. */
static void *allocate_ring(struct ibv_pd *pd, void *context, size_t size, size_t alignment,
			   uint64_t type)
{
	static int calls;

	require(pd == parents[1] && context == &far, "the allocator got the wrong domain");
	if (calls++ % 2)
		return IBV_ALLOCATOR_USE_DEFAULT;
	rings_allocated++;
	return memset(aligned_alloc(alignment, size), 0xff, size);
}

static void free_ring(struct ibv_pd *pd, void *context, void *ring, uint64_t type)
{
	rings_freed++;
	free(ring);
}

static void test_own_allocator(void)
{
	struct ibv_srq *srq;
	struct end *end;

	need_our_provider();
	enter_parent(&far, (struct ibv_parent_domain_init_attr){
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
		.alloc = allocate_ring,
		.free = free_ring,
		.pd_context = &far,
	});
	srq = extended_srq(&far);
	end = extended_pair(.srq = srq);
	transfer_mix(end, 44, 300);
	transfer_mix(end->peer, 44, 300);
	require_eq(rings_allocated, 2);
	release(end->peer);
	release(srq);
	require_eq(rings_freed, 2);
}

const struct test_case extended_cases[] = {
	BY_NAME(extended_rc),
	BY_NAME(extended_ud),
	BY_NAME(extended_atomics),
	BY_NAME(extended_srq),
	BY_NAME(extended_errors),
	BY_NAME(extended_abort),
	BY_NAME(extended_refusals),
	BY_NAME(extended_unsupported),
	BY_NAME(thread_domain),
	BY_NAME(own_allocator),
	{}
};
