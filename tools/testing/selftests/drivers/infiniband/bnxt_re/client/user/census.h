/* SPDX-License-Identifier: GPL-2.0 */
/* Shows that a request has changed nothing, as far as a process and the model can tell. */
#ifndef BNXT_RE_TEST_CENSUS_H
#define BNXT_RE_TEST_CENSUS_H

#include "pages.h"

/* For a request that has to fail, with an error of the RDMA core's choosing */
#define ANY_ERROR	1

s64 pinned_kib(void);
int alloc_bare_pd(const struct side *side, void *reply, u32 *handle);
int free_bare_pd(const struct side *side, u32 handle);

/* All of these are about the far side's context. */
void take_census(void);
void require_census(const char *what, bool firmware_asked);
void require_error(const char *what, int actual, int expected);

/* The call fails with that error, firmware never hears of it, and nothing changes. */
#define refused(call, error) do {			\
	require_error(#call, call, error);		\
	require_census(#call, false);			\
} while (0)

#endif
