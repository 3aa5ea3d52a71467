// SPDX-License-Identifier: GPL-2.0
/*
 * The size, place and doorbell of user rings, as other providers than today's ask for them.
 * If the driver and the provider disagree on a ring, traffic fails when it wraps.
 */

#include <inttypes.h>
#include <sys/mman.h>

#include "pages.h"

#define DEPTH		11
#define CQE_SIZE	32

/* What the editors below put into a command. */
static u64 new_value;
static u32 region_handle;

static struct end *small_pair(void)
{
	return pair(.depth = DEPTH, .sges = 6, .buffer_size = 4 * KIB);
}

static void wrap_rings(struct end *end)
{
	transfer_mix(end, 330, 100);
}

static void need_driver_of_7(void)
{
	old_stock_cannot("this came with Linux 7");
}

static void soil_qp(union command *command)
{
	struct bnxt_re_qp_req *req = attr_data(command, UVERBS_ATTR_UHW_IN);

	req->comp_mask = new_value;
	req->sq_npsn = new_value;
	if (!variable_wqes())
		req->sq_slots = new_value;
}

/* Returns the provider's request in its longest form. */
static struct bnxt_re_cq_req *long_cq_request(union command *command)
{
	struct ib_uverbs_attr *attr = find_attr(command, UVERBS_ATTR_UHW_IN);
	static struct bnxt_re_cq_req req;

	memset(&req, 0, sizeof(req));
	memcpy(&req, attr_data(command, UVERBS_ATTR_UHW_IN), min(attr->len, sizeof(req)));
	attr->data = (uintptr_t)&req;
	attr->len = sizeof(req);
	return &req;
}

static void soil_cq(union command *command)
{
	long_cq_request(command)->comp_mask = new_value;
}

/* rdma-core 54 to 63 send whatever was on their stack, which can look like a valid flag. */
static void test_garbage_masks(void)
{
	static const u64 values[] = { 1, ~0ULL, 0x00007ffd5a5a5a58 };
	int i;

	if (!job.old_kernel)
		stock_cannot("it refuses what rdma-core 54 to 63 send");
	intercept(UVERBS_OBJECT_QP, soil_qp);
	intercept(UVERBS_OBJECT_CQ, soil_cq);
	for (i = 0; i < ARRAY_SIZE(values); i++) {
		new_value = values[i];
		wrap_rings(small_pair());
	}
}

static void drop_features(union command *command)
{
	struct bnxt_re_uctx_req *req = attr_data(command, UVERBS_ATTR_UHW_IN);

	req->comp_mask &= ~new_value;
}

static void run_as_old_provider(u64 unknown_features)
{
	struct end *end;

	if (near.chip == CHIP_P7)
		stock_cannot("its static receive WQEs are larger than the provider's on this chip");
	new_value = unknown_features;
	intercept(UVERBS_OBJECT_DEVICE, drop_features);
	reopen(&near);
	reopen(&far);
	require(!variable_wqes(), "variable-size WQEs were forced on the provider");
	end = small_pair();
	if (job.model)
		require_eq(model_stat(&near, "last_qp_variable"), 0);
	wrap_rings(end);
}

static void test_static_wqes(void)
{
	small_pair();
	require_eq(variable_wqes(), near.chip == CHIP_P7);
	if (job.model)
		require_eq(model_stat(&near, "last_qp_variable"), variable_wqes());
	run_as_old_provider(BNXT_RE_COMP_MASK_REQ_UCNTX_VAR_WQE_SUPPORT);
}

static void test_power_of_two_rings(void)
{
	run_as_old_provider(~0ULL);
	require_eq(replies.context.comp_mask & BNXT_RE_UCNTX_CMASK_POW2_DISABLED, 0);
}

