/* SPDX-License-Identifier: GPL-2.0 */
/* Queues that are made without the provider, so that every field can be anything. */
#ifndef BNXT_RE_TEST_BARE_H
#define BNXT_RE_TEST_BARE_H

#include "census.h"

#define ALL_ONES	(~0ULL)
#define RING_BYTES	(48 * MIB)
#define REPLY_WORDS	12

enum bare_kind { BARE_CQ, BARE_QP, BARE_SRQ };

enum reply_place {
	GOOD_REPLY,
	BAD_DRIVER_REPLY,	/* the driver can't write its part */
	BAD_CORE_REPLY,		/* it can, and the core then has to undo its work */
};

/* Each field is cut to the width that the request has for it. */
struct ask {
	u64 depth, sges, ring;
	u64 recv_depth, recv_sges, recv_ring, inline_size, slots, psns;
	u64 vector, cookie, mask;
	const u32 *region;	/* a handle */
	bool as_buffer;		/* the CQ's ring is in an attribute */
	int extra_bytes;	/* how much longer the driver's part is than it has to be */
	u8 last_byte;		/* of such a longer one */
	enum reply_place reply;
};

/* Fields that are given later take the place of these. */
#define ASK(...) (&(struct ask){							\
	.depth = 200, .sges = 1, .ring = bare.ring, .slots = 1024,			\
	.recv_depth = 200, .recv_sges = 1, .recv_ring = bare.ring + RING_BYTES / 2,	\
	__VA_ARGS__									\
})

extern struct bare {
	u64 ring;		/* RING_BYTES, with a page that is not mapped after them */
	u64 read_only;
	void *unmapped;
	bool by_write;		/* use write() rather than ioctl() */
	u32 cq;			/* the handle of the one that QPs use */
	u32 reply[REPLY_WORDS];	/* the driver's part of the last, which starts with an ID */
} bare;

/* All of these use the far side's context and PD. */
void bare_init(void);
int bare_create(enum bare_kind kind, const struct ask *ask, u32 *handle);
int bare_destroy(const struct side *side, enum bare_kind kind, u32 handle);
int bare_resize(const struct side *side, u32 handle, u32 depth, u64 ring, size_t request_size);
int bare_poll(const struct side *side, u32 handle);

#endif
