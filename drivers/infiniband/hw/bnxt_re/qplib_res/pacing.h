/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbell pacing: keeps processes from overrunning the chip's doorbell FIFO */
#ifndef BNXT_RE_PACING_H
#define BNXT_RE_PACING_H

#include <linux/workqueue.h>

#include "device.h"

/* The doorbell FIFO has @depth entries, of which (register @reg & @mask) >> @shift are free. */
struct bnxt_re_fifo {
	u32 reg;
	u32 depth;
	u32 mask;
	u32 shift;
};

/**
 * struct bnxt_re_pacing - The state of doorbell pacing
 * @rdev: the device
 * @fifo: how to read the FIFO's level
 * @page: the parameters, which every process can map and read
 * @lock: guards the contents of @page, @chance and @alarmed
 * @chance: the probability of a check. An alarm overrides the copy in @page, but not this.
 * @alarmed: a process has raised an alarm that @work has yet to answer
 * @work: answers alarms, and then lowers @chance step by step
 */
struct bnxt_re_pacing {
	struct bnxt_re_dev *rdev;
	struct bnxt_re_fifo fifo;
	struct page *page;
	struct mutex lock;		/* guards the page and the next two */
	u32 chance;
	bool alarmed;
	struct delayed_work work;
};

int bnxt_re_pacing_start(struct bnxt_re_dev *rdev, const struct bnxt_re_fifo *fifo);
void bnxt_re_pacing_stop(struct bnxt_re_dev *rdev);
void bnxt_re_pacing_alarm(struct bnxt_re_pacing *pacing);
void bnxt_re_pacing_report_dead(struct bnxt_re_pacing *pacing);
u32 bnxt_re_pacing_read_fifo(struct bnxt_re_pacing *pacing);
phys_addr_t bnxt_re_pacing_address(struct bnxt_re_pacing *pacing);

#endif
