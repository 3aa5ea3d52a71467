/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands that create, change and query verbs objects */
#ifndef BNXT_RE_HSI_CMD_OBJECTS_H
#define BNXT_RE_HSI_CMD_OBJECTS_H

#include "cmd.h"

enum bnxt_re_qp_type {
	BNXT_RE_QP_RAW_GSI = 1,		/* P4's QP1 */
	BNXT_RE_QP_RC = 2,
	BNXT_RE_QP_UD = 4,
	BNXT_RE_QP_RAW = 6,
	BNXT_RE_QP_GSI = 7,
};

/* The size of an entry in the inbound and outbound read queues */
#define BNXT_RE_READ_ENTRY_SIZE		32

/* CREATE_QP1 is the part of this before @irrq. */
struct bnxt_re_cmd_create_qp {
	struct bnxt_re_cmd_hdr hdr;
	__le64 handle;
	__le32 flags;
#define BNXT_RE_QP_USES_SRQ		BIT(0)
#define BNXT_RE_QP_SIGNAL_ALL		BIT(1)
#define BNXT_RE_QP_RESERVED_LKEY	BIT(2)
#define BNXT_RE_QP_FAST_REG		BIT(3)
#define BNXT_RE_QP_VARIABLE_WQE		BIT(4)
#define BNXT_RE_QP_EXT_STATS		BIT(7)
	u8 type;
	u8 sq_shape;
	u8 rq_shape;
	u8 rsvd0;
	__le32 dpi;
	__le32 sq_size;
	__le32 rq_size;
	__le16 sq_sges;
	__le16 rq_sges;
	__le32 send_cq;
	__le32 recv_cq;
	__le32 srq;
	__le32 pd;
	__le64 sq_root;
	__le64 rq_root;
	__le64 irrq;
	__le64 orrq;
	__le64 rsvd1;
};

static_assert(sizeof(struct bnxt_re_cmd_create_qp) == 104);

#define BNXT_RE_MOD_STATE		BIT(0)
#define BNXT_RE_MOD_SQD_NOTIFY		BIT(1)
#define BNXT_RE_MOD_ACCESS		BIT(2)
#define BNXT_RE_MOD_PKEY		BIT(3)
#define BNXT_RE_MOD_QKEY		BIT(4)
#define BNXT_RE_MOD_DGID		BIT(5)
#define BNXT_RE_MOD_FLOW_LABEL		BIT(6)
#define BNXT_RE_MOD_SGID		BIT(7)
#define BNXT_RE_MOD_HOP_LIMIT		BIT(8)
#define BNXT_RE_MOD_TRAFFIC_CLASS	BIT(9)
#define BNXT_RE_MOD_DMAC		BIT(10)
#define BNXT_RE_MOD_MTU			BIT(12)
#define BNXT_RE_MOD_TIMEOUT		BIT(13)
#define BNXT_RE_MOD_RETRIES		BIT(14)
#define BNXT_RE_MOD_RNR_RETRIES		BIT(15)
#define BNXT_RE_MOD_RQ_PSN		BIT(16)
#define BNXT_RE_MOD_READS_OUT		BIT(17)
#define BNXT_RE_MOD_RNR_TIMER		BIT(18)
#define BNXT_RE_MOD_SQ_PSN		BIT(19)
#define BNXT_RE_MOD_READS_IN		BIT(20)
#define BNXT_RE_MOD_DEST_QP		BIT(26)
#define BNXT_RE_MOD_VLAN		BIT(28)
#define BNXT_RE_MOD_DSCP		BIT(31)
#define BNXT_RE_MOD2_QP_STATS		BIT(0)
#define BNXT_RE_MOD2_RATE_LIMIT		BIT(3)

/* States are numbered as in enum ib_qp_state. */
#define BNXT_RE_STATE			GENMASK(3, 0)
#define BNXT_RE_STATE_SQD_NOTIFY	BIT(4)
#define BNXT_RE_STATE_NETWORK		GENMASK(7, 6)

#define BNXT_RE_TOS_ECN			GENMASK(1, 0)
#define BNXT_RE_TOS_DSCP		GENMASK(7, 2)

