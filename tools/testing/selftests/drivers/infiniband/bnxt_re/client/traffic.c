// SPDX-License-Identifier: GPL-2.0
/* Operations between two ends, with every completion and every byte checked. */

#include "verbs.h"

#define POLL_BATCH	5	/* odd, so that the array fills in the middle of things */
#define MIX_BATCH	11
#define IPV4_OFFSET	20	/* of an IPv4 header in the space for a GRH */
#define SL_OF_IPV4	2

/* Work request IDs use all 64 bits. */
u64 next_id(void)
{
	return (u64)next_random() << 32 | next_random();
}

void post_send(struct end *end, const struct request *requests, int count)
{
	int accepted, err = try_send(end, requests, count, &accepted);

	require(!err, "request %d of %d was refused with %d", accepted, count, err);
}

u64 post_recv(struct end *end, struct ib_sge sge)
{
	struct ib_recv_wr wr = { .wr_id = next_id(), .sg_list = &sge, .num_sge = 1 };

	must(try_recv(end, &wr));
	return wr.wr_id;
}

static bool is_send(enum ib_wr_opcode opcode)
{
	return opcode == IB_WR_SEND || opcode == IB_WR_SEND_WITH_IMM;
}

static bool has_imm(enum ib_wr_opcode opcode)
{
	return opcode == IB_WR_SEND_WITH_IMM || opcode == IB_WR_RDMA_WRITE_WITH_IMM;
}

static bool is_received(enum ib_wr_opcode opcode)
{
	return is_send(opcode) || has_imm(opcode);
}

static bool is_atomic(enum ib_wr_opcode opcode)
{
	return opcode == IB_WR_ATOMIC_CMP_AND_SWP || opcode == IB_WR_ATOMIC_FETCH_AND_ADD;
}

static struct ib_sge take_remote(struct buffer *buffer, enum ib_wr_opcode opcode, u32 length)
{
	struct ib_sge sge = take(buffer, is_atomic(opcode) ? 2 * length : length);

	if (is_atomic(opcode))
		sge.addr = (sge.addr + 7) & ~7ULL;
	sge.length = length;
	return sge;
}

/* A valid, signalled request for a case to spoil. No change of memory is expected of it. */
struct request plain_request(struct end *end, enum ib_wr_opcode opcode, u32 length)
{
	struct request request = {
		.opcode = opcode,
		.flags = IB_SEND_SIGNALED,
		.num_sge = 1,
		.rkey = end->peer->buffer->rkey,
		.qkey = QKEY,
		.compare_add = 1,
	};

	request.id = next_id();
	request.sg[0] = take(end->buffer, length);
	request.remote_addr = take_remote(end->peer->buffer, opcode, length).addr;
	return request;
}

/* Returns from 1 to count completions. */
static int poll_some(struct cq *cq, struct ib_wc *wc, int count)
{
	int polled;

	/* Whatever the driver fails to fill in will not look right by chance. */
	memset(wc, 0xa5, count * sizeof(*wc));
	wait_for((polled = ib_poll_cq(cq->cq, count, wc)), "no completion on %s",
		 cq->side->job->device);
	require(polled > 0 && polled <= count, "polling for %d gave %d", count, polled);
	return polled;
}

static void check_status(const struct ib_wc *wc, u64 id, enum ib_wc_status status)
{
	require(wc->status == status, "status '%s' (vendor %#x), expected '%s'",
		ib_wc_status_msg(wc->status), wc->vendor_err, ib_wc_status_msg(status));
	require_eq(wc->wr_id, id);
}

struct ib_wc expect_completion(struct cq *cq, u64 id, enum ib_wc_status status)
{
	struct ib_wc wc;

	poll_some(cq, &wc, 1);
	check_status(&wc, id, status);
	return wc;
}

void expect_empty(struct cq *cq)
{
	struct ib_wc wc;

	require(!ib_poll_cq(cq->cq, 1, &wc), "a completion too many, with status '%s'",
		ib_wc_status_msg(wc.status));
}

