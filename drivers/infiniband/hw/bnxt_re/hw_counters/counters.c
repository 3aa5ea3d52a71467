// SPDX-License-Identifier: GPL-2.0
/* Serves the counters that a function has, as hw_counters/ and to netlink. */
#include <linux/netdevice.h>

#include "counters.h"
#include "ib_verbs/qp_stats.h"
#include "qp_counters.h"
#include "sampler.h"

/*
 * How often to look for activity, and then save firmware's counters. This, plus the second that the
 * statistics context lags behind, bounds what a crash of firmware can lose.
 */
#define WATCH_PERIOD	(5 * HZ)
/* Where the samplers of a bond's second port start */
#define SECOND		BNXT_RE_SAMPLED_SOURCES
#define SAMPLERS	(2 * BNXT_RE_SAMPLED_SOURCES)

/* What earlier IB devices of this function have counted */
struct bnxt_re_totals {
	/* Kept by table row, because after a firmware update a counter may have another source. */
	u64 carried[BNXT_RE_COUNTER_DIRS][BNXT_RE_MAX_ROWS];
	u32 link_downs_at_load;
};

/* One directory's names, in the form that the core takes */
struct counter_dir {
	struct rdma_stat_desc descs[BNXT_RE_MAX_NAMES];
	u8 row[BNXT_RE_MAX_NAMES];	/* of the table, for each name */
	const struct bnxt_re_origin *origin[BNXT_RE_MAX_ROWS];	/* for each row, or NULL */
	u32 count;
};

/**
 * struct bnxt_re_counters - The counters of one IB device
 * @samplers: one for each of the adapter's sources, and in a bond the same for the second port
 * @dirs: the names in the device's and in the port's hw_counters/
 * @rdev: the device
 * @watch_work: saves firmware's counters periodically while there is activity
 * @activity: what read_activity() gave when @watch_work last ran
 * @running: a bit for each sampler that has been started
 * @has: BNXT_RE_HAS_* bits, which decide what counters exist
 * @service_profiles: firmware tells the port's queues apart by service profiles
 */
struct bnxt_re_counters {
	struct bnxt_re_sampler samplers[SAMPLERS];
	struct counter_dir dirs[BNXT_RE_COUNTER_DIRS];
	struct bnxt_re_dev *rdev;
	struct delayed_work watch_work;
	u64 activity;
	unsigned long running;
	u8 has;
	bool service_profiles;
};

/* Returns NULL if the function has no source for the row. */
static const struct bnxt_re_origin *find_row_origin(const struct bnxt_re_counters *counters,
						    enum bnxt_re_counter_dir dir, u32 row)
{
	const struct bnxt_re_counter *counter = &bnxt_re_counter_tables[dir].rows[row];

	for (int i = 0; i < ARRAY_SIZE(counter->origin); i++)
		if (counter->origin[i].fields && !(counter->origin[i].needs & ~counters->has))
			return &counter->origin[i];
	return NULL;
}

static u64 read_state_value(struct bnxt_re_dev *rdev, enum bnxt_re_state_stat stat)
{
	/* The limits that verbs report, which may be below firmware's */
	const struct ib_device_attr *limits = &rdev->ibdev.attrs;

	switch (stat) {
	case BNXT_RE_STATE_LINK:
		return netif_running(rdev->netdev) && netif_carrier_ok(rdev->netdev);
	case BNXT_RE_STATE_MAX_QP:
		return limits->max_qp;
	case BNXT_RE_STATE_MAX_SRQ:
		return limits->max_srq;
	case BNXT_RE_STATE_MAX_CQ:
		return limits->max_cq;
	case BNXT_RE_STATE_MAX_MR:
		return limits->max_mr;
	case BNXT_RE_STATE_MAX_MW:
		return limits->max_mw;
	case BNXT_RE_STATE_MAX_AH:
		return limits->max_ah;
	case BNXT_RE_STATE_MAX_PD:
		return limits->max_pd;
	case BNXT_RE_STATE_HW_RETRANSMIT:
		return rdev->caps.hw_retransmit;
	case BNXT_RE_STATE_SERVICE_PROFILES:
		return rdev->counters->service_profiles;
	case BNXT_RE_STATE_DB_FIFO:
		return bnxt_re_pacing_read_fifo(rdev->pacing);
	}
	return 0;
}

