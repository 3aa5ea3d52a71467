/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter as every layer sees it */
#ifndef BNXT_RE_ADAPTER_H
#define BNXT_RE_ADAPTER_H

#include <linux/bitfield.h>
#include <linux/cleanup.h>
#include <linux/idr.h>
#include <linux/pci.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "caps.h"
#include "en.h"

/* Things that the driver itself counts */
enum bnxt_re_tally {
	BNXT_RE_TALLY_CMD_FAILED,
	BNXT_RE_TALLY_CMD_TIMEOUT,
	BNXT_RE_TALLY_CMDQ_FULL,
	BNXT_RE_TALLY_REPLY_LATE,
	BNXT_RE_TALLY_REPLY_STRAY,
	BNXT_RE_TALLY_POLL_IRQ_ON,	/* a reply was found by polling, interrupts on */
	BNXT_RE_TALLY_POLL_IRQ_OFF,
	BNXT_RE_TALLY_IRQ_STARTED,
	BNXT_RE_TALLY_IRQ_STOPPED,
	BNXT_RE_TALLY_DB_QUEUE_EVENT,
	BNXT_RE_TALLY_PACING_ALERT,
	BNXT_RE_TALLY_PACING_RESCHED,
	BNXT_RE_TALLY_PACING_COMPLETE,
	BNXT_RE_TALLY_CQ_RESIZE,
	BNXT_RE_TALLY_QUERY_FAILED,	/* for counters */
	BNXT_RE_TALLY_QP_ERROR,
	BNXT_RE_TALLY_CQ_ERROR,
	BNXT_RE_TALLY_FUNC_ERROR,
	BNXT_RE_TALLY_BAD_CQE,
	BNXT_RE_TALLY_STRAY_NQE,
	BNXT_RE_TALLIES
};

enum bnxt_re_gauge {
	BNXT_RE_GAUGE_PD,
	BNXT_RE_GAUGE_AH,
	BNXT_RE_GAUGE_QP,
	BNXT_RE_GAUGE_RC_QP,
	BNXT_RE_GAUGE_UD_QP,
	BNXT_RE_GAUGE_SRQ,
	BNXT_RE_GAUGE_CQ,
	BNXT_RE_GAUGE_MR,
	BNXT_RE_GAUGE_MW,
	BNXT_RE_GAUGES
};

struct bnxt_re_evq;
struct bnxt_re_rcfw;

/* The MSI-X vectors, which bnxt_en lends us and may take back at any time */
struct bnxt_re_vectors {
	/* Taken under bnxt_en's locks: never call bnxt_en or firmware with it. */
	struct mutex lock;
	bool known;
	bool usable;
	struct bnxt_re_vector_list list;
	struct bnxt_re_evq *ring[BNXT_RE_MAX_VECTORS];
};

/* A PCI function, for as long as the driver is bound to it */
struct bnxt_re_adapter {
	struct bnxt_re_en en;
	struct pci_dev *pdev;
	struct bnxt_re_vectors vectors;
	/* Events and flushes, which storage consumers wait for under memory pressure */
	struct workqueue_struct *event_wq;
	struct workqueue_struct *restart_wq;
	struct delayed_work restart_work;
	spinlock_t parked_lock;		/* guards @parked */
	struct list_head parked;
	/* INITIALIZE_FW may be in effect, if only from an earlier IB device. */
	bool initialized;
	atomic64_t tally[BNXT_RE_TALLIES];
	atomic_t active[BNXT_RE_GAUGES];
	atomic_t peak[BNXT_RE_GAUGES];
};

/* The function from one start of firmware's RoCE side to its end */
struct bnxt_re_hw {
	struct bnxt_re_adapter *adapter;
	struct device *dev;		/* for DMA and messages */
	struct bnxt_re_caps caps;
	/* bnxt_en has taken the function away, so every ID of ours is void. */
	bool detached;
	/* bnxt_en could not wait for our stop, and may reset the function at any moment. */
	bool overdue;
	/* A reset may have voided our IDs unannounced. Any reply shows that none did. */
	bool maybe_reset;
	/* The adapter is known to touch none of our memory any more. */
	bool halted;
	bool after_reset;		/* bnxt_en has announced one since the last start */
	bool suspect;			/* firmware has lately failed to answer */
	const char *restart_cause;
	struct bnxt_re_rcfw *rcfw;
	struct delayed_work reap_work;	/* see qplib_rcfw/leftover.c */
	atomic_t kernel_qps;		/* of consumers, so not QP1 */
	struct mutex kernel_qp_lock;	/* keeps each of those from being destroyed */
	struct mutex fence_lock;	/* orders the making of P4's fences */
	struct mutex halt_lock;		/* orders attempts to set @halted */
	void __iomem *db;		/* the privileged doorbell page */
	u32 first_dpi;			/* that a process can have */
	u32 last_dpi;
	struct ida user_dbs;
	atomic_t generation;
};

#define bnxt_re_err(hw, fmt, ...) \
	dev_err_ratelimited((hw)->dev, "RoCE: " fmt, ##__VA_ARGS__)

static inline void bnxt_re_consider_restart(struct bnxt_re_adapter *adapter)
{
	mod_delayed_work(adapter->restart_wq, &adapter->restart_work, 0);
}

/* Asks for the IB device to be made anew, which ends every connection. Any context may call it. */
static inline void bnxt_re_request_restart(struct bnxt_re_hw *hw, const char *cause)
{
	WRITE_ONCE(hw->restart_cause, cause);
	bnxt_re_consider_restart(hw->adapter);
}

/* One series for the whole function, so that a handle in the wrong ring matches nothing there. */
static inline u32 bnxt_re_next_generation(struct bnxt_re_hw *hw)
{
	return atomic_inc_return(&hw->generation);
}

static inline void bnxt_re_count(struct bnxt_re_hw *hw, enum bnxt_re_tally tally)
{
	atomic64_inc(&hw->adapter->tally[tally]);
}

/* Raises the watermark, once an object that was counted beforehand has been made. */
static inline void bnxt_re_gauge_mark(struct bnxt_re_hw *hw, enum bnxt_re_gauge gauge)
{
	atomic_t *peak = &hw->adapter->peak[gauge];
	int now = atomic_read(&hw->adapter->active[gauge]);
	int old = atomic_read(peak);

	while (old < now && !atomic_try_cmpxchg(peak, &old, now))
		;
}

static inline void bnxt_re_gauge_up(struct bnxt_re_hw *hw, enum bnxt_re_gauge gauge)
{
	atomic_inc(&hw->adapter->active[gauge]);
	bnxt_re_gauge_mark(hw, gauge);
}

static inline void bnxt_re_gauge_down(struct bnxt_re_hw *hw, enum bnxt_re_gauge gauge)
{
	atomic_dec(&hw->adapter->active[gauge]);
}

#endif
