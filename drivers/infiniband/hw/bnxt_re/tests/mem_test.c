// SPDX-License-Identifier: GPL-2.0
/*
 * Page tables, walked from their root as the adapter does. The tables are in
 * real memory. A process's pages are only addresses, so a region can be huge.
 */
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <rdma/iter.h>

#include "fixtures.h"
#include "qplib_res/mem.h"

#ifndef SUITE_NAME
#define SUITE_NAME	"bnxt_re_page_tables"
#endif

static struct {
	size_t bytes;			/* of coherent memory in use */
	size_t largest;			/* the largest block that can be allocated */
	int countdown;			/* allocations left before all of them fail */
	int umems;
} host = { .largest = SIZE_MAX, .countdown = INT_MAX };

static void *fake_alloc(struct device *dev, size_t size, dma_addr_t *dma, gfp_t gfp)
{
	void *va;

	if (size > host.largest || host.countdown-- <= 0)
		return NULL;
	va = alloc_pages_exact(size, gfp | __GFP_ZERO);
	if (!va)
		return NULL;
	host.bytes += size;
	*dma = virt_to_phys(va);
	return va;
}

static void fake_free(struct device *dev, size_t size, void *va, dma_addr_t dma)
{
	host.bytes -= size;
	free_pages_exact(va, size);
}

static void fake_release(struct ib_umem *umem)
{
	if (!umem)
		return;
	host.umems--;
	sg_free_table(&umem->sgt_append.sgt);
}

#define dma_alloc_coherent	fake_alloc
#define dma_free_coherent	fake_free
#define ib_umem_release		fake_release
#include "qplib_res/buf.c"
#include "qplib_res/mem.c"

#define FLAGS		GENMASK_ULL(11, 0)
#define VALID		BIT_ULL(0)
#define LAST		BIT_ULL(1)
#define NEXT_TO_LAST	BIT_ULL(2)
#define BUS_BASE	BIT_ULL(46)
#define USER_BASE	BIT_ULL(42)

static struct bnxt_re_dev rdev;

/* Other suites get their rings from here too. */
static void reset_host(struct kunit *test)
{
	host = (typeof(host)) { .largest = SIZE_MAX, .countdown = INT_MAX };
}

static void put_all(struct kunit *test, struct bnxt_re_mem *mem)
{
	if (!IS_ERR_OR_NULL(mem))
		bnxt_re_mem_free(NULL, mem);
	KUNIT_EXPECT_EQ(test, host.bytes, 0);
	KUNIT_EXPECT_EQ(test, host.umems, 0);
}

/* A process's memory: pieces of @piece bytes on the bus, of which no two are neighbours */
struct span {
	u64 piece;
	u64 start;			/* in the first piece */
	u64 length;
};

static u64 bus_address(const struct span *span, u64 byte)
{
	byte += span->start;
	return BUS_BASE + (2 * (byte / span->piece) + 1) * span->piece + byte % span->piece;
}

/* As the core makes it: the list covers whole CPU pages. */
static struct ib_umem *new_umem(struct kunit *test, const struct span *span)
{
	struct ib_umem *umem = kunit_kzalloc(test, sizeof(*umem), GFP_KERNEL);
	u64 at = span->start & PAGE_MASK, end = PAGE_ALIGN(span->start + span->length);
	struct scatterlist *sg;
	int i;

	KUNIT_ASSERT_NOT_NULL(test, umem);
	umem->address = USER_BASE + span->start;
	umem->iova = umem->address;
	umem->length = span->length;
	KUNIT_ASSERT_EQ(test, ib_umem_offset(umem), span->start % PAGE_SIZE);
	KUNIT_ASSERT_EQ(test, sg_alloc_table(&umem->sgt_append.sgt,
					     DIV_ROUND_UP(end, span->piece) ?: 1, GFP_KERNEL), 0);
	for_each_sgtable_dma_sg(&umem->sgt_append.sgt, sg, i) {
		sg_dma_address(sg) = bus_address(span, at - span->start);
		sg_dma_len(sg) = min(end, (i + 1) * span->piece) - at;
		at += sg_dma_len(sg);
	}
	host.umems++;
	return umem;
}