void run_request(struct end *end, const struct request *request, enum ib_wc_status status)
{
	struct ib_wc wc;

	post_send(end, request, 1);
	wc = expect_completion(end->send_cq, request->id, status);
	require_eq(wc_qpn(&wc), end->qp->qp_num);
}

static void plan_send(struct end *end, struct request *request, struct receipt *receipt)
{
	struct buffer *theirs = end->peer->buffer;
	struct ib_sge *payload = receipt->sg;
	int pieces = request->num_sge;

	if (end->setup.ud) {
		*payload++ = take(theirs, GRH_SIZE);
		pieces = min(pieces, end->setup.sges - 1);
	}
	take_pieces(theirs, receipt->length, payload, pieces);
	receipt->wr.num_sge = payload + pieces - receipt->sg;
	scribble(end->buffer, request->sg, request->num_sge);
	expect_copy(theirs, payload, end->buffer, request->sg, receipt->length);
}

/* A compare-and-swap finds what it looks for about half of the time. */
static void plan_atomic(struct end *end, struct request *request, const struct ib_sge *remote)
{
	u8 *target = expected_at(end->peer->buffer, remote->addr);
	u64 value;

	memcpy(&value, target, sizeof(value));
	request->compare_add = next_id();
	if (request->opcode == IB_WR_ATOMIC_FETCH_AND_ADD) {
		value += request->compare_add;
	} else {
		request->swap = next_id();
		if (next_random() & 1) {
			request->compare_add = value;
			value = request->swap;
		}
	}
	memcpy(target, &value, sizeof(value));
}

static void plan_rdma(struct end *end, struct request *request, u32 length)
{
	struct buffer *ours = end->buffer, *theirs = end->peer->buffer;
	struct ib_sge remote = take_remote(theirs, request->opcode, length);

	request->remote_addr = remote.addr;
	request->rkey = theirs->rkey;
	if (request->opcode == IB_WR_RDMA_READ || is_atomic(request->opcode)) {
		scribble(theirs, &remote, 1);
		expect_copy(ours, request->sg, theirs, &remote, length);
	} else {
		scribble(ours, request->sg, request->num_sge);
		expect_copy(theirs, &remote, ours, request->sg, length);
	}
	if (is_atomic(request->opcode))
		plan_atomic(end, request, &remote);
}

/* Inline data is read by the CPU, and needs no key. */
static void make_inline(struct end *end, struct request *request)
{
	int i;

	for (i = 0; i < request->num_sge; i++) {
		request->sg[i].addr = (uintptr_t)data_at(end->buffer, request->sg[i].addr);
		request->sg[i].lkey = 0;
	}
}

static void plan(struct end *end, const struct op *op, struct request *request,
		 struct receipt *receipt)
{
	request->id = next_id();
	request->opcode = op->opcode;
	request->flags = op->flags | (op->unsignalled ? 0 : IB_SEND_SIGNALED);
	request->imm = has_imm(op->opcode) ? next_random() : 0;
	request->qkey = QKEY;
	request->num_sge = op->sges ?: !!op->length;
	take_pieces(end->buffer, op->length, request->sg, request->num_sge);
	receipt->length = op->length;
	receipt->wr.wr_id = next_id();
	receipt->wr.sg_list = receipt->sg;
	if (is_send(op->opcode))
		plan_send(end, request, receipt);
	else
		plan_rdma(end, request, op->length);
	if (op->flags & IB_SEND_INLINE)
		make_inline(end, request);
}

static struct batch *batch_alloc(struct end *end, int count)
{
	struct batch *batch = zalloc(sizeof(*batch) + count * sizeof(*batch->requests) +
				     count * sizeof(*batch->receipts));

	batch->end = end;
	batch->count = count;
	batch->requests = (struct request *)(batch + 1);
	batch->receipts = (struct receipt *)(batch->requests + count);
	return batch;
}