static u64 read_driver_value(struct bnxt_re_dev *rdev, const struct bnxt_re_origin *origin)
{
	struct bnxt_re_func *func = rdev->func;
	u32 field = __ffs64(origin->fields);

	switch (origin->source) {
	case BNXT_RE_FROM_COUNT:
		return atomic64_read(&func->counts[field]) +
		       (unlikely(rdev->second) ? atomic64_read(&rdev->second->counts[field]) : 0);
	case BNXT_RE_FROM_ACTIVE:
		return atomic_read(&func->active[field]);
	case BNXT_RE_FROM_PEAK:
		return atomic_read(&func->peak[field]);
	default:
		return read_state_value(rdev, field);
	}
}

/* @by_qps is what contexts have counted instead of the function, or NULL. */
static inline u64 read_own_share(struct bnxt_re_dev *rdev, enum bnxt_re_counter_dir dir, u32 row,
				 const u64 *by_qps)
{
	const struct bnxt_re_origin *origin = rdev->counters->dirs[dir].origin[row];

	return rdev->func->totals->carried[dir][row] +
	       bnxt_re_sampler_sum(&rdev->counters->samplers[origin->source], origin->fields) +
	       (unlikely(by_qps) ? bnxt_re_qp_counters_sum(by_qps, origin) : 0);
}

/* A bond's device takes over the totals of both functions, and gives each its share back. */
static u64 read_second_share(struct bnxt_re_dev *rdev, enum bnxt_re_counter_dir dir, u32 row)
{
	const struct bnxt_re_origin *origin = rdev->counters->dirs[dir].origin[row];

	return rdev->second->totals->carried[dir][row] +
	       bnxt_re_sampler_sum(&rdev->counters->samplers[SECOND + origin->source],
				   origin->fields);
}

/* Returns the row of the port's table that a member's counter is a share of. */
static u32 row_of_whole(const struct bnxt_re_origin *share)
{
	const struct bnxt_re_counter *rows = bnxt_re_counter_tables[BNXT_RE_PORT_DIR].rows;
	u32 row = 0;

	while (strcmp(rows[row].name[BNXT_RE_NAME], bnxt_re_member_wholes[__ffs64(share->fields)]))
		row++;
	return row;
}

static inline u64 read_row(struct bnxt_re_dev *rdev, enum bnxt_re_counter_dir dir, u32 row,
			   const u64 *by_qps)
{
	const struct bnxt_re_origin *origin = rdev->counters->dirs[dir].origin[row];

	if (origin->source < BNXT_RE_SAMPLED_SOURCES)
		return read_own_share(rdev, dir, row, by_qps) +
		       (unlikely(rdev->second) ? read_second_share(rdev, dir, row) : 0);
	if (likely(origin->source < BNXT_RE_FROM_LEAD))
		return read_driver_value(rdev, origin);
	if (origin->source == BNXT_RE_FROM_LEAD)
		return read_own_share(rdev, BNXT_RE_PORT_DIR, row_of_whole(origin), by_qps);
	return read_second_share(rdev, BNXT_RE_PORT_DIR, row_of_whole(origin));
}

/* Returns NULL if no QP was ever bound. The core adds QPs' counters to the port's by itself. */
static const u64 *sample_qp_contexts(struct bnxt_re_qp_stats *stats, enum bnxt_re_counter_dir dir)
{
	if (!stats || !READ_ONCE(stats->next_number))
		return NULL;
	bnxt_re_qp_stats_sample_unclaimed(stats);
	return dir == BNXT_RE_PORT_DIR ? stats->unclaimed : stats->total;
}

/* Starts all queries before waiting for any, so that they overlap. */
static void refresh_sources(struct bnxt_re_counters *counters, unsigned long sources)
{
	unsigned long samplers;
	int i;

	/* The members' counters are shares of others, which have these sources. */
	if (sources >> BNXT_RE_FROM_LEAD)
		sources |= BIT(BNXT_RE_FROM_CONTEXT) | BIT(BNXT_RE_FROM_EXTENDED) |
			   BIT(BNXT_RE_FROM_FLOWS);
	sources &= BIT(BNXT_RE_SAMPLED_SOURCES) - 1;
	samplers = (sources | sources << SECOND) & counters->running;

	for_each_set_bit(i, &samplers, SAMPLERS)
		bnxt_re_sampler_ask(&counters->samplers[i]);
	for_each_set_bit(i, &samplers, SAMPLERS)
		bnxt_re_sampler_wait(&counters->samplers[i]);
}

