// SPDX-License-Identifier: GPL-2.0
/*
 * Unit tests of the driver's pure functions, compiled in from its source.
 * Loading the module runs the test that "test=" names, and fails if that does.
 */
#include <linux/module.h>

#include "qplib_res/caps.c"
#include "qplib_res/layout.c"
#include "qplib_res/quota.c"

static char *test = "";
module_param(test, charp, 0);
MODULE_PARM_DESC(test, "the test to run");

static bool failed;

static void expect(int line, long long actual, long long expected)
{
	if (actual == expected)
		return;
	pr_info("bnxt_re_unit: line %d: got %lld, expected %lld\n", line, actual, expected);
	failed = true;
}

#define EXPECT(actual, expected) expect(__LINE__, actual, expected)

static void test_vf_quotas(void)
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

		bnxt_re_vf_quotas(&caps, rows[i].vfs, &quotas);
		EXPECT(le32_to_cpu(quotas.total.qps), rows[i].total_queues);
		EXPECT(le32_to_cpu(quotas.total.cqs), rows[i].total_queues);
		EXPECT(le32_to_cpu(quotas.total.srqs), rows[i].total_queues);
		EXPECT(le32_to_cpu(quotas.total.mrs), rows[i].total_mrs);
		EXPECT(le32_to_cpu(quotas.per_vf.qps), rows[i].vf_queues);
		EXPECT(le32_to_cpu(quotas.per_vf.cqs), rows[i].vf_queues);
		EXPECT(le32_to_cpu(quotas.per_vf.srqs), rows[i].vf_queues);
		EXPECT(le32_to_cpu(quotas.per_vf.mrs), rows[i].vf_mrs);
		EXPECT(le32_to_cpu(quotas.gids_per_vf), 128);
	}
}

static void test_chips(void)
{
	/* Every chip before BCM575xx that bnxt_en has a name for */
	static const u16 p4[] = {
		0x16c8, 0x16c9, 0x16ca, 0x16cd, 0x16ce, 0x16cf, 0x16d0, 0x16d1, 0x16d2, 0x16d5,
		0x16d6, 0x16d7, 0x16d8, 0x16d9, 0x16da, 0x16db, 0x16df, 0x16e0, 0xc452, 0xc454,
		0xd730, 0xd802, 0xd804, 0xd808,
	};

	for (int i = 0; i < ARRAY_SIZE(p4); i++)
		EXPECT(bnxt_re_chip_gen(p4[i]), BNXT_RE_P4);
	EXPECT(bnxt_re_chip_gen(0x1750), BNXT_RE_P5);
	EXPECT(bnxt_re_chip_gen(0x1752), BNXT_RE_P5);
	EXPECT(bnxt_re_chip_gen(0x1760), BNXT_RE_P7);
	EXPECT(bnxt_re_chip_gen(0xd818), BNXT_RE_P7);
	EXPECT(bnxt_re_chip_gen(0x1780), BNXT_RE_UNKNOWN_CHIP);
	EXPECT(bnxt_re_chip_gen(0), BNXT_RE_UNKNOWN_CHIP);
}

static int caps_of(u16 chip, u8 filler, struct bnxt_re_caps *caps)
{
	struct bnxt_re_func_info info;

	memset(&info, filler, sizeof(info));
	bnxt_re_caps_from_chip(caps, chip, false);
	return bnxt_re_caps_from_fw(caps, &info);
}

/* Firmware that answers all zeroes is refused, and all ones is cut down to size. */
static void test_limits(void)
{
	struct bnxt_re_caps caps;

	EXPECT(caps_of(0x1750, 0, &caps), -EPROTO);
	EXPECT(caps_of(0x1750, 0xff, &caps), 0);
	EXPECT(caps.max_qp_wr, 65406);
	EXPECT(caps.max_sges, 6);
	EXPECT(caps.max_reads, 126);
	EXPECT(caps.max_cqes, 0xfffff);
	EXPECT(caps.max_srq_wr, 65534);
	EXPECT(caps.max_gids, 256);
	EXPECT(caps_of(0x16d7, 0xff, &caps), 0);
	EXPECT(caps.max_qp_wr, 65405);
	EXPECT(caps.db_offset, SZ_1M);
	EXPECT(caps_of(0x1760, 0xff, &caps), 0);
	EXPECT(caps.max_qp_wr, 4351);
	EXPECT(caps.max_sges, 13);
	EXPECT(caps.max_srq_sges, 6);
}

/* The sizes for user queues are the provider's own, for 100 requests of 2 SGEs. */
static void test_layout(void)
{
	static const struct {
		u16 chip;
		bool msn;
		struct bnxt_re_ring_rules rules;
		u32 sq_size, sq_bytes, entries, rq_size, rq_bytes;
	} rows[] = {
		{ 0x16d7, false, { .user = true }, 229, 229 * 136, 229, 101, 101 * 128 },
		{ 0x1750, false, { .user = true }, 229, 229 * 144, 229, 101, 101 * 128 },
		{ 0x1750, false, { .user = true, .pow2 = true }, 256, 256 * 144, 256, 128, 16384 },
		{ 0x1750, true, {}, 229, 229 * 128 + 256 * 8, 256, 101, 101 * 128 },
		{ 0x1760, true, { .user = true }, 229, 229 * 128 + 256 * 8, 256, 101, 101 * 128 },
		{ 0x1760, true, { .user = true, .variable = true, .sq_slots = 1024 },
		  1024, 1024 * 24, 512, 101, 101 * 64 },
		{ 0x1760, true, { .variable = true }, 512, 512 * 16 + 256 * 8, 256, 101, 101 * 64 },
		{ 0x1760, false, { .variable = true }, 512, 512 * 32, 512, 101, 101 * 64 },
	};
	struct ib_qp_init_attr init = { .qp_type = IB_QPT_RC, .cap = { 100, 100, 2, 2 } };
	struct bnxt_re_qp_layout layout;
	struct bnxt_re_caps caps;

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		caps_of(rows[i].chip, 0xff, &caps);
		caps.msn_table = rows[i].msn;
		EXPECT(bnxt_re_qp_layout(&caps, &rows[i].rules, &init, &layout), 0);
		EXPECT(layout.sq.size, rows[i].sq_size);
		EXPECT(layout.sq.bytes, rows[i].sq_bytes);
		EXPECT(layout.table_entries, rows[i].entries);
		EXPECT(layout.rq.size, rows[i].rq_size);
		EXPECT(layout.rq.bytes, rows[i].rq_bytes);

		init.cap.max_send_wr = caps.max_qp_wr + 1;
		EXPECT(bnxt_re_qp_layout(&caps, &rows[i].rules, &init, &layout), -EINVAL);
		init.cap.max_send_wr = 100;
	}
}

static int __init unit_init(void)
{
	if (!strcmp(test, "vf_quotas"))
		test_vf_quotas();
	else if (!strcmp(test, "chips"))
		test_chips();
	else if (!strcmp(test, "limits"))
		test_limits();
	else if (!strcmp(test, "layout"))
		test_layout();
	else
		return -ENOENT;
	return failed ? -EDOM : 0;
}
module_init(unit_init);

static void __exit unit_exit(void)
{
}
module_exit(unit_exit);

MODULE_DESCRIPTION("Unit tests of bnxt_re's pure functions");
MODULE_LICENSE("GPL");
