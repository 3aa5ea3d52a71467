// SPDX-License-Identifier: GPL-2.0
/*
 * Bringing one IB device up and down. One table of stages serves probe, its failure, remove,
 * suspend and resume.
 */
#include "diag/debugfs.h"
#include "diag/describe.h"
#include "hw_counters/counters.h"
#include "hw_counters/qp_counters.h"
#include "hw_counters/vf_counters.h"
#include "ib_verbs/events.h"
#include "ib_verbs/gid.h"
#include "ib_verbs/gsi.h"
#include "ib_verbs/ibdev.h"
#include "ib_verbs/identity.h"
#include "ib_verbs/qp_stats.h"
#include "lag/lag.h"
#include "order.h"
#include "p4/ctx_mem.h"
#include "qplib_rcfw/channel.h"
#include "qplib_rcfw/hwrm.h"
#include "qplib_rcfw/leftover.h"
#include "settings/settings.h"

#define MIN_VECTORS	2

static bool enable_atomics(struct pci_dev *pdev)
{
	u16 control = 0;

	if (!pci_enable_atomic_ops_to_root(pdev, PCI_EXP_DEVCAP2_ATOMIC_COMP32))
		pci_enable_atomic_ops_to_root(pdev, PCI_EXP_DEVCAP2_ATOMIC_COMP64);
	/* A hypervisor or the PF may have enabled them where we can't. */
	pcie_capability_read_word(pdev, PCI_EXP_DEVCTL2, &control);
	return control & PCI_EXP_DEVCTL2_ATOMIC_REQ;
}

static int read_chip_caps(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_func *func = rdev->func;
	struct bnxt_re_caps *caps = &rdev->caps;
	u32 vectors = READ_ONCE(func->vectors.list.count);

	if (vectors < MIN_VECTORS) {
		bnxt_re_err(rdev, "bnxt_en can spare %u MSI-X vectors, and %u are needed\n",
			    vectors, MIN_VECTORS);
		return -ENOSPC;
	}
	rdev->nq_count = vectors - 1;

	bnxt_re_caps_from_chip(caps, func->en.chip, func->en.vf);
	caps->atomics = caps->gen != BNXT_RE_P4 && enable_atomics(func->pdev);
	caps->pcie_relaxed = pcie_relaxed_ordering_enabled(func->pdev);
	caps->l2_owns_vfs = func->en.sets_vf_quotas;
	return bnxt_re_hwrm_read_caps(rdev);
}

static void close_channel(struct bnxt_re_dev *rdev)
{
	/* The core dump in fatal_work reads the command slots, which are about to be freed. */
	flush_work(&rdev->fatal_work);
	bnxt_re_rcfw_close(rdev);
}

static int start_pacing(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_fifo fifo;

	if (!rdev->caps.pacing)
		return 0;
	if (bnxt_re_hwrm_query_fifo(rdev, &fifo)) {
		bnxt_re_err(rdev, "the doorbell FIFO can't be found; carrying on without pacing\n");
		return 0;
	}
	return bnxt_re_pacing_start(rdev, &fifo);
}

static void stop_pacing(struct bnxt_re_dev *rdev)
{
	/* fatal_work may be about to write to the pacing page, which is about to be freed. */
	flush_work(&rdev->fatal_work);
	bnxt_re_pacing_stop(rdev);
}

/* The version is only displayed, so failing to read it doesn't fail the start. */
static int read_firmware_version(struct bnxt_re_dev *rdev)
{
	bnxt_re_fw_read_version(rdev);
	return 0;
}

static void stop_firmware(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_func *func = rdev->func;
	int err = bnxt_re_fw_deinit(rdev);

	bnxt_re_stats_ctx_free(rdev, &rdev->stats);
	bnxt_re_ctx_mem_put(rdev, err ? BNXT_RE_UNTIL_STOP : BNXT_RE_UNUSED);
	/* If firmware was stopped early, consumers have parked memory since, which can go now. */
	if (bnxt_re_fw_has_stopped(rdev))
		bnxt_re_parking_stopped(func);
}

/*
 * An earlier IB device may have had to leave firmware running, and then it must be stopped first. A
 * reset announced since should have done that. But bnxt_en can call a reset off, so if firmware
 * then refuses to start, stop it and try again.
 */
static int initialize_firmware(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_mem *const *tables = rdev->ctx_mem ? rdev->ctx_mem->table : NULL;
	bool earlier = rdev->func->initialized;
	int err;

	if (earlier && !rdev->after_reset &&
	    bnxt_re_cmd_unsure(bnxt_re_fw_deinit_earlier(rdev)))
		return -ETIMEDOUT;
	err = bnxt_re_fw_init(rdev, tables);
	if (err && !bnxt_re_cmd_unsure(err) && earlier && rdev->after_reset &&
	    !bnxt_re_fw_deinit_earlier(rdev))
		err = bnxt_re_fw_init(rdev, tables);
	return err;
}

