/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The requests that go through bnxt_en to the hardware resource manager (HWRM) in firmware, and
 * their replies. Only the fields that this driver uses have names. Firmware may give a shorter
 * reply, or a longer one.
 */
#ifndef BNXT_RE_HSI_HWRM_H
#define BNXT_RE_HSI_HWRM_H

#include "regs.h"

enum bnxt_re_hwrm_type {
	BNXT_RE_HWRM_VER_GET = 0x000,
	BNXT_RE_HWRM_FUNC_QCAPS = 0x015,
	BNXT_RE_HWRM_FUNC_QCFG = 0x016,
	BNXT_RE_HWRM_PORT_PHY_QCAPS = 0x02a,
	BNXT_RE_HWRM_QUEUE_QPORTCFG = 0x030,
	BNXT_RE_HWRM_QUEUE_PRI2COS_QCFG = 0x037,
	BNXT_RE_HWRM_QUEUE_PRI2COS_CFG = 0x038,
	BNXT_RE_HWRM_QUEUE_COS2BW_QCFG = 0x039,
	BNXT_RE_HWRM_QUEUE_COS2BW_CFG = 0x03a,
	BNXT_RE_HWRM_VNIC_ALLOC = 0x040,
	BNXT_RE_HWRM_VNIC_FREE = 0x041,
	BNXT_RE_HWRM_VNIC_CFG = 0x042,
	BNXT_RE_HWRM_RING_ALLOC = 0x050,
	BNXT_RE_HWRM_RING_FREE = 0x051,
	BNXT_RE_HWRM_STAT_CTX_ALLOC = 0x0b0,
	BNXT_RE_HWRM_STAT_CTX_FREE = 0x0b1,
	BNXT_RE_HWRM_CFA_FLOW_STATS = 0x106,
	BNXT_RE_HWRM_FUNC_DBR_PACING_QCFG = 0x1a6,
	BNXT_RE_HWRM_FUNC_LAG_CREATE = 0x1b0,
	BNXT_RE_HWRM_FUNC_LAG_UPDATE = 0x1b1,
	BNXT_RE_HWRM_FUNC_LAG_FREE = 0x1b2,
};

/* Every request starts with this header. FUNC_DBR_PACING_QCFG has nothing after it. */
struct bnxt_re_hwrm_hdr {
	__le16 type;
	__le16 completion_ring;
	__le16 rsvd;
	__le16 target;
	__le64 rsvd1;
};

/* The version of the interface that these layouts belong to */
#define BNXT_RE_INTERFACE_MAJOR		1
#define BNXT_RE_INTERFACE_MINOR		10
#define BNXT_RE_INTERFACE_UPDATE	3

struct bnxt_re_hwrm_get_version {
	struct bnxt_re_hwrm_hdr hdr;
	u8 major;
	u8 minor;
	u8 update;
	u8 rsvd[5];
};

struct bnxt_re_hwrm_version_reply {
	u8 rsvd[128];
	__le16 major;
	__le16 minor;
	__le16 build;
	__le16 patch;
	u8 rsvd1[34];
	__le16 timeout_s;
	u8 rsvd2[4];
};

/* FUNC_QCAPS and FUNC_QCFG */
struct bnxt_re_hwrm_query_function {
	struct bnxt_re_hwrm_hdr hdr;
	__le16 function;
	u8 rsvd[6];
};

#define BNXT_RE_QCAPS_PUSH		BIT(20)
#define BNXT_RE_QCAPS2_PACING_EXT	BIT(3)
#define BNXT_RE_QCAPS2_PACING_V0	BIT(8)
#define BNXT_RE_QCAPS2_LAG		BIT(10)
#define BNXT_RE_QCAPS2_LOSSLESS_QUEUES	BIT(27)
#define BNXT_RE_QCAPS3_MIRROR		BIT(5)

