/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Work queue entries, and the retransmission tables behind an RC send queue */
#ifndef BNXT_RE_HSI_WQE_H
#define BNXT_RE_HSI_WQE_H

#include "regs.h"

/* A WQE is two header slots, then a slot for each SGE or 16 inline bytes. */
#define BNXT_RE_SLOT_SIZE		16
#define BNXT_RE_HDR_SLOTS		2
#define BNXT_RE_STATIC_SLOTS		8
#define BNXT_RE_STATIC_SGES		6
#define BNXT_RE_VARIABLE_SGES		13

enum bnxt_re_wqe_type {
	BNXT_RE_WQE_SEND = 0x0,
	BNXT_RE_WQE_SEND_IMM = 0x1,
	BNXT_RE_WQE_SEND_INV = 0x2,
	BNXT_RE_WQE_WRITE = 0x4,
	BNXT_RE_WQE_WRITE_IMM = 0x5,
	BNXT_RE_WQE_READ = 0x6,
	BNXT_RE_WQE_CMP_SWAP = 0x8,
	BNXT_RE_WQE_FETCH_ADD = 0xb,
	BNXT_RE_WQE_LOCAL_INV = 0xc,
	BNXT_RE_WQE_FAST_REG = 0xd,
	BNXT_RE_WQE_BIND = 0xe,
	BNXT_RE_WQE_RECV = 0x80,
};

#define BNXT_RE_WQE_SIGNAL		BIT(0)
#define BNXT_RE_WQE_READ_FENCE		BIT(1)
#define BNXT_RE_WQE_FENCE		BIT(2)
#define BNXT_RE_WQE_SOLICIT		BIT(3)
#define BNXT_RE_WQE_INLINE		BIT(4)

struct bnxt_re_sge {
	__le64 addr;
	__le32 key;
	__le32 length;
};

/* The first header slot */
struct bnxt_re_wqe_head {
	u8 type;
	u8 flags;
	union {
		u8 slots;	/* left 0 by atomics and local operations */
		u8 access;	/* fast-reg and bind */
	};
	u8 page_shift;		/* fast-reg: less 12 */
	/*
	 * Immediate data as a number, the key to invalidate or register, an
	 * atomic's rkey, or the flags of a raw send or a bind
	 */
	__le32 key;
#define BNXT_RE_RAW_ICRC		BIT(8)
#define BNXT_RE_BIND_ZERO_BASED		BIT(0)
#define BNXT_RE_BIND_TYPE_2		BIT(1)
	union {
		struct {
			__le32 length;
			__le32 qkey;
		};
		__le64 atomic_addr;
		__le64 reg_length;
#define BNXT_RE_FAST_REG_LENGTH		GENMASK_ULL(39, 0)
#define BNXT_RE_FAST_REG_TABLE_SHIFT	GENMASK_ULL(60, 56)	/* less 12 */
#define BNXT_RE_FAST_REG_LEVELS		GENMASK_ULL(63, 62)
		struct {
			__le32 parent_key;
			__le32 window_key;
		};
		__le64 tag;	/* receive: 20 bits that return in the CQE */
	};
};

/* The second header slot */
union bnxt_re_wqe_ext {
	__le64 raw[2];
	struct {
		__le32 qpn;
		__le32 ah;
	} ud;
	struct {
		__le64 addr;
		__le32 key;
	} rdma;
	struct {
		__le64 swap;
		__le64 compare;
	} atomic;
	struct {
		__le64 table;
		__le64 iova;
	} reg;
	struct {
		__le64 addr;
		__le64 length;
	} bind;
};

static_assert(sizeof(struct bnxt_re_sge) == BNXT_RE_SLOT_SIZE);
static_assert(sizeof(struct bnxt_re_wqe_head) == BNXT_RE_SLOT_SIZE);
static_assert(sizeof(union bnxt_re_wqe_ext) == BNXT_RE_SLOT_SIZE);

#define BNXT_RE_QPN_MASK		GENMASK(23, 0)
#define BNXT_RE_AH_MASK			GENMASK(19, 0)
#define BNXT_RE_PSN_MASK		GENMASK(23, 0)

/*
 * An RC SQ is followed by a table from which retransmission finds the WQE for a PSN. A PSN table
 * has one of these entries for each WQE. On P4 the entry ends before @start_slot.
 */
struct bnxt_re_psn_entry {
	__le32 first;
#define BNXT_RE_PSN_WQE_TYPE		GENMASK(31, 24)
	__le32 next;
/* P4 writes this to ask for a fence before the WQE is reported. */
#define BNXT_RE_PSN_MARK		BIT(31)
	__le64 start_slot;
};

#define BNXT_RE_P4_PSN_ENTRY_SIZE	8

/*
 * A message sequence number (MSN) table replaces the PSN table on some firmware. It has one of
 * these words for each request that reaches the wire.
 */
#define BNXT_RE_MSN_FIRST_PSN		GENMASK_ULL(23, 0)
#define BNXT_RE_MSN_NEXT_PSN		GENMASK_ULL(47, 24)
/* The request's place in the SQ, in the doorbell's unit: WQEs, or slots if their size varies */
#define BNXT_RE_MSN_START_SLOT		GENMASK_ULL(63, 48)

#endif