static int start_firmware(struct bnxt_re_dev *rdev)
{
	int err = rdev->caps.host_contexts ? bnxt_re_ctx_mem_alloc(rdev) : 0;

	err = err ?: bnxt_re_stats_ctx_alloc(rdev, &rdev->stats) ?: initialize_firmware(rdev);
	if (err) {
		stop_firmware(rdev);
		return err;
	}
	/* Firmware takes INITIALIZE_FW only while stopped, so it has nothing from before. */
	bnxt_re_parking_stopped(rdev->func);
	return 0;
}

static void destroy_first_nqs(struct bnxt_re_dev *rdev, u32 count)
{
	while (count--)
		bnxt_re_nq_destroy(&rdev->nqs[count]);
	kfree(rdev->nqs);
}

static int create_nqs(struct bnxt_re_dev *rdev)
{
	rdev->nqs = kcalloc(rdev->nq_count, sizeof(*rdev->nqs), GFP_KERNEL);
	if (!rdev->nqs)
		return -ENOMEM;
	for (u32 i = 0; i < rdev->nq_count; i++) {
		int err = bnxt_re_nq_create(&rdev->nqs[i], rdev, i, rdev->nq_count);

		if (err) {
			destroy_first_nqs(rdev, i);
			return err;
		}
	}
	return 0;
}

static void destroy_nqs(struct bnxt_re_dev *rdev)
{
	destroy_first_nqs(rdev, rdev->nq_count);
}

/* The PF works without quotas, so a refusal is only logged. */
static int set_vf_quotas(struct bnxt_re_dev *rdev)
{
	/* Plan for every possible VF, as they may not have been enabled yet. */
	int vfs = pci_sriov_get_totalvfs(rdev->func->pdev);

	if (vfs > 0 && !rdev->caps.vf && !rdev->caps.l2_owns_vfs)
		bnxt_re_fw_set_vf_quotas(rdev, vfs);
	return 0;
}

static int alloc_mirror_stats(struct bnxt_re_dev *rdev)
{
	return rdev->caps.mirror ? bnxt_re_stats_ctx_alloc(rdev, &rdev->mirror_stats) : 0;
}

static void free_mirror_stats(struct bnxt_re_dev *rdev)
{
	bnxt_re_stats_ctx_free(rdev, &rdev->mirror_stats);
}

/*
 * The stages that go down next free rings by ID. If this stop has outlasted a suspend, first wait
 * to learn whether a reset has made those IDs invalid.
 */
static void await_outcome_of_suspend(struct bnxt_re_dev *rdev)
{
	flush_work(&rdev->func->overdue_work);
}

/*
 * If firmware still has an object, it is stopped now instead of at its own stage, because the
 * object may use NQs that are about to be freed. The GIDs go first, as with the stock driver: one
 * that outlived the stop could make firmware refuse its address at the next start. A GID that
 * firmware won't delete, such as P4's first while QP1 is left, doesn't hold the stop up.
 */
static void end_leftovers(struct bnxt_re_dev *rdev)
{
	if (!bnxt_re_leftovers_settle(rdev)) {
		bnxt_re_gids_delete_all(rdev);
		bnxt_re_fw_deinit(rdev);
	}
	bnxt_re_leftovers_close(rdev);
}

static int register_in_probe_order(struct bnxt_re_dev *rdev)
{
	bnxt_re_order_wait(rdev->func->index);
	return bnxt_re_ib_register(rdev);
}

