/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. Every layer may include this, so it knows of none of them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM bnxt_re

#if !defined(BNXT_RE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define BNXT_RE_TRACE_H

#include <linux/device.h>
#include <linux/tracepoint.h>
#include <rdma/ib_verbs.h>

#include "hsi/cmd.h"
#include "hsi/event.h"

/* As numbers, since the tools that parse a format don't know the kernel's enums */
#define bnxt_re_show_state(state)							\
	__print_symbolic(state, { 0, "RESET" }, { 1, "INIT" }, { 2, "RTR" }, { 3, "RTS" },	\
			 { 4, "SQD" }, { 5, "SQE" }, { 6, "ERR" })

/* @err is set if there was no reply, and @status is firmware's if there was. */
TRACE_EVENT(bnxt_re_cmd,
	    TP_PROTO(const struct device *dev, u8 opcode, u8 status, int err, u64 latency_ns),
	    TP_ARGS(dev, opcode, status, err, latency_ns),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __field(u8, opcode)
			     __field(u8, status)
			     __field(int, err)
			     __field(u64, latency_ns)
			     __string(name, bnxt_re_opcode_name(opcode))),
	    TP_fast_assign(strscpy(__get_str(dev), dev_name(dev),
				   __get_dynamic_array_len(dev));
			   __entry->opcode = opcode;
			   __entry->status = status;
			   __entry->err = err;
			   __entry->latency_ns = latency_ns;
			   strscpy(__get_str(name), bnxt_re_opcode_name(opcode) ?: "(null)",
				   __get_dynamic_array_len(name));),
	    TP_printk("dev=%s opcode=%s status=%u err=%d latency_ns=%llu", __get_str(dev),
		      __get_str(name), __entry->status, __entry->err,
		      __entry->latency_ns)
);

TRACE_EVENT(bnxt_re_qp_state,
	    TP_PROTO(const struct ib_qp *qp, enum ib_qp_state from, enum ib_qp_state to),
	    TP_ARGS(qp, from, to),
	    TP_STRUCT__entry(__string(dev, dev_name(qp->device->dev.parent))
			     __field(u32, qpn)
			     __field(u8, from)
			     __field(u8, to)),
	    TP_fast_assign(strscpy(__get_str(dev), dev_name(qp->device->dev.parent),
				   __get_dynamic_array_len(dev));
			   __entry->qpn = qp->qp_num;
			   __entry->from = from;
			   __entry->to = to;),
	    TP_printk("dev=%s qpn=%u from=%s to=%s", __get_str(dev), __entry->qpn,
		      bnxt_re_show_state(__entry->from), bnxt_re_show_state(__entry->to))
);

/* What firmware reports unasked, whether or not its object still exists */
TRACE_EVENT(bnxt_re_fw_event,
	    TP_PROTO(const struct device *dev, const struct bnxt_re_creqe *event),
	    TP_ARGS(dev, event),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __field(u32, id)
			     __field(u8, code)
			     __field(u8, req_reason)
			     __field(u8, resp_reason)),
	    TP_fast_assign(strscpy(__get_str(dev), dev_name(dev),
				   __get_dynamic_array_len(dev));
			   __entry->id = le32_to_cpu(event->id);
			   __entry->code = event->code;
			   __entry->req_reason = event->code == BNXT_RE_CODE_CQ_ERROR ?
						 event->cq_reason : event->req_reason;
			   __entry->resp_reason = event->resp_reason;),
	    TP_printk("dev=%s code=%s id=%u reasons=0x%02x,0x%02x", __get_str(dev),
		      __print_symbolic(__entry->code, { BNXT_RE_CODE_QP_ERROR, "QP_ERROR" },
				       { BNXT_RE_CODE_CQ_ERROR, "CQ_ERROR" }),
		      __entry->id, __entry->req_reason, __entry->resp_reason)
);

/* What the driver tells a consumer. @id is a QPN, a CQ's or SRQ's ID, or the port. */
TRACE_EVENT(bnxt_re_async_event,
	    TP_PROTO(const struct ib_event *event, u32 id),
	    TP_ARGS(event, id),
	    TP_STRUCT__entry(__string(dev, dev_name(event->device->dev.parent))
			     __string(event, ib_event_msg(event->event))
			     __field(u32, id)),
	    TP_fast_assign(strscpy(__get_str(dev), dev_name(event->device->dev.parent),
				   __get_dynamic_array_len(dev));
			   strscpy(__get_str(event), ib_event_msg(event->event),
				   __get_dynamic_array_len(event));
			   __entry->id = id;),
	    TP_printk("dev=%s id=%u event=%s", __get_str(dev), __entry->id, __get_str(event))
);

TRACE_EVENT(bnxt_re_reset,
	    TP_PROTO(const struct device *dev, const char *step),
	    TP_ARGS(dev, step),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __string(step, step)),
	    TP_fast_assign(strscpy(__get_str(dev), dev_name(dev),
				   __get_dynamic_array_len(dev));
			   strscpy(__get_str(step), step,
				   __get_dynamic_array_len(step));),
	    TP_printk("dev=%s step=%s", __get_str(dev), __get_str(step))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
