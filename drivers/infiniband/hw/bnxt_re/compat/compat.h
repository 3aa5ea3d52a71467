/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver is written for the newest kernel, and knows of no other. Out of tree, this header
 * comes before each of its files, and makes an older kernel look like the newest. probes.c says
 * what each HAVE_* means.
 *
 * Where a macro here takes the place of a function, the files in this directory reach the real
 * one by putting its name in parentheses.
 */
#ifndef BNXT_RE_COMPAT_H
#define BNXT_RE_COMPAT_H

#include <linux/auxiliary_bus.h>
#include <linux/jiffies.h>
#include <linux/seq_buf.h>
#include <linux/slab.h>
#include <linux/version.h>

#include "en.h"
#include "verbs.h"
#include "work.h"

/* For two changes of behaviour that no header shows */
#define BNXT_RE_BEFORE_6_18	(LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL < 618)

#ifndef kzalloc_obj
#define BNXT_RE_KZALLOC(size, gfp, ...)	kzalloc(size, gfp)
#define kzalloc_obj(obj, ...)	BNXT_RE_KZALLOC(sizeof(obj), ##__VA_ARGS__, GFP_KERNEL)
#endif

#ifndef kvzalloc_obj
#define kvzalloc_obj(obj)	kvzalloc(sizeof(obj), GFP_KERNEL)
#endif

#ifndef secs_to_jiffies
#define secs_to_jiffies(secs)	((unsigned long)(secs) * HZ)
#endif

/* Not every kernel that declares these exports them. */
#define seq_buf_puts(buf, text)	seq_buf_printf(buf, "%s", text)
#define seq_buf_putc(buf, c)	seq_buf_printf(buf, "%c", c)

int bnxt_re_compat_register(struct auxiliary_driver *driver);
void bnxt_re_compat_unregister(struct auxiliary_driver *driver);

#undef auxiliary_driver_register
#define auxiliary_driver_register(driver)	bnxt_re_compat_register(driver)
#define auxiliary_driver_unregister(driver)	bnxt_re_compat_unregister(driver)

#endif
