/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Ringing doorbells, at a pace that the chip's doorbell FIFO can take */
#ifndef LIBBNXT_RE_DOORBELL_H
#define LIBBNXT_RE_DOORBELL_H

#include <util/mmio.h>
#include <util/udma_barrier.h>

#include "context.h"
#include "hsi/regs.h"

/**
 * struct bnxt_re_doorbell - A queue's doorbell, which the queue's lock guards
 * @address: where it is written
 * @word: its value without the index, but with the epoch, a bit that flips on each lap
 * @chance: how many of 65,536 doorbells have to look at the FIFO first. The kernel changes this.
 * @dice: picks those
 * @ctx: the device
 */
struct bnxt_re_doorbell {
	void *address;
	u64 word;
	const atomic_uint *chance;
	u32 dice;
	struct bnxt_re_context *ctx;
};

/* The largest WQE that is pushed: written to the chip along with its doorbell, to save a read */
#define BNXT_RE_PUSH_SLOTS	8

/* 2^32 divided by the golden ratio. Its multiples spread more evenly than random numbers. */
#define BNXT_RE_DICE_STEP	0x9e3779b9

int bnxt_re_map_pacing(struct bnxt_re_context *ctx);
int bnxt_re_map_doorbells(struct bnxt_re_context *ctx, u64 offset);
int bnxt_re_map_toggle(struct bnxt_re_context *ctx, u32 type, u32 id, const atomic_uint **toggle);
bool bnxt_re_pacing_says_dead(const struct bnxt_re_context *ctx);

void bnxt_re_doorbell_init(struct bnxt_re_doorbell *db, struct bnxt_re_context *ctx,
			   enum bnxt_re_db_type type, u32 id);
void bnxt_re_await_fifo(struct bnxt_re_context *ctx);
int bnxt_re_wait_ring_and_unlock(struct bnxt_re_doorbell *db, u32 index, struct bnxt_re_lock *lock);
void bnxt_re_ring_as(struct bnxt_re_doorbell *db, enum bnxt_re_db_type type, u32 index, u32 toggle);

u32 bnxt_re_push_get(struct bnxt_re_context *ctx);
void bnxt_re_push_put(struct bnxt_re_context *ctx, u32 buffer);
void bnxt_re_push(struct bnxt_re_doorbell *db, u32 buffer, const void *wqe, u32 slots, u32 start,
		  u32 end);

static inline bool bnxt_re_must_look(struct bnxt_re_doorbell *db)
{
	db->dice += BNXT_RE_DICE_STEP;
	return unlikely(db->dice >> 16 < atomic_load_explicit(db->chance, memory_order_relaxed));
}

static inline void bnxt_re_pace(struct bnxt_re_doorbell *db)
{
	if (bnxt_re_must_look(db))
		bnxt_re_await_fifo(db->ctx);
}

static inline void bnxt_re_write_doorbell(void *address, u64 word)
{
	/* What the doorbell announces must be in memory first. */
	udma_to_device_barrier();
	mmio_write64(address, word);
	/* The next holder of the queue's lock may be on another CPU, and must not overtake this. */
	mmio_ordered_writes_hack();
}

static inline void bnxt_re_ring(struct bnxt_re_doorbell *db, u32 index)
{
	bnxt_re_pace(db);
	bnxt_re_write_doorbell(db->address, db->word | index);
}

/* Ends a post that went well, and returns 0. */
static inline int bnxt_re_ring_and_unlock(struct bnxt_re_doorbell *db, u32 index,
					  struct bnxt_re_lock *lock)
{
	if (bnxt_re_must_look(db))
		return bnxt_re_wait_ring_and_unlock(db, index, lock);
	bnxt_re_write_doorbell(db->address, db->word | index);
	bnxt_re_unlock(lock);
	return 0;
}

/* What an arm has to echo from the queue's latest notification. Only P7 has such a page. */
static inline u32 bnxt_re_toggle(const atomic_uint *page)
{
	return page ? atomic_load(page) : 0;
}

#endif
