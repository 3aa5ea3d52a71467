/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the readings of one of the adapter's sources into counts that only grow */
#ifndef BNXT_RE_SAMPLER_H
#define BNXT_RE_SAMPLER_H

#include "qplib_rcfw/commands.h"
#include "qplib_rcfw/hwrm.h"
#include "table.h"

#define BNXT_RE_SAMPLE_WORDS	BNXT_RE_ERR_STATS

/* A function whose counts a device can read: its own, the other of a bond, or for flows, a VF */
struct bnxt_re_subject {
	const struct bnxt_re_func *func;
	const struct bnxt_re_stats_ctx *ctx;
	u16 target;			/* firmware's ID of it, or 0 for the device's own */
};

/**
 * struct bnxt_re_sampler - The running totals of one of the adapter's sources of counters
 * @rdev: the device
 * @of: whose counts these are
 * @source: which source this is
 * @wq: where @work runs
 * @work: sends the query
 * @done: woken when a query ends
 * @lock: guards the members below, but @count may be read without it
 * @asking: a query is due or under way
 * @has_baseline: @last holds a reading
 * @behind: there has been activity since the last query began
 * @silent: the last query got no answer
 * @failures: how many queries in a row were refused, or how many went unanswered
 * @fresh_until: no new query starts before this time, in jiffies
 * @wait_until: while @asking, readers wait for the answer until this time
 * @watched_until: if not 0, periodic queries end at this time
 * @last: the latest raw reading
 * @count: the totals, which never wrap or go back
 */
struct bnxt_re_sampler {
	struct bnxt_re_dev *rdev;
	struct bnxt_re_subject of;
	enum bnxt_re_stat_source source;
	struct workqueue_struct *wq;
	struct delayed_work work;
	wait_queue_head_t done;

	spinlock_t lock;		/* guards the rest */
	bool asking;
	bool has_baseline;
	bool behind;
	bool silent;
	unsigned int failures;
	u64 fresh_until;
	u64 wait_until;
	u64 watched_until;
	u64 last[BNXT_RE_SAMPLE_WORDS];
	u64 count[BNXT_RE_SAMPLE_WORDS];
};

/*
 * What a counter has gained between two readings. It is at least @bits wide. If it has gone back,
 * it has wrapped only if that means a gain of at most @credible; otherwise it was cleared.
 */
static inline u64 bnxt_re_counter_gain(u64 last, u64 now, unsigned int bits, u64 credible)
{
	u64 gain;

	if (now >= last)
		return now - last;
	if (bits == 64 || last >> bits)
		return 0;
	gain = now + BIT_ULL(bits) - last;
	return gain <= credible ? gain : 0;
}

/* Counters wrap one at a time. If several go back and none holds its value, all were cleared. */
static inline bool bnxt_re_counters_cleared(const u64 *last, const u64 *now, size_t count)
{
	unsigned int back = 0;

	for (size_t i = 0; i < count; i++) {
		if (!last[i] || !now[i])
			continue;
		if (now[i] >= last[i])
			return false;
		back++;
	}
	return back > 1;
}

/* Whether a query that failed with @err met silence, rather than a refusal */
static inline bool bnxt_re_query_unanswered(int err)
{
	return bnxt_re_cmd_unsure(err) || bnxt_re_hwrm_unsure(err) || err == -ENODEV;
}

void bnxt_re_sampler_init(struct bnxt_re_sampler *sampler, struct bnxt_re_dev *rdev,
			  struct bnxt_re_subject of, enum bnxt_re_stat_source source);
int bnxt_re_sampler_start(struct bnxt_re_sampler *sampler);
void bnxt_re_sampler_watch(struct bnxt_re_sampler *sampler, unsigned long time);
void bnxt_re_sampler_stop(struct bnxt_re_sampler *sampler);
void bnxt_re_sampler_ask(struct bnxt_re_sampler *sampler);
void bnxt_re_sampler_catch_up(struct bnxt_re_sampler *sampler, bool activity);
void bnxt_re_sampler_wait(struct bnxt_re_sampler *sampler);

/* Adds up the counts that have a bit in @fields. Each only grows, so this needs no lock. */
static inline u64 bnxt_re_sampler_sum(const struct bnxt_re_sampler *sampler, u64 fields)
{
	u64 sum = 0;

	for (; fields; fields &= fields - 1)
		sum += READ_ONCE(sampler->count[__ffs64(fields)]);
	return sum;
}

#endif
