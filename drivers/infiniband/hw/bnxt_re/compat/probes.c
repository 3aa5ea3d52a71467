// SPDX-License-Identifier: GPL-2.0
/*
 * scripts/probe-kernel compiles this file once for each PROBE_*. If that works, the driver is
 * built with the HAVE_* of the same name. Distributions take backports, so versions say little.
 */
#ifdef PROBE_FOR_EN
#include <linux/netdevice.h>
#include <linux/bnxt/ulp.h>
#else
#include <rdma/ib_umem.h>
#include <rdma/uverbs_ioctl.h>
#endif

#define MEMBER(type, name)	(((struct type *)0)->name)
#define OP(name)		MEMBER(ib_device_ops, name)
#define EXISTS(thing)		static_assert(sizeof(thing))
#define HAS_TYPE(thing, type)	static_assert(__same_type(thing, type))

/* If these two fail, the compiler or the headers are broken, and no other result counts. */
#if defined(PROBE_HEADERS) || defined(PROBE_EN_HEADERS)
EXISTS(struct net_device);
#endif

#ifdef PROBE_DISABLE_WORK
EXISTS(&disable_delayed_work_sync);
#endif

#ifdef PROBE_PERCPU_BH_WORK
static_assert(__WQ_BH_ALLOWS & WQ_PERCPU);
#endif

#ifdef PROBE_UDATA_HELPERS
EXISTS(&ib_no_udata_io);
#endif

#ifdef PROBE_UMEM_ATTRS
EXISTS(&ib_umem_get_cq_buf_or_va);
#endif

#ifdef PROBE_ROBUST_UDATA
/* It is a bit field. */
EXISTS(!OP(uverbs_robust_udata));
#endif

#ifdef PROBE_CORE_PORT_EVENTS
EXISTS(OP(report_port_event));
#endif

#ifdef PROBE_CREATE_USER_CQ
EXISTS(OP(create_user_cq));
#endif

#ifdef PROBE_RESIZE_USER_CQ
EXISTS(OP(resize_user_cq));
#endif

#ifdef PROBE_PRE_DESTROY_CQ
EXISTS(OP(pre_destroy_cq));
#endif

#ifdef PROBE_RESTRACK_DETAILS
EXISTS(rdma_restrack_count(NULL, RDMA_RESTRACK_QP, false));
#endif

/* The operations that bind a counter got their port argument along with this. */
#ifdef PROBE_COUNTER_INIT
EXISTS(OP(counter_init));
#endif

#ifdef PROBE_DMA_HANDLES
EXISTS(struct ib_dmah);
#endif

#ifdef PROBE_CQ_TAKES_UDATA
HAS_TYPE(*OP(create_cq), int (struct ib_cq *, const struct ib_cq_init_attr *, struct ib_udata *));
#endif

#ifdef PROBE_DMABUF_TAKES_UDATA
HAS_TYPE(*OP(reg_user_mr_dmabuf),
	 struct ib_mr *(struct ib_pd *, u64, u64, u64, int, int, struct ib_udata *));
#endif

#ifdef PROBE_EN_EVENTS
EXISTS(MEMBER(bnxt_ulp_ops, ulp_async_notifier));
#endif

#ifdef PROBE_EN_RESET_HINT
HAS_TYPE(*MEMBER(bnxt_ulp_ops, ulp_irq_stop), void (void *, bool));
#endif

/* bnxt_en got a lock of its own when it stopped suspending its client under RTNL. */
#ifdef PROBE_EN_LOCK
EXISTS(MEMBER(bnxt_en_dev, en_dev_lock));
#endif
