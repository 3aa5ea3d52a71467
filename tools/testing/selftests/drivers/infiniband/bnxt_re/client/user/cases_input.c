// SPDX-License-Identifier: GPL-2.0
/*
 * Each field of each request at 0, at its limit, past it, and at all ones. What is refused never
 * reaches firmware, and nothing that is refused or destroyed leaves anything behind.
 */

#include <sys/mman.h>

#include "bare.h"

#define KERNEL_ADDRESS	0xffff888000000000ULL
#define QPN_MASK	0xffffff
#define MAX_FLOW_LABEL	0xfffff

/* The words of the driver's reply that mean something. All others must be zeroed. */
static void check_reply(enum bare_kind kind)
{
	static const u32 used[] = { [BARE_CQ] = 0x15, [BARE_QP] = 0x1, [BARE_SRQ] = 0x5 };
	int i;

	for (i = 0; i < REPLY_WORDS; i++)
		require(used[kind] >> i & 1 || !bare.reply[i], "word %d of a reply is %#x", i,
			bare.reply[i]);
}

static void check(enum bare_kind kind, int expected, const struct ask *ask, const char *fields)
{
	char what[128];
	u32 handle;
	int err;

	snprintf(what, sizeof(what), "%s by %s", fields, bare.by_write ? "write" : "ioctl");
	err = bare_create(kind, ask, &handle);
	require_error(what, err, expected);
	if (!err) {
		check_reply(kind);
		must(bare_destroy(&far, kind, handle));
	}
	/* A bad address for the reply shows only when there is something to say. */
	require_census(what, !err || ask->reply != GOOD_REPLY);
}

#define expect(kind, error, ...)	check(kind, error, ASK(__VA_ARGS__), #__VA_ARGS__)

static void check_rings(void (*try_ring)(u64 ring, int error))
{
	try_ring(0, -EFAULT);
	try_ring(ALL_ONES, -EINVAL);
	try_ring(-(u64)PAGE, -EINVAL);
	try_ring(KERNEL_ADDRESS, -EFAULT);
	try_ring(bare.read_only, -EFAULT);
	try_ring(bare.ring + RING_BYTES - PAGE, -EFAULT);
	try_ring(bare.ring + 1, -EINVAL);
	try_ring(bare.ring + PAGE / 2, -EINVAL);
}

/* What every request that makes a queue has. @least is the shortest that providers send. */
static void check_frame(enum bare_kind kind, int least)
{
	expect(kind, 0, .cookie = 0);
	expect(kind, 0, .cookie = ALL_ONES);
	expect(kind, -EINVAL, .extra_bytes = -least);
	expect(kind, -EINVAL, .extra_bytes = -4);
	expect(kind, 0, .extra_bytes = 32);
	expect(kind, -EOPNOTSUPP, .extra_bytes = 32, .last_byte = 1);
	expect(kind, -EFAULT, .reply = BAD_DRIVER_REPLY);
	expect(kind, -EFAULT, .reply = BAD_CORE_REPLY);
}

static void in_both_forms(void (*run)(void))
{
	bare_init();
	take_census();
	run();
	bare.by_write = true;
	run();
}

static void try_cq_ring(u64 ring, int error)
{
	expect(BARE_CQ, error, .ring = ring);
}

static void check_cq(void)
{
	check_frame(BARE_CQ, offsetof(struct bnxt_re_cq_req, comp_mask));
	check_rings(try_cq_ring);
	expect(BARE_CQ, -EINVAL, .depth = 0);
	expect(BARE_CQ, 0, .depth = 1);
	expect(BARE_CQ, -EINVAL, .depth = far.attr.max_cqe + 1ULL);
	expect(BARE_CQ, -EINVAL, .depth = ALL_ONES);
	expect(BARE_CQ, 0, .vector = far.vectors - 1);
	expect(BARE_CQ, -EINVAL, .vector = far.vectors);
	expect(BARE_CQ, -EINVAL, .vector = ALL_ONES);
}

