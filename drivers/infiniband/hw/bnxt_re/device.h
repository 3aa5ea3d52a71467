/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's two lifetimes: the PCI function, and the IB device that runs on it.
 *
 * Every layer includes this file, so a layer's own state appears here only as a pointer.
 */
#ifndef BNXT_RE_DEVICE_H
#define BNXT_RE_DEVICE_H

#include <linux/bitfield.h>
#include <linux/cleanup.h>
#include <linux/idr.h>
#include <linux/pci.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "en.h"
#include "hsi/cmd_cc.h"
#include "qplib_res/caps.h"
#include "soft_counters.h"

#define BNXT_RE_PORT	1

/**
 * struct bnxt_re_vectors - The MSI-X vectors, which bnxt_en lends and may take back at any time
 * @lock: guards the rest. It is taken under bnxt_en's locks, so whoever holds it must neither call
 *	bnxt_en nor wait for firmware.
 * @known: @list has been filled in at least once
 * @usable: interrupts may be requested on the vectors in @list
 * @list: the vectors
 * @ring: the event ring that each vector serves
 */
struct bnxt_re_vectors {
	struct mutex lock;		/* guards the rest */
	bool known;
	bool usable;
	struct bnxt_re_vector_list list;
	struct bnxt_re_evq *ring[BNXT_RE_MAX_VECTORS];
};

/**
 * struct bnxt_re_identity - What the operator has made of an IB device, for the next one to inherit
 * @name: its name, or empty before the first has gone
 * @node_desc: its description
 * @net_cookie: its network namespace. A reference would keep a container alive that has ended.
 */
struct bnxt_re_identity {
	char name[IB_DEVICE_NAME_MAX];
	char node_desc[IB_DEVICE_NODE_DESC_MAX];
	u64 net_cookie;
};

/* What a function's next start makes */
enum bnxt_re_role {
	BNXT_RE_ALONE,			/* an IB device for its own port */
	BNXT_RE_LAG_LEAD,		/* an IB device for a bond of both ports */
	BNXT_RE_LAG_SECOND,		/* running firmware, but nothing that the IB core sees */
};

/**
 * struct bnxt_re_func - A PCI function, for as long as the driver is bound to it
 * @en: what bnxt_en has told us of the function
 * @pdev: the PCI function
 * @vectors: its interrupts
 * @node: its place in the list of all functions
 * @index: the number in its IB device's first name
 * @identity: what its last IB device was. Only @wq uses this.
 * @member: its part in bonding: see lag/
 * @role: what it is to its card's other function. This changes only while it is held and idle.
 * @wq: starts and stops the IB device, one step at a time and outside bnxt_en's locks
 * @event_wq: handles errors that need a command, and that storage waits for under memory pressure
 * @bh_wq: runs in a softirq, and takes QP events, flushes and floods over from the interrupts
 * @reconcile_work: on @wq, carries out @start_wanted and @stop_wanted
 * @restart_work: on @wq, decides whether to remove the IB device and create a new one
 * @dcb_work: on @wq, gives QP1 the port's DSCP after that has changed
 * @past_reset_work: at a suspend, finds out whether firmware has been reset already
 * @rearm_work: gives interrupts back to the event rings that were skipped for fear of a reset
 * @overdue_work: watches for the reset while a stop goes on after suspend has returned
 * @stop_qps_work: flushes kernel QPs during such a stop, when they have no interrupts
 * @pci_reset_work: brings the function back after the driver has stopped its DMA
 * @tx_excuse_work: keeps Ethernet's sends from timing out meanwhile
 * @changed: woken when @idle or @stop_wanted is set, and when @rdev goes
 * @lock: guards @rdev, @start_wanted, @stop_wanted, @idle, @unbinding, @suspended and @held
 * @rdev: the IB device, if there is one. Only @wq changes this.
 * @start_wanted: an IB device is to be made
 * @stop_wanted: the IB device is to be removed, before any start
 * @idle: @reconcile_work has nothing left to do
 * @unbinding: the driver is being unbound, or the machine shut down
 * @suspended: bnxt_en has suspended the driver
 * @held: bonding allows no start
 * @joined: the driver is registered with bnxt_en
 * @was_reset: a resume has come since the last start
 * @resume_proves_reset: that resume proves a reset, because bnxt_en can't have called it off
 * @saw_reset: the driver has seen the reset, or a failure that forces one, for itself
 * @reset_done: the driver has reset the function itself since the last stop
 * @has_started: an IB device has started at least once in the present role
 * @has_worked: firmware has started at least once, in any role
 * @initialized: INITIALIZE_FW may be in effect, if only from an earlier IB device
 * @last_restart: when the driver last restarted the IB device, in jiffies
 * @restarts: how many times in a row it has done so
 * @failed_starts: starts in a row that failed in a way that another try may mend
 * @parked_lock: guards @parked
 * @parked: memory that nobody owns, but that the adapter may still use
 * @counts: events, by enum bnxt_re_count
 * @active: objects that exist, by enum bnxt_re_gauge
 * @peak: the most that have existed
 * @totals: the adapter's counters as earlier IB devices left them
 * @vf_counters: the traffic of its VFs, once somebody has asked for that
 * @history: the latest error reports
 * @debugfs: the function's directory
 * @settings_lock: orders changes to the three settings below
 * @cc_settings: every congestion setting that has been written, to give to new firmware
 * @coalesce: whether new CQs coalesce their completions
 * @coalescing: the coalescing parameters, encoded for CREATE_CQ
 *
 * A reset replaces the IB device. Whatever has to survive a reset belongs here.
 */