/* The stages go up in this order and down in reverse. An up() that fails cleans up after itself. */
static const struct {
	const char *name;
	int (*up)(struct bnxt_re_dev *rdev);
	void (*down)(struct bnxt_re_dev *rdev);
	bool second_ends;		/* a bond's second function goes no further */
} stages[] = {
	{ "capabilities", read_chip_caps },
	{ "command channel", bnxt_re_rcfw_open, close_channel },
	{ "doorbell pacing", start_pacing, stop_pacing },
	{ "first limits", bnxt_re_fw_read_features },
	{ "firmware version", read_firmware_version },
	{ .down = bnxt_re_lag_free_stats },
	{ "firmware start", start_firmware, stop_firmware },
	{ "limits", bnxt_re_fw_read_limits },
	{ "doorbell pages", bnxt_re_doorbells_map, bnxt_re_doorbells_unmap },
	{ "notification queues", create_nqs, destroy_nqs },
	{ "VF quotas", set_vf_quotas },
	{ "mirror statistics", alloc_mirror_stats, free_mirror_stats },
	{ .down = await_outcome_of_suspend },
	{ "VF counters", bnxt_re_vf_counters_start, bnxt_re_vf_counters_stop },
	{ "second port", bnxt_re_lag_add_second, bnxt_re_lag_drop_second, .second_ends = true },
	{ "GID table", bnxt_re_gids_alloc, bnxt_re_gids_free },
	{ "QP statistics", bnxt_re_qp_stats_start, bnxt_re_qp_stats_stop },
	{ .down = end_leftovers },
	{ "counters", bnxt_re_counters_start, bnxt_re_counters_stop },
	{ "QP counters", bnxt_re_qp_counters_add },
	{ "performance agent", bnxt_re_pma_add },
	{ "sysfs", bnxt_re_sysfs_add },
	{ "resource details", bnxt_re_restrack_add },
	{ "debugfs", bnxt_re_debugfs_add_dev, bnxt_re_debugfs_remove_dev },
	{ "IB device", register_in_probe_order, bnxt_re_ib_unregister },
	{ "link aggregation", bnxt_re_lag_aggregate, bnxt_re_lag_separate },
	{ "congestion control", bnxt_re_cc_start, bnxt_re_cc_stop },
	{ "congestion settings", bnxt_re_cc_files_add, bnxt_re_cc_files_remove },
	{ "coalescing settings", bnxt_re_coalescing_files_add, bnxt_re_coalescing_files_remove },
};

/* The caller must call bnxt_re_dev_down() even if this fails. */
int bnxt_re_dev_up(struct bnxt_re_dev *rdev)
{
	for (; rdev->stages_up < ARRAY_SIZE(stages); rdev->stages_up++) {
		int err = -ENODEV;

		if (stages[rdev->stages_up].second_ends && rdev->func->role == BNXT_RE_LAG_SECOND)
			break;
		if (!stages[rdev->stages_up].up)
			continue;
		if (!bnxt_re_dev_dead(rdev))
			err = stages[rdev->stages_up].up(rdev);
		if (err) {
			dev_err(rdev->dev, "RoCE: not available: %s: %pe\n",
				stages[rdev->stages_up].name, ERR_PTR(err));
			return err;
		}
	}
	return 0;
}

void bnxt_re_dev_down(struct bnxt_re_dev *rdev)
{
	while (rdev->stages_up)
		if (stages[--rdev->stages_up].down)
			stages[rdev->stages_up].down(rdev);
}

struct bnxt_re_dev *bnxt_re_dev_alloc(struct bnxt_re_func *func)
{
	struct bnxt_re_lag *lag = func->role == BNXT_RE_LAG_LEAD ? func->member->lag : NULL;
	struct bnxt_re_identity *identity = lag ? &func->member->identity : &func->identity;
	struct net *net = bnxt_re_identity_get_net(identity);
	struct bnxt_re_dev *rdev = ib_alloc_device_with_net(bnxt_re_dev, ibdev, net);

	if (!rdev || bnxt_re_rcfw_alloc(rdev, bnxt_re_fw_event)) {
		if (rdev)
			ib_dealloc_device(&rdev->ibdev);
		put_net(net);
		return NULL;
	}
	rdev->net = net;
	rdev->func = func;
	rdev->dev = &func->pdev->dev;
	rdev->netdev = lag ? lag->bond : func->en.netdev;
	rdev->second = lag ? lag->second : NULL;
	rdev->identity = identity;
	/* Consumers connect as soon as the device is registered, before settings are restored. */
	rdev->port_dscp = FIELD_GET(BNXT_RE_TOS_DSCP, func->cc_settings.base.tos);
	rdev->port_tos = -1;
	ida_init(&rdev->pds);
	xa_init_flags(&rdev->qps, XA_FLAGS_LOCK_IRQ);
	xa_init_flags(&rdev->cqs, XA_FLAGS_LOCK_IRQ);
	spin_lock_init(&rdev->event_lock);
	mutex_init(&rdev->qp1_lock);
	mutex_init(&rdev->kernel_qp_lock);
	mutex_init(&rdev->fence_lock);
	mutex_init(&rdev->halt_lock);
	INIT_WORK(&rdev->fatal_work, bnxt_re_fatal_work);
	INIT_DELAYED_WORK(&rdev->reap_work, bnxt_re_reap_work);
	INIT_DELAYED_WORK(&rdev->qp1_upkeep, bnxt_re_gsi_upkeep);
	return rdev;
}

void bnxt_re_dev_free(struct bnxt_re_dev *rdev)
{
	flush_work(&rdev->fatal_work);
	disable_delayed_work_sync(&rdev->qp1_upkeep);
	bnxt_re_rcfw_free(rdev);
	ida_destroy(&rdev->pds);
	bnxt_re_identity_put_net(rdev);
	ib_dealloc_device(&rdev->ibdev);
}
