// SPDX-License-Identifier: GPL-2.0
/* Verbs that only user space has: kinds of memory, CQ resizing, and what is not supported. */

#include <sys/mman.h>
#include <unistd.h>

#include "user.h"

#define HUGE_PAGE	(2 * MIB)

/* Make registered memory the far end's buffer, and use its start, middle and end. */
static void exercise(struct ibv_mr *mr, u8 *data, u64 iova, size_t size)
{
	struct buffer *buffer = zalloc(sizeof(*buffer));
	const size_t span = 3 * (3000 + 3);
	const size_t starts[] = { 0, size / 2 - span / 2, size - span };
	const struct op ops[] = {
		{ .opcode = IB_WR_RDMA_WRITE, .length = 3000 },
		{ .opcode = IB_WR_RDMA_READ, .length = 3000 },
		{ .opcode = IB_WR_SEND, .length = 3000 },
	};
	struct end *end;
	int i;

	*buffer = (struct buffer){ .side = &far, .data = data, .size = size, .addr = iova };
	buffer_adopt_mr(buffer, mr);
	buffer_track(buffer);
	end = pair();
	end->peer->buffer = buffer;
	for (i = 0; i < ARRAY_SIZE(starts); i++) {
		buffer->used = starts[i];
		transfer(end, ops, ARRAY_SIZE(ops));
	}
}

/* Behind an IOMMU, the page size follows the bus addresses rather than the memory. */
static bool page_table_is_known(void)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/device/iommu_group",
		 far.job->device);
	return job.model && access(path, F_OK);
}

static void expect_page_table(const struct ibv_mr *mr, int levels, int page_shift)
{
	require(mr, "cannot register memory: %m");
	if (!page_table_is_known())
		return;
	require_eq(model_stat(&far, "last_mr_levels"), levels);
	require_eq(model_stat(&far, "last_mr_page_shift"), page_shift);
}

/* Touched backwards, so that neighbouring pages are unlikely to be neighbours in memory too. */
static u8 *small_pages(size_t count)
{
	u8 *data = map_new(count * PAGE, READ_WRITE, PRIVATE, -1, 0);

	madvise(data, count * PAGE, MADV_NOHUGEPAGE);
	while (count--)
		data[count * PAGE] = 1;
	return data;
}

static void check_pages(size_t count, int levels)
{
	size_t size = count * PAGE - 100 - 200;
	u8 *data = small_pages(count) + 100;
	struct ibv_mr *mr = ibv_reg_mr(far.pd, data, size, FULL_ACCESS);

	expect_page_table(mr, levels, 12);
	exercise(mr, data, (uintptr_t)data, size);
}

static void test_mr_one_level(void)
{
	check_pages(512, 1);
}

static void test_mr_two_levels(void)
{
	check_pages(513, 2);
	check_pages(1024, 2);
}

static void test_mr_iova(void)
{
	const u64 iova = 0xfedcba9876543000 + 100;
	u8 *data = small_pages(9) + 100;

	exercise(ibv_reg_mr_iova(far.pd, data, 8 * PAGE, iova, FULL_ACCESS), data, iova, 8 * PAGE);
}

static void test_mr_huge_pages(void)
{
	size_t size = 2 * HUGE_PAGE - 5000 - 7000;
	u8 *data = mmap(NULL, 2 * HUGE_PAGE, READ_WRITE, PRIVATE | MAP_HUGETLB, -1, 0);
	struct ibv_mr *mr;

	if (data == MAP_FAILED)
		skip("needs two free huge pages");
	data += 5000;
	mr = ibv_reg_mr(far.pd, data, size, FULL_ACCESS);
	/* Two that happen to be neighbours may go as one larger page. */
	if (mr && page_table_is_known())
		require(model_stat(&far, "last_mr_page_shift") >= 21, "registered as small pages");
	exercise(mr, data, (uintptr_t)data, size);
}

static void test_mr_relaxed_ordering(void)
{
	u8 *data = small_pages(8);
	struct ibv_mr *mr;

	mr = ibv_reg_mr(far.pd, data, 8 * PAGE, FULL_ACCESS | IBV_ACCESS_RELAXED_ORDERING);
	if (job.model && far.chip != CHIP_P4)
		require_eq(model_stat(&far, "last_mr_relaxed"), 1);
	exercise(mr, data, (uintptr_t)data, 8 * PAGE);
	/* That registered ordinary buffers too. */
	if (job.model)
		require_eq(model_stat(&far, "last_mr_relaxed"), 0);
}

