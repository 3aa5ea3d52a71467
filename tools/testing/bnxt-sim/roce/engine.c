// SPDX-License-Identifier: GPL-2.0
/* The engine's life cycle, and its tables of objects */
#include "command.h"
#include "cq.h"
#include "qp_stats.h"
#include "stat_ctx.h"
#include "trace.h"

const char *kind_name(enum kind kind)
{
	static const char * const names[] = {
		"qp", "mr", "srq", "cq", "ah", "gid", "qp_stat", "pd", "nq",
	};

	return names[kind];
}

/* Returns what the PF has given its VF, or 0 if it has set no limit. */
static u32 quota_from_pf(struct roce *roce, enum kind kind)
{
	struct nic *pf = roce->nic->chip->vf ? roce->nic->kin : NULL;
	const struct bnxt_re_counts quota = pf ? pf->roce->vf_quota : (struct bnxt_re_counts) {};
	const u32 by_kind[KINDS] = { quota.qps, quota.mrs, quota.srqs, quota.cqs };

	return by_kind[kind];
}

/* P4's limits are low because its driver allocates host memory for all of them. */
u32 object_limit(struct roce *roce, enum kind kind)
{
	static const u32 p4[KINDS] = { 2048, 32768, 1024, 4096, 65536 };
	static const u32 later[KINDS] = { 65536, 262144, 8192, 131072, 131072 };

	if (kind == KIND_GID)
		return roce->nic->setting[SET_GIDS];
	if (kind == KIND_QP_STATS)
		return roce->nic->setting[SET_QP_STATS];
	return quota_from_pf(roce, kind) ?: gen(roce) == CHIP_P4 ? p4[kind] : later[kind];
}

unsigned int object_count(struct roce *roce, enum kind kind)
{
	return g_hash_table_size(roce->objects[kind]);
}

void *object_find(struct roce *roce, enum kind kind, u32 id)
{
	return g_hash_table_lookup(roce->objects[kind], GUINT_TO_POINTER(id));
}

static u32 random_id(struct roce *roce, enum kind kind)
{
	GRand *rand = roce->nic->rand;

	switch (kind) {
	case KIND_QP:
		/* The provider loses the other high bits of a datagram's source QPN. */
		return g_rand_int_range(rand, 2, 0x10000) | (one_in(roce, 2) ? BIT(19) : 0);
	case KIND_KEY:
		return g_rand_int_range(rand, 1, 0xffffff);
	case KIND_GID:
		if (gen(roce) == CHIP_P4 && !object_find(roce, KIND_GID, 0))
			return 0;
		return g_rand_int_range(rand, 1, 0x400);
	case KIND_QP_STATS:
		return object_find(roce, kind, 0) ? g_rand_int_range(rand, 1, BIT(20)) : 0;
	default:
		return g_rand_int_range(rand, 1, BIT(20));
	}
}

/* IDs are sparse, and every other one is the ID that was freed last. */
u32 object_pick_id(struct roce *roce, enum kind kind)
{
	u32 id = roce->last_freed[kind];

	if (id < 2 || kind == KIND_GID || one_in(roce, 2))
		id = random_id(roce, kind);
	while (object_find(roce, kind, id))
		id = random_id(roce, kind);
	return id;
}

void *object_new(struct roce *roce, enum kind kind, size_t size, u32 id)
{
	struct object *object = g_malloc0(size);

	object->roce = roce;
	object->kind = kind;
	object->id = id;
	g_hash_table_insert(roce->objects[kind], GUINT_TO_POINTER(id), object);
	return object;
}

static u64 handle_of(void *data)
{
	switch (((struct object *)data)->kind) {
	case KIND_QP:
		return ((struct qp *)data)->handle;
	case KIND_CQ:
		return ((struct cq *)data)->notifier.handle;
	case KIND_SRQ:
		return ((struct srq *)data)->notifier.handle;
	default:
		return 0;
	}
}

static void object_release(void *data)
{
	struct object *object = data;

	if (object->kind == KIND_QP)
		qp_release(data);
	if (object->kind == KIND_CQ)
		cq_release(data);
	if (object->kind == KIND_QP_STATS)
		qp_stats_release(data);
	trace_forget(object);
	object->roce->last_freed[object->kind] = object->id;
	g_free(object);
}

void object_free(struct object *object)
{
	struct roce *roce = object->roce;

	roce->gone[object->kind][roce->deaths[object->kind]++ % GONE_KEPT] = (struct gone) {
		.id = object->id,
		.handle = handle_of(object),
	};
	g_hash_table_remove(roce->objects[object->kind], GUINT_TO_POINTER(object->id));
}

static struct object *any_object(struct roce *roce, bool excused)
{
	GHashTableIter iter;
	void *value;

