// SPDX-License-Identifier: GPL-2.0
/* The files in debugfs that only report. Scripts read their labels, so those are the stock ones. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "debugfs.h"
#include "errors.h"
#include "qplib_res/pacing.h"
#include "qplib_res/parking.h"

static struct dentry *root;

void bnxt_re_debugfs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void bnxt_re_debugfs_exit(void)
{
	debugfs_remove(root);
}

static int errors_show(struct seq_file *s, void *unused)
{
	bnxt_re_errors_show(s->private, s);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(errors);

static int parked_get(void *func, u64 *count)
{
	*count = bnxt_re_parking_size(func).buffers;
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(parked_fops, parked_get, NULL, "%llu\n");

static int parked_bytes_get(void *func, u64 *bytes)
{
	*bytes = bnxt_re_parking_size(func).bytes;
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(parked_bytes_fops, parked_bytes_get, NULL, "%llu\n");

/* These can be read while there is no IB device, when they are needed most. */
void bnxt_re_debugfs_add_func(struct bnxt_re_func *func)
{
	func->debugfs = debugfs_create_dir(pci_name(func->pdev), root);
	debugfs_create_file("errors", 0400, func->debugfs, func, &errors_fops);
	debugfs_create_file_unsafe("parked", 0400, func->debugfs, func, &parked_fops);
	debugfs_create_file_unsafe("parked_bytes", 0400, func->debugfs, func,
				   &parked_bytes_fops);
}

void bnxt_re_debugfs_remove_func(struct bnxt_re_func *func)
{
	debugfs_remove(func->debugfs);
}

static void show_line(struct seq_file *s, const char *label, u64 value)
{
	seq_printf(s, "%-24s: %llu\n", label, value);
}

static int info_show(struct seq_file *s, void *unused)
{
	static const char * const peaks[BNXT_RE_GAUGES] = {
		[BNXT_RE_GAUGE_PD] = "PD Watermark",
		[BNXT_RE_GAUGE_AH] = "AH Watermark",
		[BNXT_RE_GAUGE_QP] = "QP Watermark",
		[BNXT_RE_GAUGE_RC_QP] = "RC QP Watermark",
		[BNXT_RE_GAUGE_UD_QP] = "UD QP Watermark",
		[BNXT_RE_GAUGE_SRQ] = "SRQ Watermark",
		[BNXT_RE_GAUGE_CQ] = "CQ Watermark",
		[BNXT_RE_GAUGE_MR] = "MR Watermark",
		[BNXT_RE_GAUGE_MW] = "MW Watermark",
	};
	struct bnxt_re_dev *rdev = s->private;
	struct bnxt_re_func *func = rdev->func;
	const atomic64_t *counts = func->counts;

	seq_printf(s, "Info:\n%-24s: %s\n", "Device Name", rdev->ibdev.name);
	for (int i = 0; i < BNXT_RE_GAUGES; i++)
		show_line(s, peaks[i], atomic_read(&func->peak[i]));
	show_line(s, "CQ Resize Count", atomic64_read(&counts[BNXT_RE_COUNT_CQ_RESIZE]));
	if (!rdev->pacing)
		return 0;
	show_line(s, "DB Pacing Reschedule", atomic64_read(&counts[BNXT_RE_COUNT_PACING_RESCHED]));
	show_line(s, "DB Pacing Complete", atomic64_read(&counts[BNXT_RE_COUNT_PACING_COMPLETE]));
	show_line(s, "DB Pacing Alerts", atomic64_read(&counts[BNXT_RE_COUNT_PACING_ALERT]));
	seq_printf(s, "%-24s: 0x%x\n", "DB FIFO Register", bnxt_re_pacing_read_fifo(rdev->pacing));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(info);

/* Call this before the IB device is registered, because registering creates QP1. */
int bnxt_re_debugfs_add_dev(struct bnxt_re_dev *rdev)
{
	debugfs_create_file("info", 0400, rdev->func->debugfs, rdev, &info_fops);
	rdev->qp_debugfs = debugfs_create_dir("QPs", rdev->func->debugfs);
	return 0;
}

void bnxt_re_debugfs_remove_dev(struct bnxt_re_dev *rdev)
{
	debugfs_remove(rdev->qp_debugfs);
	debugfs_lookup_and_remove("info", rdev->func->debugfs);
}

static int qp_show(struct seq_file *s, void *unused)
{
	struct bnxt_re_qp *qp = s->private;
	const struct ib_qp_attr *attr = &qp->attr;
	char owner[BNXT_RE_OWNER_SIZE];

	/* A modify may hold the lock for as long as firmware takes. */
	if (mutex_lock_killable(&qp->modify_lock))
		return -EINTR;
	show_line(s, "QPN", qp->ibqp.qp_num);
	seq_printf(s, "%-24s: %s\n", "transport", bnxt_re_qp_type_name(qp));
	seq_printf(s, "%-24s: %s\n", "state", bnxt_re_qp_state_name(qp));
	show_line(s, "mtu", max(ib_mtu_enum_to_int(attr->path_mtu), 0));
	show_line(s, "timeout", attr->timeout);
	show_line(s, "remote QPN", attr->dest_qp_num);
	show_line(s, "shaper allocated", qp->has_shaper);
	seq_printf(s, "%-24s: %u kbps\n", "rate limit", qp->has_shaper ? attr->rate_limit : 0);
	seq_printf(s, "%-24s: %pI6c\n", "remote GID", attr->ah_attr.grh.dgid.raw);
	mutex_unlock(&qp->modify_lock);

	seq_printf(s, "%-24s: %s\n", "owner", bnxt_re_qp_owner(qp, owner));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(qp);

void bnxt_re_debugfs_add_qp(struct bnxt_re_qp *qp)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(qp->ibqp.device);
	char name[sizeof("0xffffffff")];

	snprintf(name, sizeof(name), "0x%x", qp->ibqp.qp_num);
	qp->debugfs = debugfs_create_file(name, 0400, rdev->qp_debugfs, qp, &qp_fops);
}

/* Waits for readers. Call it before firmware can give the QPN to another. */
void bnxt_re_debugfs_remove_qp(struct bnxt_re_qp *qp)
{
	debugfs_remove(qp->debugfs);
}
