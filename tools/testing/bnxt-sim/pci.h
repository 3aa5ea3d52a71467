/* SPDX-License-Identifier: GPL-2.0 */
/* The PCI function: configuration space and MSI-X */
#ifndef SIM_PCI_H
#define SIM_PCI_H

#include "nic.h"

#define PCI_BAR_REGS		0
#define PCI_BAR_DOORBELLS	2
#define PCI_BAR_MSIX		4
#define PCI_CONFIG_SIZE		4096
#define PCI_VECTORS		32

void pci_raise(struct nic *nic, unsigned int vector);

/* Bits of the Express capability, as the guest left them */
bool pci_atomics_enabled(struct nic *nic);
bool pci_relaxed_ordering_enabled(struct nic *nic);

bool pci_is_bus_master(struct nic *nic);

void pci_init(struct nic *nic);
void pci_free(struct nic *nic);
void pci_stats(struct nic *nic, GString *out);
uint32_t pci_bar_size(struct nic *nic, unsigned int bar);
void pci_config_read(struct nic *nic, uint32_t offset, uint8_t *buf, uint32_t len);
void pci_config_write(struct nic *nic, uint32_t offset, const uint8_t *buf, uint32_t len);
void pci_set_vector(struct nic *nic, unsigned int vector, int eventfd);

#endif
