/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The system's header of this name, with the kernel's short names that hsi/ uses */
#ifndef LIBBNXT_RE_LINUX_TYPES_H
#define LIBBNXT_RE_LINUX_TYPES_H

#include_next <linux/types.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#endif
