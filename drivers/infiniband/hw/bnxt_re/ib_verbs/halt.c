// SPDX-License-Identifier: GPL-2.0
/* The last resort of exposure.c: stopping firmware's RoCE side, or else the function's DMA */
#include <linux/module.h>

#include "exposure.h"
#include "qplib_rcfw/channel.h"
#include "qplib_rcfw/commands.h"

/* If bnxt_en is resetting the function, it gets this long to turn DMA on again before we do. */
#define EN_RESET_TIME	(30 * HZ)

static bool stop_dma = true;
module_param(stop_dma, bool, 0644);
MODULE_PARM_DESC(stop_dma, "Reset the function if a peer could reach freed kernel memory (default Y)");

/* Turns off the function's DMA, Ethernet's too, without sleeping. pci_reset.c then recovers it. */
void bnxt_re_stop_dma(struct bnxt_re_func *func)
{
	bool en_resets = READ_ONCE(func->suspended);

	if (!READ_ONCE(stop_dma))
		return;
	pci_clear_master(func->pdev);
	mod_delayed_work(system_long_wq, &func->pci_reset_work, en_resets ? EN_RESET_TIME : 0);
}

/* When this returns, the adapter touches no consumer's memory. The IB device is dead by then. */
void bnxt_re_halt(struct bnxt_re_dev *rdev, const char *cause)
{
	guard(mutex)(&rdev->halt_lock);
	if (READ_ONCE(rdev->halted))
		return;
	bnxt_re_dev_degrade(rdev, BNXT_RE_FAILED, cause);
	if (!bnxt_re_fw_deinit(rdev) || !READ_ONCE(stop_dma)) {
		bnxt_re_request_restart(rdev, cause);
	} else if (!READ_ONCE(rdev->halted)) {
		/* @halted is checked again, as a reset noticed during the wait above sets it. */
		bnxt_re_dev_degrade(rdev, BNXT_RE_DETACHED, cause);
		bnxt_re_stop_dma(rdev->func);
	}
	WRITE_ONCE(rdev->halted, true);
}