static void test_cq_fields(void)
{
	in_both_forms(check_cq);
	if (job.old_kernel)
		return;
	bare.by_write = false;
	expect(BARE_CQ, 0, .as_buffer = true, .mask = 0);
	expect(BARE_CQ, -EOPNOTSUPP, .as_buffer = true, .mask = 2);
	expect(BARE_CQ, -EOPNOTSUPP, .as_buffer = true, .mask = ALL_ONES);
	expect(BARE_CQ, -EINVAL, .as_buffer = true, .mask = 1, .depth = 1);
	expect(BARE_CQ, 0, .as_buffer = true, .mask = 1, .depth = 2);
	/* The buffer has room for 256 entries. */
	expect(BARE_CQ, 0, .as_buffer = true, .mask = 1, .depth = 256);
	expect(BARE_CQ, -EINVAL, .as_buffer = true, .mask = 1, .depth = 257);
	expect(BARE_CQ, -EINVAL, .as_buffer = true, .mask = 0, .depth = 256);
}

static void try_qp_rings(u64 ring, int error)
{
	expect(BARE_QP, error, .ring = ring);
	expect(BARE_QP, error, .recv_ring = ring);
}

#define expect_qp_range(member, most) do {					\
	const u64 limit = (most), values[] = { 0, limit, limit + 1, ALL_ONES };	\
										\
	for (int v = 0; v < ARRAY_SIZE(values); v++)				\
		expect(BARE_QP, v < 2 ? 0 : -EINVAL, .member = values[v]);	\
} while (0)

static void check_qp(void)
{
	check_frame(BARE_QP, offsetof(struct bnxt_re_qp_req, comp_mask));
	check_rings(try_qp_rings);
	expect_qp_range(depth, far.attr.max_qp_wr);
	expect_qp_range(recv_depth, far.attr.max_qp_wr);
	expect_qp_range(sges, far.max_sge);
	expect_qp_range(recv_sges, far.max_sge);
	expect_qp_range(inline_size, 16 * far.max_sge);
	if (!variable_wqes())
		return;
	expect(BARE_QP, -EINVAL, .slots = 0);
	expect(BARE_QP, -EINVAL, .slots = 1023);
	expect(BARE_QP, 0, .slots = 65536);
	expect(BARE_QP, -EINVAL, .slots = 65536 + 256);
	expect(BARE_QP, -EINVAL, .slots = ALL_ONES);
	expect(BARE_QP, -EINVAL, .slots = ALL_ONES << 8);
}

static void test_qp_fields(void)
{
	in_both_forms(check_qp);
}

/* Beside a doorbell region, the mask and what it governs count too. */
static void test_exact_qp_fields(void)
{
	const u32 none = UINT32_MAX, pd = far.pd->handle;
	struct page page;
	u32 *region = &page.handle;

	bare_init();
	must(alloc_region(&far, &page));
	take_census();
	expect(BARE_QP, ANY_ERROR, .region = &none);
	expect(BARE_QP, ANY_ERROR, .region = &pd);
	expect(BARE_QP, 0, .region = region, .psns = ALL_ONES);
	expect(BARE_QP, -EOPNOTSUPP, .region = region, .mask = 2);
	expect(BARE_QP, -EOPNOTSUPP, .region = region, .mask = ALL_ONES);
	expect(BARE_QP, -EFAULT, .region = region, .reply = BAD_CORE_REPLY);
	expect(BARE_QP, variable_wqes() ? 0 : -EOPNOTSUPP, .region = region, .mask = 1,
	       .psns = 512);
	if (variable_wqes()) {
		expect(BARE_QP, -EINVAL, .region = region, .mask = 1, .psns = 0);
		expect(BARE_QP, -EINVAL, .region = region, .mask = 1, .psns = 513);
		expect(BARE_QP, -EINVAL, .region = region, .mask = 1, .psns = ALL_ONES);
		expect(BARE_QP, -EINVAL, .region = region, .mask = 1, .psns = 1, .recv_depth = 0);
		expect(BARE_QP, -EINVAL, .region = region, .mask = 1, .psns = 1, .slots = 0);
		expect(BARE_QP, -EINVAL, .region = region, .mask = 1, .psns = 1, .slots = 1023);
		expect(BARE_QP, -EINVAL, .region = region, .mask = 1, .psns = 1, .slots = ALL_ONES);
	}
	/* No refused QP still counts as a user. */
	must(free_region(&far, page.handle));
}

