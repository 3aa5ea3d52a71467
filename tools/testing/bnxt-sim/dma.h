/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter's access to guest memory, through the mappings that QEMU announces */
#ifndef SIM_DMA_H
#define SIM_DMA_H

#include "nic.h"

/*
 * A transfer may span mappings. One that leaves them, or writes to a read-only
 * one, is the violation "dma-unmapped" and returns false; a failed read yields
 * zeros. @what names the object in the report.
 */
bool dma_read(struct nic *nic, uint64_t addr, void *buf, size_t len, const char *what);
bool dma_write(struct nic *nic, uint64_t addr, const void *buf, size_t len, const char *what);

/* As dma_write(), but the 32-bit word at @valid_offset becomes visible last. */
bool dma_publish(struct nic *nic, uint64_t addr, const void *buf, size_t len,
		 size_t valid_offset, const char *what);

/* Whether a transfer would succeed. It reports nothing. */
bool dma_is_mapped(struct nic *nic, uint64_t addr, size_t len, bool write);

void dma_init(struct nic *nic);
void dma_free(struct nic *nic);
int dma_map(struct nic *nic, uint64_t addr, uint64_t size, int fd, uint64_t offset,
	    bool writable);
void dma_unmap(struct nic *nic, uint64_t addr, uint64_t size);

#endif
