/* SPDX-License-Identifier: GPL-2.0 */
/* Words for the trace that stay the same from one run, and one driver, to the next */
#ifndef SIM_ROCE_TRACE_H
#define SIM_ROCE_TRACE_H

#include "qp.h"

/* Objects are numbered in the order in which the trace mentions them since the last mark. */
const char *trace_name(struct roce *roce, enum kind kind, u32 id);
const char *trace_remote_name(struct roce *roce, enum kind kind, u32 id);
void trace_forget(const struct object *object);

void trace_bytes(GString *line, const void *data, size_t len);
void trace_send_wqe(struct qp *qp, const struct wqe *wqe);
void trace_receive_wqe(const struct object *queue, u32 index, const struct receive *receive);

void trace_attach(struct roce *roce);
void trace_detach(struct roce *roce);
bool trace_mark_control(struct nic *nic, int argc, char **argv, GString *out);

#endif
