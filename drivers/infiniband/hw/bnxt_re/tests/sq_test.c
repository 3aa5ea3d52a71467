// SPDX-License-Identifier: GPL-2.0
/* The PSN and MSN tables that posting fills in, and the doorbell that goes with them */
#include "fixtures.h"
#include "qplib_fp/sq.c"
#include "qplib_fp/wq.c"

#define PSN_SPACE	BIT(24)
#define LAPS		3

static const struct table_kind {
	const char *name;
	u16 chip;
	bool msn;
	bool variable;
	u8 entry_bytes;
} table_kinds[] = {
	{ "P4 PSN", CHIP_P4, .entry_bytes = 8 },
	{ "P5 PSN", CHIP_P5, .entry_bytes = 16 },
	{ "P5 MSN", CHIP_P5, .msn = true, .entry_bytes = 8 },
	{ "P7 PSN", CHIP_P7, .variable = true, .entry_bytes = 16 },
	{ "P7 MSN", CHIP_P7, .msn = true, .variable = true, .entry_bytes = 8 },
};

KUNIT_ARRAY_PARAM_DESC(table, table_kinds, name);

/* A QP, and where the test reckons that it stands */
struct sender {
	struct bnxt_re_qp qp;
	struct bnxt_re_dev rdev;
	const struct table_kind *kind;
	__le64 doorbell;
	u32 mtu;
	u32 psn;
	u32 messages;
	u32 slots;			/* ever used */
};

static void free_sender(void *data)
{
	struct sender *s = data;

	bnxt_re_wq_free(&s->qp.sq);
	if (s->qp.sq_mem)
		bnxt_re_mem_free(NULL, s->qp.sq_mem);
}

static struct sender *new_sender(struct kunit *test, u32 mtu, u32 psn)
{
	struct ib_qp_init_attr init = { .qp_type = IB_QPT_RC, .cap = { 60, 1, 3, 1 } };
	struct sender *s = kunit_kzalloc(test, sizeof(*s), GFP_KERNEL);
	const struct table_kind *kind = test->param_value;
	struct bnxt_re_ring_rules rules = { .variable = kind->variable };
	struct bnxt_re_qp *qp;

	KUNIT_ASSERT_NOT_NULL(test, s);
	KUNIT_ASSERT_EQ(test, kunit_add_action(test, free_sender, s), 0);
	s->kind = kind;
	s->mtu = mtu;
	s->psn = psn;
	caps_of(kind->chip, 0xff, &s->rdev.caps);
	s->rdev.caps.msn_table = kind->msn;

	qp = &s->qp;
	KUNIT_ASSERT_EQ(test, bnxt_re_qp_layout(&s->rdev.caps, &rules, &init, &qp->layout), 0);
	qp->sq_mem = bnxt_re_mem_alloc(&s->rdev, qp->layout.sq.bytes, BNXT_RE_MEM_QUEUE);
	KUNIT_ASSERT_NOT_NULL(test, qp->sq_mem);
	KUNIT_ASSERT_EQ(test, bnxt_re_wq_init(&qp->sq, &qp->layout.sq, qp->sq_mem, 60), 0);
	spin_lock_init(&qp->sq.lock);
	qp->sq.db = (void __force __iomem *)&s->doorbell;
	qp->sq.mode = BNXT_RE_WQ_OPEN;
	qp->type = BNXT_RE_QP_RC;
	qp->opcodes = bnxt_re_sq_opcodes(qp, true);
	qp->mtu_shift = ilog2(mtu);
	qp->psn = psn;
	return s;
}

static u64 entry_word(const struct sender *s, u32 index, u32 word)
{
	size_t offset = 16 * s->qp.layout.sq.slots + index * s->kind->entry_bytes + 8 * word;

	return le64_to_cpup(bnxt_re_buf_at(&s->qp.sq_mem->data, offset));
}

/* A PSN table has an entry for each WQE, and an MSN table one for each message. */
static void check_entry(struct kunit *test, struct sender *s, u64 type, u64 next, bool on_wire)
{
	u64 slot = s->slots % s->qp.layout.sq.slots;
	u32 index = s->kind->variable ? slot : slot / 8;

	if (!s->kind->msn) {
		KUNIT_ASSERT_EQ(test, entry_word(s, index, 0), next << 32 | type << 24 | s->psn);
		if (s->kind->entry_bytes == 16)
			KUNIT_ASSERT_EQ(test, entry_word(s, index, 1), slot);
	} else if (on_wire) {
		KUNIT_ASSERT_EQ(test, entry_word(s, s->messages++ % s->qp.layout.table_entries, 0),
				(u64)index << 48 | next << 24 | s->psn);
	}
}