/* The part that MODIFY_QP and the answer to QUERY_QP have in common */
struct bnxt_re_qp_path {
	u8 dgid[16];
	__le32 flow_label;
	__le16 sgid;
	u8 hop_limit;
	u8 traffic_class;
	u8 dmac[6];
	union {
		struct {	/* MODIFY_QP */
			u8 tos;
			u8 mtu;
#define BNXT_RE_PATH_MTU		GENMASK(7, 4)	/* log2, less 8 */
		};
		__le16 info_mtu;	/* QUERY_QP */
#define BNXT_RE_INFO_MTU		GENMASK(15, 12)
	};
	u8 timeout;
	u8 retries;
	u8 rnr_retries;
	u8 rnr_timer;
	__le32 rq_psn;
	__le32 sq_psn;
	u8 orrq_entries;
	u8 irrq_entries;
	u8 info_tos;		/* QUERY_QP */
	u8 rsvd;
	__le32 sq_slots;
	__le32 rq_slots;
	__le16 sq_sges;
	__le16 rq_sges;
	__le32 inline_bytes;
	__le32 dest_qp;
};

struct bnxt_re_cmd_modify_qp {
	struct bnxt_re_cmd_hdr hdr;
#define BNXT_RE_MODIFY_USES_SRQ		BIT(0)
	__le32 mask;
	__le32 id;
	u8 state;
	u8 access;
	__le16 pkey;
	__le32 qkey;
	struct bnxt_re_qp_path path;
	u8 rsvd0[10];
	__le16 vlan_tci;
	__le64 rsvd1[2];
	__le32 mask2;
	__le32 qp_stats;	/* the ID of a context: see qp_stats.h */
	__le32 rsvd2;
	__le32 rate_limit;
};

static_assert(sizeof(struct bnxt_re_cmd_modify_qp) == 144);

/* QUERY_QP's response buffer */
struct bnxt_re_qp_info {
	struct bnxt_re_resp_hdr hdr;
	__le32 id;
	u8 state;
	u8 access;
	__le16 pkey;
	__le32 qkey;
	__le16 udp_sport;
	__le16 rsvd0;
	struct bnxt_re_qp_path path;
	__le16 port;
	__le16 rsvd1;
	u8 smac[6];
	__le16 vlan_tci;
};

static_assert(sizeof(struct bnxt_re_qp_info) == 104);
static_assert(offsetof(struct bnxt_re_qp_info, path.info_mtu) == 54);
static_assert(offsetof(struct bnxt_re_qp_info, path.info_tos) == 70);

/* A page table's shape, as CQs and SRQs state it */
#define BNXT_RE_RING_LEVELS		GENMASK(1, 0)
#define BNXT_RE_RING_PAGE		GENMASK(4, 2)
/* A CQ names its NQ by these bits of the ring's ID. */
#define BNXT_RE_CQ_NQ			GENMASK(11, 0)

struct bnxt_re_cmd_create_srq {
	struct bnxt_re_cmd_hdr hdr;
	__le64 handle;
	__le16 shape;
	__le16 nq;
	__le16 depth;
	__le16 rsvd0;
	__le32 dpi;
	__le32 pd;
	__le64 root;
	__le64 rsvd1;
};

static_assert(sizeof(struct bnxt_re_cmd_create_srq) == 56);

/* QUERY_SRQ's response buffer */
struct bnxt_re_srq_info {
	struct bnxt_re_resp_hdr hdr;
	__le32 id;
	__le16 limit;
	u8 rsvd[18];
};

static_assert(sizeof(struct bnxt_re_srq_info) == 32);

struct bnxt_re_cmd_create_cq {
	struct bnxt_re_cmd_hdr hdr;
#define BNXT_RE_CQ_COALESCE		BIT(3)
	__le64 handle;
	__le32 shape;
	__le32 nq;
	__le32 dpi;
	__le32 depth;
	__le64 root;
	__le32 rsvd0;
	__le32 coalescing;
#define BNXT_RE_COAL_TIME		GENMASK(8, 0)
#define BNXT_RE_COAL_NORMAL		GENMASK(13, 9)
#define BNXT_RE_COAL_DURING		GENMASK(18, 14)
#define BNXT_RE_COAL_RING_IDLE		BIT(19)
	__le64 rsvd1;
};

