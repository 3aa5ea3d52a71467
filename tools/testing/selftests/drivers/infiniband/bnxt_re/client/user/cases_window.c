// SPDX-License-Identifier: GPL-2.0
/*
 * Memory windows and ibv_rereg_mr(), with our provider. The keys are on the far side. An access
 * that must fail may change no memory, which the harness checks when the case ends.
 */

#include <sys/wait.h>
#include <unistd.h>

#include "user.h"

#define OFFSET		1000
#define LENGTH		3000
#define READ_ONLY	IBV_ACCESS_REMOTE_READ
#define WRITE_ONLY	IBV_ACCESS_REMOTE_WRITE
#define BOTH_WAYS	(READ_ONLY | WRITE_ONLY)
#define BINDABLE	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND)

#define for_each_type(type) \
	for (enum ibv_mw_type type = IBV_MW_TYPE_1; type <= IBV_MW_TYPE_2; type++)

/* A window, the region that it is for, and the pair of QPs whose far end binds it */
struct window {
	struct end *end;
	struct region *region;
	struct ibv_mw *mw;
	struct ibv_mw_bind_info info;
	u32 rkey;
};

static void free_window(void *window)
{
	must(ibv_dealloc_mw(((struct window *)window)->mw));
}

static struct window *window_for(struct end *end, enum ibv_mw_type type, int region_access)
{
	struct buffer *buffer = end->peer->buffer;
	struct window *window = zalloc(sizeof(*window));

	window->end = end;
	window->region = region_new(end->peer, buffer->addr, buffer->size, region_access);
	window->mw = ibv_alloc_mw(far.pd, type);
	require(window->mw, "cannot allocate a window: %m");
	defer(free_window, window);
	window->rkey = window->mw->rkey;
	window->info = (struct ibv_mw_bind_info){
		window->region->mr, buffer->addr + OFFSET, LENGTH, BOTH_WAYS
	};
	return window;
}

static struct window *window_new(enum ibv_mw_type type)
{
	need_our_provider();
	return window_for(pair(.buffer_size = 8 * KIB), type, BINDABLE);
}

static int post_bind(struct window *window, u64 id, int flags)
{
	struct ibv_mw_bind bind = { id, flags, window->info };
	struct ibv_send_wr wr = {
		.wr_id = id,
		.opcode = IBV_WR_BIND_MW,
		.send_flags = flags,
		.bind_mw = { window->mw, ibv_inc_rkey(window->rkey), window->info },
	}, *bad;
	struct ibv_qp *qp = window->end->peer->qp;
	bool type_1 = window->mw->type == IBV_MW_TYPE_1;
	int err = type_1 ? ibv_bind_mw(qp, window->mw, &bind) : ibv_post_send(qp, &wr, &bad);

	if (!err)
		window->rkey = type_1 ? window->mw->rkey : wr.bind_mw.rkey;
	return err;
}

static struct window *bind_ends(struct window *window, enum ibv_wc_status status)
{
	struct cq *cq = window->end->peer->send_cq;
	u64 id = next_id();

	must(post_bind(window, id, IBV_SEND_SIGNALED));
	require_eq(expect_completion(cq, id, status).opcode, IBV_WC_BIND_MW);
	return window;
}

static struct window *bound(struct window *window)
{
	return bind_ends(window, IBV_WC_SUCCESS);
}

/* Reads or writes at @addr, which is the byte @offset of the far buffer. */
static void access_at(struct end *end, enum ibv_wr_opcode opcode, u32 rkey, u64 addr, u32 offset,
		      u32 length, enum ibv_wc_status status)
{
	struct buffer *ours = end->buffer, *theirs = end->peer->buffer;
	struct request request = plain_request(end, opcode, length);
	struct ibv_sge remote = { theirs->addr + offset, length };

	request.rkey = rkey;
	request.remote_addr = addr;
	scribble(ours, request.sg, 1);
	scribble(theirs, &remote, 1);
	if (!status && opcode == IBV_WR_RDMA_WRITE)
		expect_copy(theirs, &remote, ours, request.sg, length);
	else if (!status)
		expect_copy(ours, request.sg, theirs, &remote, length);
	run_request(end, &request, status);
	verify_memory();
}

