// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs file "vfs": each VF's traffic, from firmware's flow statistics. It serves a host
 * whose VFs belong to guests. Those counters wrap within a second at full speed, so each read has
 * them sampled for a while. Firmware hears nothing of this until the file is first read.
 */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "sampler.h"
#include "vf_counters.h"

#define VF_FILE		"vfs"
/* Longer than the usual interval between scrapes */
#define WATCH_TIME	(20 * HZ)
/* No card has so many, and firmware's count must not decide how much is allocated. */
#define MAX_VFS		1024

#define FLOW(stat)	BIT_ULL(BNXT_RE_FLOW_##stat)

/* They have the names that the VF's own driver gives to the same counts. */
static const struct {
	const char *name;
	u64 fields;
} vf_columns[] = {
	{ "tx_roce_only_pkts", FLOW(TX_V1_PACKETS) | FLOW(TX_V2_PACKETS) },
	{ "tx_roce_only_bytes", FLOW(TX_V1_BYTES) | FLOW(TX_V2_BYTES) },
	{ "rx_roce_only_pkts", FLOW(RX_V1_PACKETS) | FLOW(RX_V2_PACKETS) },
	{ "rx_roce_only_bytes", FLOW(RX_V1_BYTES) | FLOW(RX_V2_BYTES) },
	{ "tx_cnp_pkts", FLOW(TX_CNP_PACKETS) },
	{ "rx_cnp_pkts", FLOW(RX_CNP_PACKETS) },
};

/**
 * struct bnxt_re_vf_counters - They are the function's, so that the totals outlast a reset
 * @lock: lets in one reader at a time
 * @wq: asks about one VF at a time, so that only one request waits for silent firmware
 * @samplers: a sampler for each VF that has been seen, by the VF's number
 */
struct bnxt_re_vf_counters {
	struct mutex lock;		/* held across requests to firmware */
	struct workqueue_struct *wq;
	struct xarray samplers;
};

static struct bnxt_re_sampler *sampler_of_vf(struct bnxt_re_dev *rdev, u32 vf)
{
	struct xarray *samplers = &rdev->func->vf_counters->samplers;
	struct bnxt_re_sampler *sampler = xa_load(samplers, vf);

	if (sampler)
		return sampler;
	sampler = kzalloc_obj(*sampler);
	if (!sampler || xa_is_err(xa_store(samplers, vf, sampler, GFP_KERNEL))) {
		kfree(sampler);
		return NULL;
	}
	bnxt_re_sampler_init(sampler, rdev, (struct bnxt_re_subject) {}, BNXT_RE_FROM_FLOWS);
	sampler->wq = rdev->func->vf_counters->wq;
	/* What the VF has sent before anybody looked counts too. */
	sampler->has_baseline = true;
	return sampler;
}

static void show_vf(struct seq_file *s, u32 vf, struct bnxt_re_sampler *sampler)
{
	bnxt_re_sampler_wait(sampler);
	seq_printf(s, "%u", vf);
	for (int i = 0; i < ARRAY_SIZE(vf_columns); i++) {
		if (READ_ONCE(sampler->failures))
			seq_puts(s, " -");
		else
			seq_printf(s, " %llu", bnxt_re_sampler_sum(sampler, vf_columns[i].fields));
	}
	seq_putc(s, '\n');
}

static int show_all_vfs(struct seq_file *s, struct bnxt_re_dev *rdev)
{
	u16 first;
	int count = bnxt_re_hwrm_query_vfs(rdev, &first);

	if (count < 0 || count > MAX_VFS)
		return count < 0 ? count : -EPROTO;
	for (int vf = 0; vf < count; vf++) {
		struct bnxt_re_sampler *sampler = sampler_of_vf(rdev, vf);

		if (!sampler)
			return -ENOMEM;
		WRITE_ONCE(sampler->of.target, first + vf);
		bnxt_re_sampler_watch(sampler, WATCH_TIME);
	}

	seq_puts(s, "vf");
	for (int i = 0; i < ARRAY_SIZE(vf_columns); i++)
		seq_printf(s, " %s", vf_columns[i].name);
	seq_putc(s, '\n');
	for (int vf = 0; vf < count; vf++)
		show_vf(s, vf, xa_load(&rdev->func->vf_counters->samplers, vf));
	return 0;
}

static int vfs_show(struct seq_file *s, void *unused)
{
	struct bnxt_re_dev *rdev = s->private;
	struct mutex *lock = &rdev->func->vf_counters->lock;
	int err;

	if (mutex_lock_killable(lock))
		return -EINTR;
	err = bnxt_re_dev_dead(rdev) ? -ENODEV : show_all_vfs(s, rdev);
	mutex_unlock(lock);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(vfs);

int bnxt_re_vf_counters_start(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_sampler *sampler;
	unsigned long vf;

	xa_for_each(&rdev->func->vf_counters->samplers, vf, sampler) {
		sampler->rdev = rdev;
		sampler->asking = false;
		/* A reset may have cleared firmware's counters, which would pass for wraps. */
		sampler->has_baseline = false;
		sampler->silent = false;
		sampler->failures = 0;
		sampler->fresh_until = 0;
	}
	if (!rdev->caps.vf)
		debugfs_create_file(VF_FILE, 0400, rdev->func->debugfs, rdev, &vfs_fops);
	return 0;
}

void bnxt_re_vf_counters_stop(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_sampler *sampler;
	unsigned long vf;

	debugfs_lookup_and_remove(VF_FILE, rdev->func->debugfs);
	xa_for_each(&rdev->func->vf_counters->samplers, vf, sampler)
		bnxt_re_sampler_stop(sampler);
}

int bnxt_re_vf_counters_init(struct bnxt_re_func *func)
{
	func->vf_counters = kzalloc_obj(*func->vf_counters);
	if (!func->vf_counters)
		return -ENOMEM;
	mutex_init(&func->vf_counters->lock);
	xa_init(&func->vf_counters->samplers);
	func->vf_counters->wq = alloc_ordered_workqueue("bnxt_re_vfs", 0);
	return func->vf_counters->wq ? 0 : -ENOMEM;
}

void bnxt_re_vf_counters_free(struct bnxt_re_func *func)
{
	struct bnxt_re_sampler *sampler;
	unsigned long vf;

	if (!func->vf_counters)
		return;
	xa_for_each(&func->vf_counters->samplers, vf, sampler)
		kfree(sampler);
	xa_destroy(&func->vf_counters->samplers);
	if (func->vf_counters->wq)
		destroy_workqueue(func->vf_counters->wq);
	kfree(func->vf_counters);
}
