/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands: their framing, and those that concern the whole function */
#ifndef BNXT_RE_HSI_CMD_H
#define BNXT_RE_HSI_CMD_H

#include "regs.h"

/* Commands and response buffers are measured in units of this many bytes, and padded with 0. */
#define BNXT_RE_CMD_UNIT		16
#define BNXT_RE_CMDQ_UNITS		8192

enum bnxt_re_opcode {
	BNXT_RE_OP_CREATE_QP = 0x01,
	BNXT_RE_OP_DESTROY_QP = 0x02,
	BNXT_RE_OP_MODIFY_QP = 0x03,
	BNXT_RE_OP_QUERY_QP = 0x04,
	BNXT_RE_OP_CREATE_SRQ = 0x05,
	BNXT_RE_OP_DESTROY_SRQ = 0x06,
	BNXT_RE_OP_QUERY_SRQ = 0x08,
	BNXT_RE_OP_CREATE_CQ = 0x09,
	BNXT_RE_OP_DESTROY_CQ = 0x0a,
	BNXT_RE_OP_RESIZE_CQ = 0x0c,
	BNXT_RE_OP_ALLOCATE_MRW = 0x0d,
	BNXT_RE_OP_DEALLOCATE_KEY = 0x0e,
	BNXT_RE_OP_REGISTER_MR = 0x0f,
	BNXT_RE_OP_DEREGISTER_MR = 0x10,
	BNXT_RE_OP_ADD_GID = 0x11,
	BNXT_RE_OP_DELETE_GID = 0x12,
	BNXT_RE_OP_CREATE_QP1 = 0x13,
	BNXT_RE_OP_CREATE_AH = 0x15,
	BNXT_RE_OP_DESTROY_AH = 0x16,
	BNXT_RE_OP_MODIFY_GID = 0x17,
	BNXT_RE_OP_INITIALIZE_FW = 0x80,
	BNXT_RE_OP_DEINITIALIZE_FW = 0x81,
	BNXT_RE_OP_QUERY_FUNC = 0x83,
	BNXT_RE_OP_SET_FUNC_RESOURCES = 0x84,
	BNXT_RE_OP_READ_CONTEXT = 0x85,
	BNXT_RE_OP_QUERY_VERSION = 0x8b,
	BNXT_RE_OP_MODIFY_ROCE_CC = 0x8c,
	BNXT_RE_OP_QUERY_ROCE_CC = 0x8d,
	BNXT_RE_OP_QUERY_ROCE_STATS = 0x8e,
	BNXT_RE_OP_SET_LINK_AGGR_MODE = 0x8f,
	BNXT_RE_OP_QUERY_ROCE_STATS_EXT = 0x92,
	BNXT_RE_OP_ALLOC_QP_STATS = 0x96,
	BNXT_RE_OP_FREE_QP_STATS = 0x97,
	BNXT_RE_OP_QUERY_QP_STATS = 0x98,
	BNXT_RE_OP_ROCE_MIRROR_CFG = 0x99,
};

