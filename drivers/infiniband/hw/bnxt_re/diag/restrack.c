// SPDX-License-Identifier: GPL-2.0
/* An object's details for "rdma -dd resource show", and its context in the chip for "rdma -r" */
#include <linux/inet.h>
#include <net/ipv6.h>
#include <net/netlink.h>
#include <rdma/restrack.h>

#include "describe.h"
#include "ib_verbs/mr.h"
#include "ib_verbs/qp.h"

struct detail {
	const char *name;
	u32 value;
};

/* Reads the path without modify_lock, like the other details. At worst the address is torn. */
static int put_peer_address(struct sk_buff *msg, const struct bnxt_re_qp *qp)
{
	char text[INET6_ADDRSTRLEN];
	struct in6_addr addr;

	memcpy(&addr, &qp->attr.ah_attr.grh.dgid, sizeof(addr));
	if (qp->type != BNXT_RE_QP_RC || ipv6_addr_any(&addr))
		return 0;
	if (ipv6_addr_v4mapped(&addr))
		snprintf(text, sizeof(text), "%pI4", &addr.s6_addr32[3]);
	else
		snprintf(text, sizeof(text), "%pI6c", &addr);
	return rdma_nl_put_driver_string(msg, "peer", text);
}

/* @qp is NULL for other kinds of object. */
static int put_details(struct sk_buff *msg, const struct detail *details, size_t count,
		       const struct bnxt_re_qp *qp)
{
	struct nlattr *nest = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);
	int err = 0;

	if (!nest)
		return -EMSGSIZE;
	for (size_t i = 0; !err && i < count; i++)
		err = rdma_nl_put_driver_u32(msg, details[i].name, details[i].value);
	if (err || (qp && put_peer_address(msg, qp))) {
		nla_nest_cancel(msg, nest);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, nest);
	return 0;
}

static int qp_details(struct sk_buff *msg, struct ib_qp *ibqp)
{
	const struct bnxt_re_qp *qp = to_bnxt_re_qp(ibqp);
	const struct bnxt_re_wq_layout *sq = &qp->layout.sq, *rq = &qp->layout.rq;
	const struct detail details[] = {
		{ "sq_max_wqe", sq->max_wr },
		{ "sq_max_sge", sq->max_sge },
		{ "sq_wqe_size", sq->wqe_slots * BNXT_RE_SLOT_SIZE },
		{ "rq_max_wqe", rq->max_wr },
		{ "rq_max_sge", rq->max_sge },
		{ "rq_wqe_size", rq->wqe_slots * BNXT_RE_SLOT_SIZE },
		{ "variable_wqes", qp->layout.variable },
		{ "timeout", READ_ONCE(qp->attr.timeout) },
		{ "retry_cnt", READ_ONCE(qp->attr.retry_cnt) },
		{ "rnr_retry", READ_ONCE(qp->attr.rnr_retry) },
		/* The last four are left out for a user QP, whose requests bypass the driver. */
		{ "sq_posted", READ_ONCE(qp->sq.head) },
		{ "sq_completed", READ_ONCE(qp->sq.tail) },
		{ "rq_posted", READ_ONCE(qp->rq.head) },
		{ "rq_completed", READ_ONCE(qp->rq.tail) },
	};

	return put_details(msg, details, ARRAY_SIZE(details) - (qp->user ? 4 : 0), qp);
}

static int cq_details(struct sk_buff *msg, struct ib_cq *ibcq)
{
	const struct bnxt_re_cq *cq = to_bnxt_re_cq(ibcq);
	const struct detail details[] = {
		{ "hw_id", cq->source.id },
		{ "cq_depth", READ_ONCE(cq->depth) },
		{ "element_size", sizeof(struct bnxt_re_cqe) },
		{ "vector", cq->source.nq->evq.vector },
	};

	return put_details(msg, details, ARRAY_SIZE(details), NULL);
}

static int srq_details(struct sk_buff *msg, struct ib_srq *ibsrq)
{
	const struct bnxt_re_srq *srq = to_bnxt_re_srq(ibsrq);
	const struct detail details[] = {
		{ "hw_id", srq->source.id },
		{ "max_wqe", srq->wq.layout.max_wr },
		{ "max_sge", srq->wq.layout.max_sge },
		{ "wqe_size", srq->wq.layout.wqe_slots * BNXT_RE_SLOT_SIZE },
	};

	return put_details(msg, details, ARRAY_SIZE(details), NULL);
}

/* Any user may ask, so neither the key nor an address is told. */
static int mr_details(struct sk_buff *msg, struct ib_mr *ibmr)
{
	const struct bnxt_re_mr *mr = to_bnxt_re_mr(ibmr);
	const struct detail details[] = {
		{ "page_size", mr->mem && mr->mem->umem ? BIT(mr->mem->page_shift) :
							  READ_ONCE(ibmr->page_size) },
		{ "table_levels", mr->mem ? mr->mem->levels : 0 },
		{ "max_pages", mr->max_pages },
	};

	return put_details(msg, details, ARRAY_SIZE(details) - !mr->max_pages, NULL);
}

static int put_context(struct sk_buff *msg, struct ib_device *ibdev,
		       enum bnxt_re_context_type type, u32 id)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibdev);
	struct nlattr *raw;
	int err;

	raw = nla_reserve(msg, RDMA_NLDEV_ATTR_RES_RAW, bnxt_re_fw_context_size(rdev, type));
	if (!raw)
		return -EMSGSIZE;
	err = bnxt_re_fw_read_context(rdev, type, id, nla_data(raw));
	if (err)
		nlmsg_trim(msg, raw);
	/* To the core, EAGAIN means that the object is to be left out without a word. */
	return err == -EAGAIN ? -EBUSY : err;
}

static int qp_context(struct sk_buff *msg, struct ib_qp *ibqp)
{
	return put_context(msg, ibqp->device, BNXT_RE_CONTEXT_QP, ibqp->qp_num);
}

static int cq_context(struct sk_buff *msg, struct ib_cq *ibcq)
{
	return put_context(msg, ibcq->device, BNXT_RE_CONTEXT_CQ, to_bnxt_re_cq(ibcq)->source.id);
}

static int srq_context(struct sk_buff *msg, struct ib_srq *ibsrq)
{
	return put_context(msg, ibsrq->device, BNXT_RE_CONTEXT_SRQ,
			   to_bnxt_re_srq(ibsrq)->source.id);
}

static int mr_context(struct sk_buff *msg, struct ib_mr *ibmr)
{
	return put_context(msg, ibmr->device, BNXT_RE_CONTEXT_MR, to_bnxt_re_mr(ibmr)->key);
}

static const struct ib_device_ops detail_ops = {
	.fill_res_qp_entry = qp_details,
	.fill_res_cq_entry = cq_details,
	.fill_res_srq_entry = srq_details,
	.fill_res_mr_entry = mr_details,
};

static const struct ib_device_ops context_ops = {
	.fill_res_qp_entry_raw = qp_context,
	.fill_res_cq_entry_raw = cq_context,
	.fill_res_srq_entry_raw = srq_context,
	.fill_res_mr_entry_raw = mr_context,
};

int bnxt_re_restrack_add(struct bnxt_re_dev *rdev)
{
	ib_set_device_ops(&rdev->ibdev, &detail_ops);
	if (rdev->caps.readable_contexts)
		ib_set_device_ops(&rdev->ibdev, &context_ops);
	return 0;
}
