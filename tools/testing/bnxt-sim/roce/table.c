// SPDX-License-Identifier: GPL-2.0
/* The PSN or MSN table, in which the host tells the chip where to resume after a loss */
#include "qp.h"
#include "trace.h"

struct entry {
	u32 first;
	u32 next;
	u16 start;
	/* Of a PSN table only: the opcode, and the bits above the next PSN */
	u8 type;
	u8 flags;
};

static bool uses_msn(const struct qp *qp)
{
	return qp->object.roce->cap[SET_MSN_TABLE];
}

/* Nothing tells the chip the table's length, which follows from the SQ's. Returns it in bytes. */
u64 table_init(struct qp *qp)
{
	struct table *table = &qp->table;

	if (qp->type != BNXT_RE_QP_RC)
		return 0;
	if (uses_msn(qp)) {
		table->entry_size = sizeof(u64);
		table->start_counts_wqes = !qp->sq.variable && !stock_driver();
		table->entries = BIT(g_bit_storage(qp->sq.size - 1)) / (qp->sq.variable ? 2 : 1);
	} else {
		table->entry_size = gen(qp->object.roce) == CHIP_P4 ?
				    BNXT_RE_P4_PSN_ENTRY_SIZE : sizeof(struct bnxt_re_psn_entry);
		table->entries = qp->sq.size;
	}
	return (u64)table->entries * table->entry_size;
}

/* After a reset, the host may start its MSN table afresh or carry on where it was. */
void table_reset(struct qp *qp)
{
	qp->table.next_msn = 0;
	qp->table.unsure = uses_msn(qp) ? qp->table.entries : 0;
	qp->table.proven = false;
	qp->table.derailed = false;
}

static u64 entry_offset(const struct qp *qp, u32 index)
{
	return (u64)qp->sq.slots * BNXT_RE_SLOT_SIZE + (u64)index * qp->table.entry_size;
}

static struct entry read_entry(struct qp *qp, u32 index)
{
	union {
		u64 msn;
		struct bnxt_re_psn_entry psn;
	} raw = { .psn = {} };

	pages_read(&qp->sq.pages, entry_offset(qp, index), &raw, qp->table.entry_size);
	if (uses_msn(qp))
		return (struct entry) {
			.first = FIELD_GET(BNXT_RE_MSN_FIRST_PSN, raw.msn),
			.next = FIELD_GET(BNXT_RE_MSN_NEXT_PSN, raw.msn),
			.start = FIELD_GET(BNXT_RE_MSN_START_SLOT, raw.msn),
		};
	return (struct entry) {
		.first = raw.psn.first & PSN_MASK,
		.next = raw.psn.next & PSN_MASK,
		/* On P4, an entry's place alone says which WQE it is for. */
		.start = gen(qp->object.roce) == CHIP_P4 ? index * BNXT_RE_STATIC_SLOTS :
							   raw.psn.start_slot,
		.type = raw.psn.first >> 24,
		.flags = raw.psn.next >> 24,
	};
}

/*
 * In a static ring, the provider gives a WQE's start in WQEs and the stock driver in slots.
 * Broadcom defines it as WQEs for an MSN table, and as unused for a PSN table.
 */
static bool starts_at(const struct qp *qp, const struct wqe *wqe, u16 start, bool in_wqes)
{
	return start == (u16)(in_wqes ? wqe->slot / BNXT_RE_STATIC_SLOTS : wqe->slot);
}

static bool describes(struct qp *qp, const struct entry *entry, const struct wqe *wqe)
{
	if (entry->first != wqe->psn || entry->next != psn_add(wqe->psn, wqe->packets) ||
	    entry->flags)
		return false;
	if (starts_at(qp, wqe, entry->start, qp->table.start_counts_wqes))
		return true;
	if (qp->sq.variable || !starts_at(qp, wqe, entry->start, true))
		return false;
	qp->table.start_counts_wqes = true;
	return true;
}

