/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Entries of the event rings: the CREQ, for firmware's replies and error reports, and the
 * notification queues (NQs), for the events of CQs and SRQs
 */
#ifndef BNXT_RE_HSI_EVENT_H
#define BNXT_RE_HSI_EVENT_H

#include "regs.h"

#define BNXT_RE_EVENT_TYPE		GENMASK(5, 0)
/* Two bits of a notification, which on P7 the queue's next arming doorbell has to echo */
#define BNXT_RE_EVENT_TOGGLE		GENMASK(7, 6)
/* The phase tells new entries from old: it is 1 on the ring's first lap, and then alternates. */
#define BNXT_RE_EVENT_PHASE		BIT(0)

enum bnxt_re_event_type {
	BNXT_RE_EVENT_HWRM = 0x2e,
	BNXT_RE_EVENT_CQ = 0x30,
	BNXT_RE_EVENT_SRQ = 0x32,
	BNXT_RE_EVENT_DB_QUEUE = 0x34,
	BNXT_RE_EVENT_FIRMWARE = 0x38,
	BNXT_RE_EVENT_FUNCTION = 0x3a,
};

/* The code of a firmware event is a command's opcode, or one of these. */
#define BNXT_RE_CODE_QP_ERROR		0xc0
#define BNXT_RE_CODE_CQ_ERROR		0xc1

enum bnxt_re_cmd_status {
	BNXT_RE_STATUS_OK,
	BNXT_RE_STATUS_FAILED,
	BNXT_RE_STATUS_NO_RESOURCES,
	BNXT_RE_STATUS_BAD_COMMAND,
	BNXT_RE_STATUS_NOT_IMPLEMENTED,
	BNXT_RE_STATUS_BAD_PARAMETER,
	BNXT_RE_STATUS_HARDWARE,
	BNXT_RE_STATUS_INTERNAL,
};

struct bnxt_re_creqe {
	u8 type;
	u8 status;
	union {
		__le16 cookie;
		u8 cq_reason;
		struct {
			u8 req_state;
			u8 req_reason;
		};
	};
	union {
		__le32 id;
		u8 version[4];		/* QUERY_VERSION: major first */
	};
	u8 phase;
	u8 code;
	union {
		struct {
			u8 resp_state;
			u8 resp_reason;
		};
		struct {
			u8 push_state;
			u8 shaper;	/* MODIFY_QP */
#define BNXT_RE_SHAPER_FOUND		BIT(0)
		};
	};
	__le16 notifications;		/* DESTROY_CQ: how many the CQ ever sent */
	__le16 rsvd;
};

static_assert(sizeof(struct bnxt_re_creqe) == 16);

struct bnxt_re_nqe {
	u8 type;
	u8 code;
#define BNXT_RE_SRQ_LIMIT_REACHED	1
	__le16 rsvd0;
	__le32 handle_lo;
	u8 phase;
	u8 rsvd1[3];
	__le32 handle_hi;
};

static_assert(sizeof(struct bnxt_re_nqe) == 16);

#endif