static void access_with(struct end *end, enum ibv_wr_opcode opcode, u32 rkey, u32 offset,
			u32 length, enum ibv_wc_status status)
{
	access_at(end, opcode, rkey, end->peer->buffer->addr + offset, offset, length, status);
}

static void allowed(struct window *window, enum ibv_wr_opcode opcode)
{
	access_with(window->end, opcode, window->rkey, OFFSET, LENGTH, IBV_WC_SUCCESS);
}

static void denied(struct end *end, enum ibv_wr_opcode opcode, u32 rkey)
{
	access_with(end, opcode, rkey, OFFSET, 8, IBV_WC_REM_ACCESS_ERR);
}

static void test_window_bounds(void)
{
	for_each_type(type) {
		struct window *window = bound(window_new(type));

		allowed(window, IBV_WR_RDMA_WRITE);
		allowed(window, IBV_WR_RDMA_READ);
		access_with(window->end, IBV_WR_RDMA_WRITE, window->rkey, OFFSET - 1, 8,
			    IBV_WC_REM_ACCESS_ERR);
		window = bound(window_new(type));
		access_with(window->end, IBV_WR_RDMA_READ, window->rkey, OFFSET + LENGTH - 7, 8,
			    IBV_WC_REM_ACCESS_ERR);
	}
}

static void test_window_rights(void)
{
	for_each_type(type) {
		struct window *window = window_new(type);

		window->info.mw_access_flags = READ_ONLY;
		allowed(bound(window), IBV_WR_RDMA_READ);
		denied(window->end, IBV_WR_RDMA_WRITE, window->rkey);

		window = window_new(type);
		window->info.mw_access_flags = WRITE_ONLY;
		allowed(bound(window), IBV_WR_RDMA_WRITE);
		denied(window->end, IBV_WR_RDMA_READ, window->rkey);

		/* A window gives its region's own key nothing. */
		window = bound(window_new(type));
		denied(window->end, IBV_WR_RDMA_READ, window->region->rkey);
		if (near.attr.atomic_cap != IBV_ATOMIC_NONE) {
			window = bound(window_new(type));
			denied(window->end, IBV_WR_ATOMIC_FETCH_AND_ADD, window->rkey);
		}
	}
}

static void test_window_stale_keys(void)
{
	struct window *window;
	u32 old;

	for_each_type(type) {
		window = window_new(type);
		denied(window->end, IBV_WR_RDMA_WRITE, window->rkey);
		window = bound(window_new(type));
		release(window);
		denied(window->end, IBV_WR_RDMA_WRITE, window->rkey);
	}

	window = bound(window_new(IBV_MW_TYPE_1));
	old = window->rkey;
	allowed(bound(window), IBV_WR_RDMA_WRITE);
	denied(window->end, IBV_WR_RDMA_WRITE, old);

	window = bound(window_new(IBV_MW_TYPE_1));
	window->info = (struct ibv_mw_bind_info){};
	denied(window->end, IBV_WR_RDMA_READ, bound(window)->rkey);
}

/* Returns another pair of QPs, whose far end is in the current PD and has the same buffer. */
static struct end *other_pair(const struct end *like)
{
	struct end *end = pair();

	end->peer->buffer = like->peer->buffer;
	return end;
}

/* Any QP of its PD reaches a window of type 1, but only the one that bound it one of type 2. */
static void test_window_domains(void)
{
	for_each_type(type) {
		struct window *window = bound(window_new(type));

		access_with(other_pair(window->end), IBV_WR_RDMA_WRITE, window->rkey, OFFSET, 8,
			    type == IBV_MW_TYPE_1 ? IBV_WC_SUCCESS : IBV_WC_REM_ACCESS_ERR);
		far.pd = pd_new(&far);
		denied(other_pair(window->end), IBV_WR_RDMA_WRITE, window->rkey);
		allowed(window, IBV_WR_RDMA_WRITE);

		/* Nor can a QP bind another PD's window. */
		window = window_new(type);
		far.pd = pd_new(&far);
		window->end = other_pair(window->end);
		bind_ends(window, IBV_WC_MW_BIND_ERR);
	}
}

