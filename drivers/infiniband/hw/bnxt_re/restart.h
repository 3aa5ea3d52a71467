/* SPDX-License-Identifier: GPL-2.0 */
/* Replacing the IB device with a new one, when nothing gentler helps */
#ifndef BNXT_RE_RESTART_H
#define BNXT_RE_RESTART_H

struct work_struct;

void bnxt_re_restart_work(struct work_struct *work);

#endif
