// SPDX-License-Identifier: GPL-2.0
/* Attributes come back as they were set, reach the wire, and hold at their advertised limits. */

#include "verbs.h"

#define TRAFFIC_CLASS	(26 << 2)	/* a DSCP, and no ECN bits */
#define ECN_MASK	3
#define LONGEST_RNR_MS	655

#define RC_ATTRIBUTES	(IB_QP_STATE | IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX | IB_QP_PORT | \
			 IB_QP_AV | IB_QP_PATH_MTU | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | \
			 IB_QP_RNR_RETRY | IB_QP_RQ_PSN | IB_QP_SQ_PSN | IB_QP_CAP | \
			 IB_QP_MAX_QP_RD_ATOMIC | IB_QP_MAX_DEST_RD_ATOMIC | \
			 IB_QP_MIN_RNR_TIMER | IB_QP_DEST_QPN)

/* The RDMA core replaces a user's hop limit with that of the route. */
static u8 usable_hop_limit(void)
{
	return IN_KERNEL ? 23 : shell("cat /proc/sys/net/ipv4/ip_default_ttl");
}

static void check_path(const struct rdma_ah_attr *path, const struct end *end)
{
	require(!memcmp(path->grh.dgid.raw, end->peer->side->job->gid, 16), "another GID");
	require_eq(path->grh.sgid_index, end->side->job->gid_index);
	require_eq(path->grh.hop_limit, end->setup.hop_limit);
	require_eq(path->grh.traffic_class, end->setup.traffic_class);
	require_eq(path->grh.flow_label, 0);
}

static void test_query_qp(void)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;
	struct end *end;

	stock_cannot("query_qp gives the UDP port as the flow label");
	end = pair_create(&(struct setup){
		.mtu = IB_MTU_512, .timeout = 17, .rd_atomic = 3, .no_rnr_retry = true,
		.hop_limit = usable_hop_limit(), .traffic_class = TRAFFIC_CLASS,
		.denied = IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC, .inline_size = 32,
	});
	require_eq(get_state(end), IB_QPS_RESET);
	end->peer->setup.psn = 0xabcdef;
	pair_connect(end);
	/* On its own, with no change of state, as libfabric sets it. */
	attr = (struct ib_qp_attr){ .min_rnr_timer = 9 };
	must(ib_modify_qp(end->qp, &attr, IB_QP_MIN_RNR_TIMER));

	must(ib_query_qp(end->qp, &attr, RC_ATTRIBUTES, &init));
	require_eq(attr.qp_state, IB_QPS_RTS);
	require_eq(attr.qp_access_flags & REMOTE_ACCESS, IB_ACCESS_REMOTE_READ);
	require_eq(attr.pkey_index, 0);
	require_eq(attr.port_num, PORT);
	require_eq(attr.path_mtu, IB_MTU_512);
	require_eq(attr.timeout, 17);
	require_eq(attr.retry_cnt, 7);
	require_eq(attr.rnr_retry, 0);
	require_eq(attr.min_rnr_timer, 9);
	require_eq(attr.sq_psn, end->setup.psn);
	require_eq(attr.rq_psn, 0xabcdef);
	require_eq(attr.max_rd_atomic, 3);
	require_eq(attr.max_dest_rd_atomic, 3);
	require_eq(attr.dest_qp_num, end->peer->qp->qp_num);
	check_path(&attr.ah_attr, end);
	require_eq(init.cap.max_send_wr, end->cap.max_send_wr);
	require_eq(init.cap.max_recv_wr, end->cap.max_recv_wr);
	require_eq(init.cap.max_send_sge, end->cap.max_send_sge);
	require_eq(init.cap.max_recv_sge, end->cap.max_recv_sge);
	require_eq(init.cap.max_inline_data, end->cap.max_inline_data);
}

static void test_query_ud_qp(void)
{
	struct end *end = pair(.ud = true);
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	must(ib_query_qp(end->qp, &attr, IB_QP_STATE | IB_QP_QKEY | IB_QP_SQ_PSN, &init));
	require_eq(attr.qp_state, IB_QPS_RTS);
	require_eq(attr.qkey, QKEY);
	require_eq(attr.sq_psn, end->setup.psn);
}

/* A refused change leaves the QP as it was. */
static void test_bad_modify(void)
{
	struct end *end = pair_create(&(struct setup){});
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS };

	require(ib_modify_qp(end->qp, &attr, IB_QP_STATE), "went from RESET to RTS");
	require_eq(get_state(end), IB_QPS_RESET);
	pair_connect(end);
	attr.qp_state = IB_QPS_INIT;
	require(ib_modify_qp(end->qp, &attr, IB_QP_STATE), "went from RTS to INIT");
	require_eq(get_state(end), IB_QPS_RTS);
	transfer_mix(end, 5, 300);
}

/* Firmware has no event for the end of a drain, so a program would wait for ever. */
static void test_no_sqd(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_SQD };
	struct end *end = pair();

	stock_cannot("it accepts SQD, and never reports the drain");
	require_eq(abs(ib_modify_qp(end->qp, &attr, IB_QP_STATE)), EOPNOTSUPP);
	require_eq(get_state(end), IB_QPS_RTS);
	transfer_mix(end, 5, 300);
}