struct batch *batch_new(struct end *end, const struct op *ops, int count)
{
	struct batch *batch = batch_alloc(end, count);
	int i;

	for (i = 0; i < count; i++)
		plan(end, &ops[i], &batch->requests[i], &batch->receipts[i]);
	return batch;
}

struct batch *batch_of(struct end *end, enum ib_wr_opcode opcode, u32 length, int count)
{
	struct op op = { .opcode = opcode, .length = length };
	struct batch *batch = batch_alloc(end, count);
	int i;

	for (i = 0; i < count; i++)
		plan(end, &op, &batch->requests[i], &batch->receipts[i]);
	return batch;
}

/* As one chain. */
void batch_post_receives(struct batch *batch)
{
	struct ib_recv_wr *chain = NULL;
	int i;

	for (i = batch->count - 1; i >= 0; i--)
		if (is_received(batch->requests[i].opcode)) {
			batch->receipts[i].wr.next = chain;
			chain = &batch->receipts[i].wr;
		}
	if (chain)
		must(try_recv(batch->end->peer, chain));
}

void batch_post_sends(struct batch *batch)
{
	post_send(batch->end, batch->requests, batch->count);
}

void batch_start(struct batch *batch)
{
	batch_post_receives(batch);
	batch_post_sends(batch);
}

static enum ib_wc_opcode completion_opcode(enum ib_wr_opcode opcode)
{
	switch (opcode) {
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
		return IB_WC_RDMA_WRITE;
	case IB_WR_RDMA_READ:
		return IB_WC_RDMA_READ;
	case IB_WR_ATOMIC_CMP_AND_SWP:
		return IB_WC_COMP_SWAP;
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		return IB_WC_FETCH_ADD;
	default:
		return IB_WC_SEND;
	}
}

static void check_send(struct batch *batch, int i, const struct ib_wc *wc)
{
	const struct request *request = &batch->requests[i];

	check_status(wc, request->id, IB_WC_SUCCESS);
	require_eq(wc->opcode, completion_opcode(request->opcode));
	require_eq(wc_qpn(wc), batch->end->qp->qp_num);
}

/* Returns whether the header is IPv4's. */
static bool check_addresses(const struct end *from, const u8 *grh)
{
	static const u8 ipv4_prefix[12] = { [10] = 0xff, [11] = 0xff };
	const u8 *source = from->side->job->gid, *target = from->peer->side->job->gid;
	const u8 *ip = grh + IPV4_OFFSET;

	/* RoCE v1 carries even an IPv4 GID in a whole GRH. */
	if (grh[0] >> 4 == 6 && !memcmp(grh + 8, source, 16) && !memcmp(grh + 24, target, 16))
		return false;
	require(!memcmp(source, ipv4_prefix, sizeof(ipv4_prefix)) && ip[0] == 0x45 &&
		!memcmp(ip + 12, source + 12, 4) && !memcmp(ip + 16, target + 12, 4),
		"a datagram's header does not hold its addresses");
	return true;
}

static void check_datagram(struct end *from, const struct receipt *receipt, const struct ib_wc *wc)
{
	struct buffer *buffer = from->peer->buffer;
	bool ipv4;

	require_eq(wc->src_qp, from->qp->qp_num);
	/* The in-tree driver leaves this flag out for kernel QPs. */
	require((wc->wc_flags & IB_WC_GRH) || (IN_KERNEL && job.stock), "no GRH flag");
	ipv4 = check_addresses(from, data_at(buffer, receipt->sg[0].addr));
	/* UCX tells the kinds of header apart by this. */
	require(IN_KERNEL || (wc->sl == SL_OF_IPV4) == ipv4, "the SL doesn't name the header");
	accept_changes(buffer, receipt->sg[0].addr, GRH_SIZE);
}

