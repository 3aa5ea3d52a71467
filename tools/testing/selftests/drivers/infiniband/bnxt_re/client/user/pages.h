/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's own ioctl objects, each of which stands for a page that can be mapped. */
#ifndef BNXT_RE_TEST_PAGES_H
#define BNXT_RE_TEST_PAGES_H

#include "raw.h"

/* The words of the pacing page */
enum {
	PACING_PROBABILITY,
	PACING_THRESHOLD,
	PACING_ALARM,
	PACING_DEPTH,
	PACING_MASK,
	PACING_SHIFT,
	PACING_REGISTER,
	PACING_DEAD,
	PACING_WORDS
};

struct page {
	u32 handle;
	u32 dpi;
	u32 length;
	u64 offset;
};

int alloc_page(const struct side *side, u64 type, struct page *page);
int free_page(const struct side *side, u32 handle);
int alloc_region(const struct side *side, struct page *page);
int free_region(const struct side *side, u32 handle);
u32 default_dpi(const struct side *side);
void need_toggles(void);
int toggle_by_id(const struct side *side, u64 type, u32 id, struct page *page);
int toggle_by_handle(const struct side *side, int attribute, u32 handle, struct page *page);
int toggle_by_both(const struct side *side, u32 cq, u32 srq, struct page *page);
int release_toggle(const struct side *side, u32 handle);
u32 *map_page(const struct side *side, const struct page *page, int prot);
u32 fifo_occupancy(const u32 *pacing, const u32 *registers);

/* From now on, the last output of each command above goes to this address, if not NULL. */
extern void *diverted_output;

#endif
