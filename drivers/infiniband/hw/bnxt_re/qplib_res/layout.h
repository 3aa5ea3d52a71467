/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The geometry of queues. The provider doesn't pass most ring sizes: it does
 * the same arithmetic, so for user queues this is ABI.
 */
#ifndef BNXT_RE_LAYOUT_H
#define BNXT_RE_LAYOUT_H

#include <rdma/ib_verbs.h>

#include "caps.h"
#include "hsi/wqe.h"

/* A static SQ has WQEs of a fixed size. The chip misjudges one unless this many stay unused. */
#define BNXT_RE_SQ_RESERVE	128

/* How a queue's owner sizes its rings */
struct bnxt_re_ring_rules {
	bool user;
	bool pow2;		/* an older provider, which rounds every depth up */
	bool variable;		/* WQEs take only the slots that they need */
	bool exact;		/* the depths asked for include the spare entry */
	u32 sq_slots;		/* a variable-size user SQ states its size */
};

struct bnxt_re_wq_layout {
	u32 size;		/* in the doorbell's unit, WQEs or slots */
	u32 slots;
	u32 max_wr;
	u8 wqe_slots;		/* of the largest WQE */
	u8 max_sge;
	size_t bytes;		/* with the retransmission table */
};

enum bnxt_re_table_kind {
	BNXT_RE_NO_TABLE,
	BNXT_RE_SHORT_PSN_TABLE,
	BNXT_RE_PSN_TABLE,
	BNXT_RE_MSN_TABLE,
};

struct bnxt_re_qp_layout {
	struct bnxt_re_wq_layout sq;
	struct bnxt_re_wq_layout rq;	/* all zero with an SRQ */
	u32 max_inline;
	u32 table_entries;
	enum bnxt_re_table_kind table;
	bool variable;
};

/* Firmware takes read depths as entries of its outbound (ORRQ) and inbound (IRRQ) read queues. */
static inline u32 bnxt_re_orrq_entries(u32 reads)
{
	return reads + 1;
}

static inline u32 bnxt_re_irrq_entries(u32 reads)
{
	return 2 * reads + 2;
}

u32 bnxt_re_ring_depth(const struct bnxt_re_ring_rules *rules, u32 wanted, u32 most);
int bnxt_re_qp_layout(const struct bnxt_re_caps *caps, const struct bnxt_re_ring_rules *rules,
		      const struct ib_qp_init_attr *init, struct bnxt_re_qp_layout *layout);
void bnxt_re_static_layout(u32 wqes, u32 max_sge, struct bnxt_re_wq_layout *wq);

#endif
