// SPDX-License-Identifier: GPL-2.0
/* The out-of-line operations on a ring of work requests */
#include <linux/slab.h>

#include "wq.h"

/* Finds @wq->next anew, after its slot has left a block of memory or the ring. */
void bnxt_re_wq_seek(struct bnxt_re_wq *wq)
{
	size_t offset;

	if (wq->slot >= wq->layout.slots) {
		wq->slot -= wq->layout.slots;
		wq->index -= wq->layout.size;
		wq->db_word ^= BNXT_RE_DB_EPOCH;
	}
	offset = (size_t)wq->slot * BNXT_RE_SLOT_SIZE;
	wq->next = bnxt_re_buf_at(&wq->buf, offset);
	wq->edge = min_t(size_t, ((offset | wq->buf.mask) + 1) / BNXT_RE_SLOT_SIZE,
			 wq->layout.slots);
}

/* Puts the WQE that was built in the bounce buffer into the ring. */
void bnxt_re_wq_copy(struct bnxt_re_wq *wq, u32 slots)
{
	const void *from = &wq->bounce;

	for (u32 i = 0; i < slots; i++) {
		size_t slot = (wq->slot + i) % wq->layout.slots;

		memcpy(bnxt_re_buf_at(&wq->buf, slot * BNXT_RE_SLOT_SIZE),
		       from + i * BNXT_RE_SLOT_SIZE, BNXT_RE_SLOT_SIZE);
	}
}

void bnxt_re_wq_rewind(struct bnxt_re_wq *wq)
{
	wq->slot = 0;
	wq->index = 0;
	wq->head = 0;
	wq->tail = 0;
	wq->hw_tail = 0;
	wq->limit = wq->layout.max_wr;
	wq->db_word &= ~BNXT_RE_DB_EPOCH;
	wq->flushed = false;
	bnxt_re_wq_seek(wq);
}

/* @requests is the most that can be outstanding. The caller sets up the lock. */
int bnxt_re_wq_init(struct bnxt_re_wq *wq, const struct bnxt_re_wq_layout *layout,
		    const struct bnxt_re_mem *mem, u32 requests)
{
	requests = roundup_pow_of_two(max(requests, 1U));
	wq->requests = kvcalloc(requests, sizeof(*wq->requests), GFP_KERNEL);
	if (!wq->requests)
		return -ENOMEM;
	wq->mask = requests - 1;
	wq->layout = *layout;
	wq->buf = mem->data;
	bnxt_re_wq_rewind(wq);
	return 0;
}

void bnxt_re_wq_free(struct bnxt_re_wq *wq)
{
	kvfree(wq->requests);
}