static void read_counters(struct bnxt_re_dev *rdev, enum bnxt_re_counter_dir dir, u32 first,
			  u32 count, u64 *values)
{
	const u8 *row = &rdev->counters->dirs[dir].row[first];
	const u64 *by_qps = sample_qp_contexts(rdev->qp_stats, dir);
	unsigned long sources = 0;

	for (u32 i = 0; i < count; i++)
		sources |= BIT(rdev->counters->dirs[dir].origin[row[i]]->source);
	refresh_sources(rdev->counters, sources);
	for (u32 i = 0; i < count; i++)
		values[i] = read_row(rdev, dir, row[i], by_qps);
}

/* Reads a port counter, or gives 0 if this function has none of that name. */
u64 bnxt_re_counter_by_name(struct bnxt_re_dev *rdev, const char *name)
{
	const struct counter_dir *dir = &rdev->counters->dirs[BNXT_RE_PORT_DIR];
	u64 value = 0;

	for (u32 i = 0; i < dir->count; i++)
		if (!strcmp(dir->descs[i].name, name))
			read_counters(rdev, BNXT_RE_PORT_DIR, i, 1, &value);
	return value;
}

u32 bnxt_re_link_downs(struct bnxt_re_dev *rdev)
{
	return atomic_read(&rdev->netdev->carrier_down_count) -
	       (rdev->second ? 0 : rdev->func->totals->link_downs_at_load);
}

/*
 * The core asks for all counters by passing an index past the end, and netlink does so with index 0
 * of the port. Any other index reads one counter, as the core caches only a complete set.
 */
static int get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index)
{
	bool all = index >= stats->num_counters || (port && !index);
	u32 first = all ? 0 : index, count = all ? stats->num_counters : 1;

	read_counters(to_bnxt_re_dev(ibdev), port ? BNXT_RE_PORT_DIR : BNXT_RE_DEVICE_DIR,
		      first, count, &stats->value[first]);
	return count;
}

static struct rdma_hw_stats *alloc_stats(struct ib_device *ibdev, enum bnxt_re_counter_dir which)
{
	const struct counter_dir *dir = &to_bnxt_re_dev(ibdev)->counters->dirs[which];

	/* The core must not cache: gauges have to be fresh, and the samplers limit the queries. */
	return rdma_alloc_hw_stats_struct(dir->descs, dir->count, 0);
}

static struct rdma_hw_stats *alloc_device_stats(struct ib_device *ibdev)
{
	return alloc_stats(ibdev, BNXT_RE_DEVICE_DIR);
}

/*
 * Netlink's reply is big enough for only one name of each counter, so disable the other names. A
 * name that is disabled without being optional is left out of netlink, but stays in sysfs.
 */
static struct rdma_hw_stats *alloc_port_stats(struct ib_device *ibdev, u32 port)
{
	const struct counter_dir *dir = &to_bnxt_re_dev(ibdev)->counters->dirs[BNXT_RE_PORT_DIR];
	struct rdma_hw_stats *stats;

	/*
	 * The call before the device is added comes from rdma_counter_init(). Fail that if QPs
	 * can't be counted, so that the core answers their binds with EOPNOTSUPP and not ENOMEM.
	 */
	if (!to_bnxt_re_dev(ibdev)->qp_stats && !device_is_registered(&ibdev->dev))
		return NULL;
	stats = alloc_stats(ibdev, BNXT_RE_PORT_DIR);
	for (u32 i = 0; stats && i < dir->count; i++) {
		const char *const *name =
			bnxt_re_counter_tables[BNXT_RE_PORT_DIR].rows[dir->row[i]].name;
		bool later = name[BNXT_RE_LATER_NAME];

		if (dir->descs[i].name != name[later ? BNXT_RE_LATER_NAME : BNXT_RE_NAME])
			__set_bit(i, stats->is_disabled);
	}
	return stats;
}

static const struct ib_device_ops counter_ops = {
	.alloc_hw_device_stats = alloc_device_stats,
	.alloc_hw_port_stats = alloc_port_stats,
	.get_hw_stats = get_hw_stats,
};

