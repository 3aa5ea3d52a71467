// SPDX-License-Identifier: GPL-2.0
/* Says in one line what failed, whose it was and why, and remembers the recent lines. */
#include <linux/sched/clock.h>
#include <linux/seq_buf.h>
#include <linux/seq_file.h>
#include <net/ipv6.h>

#include "errors.h"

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

/* Firmware's codes. Those it has no meaning for are NULL. */
static const char * const requester_reasons[] = {
	[0x01] = "a response had the wrong opcode",
	[0x02] = "retries ran out with no answer from the peer",
	[0x03] = "retries ran out while the peer had no receive buffer",
	[0x04] = "the peer refused a request as invalid",
	[0x05] = "the peer denied access to its memory",
	[0x06] = "the peer couldn't complete an operation",
	[0x07] = "the peer refused an RD request",
	[0x08] = "the buffer for a response failed its key or bounds check",
	[0x09] = "the buffer to send failed its key or bounds check",
	[0x0a] = "a read response had the wrong length",
	[0x0b] = "a read response was invalid",
	[0x0c] = "a window bind was illegal",
	[0x0d] = "a fast registration was illegal",
	[0x0e] = "an invalidate was illegal",
	[0x0f] = "a completion couldn't be written",
	[0x10] = "a request failed while being sent again",
	[0x11] = "a send request was malformed",
	[0x12] = "the outbound read queue is corrupt",
	[0x13] = "an address handle was invalid",
	[0x14] = "an address handle belongs to another PD",
	[0x15] = "the send CQ's context couldn't be loaded",
	[0x16] = "a request doesn't suit the QP's type",
	[0x17] = "an operation was invalid",
	[0x18] = "PCIe error while transmitting",
	[0x19] = "PCIe error while receiving",
	[0x1a] = "the doorbell's index disagrees with the send queue",
	[0x1b] = "a PSN was out of range",
	[0x1c] = "a retransmission couldn't be set up",
};

static const char * const responder_reasons[] = {
	[0x01] = "a message was over the size limit",
	[0x02] = "a write's payload differed from its stated length",
	[0x03] = "a send was larger than the receive buffer",
	[0x04] = "a message's packets came with the wrong opcodes",
	[0x05] = "retries ran out on a PSN gap",
	[0x06] = "a write or atomic had an invalid rkey",
	[0x07] = "the rkey of a write or atomic belongs to another PD",
	[0x08] = "a write or atomic lacked permission",
	[0x09] = "a write or atomic was outside its region",
	[0x0a] = "a read had an invalid rkey",
	[0x0b] = "the rkey of a read belongs to another PD",
	[0x0c] = "a read lacked permission",
	[0x0d] = "a read was outside its region",
	[0x0e] = "the peer had more reads and atomics outstanding than agreed",
	[0x0f] = "the peer asked for an operation that the QP doesn't accept",
	[0x10] = "an atomic was misaligned",
	[0x11] = "a send named a key that can't be invalidated",
	[0x12] = "a receive buffer failed its key or bounds check",
	[0x13] = "the SRQ failed",
	[0x14] = "a completion couldn't be written",
	[0x15] = "the rkey of a repeated read was no longer valid",
	[0x16] = "a receive request was malformed",
	[0x17] = "the inbound read queue is corrupt",
	[0x18] = "the receive CQ's context couldn't be loaded",
	[0x19] = "the SRQ's context couldn't be loaded",
	[0x1b] = "PCIe error while transmitting",
	[0x1c] = "PCIe error while receiving",
	[0x1d] = "a repeated request's PSN wasn't found",
};

static const char * const cq_reasons[] = {
	[0x01] = "it was invalid when a send completed",
	[0x02] = "it overflowed with send completions",
	[0x03] = "its context couldn't be loaded for a send",
	[0x04] = "it was invalid when a receive completed",
	[0x05] = "it overflowed with receive completions",
	[0x06] = "its context couldn't be loaded for a receive",
};

static const char * const function_reasons[] = {
	[0x01] = "a send request couldn't be fetched",
	[0x02] = "data to send couldn't be fetched",
	[0x03] = "a receive request couldn't be fetched",
	[0x04] = "received data couldn't be stored",
	[0x05] = "a completion couldn't be written",
	[0x06] = "the transmit scheduler failed",
	[0x07] = "the cache of QP contexts failed",
	[0x08] = "the cache of SRQ contexts failed",
	[0x09] = "the cache of CQ contexts failed",
	[0x0a] = "the cache of memory keys failed",
	[0x0b] = "the timer block failed",
	[0x80] = "a VF sent a request that the driver doesn't serve",
	[0x81] = "firmware ran out of resources",
};

static void put_reason(struct seq_buf *line, const char * const *reasons, size_t count, u8 code)
{
	seq_buf_printf(line, "%s (0x%02x)",
		       code < count && reasons[code] ? reasons[code] : "unknown reason", code);
}

