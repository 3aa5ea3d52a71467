/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs, their work queues, and the transports that serve them */
#ifndef SIM_ROCE_QP_H
#define SIM_ROCE_QP_H

#include "cq.h"
#include "packet.h"

enum qp_state {
	QP_RESET,
	QP_INIT,
	QP_RTR,
	QP_RTS,
	QP_SQD,
	QP_SQE,
	QP_ERROR,
};

/* Firmware's reason codes in a QP error event */
enum req_reason {
	REQ_OPCODE = 0x01,
	REQ_RETRIES = 0x02,
	REQ_RNR_RETRIES = 0x03,
	REQ_NAK_INVALID = 0x04,
	REQ_NAK_ACCESS = 0x05,
	REQ_NAK_OPERATION = 0x06,
	REQ_RX_MEMORY = 0x08,
	REQ_TX_MEMORY = 0x09,
	REQ_RESPONSE_LENGTH = 0x0a,
	REQ_BAD_RESPONSE = 0x0b,
	REQ_BIND = 0x0c,
	REQ_FAST_REG = 0x0d,
	REQ_INVALIDATE = 0x0e,
	REQ_COMPLETION = 0x0f,
	REQ_WQE_FORMAT = 0x11,
	REQ_BAD_AH = 0x13,
	REQ_AH_DOMAIN = 0x14,
	REQ_SERVICE_TYPE = 0x16,
	REQ_LENGTH = 0x17,
	REQ_RETRANSMIT_TABLE = 0x1c,
};

enum res_reason {
	RES_TOO_LONG = 0x01,
	RES_LENGTH = 0x02,
	RES_EXCEEDS_WQE = 0x03,
	RES_OPCODE = 0x04,
	/* Each of these two starts a run in the order of enum fault. */
	RES_RX_KEY = 0x06,
	RES_TX_KEY = 0x0a,
	RES_IRRQ_FULL = 0x0e,
	RES_UNSUPPORTED = 0x0f,
	RES_UNALIGNED = 0x10,
	RES_INVALIDATE = 0x11,
	RES_MEMORY = 0x12,
	RES_COMPLETION = 0x14,
	RES_WQE_FORMAT = 0x16,
	RES_TX_BUS = 0x1b,
	RES_RX_BUS = 0x1c,
};

/* A send WQE, from its doorbell until it completes */
struct wqe {
	struct bnxt_re_wqe_head head;
	union bnxt_re_wqe_ext ext;
	/* With the inline flag, the entries are the data. */
	struct sgl sgl;
	enum operation op;
	u64 length;
	/* Why it can't be executed, if so */
	enum req_reason flaw;

	u32 slot;
	/* Its length, in the units of the doorbell's index */
	u32 units;
	/* The index that a CQE gives to complete it */
	u32 end;
	u32 table_index;
	u32 psn;
	/* None for a local operation */
	u32 packets;
	bool started;
};

struct sq {
	struct pages pages;
	struct host_index producer;
	bool variable;
	u32 slots;
	/* The size in CREATE_QP, which CQEs count WQEs modulo */
	u32 size;
	/* Where the next WQE is read, and its number */
	u32 next_unit;
	u32 next_number;
	/* Units that were rung and not yet read, and rung and not yet completed */
	u32 unread;
	u32 used;
	GQueue wqes;
	/* The end of the last WQE that completed, and of a signalled one whose CQE is held back */
	u32 completed;
	u32 held;
	bool holding;
	unsigned int hold_source;
	u32 since_modify;
	/* A test wants the next datagram to fail. */
	bool doomed;
};

/* The PSN or MSN table behind an RC send queue */
struct table {
	u32 entry_size;
	u32 entries;
	u32 next_msn;
	/* Entries for which the host's place in an MSN table may still have to be found */
	u32 unsure;
	bool start_counts_wqes;
	bool proven;
	/* The host counted PSNs for a WQE that will fail, so later entries can't be compared. */
	bool derailed;
	u32 since_mark;
};

struct requester {
	/* The WQE being sent, and how many of its packets have been */
	GList *cursor;
	u32 offset;
	/* The PSN of the oldest packet not acknowledged, of the next to send, of the first never */
	u32 unacked;
	u32 sending;
	u32 unsent;
	/* The first PSN of the next WQE */
	u32 next_psn;
	u32 reads;
	u8 retries;
	u8 rnr_retries;
	/* It has gone back, and has made no progress since. */
	bool recovering;
	unsigned int ack_timer;
	unsigned int idle_ticks;
	/* While it waits after an RNR NAK, or for its rate limit */
	unsigned int pause_timer;
	int64_t earliest_us;
};

/* An RQ, or the ring of an SRQ */
struct rq {
	struct pages pages;
	struct host_index producer;
	u32 stride;
	u32 consumer;
	u32 available;
};

struct srq {
	struct object object;
	struct rq rq;
	struct notifier notifier;
	u32 pd;
	u32 dpi;
	u32 limit;
	bool triggered;
};

/* A receive WQE that is being filled */
struct receive {
	bool taken;
	bool malformed;
	u32 tag;
	struct domain domain;
	struct sgl sgl;
	u64 filled;
};

struct responder {
	u32 expected;
	u32 msn;
	bool nak_sent;
	/* The first packet of the message under way, without its payload, and bytes so far */
	struct packet first;
	bool in_message;
	u64 received;
	u32 atomics;
	GQueue responses;
	unsigned int source;
};

