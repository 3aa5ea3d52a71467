/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the command channel, for this directory alone */
#ifndef BNXT_RE_RCFW_H
#define BNXT_RE_RCFW_H

#include <linux/hashtable.h>
#include <linux/semaphore.h>

#include "channel.h"
#include "commands.h"
#include "evq.h"
#include "leftover.h"

/*
 * Each command in flight has a slot; the first slot is kept for pings. A reply finds its slot by
 * the cookie that it echoes, which is the slot's index and a count of the slot's uses.
 */
#define BNXT_RE_SLOTS		256
/* The longest wait under a lock that others need */
#define BNXT_RE_BRIEF_WAIT	(5 * HZ)

/* An object, as the command that destroys it names it */
struct bnxt_re_fw_object {
	u8 destroy;			/* the opcode */
	u8 key_type;			/* for DEALLOCATE_KEY */
	u32 id;
};

/**
 * struct bnxt_re_call - One command, and how to wait for it
 * @cmd: the command, which begins with a header that has the opcode
 * @size: its size
 * @resp: for a query, where the answer goes if firmware agrees
 * @resp_size: the size of that
 * @destroys: for a destroy, its object. Only these are sent in the state BNXT_RE_DESTROY_ONLY.
 * @atomic: the caller can't sleep, so spin. Not for queries.
 * @brief: the caller holds a lock that others need, so give up early
 * @insistent: send it in every state before BNXT_RE_CLOSED, even if firmware is silent
 * @quiet: don't log a refusal
 * @may_refuse: a refusal is no fault, so it is neither logged nor counted
 * @lingers: it creates nothing, but needs a ticket after a timeout as firmware may still run it
 * @undo: for a create, the opcode that destroys what it makes
 * @undo_key: the type of key, if @undo is DEALLOCATE_KEY
 * @ticket: on return, the leftover that the command has left, if any. A repeated destroy passes its
 *	leftover's ticket in.
 * @reply: firmware's reply
 *
 * The channel copies in and out, so all of this can be on the stack.
 */
struct bnxt_re_call {
	void *cmd;
	size_t size;
	void *resp;
	size_t resp_size;
	const struct bnxt_re_fw_object *destroys;
	bool atomic:1;
	bool brief:1;
	bool insistent:1;
	bool quiet:1;
	bool may_refuse:1;
	bool lingers:1;
	u8 undo;
	u8 undo_key;
	u32 ticket;
	struct bnxt_re_creqe reply;
};

#define BNXT_RE_CALL(command, ...) \
	((struct bnxt_re_call) { .cmd = &(command), .size = sizeof(command), __VA_ARGS__ })

enum bnxt_re_slot_state {
	BNXT_RE_SLOT_FREE,
	BNXT_RE_SLOT_WAITING,
	BNXT_RE_SLOT_ANSWERED,
	BNXT_RE_SLOT_ABANDONED,
};

/**
 * struct bnxt_re_cmd_slot - A command, from its sending until firmware has replied
 * @node: its place on the channel's list for its state
 * @done: wakes the caller
 * @reply: firmware's reply
 * @resp: the buffer that firmware writes a query's answer to
 * @call: the command, while its caller waits
 * @sent: when it was sent, in jiffies
 * @advanced: when a command ahead of it was last answered
 * @state: where it stands
 * @end: the command ring's producer index just after this command
 * @ticket: once the caller has left, the leftover that a late reply is about
 * @cookie: what the reply has to carry
 * @opcode: the command's, for the core dump
 * @superseded: it is a destroy whose ID firmware has given out again, so it has evidently worked
 */
struct bnxt_re_cmd_slot {
	struct list_head node;
	struct completion done;
	struct bnxt_re_creqe reply;
	struct bnxt_re_mem *resp;
	const struct bnxt_re_call *call;
	unsigned long sent;
	unsigned long advanced;
	enum bnxt_re_slot_state state;
	u32 end;
	u32 ticket;
	u16 cookie;
	u8 opcode;
	bool superseded;
};

/**
 * struct bnxt_re_rcfw - The command channel to RoCE firmware
 * @creq: the ring of replies and events. Its lock guards the whole channel, and the device's state.
 * @rdev: the device
 * @event: called for each entry of @creq that isn't a reply
 * @ring: the ring of commands
 * @slots: all of the slots
 * @free_slots: those that can be used, longest unused first
 * @waiting: those whose caller is waiting, oldest first
 * @abandoned: those whose caller has left, oldest first
 * @spare_resps: response buffers that no slot has
 * @sleepers: limits how many commands of sleeping callers are in flight
 * @health_work: pings firmware after a timeout
 * @prod: the producer's index in @ring
 * @read: how far firmware has read @ring, as far as its replies show
 * @replies: how many replies have come
 * @silent_rounds: how many runs of @health_work in a row have got no reply
 * @last_reply: when the latest reply came, not counting pings, in jiffies
 * @ready: firmware has been told where @ring is
 * @started: a command has been sent
 * @in_doubt: a wait has timed out and no reply has come since, so firmware may be dead
 * @initialized: this channel's INITIALIZE_FW may be in effect
 * @stop_sent: DEINITIALIZE_FW has been sent, or is about to be
 * @leftovers: objects that firmware may still have, by ticket
 * @holders: the leftovers that keep a number from reuse, by the number's kind and value
 * @last_ticket: the latest ticket that was given out
 * @untracked: a leftover couldn't be recorded for lack of memory, so any number may be in use
 * @reap_delay: the pause before destroys are next repeated
 */
