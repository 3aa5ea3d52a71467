// SPDX-License-Identifier: GPL-2.0
/* The harness and its verbs objects, over libibverbs. */

#include <fcntl.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "user.h"

struct mapping {
	void *start;
	size_t size;
};

const struct test_case *const own_cases[] = {
	user_cases, ring_cases, abi_cases, counter_cases, input_cases, isolation_cases,
	puppet_cases,
	count_cases,
	provider_cases, extended_cases, flush_cases, window_cases, NULL
};

struct ibv_device **devices;
int front_end;

static struct ibv_context *contexts[2];

void send_message(const struct message *message)
{
	if (write(front_end, message, sizeof(*message)) < 0)
		_exit(KSFT_FAIL);
}

bool receive_reply(struct reply *reply)
{
	return recv(front_end, reply, sizeof(*reply), MSG_DONTWAIT) == sizeof(*reply);
}

void leave_case(void)
{
	_exit(0);
}

void *host_alloc(size_t size)
{
	return calloc(1, size);
}

void host_free(void *memory)
{
	free(memory);
}

u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

void sleep_us(unsigned int us)
{
	usleep(us);
}

/* The provider refuses some requests without setting errno. */
static int last_error(void)
{
	return errno ? -errno : -EINVAL;
}

static void check_destroy(int err, const char *what)
{
	require(!err || near.dead, "cannot destroy %s: %s", what, strerror(abs(err)));
}

static void close_context(void *context)
{
	check_destroy(ibv_close_device(context), "a context");
}

struct ibv_context *context_new(const struct side *side)
{
	struct ibv_context *context = NULL;
	struct ibv_device **device;

	for (device = devices; device && *device; device++)
		if (!strcmp(ibv_get_device_name(*device), side->job->device))
			context = ibv_open_device(*device);
	require(context, "cannot open %s: %m", side->job->device);
	defer(close_context, context);
	return context;
}

static struct ibv_context *context_of(const struct side *side)
{
	return contexts[side == &far];
}

void side_open(struct side *side)
{
	struct ibv_context *context = context_new(side);
	struct ibv_port_attr port;

	contexts[side == &far] = context;
	must(fcntl(context->async_fd, F_SETFL, O_NONBLOCK));
	must(ibv_query_device(context, &side->attr));
	must(ibv_query_port(context, PORT, &port));
	side->mtu = port.active_mtu;
	side->max_sge = side->attr.max_sge;
	side->vectors = context->num_comp_vectors;
}

static const void *event_object(const struct ibv_async_event *event)
{
	switch (event->event_type) {
	case IBV_EVENT_PORT_ACTIVE:
	case IBV_EVENT_PORT_ERR:
	case IBV_EVENT_GID_CHANGE:
	case IBV_EVENT_DEVICE_FATAL:
		return NULL;
	default:
		return event->element.qp;
	}
}

void side_collect_events(struct side *side)
{
	struct ibv_async_event event;

	while (side->num_events < MAX_EVENTS && !ibv_get_async_event(context_of(side), &event)) {
		record_event(side, event.event_type, event_object(&event));
		ibv_ack_async_event(&event);
	}
}

static void destroy_pd(void *pd)
{
	check_destroy(ibv_dealloc_pd(pd), "a PD");
}

struct ib_pd *pd_new(struct side *side)
{
	struct ibv_pd *pd = ibv_alloc_pd(context_of(side));

	require(pd, "cannot allocate a PD: %m");
	defer(destroy_pd, pd);
	return pd;
}

static void unmap(void *object)
{
	struct mapping *mapping = object;

	munmap(mapping->start, mapping->size);
}

void *map_new(size_t size, int prot, int flags, int fd, off_t offset)
{
	struct mapping *mapping = zalloc(sizeof(*mapping));

	mapping->size = size;
	mapping->start = mmap(NULL, size, prot, flags, fd, offset);
	require(mapping->start != MAP_FAILED, "cannot map %zu bytes: %m", size);
	defer(unmap, mapping);
	return mapping->start;
}

