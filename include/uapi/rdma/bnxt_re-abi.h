/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface between bnxt_re and rdma-core's provider of the same name.
 * Every name and layout here is fixed by released providers.
 */
#ifndef __BNXT_RE_UVERBS_ABI_H__
#define __BNXT_RE_UVERBS_ABI_H__

#include <linux/types.h>
#include <rdma/ib_user_ioctl_cmds.h>

#define BNXT_RE_ABI_VERSION	1

/* Contexts */

enum {
	/* The provider can do without rounding ring depths to a power of two. */
	BNXT_RE_COMP_MASK_REQ_UCNTX_POW2_SUPPORT = 0x01,
	BNXT_RE_COMP_MASK_REQ_UCNTX_VAR_WQE_SUPPORT = 0x02,
};

struct bnxt_re_uctx_req {
	__aligned_u64 comp_mask;
};

enum {
	BNXT_RE_UCNTX_CMASK_HAVE_CCTX = 0x01,
	BNXT_RE_UCNTX_CMASK_HAVE_MODE = 0x02,
	BNXT_RE_UCNTX_CMASK_WC_DPI_ENABLED = 0x04,
	BNXT_RE_UCNTX_CMASK_DBR_PACING_ENABLED = 0x08,
	BNXT_RE_UCNTX_CMASK_POW2_DISABLED = 0x10,
	BNXT_RE_UCNTX_CMASK_MSN_TABLE_ENABLED = 0x40,
	BNXT_RE_UCNTX_CMASK_QP_RATE_LIMIT_ENABLED = 0x80,
	BNXT_RE_UCNTX_CMASK_TOGGLE_MEM_UOBJ_SUPPORT = 0x400000,
};

#define BNXT_RE_CHIP_ID0_CHIP_NUM_SFT	0
#define BNXT_RE_CHIP_ID0_CHIP_REV_SFT	16
#define BNXT_RE_CHIP_ID0_CHIP_MET_SFT	24

enum bnxt_re_wqe_mode {
	BNXT_QPLIB_WQE_MODE_STATIC,
	BNXT_QPLIB_WQE_MODE_VARIABLE,
	BNXT_QPLIB_WQE_MODE_INVALID,
};

struct bnxt_re_uctx_resp {
	__u32 dev_id;
	__u32 max_qp;
	__u32 pg_size;
	__u32 cqe_sz;
	__u32 max_cqd;
	__u32 rsvd;
	__aligned_u64 comp_mask;
	__u32 chip_id0;
	__u32 chip_id1;
	__u32 mode;
	__u32 rsvd1;
};

/* The page at mmap offset 0, which returns the ID of each new address handle */
enum bnxt_re_shpg_offt {
	BNXT_RE_BEG_RESV_OFFT = 0x00,
	BNXT_RE_AVID_OFFT = 0x10,
	BNXT_RE_AVID_SIZE = 0x04,
	BNXT_RE_END_RESV_OFFT = 0xff0,
};

/* Device queries */

struct bnxt_re_packet_pacing_caps {
	__u32 qp_rate_limit_min;	/* kbit/s */
	__u32 qp_rate_limit_max;
	__u32 supported_qpts;		/* one bit for each QP type */
	__u32 reserved;
};

struct bnxt_re_query_device_ex_resp {
	struct bnxt_re_packet_pacing_caps packet_pacing_caps;
};

/* Protection domains. The core's reply, which comes first, is 4 bytes long. */

struct bnxt_re_pd_resp {
	__u32 pdid;
	__u32 dpi;
	__u64 dbr;			/* mmap offset of the doorbell page */
} __attribute__((packed, aligned(4)));

/* Completion queues */

enum bnxt_re_req_cq_mask {
	BNXT_RE_CQ_FIXED_NUM_CQE_ENABLE = 0x1,
};

struct bnxt_re_cq_req {
	__aligned_u64 cq_va;
	__aligned_u64 cq_handle;
	__aligned_u64 comp_mask;	/* read only beside a buffer attribute */
};

enum bnxt_re_resp_cq_mask {
	BNXT_RE_CQ_TOGGLE_PAGE_SUPPORT = 0x1,
};

struct bnxt_re_cq_resp {
	__u32 cqid;
	__u32 tail;
	__u32 phase;
	__u32 rsvd;
	__aligned_u64 comp_mask;
};

struct bnxt_re_resize_cq_req {
	__aligned_u64 cq_va;
};

/* Queue pairs */

enum bnxt_re_qp_mask {
	BNXT_RE_QP_REQ_MASK_FIXED_QUE_ATTR = 0x1,
};

struct bnxt_re_qp_req {
	__aligned_u64 qpsva;
	__aligned_u64 qprva;
	__aligned_u64 qp_handle;
	__aligned_u64 comp_mask;	/* read only beside a buffer or DBR attribute */
	__u32 sq_slots;			/* read only with variable-size WQEs */
	__u32 sq_npsn;
};

enum bnxt_re_create_qp_attrs {
	BNXT_RE_CREATE_QP_ATTR_DBR_HANDLE = UVERBS_ATTR_UHW_OUT + 1,
};

