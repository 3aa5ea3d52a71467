/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands: their framing, and those that concern the whole function */
#ifndef BNXT_RE_HSI_CMD_H
#define BNXT_RE_HSI_CMD_H

#include "regs.h"

/* Commands and side buffers are measured in these, and padded with zeroes. */
#define BNXT_RE_CMD_UNIT		16
#define BNXT_RE_CMDQ_SLOTS		8192

#define BNXT_RE_OPCODES(OP)		\
	OP(CREATE_QP, 0x01)		\
	OP(DESTROY_QP, 0x02)		\
	OP(MODIFY_QP, 0x03)		\
	OP(QUERY_QP, 0x04)		\
	OP(CREATE_SRQ, 0x05)		\
	OP(DESTROY_SRQ, 0x06)		\
	OP(QUERY_SRQ, 0x08)		\
	OP(CREATE_CQ, 0x09)		\
	OP(DESTROY_CQ, 0x0a)		\
	OP(RESIZE_CQ, 0x0c)		\
	OP(ALLOCATE_MRW, 0x0d)		\
	OP(DEALLOCATE_KEY, 0x0e)	\
	OP(REGISTER_MR, 0x0f)		\
	OP(DEREGISTER_MR, 0x10)		\
	OP(ADD_GID, 0x11)		\
	OP(DELETE_GID, 0x12)		\
	OP(CREATE_QP1, 0x13)		\
	OP(CREATE_AH, 0x15)		\
	OP(DESTROY_AH, 0x16)		\
	OP(MODIFY_GID, 0x17)		\
	OP(INITIALIZE_FW, 0x80)		\
	OP(DEINITIALIZE_FW, 0x81)	\
	OP(QUERY_FUNC, 0x83)		\
	OP(SET_FUNC_RESOURCES, 0x84)	\
	OP(READ_CONTEXT, 0x85)		\
	OP(QUERY_VERSION, 0x8b)		\
	OP(MODIFY_ROCE_CC, 0x8c)	\
	OP(QUERY_ROCE_CC, 0x8d)		\
	OP(QUERY_ROCE_STATS, 0x8e)	\
	OP(QUERY_ROCE_STATS_EXT, 0x92)	\
	OP(ROCE_MIRROR_CFG, 0x99)

#define BNXT_RE_OPCODE_VALUE(name, value) BNXT_RE_OP_##name = (value),
enum bnxt_re_opcode {
	BNXT_RE_OPCODES(BNXT_RE_OPCODE_VALUE)
};

struct bnxt_re_cmd_hdr {
	u8 opcode;
	u8 units;
	__le16 flags;
	__le16 cookie;
#define BNXT_RE_COOKIE_ID		GENMASK(12, 0)
#define BNXT_RE_COOKIE_SPINNING		BIT(15)
	u8 side_units;
	u8 arg;			/* MODIFY_QP: the QP's type */
	__le64 side_addr;
};

static_assert(sizeof(struct bnxt_re_cmd_hdr) == 16);

/* The start of every side buffer that firmware fills */
struct bnxt_re_side_hdr {
	u8 opcode;
	u8 status;
	__le16 cookie;
	__le16 flags;
	u8 units;
	u8 rsvd;
};

/* Any command whose only argument is an ID: most destroys and queries */
struct bnxt_re_cmd_id {
	struct bnxt_re_cmd_hdr hdr;
	__le32 id;
	__le32 rsvd;
};

static_assert(sizeof(struct bnxt_re_cmd_id) == 24);

/* ROCE_MIRROR_CFG is such a command, with this flag for an ID. */
#define BNXT_RE_MIRROR_ENABLE		BIT(0)

struct bnxt_re_cmd_read_context {
	struct bnxt_re_cmd_hdr hdr;
	__le32 id;
	u8 type;
	u8 rsvd[3];
};

enum bnxt_re_context_type {
	BNXT_RE_CONTEXT_QP,
	BNXT_RE_CONTEXT_CQ,
	BNXT_RE_CONTEXT_MR,
	BNXT_RE_CONTEXT_SRQ,
};

/* A page table's shape in one byte, for QPs and context memory */
#define BNXT_RE_SHAPE_LEVELS		GENMASK(3, 0)
#define BNXT_RE_SHAPE_PAGE		GENMASK(7, 4)

