// SPDX-License-Identifier: GPL-2.0
/* Says in one line what failed, whose it was and why, and remembers the recent lines. */
#include <linux/sched/clock.h>
#include <linux/seq_buf.h>
#include <linux/seq_file.h>
#include <net/ipv6.h>

#include "errors.h"
#include "hsi/reasons.h"

#define HISTORY		64
#define LINE_SIZE	256

struct error_line {
	u64 ns;				/* on the clock of the kernel's log */
	char text[LINE_SIZE];
};

struct bnxt_re_history {
	/* Each function has its own, so that a noisy one doesn't silence the rest. */
	struct ratelimit_state limit;
	spinlock_t lock;		/* guards the next two */
	u64 count;
	struct error_line lines[HISTORY];
};

/* Firmware's reason codes in words. Codes without a meaning are NULL. */
static const char * const requester_reasons[] = {
	[BNXT_RE_REQUESTER_WRONG_OPCODE] = "a response had the wrong opcode",
	[BNXT_RE_REQUESTER_RETRIES] = "retries ran out with no answer from the peer",
	[BNXT_RE_REQUESTER_RNR_RETRIES] = "retries ran out while the peer had no receive buffer",
	[BNXT_RE_REQUESTER_NAK_INVALID] = "the peer refused a request as invalid",
	[BNXT_RE_REQUESTER_NAK_ACCESS] = "the peer denied access to its memory",
	[BNXT_RE_REQUESTER_NAK_OPERATION] = "the peer couldn't complete an operation",
	[BNXT_RE_REQUESTER_NAK_RD] = "the peer refused an RD request",
	[BNXT_RE_REQUESTER_RESPONSE_BUFFER] =
		"the buffer for a response failed its key or bounds check",
	[BNXT_RE_REQUESTER_SEND_BUFFER] = "the buffer to send failed its key or bounds check",
	[BNXT_RE_REQUESTER_READ_LENGTH] = "a read response had the wrong length",
	[BNXT_RE_REQUESTER_READ_RESPONSE] = "a read response was invalid",
	[BNXT_RE_REQUESTER_BIND] = "a window bind was illegal",
	[BNXT_RE_REQUESTER_FAST_REG] = "a fast registration was illegal",
	[BNXT_RE_REQUESTER_INVALIDATE] = "an invalidate was illegal",
	[BNXT_RE_REQUESTER_COMPLETION] = "a completion couldn't be written",
	[BNXT_RE_REQUESTER_RESEND] = "a request failed while being sent again",
	[BNXT_RE_REQUESTER_WQE_FORMAT] = "a send request was malformed",
	[BNXT_RE_REQUESTER_READ_QUEUE] = "the outbound read queue is corrupt",
	[BNXT_RE_REQUESTER_BAD_AH] = "an address handle was invalid",
	[BNXT_RE_REQUESTER_AH_DOMAIN] = "an address handle belongs to another PD",
	[BNXT_RE_REQUESTER_CQ_LOAD] = "the send CQ's context couldn't be loaded",
	[BNXT_RE_REQUESTER_QP_TYPE] = "a request doesn't suit the QP's type",
	[BNXT_RE_REQUESTER_BAD_OPERATION] = "an operation was invalid",
	[BNXT_RE_REQUESTER_TX_PCIE] = "PCIe error while transmitting",
	[BNXT_RE_REQUESTER_RX_PCIE] = "PCIe error while receiving",
	[BNXT_RE_REQUESTER_DOORBELL] = "the doorbell's index disagrees with the send queue",
	[BNXT_RE_REQUESTER_PSN_RANGE] = "a PSN was out of range",
	[BNXT_RE_REQUESTER_RESEND_SETUP] = "a retransmission couldn't be set up",
};

