// SPDX-License-Identifier: GPL-2.0
/*
 * Parked memory is freed at each proof that the adapter has let go of it.
 *
 * That proof may come only after the driver has been unbound, or even unloaded. So what is still
 * parked then is left with the PCI device, where the next instance of the driver finds it.
 */
#include <linux/kmemleak.h>
#include <linux/module.h>

#include "parking.h"

/* Another version of the module may find a bequest, so change this with the layout of either. */
#define BEQUEST_FORMAT	(0x626e78745f010000ULL | sizeof(struct bnxt_re_mem))

/* What the driver leaves with a PCI device */
struct bequest {
	u64 format;
	struct list_head parked;
	bool initialized;
	bool holds_core;
};

static struct bnxt_re_parked_size measure_parked(struct list_head *parked)
{
	struct bnxt_re_parked_size size = {};
	struct bnxt_re_mem *mem;

	list_for_each_entry(mem, parked, node) {
		size.buffers++;
		size.bytes += mem->data.size + mem->leaves.size + mem->directory.size;
		if (mem->umem)
			size.bytes += (u64)ib_umem_num_pages(mem->umem) << PAGE_SHIFT;
	}
	return size;
}

struct bnxt_re_parked_size bnxt_re_parking_size(struct bnxt_re_adapter *adapter)
{
	guard(spinlock)(&adapter->parked_lock);
	return measure_parked(&adapter->parked);
}

static void free_parked(struct pci_dev *pdev, struct list_head *parked)
{
	struct bnxt_re_mem *mem, *next;

	list_for_each_entry_safe(mem, next, parked, node) {
		struct device *owner = mem->umem ? &mem->umem->ibdev->dev : NULL;

		bnxt_re_mem_free(&pdev->dev, mem);
		put_device(owner);
		cond_resched();
	}
}

/* Frees the memory of objects that firmware no longer has. */
void bnxt_re_parking_free_redeemed(struct bnxt_re_adapter *adapter, struct xarray *open_tickets)
{
	struct bnxt_re_mem *mem, *next;
	LIST_HEAD(redeemed);

	scoped_guard(spinlock, &adapter->parked_lock) {
		list_for_each_entry_safe(mem, next, &adapter->parked, node)
			if (mem->ticket >= BNXT_RE_FIRST_TICKET &&
			    !xa_load(open_tickets, mem->ticket))
				list_move(&mem->node, &redeemed);
	}
	free_parked(adapter->pdev, &redeemed);
}

/* Nobody keeps track of single objects any more, so their memory has to wait for a stop. */
void bnxt_re_parking_drop_tickets(struct bnxt_re_adapter *adapter)
{
	struct bnxt_re_mem *mem;

	guard(spinlock)(&adapter->parked_lock);
	list_for_each_entry(mem, &adapter->parked, node)
		if (mem->ticket >= BNXT_RE_FIRST_TICKET)
			mem->ticket = BNXT_RE_UNTIL_STOP;
}

/* bnxt_en says that it has reset the function, and firmware's fresh start will confirm that. */
void bnxt_re_parking_expect_reset(struct bnxt_re_adapter *adapter)
{
	struct bnxt_re_mem *mem;

	guard(spinlock)(&adapter->parked_lock);
	list_for_each_entry(mem, &adapter->parked, node)
		mem->ticket = BNXT_RE_UNTIL_STOP;
}

/* Firmware's RoCE side has stopped. Rings and statistics contexts from HWRM outlive that. */
void bnxt_re_parking_stopped(struct bnxt_re_adapter *adapter)
{
	struct bnxt_re_mem *mem, *next;
	LIST_HEAD(stopped);

	scoped_guard(spinlock, &adapter->parked_lock) {
		list_for_each_entry_safe(mem, next, &adapter->parked, node)
			if (mem->ticket != BNXT_RE_UNTIL_RESET)
				list_move(&mem->node, &stopped);
	}
	free_parked(adapter->pdev, &stopped);
}

