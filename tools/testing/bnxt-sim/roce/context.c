// SPDX-License-Identifier: GPL-2.0
/* The context memory that a P4 PF borrows from the host */
#include "memory.h"

#define TIMER_BYTES_PER_QP	16

static const u8 tqm_factors[BNXT_RE_TQM_RINGS] = { [1] = 8, [2] = 4, [47] = 4 };
static const u32 entry_bytes[] = {
	[BNXT_RE_CTX_QP] = 512,
	[BNXT_RE_CTX_MR] = 128,
	[BNXT_RE_CTX_SRQ] = 64,
	[BNXT_RE_CTX_CQ] = 64,
	[BNXT_RE_CTX_TIMER] = TIMER_BYTES_PER_QP,
};

void context_tqm_factors(u8 *factors)
{
	memcpy(factors, tqm_factors, sizeof(tqm_factors));
}

static bool uses_host_memory(struct roce *roce)
{
	return gen(roce) == CHIP_P4 && !roce->nic->chip->vf;
}

static u32 entries(const struct bnxt_re_cmd_init_fw *init, enum bnxt_re_ctx_table table)
{
	const struct bnxt_re_counts *counts = &init->quotas.total;

	return table == BNXT_RE_CTX_MR ? counts->mrs : table == BNXT_RE_CTX_SRQ ? counts->srqs :
	       table == BNXT_RE_CTX_CQ ? counts->cqs : counts->qps;
}

static struct pages table_pages(struct roce *roce, const struct bnxt_re_cmd_init_fw *init,
				enum bnxt_re_ctx_table table)
{
	return pages_by_code(roce, "context", init->root[table],
			     FIELD_GET(BNXT_RE_SHAPE_LEVELS, init->shape[table]),
			     FIELD_GET(BNXT_RE_SHAPE_PAGE, init->shape[table]));
}

/* The rings share one directory, so each is a table whose root is its part of that. */
static bool check_tqm(struct roce *roce, const struct bnxt_re_cmd_init_fw *init)
{
	for (int ring = 0; ring < BNXT_RE_TQM_RINGS; ring++) {
		struct pages pages = table_pages(roce, init, BNXT_RE_CTX_TQM);
		u64 bytes = (u64)init->quotas.total.qps * tqm_factors[ring];

		pages.root += ring * BNXT_RE_TQM_ENTRIES_PER_RING * sizeof(u64);
		if (bytes && !pages_check(&pages, bytes, PAGES_CONTEXT))
			return false;
	}
	return true;
}

bool context_check(struct roce *roce, const struct bnxt_re_cmd_init_fw *init)
{
	for (int table = 0; table < BNXT_RE_CTX_TABLES; table++) {
		struct pages pages = table_pages(roce, init, table);
		u64 bytes = (u64)entries(init, table) * entry_bytes[table];

		if (!check(roce->nic, !!init->root[table] == uses_host_memory(roce),
			   "context-memory", "a P4 PF, and nothing else, supplies table %d", table))
			return false;
		if (!uses_host_memory(roce))
			continue;
		if (table == BNXT_RE_CTX_TQM ? !check_tqm(roce, init) :
					       !pages_check(&pages, bytes, PAGES_CONTEXT))
			return false;
	}
	return true;
}

/* Write to the table as making an object would. Returns false if it is full. */
bool context_store(struct roce *roce, enum kind kind)
{
	enum bnxt_re_ctx_table table = (int)kind;
	u32 slot = object_count(roce, kind);
	struct pages pages;

	if (!uses_host_memory(roce) || kind > KIND_CQ)
		return true;
	pages = table_pages(roce, &roce->init, table);
	return slot < entries(&roce->init, table) &&
	       pages_write(&pages, (u64)slot * entry_bytes[table], &slot, sizeof(slot));
}