static const char * const responder_reasons[] = {
	[BNXT_RE_RESPONDER_TOO_LONG] = "a message was over the size limit",
	[BNXT_RE_RESPONDER_WRITE_LENGTH] = "a write's payload differed from its stated length",
	[BNXT_RE_RESPONDER_SHORT_BUFFER] = "a send was larger than the receive buffer",
	[BNXT_RE_RESPONDER_OPCODE_ORDER] = "a message's packets came with the wrong opcodes",
	[BNXT_RE_RESPONDER_PSN_RETRIES] = "retries ran out on a PSN gap",
	[BNXT_RE_RESPONDER_WRITE_KEY] = "a write or atomic had an invalid rkey",
	[BNXT_RE_RESPONDER_WRITE_DOMAIN] = "the rkey of a write or atomic belongs to another PD",
	[BNXT_RE_RESPONDER_WRITE_RIGHTS] = "a write or atomic lacked permission",
	[BNXT_RE_RESPONDER_WRITE_BOUNDS] = "a write or atomic was outside its region",
	[BNXT_RE_RESPONDER_READ_KEY] = "a read had an invalid rkey",
	[BNXT_RE_RESPONDER_READ_DOMAIN] = "the rkey of a read belongs to another PD",
	[BNXT_RE_RESPONDER_READ_RIGHTS] = "a read lacked permission",
	[BNXT_RE_RESPONDER_READ_BOUNDS] = "a read was outside its region",
	[BNXT_RE_RESPONDER_TOO_MANY_READS] =
		"the peer had more reads and atomics outstanding than agreed",
	[BNXT_RE_RESPONDER_UNSUPPORTED] =
		"the peer asked for an operation that the QP doesn't accept",
	[BNXT_RE_RESPONDER_MISALIGNED] = "an atomic was misaligned",
	[BNXT_RE_RESPONDER_INVALIDATE] = "a send named a key that can't be invalidated",
	[BNXT_RE_RESPONDER_RECV_BUFFER] = "a receive buffer failed its key or bounds check",
	[BNXT_RE_RESPONDER_SRQ] = "the SRQ failed",
	[BNXT_RE_RESPONDER_COMPLETION] = "a completion couldn't be written",
	[BNXT_RE_RESPONDER_REPEATED_KEY] = "the rkey of a repeated read was no longer valid",
	[BNXT_RE_RESPONDER_WQE_FORMAT] = "a receive request was malformed",
	[BNXT_RE_RESPONDER_READ_QUEUE] = "the inbound read queue is corrupt",
	[BNXT_RE_RESPONDER_CQ_LOAD] = "the receive CQ's context couldn't be loaded",
	[BNXT_RE_RESPONDER_SRQ_LOAD] = "the SRQ's context couldn't be loaded",
	[BNXT_RE_RESPONDER_TX_PCIE] = "PCIe error while transmitting",
	[BNXT_RE_RESPONDER_RX_PCIE] = "PCIe error while receiving",
	[BNXT_RE_RESPONDER_REPEATED_PSN] = "a repeated request's PSN wasn't found",
};

static const char * const cq_reasons[] = {
	[BNXT_RE_CQ_ERROR_SEND_INVALID] = "it was invalid when a send completed",
	[BNXT_RE_CQ_ERROR_SEND_OVERFLOW] = "it overflowed with send completions",
	[BNXT_RE_CQ_ERROR_SEND_LOAD] = "its context couldn't be loaded for a send",
	[BNXT_RE_CQ_ERROR_RECV_INVALID] = "it was invalid when a receive completed",
	[BNXT_RE_CQ_ERROR_RECV_OVERFLOW] = "it overflowed with receive completions",
	[BNXT_RE_CQ_ERROR_RECV_LOAD] = "its context couldn't be loaded for a receive",
};

static const char * const function_reasons[] = {
	[BNXT_RE_FUNC_ERROR_SEND_WQE] = "a send request couldn't be fetched",
	[BNXT_RE_FUNC_ERROR_SEND_DATA] = "data to send couldn't be fetched",
	[BNXT_RE_FUNC_ERROR_RECV_WQE] = "a receive request couldn't be fetched",
	[BNXT_RE_FUNC_ERROR_RECV_DATA] = "received data couldn't be stored",
	[BNXT_RE_FUNC_ERROR_COMPLETION] = "a completion couldn't be written",
	[BNXT_RE_FUNC_ERROR_SCHEDULER] = "the transmit scheduler failed",
	[BNXT_RE_FUNC_ERROR_QP_CACHE] = "the cache of QP contexts failed",
	[BNXT_RE_FUNC_ERROR_SRQ_CACHE] = "the cache of SRQ contexts failed",
	[BNXT_RE_FUNC_ERROR_CQ_CACHE] = "the cache of CQ contexts failed",
	[BNXT_RE_FUNC_ERROR_KEY_CACHE] = "the cache of memory keys failed",
	[BNXT_RE_FUNC_ERROR_TIMER] = "the timer block failed",
	[BNXT_RE_FUNC_ERROR_VF_REQUEST] = "a VF sent a request that the driver doesn't serve",
	[BNXT_RE_FUNC_ERROR_NO_RESOURCES] = "firmware ran out of resources",
};

