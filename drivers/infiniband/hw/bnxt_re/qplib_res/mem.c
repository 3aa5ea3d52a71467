// SPDX-License-Identifier: GPL-2.0
/* Allocates or pins memory for the adapter, and builds its page tables. */
#include <linux/slab.h>
#include <rdma/iter.h>

#include "mem.h"

static u64 pte_valid_bit(enum bnxt_re_mem_kind kind)
{
	return kind == BNXT_RE_MEM_BARE_TABLE ? 0 : BNXT_RE_PTE_VALID;
}

/* Makes the tables for @pages pages, complete but for their leaf entries. */
static int mem_alloc_tables(struct device *dev, struct bnxt_re_mem *mem, size_t pages,
			    enum bnxt_re_mem_kind kind)
{
	size_t leaves = DIV_ROUND_UP(pages, BNXT_RE_PTES_PER_PAGE);
	__le64 *directory;
	int err;

	if (pages == 1)
		return 0;

	err = mem->leaves.blocks ? 0 : bnxt_re_buf_alloc(dev, &mem->leaves,
							 leaves * BNXT_RE_PAGE_SIZE);
	if (err)
		return err;
	mem->levels = 1;
	mem->root = bnxt_re_buf_dma(&mem->leaves, 0);
	if (leaves == 1)
		return 0;

	err = bnxt_re_buf_alloc_contiguous(dev, &mem->directory, leaves * sizeof(*directory));
	if (err)
		return err;
	mem->levels = 2;
	mem->root = bnxt_re_buf_dma(&mem->directory, 0);
	directory = bnxt_re_buf_at(&mem->directory, 0);
	for (size_t i = 0; i < leaves; i++)
		directory[i] = cpu_to_le64(bnxt_re_buf_dma(&mem->leaves, i * BNXT_RE_PAGE_SIZE) |
					   pte_valid_bit(kind));
	return 0;
}

static void mem_set_page(struct bnxt_re_mem *mem, size_t page, size_t pages, dma_addr_t dma,
			 enum bnxt_re_mem_kind kind)
{
	u64 entry = dma | pte_valid_bit(kind);

	if (!mem->levels) {
		mem->root = dma;
		return;
	}
	if (kind == BNXT_RE_MEM_QUEUE && page == pages - 1)
		entry |= BNXT_RE_PTE_LAST;
	if (kind == BNXT_RE_MEM_QUEUE && page == pages - 2)
		entry |= BNXT_RE_PTE_NEXT_TO_LAST;
	*(__le64 *)bnxt_re_buf_at(&mem->leaves, page * sizeof(__le64)) = cpu_to_le64(entry);
}

void bnxt_re_mem_free(struct device *dev, struct bnxt_re_mem *mem)
{
	bnxt_re_buf_free(dev, &mem->directory);
	bnxt_re_buf_free(dev, &mem->leaves);
	bnxt_re_buf_free(dev, &mem->data);
	ib_umem_release(mem->umem);
	kfree(mem);
}

/*
 * The allocator rounds a block up to a power of two of pages. If that leaves a small ring a spare
 * page, its page table goes there. @mem->leaves then has a size of 0, so freeing it does nothing.
 */
static int mem_alloc_paged(struct device *dev, struct bnxt_re_mem *mem, size_t pages)
{
	size_t size = pages * BNXT_RE_PAGE_SIZE;
	int err;

	if (is_power_of_2(pages) || size > BIT(BNXT_RE_BLOCK_SHIFT))
		return bnxt_re_buf_alloc(dev, &mem->data, size);

	err = bnxt_re_buf_alloc(dev, &mem->data, size + BNXT_RE_PAGE_SIZE);
	if (err)
		return err;
	mem->leaves = (struct bnxt_re_buf) {
		.blocks = &mem->leaves.only,
		.mask = BNXT_RE_PAGE_SIZE - 1,
		.shift = BNXT_RE_PAGE_SHIFT,
		.only = { bnxt_re_buf_at(&mem->data, size), bnxt_re_buf_dma(&mem->data, size) },
	};
	return 0;
}

static int mem_fill_kernel(struct device *dev, struct bnxt_re_mem *mem, size_t size,
			   enum bnxt_re_mem_kind kind)
{
	size_t pages = DIV_ROUND_UP(size, BNXT_RE_PAGE_SIZE);
	int err;

	if (kind == BNXT_RE_MEM_CONTIGUOUS)
		err = bnxt_re_buf_alloc_contiguous(dev, &mem->data, size);
	else if (kind == BNXT_RE_MEM_BUFFERS)
		err = bnxt_re_buf_alloc(dev, &mem->data, size);
	else
		err = mem_alloc_paged(dev, mem, pages);
	if (err)
		return err;