static void try_srq_ring(u64 ring, int error)
{
	expect(BARE_SRQ, error, .ring = ring);
}

static void check_srq(void)
{
	check_frame(BARE_SRQ, sizeof(struct bnxt_re_srq_req));
	check_rings(try_srq_ring);
	expect(BARE_SRQ, -EINVAL, .depth = 0);
	expect(BARE_SRQ, 0, .depth = 1);
	expect(BARE_SRQ, -EINVAL, .depth = far.attr.max_srq_wr + 1);
	expect(BARE_SRQ, -EINVAL, .depth = ALL_ONES);
	expect(BARE_SRQ, 0, .sges = 0);
	expect(BARE_SRQ, 0, .sges = far.attr.max_srq_sge);
	expect(BARE_SRQ, -EINVAL, .sges = far.attr.max_srq_sge + 1);
	expect(BARE_SRQ, -EINVAL, .sges = ALL_ONES);
}

static int limit_srq(struct ibv_srq *srq, u32 limit)
{
	return -ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = limit }, IBV_SRQ_LIMIT);
}

static void test_srq_fields(void)
{
	struct ibv_srq *srq = srq_new(&far, 16, 1);
	struct ibv_srq_attr attr;

	in_both_forms(check_srq);
	must(limit_srq(srq, 0));
	must(limit_srq(srq, 16));
	refused(limit_srq(srq, 17), -EINVAL);
	refused(limit_srq(srq, UINT32_MAX), -EINVAL);
	refused(-ibv_modify_srq(srq, &(struct ibv_srq_attr){}, ~0), -EOPNOTSUPP);
	must(ibv_query_srq(srq, &attr));
	require_eq(attr.srq_limit, 16);
	require_eq(attr.max_wr, 16);
	require_eq(attr.max_sge, 1);
}

static void try_resize_ring(u64 ring, int error)
{
	refused(bare_resize(&far, bare.cq, 200, ring, sizeof(u64)), error);
}

static void test_resize_fields(void)
{
	struct cq *cq = cq_new(&far, 16, 0);
	struct end *end = pair(.cq[1] = cq);

	bare_init();
	bare.cq = cq->cq->handle;
	take_census();
	check_rings(try_resize_ring);
	refused(bare_resize(&far, bare.cq, 0, bare.ring, sizeof(u64)), -EINVAL);
	refused(bare_resize(&far, bare.cq, far.attr.max_cqe + 1, bare.ring, sizeof(u64)), -EINVAL);
	refused(bare_resize(&far, bare.cq, UINT32_MAX, bare.ring, sizeof(u64)), -EINVAL);
	refused(bare_resize(&far, bare.cq, 200, bare.ring, 0), -EINVAL);
	refused(bare_resize(&far, bare.cq, 200, bare.ring, sizeof(u32)), -EINVAL);
	refused(bare_resize(&far, bare.cq, 200, bare.ring, 2 * sizeof(u64)), -EOPNOTSUPP);
	transfer_mix(end, 110, 100);
	must(ibv_resize_cq(cq->cq, far.attr.max_cqe));
	require_eq(cq->cq->cqe, far.attr.max_cqe);
	transfer_mix(end, 11, 100);
}

static void check_context(u64 mask, u64 tail, size_t size, bool bad_reply, int expected)
{
	struct {
		struct bnxt_re_uctx_resp resp;
		u64 tail;
	} reply;
	struct side *side = bare_file(&far);
	const u64 request[] = { mask, tail };

	memset(&reply, 0xff, sizeof(reply));
	require_eq(get_context(side, request, size, bad_reply ? bare.unmapped : &reply,
			       sizeof(reply)), expected);
	/* A refusal leaves the file as good as new. */
	if (expected)
		must(get_context(side, NULL, 0, &reply, sizeof(reply)));
	require_eq(reply.resp.rsvd | reply.resp.rsvd1 | reply.resp.chip_id1 | reply.tail, 0);
	release(side);
	require_census("a context", false);
}

