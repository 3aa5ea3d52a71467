/* SPDX-License-Identifier: GPL-2.0 */
/* An IB device's name, description and network namespace, from one device to the next */
#ifndef BNXT_RE_VERBS_IDENTITY_H
#define BNXT_RE_VERBS_IDENTITY_H

#include "device.h"

struct net *bnxt_re_identity_get_net(const struct bnxt_re_identity *identity);
void bnxt_re_identity_put_net(struct bnxt_re_dev *rdev);
int bnxt_re_identity_register(struct bnxt_re_dev *rdev);
void bnxt_re_identity_unregister(struct bnxt_re_dev *rdev);

#endif