static void put_reason(struct seq_buf *line, const char * const *reasons, size_t count, u8 code)
{
	seq_buf_printf(line, "%s (0x%02x)",
		       code < count && reasons[code] ? reasons[code] : "unknown reason", code);
}

static void record_error(struct bnxt_re_dev *rdev, enum bnxt_re_count which, struct seq_buf *line)
{
	struct bnxt_re_history *history = rdev->func->history;
	const char *text = seq_buf_str(line);

	scoped_guard(spinlock_irqsave, &history->lock) {
		struct error_line *slot = &history->lines[history->count++ % HISTORY];

		slot->ns = local_clock();
		strscpy(slot->text, text, sizeof(slot->text));
	}
	bnxt_re_count(rdev, which);
	/* The device has no name until it is registered. */
	if (__ratelimit(&history->limit))
		dev_err(rdev->dev, "%s: %s\n", rdev->ibdev.name[0] ? rdev->ibdev.name : "RoCE",
			text);
}

/* Fills and returns @buf. The core keeps the task for as long as the object is ours. */
static const char *name_owner(const struct rdma_restrack_entry *res, char buf[BNXT_RE_OWNER_SIZE])
{
	char comm[TASK_COMM_LEN];

	if (!res->task) {
		snprintf(buf, BNXT_RE_OWNER_SIZE, "kernel [%s]", res->kern_name ?: KBUILD_MODNAME);
		return buf;
	}
	/* Callers hold IRQ-safe locks, so the task's lock isn't taken. The name may be torn. */
	strscpy(comm, res->task->comm, sizeof(comm));
	/* A process picks its own name, and mustn't forge a line of the log with it. */
	snprintf(buf, BNXT_RE_OWNER_SIZE, "%*pEp[%d]", (int)strlen(comm), comm,
		 task_tgid_nr(res->task));
	return buf;
}

/* Most kernel QPs are made by rdma_cm, while their PD names the consumer. */
const char *bnxt_re_qp_owner(const struct bnxt_re_qp *qp, char buf[BNXT_RE_OWNER_SIZE])
{
	return name_owner(qp->user ? &qp->ibqp.res : &qp->ibqp.pd->res, buf);
}

const char *bnxt_re_qp_type_name(const struct bnxt_re_qp *qp)
{
	switch (qp->type) {
	case BNXT_RE_QP_RC:
		return "RC";
	case BNXT_RE_QP_UD:
		return "UD";
	case BNXT_RE_QP_RAW:
		return "RAW_ETHERTYPE";
	default:
		return "QP1";
	}
}

const char *bnxt_re_qp_state_name(const struct bnxt_re_qp *qp)
{
	static const char * const states[] = {
		[IB_QPS_RESET] = "RST", [IB_QPS_INIT] = "INIT", [IB_QPS_RTR] = "RTR",
		[IB_QPS_RTS] = "RTS", [IB_QPS_SQD] = "SQD", [IB_QPS_SQE] = "SQER",
		[IB_QPS_ERR] = "ERR",
	};

	return states[bnxt_re_qp_state(qp)];
}

/*
 * Reads the path without modify_lock, whose holder may be waiting for this work item. At worst the
 * address is torn.
 */
static void put_peer(struct seq_buf *line, const struct bnxt_re_qp *qp)
{
	struct in6_addr addr;

	memcpy(&addr, &qp->attr.ah_attr.grh.dgid, sizeof(addr));
	if (qp->type != BNXT_RE_QP_RC || ipv6_addr_any(&addr))
		return;
	if (ipv6_addr_v4mapped(&addr))
		seq_buf_printf(line, " to %pI4", &addr.s6_addr32[3]);
	else
		seq_buf_printf(line, " to %pI6c", &addr);
	seq_buf_printf(line, " QP %u", READ_ONCE(qp->attr.dest_qp_num));
}