static_assert(sizeof(struct bnxt_re_cmd_create_cq) == 64);

struct bnxt_re_cmd_resize_cq {
	struct bnxt_re_cmd_hdr hdr;
	__le32 id;
	__le32 shape;
#define BNXT_RE_RESIZE_DEPTH		GENMASK(28, 5)
	__le64 root;
	__le64 rsvd;
};

static_assert(sizeof(struct bnxt_re_cmd_resize_cq) == 40);

enum bnxt_re_key_type {
	BNXT_RE_KEY_MR,
	BNXT_RE_KEY_PHYS_MR,
	BNXT_RE_KEY_WINDOW_1,
	BNXT_RE_KEY_WINDOW_2B = 4,
};

/* With this key, addresses are bus addresses. The QP needs BNXT_RE_QP_RESERVED_LKEY. */
#define BNXT_RE_RESERVED_LKEY		0xffffffff

struct bnxt_re_cmd_alloc_key {
	struct bnxt_re_cmd_hdr hdr;
	__le64 handle;
	u8 type;
	u8 flags;
#define BNXT_RE_KEY_CONSUMER_OWNED	BIT(5)
	__le16 rsvd;
	__le32 pd;
};

static_assert(sizeof(struct bnxt_re_cmd_alloc_key) == 32);

struct bnxt_re_cmd_free_key {
	struct bnxt_re_cmd_hdr hdr;
	u8 type;
	u8 rsvd[3];
	__le32 key;
};

struct bnxt_re_cmd_reg_mr {
	struct bnxt_re_cmd_hdr hdr;
#define BNXT_RE_REG_ALLOC_KEY		BIT(0)
#define BNXT_RE_REG_RELAXED		BIT(2)
	u8 shape;
#define BNXT_RE_REG_LEVELS		GENMASK(1, 0)
#define BNXT_RE_REG_PAGE_SHIFT		GENMASK(6, 2)
	u8 access;
	__le16 table_shift;
	__le32 key;		/* the PD, with BNXT_RE_REG_ALLOC_KEY */
	__le64 root;
	__le64 iova;
	__le64 length;
	__le64 rsvd;
};

static_assert(sizeof(struct bnxt_re_cmd_reg_mr) == 56);

struct bnxt_re_cmd_add_gid {
	struct bnxt_re_cmd_hdr hdr;
	u8 gid[16];		/* last byte first */
	__le16 smac[3];		/* each pair of bytes read as a big-endian number */
	__le16 vlan;
#define BNXT_RE_GID_VLAN_ID		GENMASK(11, 0)
#define BNXT_RE_GID_TPID		GENMASK(14, 12)
#define  BNXT_RE_TPID_8100		1
#define BNXT_RE_GID_TAGGED		BIT(15)
	__le16 rsvd0;
	__le16 stats_ctx;
#define BNXT_RE_GID_STATS_ID		GENMASK(14, 0)
#define BNXT_RE_GID_STATS_VALID		BIT(15)
	__le32 rsvd1;
};

static_assert(sizeof(struct bnxt_re_cmd_add_gid) == 48);

struct bnxt_re_cmd_modify_gid {
	struct bnxt_re_cmd_hdr hdr;
	u8 gid[16];		/* this and the next two as in ADD_GID */
	__le16 smac[3];
	__le16 vlan;
	__le16 rsvd0;
	__le16 id;
	__le32 rsvd1;
};

static_assert(sizeof(struct bnxt_re_cmd_modify_gid) == 48);

struct bnxt_re_cmd_create_ah {
	struct bnxt_re_cmd_hdr hdr;
	__le64 handle;
	u8 dgid[16];
	u8 network;
	u8 hop_limit;
	__le16 sgid;
	__le32 flow;
#define BNXT_RE_AH_FLOW_LABEL		GENMASK(19, 0)
#define BNXT_RE_AH_VLAN			GENMASK(31, 20)
	__le32 pd;
	__le32 rsvd0;
	u8 dmac[6];
	u8 traffic_class;
	u8 rsvd1;
};

static_assert(sizeof(struct bnxt_re_cmd_create_ah) == 64);

#endif