static void test_context_fields(void)
{
	u32 handle;
	u64 mask;

	bare_init();
	take_census();
	for (mask = 0; mask <= 3; mask++)
		check_context(mask, 0, sizeof(u64), false, 0);
	check_context(4, 0, sizeof(u64), false, -EOPNOTSUPP);
	check_context(1ULL << 63, 0, sizeof(u64), false, -EOPNOTSUPP);
	check_context(ALL_ONES, 0, sizeof(u64), false, -EOPNOTSUPP);
	check_context(0, 0, sizeof(u32), false, -EINVAL);
	check_context(0, 0, 2 * sizeof(u64), false, 0);
	check_context(0, 1, 2 * sizeof(u64), false, -EOPNOTSUPP);
	check_context(0, 0, sizeof(u64), true, -EFAULT);

	refused(alloc_bare_pd(&far, bare.unmapped, &handle), -EFAULT);
	refused(alloc_bare_pd(&far, bare.reply, bare.unmapped), -EFAULT);
}

static void check_toggle_fields(u32 cq_id, u32 srq_id, struct ibv_srq *srq)
{
	const int by_cq = BNXT_RE_TOGGLE_MEM_CQ_HANDLE, by_srq = BNXT_RE_TOGGLE_MEM_SRQ_HANDLE;
	const int there = far.chip == CHIP_P7 ? -EFAULT : -EOPNOTSUPP;
	struct page page;

	refused(toggle_by_id(&far, BNXT_RE_SRQ_TOGGLE_MEM + 1, cq_id, &page), -EOPNOTSUPP);
	refused(toggle_by_id(&far, UINT32_MAX, cq_id, &page), ANY_ERROR);
	refused(toggle_by_id(&far, 1ULL << 32, cq_id, &page), -EINVAL);
	refused(toggle_by_id(&far, ALL_ONES, cq_id, &page), -EINVAL);
	refused(toggle_by_id(&far, BNXT_RE_CQ_TOGGLE_MEM, UINT32_MAX, &page), -EOPNOTSUPP);
	refused(toggle_by_id(&far, BNXT_RE_CQ_TOGGLE_MEM, cq_id | 1U << 31, &page), -EOPNOTSUPP);
	refused(toggle_by_id(&far, BNXT_RE_SRQ_TOGGLE_MEM, UINT32_MAX, &page), -EOPNOTSUPP);
	refused(toggle_by_handle(&far, 0, 0, &page), ANY_ERROR);
	refused(toggle_by_handle(&far, by_cq, UINT32_MAX, &page), ANY_ERROR);
	refused(toggle_by_handle(&far, by_cq, srq->handle, &page), ANY_ERROR);
	refused(toggle_by_handle(&far, by_srq, bare.cq, &page), ANY_ERROR);
	refused(toggle_by_both(&far, bare.cq, srq->handle, &page), -EINVAL);

	diverted_output = bare.unmapped;
	refused(toggle_by_id(&far, BNXT_RE_CQ_TOGGLE_MEM, cq_id, &page), there);
	refused(toggle_by_id(&far, BNXT_RE_SRQ_TOGGLE_MEM, srq_id, &page), there);
	refused(toggle_by_handle(&far, by_srq, srq->handle, &page), there);
	diverted_output = NULL;
}

static void test_page_fields(void)
{
	struct ibv_srq *srq = srq_new(&far, 16, 1);
	struct page page, region;
	u32 handle;
	u64 type;

	bare_init();
	must(bare_create(BARE_SRQ, ASK(), &handle));
	must(alloc_region(&far, &region));
	take_census();
	check_toggle_fields(replies.cq.cqid, bare.reply[0], srq);
	refused(alloc_page(&far, BNXT_RE_ALLOC_DBR_PAGE + 1, &page), -EOPNOTSUPP);
	refused(alloc_page(&far, UINT32_MAX, &page), ANY_ERROR);
	refused(alloc_page(&far, 1ULL << 32 | BNXT_RE_ALLOC_DBR_PAGE, &page), -EINVAL);
	refused(alloc_page(&far, ALL_ONES, &page), -EINVAL);
	refused(free_page(&far, UINT32_MAX), ANY_ERROR);
	refused(free_page(&far, region.handle), ANY_ERROR);
	refused(free_region(&far, UINT32_MAX), ANY_ERROR);
	refused(free_region(&far, bare.cq), ANY_ERROR);
	/* A toggle page has no object, so there is nothing that this could release. */
	must(release_toggle(&far, region.handle));
	require_census("release_toggle", false);

	diverted_output = bare.unmapped;
	refused(alloc_region(&far, &page), -EFAULT);
	for (type = 0; type <= BNXT_RE_ALLOC_DBR_PAGE; type++)
		refused(alloc_page(&far, type, &page), ANY_ERROR);
	must(bare_destroy(&far, BARE_SRQ, handle));
}