static void put_qp_failure(struct seq_buf *line, const struct bnxt_re_creqe *event)
{
	seq_buf_puts(line, " failed");
	if (event->req_reason) {
		seq_buf_puts(line, " as requester: ");
		put_reason(line, requester_reasons, ARRAY_SIZE(requester_reasons),
			   event->req_reason);
	}
	if (event->resp_reason) {
		seq_buf_puts(line, event->req_reason ? ", and as responder: " : " as responder: ");
		put_reason(line, responder_reasons, ARRAY_SIZE(responder_reasons),
			   event->resp_reason);
	}
}

void bnxt_re_report_qp_error(struct bnxt_re_qp *qp, const struct bnxt_re_creqe *event)
{
	char owner[BNXT_RE_OWNER_SIZE];
	DECLARE_SEQ_BUF(line, LINE_SIZE);

	seq_buf_printf(&line, "%s QP %u of %s", bnxt_re_qp_type_name(qp), qp->ibqp.qp_num,
		       bnxt_re_qp_owner(qp, owner));
	put_peer(&line, qp);
	put_qp_failure(&line, event);
	record_error(to_bnxt_re_dev(qp->ibqp.device), BNXT_RE_COUNT_QP_ERROR, &line);
}

/*
 * Logs an error of a QP that no longer exists: its consumer may see the failed completion and
 * destroy it before firmware's event arrives. Any context may call this.
 */
void bnxt_re_report_late_qp_error(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *event)
{
	DECLARE_SEQ_BUF(line, LINE_SIZE);

	/* Without a reason, it only says that the QP has stopped. */
	if (!event->req_reason && !event->resp_reason)
		return;
	seq_buf_printf(&line, "QP %u, since destroyed,", le32_to_cpu(event->id));
	put_qp_failure(&line, event);
	record_error(rdev, BNXT_RE_COUNT_QP_ERROR, &line);
}

void bnxt_re_report_cq_error(struct bnxt_re_cq *cq, u8 reason)
{
	char owner[BNXT_RE_OWNER_SIZE];
	DECLARE_SEQ_BUF(line, LINE_SIZE);

	/* The number is the one that "rdma resource show cq" knows it by. */
	seq_buf_printf(&line, "CQ %u (%d entries) of %s failed: ", cq->ibcq.res.id, cq->ibcq.cqe,
		       name_owner(&cq->ibcq.res, owner));
	put_reason(&line, cq_reasons, ARRAY_SIZE(cq_reasons), reason);
	record_error(to_bnxt_re_dev(cq->ibcq.device), BNXT_RE_COUNT_CQ_ERROR, &line);
}

/* Any context may call it. */
void bnxt_re_report_func_error(struct bnxt_re_dev *rdev, u8 code)
{
	DECLARE_SEQ_BUF(line, LINE_SIZE);

	seq_buf_puts(&line, "function error: ");
	put_reason(&line, function_reasons, ARRAY_SIZE(function_reasons), code);
	record_error(rdev, BNXT_RE_COUNT_FUNC_ERROR, &line);
}

/* Oldest first, with the timestamps that dmesg has */
void bnxt_re_errors_show(struct bnxt_re_func *func, struct seq_file *s)
{
	struct bnxt_re_history *history = func->history;

	guard(spinlock_irqsave)(&history->lock);
	for (u64 i = max_t(u64, history->count, HISTORY) - HISTORY; i < history->count; i++) {
		const struct error_line *line = &history->lines[i % HISTORY];
		struct timespec64 at = ns_to_timespec64(line->ns);

		seq_printf(s, "[%5lld.%06ld] %s\n", at.tv_sec, at.tv_nsec / NSEC_PER_USEC,
			   line->text);
	}
}

int bnxt_re_history_init(struct bnxt_re_func *func)
{
	func->history = kvzalloc_obj(*func->history);
	if (!func->history)
		return -ENOMEM;
	spin_lock_init(&func->history->lock);
	ratelimit_default_init(&func->history->limit);
	return 0;
}

void bnxt_re_history_free(struct bnxt_re_func *func)
{
	kvfree(func->history);
}
