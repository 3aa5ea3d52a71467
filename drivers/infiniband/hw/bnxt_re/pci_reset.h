/* SPDX-License-Identifier: GPL-2.0 */
/* Bringing back a function whose DMA the driver has had to stop */
#ifndef BNXT_RE_PCI_RESET_H
#define BNXT_RE_PCI_RESET_H

struct work_struct;

void bnxt_re_pci_reset_work(struct work_struct *work);
void bnxt_re_tx_excuse_work(struct work_struct *work);

#endif
