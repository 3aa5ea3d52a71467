// SPDX-License-Identifier: GPL-2.0
/* One table of stages serves probe, its failure, remove, suspend and resume. */
#include "diag/debugfs.h"
#include "diag/describe.h"
#include "hw_counters/counters.h"
#include "ib_verbs/verbs.h"
#include "order.h"
#include "qplib_res/parking.h"
#include "stages.h"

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

static int read_caps(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_adapter *adapter = rdev->hw.adapter;
	struct bnxt_re_caps *caps = &rdev->hw.caps;
	u32 vectors = READ_ONCE(adapter->vectors.list.count);

	if (vectors < MIN_VECTORS) {
		bnxt_re_err(&rdev->hw, "bnxt_en can spare %u MSI-X vectors, and %u are needed\n",
			    vectors, MIN_VECTORS);
		return -ENOSPC;
	}
	rdev->nq_count = vectors - 1;

	bnxt_re_caps_from_chip(caps, adapter->en.chip, adapter->en.vf);
	caps->atomics = caps->gen != BNXT_RE_P4 && enable_atomics(adapter->pdev);
	caps->pcie_relaxed = pcie_relaxed_ordering_enabled(adapter->pdev);
	caps->l2_owns_vfs = adapter->en.sets_vf_quotas;
	return bnxt_re_hwrm_read_caps(&rdev->hw);
}

static int open_channel(struct bnxt_re_dev *rdev)
{
	return bnxt_re_rcfw_open(&rdev->rcfw);
}

static void close_channel(struct bnxt_re_dev *rdev)
{
	/* It reads the channel's history. */
	flush_work(&rdev->fatal_work);
	bnxt_re_rcfw_close(&rdev->rcfw);
}

static int start_pacing(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_fifo fifo;

	if (!rdev->hw.caps.pacing)
		return 0;
	if (bnxt_re_hwrm_query_fifo(&rdev->hw, &fifo)) {
		bnxt_re_err(&rdev->hw, "the doorbell FIFO can't be found; carrying on without pacing\n");
		return 0;
	}
	return bnxt_re_pacing_start(&rdev->pacing, &rdev->hw, &fifo);
}

static void stop_pacing(struct bnxt_re_dev *rdev)
{
	/* It may be about to tell processes through the pacing page. */
	flush_work(&rdev->fatal_work);
	bnxt_re_pacing_stop(&rdev->pacing);
}

static int read_features(struct bnxt_re_dev *rdev)
{
	return bnxt_re_fw_read_features(&rdev->rcfw);
}

static int read_limits(struct bnxt_re_dev *rdev)
{
	return bnxt_re_fw_read_limits(&rdev->rcfw);
}

/* It is only shown, so the device does without. */
static int read_version(struct bnxt_re_dev *rdev)
{
	bnxt_re_fw_read_version(&rdev->rcfw);
	return 0;
}

static void stop_firmware(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_adapter *adapter = rdev->hw.adapter;
	int err = bnxt_re_fw_deinit(&rdev->rcfw);

	bnxt_re_stats_ctx_free(&rdev->hw, &rdev->stats);
	bnxt_re_ctx_mem_put(&rdev->hw, &rdev->ctx_mem, err ? BNXT_RE_UNTIL_STOP : BNXT_RE_UNUSED);
	/* If firmware was stopped under its consumers, they have parked memory since. */
	if (rdev->rcfw.stop_sent && !err)
		bnxt_re_parking_stopped(adapter);
}

/*
 * An earlier IB device may have had to leave firmware running. If a reset has been announced since,
 * that is taken on trust until firmware refuses to start, because bnxt_en can call a reset off.
 */
static int initialize_firmware(struct bnxt_re_dev *rdev, struct bnxt_re_cmd_init_fw *cmd)
{
	bool earlier = rdev->hw.adapter->initialized;
	struct bnxt_re_rcfw *rcfw = &rdev->rcfw;
	int err;

	if (earlier && !rdev->hw.after_reset &&
	    bnxt_re_cmd_unsure(bnxt_re_fw_deinit_earlier(rcfw)))
		return -ETIMEDOUT;
	err = bnxt_re_fw_init(rcfw, cmd, rdev->stats.id);
	if (err && !bnxt_re_cmd_unsure(err) && earlier && rdev->hw.after_reset &&
	    !bnxt_re_fw_deinit_earlier(rcfw))
		err = bnxt_re_fw_init(rcfw, cmd, rdev->stats.id);
	return err;
}

static int start_firmware(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cmd_init_fw cmd = {};
	int err = 0;

	if (rdev->hw.caps.host_contexts)
		err = bnxt_re_ctx_mem_alloc(&rdev->hw, &rdev->ctx_mem, &cmd);
	err = err ?: bnxt_re_stats_ctx_alloc(&rdev->hw, &rdev->stats) ?:
	      initialize_firmware(rdev, &cmd);
	if (err) {
		stop_firmware(rdev);
		return err;
	}
	/* Firmware takes INITIALIZE_FW only while stopped, so it has nothing from before. */
	bnxt_re_parking_stopped(rdev->hw.adapter);
	return 0;
}

