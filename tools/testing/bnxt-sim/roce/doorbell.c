// SPDX-License-Identifier: GPL-2.0
/* Decoding doorbells, and following the indices that they carry */
#include "qp.h"
#include "trace.h"

#define DB_FIELDS	(BNXT_RE_DB_INDEX | BNXT_RE_DB_EPOCH | BNXT_RE_DB_TOGGLE | \
			 BNXT_RE_DB_ID | BNXT_RE_DB_VALID | BNXT_RE_DB_TYPE)
/* A push names its write-combining page where other doorbells have their epoch and toggle. */
#define DB_PUSH_DPI_LOW		GENMASK_ULL(31, 24)
#define DB_PUSH_DPI_HIGH	GENMASK_ULL(55, 52)

static const struct {
	const char *name;
	enum kind kind;
	bool has_toggle;
} types[16] = {
	[BNXT_RE_DB_SQ] = { "sq", KIND_QP },
	[BNXT_RE_DB_RQ] = { "rq", KIND_QP },
	[BNXT_RE_DB_SRQ] = { "srq", KIND_SRQ },
	[BNXT_RE_DB_SRQ_ARM] = { "srq-arm", KIND_SRQ, true },
	[BNXT_RE_DB_SRQ_ARM_ENABLE] = { "srq-arm-enable", KIND_SRQ, true },
	[BNXT_RE_DB_CQ] = { "cq", KIND_CQ },
	[BNXT_RE_DB_CQ_ARM_SOLICITED] = { "cq-arm-solicited", KIND_CQ, true },
	[BNXT_RE_DB_CQ_ARM_ALL] = { "cq-arm", KIND_CQ, true },
	[BNXT_RE_DB_CQ_ARM_ENABLE] = { "cq-arm-enable", KIND_CQ, true },
	[BNXT_RE_DB_CQ_CUTOFF_ACK] = { "cq-cutoff-ack", KIND_CQ, true },
	[DB_PUSH_START] = { "push-start", KIND_QP },
	[DB_PUSH_END] = { "push-end", KIND_QP },
};

/*
 * Move to a doorbell's index, and return by how much. More than @room breaks
 * @rule. The chip discards a doorbell that seems to go back.
 */
u32 host_index_advance(struct roce *roce, struct host_index *host, const struct doorbell *db,
		       u32 room, const char *rule)
{
	const char *name = types[db->type].name;
	bool wrapped = db->index < host->index;
	bool epoch = host->epoch ^ wrapped;
	u32 step = db->index - host->index + (wrapped ? host->depth : 0);

	if (host->epoch_unknown && db->type != DB_PUSH_END)
		epoch = db->epoch;
	if (!check(roce->nic, db->index < host->depth, "doorbell-index",
		   "%s doorbell for %#x has index %u of %u", name, db->id, db->index,
		   host->depth) ||
	    !check(roce->nic, db->epoch == epoch || db->type == DB_PUSH_END, "doorbell-epoch",
		   "%s doorbell for %#x goes from %u to %u with epoch %d", name, db->id,
		   host->index, db->index, db->epoch) ||
	    !check(roce->nic, step <= room, rule,
		   "%s doorbell for %#x advances by %u, where %u is possible", name, db->id, step,
		   room))
		return 0;

	host->index = db->index;
	host->epoch = epoch;
	if (db->type != DB_PUSH_END)
		host->epoch_unknown = false;
	return step;
}

/* Whether the chip clears the epoch at a QP's reset is not known, and the provider doesn't. */
void host_index_rewind(struct host_index *host)
{
	*host = (struct host_index) { .depth = host->depth, .epoch_unknown = true };
}

static void track_push(struct roce *roce, const struct doorbell *db, u64 value)
{
	void *page = GUINT_TO_POINTER(FIELD_GET(DB_PUSH_DPI_HIGH, value) << 8 |
				      FIELD_GET(DB_PUSH_DPI_LOW, value));
	unsigned int open = GPOINTER_TO_UINT(g_hash_table_lookup(roce->pushes, page));

	if (db->type == DB_PUSH_START) {
		open++;
	} else if (open) {
		open--;
		tally(roce, push_doorbells)++;
	}
	g_hash_table_insert(roce->pushes, page, GUINT_TO_POINTER(open));
}

static void deliver(struct object *queue, const struct doorbell *db)
{
	struct qp *qp = (struct qp *)queue;
	u32 dpi = queue->kind == KIND_QP ? qp->dpi :
		  queue->kind == KIND_CQ ? ((struct cq *)queue)->dpi : ((struct srq *)queue)->dpi;

	/* A CQ that was made before its process had a page is rung through a later one. */
	if (!check(queue->roce->nic, !db->dpi || db->dpi == dpi || (!dpi && queue->kind == KIND_CQ),
		   "doorbell-page", "%s %#x belongs to DPI %u, not %u", kind_name(queue->kind),
		   db->id, dpi, db->dpi))
		return;

	if (queue->kind == KIND_CQ)
		cq_doorbell((struct cq *)queue, db);
	else if (queue->kind == KIND_SRQ)
		srq_doorbell((struct srq *)queue, db);
	else if (db->type == BNXT_RE_DB_RQ)
		rq_doorbell(qp, db);
	else if (db->type != DB_PUSH_START)
		sq_doorbell(qp, db);
}

void roce_doorbell(struct nic *nic, uint32_t offset, uint64_t value)
{
	struct doorbell db = {
		.type = FIELD_GET(BNXT_RE_DB_TYPE, value),
		.id = FIELD_GET(BNXT_RE_DB_ID, value),
		.index = FIELD_GET(BNXT_RE_DB_INDEX, value),
		.dpi = (offset - nic->chip->roce_db_offset) / NIC_PAGE_SIZE,
	};
	bool push = db.type == DB_PUSH_START || db.type == DB_PUSH_END;
	struct roce *roce = nic->roce;
	struct object *queue;

	/* The copy of a pushed WQE is of no use here: the ring has the same. */
	if (!roce->initialized || g_hash_table_lookup(roce->pushes, GUINT_TO_POINTER(db.dpi)))
		return;
	if (push) {
		track_push(roce, &db, value);
		value &= ~(DB_PUSH_DPI_LOW | DB_PUSH_DPI_HIGH);
	}
	db.epoch = value & BNXT_RE_DB_EPOCH;
	db.toggle = FIELD_GET(BNXT_RE_DB_TOGGLE, value);
	if (!check(nic, offset >= nic->chip->roce_db_offset && types[db.type].name &&
		   value & BNXT_RE_DB_VALID && !(value & ~DB_FIELDS) &&
		   (!db.toggle || types[db.type].has_toggle), "doorbell-format",
		   "%#" PRIx64 " at %#x", value, offset))
		return;

	tally(roce, doorbells)++;
	queue = object_find(roce, types[db.type].kind, db.id);
	if (!queue) {
		/* An arm-enable may answer a notification that outlived its queue. */
		check(nic, db.dpi || db.type == BNXT_RE_DB_CQ_ARM_ENABLE ||
		      db.type == BNXT_RE_DB_SRQ_ARM_ENABLE || roce->excused, "unknown-object",
		      "%s doorbell for %#x, which doesn't exist", types[db.type].name, db.id);
		return;
	}
	if (tracing())
		trace(nic, "doorbell %s queue=%s page=%s index=%u epoch=%d toggle=%u",
		      types[db.type].name, trace_name(roce, queue->kind, db.id),
		      db.dpi ? "user" : "privileged", db.index, db.epoch, db.toggle);
	deliver(queue, &db);
}
