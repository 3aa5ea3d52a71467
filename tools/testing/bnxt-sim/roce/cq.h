/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbells, completion queues and notifications */
#ifndef SIM_ROCE_CQ_H
#define SIM_ROCE_CQ_H

#include "hsi/cqe.h"
#include "memory.h"

/* Only the provider rings these, around a WQE that it copies to a write-combining page. */
#define DB_PUSH_START	12
#define DB_PUSH_END	13

#define CQ_ERROR_SEND_OVERFLOW	2
#define CQ_ERROR_RECV_OVERFLOW	5

struct doorbell {
	u8 type;
	u32 id;
	u32 index;
	bool epoch;
	u8 toggle;
	/* The page that it was written to */
	u32 dpi;
};

/* An index that the host advances by doorbell */
struct host_index {
	u32 depth;
	u32 index;
	bool epoch;
	/* The next doorbell may have either epoch. */
	bool epoch_unknown;
};

/* doorbell.c */
u32 host_index_advance(struct roce *roce, struct host_index *host, const struct doorbell *db,
		       u32 room, const char *rule);
void host_index_rewind(struct host_index *host);

/* How a CQ or an SRQ reports to its NQ */
struct notifier {
	u32 ring;
	u64 handle;
	u8 toggle;
	bool enabled;
	u16 sent;
};

/* notifier.c */
bool notifier_init(struct roce *roce, struct notifier *notifier, u32 ring, u64 handle);
struct bnxt_re_nqe notifier_entry(struct roce *roce, struct notifier *notifier, u8 type, u8 code);
void notifier_send(struct roce *roce, struct notifier *notifier, u8 type, u8 code);
void notifier_enable(struct roce *roce, struct notifier *notifier, const struct doorbell *db);
bool notifier_accepts_arm(struct roce *roce, struct notifier *notifier, const struct doorbell *db);

enum arm {
	ARM_NONE,
	ARM_SOLICITED,
	ARM_ALL,
};

struct cq {
	struct object object;
	struct pages pages;
	struct notifier notifier;
	u32 dpi;
	struct host_index consumer;
	u32 producer;
	bool phase;
	/* Entries so far: written, consumed, and up to the last solicited one */
	u64 written;
	u64 consumed;
	u64 solicited;
	enum arm arm;
	bool overflowed;
	/* From the cut-off entry until it is acknowledged */
	bool resizing;
	u8 resize_toggle;
	/* QPs in error that wait for the consumer to catch up; see qp_settle() */
	GQueue unsettled;
};

/* cq.c */
bool cq_is_full(const struct cq *cq);
void cq_overflow(struct cq *cq, u8 reason);
bool cq_post(struct cq *cq, enum bnxt_re_cqe_type type, struct bnxt_re_cqe *cqe, bool solicited);
void cq_doorbell(struct cq *cq, const struct doorbell *db);
void cq_doorbell_queue_event(struct roce *roce);
void cq_release(struct cq *cq);

#endif