static u32 next_msn_index(struct qp *qp, const struct wqe *wqe)
{
	struct table *table = &qp->table;
	u32 index = table->next_msn;

	for (u32 i = 0; table->unsure && i < table->entries; i++) {
		u32 candidate = (table->next_msn + i) % table->entries;
		struct entry entry = read_entry(qp, candidate);

		if (describes(qp, &entry, wqe)) {
			index = candidate;
			break;
		}
	}
	if (table->unsure)
		table->unsure--;
	table->next_msn = (index + 1) % table->entries;
	return index;
}

/* P4 asks for a phantom WQE now and then, for reasons of its own (erratum 9060). */
static void mark(struct qp *qp, const struct wqe *wqe, const struct entry *entry)
{
	struct roce *roce = qp->object.roce;
	u32 every = roce->nic->setting[SET_PHANTOM_EVERY];
	u32 word = entry->next | BNXT_RE_PSN_MARK;

	if (gen(roce) != CHIP_P4 || !qp_is_kernel(qp))
		return;
	if (wqe->head.type == BNXT_RE_WQE_BIND) {
		tally(roce, phantom_wqes)++;
	} else if (every && ++qp->table.since_mark >= every) {
		qp->table.since_mark = 0;
		pages_write(&qp->sq.pages, entry_offset(qp, wqe->table_index) +
			    offsetof(struct bnxt_re_psn_entry, next), &word, sizeof(word));
		tally(roce, phantom_marks)++;
	}
}

/*
 * Check a new WQE's entry at once, though the chip would need it only after a
 * loss. In a process's table only the first entry is the driver's concern: it
 * shows that the provider was told the right kind.
 */
void table_follow(struct qp *qp, struct wqe *wqe)
{
	struct table *table = &qp->table;
	struct nic *nic = qp->object.roce->nic;
	struct entry entry;
	bool sound;

	table->derailed |= !!wqe->flaw;
	if (table->derailed || (uses_msn(qp) && !wqe->packets))
		return;
	if (uses_msn(qp))
		wqe->table_index = next_msn_index(qp, wqe);

	entry = read_entry(qp, wqe->table_index);
	sound = describes(qp, &entry, wqe);
	if (qp_is_kernel(qp) || !table->proven)
		check(nic, sound, uses_msn(qp) ? "msn-entry" : "psn-entry",
		      "QP %#x, entry %u: PSNs %#x to %#x from %u, not %#x to %#x from slot %u",
		      qp->object.id, wqe->table_index, entry.first, entry.next, entry.start,
		      wqe->psn, psn_add(wqe->psn, wqe->packets), wqe->slot);
	table->proven = true;

	if (tracing())
		trace(nic, "entry %s queue=%s index=%u first=%#x next=%#x start=%u type=%#x",
		      uses_msn(qp) ? "msn" : "psn",
		      trace_name(qp->object.roce, KIND_QP, qp->object.id), wqe->table_index,
		      entry.first, entry.next, entry.start, entry.type);
	if (sound)
		mark(qp, wqe, &entry);
}

/* The WQE that an entry points to, which is most likely the one at @near */
static GList *find_start(struct qp *qp, GList *near, u16 start)
{
	GList *link = near;

	do {
		if (starts_at(qp, link->data, start, qp->table.start_counts_wqes))
			return link;
		link = link->next ?: qp->sq.wqes.head;
	} while (link != near);
	return NULL;
}

/* Set the requester to send @psn again, going only by what the table in host memory says. */
bool table_seek(struct qp *qp, u32 psn)
{
	for (GList *link = qp->sq.wqes.head; link; link = link->next) {
		const struct wqe *wqe = link->data;
		struct entry entry;

		if (!wqe->packets)
			continue;
		entry = read_entry(qp, wqe->table_index);
		if (psn_diff(psn, entry.first) < 0 || psn_diff(psn, entry.next) >= 0)
			continue;

		link = find_start(qp, link, entry.start);
		if (link && qp->object.roce->nic->setting[SET_TABLE_SKEW])
			link = link->next;
		if (!link)
			return false;
		wqe = link->data;
		qp->req.cursor = link;
		qp->req.offset = psn_diff(psn, entry.first);
		qp->req.sending = psn;
		return wqe->started && qp->req.offset < wqe->packets;
	}
	return false;
}
