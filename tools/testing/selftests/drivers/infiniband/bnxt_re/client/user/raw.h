/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's ABI below libibverbs. A case can send a command of its own, or change one that
 * the provider sends. The latter stands in for providers that are older, newer or careless,
 * while the real one goes on driving the rings.
 */
#ifndef BNXT_RE_TEST_RAW_H
#define BNXT_RE_TEST_RAW_H

#include <rdma/bnxt_re-abi.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "user.h"

#define MAX_ATTRS	24
#define EX_VERB(name)	(IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_##name)

/* Laid out as the ioctl wants it: the header, and then its attributes. */
union command {
	struct ib_uverbs_ioctl_hdr header;
	u8 bytes[sizeof(struct ib_uverbs_ioctl_hdr) + MAX_ATTRS * sizeof(struct ib_uverbs_attr)];
};

/* What the kernel has told the provider, last. */
extern struct replies {
	struct bnxt_re_uctx_resp context;
	struct bnxt_re_pd_resp pd;
	struct bnxt_re_cq_resp cq;
} replies;

/* Linux 7's way to pass a buffer, which older headers lack. */
enum { ATTR_CQ_ADDRESS = 8, ATTR_CQ_LENGTH, ATTR_CQ_FD, ATTR_CQ_OFFSET };
enum { ATTR_CQ_BUFFER = 12, ATTR_RQ_BUFFER = 16, ATTR_SQ_BUFFER = 17 };
enum { BUFFER_DMABUF, BUFFER_VA };

struct buffer_desc {
	u32 type;
	int fd;
	u32 flags[2];
	u64 addr;
	u64 length;
};

static inline bool variable_wqes(void)
{
	return replies.context.mode == BNXT_QPLIB_WQE_MODE_VARIABLE;
}

static inline int command_fd(const struct side *side)
{
	return side->pd->context->cmd_fd;
}

void command_init(union command *command, int object, int method);
struct ib_uverbs_attr *add_value(union command *command, int id, u64 value, size_t size);
struct ib_uverbs_attr *add_handle(union command *command, int id, u32 handle);
void add_pointer(union command *command, int id, const void *data, size_t size);
void add_input(union command *command, int id, const void *data, size_t size);
struct ib_uverbs_attr *find_attr(union command *command, int id);
void *attr_data(union command *command, int id);
int execute(const struct side *side, union command *command);
void command_init_write(union command *command, u32 verb, const void *in, size_t in_size,
			void *out, size_t out_size);
int execute_write(const struct side *side, u32 verb, const void *in, size_t in_size, void *out,
		  size_t out_size);

/* From now on, the provider's commands to create such objects pass through edit, if not NULL. */
void intercept(int object, void (*edit)(union command *command));
void reopen(struct side *side);
struct side *bare_file(const struct side *side);
int get_context(const struct side *side, const void *request, size_t size, void *reply,
		size_t reply_size);
struct side *bare_context(const struct side *side);

#endif
