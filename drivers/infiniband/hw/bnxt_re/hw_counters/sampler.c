// SPDX-License-Identifier: GPL-2.0
/*
 * The adapter's four sources of counters. Firmware is asked from a work item,
 * so that a reader can stop waiting for it and make do with the last values.
 */
#include <linux/if_ether.h>
#include <linux/units.h>

#include "sampler.h"

#define FRESH_MS		250
#define READER_TIMEOUT_MS	2000
/* bnxt_en logs each timeout, so wait up to 2^6 times as long after many. */
#define MAX_SILENT_BACKOFF	6
/*
 * Refused queries are logged too. After this many in a row, periodic queries stop, and readers
 * cause one only after ever longer pauses.
 */
#define MAX_REFUSALS		3
#define MAX_REFUSED_BACKOFF	14
/* Bytes on the wire for the shortest frame, with its CRC, its preamble and the gap after it */
#define SHORTEST_FRAME		(ETH_ZLEN + ETH_FCS_LEN + 20)

static_assert((int)BNXT_RE_EXT_STATS <= BNXT_RE_SAMPLE_WORDS);
static_assert(BNXT_RE_FLOW_STATS == 2 * BNXT_RE_FLOWS);

static const struct flow_limits {
	u8 packet_bits;
	u8 byte_bits;
	u16 gbps;			/* of the generation's fastest link */
} flow_limits[] = {
	[BNXT_RE_P4] = { 28, 36, 100 },
	[BNXT_RE_P5] = { 29, 35, 200 },
	[BNXT_RE_P7] = { 29, 35, 400 },
};

static void read_sample_words(u64 *now, const __le64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		now[i] = le64_to_cpu(READ_ONCE(words[i]));
}

static int query_errors(struct bnxt_re_dev *rdev, u64 *now)
{
	struct bnxt_re_err_stats stats;
	int err;

	err = bnxt_re_fw_query_errors(rdev, &stats);
	if (err)
		return err;
	read_sample_words(now, stats.value, BNXT_RE_ERR_STATS);
	now[BNXT_RE_ERR_OUT_OF_SEQUENCE] &= U32_MAX;
	return 0;
}

static int query_extended(struct bnxt_re_sampler *sampler, u64 *now)
{
	struct bnxt_re_ext_stats stats;
	int words = bnxt_re_fw_query_ext_stats(sampler->rdev, sampler->of.func, &stats);

	if (words < 0)
		return words;
	read_sample_words(now, stats.value, words);
	return 0;
}

static int query_flows(struct bnxt_re_sampler *sampler, u64 *now)
{
	struct bnxt_re_hwrm_flows_reply stats;
	int err = bnxt_re_hwrm_query_flows(sampler->rdev, sampler->of.target, &stats);

	for (int i = 0; !err && i < BNXT_RE_FLOW_STATS; i++)
		now[i] = le64_to_cpu(i % 2 ? stats.bytes[i / 2] : stats.packets[i / 2]);
	return err;
}

static unsigned int counter_width(const struct bnxt_re_sampler *sampler, int field)
{
	const struct bnxt_re_caps *caps = &sampler->rdev->caps;

	switch (sampler->source) {
	case BNXT_RE_FROM_CONTEXT:
		return 48;
	case BNXT_RE_FROM_ERRORS:
		return field == BNXT_RE_ERR_OUT_OF_SEQUENCE ? 32 : 64;
	case BNXT_RE_FROM_FLOWS:
		return field % 2 ? flow_limits[caps->gen].byte_bits :
				   flow_limits[caps->gen].packet_bits;
	default:
		return 64;
	}
}

/* The most that a counter can have gained since the last sample, if it seems to have wrapped */
static u64 credible_gain(const struct bnxt_re_sampler *sampler, unsigned int bits)
{
	u64 range = GENMASK_ULL(bits - 1, 0) + 1;

	/* A flow counter can gain half its range in one period, and a sample may be late. */
	if (sampler->source == BNXT_RE_FROM_FLOWS)
		return range / 4 * 3;
	/* This is 22 s of bytes at 400 Gb/s, or 16 million packets out of sequence. */
	return range / 256;
}

static bool counts_sent_frames(const struct bnxt_re_sampler *sampler, int field)
{
	return sampler->source == BNXT_RE_FROM_FLOWS &&
	       (field == BNXT_RE_FLOW_TX_CNP_PACKETS || field == BNXT_RE_FLOW_TX_V1_PACKETS ||
		field == BNXT_RE_FLOW_TX_V2_PACKETS);
}