	for (int kind = 0; kind < KINDS; kind++) {
		g_hash_table_iter_init(&iter, roce->objects[kind]);
		while (g_hash_table_iter_next(&iter, NULL, &value))
			if (((struct object *)value)->excused == excused)
				return value;
	}
	return NULL;
}

bool objects_excused(struct roce *roce)
{
	return roce->excused || any_object(roce, true);
}

void check_no_objects(struct roce *roce, const char *when)
{
	struct object *left = any_object(roce, false);

	if (left && !objects_excused(roce))
		violation(roce->nic, "objects-left", "%s %#x still exists %s",
			  kind_name(left->kind), left->id, when);
}

/* Forget what INITIALIZE_FW and the commands after it set up. QPs go first, as they use others. */
void engine_stop(struct roce *roce)
{
	for (int kind = 0; kind < KINDS; kind++)
		g_hash_table_remove_all(roce->objects[kind]);
	g_hash_table_remove_all(roce->pushes);
	/* The next driver starts its handles afresh. */
	memset(roce->gone, 0, sizeof(roce->gone));
	roce->initialized = false;
	roce->excused = false;
	roce->mirroring = false;
	memset(&roce->init, 0, sizeof(roce->init));
	roce->lag = (struct aggregation) {};
	roce->vf_quota = (struct bnxt_re_counts) {};
}

void roce_reset(struct nic *nic)
{
	struct roce *roce = nic->roce;

	roce->orphaned |= roce->initialized || roce->excused;
	if (nic->function && nic->kin)
		nic->kin->roce->lag.excused |= nic->kin->roce->initialized;
	engine_stop(roce);
	mailbox_reset(roce);
	congestion_reset(roce);
	counters_reset(roce);
}

void roce_init(struct nic *nic)
{
	struct roce *roce = g_new0(struct roce, 1);

	nic->roce = roce;
	roce->nic = nic;
	roce->port = nic;
	for (int kind = 0; kind < KINDS; kind++)
		roce->objects[kind] = g_hash_table_new_full(NULL, NULL, NULL, object_release);
	roce->pushes = g_hash_table_new(NULL, NULL);
	mailbox_init(roce);
	trace_attach(roce);
	roce_reset(nic);
}

void roce_free(struct nic *nic)
{
	struct roce *roce = nic->roce;

	engine_stop(roce);
	mailbox_free(roce);
	trace_detach(roce);
	for (int kind = 0; kind < KINDS; kind++)
		g_hash_table_destroy(roce->objects[kind]);
	g_hash_table_destroy(roce->pushes);
	g_clear_pointer(&nic->roce, g_free);
}

static gboolean cq_uses_ring(void *key, void *cq, void *ring)
{
	return ((struct cq *)cq)->notifier.ring == GPOINTER_TO_UINT(ring);
}

static gboolean srq_uses_ring(void *key, void *srq, void *ring)
{
	return ((struct srq *)srq)->notifier.ring == GPOINTER_TO_UINT(ring);
}

void roce_ring_freed(struct nic *nic, uint32_t id)
{
	struct roce *roce = nic->roce;
	void *ring = GUINT_TO_POINTER(id);

	if (mailbox_ring_freed(roce, id))
		check(nic, !roce->initialized || roce->excused, "teardown-order",
		      "the CREQ was freed before DEINITIALIZE_FW");
	if (g_hash_table_find(roce->objects[KIND_CQ], cq_uses_ring, ring) ||
	    g_hash_table_find(roce->objects[KIND_SRQ], srq_uses_ring, ring))
		check(nic, objects_excused(roce), "teardown-order",
		      "NQ %u was freed while a queue reports to it", id);
}

void roce_stat_ctx_freed(struct nic *nic, uint32_t id)
{
	struct roce *roce = nic->roce;

	if (stat_ctx_is_lent(nic, id))
		aggregation_check_off(nic->kin, "STAT_CTX_FREE");
	if (roce->initialized && id == roce->init.quotas.stats_ctx)
		check(nic, roce->excused, "teardown-order",
		      "the statistics context was freed before DEINITIALIZE_FW");
}

const struct control_command roce_commands[] = {
	{ "cmd", "OPCODE|any " PLAN_USAGE
	  "|duplicate|delay MS|taken|ones|zeros [after N] [times N]", mailbox_fault_control },
	{ "event", "function CODE | hwrm | doorbell-queue", mailbox_event_control },
	{ "garbage",
	  "cqe|failure|overlong|skip|frame|qp1|qp1-send|qp1-cq|relay|notification|event COUNT",
	  garbage_control },
	{ "mark", "TEXT", trace_mark_control },
	{}
};