	mem->page_shift = BNXT_RE_PAGE_SHIFT;
	mem->root = bnxt_re_buf_dma(&mem->data, 0);
	if (kind == BNXT_RE_MEM_CONTIGUOUS || kind == BNXT_RE_MEM_BUFFERS)
		return 0;

	err = mem_alloc_tables(dev, mem, pages, kind);
	for (size_t i = 0; !err && i < pages; i++)
		mem_set_page(mem, i, pages, bnxt_re_buf_dma(&mem->data, i * BNXT_RE_PAGE_SIZE),
			     kind);
	return err;
}

/* Returns zeroed memory, or NULL. @size is not 0. */
struct bnxt_re_mem *bnxt_re_mem_alloc(struct bnxt_re_dev *rdev, size_t size,
				      enum bnxt_re_mem_kind kind)
{
	struct bnxt_re_mem *mem = kzalloc_obj(*mem);

	if (mem && mem_fill_kernel(rdev->dev, mem, size, kind)) {
		bnxt_re_mem_free(rdev->dev, mem);
		return NULL;
	}
	return mem;
}

static struct bnxt_re_mem *mem_map_umem(struct bnxt_re_dev *rdev, struct ib_umem *umem,
					unsigned long page_size, size_t pages,
					enum bnxt_re_mem_kind kind)
{
	struct bnxt_re_mem *mem = kzalloc_obj(*mem);
	struct ib_block_iter iter;
	size_t page = 0;

	if (!mem) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}
	mem->umem = umem;
	mem->page_shift = __ffs(page_size);
	if (mem_alloc_tables(rdev->dev, mem, pages, kind)) {
		bnxt_re_mem_free(rdev->dev, mem);
		return ERR_PTR(-ENOMEM);
	}

	rdma_umem_for_each_dma_block(umem, &iter, page_size) {
		mem_set_page(mem, page, pages, rdma_block_iter_dma_address(&iter), kind);
		if (++page == pages)
			break;
	}
	return mem;
}

/*
 * Describes the first @size bytes of @umem as a ring. Like the next function,
 * it takes @umem over whatever happens, and passes an error pointer through.
 */
struct bnxt_re_mem *bnxt_re_mem_user_ring(struct bnxt_re_dev *rdev, struct ib_umem *umem,
					  size_t size)
{
	if (IS_ERR(umem))
		return ERR_CAST(umem);
	/* The core counts the pages that it unpins from the address given here. */
	if (!IS_ALIGNED(umem->address, BNXT_RE_PAGE_SIZE) ||
	    !ib_umem_find_best_pgsz(umem, BNXT_RE_PAGE_SIZE, umem->address)) {
		ib_umem_release(umem);
		return ERR_PTR(-EINVAL);
	}
	return mem_map_umem(rdev, umem, BNXT_RE_PAGE_SIZE, DIV_ROUND_UP(size, BNXT_RE_PAGE_SIZE),
			    BNXT_RE_MEM_QUEUE);
}

/*
 * A region within one page has that page's address for its root. A large page can start at 0, and
 * a root of 0 otherwise stands for all of memory, so such a region gets smaller pages.
 */
static unsigned long region_page_size(struct ib_umem *umem, u64 iova)
{
	unsigned long size = ib_umem_find_best_pgsz(umem, BNXT_RE_MR_PAGE_SIZES, iova);

	if (size > PAGE_SIZE && sg_dma_address(umem->sgt_append.sgt.sgl) < size &&
	    ib_umem_num_dma_blocks(umem, size) == 1)
		return size / 2;
	return size;
}

/* Describes all of @umem as a memory region, in the largest pages that fit. */
struct bnxt_re_mem *bnxt_re_mem_user_region(struct bnxt_re_dev *rdev, struct ib_umem *umem,
					    u64 iova)
{
	unsigned long page_size = 0;

	if (IS_ERR(umem))
		return ERR_CAST(umem);
	/* The region's addresses must not wrap, which the core doesn't always check. */
	if (umem->length && umem->length - 1 <= U64_MAX - iova)
		page_size = region_page_size(umem, iova);
	if (!page_size) {
		ib_umem_release(umem);
		return ERR_PTR(-EINVAL);
	}
	return mem_map_umem(rdev, umem, page_size, ib_umem_num_dma_blocks(umem, page_size),
			    BNXT_RE_MEM_TABLE);
}
