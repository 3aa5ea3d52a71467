// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The pages that doorbells need, waiting for the doorbell FIFO, and pushing WQEs */
#include <strings.h>
#include <sys/mman.h>

#include "abi.h"
#include "doorbell.h"
#include "hsi/wqe.h"

/* The kernel's page of parameters. This is ABI, although no uapi header has it. */
struct bnxt_re_pacing {
	atomic_uint chance;
	atomic_uint threshold;
	atomic_uint alarm_level;
	atomic_uint fifo_depth;
	atomic_uint room_mask;
	atomic_uint room_shift;
	atomic_uint reg_offset;
	atomic_uint device_dead;
};

#define LONGEST_PAUSE_NS	(128 * NSEC_PER_USEC)
/* A FIFO that hasn't drained by then never will. */
#define FIFO_PATIENCE_NS	NSEC_PER_SEC

/* A push has a doorbell before it and one after, which name its page in place of the epoch. */
#define DB_PUSH_START		0xc
#define DB_PUSH_END		0xd
#define DB_PUSH_DPI_LOW		GENMASK_ULL(31, 24)
#define DB_PUSH_DPI_HIGH	GENMASK_ULL(55, 52)
#define PUSH_BUFFER_SIZE	256
/* The first buffer is never used, so 0 can mean none. */
#define PUSH_BUFFERS		GENMASK(15, 1)

/* Has the kernel offer a page for as long as the context lasts, and maps it. */
static void *map_new_page(struct bnxt_re_context *ctx, enum bnxt_re_alloc_page_type type, int prot,
			  u32 *dpi)
{
	DECLARE_COMMAND_BUFFER(cmd, BNXT_RE_OBJECT_ALLOC_PAGE, BNXT_RE_METHOD_ALLOC_PAGE, 5);
	u64 offset = 0;
	u32 length;
	int err;

	fill_attr_const_in(cmd, BNXT_RE_ALLOC_PAGE_TYPE, type);
	fill_attr_out_obj(cmd, BNXT_RE_ALLOC_PAGE_HANDLE);
	fill_attr_out_ptr(cmd, BNXT_RE_ALLOC_PAGE_DPI, dpi);
	fill_attr_out_ptr(cmd, BNXT_RE_ALLOC_PAGE_MMAP_LENGTH, &length);
	fill_attr_out_ptr(cmd, BNXT_RE_ALLOC_PAGE_MMAP_OFFSET, &offset);
	err = execute_ioctl(&ctx->verbs.context, cmd);
	return err ? fail_with(err) : bnxt_re_map(ctx, offset, prot);
}

int bnxt_re_map_pacing(struct bnxt_re_context *ctx)
{
	u32 dpi;

	if (!(ctx->features & BNXT_RE_UCNTX_CMASK_DBR_PACING_ENABLED))
		return 0;
	ctx->pacing = map_new_page(ctx, BNXT_RE_ALLOC_DBR_PAGE, PROT_READ, &dpi);
	if (ctx->pacing)
		ctx->registers = map_new_page(ctx, BNXT_RE_ALLOC_DBR_BAR_PAGE, PROT_READ, &dpi);
	return ctx->registers ? 0 : errno;
}

static int map_first_doorbells(struct bnxt_re_context *ctx, u64 offset)
{
	ctx->doorbells = bnxt_re_map(ctx, offset, PROT_WRITE);
	if (!ctx->doorbells)
		return errno;
	/* Pushing is only faster, so do without it if the device has no page left. */
	if (!ctx->p4 && (ctx->features & BNXT_RE_UCNTX_CMASK_WC_DPI_ENABLED))
		ctx->push_page = map_new_page(ctx, BNXT_RE_ALLOC_WC_PAGE, PROT_WRITE,
					      &ctx->push_dpi);
	if (ctx->push_page)
		ctx->push_buffers = PUSH_BUFFERS;
	return 0;
}

/* Every PD comes with the @offset of the context's one doorbell page. */
int bnxt_re_map_doorbells(struct bnxt_re_context *ctx, u64 offset)
{
	int err;

	pthread_mutex_lock(&ctx->lock);
	err = ctx->doorbells ? 0 : map_first_doorbells(ctx, offset);
	pthread_mutex_unlock(&ctx->lock);
	return err;
}

