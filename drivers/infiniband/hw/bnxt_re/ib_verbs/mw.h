/* SPDX-License-Identifier: GPL-2.0 */
/* Memory windows */
#ifndef BNXT_RE_MW_H
#define BNXT_RE_MW_H

#include <rdma/ib_verbs.h>

/* Binds change only the process's copy of the key, so @ibmw keeps the one that firmware made. */
struct bnxt_re_mw {
	struct ib_mw ibmw;
};

int bnxt_re_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata);
int bnxt_re_dealloc_mw(struct ib_mw *ibmw);

#endif
