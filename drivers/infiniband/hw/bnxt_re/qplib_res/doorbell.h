/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbell words, and the pages through which they are rung */
#ifndef BNXT_RE_DOORBELL_H
#define BNXT_RE_DOORBELL_H

#include <linux/io.h>

#include "adapter.h"

/* The part of a doorbell that never changes. A page's index is its DPI. */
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

int bnxt_re_doorbells_map(struct bnxt_re_hw *hw);
void bnxt_re_doorbells_unmap(struct bnxt_re_hw *hw);
int bnxt_re_dpi_alloc(struct bnxt_re_hw *hw);
void bnxt_re_dpi_free(struct bnxt_re_hw *hw, u32 dpi);
phys_addr_t bnxt_re_dpi_address(struct bnxt_re_hw *hw, u32 dpi);

#endif