#define BNXT_RE_OP_NAME(name) \
	[BNXT_RE_OP_##name] = #name

/* Returns NULL for an opcode that has no name. */
static inline const char *bnxt_re_opcode_name(u8 opcode)
{
	static const char * const names[256] = {
		BNXT_RE_OP_NAME(CREATE_QP), BNXT_RE_OP_NAME(DESTROY_QP),
		BNXT_RE_OP_NAME(MODIFY_QP), BNXT_RE_OP_NAME(QUERY_QP),
		BNXT_RE_OP_NAME(CREATE_SRQ), BNXT_RE_OP_NAME(DESTROY_SRQ),
		BNXT_RE_OP_NAME(QUERY_SRQ), BNXT_RE_OP_NAME(CREATE_CQ),
		BNXT_RE_OP_NAME(DESTROY_CQ), BNXT_RE_OP_NAME(RESIZE_CQ),
		BNXT_RE_OP_NAME(ALLOCATE_MRW), BNXT_RE_OP_NAME(DEALLOCATE_KEY),
		BNXT_RE_OP_NAME(REGISTER_MR), BNXT_RE_OP_NAME(DEREGISTER_MR),
		BNXT_RE_OP_NAME(ADD_GID), BNXT_RE_OP_NAME(DELETE_GID),
		BNXT_RE_OP_NAME(CREATE_QP1), BNXT_RE_OP_NAME(CREATE_AH),
		BNXT_RE_OP_NAME(DESTROY_AH), BNXT_RE_OP_NAME(MODIFY_GID),
		BNXT_RE_OP_NAME(INITIALIZE_FW), BNXT_RE_OP_NAME(DEINITIALIZE_FW),
		BNXT_RE_OP_NAME(QUERY_FUNC), BNXT_RE_OP_NAME(SET_FUNC_RESOURCES),
		BNXT_RE_OP_NAME(READ_CONTEXT), BNXT_RE_OP_NAME(QUERY_VERSION),
		BNXT_RE_OP_NAME(MODIFY_ROCE_CC), BNXT_RE_OP_NAME(QUERY_ROCE_CC),
		BNXT_RE_OP_NAME(QUERY_ROCE_STATS), BNXT_RE_OP_NAME(QUERY_ROCE_STATS_EXT),
		BNXT_RE_OP_NAME(ALLOC_QP_STATS), BNXT_RE_OP_NAME(FREE_QP_STATS),
		BNXT_RE_OP_NAME(QUERY_QP_STATS), BNXT_RE_OP_NAME(ROCE_MIRROR_CFG),
		BNXT_RE_OP_NAME(SET_LINK_AGGR_MODE),
	};

	return names[opcode];
}

struct bnxt_re_cmd_hdr {
	u8 opcode;
	u8 units;
	__le16 flags;
	__le16 cookie;
#define BNXT_RE_COOKIE_ID		GENMASK(12, 0)
#define BNXT_RE_COOKIE_SPINNING		BIT(15)
	u8 resp_units;		/* the size of a query's response buffer */
	u8 arg;			/* MODIFY_QP: the QP's type */
	__le64 resp_addr;	/* the response buffer's bus address */
};

static_assert(sizeof(struct bnxt_re_cmd_hdr) == 16);

/* The start of every response buffer that firmware fills */
struct bnxt_re_resp_hdr {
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

/* ROCE_MIRROR_CFG is a struct bnxt_re_cmd_id too, with this flag in place of the ID. */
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

/*
 * Context memory: the tables in which a P4 PF has the chip keep its objects, in the order of
 * INITIALIZE_FW. TQM is the transmit queue manager, the chip's scheduler.
 */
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
	__le16 db_page_shift;	/* log2 of the doorbell page size, less 12 */
	__le64 root[BNXT_RE_CTX_TABLES];
	struct bnxt_re_quotas quotas;
};

static_assert(sizeof(struct bnxt_re_cmd_init_fw) == 112);

struct bnxt_re_cmd_set_resources {
	struct bnxt_re_cmd_hdr hdr;
	struct bnxt_re_quotas quotas;
};

static_assert(sizeof(struct bnxt_re_cmd_set_resources) == 56);

/* QUERY_FUNC's response buffer */
struct bnxt_re_func_info {
	struct bnxt_re_resp_hdr hdr;
	__le64 mr_bytes;
	__le32 qps;
	__le16 qp_depth;
	__le16 caps;
#define BNXT_RE_CAP_EXT_STATS		BIT(4)
#define BNXT_RE_CAP_UNIFIED_MR		BIT(5)
#define BNXT_RE_CAP_REQ_RETRANSMIT	BIT(9)
#define BNXT_RE_CAP_RESP_RETRANSMIT	BIT(10)
#define BNXT_RE_CAP_LAG			BIT(11)
#define BNXT_RE_CAP_LAG_KNOWN		BIT(12)	/* without this, the bit above means nothing */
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
	u8 ext_caps;
#define BNXT_RE_EXT_CAP_QP_STATS	BIT(4)
	u8 rsvd2[8];
	__le16 caps2;
#define BNXT_RE_CAP2_FAST_MODIFY	BIT(0)
#define BNXT_RE_CAP2_CQ_COALESCING	BIT(2)
#define BNXT_RE_CAP2_RELAXED_ORDERING	BIT(3)
#define BNXT_RE_CAP2_RETRANSMIT_TABLE	GENMASK(5, 4)
#define  BNXT_RE_TABLE_HOST_MSN		1
#define BNXT_RE_CAP2_MORE_SRQS		BIT(6)
#define BNXT_RE_CAP2_CC_DEFAULTS	BIT(9)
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
