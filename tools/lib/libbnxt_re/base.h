/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What every file uses: rdma-core's provider interface, a clock and the fast path's lock.
 *
 * The verbs that post and poll handle the common case without a call, and so save no registers. For
 * anything else they end by jumping to a function that takes over, with the lock still held.
 */
#ifndef LIBBNXT_RE_BASE_H
#define LIBBNXT_RE_BASE_H

#include <errno.h>
#include <linux/types.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <ccan/array_size.h>
#include <ccan/compiler.h>
#include <ccan/minmax.h>
#include <infiniband/driver.h>
#include <util/compiler.h>
#include <util/util.h>

#define noinline	__attribute__((__noinline__))

#define NSEC_PER_USEC	1000ULL
#define NSEC_PER_SEC	1000000000ULL

/* For the verbs that return an object */
static inline void *fail_with(int err)
{
	errno = err;
	return NULL;
}

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/*
 * A spinlock that is skipped unless it is @needed, which it isn't in a thread domain. Calls of
 * pthread_spin_lock() and its unlock would more than double the cost of an empty poll.
 */
struct bnxt_re_lock {
	atomic_uint held;
	bool needed;
};

static inline void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	asm("pause");
#elif defined(__aarch64__)
	asm("yield");
#endif
}

static inline void bnxt_re_lock(struct bnxt_re_lock *lock)
{
	if (!likely(lock->needed))
		return;
	while (unlikely(atomic_exchange_explicit(&lock->held, 1, memory_order_acquire)))
		while (atomic_load_explicit(&lock->held, memory_order_relaxed))
			cpu_relax();
}

/* This does no harm to a lock that was skipped, and is cheaper than asking. */
static inline void bnxt_re_unlock(struct bnxt_re_lock *lock)
{
	atomic_store_explicit(&lock->held, 0, memory_order_release);
}

#endif