struct bnxt_re_qp_resp {
	__u32 qpid;
	__u32 rsvd;
};

/* Shared receive queues */

struct bnxt_re_srq_req {
	__aligned_u64 srqva;
	__aligned_u64 srq_handle;
};

enum bnxt_re_srq_mask {
	BNXT_RE_SRQ_TOGGLE_PAGE_SUPPORT = 0x1,
};

struct bnxt_re_srq_resp {
	__u32 srqid;
	__u32 rsvd;
	__aligned_u64 comp_mask;
};

/* The driver's own ioctl objects */

enum bnxt_re_objects {
	BNXT_RE_OBJECT_ALLOC_PAGE = (1U << UVERBS_ID_NS_SHIFT),
	BNXT_RE_OBJECT_NOTIFY_DRV,
	BNXT_RE_OBJECT_GET_TOGGLE_MEM,
	BNXT_RE_OBJECT_DBR,
	BNXT_RE_OBJECT_DEFAULT_DBR,
};

/* ALLOC_PAGE: a write-combining doorbell page, or one of the two pacing pages */

enum bnxt_re_alloc_page_type {
	BNXT_RE_ALLOC_WC_PAGE,
	BNXT_RE_ALLOC_DBR_BAR_PAGE,
	BNXT_RE_ALLOC_DBR_PAGE,
};

enum bnxt_re_alloc_page_methods {
	BNXT_RE_METHOD_ALLOC_PAGE = (1U << UVERBS_ID_NS_SHIFT),
	BNXT_RE_METHOD_DESTROY_PAGE,
};

enum bnxt_re_var_alloc_page_attrs {
	BNXT_RE_ALLOC_PAGE_HANDLE = (1U << UVERBS_ID_NS_SHIFT),
	BNXT_RE_ALLOC_PAGE_TYPE,
	BNXT_RE_ALLOC_PAGE_DPI,
	BNXT_RE_ALLOC_PAGE_MMAP_OFFSET,
	BNXT_RE_ALLOC_PAGE_MMAP_LENGTH,
};

enum bnxt_re_alloc_page_attrs {
	BNXT_RE_DESTROY_PAGE_HANDLE = (1U << UVERBS_ID_NS_SHIFT),
};

/* NOTIFY_DRV: the provider found the doorbell FIFO above the alarm level */

enum bnxt_re_notify_drv_methods {
	BNXT_RE_METHOD_NOTIFY_DRV = (1U << UVERBS_ID_NS_SHIFT),
};

/* GET_TOGGLE_MEM: the page in which a CQ's or SRQ's toggle is published */

enum bnxt_re_get_toggle_mem_type {
	BNXT_RE_CQ_TOGGLE_MEM,
	BNXT_RE_SRQ_TOGGLE_MEM,
};

enum bnxt_re_toggle_mem_methods {
	BNXT_RE_METHOD_GET_TOGGLE_MEM = (1U << UVERBS_ID_NS_SHIFT),
	BNXT_RE_METHOD_RELEASE_TOGGLE_MEM,
};

enum bnxt_re_var_toggle_mem_attrs {
	BNXT_RE_TOGGLE_MEM_HANDLE = (1U << UVERBS_ID_NS_SHIFT),
	BNXT_RE_TOGGLE_MEM_TYPE,
	BNXT_RE_TOGGLE_MEM_RES_ID,
	BNXT_RE_TOGGLE_MEM_MMAP_PAGE,
	BNXT_RE_TOGGLE_MEM_MMAP_OFFSET,
	BNXT_RE_TOGGLE_MEM_MMAP_LENGTH,
	BNXT_RE_TOGGLE_MEM_CQ_HANDLE,
	BNXT_RE_TOGGLE_MEM_SRQ_HANDLE,
};

enum bnxt_re_toggle_mem_attrs {
	BNXT_RE_RELEASE_TOGGLE_MEM_HANDLE = (1U << UVERBS_ID_NS_SHIFT),
};

/* DBR and DEFAULT_DBR: further doorbell pages, and the context's own */

struct bnxt_re_db_region {
	__u32 dpi;
	__u32 reserved;
	__aligned_u64 reserved2;
};

enum bnxt_re_obj_dpi_methods {
	BNXT_RE_METHOD_DBR_ALLOC = (1U << UVERBS_ID_NS_SHIFT),
	BNXT_RE_METHOD_DBR_FREE,
	BNXT_RE_METHOD_GET_DEFAULT_DBR,
};

enum bnxt_re_obj_dbr_alloc_attrs {
	BNXT_RE_ALLOC_DBR_HANDLE = (1U << UVERBS_ID_NS_SHIFT),
	BNXT_RE_ALLOC_DBR_ATTR,
	BNXT_RE_ALLOC_DBR_OFFSET,
};

enum bnxt_re_obj_dbr_free_attrs {
	BNXT_RE_FREE_DBR_HANDLE = (1U << UVERBS_ID_NS_SHIFT),
};

enum bnxt_re_obj_default_dbr_attrs {
	BNXT_RE_DEFAULT_DBR_ATTR = (1U << UVERBS_ID_NS_SHIFT),
};

#endif
