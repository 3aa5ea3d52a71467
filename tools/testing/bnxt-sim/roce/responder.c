// SPDX-License-Identifier: GPL-2.0
/* The RC responder: carrying out requests */
#include "pci.h"
#include "qp.h"

#define MAX_MESSAGE	BIT_ULL(31)
#define ACK		(AETH_ACK | AETH_NO_CREDITS)

/* An entry of the inbound read queue, from which a repeated atomic is answered */
struct saved_atomic {
	u64 psn;
	u64 original;
};

static bool qp_allows(const struct qp *qp, u8 access)
{
	if (gen(qp->object.roce) != CHIP_P4 && access == BNXT_RE_ACCESS_REMOTE_READ)
		return qp->access & BNXT_RE_P5_QP_REMOTE_READ;
	if (gen(qp->object.roce) != CHIP_P4 && access == BNXT_RE_ACCESS_REMOTE_WRITE)
		return qp->access & BNXT_RE_P5_QP_REMOTE_WRITE;
	return qp->access & access;
}

/* The key of an empty transfer is not looked at. */
static enum res_reason authorize(struct qp *qp, const struct packet *packet, u32 len, u8 access)
{
	enum fault fault = FAULT_NONE;

	if (len > MAX_MESSAGE)
		return RES_TOO_LONG;
	if (!qp_allows(qp, access))
		fault = FAULT_ACCESS;
	else if (len)
		fault = key_check(&qp->domain, packet->key, packet->addr, len, access);
	return fault_reason(fault, access == BNXT_RE_ACCESS_REMOTE_READ);
}

static enum res_reason complete_message(struct qp *qp, const struct packet *packet)
{
	struct bnxt_re_cqe cqe = { .rc = { qp->res.received, packet->immediate } };

	if (packet->flags & PACKET_INVALIDATE) {
		const struct key *key = key_invalidate(&qp->domain, packet->immediate, true);

		if (!key)
			return RES_INVALIDATE;
		cqe.rc.mr = key->handle;
		cqe.flags |= BNXT_RE_CQE_INV;
	}
	if (packet->flags & PACKET_IMMEDIATE)
		cqe.flags |= BNXT_RE_CQE_IMM;
	if (packet->op == OP_WRITE)
		cqe.flags |= BNXT_RE_CQE_RDMA;
	return receive_complete(qp, &cqe, packet->solicited) ? 0 : RES_COMPLETION;
}

static enum res_reason write_payload(struct qp *qp, const struct packet *packet)
{
	const struct packet *first = &qp->res.first;
	u64 total = qp->res.received + packet->payload_len;

	if (packet->flags & PACKET_LAST ? total != first->length : total >= first->length)
		return RES_LENGTH;
	return fault_reason(key_write(&qp->domain, first->key, first->addr + qp->res.received,
				      packet->payload, packet->payload_len,
				      BNXT_RE_ACCESS_REMOTE_WRITE), false);
}

static enum res_reason take_data(struct qp *qp, const struct packet *packet)
{
	struct responder *res = &qp->res;
	enum res_reason reason = 0;

	if (packet->flags & PACKET_FIRST) {
		res->first = *packet;
		res->received = 0;
		if (packet->op == OP_WRITE)
			reason = authorize(qp, packet, packet->length, BNXT_RE_ACCESS_REMOTE_WRITE);
	}
	if (!reason)
		reason = packet->op == OP_WRITE ? write_payload(qp, packet) :
			 receive_fill(qp, packet->payload, packet->payload_len);
	if (reason)
		return reason;

	res->received += packet->payload_len;
	res->in_message = !(packet->flags & PACKET_LAST);
	res->expected = psn_add(res->expected, 1);
	if (!res->in_message) {
		res->msn++;
		reason = qp->receive.taken ? complete_message(qp, packet) : 0;
	}
	if (!reason && (packet->ack_request || !res->in_message))
		respond_ack(qp, packet->psn, ACK);
	return reason;
}

static u64 saved_atomic_addr(const struct qp *qp, u32 number)
{
	return qp->irrq + number % MAX_READS * BNXT_RE_READ_ENTRY_SIZE;
}

static enum res_reason do_atomic(struct qp *qp, const struct packet *packet)
{
	const u8 access = BNXT_RE_ACCESS_REMOTE_ATOMIC;
	struct saved_atomic saved = { .psn = packet->psn };
	struct roce *roce = qp->object.roce;
	enum res_reason reason;
	enum fault fault;
	u64 value;

	if (gen(roce) == CHIP_P4 || !pci_atomics_enabled(roce->nic))
		return RES_UNSUPPORTED;
	if (packet->addr % sizeof(value))
		return RES_UNALIGNED;
	reason = authorize(qp, packet, sizeof(value), access);
	if (reason)
		return reason;