static u64 table_entry(u64 table, size_t index)
{
	return le64_to_cpu(((__le64 *)phys_to_virt(table))[index]);
}

/* Returns the address of @page of @pages, having checked each flag on the way to it. */
static u64 walk_tables(struct kunit *test, const struct bnxt_re_mem *mem, size_t page, size_t pages,
		       enum bnxt_re_mem_kind kind)
{
	u64 flags = kind == BNXT_RE_MEM_BARE_TABLE ? 0 : VALID, entry = mem->root;

	KUNIT_ASSERT_EQ(test, mem->levels, pages == 1 ? 0 : pages <= 512 ? 1 : 2);
	KUNIT_ASSERT_EQ(test, mem->root & FLAGS, 0);
	if (!mem->levels)
		return entry;
	if (mem->levels == 2) {
		entry = table_entry(entry, page / 512);
		KUNIT_ASSERT_EQ(test, entry & FLAGS, flags);
	}
	entry = table_entry(entry & ~FLAGS, page % 512);
	if (kind == BNXT_RE_MEM_QUEUE)
		flags |= page == pages - 1 ? LAST : page == pages - 2 ? NEXT_TO_LAST : 0;
	KUNIT_ASSERT_EQ_MSG(test, entry & FLAGS, flags, "page %zu of %zu", page, pages);
	return entry & ~FLAGS;
}

/* The first and the last byte that @span has in each page are where the table says. */
static void check_span(struct kunit *test, const struct bnxt_re_mem *mem, const struct span *span,
		       u64 iova, enum bnxt_re_mem_kind kind)
{
	u64 size = BIT_ULL(mem->page_shift), skip = iova % size;
	size_t pages = DIV_ROUND_UP(skip + span->length, size);

	for (size_t page = 0; page < pages; page++) {
		u64 first = page ? page * size - skip : 0;
		u64 last = min((page + 1) * size - skip, span->length) - 1;
		u64 address = walk_tables(test, mem, page, pages, kind);

		KUNIT_ASSERT_EQ(test, address + (skip + first) % size, bus_address(span, first));
		KUNIT_ASSERT_EQ(test, address + (skip + last) % size, bus_address(span, last));
	}
}

static void check_region(struct kunit *test, const struct span *span, u64 iova, u8 page_shift)
{
	struct bnxt_re_mem *mem = bnxt_re_mem_user_region(&rdev, new_umem(test, span), iova);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mem);
	KUNIT_EXPECT_EQ(test, mem->page_shift, page_shift);
	check_span(test, mem, span, iova, BNXT_RE_MEM_TABLE);
	put_all(test, mem);
}

static void check_user_ring(struct kunit *test, u64 start, u64 pinned, u64 used)
{
	struct span span = { PAGE_SIZE, start, pinned };
	struct bnxt_re_mem *mem = bnxt_re_mem_user_ring(&rdev, new_umem(test, &span), used);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mem);
	KUNIT_EXPECT_EQ(test, mem->page_shift, 12);
	span.length = used;
	check_span(test, mem, &span, 0, BNXT_RE_MEM_QUEUE);
	put_all(test, mem);
}

static const size_t page_counts[] = { 1, 2, 3, 512, 513, 1024, 1025, 512 * 512, 512 * 512 + 1 };

static void describe_count(const size_t *pages, char *text)
{
	snprintf(text, KUNIT_PARAM_DESC_SIZE, "%zu pages", *pages);
}

KUNIT_ARRAY_PARAM(count, page_counts, describe_count);

static void test_regions(struct kunit *test)
{
	size_t pages = *(const size_t *)test->param_value;

	check_region(test, &(struct span) { PAGE_SIZE, 0, pages * PAGE_SIZE }, USER_BASE,
		     PAGE_SHIFT);
}