struct bnxt_re_hwrm_caps_reply {
	u8 rsvd[12];
	__le32 flags;
	u8 rsvd1[18];
	__le16 first_vf;
	__le16 max_vfs;
	u8 rsvd2[50];
	__le32 flags2;
	u8 rsvd3[40];
	__le32 flags3;
	u8 rsvd4[8];
};

#define BNXT_RE_QCFG_MULTI_HOST		BIT(5)
#define BNXT_RE_QCFG_MULTI_ROOT		BIT(13)
#define BNXT_RE_NO_LAG_ID		0xff

struct bnxt_re_hwrm_config_reply {
	u8 rsvd[14];
	__le16 flags;
	u8 rsvd1[26];
	u8 partitioning;	/* 0 if the function has its port to itself */
	u8 rsvd2[15];
	__le16 vfs;
	u8 rsvd3[16];
	__le16 l2_db_kib;
	u8 rsvd4[6];
	__le16 legacy_l2_db_kib;
	u8 rsvd5[36];
	u8 lag_id;
	u8 rsvd6[35];
	__le16 mirror_vnic;
	u8 rsvd7[16];
};

struct bnxt_re_hwrm_query_phy {
	struct bnxt_re_hwrm_hdr hdr;
	__le16 port;
	u8 rsvd[6];
};

struct bnxt_re_hwrm_phy_reply {
	u8 rsvd[9];
	u8 ports;		/* of the whole card; 0 if firmware doesn't know */
	u8 rsvd1[38];
};

/* The low bits of the FIFO register's address say which space it is in. */
#define BNXT_RE_FIFO_SPACE		GENMASK(1, 0)
#define BNXT_RE_FIFO_IN_GRC		1

struct bnxt_re_hwrm_pacing_reply {
	u8 rsvd[16];
	__le32 fifo_reg;
	u8 rsvd1[8];
	__le32 room_mask;
	u8 room_shift;
	u8 rsvd2[11];
	__le32 fifo_depth;
	u8 rsvd3[16];
};

struct bnxt_re_hwrm_query_queues {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 rsvd;
	__le16 port;
	__le16 rsvd1;
};

#define BNXT_RE_QUEUES_HAVE_PROFILES	BIT(1)
#define BNXT_RE_PROFILE_LOSSY		0
#define BNXT_RE_PROFILE_CNP		2

struct bnxt_re_port_queue {
	u8 id;
	u8 profile;
};

struct bnxt_re_hwrm_queues_reply {
	u8 rsvd[8];
	u8 count;
	u8 rsvd1[2];
	u8 info;
	u8 rsvd2[3];
	struct bnxt_re_port_queue queues[8];
	u8 rsvd3[137];
};

/* The queue of each VLAN priority. "Inner" is the tag that isn't a tunnel's. */
#define BNXT_RE_PRIORITY_QUERY_INNER	BIT(1)

struct bnxt_re_hwrm_query_priorities {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 flags;
	u8 port;
	u8 rsvd[3];
};

struct bnxt_re_hwrm_priorities_reply {
	u8 rsvd[8];
	u8 queue[8];
	u8 rsvd1[8];
};

#define BNXT_RE_PRIORITY_BOTH_WAYS	BIT(1)
#define BNXT_RE_PRIORITY_INNER		BIT(2)

struct bnxt_re_hwrm_set_priorities {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 flags;
	__le32 which;		/* a bit for each entry that counts */
	u8 port;
	u8 queue[8];
	u8 rsvd[7];
};

/* Each queue's share of the link. The first queue's is laid out apart from the others'. */
#define BNXT_RE_SCHEDULE_STRICT		0

struct bnxt_re_queue_share {
	u8 rates[8];
	u8 scheduler;
	u8 level;		/* among strict queues, the highest is served first */
	u8 weight;
};

struct bnxt_re_named_share {
	u8 id;
	struct bnxt_re_queue_share share;
};

struct bnxt_re_hwrm_query_shares {
	struct bnxt_re_hwrm_hdr hdr;
	__le16 port;
	u8 rsvd[6];
};