static int map_doorbells(struct bnxt_re_dev *rdev)
{
	return bnxt_re_doorbells_map(&rdev->hw);
}

static void unmap_doorbells(struct bnxt_re_dev *rdev)
{
	bnxt_re_doorbells_unmap(&rdev->hw);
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
		int err = bnxt_re_nq_create(&rdev->nqs[i], &rdev->hw, i, rdev->nq_count);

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
	/* The number that is enabled may not be known yet. */
	int vfs = pci_sriov_get_totalvfs(rdev->hw.adapter->pdev);

	if (vfs > 0 && !rdev->hw.caps.vf && !rdev->hw.caps.l2_owns_vfs)
		bnxt_re_fw_set_vf_quotas(&rdev->rcfw, vfs, rdev->stats.id);
	return 0;
}

static int alloc_mirror_stats(struct bnxt_re_dev *rdev)
{
	return rdev->hw.caps.mirror ? bnxt_re_stats_ctx_alloc(&rdev->hw, &rdev->mirror_stats) : 0;
}

static void free_mirror_stats(struct bnxt_re_dev *rdev)
{
	bnxt_re_stats_ctx_free(&rdev->hw, &rdev->mirror_stats);
}

/* Whether the rings that follow are still ours to free depends on it. */
static void await_outcome_of_suspend(struct bnxt_re_dev *rdev)
{
	flush_work(&rdev->aux->overdue_work);
}

static void settle_leftovers(struct bnxt_re_dev *rdev)
{
	bnxt_re_leftovers_settle(&rdev->rcfw);
}

static int register_in_turn(struct bnxt_re_dev *rdev)
{
	bnxt_re_order_wait(rdev->aux->index);
	return bnxt_re_ib_register(rdev);
}

/* A stage that fails cleans up after itself. */
static const struct {
	const char *name;
	int (*up)(struct bnxt_re_dev *rdev);
	void (*down)(struct bnxt_re_dev *rdev);
} stages[] = {
	{ "capabilities", read_caps },
	{ "command channel", open_channel, close_channel },
	{ "doorbell pacing", start_pacing, stop_pacing },
	{ "first limits", read_features },
	{ "firmware version", read_version },
	{ "firmware start", start_firmware, stop_firmware },
	{ "limits", read_limits },
	{ "doorbell pages", map_doorbells, unmap_doorbells },
	{ "notification queues", create_nqs, destroy_nqs },
	{ "VF quotas", set_vf_quotas },
	{ "mirror statistics", alloc_mirror_stats, free_mirror_stats },
	{ .down = await_outcome_of_suspend },
	{ "GID table", bnxt_re_gids_alloc, bnxt_re_gids_free },
	{ .down = settle_leftovers },
	{ "counters", bnxt_re_counters_start, bnxt_re_counters_stop },
	{ "sysfs", bnxt_re_sysfs_add },
	{ "resource details", bnxt_re_restrack_add },
	{ "debugfs", bnxt_re_debugfs_add_dev, bnxt_re_debugfs_remove_dev },
	{ "IB device", register_in_turn, bnxt_re_ib_unregister },
	{ "congestion control", bnxt_re_cc_start, bnxt_re_cc_stop },
	{ "settings", bnxt_re_settings_add, bnxt_re_settings_remove },
};

/* After an error too, the caller brings the device down. */
int bnxt_re_dev_up(struct bnxt_re_dev *rdev)
{
	for (; rdev->stages_up < ARRAY_SIZE(stages); rdev->stages_up++) {
		int err = -ENODEV;

		if (!stages[rdev->stages_up].up)
			continue;
		if (!bnxt_re_rcfw_dead(&rdev->rcfw))
			err = stages[rdev->stages_up].up(rdev);
		if (err) {
			dev_err(rdev->hw.dev, "RoCE: not available: %s: %pe\n",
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

struct bnxt_re_dev *bnxt_re_dev_alloc(struct bnxt_re_aux *aux)
{
	struct bnxt_re_dev *rdev = ib_alloc_device(bnxt_re_dev, ibdev);

	if (!rdev)
		return NULL;
	rdev->aux = aux;
	rdev->netdev = aux->adapter.en.netdev;
	rdev->hw.adapter = &aux->adapter;
	rdev->hw.dev = &aux->adapter.pdev->dev;
	ida_init(&rdev->pds);
	mutex_init(&rdev->qp1_lock);
	bnxt_re_events_init(rdev);
	mutex_init(&rdev->hw.kernel_qp_lock);
	mutex_init(&rdev->hw.fence_lock);
	mutex_init(&rdev->hw.halt_lock);
	bnxt_re_rcfw_init(&rdev->rcfw, &rdev->hw, bnxt_re_fw_event, &rdev->ibdev.client_data_rwsem);
	return rdev;
}

void bnxt_re_dev_free(struct bnxt_re_dev *rdev)
{
	flush_work(&rdev->fatal_work);
	disable_delayed_work_sync(&rdev->qp1_upkeep);
	ida_destroy(&rdev->pds);
	ib_dealloc_device(&rdev->ibdev);
}
