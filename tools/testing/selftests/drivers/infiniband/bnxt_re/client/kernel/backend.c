// SPDX-License-Identifier: GPL-2.0
/* The harness's verbs objects, over the kernel's verbs. */

#include <linux/scatterlist.h>
#include <rdma/ib_cache.h>

#include "kernel.h"

union any_wr {
	struct ib_send_wr wr;
	struct ib_rdma_wr rdma;
	struct ib_atomic_wr atomic;
	struct ib_ud_wr ud;
	struct ib_reg_wr reg;
};

/* Handlers record events here, and the case's thread takes a copy. */
static struct listener {
	struct ib_event_handler handler;
	struct side log;
} listeners[2];

static DEFINE_SPINLOCK(event_lock);

static struct listener *listener_of(const struct side *side)
{
	return &listeners[side == &far];
}

static struct ib_device *device_of(const struct side *side)
{
	return listener_of(side)->handler.device;
}

static void object_event(struct ib_event *event, void *side)
{
	guard(spinlock_irqsave)(&event_lock);
	record_event(&listener_of(side)->log, event->event, event->element.qp);
}

static void cq_event(struct ib_event *event, void *context)
{
	struct cq *cq = context;

	object_event(event, cq->side);
}

static void device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	guard(spinlock_irqsave)(&event_lock);
	record_event(&container_of(handler, struct listener, handler)->log, event->event, NULL);
}

void side_collect_events(struct side *side)
{
	const struct side *log = &listener_of(side)->log;

	guard(spinlock_irqsave)(&event_lock);
	side->num_events = log->num_events;
	memcpy(side->events, log->events, sizeof(side->events));
}

static void stop_listening(void *handler)
{
	ib_unregister_event_handler(handler);
}

void side_open(struct side *side)
{
	struct ib_device *device = device_get(side->job->device);
	struct listener *listener = listener_of(side);
	struct ib_port_attr port;

	require(device, "no device named %s", side->job->device);
	must(ib_query_port(device, PORT, &port));
	side->mtu = port.active_mtu;
	side->attr = device->attrs;
	side->max_sge = device->attrs.max_send_sge;
	side->vectors = device->num_comp_vectors;

	listener->log.num_events = 0;
	INIT_IB_EVENT_HANDLER(&listener->handler, device, device_event);
	ib_register_event_handler(&listener->handler);
	defer(stop_listening, &listener->handler);
}

static void destroy_pd(void *pd)
{
	ib_dealloc_pd(pd);
}

/* Its key for all memory is what covers the driver's DMA MRs. */
struct ib_pd *pd_new(struct side *side)
{
	struct ib_pd *pd = ib_alloc_pd(device_of(side), IB_PD_UNSAFE_GLOBAL_RKEY);

	must(PTR_ERR_OR_ZERO(pd));
	defer(destroy_pd, pd);
	return pd;
}

static void buffer_unmap(void *object)
{
	struct buffer *buffer = object;

	dma_free_coherent(device_of(buffer->side)->dma_device, buffer->size, buffer->data,
			  buffer->addr);
}

void buffer_map(struct buffer *buffer)
{
	struct ib_pd *pd = buffer->side->pd;
	dma_addr_t addr;

	buffer->data = dma_alloc_coherent(pd->device->dma_device, buffer->size, &addr, GFP_KERNEL);
	require(buffer->data, "out of memory");
	buffer->addr = addr;
	buffer->lkey = pd->local_dma_lkey;
	buffer->rkey = pd->unsafe_global_rkey;
	defer(buffer_unmap, buffer);
}

static void destroy_mr(void *mr)
{
	must(ib_dereg_mr(mr));
}

struct ib_mr *mr_new(struct side *side, u32 max_pages)
{
	struct ib_mr *mr = ib_alloc_mr(side->pd, IB_MR_TYPE_MEM_REG, max_pages);

	must(PTR_ERR_OR_ZERO(mr));
	defer(destroy_mr, mr);
	return mr;
}

/* Give an MR these pieces of DMA memory and a new key. Returns the request that registers it. */
struct request mr_map(struct ib_mr *mr, const struct ib_sge *pieces, int count, int access)
{
	struct scatterlist *sg = zalloc(count * sizeof(*sg));
	int i;

	sg_init_table(sg, count);
	for (i = 0; i < count; i++) {
		sg_dma_address(&sg[i]) = pieces[i].addr;
		sg_dma_len(&sg[i]) = pieces[i].length;
	}
	require_eq(ib_map_mr_sg(mr, sg, count, NULL, PAGE_SIZE), count);
	release(sg);
	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	return (struct request){
		.id = next_id(),
		.opcode = IB_WR_REG_MR,
		.flags = IB_SEND_SIGNALED,
		.mr = mr,
		.rkey = mr->rkey,
		.access = access,
	};
}

static void destroy_region(void *object)
{
	struct region *region = object;

	release(region->mr);
}

struct region *region_new(struct end *end, u64 addr, size_t length, int access)
{
	struct region *region = zalloc(sizeof(*region));
	struct ib_sge piece = { .addr = addr, .length = length };
	struct request request;

	region->mr = mr_new(end->side, DIV_ROUND_UP(offset_in_page(addr) + length, PAGE_SIZE));
	defer(destroy_region, region);
	request = mr_map(region->mr, &piece, 1, access);
	run_request(end, &request, IB_WC_SUCCESS);
	region->lkey = region->mr->lkey;
	region->rkey = region->mr->rkey;
	return region;
}

