/* SPDX-License-Identifier: GPL-2.0 */
/* The one table of counters: their names, and where each value comes from */
#ifndef BNXT_RE_COUNTER_TABLE_H
#define BNXT_RE_COUNTER_TABLE_H

#include <linux/bits.h>
#include <linux/types.h>

enum bnxt_re_stat_source {
	/* The adapter's, which have to be sampled */
	BNXT_RE_FROM_CONTEXT,		/* enum bnxt_re_ctx_stat */
	BNXT_RE_FROM_ERRORS,		/* enum bnxt_re_err_stat */
	BNXT_RE_FROM_EXTENDED,		/* enum bnxt_re_ext_stat */
	BNXT_RE_FROM_FLOWS,		/* enum bnxt_re_flow_stat */
	BNXT_RE_SAMPLED_SOURCES,
	/* The driver's */
	BNXT_RE_FROM_COUNT = BNXT_RE_SAMPLED_SOURCES,
	BNXT_RE_FROM_ACTIVE,		/* enum bnxt_re_gauge */
	BNXT_RE_FROM_PEAK,		/* enum bnxt_re_gauge */
	BNXT_RE_FROM_STATE,		/* enum bnxt_re_state_stat */
	/* One port's share of a port counter, in a bond */
	BNXT_RE_FROM_LEAD,		/* enum bnxt_re_member_stat */
	BNXT_RE_FROM_SECOND,		/* enum bnxt_re_member_stat */
};

enum bnxt_re_member_stat {
	BNXT_RE_MEMBER_TX_PACKETS,
	BNXT_RE_MEMBER_TX_BYTES,
	BNXT_RE_MEMBER_RX_PACKETS,
	BNXT_RE_MEMBER_RX_BYTES,
	BNXT_RE_MEMBER_TX_CNPS,
	BNXT_RE_MEMBER_RX_CNPS,
	BNXT_RE_MEMBER_STATS
};

/* A flow is one direction of CNPs, RoCE v1 or RoCE v2. It has a packet count, then a byte count. */
enum bnxt_re_flow_stat {
	BNXT_RE_FLOW_TX_CNP_PACKETS,
	BNXT_RE_FLOW_TX_CNP_BYTES,
	BNXT_RE_FLOW_RX_CNP_PACKETS,
	BNXT_RE_FLOW_RX_CNP_BYTES,
	BNXT_RE_FLOW_TX_V1_PACKETS,
	BNXT_RE_FLOW_TX_V1_BYTES,
	BNXT_RE_FLOW_RX_V1_PACKETS,
	BNXT_RE_FLOW_RX_V1_BYTES,
	BNXT_RE_FLOW_TX_V2_PACKETS,
	BNXT_RE_FLOW_TX_V2_BYTES,
	BNXT_RE_FLOW_RX_V2_PACKETS,
	BNXT_RE_FLOW_RX_V2_BYTES,
	BNXT_RE_FLOW_STATS
};

enum bnxt_re_state_stat {
	BNXT_RE_STATE_LINK,
	BNXT_RE_STATE_MAX_QP,
	BNXT_RE_STATE_MAX_SRQ,
	BNXT_RE_STATE_MAX_CQ,
	BNXT_RE_STATE_MAX_MR,
	BNXT_RE_STATE_MAX_MW,
	BNXT_RE_STATE_MAX_AH,
	BNXT_RE_STATE_MAX_PD,
	BNXT_RE_STATE_HW_RETRANSMIT,
	BNXT_RE_STATE_SERVICE_PROFILES,
	BNXT_RE_STATE_DB_FIFO,
};

/* Features of a function, on which a counter's origin may depend */
#define BNXT_RE_HAS_EXTENDED		BIT(0)
#define BNXT_RE_HAS_FLOWS		BIT(1)
#define BNXT_RE_HAS_HW_RETRANSMIT	BIT(2)
#define BNXT_RE_HAS_PACING		BIT(3)
#define BNXT_RE_HAS_PORT		BIT(4)	/* it is a PF */
#define BNXT_RE_HAS_P7_STATS		BIT(5)
#define BNXT_RE_HAS_QUEUE_INFO		BIT(6)
#define BNXT_RE_HAS_BOND		BIT(7)

/* Where a counter's value comes from. The function must have all BNXT_RE_HAS_* bits in @needs. */
struct bnxt_re_origin {
	u64 fields;			/* a bit for each of the source's values to add up */
	u8 source;
	u8 needs;
};

/* One quantity has up to three names. */
enum bnxt_re_spelling {
	BNXT_RE_NAME,
	BNXT_RE_LATER_NAME,		/* what the stock driver renamed it to */
	BNXT_RE_SYSFS_NAME,		/* what other vendors call it */
	BNXT_RE_SPELLINGS
};

struct bnxt_re_counter {
	const char *name[BNXT_RE_SPELLINGS];
	/* The first origin that the function has is used. With none, the counter is left out. */
	struct bnxt_re_origin origin[2];
};

struct bnxt_re_counter_table {
	const struct bnxt_re_counter *rows;
	u32 count;
};

enum bnxt_re_counter_dir {
	BNXT_RE_DEVICE_DIR,
	BNXT_RE_PORT_DIR,
	BNXT_RE_COUNTER_DIRS
};

#define BNXT_RE_MAX_ROWS	96
/* How many names fit in the core's netlink reply to "rdma statistic mode" */
#define BNXT_RE_MAX_NAMES	112

extern const struct bnxt_re_counter_table bnxt_re_counter_tables[BNXT_RE_COUNTER_DIRS];
/* The names of the port counters that they are shares of */
extern const char * const bnxt_re_member_wholes[BNXT_RE_MEMBER_STATS];

#endif
