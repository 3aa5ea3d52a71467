// SPDX-License-Identifier: GPL-2.0
/* The geometry of queues. For user queues it has to be what the provider works out by itself. */
#include "fixtures.h"
#include "qplib_res/layout.c"

static const struct mode {
	const char *name;
	u16 chip;
	bool msn;
	bool variable;
	bool pow2;
	u8 entry_bytes;
} modes[] = {
	{ "P4", CHIP_P4, .entry_bytes = 8 },
	{ "P4 rounded", CHIP_P4, .pow2 = true, .entry_bytes = 8 },
	{ "P5", CHIP_P5, .entry_bytes = 16 },
	{ "P5 rounded", CHIP_P5, .pow2 = true, .entry_bytes = 16 },
	{ "P5 MSN", CHIP_P5, .msn = true, .entry_bytes = 8 },
	{ "P7 static", CHIP_P7, .entry_bytes = 16 },
	{ "P7 static MSN", CHIP_P7, .msn = true, .entry_bytes = 8 },
	{ "P7 static MSN rounded", CHIP_P7, .msn = true, .pow2 = true, .entry_bytes = 8 },
	{ "P7 variable", CHIP_P7, .variable = true, .entry_bytes = 16 },
	{ "P7 variable MSN", CHIP_P7, .msn = true, .variable = true, .entry_bytes = 8 },
};

KUNIT_ARRAY_PARAM_DESC(mode, modes, name);

static const u32 depths[] = {
	0, 1, 2, 126, 127, 128, 255, 256, 383, 384, 1000, 3967, 3968, 4095, 4351, 32639, 32640,
	65405, 65406,
};

static const u32 inline_sizes[] = { 0, 1, 16, 17, 96, 97, 208 };

struct sweep {
	struct kunit *test;
	const struct mode *mode;
	struct bnxt_re_caps caps;
	struct ib_qp_init_attr init;
	u32 sges;			/* the most in this mode */
};

static void begin_layout(struct kunit *test, struct sweep *s)
{
	*s = (struct sweep) { .test = test, .mode = test->param_value };
	KUNIT_ASSERT_EQ(test, caps_of(s->mode->chip, 0xff, &s->caps), 0);
	s->caps.msn_table = s->mode->msn;
	s->sges = s->mode->variable ? 13 : 6;
	s->init.qp_type = IB_QPT_RC;
}

static void check_inline_sizes(struct sweep *s, void (*check)(struct sweep *s))
{
	for (int i = 0; i < ARRAY_SIZE(inline_sizes) && inline_sizes[i] <= 16 * s->sges; i++) {
		s->init.cap.max_inline_data = inline_sizes[i];
		check(s);
	}
}

static void check_requests(struct kunit *test, void (*check)(struct sweep *s))
{
	struct sweep s;

	begin_layout(test, &s);
	for (int d = 0; d < ARRAY_SIZE(depths) && depths[d] <= s.caps.max_qp_wr; d++) {
		for (u32 sges = 0; sges <= s.sges; sges++) {
			s.init.cap = (struct ib_qp_cap) { depths[d], depths[d], sges, sges };
			check_inline_sizes(&s, check);
		}
	}
}

#define SAME(s, actual, expected) ({							\
	const struct sweep *__s = (s);							\
											\
	KUNIT_ASSERT_EQ_MSG(__s->test, actual, expected, "%u requests, %u SGEs, %u inline",	\
			    __s->init.cap.max_send_wr, __s->init.cap.max_send_sge,	\
			    __s->init.cap.max_inline_data);				\
})

/*
 * The provider adds @spare entries. An older one then rounds up, which
 * firmware's limit may cut short.
 */
static u32 provider_depth(const struct sweep *s, u32 wanted, u32 spare)
{
	if (!s->mode->pow2)
		return wanted + spare;
	return min_t(u32, roundup_pow_of_two(wanted + spare), s->caps.max_qp_wr + spare);
}

/* With inline data, the provider sizes a variable WQE in pairs of slots. */
static u32 provider_sq_slots(const struct sweep *s, u32 wqes)
{
	const struct ib_qp_cap *cap = &s->init.cap;
	u32 body = max_t(u32, cap->max_send_sge, DIV_ROUND_UP(cap->max_inline_data, 16));

	if (!s->mode->variable)
		return 8 * wqes;
	return round_up(wqes * (2 + (cap->max_inline_data ? round_up(body, 2) : body)), 256);
}