static void cq_notified(struct ib_cq *ib_cq, void *context)
{
	struct cq *cq = context;

	WRITE_ONCE(cq->notified, cq->notified + 1);
}

int cq_notifications(struct cq *cq)
{
	return READ_ONCE(cq->notified);
}

static void destroy_cq(void *object)
{
	struct cq *cq = object;

	ib_destroy_cq(cq->cq);
}

int cq_create(struct cq *cq, int depth, int vector)
{
	struct ib_cq_init_attr attr = { .cqe = depth, .comp_vector = vector };

	cq->cq = ib_create_cq(device_of(cq->side), cq_notified, cq_event, cq, &attr);
	if (IS_ERR(cq->cq))
		return PTR_ERR(cq->cq);
	defer(destroy_cq, cq);
	return 0;
}

static void destroy_srq(void *srq)
{
	ib_destroy_srq(srq);
}

int srq_create(struct side *side, struct ib_srq_attr *attr, struct ib_srq **srq)
{
	struct ib_srq_init_attr init = {
		.event_handler = object_event,
		.srq_context = side,
		.attr = *attr,
	};

	*srq = ib_create_srq(side->pd, &init);
	if (IS_ERR(*srq))
		return PTR_ERR(*srq);
	defer(destroy_srq, *srq);
	*attr = init.attr;
	return 0;
}

static void destroy_qp(void *object)
{
	struct end *end = object;

	must(ib_destroy_qp(end->qp));
}

int qp_create(struct end *end, enum ib_qp_type type)
{
	struct ib_qp_init_attr init = {
		.event_handler = object_event,
		.qp_context = end->side,
		.send_cq = end->send_cq->cq,
		.recv_cq = end->recv_cq->cq,
		.srq = end->srq,
		.cap = end->cap,
		.qp_type = type,
		.sq_sig_type = end->setup.signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.port_num = PORT,
	};

	end->qp = ib_create_qp(end->side->pd, &init);
	if (IS_ERR(end->qp))
		return PTR_ERR(end->qp);
	defer_qp(destroy_qp, end);
	end->cap = init.cap;
	return 0;
}

/* Kernel consumers resolve the MAC address themselves. */
void path_complete(struct rdma_ah_attr *path, const struct side *to)
{
	const struct ib_gid_attr *gid = rdma_get_gid_attr(device_of(to), PORT, to->job->gid_index);
	int err;

	must(PTR_ERR_OR_ZERO(gid));
	err = rdma_read_gid_l2_fields(gid, NULL, path->roce.dmac);
	rdma_put_gid_attr(gid);
	must(err);
	path->type = RDMA_AH_ATTR_TYPE_ROCE;
	path->ah_flags = IB_AH_GRH;
}

static void destroy_ah(void *ah)
{
	rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
}

struct ib_ah *ah_new(struct side *side, struct rdma_ah_attr *path)
{
	struct ib_ah *ah = rdma_create_ah(side->pd, path, RDMA_CREATE_AH_SLEEPABLE);

	must(PTR_ERR_OR_ZERO(ah));
	defer(destroy_ah, ah);
	return ah;
}

static void translate(union any_wr *any, const struct end *end, const struct request *request)
{
	struct ib_send_wr *wr = &any->wr;

	wr->wr_id = request->id;
	wr->opcode = request->opcode;
	wr->send_flags = request->flags;
	wr->sg_list = (struct ib_sge *)request->sg;
	wr->num_sge = request->num_sge;
	wr->ex.imm_data = cpu_to_be32(request->imm);
	if (end->setup.ud) {
		any->ud.ah = end->ah;
		any->ud.remote_qpn = request->qpn ?: end->peer->qp->qp_num;
		any->ud.remote_qkey = request->qkey;
		return;
	}
	switch (wr->opcode) {
	case IB_WR_SEND_WITH_INV:
	case IB_WR_LOCAL_INV:
		wr->ex.invalidate_rkey = request->rkey;
		break;
	case IB_WR_REG_MR:
		any->reg.mr = request->mr;
		any->reg.key = request->rkey;
		any->reg.access = request->access;
		break;
	case IB_WR_ATOMIC_CMP_AND_SWP:
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		any->atomic.remote_addr = request->remote_addr;
		any->atomic.rkey = request->rkey;
		any->atomic.compare_add = request->compare_add;
		any->atomic.swap = request->swap;
		break;
	default:
		any->rdma.remote_addr = request->remote_addr;
		any->rdma.rkey = request->rkey;
	}
}

int try_send(struct end *end, const struct request *requests, int count, int *accepted)
{
	union any_wr *wrs = zalloc(count * sizeof(*wrs));
	const struct ib_send_wr *bad = NULL;
	int i, err;

	for (i = 0; i < count; i++) {
		translate(&wrs[i], end, &requests[i]);
		wrs[i].wr.next = i + 1 < count ? &wrs[i + 1].wr : NULL;
	}
	err = ib_post_send(end->qp, &wrs->wr, &bad);
	require(!err || bad, "a post failed with %d and named no request", err);
	*accepted = err ? (const union any_wr *)bad - wrs : count;
	release(wrs);
	return err;
}

int try_recv(struct end *end, struct ib_recv_wr *wr)
{
	return end->srq ? ib_post_srq_recv(end->srq, wr, NULL) : ib_post_recv(end->qp, wr, NULL);
}
