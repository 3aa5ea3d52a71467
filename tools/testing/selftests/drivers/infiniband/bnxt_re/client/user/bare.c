// SPDX-License-Identifier: GPL-2.0
/* The commands for CQs, QPs and SRQs, in both of the forms that the RDMA core takes. */

#include <sys/mman.h>
#include <unistd.h>

#include "bare.h"

#define READ_ONLY_BYTES	(16 * PAGE)
/* Enough for the core's part of any reply */
#define CORE_REPLY	32

struct bare bare;

/* Three pages, of which the second is not mapped */
static u8 *reply_pages;

struct driver_request {
	union {
		struct bnxt_re_cq_req cq;
		struct bnxt_re_qp_req qp;
		struct bnxt_re_srq_req srq;
		u8 bytes[64];
	};
	size_t size;
};

void bare_init(void)
{
	u8 *ring = map_new(RING_BYTES + PAGE, READ_WRITE, PRIVATE, -1, 0);

	stock_cannot("it is not known to survive this");
	must(mprotect(ring + RING_BYTES, PAGE, PROT_NONE));
	reply_pages = map_new(3 * PAGE, READ_WRITE, PRIVATE, -1, 0);
	must(mprotect(reply_pages + PAGE, PAGE, PROT_NONE));
	bare.ring = (uintptr_t)ring;
	bare.read_only = (uintptr_t)map_new(READ_ONLY_BYTES, PROT_READ, PRIVATE, -1, 0);
	bare.unmapped = reply_pages + PAGE;
	bare.cq = cq_new(&far, 16, 0)->cq->handle;
}

static struct driver_request driver_part(enum bare_kind kind, const struct ask *ask)
{
	struct driver_request req = {};

	if (kind == BARE_CQ) {
		req.cq = (struct bnxt_re_cq_req){ ask->as_buffer ? 0 : ask->ring, ask->cookie,
						  ask->mask };
		req.size = offsetof(struct bnxt_re_cq_req, comp_mask);
	} else if (kind == BARE_QP) {
		req.qp = (struct bnxt_re_qp_req){ ask->ring, ask->recv_ring, ask->cookie,
						  ask->mask, ask->slots, ask->psns };
		req.size = offsetof(struct bnxt_re_qp_req, comp_mask);
	} else {
		req.srq = (struct bnxt_re_srq_req){ ask->ring, ask->cookie };
		req.size = sizeof(req.srq);
	}
	if (ask->extra_bytes)
		req.size += ask->extra_bytes;
	else if (kind != BARE_SRQ)
		req.size = kind == BARE_CQ ? sizeof(req.cq) : sizeof(req.qp);
	if (ask->last_byte)
		req.bytes[req.size - 1] = ask->last_byte;
	return req;
}

static void cq_command(union command *command, const struct ask *ask, u8 *core_reply)
{
	static struct buffer_desc buffer;

	command_init(command, UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE);
	add_handle(command, UVERBS_ATTR_CREATE_CQ_HANDLE, 0);
	add_value(command, UVERBS_ATTR_CREATE_CQ_CQE, ask->depth, sizeof(u32));
	add_value(command, UVERBS_ATTR_CREATE_CQ_USER_HANDLE, 0, sizeof(u64));
	add_value(command, UVERBS_ATTR_CREATE_CQ_COMP_VECTOR, ask->vector, sizeof(u32));
	add_pointer(command, UVERBS_ATTR_CREATE_CQ_RESP_CQE, core_reply, sizeof(u32));
	buffer = (struct buffer_desc){ .type = BUFFER_VA, .addr = ask->ring, .length = 2 * PAGE };
	if (ask->as_buffer)
		add_pointer(command, ATTR_CQ_BUFFER, &buffer, sizeof(buffer));
}

