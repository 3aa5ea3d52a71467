// SPDX-License-Identifier: GPL-2.0
/* Walking and checking the page tables that the driver builds */
#include "memory.h"

#define PTE_FLAGS	GENMASK_ULL(11, 0)
#define MIN_PAGE_SHIFT	12
#define MAX_PAGE_SHIFT	30

struct pages pages_by_code(struct roce *roce, const char *what, u64 root, u8 levels, u8 code)
{
	static const u8 shifts[] = { 12, 13, 16, 21, 23, 30 };

	return (struct pages) {
		.roce = roce,
		.what = what,
		.root = root,
		.levels = levels,
		.page_shift = code < G_N_ELEMENTS(shifts) ? shifts[code] : 0,
		.table_shift = MIN_PAGE_SHIFT,
	};
}

static u64 entries_per_table(const struct pages *pages)
{
	return BIT_ULL(pages->table_shift) / sizeof(u64);
}

static bool read_entry(const struct pages *pages, u64 table, u64 index, u64 *pte)
{
	struct nic *nic = pages->roce->nic;

	return dma_read(nic, table + index * sizeof(*pte), pte, sizeof(*pte), pages->what) &&
	       check(nic, *pte & BNXT_RE_PTE_VALID, "page-table-valid",
		     "entry %" PRIu64 " of a table for %s is %#" PRIx64, index, pages->what, *pte);
}

static bool page_entry(const struct pages *pages, u64 page, u64 *pte)
{
	u64 table = pages->root;

	if (pages->levels == 2) {
		if (!read_entry(pages, table, page / entries_per_table(pages), &table) ||
		    !check(pages->roce->nic, (table & PTE_FLAGS) == BNXT_RE_PTE_VALID,
			   "page-table-flags", "directory entry %#" PRIx64 " for %s", table,
			   pages->what))
			return false;
		table &= ~PTE_FLAGS;
		page %= entries_per_table(pages);
	}
	return read_entry(pages, table, page, pte);
}

bool pages_address(const struct pages *pages, u64 offset, u64 *addr)
{
	u64 pte;

	if (!pages->levels) {
		*addr = pages->root + offset;
		return true;
	}
	if (!page_entry(pages, offset >> pages->page_shift, &pte))
		return false;
	*addr = (pte & ~PTE_FLAGS) + offset % BIT_ULL(pages->page_shift);
	return true;
}

static bool transfer(const struct pages *pages, u64 offset, u8 *buf, size_t len, bool write)
{
	u64 page_size = BIT_ULL(pages->page_shift), addr;
	struct nic *nic = pages->roce->nic;

	while (len) {
		size_t part = MIN(len, page_size - offset % page_size);

		if (!pages_address(pages, offset, &addr))
			return false;
		if (write ? !dma_write(nic, addr, buf, part, pages->what) :
			    !dma_read(nic, addr, buf, part, pages->what))
			return false;
		offset += part;
		buf += part;
		len -= part;
	}
	return true;
}

bool pages_read(const struct pages *pages, u64 offset, void *buf, size_t len)
{
	return transfer(pages, offset, buf, len, false);
}

bool pages_write(const struct pages *pages, u64 offset, const void *buf, size_t len)
{
	return transfer(pages, offset, (void *)buf, len, true);
}

static bool check_shape(const struct pages *pages, u64 bytes)
{
	u64 table = entries_per_table(pages);
	u64 capacity = pages->levels == 2 ? UINT32_MAX : pages->levels ? table : 1;

	return check(pages->roce->nic, bytes && pages->levels <= 2 &&
		     pages->page_shift >= MIN_PAGE_SHIFT && pages->page_shift <= MAX_PAGE_SHIFT &&
		     pages->table_shift >= MIN_PAGE_SHIFT &&
		     (bytes - 1) >> pages->page_shift < capacity, "page-table-shape",
		     "%" PRIu64 " bytes of %s in %u levels, with page shifts %u and %u", bytes,
		     pages->what, pages->levels, pages->page_shift, pages->table_shift) &&
	       check(pages->roce->nic, pages->root &&
		     !(pages->root & (pages->levels ? sizeof(u64) - 1 : PTE_FLAGS)),
		     "page-table-flags", "the root of %s is %#" PRIx64, pages->what, pages->root);
}

/* A region's pages may be read-only, and are checked when they are used. */
static bool check_page(const struct pages *pages, u64 addr, enum pages_use use)
{
	return use == PAGES_REGION ||
	       check(pages->roce->nic, dma_is_mapped(pages->roce->nic, addr, NIC_PAGE_SIZE, true),
		     "dma-unmapped", "page %#" PRIx64 " of %s is not mapped", addr, pages->what);
}

/*
 * Count a table's pages, or return 0 for a bad one. A queue's table may be
 * longer than the queue needs, and ends where its flags say so.
 */
static u64 check_entries(const struct pages *pages, u64 needed, enum pages_use use)
{
	struct nic *nic = pages->roce->nic;
	bool queue = use == PAGES_QUEUE;
	u64 previous = 0, pte;

	for (u64 page = 0; page_entry(pages, page, &pte); page++) {
		u64 flags = pte & PTE_FLAGS & ~BNXT_RE_PTE_VALID;
		bool last = queue ? flags == BNXT_RE_PTE_LAST : page + 1 == needed;
		bool sound;

		if (queue && last)
			sound = page + 1 >= needed && (!page || previous);
		else
			sound = !previous && !(flags & ~(queue ? BNXT_RE_PTE_NEXT_TO_LAST : 0));
		if (!check(nic, sound, "page-table-flags",
			   "page %" PRIu64 " of %" PRIu64 " in %s has entry %#" PRIx64, page,
			   needed, pages->what, pte) || !check_page(pages, pte & ~PTE_FLAGS, use))
			break;
		if (last)
			return page + 1;
		previous = flags;
	}
	return 0;
}

bool pages_check(const struct pages *pages, u64 bytes, enum pages_use use)
{
	u64 count;

	if (!check_shape(pages, bytes))
		return false;
	if (pages->levels)
		count = check_entries(pages, DIV_ROUND_UP(bytes, BIT_ULL(pages->page_shift)), use);
	else
		count = check_page(pages, pages->root, use);

	trace(pages->roce->nic, "pages %s levels=%u shift=%u count=%" PRIu64 " flags=%s",
	      pages->what, pages->levels, pages->page_shift, count,
	      !pages->levels ? "none" : use == PAGES_QUEUE ? "valid,last" : "valid");
	return count;
}
