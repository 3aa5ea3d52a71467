/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's static_assert needs no message. */
#ifndef SIM_LINUX_BUILD_BUG_H
#define SIM_LINUX_BUILD_BUG_H

#include <assert.h>

#undef static_assert
#define static_assert(condition) _Static_assert(condition, #condition)

#endif
