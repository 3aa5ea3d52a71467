/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Completion queue entries */
#ifndef BNXT_RE_HSI_CQE_H
#define BNXT_RE_HSI_CQE_H

#include "regs.h"

/* A cut-off CQE is the last in the old ring of a CQ that has been resized. */
enum bnxt_re_cqe_type {
	BNXT_RE_CQE_SEND = 0x0,
	BNXT_RE_CQE_RECV_RC = 0x1,
	BNXT_RE_CQE_RECV_UD = 0x2,
	BNXT_RE_CQE_RECV_RAW = 0x3,
	BNXT_RE_CQE_TERMINAL = 0xe,
	BNXT_RE_CQE_CUTOFF = 0xf,
};

enum bnxt_re_send_status {
	BNXT_RE_SEND_OK,
	BNXT_RE_SEND_BAD_RESPONSE,
	BNXT_RE_SEND_LOCAL_LENGTH,
	BNXT_RE_SEND_LOCAL_QP_OP,
	BNXT_RE_SEND_LOCAL_PROT,
	BNXT_RE_SEND_MEM_MGMT,
	BNXT_RE_SEND_REMOTE_INVALID,
	BNXT_RE_SEND_REMOTE_ACCESS,
	BNXT_RE_SEND_REMOTE_OP,
	BNXT_RE_SEND_RNR_RETRIES,
	BNXT_RE_SEND_RETRIES,
	BNXT_RE_SEND_FLUSHED,
};

enum bnxt_re_recv_status {
	BNXT_RE_RECV_OK,
	BNXT_RE_RECV_LOCAL_ACCESS,
	BNXT_RE_RECV_LOCAL_LENGTH,
	BNXT_RE_RECV_LOCAL_PROT,
	BNXT_RE_RECV_LOCAL_QP_OP,
	BNXT_RE_RECV_MEM_MGMT,
	BNXT_RE_RECV_REMOTE_INVALID,	/* RC only */
	BNXT_RE_RECV_FLUSHED,
	BNXT_RE_RECV_HW_FLUSHED,
};

/* A terminal CQE is a failed QP's last. It has this for a queue index that it doesn't report. */
#define BNXT_RE_CQE_NO_INDEX		0xffff
/* The valid bits of a UD or raw receive's length */
#define BNXT_RE_CQE_LENGTH		GENMASK(13, 0)

struct bnxt_re_cqe {
	union {
		struct {		/* terminal CQEs too */
			__le64 qp;
			__le16 sq_index;
			__le16 rq_index;
		} send;
		struct {
			__le32 length;
			__le32 imm;	/* or the key that was invalidated */
			__le64 qp;	/* here for every kind of receive */
			__le64 mr;
		} rc;
		struct {
			__le16 length;
			__le16 vlan_tci;
			__le32 imm;
			__le64 qp;
			u8 smac[6];
			__le16 src_qp_lo;
		} ud;
		struct {
			__le16 length;
			__le16 flags;
#define BNXT_RE_RAW_PROTOCOL		GENMASK(9, 6)
#define  BNXT_RE_RAW_PROTOCOL_ROCE	5
			__le16 errors;
			__le16 cfa_code;
			__le64 qp;
			__le32 flags2;
#define BNXT_RE_RAW_IP_CSUM		BIT(0)
#define BNXT_RE_RAW_L4_CSUM		BIT(1)
#define BNXT_RE_RAW_HAS_VLAN		BIT(4)
#define BNXT_RE_RAW_IPV6		BIT(8)
			__le16 vlan_tci;
			__le16 vlan_tpid;
		} raw;
	};
	u8 type;
#define BNXT_RE_CQE_PHASE		BIT(0)
#define BNXT_RE_CQE_TYPE		GENMASK(4, 1)
#define BNXT_RE_CQE_RESIZE_TOGGLE	GENMASK(6, 5)
	u8 status;
	__le16 flags;
#define BNXT_RE_CQE_SRQ			BIT(0)
#define BNXT_RE_CQE_IMM			BIT(1)
#define BNXT_RE_CQE_INV			BIT(2)
#define BNXT_RE_CQE_RDMA		BIT(3)
#define BNXT_RE_CQE_NETWORK		GENMASK(5, 4)
#define BNXT_RE_CQE_HAS_VLAN		BIT(6)
	__le32 tag;
#define BNXT_RE_CQE_TAG			GENMASK(19, 0)
#define BNXT_RE_CQE_SRC_QP_HI		GENMASK(31, 24)
};

static_assert(sizeof(struct bnxt_re_cqe) == 32);

#endif
