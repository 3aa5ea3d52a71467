/* SPDX-License-Identifier: GPL-2.0 */
/* Source addresses, and the address handles that use them */
#ifndef BNXT_RE_GID_H
#define BNXT_RE_GID_H

#include "device.h"

/* gid.c */
int bnxt_re_gids_alloc(struct bnxt_re_dev *rdev);
void bnxt_re_gids_free(struct bnxt_re_dev *rdev);
int bnxt_re_add_gid(const struct ib_gid_attr *attr, void **context);
int bnxt_re_del_gid(const struct ib_gid_attr *attr, void **context);
struct bnxt_re_gid *bnxt_re_gid_get(const struct ib_gid_attr *attr);
struct bnxt_re_gid *bnxt_re_gid_get_first(struct bnxt_re_dev *rdev);
struct bnxt_re_gid *bnxt_re_gid_get_mirror(struct bnxt_re_dev *rdev);
void bnxt_re_gid_put(struct bnxt_re_dev *rdev, struct bnxt_re_gid *gid);
void bnxt_re_gid_put_after(struct bnxt_re_dev *rdev, struct bnxt_re_gid *gid, u32 ticket);
u16 bnxt_re_default_gid_id(struct bnxt_re_dev *rdev);
enum bnxt_re_network bnxt_re_gid_network(const struct ib_gid_attr *attr);

/* ah.c */
int bnxt_re_ah_create(struct bnxt_re_ah *ah, struct bnxt_re_gid *gid, bool atomic);
int bnxt_re_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int bnxt_re_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int bnxt_re_destroy_ah(struct ib_ah *ibah, u32 flags);

#endif