/* The bus addresses from 2 to 6 MiB fit into one page of 8 MiB, which starts at 0. */
static void test_low_region(struct kunit *test)
{
	struct ib_umem *umem = new_umem(test, &(struct span) { SZ_8M, SZ_2M, SZ_4M });
	struct bnxt_re_mem *mem;

	sg_dma_address(umem->sgt_append.sgt.sgl) = SZ_2M;
	mem = bnxt_re_mem_user_region(&rdev, umem, umem->address);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mem);
	KUNIT_EXPECT_EQ(test, mem->page_shift, 22);
	KUNIT_EXPECT_EQ(test, walk_tables(test, mem, 0, 2, BNXT_RE_MEM_TABLE), 0);
	KUNIT_EXPECT_EQ(test, walk_tables(test, mem, 1, 2, BNXT_RE_MEM_TABLE), SZ_4M);
	put_all(test, mem);
}

/* Rings are in pages of 4 KiB, whatever the CPU's are. */
static void test_user_rings(struct kunit *test)
{
	u64 bytes = *(const size_t *)test->param_value * SZ_4K - 32;

	check_user_ring(test, 0, bytes, bytes);
}

static void test_unaligned_regions(struct kunit *test)
{
	const u64 starts[] = { 1, 100, SZ_4K - 1, PAGE_SIZE / 2, PAGE_SIZE - 1 };
	const u64 lengths[] = { PAGE_SIZE, 511 * PAGE_SIZE + 1, 512 * PAGE_SIZE };

	for (int i = 0; i < ARRAY_SIZE(starts); i++)
		for (int j = 0; j < ARRAY_SIZE(lengths); j++)
			check_region(test, &(struct span) { PAGE_SIZE, starts[i], lengths[j] },
				     USER_BASE + starts[i], PAGE_SHIFT);
	/* The smallest page that covers it, and the highest address that there is */
	check_region(test, &(struct span) { PAGE_SIZE, PAGE_SIZE - 1, 1 }, U64_MAX, 12);
	check_region(test, &(struct span) { PAGE_SIZE, PAGE_SIZE - 1, 2 }, PAGE_SIZE - 1,
		     PAGE_SHIFT);
}

static void test_huge_pages(struct kunit *test)
{
	check_region(test, &(struct span) { SZ_2M, 0, SZ_2M }, USER_BASE, 21);
	check_region(test, &(struct span) { SZ_2M, 0, 513ULL * SZ_2M }, USER_BASE, 21);
	check_region(test, &(struct span) { SZ_2M, 70000, SZ_4M }, USER_BASE + 70000, 21);
	check_region(test, &(struct span) { SZ_1G, 0, 512ULL * SZ_1G }, USER_BASE, 30);
	check_region(test, &(struct span) { SZ_1G, SZ_1G - 1, SZ_2G }, SZ_1G - 1, 30);
	/* The region's own addresses may allow only smaller ones. */
	check_region(test, &(struct span) { SZ_2M, 0, SZ_4M }, SZ_64K, 16);
	check_region(test, &(struct span) { SZ_2M, SZ_64K + 100, SZ_4M }, SZ_4K + 100, 12);
}

/* A ring may start at any 4 KiB of a CPU page, and use less than the buffer that it is in. */
static void test_rings_in_buffers(struct kunit *test)
{
	check_user_ring(test, PAGE_SIZE - SZ_4K, 3 * SZ_4K, 3 * SZ_4K);
	check_user_ring(test, 0, SZ_4M, SZ_4K);
	check_user_ring(test, 0, SZ_4M, SZ_2M);
}

