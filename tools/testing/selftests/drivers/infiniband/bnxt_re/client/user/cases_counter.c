// SPDX-License-Identifier: GPL-2.0
/* Events of known size for counters.sh and diag.sh, and the checks that need a program. */

#include <pthread.h>

#include "user.h"

#define THREADS		4
#define SETS		3	/* that a thread holds at most */
#define ROUNDS		4
#define PATIENT		23	/* a timeout of 34 s, so that nothing is sent twice */

static void repeat(struct end *end, enum ibv_wr_opcode opcode, u32 length, int count)
{
	while (count--)
		transfer_one(end, opcode, length);
}

/* 3 sends of 3 packets, 5 writes of 2, 7 reads of 2, and 11 atomics if there are any */
static void test_counted_traffic(void)
{
	struct end *end = pair(.mtu = IBV_MTU_512, .timeout = PATIENT);

	repeat(end, IBV_WR_SEND, 1200, 3);
	repeat(end, IBV_WR_RDMA_WRITE, 1000, 5);
	repeat(end, IBV_WR_RDMA_READ, 800, 7);
	if (near.attr.atomic_cap != IBV_ATOMIC_NONE)
		repeat(end, IBV_WR_ATOMIC_FETCH_AND_ADD, sizeof(u64), 11);
}

static void mend_wire(void *unused)
{
	shell("nicctl %s wire loss 0", near.job->device);
}

/* One packet is lost, and the next shows the gap. */
static void test_counted_gap(void)
{
	struct end *end = pair(.timeout = PATIENT);
	struct batch *lost = batch_of(end, IBV_WR_RDMA_WRITE, 100, 1);
	struct batch *next = batch_of(end, IBV_WR_RDMA_WRITE, 100, 1);
	s64 sent = model_stat(&near, "tx_packets");

	defer(mend_wire, &near);
	shell("nicctl %s wire loss 100 tx", near.job->device);
	batch_start(lost);
	wait_for(model_stat(&near, "tx_packets") > sent, "nothing was sent");
	release(&near);
	batch_start(next);
	batch_check_sends(lost);
	batch_finish(next);
}

/* Runs $HOLD while objects of every kind exist, and tells it of the near QP and its peer. */
static void test_hold(void)
{
	struct end *end = pair(.mtu = IBV_MTU_512, .depth = 20, .timeout = 17);

	srq_new(&near, 31, 2);
	shell("QPN=%u PEER_QPN=%u; eval \"${HOLD:?}\"", end->qp->qp_num, end->peer->qp->qp_num);
}

/* Gauges */

static const char * const kinds[] = {
	"pds", "ahs", "cqs", "srqs", "mrs", "rc_qps", "ud_qps", "qps"
};

struct object_set {
	struct ibv_pd *pd;
	struct ibv_ah *ah;
	struct ibv_cq *cq;
	struct ibv_srq *srq;
	struct ibv_mr *mr;
	struct ibv_qp *rc, *ud;
};

static struct ibv_ah_attr path;
static pthread_barrier_t barrier;

static s64 counter(const char *prefix, const char *name)
{
	char file[200];
	FILE *stream;
	s64 value;

	snprintf(file, sizeof(file), "/sys/class/infiniband/%s/ports/1/hw_counters/%s%s",
		 near.job->device, prefix, name);
	stream = fopen(file, "r");
	require(stream && fscanf(stream, "%lld", &value) == 1, "cannot read %s", file);
	fclose(stream);
	return value;
}

static struct ibv_qp *plain_qp(struct object_set *set, enum ibv_qp_type type, u32 depth)
{
	struct ibv_qp_init_attr init = {
		.qp_type = type,
		.send_cq = set->cq,
		.recv_cq = set->cq,
		.cap = { depth, depth, 1, 1 },
	};

	return ibv_create_qp(set->pd, &init);
}

/* The harness is for one thread, so the others report by their result. */
static bool set_create(struct object_set *set)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct ibv_ah_attr to = path;

	set->pd = ibv_alloc_pd(near.pd->context);
	set->cq = ibv_create_cq(near.pd->context, 1, NULL, NULL, 0);
	if (!set->pd || !set->cq)
		return false;
	set->ah = ibv_create_ah(set->pd, &to);
	set->srq = ibv_create_srq(set->pd, &srq);
	set->mr = ibv_reg_mr(set->pd, set, sizeof(*set), 0);
	set->rc = plain_qp(set, IBV_QPT_RC, 1);
	set->ud = plain_qp(set, IBV_QPT_UD, 1);
	/* The driver refuses these two, and must not count them even for a moment. */
	return set->ah && set->srq && set->mr && set->rc && set->ud &&
	       !plain_qp(set, IBV_QPT_UC, 1) && !ibv_reg_mr(set->pd, NULL, PAGE, 0);
}

static bool set_destroy(struct object_set *set)
{
	return !(ibv_destroy_qp(set->ud) || ibv_destroy_qp(set->rc) || ibv_dereg_mr(set->mr) ||
		 ibv_destroy_srq(set->srq) || ibv_destroy_ah(set->ah) || ibv_destroy_cq(set->cq) ||
		 ibv_dealloc_pd(set->pd));
}

static void *churn(void *unused)
{
	struct object_set sets[SETS];
	bool good = true;
	int i;

	for (i = 0; good && i < SETS * ROUNDS; i++)
		good = (i < SETS || set_destroy(&sets[i % SETS])) && set_create(&sets[i % SETS]);
	/* The gauges are read between these two. */
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	for (i = 0; good && i < SETS; i++)
		good = set_destroy(&sets[i]);
	return good ? NULL : "failed";
}

