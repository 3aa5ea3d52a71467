// SPDX-License-Identifier: GPL-2.0
/*
 * Memory is parked when its owner has released it but the adapter may still use it. It is freed
 * once the adapter is known to have let go: the object is gone, firmware has stopped, or the
 * function has been reset.
 *
 * That may happen only after the driver has been unbound, or even unloaded. So what is still parked
 * then is left with the PCI device, where the next instance of the driver finds it.
 */
#include <linux/kmemleak.h>
#include <linux/module.h>

#include "parking.h"

/*
 * Another version of the module may find a handover. Change this value whenever the layout of
 * struct handover or struct bnxt_re_mem changes.
 */
#define HANDOVER_FORMAT	(0x626e78745f010000ULL | sizeof(struct bnxt_re_mem))

/* What the driver leaves with a PCI device */
struct handover {
	u64 format;
	struct list_head parked;
	bool initialized;
	bool holds_core;
};

/**
 * bnxt_re_mem_put() - Give up memory
 * @rdev: the device
 * @mem: the memory; NULL and error pointers are ignored
 * @ticket: BNXT_RE_UNUSED to free it now, or else what to wait for: see parking.h
 *
 * Memory that may be in use is parked: it stays allocated, mapped and pinned until its ticket has
 * run out.
 */
void bnxt_re_mem_put(struct bnxt_re_dev *rdev, struct bnxt_re_mem *mem, u32 ticket)
{
	if (IS_ERR_OR_NULL(mem))
		return;
	if (unlikely(mem->companion))
		bnxt_re_mem_put(rdev, mem->companion, ticket ?: mem->companion->ticket);
	if (ticket == BNXT_RE_UNUSED) {
		bnxt_re_mem_free(rdev->dev, mem);
		return;
	}

	/* Releasing a umem goes through the IB device that it came from. */
	if (mem->umem)
		get_device(&mem->umem->ibdev->dev);
	mem->ticket = ticket;
	scoped_guard(spinlock, &rdev->func->parked_lock)
		list_add(&mem->node, &rdev->func->parked);
	/* The leftover may be gone already, and then nothing else would free this memory. */
	if (ticket >= BNXT_RE_FIRST_TICKET)
		queue_delayed_work(system_long_wq, &rdev->reap_work, HZ);
}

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

struct bnxt_re_parked_size bnxt_re_parking_size(struct bnxt_re_func *func)
{
	guard(spinlock)(&func->parked_lock);
	return measure_parked(&func->parked);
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
void bnxt_re_parking_free_expired(struct bnxt_re_func *func, struct xarray *open_tickets)
{
	struct bnxt_re_mem *mem, *next;
	LIST_HEAD(expired);

	scoped_guard(spinlock, &func->parked_lock) {
		list_for_each_entry_safe(mem, next, &func->parked, node)
			if (mem->ticket >= BNXT_RE_FIRST_TICKET &&
			    !xa_load(open_tickets, mem->ticket))
				list_move(&mem->node, &expired);
	}
	free_parked(func->pdev, &expired);
}

/* The table of leftovers is going away, so their memory now has to wait for firmware's stop. */
void bnxt_re_parking_drop_tickets(struct bnxt_re_func *func)
{
	struct bnxt_re_mem *mem;

	guard(spinlock)(&func->parked_lock);
	list_for_each_entry(mem, &func->parked, node)
		if (mem->ticket >= BNXT_RE_FIRST_TICKET)
			mem->ticket = BNXT_RE_UNTIL_STOP;
}

/* bnxt_en reports a reset. Free all parked memory once firmware's next start confirms it. */
void bnxt_re_parking_expect_reset(struct bnxt_re_func *func)
{
	struct bnxt_re_mem *mem;

	guard(spinlock)(&func->parked_lock);
	list_for_each_entry(mem, &func->parked, node)
		mem->ticket = BNXT_RE_UNTIL_STOP;
}

/* Firmware's RoCE side has stopped. Rings and statistics contexts from HWRM outlive that. */
void bnxt_re_parking_stopped(struct bnxt_re_func *func)
{
	struct bnxt_re_mem *mem, *next;
	LIST_HEAD(stopped);

	scoped_guard(spinlock, &func->parked_lock) {
		list_for_each_entry_safe(mem, next, &func->parked, node)
			if (mem->ticket != BNXT_RE_UNTIL_RESET)
				list_move(&mem->node, &stopped);
	}
	free_parked(func->pdev, &stopped);
}

void bnxt_re_parking_was_reset(struct bnxt_re_func *func)
{
	LIST_HEAD(all);

	func->initialized = false;
	scoped_guard(spinlock, &func->parked_lock)
		list_splice_init(&func->parked, &all);
	free_parked(func->pdev, &all);
}

static bool has_user_pages(struct list_head *parked)
{
	struct bnxt_re_mem *mem;

	list_for_each_entry(mem, parked, node)
		if (mem->umem)
			return true;
	return false;
}

void bnxt_re_parking_leave(struct bnxt_re_func *func)
{
	struct device *dev = &func->pdev->dev;
	struct handover *handover;

	if (list_empty(&func->parked))
		return;
	dev_warn(dev, "RoCE: %llu bytes stay parked until the adapter is seen to have let go of them\n",
		 measure_parked(&func->parked).bytes);

	handover = kzalloc_obj(*handover, GFP_KERNEL | __GFP_NOFAIL);
	handover->format = HANDOVER_FORMAT;
	handover->initialized = func->initialized;
	list_replace_init(&func->parked, &handover->parked);
	/* A umem holds a reference to its IB device, so ib_core must stay loaded as long. */
	handover->holds_core = has_user_pages(&handover->parked) && symbol_get(ib_wq);
	/* An earlier handover in an unknown format can't be freed, so leak it on purpose. */
	if (dev->platform_data)
		kmemleak_not_leak(dev->platform_data);
	dev->platform_data = handover;
}

static struct handover *find_handover(struct pci_dev *pdev)
{
	struct handover *handover = pdev->vendor == PCI_VENDOR_ID_BROADCOM ?
				  dev_get_platdata(&pdev->dev) : NULL;

	return handover && handover->format == HANDOVER_FORMAT ? handover : NULL;
}

static void close_handover(struct pci_dev *pdev, struct handover *handover)
{
	pdev->dev.platform_data = NULL;
	if (handover->holds_core)
		symbol_put(ib_wq);
	kfree(handover);
}

/* Sets up a new function's list, with whatever an earlier instance of the driver has left. */
void bnxt_re_parking_adopt(struct bnxt_re_func *func)
{
	struct handover *handover = find_handover(func->pdev);

	spin_lock_init(&func->parked_lock);
	INIT_LIST_HEAD(&func->parked);
	if (!handover)
		return;
	list_splice(&handover->parked, &func->parked);
	func->initialized = handover->initialized;
	close_handover(func->pdev, handover);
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
	struct handover *handover = event == BUS_NOTIFY_UNBOUND_DRIVER ? find_handover(pdev) : NULL;

	if (!handover || reset_unbound_function(pdev))
		return NOTIFY_DONE;
	free_parked(pdev, &handover->parked);
	close_handover(pdev, handover);
	return NOTIFY_OK;
}

/* The priority runs this before DMA debugging checks that the driver has left no mapping. */
static struct notifier_block pci_bus_notifier = { .notifier_call = pci_bus_event, .priority = 1 };

int bnxt_re_parking_init(void)
{
	return bus_register_notifier(&pci_bus_type, &pci_bus_notifier);
}

void bnxt_re_parking_exit(void)
{
	bus_unregister_notifier(&pci_bus_type, &pci_bus_notifier);
}