static void release_toggle(struct bnxt_re_context *ctx, u32 handle)
{
	DECLARE_COMMAND_BUFFER(cmd, BNXT_RE_OBJECT_GET_TOGGLE_MEM,
			       BNXT_RE_METHOD_RELEASE_TOGGLE_MEM, 1);

	fill_attr_in_obj(cmd, BNXT_RE_RELEASE_TOGGLE_MEM_HANDLE, handle);
	execute_ioctl(&ctx->verbs.context, cmd);
}

/* Maps the word in which the kernel publishes the toggle of the CQ or SRQ with @id. */
int bnxt_re_map_toggle(struct bnxt_re_context *ctx, u32 type, u32 id, const atomic_uint **toggle)
{
	DECLARE_COMMAND_BUFFER(cmd, BNXT_RE_OBJECT_GET_TOGGLE_MEM,
			       BNXT_RE_METHOD_GET_TOGGLE_MEM, 6);
	struct ib_uverbs_attr *handle = fill_attr_out_obj(cmd, BNXT_RE_TOGGLE_MEM_HANDLE);
	u32 length, within = 0;
	u64 offset = 0;
	void *page;
	int err;

	fill_attr_in_uint32(cmd, BNXT_RE_TOGGLE_MEM_RES_ID, id);
	fill_attr_const_in(cmd, BNXT_RE_TOGGLE_MEM_TYPE, type);
	fill_attr_out_ptr(cmd, BNXT_RE_TOGGLE_MEM_MMAP_LENGTH, &length);
	fill_attr_out_ptr(cmd, BNXT_RE_TOGGLE_MEM_MMAP_OFFSET, &within);
	fill_attr_out_ptr(cmd, BNXT_RE_TOGGLE_MEM_MMAP_PAGE, &offset);
	err = execute_ioctl(&ctx->verbs.context, cmd);
	if (err)
		return err;

	page = bnxt_re_map(ctx, offset, PROT_READ);
	if (page)
		*toggle = page + within;
	else
		err = errno;
	/* The mapping outlives the kernel's object, which would otherwise stay until we exit. */
	release_toggle(ctx, read_attr_obj(BNXT_RE_TOGGLE_MEM_HANDLE, handle));
	return err;
}

bool bnxt_re_pacing_says_dead(const struct bnxt_re_context *ctx)
{
	return ctx->pacing && ctx->pacing->device_dead;
}

void bnxt_re_doorbell_init(struct bnxt_re_doorbell *db, struct bnxt_re_context *ctx,
			   enum bnxt_re_db_type type, u32 id)
{
	static const atomic_uint never;

	*db = (struct bnxt_re_doorbell) {
		.address = ctx->doorbells,
		.word = FIELD_PREP(BNXT_RE_DB_TYPE, type) | FIELD_PREP(BNXT_RE_DB_ID, id) |
			BNXT_RE_DB_VALID,
		.chance = ctx->pacing ? &ctx->pacing->chance : &never,
		.dice = id * BNXT_RE_DICE_STEP,
		.ctx = ctx,
	};
}

/* The register counts free entries. An impossible value, as from a dead chip, counts as empty. */
static u32 fifo_level(const struct bnxt_re_context *ctx)
{
	const struct bnxt_re_pacing *pacing = ctx->pacing;
	u32 value = mmio_read32(ctx->registers + pacing->reg_offset % ctx->page_size);
	u32 room = (value & pacing->room_mask) >> pacing->room_shift, depth = pacing->fifo_depth;

	return room <= depth ? depth - room : 0;
}

static int raise_alarm(struct bnxt_re_context *ctx)
{
	DECLARE_COMMAND_BUFFER(cmd, BNXT_RE_OBJECT_NOTIFY_DRV, BNXT_RE_METHOD_NOTIFY_DRV, 0);

	return execute_ioctl(&ctx->verbs.context, cmd);
}