static void check_user_qp(struct sweep *s)
{
	const struct mode *mode = s->mode;
	const struct ib_qp_cap *cap = &s->init.cap;
	u32 sq_wqes = provider_depth(s, cap->max_send_wr, 129);
	u32 rq_wqes = provider_depth(s, cap->max_recv_wr, 1);
	u32 slots = provider_sq_slots(s, sq_wqes), size = mode->variable ? slots : sq_wqes;
	u32 entries = mode->msn ? roundup_pow_of_two(size) : size;
	struct bnxt_re_ring_rules rules = {
		.user = true, .pow2 = mode->pow2, .variable = mode->variable, .sq_slots = slots,
	};
	struct bnxt_re_qp_layout layout;
	int err = bnxt_re_qp_layout(&s->caps, &rules, &s->init, &layout);

	SAME(s, err, mode->variable && slots > SZ_64K ? -EINVAL : 0);
	if (err)
		return;
	SAME(s, layout.sq.slots, slots);
	SAME(s, layout.sq.size, size);
	SAME(s, layout.sq.bytes, 16 * slots + entries * mode->entry_bytes);
	SAME(s, layout.table_entries, mode->msn && mode->variable ? entries / 2 : entries);
	SAME(s, layout.rq.size, rq_wqes);
	SAME(s, layout.rq.wqe_slots, mode->variable ? 2 + cap->max_recv_sge : 8);
	SAME(s, layout.rq.bytes, 16 * rq_wqes * layout.rq.wqe_slots);
}

static void test_user_qps(struct kunit *test)
{
	check_requests(test, check_user_qp);
}

/* All that was asked for fits at once, and every index fits its field. */
static void check_kernel_qp(struct sweep *s)
{
	struct bnxt_re_ring_rules rules = { .variable = s->mode->variable };
	const struct ib_qp_cap *cap = &s->init.cap;
	struct bnxt_re_qp_layout layout;
	const struct bnxt_re_wq_layout *sq = &layout.sq, *rq = &layout.rq;
	u32 spare = rules.variable ? 0 : 128;

	SAME(s, bnxt_re_qp_layout(&s->caps, &rules, &s->init, &layout), 0);
	SAME(s, sq->max_wr, cap->max_send_wr);
	SAME(s, sq->max_sge >= cap->max_send_sge && sq->wqe_slots >= 2 + sq->max_sge, true);
	SAME(s, layout.max_inline >= cap->max_inline_data, true);
	SAME(s, 16 * sq->wqe_slots >= 32 + layout.max_inline, true);
	SAME(s, sq->slots > (sq->max_wr + spare) * sq->wqe_slots, true);
	SAME(s, rules.variable ? sq->slots % 256 : sq->slots - 8 * sq->size, 0);
	SAME(s, sq->size <= SZ_64K - !rules.variable, true);
	SAME(s, layout.table_entries > sq->max_wr, true);
	SAME(s, sq->bytes, 16 * sq->slots + layout.table_entries * s->mode->entry_bytes);

	SAME(s, rq->max_wr, cap->max_recv_wr);
	SAME(s, rq->size, rq->max_wr + 1);
	SAME(s, rq->wqe_slots >= 2 + max(cap->max_recv_sge, 1U), true);
	SAME(s, rq->bytes, 16 * rq->size * rq->wqe_slots);
}

static void test_kernel_qps(struct kunit *test)
{
	check_requests(test, check_kernel_qp);
}

static int try_layout(const struct sweep *s, bool user)
{
	struct bnxt_re_ring_rules rules = {
		.user = user, .pow2 = s->mode->pow2, .variable = s->mode->variable, .sq_slots = 256,
	};
	struct bnxt_re_qp_layout layout;

	return bnxt_re_qp_layout(&s->caps, &rules, &s->init, &layout);
}

static void check_limit(struct sweep *s, u32 *field, u32 most)
{
	const u32 values[] = { most, most + 1, S32_MAX, U32_MAX - 128, U32_MAX };

	for (int i = 0; i < ARRAY_SIZE(values); i++) {
		*field = values[i];
		SAME(s, try_layout(s, true), i ? -EINVAL : 0);
		SAME(s, try_layout(s, false), i ? -EINVAL : 0);
	}
	*field = 0;
}

static void test_beyond_limits(struct kunit *test)
{
	struct sweep s;

	begin_layout(test, &s);
	check_limit(&s, &s.init.cap.max_send_wr, s.caps.max_qp_wr);
	check_limit(&s, &s.init.cap.max_recv_wr, s.caps.max_qp_wr);
	check_limit(&s, &s.init.cap.max_send_sge, s.sges);
	check_limit(&s, &s.init.cap.max_recv_sge, s.sges);
	check_limit(&s, &s.init.cap.max_inline_data, 16 * s.sges);
}