struct bnxt_re_func {
	struct bnxt_re_en en;
	struct pci_dev *pdev;
	struct bnxt_re_vectors vectors;
	struct list_head node;
	int index;
	struct bnxt_re_identity identity;
	struct bnxt_re_lag_member *member;
	enum bnxt_re_role role;

	struct workqueue_struct *wq;
	struct workqueue_struct *event_wq;
	struct workqueue_struct *bh_wq;
	struct work_struct reconcile_work;
	struct delayed_work restart_work;
	struct delayed_work dcb_work;
	struct work_struct past_reset_work;
	struct work_struct rearm_work;
	struct work_struct overdue_work;
	struct work_struct stop_qps_work;
	struct delayed_work pci_reset_work;
	struct delayed_work tx_excuse_work;

	wait_queue_head_t changed;
	spinlock_t lock;		/* guards the next seven */
	struct bnxt_re_dev *rdev;
	bool start_wanted;
	bool stop_wanted;
	bool idle;
	bool unbinding;
	bool suspended;
	bool held;
	bool joined;
	bool was_reset;
	bool resume_proves_reset;
	bool saw_reset;
	bool reset_done;
	bool has_started;
	bool has_worked;
	bool initialized;
	unsigned long last_restart;
	u32 restarts;
	u32 failed_starts;

	spinlock_t parked_lock;		/* guards @parked */
	struct list_head parked;

	atomic64_t counts[BNXT_RE_COUNTS];
	atomic_t active[BNXT_RE_GAUGES];
	atomic_t peak[BNXT_RE_GAUGES];
	struct bnxt_re_totals *totals;
	struct bnxt_re_vf_counters *vf_counters;
	struct bnxt_re_history *history;
	struct dentry *debugfs;

	struct mutex settings_lock;	/* guards the next three */
	struct bnxt_re_cmd_modify_cc_tlv cc_settings;
	bool coalesce;
	u32 coalescing;
};

/**
 * enum bnxt_re_dev_state - How much use an IB device can still make of its adapter
 * @BNXT_RE_LIVE: full use. In every other state the device is dead to its consumers, for good.
 * @BNXT_RE_DESTROY_ONLY: firmware was silent but answers again, so objects can be destroyed
 * @BNXT_RE_FAILED: the only command that is sent is the one that stops firmware
 * @BNXT_RE_SILENT: like FAILED, because firmware doesn't answer; pings watch for its return
 * @BNXT_RE_CLOSED: the command channel isn't touched, but rings can be freed through bnxt_en
 * @BNXT_RE_DETACHED: the function has been taken away. Every ID is void, and no doorbell is rung.
 *
 * The state only moves down this list, except from SILENT when firmware is heard again.
 */
enum bnxt_re_dev_state {
	BNXT_RE_LIVE,
	BNXT_RE_DESTROY_ONLY,
	BNXT_RE_FAILED,
	BNXT_RE_SILENT,
	BNXT_RE_CLOSED,
	BNXT_RE_DETACHED,
};

/* Causes for a restart that can pass, which may well happen while the restart has to wait */
enum bnxt_re_trouble {
	BNXT_RE_TROUBLE_QP1,
	BNXT_RE_TROUBLE_LOST_GID,
	BNXT_RE_TROUBLE_LEFTOVERS,	/* too many of them, or too much memory */
	BNXT_RE_TROUBLE_SHORTAGE,	/* of the PDs or doorbell pages that they keep */
};

/* Where the device stands with the IB core */
enum bnxt_re_registration {
	BNXT_RE_UNREGISTERED,
	BNXT_RE_REGISTERED,
	BNXT_RE_LEAVING,		/* consumers are being told to let go, or have gone */
};