struct bnxt_re_hwrm_shares_reply {
	u8 rsvd[8];
	u8 first_id;
	u8 rsvd1[3];
	struct bnxt_re_queue_share first;
	struct bnxt_re_named_share others[7];
	u8 rsvd2[5];
};

struct bnxt_re_hwrm_set_shares {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 rsvd;
	__le32 which;		/* a bit for each entry that counts */
	__le16 port;
	u8 first_id;
	u8 rsvd1;
	struct bnxt_re_queue_share first;
	struct bnxt_re_named_share others[7];
	u8 rsvd2[5];
};

#define BNXT_RE_EVQ_TYPE_LEGACY		3
#define BNXT_RE_EVQ_TYPE_NQ		5
#define BNXT_RE_EVQ_MSIX		2

struct bnxt_re_hwrm_ring_alloc {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 rsvd;
	u8 type;
	u8 rsvd1[3];
	__le64 root;
	__le32 rsvd2;
	u8 page_shift;
	u8 levels;
	__le16 rsvd3;
	__le32 depth;
	__le16 ring_index;
	u8 rsvd4[30];
	u8 interrupt;
	u8 rsvd5[19];
};

struct bnxt_re_hwrm_ring_reply {
	u8 rsvd[8];
	__le16 id;
	u8 rsvd1[6];
};

struct bnxt_re_hwrm_ring_free {
	struct bnxt_re_hwrm_hdr hdr;
	u8 type;
	u8 rsvd;
	__le16 id;
	u8 rsvd1[12];
};

#define BNXT_RE_STATS_FOR_ROCE		BIT(0)

struct bnxt_re_hwrm_stats_alloc {
	struct bnxt_re_hwrm_hdr hdr;
	__le64 addr;
	__le32 period_ms;
	u8 flags;
	u8 rsvd;
	__le16 size;
	u8 rsvd1[16];
};

struct bnxt_re_hwrm_stats_reply {
	u8 rsvd[8];
	__le32 id;
	u8 rsvd1[4];
};

/* STAT_CTX_FREE and VNIC_FREE */
struct bnxt_re_hwrm_free_id {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 id;
	__le32 rsvd;
};

#define BNXT_RE_VNIC_ID_GIVEN		BIT(2)

struct bnxt_re_hwrm_vnic_alloc {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 flags;
	__le16 rsvd;
	__le16 id;
};

#define BNXT_RE_VNIC_ROCE_ONLY		BIT(4)
#define BNXT_RE_VNIC_SET_MRU		BIT(4)
#define BNXT_RE_VNIC_SET_QP		BIT(10)

struct bnxt_re_hwrm_vnic_config {
	struct bnxt_re_hwrm_hdr hdr;
	__le32 flags;
	__le32 set;
	__le16 id;
	u8 rsvd[8];
	__le16 mru;
	u8 rsvd1[8];
	__le32 qpn;
};

/*
 * Flows that firmware always counts: congestion notification packets (CNPs) and each version of
 * RoCE. A handle means sent packets, or received ones with BNXT_RE_HANDLE_RECEIVED.
 */
#define BNXT_RE_HANDLE_CNP		BIT(12)
#define BNXT_RE_HANDLE_ROCE_V1		BIT(13)
#define BNXT_RE_HANDLE_ROCE_V2		BIT(14)
#define BNXT_RE_HANDLE_RECEIVED		BIT(15)

struct bnxt_re_hwrm_query_flows {
	struct bnxt_re_hwrm_hdr hdr;
	__le16 count;
	__le16 handles[10];
	u8 rsvd[42];
};

struct bnxt_re_hwrm_flows_reply {
	u8 rsvd[8];
	__le64 packets[10];
	__le64 bytes[10];
	u8 rsvd1[8];
};

#define BNXT_RE_EN_EVENT_DCB		3

/* An event of firmware's, as bnxt_en passes it on */
struct bnxt_re_hwrm_event {
	__le16 rsvd;
	__le16 id;
	u8 rsvd1[12];
};

#endif
