// SPDX-License-Identifier: GPL-2.0
/* Cases for creating a QP, and for connecting it to itself */
#include "roce/qp.h"
#include "steps.h"

#define READ_QUEUE_BYTES	(2 * PAGE)
#define MTU_1024		2

/* Allocate the rings of driver.qp, and return the command that creates it. */
struct bnxt_re_cmd_create_qp prepare_qp(enum bnxt_re_qp_type type)
{
	bool rc = type == BNXT_RE_QP_RC;
	size_t table_bytes = rc ? SQ_WQES * sizeof(struct bnxt_re_psn_entry) : 0;

	driver.qp = (struct test_qp) { .type = type };
	driver.qp.sq = memory_alloc_paged(SQ_WQES * WQE_BYTES + table_bytes, FLAGS_QUEUE);
	driver.qp.rq = memory_alloc(RQ_WQES * WQE_BYTES);

	return (struct bnxt_re_cmd_create_qp) {
		.flags = BNXT_RE_QP_RESERVED_LKEY | BNXT_RE_QP_FAST_REG | BNXT_RE_QP_SIGNAL_ALL,
		.type = type,
		.sq_shape = FIELD_PREP(BNXT_RE_SHAPE_LEVELS, 1),
		.sq_size = SQ_WQES,
		.rq_size = RQ_WQES,
		.sq_sges = BNXT_RE_STATIC_SGES,
		.rq_sges = BNXT_RE_STATIC_SGES,
		.send_cq = driver.cq,
		.recv_cq = driver.cq,
		.pd = PD,
		.sq_root = driver.qp.sq.table,
		.rq_root = driver.qp.rq.addr,
		.irrq = rc ? memory_alloc(READ_QUEUE_BYTES).addr : 0,
		.orrq = rc ? memory_alloc(READ_QUEUE_BYTES).addr : 0,
	};
}

void create_rc(void)
{
	struct bnxt_re_cmd_create_qp cmd = prepare_qp(BNXT_RE_QP_RC);

	driver.qp.id = command_send(BNXT_RE_OP_CREATE_QP, &cmd, sizeof(cmd));
}

/* Every attribute has its value in each command, and @mask says which of them count. */
static void modify(enum qp_state state, u32 mask)
{
	struct bnxt_re_cmd_modify_qp cmd = {
		.hdr.arg = host_is(P7) ? driver.qp.type : 0,
		.mask = BNXT_RE_MOD_STATE | BNXT_RE_MOD_ACCESS | mask,
		.id = driver.qp.id,
		.state = state | FIELD_PREP(BNXT_RE_STATE_NETWORK, BNXT_RE_NET_IPV6),
		.access = BNXT_RE_ACCESS_LOCAL_WRITE,
		.pkey = DEFAULT_PKEY,
		.path = {
			.sgid = driver.gid,
			.mtu = FIELD_PREP(BNXT_RE_PATH_MTU, MTU_1024),
			.orrq_entries = 2,
			.irrq_entries = 4,
			.sq_slots = SQ_WQES * BNXT_RE_STATIC_SLOTS,
			.rq_slots = RQ_WQES * BNXT_RE_STATIC_SLOTS,
			.dest_qp = driver.qp.id,
		},
	};

	memcpy(cmd.path.dmac, host.nic->mac, ETH_ALEN);
	command_send(BNXT_RE_OP_MODIFY_QP, &cmd, sizeof(cmd));
}

void to_init(void)
{
	modify(QP_INIT, BNXT_RE_MOD_PKEY);
}

void to_rtr(void)
{
	modify(QP_RTR, BNXT_RE_MOD_PKEY | BNXT_RE_MOD_MTU | BNXT_RE_MOD_SGID | BNXT_RE_MOD_DGID |
	       BNXT_RE_MOD_DMAC | BNXT_RE_MOD_DEST_QP | BNXT_RE_MOD_RQ_PSN | BNXT_RE_MOD_READS_IN);
}

void to_rts(void)
{
	modify(QP_RTS, BNXT_RE_MOD_SQ_PSN | BNXT_RE_MOD_READS_OUT |
	       (host_is(P7) ? BNXT_RE_MOD_RNR_TIMER : 0));
}

static void limit_rate(void)
{
	struct bnxt_re_cmd_modify_qp cmd = {
		.id = driver.qp.id,
		.path.sq_slots = SQ_WQES * BNXT_RE_STATIC_SLOTS,
		.path.rq_slots = RQ_WQES * BNXT_RE_STATIC_SLOTS,
		.mask2 = BNXT_RE_MOD2_RATE_LIMIT,
		.rate_limit = MIN_RATE,
	};

	command_send(BNXT_RE_OP_MODIFY_QP, &cmd, sizeof(cmd));
}

void destroy_qp(void)
{
	command_send_id(BNXT_RE_OP_DESTROY_QP, driver.qp.id);
}

static void create_variable_ud(void)
{
	struct bnxt_re_cmd_create_qp cmd = prepare_qp(BNXT_RE_QP_UD);

	cmd.flags |= BNXT_RE_QP_VARIABLE_WQE;
	driver.qp.id = command_send(BNXT_RE_OP_CREATE_QP, &cmd, sizeof(cmd));
}

static void destroy_ud(void)
{
	destroy_qp();
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ add_gid, ALL },
	{ create_cq, ALL },
	{ create_rc, ALL },
	{ to_init, ALL },
	{ to_rtr, ALL },
	{ to_rts, ALL },
	{ limit_rate, P5 | P7 },
	{ destroy_qp, ALL },
	{ create_variable_ud, P7 },
	{ destroy_ud, P7 },
	{ destroy_cq, ALL },
	{ delete_gid, ALL },
	{ stop_firmware, ALL },
	{}
};