struct bnxt_re_rcfw {
	struct bnxt_re_evq creq;
	struct bnxt_re_dev *rdev;
	bnxt_re_event_fn event;
	struct bnxt_re_mem *ring;
	struct bnxt_re_cmd_slot *slots;
	struct list_head free_slots;
	struct list_head waiting;
	struct list_head abandoned;
	struct list_head spare_resps;
	struct semaphore sleepers;
	struct work_struct health_work;
	u32 prod;
	u32 read;
	u32 replies;
	u32 silent_rounds;
	unsigned long last_reply;
	bool ready;
	bool started;
	bool in_doubt;
	bool initialized;
	bool stop_sent;

	struct xarray leftovers;
	DECLARE_HASHTABLE(holders[BNXT_RE_NUMBERS], 8);
	u32 last_ticket;
	bool untracked;
	unsigned long reap_delay;
};

/* The pause before a destroy is first repeated, and the longest that it grows to */
#define BNXT_RE_FIRST_REAP_DELAY	(HZ / 4)
#define BNXT_RE_LONGEST_REAP_DELAY	(8 * HZ)
/* Marks a leftover whose destroy hasn't been sent, as firmware was in doubt or no slot was free */
#define BNXT_RE_WITHHELD		XA_MARK_0

/* The longest that firmware says a command can take, in jiffies */
static inline unsigned long bnxt_re_command_time(const struct bnxt_re_rcfw *rcfw)
{
	return secs_to_jiffies(rcfw->rdev->caps.timeout_s);
}

/* The grace time: this long after it was sent, firmware is trusted not to run a command any more */
static inline unsigned long bnxt_re_grace_time(const struct bnxt_re_rcfw *rcfw)
{
	return 4 * bnxt_re_command_time(rcfw);
}

/* reaper.c */
u32 bnxt_re_destroy_object(struct bnxt_re_dev *rdev, struct bnxt_re_fw_object object, bool atomic);
int bnxt_re_try_destroy_object(struct bnxt_re_dev *rdev, struct bnxt_re_fw_object object,
			       u32 *ticket);

/* channel.c */
int bnxt_re_exec(struct bnxt_re_dev *rdev, struct bnxt_re_call *call);
int bnxt_re_exec_retry(struct bnxt_re_dev *rdev, struct bnxt_re_call *call);
int bnxt_re_exec_create(struct bnxt_re_dev *rdev, struct bnxt_re_call *call,
			struct bnxt_re_created *made);
int bnxt_re_exec_query(struct bnxt_re_dev *rdev, enum bnxt_re_opcode opcode, u32 id, void *resp,
		       size_t size);

/* health.c */
void bnxt_re_health_work(struct work_struct *work);

/* creq.c */
int bnxt_re_creq_create(struct bnxt_re_rcfw *rcfw);
bool bnxt_re_creq_poll(struct bnxt_re_rcfw *rcfw);

/* slots.c */
int bnxt_re_slots_alloc(struct bnxt_re_rcfw *rcfw);
void bnxt_re_slots_free(struct bnxt_re_rcfw *rcfw);
struct bnxt_re_cmd_hdr *bnxt_re_call_header(const struct bnxt_re_call *call);
struct bnxt_re_cmd_slot *bnxt_re_slot_post(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call,
					   struct bnxt_re_mem *resp);
void bnxt_re_slot_ping(struct bnxt_re_rcfw *rcfw);
void bnxt_re_slot_take_reply(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *reply);
bool bnxt_re_slot_collect(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_slot *slot,
			  struct bnxt_re_call *call);
void bnxt_re_dev_degrade_locked(struct bnxt_re_dev *rdev, enum bnxt_re_dev_state state,
				const char *cause);

/* cmd_address.c */
u8 bnxt_re_path_tos(struct bnxt_re_dev *rdev, const struct rdma_ah_attr *path, u8 network);

/* leftover.c: with the channel's lock held */
bool bnxt_re_leftover_may_retry(struct bnxt_re_rcfw *rcfw, u32 ticket);
void bnxt_re_leftover_note_timeout(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call);
void bnxt_re_leftover_note_late_reply(struct bnxt_re_rcfw *rcfw, u32 ticket,
				      const struct bnxt_re_creqe *reply);
void bnxt_re_leftover_note_new_id(struct bnxt_re_rcfw *rcfw, u8 destroy, u32 id);

/* leftover.c: without it */
void bnxt_re_leftovers_init(struct bnxt_re_rcfw *rcfw);
u32 bnxt_re_leftover_add(struct bnxt_re_rcfw *rcfw, struct bnxt_re_fw_object object, bool withheld);
bool bnxt_re_leftover_begin_retry(struct bnxt_re_rcfw *rcfw, u32 ticket, bool now,
				  struct bnxt_re_fw_object *object);
void bnxt_re_leftover_end_retry(struct bnxt_re_rcfw *rcfw, u32 ticket, int err);
bool bnxt_re_leftover_is_gone(struct bnxt_re_rcfw *rcfw, u32 ticket);
bool bnxt_re_leftovers_free(struct bnxt_re_rcfw *rcfw, bool all);

#endif
