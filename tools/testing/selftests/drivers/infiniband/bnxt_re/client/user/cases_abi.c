// SPDX-License-Identifier: GPL-2.0
/* The pages that the driver shares with user space, rate limits and the mirror flow. */

#include <sys/mman.h>

#include "pages.h"

#define IDLE_PROBABILITY	0x7f
#define IDLE_THRESHOLD		250
#define IDLE_ALARM		500

/* The model's BCM57608 PF has every capability, so there a missing one is a fault. */
static void need_feature(bool present, const char *name)
{
	bool due = job.model && far.attr.vendor_part_id == 0x1760;

	if (!present)
		conclude(due ? MSG_FAIL : MSG_SKIP, "the device offers no %s", name);
}

static void need_context_flag(u64 flag, const char *name)
{
	need_feature(replies.context.comp_mask & flag, name);
}

static u32 read_word(const u32 *word)
{
	return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static u32 *map_read_only(const struct page *page)
{
	u32 *words = map_page(&far, page, PROT_READ);

	require(mmap(NULL, page->length, PROT_WRITE, MAP_SHARED, far.pd->context->cmd_fd,
		     page->offset) == MAP_FAILED, "a read-only page was mapped for writing");
	/* The in-tree driver checks only in mmap. */
	require(job.stock || mprotect(words, page->length, PROT_READ | PROT_WRITE),
		"a read-only page was made writable");
	return words;
}

static void test_write_combining(void)
{
	struct op op = { .opcode = IB_WR_SEND, .length = 40, .flags = IB_SEND_INLINE };
	struct page page;
	struct end *end;
	s64 pushes;

	need_context_flag(BNXT_RE_UCNTX_CMASK_WC_DPI_ENABLED, "write-combining page");
	end = pair(.inline_size = INLINE_SIZE);
	pushes = job.model ? model_stat(&near, "push_doorbells") : 0;
	transfer(end, &op, 1);
	transfer_mix(end, 44, INLINE_SIZE);
	if (job.model)
		require(model_stat(&near, "push_doorbells") > pushes, "no WQE was pushed");
	/* The provider has this context's one page. */
	if (!job.stock || !job.old_kernel)
		require(alloc_page(&far, BNXT_RE_ALLOC_WC_PAGE, &page),
			"a second page was given");
}

static void fill_fifo(int occupancy)
{
	shell("nicctl %s fifo %d", far.job->device, occupancy);
}

static void empty_fifo(void *unused)
{
	fill_fifo(0);
}

static const u32 *map_pacing_data(void)
{
	struct page page;

	need_context_flag(BNXT_RE_UCNTX_CMASK_DBR_PACING_ENABLED, "doorbell pacing");
	must(alloc_page(&far, BNXT_RE_ALLOC_DBR_PAGE, &page));
	return map_read_only(&page);
}

static bool pacing_is_idle(const u32 *data)
{
	return read_word(&data[PACING_PROBABILITY]) == IDLE_PROBABILITY &&
	       read_word(&data[PACING_THRESHOLD]) == IDLE_THRESHOLD &&
	       read_word(&data[PACING_ALARM]) == IDLE_ALARM;
}

/* The two pages together give the FIFO's occupancy. */
static void test_pacing_pages(void)
{
	const u32 *data = map_pacing_data();
	struct page page;
	u32 *registers;

	require(pacing_is_idle(data), "pacing is not at rest");
	must(alloc_page(&far, BNXT_RE_ALLOC_DBR_BAR_PAGE, &page));
	registers = map_page(&far, &page, PROT_WRITE);
	need_model();
	defer(empty_fifo, NULL);
	fill_fifo(123);
	require_eq(fifo_occupancy(data, registers), 123);
}

static void test_pacing_alarm(void)
{
	const u32 *data = map_pacing_data();
	struct end *end = pair();
	union command command;

	need_model();
	defer(empty_fifo, &command);
	fill_fifo(5000);
	command_init(&command, BNXT_RE_OBJECT_NOTIFY_DRV, BNXT_RE_METHOD_NOTIFY_DRV);
	must(execute(&far, &command));
	settle();
	require(read_word(&data[PACING_PROBABILITY]) > IDLE_PROBABILITY,
		"no more pacing than at rest, with the FIFO still full");
	release(&command);
	transfer_mix(end->peer, 22, 300);
	wait_for(pacing_is_idle(data), "pacing did not come to rest");
}

/* Each notification changes the word, before the consumer hears of it. */
static void test_toggle_by_handle(void)
{
	struct ibv_srq_attr limit = { .srq_limit = 2 };
	u32 *cq_word, *srq_word, cq_before, srq_before;
	struct batch *batch;
	struct ibv_srq *srq;
	struct page page;
	struct end *end;
	struct cq *cq;

	need_toggles();
	old_stock_cannot("this came with Linux 7");
	need_context_flag(BNXT_RE_UCNTX_CMASK_TOGGLE_MEM_UOBJ_SUPPORT, "toggle page by handle");
	srq = srq_new(&far, 16, 1);
	end = pair(.srq = srq);
	cq = end->peer->recv_cq;
	must(toggle_by_handle(&far, BNXT_RE_TOGGLE_MEM_CQ_HANDLE, cq->cq->handle, &page));
	cq_word = map_read_only(&page);
	must(toggle_by_handle(&far, BNXT_RE_TOGGLE_MEM_SRQ_HANDLE, srq->handle, &page));
	srq_word = map_read_only(&page);

	while (cq->notified < 5) {
		cq_before = read_word(cq_word);
		srq_before = read_word(srq_word);
		batch = batch_of(end, IB_WR_SEND, 10, 4);
		batch_post_receives(batch);
		must(ibv_modify_srq(srq, &limit, IBV_SRQ_LIMIT));
		must(ibv_req_notify_cq(cq->cq, 0));
		batch_post_sends(batch);
		wait_for(count_events(&far, IB_EVENT_SRQ_LIMIT_REACHED, srq) > cq->notified,
			 "no limit event");
		wait_for(cq_notifications(cq) == far.num_events, "no notification");
		require(read_word(cq_word) != cq_before, "the CQ's toggle did not change");
		require(read_word(srq_word) != srq_before, "the SRQ's toggle did not change");
		batch_finish(batch);
	}
	/* The mappings outlive their queues. */
	release(end->peer);
	release(cq);
	release(srq);
	require(read_word(cq_word) <= 3 && read_word(srq_word) <= 3, "the pages were reused");
}

static void test_toggle_of_another(void)
{
	struct page page;
	u32 id;

	need_toggles();
	old_stock_cannot("it looks a CQ up among those of all processes");
	cq_new(&far, 4, 0);
	id = replies.cq.cqid;
	must(toggle_by_id(&far, BNXT_RE_CQ_TOGGLE_MEM, id, &page));
	reopen(&far);
	require(toggle_by_id(&far, BNXT_RE_CQ_TOGGLE_MEM, id, &page),
		"got the page of another context's CQ");
}

static struct bnxt_re_packet_pacing_caps rate_limits(void)
{
	struct ib_uverbs_ex_query_device_resp core_reply;
	struct bnxt_re_query_device_ex_resp reply = {};
	union command command;

	command_init(&command, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE);
	add_value(&command, UVERBS_ATTR_WRITE_CMD, EX_VERB(QUERY_DEVICE), sizeof(u64));
	add_value(&command, UVERBS_ATTR_CORE_IN, 0, sizeof(struct ib_uverbs_ex_query_device));
	add_pointer(&command, UVERBS_ATTR_CORE_OUT, &core_reply, sizeof(core_reply));
	add_pointer(&command, UVERBS_ATTR_UHW_OUT, &reply, sizeof(reply));
	must(execute(&near, &command));
	return reply.packet_pacing_caps;
}

static int limit_rate(struct end *end, u32 kbps)
{
	struct ib_uverbs_ex_modify_qp modify = {
		.base.qp_handle = end->qp->handle,
		.base.attr_mask = IBV_QP_STATE | IBV_QP_RATE_LIMIT,
		.base.qp_state = IBV_QPS_RTS,
		.rate_limit = kbps,
	};
	struct ib_uverbs_ex_modify_qp_resp reply;

	return execute_write(end->side, EX_VERB(MODIFY_QP), &modify, sizeof(modify), &reply,
			     sizeof(reply));
}

static void test_rate_limit(void)
{
	struct bnxt_re_packet_pacing_caps caps;
	struct end *end = pair();

	old_stock_cannot("this came with Linux 7");
	caps = rate_limits();
	if (!(replies.context.comp_mask & BNXT_RE_UCNTX_CMASK_QP_RATE_LIMIT_ENABLED)) {
		require_eq(caps.supported_qpts, 0);
		require_eq(limit_rate(end, 1000000), -EOPNOTSUPP);
	}
	need_context_flag(BNXT_RE_UCNTX_CMASK_QP_RATE_LIMIT_ENABLED, "rate limits");
	require_eq(caps.supported_qpts, 1 << IBV_QPT_RC);
	require(caps.qp_rate_limit_min < caps.qp_rate_limit_max, "no range of rates");
	if (!job.stock) {
		must(limit_rate(end, caps.qp_rate_limit_min));
		must(limit_rate(end, caps.qp_rate_limit_max));
		must(limit_rate(end, 0));
	}
	must(limit_rate(end, caps.qp_rate_limit_max / 2));
	if (!job.stock) {
		require(caps.qp_rate_limit_min < 2 || limit_rate(end, caps.qp_rate_limit_min - 1),
			"too low a rate was taken");
		require_eq(limit_rate(end, caps.qp_rate_limit_max + 1), -EINVAL);
		require_eq(limit_rate(end, UINT32_MAX), -EINVAL);
	}
	if (job.model)
		require_eq(model_stat(&near, "last_rate_limit"), caps.qp_rate_limit_max / 2);
	transfer_mix(end, 11, 1000);
	require(limit_rate(pair(.ud = true), caps.qp_rate_limit_max), "a UD QP was limited");
}

/* Runs $HOLD while the QP $QPN has a rate limit. */
static void test_hold_limited(void)
{
	struct end *end = pair();
	char qpn[16];

	need_context_flag(BNXT_RE_UCNTX_CMASK_QP_RATE_LIMIT_ENABLED, "rate limits");
	must(limit_rate(end, 1000000));
	snprintf(qpn, sizeof(qpn), "%#x", end->qp->qp_num);
	setenv("QPN", qpn, 1);
	require(getenv("HOLD") && !system(getenv("HOLD")), "$HOLD failed");
}

static int create_flow(struct end *end, enum ibv_flow_attr_type type, u32 flags, u32 *handle)
{
	struct ib_uverbs_create_flow create = {
		.qp_handle = end->qp->handle,
		.flow_attr = { .type = type, .port = PORT, .flags = flags },
	};
	struct ib_uverbs_create_flow_resp reply = {};
	int err;

	err = execute_write(end->side, EX_VERB(CREATE_FLOW), &create, sizeof(create), &reply,
			    sizeof(reply));
	*handle = reply.flow_handle;
	return err;
}

static void destroy_flow(void *handle)
{
	struct ib_uverbs_destroy_flow destroy = { .flow_handle = *(u32 *)handle };

	must(execute_write(&far, EX_VERB(DESTROY_FLOW), &destroy, sizeof(destroy), NULL, 0));
}

/* Older providers cannot poll a raw QP, so this looks for the payload in its memory. */
static bool is_mirrored(struct end *sniffer, struct end *end)
{
	struct batch *batch = batch_of(end, IB_WR_RDMA_WRITE, 200, 1);
	const u8 *payload = data_at(end->buffer, batch->requests->sg[0].addr);
	struct buffer *frames = sniffer->buffer;

	batch_start(batch);
	batch_check_sends(batch);
	settle();
	accept_changes(frames, frames->addr, frames->size);
	return memmem(frames->expected, frames->size, payload, 200);
}

static void test_mirror_flow(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = PORT };
	struct end *end = pair(), *sniffer = end_prepare(&far, &(struct setup){}, 0);
	u32 *flow = zalloc(sizeof(*flow)), other;
	int i, err;

	if (!job.en_mirrors)
		skip("bnxt_en sets resources aside for mirroring only from Linux 6.18 on");
	err = qp_create(sniffer, IBV_QPT_RAW_PACKET);
	need_feature(!err, "raw packet QP");
	must(ibv_modify_qp(sniffer->qp, &attr, IBV_QP_STATE | IBV_QP_PORT));
	set_state(sniffer, IB_QPS_RTR);
	for (i = 0; i < 16; i++)
		post_recv(sniffer, take(sniffer->buffer, 2048));
	require(!is_mirrored(sniffer, end), "traffic was mirrored without a flow");
	require_eq(create_flow(sniffer, IBV_FLOW_ATTR_NORMAL, 0, &other), -EOPNOTSUPP);
	if (!job.stock)
		require(create_flow(sniffer, IBV_FLOW_ATTR_SNIFFER, IBV_FLOW_ATTR_FLAGS_EGRESS,
				    &other), "a flow for egress alone was made");
	need_feature(!create_flow(sniffer, IBV_FLOW_ATTR_SNIFFER, 0, flow), "mirror flow");
	defer_qp(destroy_flow, flow);
	require_eq(create_flow(sniffer, IBV_FLOW_ATTR_SNIFFER, 0, &other), -EBUSY);
	require(is_mirrored(sniffer, end), "the sniffer did not get the frame");
	release(flow);
	require(!is_mirrored(sniffer, end), "traffic was mirrored after the flow was gone");
}