static void accumulate_sample(struct bnxt_re_sampler *sampler, const u64 *now)
{
	u64 *last = sampler->last;

	lockdep_assert_held(&sampler->lock);
	if (!sampler->has_baseline)
		memcpy(last, now, sizeof(sampler->last));
	sampler->has_baseline = true;

	for (int i = 0; i < BNXT_RE_SAMPLE_WORDS; i++) {
		unsigned int bits;
		u64 gain;

		/* The chip now and then reports a zero that isn't one. */
		if (!now[i] || now[i] == last[i])
			continue;
		if (now[i] < last[i] && bnxt_re_counters_cleared(last, now, BNXT_RE_SAMPLE_WORDS)) {
			memcpy(last, now, sizeof(sampler->last));
			return;
		}
		bits = counter_width(sampler, i);
		gain = bnxt_re_counter_gain(last[i], now[i], bits, credible_gain(sampler, bits));
		last[i] = now[i];
		WRITE_ONCE(sampler->count[i], sampler->count[i] + gain);
		/*
		 * The chip counts sent bytes without the CRC. Add it to the next word, the bytes.
		 */
		if (counts_sent_frames(sampler, i))
			WRITE_ONCE(sampler->count[i + 1],
				   sampler->count[i + 1] + gain * ETH_FCS_LEN);
	}
}

static void sample_context(struct bnxt_re_sampler *sampler)
{
	u64 now[BNXT_RE_SAMPLE_WORDS] = {};

	/* Read under the lock too, or an older reading could pass for a wrap. */
	guard(spinlock)(&sampler->lock);
	read_sample_words(now, bnxt_re_buf_at(&sampler->of.ctx->mem->data, 0), BNXT_RE_CTX_STATS);
	accumulate_sample(sampler, now);
}

/*
 * Returns whether a query is due or under way. Readers wait for its answer, unless the previous
 * query got none: they hold locks of the core, which must not be held up time after time.
 */
static bool begin_query(struct bnxt_re_sampler *sampler)
{
	u64 now = get_jiffies_64();

	guard(spinlock)(&sampler->lock);
	if (!sampler->asking && time_after64(now, sampler->fresh_until)) {
		sampler->asking = true;
		sampler->behind = false;
		sampler->wait_until = now;
		if (!sampler->silent)
			sampler->wait_until += msecs_to_jiffies(READER_TIMEOUT_MS);
	}
	return sampler->asking;
}

static int query_source(struct bnxt_re_sampler *sampler, u64 *now)
{
	if (bnxt_re_dev_dead(sampler->rdev))
		return -ENODEV;
	if (sampler->source == BNXT_RE_FROM_ERRORS)
		return query_errors(sampler->rdev, now);
	if (sampler->source == BNXT_RE_FROM_EXTENDED)
		return query_extended(sampler, now);
	return query_flows(sampler, now);
}

static bool sampler_given_up(const struct bnxt_re_sampler *sampler)
{
	return !sampler->silent && sampler->failures >= MAX_REFUSALS;
}

static void note_query_outcome(struct bnxt_re_sampler *sampler, int err)
{
	bool silent = bnxt_re_query_unanswered(err);
	u64 pause = msecs_to_jiffies(FRESH_MS);

	lockdep_assert_held(&sampler->lock);
	if (!err || silent != sampler->silent)
		sampler->failures = 0;
	sampler->silent = silent;
	if (err) {
		sampler->failures++;
		/* Don't repeat the query until there is new activity or a reader. */
		sampler->behind = false;
	}
	if (sampler_given_up(sampler))
		pause <<= min(sampler->failures, MAX_REFUSED_BACKOFF);
	sampler->fresh_until = get_jiffies_64() + pause;
}

static int sample_firmware(struct bnxt_re_sampler *sampler)
{
	u64 now[BNXT_RE_SAMPLE_WORDS] = {};
	int err = query_source(sampler, now);

	guard(spinlock)(&sampler->lock);
	if (!err)
		accumulate_sample(sampler, now);
	note_query_outcome(sampler, err);
	WRITE_ONCE(sampler->asking, false);
	return err;
}

/* Half the time in which a flow's count can wrap */
static unsigned int flow_period_ms(const struct bnxt_re_caps *caps)
{
	const struct flow_limits *limits = &flow_limits[caps->gen];
	u64 bytes = min(BIT_ULL(limits->byte_bits), BIT_ULL(limits->packet_bits) * SHORTEST_FRAME);

	return div_u64(bytes * BITS_PER_BYTE / 2, limits->gbps * MEGA);
}

