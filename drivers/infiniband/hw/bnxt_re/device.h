/* SPDX-License-Identifier: GPL-2.0 */
/* The IB device, which holds the layers together */
#ifndef BNXT_RE_DEVICE_H
#define BNXT_RE_DEVICE_H

#include "function.h"
#include "qplib_fp/queues.h"
#include "qplib_rcfw/hwrm.h"

#define BNXT_RE_PORT	1

/* Our copy of firmware's GID table, and what makes up for commands that failed */
struct bnxt_re_gids {
	/* Guards the entries, across a command. It is no mutex, as the core's wait is limited. */
	struct semaphore turn;
	struct bnxt_re_gid *entries;
	struct bnxt_re_gid *end;
	struct delayed_work tidy_work;
	struct delayed_work rescan_work;
	u32 tidy_failures;
	u32 rescans;
	bool missing;			/* the core was refused a GID */
	bool slow;			/* keeps the core from waiting, until the next retry */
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

	struct bnxt_re_gids gids;

	struct mutex qp1_lock;		/* guards the next five */
	struct bnxt_re_qp *qp1;
	bool qp1_started;		/* the MAD layer has brought it to RTS */
	u8 qp1_dscp;			/* as firmware has it */
	u8 port_dscp;
	s16 port_tos;			/* for P4; -1 until it is set by hand */
	u8 qp1_failures;		/* of the upkeep, in a row */
	struct delayed_work qp1_upkeep;

	atomic_t mirroring;
	spinlock_t event_lock;		/* guards @registered */
	bool registered;
	bool leaving;			/* consumers are being told to let go */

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
