/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Registers, doorbells and page tables.
 *
 * The headers in this directory hold wire formats and nothing else, so that
 * the NIC model and the provider can include them from user space.
 */
#ifndef BNXT_RE_HSI_REGS_H
#define BNXT_RE_HSI_REGS_H

#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/types.h>

#define BNXT_RE_REG_BAR			0
#define BNXT_RE_DB_BAR			2

/* Command mailbox, in the register BAR */
#define BNXT_RE_MBOX_RING_LO		0x600
#define BNXT_RE_MBOX_RING_HI		0x604
#define BNXT_RE_MBOX_CONFIG		0x608
#define  BNXT_RE_MBOX_LEVELS		GENMASK(1, 0)
#define  BNXT_RE_MBOX_SLOTS		GENMASK(15, 2)
#define  BNXT_RE_MBOX_CREQ		GENMASK(31, 16)
#define BNXT_RE_MBOX_PROD		0x60c
#define  BNXT_RE_MBOX_PROD_INDEX	GENMASK(15, 0)
#define  BNXT_RE_MBOX_PROD_RESTART	BIT(31)
#define BNXT_RE_MBOX_TRIGGER		0x700

/*
 * The chip's internal (GRC) registers, such as the doorbell FIFO's, are read through a window in
 * the register BAR. The select register says which 4 KiB page of them it shows.
 */
#define BNXT_RE_GRC_WINDOW_SELECT	0x404
#define BNXT_RE_GRC_WINDOW		0x2000
#define BNXT_RE_GRC_PAGE		GENMASK(31, 12)
#define BNXT_RE_GRC_OFFSET		GENMASK(11, 2)

/* Where P5 keeps the privileged doorbell page */
#define BNXT_RE_P5_PF_DB_OFFSET		0x10000
#define BNXT_RE_P5_VF_DB_OFFSET		0x4000

/*
 * A queue doorbell: one indivisible 64-bit write. The epoch bit flips each time the index wraps.
 * The toggle bits echo those of the queue's latest notification.
 */
#define BNXT_RE_DB_INDEX		GENMASK_ULL(23, 0)
#define BNXT_RE_DB_EPOCH		BIT_ULL(24)
#define BNXT_RE_DB_TOGGLE		GENMASK_ULL(26, 25)
#define BNXT_RE_DB_ID			GENMASK_ULL(51, 32)
#define BNXT_RE_DB_VALID		BIT_ULL(58)
#define BNXT_RE_DB_TYPE			GENMASK_ULL(63, 60)

enum bnxt_re_db_type {
	BNXT_RE_DB_SQ,
	BNXT_RE_DB_RQ,
	BNXT_RE_DB_SRQ,
	BNXT_RE_DB_SRQ_ARM,
	BNXT_RE_DB_CQ,
	BNXT_RE_DB_CQ_ARM_SOLICITED,
	BNXT_RE_DB_CQ_ARM_ALL,
	BNXT_RE_DB_CQ_ARM_ENABLE,
	BNXT_RE_DB_SRQ_ARM_ENABLE,
	BNXT_RE_DB_CQ_CUTOFF_ACK,
	BNXT_RE_DB_NQ,
	BNXT_RE_DB_NQ_ARM,
};

/* P4 rings its NQs and CREQ like Ethernet completion rings, with 32 bits. */
#define BNXT_RE_DB32_INDEX_VALID	BIT(26)
#define BNXT_RE_DB32_DISARM		BIT(27)
#define BNXT_RE_DB32_COMPLETION		BIT(29)

/* Low bits of a page-table entry */
#define BNXT_RE_PTE_VALID		BIT_ULL(0)
#define BNXT_RE_PTE_LAST		BIT_ULL(1)
#define BNXT_RE_PTE_NEXT_TO_LAST	BIT_ULL(2)

/* Access rights of regions and windows, and of QPs on P4 */
#define BNXT_RE_ACCESS_LOCAL_WRITE	BIT(0)
#define BNXT_RE_ACCESS_REMOTE_READ	BIT(1)
#define BNXT_RE_ACCESS_REMOTE_WRITE	BIT(2)
#define BNXT_RE_ACCESS_REMOTE_ATOMIC	BIT(3)
#define BNXT_RE_ACCESS_BIND		BIT(4)
#define BNXT_RE_ACCESS_ZERO_BASED	BIT(5)
/* From P5 on, these two trade places for a QP. */
#define BNXT_RE_P5_QP_REMOTE_WRITE	BIT(1)
#define BNXT_RE_P5_QP_REMOTE_READ	BIT(2)

enum bnxt_re_network {
	BNXT_RE_NET_ROCE_V1 = 0,
	BNXT_RE_NET_IPV4 = 2,
	BNXT_RE_NET_IPV6 = 3,
};

#endif
