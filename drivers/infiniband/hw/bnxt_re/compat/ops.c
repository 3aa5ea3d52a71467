// SPDX-License-Identifier: GPL-2.0
/* The driver's IB operations, in the shapes that this kernel's core calls */
#include "hw_counters/table.h"
#include "ib_verbs/cq.h"
#include "ib_verbs/mr.h"

#undef ib_device_ops

#ifdef HAVE_DMA_HANDLES
#define compat_reg_user_mr	bnxt_re_reg_user_mr
#define compat_reg_dmabuf_mr	bnxt_re_reg_dmabuf_mr
#else
static struct ib_mr *compat_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova,
					int access, struct ib_udata *udata)
{
	return bnxt_re_reg_user_mr(ibpd, start, length, iova, access, NULL, udata);
}

#ifdef HAVE_DMABUF_TAKES_UDATA
static struct ib_mr *compat_reg_dmabuf_mr(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova,
					  int fd, int access, struct ib_udata *udata)
{
	return bnxt_re_reg_dmabuf_mr(ibpd, offset, length, iova, fd, access, NULL,
				     container_of(udata, struct uverbs_attr_bundle, driver_udata));
}
#else
static struct ib_mr *compat_reg_dmabuf_mr(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova,
					  int fd, int access, struct uverbs_attr_bundle *attrs)
{
	return bnxt_re_reg_dmabuf_mr(ibpd, offset, length, iova, fd, access, NULL, attrs);
}
#endif
#endif

#ifdef HAVE_CQ_TAKES_UDATA
static int compat_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			    struct ib_udata *udata)
{
	if (!udata)
		return bnxt_re_create_cq(ibcq, attr, NULL);
	return bnxt_re_create_cq(ibcq, attr,
				 container_of(udata, struct uverbs_attr_bundle, driver_udata));
}
#else
#define compat_create_cq	bnxt_re_create_cq
#endif

#ifndef HAVE_RESIZE_USER_CQ
static int compat_resize_cq(struct ib_cq *ibcq, int cqes, struct ib_udata *udata)
{
	return bnxt_re_resize_cq(ibcq, cqes, udata);
}
#endif

#ifndef HAVE_PRE_DESTROY_CQ
/* The core has stopped its polling too soon: a notification may have started it again since. */
static int compat_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	if (ibcq->poll_ctx == IB_POLL_WORKQUEUE || ibcq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE) {
		bnxt_re_pre_destroy_cq(ibcq);
		cancel_work_sync(&ibcq->work);
	}
	return bnxt_re_destroy_cq(ibcq, udata);
}
#endif

static void set_changing_ops(struct ib_device_ops *ops, const struct bnxt_re_newest_ops *newest)
{
	ops->reg_user_mr = compat_reg_user_mr;
	ops->reg_user_mr_dmabuf = compat_reg_dmabuf_mr;
	ops->create_cq = compat_create_cq;
#ifdef HAVE_ROBUST_UDATA
	ops->uverbs_robust_udata = newest->uverbs_robust_udata;
#endif
#ifdef HAVE_CREATE_USER_CQ
	ops->create_user_cq = newest->create_user_cq;
#endif
#ifdef HAVE_RESIZE_USER_CQ
	ops->resize_user_cq = newest->resize_user_cq;
#else
	ops->resize_cq = compat_resize_cq;
#endif
#ifdef HAVE_PRE_DESTROY_CQ
	ops->pre_destroy_cq = newest->pre_destroy_cq;
#else
	ops->destroy_cq = compat_destroy_cq;
#endif
}

#ifdef HAVE_COUNTER_INIT
static void set_counter_ops(struct ib_device_ops *ops, const struct bnxt_re_newest_ops *newest)
{
	ops->size_rdma_counter = newest->size_rdma_counter;
	ops->counter_init = newest->counter_init;
	ops->counter_bind_qp = newest->counter_bind_qp;
	ops->counter_unbind_qp = newest->counter_unbind_qp;
}
#else
static const struct bnxt_re_newest_ops *newest_counter_ops;

static int compat_counter_bind_qp(struct rdma_counter *counter, struct ib_qp *ibqp)
{
	return newest_counter_ops->counter_bind_qp(counter, ibqp, BNXT_RE_PORT);
}

static int compat_counter_unbind_qp(struct ib_qp *ibqp)
{
	return newest_counter_ops->counter_unbind_qp(ibqp, BNXT_RE_PORT);
}

/* The core clears a new counter, which is all that the driver's counter_init does. */
static void set_counter_ops(struct ib_device_ops *ops, const struct bnxt_re_newest_ops *newest)
{
	newest_counter_ops = newest;
	ops->counter_bind_qp = compat_counter_bind_qp;
	ops->counter_unbind_qp = compat_counter_unbind_qp;
}
#endif

static struct rdma_hw_stats *(*alloc_with_later_names)(struct ib_device *ibdev, u32 port);

static void set_shown(struct rdma_hw_stats *stats, const char *name, bool shown)
{
	for (int i = 0; i < stats->num_counters; i++)
		if (stats->descs[i].name == name)
			__assign_bit(i, stats->is_disabled, !shown);
}

/* Netlink spells each counter as this kernel's stock driver does. */
static struct rdma_hw_stats *alloc_with_earlier_names(struct ib_device *ibdev, u32 port)
{
	const struct bnxt_re_counter_table *table = &bnxt_re_counter_tables[BNXT_RE_PORT_DIR];
	struct rdma_hw_stats *stats = alloc_with_later_names(ibdev, port);

	for (u32 row = 0; stats && row < table->count; row++) {
		set_shown(stats, table->rows[row].name[BNXT_RE_LATER_NAME], false);
		set_shown(stats, table->rows[row].name[BNXT_RE_NAME], true);
	}
	return stats;
}

#define COPY_OP(name)	ops.name = newest->name;

void bnxt_re_compat_set_ops(struct ib_device *ibdev, const struct bnxt_re_newest_ops *newest)
{
	struct ib_device_ops ops = {};

	BNXT_RE_STEADY_OPS(COPY_OP)
	/* The operations that differ between kernels are all in two of the driver's tables. */
	if (newest->create_cq)
		set_changing_ops(&ops, newest);
	if (newest->counter_bind_qp)
		set_counter_ops(&ops, newest);
	if (newest->alloc_hw_port_stats && BNXT_RE_BEFORE_6_18) {
		alloc_with_later_names = newest->alloc_hw_port_stats;
		ops.alloc_hw_port_stats = alloc_with_earlier_names;
	}
	(ib_set_device_ops)(ibdev, &ops);
}
