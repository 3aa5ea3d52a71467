// SPDX-License-Identifier: GPL-2.0
/* Creating, querying and destroying QPs */
#include "command.h"
#include "qp_stats.h"

#define VARIABLE_RING_ALIGN	256
#define IRRQ_BYTES		((2 * MAX_READS + 2) * BNXT_RE_READ_ENTRY_SIZE)
#define ORRQ_BYTES		((MAX_READS + 1) * BNXT_RE_READ_ENTRY_SIZE)

static bool check_type(struct command *cmd)
{
	const struct bnxt_re_cmd_create_qp *req = &cmd->create_qp;
	bool gsi = req->type == BNXT_RE_QP_GSI || req->type == BNXT_RE_QP_RAW_GSI;
	bool own_command = req->hdr.opcode == BNXT_RE_OP_CREATE_QP1;
	struct roce *roce = cmd->roce;
	bool known;

	if (own_command)
		known = req->type == BNXT_RE_QP_RAW_GSI && gen(roce) == CHIP_P4;
	else
		known = req->type == BNXT_RE_QP_RC || req->type == BNXT_RE_QP_UD ||
			req->type == BNXT_RE_QP_RAW ||
			(req->type == BNXT_RE_QP_GSI && gen(roce) != CHIP_P4);
	if (gsi && object_find(roce, KIND_QP, GSI_QPN))
		return command_refuse(cmd, BNXT_RE_STATUS_NO_RESOURCES);

	return check(roce->nic, known, "qp-type", "%s of type %u on this chip",
		     bnxt_re_opcode_name(req->hdr.opcode), req->type) &&
	       check(roce->nic, !(req->flags & BNXT_RE_QP_VARIABLE_WQE) || gen(roce) == CHIP_P7,
		     "capability", "only P7 has variable WQEs") &&
	       check(roce->nic, !(req->flags & BNXT_RE_QP_EXT_STATS) || has_ext_stats(roce),
		     "capability", "this function has no extended statistics");
}

static bool check_read_queue(struct qp *qp, u64 addr, size_t bytes)
{
	struct nic *nic = qp->object.roce->nic;

	return check(nic, qp->type != BNXT_RE_QP_RC ? !addr :
		     addr && !(addr % NIC_PAGE_SIZE) && dma_is_mapped(nic, addr, bytes, true),
		     "read-queues", "only RC has them, in %zu aligned and mapped bytes", bytes);
}

static struct pages ring_pages(struct roce *roce, const char *what, u64 root, u8 shape)
{
	return pages_by_code(roce, what, root, FIELD_GET(BNXT_RE_SHAPE_LEVELS, shape),
			     FIELD_GET(BNXT_RE_SHAPE_PAGE, shape));
}

static bool init_sq(struct qp *qp, const struct bnxt_re_cmd_create_qp *req)
{
	struct roce *roce = qp->object.roce;
	struct sq *sq = &qp->sq;

	sq->variable = req->flags & BNXT_RE_QP_VARIABLE_WQE;
	if (!check(roce->nic, req->sq_size >= 2 &&
		   (sq->variable ? !(req->sq_size % VARIABLE_RING_ALIGN) &&
				   req->sq_size <= BIT(20) : req->sq_size <= MAX_QUEUE_DEPTH) &&
		   req->sq_sges <= (sq->variable ? BNXT_RE_VARIABLE_SGES : BNXT_RE_STATIC_SGES),
		   "queue-size", "an SQ of size %u with %u SGEs", req->sq_size, req->sq_sges))
		return false;

	sq->pages = ring_pages(roce, "sq", req->sq_root, req->sq_shape);
	sq->size = req->sq_size;
	sq->producer.depth = sq->size;
	sq->slots = sq->size * (sq->variable ? 1 : BNXT_RE_STATIC_SLOTS);
	/* P4's QP1 is sized in WQEs or in slots; its first MODIFY_QP tells which. */
	if (qp->type == BNXT_RE_QP_RAW_GSI)
		return pages_check(&sq->pages, sq->size * BNXT_RE_SLOT_SIZE, PAGES_QUEUE);
	return pages_check(&sq->pages, sq->slots * BNXT_RE_SLOT_SIZE + table_init(qp), PAGES_QUEUE);
}

static bool init_rq(struct command *cmd, struct qp *qp)
{
	const struct bnxt_re_cmd_create_qp *req = &cmd->create_qp;
	struct roce *roce = cmd->roce;
	struct rq *rq = &qp->rq;

	if (req->flags & BNXT_RE_QP_USES_SRQ) {
		qp->srq = command_object(cmd, KIND_SRQ, req->srq);
		return qp->srq;
	}
	if (!check(roce->nic, req->rq_size && req->rq_size <= MAX_QUEUE_DEPTH &&
		   (qp->sq.variable ? req->rq_sges <= BNXT_RE_VARIABLE_SGES :
				      req->rq_sges == BNXT_RE_STATIC_SGES), "queue-size",
		   "an RQ of size %u with %u SGEs", req->rq_size, req->rq_sges))
		return false;

	rq->pages = ring_pages(roce, "rq", req->rq_root, req->rq_shape);
	rq->producer.depth = req->rq_size;
	rq->stride = BNXT_RE_HDR_SLOTS + req->rq_sges;
	return pages_check(&rq->pages, req->rq_size * rq->stride * BNXT_RE_SLOT_SIZE, PAGES_QUEUE);
}

