// SPDX-License-Identifier: GPL-2.0
/*
 * Parked memory can be freed only after a reset, which may come after the driver
 * has been unbound. It waits here for the function to be bound again.
 */
#include <linux/kmemleak.h>

#include "parking.h"
#include "qplib_res/mem.h"

struct lot {
	struct list_head node;
	struct pci_dev *pdev;
	struct list_head parked;
};

static DEFINE_MUTEX(lots_lock);
static LIST_HEAD(lots);

static void leak(struct pci_dev *pdev, struct list_head *parked)
{
	struct bnxt_re_mem *mem;

	pci_warn(pdev, "RoCE: leaking %zu buffers on purpose, as the adapter may still use them\n",
		 list_count_nodes(parked));
	list_for_each_entry(mem, parked, node)
		kmemleak_not_leak(mem);
}

static void close_lot(struct lot *lot)
{
	list_del(&lot->node);
	pci_dev_put(lot->pdev);
	kfree(lot);
}

void bnxt_re_parking_leave(struct bnxt_re_adapter *adapter)
{
	struct lot *lot;

	if (list_empty(&adapter->parked))
		return;
	lot = kzalloc_obj(*lot);
	if (!lot) {
		leak(adapter->pdev, &adapter->parked);
		return;
	}
	lot->pdev = pci_dev_get(adapter->pdev);
	list_replace_init(&adapter->parked, &lot->parked);
	guard(mutex)(&lots_lock);
	list_add(&lot->node, &lots);
}

void bnxt_re_parking_reclaim(struct bnxt_re_adapter *adapter)
{
	struct lot *lot;

	guard(mutex)(&lots_lock);
	list_for_each_entry(lot, &lots, node) {
		if (lot->pdev == adapter->pdev) {
			list_splice(&lot->parked, &adapter->parked);
			close_lot(lot);
			return;
		}
	}
}

void bnxt_re_parking_exit(void)
{
	struct lot *lot, *next;

	list_for_each_entry_safe(lot, next, &lots, node) {
		leak(lot->pdev, &lot->parked);
		close_lot(lot);
	}
}
