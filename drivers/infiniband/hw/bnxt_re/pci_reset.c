// SPDX-License-Identifier: GPL-2.0
/*
 * Bringing back a function whose DMA the driver has had to stop.
 *
 * DMA may come on again only after a function-level reset, for which bnxt_en has no handlers. But
 * it does expect to lose the whole function during system sleep, and keeps the interface and its
 * addresses across that. So call its suspend, reset the function, and call its resume.
 */
#include <linux/delay.h>

#include "ib_verbs/exposure.h"
#include "lifecycle.h"
#include "pci_reset.h"
#include "qplib_rcfw/hwrm.h"

#define POLL_MS		50
#define LOCK_TIMEOUT	(5 * HZ)
#define WATCHDOG_GRACE	HZ
#define TRIES		3
#define TRY_PAUSE_S	5

/*
 * If bnxt_en has disabled the function, or has turned DMA on, it is in a reset of its own. Once the
 * host is shutting down, DMA must stay off for the sake of a kexec.
 */
static bool reset_is_left_to_us(struct pci_dev *pdev)
{
	u16 command;

	pci_read_config_word(pdev, PCI_COMMAND, &command);
	return system_state <= SYSTEM_RUNNING && pci_is_enabled(pdev) &&
	       !(command & PCI_COMMAND_MASTER);
}

/*
 * Without DMA Ethernet's sends never complete. If they timed out, bnxt_en would try to reopen the
 * interface, fail, and leave it down for good. So keep the queues looking fresh until the reset.
 * Dropping the carrier would do too, but it flushes the neighbours. NVMe's connects would then be
 * waiting for ARP when the IB device goes, which hangs them.
 */
void bnxt_re_tx_excuse_work(struct work_struct *work)
{
	struct bnxt_re_func *func = container_of(work, struct bnxt_re_func, tx_excuse_work.work);
	struct net_device *netdev = func->en.netdev;

	if (!reset_is_left_to_us(func->pdev))
		return;
	for (unsigned int i = 0; i < netdev->num_tx_queues; i++)
		txq_trans_cond_update(netdev_get_tx_queue(netdev, i));
	queue_delayed_work(system_long_wq, &func->tx_excuse_work, HZ);
}

/* Only try for the device's lock: whoever unbinds bnxt_en holds it while waiting for this work. */
static bool lock_function(struct bnxt_re_func *func)
{
	unsigned long deadline = jiffies + LOCK_TIMEOUT;

	while (!device_trylock(&func->pdev->dev)) {
		if (time_after(jiffies, deadline))
			return false;
		msleep(POLL_MS);
	}
	return true;
}

/*
 * bnxt_en's watchdog shares a work item with requests to firmware, so it may be due and yet wait
 * behind one that is timing out. If it then found the interface closed by our reset, bnxt_en would
 * never talk to firmware again. Let it have its turn, which begins with suspending this driver.
 */
static bool en_watchdog_acts(struct bnxt_re_func *func)
{
	bool was_suspended = READ_ONCE(func->suspended);
	unsigned long deadline;

	bnxt_re_hwrm_drain(&func->en);
	deadline = jiffies + WATCHDOG_GRACE;
	while (reset_is_left_to_us(func->pdev) && (was_suspended || !READ_ONCE(func->suspended))) {
		if (time_after(jiffies, deadline))
			return false;
		msleep(POLL_MS);
	}
	return true;
}

/* Returns false, with bnxt_en still running, if that has begun a reset of its own. */
static bool suspend_en(struct bnxt_re_func *func)
{
	struct pci_dev *pdev = func->pdev;
	bool ours;

	/* Without DMA no request reaches firmware. On a frozen channel bnxt_en accepts no more. */
	cmpxchg(&pdev->error_state, pci_channel_io_normal, pci_channel_io_frozen);
	ours = !en_watchdog_acts(func);
	if (ours) {
		pci_warn(pdev, "RoCE: DMA was stopped to protect kernel memory; resetting the function\n");
		pdev->dev.driver->pm->suspend(&pdev->dev);
	}
	cmpxchg(&pdev->error_state, pci_channel_io_frozen, pci_channel_io_normal);
	return ours;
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
	if (!suspend_en(func)) {
		/* Look again later, as bnxt_en may give up with DMA still off. */
		queue_delayed_work(system_long_wq, &func->pci_reset_work, BNXT_RE_EN_RESET_TIME);
		return 0;
	}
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
	if (reset_is_left_to_us(pdev))
		err = reset_function(func);
	device_unlock(&pdev->dev);
	if (err)
		pci_err(pdev, "RoCE: the function didn't come back (%pe); bind bnxt_en to it anew\n",
			ERR_PTR(err));
}