static int with_driver_data(u32 verb, const void *in, size_t size, size_t reply_size)
{
	union command command;
	u64 reply[64];

	command_init_write(&command, verb, in, size, reply_size ? reply : NULL, reply_size);
	add_value(&command, UVERBS_ATTR_UHW_IN, 1ULL << 63, sizeof(u64));
	return execute(&far, &command);
}

#define VERB(name)	IB_USER_VERBS_CMD_##name

#define refuse_data(verb, name, reply_size, ...) do {					\
	const struct ib_uverbs_##name in = { __VA_ARGS__ };				\
											\
	require_error(#name, with_driver_data(verb, &in, sizeof(in), reply_size), -EOPNOTSUPP);	\
	require_census(#name, false);							\
} while (0)

/* Where the driver has no request of its own, it must not ignore one that a later one may have. */
static void test_unknown_requests(void)
{
	struct ibv_srq *srq = srq_new(&far, 16, 1);
	struct end *end = pair(.ud = true), *peer = end->peer;
	struct region *region = region_new(peer, peer->buffer->addr, PAGE, 0);
	u32 cq = cq_new(&far, 16, 0)->cq->handle, pd = pd_new(&far)->handle;
	u64 addr = peer->buffer->addr;

	take_census();
	refuse_data(EX_VERB(QUERY_DEVICE), ex_query_device,
		    sizeof(struct ib_uverbs_ex_query_device_resp));
	refuse_data(VERB(ALLOC_PD), alloc_pd, sizeof(struct ib_uverbs_alloc_pd_resp));
	refuse_data(VERB(REG_MR), reg_mr, sizeof(struct ib_uverbs_reg_mr_resp),
		    .pd_handle = pd, .start = addr, .hca_va = addr, .length = PAGE);
	refuse_data(VERB(MODIFY_QP), modify_qp, 0, .qp_handle = peer->qp->handle,
		    .attr_mask = IBV_QP_STATE, .qp_state = IBV_QPS_ERR);
	refuse_data(VERB(MODIFY_SRQ), modify_srq, 0, .srq_handle = srq->handle);
	refuse_data(VERB(DEALLOC_PD), dealloc_pd, 0, .pd_handle = pd);
	refuse_data(VERB(DEREG_MR), dereg_mr, 0, .mr_handle = region->mr->handle);
	refuse_data(VERB(DESTROY_CQ), destroy_cq, sizeof(u64), .cq_handle = cq);
	refuse_data(VERB(DESTROY_QP), destroy_qp, sizeof(u32), .qp_handle = peer->qp->handle);
	refuse_data(VERB(DESTROY_SRQ), destroy_srq, sizeof(u32), .srq_handle = srq->handle);
	transfer_mix(end, 11, 100);
}

#define refuse_verb(verb, name, ...) do {						\
	const struct ib_uverbs_##name in = { __VA_ARGS__ };				\
	u64 out[4];									\
											\
	refused(execute_write(&far, verb, &in, sizeof(in), out, sizeof(out)), -EOPNOTSUPP);	\
} while (0)

/* The driver's fast path has none of a user queue's rings, and must never be reached with one. */
static void test_kernel_verbs_refused(void)
{
	struct ibv_srq *srq = srq_new(&far, 16, 1);
	struct end *end = pair(), *peer = end->peer;
	struct batch *batch = batch_of(end, IB_WR_SEND, 100, 3);
	u32 cq = peer->recv_cq->cq->handle;

	batch_start(batch);
	batch_check_sends(batch);
	take_census();
	refuse_verb(VERB(POST_SEND), post_send, .qp_handle = peer->qp->handle);
	refuse_verb(VERB(POST_RECV), post_recv, .qp_handle = peer->qp->handle);
	refuse_verb(VERB(POST_SRQ_RECV), post_srq_recv, .srq_handle = srq->handle);
	refuse_verb(VERB(REQ_NOTIFY_CQ), req_notify_cq, .cq_handle = cq);
	require_eq(bare_poll(&far, cq), 0);
	batch_check_receives(batch);
}

