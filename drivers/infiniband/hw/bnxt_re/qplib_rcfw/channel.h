/* SPDX-License-Identifier: GPL-2.0 */
/* The command channel to RoCE firmware */
#ifndef BNXT_RE_CHANNEL_H
#define BNXT_RE_CHANNEL_H

#include <linux/semaphore.h>

#include "evq.h"
#include "hsi/cmd_cc.h"
#include "hsi/cmd_objects.h"

/* One command. The channel copies in and out, so all of this can be on the stack. */
struct bnxt_re_call {
	void *cmd;			/* begins with a header that has the opcode */
	size_t size;
	void *side;			/* gets the side buffer, on success */
	size_t side_size;
	bool atomic:1;			/* spin, as the caller can't sleep; no side buffer */
	bool brief:1;			/* the caller holds a lock that others need */
	bool destroys:1;		/* an object, so it is of use even on a dead channel */
	bool insistent:1;		/* send it even to silent firmware */
	bool quiet:1;			/* a refusal is no news */
	bool lingers:1;			/* it makes no object, yet matters if it is done late */
	u8 undo;			/* the opcode that destroys what it makes */
	u8 undo_key;			/* and the type of key, for DEALLOCATE_KEY */
	/* After a timeout, this stands for whatever firmware may have been left with. */
	u32 ticket;
	struct bnxt_re_creqe reply;
};

#define BNXT_RE_CALL(command, ...) \
	((struct bnxt_re_call) { .cmd = &(command), .size = sizeof(command), __VA_ARGS__ })

struct bnxt_re_rcfw;
struct bnxt_re_cmd_slot;
struct seq_buf;

/*
 * Gets each CREQ entry that isn't a reply, and NULL once when the channel dies.
 * It runs under the channel's lock, and should only queue work.
 */
typedef void (*bnxt_re_event_fn)(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *event);

struct bnxt_re_rcfw {
	struct bnxt_re_evq creq;	/* its lock guards the whole channel */
	struct bnxt_re_hw *hw;
	bnxt_re_event_fn event;
	struct bnxt_re_mem *ring;
	struct bnxt_re_cmd_slot *slots;
	struct list_head free_slots;
	struct list_head waiting;	/* slots whose caller is there, oldest first */
	struct list_head abandoned;	/* slots whose caller has left, likewise */
	struct list_head spare_sides;
	struct semaphore room;
	/* Held while the core adds a client to the device, under locks that all devices share */
	struct rw_semaphore *core_lock;
	struct work_struct health_work;
	u32 prod;
	u32 read;			/* how far replies show firmware to have read */
	u32 replies;
	unsigned long last_reply;	/* in jiffies, and not to a ping */
	const char *cause;		/* of its death */
	bool ready;			/* firmware has been told where the ring is */
	bool started;
	bool in_doubt;			/* nothing has come since a timeout */
	bool dead;			/* for good: only destroys may still be sent */
	bool mute;			/* nor are those sent */
	bool silent;			/* it died of that, and firmware hasn't been heard since */
	bool closed;			/* the adapter is left alone altogether */
	bool initialized;		/* this channel's INITIALIZE_FW may be in effect */
	bool stop_sent;

	/* leftover.c */
	struct xarray leftovers;	/* by ticket */
	u32 last_ticket;
	bool untracked;			/* there was no memory to note one down */
	unsigned long reap_delay;
};

void bnxt_re_rcfw_init(struct bnxt_re_rcfw *rcfw, struct bnxt_re_hw *hw, bnxt_re_event_fn event,
		       struct rw_semaphore *core_lock);
int bnxt_re_rcfw_open(struct bnxt_re_rcfw *rcfw);
void bnxt_re_rcfw_close(struct bnxt_re_rcfw *rcfw);
void bnxt_re_rcfw_kill(struct bnxt_re_rcfw *rcfw, const char *cause);
void bnxt_re_rcfw_detach(struct bnxt_re_rcfw *rcfw, const char *cause);
void bnxt_re_rcfw_describe(struct bnxt_re_rcfw *rcfw, struct seq_buf *text);
int bnxt_re_exec(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call);
int bnxt_re_exec_destroy(struct bnxt_re_rcfw *rcfw, struct bnxt_re_call *call);
int bnxt_re_destroy_id(struct bnxt_re_rcfw *rcfw, enum bnxt_re_opcode opcode, u32 id);
int bnxt_re_query_id(struct bnxt_re_rcfw *rcfw, enum bnxt_re_opcode opcode, u32 id,
		     void *side, size_t size);

static inline bool bnxt_re_rcfw_dead(const struct bnxt_re_rcfw *rcfw)
{
	return READ_ONCE(rcfw->dead);
}

/* Whether firmware may have carried out a command although it failed with @err */
static inline bool bnxt_re_cmd_unsure(int err)
{
	return err == -ETIMEDOUT;
}

/* health.c */
bool bnxt_re_rcfw_answers(struct bnxt_re_rcfw *rcfw);

/* func.c */
int bnxt_re_fw_read_features(struct bnxt_re_rcfw *rcfw);
int bnxt_re_fw_read_limits(struct bnxt_re_rcfw *rcfw);
int bnxt_re_fw_read_version(struct bnxt_re_rcfw *rcfw);
int bnxt_re_fw_init(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_init_fw *cmd, u32 stats_ctx);
int bnxt_re_fw_deinit(struct bnxt_re_rcfw *rcfw);
int bnxt_re_fw_deinit_earlier(struct bnxt_re_rcfw *rcfw);
int bnxt_re_fw_set_vf_quotas(struct bnxt_re_rcfw *rcfw, u32 vfs, u32 stats_ctx);

/* cc.c */
int bnxt_re_cc_query(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cc_info_tlv *info);
int bnxt_re_cc_modify(struct bnxt_re_rcfw *rcfw, struct bnxt_re_cmd_modify_cc_tlv *cmd);
int bnxt_re_cc_switch(struct bnxt_re_rcfw *rcfw, bool on);

#endif
