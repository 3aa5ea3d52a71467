// SPDX-License-Identifier: GPL-2.0
/* The same operations among 1,000 and among 10,000 each of QPs, CQs and MRs */
#include <linux/delay.h>
#include <linux/tick.h>
#include <linux/vmalloc.h>

#include "bench.h"

#define FEW		1000
#define MANY		10000
#define SAMPLES		31
#define SCRAPES		7
/* Longer than either driver keeps its counters */
#define SCRAPE_GAP_MS	300

struct crowd {
	struct bench *bench;
	struct link *home;		/* whose CQs all of the QPs share */
	const char *suffix;		/* of the figures' names */
	u32 count;
	struct {
		struct ib_qp *qp;
		struct ib_cq *cq;
		struct ib_mr *mr;
	} members[MANY];
};

/*
 * For operations that sleep: all instructions outside the idle loop, interrupts
 * and work items included. One takes a nanosecond; this is good to a thousand.
 */
static u64 busy(void)
{
	return ktime_get_ns() - get_cpu_idle_time_us(0, NULL) * NSEC_PER_USEC;
}

static struct ib_qp *small_qp(struct crowd *crowd, enum ib_qp_type type)
{
	struct ib_qp_init_attr shape = qp_shape(crowd->home, type, 1, 1);

	return ib_create_qp(crowd->bench->pd, &shape);
}

static struct ib_mr *small_mr(struct crowd *crowd)
{
	return ib_alloc_mr(crowd->bench->pd, IB_MR_TYPE_MEM_REG, 1);
}

static int grow(struct crowd *crowd, u32 count)
{
	int err = 0;

	while (!err && crowd->count < count) {
		typeof(*crowd->members) *member = &crowd->members[crowd->count++];

		member->qp = small_qp(crowd, IB_QPT_UD);
		member->cq = cq_new(crowd->bench, 1, NULL);
		member->mr = small_mr(crowd);
		err = PTR_ERR_OR_ZERO(member->qp) ?: PTR_ERR_OR_ZERO(member->cq) ?:
		      PTR_ERR_OR_ZERO(member->mr);
	}
	return err;
}

void crowd_close(struct crowd *crowd)
{
	if (!crowd)
		return;
	for (u32 i = 0; i < crowd->count; i++) {
		qp_close(crowd->members[i].qp);
		cq_close(crowd->members[i].cq);
		mr_close(crowd->members[i].mr);
	}
	link_close(crowd->home);
	vfree(crowd);
}

static int gather(struct bench *bench, u32 count, const char *suffix)
{
	if (!bench->crowd) {
		bench->crowd = vzalloc(sizeof(*bench->crowd));
		if (!bench->crowd)
			return -ENOMEM;
		bench->crowd->bench = bench;
		bench->crowd->home = link_open(bench, LINK_RC);
	}
	bench->crowd->suffix = suffix;
	return PTR_ERR_OR_ZERO(bench->crowd->home) ?: grow(bench->crowd, count);
}

int run_gather_few(struct bench *bench)
{
	return gather(bench, FEW, "_few");
}

int run_gather_many(struct bench *bench)
{
	return gather(bench, MANY, "_many");
}

static int qp_life(struct crowd *crowd)
{
	struct ib_qp *qp __free(qp) = small_qp(crowd, IB_QPT_RC);

	return PTR_ERR_OR_ZERO(qp);
}

static int mr_life(struct crowd *crowd)
{
	struct ib_mr *mr __free(mr) = small_mr(crowd);

	return PTR_ERR_OR_ZERO(mr);
}

static int measure_life(struct crowd *crowd, const char *name, int (*life)(struct crowd *crowd))
{
	u64 samples[SAMPLES] = {};
	int err = 0;

	for (int i = 0; !err && i < SAMPLES; i++) {
		u64 start = busy();

		err = life(crowd);
		samples[i] = busy() - start;
	}
	report(crowd->bench, name, crowd->suffix, median(samples, SAMPLES), 1);
	return err;
}

