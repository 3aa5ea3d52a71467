/* SPDX-License-Identifier: GPL-2.0 */
/* The newest kernel's kinds of work queue, and its way to disable a work item */
#ifndef BNXT_RE_COMPAT_WORK_H
#define BNXT_RE_COMPAT_WORK_H

#include <linux/version.h>
#include <linux/workqueue.h>

/*
 * Linux 6.9 has BH work, but until 6.12.9 it warns if a WQ_MEM_RECLAIM queue cancels any, which no
 * header shows. Work that needn't sleep can run in a thread all the same.
 */
#if KERNEL_VERSION(6, 12, 9) > LINUX_VERSION_CODE
#define WQ_BH		(WQ_UNBOUND | WQ_MEM_RECLAIM | WQ_HIGHPRI)
#endif

/* It was the default before it had a name, and 6.17 has the name but refuses it with WQ_BH. */
#ifndef HAVE_PERCPU_BH_WORK
#define WQ_PERCPU	0
#endif

#ifndef HAVE_DISABLE_WORK
void disable_work_sync(struct work_struct *work);
void disable_delayed_work(struct delayed_work *dwork);
void disable_delayed_work_sync(struct delayed_work *dwork);

bool bnxt_re_compat_queue(struct workqueue_struct *wq, struct work_struct *work);
bool bnxt_re_compat_queue_delayed(struct workqueue_struct *wq, struct delayed_work *dwork,
				  unsigned long delay);
bool bnxt_re_compat_mod_delayed(struct workqueue_struct *wq, struct delayed_work *dwork,
				unsigned long delay);

#define queue_work(...)			bnxt_re_compat_queue(__VA_ARGS__)
#define queue_delayed_work(...)		bnxt_re_compat_queue_delayed(__VA_ARGS__)
#define mod_delayed_work(...)		bnxt_re_compat_mod_delayed(__VA_ARGS__)
#define schedule_work(work)		queue_work(system_wq, work)
#define schedule_delayed_work(...)	queue_delayed_work(system_wq, __VA_ARGS__)
#endif

#endif