/* Context memory that a P4 PF supplies, in the order of INITIALIZE_FW */
enum bnxt_re_ctx_table {
	BNXT_RE_CTX_QP,
	BNXT_RE_CTX_MR,
	BNXT_RE_CTX_SRQ,
	BNXT_RE_CTX_CQ,
	BNXT_RE_CTX_TQM,
	BNXT_RE_CTX_TIMER,
	BNXT_RE_CTX_TABLES
};

#define BNXT_RE_TQM_RINGS		48
#define BNXT_RE_TQM_ENTRIES_PER_RING	8

struct bnxt_re_counts {
	__le32 qps;
	__le32 mrs;
	__le32 srqs;
	__le32 cqs;
};

struct bnxt_re_quotas {
	struct bnxt_re_counts total;
	struct bnxt_re_counts per_vf;
	__le32 gids_per_vf;
	__le32 stats_ctx;
};

struct bnxt_re_cmd_init_fw {
	struct bnxt_re_cmd_hdr hdr;
#define BNXT_RE_INIT_HW_RETRANSMIT	BIT(1)
#define BNXT_RE_INIT_FAST_MODIFY	BIT(3)
#define BNXT_RE_INIT_L2_OWNS_VFS	BIT(4)
#define BNXT_RE_INIT_MIRROR		BIT(7)
	u8 shape[BNXT_RE_CTX_TABLES];
	__le16 db_page_shift;	/* less 12 */
	__le64 root[BNXT_RE_CTX_TABLES];
	struct bnxt_re_quotas quotas;
};

static_assert(sizeof(struct bnxt_re_cmd_init_fw) == 112);

struct bnxt_re_cmd_set_resources {
	struct bnxt_re_cmd_hdr hdr;
	struct bnxt_re_quotas quotas;
};

static_assert(sizeof(struct bnxt_re_cmd_set_resources) == 56);

/* QUERY_FUNC's side buffer */
struct bnxt_re_func_info {
	struct bnxt_re_side_hdr hdr;
	__le64 mr_bytes;
	__le32 qps;
	__le16 qp_depth;
	__le16 caps;
#define BNXT_RE_CAP_EXT_STATS		BIT(4)
#define BNXT_RE_CAP_UNIFIED_MR		BIT(5)
#define BNXT_RE_CAP_REQ_RETRANSMIT	BIT(9)
#define BNXT_RE_CAP_RESP_RETRANSMIT	BIT(10)
	__le32 cqs;
	__le32 cq_depth;
	__le32 pds;
	u8 sges;
	u8 srq_sges;
	u8 reads_in;
	u8 reads_out;
	__le32 mrs;
	__le32 mws;
	__le32 raw_qps;
	__le32 ahs;
	__le32 rsvd0;
	__le32 srq_depth;
	__le32 pkeys;
	__le32 inline_bytes;
	u8 rsvd1;
	u8 l2_db_pages;		/* of 4 KiB, less one */
	__le16 srqs;
	__le32 gids;
	u8 tqm_bytes_per_qp[BNXT_RE_TQM_RINGS];
	__le32 dpis;
	u8 var_wqe_sges;
	u8 rsvd2[9];
	__le16 caps2;
#define BNXT_RE_CAP2_FAST_MODIFY	BIT(0)
#define BNXT_RE_CAP2_CQ_COALESCING	BIT(2)
#define BNXT_RE_CAP2_RELAXED_ORDERING	BIT(3)
#define BNXT_RE_CAP2_RETRANSMIT_TABLE	GENMASK(5, 4)
#define  BNXT_RE_TABLE_HOST_MSN		1
#define BNXT_RE_CAP2_MORE_SRQS		BIT(6)
#define BNXT_RE_CAP2_RATE_LIMIT		BIT(10)
#define BNXT_RE_CAP2_RNR_TIMER_AT_RTS	BIT(12)
	__le16 rsvd3[3];
	__le16 more_srqs;
	__le16 rsvd4;
	__le16 min_rate;	/* kbit/s */
	__le32 max_rate;
};

static_assert(sizeof(struct bnxt_re_func_info) == 160);

#endif