static void make_unreliable(union command *command)
{
	find_attr(command, UVERBS_ATTR_CREATE_QP_TYPE)->data = IB_UVERBS_QPT_UC;
}

/* Newer providers refuse the type themselves, so it is changed behind their back. */
static void test_unsupported_qp_type(void)
{
	if (!job.old_kernel)
		stock_cannot("it answers EINVAL");
	intercept(UVERBS_OBJECT_QP, make_unreliable);
	require_eq(qp_create(end_prepare(&near, &(struct setup){}, 0), IB_QPT_RC), -EOPNOTSUPP);
}

/* Handles are given out lowest first, so one that is left behind moves those after it. */
static void test_toggle_leaves_nothing(void)
{
	u32 handles[2];

	need_toggles();
	stock_cannot("it keeps an object for each toggle page");
	for (int round = 0; round < 2; round++) {
		struct cq *first = cq_new(&far, 8, 0), *second = cq_new(&far, 8, 0);

		handles[round] = second->cq->handle;
		release(second);
		release(first);
	}
	require_eq(handles[1], handles[0]);
}

/* Writes some bytes of low memory to the peer, naming them by their bus address. */
static void send_with_reserved_key(enum ibv_wc_status status)
{
	struct end *end = pair();
	struct request request = plain_request(end, IB_WR_RDMA_WRITE, 8);

	request.sg[0] = (struct ib_sge){ .addr = 0x1000, .length = 8, .lkey = UINT32_MAX };
	run_request(end, &request, status);
	accept_changes(end->peer->buffer, request.remote_addr, 8);
}

static void test_reserved_key_refused(void)
{
	send_with_reserved_key(IB_WC_LOC_PROT_ERR);
}

static void test_reserved_key_granted(void)
{
	if (getenv("RIG_IOMMU") && atoi(getenv("RIG_IOMMU")))
		skip("a process knows no bus address that the IOMMU lets through");
	send_with_reserved_key(IB_WC_SUCCESS);
}

const struct test_case abi_cases[] = {
	CASE(write_combining),
	CASE(pacing_pages),
	CASE(pacing_alarm),
	CASE(toggle_by_handle),
	CASE(toggle_of_another),
	CASE(toggle_leaves_nothing),
	BY_NAME(reserved_key_refused),
	BY_NAME(reserved_key_granted),
	CASE(rate_limit),
	BY_NAME(hold_limited),
	CASE(mirror_flow),
	CASE(unsupported_qp_type),
	{}
};