static s64 held_at_most(const char *kind)
{
	return THREADS * SETS * (strcmp(kind, "qps") ? 1 : 2);
}

static void expect_gauge(const char *prefix, const char *kind, s64 expected)
{
	s64 actual = counter(prefix, kind);

	require(actual == expected, "%s%s is %lld, expected %lld", prefix, kind, actual, expected);
}

/* Needs a driver that has just been loaded, or an older peak would hide this one. */
static void test_gauges(void)
{
	s64 before[ARRAY_SIZE(kinds)];
	pthread_t threads[THREADS];
	void *failed;
	int i;

	path_init(&path, pair(.ud = true));
	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		before[i] = counter("active_", kinds[i]);
	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (i = 0; i < THREADS; i++)
		must(pthread_create(&threads[i], NULL, churn, NULL));

	pthread_barrier_wait(&barrier);
	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		expect_gauge("active_", kinds[i], before[i] + held_at_most(kinds[i]));
	pthread_barrier_wait(&barrier);

	for (i = 0; i < THREADS; i++) {
		must(pthread_join(threads[i], &failed));
		require(!failed, "a thread could not create or destroy its objects");
	}
	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		expect_gauge("active_", kinds[i], before[i]);
		expect_gauge("watermark_", kinds[i], before[i] + held_at_most(kinds[i]));
	}
}

/* The far side's performance management agent, asked over the cable */

#define QP1_QKEY	0x80010000
#define CLASS_PERF	4

enum { GET = 1, SET = 2, GET_RESP = 0x81 };
enum { CLASS_INFO = 0x01, SAMPLES = 0x10, COUNTERS = 0x12, WIDE_COUNTERS = 0x1d };
enum { BAD_VERSION = 0x04, UNSUPPORTED = 0x0c, BAD_VALUE = 0x1c };

struct perf_mad {
	u8 base_version, class, class_version, method;
	__be16 status, rsvd0;
	__be64 id;
	__be16 attribute;
	u8 rsvd1[46];
	union {
		u8 bytes[192];
		__be16 halves[96];
		__be32 words[48];
		__be64 longs[24];
	};
};

static struct perf_mad ask(struct end *end, u8 version, u8 method, u8 attribute, u8 port)
{
	struct ibv_sge in = take(end->buffer, GRH_SIZE + sizeof(struct perf_mad));
	struct ibv_sge out = take(end->buffer, sizeof(struct perf_mad));
	struct perf_mad mad = {
		.base_version = 1, .class = CLASS_PERF, .class_version = version, .method = method,
		.id = next_id(), .attribute = htobe16(attribute), .bytes[1] = port,
	};
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED,
		.sg_list = &out, .num_sge = 1,
		.wr.ud = { .ah = end->ah, .remote_qpn = 1, .remote_qkey = QP1_QKEY },
	};
	u64 receive = post_recv(end, in), id = mad.id;

	memcpy(data_at(end->buffer, out.addr), &mad, sizeof(mad));
	accept_changes(end->buffer, out.addr, out.length);
	must(ibv_post_send(end->qp, &wr, &bad));
	expect_completion(end->send_cq, 0, IBV_WC_SUCCESS);
	expect_completion(end->recv_cq, receive, IBV_WC_SUCCESS);
	accept_changes(end->buffer, in.addr, in.length);

	memcpy(&mad, data_at(end->buffer, in.addr + GRH_SIZE), sizeof(mad));
	require_eq(mad.method, GET_RESP);
	require_eq(mad.id, id);
	return mad;
}

/* The far side must have counted over 2^34 bytes and 2^32 packets each way. */
static void test_pma(void)
{
	struct ibv_qp_attr attr = { .qkey = QP1_QKEY };
	struct end *end = pair(.ud = true);
	struct perf_mad narrow, wide;
	int i;

	must(ibv_modify_qp(end->qp, &attr, IBV_QP_QKEY));
	require_eq(be16toh(ask(end, 1, GET, CLASS_INFO, 0).halves[1]), 1 << 9);
	require_eq(be16toh(ask(end, 2, GET, COUNTERS, PORT).status), BAD_VERSION);
	require_eq(be16toh(ask(end, 1, SET, COUNTERS, PORT).status), UNSUPPORTED);
	require_eq(be16toh(ask(end, 1, GET, SAMPLES, PORT).status), UNSUPPORTED);
	require_eq(be16toh(ask(end, 1, GET, COUNTERS, PORT + 1).status), BAD_VALUE);

	narrow = ask(end, 1, GET, COUNTERS, PORT);
	wide = ask(end, 1, GET, WIDE_COUNTERS, PORT);
	require_eq(narrow.status | wide.status, 0);
	/* Data out, data in, packets out and packets in */
	for (i = 0; i < 4; i++) {
		require_eq(be32toh(narrow.words[6 + i]), UINT32_MAX);
		require(be64toh(wide.longs[1 + i]) > UINT32_MAX, "wide counter %d is cut off", i);
	}
}

const struct test_case counter_cases[] = {
	BY_NAME(counted_traffic),
	BY_NAME(counted_gap),
	BY_NAME(hold),
	BY_NAME(gauges),
	BY_NAME(pma),
	{}
};
