/* SPDX-License-Identifier: GPL-2.0 */
/* Extended statistics contexts, which count for the QPs in them */
#ifndef SIM_ROCE_QP_STATS_H
#define SIM_ROCE_QP_STATS_H

#include "qp.h"

struct qp_stats {
	struct object object;
	u64 addr;
	unsigned int timer;
	u64 values[BNXT_RE_QP_STATS];
};

bool has_qp_stats(struct roce *roce);
struct qp_stats *qp_stats_to_join(struct command *cmd, const struct qp *qp);
void qp_stats_move(struct qp *qp, struct qp_stats *to);
void qp_stats_count(struct qp *qp, enum bnxt_re_ext_stat stat, u64 amount);
void qp_stats_release(struct qp_stats *stats);

#endif
