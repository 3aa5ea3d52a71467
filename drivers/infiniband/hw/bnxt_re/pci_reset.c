// SPDX-License-Identifier: GPL-2.0
/*
 * Bringing back a function whose DMA the driver has had to stop.
 *
 * DMA may come on again only after a function-level reset, for which bnxt_en has no handlers. But
 * it does expect to lose the whole function during system sleep, and keeps the interface and its
 * addresses across that. So call its suspend, reset the function, and call its resume.
 */
#include <linux/delay.h>

#include "lifecycle.h"
#include "pci_reset.h"

#define LOCK_POLL_MS	50
#define LOCK_TIMEOUT	(5 * HZ)
#define TRIES		3
#define TRY_PAUSE_S	5

/* If bnxt_en has disabled the function, or has turned DMA on, it is in a reset of its own. */
static bool reset_is_left_to_us(struct pci_dev *pdev)
{
	u16 command;

	pci_read_config_word(pdev, PCI_COMMAND, &command);
	return pci_is_enabled(pdev) && !(command & PCI_COMMAND_MASTER);
}

/* Only try for the device's lock: whoever unbinds bnxt_en holds it while waiting for this work. */
static bool lock_function(struct bnxt_re_func *func)
{
	unsigned long deadline = jiffies + LOCK_TIMEOUT;

	while (!device_trylock(&func->pdev->dev)) {
		if (time_after(jiffies, deadline))
			return false;
		msleep(LOCK_POLL_MS);
	}
	return true;
}

/* Without DMA no request reaches firmware. Mark the PCI channel frozen, so bnxt_en sends none. */
static void suspend_en(struct pci_dev *pdev)
{
	cmpxchg(&pdev->error_state, pci_channel_io_normal, pci_channel_io_frozen);
	pdev->dev.driver->pm->suspend(&pdev->dev);
	cmpxchg(&pdev->error_state, pci_channel_io_frozen, pci_channel_io_normal);
}

static int reset_and_resume(struct bnxt_re_func *func)
{
	struct pci_dev *pdev = func->pdev;
	int err;

	/* An earlier try whose resume failed has left the function enabled. */
	if (pci_is_enabled(pdev))
		pci_disable_device(pdev);
	pci_save_state(pdev);
	err = pcie_reset_flr(pdev, false);
	pci_restore_state(pdev);
	/* PCI error recovery may restore the state again, so leave a saved copy. */
	pci_save_state(pdev);
	if (err)
		return err;

	WRITE_ONCE(func->reset_done, true);
	bnxt_re_want_stop(func);
	return pdev->dev.driver->pm->resume(&pdev->dev);
}

static int reset_function(struct bnxt_re_func *func)
{
	struct pci_dev *pdev = func->pdev;
	const struct dev_pm_ops *pm = pdev->dev.driver->pm;
	int err, tries = TRIES;

	if (!pm || !pm->suspend || pcie_reset_flr(pdev, true))
		return -EOPNOTSUPP;
	suspend_en(pdev);
	while ((err = reset_and_resume(func)) && --tries)
		ssleep(TRY_PAUSE_S);
	return err;
}

void bnxt_re_pci_reset_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, pci_reset_work.work);
	struct pci_dev *pdev = func->pdev;
	int err = 0;

	if (!reset_is_left_to_us(pdev))
		return;
	if (!lock_function(func)) {
		queue_delayed_work(system_long_wq, to_delayed_work(work), HZ);
		return;
	}
	if (reset_is_left_to_us(pdev)) {
		pci_warn(pdev, "RoCE: DMA was stopped to protect kernel memory; resetting the function\n");
		err = reset_function(func);
	}
	device_unlock(&pdev->dev);
	if (err)
		pci_err(pdev, "RoCE: the function didn't come back (%pe); bind bnxt_en to it anew\n",
			ERR_PTR(err));
}