static int try_mr(u64 start, u64 length, u64 iova, u32 access)
{
	struct ib_uverbs_reg_mr in = {
		.start = start, .length = length, .hca_va = iova,
		.pd_handle = far.pd->handle, .access_flags = access,
	};
	struct ib_uverbs_reg_mr_resp out;

	return execute_write(&far, VERB(REG_MR), &in, sizeof(in), &out, sizeof(out)) ?:
	       execute_write(&far, VERB(DEREG_MR), &out.mr_handle, sizeof(u32), NULL, 0);
}

static void test_mr_fields(void)
{
	bare_init();
	take_census();
	refused(try_mr(bare.ring, 0, 0, 0), -EINVAL);
	refused(try_mr(bare.ring + 1, 0, 1, 0), -EINVAL);
	refused(try_mr(bare.ring, far.attr.max_mr_size + 1, 0, 0), -EINVAL);
	refused(try_mr(bare.ring, ALL_ONES, 0, 0), -EINVAL);
	refused(try_mr(ALL_ONES, 1, ALL_ONES, 0), -EINVAL);
	refused(try_mr(KERNEL_ADDRESS, PAGE, 0, 0), -EFAULT);
	refused(try_mr(bare.ring + RING_BYTES - PAGE, PAGE + 1, 0, 0), -EFAULT);
	refused(try_mr(bare.ring, PAGE, 1, 0), -EINVAL);
	refused(try_mr(bare.ring, PAGE + 1, -(u64)PAGE, 0), -EINVAL);
	refused(try_mr(bare.ring, PAGE, 0, IBV_ACCESS_REMOTE_WRITE), -EINVAL);
	refused(try_mr(bare.ring, PAGE, 0, UINT32_MAX), -EINVAL);

	must(try_mr(bare.ring, 1, 0, 0));
	must(try_mr(bare.ring + PAGE - 1, 1, ALL_ONES, FULL_ACCESS));
	must(try_mr(bare.ring, 3 * PAGE, -3ULL * PAGE, FULL_ACCESS));
	require_census("the smallest and the highest region", true);
}

static int try_ah(struct ibv_ah_attr *path)
{
	struct ibv_ah *ah = ibv_create_ah(far.pd, path);

	return ah ? -ibv_destroy_ah(ah) : -errno;
}

