/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between kernels. The driver is written for the newest, and
 * this file fills in for older ones. The top-level Kbuild sets HAVE_*.
 *
 * The patch series has none of it. There, what this file defines for the newest
 * kernel is put in its place, and a line that names "compat" is left out.
 */
#ifndef BNXT_RE_COMPAT_H
#define BNXT_RE_COMPAT_H

#include <linux/auxiliary_bus.h>
#include <linux/bnxt/hsi.h>
#include <linux/bnxt/ulp.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#ifndef HAVE_UDATA_HELPERS
static inline int bnxt_re_udata_in(struct ib_udata *udata, void *req, size_t size, size_t least)
{
	int err;

	if (udata->inlen < least)
		return -EINVAL;
	err = copy_struct_from_user(req, size, udata->inbuf, udata->inlen);
	return err == -E2BIG ? -EOPNOTSUPP : err;
}

static inline int bnxt_re_udata_out(struct ib_udata *udata, const void *resp, size_t size)
{
	size = min(size, udata->outlen);
	if (size && copy_to_user(udata->outbuf, resp, size))
		return -EFAULT;
	return clear_user(udata->outbuf + size, udata->outlen - size) ? -EFAULT : 0;
}

#define ib_copy_validate_udata_in(udata, req, last) ({			\
	typeof(req) *__req = &(req);					\
	bnxt_re_udata_in(udata, __req, sizeof(*__req),			\
			 offsetofend(typeof(*__req), last));		\
})
#define ib_respond_udata(udata, resp) bnxt_re_udata_out(udata, &(resp), sizeof(resp))

static inline int ib_is_udata_in_empty(struct ib_udata *udata)
{
	int zero = udata && udata->inlen ? check_zeroed_user(udata->inbuf, udata->inlen) : 1;

	if (zero < 0)
		return zero;
	return zero ? 0 : -EOPNOTSUPP;
}

static inline int ib_respond_empty_udata(struct ib_udata *udata)
{
	return udata && udata->outlen && clear_user(udata->outbuf, udata->outlen) ? -EFAULT : 0;
}

static inline int ib_no_udata_io(struct ib_udata *udata)
{
	return ib_is_udata_in_empty(udata) ?: ib_respond_empty_udata(udata);
}
#endif

#ifdef HAVE_UMEM_ATTRS
static inline bool bnxt_re_has_cq_buffer(const struct uverbs_attr_bundle *attrs)
{
	return uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUF_UMEM) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUFFER_VA) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_CQ_BUFFER_FD);
}

static inline bool bnxt_re_has_qp_buffer(const struct uverbs_attr_bundle *attrs)
{
	return uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_QP_SQ_BUF_UMEM) ||
	       uverbs_attr_is_valid(attrs, UVERBS_ATTR_CREATE_QP_RQ_BUF_UMEM);
}
#else
#define UVERBS_ATTR_CREATE_QP_SQ_BUF_UMEM	0
#define UVERBS_ATTR_CREATE_QP_RQ_BUF_UMEM	0
#define ib_umem_get_va				ib_umem_get

static inline struct ib_umem *
ib_umem_get_attr_or_va(struct ib_device *ibdev, const struct uverbs_attr_bundle *attrs,
		       u16 attr, u64 va, size_t size, int access)
{
	return ib_umem_get(ibdev, va, size, access);
}

static inline struct ib_umem *
ib_umem_get_cq_buf_or_va(struct ib_device *ibdev, const struct uverbs_attr_bundle *attrs,
			 u64 va, size_t size, int access)
{
	return ib_umem_get(ibdev, va, size, access);
}

static inline bool bnxt_re_has_cq_buffer(const struct uverbs_attr_bundle *attrs)
{
	return false;
}

static inline bool bnxt_re_has_qp_buffer(const struct uverbs_attr_bundle *attrs)
{
	return false;
}
#endif

#ifdef HAVE_ROBUST_UDATA
#define BNXT_RE_ROBUST_UDATA			.uverbs_robust_udata = true,
#else
#define BNXT_RE_ROBUST_UDATA
#endif

/* Always NULL: the driver offers no way to make a DMA handle. */
#ifdef HAVE_DMA_HANDLES
#define BNXT_RE_DMAH_AND(next)			struct ib_dmah *dmah, next
#else
#define BNXT_RE_DMAH_AND(next)			next
#endif

