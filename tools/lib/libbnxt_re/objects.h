/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The objects that have no ring: memory regions, address handles and flows */
#ifndef LIBBNXT_RE_OBJECTS_H
#define LIBBNXT_RE_OBJECTS_H

#include "context.h"

struct bnxt_re_ah {
	struct ibv_ah verbs;
	__le32 id;
};

static inline struct bnxt_re_ah *to_ah(struct ibv_ah *ibah)
{
	return container_of(ibah, struct bnxt_re_ah, verbs);
}

struct ibv_mr *bnxt_re_reg_mr(struct ibv_pd *ibpd, void *start, size_t length, u64 iova,
			      int access);
struct ibv_mr *bnxt_re_reg_dmabuf_mr(struct ibv_pd *ibpd, u64 offset, size_t length, u64 iova,
				     int fd, int access);
int bnxt_re_rereg_mr(struct verbs_mr *mr, int flags, struct ibv_pd *ibpd, void *start,
		     size_t length, int access);
int bnxt_re_dereg_mr(struct verbs_mr *mr);
struct ibv_ah *bnxt_re_create_ah(struct ibv_pd *ibpd, struct ibv_ah_attr *attr);
int bnxt_re_destroy_ah(struct ibv_ah *ibah);
struct ibv_flow *bnxt_re_create_flow(struct ibv_qp *ibqp, struct ibv_flow_attr *attr);
int bnxt_re_destroy_flow(struct ibv_flow *flow);

#endif