static void test_window_bad_binds(void)
{
	struct window *window;

	need_our_provider();
	for_each_type(type) {
		bind_ends(window_for(pair(), type, FULL_ACCESS), IBV_WC_MW_BIND_ERR);
		/* A peer may write only what the region's owner may. */
		bind_ends(window_for(pair(), type, IBV_ACCESS_MW_BIND), IBV_WC_MW_BIND_ERR);
		window = window_new(type);
		window->info.length = window->region->mr->length - OFFSET + 1;
		bind_ends(window, IBV_WC_MW_BIND_ERR);
	}
	bind_ends(bound(window_new(IBV_MW_TYPE_2)), IBV_WC_MW_BIND_ERR);
}

static void test_window_refusals(void)
{
	struct window *window;

	for_each_type(type) {
		struct window good = *(window = window_new(type));

		window->info.length = 1ULL << 40;
		require_eq(post_bind(window, 0, 0), EINVAL);
		window->info = (struct ibv_mw_bind_info){};
		require_eq(post_bind(window, 0, 0), EINVAL);
		window->info = good.info;
		window->info.mw_access_flags |= IBV_ACCESS_ON_DEMAND;
		require_eq(post_bind(window, 0, 0), EINVAL);
		window->info = good.info;
		window->end = pair(.ud = true);
		require_eq(post_bind(window, 0, 0), EINVAL);
		require_eq(window->mw->rkey, good.rkey);
		allowed(bound(&good), IBV_WR_RDMA_WRITE);
	}
	window = window_new(IBV_MW_TYPE_2);
	window->rkey += 0x100;
	require_eq(post_bind(window, 0, 0), EINVAL);
	require_eq(ibv_alloc_mw(far.pd, 3) ? 0 : errno, EINVAL);
}

static void invalidate(struct end *end, enum ibv_wr_opcode opcode, u32 rkey,
		       enum ibv_wc_status status)
{
	struct request request = plain_request(end, opcode, 0);

	/* The harness takes this for immediate data, which shares the key's place. */
	request.imm = be32toh(rkey);
	run_request(end, &request, status);
}

static void expect_invalidation(struct end *end, u64 id, u32 rkey)
{
	struct ibv_wc wc = expect_completion(end->recv_cq, id, IBV_WC_SUCCESS);

	require_eq(wc.opcode, IBV_WC_RECV);
	require_eq(wc.wc_flags, IBV_WC_WITH_INV);
	require_eq(wc.invalidated_rkey, rkey);
}

static void test_window_invalidation(void)
{
	struct window *window = bound(window_new(IBV_MW_TYPE_2));
	struct end *end = window->end, *other;
	u64 id = post_recv(end->peer, take(end->peer->buffer, 8));

	invalidate(end, IBV_WR_SEND_WITH_INV, window->rkey, IBV_WC_SUCCESS);
	expect_invalidation(end->peer, id, window->rkey);
	allowed(bound(window), IBV_WR_RDMA_WRITE);
	invalidate(end->peer, IBV_WR_LOCAL_INV, window->rkey, IBV_WC_SUCCESS);
	denied(end, IBV_WR_RDMA_WRITE, window->rkey);

	window = bound(window_new(IBV_MW_TYPE_2));
	other = other_pair(window->end);
	post_recv(other->peer, take(other->peer->buffer, 8));
	invalidate(other, IBV_WR_SEND_WITH_INV, window->rkey, IBV_WC_REM_ACCESS_ERR);
	allowed(window, IBV_WR_RDMA_READ);
	invalidate(window->end->peer, IBV_WR_LOCAL_INV, window->rkey ^ 0x80, IBV_WC_MW_BIND_ERR);

	window = bound(window_new(IBV_MW_TYPE_1));
	invalidate(window->end->peer, IBV_WR_LOCAL_INV, window->rkey, IBV_WC_MW_BIND_ERR);
}