static void record(struct bnxt_re_dev *rdev, enum bnxt_re_tally tally, struct seq_buf *line)
{
	struct bnxt_re_history *history = rdev->aux->history;
	const char *text = seq_buf_str(line);

	scoped_guard(spinlock_irqsave, &history->lock) {
		struct error_line *slot = &history->lines[history->count++ % HISTORY];

		slot->ns = local_clock();
		strscpy(slot->text, text, sizeof(slot->text));
	}
	bnxt_re_count(&rdev->hw, tally);
	/* The device has no name until it is registered. */
	if (__ratelimit(&history->limit))
		dev_err(rdev->hw.dev, "%s: %s\n", rdev->ibdev.name[0] ? rdev->ibdev.name : "RoCE",
			text);
}

/* Fills and returns @buf. The core keeps the task for as long as the object is ours. */
static const char *owner_of(const struct rdma_restrack_entry *res, char buf[BNXT_RE_OWNER_SIZE])
{
	char comm[TASK_COMM_LEN];

	if (!res->task) {
		snprintf(buf, BNXT_RE_OWNER_SIZE, "kernel [%s]", res->kern_name ?: KBUILD_MODNAME);
		return buf;
	}
	/* Callers hold locks that interrupts take, so do without the task's. A name may be torn. */
	strscpy(comm, res->task->comm, sizeof(comm));
	/* A process picks its own name, and mustn't forge a line of the log with it. */
	snprintf(buf, BNXT_RE_OWNER_SIZE, "%*pEp[%d]", (int)strlen(comm), comm,
		 task_tgid_nr(res->task));
	return buf;
}

/* Most kernel QPs are made by rdma_cm, while their PD names the consumer. */
const char *bnxt_re_qp_owner(const struct bnxt_re_qp *qp, char buf[BNXT_RE_OWNER_SIZE])
{
	return owner_of(qp->user ? &qp->ibqp.res : &qp->ibqp.pd->res, buf);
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

/* Without the modify lock, whose holder may be waiting for us. At worst an address is torn. */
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
	record(to_bnxt_re_dev(qp->ibqp.device), BNXT_RE_TALLY_QP_ERROR, &line);
}

/* A consumer may see the failed completion, and destroy the QP, first. Any context. */
void bnxt_re_report_late_qp_error(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *event)
{
	DECLARE_SEQ_BUF(line, LINE_SIZE);

	/* Without a reason, it only says that the QP has stopped. */
	if (!event->req_reason && !event->resp_reason)
		return;
	seq_buf_printf(&line, "QP %u, since destroyed,", le32_to_cpu(event->id));
	put_qp_failure(&line, event);
	record(rdev, BNXT_RE_TALLY_QP_ERROR, &line);
}

void bnxt_re_report_cq_error(struct bnxt_re_cq *cq, u8 reason)
{
	char owner[BNXT_RE_OWNER_SIZE];
	DECLARE_SEQ_BUF(line, LINE_SIZE);

	/* The number is the one that "rdma resource show cq" knows it by. */
	seq_buf_printf(&line, "CQ %u (%d entries) of %s failed: ", cq->ibcq.res.id, cq->ibcq.cqe,
		       owner_of(&cq->ibcq.res, owner));
	put_reason(&line, cq_reasons, ARRAY_SIZE(cq_reasons), reason);
	record(to_bnxt_re_dev(cq->ibcq.device), BNXT_RE_TALLY_CQ_ERROR, &line);
}

/* Any context may call it. */
void bnxt_re_report_func_error(struct bnxt_re_dev *rdev, u8 code)
{
	DECLARE_SEQ_BUF(line, LINE_SIZE);

	seq_buf_puts(&line, "function error: ");
	put_reason(&line, function_reasons, ARRAY_SIZE(function_reasons), code);
	record(rdev, BNXT_RE_TALLY_FUNC_ERROR, &line);
}

/* Oldest first, with the timestamps that dmesg has */
void bnxt_re_errors_show(struct bnxt_re_aux *aux, struct seq_file *s)
{
	struct bnxt_re_history *history = aux->history;

	guard(spinlock_irqsave)(&history->lock);
	for (u64 i = max_t(u64, history->count, HISTORY) - HISTORY; i < history->count; i++) {
		const struct error_line *line = &history->lines[i % HISTORY];
		struct timespec64 at = ns_to_timespec64(line->ns);

		seq_printf(s, "[%5lld.%06ld] %s\n", at.tv_sec, at.tv_nsec / NSEC_PER_USEC,
			   line->text);
	}
}

int bnxt_re_history_init(struct bnxt_re_aux *aux)
{
	aux->history = kvzalloc_obj(*aux->history);
	if (!aux->history)
		return -ENOMEM;
	spin_lock_init(&aux->history->lock);
	ratelimit_default_init(&aux->history->limit);
	return 0;
}

void bnxt_re_history_free(struct bnxt_re_aux *aux)
{
	kvfree(aux->history);
}
