/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The commands that carry data of the driver's own */
#ifndef LIBBNXT_RE_ABI_H
#define LIBBNXT_RE_ABI_H

#include <infiniband/cmd_ioctl.h>
#include <infiniband/driver.h>
#include <infiniband/kern-abi.h>
#include <kernel-abi/bnxt_re-abi.h>
#include <rdma/bnxt_re-abi.h>

DECLARE_DRV_CMD(context_cmd, IB_USER_VERBS_CMD_GET_CONTEXT, bnxt_re_uctx_req, bnxt_re_uctx_resp);
DECLARE_DRV_CMD(device_cmd, IB_USER_VERBS_EX_CMD_QUERY_DEVICE, empty, bnxt_re_query_device_ex_resp);
DECLARE_DRV_CMD(pd_cmd, IB_USER_VERBS_CMD_ALLOC_PD, empty, bnxt_re_pd_resp);
DECLARE_DRV_CMD(cq_cmd, IB_USER_VERBS_CMD_CREATE_CQ, bnxt_re_cq_req, bnxt_re_cq_resp);
DECLARE_DRV_CMD(resize_cmd, IB_USER_VERBS_CMD_RESIZE_CQ, bnxt_re_resize_cq_req, empty);
DECLARE_DRV_CMD(srq_cmd, IB_USER_VERBS_CMD_CREATE_SRQ, bnxt_re_srq_req, bnxt_re_srq_resp);
DECLARE_DRV_CMD(qp_cmd, IB_USER_VERBS_CMD_CREATE_QP, bnxt_re_qp_req, bnxt_re_qp_resp);

#ifndef HAVE_CONTEXT_FDS
#define ibv_cmd_get_context(context, cmd, cmd_size, fds, ...) \
	ibv_cmd_get_context(context, cmd, cmd_size, __VA_ARGS__)
#endif

#ifndef HAVE_DMABUF_ATTRS
#define ibv_cmd_reg_dmabuf_mr(pd, offset, length, iova, fd, access, mr, ...) \
	ibv_cmd_reg_dmabuf_mr(pd, offset, length, iova, fd, access, mr)
#endif

#endif
