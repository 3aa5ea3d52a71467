/* SPDX-License-Identifier: GPL-2.0 */
/* The newest bnxt_en's interface, on an older one */
#ifndef BNXT_RE_COMPAT_EN_H
#define BNXT_RE_COMPAT_EN_H

#include <linux/netdevice.h>
#include <linux/bnxt/ulp.h>

/* BTF has no macros. No kernel has given these bits another meaning. */
#ifndef BNXT_EN_FLAG_VF
#define BNXT_EN_FLAG_VF			BIT(4)
#endif
#ifndef BNXT_EN_FLAG_ROCE_VF_RES_MGMT
#define BNXT_EN_FLAG_ROCE_VF_RES_MGMT	BIT(5)
#endif

struct hwrm_async_event_cmpl;

/* The driver fills in this, and en.c here passes bnxt_en's calls on to it. */
struct bnxt_re_newest_ulp_ops {
	void (*ulp_async_notifier)(void *handle, struct hwrm_async_event_cmpl *event);
	void (*ulp_irq_stop)(void *handle, bool reset);
	void (*ulp_irq_restart)(void *handle, struct bnxt_msix_entry *entries);
};

int bnxt_re_compat_join(struct bnxt_en_dev *dev, const struct bnxt_re_newest_ulp_ops *ops,
			void *handle);
void bnxt_re_compat_leave(struct bnxt_en_dev *dev);
void bnxt_re_compat_watch(struct bnxt_en_dev *dev, unsigned long *events, u16 last);
int bnxt_re_compat_send(struct bnxt_en_dev *dev, struct bnxt_fw_msg *msg);
void bnxt_re_compat_filter_suspends(struct auxiliary_driver *driver);

#define bnxt_ulp_ops				bnxt_re_newest_ulp_ops
#define bnxt_register_dev(...)			bnxt_re_compat_join(__VA_ARGS__)
#define bnxt_unregister_dev(dev)		bnxt_re_compat_leave(dev)
#define bnxt_register_async_events(...)		bnxt_re_compat_watch(__VA_ARGS__)
#define bnxt_send_msg(...)			bnxt_re_compat_send(__VA_ARGS__)

#endif
