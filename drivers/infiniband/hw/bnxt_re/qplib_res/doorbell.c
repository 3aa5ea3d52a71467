// SPDX-License-Identifier: GPL-2.0
/* Maps the kernel's doorbell page, and finds the others for processes. */
#include "doorbell.h"

int bnxt_re_doorbells_map(struct bnxt_re_hw *hw)
{
	resource_size_t bar = pci_resource_len(hw->adapter->pdev, BNXT_RE_DB_BAR);
	const struct bnxt_re_caps *caps = &hw->caps;
	u32 user_start = PAGE_ALIGN(caps->user_db_offset), pages;

	if (caps->db_offset > caps->user_db_offset || user_start + PAGE_SIZE > bar) {
		bnxt_re_err(hw, "doorbell pages at %#x and %#x don't fit the BAR\n",
			    caps->db_offset, caps->user_db_offset);
		return -ERANGE;
	}

	/* Firmware's limit counts the kernel's page, wherever that lies. */
	pages = min_not_zero((u32)((bar - user_start) / PAGE_SIZE), caps->max_dpis);
	hw->first_dpi = bnxt_re_dpi_at(caps->db_offset, user_start, PAGE_SIZE) + 1;
	hw->last_dpi = hw->first_dpi + pages - 2;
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

phys_addr_t bnxt_re_dpi_address(struct bnxt_re_hw *hw, u32 dpi)
{
	return pci_resource_start(hw->adapter->pdev, BNXT_RE_DB_BAR) +
	       bnxt_re_dpi_offset(hw->caps.db_offset, dpi, PAGE_SIZE);
}