void bnxt_re_parking_was_reset(struct bnxt_re_adapter *adapter)
{
	LIST_HEAD(all);

	adapter->initialized = false;
	scoped_guard(spinlock, &adapter->parked_lock)
		list_splice_init(&adapter->parked, &all);
	free_parked(adapter->pdev, &all);
}

static bool has_user_pages(struct list_head *parked)
{
	struct bnxt_re_mem *mem;

	list_for_each_entry(mem, parked, node)
		if (mem->umem)
			return true;
	return false;
}

void bnxt_re_parking_leave(struct bnxt_re_adapter *adapter)
{
	struct device *dev = &adapter->pdev->dev;
	struct bequest *bequest;

	if (list_empty(&adapter->parked))
		return;
	dev_warn(dev, "RoCE: %llu bytes stay parked until the adapter is seen to have let go of them\n",
		 measure_parked(&adapter->parked).bytes);

	bequest = kzalloc_obj(*bequest, GFP_KERNEL | __GFP_NOFAIL);
	bequest->format = BEQUEST_FORMAT;
	bequest->initialized = adapter->initialized;
	list_replace_init(&adapter->parked, &bequest->parked);
	/* A process's pages hold their IB device, whose code must stay for as long. */
	bequest->holds_core = has_user_pages(&bequest->parked) && symbol_get(ib_wq);
	/* One in a format that we don't know can only stay where it is, unfreed. */
	if (dev->platform_data)
		kmemleak_not_leak(dev->platform_data);
	dev->platform_data = bequest;
}

static struct bequest *find_bequest(struct pci_dev *pdev)
{
	struct bequest *bequest = pdev->vendor == PCI_VENDOR_ID_BROADCOM ?
				  dev_get_platdata(&pdev->dev) : NULL;

	return bequest && bequest->format == BEQUEST_FORMAT ? bequest : NULL;
}

static void close_bequest(struct pci_dev *pdev, struct bequest *bequest)
{
	pdev->dev.platform_data = NULL;
	if (bequest->holds_core)
		symbol_put(ib_wq);
	kfree(bequest);
}

void bnxt_re_parking_adopt(struct bnxt_re_adapter *adapter)
{
	struct bequest *bequest = find_bequest(adapter->pdev);

	if (!bequest)
		return;
	list_splice(&bequest->parked, &adapter->parked);
	adapter->initialized = bequest->initialized;
	close_bequest(adapter->pdev, bequest);
}

static int reset_unbound_function(struct pci_dev *pdev)
{
	int err;

	if (!pci_device_is_present(pdev))
		return 0;
	pci_save_state(pdev);
	err = pcie_reset_flr(pdev, false);
	pci_restore_state(pdev);
	return err;
}

/*
 * Once bnxt_en has left a function, a reset disturbs nobody. This is also the last moment at which
 * a VF that is being removed, or given to a guest, still has its DMA mappings.
 */
static int pci_bus_event(struct notifier_block *block, unsigned long event, void *dev)
{
	struct pci_dev *pdev = to_pci_dev(dev);
	struct bequest *bequest = event == BUS_NOTIFY_UNBOUND_DRIVER ? find_bequest(pdev) : NULL;

	if (!bequest || reset_unbound_function(pdev))
		return NOTIFY_DONE;
	free_parked(pdev, &bequest->parked);
	close_bequest(pdev, bequest);
	return NOTIFY_OK;
}

/* It comes before the DMA API's check that the driver has left no mapping behind. */
static struct notifier_block pci_bus_notifier = { .notifier_call = pci_bus_event, .priority = 1 };

int bnxt_re_parking_init(void)
{
	return bus_register_notifier(&pci_bus_type, &pci_bus_notifier);
}

void bnxt_re_parking_exit(void)
{
	bus_unregister_notifier(&pci_bus_type, &pci_bus_notifier);
}