/* Waits while the FIFO is above its threshold, and tells the kernel if it is far above. */
void bnxt_re_await_fifo(struct bnxt_re_context *ctx)
{
	u64 deadline = 0, pause = NSEC_PER_USEC;
	u32 level;

	while (!ctx->dead && !bnxt_re_pacing_says_dead(ctx) &&
	       (level = fifo_level(ctx)) > ctx->pacing->threshold) {
		u64 now = clock_ns(CLOCK_MONOTONIC);
		u32 alarm_level = ctx->pacing->alarm_level;

		deadline = deadline ?: now + FIFO_PATIENCE_NS;
		/* A removed device's registers read as a full FIFO, and the alarm then fails. */
		if (now > deadline || (alarm_level && level > alarm_level && raise_alarm(ctx)))
			return;
		/* The clock's low digits keep waiting processes from coming back together. */
		while (clock_ns(CLOCK_MONOTONIC) < now + now % pause)
			cpu_relax();
		pause = min_t(u64, 2 * pause, LONGEST_PAUSE_NS);
	}
}

int bnxt_re_wait_ring_and_unlock(struct bnxt_re_doorbell *db, u32 index, struct bnxt_re_lock *lock)
{
	bnxt_re_await_fifo(db->ctx);
	bnxt_re_write_doorbell(db->address, db->word | index);
	bnxt_re_unlock(lock);
	return 0;
}

/* Rings another type of doorbell for the same queue. */
void bnxt_re_ring_as(struct bnxt_re_doorbell *db, enum bnxt_re_db_type type, u32 index, u32 toggle)
{
	u64 word = (db->word & ~BNXT_RE_DB_TYPE) | FIELD_PREP(BNXT_RE_DB_TYPE, type);

	/* An SRQ's limit is no place in its ring, and so has no epoch. */
	if (type == BNXT_RE_DB_SRQ_ARM)
		word &= ~BNXT_RE_DB_EPOCH;
	bnxt_re_pace(db);
	bnxt_re_write_doorbell(db->address, word | FIELD_PREP(BNXT_RE_DB_TOGGLE, toggle) | index);
}

/* Returns the number of a free push buffer, or 0. The context's lock must be held, as for a put. */
u32 bnxt_re_push_get(struct bnxt_re_context *ctx)
{
	u32 buffer = ctx->push_buffers ? ffs(ctx->push_buffers) - 1 : 0;

	ctx->push_buffers &= ~BIT(buffer);
	return buffer;
}

void bnxt_re_push_put(struct bnxt_re_context *ctx, u32 buffer)
{
	ctx->push_buffers |= BIT(buffer) & PUSH_BUFFERS;
}

/* Announces the one WQE between the indices @start and @end, and gives the chip a copy of it. */
void bnxt_re_push(struct bnxt_re_doorbell *db, u32 buffer, const void *wqe, u32 slots, u32 start,
		  u32 end)
{
	const struct bnxt_re_context *ctx = db->ctx;
	u64 word = (db->word & (BNXT_RE_DB_ID | BNXT_RE_DB_VALID)) |
		   FIELD_PREP(DB_PUSH_DPI_LOW, ctx->push_dpi) |
		   FIELD_PREP(DB_PUSH_DPI_HIGH, ctx->push_dpi >> 8);
	/* Each buffer has a doorbell of its own, after the ordinary one. */
	u64 *address = (u64 *)db->address + 1 + buffer;
	__le64 *to = ctx->push_page + buffer * PUSH_BUFFER_SIZE;
	const __le64 *from = wqe;

	bnxt_re_pace(db);
	/* This write's barrier also keeps the copy behind it. */
	bnxt_re_write_doorbell(address, word | FIELD_PREP(BNXT_RE_DB_TYPE, DB_PUSH_START) | start);
	for (size_t i = 0; i < 2 * slots; i += 2) {
		mmio_write64_le(to + i, from[i]);
		mmio_write64_le(to + i + 1, from[i + 1]);
	}
	mmio_flush_writes();
	bnxt_re_write_doorbell(address, word | FIELD_PREP(BNXT_RE_DB_TYPE, DB_PUSH_END) | end);
}