static void test_mr_dmabuf(void)
{
	const size_t offset = PAGE + 100, size = 20 * PAGE;
	const u64 iova = 0x700000000 + offset;
	int memfd, dmabuf = dmabuf_new(32 * PAGE, &memfd);
	u8 *data = map_new(32 * PAGE, READ_WRITE, MAP_SHARED, memfd, 0);

	exercise(ibv_reg_dmabuf_mr(far.pd, offset, size, iova, dmabuf, FULL_ACCESS),
		 data + offset, iova, size);
}

static void test_mr_refused(void)
{
	u8 *read_only = map_new(PAGE, PROT_READ, PRIVATE, -1, 0);
	u8 *data = small_pages(1);

	require(!ibv_reg_mr(far.pd, read_only, PAGE, FULL_ACCESS), "read-only memory is writable");
	require(!ibv_reg_mr(far.pd, NULL, PAGE, FULL_ACCESS), "registered unmapped memory");
	require(!ibv_reg_mr(far.pd, data, 0, FULL_ACCESS), "registered nothing");
	require(!ibv_reg_mr(far.pd, data, far.attr.max_mr_size + 1, FULL_ACCESS),
		"registered more than the limit");
	/* NCCL concludes from the error to this that dma-bufs are supported. */
	require(!ibv_reg_dmabuf_mr(far.pd, 0, 0, 0, -1, 0), "registered no dma-buf");
	require(errno != EOPNOTSUPP && errno != EPROTONOSUPPORT, "dma-bufs look unsupported");
}

/* Completions that were waiting in the old ring come out of the new one, in order. */
static void test_cq_resize(void)
{
	static const int depths[] = { 200, 20, 1000 };
	struct cq *cq = cq_new(&far, 16, 0);
	struct end *end = pair(.cq[1] = cq);
	struct batch *batch;
	int i;

	for (i = 0; i < ARRAY_SIZE(depths); i++) {
		batch = batch_of(end, IB_WR_SEND, 100, 5);
		batch_start(batch);
		batch_check_sends(batch);
		must(ibv_resize_cq(cq->cq, depths[i]));
		require(cq->cq->cqe >= depths[i], "resized to %d only", cq->cq->cqe);
		batch_check_receives(batch);
		verify_memory();

		must(ibv_req_notify_cq(cq->cq, 0));
		transfer_one(end, IB_WR_SEND, 10);
		wait_for(cq_notifications(cq) == i + 1, "no notification after a resize");
		transfer_mix(end, 110, 100);
	}
}

static void test_unsupported_verbs(void)
{
	struct ibv_srq_attr larger = { .max_wr = 64 };
	struct end *end = pair(.ud = true);
	union ibv_gid group = { .raw = { 0xff, 0x0e } };
	u8 *data = small_pages(1);

	stock_cannot("memory windows are advertised, but cannot be made");
	require_eq(near.attr.device_cap_flags &
		   (IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2A |
		    IBV_DEVICE_MEM_WINDOW_TYPE_2B | IBV_DEVICE_XRC | IBV_DEVICE_SRQ_RESIZE |
		    IBV_DEVICE_RESIZE_MAX_WR | IBV_DEVICE_AUTO_PATH_MIG),
		   has_our_provider() ? IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B : 0);
	require_eq(near.attr.max_mw, has_our_provider() ? near.attr.max_mr : 0);
	require_eq(near.attr.max_mcast_grp, 0);
	if (!has_our_provider())
		require_eq(ibv_alloc_mw(near.pd, IBV_MW_TYPE_2) ? 0 : errno, EOPNOTSUPP);
	require_eq(ibv_attach_mcast(end->qp, &group, 0), EOPNOTSUPP);
	require_eq(ibv_reg_mr(near.pd, data, PAGE, IBV_ACCESS_ON_DEMAND) ? 0 : errno, EOPNOTSUPP);
	require_eq(ibv_modify_srq(srq_new(&near, 16, 1), &larger, IBV_SRQ_MAX_WR), EOPNOTSUPP);
}

/* The provider learns of its doorbell page only with its first PD. */
static void test_cq_before_pd(void)
{
	struct cq *cq;

	stock_cannot("it gives such a CQ the kernel's doorbell page");
	side_open(&far);
	cq = cq_new(&far, 32, 0);
	far.pd = pd_new(&far);
	must(ib_req_notify_cq(cq->cq, IB_CQ_NEXT_COMP));
	transfer_mix(pair(.cq[1] = cq), 110, 100);
	wait_for(cq_notifications(cq) == 1, "the CQ was never notified");
}

const struct test_case user_cases[] = {
	BY_NAME(cq_before_pd),
	CASE(mr_one_level),
	CASE(mr_two_levels),
	CASE(mr_iova),
	CASE(mr_huge_pages),
	CASE(mr_relaxed_ordering),
	CASE(mr_dmabuf),
	CASE(mr_refused),
	CASE(cq_resize),
	CASE(unsupported_verbs),
	{}
};
