/* SPDX-License-Identifier: GPL-2.0 */
/* The newest IB core's helpers and operations, on an older one */
#ifndef BNXT_RE_COMPAT_VERBS_H
#define BNXT_RE_COMPAT_VERBS_H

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

/* A core without these helpers refuses the attributes, so none is ever found. The IDs are ABI. */
#ifndef HAVE_UMEM_ATTRS
#define UVERBS_ATTR_CREATE_CQ_BUFFER_VA		8
#define UVERBS_ATTR_CREATE_CQ_BUFFER_FD		10
#define UVERBS_ATTR_CREATE_CQ_BUF_UMEM		12
#define UVERBS_ATTR_CREATE_QP_RQ_BUF_UMEM	16
#define UVERBS_ATTR_CREATE_QP_SQ_BUF_UMEM	17

#define ib_umem_get_va				ib_umem_get
#define ib_umem_get_cq_buf_or_va(ibdev, attrs, ...)	ib_umem_get(ibdev, __VA_ARGS__)
#define ib_umem_get_attr_or_va(ibdev, attrs, id, ...)	ib_umem_get(ibdev, __VA_ARGS__)
#endif

#ifndef HAVE_RESTRACK_DETAILS
#define rdma_restrack_count(ibdev, type, details)	rdma_restrack_count(ibdev, type)
#endif

/* Nothing looks at a device's namespace before it is registered. */
#ifndef ib_alloc_device_with_net
#define ib_alloc_device_with_net(type, member, net) ({			\
	struct type *__dev = ib_alloc_device(type, member);		\
									\
	if (__dev)							\
		write_pnet(&__dev->member.coredev.rdma_net, net);	\
	__dev;								\
})
#endif
#define rdma_dev_net(ibdev)	read_pnet(&(ibdev)->coredev.rdma_net)

/* The operations of the driver's that are the same in every kernel */
#define BNXT_RE_STEADY_OPS(OP) \
	OP(owner) OP(driver_id) OP(uverbs_abi_ver) OP(device_group) \
	OP(query_device) OP(modify_device) OP(get_dev_fw_str) OP(query_port) \
	OP(get_port_immutable) OP(get_link_layer) OP(query_pkey) OP(add_gid) OP(del_gid) \
	OP(size_ib_ucontext) OP(alloc_ucontext) OP(disassociate_ucontext) OP(dealloc_ucontext) \
	OP(mmap) OP(mmap_free) OP(size_ib_pd) OP(alloc_pd) OP(dealloc_pd) \
	OP(size_ib_ah) OP(create_ah) OP(create_user_ah) OP(query_ah) OP(destroy_ah) \
	OP(get_dma_mr) OP(alloc_mr) OP(map_mr_sg) OP(rereg_user_mr) OP(dereg_mr) \
	OP(size_ib_mw) OP(alloc_mw) OP(dealloc_mw) OP(get_netdev) \
	OP(size_ib_cq) OP(poll_cq) OP(req_notify_cq) OP(destroy_cq) \
	OP(size_ib_srq) OP(create_srq) OP(modify_srq) OP(query_srq) OP(post_srq_recv) \
	OP(destroy_srq) OP(size_ib_qp) OP(create_qp) OP(modify_qp) OP(query_qp) OP(post_send) \
	OP(post_recv) OP(destroy_qp) OP(create_flow) OP(destroy_flow) \
	OP(alloc_hw_device_stats) OP(alloc_hw_port_stats) OP(get_hw_stats) OP(process_mad) \
	OP(counter_alloc_stats) OP(counter_update_stats) OP(counter_dealloc) \
	OP(fill_res_qp_entry) OP(fill_res_cq_entry) OP(fill_res_srq_entry) OP(fill_res_mr_entry) \
	OP(fill_res_qp_entry_raw) OP(fill_res_cq_entry_raw) OP(fill_res_srq_entry_raw) \
	OP(fill_res_mr_entry_raw)

#define BNXT_RE_DECLARE_OP(name)	typeof(((struct ib_device_ops *)0)->name) name;

struct ib_dmah;

/* The driver fills in this, and ops.c turns it into the kernel's own struct ib_device_ops. */
struct bnxt_re_newest_ops {
	BNXT_RE_STEADY_OPS(BNXT_RE_DECLARE_OP)
	bool uverbs_robust_udata;
	struct ib_mr *(*reg_user_mr)(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				     struct ib_dmah *dmah, struct ib_udata *udata);
	struct ib_mr *(*reg_user_mr_dmabuf)(struct ib_pd *pd, u64 offset, u64 length, u64 iova,
					    int fd, int access, struct ib_dmah *dmah,
					    struct uverbs_attr_bundle *attrs);
	int (*create_cq)(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			 struct uverbs_attr_bundle *attrs);
	int (*create_user_cq)(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			      struct uverbs_attr_bundle *attrs);
	int (*resize_user_cq)(struct ib_cq *cq, unsigned int cqes, struct ib_udata *udata);
	int (*pre_destroy_cq)(struct ib_cq *cq);
	size_t size_rdma_counter;
	void (*counter_init)(struct rdma_counter *counter);
	int (*counter_bind_qp)(struct rdma_counter *counter, struct ib_qp *qp, u32 port);
	int (*counter_unbind_qp)(struct ib_qp *qp, u32 port);
};

void bnxt_re_compat_set_ops(struct ib_device *ibdev, const struct bnxt_re_newest_ops *newest);

#define ib_device_ops				bnxt_re_newest_ops
#define ib_set_device_ops(ibdev, ops)		bnxt_re_compat_set_ops(ibdev, ops)

#ifdef HAVE_CORE_PORT_EVENTS
static inline int bnxt_re_compat_port_events_init(void) { return 0; }
static inline void bnxt_re_compat_port_events_exit(void) {}
#else
int bnxt_re_compat_port_events_init(void);
void bnxt_re_compat_port_events_exit(void);
int bnxt_re_compat_register_device(struct ib_device *ibdev, const char *name, struct device *dma);
void bnxt_re_compat_unregister_device(struct ib_device *ibdev);

#define ib_register_device(...)			bnxt_re_compat_register_device(__VA_ARGS__)
#define ib_unregister_device(ibdev)		bnxt_re_compat_unregister_device(ibdev)
#endif

#endif
