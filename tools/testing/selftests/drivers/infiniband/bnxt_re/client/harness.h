/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a case runs, in user space or in the kernel. A failed requirement ends the case on the
 * spot, and whatever the case has made is released for it.
 */
#ifndef BNXT_RE_TEST_HARNESS_H
#define BNXT_RE_TEST_HARNESS_H

#ifdef __KERNEL__
#include <rdma/ib_verbs.h>

#define IN_KERNEL	1
#define wc_imm(wc)	((wc)->ex.imm_data)
#define wc_qpn(wc)	((wc)->qp->qp_num)
#else
#include "user/names.h"
#endif

#include "protocol.h"

struct test_case {
	const char *name;
	void (*run)(void);
	enum case_set set;
};

#define CASE_IN(fn, s)	{ .name = #fn, .run = test_##fn, .set = (s) }
#define SMOKE(fn)	CASE_IN(fn, CASE_SMOKE)
#define CASE(fn)	CASE_IN(fn, CASE_DEFAULT)
#define BY_NAME(fn)	CASE_IN(fn, CASE_BY_NAME)

/* Each list ends with an empty entry. */
extern const struct test_case transfer_cases[], datagram_cases[], queue_cases[], error_cases[],
			      srq_cases[], attribute_cases[], disruption_cases[], limit_cases[],
			      gid_cases[], qp1_cases[];

extern struct job job;

void run_job(void);

/* Verdicts. These return only while the case is being cleaned up. */
__printf(2, 3) void conclude(enum message_type verdict, const char *fmt, ...);

#define skip(...)	conclude(MSG_SKIP, __VA_ARGS__)
#define fail(fmt, ...)	conclude(MSG_FAIL, "%s:%d: " fmt, __func__, __LINE__, ##__VA_ARGS__)

#define require(condition, ...) do {		\
	if (!(condition))			\
		fail(__VA_ARGS__);		\
} while (0)

void __require_eq(s64 actual, s64 expected, const char *what, const char *func, int line);

#define require_eq(actual, expected) __require_eq(actual, expected, #actual, __func__, __LINE__)

/* For calls that return 0 or an error number. */
#define must(call) __require_eq(call, 0, #call, __func__, __LINE__)

__printf(1, 2) void note(const char *fmt, ...);
void stock_cannot(const char *reason);
void old_stock_cannot(const char *reason);
void need_model(void);

/* Waiting sleeps, as an emulated CPU that spins would starve the emulated adapter. */
struct waiter {
	u64 deadline_ms;
	unsigned int nap_us;
};

bool nap(struct waiter *waiter);
void settle(void);

#define wait_for(condition, ...) do {				\
	struct waiter __waiter = {};				\
								\
	while (!(condition))					\
		require(nap(&__waiter), __VA_ARGS__);		\
} while (0)

/* Clean-up runs the latest first, but QPs before all else, as they may still be using memory. */
void defer(void (*release_fn)(void *), void *object);
void defer_qp(void (*release_fn)(void *), void *object);
void release(void *object);
void *zalloc(size_t size);

/* For "nicctl ... times": more often than any case sends a command */
#define ALWAYS	1000000

/* Commands, which verbs_client runs for the case. */
__printf(1, 2) void shell_start(const char *fmt, ...);
bool shell_done(void);
s64 shell_wait(void);

#define shell(...) (shell_start(__VA_ARGS__), shell_wait())

/* What each client supplies. */
extern const struct test_case *const own_cases[];

void send_message(const struct message *message);
bool receive_reply(struct reply *reply);
void leave_case(void);
void *host_alloc(size_t size);
void host_free(void *memory);
u64 now_ms(void);
void sleep_us(unsigned int us);

#endif
