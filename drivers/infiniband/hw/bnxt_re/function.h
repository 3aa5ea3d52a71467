/* SPDX-License-Identifier: GPL-2.0 */
/* What belongs to the PCI function, and so outlives each IB device */
#ifndef BNXT_RE_FUNCTION_H
#define BNXT_RE_FUNCTION_H

#include "qplib_rcfw/channel.h"

/* bnxt_en's auxiliary device. It outlives the IB device, which a reset replaces. */
struct bnxt_re_aux {
	struct bnxt_re_adapter adapter;

	/* Starts and stops the IB device, outside bnxt_en's locks */
	struct workqueue_struct *wq;
	struct work_struct reconcile_work;
	struct delayed_work dcb_work;
	wait_queue_head_t changed;	/* @idle or @stop_wanted has been set */
	spinlock_t lock;		/* guards the next six */
	struct bnxt_re_dev *rdev;	/* changed only from @wq */
	bool start_wanted;
	bool stop_wanted;
	bool leaving;
	bool idle;
	bool suspended;			/* by bnxt_en */
	bool joined;			/* registered with bnxt_en */
	bool was_reset;			/* a resume has come since the last start */
	bool resume_proves_reset;
	bool saw_reset;			/* and the reset is known not to have been called off */
	bool reset_done;		/* by ourselves, since the last stop */
	bool has_started;		/* at any time */
	struct list_head node;		/* in main.c's list */

	/* These use @rdev during a suspend or after it, so a stop flushes them. */
	struct work_struct past_reset_work;
	struct work_struct rearm_work;
	struct work_struct overdue_work;
	struct work_struct stop_qps_work;

	struct delayed_work pci_reset_work;

	/* restart.c, from @wq alone */
	unsigned long last_restart;	/* in jiffies */
	u32 restarts;			/* in a row */
	u32 failed_starts;		/* likewise, and of a kind that another try may mend */

	int index;			/* in the IB device's name */

	struct bnxt_re_totals *totals;
	struct bnxt_re_history *history;
	struct dentry *debugfs;

	struct mutex settings_lock;	/* orders changes to the rest */
	struct bnxt_re_cmd_modify_cc_tlv cc_settings;	/* all that has been written */
	/* For CQs made from now on */
	bool coalesce;
	u32 coalescing;
};

#endif