static void test_refusals(struct kunit *test)
{
	const struct span unaligned = { PAGE_SIZE, 64, SZ_8K }, empty = { PAGE_SIZE };

	KUNIT_EXPECT_PTR_EQ(test, bnxt_re_mem_user_ring(&rdev, new_umem(test, &unaligned), SZ_8K),
			    ERR_PTR(-EINVAL));
	KUNIT_EXPECT_PTR_EQ(test, bnxt_re_mem_user_region(&rdev, new_umem(test, &unaligned), 65),
			    ERR_PTR(-EINVAL));
	KUNIT_EXPECT_PTR_EQ(test, bnxt_re_mem_user_region(&rdev, new_umem(test, &empty), 0),
			    ERR_PTR(-EINVAL));
	KUNIT_EXPECT_PTR_EQ(test, bnxt_re_mem_user_region(&rdev, ERR_PTR(-EFAULT), 0),
			    ERR_PTR(-EFAULT));
	put_all(test, NULL);
}

/* Each page is the CPU's at that offset and starts out zeroed, so no table overlaps one. */
static void check_kernel_memory(struct kunit *test, size_t pages, enum bnxt_re_mem_kind kind)
{
	struct bnxt_re_mem *mem = bnxt_re_mem_alloc(&rdev, pages * SZ_4K - 32, kind);

	KUNIT_ASSERT_NOT_NULL(test, mem);
	KUNIT_EXPECT_EQ(test, mem->page_shift, 12);
	for (size_t page = 0; page < pages; page++) {
		void *data = bnxt_re_buf_at(&mem->data, page * SZ_4K);

		KUNIT_ASSERT_EQ(test, walk_tables(test, mem, page, pages, kind),
				virt_to_phys(data));
		KUNIT_ASSERT_NULL(test, memchr_inv(data, 0, 64));
	}
	put_all(test, mem);
}

static void test_kernel_memory(struct kunit *test)
{
	static const size_t counts[] = { 1, 2, 3, 15, 16, 17, 31, 32, 33, 512, 513 };

	for (int i = 0; i < ARRAY_SIZE(counts); i++) {
		check_kernel_memory(test, counts[i], BNXT_RE_MEM_QUEUE);
		check_kernel_memory(test, counts[i], BNXT_RE_MEM_TABLE);
		check_kernel_memory(test, counts[i], BNXT_RE_MEM_BARE_TABLE);
	}
}

static void test_fragmented_host(struct kunit *test)
{
	host.largest = PAGE_SIZE;
	test_kernel_memory(test);
}

/* Whichever allocation is the first to fail, nothing is left. */
static void test_out_of_memory(struct kunit *test)
{
	const struct span span = { PAGE_SIZE, 0, 1025 * PAGE_SIZE };
	struct bnxt_re_mem *mem;
	int allowed = 0;

	do {
		host.countdown = allowed++;
		mem = bnxt_re_mem_alloc(&rdev, 513 * SZ_4K, BNXT_RE_MEM_QUEUE);
		put_all(test, mem);
	} while (!mem && allowed < 100);
	KUNIT_EXPECT_NOT_NULL(test, mem);
	KUNIT_EXPECT_GT(test, allowed, 3);

	for (allowed = 0; allowed < 2; allowed++) {
		host.countdown = allowed;
		mem = bnxt_re_mem_user_region(&rdev, new_umem(test, &span), USER_BASE);
		KUNIT_EXPECT_PTR_EQ(test, mem, ERR_PTR(-ENOMEM));
		put_all(test, mem);
	}
}

static struct kunit_case mem_cases[] = {
	KUNIT_CASE_PARAM_ATTR(test_regions, count_gen_params, { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE(test_low_region),
	KUNIT_CASE_PARAM_ATTR(test_user_rings, count_gen_params, { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE(test_unaligned_regions),
	KUNIT_CASE(test_huge_pages),
	KUNIT_CASE(test_rings_in_buffers),
	KUNIT_CASE(test_refusals),
	KUNIT_CASE(test_kernel_memory),
	KUNIT_CASE(test_fragmented_host),
	KUNIT_CASE(test_out_of_memory),
	{}
};

static struct kunit_suite mem_suite = {
	.name = SUITE_NAME,
	.exit = reset_host,
	.test_cases = mem_cases,
};

kunit_test_suite(mem_suite);
