/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's names for what libibverbs has too, so that one source serves both clients. */
#ifndef BNXT_RE_TEST_USER_NAMES_H
#define BNXT_RE_TEST_USER_NAMES_H

#include <endian.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <infiniband/verbs.h>

#include "kselftest.h"

typedef __u8 u8;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define IN_KERNEL			0

#define min				MIN
#define max				MAX
#define cpu_to_be32			htobe32
#define be32_to_cpu			be32toh

#define ib_ah				ibv_ah
#define ib_cq				ibv_cq
#define ib_device_attr			ibv_device_attr
#define ib_event_type			ibv_event_type
#define ib_mr				ibv_mr
#define ib_mtu				ibv_mtu
#define ib_pd				ibv_pd
#define ib_qp				ibv_qp
#define ib_qp_attr			ibv_qp_attr
#define ib_qp_cap			ibv_qp_cap
#define ib_qp_init_attr			ibv_qp_init_attr
#define ib_qp_state			ibv_qp_state
#define ib_qp_type			ibv_qp_type
#define ib_recv_wr			ibv_recv_wr
#define ib_sge				ibv_sge
#define ib_srq				ibv_srq
#define ib_srq_attr			ibv_srq_attr
#define ib_wc				ibv_wc
#define ib_wc_opcode			ibv_wc_opcode
#define ib_wc_status			ibv_wc_status
#define ib_wr_opcode			ibv_wr_opcode
#define rdma_ah_attr			ibv_ah_attr

#define ib_event_msg			ibv_event_type_str
#define ib_modify_qp			ibv_modify_qp
#define ib_modify_srq			ibv_modify_srq
#define ib_poll_cq			ibv_poll_cq
#define ib_query_qp			ibv_query_qp
#define ib_query_srq			ibv_query_srq
#define ib_req_notify_cq		ibv_req_notify_cq
#define ib_wc_status_msg		ibv_wc_status_str

#define wc_imm(wc)			((wc)->imm_data)
#define wc_qpn(wc)			((wc)->qp_num)

