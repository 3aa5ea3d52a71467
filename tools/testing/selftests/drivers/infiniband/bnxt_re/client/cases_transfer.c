// SPDX-License-Identifier: GPL-2.0
/* Every RC operation, in every shape. */

#include "verbs.h"

static const enum ib_wr_opcode opcodes[] = {
	IB_WR_SEND, IB_WR_SEND_WITH_IMM, IB_WR_RDMA_WRITE, IB_WR_RDMA_WRITE_WITH_IMM,
	IB_WR_RDMA_READ,
};

/* Around the edges of a word, a packet and a page. */
static void transfer_lengths(struct end *end, enum ib_wr_opcode opcode)
{
	u32 mtu = mtu_bytes(end->setup.mtu);
	const u32 lengths[] = { 1, 2, 3, 4, 65, mtu - 1, mtu, mtu + 1, 2 * mtu, 3 * 4096 + 5 };
	struct op ops[ARRAY_SIZE(lengths)] = {};
	int i;

	for (i = 0; i < ARRAY_SIZE(ops); i++) {
		ops[i].opcode = opcode;
		ops[i].length = lengths[i];
	}
	transfer(end, ops, ARRAY_SIZE(ops));
}

static void test_send(void)
{
	transfer_lengths(pair(), IB_WR_SEND);
}

static void test_send_imm(void)
{
	transfer_lengths(pair(), IB_WR_SEND_WITH_IMM);
}

static void test_write(void)
{
	transfer_lengths(pair(), IB_WR_RDMA_WRITE);
}

static void test_write_imm(void)
{
	transfer_lengths(pair(), IB_WR_RDMA_WRITE_WITH_IMM);
}

static void test_read(void)
{
	transfer_lengths(pair(), IB_WR_RDMA_READ);
}

static void test_mix(void)
{
	struct end *end = pair();

	transfer_mix(end, 22, 3000);
	transfer_mix(end->peer, 22, 3000);
}

static void test_inline_data(void)
{
	static const u32 lengths[] = { 1, 15, 16, 17, 32, 33, 64, INLINE_SIZE - 1, INLINE_SIZE };
	struct op ops[ARRAY_SIZE(lengths)];
	struct end *end;
	int i, kind;

	if (IN_KERNEL)
		stock_cannot("a kernel inline send goes out empty");
	end = pair(.inline_size = INLINE_SIZE, .sges = 3);
	require(end->cap.max_inline_data >= INLINE_SIZE, "the inline limit was lowered");
	for (kind = 0; opcodes[kind] != IB_WR_RDMA_READ; kind++) {
		for (i = 0; i < ARRAY_SIZE(ops); i++)
			ops[i] = (struct op){
				.opcode = opcodes[kind],
				.length = lengths[i],
				.sges = 1 + i % 3,
				.flags = IB_SEND_INLINE,
			};
		transfer(end, ops, ARRAY_SIZE(ops));
	}
}

static void test_sges(void)
{
	struct end *end = pair(.sges = near.max_sge);
	struct op ops[ARRAY_SIZE(opcodes)];
	int i, sges;

	for (sges = 2; sges <= near.max_sge; sges++) {
		for (i = 0; i < ARRAY_SIZE(ops); i++)
			ops[i] = (struct op){ .opcode = opcodes[i], .length = 2500, .sges = sges };
		transfer(end, ops, ARRAY_SIZE(ops));
	}
}