#ifdef HAVE_RESIZE_USER_CQ
#define BNXT_RE_CQE_COUNT			unsigned int
#else
#define BNXT_RE_CQE_COUNT			int
#define resize_user_cq				resize_cq
#endif

#ifdef HAVE_CREATE_USER_CQ
#define BNXT_RE_CREATE_USER_CQ(fn)		.create_user_cq = fn,
#else
#define BNXT_RE_CREATE_USER_CQ(fn)
#endif

#ifdef HAVE_PRE_DESTROY_CQ
#define BNXT_RE_PRE_DESTROY_CQ(fn)		.pre_destroy_cq = fn,
#define bnxt_re_compat_cancel_poll(...)		do {} while (0)
#else
#define BNXT_RE_PRE_DESTROY_CQ(fn)

/* The core has stopped its polling too soon: a notification may have started it again since. */
static inline void bnxt_re_compat_cancel_poll(struct ib_cq *ibcq)
{
	if (ibcq->poll_ctx == IB_POLL_WORKQUEUE || ibcq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE)
		cancel_work_sync(&ibcq->work);
}
#endif

#ifdef HAVE_CORE_PORT_EVENTS
#define bnxt_re_compat_exit()			do {} while (0)
#else
int bnxt_re_compat_register(struct auxiliary_driver *driver);
void bnxt_re_compat_exit(void);
#undef auxiliary_driver_register
#define auxiliary_driver_register		bnxt_re_compat_register
#endif

/* A bnxt_en that doesn't pass firmware's events on has to be asked. */
#ifdef HAVE_ULP_EVENTS
#define BNXT_RE_ULP_EVENTS(fn)			.ulp_async_notifier = fn,
#define bnxt_re_compat_poll_dcb(...)		do {} while (0)
#else
#define BNXT_RE_ULP_EVENTS(fn)
#define bnxt_re_compat_poll_dcb(wq, work)	queue_delayed_work(wq, work, 30 * HZ)
#define bnxt_register_async_events(...)		do {} while (0)
#endif

#ifdef HAVE_ULP_RESET_HINT
#define BNXT_RE_IRQ_STOP(fn)			fn
#else
#define BNXT_RE_IRQ_STOP(fn)			fn##_unhinted
#endif

#define BNXT_RE_COMPAT_CALLBACKS(event, irq_stop)			\
	static void * const event##_used __maybe_unused = event;	\
	static void __maybe_unused irq_stop##_unhinted(void *handle) { irq_stop(handle, false); }

/* Whether this kernel's stock driver has renamed its counters */
#define BNXT_RE_COMPAT_LATER_NAMES		__is_defined(HAVE_LATER_COUNTER_NAMES)

#ifndef BNXT_EN_FLAG_ROCE_VF_RES_MGMT
#define BNXT_EN_FLAG_ROCE_VF_RES_MGMT		0
#endif

/* A bnxt_en that doesn't know of mirroring reserves nothing for it. */
#ifdef HAVE_ROCE_MIRROR
static inline bool bnxt_re_can_mirror(const struct hwrm_func_qcaps_output *caps)
{
	return le32_to_cpu(caps->flags_ext3) & FUNC_QCAPS_RESP_FLAGS_EXT3_MIRROR_ON_ROCE_SUPPORTED;
}

static inline u16 bnxt_re_mirror_vnic(const struct hwrm_func_qcfg_output *cfg)
{
	return le16_to_cpu(cfg->mirror_vnic_id);
}

static inline void bnxt_re_name_vnic(struct hwrm_vnic_alloc_input *req, u16 vnic)
{
	req->flags |= cpu_to_le32(VNIC_ALLOC_REQ_FLAGS_VNIC_ID_VALID);
	req->vnic_id = cpu_to_le16(vnic);
}

static inline void bnxt_re_aim_vnic(struct hwrm_vnic_cfg_input *req, u32 qpn)
{
	req->enables |= cpu_to_le32(VNIC_CFG_REQ_ENABLES_QP_ID);
	req->qp_id = cpu_to_le32(qpn);
}
#else
static inline bool bnxt_re_can_mirror(const struct hwrm_func_qcaps_output *caps)
{
	return false;
}

static inline u16 bnxt_re_mirror_vnic(const struct hwrm_func_qcfg_output *cfg)
{
	return 0;
}

static inline void bnxt_re_name_vnic(struct hwrm_vnic_alloc_input *req, u16 vnic) {}
static inline void bnxt_re_aim_vnic(struct hwrm_vnic_cfg_input *req, u32 qpn) {}
#endif

#endif
