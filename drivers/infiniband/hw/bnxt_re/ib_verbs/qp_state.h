/* SPDX-License-Identifier: GPL-2.0 */
/* What changes a QP's state: modifies, firmware's events, and QP1's upkeep */
#ifndef BNXT_RE_QP_STATE_H
#define BNXT_RE_QP_STATE_H

#include "device.h"

/* qp_modify.c */
int bnxt_re_qp_modify(struct bnxt_re_qp *qp, const struct ib_qp_attr *attr, int mask);
int bnxt_re_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		      struct ib_udata *udata);
int bnxt_re_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init);
int bnxt_re_qp_replay(struct bnxt_re_qp *qp, enum ib_qp_state to);
int bnxt_re_qp_set_dscp(struct bnxt_re_qp *qp, u8 dscp);
void bnxt_re_qp_stall_work(struct work_struct *work);

/* gsi.c */
int bnxt_re_gsi_create(struct bnxt_re_qp *qp1, struct ib_qp_init_attr *init);
int bnxt_re_gsi_modify(struct bnxt_re_qp *qp1, const struct ib_qp_attr *attr, int mask);
void bnxt_re_gsi_destroy(struct bnxt_re_qp *qp1);
int bnxt_re_gsi_renew_ah(struct bnxt_re_qp *qp1);

/* gsi_upkeep.c */
void bnxt_re_gsi_upkeep(struct work_struct *work);
void bnxt_re_gsi_check(struct bnxt_re_dev *rdev);
void bnxt_re_gsi_give_up(struct bnxt_re_dev *rdev);
void bnxt_re_gsi_follow_mac(struct bnxt_re_dev *rdev);
void bnxt_re_gsi_follow_dscp(struct bnxt_re_dev *rdev);

/* events.c */
void bnxt_re_events_init(struct bnxt_re_dev *rdev);
void bnxt_re_fw_event(struct bnxt_re_rcfw *rcfw, const struct bnxt_re_creqe *event);
void bnxt_re_qp_work(struct work_struct *work);
void bnxt_re_cq_error_work(struct work_struct *work);
void bnxt_re_port_event(struct bnxt_re_dev *rdev, enum ib_event_type type);

#endif
