/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests share */
#ifndef BNXT_RE_TESTS_FIXTURES_H
#define BNXT_RE_TESTS_FIXTURES_H

#include <kunit/test.h>

#include "qplib_res/caps.h"

#define CHIP_P4	0x16d7
#define CHIP_P5	0x1750
#define CHIP_P7	0x1760

/* The capabilities of @chip, had firmware answered @filler in every byte */
static inline int caps_of(u16 chip, u8 filler, struct bnxt_re_caps *caps)
{
	struct bnxt_re_func_info info;

	memset(&info, filler, sizeof(info));
	bnxt_re_caps_from_chip(caps, chip, false);
	return bnxt_re_caps_from_fw(caps, &info);
}

#endif