static void qp_command(union command *command, const struct ask *ask, u8 *core_reply)
{
	static struct ib_uverbs_qp_cap cap;

	cap = (struct ib_uverbs_qp_cap){ ask->depth, ask->recv_depth, ask->sges, ask->recv_sges,
					 ask->inline_size };
	command_init(command, UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE);
	add_handle(command, UVERBS_ATTR_CREATE_QP_HANDLE, 0);
	add_handle(command, UVERBS_ATTR_CREATE_QP_PD_HANDLE, far.pd->handle);
	add_handle(command, UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE, bare.cq);
	add_handle(command, UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE, bare.cq);
	add_value(command, UVERBS_ATTR_CREATE_QP_USER_HANDLE, 0, sizeof(u64));
	add_value(command, UVERBS_ATTR_CREATE_QP_TYPE, IB_UVERBS_QPT_RC, sizeof(u64));
	add_pointer(command, UVERBS_ATTR_CREATE_QP_CAP, &cap, sizeof(cap));
	add_pointer(command, UVERBS_ATTR_CREATE_QP_RESP_CAP, core_reply, sizeof(cap));
	add_pointer(command, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, core_reply, sizeof(u32));
	if (ask->region)
		add_handle(command, BNXT_RE_CREATE_QP_ATTR_DBR_HANDLE, *ask->region);
}

static void srq_command(union command *command, const struct ask *ask, u8 *core_reply)
{
	command_init(command, UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE);
	add_handle(command, UVERBS_ATTR_CREATE_SRQ_HANDLE, 0);
	add_handle(command, UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, far.pd->handle);
	add_value(command, UVERBS_ATTR_CREATE_SRQ_TYPE, IB_UVERBS_SRQT_BASIC, sizeof(u64));
	add_value(command, UVERBS_ATTR_CREATE_SRQ_USER_HANDLE, 0, sizeof(u64));
	add_value(command, UVERBS_ATTR_CREATE_SRQ_MAX_WR, ask->depth, sizeof(u32));
	add_value(command, UVERBS_ATTR_CREATE_SRQ_MAX_SGE, ask->sges, sizeof(u32));
	add_value(command, UVERBS_ATTR_CREATE_SRQ_LIMIT, 0, sizeof(u32));
	add_pointer(command, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, core_reply, sizeof(u32));
	add_pointer(command, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, core_reply, sizeof(u32));
}

static int create_by_ioctl(enum bare_kind kind, const struct ask *ask, u8 *reply, u32 *handle)
{
	struct driver_request req = driver_part(kind, ask);
	union command command;
	int err;

	if (kind == BARE_CQ)
		cq_command(&command, ask, reply - CORE_REPLY);
	else if (kind == BARE_QP)
		qp_command(&command, ask, reply - CORE_REPLY);
	else
		srq_command(&command, ask, reply - CORE_REPLY);
	if (req.size)
		add_input(&command, UVERBS_ATTR_UHW_IN, req.bytes, req.size);
	add_pointer(&command, UVERBS_ATTR_UHW_OUT, reply, sizeof(bare.reply));
	err = execute(&far, &command);
	*handle = command.header.attrs[0].data;
	return err;
}

/* Each such request starts with the address of its reply, and each reply with the new handle. */
static int write_verb(u32 verb, void *core, size_t size, const struct driver_request *req,
		      u8 *reply, size_t core_reply_size, u32 *handle)
{
	struct ib_uverbs_cmd_hdr header = {
		.command = verb,
		.in_words = (sizeof(header) + size + req->size) / sizeof(u32),
		.out_words = (core_reply_size + sizeof(bare.reply)) / sizeof(u32),
	};
	u8 message[256], *end;

	reply -= core_reply_size;
	*(u64 *)core = (uintptr_t)reply;
	end = mempcpy(mempcpy(mempcpy(message, &header, sizeof(header)), core, size), req->bytes,
		      req->size);
	if (write(command_fd(&far), message, end - message) < 0)
		return -errno;
	memcpy(handle, reply, sizeof(*handle));
	return 0;
}

