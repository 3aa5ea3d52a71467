/* SPDX-License-Identifier: GPL-2.0 */
/* The settings in debugfs, at the stock driver's paths. They last across a reset. */
#ifndef BNXT_RE_SETTINGS_H
#define BNXT_RE_SETTINGS_H

#include "device.h"

/* The private data of a setting's file */
struct bnxt_re_setting_file {
	struct bnxt_re_dev *rdev;
	const void *setting;
};

/* cc.c */
int bnxt_re_cc_start(struct bnxt_re_dev *rdev);
void bnxt_re_cc_stop(struct bnxt_re_dev *rdev);
int bnxt_re_cc_files_add(struct bnxt_re_dev *rdev);
void bnxt_re_cc_files_remove(struct bnxt_re_dev *rdev);

/* coalescing.c */
void bnxt_re_coalescing_init(struct bnxt_re_func *func);
int bnxt_re_coalescing_files_add(struct bnxt_re_dev *rdev);
void bnxt_re_coalescing_files_remove(struct bnxt_re_dev *rdev);

/* parse.c */
int bnxt_re_setting_parse(const char __user *from, size_t size, u32 least, u32 most, u32 *value);

/* Like FIELD_GET() and FIELD_MODIFY(), for a mask that is not a constant */
static inline u32 bnxt_re_get_bits(u32 word, u32 bits)
{
	return (word & bits) >> __ffs(bits);
}

static inline u32 bnxt_re_with_bits(u32 word, u32 bits, u32 value)
{
	return (word & ~bits) | (value << __ffs(bits) & bits);
}

#endif