	fault = key_read(&qp->domain, packet->key, packet->addr, &saved.original, sizeof(value),
			 access);
	value = packet->swap + (packet->op == OP_FETCH_ADD ? saved.original : 0);
	if (!fault && (packet->op == OP_FETCH_ADD || saved.original == packet->compare))
		fault = key_write(&qp->domain, packet->key, packet->addr, &value, sizeof(value),
				  access);
	if (fault)
		return fault_reason(fault, false);

	dma_write(roce->nic, saved_atomic_addr(qp, qp->res.atomics++), &saved, sizeof(saved),
		  "inbound read queue");
	qp->res.expected = psn_add(qp->res.expected, 1);
	qp->res.msn++;
	respond_atomic(qp, packet->psn, saved.original);
	return 0;
}

static enum res_reason do_read(struct qp *qp, const struct packet *packet, bool repeated)
{
	enum res_reason reason = authorize(qp, packet, packet->length, BNXT_RE_ACCESS_REMOTE_READ);

	if (reason)
		return reason;
	if (!repeated) {
		qp->res.expected = psn_add(qp->res.expected, qp_packets(qp, packet->length));
		qp->res.msn++;
	}
	respond_read(qp, packet);
	return 0;
}

static void repeat_atomic(struct qp *qp, u32 psn)
{
	struct saved_atomic saved;

	for (u32 age = 1; age <= MIN(qp->res.atomics, MAX_READS); age++) {
		dma_read(qp->object.roce->nic, saved_atomic_addr(qp, qp->res.atomics - age), &saved,
			 sizeof(saved), "inbound read queue");
		if (saved.psn == psn) {
			respond_atomic(qp, psn, saved.original);
			return;
		}
	}
}

/* A stray copy of a read may come after its region has gone, and is then dropped. */
static void duplicate(struct qp *qp, const struct packet *packet)
{
	count_recovery(qp, BNXT_RE_ERR_DUP_REQ);
	if (packet->op == OP_READ) {
		responses_drop_from(qp, packet->psn);
		if (do_read(qp, packet, true))
			count_error(qp, BNXT_RE_ERR_RES_DUP_RKEY);
	} else if (op_fetches(packet->op)) {
		repeat_atomic(qp, packet->psn);
	} else if (packet->ack_request || packet->flags & PACKET_LAST) {
		respond_ack(qp, psn_add(qp->res.expected, -1), ACK);
	}
}

static enum res_reason check_sequence(struct qp *qp, const struct packet *packet)
{
	const struct responder *res = &qp->res;

	if (packet->op == OP_UNKNOWN)
		return RES_UNSUPPORTED;
	if (packet->flags & PACKET_FIRST ? res->in_message :
					   !res->in_message || packet->op != res->first.op)
		return RES_OPCODE;
	if (packet->flags & PACKET_LAST ? packet->payload_len > qp_mtu(qp) :
					  packet->payload_len != qp_mtu(qp))
		return RES_LENGTH;
	if (op_fetches(packet->op) && responses_fetching(qp) >= qp->path.irrq_entries)
		return RES_IRRQ_FULL;
	return 0;
}

static bool needs_receive(const struct packet *packet)
{
	return packet->flags & (packet->op == OP_SEND ? PACKET_FIRST : PACKET_IMMEDIATE);
}

static enum res_reason execute(struct qp *qp, const struct packet *packet)
{
	if (needs_receive(packet) && !receive_take(qp)) {
		count_ext(qp, BNXT_RE_EXT_RX_NO_BUFFER, 1);
		qp->res.nak_sent = true;
		respond_ack(qp, packet->psn, AETH_RNR | (qp->path.rnr_timer & AETH_VALUE));
		return 0;
	}
	if (packet->op == OP_READ)
		return do_read(qp, packet, false);
	return op_fetches(packet->op) ? do_atomic(qp, packet) : take_data(qp, packet);
}

void responder_receive(struct qp *qp, const struct packet *packet)
{
	struct responder *res = &qp->res;
	int ahead = psn_diff(packet->psn, res->expected);
	enum res_reason reason;

	if (ahead < 0) {
		duplicate(qp, packet);
	} else if (ahead > 0) {
		count_out_of_sequence(qp);
		if (!res->nak_sent)
			respond_ack(qp, res->expected, AETH_NAK | NAK_SEQUENCE);
		res->nak_sent = true;
	} else {
		res->nak_sent = false;
		reason = check_sequence(qp, packet) ?: execute(qp, packet);
		if (reason)
			respond_error(qp, packet->psn, reason);
	}
}
