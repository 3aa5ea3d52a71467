// SPDX-License-Identifier: GPL-2.0
/* Cases for a kernel RC QP's WQEs, their doorbells and the retransmission tables */
#include "steps.h"

#define MESSAGE_BYTES	64
#define RESERVED_WQES	128
#define IMAGE_SLOTS	(sizeof(struct wqe_image) / BNXT_RE_SLOT_SIZE)

/* Both forms of a table entry, so that a case can spoil the WQE or either of them */
struct posting {
	struct wqe_image wqe;
	struct bnxt_re_psn_entry psn;
	u64 msn;
};

static struct bnxt_re_sge new_buffer(void)
{
	u64 addr = memory_alloc(MESSAGE_BYTES).addr;

	return (struct bnxt_re_sge) { addr, BNXT_RE_RESERVED_LKEY, MESSAGE_BYTES };
}

/* Post the first entry of an RQ or an SRQ. */
void post_receive_wqe(const struct area *ring, enum bnxt_re_db_type type, u32 id)
{
	struct wqe_image *wqe = ring->data;

	*wqe = (struct wqe_image) {
		.head = { BNXT_RE_WQE_RECV, .slots = IMAGE_SLOTS },
		.sge = new_buffer(),
	};
	host_spoil(PART_ENTRY, wqe, sizeof(*wqe));
	host_ring(type, id, 1, 0);
}

/* No message has more than one packet, so the PSN is also the place in an MSN table. */
static void write_table_entry(struct test_qp *qp, const struct posting *posting, u32 packets)
{
	size_t size = host_is(P4) ? BNXT_RE_P4_PSN_ENTRY_SIZE : sizeof(posting->psn);
	void *table = qp->sq.data + SQ_WQES * WQE_BYTES;

	if (!host_is(P7))
		memcpy(table + qp->sent * size, &posting->psn, size);
	else if (packets)
		((u64 *)table)[qp->psn] = posting->msn;
}

void post_send_wqe(struct wqe_image *wqe, u32 packets)
{
	struct test_qp *qp = &driver.qp;
	struct posting posting = {
		.wqe = *wqe,
		.psn = { qp->psn, qp->psn + packets, qp->sent * BNXT_RE_STATIC_SLOTS },
		.msn = FIELD_PREP(BNXT_RE_MSN_FIRST_PSN, qp->psn) |
		       FIELD_PREP(BNXT_RE_MSN_NEXT_PSN, qp->psn + packets) |
		       FIELD_PREP(BNXT_RE_MSN_START_SLOT, qp->sent),
	};

	host_spoil(PART_ENTRY, &posting, sizeof(posting));
	memcpy(qp->sq.data + qp->sent * WQE_BYTES, &posting.wqe, sizeof(posting.wqe));
	if (qp->type == BNXT_RE_QP_RC)
		write_table_entry(qp, &posting, packets);
	qp->psn += packets;
	host_ring(BNXT_RE_DB_SQ, qp->id, ++qp->sent, 0);
}

static void forbid_early_doorbells(void)
{
	host.nic->setting[SET_INIT_DOORBELLS] = 0;
}

static void post_receive(void)
{
	post_receive_wqe(&driver.qp.rq, BNXT_RE_DB_RQ, driver.qp.id);
}

static void alloc_fast_key(void)
{
	alloc_key(BNXT_RE_KEY_PHYS_MR, BNXT_RE_KEY_CONSUMER_OWNED);
}

static void fast_register(void)
{
	struct wqe_image wqe = {
		.head = {
			.type = BNXT_RE_WQE_FAST_REG,
			.flags = host_is(P4) ? BNXT_RE_WQE_FENCE : 0,
			.access = BNXT_RE_ACCESS_LOCAL_WRITE,
			.key = driver.key,
			.reg_length = PAGE | FIELD_PREP(BNXT_RE_FAST_REG_LEVELS, 1),
		},
		.ext.reg.table = memory_alloc_paged(PAGE, FLAGS_VALID).table,
	};

	post_send_wqe(&wqe, 0);
	poll_cq();
}

static void post_send(void)
{
	struct wqe_image wqe = {
		.head = { BNXT_RE_WQE_SEND, .slots = IMAGE_SLOTS, .length = MESSAGE_BYTES },
		.sge = new_buffer(),
	};

	post_send_wqe(&wqe, 1);
}

static void poll_both_ends(void)
{
	poll_cq();
	poll_cq();
}

