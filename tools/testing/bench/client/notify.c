// SPDX-License-Identifier: GPL-2.0
/* Instructions from the call of the driver's interrupt handler to that of the consumer's */
#include <linux/interrupt.h>
#include <linux/tracepoint.h>

#include "bench.h"

#define SAMPLES		15

static u64 entered_at;

static void irq_entered(void *unused, int irq, struct irqaction *action)
{
	if (strstarts(action->name, "bnxt_re-nq"))
		entered_at = rdtsc();
}

static void find_irq_entry(struct tracepoint *tracepoint, void *found)
{
	if (!strcmp(tracepoint->name, "irq_handler_entry"))
		*(struct tracepoint **)found = tracepoint;
}

static int sample(struct link *link, u64 *instructions)
{
	int err;

	reinit_completion(&link->notified);
	err = ib_req_notify_cq(link->send_cq, IB_CQ_NEXT_COMP) ?: post_write(link->bench, link->qp);
	if (err)
		return err;
	if (!wait_for_completion_timeout(&link->notified, PATIENCE))
		return -ETIMEDOUT;
	*instructions = link->notified_at - READ_ONCE(entered_at) - tsc_overhead;
	return drain(link->send_cq, 1);
}

/* A median, as a driver that defers the call lets other interrupts in. */
int count_interrupt(struct link *link, u64 *instructions)
{
	struct tracepoint *irq_entry = NULL;
	u64 samples[SAMPLES] = {};
	int err;

	for_each_kernel_tracepoint(find_irq_entry, &irq_entry);
	err = irq_entry ? tracepoint_probe_register(irq_entry, irq_entered, NULL) : -ENOENT;
	if (err)
		return err;
	for (int i = 0; !err && i < SAMPLES; i++)
		err = sample(link, &samples[i]);
	tracepoint_probe_unregister(irq_entry, irq_entered, NULL);
	tracepoint_synchronize_unregister();
	*instructions = median(samples, SAMPLES);
	return err;
}
