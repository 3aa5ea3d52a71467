// SPDX-License-Identifier: GPL-2.0
/*
 * The counters of "rdma statistic qp", each of which is an extended statistics context.
 *
 * The core adds each value of such a counter to the port's value with the same index. So a counter
 * has all of the port's names, but shows and fills in only those that the port would otherwise
 * miss: the ones from the extended statistics.
 */
#include <rdma/ib_verbs.h>

#include "hsi/stats.h"
#include "ib_verbs/qp_stats.h"
#include "qp_counters.h"

#define FREEING_TIMEOUT	(2 * HZ)

#define WORD(name)	BIT(BNXT_RE_QP_STAT_##name)
#define SAME(name) \
	[BNXT_RE_EXT_##name] = WORD(name)

/* The words of a context that add up to each of the function's extended statistics */
static const u32 words_of_stat[BNXT_RE_EXT_STATS] = {
	SAME(TX_ATOMIC), SAME(TX_READ), SAME(TX_READ_RESP), SAME(TX_WRITE), SAME(TX_PACKETS),
	SAME(TX_BYTES), SAME(RX_ATOMIC), SAME(RX_READ), SAME(RX_READ_RESP), SAME(RX_WRITE),
	SAME(RX_PACKETS), SAME(RX_BYTES), SAME(RX_GOOD_PACKETS), SAME(RX_GOOD_BYTES),
	SAME(RX_NO_BUFFER), SAME(RX_OUT_OF_SEQUENCE), SAME(TX_CNP), SAME(RX_CNP),
	SAME(RX_ECN_MARKED), SAME(SEQ_NAKS), SAME(RNR_NAKS), SAME(MISSING_RESP), SAME(ACK_TIMEOUTS),
	SAME(DUP_REQ), SAME(PAYLOAD_CUT),
	[BNXT_RE_EXT_TX_SEND] = WORD(TX_RC_SEND) | WORD(TX_UD_SEND),
	[BNXT_RE_EXT_RX_SEND] = WORD(RX_RC_SEND) | WORD(RX_UD_SEND),
};

/* What @words, counted by contexts, add to a counter that comes from @origin */
u64 bnxt_re_qp_counters_sum(const u64 *words, const struct bnxt_re_origin *origin)
{
	u64 sum = 0;

	if (origin->source != BNXT_RE_FROM_EXTENDED)
		return 0;
	for (u32 bits = words_of_stat[__ffs64(origin->fields)]; bits; bits &= bits - 1)
		sum += READ_ONCE(words[__ffs(bits)]);
	return sum;
}

static struct bnxt_re_qp_context *context_of_counter(const struct rdma_counter *counter)
{
	return xa_load(&to_bnxt_re_dev(counter->device)->qp_stats->contexts, counter->id);
}

static void init_qp_counter(struct rdma_counter *counter)
{
	/* No context has this number. The counter gets one with its first QP. */
	counter->id = 0;
}

static struct bnxt_re_qp_context *take_spare_context(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_qp_stats *stats = rdev->qp_stats;
	struct bnxt_re_qp_context *context;

	context = xchg(&stats->spare, NULL) ?: bnxt_re_qp_context_create(rdev);
	if (context != ERR_PTR(-ENOMEM))
		return context;
	/* The context that is lacking may be one that is about to be freed. */
	wait_event_timeout(stats->freed, atomic_read(&stats->freeing) <= 0, FREEING_TIMEOUT);
	return bnxt_re_qp_context_create(rdev);
}

static void set_spare_context(struct bnxt_re_dev *rdev, struct bnxt_re_qp_context *context)
{
	bnxt_re_qp_context_put(rdev, xchg(&rdev->qp_stats->spare, context));
}

/*
 * A lack of contexts has to show here: after a first bind has failed, older cores refuse auto mode
 * for good. But the core may yet drop the counter without a word, so the context stays a spare.
 */
static struct rdma_hw_stats *alloc_qp_counter_stats(struct rdma_counter *counter)
{
	struct ib_device *ibdev = counter->device;
	struct bnxt_re_qp_context *context = take_spare_context(to_bnxt_re_dev(ibdev));
	struct rdma_hw_stats *stats;

	if (IS_ERR(context))
		return NULL;
	stats = ibdev->ops.alloc_hw_port_stats(ibdev, counter->port);
	set_spare_context(to_bnxt_re_dev(ibdev), context);
	for (int i = 0; stats && i < stats->num_counters; i++)
		if (bnxt_re_origin_of(&stats->descs[i])->source != BNXT_RE_FROM_EXTENDED)
			__set_bit(i, stats->is_disabled);
	return stats;
}

static int update_qp_counter(struct rdma_counter *counter)
{
	struct bnxt_re_qp_stats *contexts = to_bnxt_re_dev(counter->device)->qp_stats;
	struct rdma_hw_stats *stats = counter->stats;
	u64 count[BNXT_RE_QP_STATS];

	if (!bnxt_re_qp_stats_sample_bound(contexts, counter->id, count))
		return 0;
	for (int i = 0; i < stats->num_counters; i++)
		stats->value[i] = bnxt_re_qp_counters_sum(count,
							  bnxt_re_origin_of(&stats->descs[i]));
	return 0;
}

static int dealloc_qp_counter(struct rdma_counter *counter)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(counter->device);

	bnxt_re_qp_context_put(rdev, context_of_counter(counter));
	set_spare_context(rdev, NULL);
	return 0;
}

static int bind_first_qp(struct rdma_counter *counter, struct bnxt_re_qp *qp)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(counter->device);
	struct bnxt_re_qp_context *context = take_spare_context(rdev);
	int err;

	if (IS_ERR(context))
		return PTR_ERR(context);
	counter->id = context->number;
	err = bnxt_re_qp_stats_bind(qp, context);
	/* The core frees a counter whose first bind fails without telling the driver. */
	if (err)
		bnxt_re_qp_context_put(rdev, context);
	return err;
}

static int bind_qp_counter(struct rdma_counter *counter, struct ib_qp *ibqp, u32 port)
{
	struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	int err;

	if (ibqp->qp_type != IB_QPT_RC && ibqp->qp_type != IB_QPT_UD) {
		set_spare_context(to_bnxt_re_dev(ibqp->device), NULL);
		return -EOPNOTSUPP;
	}
	err = counter->id ? bnxt_re_qp_stats_bind(qp, context_of_counter(counter)) :
			    bind_first_qp(counter, qp);
	if (!err)
		ibqp->counter = counter;
	return err;
}

static int unbind_qp_counter(struct ib_qp *ibqp, u32 port)
{
	/* The core lets two unbinds overlap, and drops a reference for each that succeeds. */
	if (!xchg(&ibqp->counter, NULL))
		return -EINVAL;
	bnxt_re_qp_stats_unbind(to_bnxt_re_qp(ibqp));
	return 0;
}

static const struct ib_device_ops qp_counter_ops = {
	.size_rdma_counter = sizeof(struct rdma_counter),
	.counter_init = init_qp_counter,
	.counter_alloc_stats = alloc_qp_counter_stats,
	.counter_update_stats = update_qp_counter,
	.counter_dealloc = dealloc_qp_counter,
	.counter_bind_qp = bind_qp_counter,
	.counter_unbind_qp = unbind_qp_counter,
};

int bnxt_re_qp_counters_add(struct bnxt_re_dev *rdev)
{
	if (rdev->qp_stats)
		ib_set_device_ops(&rdev->ibdev, &qp_counter_ops);
	return 0;
}