static void free_fast_key(void)
{
	free_key(BNXT_RE_KEY_PHYS_MR);
}

static const struct step steps[] = {
	{ forbid_early_doorbells, ALL },
	{ start_firmware, ALL },
	{ add_gid, ALL },
	{ alloc_fast_key, ALL },
	{ create_cq, ALL },
	{ create_rc, ALL },
	{ to_init, ALL },
	{ to_rtr, ALL },
	{ post_receive, ALL },
	{ to_rts, ALL },
	{ fast_register, ALL },
	{ post_send, ALL },
	{ poll_both_ends, ALL },
	{ destroy_qp, ALL },
	{ destroy_cq, ALL },
	{ free_fast_key, ALL },
	{ delete_gid, ALL },
	{ stop_firmware, ALL },
	{}
};

static void ring_sq_as_user(void)
{
	host_ring_as_user(BNXT_RE_DB_SQ, driver.qp.id);
}

#define HEAD(member, value)	ENTRY(wqe_image, head.member, value)
#define MSN(field, value)	EDIT(PART_ENTRY, posting, msn, BNXT_RE_MSN_##field, value)
#define FAST_REG(field, value) \
	EDIT(PART_ENTRY, wqe_image, head.reg_length, BNXT_RE_FAST_REG_##field, value)

static const struct test_case cases[] = {
	CASE_AT("doorbell-state", ALL, to_rtr, post_receive),
	CASE("wqe-format: receive", ALL, post_receive, HEAD(type, BNXT_RE_WQE_SEND)),
	CASE("wqe-format: receive", ALL, post_receive, HEAD(slots, BNXT_RE_HDR_SLOTS)),
	CASE("wqe-format: receive", ALL, post_receive, HEAD(slots, BNXT_RE_STATIC_SLOTS + 1)),
	CASE_AT("queue-overflow: rq", ALL, to_rts, post_receive, DB(INDEX, 0), DB(EPOCH, 1)),
	/* Before RTS the adapter reads no WQE, so the rest of them need not be there. */
	CASE_AT("sq-reserve", ALL, to_rts, post_send, DB(INDEX, SQ_WQES - RESERVED_WQES + 1)),

	CASE("wqe-fence", P4, fast_register, HEAD(flags, 0)),
	CASE("fast-reg", ALL, fast_register, HEAD(access, 0)),
	CASE("fast-reg", ALL, fast_register, FAST_REG(LEVELS, 0)),
	CASE("fast-reg", ALL, fast_register, FAST_REG(LENGTH, 512 * PAGE + 1)),
	CASE("page-table-valid", ALL, fast_register, PTE(0, BNXT_RE_PTE_VALID, 0)),

	CASE("wqe-format: no such type", ALL, post_send, HEAD(type, 3)),
	CASE("wqe-format: no such type", ALL, post_send, HEAD(type, BNXT_RE_WQE_RECV)),
	CASE("wqe-format: bad size", ALL, post_send, HEAD(slots, 1)),
	CASE("wqe-format: bad size", ALL, post_send, HEAD(slots, BNXT_RE_STATIC_SLOTS + 1)),
	CASE("wqe-format: or flags", ALL, post_send, HEAD(flags, BIT(5))),
	CASE("wqe-format: inline length", ALL, post_send, HEAD(flags, BNXT_RE_WQE_INLINE)),
	CASE("wqe-format: of its SGEs", ALL, post_send, HEAD(length, 1)),
	CASE("psn-entry", P4 | P5, post_send, ENTRY(posting, psn.first, 1)),
	CASE("psn-entry", P4 | P5, post_send, ENTRY(posting, psn.next, 2)),
	CASE("psn-entry", P4 | P5, post_send, ENTRY(posting, psn.next, 1 | BNXT_RE_PSN_MARK)),
	CASE("psn-entry", P5, post_send, ENTRY(posting, psn.start_slot, 0)),
	CASE("msn-entry", P7, post_send, MSN(FIRST_PSN, 1)),
	CASE("msn-entry", P7, post_send, MSN(NEXT_PSN, 2)),
	CASE("msn-entry", P7, post_send, MSN(START_SLOT, BNXT_RE_STATIC_SLOTS)),
	CASE_AT("doorbell-page: belongs to", ALL, post_send, ring_sq_as_user),
	CASE_AT("queue-overflow: sq", ALL, poll_both_ends, post_send, DB(INDEX, 1), DB(EPOCH, 1)),
	{}
};

const struct topic wqe_topic = { "WQEs", steps, cases };
