/* SPDX-License-Identifier: GPL-2.0 */
/* The MSI-X vectors that bnxt_en lends us */
#ifndef BNXT_RE_VECTORS_H
#define BNXT_RE_VECTORS_H

#include "device.h"

void bnxt_re_vectors_learn(struct bnxt_re_func *func, bool force);
void bnxt_re_vectors_stop(struct bnxt_re_func *func);
void bnxt_re_vectors_restart(struct bnxt_re_func *func,
			     const struct bnxt_re_vector_list *list);
void bnxt_re_vectors_rearm(struct bnxt_re_func *func);
void bnxt_re_vectors_detach(struct bnxt_re_func *func);

#endif
