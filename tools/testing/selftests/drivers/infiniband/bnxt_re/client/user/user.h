/* SPDX-License-Identifier: GPL-2.0 */
/* What only the user-space client has. */
#ifndef BNXT_RE_TEST_USER_H
#define BNXT_RE_TEST_USER_H

#include "../verbs.h"

#define PAGE		4096
#define READ_WRITE	(PROT_READ | PROT_WRITE)
#define PRIVATE		(MAP_PRIVATE | MAP_ANONYMOUS)

extern const struct test_case puppet_cases[];
extern const struct test_case user_cases[], ring_cases[], abi_cases[], counter_cases[],
			      input_cases[], isolation_cases[], count_cases[], provider_cases[],
			      extended_cases[], flush_cases[], window_cases[];

extern struct ibv_device **devices;
extern int front_end;

bool has_our_provider(void);
void need_our_provider(void);
struct ibv_context *context_new(const struct side *side);
void *map_new(size_t size, int prot, int flags, int fd, off_t offset);
int dmabuf_new(size_t size, int *memfd);
void buffer_adopt_mr(struct buffer *buffer, struct ibv_mr *mr);

#endif
