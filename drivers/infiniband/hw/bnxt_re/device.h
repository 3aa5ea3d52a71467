/* SPDX-License-Identifier: GPL-2.0 */
/* The IB device, which holds the layers together */
#ifndef BNXT_RE_DEVICE_H
#define BNXT_RE_DEVICE_H

#include "function.h"
#include "qplib_fp/queues.h"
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
