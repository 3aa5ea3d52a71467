/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the command channel, for this directory alone */
#ifndef BNXT_RE_SLOTS_H
#define BNXT_RE_SLOTS_H

#include "channel.h"

/* The rest of a cookie counts the slot's uses. The first slot is kept for pings. */
#define BNXT_RE_SLOTS		256
/* The longest wait under a lock that others need */
#define BNXT_RE_BRIEF_WAIT	(5 * HZ)

enum bnxt_re_slot_state {
	BNXT_RE_SLOT_FREE,
	BNXT_RE_SLOT_WAITING,
	BNXT_RE_SLOT_ANSWERED,
	BNXT_RE_SLOT_ABANDONED,
};

struct bnxt_re_cmd_slot {
	struct list_head node;
	struct completion done;
	struct bnxt_re_creqe reply;
	struct bnxt_re_mem *side;
	const struct bnxt_re_call *call;	/* while its caller waits */
	unsigned long sent;		/* in jiffies */
	unsigned long advanced;		/* when a command ahead of it was last answered */
	enum bnxt_re_slot_state state;
	u32 end;			/* the producer's index just after it */
	u32 ticket;			/* once it is abandoned */
	u16 cookie;
	u8 opcode;
	bool superseded;		/* a destroy, whose ID firmware has given out again */
};

/* The longest that firmware says a command can take, in jiffies */
static inline unsigned long bnxt_re_command_time(const struct bnxt_re_rcfw *rcfw)
{
	return secs_to_jiffies(rcfw->hw->caps.timeout_s);
}

/* How long after its sending an unanswered command counts as over, one way or the other */
static inline unsigned long bnxt_re_grace_time(const struct bnxt_re_rcfw *rcfw)
{
	return 4 * bnxt_re_command_time(rcfw);
}

/* slots.c */
int bnxt_re_slots_alloc(struct bnxt_re_rcfw *rcfw);
void bnxt_re_slots_free(struct bnxt_re_rcfw *rcfw);
struct bnxt_re_cmd_hdr *bnxt_re_call_header(const struct bnxt_re_call *call);
struct bnxt_re_cmd_slot *bnxt_re_slot_post(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
					   struct bnxt_re_mem *side);
void bnxt_re_slot_ping(struct bnxt_re_rcfw *rcfw);
void bnxt_re_slot_take_reply(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *reply);
bool bnxt_re_slot_collect(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot,
			  struct bnxt_re_call *call);

/* channel.c */
void bnxt_re_rcfw_kill_locked(struct bnxt_re_rcfw *rcfw, const char *cause);
bool bnxt_re_rcfw_service(struct bnxt_re_rcfw *rcfw);

/* health.c */
void bnxt_re_health_work(struct work_struct *work);
void bnxt_re_health_heard_again(struct bnxt_re_rcfw *rcfw);

/* leftover.c. All but the first two need the channel's lock. */
void bnxt_re_leftovers_init(struct bnxt_re_rcfw *rcfw);
void bnxt_re_leftovers_close(struct bnxt_re_rcfw *rcfw);
bool bnxt_re_leftover_may_retry(struct bnxt_re_rcfw *rcfw, u32 ticket);
void bnxt_re_leftover_note_timeout(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call);
void bnxt_re_leftover_note_late_reply(struct bnxt_re_rcfw *rcfw, u32 ticket,
				      const struct bnxt_re_creqe *reply);
void bnxt_re_leftover_note_new_id(struct bnxt_re_rcfw *rcfw, u8 destroy, u32 id);

#endif
