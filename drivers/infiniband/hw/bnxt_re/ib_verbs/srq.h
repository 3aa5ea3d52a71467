/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues */
#ifndef BNXT_RE_SRQ_H
#define BNXT_RE_SRQ_H

#include "qplib_fp/nq.h"
#include "qplib_fp/wq.h"

/**
 * struct bnxt_re_srq - A shared receive queue
 * @ibsrq: the core's part
 * @source: its ID, ring and notifications
 * @wq: its requests
 * @first_free: the tag that the next request gets
 * @last_free: the end of the list of unused tags
 *
 * Receives complete in any order, so each carries a tag, which is its index in @wq's requests.
 */
struct bnxt_re_srq {
	struct ib_srq ibsrq;
	struct bnxt_re_source source;
	struct bnxt_re_wq wq;
	u32 first_free;
	u32 last_free;
};

#define to_bnxt_re_srq(ptr)	container_of(ptr, struct bnxt_re_srq, ibsrq)

int bnxt_re_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int bnxt_re_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata);
int bnxt_re_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int bnxt_re_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);

#endif
