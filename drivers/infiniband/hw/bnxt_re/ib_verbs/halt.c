// SPDX-License-Identifier: GPL-2.0
/* The last resort of exposure.c: stopping firmware's RoCE side, or else the function's DMA */
#include <linux/module.h>

#include "exposure.h"
#include "qplib_rcfw/channel.h"
#include "qplib_rcfw/commands.h"

/* How long bnxt_en may need to act on a heartbeat that has stopped */
#define EN_WATCHDOG_TIME_S	20

static bool stop_dma = true;
module_param(stop_dma, bool, 0644);
MODULE_PARM_DESC(stop_dma, "Reset the function if a peer could reach freed kernel memory (default Y)");

/* Turns off the function's DMA, Ethernet's too, without sleeping. pci_reset.c then recovers it. */
void bnxt_re_stop_dma(struct bnxt_re_func *func, unsigned long reset_delay)
{
	if (!READ_ONCE(stop_dma))
		return;
	pci_clear_master(func->pdev);
	queue_delayed_work(system_long_wq, &func->tx_excuse_work, 0);
	mod_delayed_work(system_long_wq, &func->pci_reset_work,
			 READ_ONCE(func->suspended) ? BNXT_RE_EN_RESET_TIME : reset_delay);
}

/*
 * Silent firmware may have stopped its heartbeat too, and then bnxt_en's watchdog is about to reset
 * it. That has to go first, as pci_reset.c explains. Finding the silence has taken two command
 * times already.
 */
static unsigned long watchdog_head_start(const struct bnxt_re_dev *rdev)
{
	u32 silent_s = 2 * rdev->caps.timeout_s;

	if (READ_ONCE(rdev->state) != BNXT_RE_SILENT || silent_s >= EN_WATCHDOG_TIME_S)
		return 0;
	return secs_to_jiffies(EN_WATCHDOG_TIME_S - silent_s);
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
		unsigned long delay = watchdog_head_start(rdev);

		bnxt_re_dev_degrade(rdev, BNXT_RE_DETACHED, cause);
		bnxt_re_stop_dma(rdev->func, delay);
		bnxt_re_err(rdev, "DMA is off to protect kernel memory; a reset follows\n");
	}
	WRITE_ONCE(rdev->halted, true);
}
