// SPDX-License-Identifier: GPL-2.0
/* Chips, firmware's limits, and the quotas of VFs */
#include <linux/module.h>

#include "fixtures.h"
#include "qplib_res/caps.c"
#include "qplib_res/doorbell.h"
#include "qplib_res/quota.c"

static void test_vf_quotas(struct kunit *test)
{
	static const struct {
		enum bnxt_re_gen gen;
		u32 vfs, queues, mrs;
		u32 total_queues, total_mrs, vf_queues, vf_mrs;
	} rows[] = {
		/* P4 divides by the VFs that it can have, later chips always by 64. */
		{ BNXT_RE_P4, 8, 65536, 262144, 65536, 262144, 4096, 28672 },
		{ BNXT_RE_P4, 3, 1000, 65536, 1000, 65536, 166, 10922 },
		{ BNXT_RE_P5, 8, 65536, 262144, 65536, 262144, 512, 3584 },
		{ BNXT_RE_P7, 128, 65536, 262144, 65536, 262144, 512, 3584 },
		/* With fewer than 64K MRs, the PF keeps half of those too. */
		{ BNXT_RE_P4, 2, 100, 65535, 100, 65535, 25, 16383 },
		/* What firmware offers beyond the caps goes unused. */
		{ BNXT_RE_P5, 1, 200000, 1000000, 65536, 262144, 512, 3584 },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct bnxt_re_caps caps = {
			.gen = rows[i].gen,
			.max_qps = rows[i].queues,
			.max_cqs = rows[i].queues,
			.max_srqs = rows[i].queues,
			.max_mrs = rows[i].mrs,
		};
		struct bnxt_re_quotas quotas = {};

		bnxt_re_vf_quotas(&caps, rows[i].vfs, 77, &quotas);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.stats_ctx), 77);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.total.qps), rows[i].total_queues);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.total.cqs), rows[i].total_queues);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.total.srqs), rows[i].total_queues);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.total.mrs), rows[i].total_mrs);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.per_vf.qps), rows[i].vf_queues);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.per_vf.cqs), rows[i].vf_queues);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.per_vf.srqs), rows[i].vf_queues);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.per_vf.mrs), rows[i].vf_mrs);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(quotas.gids_per_vf), 128);
	}
}

static void test_chips(struct kunit *test)
{
	/* Every chip before BCM575xx that bnxt_en has a name for */
	static const u16 p4[] = {
		0x16c8, 0x16c9, 0x16ca, 0x16cd, 0x16ce, 0x16cf, 0x16d0, 0x16d1, 0x16d2, 0x16d5,
		0x16d6, 0x16d7, 0x16d8, 0x16d9, 0x16da, 0x16db, 0x16df, 0x16e0, 0xc452, 0xc454,
		0xd730, 0xd802, 0xd804, 0xd808,
	};

	for (int i = 0; i < ARRAY_SIZE(p4); i++)
		KUNIT_EXPECT_EQ(test, bnxt_re_chip_gen(p4[i]), BNXT_RE_P4);
	KUNIT_EXPECT_EQ(test, bnxt_re_chip_gen(0x1750), BNXT_RE_P5);
	KUNIT_EXPECT_EQ(test, bnxt_re_chip_gen(0x1752), BNXT_RE_P5);
	KUNIT_EXPECT_EQ(test, bnxt_re_chip_gen(0x1760), BNXT_RE_P7);
	KUNIT_EXPECT_EQ(test, bnxt_re_chip_gen(0xd818), BNXT_RE_P7);
	KUNIT_EXPECT_EQ(test, bnxt_re_chip_gen(0x1780), BNXT_RE_UNKNOWN_CHIP);
	KUNIT_EXPECT_EQ(test, bnxt_re_chip_gen(0), BNXT_RE_UNKNOWN_CHIP);
}

/* Firmware that answers all zeroes is refused, and all ones is cut down to size. */
static void test_limits(struct kunit *test)
{
	struct bnxt_re_caps caps;

	KUNIT_EXPECT_EQ(test, caps_of(CHIP_P5, 0, &caps), -EPROTO);
	KUNIT_EXPECT_EQ(test, caps_of(CHIP_P5, 0xff, &caps), 0);
	KUNIT_EXPECT_EQ(test, caps.max_qp_wr, 65406);
	KUNIT_EXPECT_EQ(test, caps.max_sges, 6);
	KUNIT_EXPECT_EQ(test, caps.max_reads, 126);
	KUNIT_EXPECT_EQ(test, caps.max_cqes, 0xfffff);
	KUNIT_EXPECT_EQ(test, caps.max_srq_wr, 65534);
	KUNIT_EXPECT_EQ(test, caps.max_gids, 256);
	KUNIT_EXPECT_EQ(test, caps_of(CHIP_P4, 0xff, &caps), 0);
	KUNIT_EXPECT_EQ(test, caps.max_qp_wr, 65405);
	KUNIT_EXPECT_EQ(test, caps.db_offset, SZ_1M);
	KUNIT_EXPECT_EQ(test, caps_of(CHIP_P7, 0xff, &caps), 0);
	KUNIT_EXPECT_EQ(test, caps.max_qp_wr, 4351);
	KUNIT_EXPECT_EQ(test, caps.max_sges, 13);
	KUNIT_EXPECT_EQ(test, caps.max_srq_sges, 6);
}

/* A process's page starts within its own DPI, whatever the kernel's page is aligned to. */
static void test_doorbell_pages(struct kunit *test)
{
	static const u32 offsets[] = { 0x2000, 0x4000, 0x8000, 0x10000, 0x21000 };

	for (u32 page = SZ_4K; page <= SZ_64K; page *= 4) {
		for (int i = 0; i < ARRAY_SIZE(offsets); i++) {
			for (u32 dpi = 1; dpi < 4; dpi++) {
				u64 start = bnxt_re_dpi_offset(offsets[i], dpi, page);

				KUNIT_EXPECT_EQ(test, start % page, 0);
				KUNIT_EXPECT_GE(test, start, offsets[i] + page);
				KUNIT_EXPECT_EQ(test, bnxt_re_dpi_at(offsets[i], start, page), dpi);
			}
		}
	}
	KUNIT_EXPECT_EQ(test, bnxt_re_dpi_offset(0x8000, 1, SZ_4K), 0x9000);
	KUNIT_EXPECT_EQ(test, bnxt_re_dpi_offset(0x8000, 1, SZ_64K), 0x20000);
}

static struct kunit_case caps_cases[] = {
	KUNIT_CASE(test_chips),
	KUNIT_CASE(test_limits),
	KUNIT_CASE(test_vf_quotas),
	KUNIT_CASE(test_doorbell_pages),
	{}
};

static struct kunit_suite caps_suite = {
	.name = "bnxt_re_caps",
	.test_cases = caps_cases,
};

kunit_test_suite(caps_suite);

MODULE_DESCRIPTION("KUnit tests of bnxt_re");
MODULE_LICENSE("GPL");