/* Sizes worked out independently of the formulas above, for 100 requests of 2 SGEs */
static void test_known_sizes(struct kunit *test)
{
	static const struct {
		u16 chip;
		bool msn;
		struct bnxt_re_ring_rules rules;
		u32 sq_size, sq_bytes, entries, rq_size, rq_bytes;
	} rows[] = {
		{ CHIP_P4, false, { .user = true }, 229, 229 * 136, 229, 101, 101 * 128 },
		{ CHIP_P5, false, { .user = true }, 229, 229 * 144, 229, 101, 101 * 128 },
		{ CHIP_P5, false, { .user = true, .pow2 = true }, 256, 256 * 144, 256, 128, 16384 },
		{ CHIP_P5, true, {}, 229, 229 * 128 + 256 * 8, 256, 101, 101 * 128 },
		{ CHIP_P7, true, { .user = true }, 229, 229 * 128 + 256 * 8, 256, 101, 101 * 128 },
		{ CHIP_P7, true, { .user = true, .variable = true, .sq_slots = 1024 },
		  1024, 1024 * 24, 512, 101, 101 * 64 },
		{ CHIP_P7, true, { .user = true, .variable = true, .exact = true, .sq_slots = 768 },
		  768, 768 * 16 + 512 * 8, 512, 100, 100 * 64 },
		{ CHIP_P7, true, { .variable = true }, 512, 512 * 20, 256, 101, 101 * 64 },
		{ CHIP_P7, false, { .variable = true }, 512, 512 * 32, 512, 101, 101 * 64 },
	};
	struct ib_qp_init_attr init = { .qp_type = IB_QPT_RC, .cap = { 100, 100, 2, 2 } };
	struct bnxt_re_qp_layout layout;
	struct bnxt_re_caps caps;

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		caps_of(rows[i].chip, 0xff, &caps);
		caps.msn_table = rows[i].msn;
		KUNIT_ASSERT_EQ(test, bnxt_re_qp_layout(&caps, &rows[i].rules, &init, &layout), 0);
		KUNIT_EXPECT_EQ(test, layout.sq.size, rows[i].sq_size);
		KUNIT_EXPECT_EQ(test, layout.sq.bytes, rows[i].sq_bytes);
		KUNIT_EXPECT_EQ(test, layout.table_entries, rows[i].entries);
		KUNIT_EXPECT_EQ(test, layout.rq.size, rows[i].rq_size);
		KUNIT_EXPECT_EQ(test, layout.rq.bytes, rows[i].rq_bytes);
	}
}

/* Only RC has a table, P4's QP1 has no reserve, and a QP with an SRQ has no RQ. */
static void test_other_qps(struct kunit *test)
{
	struct ib_qp_init_attr init = { .qp_type = IB_QPT_UD, .cap = { 100, 100, 2, 2 } };
	struct ib_srq *srq = kunit_kzalloc(test, sizeof(*srq), GFP_KERNEL);
	const struct bnxt_re_ring_rules rules = {};
	struct bnxt_re_qp_layout layout;
	struct bnxt_re_caps caps;

	KUNIT_ASSERT_NOT_NULL(test, srq);
	caps_of(CHIP_P4, 0xff, &caps);
	KUNIT_ASSERT_EQ(test, bnxt_re_qp_layout(&caps, &rules, &init, &layout), 0);
	KUNIT_EXPECT_EQ(test, layout.table, BNXT_RE_NO_TABLE);
	KUNIT_EXPECT_EQ(test, layout.sq.bytes, 229 * 128);

	init.qp_type = IB_QPT_GSI;
	KUNIT_ASSERT_EQ(test, bnxt_re_qp_layout(&caps, &rules, &init, &layout), 0);
	KUNIT_EXPECT_EQ(test, layout.sq.size, 101);
	KUNIT_EXPECT_EQ(test, layout.rq.max_sge, 6);

	init = (struct ib_qp_init_attr) {
		.qp_type = IB_QPT_RC, .srq = srq, .cap = { 100, U32_MAX, 2, U32_MAX },
	};
	KUNIT_ASSERT_EQ(test, bnxt_re_qp_layout(&caps, &rules, &init, &layout), 0);
	KUNIT_EXPECT_EQ(test, layout.rq.slots, 0);
}

/* CQs and SRQs */
static void test_ring_depths(struct kunit *test)
{
	const struct bnxt_re_ring_rules plain = {}, pow2 = { .pow2 = true };
	const struct bnxt_re_ring_rules exact = { .pow2 = true, .exact = true };

	KUNIT_EXPECT_EQ(test, bnxt_re_ring_depth(&plain, 1, SZ_1M), 2);
	KUNIT_EXPECT_EQ(test, bnxt_re_ring_depth(&plain, SZ_1M, SZ_1M), SZ_1M + 1);
	KUNIT_EXPECT_EQ(test, bnxt_re_ring_depth(&pow2, 255, SZ_1M), 256);
	KUNIT_EXPECT_EQ(test, bnxt_re_ring_depth(&pow2, 256, SZ_1M), 512);
	KUNIT_EXPECT_EQ(test, bnxt_re_ring_depth(&pow2, SZ_1M, SZ_1M), SZ_1M + 1);
	KUNIT_EXPECT_EQ(test, bnxt_re_ring_depth(&exact, 300, SZ_1M), 300);
}

static struct kunit_case layout_cases[] = {
	KUNIT_CASE_PARAM(test_user_qps, mode_gen_params),
	KUNIT_CASE_PARAM(test_kernel_qps, mode_gen_params),
	KUNIT_CASE_PARAM(test_beyond_limits, mode_gen_params),
	KUNIT_CASE(test_known_sizes),
	KUNIT_CASE(test_other_qps),
	KUNIT_CASE(test_ring_depths),
	{}
};

static struct kunit_suite layout_suite = {
	.name = "bnxt_re_layout",
	.test_cases = layout_cases,
};

kunit_test_suite(layout_suite);