/* Make the provider ring another doorbell page than the one that it has mapped. */
static void replace_doorbell_page(struct side *side, u64 old_offset, u64 new_offset)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	int fd = side->pd->context->cmd_fd;
	char line[256], access[5];
	unsigned long long offset;
	void *page;

	require(maps, "cannot read the mappings: %m");
	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%p-%*x %4s %llx", &page, access, &offset) != 3 ||
		    strcmp(access, "-w-s") || offset != old_offset ||
		    !strstr(line, side->pd->context->device->dev_name))
			continue;
		fclose(maps);
		page = mmap(page, PAGE, PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, new_offset);
		require(page != MAP_FAILED, "cannot map a doorbell region: %m");
		return;
	}
	fail("the provider has no doorbell page");
}

static void use_region(union command *command)
{
	add_handle(command, BNXT_RE_CREATE_QP_ATTR_DBR_HANDLE, region_handle);
}

/* A pair whose far QP is made through edit, and rung through a doorbell region of its own. */
static struct end *pair_with_region(void (*edit)(union command *))
{
	struct setup setup = { .depth = DEPTH, .sges = 6, .buffer_size = 4 * KIB };
	struct end *end = end_prepare(&near, &setup, 0);
	struct page region;

	need_driver_of_7();
	/* So large that the provider never rings its doorbell here. */
	setup.cq[1] = cq_new(&far, 4000, 0);
	end->peer = end_prepare(&far, &setup, 1);
	end->peer->peer = end;
	must(alloc_region(&far, &region));
	region_handle = region.handle;
	must(qp_create(end, IB_QPT_RC));
	intercept(UVERBS_OBJECT_QP, edit);
	must(qp_create(end->peer, IB_QPT_RC));
	if (job.model)
		require_eq(model_stat(&far, "last_qp_dpi"), region.dpi);
	replace_doorbell_page(&far, replies.pd.dbr, region.offset);
	pair_connect(end);
	return end;
}

static void test_doorbell_regions(void)
{
	struct end *end = pair_with_region(use_region);
	struct page first, second;

	transfer_mix(end, 11, 100);
	transfer_mix(end->peer, 11, 100);
	require_eq(free_region(&far, region_handle), -EBUSY);
	release(end->peer);
	must(free_region(&far, region_handle));

	require_eq(default_dpi(&far), replies.pd.dpi);
	must(alloc_region(&far, &first));
	map_page(&far, &first, PROT_WRITE);
	must(free_region(&far, first.handle));
	require(free_region(&far, first.handle), "a region was freed twice");
	must(alloc_region(&far, &second));
	require(second.dpi != first.dpi, "a page was given out again while still mapped");
	require(first.dpi != replies.pd.dpi && second.dpi != replies.pd.dpi,
		"the default page again");
}

static u32 power_of_two(u32 least)
{
	return 1U << (32 - __builtin_clz(least - 1));
}

/* State the sizes that the provider really uses, rather than what it was asked for. */
static void size_qp_exactly(union command *command)
{
	struct ib_uverbs_qp_cap *cap = attr_data(command, UVERBS_ATTR_CREATE_QP_CAP);
	struct bnxt_re_qp_req *req = attr_data(command, UVERBS_ATTR_UHW_IN);

	use_region(command);
	req->comp_mask = BNXT_RE_QP_REQ_MASK_FIXED_QUE_ATTR;
	cap->max_recv_wr++;
	req->sq_npsn = power_of_two(req->sq_slots) / 2;
}

static void test_exact_qp(void)
{
	struct end *end;

	if (!variable_wqes())
		skip("only QPs with variable-size WQEs can have exact sizes");
	end = pair_with_region(size_qp_exactly);
	wrap_rings(end);
	wrap_rings(end->peer);
}

static void need_buffer_attributes(void)
{
	if (job.old_kernel)
		skip("the RDMA core passes buffers only from Linux 7 on");
}

/* The old field is cleared, so only the attribute says where the ring is. */
static struct buffer_desc *pass_buffer(union command *command, int id, __u64 *field, u64 length)
{
	struct buffer_desc *desc = zalloc(sizeof(*desc));

	*desc = (struct buffer_desc){ .type = BUFFER_VA, .addr = *field, .length = length };
	add_pointer(command, id, desc, sizeof(*desc));
	*field = 0;
	return desc;
}