static int create_by_write(enum bare_kind kind, const struct ask *ask, u8 *reply, u32 *handle)
{
	struct driver_request req = driver_part(kind, ask);
	struct ib_uverbs_create_cq cq = {
		.cqe = ask->depth, .comp_vector = ask->vector, .comp_channel = -1,
	};
	struct ib_uverbs_create_qp qp = {
		.pd_handle = far.pd->handle, .qp_type = IB_UVERBS_QPT_RC,
		.send_cq_handle = bare.cq, .max_send_wr = ask->depth, .max_send_sge = ask->sges,
		.recv_cq_handle = bare.cq, .max_recv_wr = ask->recv_depth,
		.max_recv_sge = ask->recv_sges, .max_inline_data = ask->inline_size,
	};
	struct ib_uverbs_create_srq srq = {
		.pd_handle = far.pd->handle, .max_wr = ask->depth, .max_sge = ask->sges,
	};

	if (kind == BARE_CQ)
		return write_verb(IB_USER_VERBS_CMD_CREATE_CQ, &cq, sizeof(cq), &req, reply,
				  sizeof(struct ib_uverbs_create_cq_resp), handle);
	if (kind == BARE_QP)
		return write_verb(IB_USER_VERBS_CMD_CREATE_QP, &qp, sizeof(qp), &req, reply,
				  sizeof(struct ib_uverbs_create_qp_resp), handle);
	return write_verb(IB_USER_VERBS_CMD_CREATE_SRQ, &srq, sizeof(srq), &req, reply,
			  sizeof(struct ib_uverbs_create_srq_resp), handle);
}

/* The core's part of a reply ends where the driver's begins. */
int bare_create(enum bare_kind kind, const struct ask *ask, u32 *handle)
{
	static const size_t places[] = {
		[GOOD_REPLY] = PAGE / 2, [BAD_DRIVER_REPLY] = PAGE, [BAD_CORE_REPLY] = 2 * PAGE,
	};
	u8 *reply = reply_pages + places[ask->reply];
	int err;

	memset(reply_pages, 0xff, PAGE);
	err = (bare.by_write ? create_by_write : create_by_ioctl)(kind, ask, reply, handle);
	if (!err)
		memcpy(bare.reply, reply, sizeof(bare.reply));
	return err;
}

int bare_destroy(const struct side *side, enum bare_kind kind, u32 handle)
{
	static const u32 verbs[] = {
		[BARE_CQ] = IB_USER_VERBS_CMD_DESTROY_CQ,
		[BARE_QP] = IB_USER_VERBS_CMD_DESTROY_QP,
		[BARE_SRQ] = IB_USER_VERBS_CMD_DESTROY_SRQ,
	};
	/* The three requests are alike, and this reply is the longest. */
	struct ib_uverbs_destroy_cq destroy = { .cq_handle = handle };
	struct ib_uverbs_destroy_cq_resp reply;

	return execute_write(side, verbs[kind], &destroy, sizeof(destroy), &reply, sizeof(reply));
}

/* Whatever @request_size has beyond the ring's address is all ones. */
int bare_resize(const struct side *side, u32 handle, u32 depth, u64 ring, size_t request_size)
{
	struct ib_uverbs_resize_cq resize = { .cq_handle = handle, .cqe = depth };
	const u64 request[] = { ring, ALL_ONES };
	struct ib_uverbs_resize_cq_resp reply;
	union command command;

	command_init_write(&command, IB_USER_VERBS_CMD_RESIZE_CQ, &resize, sizeof(resize), &reply,
			   sizeof(reply));
	if (request_size)
		add_input(&command, UVERBS_ATTR_UHW_IN, request, request_size);
	return execute(side, &command);
}

/* Returns the number of completions. */
int bare_poll(const struct side *side, u32 handle)
{
	struct ib_uverbs_poll_cq poll = { .cq_handle = handle, .ne = UINT32_MAX };
	struct ib_uverbs_poll_cq_resp reply = { .count = 1 };

	return execute_write(side, IB_USER_VERBS_CMD_POLL_CQ, &poll, sizeof(poll), &reply,
			     sizeof(reply)) ?: reply.count;
}
