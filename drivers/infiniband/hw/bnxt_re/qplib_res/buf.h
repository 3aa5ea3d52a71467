/* SPDX-License-Identifier: GPL-2.0 */
/* Coherent memory that need not be in one piece */
#ifndef BNXT_RE_BUF_H
#define BNXT_RE_BUF_H

#include <linux/types.h>

struct device;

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
	struct bnxt_re_block only;	/* @blocks points here if there is just one */
};

static inline void *bnxt_re_buf_at(const struct bnxt_re_buf *buf, size_t offset)
{
	return buf->blocks[offset >> buf->shift].va + (offset & buf->mask);
}

static inline dma_addr_t bnxt_re_buf_dma(const struct bnxt_re_buf *buf, size_t offset)
{
	return buf->blocks[offset >> buf->shift].dma + (offset & buf->mask);
}

/* Blocks of 128 KiB: a ring needs few, yet they can be found in fragmented memory. */
#define BNXT_RE_BLOCK_SHIFT	max(17, PAGE_SHIFT)

int bnxt_re_buf_alloc(struct device *dev, struct bnxt_re_buf *buf, size_t size);
int bnxt_re_buf_alloc_contiguous(struct device *dev, struct bnxt_re_buf *buf, size_t size);
void bnxt_re_buf_free(struct device *dev, struct bnxt_re_buf *buf);

#endif
