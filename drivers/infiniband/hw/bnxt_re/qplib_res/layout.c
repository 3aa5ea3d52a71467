// SPDX-License-Identifier: GPL-2.0
/* Pure functions from capabilities and a request to the shape of its rings */
#include <linux/log2.h>

#include "layout.h"

#define VARIABLE_SQ_ALIGN	256
/* Retransmission entries and error CQEs have 16 bits for a slot. */
#define VARIABLE_SQ_MAX_SLOTS	SZ_64K

/* The depth of a ring for @wanted entries: none is ever filled completely. */
u32 bnxt_re_ring_depth(const struct bnxt_re_ring_rules *rules, u32 wanted, u32 most)
{
	if (rules->exact)
		return wanted;
	if (rules->pow2)
		return min_t(u32, roundup_pow_of_two(wanted + 1), most + 1);
	return wanted + 1;
}

static void fixed_layout(u32 wqes, u32 wqe_slots, u32 max_sge, struct bnxt_re_wq_layout *wq)
{
	wq->size = wqes;
	wq->slots = wqes * wqe_slots;
	wq->max_wr = wqes - 1;
	wq->wqe_slots = wqe_slots;
	wq->max_sge = max_sge;
	wq->bytes = (size_t)wq->slots * BNXT_RE_SLOT_SIZE;
}

void bnxt_re_static_layout(u32 wqes, u32 max_sge, struct bnxt_re_wq_layout *wq)
{
	fixed_layout(wqes, BNXT_RE_STATIC_SLOTS, max_sge, wq);
}

static void static_sq_layout(const struct bnxt_re_caps *caps,
			     const struct bnxt_re_ring_rules *rules,
			     const struct ib_qp_init_attr *init, struct bnxt_re_qp_layout *layout)
{
	u32 reserve = init->qp_type == IB_QPT_GSI && caps->raw_gsi ? 0 : BNXT_RE_SQ_RESERVE;
	u32 wqes = bnxt_re_ring_depth(rules, init->cap.max_send_wr + reserve,
				      caps->max_qp_wr + reserve);

	bnxt_re_static_layout(wqes, BNXT_RE_STATIC_SGES, &layout->sq);
	layout->sq.max_wr -= reserve;
	if (init->cap.max_inline_data)
		layout->max_inline = BNXT_RE_STATIC_SGES * BNXT_RE_SLOT_SIZE;
}

static int variable_sq_layout(const struct bnxt_re_caps *caps,
			      const struct bnxt_re_ring_rules *rules,
			      const struct ib_qp_cap *cap, struct bnxt_re_qp_layout *layout)
{
	u32 body = max_t(u32, cap->max_send_sge,
			 DIV_ROUND_UP(cap->max_inline_data, BNXT_RE_SLOT_SIZE));
	struct bnxt_re_wq_layout *sq = &layout->sq;

	if (rules->user) {
		if (!rules->sq_slots || rules->sq_slots > VARIABLE_SQ_MAX_SLOTS ||
		    !IS_ALIGNED(rules->sq_slots, VARIABLE_SQ_ALIGN))
			return -EINVAL;
		sq->slots = rules->sq_slots;
		layout->max_inline = cap->max_inline_data;
	} else {
		if (cap->max_inline_data) {
			body = min(ALIGN(body, 2), caps->max_sges);
			layout->max_inline = body * BNXT_RE_SLOT_SIZE;
		}
		sq->slots = ALIGN((cap->max_send_wr + 1) * (BNXT_RE_HDR_SLOTS + body),
				  VARIABLE_SQ_ALIGN);
	}
	sq->size = sq->slots;
	sq->max_wr = cap->max_send_wr;
	sq->wqe_slots = BNXT_RE_HDR_SLOTS + body;
	sq->max_sge = cap->max_send_sge;
	sq->bytes = (size_t)sq->slots * BNXT_RE_SLOT_SIZE;
	return 0;
}

static void add_retransmit_table(const struct bnxt_re_caps *caps,
				 const struct bnxt_re_ring_rules *rules,
				 struct bnxt_re_qp_layout *layout)
{
	u32 entries = layout->sq.size;

	if (caps->msn_table) {
		/* Firmware isn't told the table's length, and does this same calculation. */
		entries = roundup_pow_of_two(entries);
		layout->table = BNXT_RE_MSN_TABLE;
		layout->table_entries = rules->variable ? entries / 2 : entries;
		/* The provider allocates the full length even when half is used. */
		if (!rules->user || rules->exact)
			entries = layout->table_entries;
		layout->sq.bytes += entries * sizeof(__le64);
	} else if (caps->short_psn_entries) {
		layout->table = BNXT_RE_SHORT_PSN_TABLE;
		layout->table_entries = entries;
		layout->sq.bytes += entries * BNXT_RE_P4_PSN_ENTRY_SIZE;
	} else {
		layout->table = BNXT_RE_PSN_TABLE;
		layout->table_entries = entries;
		layout->sq.bytes += entries * sizeof(struct bnxt_re_psn_entry);
	}
}

static int rq_layout(const struct bnxt_re_caps *caps, const struct bnxt_re_ring_rules *rules,
		     const struct ib_qp_init_attr *init, struct bnxt_re_wq_layout *rq)
{
	u32 wqes = bnxt_re_ring_depth(rules, init->cap.max_recv_wr, caps->max_qp_wr);
	u32 sges = init->cap.max_recv_sge;

	if (!wqes)
		return -EINVAL;
	if (init->qp_type == IB_QPT_GSI && caps->raw_gsi)
		sges = BNXT_RE_STATIC_SGES;
	/* A request without SGEs still takes an empty one. */
	if (rules->variable && !rules->user)
		sges = max(sges, 1U);
	fixed_layout(wqes, rules->variable ? BNXT_RE_HDR_SLOTS + sges : BNXT_RE_STATIC_SLOTS,
		     sges, rq);
	return 0;
}

static bool qp_within_limits(const struct bnxt_re_caps *caps,
			     const struct bnxt_re_ring_rules *rules,
			     const struct ib_qp_init_attr *init)
{
	u32 sges = rules->variable ? caps->max_sges : BNXT_RE_STATIC_SGES;
	const struct ib_qp_cap *cap = &init->cap;

	if (cap->max_send_wr > caps->max_qp_wr || cap->max_send_sge > sges ||
	    cap->max_inline_data > sges * BNXT_RE_SLOT_SIZE)
		return false;
	return init->srq || (cap->max_recv_wr <= caps->max_qp_wr && cap->max_recv_sge <= sges);
}

int bnxt_re_qp_layout(const struct bnxt_re_caps *caps, const struct bnxt_re_ring_rules *rules,
		      const struct ib_qp_init_attr *init, struct bnxt_re_qp_layout *layout)
{
	int err;

	if (rules->exact && !rules->variable)
		return -EOPNOTSUPP;
	if (!qp_within_limits(caps, rules, init))
		return -EINVAL;

	*layout = (struct bnxt_re_qp_layout) { .variable = rules->variable };
	if (rules->variable) {
		err = variable_sq_layout(caps, rules, &init->cap, layout);
		if (err)
			return err;
	} else {
		static_sq_layout(caps, rules, init, layout);
	}
	if (init->qp_type == IB_QPT_RC)
		add_retransmit_table(caps, rules, layout);
	return init->srq ? 0 : rq_layout(caps, rules, init, &layout->rq);
}
