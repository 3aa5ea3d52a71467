/* SPDX-License-Identifier: GPL-2.0 */
/* What only the kernel client has. */
#ifndef BNXT_RE_TEST_KERNEL_H
#define BNXT_RE_TEST_KERNEL_H

#include "../verbs.h"

extern const struct test_case kernel_cases[], completion_cases[], exposure_cases[];

struct ib_device *device_get(const char *name);
struct ib_mr *mr_new(struct side *side, u32 max_pages);
struct request mr_map(struct ib_mr *mr, const struct ib_sge *pieces, int count, int access);

#endif