/* What firmware has still to report about a QP that went into error */
struct epilogue {
	bool pending;
	enum req_reason req_reason;
	enum res_reason res_reason;
	/* How far each CQ had been written */
	u64 send_mark;
	u64 recv_mark;
	unsigned int timer;
};

struct qp {
	struct object object;
	enum bnxt_re_qp_type type;
	u32 flags;
	u64 handle;
	u32 dpi;
	/* The port that it prefers when two are aggregated */
	u8 home_port;
	struct domain domain;
	struct cq *send_cq;
	struct cq *recv_cq;
	struct srq *srq;
	/* Its extended statistics context, or NULL */
	struct qp_stats *stats;
	u64 irrq;
	u64 orrq;

	enum qp_state state;
	u8 access;
	u16 pkey;
	u32 qkey;
	u8 network;
	u16 vlan_tci;
	u32 rate_limit;
	struct bnxt_re_qp_path path;
	/* A modify has given it a traffic class, if only 0. */
	bool has_class;

	struct sq sq;
	struct table table;
	struct requester req;
	struct rq rq;
	struct receive receive;
	struct responder res;
	struct epilogue epilogue;
};

/* What a process writes to its own rings is no fault of the driver's. */
static inline bool qp_is_kernel(const struct qp *qp)
{
	return !qp->dpi;
}

static inline bool qp_is_raw(const struct qp *qp)
{
	return qp->type == BNXT_RE_QP_RAW_GSI || qp->type == BNXT_RE_QP_RAW;
}

static inline u32 qp_mtu(const struct qp *qp)
{
	return 256 << FIELD_GET(BNXT_RE_PATH_MTU, qp->path.mtu);
}

static inline u32 qp_packets(const struct qp *qp, u64 length)
{
	return MAX(1, DIV_ROUND_UP(length, qp_mtu(qp)));
}

static inline bool op_fetches(enum operation op)
{
	return op == OP_READ || op == OP_CMP_SWAP || op == OP_FETCH_ADD;
}

/* qp.c */
void qp_reset(struct qp *qp);
void qp_release(struct qp *qp);

/* qp_error.c */
void qp_enter_error(struct qp *qp);
void qp_fail_send(struct qp *qp, enum req_reason reason);
void qp_fail_receive(struct qp *qp, enum res_reason reason);
enum nak res_reason_nak(enum res_reason reason);
bool qp_settle(struct qp *qp, bool now);
void qp_cancel_epilogue(struct qp *qp);

/* sq.c */
void sq_doorbell(struct qp *qp, const struct doorbell *db);
void sq_run(struct qp *qp);
bool sq_payload(struct qp *qp, const struct wqe *wqe, u64 offset, void *buf, u32 len);
void sq_complete(struct qp *qp);
void sq_complete_error(struct qp *qp, enum bnxt_re_send_status status);
void sq_release_held(struct qp *qp);
void sq_clear(struct qp *qp);

/* table.c */
u64 table_init(struct qp *qp);
void table_reset(struct qp *qp);
void table_follow(struct qp *qp, struct wqe *wqe);
bool table_seek(struct qp *qp, u32 psn);

/* rq.c */
void rq_doorbell(struct qp *qp, const struct doorbell *db);
void srq_doorbell(struct srq *srq, const struct doorbell *db);
bool receive_take(struct qp *qp);
enum res_reason receive_fill(struct qp *qp, const void *data, u32 len);
bool receive_complete(struct qp *qp, struct bnxt_re_cqe *cqe, bool solicited);

/* requester.c */
void requester_set_psn(struct qp *qp, u32 psn);
void requester_run(struct qp *qp);
void requester_retire(struct qp *qp);
void requester_pause(struct qp *qp, unsigned int ms);
void requester_stop(struct qp *qp);

/* acknowledge.c */
void requester_receive(struct qp *qp, const struct packet *packet);
void requester_watch(struct qp *qp);

/* responder.c */
void responder_receive(struct qp *qp, const struct packet *packet);

/* response.c */
void respond_ack(struct qp *qp, u32 psn, u8 syndrome);
void respond_atomic(struct qp *qp, u32 psn, u64 original);
void respond_read(struct qp *qp, const struct packet *request);
void respond_error(struct qp *qp, u32 psn, enum res_reason reason);
unsigned int responses_fetching(struct qp *qp);
void responses_drop_from(struct qp *qp, u32 psn);
void responses_stop(struct qp *qp);
enum res_reason fault_reason(enum fault fault, bool reading);

/* datagram.c */
void datagram_run(struct qp *qp);
bool datagram_receive(struct qp *qp, const struct packet *packet);
bool raw_receive(struct qp *qp, const struct packet *packet);

/* marking.c */
u8 connected_tos(const struct qp *qp);
void mark_datagram(const struct qp *qp, struct route *route);
void mark_cnp(struct roce *roce, struct route *route);
void count_queue(struct roce *roce, const struct packet *packet);

/* port.c */
size_t port_send(struct qp *qp, struct packet *packet, u32 sgid);
size_t port_send_connected(struct qp *qp, struct packet *packet);
void port_send_frame(struct qp *qp, const u8 *frame, size_t len);
struct route qp_route(struct qp *qp);

#endif
