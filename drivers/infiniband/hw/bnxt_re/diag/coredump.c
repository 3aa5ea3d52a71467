// SPDX-License-Identifier: GPL-2.0
/* What the driver knew when firmware was lost, as text for the kernel's devcoredump */
#include <linux/devcoredump.h>
#include <linux/sched/mm.h>
#include <linux/seq_buf.h>
#include <linux/vmalloc.h>

#include "coredump.h"
#include "errors.h"
#include "qplib_rcfw/channel.h"

/* Enough for a few thousand queues. The command history comes first, so it is never cut off. */
#define DUMP_SIZE	SZ_512K

static void dump_wq(struct seq_buf *dump, const char *name, const struct bnxt_re_wq *wq)
{
	seq_buf_printf(dump, " %s CQ %u", name, wq->cq->source.id);
	/* Only the process knows how far a user's queue has got. */
	if (wq->requests)
		seq_buf_printf(dump, " pending %u", bnxt_re_wq_pending(wq));
}

static void dump_qp(void *entry, void *dump)
{
	char owner[BNXT_RE_OWNER_SIZE];
	struct bnxt_re_qp *qp = entry;

	seq_buf_printf(dump, "%s QP %u of %s: %s,", bnxt_re_qp_type_name(qp), qp->ibqp.qp_num,
		       bnxt_re_qp_owner(qp, owner), bnxt_re_qp_state_name(qp));
	dump_wq(dump, "send", &qp->sq);
	seq_buf_putc(dump, ',');
	dump_wq(dump, "receive", &qp->rq);
	seq_buf_putc(dump, '\n');
}

static void dump_cq(void *entry, void *dump)
{
	struct bnxt_re_cq *cq = entry;

	seq_buf_printf(dump, "CQ %u: %u entries, NQ %u", cq->source.id, cq->depth,
		       cq->source.nq->evq.id);
	if (!cq->source.user)
		seq_buf_printf(dump, ", consumer %u", READ_ONCE(cq->index));
	seq_buf_putc(dump, '\n');
}

static void dump_device(struct bnxt_re_dev *rdev, struct seq_buf *dump)
{
	const u8 *version = rdev->caps.fw_version;

	seq_buf_printf(dump, "bnxt_re %s: %s\nchip %#x, firmware %u.%u.%u.%u\n\n",
		       dev_name(rdev->dev), rdev->cause, rdev->func->en.chip,
		       version[0], version[1], version[2], version[3]);
	bnxt_re_rcfw_describe(rdev, dump);
	seq_buf_putc(dump, '\n');
	bnxt_re_visit_all(&rdev->qps, dump_qp, dump);
	bnxt_re_visit_all(&rdev->cqs, dump_cq, dump);
}

void bnxt_re_coredump(struct bnxt_re_dev *rdev)
{
	/* Reclaim may be waiting for storage requests that we have yet to flush. */
	unsigned int flags = memalloc_noio_save();
	char *text = vmalloc(DUMP_SIZE);
	struct seq_buf dump;

	if (text) {
		seq_buf_init(&dump, text, DUMP_SIZE);
		dump_device(rdev, &dump);
		dev_coredumpv(rdev->dev, text, strlen(seq_buf_str(&dump)), GFP_KERNEL);
	}
	memalloc_noio_restore(flags);
}