/* Returns a dma-buf over new memory, which can be mapped through *memfd. */
int dmabuf_new(size_t size, int *memfd)
{
	struct udmabuf_create create = { .size = size };
	int device = open("/dev/udmabuf", O_RDWR), dmabuf;

	if (device < 0)
		skip("needs /dev/udmabuf");
	*memfd = memfd_create("dmabuf", MFD_ALLOW_SEALING);
	must(ftruncate(*memfd, size));
	must(fcntl(*memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	create.memfd = *memfd;
	dmabuf = ioctl(device, UDMABUF_CREATE, &create);
	require(dmabuf >= 0, "cannot create a dma-buf: %m");
	close(device);
	return dmabuf;
}

static void destroy_mr(void *mr)
{
	check_destroy(ibv_dereg_mr(mr), "an MR");
}

void buffer_adopt_mr(struct buffer *buffer, struct ibv_mr *mr)
{
	require(mr, "cannot register %zu bytes: %m", buffer->size);
	defer(destroy_mr, mr);
	buffer->lkey = mr->lkey;
	buffer->rkey = mr->rkey;
}

void buffer_map(struct buffer *buffer)
{
	buffer->data = map_new(buffer->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			       -1, 0);
	buffer->addr = (uintptr_t)buffer->data;
	buffer_adopt_mr(buffer, ibv_reg_mr(buffer->side->pd, buffer->data, buffer->size,
					   FULL_ACCESS));
}

static void destroy_region(void *object)
{
	struct region *region = object;

	destroy_mr(region->mr);
}

struct region *region_new(struct end *end, u64 addr, size_t length, int access)
{
	struct region *region = zalloc(sizeof(*region));

	region->mr = ibv_reg_mr(end->side->pd, data_at(end->buffer, addr), length, access);
	require(region->mr, "cannot register %zu bytes: %m", length);
	defer(destroy_region, region);
	region->lkey = region->mr->lkey;
	region->rkey = region->mr->rkey;
	return region;
}

static void destroy_channel(void *channel)
{
	check_destroy(ibv_destroy_comp_channel(channel), "a channel");
}

static void destroy_cq(void *object)
{
	struct cq *cq = object;

	check_destroy(ibv_destroy_cq(cq->cq), "a CQ");
}

int cq_create(struct cq *cq, int depth, int vector)
{
	struct ibv_comp_channel *channel = ibv_create_comp_channel(context_of(cq->side));

	require(channel, "cannot create a channel: %m");
	defer(destroy_channel, channel);
	must(fcntl(channel->fd, F_SETFL, O_NONBLOCK));
	errno = 0;
	cq->cq = ibv_create_cq(channel->context, depth, NULL, channel, vector);
	if (!cq->cq)
		return last_error();
	defer(destroy_cq, cq);
	return 0;
}

int cq_notifications(struct cq *cq)
{
	struct ibv_cq *notified;
	void *context;

	while (!ibv_get_cq_event(cq->cq->channel, &notified, &context)) {
		ibv_ack_cq_events(notified, 1);
		cq->notified++;
	}
	return cq->notified;
}

static void destroy_srq(void *srq)
{
	check_destroy(ibv_destroy_srq(srq), "an SRQ");
}

int srq_create(struct side *side, struct ib_srq_attr *attr, struct ib_srq **srq)
{
	struct ibv_srq_init_attr init = { .attr = *attr };

	errno = 0;
	*srq = ibv_create_srq(side->pd, &init);
	if (!*srq)
		return last_error();
	defer(destroy_srq, *srq);
	*attr = init.attr;
	return 0;
}

static void destroy_qp(void *object)
{
	struct end *end = object;

	check_destroy(ibv_destroy_qp(end->qp), "a QP");
}

int qp_create(struct end *end, enum ib_qp_type type)
{
	struct ibv_qp_init_attr init = {
		.send_cq = end->send_cq->cq,
		.recv_cq = end->recv_cq->cq,
		.srq = end->srq,
		.cap = end->cap,
		.qp_type = type,
		.sq_sig_all = end->setup.signal_all,
	};

	errno = 0;
	end->qp = ibv_create_qp(end->side->pd, &init);
	if (!end->qp)
		return last_error();
	defer_qp(destroy_qp, end);
	end->cap = init.cap;
	return 0;
}

void path_complete(struct rdma_ah_attr *path, const struct side *to)
{
	path->is_global = 1;
}

static void destroy_ah(void *ah)
{
	check_destroy(ibv_destroy_ah(ah), "an AH");
}

struct ib_ah *ah_new(struct side *side, struct rdma_ah_attr *path)
{
	struct ibv_ah *ah = ibv_create_ah(side->pd, path);

	require(ah, "cannot create an AH: %m");
	defer(destroy_ah, ah);
	return ah;
}

static void translate(struct ibv_send_wr *wr, const struct end *end, const struct request *request)
{
	wr->wr_id = request->id;
	wr->opcode = request->opcode;
	wr->send_flags = request->flags;
	wr->sg_list = (struct ibv_sge *)request->sg;
	wr->num_sge = request->num_sge;
	wr->imm_data = htobe32(request->imm);
	if (end->setup.ud) {
		wr->wr.ud.ah = end->ah;
		wr->wr.ud.remote_qpn = request->qpn ?: end->peer->qp->qp_num;
		wr->wr.ud.remote_qkey = request->qkey;
	} else if (wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
		   wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr->wr.atomic.remote_addr = request->remote_addr;
		wr->wr.atomic.rkey = request->rkey;
		wr->wr.atomic.compare_add = request->compare_add;
		wr->wr.atomic.swap = request->swap;
	} else {
		wr->wr.rdma.remote_addr = request->remote_addr;
		wr->wr.rdma.rkey = request->rkey;
	}
}

int try_send(struct end *end, const struct request *requests, int count, int *accepted)
{
	struct ibv_send_wr *wrs = zalloc(count * sizeof(*wrs)), *bad;
	int i, err;

	for (i = 0; i < count; i++) {
		translate(&wrs[i], end, &requests[i]);
		wrs[i].next = i + 1 < count ? &wrs[i + 1] : NULL;
	}
	err = ibv_post_send(end->qp, wrs, &bad);
	*accepted = err ? bad - wrs : count;
	release(wrs);
	return -abs(err);
}

int try_recv(struct end *end, struct ib_recv_wr *wr)
{
	struct ibv_recv_wr *bad;

	if (end->srq)
		return -abs(ibv_post_srq_recv(end->srq, wr, &bad));
	return -abs(ibv_post_recv(end->qp, wr, &bad));
}
