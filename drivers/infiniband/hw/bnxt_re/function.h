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
	spinlock_t lock;		/* guards the next five */
	struct bnxt_re_dev *rdev;	/* changed only from @wq */
	bool start_wanted;
	bool stop_wanted;
	bool leaving;
	bool idle;
	bool joined;			/* registered with bnxt_en */
	bool was_reset;			/* a resume has come, so this isn't the first start */
	unsigned long en_events;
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