static bool watch_is_over(struct bnxt_re_sampler *sampler)
{
	guard(spinlock)(&sampler->lock);
	return sampler->watched_until && time_after64(get_jiffies_64(), sampler->watched_until);
}

/* Flows wrap so soon that they are sampled even when nobody reads them. */
static void schedule_next_sample(struct bnxt_re_sampler *sampler)
{
	unsigned int ms;

	if (sampler->source != BNXT_RE_FROM_FLOWS || sampler_given_up(sampler) ||
	    bnxt_re_dev_dead(sampler->rdev) || watch_is_over(sampler))
		return;
	ms = flow_period_ms(&sampler->rdev->caps);
	if (sampler->silent)
		ms <<= min(sampler->failures, MAX_SILENT_BACKOFF);
	queue_delayed_work(sampler->wq, &sampler->work, msecs_to_jiffies(ms));
}

static void sample_work(struct work_struct *work)
{
	struct bnxt_re_sampler *sampler = container_of(work, struct bnxt_re_sampler, work.work);

	if (begin_query(sampler) && sample_firmware(sampler))
		bnxt_re_count(sampler->rdev, BNXT_RE_COUNT_QUERY_FAILED);
	wake_up_all(&sampler->done);
	schedule_next_sample(sampler);
}

/* Starts a refresh, unless the values are fresh. */
void bnxt_re_sampler_ask(struct bnxt_re_sampler *sampler)
{
	if (sampler->source == BNXT_RE_FROM_CONTEXT)
		sample_context(sampler);
	else if (begin_query(sampler))
		mod_delayed_work(sampler->wq, &sampler->work, 0);
}

/* Starts a refresh if there has been activity, now or earlier, that no query has covered. */
void bnxt_re_sampler_catch_up(struct bnxt_re_sampler *sampler, bool activity)
{
	scoped_guard(spinlock, &sampler->lock) {
		sampler->behind |= activity;
		if (!sampler->behind || sampler_given_up(sampler))
			return;
	}
	bnxt_re_sampler_ask(sampler);
}

/*
 * Waits for the query under way. The deadline belongs to the query, so a slow answer delays a
 * program that reads every counter by READER_TIMEOUT_MS in all, not for each file.
 */
void bnxt_re_sampler_wait(struct bnxt_re_sampler *sampler)
{
	s64 left;

	scoped_guard(spinlock, &sampler->lock)
		left = sampler->wait_until - get_jiffies_64();
	if (left > 0)
		wait_event_timeout(sampler->done, !READ_ONCE(sampler->asking), left);
}

/* In place of a start: refreshes, and has flows sampled only for so long from now. */
void bnxt_re_sampler_watch(struct bnxt_re_sampler *sampler, unsigned long time)
{
	scoped_guard(spinlock, &sampler->lock)
		sampler->watched_until = get_jiffies_64() + time;
	bnxt_re_sampler_ask(sampler);
	schedule_next_sample(sampler);
}

void bnxt_re_sampler_init(struct bnxt_re_sampler *sampler, struct bnxt_re_dev *rdev,
			  struct bnxt_re_subject of, enum bnxt_re_stat_source source)
{
	*sampler = (struct bnxt_re_sampler) { .rdev = rdev, .of = of, .source = source };
	sampler->wq = system_long_wq;
	spin_lock_init(&sampler->lock);
	init_waitqueue_head(&sampler->done);
	INIT_DELAYED_WORK(&sampler->work, sample_work);
}

/*
 * Takes a first reading to count from, since firmware's counters may predate this device. The
 * statistics context is new, and counts from 0. After an error the sampler runs all the same, and
 * takes its first reading later.
 */
int bnxt_re_sampler_start(struct bnxt_re_sampler *sampler)
{
	int err = 0;

	if (sampler->source == BNXT_RE_FROM_CONTEXT)
		sampler->has_baseline = true;
	else
		err = sample_firmware(sampler);
	schedule_next_sample(sampler);
	return err;
}

void bnxt_re_sampler_stop(struct bnxt_re_sampler *sampler)
{
	cancel_delayed_work_sync(&sampler->work);
	if (sampler->source == BNXT_RE_FROM_CONTEXT)
		sample_context(sampler);
}
