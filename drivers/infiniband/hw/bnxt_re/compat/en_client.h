/* SPDX-License-Identifier: GPL-2.0 */
/* What compat/ keeps for a function that has joined bnxt_en */
#ifndef BNXT_RE_COMPAT_EN_CLIENT_H
#define BNXT_RE_COMPAT_EN_CLIENT_H

/* The handle that bnxt_en is given for a function. It wraps the driver's own callbacks. */
struct en_client {
	const struct bnxt_re_newest_ulp_ops *ops;
	void *handle;
	struct delayed_work dcb_poll;
	bool has_watched;
	bool suspended;
	bool for_reset;			/* suspended for a firmware reset, not a self-test */
};

static inline struct en_client *client_of(struct bnxt_en_dev *dev)
{
	return dev->ulp_tbl->handle;
}

#endif