static void test_window_zero_based(void)
{
	struct window *window = window_new(IBV_MW_TYPE_1);

	window->info.mw_access_flags |= IBV_ACCESS_ZERO_BASED;
	require_eq(post_bind(window, 0, 0), EINVAL);

	window = window_new(IBV_MW_TYPE_2);
	window->info.mw_access_flags |= IBV_ACCESS_ZERO_BASED;
	bound(window);
	access_at(window->end, IBV_WR_RDMA_WRITE, window->rkey, 10, OFFSET + 10, LENGTH - 10,
		  IBV_WC_SUCCESS);
	denied(window->end, IBV_WR_RDMA_WRITE, window->rkey);
}

static void destroy_qp(void *end)
{
	must(ibv_destroy_qp(((struct end *)end)->qp));
}

static struct end *extended_end(struct side *side)
{
	struct end *end = end_prepare(side, &(struct setup){}, 0);
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = end->send_cq->cq,
		.recv_cq = end->recv_cq->cq,
		.cap = end->cap,
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = side->pd,
		.send_ops_flags = IBV_QP_EX_WITH_BIND_MW | IBV_QP_EX_WITH_LOCAL_INV |
				  IBV_QP_EX_WITH_SEND_WITH_INV,
	};

	end->qp = ibv_create_qp_ex(side->pd->context, &attr);
	require(end->qp, "cannot create a QP: %m");
	defer_qp(destroy_qp, end);
	return end;
}

static void test_window_extended(void)
{
	struct window *window;
	struct ibv_qp_ex *qp;
	struct end *end;
	u64 id;

	need_our_provider();
	end = extended_end(&near);
	end->peer = extended_end(&far);
	end->peer->peer = end;
	pair_connect(end);
	window = window_for(end, IBV_MW_TYPE_2, BINDABLE);
	id = post_recv(end->peer, take(end->peer->buffer, 8));

	qp = ibv_qp_to_qp_ex(end->peer->qp);
	ibv_wr_start(qp);
	qp->wr_flags = 0;
	ibv_wr_bind_mw(qp, window->mw, window->rkey, &window->info);
	ibv_wr_local_inv(qp, window->rkey);
	window->rkey = ibv_inc_rkey(window->rkey);
	qp->wr_id = id;
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_bind_mw(qp, window->mw, window->rkey, &window->info);
	must(ibv_wr_complete(qp));
	expect_completion(end->peer->send_cq, id, IBV_WC_SUCCESS);
	allowed(window, IBV_WR_RDMA_WRITE);

	qp = ibv_qp_to_qp_ex(end->qp);
	ibv_wr_start(qp);
	qp->wr_flags = 0;
	ibv_wr_send_inv(qp, window->rkey);
	must(ibv_wr_complete(qp));
	expect_invalidation(end->peer, id, window->rkey);
	denied(end, IBV_WR_RDMA_WRITE, window->rkey);
}

/* A bind takes no PSN and no MSN entry, which only a retransmission behind one shows. */
static void test_window_among_traffic(void)
{
	struct window *window = window_new(IBV_MW_TYPE_1);
	struct end *binder = window->end->peer;

	for (int round = 0; round < 80; round++) {
		struct batch *batch = batch_of(binder, IB_WR_SEND, 100, 2);

		must(post_bind(window, 0, 0));
		batch_post_sends(batch);
		if (round % 20 == 0)
			settle();
		batch_post_receives(batch);
		batch_finish(batch);
	}
	allowed(window, IBV_WR_RDMA_WRITE);
}

static void test_window_holds_region(void)
{
	for_each_type(type) {
		struct window *window = bound(window_new(type));
		struct ibv_mr *mr = window->region->mr;
		struct window *unbound = window_new(type);

		require_eq(ibv_dereg_mr(mr), EBUSY);
		require_eq(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, 0),
			   IBV_REREG_MR_ERR_CMD);
		allowed(window, IBV_WR_RDMA_WRITE);
		release(unbound->region);
		release(window);
		release(window->region);
	}
}