/* A slow host can only make the NAKs fewer. */
static void test_late_rnr_timer(void)
{
	struct batch *batch;
	struct end *end;
	s64 naks;
	u64 start;

	need_model();
	need_retransmission();
	stock_cannot("an RNR timer that comes with the step to RTS is dropped");
	end = pair(.late_rnr_timer = true);
	batch = batch_of(end, IB_WR_SEND, 100, 1);
	naks = model_stat(&near, "rnr_naks");
	start = now_ms();
	batch_post_sends(batch);
	sleep_us(LONGEST_RNR_MS * 1000);
	naks = model_stat(&near, "rnr_naks") - naks;
	require(naks && naks <= 2 + (now_ms() - start) / LONGEST_RNR_MS, "%lld RNR NAKs in %llu ms",
		naks, now_ms() - start);
	batch_post_receives(batch);
	batch_finish(batch);
}

static void test_receive_in_init(void)
{
	struct end *end = pair_create(&(struct setup){});
	struct batch *batch = batch_of(end, IB_WR_SEND, 100, 3);

	end_init(end);
	end_init(end->peer);
	batch_post_receives(batch);
	end_connect(end);
	end_connect(end->peer);
	batch_post_sends(batch);
	batch_finish(batch);
	transfer_mix(end, 5, 300);
}

static void check_ip_header(bool ud)
{
	u8 hop_limit = usable_hop_limit();

	need_model();
	transfer_one(pair(.ud = ud, .hop_limit = hop_limit, .traffic_class = TRAFFIC_CLASS),
		     IB_WR_SEND, 100);
	require_eq(model_stat(&far, "last_rx_ttl"), hop_limit);
	/* The ECN bits belong to congestion control. */
	require_eq(model_stat(&far, "last_rx_tos") & ~ECN_MASK, TRAFFIC_CLASS);
}

static void test_ip_header(void)
{
	old_stock_cannot("a QP's traffic class is given to firmware unshifted");
	check_ip_header(false);
}

static void test_ud_ip_header(void)
{
	check_ip_header(true);
}

static void test_marked_path(void)
{
	transfer_mix(pair(.traffic_class = TRAFFIC_CLASS, .sl = 3), 11, 1000);
}

static void test_largest_qp(void)
{
	int depth = near.attr.max_qp_wr;
	struct cq *cqs[] = { cq_new(&near, 64, 0), cq_new(&far, 64, 0) };
	/* With the provider's spare WQEs, both limits at once would pass 65,536 slots. */
	int sges = near.max_sge - (!IN_KERNEL && near.chip == CHIP_P7);
	struct end *end = pair(.depth = depth, .sges = sges, .cq = { cqs[0], cqs[1] },
			       .rd_atomic = near.attr.max_qp_init_rd_atom);

	require(end->cap.max_send_wr >= depth && end->cap.max_recv_wr >= depth,
		"the depth was lowered");
	transfer_mix(end, 22, 1000);
}

static void test_largest_cq(void)
{
	if (IN_KERNEL && near.chip == CHIP_P7)
		stock_cannot("it asks the allocator for more than can be had, which warns");
	transfer_mix(pair(.cq[1] = cq_new(&far, far.attr.max_cqe, 0)), 11, 1000);
}

static void test_largest_srq(void)
{
	stock_cannot("it refuses the SRQ depth that it advertises");
	transfer_mix(pair(.srq = srq_new(&far, far.attr.max_srq_wr, far.attr.max_srq_sge)),
		     11, 1000);
}

static void refuse_qp(struct end *end, u32 *field, u32 value)
{
	u32 saved = *field;

	*field = value;
	require(qp_create(end, IB_QPT_RC), "a QP was made with %u at offset %td of its limits",
		value, (u8 *)field - (u8 *)&end->cap);
	*field = saved;
}

static void refuse_srq(u32 depth, u32 sges)
{
	struct ib_srq_attr attr = { .max_wr = depth, .max_sge = sges };
	struct ib_srq *srq;

	require(srq_create(&near, &attr, &srq), "an SRQ was made of %u by %u", depth, sges);
}

static void test_beyond_limits(void)
{
	struct end *end = end_prepare(&near, &(struct setup){}, 0);
	struct cq *cq = zalloc(sizeof(*cq));
	const u32 huge = 0x7fffffff;

	stock_cannot("some oversized requests are cut down rather than refused");
	refuse_qp(end, &end->cap.max_send_wr, near.attr.max_qp_wr + 1);
	refuse_qp(end, &end->cap.max_recv_wr, near.attr.max_qp_wr + 1);
	refuse_qp(end, &end->cap.max_send_sge, near.max_sge + 1);
	refuse_qp(end, &end->cap.max_recv_sge, near.max_sge + 1);
	refuse_qp(end, &end->cap.max_inline_data, 16 * near.max_sge + 1);
	refuse_qp(end, &end->cap.max_send_wr, ~0U);
	refuse_qp(end, &end->cap.max_recv_wr, ~0U);
	refuse_qp(end, &end->cap.max_inline_data, ~0U);
	refuse_srq(near.attr.max_srq_wr + 1, 1);
	refuse_srq(1, near.attr.max_srq_sge + 1);
	cq->side = &near;
	require(cq_create(cq, near.attr.max_cqe + 1, 0), "an oversized CQ was made");
	require(cq_create(cq, huge, 0), "a huge CQ was made");
	must(qp_create(end, IB_QPT_RC));
}

const struct test_case attribute_cases[] = {
	CASE(query_qp),
	CASE(query_ud_qp),
	CASE(bad_modify),
	CASE(no_sqd),
	CASE(late_rnr_timer),
	CASE(receive_in_init),
	CASE(ip_header),
	CASE(ud_ip_header),
	BY_NAME(marked_path),
	CASE(largest_qp),
	CASE(largest_cq),
	CASE(largest_srq),
	CASE(beyond_limits),
	{}
};
