// SPDX-License-Identifier: GPL-2.0
/* Builds uverbs ioctls, and sits between the provider and the kernel. */

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "raw.h"

struct replies replies;

static void (*editors[UVERBS_OBJECT_SRQ + 1])(union command *command);

void command_init(union command *command, int object, int method)
{
	memset(command, 0, sizeof(*command));
	command->header.object_id = object;
	command->header.method_id = method;
	command->header.driver_id = RDMA_DRIVER_BNXT_RE;
}

struct ib_uverbs_attr *add_value(union command *command, int id, u64 value, size_t size)
{
	struct ib_uverbs_attr *attr = &command->header.attrs[command->header.num_attrs++];

	*attr = (struct ib_uverbs_attr){
		.attr_id = id,
		.len = size,
		.flags = UVERBS_ATTR_F_MANDATORY,
	};
	if (size == sizeof(u32))
		memcpy(&attr->data, &(u32){ value }, size);
	else
		attr->data = value;
	return attr;
}

/* For a new object, the handle comes back in the attribute's data. */
struct ib_uverbs_attr *add_handle(union command *command, int id, u32 handle)
{
	return add_value(command, id, handle, 0);
}

/* For any output, and for input of more than 8 bytes. */
void add_pointer(union command *command, int id, const void *data, size_t size)
{
	add_value(command, id, (uintptr_t)data, 0)->len = size;
}

/* An input of any size: short ones go into the attribute itself. */
void add_input(union command *command, int id, const void *data, size_t size)
{
	if (size > sizeof(u64))
		add_pointer(command, id, data, size);
	else
		memcpy(&add_value(command, id, 0, size)->data, data, size);
}

struct ib_uverbs_attr *find_attr(union command *command, int id)
{
	int i;

	for (i = 0; i < command->header.num_attrs; i++)
		if (command->header.attrs[i].attr_id == id)
			return &command->header.attrs[i];
	return NULL;
}

/* Where an input is: short ones are in the attribute itself. */
void *attr_data(union command *command, int id)
{
	struct ib_uverbs_attr *attr = find_attr(command, id);

	require(attr, "the provider sent no attribute %#x", id);
	return attr->len <= sizeof(attr->data) ? &attr->data : (void *)(uintptr_t)attr->data;
}

static int send_command(int fd, union command *command)
{
	command->header.length = sizeof(command->header) +
				 command->header.num_attrs * sizeof(struct ib_uverbs_attr);
	return syscall(SYS_ioctl, fd, RDMA_VERBS_IOCTL, command);
}

int execute(const struct side *side, union command *command)
{
	return send_command(command_fd(side), command) ? -errno : 0;
}

/* One of the older verbs, to which the driver's part can still be added. */
void command_init_write(union command *command, u32 verb, const void *in, size_t in_size,
			void *out, size_t out_size)
{
	command_init(command, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE);
	add_value(command, UVERBS_ATTR_WRITE_CMD, verb, sizeof(u64));
	add_input(command, UVERBS_ATTR_CORE_IN, in, in_size);
	if (out)
		add_pointer(command, UVERBS_ATTR_CORE_OUT, out, out_size);
}

int execute_write(const struct side *side, u32 verb, const void *in, size_t in_size, void *out,
		  size_t out_size)
{
	union command command;

	command_init_write(&command, verb, in, in_size, out, out_size);
	return execute(side, &command);
}

void intercept(int object, void (*edit)(union command *command))
{
	editors[object] = edit;
}

/* A new context and PD, which are what later objects of this side belong to. */
void reopen(struct side *side)
{
	side_open(side);
	side->pd = pd_new(side);
}

static void close_bare(void *side)
{
	close(command_fd(side));
}

/* The same device, opened behind the provider's back. Only raw commands work on it. */
struct side *bare_file(const struct side *side)
{
	struct side *bare = zalloc(sizeof(*bare));
	char path[128];

	*bare = *side;
	bare->pd = zalloc(sizeof(*bare->pd));
	bare->pd->context = zalloc(sizeof(*bare->pd->context));
	snprintf(path, sizeof(path), "/dev/infiniband/%s", side->pd->context->device->dev_name);
	bare->pd->context->cmd_fd = open(path, O_RDWR | O_CLOEXEC);
	require(command_fd(bare) >= 0, "cannot open %s: %m", path);
	defer(close_bare, bare);
	return bare;
}

int get_context(const struct side *side, const void *request, size_t size, void *reply,
		size_t reply_size)
{
	union command command;

	command_init(&command, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
	if (size)
		add_input(&command, UVERBS_ATTR_UHW_IN, request, size);
	add_pointer(&command, UVERBS_ATTR_UHW_OUT, reply, reply_size);
	return execute(side, &command);
}

/* A context that has no object at all. */
struct side *bare_context(const struct side *side)
{
	struct side *bare = bare_file(side);
	struct bnxt_re_uctx_resp reply;

	must(get_context(bare, NULL, 0, &reply, sizeof(reply)));
	return bare;
}

/* Returns the kind of object that the command creates, counting a context as a device. */
static int created_object(union command *command)
{
	int object = command->header.object_id, method = command->header.method_id;

	if (object == UVERBS_OBJECT_DEVICE && method == UVERBS_METHOD_INVOKE_WRITE &&
	    find_attr(command, UVERBS_ATTR_WRITE_CMD) &&
	    find_attr(command, UVERBS_ATTR_WRITE_CMD)->data == IB_USER_VERBS_CMD_ALLOC_PD)
		return UVERBS_OBJECT_PD;
	if ((object == UVERBS_OBJECT_DEVICE && method == UVERBS_METHOD_GET_CONTEXT) ||
	    (object == UVERBS_OBJECT_CQ && method == UVERBS_METHOD_CQ_CREATE) ||
	    (object == UVERBS_OBJECT_QP && method == UVERBS_METHOD_QP_CREATE))
		return object;
	return -1;
}

static void keep_reply(union command *command, void *reply, size_t size)
{
	struct ib_uverbs_attr *attr = find_attr(command, UVERBS_ATTR_UHW_OUT);

	if (attr)
		memcpy(reply, (void *)(uintptr_t)attr->data, min(size, attr->len));
}

static int relay(int fd, struct ib_uverbs_ioctl_hdr *original)
{
	union command command;
	int object, result;

	if (original->length > sizeof(command))
		return syscall(SYS_ioctl, fd, RDMA_VERBS_IOCTL, original);
	memcpy(&command, original, original->length);
	object = created_object(&command);
	if (object >= 0 && editors[object])
		editors[object](&command);
	result = send_command(fd, &command);
	memcpy(original->attrs, command.header.attrs,
	       original->num_attrs * sizeof(original->attrs[0]));

	if (object == UVERBS_OBJECT_DEVICE)
		keep_reply(&command, &replies.context, sizeof(replies.context));
	else if (object == UVERBS_OBJECT_PD)
		keep_reply(&command, &replies.pd, sizeof(replies.pd));
	else if (object == UVERBS_OBJECT_CQ)
		keep_reply(&command, &replies.cq, sizeof(replies.cq));
	return result;
}

/* The dynamic linker gives libibverbs this rather than the C library's. */
int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	void *arg;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);
	return request == RDMA_VERBS_IOCTL ? relay(fd, arg) : syscall(SYS_ioctl, fd, request, arg);
}