#define IB_ACCESS_LOCAL_WRITE		IBV_ACCESS_LOCAL_WRITE
#define IB_ACCESS_REMOTE_ATOMIC		IBV_ACCESS_REMOTE_ATOMIC
#define IB_ACCESS_REMOTE_READ		IBV_ACCESS_REMOTE_READ
#define IB_ACCESS_REMOTE_WRITE		IBV_ACCESS_REMOTE_WRITE
#define IB_ATOMIC_NONE			IBV_ATOMIC_NONE
#define IB_CQ_NEXT_COMP			0
#define IB_CQ_SOLICITED			1
#define IB_DEVICE_MEM_WINDOW		IBV_DEVICE_MEM_WINDOW
#define IB_EVENT_CQ_ERR			IBV_EVENT_CQ_ERR
#define IB_EVENT_DEVICE_FATAL		IBV_EVENT_DEVICE_FATAL
#define IB_EVENT_PORT_ACTIVE		IBV_EVENT_PORT_ACTIVE
#define IB_EVENT_PORT_ERR		IBV_EVENT_PORT_ERR
#define IB_EVENT_QP_ACCESS_ERR		IBV_EVENT_QP_ACCESS_ERR
#define IB_EVENT_QP_FATAL		IBV_EVENT_QP_FATAL
#define IB_EVENT_QP_LAST_WQE_REACHED	IBV_EVENT_QP_LAST_WQE_REACHED
#define IB_EVENT_SRQ_LIMIT_REACHED	IBV_EVENT_SRQ_LIMIT_REACHED
#define IB_MTU_256			IBV_MTU_256
#define IB_MTU_512			IBV_MTU_512
#define IB_MTU_4096			IBV_MTU_4096
#define IB_QPS_ERR			IBV_QPS_ERR
#define IB_QPS_INIT			IBV_QPS_INIT
#define IB_QPS_RESET			IBV_QPS_RESET
#define IB_QPS_RTR			IBV_QPS_RTR
#define IB_QPS_RTS			IBV_QPS_RTS
#define IB_QPS_SQD			IBV_QPS_SQD
#define IB_QPT_RC			IBV_QPT_RC
#define IB_QPT_UC			IBV_QPT_UC
#define IB_QPT_UD			IBV_QPT_UD
#define IB_QP_ACCESS_FLAGS		IBV_QP_ACCESS_FLAGS
#define IB_QP_AV			IBV_QP_AV
#define IB_QP_CAP			IBV_QP_CAP
#define IB_QP_DEST_QPN			IBV_QP_DEST_QPN
#define IB_QP_MAX_DEST_RD_ATOMIC	IBV_QP_MAX_DEST_RD_ATOMIC
#define IB_QP_MAX_QP_RD_ATOMIC		IBV_QP_MAX_QP_RD_ATOMIC
#define IB_QP_MIN_RNR_TIMER		IBV_QP_MIN_RNR_TIMER
#define IB_QP_PATH_MTU			IBV_QP_PATH_MTU
#define IB_QP_PKEY_INDEX		IBV_QP_PKEY_INDEX
#define IB_QP_PORT			IBV_QP_PORT
#define IB_QP_QKEY			IBV_QP_QKEY
#define IB_QP_RETRY_CNT			IBV_QP_RETRY_CNT
#define IB_QP_RNR_RETRY			IBV_QP_RNR_RETRY
#define IB_QP_RQ_PSN			IBV_QP_RQ_PSN
#define IB_QP_SQ_PSN			IBV_QP_SQ_PSN
#define IB_QP_STATE			IBV_QP_STATE
#define IB_QP_TIMEOUT			IBV_QP_TIMEOUT
#define IB_SEND_FENCE			IBV_SEND_FENCE
#define IB_SEND_INLINE			IBV_SEND_INLINE
#define IB_SEND_SIGNALED		IBV_SEND_SIGNALED
#define IB_SEND_SOLICITED		IBV_SEND_SOLICITED
#define IB_SRQ_LIMIT			IBV_SRQ_LIMIT
#define IB_WC_COMP_SWAP			IBV_WC_COMP_SWAP
#define IB_WC_FETCH_ADD			IBV_WC_FETCH_ADD
#define IB_WC_GRH			IBV_WC_GRH
#define IB_WC_LOC_LEN_ERR		IBV_WC_LOC_LEN_ERR
#define IB_WC_LOC_PROT_ERR		IBV_WC_LOC_PROT_ERR
#define IB_WC_RDMA_READ			IBV_WC_RDMA_READ
#define IB_WC_RDMA_WRITE		IBV_WC_RDMA_WRITE
#define IB_WC_RECV			IBV_WC_RECV
#define IB_WC_RECV_RDMA_WITH_IMM	IBV_WC_RECV_RDMA_WITH_IMM
#define IB_WC_REM_ACCESS_ERR		IBV_WC_REM_ACCESS_ERR
#define IB_WC_REM_INV_REQ_ERR		IBV_WC_REM_INV_REQ_ERR
#define IB_WC_REM_OP_ERR		IBV_WC_REM_OP_ERR
#define IB_WC_RETRY_EXC_ERR		IBV_WC_RETRY_EXC_ERR
#define IB_WC_RNR_RETRY_EXC_ERR		IBV_WC_RNR_RETRY_EXC_ERR
#define IB_WC_SEND			IBV_WC_SEND
#define IB_WC_SUCCESS			IBV_WC_SUCCESS
#define IB_WC_WITH_IMM			IBV_WC_WITH_IMM
#define IB_WC_WR_FLUSH_ERR		IBV_WC_WR_FLUSH_ERR
#define IB_WR_ATOMIC_CMP_AND_SWP	IBV_WR_ATOMIC_CMP_AND_SWP
#define IB_WR_ATOMIC_FETCH_AND_ADD	IBV_WR_ATOMIC_FETCH_AND_ADD
#define IB_WR_RDMA_READ			IBV_WR_RDMA_READ
#define IB_WR_RDMA_WRITE		IBV_WR_RDMA_WRITE
#define IB_WR_RDMA_WRITE_WITH_IMM	IBV_WR_RDMA_WRITE_WITH_IMM
#define IB_WR_SEND			IBV_WR_SEND
#define IB_WR_SEND_WITH_IMM		IBV_WR_SEND_WITH_IMM

#endif
