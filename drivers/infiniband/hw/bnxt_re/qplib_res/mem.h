/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that the adapter reads and writes, and the page tables that describe it */
#ifndef BNXT_RE_MEM_H
#define BNXT_RE_MEM_H

#include "adapter.h"

/* Rings and all tables are described in pages of this size, whatever the CPU's. */
#define BNXT_RE_PAGE_SHIFT	12
#define BNXT_RE_PAGE_SIZE	BIT(BNXT_RE_PAGE_SHIFT)
#define BNXT_RE_PTES_PER_PAGE	(BNXT_RE_PAGE_SIZE / sizeof(__le64))

struct bnxt_re_block {
	void *va;
	dma_addr_t dma;
};

/* Zeroed coherent memory, in blocks of 1 << @shift bytes; the last may be short. */
struct bnxt_re_buf {
	struct bnxt_re_block *blocks;
	size_t mask;
	size_t size;
	u8 shift;
	struct bnxt_re_block only;	/* spares an allocation for one block */
};

enum bnxt_re_mem_kind {
	BNXT_RE_MEM_CONTIGUOUS,		/* one block and no table */
	BNXT_RE_MEM_BUFFERS,		/* no table: its parts are named by address */
	BNXT_RE_MEM_TABLE,		/* entries are marked valid */
	BNXT_RE_MEM_QUEUE,		/* and the last two are flagged as such */
	BNXT_RE_MEM_BARE_TABLE,		/* entries have no flags at all */
};

/*
 * A ticket says until when the adapter may use some memory. Any other value than these names an
 * object that firmware may still have: see qplib_rcfw/leftover.c.
 */
enum {
	BNXT_RE_UNUSED,
	BNXT_RE_UNTIL_STOP,		/* of firmware's RoCE side */
	BNXT_RE_UNTIL_RESET,		/* of the whole function */
	BNXT_RE_FIRST_TICKET,
};

/* This is allocated apart from its owner, which it may have to outlive: see bnxt_re_mem_put(). */
struct bnxt_re_mem {
	struct list_head node;
	struct bnxt_re_mem *companion;	/* given up along with it */
	struct bnxt_re_buf data;	/* the kernel's pages, */
	struct ib_umem *umem;		/* or a process's */
	struct bnxt_re_buf leaves;
	struct bnxt_re_buf directory;
	dma_addr_t root;		/* the top table, or the only page */
	u8 levels;
	u8 page_shift;
	u32 ticket;			/* while it is parked */
};

static inline void *bnxt_re_buf_at(const struct bnxt_re_buf *buf, size_t offset)
{
	return buf->blocks[offset >> buf->shift].va + (offset & buf->mask);
}

static inline dma_addr_t bnxt_re_buf_dma(const struct bnxt_re_buf *buf, size_t offset)
{
	return buf->blocks[offset >> buf->shift].dma + (offset & buf->mask);
}

struct bnxt_re_mem *bnxt_re_mem_alloc(struct bnxt_re_hw *hw, size_t size,
				      enum bnxt_re_mem_kind kind);
struct bnxt_re_mem *bnxt_re_mem_user_ring(struct bnxt_re_hw *hw, struct ib_umem *umem, size_t size);
struct bnxt_re_mem *bnxt_re_mem_user_region(struct bnxt_re_hw *hw, struct ib_umem *umem, u64 iova);
void bnxt_re_mem_put(struct bnxt_re_hw *hw, struct bnxt_re_mem *mem, u32 ticket);
void bnxt_re_mem_free(struct device *dev, struct bnxt_re_mem *mem);

#define BNXT_RE_MR_PAGE_SIZES	GENMASK(30, 12)

/* ctx_mem.c */
struct bnxt_re_ctx_mem {
	struct bnxt_re_mem *table[BNXT_RE_CTX_TABLES];
	struct bnxt_re_mem *tqm[BNXT_RE_TQM_RINGS];
};

int bnxt_re_ctx_mem_alloc(struct bnxt_re_hw *hw, struct bnxt_re_ctx_mem *ctx,
			  struct bnxt_re_cmd_init_fw *cmd);
void bnxt_re_ctx_mem_put(struct bnxt_re_hw *hw, struct bnxt_re_ctx_mem *ctx, u32 ticket);

#endif
