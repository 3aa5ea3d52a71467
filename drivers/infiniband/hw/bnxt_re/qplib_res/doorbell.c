// SPDX-License-Identifier: GPL-2.0
/* Maps the kernel's doorbell page, and finds the others for processes. */
#include "doorbell.h"

int bnxt_re_doorbells_map(struct bnxt_re_dev *rdev)
{
	resource_size_t bar = pci_resource_len(rdev->func->pdev, BNXT_RE_DB_BAR);
	const struct bnxt_re_caps *caps = &rdev->caps;
	u32 user_start = PAGE_ALIGN(caps->user_db_offset), pages;

	if (caps->db_offset > caps->user_db_offset || user_start + PAGE_SIZE > bar) {
		bnxt_re_err(rdev, "doorbell pages at %#x and %#x don't fit the BAR\n",
			    caps->db_offset, caps->user_db_offset);
		return -ERANGE;
	}

	/* Firmware's limit counts the kernel's page, wherever that lies. */
	pages = min_not_zero((u32)((bar - user_start) / PAGE_SIZE), caps->max_dpis);
	rdev->first_dpi = bnxt_re_dpi_at(caps->db_offset, user_start, PAGE_SIZE) + 1;
	rdev->last_dpi = rdev->first_dpi + pages - 2;
	rdev->db = pci_iomap_range(rdev->func->pdev, BNXT_RE_DB_BAR, caps->db_offset, PAGE_SIZE);
	if (!rdev->db)
		return -ENOMEM;
	ida_init(&rdev->user_dbs);
	return 0;
}

void bnxt_re_doorbells_unmap(struct bnxt_re_dev *rdev)
{
	ida_destroy(&rdev->user_dbs);
	pci_iounmap(rdev->func->pdev, rdev->db);
}

phys_addr_t bnxt_re_dpi_address(struct bnxt_re_dev *rdev, u32 dpi)
{
	return pci_resource_start(rdev->func->pdev, BNXT_RE_DB_BAR) +
	       bnxt_re_dpi_offset(rdev->caps.db_offset, dpi, PAGE_SIZE);
}
