// SPDX-License-Identifier: GPL-2.0
/* Widening the adapter's narrow counters to 64 bits */
#include "fixtures.h"
#include "hw_counters/sampler.h"

/*
 * The widths in bits of each chip's flow counters, the one narrow error counter, and the statistics
 * context
 */
static const unsigned int widths[] = { 28, 29, 32, 35, 36, 48 };

static void describe_width(const unsigned int *bits, char *text)
{
	snprintf(text, KUNIT_PARAM_DESC_SIZE, "%u bits", *bits);
}

KUNIT_ARRAY_PARAM(width, widths, describe_width);

static void test_edges(struct kunit *test)
{
	unsigned int bits = *(const unsigned int *)test->param_value;
	u64 most = BIT_ULL(bits) - 1;

	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(0, 0, bits, U64_MAX), 0);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(most, most, bits, U64_MAX), 0);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(0, most, bits, U64_MAX), most);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(most, 0, bits, U64_MAX), 1);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(most - 2, 4, bits, U64_MAX), 7);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(5, 4, bits, U64_MAX), most);
	/* A counter above its stated width is wider than we know, so a drop is no wrap. */
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(most, most + 5, bits, U64_MAX), 5);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(most + 1, 4, bits, U64_MAX), 0);
}

/* However often it wraps, no count is lost while it is read once in each lap. */
static void test_counter_laps(struct kunit *test)
{
	unsigned int bits = *(const unsigned int *)test->param_value;
	u64 mask = BIT_ULL(bits) - 1, truth = 0, total = 0;

	for (u64 i = 1; i <= 1000; i++) {
		u64 last = truth & mask;

		truth += (i * 0x9e3779b97f4a7c15ULL) & mask;
		total += bnxt_re_counter_gain(last, truth & mask, bits, U64_MAX);
		KUNIT_ASSERT_EQ(test, total, truth);
	}
	KUNIT_EXPECT_GT(test, truth >> bits, 100);
}

static void test_full_width(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(0, U64_MAX, 64, U64_MAX), U64_MAX);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(U64_MAX, 0, 64, U64_MAX), 0);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(5, 4, 64, U64_MAX), 0);
}

/* A step back is a wrap only if the gain that this means is credible. */
static void test_credible(struct kunit *test)
{
	unsigned int bits = *(const unsigned int *)test->param_value;
	u64 range = BIT_ULL(bits);

	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(range - 60, 40, bits, 100), 100);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(range - 60, 41, bits, 100), 0);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(5000, 3, bits, range / 2), 0);
	KUNIT_EXPECT_EQ(test, bnxt_re_counter_gain(3, 5000, bits, 100), 4997);
}

static bool cleared_to(u64 first, u64 second, u64 third, u64 unused)
{
	const u64 last[] = { 50, 60, 70, 0 }, now[] = { first, second, third, unused };

	return bnxt_re_counters_cleared(last, now, ARRAY_SIZE(now));
}

static void test_cleared_together(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, cleared_to(1, 2, 3, 0));
	KUNIT_EXPECT_TRUE(test, cleared_to(1, 2, 0, 9));
	KUNIT_EXPECT_FALSE(test, cleared_to(1, 2, 70, 0));
	KUNIT_EXPECT_FALSE(test, cleared_to(51, 2, 3, 0));
	/* Zeroes prove nothing, as the chip reports false ones. */
	KUNIT_EXPECT_FALSE(test, cleared_to(1, 0, 0, 0));
	KUNIT_EXPECT_FALSE(test, cleared_to(0, 0, 0, 0));
}

static struct kunit_case counter_cases[] = {
	KUNIT_CASE_PARAM(test_edges, width_gen_params),
	KUNIT_CASE_PARAM(test_counter_laps, width_gen_params),
	KUNIT_CASE_PARAM(test_credible, width_gen_params),
	KUNIT_CASE(test_full_width),
	KUNIT_CASE(test_cleared_together),
	{}
};

static struct kunit_suite counter_suite = {
	.name = "bnxt_re_counters",
	.test_cases = counter_cases,
};

kunit_test_suite(counter_suite);
