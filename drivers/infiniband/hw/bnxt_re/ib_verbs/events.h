/* SPDX-License-Identifier: GPL-2.0 */
/* Asynchronous events */
#ifndef BNXT_RE_EVENTS_H
#define BNXT_RE_EVENTS_H

#include "device.h"
#include "hsi/event.h"

/* events.c */
void bnxt_re_fw_event(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *event);
void bnxt_re_qp_work(struct work_struct *work);
void bnxt_re_cq_error_work(struct work_struct *work);
void bnxt_re_port_event(struct bnxt_re_dev *rdev, enum ib_event_type type);

/* fatal.c */
void bnxt_re_fatal_work(struct work_struct *work);

#endif
