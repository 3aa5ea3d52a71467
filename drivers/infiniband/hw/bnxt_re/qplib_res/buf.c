// SPDX-License-Identifier: GPL-2.0
/* Allocates coherent memory in blocks, which are as large as can easily be had. */
#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "buf.h"

static size_t block_count(const struct bnxt_re_buf *buf)
{
	return (buf->size + buf->mask) >> buf->shift;
}

static size_t block_size(const struct bnxt_re_buf *buf, size_t i)
{
	return min(buf->size - (i << buf->shift), buf->mask + 1);
}

void bnxt_re_buf_free(struct device *dev, struct bnxt_re_buf *buf)
{
	if (!buf->blocks)
		return;
	for (size_t i = 0; i < block_count(buf) && buf->blocks[i].va; i++)
		dma_free_coherent(dev, block_size(buf, i), buf->blocks[i].va, buf->blocks[i].dma);
	if (buf->blocks != &buf->only)
		kvfree(buf->blocks);
	memset(buf, 0, sizeof(*buf));
}

static int buf_alloc_blocks(struct device *dev, struct bnxt_re_buf *buf, size_t size, u8 shift,
			    gfp_t gfp)
{
	size_t count;

	buf->size = PAGE_ALIGN(size);
	buf->shift = shift;
	buf->mask = BIT(shift) - 1;
	count = block_count(buf);
	buf->blocks = count == 1 ? &buf->only : kvcalloc(count, sizeof(*buf->blocks), GFP_KERNEL);
	if (!buf->blocks)
		return -ENOMEM;

	for (size_t i = 0; i < count; i++) {
		struct bnxt_re_block *block = &buf->blocks[i];

		block->va = dma_alloc_coherent(dev, block_size(buf, i), &block->dma,
					       gfp | __GFP_NOWARN);
		if (!block->va) {
			bnxt_re_buf_free(dev, buf);
			return -ENOMEM;
		}
	}
	return 0;
}

int bnxt_re_buf_alloc_contiguous(struct device *dev, struct bnxt_re_buf *buf, size_t size)
{
	return buf_alloc_blocks(dev, buf, size, order_base_2(PAGE_ALIGN(size)), GFP_KERNEL);
}

int bnxt_re_buf_alloc(struct device *dev, struct bnxt_re_buf *buf, size_t size)
{
	if (size > PAGE_SIZE &&
	    !buf_alloc_blocks(dev, buf, size, BNXT_RE_BLOCK_SHIFT, GFP_KERNEL | __GFP_NORETRY))
		return 0;
	return buf_alloc_blocks(dev, buf, size, PAGE_SHIFT, GFP_KERNEL);
}