#define refuse_ah(member, value) do {			\
	struct ibv_ah_attr bad = path;			\
							\
	bad.member = (value);				\
	require_error(#member, try_ah(&bad), ANY_ERROR);	\
	require_census(#member, false);			\
} while (0)

static void test_ah_fields(void)
{
	struct ibv_ah_attr path;

	path_init(&path, pair_create(&(struct setup){ .ud = true })->peer);
	path.sl = 15;
	path.grh.flow_label = MAX_FLOW_LABEL;
	path.grh.traffic_class = UINT8_MAX;
	must(try_ah(&path));
	/* Programs, UCX among them, count on these being cut to size. */
	path.sl = UINT8_MAX;
	path.grh.flow_label = UINT32_MAX;
	must(try_ah(&path));
	take_census();
	refuse_ah(grh.sgid_index, UINT8_MAX);
	refuse_ah(port_num, 0);
	refuse_ah(port_num, PORT + 1);
	refuse_ah(is_global, 0);
}

/* A step of a QP, with every attribute at its limit */
struct step {
	struct ibv_qp *qp;
	struct ibv_qp_attr attr;
	int mask;
};

static void query(struct ibv_qp *qp, struct ibv_qp_attr *attr)
{
	struct ibv_qp_init_attr init;

	memset(attr, 0, sizeof(*attr));
	must(ibv_query_qp(qp, attr, IBV_QP_STATE, &init));
}

static void refuse_step(const struct step *step, struct ibv_qp_attr *bad, const char *what)
{
	struct ibv_qp_attr before, after;

	query(step->qp, &before);
	take_census();
	require_error(what, -ibv_modify_qp(step->qp, bad, step->mask), ANY_ERROR);
	require_census(what, false);
	query(step->qp, &after);
	require(!memcmp(&before, &after, sizeof(before)), "a refused %s changed the QP", what);
}

#define refuse_value(from, member, value) do {		\
	const struct step *base = (from);		\
	struct ibv_qp_attr bad = base->attr;		\
							\
	bad.member = (value);				\
	refuse_step(base, &bad, #member);		\
} while (0)

#define refuse_above(from, member) do {			\
	const struct step *base = (from);		\
	struct ibv_qp_attr bad = base->attr;		\
	__auto_type field = &bad.member;		\
							\
	++*field;					\
	refuse_step(base, &bad, #member);		\
	*field = -1;					\
	refuse_step(base, &bad, #member);		\
} while (0)

static void take_step(struct step *step, enum ibv_qp_state next, int next_mask)
{
	must(ibv_modify_qp(step->qp, &step->attr, step->mask));
	step->attr.qp_state = next;
	step->mask = IBV_QP_STATE | next_mask;
}

static void check_steps(struct step *step)
{
	refuse_above(step, pkey_index);
	refuse_above(step, port_num);
	refuse_value(step, port_num, 0);
	refuse_value(step, qp_state, IBV_QPS_ERR + 1);
	refuse_value(step, qp_state, -1);
	take_step(step, IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
		  IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	refuse_value(step, path_mtu, 0);
	refuse_above(step, path_mtu);
	refuse_above(step, dest_qp_num);
	refuse_above(step, max_dest_rd_atomic);
	refuse_above(step, min_rnr_timer);
	refuse_value(step, ah_attr.grh.sgid_index, UINT8_MAX);
	take_step(step, IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		  IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
	refuse_above(step, timeout);
	refuse_above(step, retry_cnt);
	refuse_above(step, rnr_retry);
	take_step(step, IBV_QPS_RTS, 0);
}

static void test_modify_fields(void)
{
	struct end *end = pair_create(&(struct setup){})->peer;
	struct step step = {
		.qp = end->qp,
		.attr = {
			.qp_state = IBV_QPS_INIT, .port_num = PORT, .path_mtu = far.mtu,
			.dest_qp_num = QPN_MASK, .rq_psn = PSN_MASK, .sq_psn = PSN_MASK,
			.max_dest_rd_atomic = far.attr.max_qp_rd_atom,
			/* A connection manager passes on the peer's figure, so this is lowered. */
			.max_rd_atomic = UINT8_MAX,
			.min_rnr_timer = 31, .timeout = 31, .retry_cnt = 7, .rnr_retry = 7,
		},
		.mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
	};
	struct ibv_qp_attr attr;

	path_init(&step.attr.ah_attr, end);
	step.attr.ah_attr.sl = 15;
	step.attr.ah_attr.grh.flow_label = MAX_FLOW_LABEL;
	check_steps(&step);

	query(end->qp, &attr);
	require_eq(attr.qp_state, IBV_QPS_RTS);
	require_eq(attr.path_mtu, far.mtu);
	require_eq(attr.dest_qp_num, QPN_MASK);
	require_eq(attr.rq_psn, PSN_MASK);
	require_eq(attr.sq_psn, PSN_MASK);
	require_eq(attr.max_dest_rd_atomic, far.attr.max_qp_rd_atom);
	require_eq(attr.max_rd_atomic, far.attr.max_qp_init_rd_atom);
	require_eq(attr.min_rnr_timer, 31);
	require_eq(attr.timeout, 31);
	require_eq(attr.retry_cnt, 7);
	require_eq(attr.rnr_retry, 7);
	require_eq(attr.ah_attr.sl, 15);
	require_eq(attr.ah_attr.grh.flow_label, MAX_FLOW_LABEL);
}

const struct test_case input_cases[] = {
	BY_NAME(context_fields),
	BY_NAME(cq_fields),
	BY_NAME(resize_fields),
	BY_NAME(srq_fields),
	BY_NAME(qp_fields),
	BY_NAME(exact_qp_fields),
	BY_NAME(modify_fields),
	BY_NAME(mr_fields),
	BY_NAME(ah_fields),
	BY_NAME(page_fields),
	BY_NAME(unknown_requests),
	BY_NAME(kernel_verbs_refused),
	{}
};