#define CREATE(member, value)	CMD(create_qp, member, value)
#define MODIFY(member, value)	CMD(modify_qp, member, value)
#define MASK(bit, value)	CMD_BITS(modify_qp, mask, BNXT_RE_MOD_##bit, value)

static const struct test_case cases[] = {
	CASE("unknown-object: cq", ALL, create_rc, CREATE(recv_cq, NO_SUCH_ID)),
	CASE("qp-type", ALL, create_rc, CREATE(type, BNXT_RE_QP_RAW_GSI)),
	CASE("qp-type", P4, create_rc, CREATE(type, BNXT_RE_QP_GSI)),
	CASE("capability: extended", P4 | P5_VF, create_rc, CREATE(flags, BNXT_RE_QP_EXT_STATS)),
	CASE("doorbell-page: outside", ALL, create_rc, CREATE(dpi, BAD_DPI)),
	CASE("pd-range", ALL, create_rc, CREATE(pd, BAD_PD)),
	CASE("read-queues", ALL, create_rc, CREATE(irrq, 0)),
	CASE("read-queues", ALL, create_rc, CREATE(orrq, READ_ONLY)),
	CASE("read-queues", ALL, create_rc, CMD_BITS(create_qp, orrq, IN_PAGE, 32)),
	CASE("read-queues", ALL, create_rc, CREATE(type, BNXT_RE_QP_UD)),
	CASE("queue-size: an SQ", ALL, create_rc, CREATE(sq_size, 1)),
	CASE("queue-size: an SQ", ALL, create_rc, CREATE(sq_size, MAX_QUEUE_DEPTH + 1)),
	CASE("queue-size: an SQ", ALL, create_rc, CREATE(sq_sges, BNXT_RE_STATIC_SGES + 1)),
	CASE("queue-size: an RQ", ALL, create_rc, CREATE(rq_size, 0)),
	CASE("queue-size: an RQ", ALL, create_rc, CREATE(rq_size, MAX_QUEUE_DEPTH + 1)),
	CASE("queue-size: an RQ", ALL, create_rc, CREATE(rq_sges, BNXT_RE_STATIC_SGES - 1)),
	/* The WQEs still fit the ring's pages, but the table behind them doesn't. */
	CASE("page-table-flags: in sq", ALL, create_rc, CREATE(sq_size, SQ_WQES + 32)),

	CASE("capability: variable", P4 | P5, create_variable_ud),
	CASE("queue-size: an SQ", P7, create_variable_ud, CREATE(sq_size, SQ_WQES + 1)),
	CASE("queue-size: an SQ", P7, create_variable_ud, CREATE(sq_size, BIT(21))),
	CASE("queue-size: an SQ", P7, create_variable_ud, CREATE(sq_sges, 14)),
	CASE("queue-size: an RQ", P7, create_variable_ud, CREATE(rq_sges, 14)),
	CASE_AT("capability: rate limit", P7, destroy_ud, limit_rate),

	CASE("modify-mask: source MAC", ALL, to_init, CMD_BITS(modify_qp, mask, BIT(27), 1)),
	CASE("modify-pkey", ALL, to_init, MODIFY(pkey, 0)),
	CASE("modify-access", ALL, to_init, MODIFY(access, 0)),
	CASE("modify-rings", ALL, to_init, MODIFY(path.sq_slots, SQ_WQES)),
	CASE("modify-rings", ALL, to_init, MODIFY(path.rq_slots, RQ_WQES)),
	CASE("modify-mtu", ALL, to_rtr, CMD_BITS(modify_qp, path.mtu, BNXT_RE_PATH_MTU, 5)),
	CASE("network-type", ALL, to_rtr, CMD_BITS(modify_qp, state, BNXT_RE_STATE_NETWORK, 1)),
	CASE("modify-fast", P7, to_rtr, MODIFY(hdr.arg, 0)),
	CASE("modify-fast", P7, to_rtr, MODIFY(hdr.flags, BNXT_RE_MODIFY_USES_SRQ)),
	CASE("modify-mask: towards RTR", ALL, to_rtr, MASK(MTU, 0)),
	CASE("modify-mask: towards RTR", ALL, to_rtr, MASK(SGID, 0)),
	CASE("modify-mask: towards RTR", P7, to_rtr, MASK(PKEY, 0)),
	CASE("modify-mask: towards RTR", P7, to_rtr, MASK(ACCESS, 0)),
	CASE("modify-mask: towards RTS", ALL, to_rts, MASK(DGID, 1)),
	CASE("modify-mask: towards RTS", P4 | P5, to_rts, MASK(RNR_TIMER, 1)),
	CASE("modify-mask: towards RTS", P7, to_rts, MASK(RNR_TIMER, 0)),
	CASE("modify-read-depth", ALL, to_rtr, MODIFY(path.irrq_entries, 2)),
	CASE("modify-read-depth", ALL, to_rtr, MODIFY(path.irrq_entries, 5)),
	CASE("modify-read-depth", ALL, to_rts, MODIFY(path.orrq_entries, 1)),
	CASE("modify-read-depth", ALL, to_rts, MODIFY(path.orrq_entries, MAX_READS + 2)),
	CASE("capability: rate limit", P4, limit_rate),
	CASE_AT("object-in-use: cq", ALL, destroy_qp, destroy_cq),
	{}
};

const struct topic qp_topic = { "QPs", steps, cases };
