/* SPDX-License-Identifier: GPL-2.0 */
/* The two structures that hold the layers together */
#ifndef BNXT_RE_DEVICE_H
#define BNXT_RE_DEVICE_H

#include "qplib_fp/queues.h"
#include "qplib_rcfw/channel.h"
#include "qplib_rcfw/hwrm.h"

#define BNXT_RE_PORT	1

/* An entry of firmware's GID table. It serves both RoCE versions of an address. */
struct bnxt_re_gid {
	union ib_gid gid;
	u16 vlan;
	u8 smac[ETH_ALEN];
	u16 id;
	bool present;			/* in firmware */
	u32 users;
};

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

struct bnxt_re_dev {
	struct ib_device ibdev;
	struct bnxt_re_aux *aux;
	struct net_device *netdev;
	struct bnxt_re_hw hw;
	struct bnxt_re_rcfw rcfw;
	struct bnxt_re_pacing pacing;
	struct bnxt_re_ctx_mem ctx_mem;
	struct bnxt_re_stats_ctx stats;
	struct bnxt_re_stats_ctx mirror_stats;
	struct bnxt_re_nq *nqs;
	u32 nq_count;
	u32 stages_up;

	/* By firmware's ID. An event holds the xarray's lock while it queues work. */
	struct xarray qps;
	struct xarray cqs;
	struct ida pds;
	struct work_struct fatal_work;

	struct mutex gid_lock;		/* guards @gids */
	struct bnxt_re_gid *gids;

	struct mutex qp1_lock;		/* guards the next two */
	struct bnxt_re_qp *qp1;
	u8 qp1_dscp;

	atomic_t mirroring;
	spinlock_t event_lock;		/* guards @registered */
	bool registered;
	bool leaving;			/* consumers are being told to let go */
	enum ib_port_state compat_port_state;	/* as last announced */

	struct bnxt_re_counters *counters;
	struct dentry *qp_debugfs;
	char board_id[32];
};

#define to_bnxt_re_dev(ptr)	container_of(ptr, struct bnxt_re_dev, ibdev)

/* Calls @fn for each QP or CQ. The lock keeps an entry alive, but isn't held for the whole walk. */
static inline void bnxt_re_visit_all(struct xarray *objects, void (*fn)(void *entry, void *arg),
				     void *arg)
{
	unsigned long id;
	void *entry;

	xa_for_each(objects, id, entry) {
		xa_lock_irq(objects);
		entry = xa_load(objects, id);
		if (entry)
			fn(entry, arg);
		xa_unlock_irq(objects);
		cond_resched();
	}
}

#endif
