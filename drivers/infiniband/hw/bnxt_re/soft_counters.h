/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver itself counts. hw_counters/table.c gives each its name. */
#ifndef BNXT_RE_SOFT_COUNTERS_H
#define BNXT_RE_SOFT_COUNTERS_H

/* Events, whose counts only grow */
enum bnxt_re_count {
	BNXT_RE_COUNT_CMD_FAILED,
	BNXT_RE_COUNT_CMD_TIMEOUT,
	BNXT_RE_COUNT_CMDQ_FULL,
	BNXT_RE_COUNT_REPLY_LATE,
	BNXT_RE_COUNT_REPLY_STRAY,
	BNXT_RE_COUNT_POLL_IRQ_ON,	/* a reply was found by polling, interrupts on */
	BNXT_RE_COUNT_POLL_IRQ_OFF,
	BNXT_RE_COUNT_IRQ_STARTED,
	BNXT_RE_COUNT_IRQ_STOPPED,
	BNXT_RE_COUNT_DB_QUEUE_EVENT,
	BNXT_RE_COUNT_PACING_ALERT,
	BNXT_RE_COUNT_PACING_RESCHED,
	BNXT_RE_COUNT_PACING_COMPLETE,
	BNXT_RE_COUNT_CQ_RESIZE,
	BNXT_RE_COUNT_QUERY_FAILED,	/* a query of firmware's counters */
	BNXT_RE_COUNT_QP_ERROR,
	BNXT_RE_COUNT_CQ_ERROR,
	BNXT_RE_COUNT_FUNC_ERROR,
	BNXT_RE_COUNT_BAD_CQE,
	BNXT_RE_COUNT_STRAY_NQE,
	BNXT_RE_COUNT_RESTART,		/* an IB device has replaced an earlier one */
	BNXT_RE_COUNTS
};

/* Kinds of object. The driver keeps how many of each exist, and the most that ever did. */
enum bnxt_re_gauge {
	BNXT_RE_GAUGE_PD,
	BNXT_RE_GAUGE_AH,
	BNXT_RE_GAUGE_QP,
	BNXT_RE_GAUGE_RC_QP,
	BNXT_RE_GAUGE_UD_QP,
	BNXT_RE_GAUGE_SRQ,
	BNXT_RE_GAUGE_CQ,
	BNXT_RE_GAUGE_MR,
	BNXT_RE_GAUGE_MW,
	BNXT_RE_GAUGES
};

#endif