/* The kernel frees the newest object first, which here is a region that a window still holds. */
static void test_window_at_exit(void)
{
	s64 keys;
	int status;

	need_our_provider();
	need_model();
	keys = model_stat(&far, "mrs");
	if (!fork()) {
		struct window *window;

		open_sides();
		window = window_new(IBV_MW_TYPE_2);
		window->info.mr = region_new(window->end->peer, window->info.addr, LENGTH,
					     BINDABLE)->mr;
		bound(window);
		_exit(0);
	}
	require(wait(&status) > 0 && !status, "the child failed");
	require_eq(model_stat(&far, "mrs"), keys);
}

static void test_reregister(void)
{
	struct ibv_pd *other = pd_new(&far);
	struct buffer *buffer;
	struct end *end;
	struct ibv_mr *mr;
	u32 old;

	need_our_provider();
	end = pair();
	buffer = end->peer->buffer;
	mr = region_new(end->peer, buffer->addr + OFFSET, 100, READ_ONLY)->mr;
	must(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, FULL_ACCESS));
	access_with(end, IBV_WR_RDMA_WRITE, mr->rkey, OFFSET, 100, IBV_WC_SUCCESS);

	/* Once the pages are pinned for writing, rights come and go under one key. */
	old = mr->rkey;
	must(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, READ_ONLY));
	denied(other_pair(end), IBV_WR_RDMA_WRITE, old);
	access_with(end, IBV_WR_RDMA_READ, old, OFFSET, 100, IBV_WC_SUCCESS);
	must(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, FULL_ACCESS));
	access_with(end, IBV_WR_RDMA_WRITE, old, OFFSET, 100, IBV_WC_SUCCESS);

	must(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, buffer->data + 5 * OFFSET,
			  LENGTH, 0));
	access_with(end, IBV_WR_RDMA_WRITE, mr->rkey, 5 * OFFSET, LENGTH, IBV_WC_SUCCESS);
	denied(other_pair(end), IBV_WR_RDMA_WRITE, mr->rkey);
	denied(other_pair(end), IBV_WR_RDMA_WRITE, old);

	/* One that fails leaves the region as it was. */
	require_eq(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, (void *)PAGE, PAGE, 0),
		   IBV_REREG_MR_ERR_CMD);
	access_with(end, IBV_WR_RDMA_READ, mr->rkey, 5 * OFFSET, LENGTH, IBV_WC_SUCCESS);

	must(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, other, NULL, 0, 0));
	access_with(end, IBV_WR_RDMA_READ, mr->rkey, 5 * OFFSET, 8, IBV_WC_REM_ACCESS_ERR);
	far.pd = other;
	access_with(other_pair(end), IBV_WR_RDMA_WRITE, mr->rkey, 5 * OFFSET, LENGTH,
		    IBV_WC_SUCCESS);
}

/* Each verb once, for the fault sweep. A destroy must work whatever firmware says. */
static void test_every_window_verb(void)
{
	struct window *window = bound(window_new(IBV_MW_TYPE_2));
	struct buffer *buffer = window->end->peer->buffer;
	struct region *plain = region_new(window->end->peer, buffer->addr, LENGTH, READ_ONLY);

	must(ibv_rereg_mr(plain->mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, 0));
}

/* The process ends with a window that is bound on a dead device. */
static void test_window_on_dead_device(void)
{
	bound(window_new(IBV_MW_TYPE_1));
	near.dead = true;
	far.dead = true;
	shell_start("eval \"${DISTURB:?}\"");
	expect_event(&far, IB_EVENT_DEVICE_FATAL, NULL);
	shell_wait();
}

const struct test_case window_cases[] = {
	BY_NAME(window_bounds),
	BY_NAME(window_rights),
	BY_NAME(window_stale_keys),
	BY_NAME(window_domains),
	BY_NAME(window_bad_binds),
	BY_NAME(window_refusals),
	BY_NAME(window_invalidation),
	BY_NAME(window_zero_based),
	BY_NAME(window_extended),
	BY_NAME(window_among_traffic),
	BY_NAME(window_holds_region),
	BY_NAME(window_at_exit),
	BY_NAME(reregister),
	BY_NAME(every_window_verb),
	BY_NAME(window_on_dead_device),
	{}
};
