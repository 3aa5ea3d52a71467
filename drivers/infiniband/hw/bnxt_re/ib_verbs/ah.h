/* SPDX-License-Identifier: GPL-2.0 */
/* Address handles */
#ifndef BNXT_RE_AH_H
#define BNXT_RE_AH_H

#include "gid.h"

/**
 * struct bnxt_re_ah - An address handle
 * @ibah: the core's part
 * @id: firmware's ID for it, which datagram WQEs carry
 * @user: a process owns it
 * @network: the RoCE and IP version of its packets
 * @attr: its attributes, for queries and for the headers that P4's QP1 needs
 * @gid: its source address, to which it holds a reference
 */
struct bnxt_re_ah {
	struct ib_ah ibah;
	u32 id;
	bool user;
	enum bnxt_re_network network;
	struct rdma_ah_attr attr;
	struct bnxt_re_gid *gid;
};

#define to_bnxt_re_ah(ptr)	container_of(ptr, struct bnxt_re_ah, ibah)

int bnxt_re_ah_setup(struct bnxt_re_ah *ah, struct bnxt_re_gid *gid, bool atomic);
int bnxt_re_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int bnxt_re_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int bnxt_re_destroy_ah(struct ib_ah *ibah, u32 flags);

#endif
