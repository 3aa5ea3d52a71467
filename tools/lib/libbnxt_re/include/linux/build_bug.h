/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For hsi/. The kernel's static_assert needs no message. */
#include <assert.h>

#undef static_assert
#define static_assert(condition, ...) _Static_assert(condition, #condition)