static int measure_scrape(struct crowd *crowd)
{
	struct ib_device *device = crowd->bench->device;
	struct rdma_hw_stats *stats = device->ops.alloc_hw_port_stats(device, PORT);
	int filled = stats ? 0 : -ENOMEM;
	u64 samples[SCRAPES] = {};

	for (int i = 0; filled >= 0 && i < SCRAPES; i++) {
		u64 start;

		msleep(SCRAPE_GAP_MS);
		start = busy();
		filled = device->ops.get_hw_stats(device, stats, PORT, stats->num_counters);
		samples[i] = busy() - start;
	}
	rdma_free_hw_stats_struct(stats);
	report(crowd->bench, "scrape", crowd->suffix, median(samples, SCRAPES), 1);
	return min(filled, 0);
}

static int measure_interrupt(struct crowd *crowd)
{
	struct link *newest __free(link) = link_open(crowd->bench, LINK_RC);
	u64 instructions = 0;
	int err = PTR_ERR_OR_ZERO(newest) ?: count_interrupt(newest, &instructions);

	report(crowd->bench, "find_cq", crowd->suffix, instructions, 1);
	return err;
}

/* A QP's first completion, so that remembering recent QPs is no help */
static int sample_completion(struct crowd *crowd, struct tally *tally)
{
	struct ib_qp *qp __free(qp) = small_qp(crowd, IB_QPT_RC);

	return PTR_ERR_OR_ZERO(qp) ?: qp_connect(crowd->bench, qp) ?:
	       post_write(crowd->bench, qp) ?: count_poll(crowd->home->send_cq, 1, tally);
}

static int measure_completion(struct crowd *crowd)
{
	struct tally tally = {};
	int err = 0;

	for (int i = 0; !err && i < SAMPLES; i++)
		err = sample_completion(crowd, &tally);
	if (tally.operations)
		report(crowd->bench, "find_qp", crowd->suffix, tally.instructions,
		       tally.operations);
	return err;
}

static void qp_event(struct ib_event *event, void *raised)
{
	if (event->event == IB_EVENT_QP_LAST_WQE_REACHED)
		complete(raised);
}

/* A QP with an SRQ answers a modify to the error state with an event from firmware. */
static int sample_event(struct link *link, u64 *instructions)
{
	struct ib_qp_init_attr shape = qp_shape(link, IB_QPT_RC, 1, 1);
	struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };
	DECLARE_COMPLETION_ONSTACK(raised);
	u64 start;
	int err;

	shape.event_handler = qp_event;
	shape.qp_context = &raised;
	struct ib_qp *qp __free(qp) = ib_create_qp(link->bench->pd, &shape);

	err = PTR_ERR_OR_ZERO(qp) ?: qp_connect(link->bench, qp);
	start = busy();
	err = err ?: ib_modify_qp(qp, &error, IB_QP_STATE);
	if (!err && !wait_for_completion_timeout(&raised, PATIENCE))
		err = -ETIMEDOUT;
	*instructions = busy() - start;
	return err;
}

static int measure_event(struct crowd *crowd)
{
	struct link *link __free(link) = link_open(crowd->bench, LINK_SRQ);
	int err = PTR_ERR_OR_ZERO(link);
	u64 samples[SAMPLES] = {};

	for (int i = 0; !err && i < SAMPLES; i++)
		err = sample_event(link, &samples[i]);
	report(crowd->bench, "qp_event", crowd->suffix, median(samples, SAMPLES), 1);
	return err;
}

/* Measures among the objects that have been gathered. */
int run_growth(struct bench *bench)
{
	struct crowd *crowd = bench->crowd;

	if (!crowd || IS_ERR(crowd->home))
		return -ENOENT;
	return measure_scrape(crowd) ?: measure_life(crowd, "more_qp", qp_life) ?:
	       measure_life(crowd, "more_mr", mr_life) ?: measure_interrupt(crowd) ?:
	       measure_completion(crowd) ?: measure_event(crowd);
}
