/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbell words, and the pages through which they are rung */
#ifndef BNXT_RE_DOORBELL_H
#define BNXT_RE_DOORBELL_H

#include <linux/io.h>

#include "device.h"

/* The part of a queue's doorbell word that never changes */
static inline u64 bnxt_re_db_word(enum bnxt_re_db_type type, u32 id)
{
	return FIELD_PREP(BNXT_RE_DB_TYPE, type) | FIELD_PREP(BNXT_RE_DB_ID, id) | BNXT_RE_DB_VALID;
}

static inline u64 bnxt_re_db_retype(u64 word, enum bnxt_re_db_type from, enum bnxt_re_db_type to)
{
	return word ^ FIELD_PREP(BNXT_RE_DB_TYPE, from ^ to);
}

/* Never the relaxed form: what the doorbell announces must be in memory first. */
static inline void bnxt_re_ring(void __iomem *db, u64 word)
{
	writeq(word, db);
}

#define BNXT_RE_KERNEL_DPI	0

/*
 * A doorbell page index (DPI) is a page's distance from the kernel's privileged page at @db_offset.
 * With CPU pages above 4 KiB, that offset need not be aligned. A process then gets the CPU page
 * that starts within its DPI, since the one before would reach into the kernel's doorbells.
 */
static inline u64 bnxt_re_dpi_offset(u32 db_offset, u32 dpi, u32 page_size)
{
	return ALIGN(db_offset, page_size) + (u64)dpi * page_size;
}

static inline u32 bnxt_re_dpi_at(u32 db_offset, u32 offset, u32 page_size)
{
	return (offset - db_offset) / page_size;
}

int bnxt_re_doorbells_map(struct bnxt_re_dev *rdev);
void bnxt_re_doorbells_unmap(struct bnxt_re_dev *rdev);
phys_addr_t bnxt_re_dpi_address(struct bnxt_re_dev *rdev, u32 dpi);

#endif
