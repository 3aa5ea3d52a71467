// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/bits.h>

#include "check.h"
#include "doorbell.h"
#include "eth.h"
#include "health.h"
#include "hwrm.h"
#include "ring.h"
#include "roce_hooks.h"

#define NAPI_BUDGET		64

#define DB_INDEX(db)		((db) & 0xffffff)
#define DB_EPOCH(db)		((int)((db) >> 24 & 1))
#define DB_TOGGLE(db)		((db) >> 25 & 3)
#define DB_ID(db)		((uint32_t)((db) >> 32 & 0xfffff))
#define DB_IS_ETHERNET(db)	(((db) >> 56 & 3) == 1)
#define DB_VALID(db)		((db) >> 58 & 1)
#define DB_TYPE(db)		((unsigned int)((db) >> 60))

enum {
	DB_TX = 0,
	DB_RX = 2,
	DB_CQ = 4,
	DB_CQ_ARM = 6,
	DB_NQ = 10,
	DB_NQ_ARM = 11,
	DB_NQ_MASK = 14,
};

/* P4's doorbells for HWRM rings have 32 bits, and a place for each logical ID. */
#define DB32_STRIDE		0x80
#define DB32_PLACES		1024
#define DB32_INDEX_VALID	BIT(26)
#define DB32_DISARM		BIT(27)
#define DB32_KEY(db)		((db) >> 28)

#define NO_EPOCH		(-1)

#define FIFO_ROOM_SHIFT		15
#define FIFO_ROOM_MASK		0x7fff8000

struct doorbells {
	uint32_t fifo_occupancy;
	bool fifo_all_ones;
	uint64_t fifo_reads;
	/* On P4, the places whose last completion ring was bnxt_en's */
	bool was_ethernet[DB32_PLACES];
};

static void produce(struct nic *nic, struct ring *ring, uint32_t index, int epoch)
{
	if (ring_set_producer(nic, ring, index, epoch) && ring->type == RING_TX)
		eth_transmit(nic, ring);
}

/*
 * At a close, bnxt_en disarms each ring without waiting for a poll that is just
 * ending on another CPU, and so may give the index from before that poll.
 */
static bool is_overtaken(const struct ring *ring, uint32_t index)
{
	uint32_t behind = (ring->cons % ring->depth + ring->depth - index) % ring->depth;

	return index < ring->depth && behind && behind <= MIN(ring->cons, NAPI_BUDGET);
}

/*
 * bnxt_en frees its rings before it stops NAPI, so a last poll may acknowledge a ring that is
 * gone. The two functions below allow that of bnxt_en's completion rings and NQs alone.
 */
static void ring_32(struct nic *nic, uint32_t offset, uint32_t db)
{
	static const enum ring_type types[] = { RING_TX, RING_RX, RING_COMPLETION };
	bool *was_ethernet = &nic->doorbells->was_ethernet[offset / DB32_STRIDE % DB32_PLACES];
	struct ring *ring = NULL;
	bool late = false;

	if (DB32_KEY(db) < G_N_ELEMENTS(types) && !(offset % DB32_STRIDE)) {
		ring = ring_find_logical(nic, offset / DB32_STRIDE, types[DB32_KEY(db)]);
		late = *was_ethernet && types[DB32_KEY(db)] == RING_COMPLETION;
	}

	if (!ring) {
		check(nic, late || health_state_lost(nic), "ring-doorbell-unknown", "%#x at %#x",
		      db, offset);
	} else if (ring->type != RING_COMPLETION) {
		produce(nic, ring, DB_INDEX(db), NO_EPOCH);
	} else {
		*was_ethernet = ring->declared_type == RING_COMPLETION;
		if (db & DB32_INDEX_VALID &&
		    !(*was_ethernet && db & DB32_DISARM && is_overtaken(ring, DB_INDEX(db))))
			ring_set_consumer(nic, ring, DB_INDEX(db), NO_EPOCH);
		ring_set_armed(nic, ring, !(db & DB32_DISARM));
	}
}

static struct ring *target_of(struct nic *nic, uint64_t db)
{
	switch (DB_TYPE(db)) {
	case DB_TX:
		return ring_find(nic, DB_ID(db), RING_TX);
	case DB_RX:
		return ring_find(nic, DB_ID(db), RING_RX) ?: ring_find(nic, DB_ID(db), RING_RX_AGG);
	case DB_CQ:
	case DB_CQ_ARM:
		return ring_find(nic, DB_ID(db), RING_COMPLETION);
	case DB_NQ:
	case DB_NQ_ARM:
	case DB_NQ_MASK:
		return ring_find(nic, DB_ID(db), RING_NQ);
	default:
		return NULL;
	}
}

