/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that the adapter reads and writes, and the page tables that describe it */
#ifndef BNXT_RE_MEM_H
#define BNXT_RE_MEM_H

#include "buf.h"
#include "device.h"

/* Rings and all tables are described in pages of this size, whatever the CPU's. */
#define BNXT_RE_PAGE_SHIFT	12
#define BNXT_RE_PAGE_SIZE	BIT(BNXT_RE_PAGE_SHIFT)
#define BNXT_RE_PTES_PER_PAGE	(BNXT_RE_PAGE_SIZE / sizeof(__le64))

enum bnxt_re_mem_kind {
	BNXT_RE_MEM_CONTIGUOUS,		/* one block and no table */
	BNXT_RE_MEM_BUFFERS,		/* no table: its parts are named by address */
	BNXT_RE_MEM_TABLE,		/* a page table whose entries are marked valid */
	BNXT_RE_MEM_QUEUE,		/* the same, and its last two entries are flagged */
	BNXT_RE_MEM_BARE_TABLE,		/* entries have no flags at all */
};

/**
 * struct bnxt_re_mem - Memory that the adapter uses, and the page table that describes it
 * @node: its place among parked memory, or among spare response buffers
 * @companion: more memory, which is given up along with this
 * @data: the pages, if the kernel allocated them
 * @umem: the pages, if they are a process's
 * @leaves: the lowest level of the page table
 * @directory: the level above that
 * @root: the bus address of the top level, or of the only page
 * @levels: how many levels the table has, from 0 to 2
 * @page_shift: the size of the pages that it names
 * @ticket: while it is parked, what has to happen before it is freed: see parking.h
 *
 * It is not embedded in the QP, CQ or MR that owns it, because the adapter may go on using the
 * memory after that object has been freed: see bnxt_re_mem_put().
 */
struct bnxt_re_mem {
	struct list_head node;
	struct bnxt_re_mem *companion;
	struct bnxt_re_buf data;
	struct ib_umem *umem;
	struct bnxt_re_buf leaves;
	struct bnxt_re_buf directory;
	dma_addr_t root;
	u8 levels;
	u8 page_shift;
	u32 ticket;
};

struct bnxt_re_mem *bnxt_re_mem_alloc(struct bnxt_re_dev *rdev, size_t size,
				      enum bnxt_re_mem_kind kind);
struct bnxt_re_mem *bnxt_re_mem_user_ring(struct bnxt_re_dev *rdev, struct ib_umem *umem,
					  size_t size);
struct bnxt_re_mem *bnxt_re_mem_user_region(struct bnxt_re_dev *rdev, struct ib_umem *umem,
					    u64 iova);
void bnxt_re_mem_free(struct device *dev, struct bnxt_re_mem *mem);

#define BNXT_RE_MR_PAGE_SIZES	GENMASK(30, 12)

/* The chip's access rights for the IB core's */
static inline u8 bnxt_re_access(int access)
{
	return (access & IB_ACCESS_LOCAL_WRITE ? BNXT_RE_ACCESS_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? BNXT_RE_ACCESS_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? BNXT_RE_ACCESS_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? BNXT_RE_ACCESS_REMOTE_ATOMIC : 0) |
	       (access & IB_ACCESS_MW_BIND ? BNXT_RE_ACCESS_BIND : 0);
}

#endif
