// SPDX-License-Identifier: GPL-2.0
/* Maps the kernel's doorbell page, and hands out the others to processes. */
#include "doorbell.h"

int bnxt_re_doorbells_map(struct bnxt_re_hw *hw)
{
	resource_size_t bar = pci_resource_len(hw->adapter->pdev, BNXT_RE_DB_BAR);
	const struct bnxt_re_caps *caps = &hw->caps;

	if (!PAGE_ALIGNED(caps->db_offset | caps->user_db_offset) ||
	    caps->db_offset > caps->user_db_offset || caps->user_db_offset + PAGE_SIZE > bar) {
		bnxt_re_err(hw, "doorbell pages at %#x and %#x don't fit the BAR or the page size\n",
			    caps->db_offset, caps->user_db_offset);
		return -ERANGE;
	}

	hw->user_db_pages = min_not_zero((u32)((bar - caps->user_db_offset) / PAGE_SIZE),
					 caps->max_dpis);
	hw->db = pci_iomap_range(hw->adapter->pdev, BNXT_RE_DB_BAR, caps->db_offset, PAGE_SIZE);
	if (!hw->db)
		return -ENOMEM;
	ida_init(&hw->user_dbs);
	return 0;
}

void bnxt_re_doorbells_unmap(struct bnxt_re_hw *hw)
{
	ida_destroy(&hw->user_dbs);
	pci_iounmap(hw->adapter->pdev, hw->db);
}

/* Returns a DPI, which is a page's distance from the privileged one, or an error. */
int bnxt_re_dpi_alloc(struct bnxt_re_hw *hw)
{
	u32 first = (hw->caps.user_db_offset - hw->caps.db_offset) / PAGE_SIZE;
	int dpi;

	/* Firmware's limit counts the kernel's page, wherever that lies. */
	dpi = ida_alloc_range(&hw->user_dbs, first + 1, first + hw->user_db_pages - 1, GFP_KERNEL);
	return dpi == -ENOSPC ? -ENOMEM : dpi;
}

void bnxt_re_dpi_free(struct bnxt_re_hw *hw, u32 dpi)
{
	ida_free(&hw->user_dbs, dpi);
}

phys_addr_t bnxt_re_dpi_address(struct bnxt_re_hw *hw, u32 dpi)
{
	return pci_resource_start(hw->adapter->pdev, BNXT_RE_DB_BAR) + hw->caps.db_offset +
	       (phys_addr_t)dpi * PAGE_SIZE;
}