static void ring_64(struct nic *nic, uint64_t db)
{
	/* bnxt_en sends the epoch and the valid bit only to P7, RoCE to every chip. */
	bool modern = nic->chip->gen == CHIP_P7 || !DB_IS_ETHERNET(db);
	int epoch = modern ? DB_EPOCH(db) : NO_EPOCH;
	struct ring *ring = target_of(nic, db);

	if (!ring) {
		bool late = DB_IS_ETHERNET(db) && DB_TYPE(db) >= DB_CQ;

		check(nic, late || health_state_lost(nic), "ring-doorbell-unknown", "%#" PRIx64,
		      db);
		return;
	}
	if (!check(nic, !modern || DB_VALID(db), "ring-doorbell-valid", "%#" PRIx64, db))
		return;

	if (ring->type == RING_NQ) {
		check(nic, !DB_TOGGLE(db), "ring-doorbell-toggle", "%#" PRIx64 " is for an NQ", db);
		if (!(DB_IS_ETHERNET(db) && DB_TYPE(db) != DB_NQ_ARM &&
		      is_overtaken(ring, DB_INDEX(db))))
			ring_set_consumer(nic, ring, DB_INDEX(db), epoch);
		ring_set_armed(nic, ring, DB_TYPE(db) == DB_NQ_ARM);
	} else if (ring->type == RING_COMPLETION) {
		ring_set_consumer(nic, ring, DB_INDEX(db), epoch);
		if (DB_TYPE(db) == DB_CQ_ARM && DB_TOGGLE(db) == ring->toggle)
			ring_set_armed(nic, ring, true);
	} else {
		produce(nic, ring, DB_INDEX(db), epoch);
	}
}

static bool is_for_hwrm_ring(struct nic *nic, uint32_t offset, uint64_t db)
{
	return nic->chip->gen >= CHIP_P5 && offset - nic->chip->roce_db_offset < NIC_PAGE_SIZE &&
	       (DB_IS_ETHERNET(db) || DB_TYPE(db) == DB_NQ || DB_TYPE(db) == DB_NQ_ARM);
}

void doorbell_write(struct nic *nic, uint32_t offset, uint64_t value, unsigned int size)
{
	bool narrow = offset < nic->chip->roce_db_offset;

	if (!check(nic, !narrow || nic->chip->gen == CHIP_P4, "doorbell-offset",
		   "%#" PRIx64 " at %#x, below the privileged page", value, offset) ||
	    !check(nic, size == (narrow ? 4 : 8) && !(offset % size), "doorbell-width",
		   "a write of %u bytes at %#x", size, offset))
		return;

	if (narrow)
		ring_32(nic, offset, value);
	else if (is_for_hwrm_ring(nic, offset, value))
		ring_64(nic, value);
	else if (!health_state_lost(nic))
		roce_doorbell(nic, offset, value);
}

/* The model takes each doorbell at once, so the FIFO is as full as nicctl says. */
uint32_t doorbell_fifo_read(struct nic *nic)
{
	struct doorbells *doorbells = nic->doorbells;

	doorbells->fifo_reads++;
	if (doorbells->fifo_all_ones)
		return UINT32_MAX;
	return (nic->chip->fifo_depth - doorbells->fifo_occupancy) << FIFO_ROOM_SHIFT;
}

static int pacing_qcfg(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_func_dbr_pacing_qcfg_output *out = reply;

	if (!nic->chip->fifo_depth)
		return HWRM_ERR_CODE_CMD_NOT_SUPPORTED;

	out->dbr_stat_db_fifo_reg = DOORBELL_FIFO_GRC |
				    FUNC_DBR_PACING_QCFG_RESP_DBR_STAT_DB_FIFO_REG_ADDR_SPACE_GRC;
	out->dbr_stat_db_fifo_reg_fifo_room_mask = FIFO_ROOM_MASK;
	out->dbr_stat_db_fifo_reg_fifo_room_shift = FIFO_ROOM_SHIFT;
	/* P5 leaves the depth to the driver's default. */
	if (nic->chip->gen == CHIP_P7)
		out->dbr_stat_db_max_fifo_depth = nic->chip->fifo_depth;
	return 0;
}

const struct hwrm_command doorbell_hwrm[] = {
	HWRM_COMMAND(FUNC_DBR_PACING_QCFG, func_dbr_pacing_qcfg, pacing_qcfg),
	{}
};

static bool run_fifo(struct nic *nic, int argc, char **argv, GString *out)
{
	uint64_t occupancy = nic->chip->fifo_depth;
	bool all_ones;

	if (!nic->chip->fifo_depth) {
		g_string_assign(out, "this function has no doorbell pacing");
		return false;
	}
	if (argc != 1)
		return false;

	all_ones = g_str_equal(argv[0], "dead");
	if (!all_ones && !g_str_equal(argv[0], "full") &&
	    !control_number(argv[0], nic->chip->fifo_depth, &occupancy)) {
		g_string_printf(out, "'%s' is not full, dead or a number up to %u", argv[0],
				nic->chip->fifo_depth);
		return false;
	}

	nic->doorbells->fifo_all_ones = all_ones;
	nic->doorbells->fifo_occupancy = occupancy;
	return true;
}

const struct control_command doorbell_commands[] = {
	{ "fifo", "OCCUPANCY|full|dead", run_fifo },
	{}
};

void doorbell_stats(struct nic *nic, GString *out)
{
	control_stat(out, "fifo_depth", nic->chip->fifo_depth);
	control_stat(out, "fifo_reads", nic->doorbells->fifo_reads);
}

void doorbell_init(struct nic *nic)
{
	nic->doorbells = g_new0(struct doorbells, 1);
}