bool do_create_qp(struct command *cmd)
{
	const struct bnxt_re_cmd_create_qp *req = &cmd->create_qp;
	bool gsi = req->type == BNXT_RE_QP_GSI || req->type == BNXT_RE_QP_RAW_GSI;
	struct roce *roce = cmd->roce;
	struct qp *qp, draft = {
		.object.roce = roce,
		.type = req->type,
		.flags = req->flags,
		.handle = req->handle,
		.dpi = req->dpi,
		.home_port = aggregation_home_port(roce, req->dpi),
		.domain = { roce, req->pd, req->flags & BNXT_RE_QP_RESERVED_LKEY },
		.send_cq = command_object(cmd, KIND_CQ, req->send_cq),
		.recv_cq = command_object(cmd, KIND_CQ, req->recv_cq),
		.irrq = req->irrq,
		.orrq = req->orrq,
		.path = { .sq_sges = req->sq_sges, .rq_sges = req->rq_sges },
	};

	if (!draft.send_cq || !draft.recv_cq || !check_type(cmd) ||
	    !command_check_dpi(cmd, req->dpi) || !command_check_pd(cmd, req->pd) ||
	    !check_read_queue(&draft, req->irrq, IRRQ_BYTES) ||
	    !check_read_queue(&draft, req->orrq, ORRQ_BYTES) ||
	    !init_sq(&draft, req) || !init_rq(cmd, &draft))
		return false;

	qp = command_create(cmd, KIND_QP, sizeof(*qp),
			    gsi ? GSI_QPN : object_pick_id(roce, KIND_QP));
	if (!qp)
		return false;
	draft.object = qp->object;
	*qp = draft;
	qp->domain.qpn = qp->object.id;
	qp->send_cq->object.users++;
	qp->recv_cq->object.users++;
	if (qp->srq)
		qp->srq->object.users++;
	tally(roce, last_qp_variable) = qp->sq.variable;
	tally(roce, last_qp_dpi) = qp->dpi;
	return true;
}

/* Drop all work without a word to the host, and rewind the rings. */
void qp_reset(struct qp *qp)
{
	qp_cancel_epilogue(qp);
	requester_stop(qp);
	responses_stop(qp);
	sq_clear(qp);
	table_reset(qp);
	host_index_rewind(&qp->rq.producer);
	qp->rq.consumer = 0;
	qp->rq.available = 0;
	qp->req = (struct requester) {};
	qp->res = (struct responder) {};
	qp->receive.taken = false;
	qp->has_class = false;
	qp->path.tos = 0;
	if (!qp->object.roce->nic->setting[SET_QP_STATS_KEPT])
		qp_stats_move(qp, NULL);
	qp->state = QP_RESET;
}

void qp_release(struct qp *qp)
{
	qp_reset(qp);
	qp_stats_move(qp, NULL);
	qp->send_cq->object.users--;
	qp->recv_cq->object.users--;
	if (qp->srq)
		qp->srq->object.users--;
}

bool do_destroy_qp(struct command *cmd)
{
	struct qp *qp = command_object(cmd, KIND_QP, cmd->id.id);

	if (!qp)
		return false;
	/* An error that wasn't reported yet is so now, when the driver has let go of the QP. */
	qp_settle(qp, true);
	noise_destroy(cmd, &qp->object);
	object_free(&qp->object);
	return true;
}

bool do_query_qp(struct command *cmd)
{
	struct qp *qp = command_object(cmd, KIND_QP, cmd->id.id);
	struct bnxt_re_qp_info info = {};
	struct route route;

	if (!qp)
		return false;
	route = qp_route(qp);
	route_add_source(cmd->roce, &route, qp->path.sgid);

	command_side_header(cmd, &info.hdr);
	info.id = qp->object.id;
	info.state = qp->state | FIELD_PREP(BNXT_RE_STATE_NETWORK, qp->network);
	info.access = qp->access;
	info.pkey = qp->pkey;
	info.qkey = qp->qkey;
	info.udp_sport = route.udp_port;
	info.path = qp->path;
	info.path.info_mtu = FIELD_PREP(BNXT_RE_INFO_MTU,
					FIELD_GET(BNXT_RE_PATH_MTU, qp->path.mtu));
	info.path.info_tos = qp->path.tos;
	info.path.rq_psn = qp->res.expected;
	info.path.sq_psn = qp->req.next_psn;
	info.vlan_tci = qp->vlan_tci;
	memcpy(info.smac, route.smac, ETH_ALEN);
	return command_answer(cmd, &info, sizeof(info), sizeof(info));
}
