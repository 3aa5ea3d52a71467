/* SPDX-License-Identifier: GPL-2.0 */
/* Fields named by a mask, under the kernel's names for these operations */
#ifndef SIM_LINUX_BITFIELD_H
#define SIM_LINUX_BITFIELD_H

#include <stdint.h>

static inline uint64_t FIELD_GET(uint64_t mask, uint64_t word)
{
	return (word & mask) >> __builtin_ctzll(mask);
}

static inline uint64_t FIELD_PREP(uint64_t mask, uint64_t value)
{
	return (value << __builtin_ctzll(mask)) & mask;
}

#endif