/* Traffic counters that firmware writes to host memory: see enum bnxt_re_ctx_stat */
struct bnxt_re_stats_ctx {
	struct bnxt_re_mem *mem;
	u32 id;
	u16 target;			/* the function that it belongs to, or 0 for our own */
};

/**
 * struct bnxt_re_dev - An IB device, from one start of firmware's RoCE side to its end
 * @ibdev: the core's part
 * @func: the function that it runs on
 * @dev: the function's device, for DMA and messages
 * @netdev: the function's Ethernet interface, or the bond
 * @second: in a bond, the function that has the other port; otherwise NULL
 * @identity: where its name and namespace come from, and are kept afterwards
 * @net: a reference to the network namespace that it is made in, until it is registered
 * @caps: what this chip and this firmware can do
 * @stages_up: how far device.c's table of stages has been walked
 * @state: whether it is alive. Only the command channel changes this, under its lock.
 * @cause: why it is no longer live, for the log; NULL after an orderly stop
 * @restart_cause: why it must be replaced by a new IB device, or NULL
 * @troubles: why it should be replaced unless they pass, as bits by enum bnxt_re_trouble
 * @stuck_in_shortage: how many leftovers were stuck at the last BNXT_RE_TROUBLE_SHORTAGE
 * @fatal_work: tells consumers that the device has died, and flushes their queues
 * @halted: the adapter is known to touch none of our memory any more
 * @halt_lock: serialises bnxt_re_halt(), which sets @halted
 * @after_reset: bnxt_en announced a reset between the previous IB device and this one
 * @overdue: suspend has returned before our stop ended, so a reset may come at any moment
 * @maybe_reset: firmware may have been reset without notice, which would make our IDs invalid. Any
 *	reply to a command shows that it wasn't.
 * @hwrm_suspect: firmware has lately failed to answer, so a quick version query precedes each
 *	request through bnxt_en
 * @registration: whether it is registered with the IB core
 * @port_state: the port's state when its interface last changed
 * @event_lock: keeps @registration as it is while a port event is raised
 * @rcfw: the command channel to RoCE firmware
 * @reap_work: repeats the destroys that firmware hasn't confirmed
 * @nqs: the notification queues (NQs), which report CQ and SRQ events; one for each completion
 *	vector
 * @nq_count: their number
 * @generation: the latest generation number. Each handle that the adapter gets for a QP, CQ or SRQ
 *	has a new one, so that entries for a destroyed object can be recognised.
 * @db: the kernel's doorbell page
 * @first_dpi: the lowest doorbell page index (DPI) that a process can have
 * @last_dpi: the highest such index
 * @user_dbs: the indexes that processes have taken
 * @pacing: doorbell pacing, or NULL without it
 * @ctx_mem: on a P4 PF, the memory for firmware's own objects
 * @stats: the port's statistics context
 * @second_stats: in a bond, that of the other port
 * @mirror_stats: the statistics context of RoCE traffic that is mirrored to a sniffer QP
 * @counters: the samplers and names behind hw_counters/
 * @qp_stats: the contexts that count QPs apart, or NULL if firmware has none
 * @qps: QPs by firmware's ID. An event holds the xarray's lock while it queues work.
 * @cqs: CQs by firmware's ID, locked in the same way
 * @pds: the PD numbers that are taken
 * @gids: our copy of firmware's GID table
 * @kernel_qps: how many QPs kernel consumers have, not counting QP1
 * @kernel_qp_lock: keeps those QPs from being destroyed while the driver stops them
 * @fence_lock: serialises the creation of the keys that P4's fences use
 * @mirroring: whether the one sniffer flow exists
 * @qp1_lock: guards the rest of the QP1 members and @port_tos
 * @qp1: the GSI QP
 * @qp1_started: the MAD layer has brought it to RTS
 * @qp1_dscp: its DSCP, as firmware has it
 * @port_tos: on P4, the TOS that it should have; -1 until the port has been given one
 * @qp1_failures: how many times in a row its upkeep has failed
 * @qp1_upkeep: repairs QP1 after an error, and gives it the port's DSCP
 * @port_dscp: on a PF, the port's DSCP for RoCE. QP1 gets it, and any path that has none.
 * @qp_debugfs: the directory of QPs
 * @cc_files: the private data of each congestion setting's file
 * @coalescing_files: the private data of each coalescing setting's file
 * @board_id: the part number, for sysfs
 */
struct bnxt_re_dev {
	struct ib_device ibdev;
	struct bnxt_re_func *func;
	struct device *dev;
	struct net_device *netdev;
	struct bnxt_re_func *second;
	struct bnxt_re_identity *identity;
	struct net *net;
	struct bnxt_re_caps caps;
	u32 stages_up;

