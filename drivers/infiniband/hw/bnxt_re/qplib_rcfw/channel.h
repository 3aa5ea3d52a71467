/* SPDX-License-Identifier: GPL-2.0 */
/* The command channel to RoCE firmware (RCFW). commands.h has the commands that travel on it. */
#ifndef BNXT_RE_CHANNEL_H
#define BNXT_RE_CHANNEL_H

#include "device.h"
#include "hsi/event.h"

struct seq_buf;

/* Gets each event that isn't a reply. It runs under the channel's lock, so it only queues work. */
typedef void (*bnxt_re_event_fn)(struct bnxt_re_dev *rdev, const struct bnxt_re_creqe *event);

/* channel.c */
int bnxt_re_rcfw_alloc(struct bnxt_re_dev *rdev, bnxt_re_event_fn event);
void bnxt_re_rcfw_free(struct bnxt_re_dev *rdev);
int bnxt_re_rcfw_open(struct bnxt_re_dev *rdev);
void bnxt_re_rcfw_close(struct bnxt_re_dev *rdev);

/* slots.c */
void bnxt_re_dev_degrade(struct bnxt_re_dev *rdev, enum bnxt_re_dev_state state, const char *cause);
void bnxt_re_rcfw_describe(struct bnxt_re_dev *rdev, struct seq_buf *text);

/* health.c */
bool bnxt_re_rcfw_answers(struct bnxt_re_dev *rdev);

#endif