/* Posts a request, which is to become a WQE of @type that takes so many PSNs. */
static void post_request(struct kunit *test, struct sender *s, struct ib_send_wr *wr, u8 type,
			 u32 packets)
{
	u32 next = (s->psn + packets) % PSN_SPACE, ring = s->qp.layout.sq.slots, index;
	const struct ib_send_wr *bad;

	KUNIT_ASSERT_EQ(test, bnxt_re_post_send(&s->qp.ibqp, wr, &bad), 0);
	check_entry(test, s, type, next, packets);
	s->psn = next;
	s->slots += s->kind->variable ? 2 + wr->num_sge : 8;

	/* The epoch flips with each lap. */
	index = s->slots % ring / (s->kind->variable ? 1 : 8);
	KUNIT_ASSERT_EQ(test, le64_to_cpu(s->doorbell), (s->slots / ring % 2) << 24 | index);
	bnxt_re_wq_retire(&s->qp.sq, 1);
}

static void post_data(struct kunit *test, struct sender *s, bool read, u32 length, int sges)
{
	struct ib_sge sg[3] = { { .length = length } };
	struct ib_rdma_wr wr = {
		.wr.opcode = read ? IB_WR_RDMA_READ : IB_WR_SEND,
		.wr.sg_list = sg,
		.wr.num_sge = sges,
	};

	post_request(test, s, &wr.wr, read ? 6 : 0, DIV_ROUND_UP_ULL(length, s->mtu) ?: 1);
}

static void test_packet_counts(struct kunit *test)
{
	for (u32 mtu = 256; mtu <= 4096; mtu *= 2) {
		const u32 lengths[] = { 0, 1, mtu - 1, mtu, mtu + 1, 2 * mtu, SZ_1G + 1, SZ_2G };
		struct sender *s = new_sender(test, mtu, 0);

		for (int i = 0; i < ARRAY_SIZE(lengths); i++) {
			post_data(test, s, false, lengths[i], 1);
			post_data(test, s, true, lengths[i], 1);
		}
	}
}

static void test_psn_wrap(struct kunit *test)
{
	for (u32 before = 1; before <= 4; before++) {
		struct sender *s = new_sender(test, 1024, PSN_SPACE - before);

		post_data(test, s, false, 3 * 1024, 1);
		post_data(test, s, false, 1, 1);
		KUNIT_EXPECT_EQ(test, s->psn, 4 - before);
	}
}

/* Local operations take a WQE but no PSN, so that the two kinds of index drift apart. */
static void test_laps(struct kunit *test)
{
	struct sender *s = new_sender(test, 1024, PSN_SPACE - 1000);
	struct ib_send_wr invalidate = { .opcode = IB_WR_LOCAL_INV };
	struct ib_atomic_wr add = {
		.wr.opcode = IB_WR_ATOMIC_FETCH_AND_ADD,
		.wr.sg_list = &(struct ib_sge) { .length = sizeof(u64) },
		.wr.num_sge = 1,
	};

	for (u32 i = 0; i < LAPS * s->qp.layout.table_entries; i++) {
		post_data(test, s, i % 2, i * 37 % 5000, 1 + i % 3);
		if (i % 5 == 0)
			post_request(test, s, &invalidate, 0xc, 0);
		if (i % 7 == 0)
			post_request(test, s, &add.wr, 0xb, 1);
	}
	KUNIT_EXPECT_GE(test, s->slots, LAPS * s->qp.layout.sq.slots);
}

/* A refused request takes neither a PSN nor an entry. */
static void test_refused(struct kunit *test)
{
	struct ib_sge sg[3] = { { .length = SZ_2G }, { .length = 1 } };
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = sg };
	struct sender *s = new_sender(test, 1024, 5);
	const struct ib_send_wr *bad;

	for (wr.num_sge = 2; wr.num_sge <= 3; wr.num_sge++)
		KUNIT_EXPECT_EQ(test, bnxt_re_post_send(&s->qp.ibqp, &wr, &bad), -EINVAL);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(s->doorbell), 0);
	post_data(test, s, false, 1, 1);
}

static struct kunit_case sq_cases[] = {
	KUNIT_CASE_PARAM(test_packet_counts, table_gen_params),
	KUNIT_CASE_PARAM(test_psn_wrap, table_gen_params),
	KUNIT_CASE_PARAM(test_laps, table_gen_params),
	KUNIT_CASE_PARAM(test_refused, table_gen_params),
	{}
};

static struct kunit_suite sq_suite = {
	.name = "bnxt_re_psn_tables",
	.test_cases = sq_cases,
};

kunit_test_suite(sq_suite);