static void check_receive(struct batch *batch, int i, const struct ib_wc *wc)
{
	const struct request *request = &batch->requests[i];
	const struct receipt *receipt = &batch->receipts[i];
	struct end *end = batch->end;

	check_status(wc, receipt->wr.wr_id, IB_WC_SUCCESS);
	require_eq(wc->opcode, is_send(request->opcode) ? IB_WC_RECV : IB_WC_RECV_RDMA_WITH_IMM);
	require_eq(wc_qpn(wc), end->peer->qp->qp_num);
	require_eq(wc->byte_len, receipt->length + (end->setup.ud ? GRH_SIZE : 0));
	require_eq(!!(wc->wc_flags & IB_WC_WITH_IMM), has_imm(request->opcode));
	if (has_imm(request->opcode))
		require_eq(be32_to_cpu(wc_imm(wc)), request->imm);
	if (end->setup.ud)
		check_datagram(end, receipt, wc);
}

static bool completes(const struct batch *batch, int i, bool receives)
{
	const struct request *request = &batch->requests[i];

	if (receives)
		return is_received(request->opcode);
	return (request->flags & IB_SEND_SIGNALED) || batch->end->setup.signal_all;
}

static void check_completions(struct batch *batch, struct cq *cq, bool receives)
{
	int i, left = 0, polled = 0, next = 0;
	struct ib_wc wc[POLL_BATCH];

	for (i = 0; i < batch->count; i++)
		left += completes(batch, i, receives);
	for (i = 0; i < batch->count; i++) {
		if (!completes(batch, i, receives))
			continue;
		if (next == polled) {
			polled = poll_some(cq, wc, min(left, POLL_BATCH));
			left -= polled;
			next = 0;
		}
		if (receives)
			check_receive(batch, i, &wc[next++]);
		else
			check_send(batch, i, &wc[next++]);
	}
}

void batch_check_sends(struct batch *batch)
{
	check_completions(batch, batch->end->send_cq, false);
}

void batch_check_receives(struct batch *batch)
{
	check_completions(batch, batch->end->peer->recv_cq, true);
}

/* The last operation must be signalled, and no other batch be in flight. */
void batch_finish(struct batch *batch)
{
	batch_check_sends(batch);
	batch_check_receives(batch);
	expect_empty(batch->end->send_cq);
	expect_empty(batch->end->peer->recv_cq);
	verify_memory();
	release(batch);
}

void transfer(struct end *end, const struct op *ops, int count)
{
	struct batch *batch = batch_new(end, ops, count);

	batch_start(batch);
	batch_finish(batch);
}

void transfer_one(struct end *end, enum ib_wr_opcode opcode, u32 length)
{
	transfer(end, &(struct op){ .opcode = opcode, .length = length }, 1);
}

static struct op random_op(const struct end *end, u32 longest)
{
	static const enum ib_wr_opcode opcodes[] = {
		IB_WR_SEND, IB_WR_SEND_WITH_IMM, IB_WR_RDMA_WRITE, IB_WR_RDMA_WRITE_WITH_IMM,
		IB_WR_RDMA_READ,
	};
	struct op op = {};

	op.opcode = opcodes[next_random() % (end->setup.ud ? 2 : ARRAY_SIZE(opcodes))];
	op.sges = 1 + next_random() % end->setup.sges;
	op.length = MAX_SGES + next_random() % (longest - MAX_SGES + 1);
	op.unsignalled = next_random() % 4 == 0;
	if (op.length <= (u32)end->setup.inline_size && op.opcode != IB_WR_RDMA_READ &&
	    next_random() & 1)
		op.flags = IB_SEND_INLINE;
	return op;
}

/* Operations of every ordinary kind and shape, in chains. */
void transfer_mix(struct end *end, int count, u32 longest)
{
	int i, chain, room = min(end->setup.depth, MIX_BATCH);
	struct op ops[MIX_BATCH];

	for (; count; count -= chain) {
		chain = min(count, room);
		for (i = 0; i < chain; i++)
			ops[i] = random_op(end, longest);
		ops[chain - 1].unsignalled = false;
		transfer(end, ops, chain);
	}
}
