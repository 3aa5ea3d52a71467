/* SPDX-License-Identifier: GPL-2.0 */
/* The sniffer flow */
#ifndef BNXT_RE_FLOW_H
#define BNXT_RE_FLOW_H

#include "device.h"

struct ib_flow *bnxt_re_create_flow(struct ib_qp *ibqp, struct ib_flow_attr *attr,
				    struct ib_udata *udata);
int bnxt_re_destroy_flow(struct ib_flow *flow);

#endif