static void list_counter_names(struct bnxt_re_counters *counters, enum bnxt_re_counter_dir which)
{
	const struct bnxt_re_counter_table *table = &bnxt_re_counter_tables[which];
	struct counter_dir *dir = &counters->dirs[which];

	for (u32 row = 0; row < table->count; row++) {
		const char *const *name = table->rows[row].name;

		dir->origin[row] = find_row_origin(counters, which, row);
		if (!dir->origin[row])
			continue;
		for (int i = 0; i < BNXT_RE_SPELLINGS && name[i]; i++) {
			if (WARN_ON(dir->count == BNXT_RE_MAX_NAMES))
				return;
			dir->descs[dir->count].name = name[i];
			dir->descs[dir->count].priv = dir->origin[row];
			dir->row[dir->count++] = row;
		}
	}
}

static void read_queue_info(struct bnxt_re_dev *rdev)
{
	if (!bnxt_re_hwrm_query_profiles(rdev, &rdev->counters->service_profiles))
		rdev->counters->has |= BNXT_RE_HAS_QUEUE_INFO;
}

/*
 * Fails only if firmware refuses the flow statistics. No capability bit announces those, so a
 * refusal is the only sign that they are missing.
 */
static int start_sampler(struct bnxt_re_dev *rdev, u32 index, struct bnxt_re_subject of)
{
	struct bnxt_re_sampler *sampler = &rdev->counters->samplers[index];
	int err;

	bnxt_re_sampler_init(sampler, rdev, of, index % BNXT_RE_SAMPLED_SOURCES);
	err = bnxt_re_sampler_start(sampler);
	if (err && index == BNXT_RE_FROM_FLOWS && !bnxt_re_query_unanswered(err)) {
		bnxt_re_sampler_stop(sampler);
		return err;
	}
	if (err)
		bnxt_re_count(rdev, BNXT_RE_COUNT_QUERY_FAILED);
	rdev->counters->running |= BIT(index);
	return 0;
}

static int start_source(struct bnxt_re_dev *rdev, enum bnxt_re_stat_source source)
{
	struct bnxt_re_subject own = { rdev->func, &rdev->stats };
	struct bnxt_re_subject second = {
		rdev->second, &rdev->second_stats, rdev->second_stats.target
	};
	int err = start_sampler(rdev, source, own);

	/* Errors are the QPs', so the function that has those counts them all. */
	if (!err && rdev->second && source != BNXT_RE_FROM_ERRORS)
		start_sampler(rdev, SECOND + source, second);
	return err;
}

/* Returns whether firmware has flow statistics. A refusal that may be temporary is tried again. */
static bool start_flows(struct bnxt_re_dev *rdev)
{
	int err = start_source(rdev, BNXT_RE_FROM_FLOWS);

	if (err && err != -EOPNOTSUPP && err != -EACCES && err != -EINVAL)
		err = start_source(rdev, BNXT_RE_FROM_FLOWS);
	return !err;
}

/* A number that grows with every packet and every error, and costs no command */
static u64 read_activity(struct bnxt_re_counters *counters)
{
	const struct bnxt_re_sampler *context = &counters->samplers[BNXT_RE_FROM_CONTEXT];
	const atomic64_t *counts = counters->rdev->func->counts;

	refresh_sources(counters, BIT(BNXT_RE_FROM_CONTEXT));
	return bnxt_re_sampler_sum(context, GENMASK_ULL(BNXT_RE_CTX_STATS - 1, 0)) +
	       bnxt_re_sampler_sum(context + SECOND, GENMASK_ULL(BNXT_RE_CTX_STATS - 1, 0)) +
	       atomic64_read(&counts[BNXT_RE_COUNT_QP_ERROR]) +
	       atomic64_read(&counts[BNXT_RE_COUNT_CQ_ERROR]) +
	       atomic64_read(&counts[BNXT_RE_COUNT_FUNC_ERROR]);
}

/* Samples firmware's counters, which a crash would lose. An idle function sends no command. */
static void watch_activity(struct work_struct *work)
{
	struct bnxt_re_counters *counters = container_of(work, typeof(*counters), watch_work.work);
	u64 activity = read_activity(counters);
	bool changed = activity != counters->activity;

	if (bnxt_re_dev_dead(counters->rdev))
		return;
	counters->activity = activity;
	bnxt_re_sampler_catch_up(&counters->samplers[BNXT_RE_FROM_ERRORS], changed);
	if (counters->has & BNXT_RE_HAS_EXTENDED)
		bnxt_re_sampler_catch_up(&counters->samplers[BNXT_RE_FROM_EXTENDED], changed);
	if (counters->running & BIT(SECOND + BNXT_RE_FROM_EXTENDED))
		bnxt_re_sampler_catch_up(&counters->samplers[SECOND + BNXT_RE_FROM_EXTENDED],
					 changed);
	queue_delayed_work(system_long_wq, &counters->watch_work, WATCH_PERIOD);
}