	enum bnxt_re_dev_state state;
	const char *cause;
	const char *restart_cause;
	unsigned long troubles;
	u32 stuck_in_shortage;
	struct work_struct fatal_work;
	bool halted;
	struct mutex halt_lock;		/* held across firmware's stop */
	bool after_reset;
	bool overdue;
	bool maybe_reset;
	bool hwrm_suspect;
	enum bnxt_re_registration registration;
	enum ib_port_state port_state;
	spinlock_t event_lock;		/* guards @registration */

	struct bnxt_re_rcfw *rcfw;
	struct delayed_work reap_work;
	struct bnxt_re_nq *nqs;
	u32 nq_count;
	atomic_t generation;
	void __iomem *db;
	u32 first_dpi;
	u32 last_dpi;
	struct ida user_dbs;
	struct bnxt_re_pacing *pacing;
	struct bnxt_re_ctx_mem *ctx_mem;
	struct bnxt_re_stats_ctx stats;
	struct bnxt_re_stats_ctx second_stats;
	struct bnxt_re_stats_ctx mirror_stats;
	struct bnxt_re_counters *counters;
	struct bnxt_re_qp_stats *qp_stats;

	struct xarray qps;
	struct xarray cqs;
	struct ida pds;
	struct bnxt_re_gids *gids;
	atomic_t kernel_qps;
	struct mutex kernel_qp_lock;	/* held across a modify */
	struct mutex fence_lock;	/* held across commands */
	atomic_t mirroring;

	struct mutex qp1_lock;		/* guards the next five */
	struct bnxt_re_qp *qp1;
	bool qp1_started;
	u8 qp1_dscp;
	s16 port_tos;
	u8 qp1_failures;
	struct delayed_work qp1_upkeep;
	u8 port_dscp;

	struct dentry *qp_debugfs;
	struct bnxt_re_setting_file *cc_files;
	struct bnxt_re_setting_file *coalescing_files;
	char board_id[32];
};

#define to_bnxt_re_dev(ptr)	container_of(ptr, struct bnxt_re_dev, ibdev)

#define bnxt_re_err(rdev, fmt, ...) \
	dev_err_ratelimited((rdev)->dev, "RoCE: " fmt, ##__VA_ARGS__)

struct bnxt_re_dev *bnxt_re_dev_alloc(struct bnxt_re_func *func);
int bnxt_re_dev_up(struct bnxt_re_dev *rdev);
void bnxt_re_dev_down(struct bnxt_re_dev *rdev);
void bnxt_re_dev_free(struct bnxt_re_dev *rdev);

static inline bool bnxt_re_dev_dead(const struct bnxt_re_dev *rdev)
{
	return READ_ONCE(rdev->state) != BNXT_RE_LIVE;
}

static inline bool bnxt_re_dev_closed(const struct bnxt_re_dev *rdev)
{
	return READ_ONCE(rdev->state) >= BNXT_RE_CLOSED;
}

static inline bool bnxt_re_dev_detached(const struct bnxt_re_dev *rdev)
{
	return READ_ONCE(rdev->state) == BNXT_RE_DETACHED;
}

static inline bool bnxt_re_dev_leaving(const struct bnxt_re_dev *rdev)
{
	return READ_ONCE(rdev->registration) == BNXT_RE_LEAVING;
}

/* Has restart.c decide whether the IB device needs a restart. Any context may call this. */
static inline void bnxt_re_consider_restart(struct bnxt_re_func *func)
{
	mod_delayed_work(func->wq, &func->restart_work, 0);
}

/* Asks for a restart of the IB device, which ends every connection. Any context may call this. */
static inline void bnxt_re_request_restart(struct bnxt_re_dev *rdev, const char *cause)
{
	WRITE_ONCE(rdev->restart_cause, cause);
	bnxt_re_consider_restart(rdev->func);
}

/* The same, until bnxt_re_clear_trouble() takes the request back. */
static inline void bnxt_re_set_trouble(struct bnxt_re_dev *rdev, enum bnxt_re_trouble trouble)
{
	set_bit(trouble, &rdev->troubles);
	bnxt_re_consider_restart(rdev->func);
}

static inline void bnxt_re_clear_trouble(struct bnxt_re_dev *rdev, enum bnxt_re_trouble trouble)
{
	clear_bit(trouble, &rdev->troubles);
}

/* All kinds of handle share one counter, so a handle in the wrong ring matches no object. */
static inline u32 bnxt_re_next_generation(struct bnxt_re_dev *rdev)
{
	return atomic_inc_return(&rdev->generation);
}

static inline void bnxt_re_count(struct bnxt_re_dev *rdev, enum bnxt_re_count which)
{
	atomic64_inc(&rdev->func->counts[which]);
}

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
