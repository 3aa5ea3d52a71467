// SPDX-License-Identifier: GPL-2.0
/*
 * The tests of page tables once more, with the builder and the inline umem
 * helpers compiled as for a CPU whose pages have 64 KiB.
 */
#include <kunit/test.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

static const unsigned long real_page_mask = PAGE_MASK;

#undef PAGE_SHIFT
#undef PAGE_SIZE
#undef PAGE_MASK
#define PAGE_SHIFT	16
#define PAGE_SIZE	BIT(PAGE_SHIFT)
#define PAGE_MASK	(~(PAGE_SIZE - 1))

#include <rdma/ib_umem.h>

/* The core's function knows only the offset into a real page, so skip the rest for it. */
static unsigned long find_best_pgsz(struct ib_umem *umem, unsigned long sizes, u64 iova)
{
	struct scatterlist *first = umem->sgt_append.sgt.sgl;
	unsigned long skip = ib_umem_offset(umem) & real_page_mask, best;

	sg_dma_address(first) += skip;
	sg_dma_len(first) -= skip;
	best = ib_umem_find_best_pgsz(umem, sizes, iova);
	sg_dma_address(first) -= skip;
	sg_dma_len(first) += skip;
	return best;
}

#define ib_umem_find_best_pgsz	find_best_pgsz
#define SUITE_NAME		"bnxt_re_page_tables_64k"
#include "mem_test.c"

MODULE_DESCRIPTION("KUnit tests of bnxt_re's page tables with 64 KiB pages");
MODULE_LICENSE("GPL");