static void supply_qp_rings(union command *command)
{
	struct bnxt_re_qp_req *req = attr_data(command, UVERBS_ATTR_UHW_IN);

	req->comp_mask = 0;
	/* The provider puts the receive ring right after the send ring. */
	pass_buffer(command, ATTR_SQ_BUFFER, &req->qpsva, req->qprva - req->qpsva);
	pass_buffer(command, ATTR_RQ_BUFFER, &req->qprva, PAGE);
}

static void supply_cq_ring(union command *command)
{
	pass_buffer(command, ATTR_CQ_BUFFER, &long_cq_request(command)->cq_va, PAGE);
}

static void supply_short_cq_ring(union command *command)
{
	pass_buffer(command, ATTR_CQ_BUFFER, &long_cq_request(command)->cq_va, CQE_SIZE);
}

static void test_supplied_rings(void)
{
	struct cq cq = { .side = &near };

	need_buffer_attributes();
	intercept(UVERBS_OBJECT_QP, supply_qp_rings);
	intercept(UVERBS_OBJECT_CQ, supply_cq_ring);
	wrap_rings(small_pair());
	intercept(UVERBS_OBJECT_CQ, supply_short_cq_ring);
	require(cq_create(&cq, DEPTH, 0), "a CQ was made in too short a buffer");
}

/* Put a dma-buf's page in the place of the provider's ring, and return the dma-buf. */
static int replace_with_dmabuf(u64 address)
{
	void *ring = (void *)(uintptr_t)address;
	int memfd, fd = dmabuf_new(PAGE, &memfd);

	require(mmap(ring, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memfd, 0) == ring,
		"cannot map a dma-buf's memory: %m");
	return fd;
}

/* The core's older attributes for a CQ's ring */
static void supply_cq_address(union command *command)
{
	struct bnxt_re_cq_req *req = long_cq_request(command);

	add_value(command, ATTR_CQ_ADDRESS, req->cq_va, sizeof(u64));
	add_value(command, ATTR_CQ_LENGTH, PAGE, sizeof(u64));
	req->cq_va = 0;
}

static void supply_cq_fd(union command *command)
{
	struct bnxt_re_cq_req *req = long_cq_request(command);

	add_handle(command, ATTR_CQ_FD, replace_with_dmabuf(req->cq_va));
	add_value(command, ATTR_CQ_OFFSET, 0, sizeof(u64));
	add_value(command, ATTR_CQ_LENGTH, PAGE, sizeof(u64));
	req->cq_va = 0;
}

static void test_cq_by_address_or_fd(void)
{
	need_buffer_attributes();
	intercept(UVERBS_OBJECT_CQ, supply_cq_address);
	wrap_rings(small_pair());
	intercept(UVERBS_OBJECT_CQ, supply_cq_fd);
	wrap_rings(small_pair());
}

/* A ring in a dma-buf, with its exact size */
static void supply_exact_cq(union command *command)
{
	struct bnxt_re_cq_req *req = long_cq_request(command);
	struct buffer_desc *desc = pass_buffer(command, ATTR_CQ_BUFFER, &req->cq_va, PAGE);

	desc->type = BUFFER_DMABUF;
	desc->fd = replace_with_dmabuf(desc->addr);
	desc->addr = 0;
	req->comp_mask = BNXT_RE_CQ_FIXED_NUM_CQE_ENABLE;
	(*(u32 *)attr_data(command, UVERBS_ATTR_CREATE_CQ_CQE))++;
}

static void test_exact_cq(void)
{
	need_buffer_attributes();
	intercept(UVERBS_OBJECT_CQ, supply_exact_cq);
	wrap_rings(small_pair());
}

const struct test_case ring_cases[] = {
	CASE(garbage_masks),
	CASE(static_wqes),
	CASE(power_of_two_rings),
	CASE(doorbell_regions),
	CASE(exact_qp),
	CASE(supplied_rings),
	CASE(exact_cq),
	CASE(cq_by_address_or_fd),
	{}
};