/* With no SGE and with an empty one, and then something to show that the PSNs still agree. */
static void test_zero_length(void)
{
	struct op ops[2 * ARRAY_SIZE(opcodes)];
	struct end *end = pair();
	int i;

	for (i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = (struct op){ .opcode = opcodes[i / 2], .sges = i % 2 };
	transfer(end, ops, ARRAY_SIZE(ops));
	transfer_one(end, IB_WR_SEND, 100);
}

static void test_large(void)
{
	struct end *end = pair(.buffer_size = MIB);

	transfer_one(end, IB_WR_SEND, 300 * KIB + 1);
	transfer_one(end, IB_WR_RDMA_WRITE, 300 * KIB + 2);
	transfer_one(end, IB_WR_RDMA_READ, 300 * KIB + 3);
}

static void test_path_mtus(void)
{
	enum ib_mtu mtu;

	for (mtu = IB_MTU_256; mtu <= near.mtu; mtu++)
		transfer_mix(pair(.mtu = mtu), 5, 2 * mtu_bytes(mtu) + 50);
}

static void test_psn_wrap(void)
{
	transfer_mix(pair(.psn = PSN_MASK - 9), 22, 3000);
}

static void test_loopback(void)
{
	transfer_mix(pair(.loopback = true), 22, 3000);
}

static void test_atomics(void)
{
	struct op ops[16];
	struct end *end;
	int i;

	need_atomics();
	end = pair();
	allow_atomics(end->peer);
	for (i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = (struct op){
			.opcode = i % 3 ? IB_WR_ATOMIC_CMP_AND_SWP : IB_WR_ATOMIC_FETCH_AND_ADD,
			.length = sizeof(u64),
		};
	transfer(end, ops, ARRAY_SIZE(ops));
	transfer_mix(end, 5, 2000);
}

/* A fenced write sends back what the read before it fetched. */
static void test_fence(void)
{
	const u32 length = 8000;
	struct request requests[2];
	struct end *end = pair();
	struct ib_sge source = { .length = length }, target = { .length = length };

	requests[0] = plain_request(end, IB_WR_RDMA_READ, length);
	requests[1] = plain_request(end, IB_WR_RDMA_WRITE, length);
	requests[1].sg[0] = requests[0].sg[0];
	requests[1].flags |= IB_SEND_FENCE;
	source.addr = requests[0].remote_addr;
	target.addr = requests[1].remote_addr;
	expect_copy(end->buffer, requests[0].sg, end->peer->buffer, &source, length);
	expect_copy(end->peer->buffer, &target, end->buffer, requests[0].sg, length);

	post_send(end, requests, 2);
	expect_completion(end->send_cq, requests[0].id, IB_WC_SUCCESS);
	expect_completion(end->send_cq, requests[1].id, IB_WC_SUCCESS);
}

/* Only the last of each chain asks for a completion, and frees the room of all. */
static void transfer_quietly(struct end *end)
{
	struct op ops[16];
	int i;

	for (i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = (struct op){
			.opcode = opcodes[i % ARRAY_SIZE(opcodes)],
			.length = 100,
			.unsignalled = i < ARRAY_SIZE(ops) - 1,
		};
	for (i = 0; i < 3; i++)
		transfer(end, ops, ARRAY_SIZE(ops));
}

static void test_unsignalled(void)
{
	transfer_quietly(pair());
}

static void test_signal_all(void)
{
	transfer_quietly(pair(.signal_all = true));
}

/* The receives come late, so the sender meets RNR NAKs and must send everything again. */
static void test_rnr_retry(void)
{
	struct end *end = pair();
	struct batch *batch;

	need_retransmission();
	transfer_one(end, IB_WR_SEND, 10);
	batch = batch_of(end, IB_WR_SEND, 2500, 3);
	batch_post_sends(batch);
	settle();
	expect_empty(end->send_cq);
	batch_post_receives(batch);
	batch_finish(batch);
}

const struct test_case transfer_cases[] = {
	CASE(send),
	CASE(send_imm),
	CASE(write),
	CASE(write_imm),
	CASE(read),
	SMOKE(mix),
	CASE(inline_data),
	CASE(sges),
	CASE(zero_length),
	CASE(large),
	CASE(path_mtus),
	CASE(psn_wrap),
	CASE(loopback),
	CASE(atomics),
	CASE(fence),
	CASE(unsignalled),
	CASE(signal_all),
	CASE(rnr_retry),
	{}
};
