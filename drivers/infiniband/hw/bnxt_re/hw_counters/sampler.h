/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the readings of one of the adapter's sources into counts that only grow */
#ifndef BNXT_RE_SAMPLER_H
#define BNXT_RE_SAMPLER_H

#include "device.h"
#include "hsi/stats.h"
#include "table.h"

#define BNXT_RE_SAMPLE_WORDS	BNXT_RE_ERR_STATS

struct bnxt_re_sampler {
	struct bnxt_re_dev *rdev;
	enum bnxt_re_stat_source source;
	struct delayed_work work;
	unsigned int failures;		/* in a row; the work item's own */
	wait_queue_head_t done;

	spinlock_t lock;		/* guards the rest */
	bool asking;
	bool has_baseline;
	u64 fresh_until;		/* in jiffies */
	u64 wait_until;			/* for the answer, while @asking */
	u64 last[BNXT_RE_SAMPLE_WORDS];
	u64 count[BNXT_RE_SAMPLE_WORDS];
};

/*
 * What a counter of @bits has gained between two readings. The width is the
 * least that it may have. One that goes back without wrapping has been cleared.
 */
static inline u64 bnxt_re_counter_gain(u64 last, u64 now, unsigned int bits)
{
	if (now >= last)
		return now - last;
	if (bits == 64 || last >> bits)
		return 0;
	return now + BIT_ULL(bits) - last;
}

int bnxt_re_sampler_start(struct bnxt_re_sampler *sampler, struct bnxt_re_dev *rdev,
			  enum bnxt_re_stat_source source);
void bnxt_re_sampler_stop(struct bnxt_re_sampler *sampler);
void bnxt_re_sampler_ask(struct bnxt_re_sampler *sampler);
void bnxt_re_sampler_wait(struct bnxt_re_sampler *sampler);
u64 bnxt_re_sampler_sum(struct bnxt_re_sampler *sampler, u64 fields);

#endif
