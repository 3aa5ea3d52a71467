/* SPDX-License-Identifier: GPL-2.0 */
/* The RoCE engine of one adapter, and the objects that firmware keeps in it */
#ifndef SIM_ROCE_ENGINE_H
#define SIM_ROCE_ENGINE_H

#include <inttypes.h>
#include <linux/bitfield.h>
#include <string.h>

#include "check.h"
#include "counters.h"
#include "dma.h"
#include "hsi/cmd_cc.h"
#include "hsi/cmd_objects.h"
#include "hsi/event.h"
#include "hsi/lag.h"
#include "hsi/qp_stats.h"
#include "roce_hooks.h"

#define MAX_READS		126
#define MAX_QUEUE_DEPTH		0xffff
#define MAX_CQ_DEPTH		0x100000
#define MAX_PDS			0x10000
#define GONE_KEPT		16
#define MIN_RATE		1000
#define MAX_RATE		400000000

/* The first four are in the order of enum bnxt_re_ctx_table. */
enum kind {
	KIND_QP,
	KIND_KEY,
	KIND_SRQ,
	KIND_CQ,
	KIND_AH,
	KIND_GID,
	KIND_QP_STATS,
	KINDS,
	/* Named in commands, but not made by them */
	KIND_PD = KINDS,
	KIND_NQ,
};

/* The start of every object */
struct object {
	struct roce *roce;
	enum kind kind;
	u32 id;
	unsigned int users;
	/* An injected fault may have left the driver unable to destroy it. */
	bool excused;
};

/* What an object was known by */
struct gone {
	u32 id;
	u64 handle;
};

struct congestion {
	struct bnxt_re_cc_info base;
	u8 ext[BNXT_RE_CC_EXT_BYTES];
};

struct aggregation {
	/* An enum bnxt_re_lag_mode */
	u8 mode;
	u8 active;
	/* The second function's context, for what crosses its port */
	u16 stats_ctx;
	/* A fault or a reset of the second function has kept the driver from ending it in order. */
	bool excused;
};

struct roce {
	struct nic *nic;
	struct mailbox *mailbox;
	/* The settings as they were when the mailbox was last set up */
	u32 cap[SETTINGS];

	bool initialized;
	bool limits_requeried;
	/* An injected fault has kept the driver from shutting firmware down in order. */
	bool excused;
	/* A reset has ended what a driver had started, and that driver may not know. */
	bool orphaned;
	struct bnxt_re_cmd_init_fw init;
	bool mirroring;
	struct congestion cc;
	struct aggregation lag;
	/* The function whose port the packet in hand crosses */
	struct nic *port;
	/* What SET_FUNC_RESOURCES gives each VF, or zeros */
	struct bnxt_re_counts vf_quota;

	GHashTable *objects[KINDS];
	u32 last_freed[KINDS];
	struct gone gone[KINDS][GONE_KEPT];
	u32 deaths[KINDS];
	u8 key_tag;
	/* The write-combining pages with a push under way, and how many on each */
	GHashTable *pushes;

	struct counters counters;
};

struct command;
struct doorbell;

static inline u64 DIV_ROUND_UP(u64 dividend, u64 divisor)
{
	return (dividend + divisor - 1) / divisor;
}

static inline enum chip_gen gen(const struct roce *roce)
{
	return roce->nic->chip->gen;
}

/* True once in @n times, by the adapter's seed */
static inline bool one_in(struct roce *roce, int n)
{
	return !g_rand_int_range(roce->nic->rand, 0, n);
}

/* engine.c */
const char *kind_name(enum kind kind);
u32 object_limit(struct roce *roce, enum kind kind);
unsigned int object_count(struct roce *roce, enum kind kind);
void *object_new(struct roce *roce, enum kind kind, size_t size, u32 id);
u32 object_pick_id(struct roce *roce, enum kind kind);
void *object_find(struct roce *roce, enum kind kind, u32 id);
void object_free(struct object *object);
bool objects_excused(struct roce *roce);
void check_no_objects(struct roce *roce, const char *when);
void engine_stop(struct roce *roce);

/* aggregation.c */
u16 aggregation_caps(struct roce *roce);
struct roce *aggregation_lead(struct nic *nic);
void aggregation_check_off(struct nic *nic, const char *what);
u8 aggregation_home_port(struct roce *roce, u32 dpi);
struct nic *aggregation_port(struct roce *roce, u8 home);

/* garbage.c */
bool garbage_control(struct nic *nic, int argc, char **argv, GString *out);

/* context.c */
bool context_check(struct roce *roce, const struct bnxt_re_cmd_init_fw *init);
bool context_store(struct roce *roce, enum kind kind);
void context_tqm_factors(u8 *factors);

/* congestion.c */
void congestion_reset(struct roce *roce);
u8 congestion_cnp_ecn(struct roce *roce);

#endif