static void start_activity_watch(struct bnxt_re_counters *counters)
{
	counters->activity = read_activity(counters);
	INIT_DELAYED_WORK(&counters->watch_work, watch_activity);
	queue_delayed_work(system_long_wq, &counters->watch_work, WATCH_PERIOD);
}

int bnxt_re_counters_start(struct bnxt_re_dev *rdev)
{
	const struct bnxt_re_caps *caps = &rdev->caps;
	struct bnxt_re_counters *counters;

	counters = kvzalloc_obj(*counters);
	if (!counters)
		return -ENOMEM;
	rdev->counters = counters;
	counters->rdev = rdev;
	counters->has = (caps->ext_stats ? BNXT_RE_HAS_EXTENDED : 0) |
			(caps->p7_stats ? BNXT_RE_HAS_P7_STATS : 0) |
			(caps->hw_retransmit ? BNXT_RE_HAS_HW_RETRANSMIT : 0) |
			(caps->vf ? 0 : BNXT_RE_HAS_PORT) |
			(rdev->second ? BNXT_RE_HAS_BOND : 0) |
			(rdev->pacing ? BNXT_RE_HAS_PACING : 0);
	if (!caps->vf)
		read_queue_info(rdev);

	start_source(rdev, BNXT_RE_FROM_CONTEXT);
	start_source(rdev, BNXT_RE_FROM_ERRORS);
	if (caps->ext_stats)
		start_source(rdev, BNXT_RE_FROM_EXTENDED);
	else if (start_flows(rdev))
		counters->has |= BNXT_RE_HAS_FLOWS;
	start_activity_watch(counters);

	for (int dir = 0; dir < BNXT_RE_COUNTER_DIRS; dir++)
		list_counter_names(counters, dir);
	ib_set_device_ops(&rdev->ibdev, &counter_ops);
	return 0;
}

static void carry_totals_over(struct bnxt_re_dev *rdev, enum bnxt_re_counter_dir dir)
{
	const u64 *by_qps = sample_qp_contexts(rdev->qp_stats, dir) ? rdev->qp_stats->total : NULL;

	for (u32 row = 0; row < bnxt_re_counter_tables[dir].count; row++) {
		const struct bnxt_re_origin *origin = rdev->counters->dirs[dir].origin[row];

		if (!origin || origin->source >= BNXT_RE_SAMPLED_SOURCES)
			continue;
		rdev->func->totals->carried[dir][row] = read_own_share(rdev, dir, row, by_qps);
		if (rdev->second)
			rdev->second->totals->carried[dir][row] = read_second_share(rdev, dir, row);
	}
}

/* The IB device is gone by now, and every reader with it. */
void bnxt_re_counters_stop(struct bnxt_re_dev *rdev)
{
	int i;

	cancel_delayed_work_sync(&rdev->counters->watch_work);
	/* Before an orderly reset, firmware can still tell what it is about to forget. */
	if (!READ_ONCE(rdev->func->unbinding) && !bnxt_re_dev_dead(rdev))
		refresh_sources(rdev->counters, BIT(BNXT_RE_SAMPLED_SOURCES) - 1);
	for_each_set_bit(i, &rdev->counters->running, SAMPLERS)
		bnxt_re_sampler_stop(&rdev->counters->samplers[i]);
	if (rdev->qp_stats)
		flush_work(&rdev->qp_stats->retire_work);
	for (int dir = 0; dir < BNXT_RE_COUNTER_DIRS; dir++)
		carry_totals_over(rdev, dir);
	kvfree(rdev->counters);
}

int bnxt_re_totals_init(struct bnxt_re_func *func)
{
	func->totals = kzalloc_obj(*func->totals);
	if (!func->totals)
		return -ENOMEM;
	func->totals->link_downs_at_load = atomic_read(&func->en.netdev->carrier_down_count);
	return 0;
}

void bnxt_re_totals_free(struct bnxt_re_func *func)
{
	kfree(func->totals);
}
